package nm

import (
	"slices"

	"netrender/internal/plan"
	"netrender/model"
)

func (b *Builder) routes(l *plan.Link, ip *IP) {
	for _, r := range l.RoutesOf(ip.Family) {
		switch kind := r.Type.Or(model.RouteUnicast); {
		case ip.Method == Disabled:
			b.p.LoseRoute(l, r, "NetworkManager needs an IPv4 address or DHCP on a link that has IPv4 routes")
		case kind != model.RouteUnicast && kind != model.RouteLocal && !plan.Rejects(r):
			b.p.LoseRoute(l, r, "NetworkManager has no routes of type "+string(kind))
		default:
			r.Scope = b.scope(l, r)
			ip.Routes = append(ip.Routes, r)
		}
	}
	ip.Metric = metric(l, ip)

	// The gateway key has no attributes, and is refused without a static address.
	at := slices.IndexFunc(ip.Routes, func(r model.Route) bool {
		return plan.IsGateway(r) && !r.OnLink.Is(true) && (!r.Metric.Set || ip.Metric.Is(r.Metric.Value))
	})
	if at >= 0 && len(ip.Addresses) > 0 {
		ip.Gateway = ip.Routes[at].Via
		ip.Routes = slices.Delete(ip.Routes, at, at+1)
	}
}

// scope returns r's scope unless it is the one that NetworkManager would pick.
// Releases from before the attribute drop an ifcfg route that has it.
func (b *Builder) scope(l *plan.Link, r model.Route) model.Opt[model.Scope] {
	usual := model.ScopeLink
	switch {
	case r.Type.Is(model.RouteLocal):
		usual = model.ScopeHost
	case r.Via.Set || plan.Rejects(r):
		usual = model.ScopeGlobal
	}
	switch {
	case r.Scope.Or(usual) == usual:
	case r.To.Addr().Is6():
		if !r.Scope.Is(model.ScopeGlobal) {
			plan.LoseOpt(b.p, l, "routes.scope", r.Scope, "IPv6 routes have no scope")
		}
	case r.Type.Is(model.RouteLocal):
		plan.LoseOpt(b.p, l, "routes.scope", r.Scope, "NetworkManager allows a local route only the scope host")
	default:
		return r.Scope
	}
	return model.Opt[model.Scope]{}
}

// metric returns the profile's route metric. A static link whose default routes
// all have one takes the last, so that the route to its subnet ranks with them.
// Elsewhere that would change the rank of a default route that has none.
func metric(l *plan.Link, ip *IP) model.Opt[uint32] {
	if given := l.Overrides(ip.Family).RouteMetric; given.Set && ip.Method.Addressed() {
		return given
	}
	var last model.Opt[uint32]
	for _, r := range ip.Routes {
		if r.IsDefault() && plan.Table(r.Table) == plan.MainTable {
			if last = r.Metric; !last.Set {
				break
			}
		}
	}
	if ip.Method == Manual {
		return last
	}
	return model.Opt[uint32]{}
}
