package sysconfig

import (
	"slices"
	"strconv"
	"time"

	"netrender/internal/nm"
	"netrender/internal/plan"
	"netrender/internal/syntax"
	"netrender/model"
)

// forScripts writes the variables as network-scripts read them.
func (f *redHat) forScripts(dns machineDNS, ranks *ranker) {
	f.setMAC("HWADDR", f.Match.MAC)
	f.setMAC("MACADDR", f.p.SettableMAC(f.Link))
	f.setNumber("MTU", f.MTU)
	f.setIf(!f.StartsAtBoot(), "HOTPLUG", "no")
	if f.Optional.Is(true) && f.StartsAtBoot() {
		plan.LoseOpt(f.p, f.Link, "optional", f.Optional, "the network service starts each link in turn, and waits for it")
	}
	if f.KeepConfiguration.Is(true) {
		plan.LoseOpt(f.p, f.Link, "critical", f.KeepConfiguration, "the network service leaves links up only if it finds that / or /usr is on the network")
	}
	f.loseDrivers()
	switch f.Kind {
	case model.KindBond:
		f.bond("BONDING_OPTS", f.p.KeepBondOptions(f.Link, f.p.BondOptions(f.Link), scriptsBondFault), "BONDING_SLAVE")
		plan.LosePortValues(f.p, f.Link, "bond.queue_id", f.Bond.QueueIDs, "network-scripts set a bond's options before it has ports")
	case model.KindBridge:
		f.scriptsBridge()
	case model.KindVLAN:
		// Without this, ifup takes the tag from the link's name.
		f.vars.Set("VID", plan.Number(f.VLAN.Tag.Value))
	}
	if f.Master != nil {
		f.losePortIP(f.resolvConf)
		return
	}

	f.addresses4(f.scriptsAddresses())
	f.addresses6(nm.Method6(f.p, f.Link))
	f.defaultRoute()
	for _, family := range plan.Families() {
		f.scriptsRoutes(family, ranks)
		f.scriptsDHCP(family, ranks)
	}
	f.timeServers()
	f.scriptsDNS(dns)
}

func scriptsBondFault(b *model.Bond, o plan.BondOption) string {
	isDelay := o.Name == "updelay" || o.Name == "downdelay" || o.Name == "peer_notif_delay"
	switch {
	case o.Name == "active_slave":
		return `network-scripts set it before the bond has ports; use "primary"`
	case isDelay && o.Value != "0" && !b.MIIMon.Set:
		return "Linux refuses the delay without miimon"
	}
	return plan.MonitorFault(b, o)
}

// scriptsBridge uses BRIDGING_OPTS, which goes to sysfs in hundredths of a
// second. The unit of DELAY and AGEING changed between releases.
func (f *redHat) scriptsBridge() {
	var options []string
	add := func(name string, o model.Opt[time.Duration]) {
		if o.Set {
			options = append(options, name+"="+strconv.FormatInt(o.Value.Milliseconds()/10, 10))
		}
	}
	add("forward_delay", f.Bridge.ForwardDelay)
	add("hello_time", f.Bridge.HelloTime)
	add("max_age", f.Bridge.MaxAge)
	add("ageing_time", f.Bridge.AgeingTime)
	f.setWords("BRIDGING_OPTS", options)
	f.p.LoseBridgeUtilsTimes(f.Link)
}

// scriptsAddresses returns the IPv4 addresses. Beside DHCP, ifup adds only those
// of aliases, so there each gets a label.
func (f *redHat) scriptsAddresses() []model.Address {
	// The files have room for IPADDR and IPADDR1 to IPADDR255.
	const most = 256
	addresses := f.AddressesOf(plan.IPv4)
	taken := map[string]bool{}
	var kept []model.Address
	for i, a := range addresses {
		if f.DHCP4.Is(true) && (!f.isAlias(a) || taken[a.Label.Value]) {
			a.Label = model.Some(f.Device + ":s" + strconv.Itoa(i))
		}
		taken[a.Label.Value] = true
		const longestLabel = 15
		switch {
		case len(a.Label.Value) > longestLabel:
			f.p.Lose(f.Link, "addresses", a.Prefix, a.Pos, "beside DHCP, network-scripts need an alias for it, and the link's name leaves no room for one")
		case i >= most:
			f.p.Lose(f.Link, "addresses", a.Prefix, a.Pos, "network-scripts read 256 addresses for a link")
		default:
			kept = append(kept, a)
		}
	}
	return kept
}

