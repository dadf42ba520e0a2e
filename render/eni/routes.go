package eni

import (
	"net/netip"
	"slices"

	"netrender/internal/plan"
	"netrender/internal/syntax"
	"netrender/model"
)

// A rank counts the routes that the kernel cannot tell apart.
type rank struct {
	routes int
	// taken says that the kernel will have one of them before the next is added.
	taken bool
}

// ranks counts every route, and the default routes that DHCPv4 may bring.
func ranks(p *plan.Plan) map[plan.RouteRank]*rank {
	all := map[plan.RouteRank]*rank{}
	count := func(r model.Route) *rank {
		key := plan.RankOf(r)
		if all[key] == nil {
			all[key] = new(rank)
		}
		all[key].routes++
		return all[key]
	}
	for _, l := range p.Links {
		if l.DHCP4.Is(true) {
			count(model.Route{To: netip.PrefixFrom(netip.IPv4Unspecified(), 0), Metric: l.DHCP4Overrides.RouteMetric}).taken = true
		}
		for _, r := range l.Routes {
			count(r)
		}
	}
	return all
}

func (i *iface) routes() {
	for _, f := range plan.Families() {
		s, ip := i.lastOf(f), []string{"ip"}
		if f == plan.IPv6 {
			ip = append(ip, "-6")
		}
		hasGateway := false
		for _, r := range i.RoutesOf(f) {
			// "ip route add" fails for a second route of one rank. From the
			// gateway option, that would also stop ifup.
			verb, rank := "add", i.ranks[plan.RankOf(r)]
			if rank.taken {
				verb = "append"
			}
			rank.taken = true
			if verb == "add" && !hasGateway && i.gateway(r) {
				hasGateway = true
				continue
			}
			words := plan.RouteWords(i.reachable(r), i.Device)
			s.Run(syntax.PostUp, slices.Concat(ip, []string{"route", verb}, words)...)
			s.Try(syntax.PreDown, slices.Concat(ip, []string{"route", "del"}, words)...)
		}
		for _, r := range i.RulesOf(f) {
			s.Run(syntax.PostUp, slices.Concat(ip, []string{"rule", "add"}, plan.RuleWords(r))...)
			s.Try(syntax.PreDown, slices.Concat(ip, []string{"rule", "del"}, plan.RuleWords(r))...)
		}
	}
}

// fitsGateway reports whether the gateway option can say all of r.
func (i *iface) fitsGateway(r model.Route) bool {
	if !i.ng {
		// ifupdown always adds "onlink".
		return plan.IsGateway(r) && !r.OnLink.Is(false)
	}
	// Only some versions of ifupdown-ng add it. Both families share one metric,
	// whose default of 1 would put the route behind others of its rank.
	return plan.IsGateway(r) && !r.OnLink.Set && !r.Metric.Set && i.ranks[plan.RankOf(r)].routes == 1
}

// gateway writes r as the gateway of a static stanza, if it can.
func (i *iface) gateway(r model.Route) bool {
	if !i.fitsGateway(r) {
		return false
	}
	via := r.Via.Value
	at := i.staticFor(via)
	if at < 0 {
		at = slices.IndexFunc(i.stanzas, func(s stanza) bool { return s.method == "static" && s.family == plan.FamilyOf(via) })
	}
	if at < 0 {
		return false
	}
	i.stanzas[at].Set("gateway", via.String())
	if r.Metric.Set {
		i.stanzas[at].Set("metric", plan.Number(r.Metric.Value))
	}
	return true
}

// staticFor returns the index of the stanza whose prefix holds addr, or -1.
func (i *iface) staticFor(addr netip.Addr) int {
	return slices.IndexFunc(i.stanzas, func(s stanza) bool { return s.address.Prefix.Contains(addr) })
}

// reachable marks a next hop as on-link if only a lease or an advertisement
// would make it so. The command runs once, and may run before either has come.
func (i *iface) reachable(r model.Route) model.Route {
	via := r.Via.Value
	if r.Via.Set && !r.OnLink.Set && i.Dynamic(plan.FamilyOf(via)) && i.staticFor(via) < 0 && (via.Is4() || !via.IsLinkLocalUnicast()) {
		r.OnLink = model.Some(true)
	}
	return r
}
