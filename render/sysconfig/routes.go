package sysconfig

import (
	"math"
	"net/netip"
	"slices"
	"strings"

	"netrender/diag"
	"netrender/internal/plan"
	"netrender/model"
)

// A ranker keeps every route of the machine where its reader would keep one for
// each destination, table and metric: wicked skips the later route, even on
// another link, and network-scripts replace the earlier.
type ranker struct {
	p *plan.Plan
	// stated has the rank of every route in the input, which no other may move to.
	stated map[plan.RouteRank]bool
	// last has, for each rank that is written, the highest metric tried for its rivals.
	last map[plan.RouteRank]uint32
	// spare is the lowest metric that no static route shares with a lease's.
	spare uint32
	// advertised, unless zero, is the rank that a router's default route may have taken.
	advertised plan.RouteRank
}

func newRanker(p *plan.Plan) *ranker {
	k := &ranker{p: p, stated: map[plan.RouteRank]bool{}, last: map[plan.RouteRank]uint32{}}
	used := map[uint32]bool{}
	for _, l := range p.Links {
		for _, r := range l.Routes {
			rank := plan.RankOf(r)
			k.stated[rank] = true
			if r.To.Addr().Is4() && rank.Table == plan.MainTable {
				used[rank.Metric] = true
			}
		}
	}
	for used[k.spare] {
		k.spare++
	}
	for _, l := range p.Links {
		if l.DHCP4.Is(true) && !l.DHCP4Overrides.UseRoutes.Is(false) {
			rank := plan.LeaseRank(k.leaseMetric(l))
			k.last[rank] = rank.Metric
		}
	}
	return k
}

// expectRouters is for wicked, which skips a static default route for the
// kernel's from an advertisement. A link heeds those unless it is told not to.
func (k *ranker) expectRouters() {
	if slices.ContainsFunc(k.p.Links, func(l *plan.Link) bool { return l.Master == nil && !l.AcceptRA.Is(false) }) {
		k.advertised = plan.RankOf(model.Route{To: netip.PrefixFrom(netip.IPv6Unspecified(), 0)})
		k.last[k.advertised] = k.advertised.Metric
	}
}

// aheadOfRouters returns r with the metric just below a router's, if r would
// otherwise share that one, has none of its own, and the place is free.
func (k *ranker) aheadOfRouters(r model.Route) model.Route {
	ahead := k.advertised
	ahead.Metric--
	if _, taken := k.last[ahead]; plan.RankOf(r) == k.advertised && r.Metric.Value == 0 && !taken && !k.stated[ahead] {
		r.Metric = model.Some(ahead.Metric)
	}
	return r
}

// leaseMetric returns the metric for the routes of l's DHCPv4 lease. A lease may
// have a route to anywhere, and would displace a static one of the same metric.
func (k *ranker) leaseMetric(l *plan.Link) model.Opt[uint32] {
	if stated := l.DHCP4Overrides.RouteMetric; stated.Set || k.spare == 0 {
		return stated
	}
	return model.Some(k.spare)
}

// separate returns l's routes, with the next free metric on each that has the
// rank of an earlier one. That makes it the fallback, as on other back ends.
func (k *ranker) separate(l *plan.Link, routes []model.Route) []model.Route {
	const why = "a lease, a router or an earlier route has the same destination and metric, and only one of them would be kept; give each a metric of its own"
	kept := make([]model.Route, 0, len(routes))
	for _, r := range routes {
		r = k.aheadOfRouters(r)
		rank := plan.RankOf(r)
		if _, taken := k.last[rank]; !taken {
			k.last[rank] = rank.Metric
			kept = append(kept, r)
			continue
		}
		metric, found := k.nextFree(rank)
		switch {
		case !found:
			k.p.LoseRoute(l, r, why)
			continue
		case r.Metric.Value > 0:
			plan.LoseOpt(k.p, l, "routes.metric", r.Metric, "it is written as "+plan.Number(metric)+": "+why)
		default:
			k.p.Diagnostics.Add(diag.Notef(r.Pos, "%s: the route %s gets the metric %d", l.ID, strings.Join(plan.RouteWords(r, ""), " "), metric).Advise(why))
		}
		r.Metric = model.Some(metric)
		kept = append(kept, r)
	}
	return kept
}

func (k *ranker) nextFree(rank plan.RouteRank) (uint32, bool) {
	for next := rank; k.last[rank] < math.MaxUint32; {
		k.last[rank]++
		next.Metric = k.last[rank]
		if _, taken := k.last[next]; !taken && !k.stated[next] {
			k.last[next] = next.Metric
			return next.Metric, true
		}
	}
	return 0, false
}

// withHostRoutes spells on-link without the flag: a direct route to the next
// hop comes ahead of the first route that uses it.
func withHostRoutes(routes []model.Route) []model.Route {
	type target struct {
		to    netip.Prefix
		table uint32
	}
	direct := map[target]bool{}
	spelt := make([]model.Route, 0, len(routes))
	for _, r := range routes {
		if !r.Via.Set {
			direct[target{r.To, plan.Table(r.Table)}] = true
		} else if r.OnLink.Is(true) {
			host := netip.PrefixFrom(r.Via.Value, r.Via.Value.BitLen())
			if t := (target{host, plan.Table(r.Table)}); !direct[t] {
				direct[t] = true
				spelt = append(spelt, model.Route{Pos: r.Pos, To: host, Table: r.Table})
			}
		}
		r.OnLink = model.Opt[bool]{}
		spelt = append(spelt, r)
	}
	return spelt
}

// loseOtherLeaseRoutes reports "use-routes: false" for a reader that can refuse
// only a lease's default route.
func (f *ifcfg) loseOtherLeaseRoutes(remedy string) {
	plan.LoseOpt(f.p, f.Link, "dhcp4-overrides.use-routes", f.DHCP4Overrides.UseRoutes,
		"the lease's default route is refused, but not its other routes; "+remedy)
}
