// Package surround works out what a config takes for granted: a machine with
// the NICs that it matches, and a network with its gateways and servers.
package surround

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"netrender/diag"
	"netrender/internal/lab/guest"
	"netrender/internal/lab/upstream"
	"netrender/internal/plan"
	"netrender/model"
)

// A World is a machine and the network that it is plugged into.
type World struct {
	NICs     []guest.NIC
	Upstream []upstream.Segment
	// Notes tell of what the config needs and the world lacks.
	Notes diag.List

	index map[*plan.Link]int
}

// Config returns a world in which a valid config ought to work. The known NICs
// give names and MACs that the config leaves open.
func Config(cfg *model.Config, known []model.NIC) (*World, error) {
	p := plan.New(cfg, known)
	w := &World{index: map[*plan.Link]int{}}
	if err := w.addNICs(p.Links, known); err != nil {
		return nil, err
	}
	for _, l := range p.Links {
		w.addSegment(l)
	}
	return w, guest.Machine{NICs: w.NICs}.Check()
}

// addNICs places the NICs that must be ethN first, since the kernel gives those
// names by position. The others get names of their own, as firmware gives them,
// which leaves every ethN free for a rename.
func (w *World) addNICs(links []*plan.Link, known []model.NIC) error {
	var others []*plan.Link
	for _, l := range links {
		if !l.Kind.Physical() {
			continue
		}
		if err := checkNIC(l); err != nil {
			return err
		}
		n, isKernelName := kernelIndex(startName(l, known))
		switch {
		case !isKernelName || (n < len(w.NICs) && w.NICs[n].MAC != ""):
			others = append(others, l)
		case n >= guest.MaxNICs:
			return fmt.Errorf("%s: the lab's guest has room for NICs up to eth%d", l.ID, guest.MaxNICs-1)
		default:
			w.NICs = append(w.NICs, make([]guest.NIC, max(0, n+1-len(w.NICs)))...)
			w.place(l, n, "", known)
		}
	}
	for _, l := range others {
		n := slices.IndexFunc(w.NICs, func(nic guest.NIC) bool { return nic.MAC == "" })
		if n < 0 {
			n, w.NICs = len(w.NICs), append(w.NICs, guest.NIC{})
		}
		name := startName(l, known)
		if _, isKernelName := kernelIndex(name); name == "" || isKernelName {
			name = fmt.Sprintf("enp9s%d", n)
		}
		w.place(l, n, w.nameForRename(l, n, name), known)
	}
	for n := range w.NICs {
		if w.NICs[n].MAC == "" {
			w.NICs[n].MAC = madeUpMAC(n)
		}
	}
	return nil
}

// nameForRename returns the name for the n-th NIC. One that udev must find by
// its predictable name, to rename it, gets its true name if that fits.
func (w *World) nameForRename(l *plan.Link, n int, name string) string {
	pattern := l.Match.Name
	if l.Naming != plan.Renamed || plan.NameProperty(pattern.Value) == "" {
		return name
	}
	if fits, _ := path.Match(pattern.Value, guest.SlotName(n)); fits {
		return guest.SlotName(n)
	}
	w.Notes.Add(diag.Notef(pattern.Pos, "%s: to udev's rules the lab's NIC is %s, so this rename may fail here and work on the real machine",
		l.ID, guest.SlotName(n)).Advise("match by MAC to try it"))
	return name
}

func (w *World) place(l *plan.Link, n int, name string, known []model.NIC) {
	w.index[l], w.NICs[n] = n, guest.NIC{MAC: madeUpMAC(n), Name: name}
	if i := slices.IndexFunc(known, func(nic model.NIC) bool { return nic.Name == startName(l, known) }); i >= 0 {
		w.NICs[n].MAC = known[i].MAC.String()
	}
	if l.Match.MAC.Set {
		w.NICs[n].MAC = l.Match.MAC.Value.String()
	}
}

func madeUpMAC(n int) string { return fmt.Sprintf("02:6c:61:62:00:%02x", n) }

func checkNIC(l *plan.Link) error {
	if l.Kind == model.KindInfiniBand {
		return diag.List{diag.Errorf(l.Pos, "%s: the lab's guest has no InfiniBand", l.ID)}.Err()
	}
	isVirtio := func(pattern model.Item[string]) bool {
		matched, _ := path.Match(pattern.Value, "virtio_net")
		return matched
	}
	if drivers := l.Match.Drivers; len(drivers) > 0 && !slices.ContainsFunc(drivers, isVirtio) {
		return diag.List{diag.Errorf(drivers[0].Pos, "%s: the lab's guest has no NIC with the driver %s", l.ID, drivers[0].Value).
			Advise("to try the rest of the config, match virtio_net")}.Err()
	}
	return nil
}

// startName returns the name that l's NIC must have before any rename, or "" if
// any will do.
func startName(l *plan.Link, known []model.NIC) string {
	if l.Match.IsZero() {
		return l.Name.Value
	}
	for _, nic := range known {
		if l.Match.MAC.Is(nic.MAC) {
			return nic.Name
		}
	}
	// A name that fits the pattern: the first of each set, and 0 for a wildcard.
	name := regexp.MustCompile(`\[(\w)[^\]]*\]`).ReplaceAllString(l.Match.Name.Value, "$1")
	return strings.NewReplacer("*", "0", "?", "0").Replace(name)
}

func kernelIndex(name string) (int, bool) {
	n, err := strconv.ParseUint(strings.TrimPrefix(name, "eth"), 10, 16)
	return int(n), err == nil && name == guest.KernelName(int(n))
}
