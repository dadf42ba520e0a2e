package verify

import (
	"net/netip"
	"slices"
	"strings"

	"netrender/diag"
	"netrender/internal/kernel"
	"netrender/internal/plan"
	"netrender/model"
)

type routeIndex map[netip.Prefix][]kernel.Route

func indexRoutes(routes []kernel.Route) routeIndex {
	index := make(routeIndex, len(routes))
	for _, r := range routes {
		index[r.To] = append(index[r.To], r)
	}
	return index
}

func (s subject) routes() {
	if len(s.want.Routes) == 0 {
		return
	}
	onLink := indexRoutes(s.have.Routes)
	// A VRF moves its ports' routes to its own table.
	inVRF := s.have.Master != nil && s.have.Master.Kind == "vrf"
	for _, want := range s.want.Routes {
		if s.lost[want.Via.Pos] || s.lost[want.Table.Pos] || s.lost[want.Type.Pos] || s.lost[want.OnLink.Pos] {
			// Without one of these it is another route, or none.
			continue
		}
		forget(s.lost, &want.Metric)
		forget(s.lost, &want.MTU)
		forget(s.lost, &want.Scope)
		forget(s.lost, &want.Source)
		candidates := onLink[want.To]
		if plan.Rejects(want) {
			candidates = s.rejects[want.To]
		}
		ok := slices.ContainsFunc(candidates, func(r kernel.Route) bool {
			if inVRF && !want.Table.Set {
				r.Table = plan.MainTable
			}
			return routeFits(want, r)
		})
		s.check(ok, "routes", want.Pos, routeText(want), list(candidates))
	}
}

type routeText model.Route

func (r routeText) String() string { return strings.Join(plan.RouteWords(model.Route(r), ""), " ") }

func forget[T comparable](lost map[diag.Pos]bool, o *model.Opt[T]) {
	if lost[o.Pos] {
		*o = model.Opt[T]{}
	}
}

// wantsRoute reports whether r is one of l's routes.
func wantsRoute(l *plan.Link, r kernel.Route) bool {
	return slices.ContainsFunc(l.Routes, func(want model.Route) bool { return routeFits(want, r) })
}

// routeFits reports whether the kernel's route has all that the input states.
// On-link is not compared: where it is needed, the route is proof of it.
func routeFits(want model.Route, r kernel.Route) bool {
	via := want.Via.Value
	if via.IsUnspecified() {
		via = netip.Addr{}
	}
	// IPv6 has no scopes, and ip and networkd put these types in the local table.
	const localTable = 255
	local := !want.Table.Set && r.Table == localTable && r.Type != model.RouteUnicast
	return r.To == want.To && r.Via == via.WithZone("") && r.Type == want.Type.Or(model.RouteUnicast) &&
		(r.Table == plan.Table(want.Table) || local) &&
		(!want.Metric.Set || sameMetric(r, want.Metric.Value)) &&
		(r.Merged || (want.MTU.Or(r.MTU) == r.MTU && want.Source.Or(r.Source) == r.Source)) &&
		(r.To.Addr().Is6() || want.Scope.Or(r.Scope) == r.Scope)
}

// sameMetric allows for two changes. The kernel turns IPv6's metric 0 into
// 1024, and NetworkManager adds 20000 to a default route while its connectivity
// check fails.
func sameMetric(r kernel.Route, wanted uint32) bool {
	if wanted == 0 && r.To.Addr().Is6() {
		wanted = 1024
	}
	return r.Metric == wanted || (r.To.Bits() == 0 && r.Metric == wanted+20000)
}

type selector struct {
	family   plan.Family
	from, to netip.Prefix
}

type ruleIndex map[selector][]kernel.Rule

func indexRules(rules []kernel.Rule) ruleIndex {
	index := ruleIndex{}
	for _, r := range rules {
		if key := (selector{r.Family, r.From, r.To}); !r.Exotic {
			index[key] = append(index[key], r)
		}
	}
	return index
}

func selectorOf(r model.Rule) selector {
	// The kernel keeps no prefix for "all addresses".
	narrow := func(p netip.Prefix) netip.Prefix {
		if p.Bits() <= 0 {
			return netip.Prefix{}
		}
		return p.Masked()
	}
	return selector{plan.FamilyOf(r.From.Or(r.To.Value).Addr()), narrow(r.From.Value), narrow(r.To.Value)}
}

func (s subject) policy() {
	for _, want := range s.want.Rules {
		if s.lost[want.Table.Pos] || s.lost[want.Mark.Pos] || s.lost[want.TOS.Pos] {
			continue
		}
		forget(s.lost, &want.Priority)
		candidates := s.rules[selectorOf(want)]
		ok := slices.ContainsFunc(candidates, func(r kernel.Rule) bool { return ruleFits(want, r) })
		s.check(ok, "routing-policy", want.Pos, strings.Join(plan.RuleWords(want), " "), list(candidates))
	}
}

// ruleFits reports whether the kernel's rule is the one that the input states.
func ruleFits(want model.Rule, r kernel.Rule) bool {
	return !r.Exotic && selectorOf(want) == selector{r.Family, r.From, r.To} && r.Table == plan.Table(want.Table) &&
		want.Priority.Or(r.Priority) == r.Priority && want.Mark.Value == r.Mark && want.TOS.Value == r.TOS
}

// UnwantedRules returns those of the kernel's rules that none of the links has.
func UnwantedRules(rules []kernel.Rule, links ...*plan.Link) []kernel.Rule {
	wanted := map[selector][]model.Rule{}
	for _, l := range links {
		for _, want := range l.Rules {
			wanted[selectorOf(want)] = append(wanted[selectorOf(want)], want)
		}
	}
	return slices.DeleteFunc(slices.Clone(rules), func(r kernel.Rule) bool {
		return slices.ContainsFunc(wanted[selector{r.Family, r.From, r.To}], func(want model.Rule) bool { return ruleFits(want, r) })
	})
}

// UnwantedRoutes returns those of the kernel's routes that none of the links has.
func UnwantedRoutes(routes []kernel.Route, links ...*plan.Link) []kernel.Route {
	wanted := map[netip.Prefix][]model.Route{}
	for _, l := range links {
		for _, want := range l.Routes {
			wanted[want.To] = append(wanted[want.To], want)
		}
	}
	return slices.DeleteFunc(slices.Clone(routes), func(r kernel.Route) bool {
		return slices.ContainsFunc(wanted[r.To], func(want model.Route) bool { return routeFits(want, r) })
	})
}
