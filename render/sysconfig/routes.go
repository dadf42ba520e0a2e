package sysconfig

import (
	"net/netip"

	"netrender/internal/plan"
	"netrender/model"
)

// distinctRoutes returns the first of the routes that share a destination, table
// and metric, and reports the rest. wicked and network-scripts keep only one.
func (f *ifcfg) distinctRoutes(routes []model.Route) []model.Route {
	type slot struct {
		to            netip.Prefix
		table, metric uint32
	}
	taken := make(map[slot]bool, len(routes))
	kept := make([]model.Route, 0, len(routes))
	for _, r := range routes {
		s := slot{r.To, plan.Table(r.Table), r.Metric.Value}
		if taken[s] {
			f.p.LoseRoute(f.Link, r, "an earlier route has the same destination and metric; give this one a metric of its own")
			continue
		}
		taken[s] = true
		r.Scope = f.p.UsableScope(f.Link, r)
		kept = append(kept, r)
	}
	return kept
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
				spelt = append(spelt, model.Route{To: host, Table: r.Table})
			}
		}
		r.OnLink = model.Opt[bool]{}
		spelt = append(spelt, r)
	}
	return spelt
}
