package claims

import (
	"path"
	"slices"
	"strings"

	"netrender/internal/conffile"
	"netrender/internal/rootfs"
	"netrender/internal/target"
	"netrender/model"
	"netrender/render"
)

// A Conflict is two files that claim one link.
type Conflict struct {
	// Held is the claim that was known first, and Rival the one that contests it.
	Held, Rival Claim
}

// Link names the link, by the more exact of the two claims.
func (c Conflict) Link() string {
	if c.Held.Broad() || (c.Held.Name == "" && !c.Rival.Broad()) {
		return c.Rival.Link()
	}
	return c.Held.Link()
}

// Active returns the claims of those files that something reads at boot, and
// that start a link then. The files of also, if it is set, count as read.
func Active(root *rootfs.Root, files []File, also render.Backend) []Claim {
	type reader struct {
		render.Backend
		render.Dialect
	}
	enabled := map[reader]bool{{}: true}
	_, sourced := conffile.ENIFiles(root)
	var active []Claim
	for _, f := range files {
		r := reader{f.Backend, f.Dialect}
		if _, known := enabled[r]; !known {
			enabled[r] = f.Backend == also || target.Examine(root, f.Backend, f.Dialect).Verdict == target.Enabled ||
				// netplan's generator starts networkd, which then reads its own folder too.
				(f.Backend == render.Networkd && (also == render.Netplan || slices.ContainsFunc(active, isNetplan)))
		}
		if !enabled[r] || (f.Backend == render.ENI && !sourced(f.Path)) {
			continue
		}
		for _, c := range f.Claims {
			if !c.Manual {
				active = append(active, c)
			}
		}
	}
	return active
}

func isNetplan(c Claim) bool { return c.Backend == render.Netplan }

// Against returns a conflict for each of rivals that contests one of held.
func Against(held, rivals []Claim, nics []model.NIC) []Conflict {
	index := newIndex(slices.Concat(held, rivals), nics)
	for _, c := range held {
		index.add(c)
	}
	var conflicts []Conflict
	for _, rival := range rivals {
		if c, ok := index.find(rival); ok {
			conflicts = append(conflicts, Conflict{c, rival})
		}
	}
	return conflicts
}

// Among returns a conflict for each claim that contests an earlier one.
func Among(all []Claim, nics []model.NIC) []Conflict {
	index := newIndex(all, nics)
	var conflicts []Conflict
	for _, rival := range all {
		if c, ok := index.find(rival); ok {
			conflicts = append(conflicts, Conflict{c, rival})
		}
		index.add(rival)
	}
	return conflicts
}

// An index finds claims without comparing every pair, as there may be thousands.
type index struct {
	macOf  map[string]model.MAC
	nameOf map[model.MAC]string
	byKey  map[string][]Claim
	broad  []Claim
	all    []Claim
}

func newIndex(claims []Claim, nics []model.NIC) *index {
	x := &index{macOf: map[string]model.MAC{}, nameOf: map[model.MAC]string{}, byKey: map[string][]Claim{}}
	for _, nic := range nics {
		x.macOf[nic.Name], x.nameOf[nic.MAC] = nic.MAC, nic.Name
	}
	for _, c := range claims {
		if c.Renames() {
			x.macOf[c.Name], x.nameOf[c.MAC] = c.MAC, c.Name
		}
	}
	return x
}

// keys are the ways to know c's link. They cannot clash: a name has no space.
func (x *index) keys(c Claim) []string {
	var keys []string
	if c.Name != "" && !strings.ContainsAny(c.Name, "*?[") {
		keys = append(keys, c.Name)
	}
	if c.ID != "" {
		keys = append(keys, "id "+c.ID)
	}
	if c.MAC.IsValid() {
		keys = append(keys, "mac "+c.MAC.String())
	} else if known, ok := x.macOf[c.Name]; ok {
		keys = append(keys, "mac "+known.String())
	}
	return keys
}

func (x *index) add(c Claim) {
	x.all = append(x.all, c)
	if c.Broad() {
		x.broad = append(x.broad, c)
	}
	for _, key := range x.keys(c) {
		x.byKey[key] = append(x.byKey[key], c)
	}
}

func (x *index) find(rival Claim) (Claim, bool) {
	for _, key := range x.keys(rival) {
		for _, c := range x.byKey[key] {
			if c.File != rival.File && disagree(c, rival) {
				return c, true
			}
		}
	}
	others := x.broad
	if rival.Broad() {
		others = x.all
	}
	for _, c := range others {
		if c.File != rival.File && (x.takes(c, rival) || x.takes(rival, c)) {
			return c, true
		}
	}
	return Claim{}, false
}

// disagree is asked of two claims on one link. A rename gets in the way only
// if it pairs the name or the MAC with another.
func disagree(a, b Claim) bool {
	if !a.Renames() && !b.Renames() {
		return true
	}
	exact := func(c Claim) bool { return c.MAC.IsValid() && c.Name != "" && !strings.ContainsAny(c.Name, "*?[") }
	return exact(a) && exact(b) && (a.Name != b.Name || a.MAC != b.MAC)
}

// takes reports whether a broad claim covers c's link and may win it. One that
// is sure to lose is a fallback for other links, such as many images ship.
func (x *index) takes(broad, c Claim) bool {
	if !broad.Broad() || c.Renames() || c.Broad() {
		return false
	}
	name := c.Name
	if name == "" {
		name = x.nameOf[c.MAC]
	}
	if fits, _ := path.Match(broad.Name, name); !fits && (broad.Name != "" || c.Virtual) {
		return false
	}
	switch {
	case broad.Backend == render.Networkd && c.Backend == render.Networkd:
		return path.Base(broad.File) < path.Base(c.File)
	case broad.Backend == render.Networkd && c.Backend == render.Netplan:
		return path.Base(broad.File) < "10-netplan-"+c.ID
	case broad.Backend == render.NetworkManager && (c.Backend == render.NetworkManager || c.Backend == render.Sysconfig):
		return broad.Priority >= c.Priority
	}
	return true
}

// Configuring returns the files of a back end that start one of these NICs at
// boot, under the name that it has or that another file gives it.
func Configuring(root *rootfs.Root, backend render.Backend, nics []model.NIC) []string {
	active := Active(root, Scan(root, func(string) bool { return false }), backend)
	names := map[model.MAC][]string{}
	for _, nic := range nics {
		names[nic.MAC] = append(names[nic.MAC], nic.Name)
	}
	for _, c := range active {
		if c.Renames() && names[c.MAC] != nil {
			names[c.MAC] = append(names[c.MAC], c.Name)
		}
	}
	var files []string
	for _, c := range active {
		on := func(nic model.NIC) bool {
			if c.MAC.IsValid() {
				return c.MAC == nic.MAC
			}
			return c.Name == "" || slices.ContainsFunc(names[nic.MAC], func(name string) bool {
				fits, _ := path.Match(c.Name, name)
				return fits
			})
		}
		if c.Backend == backend && !c.Virtual && slices.ContainsFunc(nics, on) {
			files = append(files, c.File)
		}
	}
	return slices.Compact(files)
}
