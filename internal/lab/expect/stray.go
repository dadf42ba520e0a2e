package expect

import (
	"net/netip"
	"slices"
	"strings"
)

// Strays returns the addresses, routes, rules and DNS settings that no check
// mentions, less those that come of themselves.
func (s *State) Strays(checks []Check) []Mismatch {
	var strays []Mismatch
	report := func(kind, found string) { strays = append(strays, Mismatch{Want: "no other " + kind, Found: found}) }
	for _, kind := range []string{"address", "route", "rule"} {
		for _, o := range s.objects(kind) {
			if !s.incidental(kind, o) && !slices.ContainsFunc(checks, func(c Check) bool { return s.mentions(c, kind, o) }) {
				report(kind, describe(kind, o))
			}
		}
	}
	for kind, list := range map[string][]string{"dns": s.servers, "search": s.search} {
		for _, item := range list {
			if !slices.ContainsFunc(checks, func(c Check) bool { return c.kind == kind && slices.Contains(c.words, item) }) {
				report(kind, item)
			}
		}
	}
	slices.SortStableFunc(strays, func(a, b Mismatch) int { return strings.Compare(a.Want, b.Want) })
	return strays
}

// mentions also holds for what an unmet check nearly describes, which that
// check's own mismatch reports.
func (s *State) mentions(c Check, kind string, o object) bool {
	if c.kind != kind && (c.kind != "slaac" || kind != "address") {
		return false
	}
	if s.fits(c, o) {
		return true
	}
	met, _ := s.meets(c)
	return !met && !c.absent && !c.optional && hasSubject(c, o)
}

// incidental reports whether o follows from other state, in a way that back ends
// are free to differ on.
func (s *State) incidental(kind string, o object) bool {
	switch kind {
	case "address":
		address, _ := netip.ParseAddr(o.get("local"))
		return address.IsLoopback() || (address.Is6() && address.IsLinkLocalUnicast())
	case "route":
		to, _ := netip.ParsePrefix(o.get("dst"))
		if to.Bits() == 0 {
			return false
		}
		// dhcpcd adds the route to a lease's subnet in the kernel's place.
		if protocol := o.get("protocol"); protocol == "kernel" || protocol == "ra" || (protocol == "dhcp" && o.get("gateway") == "none") {
			return true
		}
		// Some add a host route to a next hop, and networkd to each server in a lease.
		isNextHop := slices.ContainsFunc(s.routes, func(r object) bool { return r.get("gateway") == to.Addr().String() })
		return to.IsSingleIP() && (o.get("protocol") == "dhcp" || (isNextHop && o.get("gateway") == "none"))
	}
	return false
}
