package apply

import (
	"fmt"
	"net/netip"
	"slices"

	"netrender/internal/kernel"
	"netrender/model"
)

// A notedState is the kernel before an apply, and the links that were disturbed.
type notedState struct {
	state *kernel.State
	links []*kernel.Link
}

// A gap is something of the noted state that the kernel lacks.
type gap struct {
	what string
	// leased is true of what came from the network, and should again.
	leased bool
	// fill puts it back. It is nil where only waiting can.
	fill func() error
	// passing is true of what comes right by itself in a moment.
	passing bool
}

// gaps returns all that is missing, in an order in which it can be put back.
func (n notedState) gaps(now *kernel.State) []gap {
	var gaps []gap
	for _, was := range n.links {
		k := successor(was, now)
		if k == nil {
			gaps = append(gaps, linkGap(was, now))
			continue
		}
		for _, g := range slices.Concat(settingGaps(was, k, now), addressGaps(was, k), routeGaps(was, k)) {
			g.what = was.Name + ": " + g.what
			gaps = append(gaps, g)
		}
	}
	has := map[kernel.Rule]bool{}
	for _, rule := range now.Rules {
		// A rule that states no priority gets another each time that it is added.
		rule.Priority = 0
		has[rule] = true
	}
	for _, rule := range n.state.Rules {
		key := rule
		if key.Priority = 0; !has[key] && !rule.Exotic {
			gaps = append(gaps, gap{what: "the rule " + rule.String(), fill: func() error { return kernel.AddRule(rule) }})
		}
	}
	for _, route := range missingRoutes(n.state.Rejects, now.Rejects) {
		if route.Static() {
			gaps = append(gaps, gap{what: "the route " + route.String(), fill: func() error { return kernel.AddRoute(nil, route) }})
		}
	}
	return gaps
}

// putBack fills the chosen gaps, and returns those of them that it could not.
func (n notedState) putBack(chosen func(gap) bool) []gap {
	// A link, a VLAN on it, its addresses and its routes each need the one before.
	const passes = 4
	for pass := 0; ; pass++ {
		now, err := kernel.Read()
		if err != nil {
			return []gap{{what: err.Error()}}
		}
		gaps := slices.DeleteFunc(n.gaps(now), func(g gap) bool { return g.passing || !chosen(g) })
		if len(gaps) == 0 || pass == passes {
			return gaps
		}
		fill(gaps, chosen)
	}
}

// fill ignores errors. A gap that another must precede is filled on the next
// pass, and one that cannot be filled is reported in the end.
func fill(gaps []gap, chosen func(gap) bool) {
	for _, g := range gaps {
		if g.fill != nil && chosen(g) {
			_ = g.fill()
		}
	}
}

func linkGap(was *kernel.Link, now *kernel.State) gap {
	g := gap{what: fmt.Sprintf("the %s %s", was.Kind, was.Name)}
	if was.Parent != nil {
		if parent := successor(was.Parent, now); parent != nil {
			g.fill = func() error { return was.Recreate(parent) }
		}
	} else if was.Virtual() {
		g.fill = func() error { return was.Recreate(nil) }
	}
	return g
}

