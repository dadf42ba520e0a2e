package networkd

import (
	"strings"

	"netrender/internal/plan"
	"netrender/internal/syntax"
	"netrender/model"
)

func networkFile(p *plan.Plan, l *plan.Link) *syntax.Unit {
	var file syntax.Unit
	matchLink(file.Section("Match"), l)
	linkSection(file.Section("Link"), p, l)

	network := file.Section("Network")
	p.LoseIdleIP(l)
	dynamic(&file, l)
	dns(network, p, l)
	set(network, "IPv6MTUBytes", l.IPv6MTU)
	p.LoseEarlyIPv6MTU(l)
	set(network, "KeepConfiguration", l.KeepConfiguration)
	stacking(&file, p, l)
	set(file.Section("IPoIB"), "Mode", l.InfiniBandMode)
	p.LoseConnectedMode(l)

	for _, a := range l.Addresses {
		address := file.Append("Address")
		address.Set("Address", a.Prefix.String())
		set(address, "Broadcast", a.Broadcast)
		set(address, "Label", p.Label(l, a))
	}
	for _, r := range l.Routes {
		routeSection(file.Append("Route"), r)
	}
	for _, r := range l.Rules {
		ruleSection(file.Append("RoutingPolicyRule"), r)
	}
	return &file
}

func linkSection(s syntax.UnitSection, p *plan.Plan, l *plan.Link) {
	set(s, "MACAddress", p.SettableMAC(l))
	set(s, "MTUBytes", l.MTU)
	if l.Optional.Set {
		s.Set("RequiredForOnline", syntax.YesNo(!l.Optional.Value))
	}
	// networkd configures a link whenever it appears, so hotplug needs no key.
	switch l.Start.Value {
	case model.StartManual:
		s.Set("ActivationPolicy", "manual")
	case model.StartOff:
		s.Set("ActivationPolicy", "always-down")
	}
}

// dns gives the machine's DNS to every link, since any of them may get an
// address from a router. systemd-resolved passes over those that have none.
func dns(network syntax.UnitSection, p *plan.Plan, l *plan.Link) {
	dns := plan.MergeDNS(l.DNS, p.Config.DNS)
	if len(dns.Servers) > 0 {
		network.Set("DNS", strings.Join(plan.Strings(dns.Servers), " "))
	}
	if len(dns.Search) > 0 {
		network.Set("Domains", strings.Join(model.Values(dns.Search), " "))
	}
}

// stacking ties l to its VLANs and its master. In networkd the lower link names
// the upper, so a NIC needs no name of its own for this.
func stacking(file *syntax.Unit, p *plan.Plan, l *plan.Link) {
	network := file.Section("Network")
	for _, vlan := range l.VLANs {
		network.Set("VLAN", vlan.Device)
	}
	if (l.Kind == model.KindBridge && len(l.Ports) == 0) || l.StallsNetworkd() {
		// Such a bridge has no carrier until a guest joins it. The key also
		// stops networkd from waiting for a router advertisement.
		network.Set("ConfigureWithoutCarrier", "yes")
	}
	switch master := l.Master; {
	case master == nil:
	case master.Kind == model.KindBond:
		network.Set("Bond", master.Device)
		mark := func(key, option string, port model.Opt[string]) {
			if port.Is(l.ID) && p.ModeAllows(master, plan.BondOption{Name: option, Value: l.ID, Pos: port.Pos}) {
				network.Set(key, "yes")
			}
		}
		mark("PrimarySlave", "primary", master.Bond.Primary)
		mark("ActiveSlave", "active_slave", master.Bond.ActivePort)
	default:
		network.Set("Bridge", master.Device)
		port := file.Section("Bridge")
		set(port, "Cost", plan.PortValue(master.Bridge.PathCosts, l))
		set(port, "Priority", plan.PortValue(master.Bridge.PortPriorities, l))
	}
}

func routeSection(s syntax.UnitSection, r model.Route) {
	if !r.IsDefault() || !r.Via.Set {
		s.Set("Destination", r.To.String())
	}
	set(s, "Gateway", r.Via)
	if r.Via.Set {
		set(s, "GatewayOnLink", r.OnLink)
	}
	set(s, "Metric", r.Metric)
	setTable(s, r.Table)
	set(s, "MTUBytes", r.MTU)
	set(s, "Scope", r.Scope)
	set(s, "PreferredSource", r.Source)
	set(s, "Type", r.Type)
}

func ruleSection(s syntax.UnitSection, r model.Rule) {
	if r.From.Set {
		s.Set("From", plan.Selector(r.From.Value))
	}
	if r.To.Set {
		s.Set("To", plan.Selector(r.To.Value))
	}
	setTable(s, r.Table)
	set(s, "Priority", r.Priority)
	set(s, "FirewallMark", r.Mark)
	set(s, "TypeOfService", r.TOS)
}

// setTable never writes 0, for which networkd would drop the whole section.
func setTable(s syntax.UnitSection, table model.Opt[uint32]) {
	if table.Set {
		s.Set("Table", plan.Number(plan.Table(table)))
	}
}
