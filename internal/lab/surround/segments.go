package surround

import (
	"net/netip"
	"slices"

	"netrender/diag"
	"netrender/internal/lab/upstream"
	"netrender/internal/plan"
	"netrender/model"
)

// addSegment gives a link its far end: a partner if it is an 802.3ad bond, a
// router at each next hop, and the servers that it asks for.
func (w *World) addSegment(l *plan.Link) {
	isPortOfBond := l.Master != nil && l.Master.Kind == model.KindBond
	if l.Kind == model.KindLoopback || isPortOfBond {
		return
	}
	segment, wired := w.wire(l)
	if !wired {
		if l.Dynamic(plan.IPv4) || l.Dynamic(plan.IPv6) {
			w.Notes.Add(diag.Notef(l.Pos, "%s: the lab cannot put a DHCP server or router on this link", l.ID))
		}
		return
	}
	// Links that share a wire and a tag, such as a bridge and its port, share a segment.
	n := slices.IndexFunc(w.Upstream, func(s upstream.Segment) bool { return s.NICs[0] == segment.NICs[0] && s.VLAN == segment.VLAN })
	if n < 0 {
		n, w.Upstream = len(w.Upstream), append(w.Upstream, segment)
	}
	addRouters(&w.Upstream[n], l)
	if l.Dynamic(plan.IPv4) {
		addDHCP4(&w.Upstream[n], l, n)
	}
	if l.Dynamic(plan.IPv6) {
		addRA(&w.Upstream[n], l, n)
	}
}

// wire follows a link down to its NICs. A bridge is served through its first
// port alone, so that the upstream makes no loop.
func (w *World) wire(l *plan.Link) (upstream.Segment, bool) {
	switch {
	case l.Kind.Physical():
		return upstream.Segment{NICs: []int{w.index[l]}}, true
	case l.Kind == model.KindVLAN:
		segment, wired := w.wire(l.Parent)
		wired = wired && segment.VLAN == 0
		segment.VLAN = int(l.VLAN.Tag.Value)
		return segment, wired
	case l.Kind == model.KindBridge && len(l.Ports) > 0:
		return w.wire(l.Ports[0])
	case l.Kind == model.KindBond:
		segment := upstream.Segment{LACP: l.Bond.Mode.Is(model.Bond8023AD)}
		for _, port := range l.Ports {
			if !port.Kind.Physical() {
				return segment, false
			}
			segment.NICs = append(segment.NICs, w.index[port])
		}
		return segment, len(segment.NICs) > 0
	}
	return upstream.Segment{}, false
}

func addRouters(segment *upstream.Segment, l *plan.Link) {
	for _, route := range l.Routes {
		via := route.Via.Value
		isOwn := slices.ContainsFunc(l.Addresses, func(a model.Address) bool { return a.Prefix.Addr() == via })
		isKnown := slices.ContainsFunc(segment.Addresses, func(p netip.Prefix) bool { return p.Addr() == via })
		if !route.Via.Set || isOwn || isKnown {
			continue
		}
		bits := via.BitLen()
		if i := slices.IndexFunc(l.Addresses, func(a model.Address) bool { return a.Prefix.Contains(via) }); i >= 0 {
			bits = l.Addresses[i].Prefix.Bits()
		}
		segment.Addresses = append(segment.Addresses, netip.PrefixFrom(via, bits))
	}
}

// pool is how many leases follow the first, for a client that changes its identity.
const pool = 8

// network returns the prefix that a link's dynamic addresses come from, and
// gives the router an address in it. If a route's next hop is in none of the
// link's own prefixes, the config counts on being given an address beside it.
func network(segment *upstream.Segment, l *plan.Link, fallback netip.Prefix) netip.Prefix {
	for i, router := range segment.Addresses {
		if via := router.Addr(); router.IsSingleIP() && via.Is4() == fallback.Addr().Is4() && !via.IsLinkLocalUnicast() &&
			!slices.ContainsFunc(l.Routes, func(r model.Route) bool { return r.Via.Is(via) && r.OnLink.Is(true) }) {
			segment.Addresses[i] = netip.PrefixFrom(via, fallback.Bits())
			return segment.Addresses[i]
		}
	}
	// First, because the first /64 is the one that is advertised.
	segment.Addresses = slices.Insert(segment.Addresses, 0, fallback)
	return fallback
}

// firstLease returns an address in the half of the prefix's first 256 that the
// router is not in.
func firstLease(router netip.Prefix) netip.Addr {
	bytes, own := router.Masked().Addr().AsSlice(), router.Addr().AsSlice()
	bytes[len(bytes)-1] = 100
	if own[len(own)-1] < 128 {
		bytes[len(bytes)-1] = 200
	}
	lease, _ := netip.AddrFromSlice(bytes)
	return lease
}

// The n-th segment's made-up prefixes are from those set aside for benchmarks.
func addDHCP4(segment *upstream.Segment, l *plan.Link, n int) {
	router := network(segment, l, netip.PrefixFrom(netip.AddrFrom4([4]byte{198, 18 + byte(n>>8&1), byte(n), 1}), 24))
	segment.DHCP4 = &upstream.DHCP4{Lease: firstLease(router), Pool: pool}
}

func addRA(segment *upstream.Segment, l *plan.Link, n int) {
	router := network(segment, l, netip.PrefixFrom(netip.AddrFrom16([16]byte{0x20, 1, 0, 2, 6: byte(n >> 8), 7: byte(n), 15: 1}), 64))
	segment.RA = &upstream.RA{Mode: upstream.SLAAC, Lease: firstLease(router), Pool: pool}
	switch l.Auto6.Value {
	case model.Auto6DHCP, model.Auto6Stateful:
		segment.RA.Mode = upstream.Stateful
	case model.Auto6Stateless:
		segment.RA.Mode = upstream.Stateless
	}
}
