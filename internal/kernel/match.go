package kernel

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"netrender/internal/plan"
	"netrender/model"
)

// Bind returns the kernel's links for each link of a plan. An absent link has
// none, and a match that gives no name can have several.
func (s *State) Bind(p *plan.Plan) map[*plan.Link][]*Link {
	bound := make(map[*plan.Link][]*Link, len(p.Links))
	taken := map[*Link]bool{}
	given := map[string]bool{}
	for _, l := range p.Links {
		given[l.Name.Value] = l.Name.Set
	}
	// A MAC picks out a NIC more surely than a name does, and a name more surely
	// than a pattern, so each NIC goes to the surest claim.
	for rank := range 3 {
		for _, l := range p.Links {
			if sureness(l) != rank {
				continue
			}
			for _, found := range s.find(l, given) {
				if !taken[found] {
					bound[l], taken[found] = append(bound[l], found), true
				}
			}
		}
	}
	return bound
}

func sureness(l *plan.Link) int {
	switch {
	case l.Match.MAC.Set:
		return 0
	case l.Match.IsZero() || l.Naming == plan.Stated:
		return 1
	}
	return 2
}

// find returns the candidates for l. given holds the names that the config gives out.
func (s *State) find(l *plan.Link, given map[string]bool) []*Link {
	named := s.Named(l.Device)
	switch {
	case l.Match.IsZero() && named != nil:
		return []*Link{named}
	case l.Match.IsZero() && l.Kind.Physical():
		return s.Match(model.Match{Name: model.Some(l.Device)})
	case l.Match.IsZero():
		return nil
	}
	// Once a NIC is renamed, the name that it was matched by is gone.
	match := l.Match
	match.Name = model.Opt[string]{}
	waiting := !match.MAC.Set && s.Named(l.Match.Name.Value) != nil && !given[l.Match.Name.Value]
	if !waiting && (l.Name.Set || match.MAC.Set) && slices.Contains(s.Match(match), named) {
		return []*Link{named}
	}
	found := s.Match(l.Match)
	if len(found) == 0 && match.MAC.Set && l.MAC.Set {
		// A veth has no permanent address, so a new one leaves no trace of the old.
		match.MAC = l.MAC
		found = slices.DeleteFunc(s.Match(match), func(k *Link) bool { return k.PermanentMAC.IsValid() })
	}
	return found
}

// Match returns the NICs that fit m. A MAC is looked for among the permanent
// addresses, which bonding does not change, and failing that among the present.
func (s *State) Match(m model.Match) []*Link {
	nics := s.filter(func(k *Link) bool {
		return k.Kind.Physical() && !k.shadowed() && (!m.Name.Set || k.Called(m.Name.Value)) &&
			(len(m.Drivers) == 0 || slices.ContainsFunc(m.Drivers, func(d model.Item[string]) bool { return fits(d.Value, k.Driver) }))
	})
	if !m.MAC.Set {
		return nics
	}
	var permanent, present []*Link
	for _, k := range nics {
		switch {
		case sameMAC(k.PermanentMAC, m.MAC.Value):
			permanent = append(permanent, k)
		case sameMAC(k.MAC, m.MAC.Value):
			present = append(present, k)
		}
	}
	if len(permanent) > 0 {
		return permanent
	}
	return present
}

// Called reports whether l's name, or one of its other names, fits a shell pattern.
func (l *Link) Called(pattern string) bool {
	return fits(pattern, l.Name) || slices.ContainsFunc(l.AltNames, func(name string) bool { return fits(pattern, name) })
}

// shadowed reports whether l is the fast path of another NIC with the same MAC,
// as under hv_netvsc and net_failover. Only that other NIC is ever configured.
func (l *Link) shadowed() bool { return l.Master != nil && l.Master.Kind.Physical() }

func (s *State) filter(ok func(*Link) bool) []*Link {
	var kept []*Link
	for _, l := range s.Links {
		if ok(l) {
			kept = append(kept, l)
		}
	}
	return kept
}

func fits(pattern, name string) bool {
	ok, _ := path.Match(strings.ReplaceAll(pattern, "[!", "[^"), name)
	return ok
}

// sameMAC compares InfiniBand addresses by the port's GUID, their last 8 bytes,
// since the rest changes from boot to boot.
func sameMAC(a, b model.MAC) bool {
	if a.IsInfiniBand() && b.IsInfiniBand() {
		return slices.Equal(a.AsSlice()[12:], b.AsSlice()[12:])
	}
	return a == b
}

// Describe says how l is looked for: "with the MAC 52:54:00:12:34:00".
func Describe(l *plan.Link) string {
	var parts []string
	if l.Match.MAC.Set {
		parts = append(parts, "with the MAC "+l.Match.MAC.Value.String())
	}
	if l.Match.Name.Set {
		parts = append(parts, "named "+l.Match.Name.Value)
	}
	if len(l.Match.Drivers) > 0 {
		parts = append(parts, "with the driver "+strings.Join(model.Values(l.Match.Drivers), " or "))
	}
	if len(parts) == 0 {
		return "named " + l.Device
	}
	return strings.Join(parts, " and ")
}

// NICs returns the NICs that a MAC can identify, and whose names a config could use.
func (s *State) NICs() []model.NIC {
	var nics []model.NIC
	for _, l := range s.Match(model.Match{}) {
		if mac := cmp.Or(l.PermanentMAC, l.MAC); mac.IsValid() && model.CheckName(l.Name) == nil {
			nics = append(nics, model.NIC{Name: l.Name, MAC: mac})
		}
	}
	return nics
}

// Inventory returns each NIC as "eth0 (52:54:00:12:34:00)", for messages.
func (s *State) Inventory() []string {
	var all []string
	for _, nic := range s.NICs() {
		all = append(all, nic.Name+" ("+nic.MAC.String()+")")
	}
	return all
}

// MayBeAbsent reports whether the input lets a machine lack the NIC l.
func MayBeAbsent(l *plan.Link) bool {
	return l.Kind.Physical() && (l.Optional.Is(true) || l.Start.Is(model.StartHotplug) || !Starts(l))
}

// Starts reports whether l comes up unasked. A port waits for its master.
func Starts(l *plan.Link) bool {
	return !l.Start.Is(model.StartManual) && !l.Start.Is(model.StartOff) && (l.Master == nil || Starts(l.Master))
}
