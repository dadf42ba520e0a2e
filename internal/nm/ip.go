package nm

import (
	"net/netip"
	"slices"

	"netrender/internal/plan"
	"netrender/model"
)

// A Method is how a profile gets the addresses of one family.
type Method string

// The methods, as nm-settings-nmcli(5) names them.
const (
	// Unstated is for IPv6 on a link whose input says nothing of it.
	Unstated Method = ""
	// Auto is DHCP for IPv4. For IPv6 it follows router advertisements, and
	// runs DHCPv6 when they ask for it.
	Auto Method = "auto"
	// DHCPOnly is DHCPv6 with no router advertisements, and so with no routes.
	DHCPOnly  Method = "dhcp"
	Manual    Method = "manual"
	LinkLocal Method = "link-local"
	Disabled  Method = "disabled"
)

// Addressed reports whether m gives the link addresses. NetworkManager rejects
// DNS settings beside any other method.
func (m Method) Addressed() bool { return m == Auto || m == DHCPOnly || m == Manual }

// IP is one family's part of a profile.
type IP struct {
	Family plan.Family
	Method Method
	// MayFail lets the profile stay up when this family gets no address.
	MayFail   bool
	Addresses []model.Address
	// Gateway is a default route that is not among Routes.
	Gateway model.Opt[netip.Addr]
	Routes  []model.Route
	// Metric is for every route that has none of its own.
	Metric model.Opt[uint32]
	// Rules all have a priority.
	Rules []model.Rule
	DNS   model.DNS
	DHCP  DHCP
}

func (b *Builder) ip(c *Profile, f plan.Family) IP {
	l := c.Link
	ip := IP{Family: f, Addresses: l.AddressesOf(f), Rules: b.rules(l, f)}
	if f == plan.IPv4 {
		ip.Method = method4(l)
		// Where both families are asked of the network, either is enough.
		ip.MayFail = l.Dynamic(plan.IPv4) && l.Auto6.Or(model.Auto6Off) != model.Auto6Off
	} else {
		ip.Method = b.method6(c)
		// A missing router must not take down IPv4, or a static address.
		ip.MayFail = ip.Method != Manual && (c.IPv4.Method.Addressed() || len(ip.Addresses) > 0)
	}
	for _, a := range ip.Addresses {
		plan.LoseOpt(b.p, l, "addresses.broadcast", plan.OddBroadcast(a), "NetworkManager always uses the last address of the prefix")
	}
	b.routes(l, &ip)
	b.dhcp(l, &ip)
	return ip
}

func method4(l *plan.Link) Method {
	switch {
	case l.DHCP4.Is(true):
		return Auto
	case len(l.AddressesOf(plan.IPv4)) > 0:
		return Manual
	}
	return Disabled
}

// Method6 returns the method that l's IPv6 addressing asks for.
func Method6(p *plan.Plan, l *plan.Link) Method {
	switch auto := l.Auto6.Value; {
	case l.AcceptRA.Is(false) && (auto == model.Auto6DHCP || auto == model.Auto6Stateful):
		return DHCPOnly
	case l.Dynamic(plan.IPv6):
		if l.AcceptRA.Is(false) {
			plan.LoseOpt(p, l, "accept-ra", l.AcceptRA, "the link takes its address by SLAAC, which needs router advertisements")
		}
		return Auto
	case len(l.AddressesOf(plan.IPv6)) > 0:
		return Manual
	case l.AcceptRA.Is(false) || len(l.RoutesOf(plan.IPv6)) > 0:
		return LinkLocal
	}
	return Unstated
}

// followsRoutersUnasked reports whether l may have the method Auto for IPv6
// though its input does not ask for it. That is the default in a keyfile, and
// is safe where IPv4 keeps the profile up.
func followsRoutersUnasked(l *plan.Link) bool {
	return method4(l).Addressed() && !l.AcceptRA.Is(false) && l.Kind != model.KindLoopback
}

// method6 also turns IPv6 on for an IPv4 link that has settings which need it.
func (b *Builder) method6(c *Profile) Method {
	method := Method6(b.p, c.Link)
	if method.Addressed() || !followsRoutersUnasked(c.Link) {
		return method
	}
	if (c.IPv6MTU.Set && !b.Ifcfg) || len(serversOf(c.DNS, plan.IPv6)) > 0 {
		return Auto
	}
	return method
}

// rules gives a priority, which NetworkManager demands, to each rule that lacks
// one. Like the kernel it counts down from just ahead of the main table's rule.
func (b *Builder) rules(l *plan.Link, f plan.Family) []model.Rule {
	const mainRule = 32766
	rules := slices.Clone(l.RulesOf(f))
	for i := range rules {
		if !rules[i].Priority.Set {
			b.unranked[f] = min(b.unranked[f]+1, mainRule-1)
			rules[i].Priority = model.Some(mainRule - b.unranked[f])
		}
	}
	return rules
}
