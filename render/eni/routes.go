package eni

import (
	"net/netip"
	"slices"

	"netrender/internal/plan"
	"netrender/internal/syntax"
	"netrender/model"
)

// countRanks counts the routes that the kernel cannot tell apart, with the
// default routes that DHCPv4 may bring.
func countRanks(p *plan.Plan) map[plan.RouteRank]int {
	counts := map[plan.RouteRank]int{}
	for _, l := range p.Links {
		if l.DHCP4.Is(true) {
			counts[plan.LeaseRank(l.DHCP4Overrides.RouteMetric)]++
		}
		for _, r := range l.Routes {
			counts[plan.RankOf(r)]++
		}
	}
	return counts
}

func (i *iface) routes() {
	for _, f := range plan.Families() {
		s, ip := i.lastOf(f), []string{"ip"}
		if f == plan.IPv6 {
			ip = append(ip, "-6")
		}
		hasGateway := false
		for _, r := range i.AheadOfLeases(i.RoutesOf(f)) {
			if i.clientRemoves(r) {
				i.plan.LoseRoute(i.Link, r, `it is written, but dhcpcd replaces a link's default route with the network's; give it a "table", or use two routes of half the size`)
			}
			if !hasGateway && i.gateway(r) {
				hasGateway = true
				continue
			}
			words := plan.RouteWords(r, i.Device)
			add := s.Run
			if i.ng && r.Source.Value.Is6() {
				// The kernel refuses a source that is still tentative, and only ifupdown waits for that.
				add = s.Retry
			}
			// "ip route add" fails if the kernel has any route of this rank, and
			// a lease or a router may have brought one, on any link.
			add(syntax.PostUp, slices.Concat(ip, []string{"route", "append"}, words)...)
			s.Try(syntax.PreDown, slices.Concat(ip, []string{"route", "del"}, words)...)
		}
		for _, r := range i.RulesOf(f) {
			s.Run(syntax.PostUp, slices.Concat(ip, []string{"rule", "add"}, plan.RuleWords(r))...)
			s.Try(syntax.PreDown, slices.Concat(ip, []string{"rule", "del"}, plan.RuleWords(r))...)
		}
	}
}

// clientRemoves reports whether r stays only until ifupdown-ng's DHCP client has
// a default route for the link. Once started, dhcpcd also heeds routers.
func (i *iface) clientRemoves(r model.Route) bool {
	return i.ng && runsClient(i.Link) && i.Dynamic(plan.FamilyOf(r.To.Addr())) && r.IsDefault() && plan.Table(r.Table) == plan.MainTable
}

// fitsGateway reports whether the gateway option can say all of r.
func (i *iface) fitsGateway(r model.Route) bool {
	// If a route of this rank is there first, the option stops ifup for IPv4 and
	// replaces it for IPv6. Any may be first, since links also start one by one.
	if !plan.IsGateway(r) || i.ranks[plan.RankOf(r)] > 1 {
		return false
	}
	if !i.ng {
		// ifupdown always adds "onlink".
		return !r.OnLink.Is(false)
	}
	// Only some versions of ifupdown-ng add it, and both families share one metric.
	return !r.OnLink.Set && !r.Metric.Set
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
