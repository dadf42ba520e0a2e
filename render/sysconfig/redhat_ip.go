package sysconfig

import (
	"slices"
	"strconv"

	"netrender/internal/nm"
	"netrender/internal/plan"
	"netrender/internal/syntax"
	"netrender/model"
)

// addresses4 writes DHCP and the IPv4 addresses. One with a label goes in the
// file of an alias.
func (f *redHat) addresses4(addresses []model.Address) {
	dhcp := f.DHCP4.Is(true)
	f.setIf(dhcp, "BOOTPROTO", "dhcp")
	// With no IPv4 in the link's own file, NetworkManager reads no routes or DNS.
	needsOwn := !dhcp && !slices.ContainsFunc(addresses, func(a model.Address) bool { return !a.Label.Set })
	aliases, own := map[string]bool{}, 0
	for _, a := range addresses {
		if f.isAlias(a) {
			if !aliases[a.Label.Value] && (own > 0 || !needsOwn) {
				aliases[a.Label.Value] = true
				f.alias(a)
				continue
			}
			plan.LoseOpt(f.p, f.Link, "addresses.label", a.Label, "each label needs a file of its own, beside an address that has no label")
		}
		f.address4(&f.vars, own, a)
		own++
	}
}

func (f *redHat) alias(a model.Address) {
	var vars syntax.Vars
	vars.Set("DEVICE", a.Label.Value)
	f.address4(&vars, 0, a)
	f.p.AddFile(f.dir+"ifcfg-"+a.Label.Value, mode, &vars)
}

func (f *redHat) address4(vars *syntax.Vars, index int, a model.Address) {
	suffix := setAddress4(vars, index, a)
	if a.Broadcast.Set && f.p.Options.NetworkScripts {
		vars.Set("BROADCAST"+suffix, a.Broadcast.Value.String())
	}
}

// addresses6 writes how the link gets IPv6 addresses. Both readers heed router
// advertisements if IPV6_AUTOCONF is yes, and NetworkManager only then.
func (f *redHat) addresses6(method nm.Method) {
	if f.IPv6MTU.Value != f.MTU.Value {
		plan.LoseOpt(f.p, f.Link, "ipv6-mtu", f.IPv6MTU, "NetworkManager does not read IPV6_MTU, and network-scripts apply it to IPv4 too; keyfiles have it")
	}
	if method == nm.Unstated {
		return
	}
	f.usesIPv6 = true
	f.vars.Set("IPV6INIT", "yes")
	f.vars.Set("IPV6_AUTOCONF", syntax.YesNo(method == nm.Auto))
	f.setIf(f.AcceptRA.Set || method == nm.Manual, "IPV6_FORCE_ACCEPT_RA", syntax.YesNo(method == nm.Auto))
	switch f.Auto6.Value {
	case model.Auto6Stateless:
		f.vars.Set("DHCPV6C_OPTIONS", "-S")
		fallthrough
	case model.Auto6DHCP, model.Auto6Stateful:
		f.vars.Set("DHCPV6C", "yes")
	}
	var prefixes []string
	for _, a := range f.AddressesOf(plan.IPv6) {
		plan.LoseOpt(f.p, f.Link, "addresses.label", a.Label, "only IPv4 addresses have labels")
		prefixes = append(prefixes, a.Prefix.String())
	}
	if len(prefixes) > 0 {
		f.vars.Set("IPV6ADDR", prefixes[0])
		f.setWords("IPV6ADDR_SECONDARIES", prefixes[1:])
	}
}

// pick returns the name that a variable or a sort of file has for a family.
func pick(family plan.Family, ipv4, ipv6 string) string {
	if family == plan.IPv4 {
		return ipv4
	}
	return ipv6
}

// routeFile writes routes as the arguments of "ip route add". The other syntax,
// ADDRESSn, has no IPv6, and network-scripts drop its metrics and options.
func (f *redHat) routeFile(family plan.Family, routes []model.Route) {
	var lines syntax.Words
	for _, r := range routes {
		lines.Line(plan.RouteWords(r, f.Device)...)
	}
	f.addFile(pick(family, "route", "route6"), &lines)
}

// defaultRoute marks a link that has a static default route, as cloud-init does.
// Both variables state what the readers assume.
func (f *redHat) defaultRoute() {
	if slices.ContainsFunc(f.Routes, model.Route.IsDefault) {
		f.vars.Set("DEFROUTE", "yes")
		f.setIf(f.DHCP4.Is(true) && !f.DHCP4Overrides.UseRoutes.Is(false), "DHCLIENT_SET_DEFAULT_ROUTE", "yes")
	}
}

func (f *redHat) dns(servers, domains []string) {
	for i, server := range servers {
		f.vars.Set("DNS"+strconv.Itoa(i+1), server)
	}
	f.setWords("DOMAIN", domains)
}

// timeServers writes use-ntp. It is chrony's and ntpd's DHCP hooks that read
// the variable, for both families.
func (f *redHat) timeServers() {
	refuses := func(family plan.Family) bool { return f.Dynamic(family) && f.Overrides(family).UseNTP.Is(false) }
	if !slices.ContainsFunc(plan.Families(), refuses) {
		return
	}
	f.vars.Set("PEERNTP", "no")
	for _, family := range plan.Families() {
		if use := f.Overrides(family).UseNTP; use.Is(true) {
			plan.LoseOpt(f.p, f.Link, family.OverridesSetting()+".use-ntp", use, "PEERNTP is one setting for both families, and the other turns it off")
		}
	}
}
