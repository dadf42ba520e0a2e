package activate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"time"

	"netrender/diag"
	"netrender/internal/claims"
	"netrender/internal/kernel"
	"netrender/internal/plan"
	"netrender/model"
	"netrender/render"
)

// A Rename gives a link a name.
type Rename struct {
	Link *kernel.Link
	To   string
	// Aside says that the link is only in the way of another.
	Aside bool
}

// String returns "ens3 to eth0".
func (r Rename) String() string { return r.Link.Name + " to " + r.To }

// Renames returns what has to be renamed for the NICs to have the names that the
// config states, or that its rendered files give them. files may be nil. NICs
// that are absent are passed over, and a match that fits several is an error
// in the list, which leaves the other renames usable.
func Renames(p *plan.Plan, files []render.File, state *kernel.State) ([]Rename, diag.List) {
	inFiles := map[string]bool{}
	for _, f := range claims.Read(files) {
		for _, c := range f.All {
			inFiles[c.Name] = inFiles[c.Name] || c.Renames()
		}
	}
	var renames []Rename
	var problems diag.List
	bound := state.Bind(p)
	for _, l := range p.Links {
		wanted := l.Naming == plan.Renamed || ((l.Naming == plan.Known || l.Naming == plan.Assumed) && inFiles[l.Device])
		switch nics := bound[l]; {
		case !wanted || len(nics) == 0:
		case len(nics) > 1:
			problems.Add(diag.Errorf(l.Pos, "%s: %s and %s are both %s, and only one can be named %s",
				l.ID, nics[0].Name, nics[1].Name, kernel.Describe(l), l.Device).Advise("match the NIC by its MAC, or add its driver"))
		case nics[0].Name != l.Device:
			renames = append(renames, Rename{Link: nics[0], To: l.Device})
		}
	}
	return MakeRoom(renames, state), problems
}

// MakeRoom adds a rename for each link that holds a wanted name and is not
// itself renamed. It gets a name that the others give up.
func MakeRoom(renames []Rename, state *kernel.State) []Rename {
	moving, wanted := map[*kernel.Link]bool{}, map[string]bool{}
	for _, r := range renames {
		moving[r.Link], wanted[r.To] = true, true
	}
	var freed []string
	for _, r := range renames {
		if !wanted[r.Link.Name] {
			freed = append(freed, r.Link.Name)
		}
	}
	all := slices.Clone(renames)
	for _, r := range renames {
		// Each chain of renames that ends at such a link starts by freeing a name.
		if holder := state.Named(r.To); holder != nil && !moving[holder] && len(freed) > 0 {
			all, freed = append(all, Rename{Link: holder, To: freed[0], Aside: true}), freed[1:]
		}
	}
	return all
}

// RenameIdle renames the NICs of a machine that is still booting. It leaves a
// NIC that is [kernel.Link.Busy], as one that carries the root file system is,
// and any whose new name that NIC holds. It returns the renames that it made,
// and a warning for each that it did not.
func RenameIdle(p *plan.Plan, files []render.File) ([]Rename, diag.List) {
	state, err := kernel.ReadLinks()
	if err != nil {
		return nil, diag.List{diag.Warnf(diag.Pos{}, "no NIC was renamed: %v", err)}
	}
	renames, problems := Renames(p, files, state)
	for i := range problems {
		problems[i].Severity = diag.Warning
	}
	renames = slices.DeleteFunc(renames, func(r Rename) bool { return r.Aside })
	staying := map[string]bool{}
	for _, l := range state.Links {
		staying[l.Name] = l.Busy() || !l.Kind.Physical()
	}
	for blocked := true; blocked; {
		blocked = false
		renames = slices.DeleteFunc(renames, func(r Rename) bool {
			switch {
			case r.Link.Busy():
				problems.Add(diag.Warnf(diag.Pos{}, "%s is not renamed to %s: it is in use", r.Link.Name, r.To))
			case staying[r.To]:
				problems.Add(diag.Warnf(diag.Pos{}, "%s is not renamed to %s: a link that is in use has that name", r.Link.Name, r.To))
			default:
				return false
			}
			staying[r.Link.Name], blocked = true, true
			return true
		})
	}
	renames = MakeRoom(renames, state)
	if err := RenameAll(renames, state); err != nil {
		return nil, append(problems, diag.Warnf(diag.Pos{}, "no NIC was renamed: %v", err))
	}
	for _, r := range renames {
		if r.Link.Up {
			if err := r.Link.SetUp(true); err != nil {
				problems.Add(diag.Warnf(diag.Pos{}, "%v", err))
			}
		}
	}
	return renames, problems
}

