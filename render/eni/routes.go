package eni

import (
	"net/netip"
	"slices"

	"netrender/internal/plan"
	"netrender/internal/syntax"
	"netrender/model"
)

// leasedRanks returns the ranks of the default routes that DHCPv4 may bring.
func leasedRanks(p *plan.Plan) map[plan.RouteRank]bool {
	ranks := map[plan.RouteRank]bool{}
	for _, l := range p.Links {
		if l.DHCP4.Is(true) {
			lease := model.Route{To: netip.PrefixFrom(netip.IPv4Unspecified(), 0), Metric: l.DHCP4Overrides.RouteMetric}
			ranks[plan.RankOf(lease)] = true
		}
	}
	return ranks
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
			verb := "add"
			if rank := plan.RankOf(r); i.taken[rank] {
				verb = "append"
			} else {
				i.taken[rank] = true
			}
			if verb == "add" && !hasGateway && i.gateway(r) {
				hasGateway = true
				continue
			}
			words := plan.RouteWords(i.reachable(r), i.Device)
			s.Run(syntax.PostUp, slices.Concat(ip, []string{"route", verb}, words)...)
			s.Run(syntax.PreDown, slices.Concat(ip, []string{"route", "del"}, words)...)
		}
		for _, r := range i.RulesOf(f) {
			s.Run(syntax.PostUp, slices.Concat(ip, []string{"rule", "add"}, plan.RuleWords(r))...)
			s.Run(syntax.PreDown, slices.Concat(ip, []string{"rule", "del"}, plan.RuleWords(r))...)
		}
	}
}

// gateway writes r as the gateway of a static stanza, if that can say all of
// it. The option always means on-link. In ifupdown-ng one metric would serve
// both families.
func (i *iface) gateway(r model.Route) bool {
	if !plan.IsGateway(r) || r.OnLink.Is(false) || (i.ng && r.Metric.Set) {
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
