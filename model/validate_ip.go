package model

import (
	"encoding/binary"
	"net/netip"
	"slices"

	"netrender/diag"
)

func (k *checker) addressing(l *Link) {
	requireEnum(k, "way to configure IPv6", &l.Auto6)
	requireEnum(k, "DHCP identifier", &l.DHCPIdentifier)
	for _, overrides := range []*DHCPOverrides{&l.DHCP4Overrides, &l.DHCP6Overrides} {
		requireEnum(k, "value for use-domains", &overrides.UseDomains)
		requireText(k, "the hostname", &overrides.Hostname, hostnameFault)
	}
	l.Addresses = filter(l.Addresses, k.address)
	l.Routes = filter(l.Routes, k.route)
	l.Rules = filter(l.Rules, k.rule)
	l.DNS = k.dns(l.DNS)
	k.nextHops(l)

	has6 := slices.ContainsFunc(l.Addresses, func(a Address) bool { return a.Prefix.Addr().Is6() })
	if l.MTU.Set && l.MTU.Value < minMTU6 && (has6 || l.Auto6.Or(Auto6Off) != Auto6Off) {
		k.problems.Add(diag.Warnf(l.MTU.Pos, "MTU %d turns IPv6 off on %q, which is set to use it", l.MTU.Value, l.ID).
			Advise("IPv6 needs an MTU of at least %d", minMTU6))
	}
}

// nextHops warns of the slips for which Linux refuses a route: a next hop that is
// the link's own IPv6 address, or the broadcast address of its IPv4 prefix.
func (k *checker) nextHops(l *Link) {
	if len(l.Routes) == 0 {
		return
	}
	faults := make(map[netip.Addr]string, len(l.Addresses))
	for _, a := range l.Addresses {
		if addr := a.Prefix.Addr(); addr.Is6() {
			faults[addr] = "the link's own address"
		} else if a.Prefix.Bits() < 31 {
			last := addr.As4()
			binary.BigEndian.PutUint32(last[:], binary.BigEndian.Uint32(last[:])|^uint32(0)>>a.Prefix.Bits())
			faults[netip.AddrFrom4(last)] = "the broadcast address of its prefix"
		}
	}
	for _, r := range l.Routes {
		if fault := faults[r.Via.Value]; fault != "" {
			k.problems.Add(diag.Warnf(r.Via.Pos, "Linux will refuse the route to %s on %q: its next hop %s is %s", r.To, l.ID, r.Via.Value, fault).
				Advise("give the router's address, or check the link's address and prefix length"))
		}
	}
}

func (k *checker) address(a Address) bool {
	addr := a.Prefix.Addr()
	switch {
	case !a.Prefix.IsValid() || addr.IsUnspecified() || addr.IsMulticast() || addr.Is4In6():
		return k.reject(diag.Errorf(a.Pos, "%s is not an address that a link can have", a.Prefix))
	case a.Broadcast.Set && (!addr.Is4() || !a.Broadcast.Value.Is4()):
		return k.reject(diag.Errorf(a.Broadcast.Pos, "broadcast address %s does not fit %s: both must be IPv4", a.Broadcast.Value, a.Prefix))
	case a.Label.Set && !k.text("the label", Item[string]{a.Label.Value, a.Label.Pos}, labelFault):
		return false
	}
	return k.nodes(a.Netplan)
}

func (k *checker) nodes(nodes []Node) bool { return len(filter(nodes, k.node)) == len(nodes) }

// route rejects the whole route for any fault, since the rest of it would send
// traffic somewhere that was not meant.
func (k *checker) route(r Route) bool {
	if !k.prefix("route destination", r.To, r.Pos) {
		return false
	}
	before := len(k.problems)
	k.sameFamily("next hop", r.Via, r.To)
	k.sameFamily("source", r.Source, r.To)
	require(k, "route MTU", &r.MTU, r.MTU.Value >= minMTU, "is too small: the least is 68")
	requireEnum(k, "route scope", &r.Scope)
	requireEnum(k, "route type", &r.Type)
	return k.nodes(r.Netplan) && len(k.problems) == before
}

func (k *checker) prefix(setting string, p netip.Prefix, pos diag.Pos) bool {
	switch {
	case !p.IsValid():
		return k.reject(diag.Errorf(pos, "the %s is missing", setting))
	case p != p.Masked():
		return k.reject(diag.Errorf(pos, "%s %s has host bits set", setting, p).Advise("write %s", p.Masked()))
	}
	return true
}

func (k *checker) sameFamily(setting string, o Opt[netip.Addr], to netip.Prefix) {
	switch addr := o.Value; {
	case !o.Set:
	case !addr.IsValid() || addr.IsUnspecified() || addr.IsMulticast() || addr.Zone() != "":
		k.reject(diag.Errorf(o.Pos, "%q cannot be a route's %s", addr, setting))
	case addr.Is4() != to.Addr().Is4():
		k.reject(diag.Errorf(o.Pos, "address family mismatch: the route to %s is %s, but its %s %s is %s",
			to, family(to.Addr()), setting, addr, family(addr)).
			Advise("use one family in each route"))
	}
}

func family(addr netip.Addr) string {
	if addr.Is4() {
		return "IPv4"
	}
	return "IPv6"
}

func (k *checker) rule(r Rule) bool {
	switch {
	case !r.From.Set && !r.To.Set:
		return k.reject(diag.Errorf(r.Pos, `a routing policy rule needs "from" or "to"`).
			Advise("to select every packet, use 0.0.0.0/0 or ::/0"))
	case r.From.Set && !r.From.Value.IsValid(), r.To.Set && !r.To.Value.IsValid():
		return k.reject(diag.Errorf(r.Pos, "a routing policy rule has an empty prefix"))
	case r.From.Set && r.To.Set && r.From.Value.Addr().Is4() != r.To.Value.Addr().Is4():
		return k.reject(diag.Errorf(r.To.Pos, "address family mismatch: the rule is from %s but to %s", r.From.Value, r.To.Value).
			Advise("use one family in each rule"))
	}
	return true
}

func (k *checker) dns(d DNS) DNS {
	d.Servers = filter(d.Servers, func(server Item[netip.Addr]) bool {
		addr := server.Value
		if !addr.IsValid() || addr.IsUnspecified() || addr.IsMulticast() || (addr.Zone() != "" && nameFault(addr.Zone()) != "") {
			return k.reject(diag.Errorf(server.Pos, "%q cannot be a DNS server", addr))
		}
		return true
	})
	d.Search = filter(d.Search, func(domain Item[string]) bool { return k.text("the search domain", domain, domainFault) })
	return d
}
