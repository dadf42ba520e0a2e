package apply

import (
	"fmt"
	"slices"

	"netrender/internal/claims"
	"netrender/internal/kernel"
	"netrender/internal/plan"
	"netrender/internal/rootfs"
	"netrender/internal/verify"
	"netrender/model"
)

// leftovers finds what the old files put in the kernel, and no file now asks for.
type leftovers struct {
	*run
	// others is what the files that are not ours say of the links. netplan, for
	// one, merges them with ours.
	others footprint
}

// newLeftovers reads the root, so it comes after the install.
func (r *run) newLeftovers() leftovers {
	root, err := rootfs.Open(r.Root)
	if err != nil {
		return leftovers{run: r}
	}
	defer root.Close() //nolint:errcheck // it is only read
	ours := map[string]bool{}
	for _, f := range r.Files {
		ours["/"+f.Path] = true
	}
	others := claims.Scan(root, func(file string) bool { return ours[file] })
	return leftovers{r, newFootprint(linkClaims(others), r.before.State)}
}

func (f leftovers) find(now *verify.Snapshot) []verify.Mismatch {
	var found []verify.Mismatch
	report := func(device, setting string, what any) {
		found = append(found, verify.Mismatch{
			Device: device, Setting: setting, Wanted: "nothing of the previous install", Found: fmt.Sprint(what),
		})
	}
	links := f.scope.downLinks()
	for _, was := range links {
		k := successor(was, now.State)
		if k == nil || len(f.scope.old[was]) == 0 {
			continue
		}
		if !isFixed(k) && f.scope.planOf[was] == nil && len(f.others[was]) == 0 {
			report(k.Name, "link", "the "+k.Kind)
			continue
		}
		f.onLink(was, k, now, func(setting string, what any) { report(k.Name, setting, what) })
	}

	old, others := f.scope.old.words(links...), f.others.words(links...)
	for _, rule := range now.Rules {
		if old.rule(rule) && !others.rule(rule) && !slices.ContainsFunc(f.plan.Links, func(l *plan.Link) bool { return verify.WantsRule(l, rule) }) {
			report("", "routing-policy", rule)
		}
	}
	for _, route := range now.Rejects {
		if old.route(route) && !others.route(route) && !slices.ContainsFunc(f.plan.Links, func(l *plan.Link) bool { return verify.WantsRoute(l, route) }) {
			report("", "routes", route)
		}
	}
	return found
}

// onLink looks at k, which was the link was before.
func (f leftovers) onLink(was, k *kernel.Link, now *verify.Snapshot, report func(setting string, what any)) {
	want := f.scope.planOf[was]
	if want == nil {
		want = &plan.Link{Link: &model.Link{}}
	}
	old, others := f.scope.old.words(was), f.others.words(was)
	dhcp := func(c claims.Claim) bool { return c.DHCP4 }
	leaseOver := f.scope.old.sets(was, dhcp) && !want.DHCP4.Is(true) && !f.others.sets(was, dhcp)
	for _, a := range k.Addresses {
		stated := slices.ContainsFunc(want.Addresses, func(w model.Address) bool { return w.Prefix == a.Prefix })
		// A client such as udhcpc may lease the very address that was static before.
		leased := want.DHCP4.Is(true) && a.Prefix.Addr().Is4() && now.DHCPClients[k.Name]
		static := old.address(a) && !others.address(a) && !builtIn(a) && !leased
		if !stated && (static || (leaseOver && a.Dynamic() && a.Prefix.Addr().Is4())) {
			report("addresses", a.Prefix)
		}
	}

	had := make(map[kernel.Route]bool, len(was.Routes))
	for _, route := range was.Routes {
		had[route] = true
	}
	for _, route := range verify.UnwantedRoutes(want, k.Routes) {
		// dhclient's routes look like static ones, and NetworkManager adds a
		// route of its own to each next hop that is on-link.
		supplied := want.DHCP4.Is(true) && route.To.Addr().Is4() && route.Origin == kernel.OriginBoot
		if had[route] && old.route(route) && !others.route(route) && !supplied && !isHop(want, route) {
			report("routes", route)
		}
	}

	if want.Dynamic(plan.IPv4) || want.Dynamic(plan.IPv6) || len(f.others[was]) > 0 {
		return
	}
	for _, server := range now.Resolver.Servers {
		if server.Index == k.Index && old[server.Value.String()] && !slices.Contains(model.Values(want.EffectiveDNS.Servers), server.Value) {
			report("nameservers.addresses", server.Value)
		}
	}
}

func isHop(l *plan.Link, route kernel.Route) bool {
	return route.To.IsSingleIP() && !route.Via.IsValid() &&
		slices.ContainsFunc(l.Routes, func(r model.Route) bool { return r.Via.Is(route.To.Addr()) })
}