func (f *redHat) scriptsRoutes(family plan.Family, ranks *ranker) {
	routes := f.RoutesOf(family)
	if family == plan.IPv6 {
		// The flag reached IPv6 in Linux 4.16, and RHEL 7 has 3.10.
		routes = withHostRoutes(f.AheadOfLeases(routes))
	}
	routes = ranks.separate(f.Link, routes)
	// ifup applies the gateway variable only within the first static prefix.
	if addresses := f.AddressesOf(family); len(addresses) > 0 && !f.Dynamic(family) && !addresses[0].Label.Set {
		at := slices.IndexFunc(routes, func(r model.Route) bool {
			return plan.IsGateway(r) && !r.Metric.Set && !r.OnLink.Is(true) && addresses[0].Prefix.Contains(r.Via.Value)
		})
		if at >= 0 {
			f.vars.Set(pick(family, "GATEWAY", "IPV6_DEFAULTGW"), routes[at].Via.Value.String())
			routes = slices.Delete(routes, at, at+1)
		}
	}
	f.routeFile(family, routes)

	var rules syntax.Words
	for _, r := range f.RulesOf(family) {
		rules.Line(plan.RuleWords(r)...)
	}
	f.addFile(pick(family, "rule", "rule6"), &rules)
}

// scriptsDHCP writes the variables of ifup-eth and dhclient-script. Those for
// the host name and DNS serve both families.
func (f *redHat) scriptsDHCP(family plan.Family, ranks *ranker) {
	if !f.Dynamic(family) {
		f.p.LoseIdleDHCP(f.Link, family, false)
		return
	}
	const why = "network-scripts have no variable for it; set it in dhclient.conf"
	o, prefix := f.Overrides(family), family.OverridesSetting()+"."
	loseFalse := func(setting string, flag model.Opt[bool]) {
		if flag.Is(false) {
			plan.LoseOpt(f.p, f.Link, prefix+setting, flag, why)
		}
	}
	f.p.LoseSeparateDomains(f.Link, family)
	loseFalse("use-mtu", o.UseMTU)
	if family == plan.IPv6 && f.DHCP4.Is(true) {
		f.loseUnlike4(why)
	} else {
		f.setIf(o.UseDNS.Is(false), "PEERDNS", "no")
		f.setIf(o.UseHostname.Is(false), "NO_DHCP_HOSTNAME", "yes")
		f.setIf(o.SendHostname.Is(false), "DHCP_SEND_HOSTNAME", "no")
		f.setIf(o.Hostname.Set, "DHCP_HOSTNAME", o.Hostname.Value)
	}
	if family == plan.IPv6 {
		loseFalse("use-routes", o.UseRoutes)
		plan.LoseOpt(f.p, f.Link, prefix+"route-metric", o.RouteMetric, "the kernel sets the metric of advertised routes")
		return
	}
	if o.UseRoutes.Is(false) {
		// Not DHCLIENT_IGNORE_GATEWAY, which is about this file's own GATEWAY.
		// The link's static default route is in its route file, and still holds.
		f.vars.Set("DEFROUTE", "no")
		f.loseOtherLeaseRoutes("leave the options for static routes out of the request in dhclient.conf")
	}
	f.setNumber("METRIC", ranks.leaseMetric(f.Link))
	if f.DHCPIdentifier.Is(model.IdentifierDUID) {
		plan.LoseOpt(f.p, f.Link, "dhcp-identifier", f.DHCPIdentifier, why)
	}
}

// loseUnlike4 reports the IPv6 overrides that differ from IPv4's, where one
// variable serves both.
func (f *redHat) loseUnlike4(why string) {
	v4, v6 := &f.DHCP4Overrides, &f.DHCP6Overrides
	flag := func(setting string, of4, of6 model.Opt[bool]) {
		if of4.Or(true) != of6.Value {
			plan.LoseOpt(f.p, f.Link, "dhcp6-overrides."+setting, of6, why)
		}
	}
	flag("use-dns", v4.UseDNS, v6.UseDNS)
	flag("use-hostname", v4.UseHostname, v6.UseHostname)
	flag("send-hostname", v4.SendHostname, v6.SendHostname)
	if v4.Hostname.Value != v6.Hostname.Value {
		plan.LoseOpt(f.p, f.Link, "dhcp6-overrides.hostname", v6.Hostname, why)
	}
}

// machineDNS is the DNS of the whole machine, as far as DNSn and DOMAIN hold it.
type machineDNS struct {
	servers, domains []string
}

func scriptsMachineDNS(p *plan.Plan) machineDNS {
	const variables = 3
	all := p.AllDNS()
	servers := p.Servers(nil, all)
	return machineDNS{servers[:min(len(servers), variables)], p.SearchDomains(nil, all)}
}

// scriptsDNS allows for ifup-post and dhclient-script, which both replace the
// servers in resolv.conf with those of the link that came up last.
func (f *redHat) scriptsDNS(dns machineDNS) {
	if f.resolvConf {
		f.setIf(f.Dynamic(plan.IPv4) || f.Dynamic(plan.IPv6), "PEERDNS", "no")
		return
	}
	if f.EffectiveDNS.IsZero() {
		return
	}
	f.dns(dns.servers, dns.domains)
	f.vars.Set("RESOLV_MODS", "yes")
}
