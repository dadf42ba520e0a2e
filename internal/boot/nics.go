package boot

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"netrender/diag"
	"netrender/internal/activate"
	"netrender/internal/boot/state"
	"netrender/internal/kernel"
	"netrender/internal/plan"
	"netrender/model"
	"netrender/render"
)

// namedNICs returns the NICs that could reach a network, best first, less those
// that udev has yet to name.
func (r *run) namedNICs() []model.NIC {
	links, err := kernel.ReadLinks()
	if err != nil {
		return nil
	}
	var nics []model.NIC
	for _, c := range r.host.FallbackNICs() {
		if l := links.Named(c.Name); l != nil && r.isNamed(l) {
			nics = append(nics, c.NIC)
		}
	}
	return nics
}

// awaitNICs waits until the NICs of a config are there, and udev has named all.
// It returns the links as they are then.
func (r *run) awaitNICs(cfg *model.Config, grace time.Duration) (*kernel.State, error) {
	done := r.log.step("nics")
	p := plan.New(cfg, nil)
	r.await(grace, linkPoll, func() bool {
		links, err := kernel.ReadLinks()
		return err != nil || (r.allNamed(links) && len(activate.AbsentNICs(p, links, diag.Warning)) == 0)
	})
	// udev may have renamed a NIC between the last reading and its own record.
	links, err := kernel.ReadLinks()
	if err != nil {
		return nil, err
	}
	var names []string
	for _, nic := range links.NICs() {
		names = append(names, nic.Name)
	}
	done(cmp.Or(strings.Join(names, ", "), "none"))
	return links, nil
}

// rename gives the NICs the names that a plan states, and those in its files if
// any are given. The files' udev rules come too late for this boot.
func (r *run) rename(p *plan.Plan, files []render.File) {
	done := r.log.step("rename")
	renames, warnings := activate.RenameIdle(p, files)
	r.log.add(warnings...)
	if len(renames) > 0 {
		list := make([]string, len(renames))
		for i, rename := range renames {
			list[i] = rename.String()
		}
		done(strings.Join(list, ", "))
	}
}

// renamesOf returns all that a plan states, even where the NIC has that name
// now: the kernel may number the NICs differently at the next boot.
func renamesOf(p *plan.Plan) []state.Rename {
	var renames []state.Rename
	for _, l := range p.Links {
		if l.Naming == plan.Renamed {
			m := l.Match
			renames = append(renames, state.Rename{Name: l.Device, MAC: m.MAC.Value, Pattern: m.Name.Value, Drivers: model.Values(m.Drivers)})
		}
	}
	return renames
}

// repeatRenames does what the files' udev rules cannot, such as swapping two names.
func (r *run) repeatRenames() {
	if r.saved.Instance == nil || len(r.saved.Instance.Renames) == 0 {
		return
	}
	cfg := &model.Config{}
	for _, rename := range r.saved.Instance.Renames {
		l := &model.Link{ID: rename.Name, Kind: model.KindEthernet, Name: model.Some(rename.Name), Match: model.Match{
			MAC:     model.Opt[model.MAC]{Value: rename.MAC, Set: rename.MAC.IsValid()},
			Name:    model.Opt[string]{Value: rename.Pattern, Set: rename.Pattern != ""},
			Drivers: model.Items(rename.Drivers...),
		}}
		if rename.MAC.IsInfiniBand() {
			l.Kind = model.KindInfiniBand
		}
		cfg.Links = append(cfg.Links, l)
	}
	cfg = cfg.Usable()
	// A NIC that has been taken out must not slow every boot.
	if _, err := r.awaitNICs(cfg, 0); err != nil {
		r.log.warn(err)
		return
	}
	r.rename(plan.New(cfg, nil), nil)
}

// standsOnNIC reports whether a link has a NIC of this machine under it.
func standsOnNIC(l *plan.Link, bound map[*plan.Link][]*kernel.Link) bool {
	switch {
	case l.Kind.Physical():
		return len(bound[l]) > 0
	case l.Parent != nil:
		return standsOnNIC(l.Parent, bound)
	}
	// Of a device that only netplan knows, nothing can be said.
	return l.Kind == model.KindNetplan || slices.ContainsFunc(l.Ports, func(port *plan.Link) bool { return standsOnNIC(port, bound) })
}
