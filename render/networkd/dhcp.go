package networkd

import (
	"netrender/internal/plan"
	"netrender/internal/syntax"
	"netrender/model"
)

// dynamic writes how l gets addresses and settings from the network.
func dynamic(file *syntax.Unit, l *plan.Link) {
	network := file.Section("Network")
	network.Set("DHCP", dhcpFamilies(l))
	if l.NeedsRA() {
		network.Set("IPv6AcceptRA", syntax.YesNo(l.AcceptRA.Or(true)))
	} else {
		set(network, "IPv6AcceptRA", l.AcceptRA)
	}
	if l.TooSmallForIPv6() {
		network.Set("LinkLocalAddressing", "no")
	}
	dhcp4Section(file.Section("DHCPv4"), l)
	dhcp6Section(file.Section("DHCPv6"), l)
	raSection(file.Section("IPv6AcceptRA"), l)
}

// usesDHCP6 reports whether DHCP= has to include IPv6. An advertisement starts
// the stateless client whatever that key says.
func usesDHCP6(l *plan.Link) bool {
	return l.Auto6.Is(model.Auto6DHCP) || l.Auto6.Is(model.Auto6Stateful) || (l.Auto6.Is(model.Auto6Stateless) && l.AcceptRA.Is(false))
}

func dhcpFamilies(l *plan.Link) string {
	switch v4, v6 := l.DHCP4.Is(true), usesDHCP6(l); {
	case v4 && v6:
		return "yes"
	case v4:
		return "ipv4"
	case v6:
		return "ipv6"
	}
	return "no"
}

// clientOptions writes the overrides that both DHCP clients have.
func clientOptions(s syntax.UnitSection, o model.DHCPOverrides) {
	set(s, "UseDNS", o.UseDNS)
	set(s, "UseDomains", o.UseDomains)
	set(s, "UseHostname", o.UseHostname)
	set(s, "UseNTP", o.UseNTP)
	set(s, "SendHostname", o.SendHostname)
	set(s, "Hostname", o.Hostname)
}

func dhcp4Section(s syntax.UnitSection, l *plan.Link) {
	o := l.DHCP4Overrides
	set(s, "ClientIdentifier", l.DHCPIdentifier)
	clientOptions(s, o)
	set(s, "UseMTU", o.UseMTU)
	set(s, "UseRoutes", o.UseRoutes)
	set(s, "RouteMetric", o.RouteMetric)
}

func dhcp6Section(s syntax.UnitSection, l *plan.Link) {
	start := "solicit"
	if l.Auto6.Is(model.Auto6Stateless) {
		s.Set("UseAddress", "no")
		start = "information-request"
	}
	if usesDHCP6(l) && l.AcceptRA.Is(false) {
		// Otherwise the client waits for an advertisement to start it.
		s.Set("WithoutRA", start)
	}
	clientOptions(s, l.DHCP6Overrides)
}

// raSection has the overrides for routes and the MTU, which in IPv6 come from
// the routers and not from DHCP.
func raSection(s syntax.UnitSection, l *plan.Link) {
	o := l.DHCP6Overrides
	switch l.Auto6.Value {
	case model.Auto6Stateful:
		s.Set("DHCPv6Client", "always")
	case model.Auto6SLAAC:
		s.Set("DHCPv6Client", "no")
		set(s, "UseDNS", o.UseDNS)
		set(s, "UseDomains", o.UseDomains)
	}
	set(s, "UseMTU", o.UseMTU)
	set(s, "UseGateway", o.UseRoutes)
	set(s, "UseRoutePrefix", o.UseRoutes)
	set(s, "RouteMetric", o.RouteMetric)
}