// RenameAll sets the links down and renames them, in whatever order the names
// allow, swaps included. After an error, it puts the names back.
func RenameAll(renames []Rename, state *kernel.State) error {
	err := renameAll(renames, state)
	if err == nil {
		return nil
	}
	now, readErr := kernel.ReadLinks()
	if readErr != nil {
		return errors.Join(err, readErr)
	}
	var back []Rename
	for _, r := range renames {
		if l := now.At(r.Link.Index); l != nil && l.Name != r.Link.Name {
			back = append(back, Rename{Link: l, To: r.Link.Name})
		}
	}
	err = errors.Join(err, renameAll(back, now))
	for _, r := range renames {
		if r.Link.Up {
			err = errors.Join(err, r.Link.SetUp(true))
		}
	}
	return err
}

func renameAll(renames []Rename, state *kernel.State) error {
	wanted := map[string]bool{}
	for _, r := range renames {
		wanted[r.To] = true
	}
	// udev keeps a NIC's other predictable names as alternative names, and the
	// kernel counts them as taken, even for that NIC.
	for _, l := range state.Links {
		for _, name := range l.AltNames {
			if !wanted[name] {
				continue
			}
			if err := l.RemoveAltName(name); err != nil {
				return err
			}
		}
	}
	for _, r := range renames {
		if wanted[r.Link.Name] {
			if err := rename(r.Link, spareName(r.Link, state)); err != nil {
				return err
			}
		}
	}
	for _, r := range renames {
		if err := rename(r.Link, r.To); err != nil {
			return err
		}
	}
	return nil
}

func spareName(l *kernel.Link, state *kernel.State) string {
	for n := l.Index; ; n += 1000 {
		if name := fmt.Sprintf("renaming%d", n); state.Named(name) == nil {
			return name
		}
	}
}

// rename tries again when a daemon sets the link up between the two steps.
func rename(l *kernel.Link, name string) (err error) {
	for range 5 {
		if err = l.SetUp(false); err == nil {
			err = l.SetName(name)
		}
		if !errors.Is(err, syscall.EBUSY) {
			break
		}
	}
	return err
}

// WaitForNICs waits until the machine has each NIC that the config needs, or
// until ctx ends, and returns a warning for each that is still absent. It does
// not wait for one that is optional or hotplugged.
func WaitForNICs(ctx context.Context, cfg *model.Config) (diag.List, error) {
	p := plan.New(cfg, nil)
	for {
		state, err := kernel.ReadLinks()
		if err != nil {
			return nil, err
		}
		absent := AbsentNICs(p, state, diag.Warning)
		if len(absent) == 0 {
			return nil, nil
		}
		if !pause(ctx, 50*time.Millisecond) {
			return absent, nil
		}
	}
}

// AbsentNICs reports each NIC that a plan needs and the machine lacks.
func AbsentNICs(p *plan.Plan, state *kernel.State, severity diag.Severity) diag.List {
	var absent diag.List
	bound := state.Bind(p)
	for _, l := range p.Links {
		if l.Kind.Physical() && len(bound[l]) == 0 && !kernel.MayBeAbsent(l) {
			absent.Add(diag.Diagnostic{
				Severity: severity, Pos: l.Pos, Message: fmt.Sprintf("%s: this machine has no NIC %s", l.ID, kernel.Describe(l)),
				Advice: "it has " + cmp.Or(strings.Join(state.Inventory(), ", "), "none"),
			})
		}
	}
	return absent
}

// GenerateNetplan has netplan turn its YAML into the files of its daemons. It
// can run early in boot too.
func GenerateNetplan(ctx context.Context, run Runner) error {
	if _, err := run(ctx, "netplan", "generate"); err != nil {
		return err
	}
	return ReloadUdev(ctx, run)
}

// ReloadUdev has udev read its rules and .link files again, if there is a udev.
func ReloadUdev(ctx context.Context, run Runner) error {
	return udevadm(ctx, run, "control", "--reload")
}

// Settle waits for udev to finish with the events so far, which daemons hear of
// only then.
func Settle(ctx context.Context, run Runner) error {
	return udevadm(ctx, run, "settle", "--timeout=10")
}

func udevadm(ctx context.Context, run Runner, args ...string) error {
	if !exists("/run/udev/control") {
		// Containers and Alpine have no udev.
		return nil
	}
	_, err := run(ctx, append([]string{"udevadm"}, args...)...)
	return err
}