func settingGaps(was, k *kernel.Link, now *kernel.State) []gap {
	var gaps []gap
	add := func(missing bool, what string, fill func() error) {
		if missing {
			gaps = append(gaps, gap{what: what, fill: fill})
		}
	}
	add(k.Name != was.Name, "its name", func() error { return k.SetName(was.Name) })
	bonded := was.Master != nil && was.Master.Kind == model.KindBond
	// A bond or a bridge that was given no MAC may come back with another.
	add(k.Kind.Physical() && !bonded && k.MAC != was.MAC, "the MAC "+was.MAC.String(), func() error { return k.SetMAC(was.MAC) })
	add(!bonded && k.MTU != was.MTU, fmt.Sprint("the MTU ", was.MTU), func() error { return k.SetMTU(was.MTU) })
	if was.Master != nil && was.Master.Virtual() && k.Master == nil {
		// The master may be none of ours, and so not among the noted links.
		master := successor(was.Master, now)
		add(master != nil && master.Index == was.Master.Index, "its master "+was.Master.Name, func() error { return addPort(k, master, was.Up) })
	}
	for _, port := range was.Ports {
		if p := successor(port, now); p != nil && p.Master != k && k.Virtual() {
			add(true, "the port "+port.Name, func() error { return addPort(p, k, port.Up) })
		}
	}
	add(was.Up && !k.Up, "being up", func() error { return k.SetUp(true) })
	add(was.Carrier && len(was.Addresses) > 0 && k.Up && !k.Carrier, "its carrier", nil)
	return gaps
}

// addPort makes port a port of master. A bond takes only one that is down.
func addPort(port, master *kernel.Link, up bool) error {
	if master.Kind == model.KindBond {
		if err := port.SetUp(false); err != nil {
			return err
		}
	}
	if err := port.SetMaster(master); err != nil {
		return err
	}
	return port.SetUp(up)
}

func addressGaps(was, k *kernel.Link) []gap {
	// Where a lease was, any lease of that family will do: the server chooses.
	has, leased := map[netip.Prefix]kernel.Address{}, map[int]bool{}
	for _, a := range k.Addresses {
		has[a.Prefix] = a
		if a.Dynamic() && a.Global() && !a.Tentative {
			leased[a.Prefix.Addr().BitLen()] = true
		}
	}
	var gaps []gap
	for _, a := range was.Addresses {
		found, present := has[a.Prefix]
		switch {
		case a.Prefix.Addr().IsLinkLocalUnicast() && (a.Prefix.Addr().Is6() || a.Dynamic()), a.Tentative:
		case a.Dynamic() && leased[a.Prefix.Addr().BitLen()]:
		case !present:
			gaps = append(gaps, gap{what: "the address " + a.Prefix.String(), leased: a.Dynamic(), fill: func() error { return k.AddAddress(a) }})
		case found.Tentative:
			gaps = append(gaps, gap{what: "the use of " + a.Prefix.String(), passing: !found.Duplicate})
		}
	}
	return gaps
}

func routeGaps(was, k *kernel.Link) []gap {
	hadLease := slices.ContainsFunc(was.Addresses, func(a kernel.Address) bool { return a.Dynamic() && a.Prefix.Addr().Is4() })
	var direct, indirect []gap
	for _, route := range missingRoutes(was.Routes, k.Routes) {
		leased := route.Origin == kernel.OriginDHCP || route.Origin == kernel.OriginRA
		// Of what the network supplies, only the default route has to come back.
		// Routing daemons see to their own.
		if !route.Static() && (!leased || route.To.Bits() > 0) {
			continue
		}
		// dhclient's routes look like static ones.
		leased = leased || (hadLease && route.Origin == kernel.OriginBoot && route.To.Bits() == 0 && route.To.Addr().Is4())
		g := gap{what: "the route " + route.String(), leased: leased, fill: func() error { return kernel.AddRoute(k, route) }}
		if route.Via.IsValid() {
			indirect = append(indirect, g)
		} else {
			direct = append(direct, g)
		}
	}
	return append(direct, indirect...)
}

// missingRoutes ignores metrics, which NetworkManager gives out in the order
// in which links come up.
func missingRoutes(were, are []kernel.Route) []kernel.Route {
	key := func(r kernel.Route) kernel.Route {
		return kernel.Route{To: r.To, Via: r.Via, Table: r.Table, Type: r.Type}
	}
	has := make(map[kernel.Route]bool, len(are))
	for _, r := range are {
		has[key(r)] = true
	}
	return slices.DeleteFunc(slices.Clone(were), func(r kernel.Route) bool { return has[key(r)] })
}
