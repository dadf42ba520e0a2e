package apply

import (
	"fmt"
	"net/netip"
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
		l := leftLink{was: was, now: k, want: f.scope.planOf[was], old: f.scope.old.words(was), others: f.others.words(was)}
		if l.want == nil {
			l.want = &plan.Link{Link: &model.Link{}}
		}
		for _, prefix := range f.addresses(l, now) {
			report(k.Name, "addresses", prefix)
		}
		for _, route := range l.routes() {
			report(k.Name, "routes", route)
		}
		for _, server := range l.servers(now.Resolver) {
			report(k.Name, "nameservers.addresses", server)
		}
	}

	old, others := f.scope.old.words(links...), f.others.words(links...)
	for _, rule := range verify.UnwantedRules(now.Rules, f.plan.Links...) {
		if old.rule(rule) && !others.rule(rule) {
			report("", "routing-policy", rule)
		}
	}
	for _, route := range verify.UnwantedRoutes(now.Rejects, f.plan.Links...) {
		if old.route(route) && !others.route(route) {
			report("", "routes", route)
		}
	}
	return found
}

// A leftLink is one link before and after, with what the files say of it.
type leftLink struct {
	was, now    *kernel.Link
	want        *plan.Link
	old, others mentions
}

func (f leftovers) addresses(l leftLink, now *verify.Snapshot) []netip.Prefix {
	dhcp := func(c claims.Claim) bool { return c.DHCP4 }
	leaseOver := f.scope.old.sets(l.was, dhcp) && !l.want.DHCP4.Is(true) && !f.others.sets(l.was, dhcp)
	stated := map[netip.Prefix]bool{}
	for _, a := range l.want.Addresses {
		stated[a.Prefix] = true
	}
	var left []netip.Prefix
	for _, a := range l.now.Addresses {
		// A client such as udhcpc may lease the very address that was static before.
		leased := l.want.DHCP4.Is(true) && a.Prefix.Addr().Is4() && now.DHCPClients[l.now.Name]
		static := l.old.address(a) && !l.others.address(a) && !builtIn(a) && !leased
		if !stated[a.Prefix] && (static || (leaseOver && a.Dynamic() && a.Prefix.Addr().Is4())) {
			left = append(left, a.Prefix)
		}
	}
	return left
}

func (l leftLink) routes() []kernel.Route {
	had := make(map[kernel.Route]bool, len(l.was.Routes))
	for _, route := range l.was.Routes {
		had[route] = true
	}
	return slices.DeleteFunc(verify.UnwantedRoutes(l.now.Routes, l.want), func(route kernel.Route) bool {
		// dhclient's routes look like static ones, and NetworkManager adds a
		// route of its own to each next hop that is on-link.
		supplied := l.want.DHCP4.Is(true) && route.To.Addr().Is4() && route.Origin == kernel.OriginBoot
		return !had[route] || !l.old.route(route) || l.others.route(route) || supplied || isHop(l.want, route)
	})
}

// servers finds any only under systemd-resolved, which says what link each is from.
func (l leftLink) servers(resolver verify.Resolver) []netip.Addr {
	if l.want.Dynamic(plan.IPv4) || l.want.Dynamic(plan.IPv6) || len(l.others) > 0 {
		return nil
	}
	var left []netip.Addr
	for _, server := range resolver.Servers {
		if server.Index == l.now.Index && l.old[server.Value.String()] && !slices.Contains(model.Values(l.want.EffectiveDNS.Servers), server.Value) {
			left = append(left, server.Value)
		}
	}
	return left
}

func isHop(l *plan.Link, route kernel.Route) bool {
	return route.To.IsSingleIP() && !route.Via.IsValid() &&
		slices.ContainsFunc(l.Routes, func(r model.Route) bool { return r.Via.Is(route.To.Addr()) })
}
