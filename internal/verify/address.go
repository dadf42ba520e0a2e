package verify

import (
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"netrender/internal/kernel"
	"netrender/internal/plan"
	"netrender/model"
)

func (s subject) addresses() {
	have := make(map[netip.Prefix]kernel.Address, len(s.have.Addresses))
	for _, a := range s.have.Addresses {
		have[a.Prefix] = a
	}
	for _, want := range s.want.Addresses {
		a, has := have[want.Prefix]
		switch {
		case !has:
			s.check(false, "addresses", want.Pos, want.Prefix, s.addressList(plan.FamilyOf(want.Prefix.Addr())))
		case a.Duplicate:
			s.check(false, "addresses", want.Pos, want.Prefix, text("that another host on the link has it"))
		default:
			// The search for a duplicate does not start until there is carrier.
			s.check(!a.Tentative || !s.have.Carrier, "addresses", want.Pos, want.Prefix, text("it still tentative"))
			equal(s, "addresses.label", want.Label, a.Label)
			if want.Broadcast.Set {
				s.check(want.Broadcast.Value == a.Broadcast, "addresses.broadcast", want.Broadcast.Pos, want.Broadcast.Value, addrText(a.Broadcast))
			}
		}
	}
}

func addrText(addr netip.Addr) func() string {
	if !addr.IsValid() {
		return text("")
	}
	return text(addr)
}

func (s subject) addressList(f plan.Family) func() string {
	return func() string {
		var prefixes []netip.Prefix
		for _, a := range s.have.Addresses {
			if plan.FamilyOf(a.Prefix.Addr()) == f && (f == plan.IPv4 || a.Global()) {
				prefixes = append(prefixes, a.Prefix)
			}
		}
		return list(prefixes)()
	}
}

// dynamic checks that the network gave what the input asks of it, and nothing
// that the input turns down.
func (s subject) dynamic() {
	want := s.want
	leases := s.supplied(plan.IPv4)
	if want.DHCP4.Is(true) {
		s.check(len(leases) > 0, "dhcp4", want.DHCP4.Pos, "an address from DHCP", s.addressList(plan.IPv4))
		s.leaseRoutes()
	} else if want.DHCP4.Is(false) {
		leases = slices.DeleteFunc(leases, func(a kernel.Address) bool { return !a.Dynamic() })
		s.check(len(leases) == 0, "dhcp4", want.DHCP4.Pos, "no address from DHCP", s.addressList(plan.IPv4))
	}

	// DHCPv6 gives single addresses, where SLAAC makes one in a /64.
	var dhcp6, slaac bool
	for _, a := range s.supplied(plan.IPv6) {
		dhcp6 = dhcp6 || a.Prefix.IsSingleIP() || (s.snapshot.DHCPClients[s.have.Name] && !a.Dynamic() && !a.SLAAC)
		slaac = slaac || !a.Prefix.IsSingleIP()
	}
	found := s.addressList(plan.IPv6)
	switch pos := want.Auto6.Pos; want.Auto6.Value {
	case model.Auto6DHCP:
		s.check(dhcp6 || slaac, "dhcp6", pos, "an address from DHCPv6 or SLAAC", found)
	case model.Auto6Stateful:
		s.check(dhcp6, "dhcp6", pos, "an address from DHCPv6", found)
	case model.Auto6Stateless, model.Auto6SLAAC:
		s.check(slaac, "dhcp6", pos, "an address from SLAAC", found)
	}
	if want.AcceptRA.Is(false) {
		advertised := slices.DeleteFunc(slices.Clone(s.have.Routes), func(r kernel.Route) bool { return r.Origin != kernel.OriginRA })
		s.check(len(advertised) == 0, "accept-ra", want.AcceptRA.Pos, "no route from a router advertisement", list(advertised))
	}
}

// supplied returns the usable addresses that came from the network. Most
// clients give a lease a lifetime. An address without one counts only where a
// client is seen at work: the lease or the advertised prefix may be endless,
// or the client udhcpc or wicked.
func (s subject) supplied(f plan.Family) []kernel.Address {
	if len(s.have.Addresses) == 0 {
		return nil
	}
	client := s.snapshot.DHCPClients[s.have.Name] || slices.ContainsFunc(s.have.Routes, func(r kernel.Route) bool {
		return plan.FamilyOf(r.To.Addr()) == f && (r.Origin == kernel.OriginDHCP || r.Origin == kernel.OriginRA)
	})
	static := make(map[netip.Prefix]bool, len(s.want.Addresses))
	for _, a := range s.want.Addresses {
		static[a.Prefix] = true
	}
	return slices.DeleteFunc(slices.Clone(s.have.Addresses), func(a kernel.Address) bool {
		fromNetwork := a.Dynamic() || a.SLAAC || (client && !static[a.Prefix])
		return plan.FamilyOf(a.Prefix.Addr()) != f || !a.Global() || a.Tentative || !fromNetwork
	})
}

// leaseRoutes checks the DHCPv4 overrides that show in the default route.
func (s subject) leaseRoutes() {
	var leased []kernel.Route
	for _, r := range s.have.Routes {
		if r.To.Bits() == 0 && r.To.Addr().Is4() && (r.Origin == kernel.OriginDHCP || (r.Origin == kernel.OriginBoot && !wantsRoute(s.want, r))) {
			leased = append(leased, r)
		}
	}
	overrides := s.want.DHCP4Overrides
	if overrides.UseRoutes.Is(false) {
		s.check(len(leased) == 0, "dhcp4-overrides.use-routes", overrides.UseRoutes.Pos, "no default route from DHCP", list(leased))
	} else if metric := overrides.RouteMetric; metric.Set && len(leased) > 0 {
		ok := slices.ContainsFunc(leased, func(r kernel.Route) bool { return sameMetric(r, metric.Value) })
		s.check(ok, "dhcp4-overrides.route-metric", metric.Pos, metric.Value, list(leased))
	}
}

// dhcpClients returns the links that wicked has a lease for, and the arguments of
// the DHCP clients that run for one link each. The link's name is among those.
func dhcpClients(root string) map[string]bool {
	words := map[string]bool{}
	const prefix, suffix = "leaseinfo.", ".dhcp.ipv4"
	leases, _ := filepath.Glob(filepath.Join(root, "run/wicked", prefix+"*"+suffix))
	for _, lease := range leases {
		words[strings.TrimSuffix(strings.TrimPrefix(filepath.Base(lease), prefix), suffix)] = true
	}
	processes, _ := filepath.Glob(filepath.Join(root, "proc/[0-9]*"))
	for _, process := range processes {
		name, _ := os.ReadFile(filepath.Join(process, "comm"))
		if !slices.Contains([]string{"dhclient", "udhcpc", "udhcpc6", "dhcpcd"}, strings.TrimSpace(string(name))) {
			continue
		}
		// dhcpcd rewrites its arguments, to "dhcpcd: eth0 [ip4]".
		arguments, _ := os.ReadFile(filepath.Join(process, "cmdline"))
		for word := range strings.FieldsFuncSeq(string(arguments), func(r rune) bool { return r == 0 || r == ' ' }) {
			words[word] = true
		}
	}
	return words
}
