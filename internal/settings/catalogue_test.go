package settings

import (
	"net/netip"
	"slices"
	"time"

	"netrender/model"
)

// An edit changes a config, or the link under test in it.
type edit func(*model.Config, *model.Link)

// A setting is something in the model, with values that mean different things.
type setting struct {
	group, name string
	// kinds of link to try it on. The support table shows the first.
	on []place
	// prepare, if set, gives the setting what it needs to mean anything.
	prepare edit
	// values each set it to one value, and are each compared with the first.
	values []edit
}

func (s setting) given(prepare edit) setting {
	s.prepare = prepare
	return s
}

func (s setting) onlyOn(places ...place) setting {
	s.on = places
	return s
}

// field makes a setting from the place in a link that holds it.
func field[T any](name string, at func(*model.Link) *T, values ...T) setting {
	s := setting{name: name}
	for _, value := range values {
		s.values = append(s.values, func(_ *model.Config, l *model.Link) { *at(l) = value })
	}
	return s
}

func opt[T comparable](name string, at func(*model.Link) *model.Opt[T], values ...T) setting {
	opts := make([]model.Opt[T], len(values))
	for i, value := range values {
		opts[i] = model.Some(value)
	}
	return field(name, at, opts...)
}

func boolean(name string, at func(*model.Link) *model.Opt[bool]) setting {
	return opt(name, at, false, true)
}

func group(name string, on []place, prepare edit, settings ...setting) []setting {
	for i := range settings {
		s := &settings[i]
		s.group = name
		if s.on == nil {
			s.on = on
		}
		if own := s.prepare; prepare != nil {
			s.prepare = func(c *model.Config, l *model.Link) {
				if prepare(c, l); own != nil {
					own(c, l)
				}
			}
		}
	}
	return settings
}

var (
	addr   = netip.MustParseAddr
	prefix = netip.MustParsePrefix
)

func mac(text string) model.MAC {
	m, err := model.ParseMAC(text)
	if err != nil {
		panic(err)
	}
	return m
}

func nodes(key string, texts ...string) [][]model.Node {
	all := make([][]model.Node, len(texts))
	for i, text := range texts {
		all[i] = []model.Node{{Key: key, Text: text}}
	}
	return all
}

func catalogue() []setting {
	return slices.Concat(
		linkSettings(), addressSettings(),
		overrideSettings("dhcp4-overrides", func(l *model.Link) *model.DHCPOverrides { return &l.DHCP4Overrides }),
		overrideSettings("dhcp6-overrides", func(l *model.Link) *model.DHCPOverrides { return &l.DHCP6Overrides }),
		routeSettings(), ruleSettings(), bondSettings(), bridgeSettings(), vlanSettings(), machineSettings(),
	)
}

func linkSettings() []setting {
	type link = model.Link
	matched := func(_ *model.Config, l *link) { l.Match.MAC = model.Some(mac("02:00:00:00:07:01")) }
	unnamed := func(_ *model.Config, l *link) { l.Name = model.Opt[string]{} }
	nics := []place{ethernet, bondPort, bridgePort}
	return group("Links", everywhere, nil,
		opt("set-name", func(l *link) *model.Opt[string] { return &l.Name }, "lan0", "wan0").given(matched).onlyOn(nics...),
		opt("match.macaddress", func(l *link) *model.Opt[model.MAC] { return &l.Match.MAC },
			mac("02:00:00:00:07:01"), mac("02:00:00:00:07:02")).given(unnamed).onlyOn(nics...),
		opt("match.name", func(l *link) *model.Opt[string] { return &l.Match.Name }, "en*", "em*").given(unnamed).onlyOn(nics...),
		field("match.driver", func(l *link) *[]model.Item[string] { return &l.Match.Drivers },
			model.Items("ixgbe"), model.Items("mlx5_*"), model.Items("ixgbe", "i40e")).given(unnamed).onlyOn(nics...),
		opt("infiniband-mode", func(l *link) *model.Opt[model.InfiniBandMode] { return &l.InfiniBandMode },
			model.InfiniBandMode("").All()...).onlyOn(infiniBand),
		opt("macaddress", func(l *link) *model.Opt[model.MAC] { return &l.MAC }, mac("02:00:00:00:08:01"), mac("02:00:00:00:08:02")),
		opt("mtu", func(l *link) *model.Opt[uint32] { return &l.MTU }, 1400, 9000),
		opt("ipv6-mtu", func(l *link) *model.Opt[uint32] { return &l.IPv6MTU }, 1300, 1400).given(dualStack),
		boolean("wakeonlan", func(l *link) *model.Opt[bool] { return &l.WakeOnLAN }).onlyOn(nics...),
		boolean("optional", func(l *link) *model.Opt[bool] { return &l.Optional }),
		opt("activation-mode", func(l *link) *model.Opt[model.Start] { return &l.Start }, model.StartAuto, model.StartManual, model.StartOff),
		boolean("critical", func(l *link) *model.Opt[bool] { return &l.KeepConfiguration }).given(dynamic),
		field("keys that only netplan has", func(l *link) *[]model.Node { return &l.Netplan }, nodes("ipv6-privacy", "true", "false")...),
		field("devices that only netplan has", func(l *link) *string { return &l.NetplanSection }, "dummy-devices", "vrfs").onlyOn(netplanDevice),
	)
}

func addressSettings() []setting {
	type link = model.Link
	first := func(l *link) *model.Address { return &l.Addresses[0] }
	last := func(l *link) *model.Address { return &l.Addresses[len(l.Addresses)-1] }
	second := func(text string) edit {
		return func(c *model.Config, l *link) {
			dualStack(c, l)
			l.Addresses = append(l.Addresses, model.Address{Prefix: prefix(text)})
		}
	}
	servers := func(l *link) *[]model.Item[netip.Addr] { return &l.DNS.Servers }
	search := func(l *link) *[]model.Item[string] { return &l.DNS.Search }
	dnsValues := [][]model.Item[netip.Addr]{
		model.Items(addr("192.0.2.53")), model.Items(addr("192.0.2.54")), model.Items(addr("192.0.2.53"), addr("2001:db8::53")),
	}
	return group("Addresses and DNS", everywhere, nil,
		field("addresses", func(l *link) *netip.Prefix { return &first(l).Prefix },
			prefix("192.0.2.10/24"), prefix("192.0.2.11/24"), prefix("192.0.2.10/25"), prefix("2001:db8:1::10/64")).given(dualStack),
		field("addresses, several", func(l *link) *netip.Prefix { return &last(l).Prefix },
			prefix("198.51.100.1/24"), prefix("198.51.100.2/24"), prefix("2001:db8:2::1/64")).given(second("198.51.100.1/24")),
		field("addresses, beside DHCP", func(l *link) *netip.Prefix { return &first(l).Prefix },
			prefix("192.0.2.10/24"), prefix("192.0.2.11/24"), prefix("2001:db8:1::10/64")).given(both(dualStack, dynamic)),
		opt("addresses.broadcast", func(l *link) *model.Opt[netip.Addr] { return &first(l).Broadcast },
			addr("192.0.2.127"), addr("192.0.2.191")).given(dualStack),
		opt("addresses.label", func(l *link) *model.Opt[string] { return &last(l).Label }, "eth0:1", "eth0:2").
			given(second("198.51.100.1/24")).onlyOn(ethernet),
		field("addresses.lifetime", func(l *link) *[]model.Node { return &first(l).Netplan }, nodes("lifetime", "forever", "0")...).given(dualStack),
		boolean("dhcp4", func(l *link) *model.Opt[bool] { return &l.DHCP4 }),
		opt("dhcp6 and SLAAC", func(l *link) *model.Opt[model.Auto6] { return &l.Auto6 }, model.Auto6("").All()...),
		boolean("accept-ra", func(l *link) *model.Opt[bool] { return &l.AcceptRA }),
		boolean("accept-ra, beside addresses", func(l *link) *model.Opt[bool] { return &l.AcceptRA }).given(dualStack),
		boolean("accept-ra, beside DHCP", func(l *link) *model.Opt[bool] { return &l.AcceptRA }).given(dynamic),
		opt("dhcp-identifier", func(l *link) *model.Opt[model.DHCPIdentifier] { return &l.DHCPIdentifier },
			model.DHCPIdentifier("").All()...).given(dynamic),
		field("nameservers.addresses", servers, dnsValues...).given(dualStack),
		field("nameservers.addresses, beside DHCP", servers, dnsValues...).given(dynamic),
		field("nameservers.addresses, with no address", servers, dnsValues...),
		field("nameservers.search", search, model.Items("a.example"), model.Items("b.example"), model.Items("a.example", "b.example")).given(dualStack),
		field("nameservers.search, with no address", search, model.Items("a.example"), model.Items("b.example")),
		field("nameservers.search, routing only", search, model.Items("~a.example"), model.Items("~b.example")).given(dualStack),
	)
}

func overrideSettings(name string, of func(*model.Link) *model.DHCPOverrides) []setting {
	type link = model.Link
	oneFamily := func(_ *model.Config, l *link) {
		if of(l) == &l.DHCP4Overrides {
			l.DHCP4 = model.Some(true)
		} else {
			l.Auto6 = model.Some(model.Auto6DHCP)
		}
	}
	return group(name, everywhere, oneFamily,
		boolean("use-dns", func(l *link) *model.Opt[bool] { return &of(l).UseDNS }),
		opt("use-domains", func(l *link) *model.Opt[model.UseDomains] { return &of(l).UseDomains }, model.UseDomains("").All()...),
		boolean("use-hostname", func(l *link) *model.Opt[bool] { return &of(l).UseHostname }),
		boolean("use-mtu", func(l *link) *model.Opt[bool] { return &of(l).UseMTU }),
		boolean("use-ntp", func(l *link) *model.Opt[bool] { return &of(l).UseNTP }),
		boolean("use-routes", func(l *link) *model.Opt[bool] { return &of(l).UseRoutes }),
		boolean("send-hostname", func(l *link) *model.Opt[bool] { return &of(l).SendHostname }),
		opt("hostname", func(l *link) *model.Opt[string] { return &of(l).Hostname }, "alpha", "beta"),
		opt("route-metric", func(l *link) *model.Opt[uint32] { return &of(l).RouteMetric }, 150, 250),
	)
}

// A family holds the values that route and rule settings take in IPv4 or IPv6.
type family struct {
	name          string
	any, to, to2  netip.Prefix
	via, via2     netip.Addr
	self, another netip.Addr
}

func families() []family {
	return []family{
		{"IPv4", prefix("0.0.0.0/0"), prefix("203.0.113.0/25"), prefix("203.0.113.128/25"),
			addr("192.0.2.1"), addr("192.0.2.2"), addr("192.0.2.10"), addr("192.0.2.12")},
		{"IPv6", prefix("::/0"), prefix("2001:db8:a::/48"), prefix("2001:db8:b::/48"),
			addr("2001:db8::1"), addr("2001:db8::2"), addr("2001:db8::10"), addr("2001:db8::12")},
	}
}

func routeSettings() []setting {
	var all []setting
	for _, f := range families() {
		for _, shape := range []struct {
			name string
			to   netip.Prefix
		}{{" routes", f.to}, {" default routes", f.any}} {
			prepare := both(dualStack, func(_ *model.Config, l *model.Link) {
				l.Routes = []model.Route{{To: shape.to, Via: model.Some(f.via)}}
			})
			all = append(all, group(f.name+shape.name, everywhere, prepare, routeFields(f, shape.to)...)...)
		}
	}
	return all
}

func routeFields(f family, to netip.Prefix) []setting {
	type link = model.Link
	direct := func(_ *model.Config, l *link) { l.Routes[0].Via = model.Opt[netip.Addr]{} }
	fields := []setting{
		field("to", func(l *link) *netip.Prefix { return &l.Routes[0].To }, to, f.to2),
		field("via", func(l *link) *model.Opt[netip.Addr] { return &l.Routes[0].Via }, model.Some(f.via), model.Some(f.via2), model.Opt[netip.Addr]{}),
		opt("metric", func(l *link) *model.Opt[uint32] { return &l.Routes[0].Metric }, 50, 60),
		opt("mtu", func(l *link) *model.Opt[uint32] { return &l.Routes[0].MTU }, 1300, 1400),
		boolean("on-link", func(l *link) *model.Opt[bool] { return &l.Routes[0].OnLink }),
		opt("table", func(l *link) *model.Opt[uint32] { return &l.Routes[0].Table }, 101, 102),
		opt("from", func(l *link) *model.Opt[netip.Addr] { return &l.Routes[0].Source }, f.self, f.another),
		opt("type", func(l *link) *model.Opt[model.RouteType] { return &l.Routes[0].Type }, model.RouteType("").All()...).given(direct),
		field("keys that only netplan has", func(l *link) *[]model.Node { return &l.Routes[0].Netplan }, nodes("congestion-window", "10", "20")...),
	}
	if f.via.Is4() { // Linux has no scopes for IPv6 routes.
		fields = append(fields,
			opt("scope", func(l *link) *model.Opt[model.Scope] { return &l.Routes[0].Scope }, model.ScopeLink, model.ScopeHost).given(direct))
	}
	return fields
}

func ruleSettings() []setting {
	type link = model.Link
	var all []setting
	for _, f := range families() {
		prepare := both(dualStack, func(_ *model.Config, l *link) {
			l.Rules = []model.Rule{{From: model.Some(f.to), Table: model.Some[uint32](100), Priority: model.Some[uint32](500)}}
		})
		all = append(all, group(f.name+" routing-policy", everywhere, prepare,
			opt("from", func(l *link) *model.Opt[netip.Prefix] { return &l.Rules[0].From }, f.to, f.to2),
			opt("to", func(l *link) *model.Opt[netip.Prefix] { return &l.Rules[0].To }, f.to, f.to2),
			opt("table", func(l *link) *model.Opt[uint32] { return &l.Rules[0].Table }, 101, 102),
			opt("priority", func(l *link) *model.Opt[uint32] { return &l.Rules[0].Priority }, 300, 400),
			opt("mark", func(l *link) *model.Opt[uint32] { return &l.Rules[0].Mark }, 7, 8),
			opt("type-of-service", func(l *link) *model.Opt[uint8] { return &l.Rules[0].TOS }, 8, 16),
		)...)
	}
	return all
}

func perPort[T comparable](name string, at func(*model.Link) *[]model.PortValue[T], a, b T) setting {
	one := func(port string, value T) []model.PortValue[T] {
		return []model.PortValue[T]{{Port: port, Item: model.Item[T]{Value: value}}}
	}
	return field(name, at, one("eth0", a), one("eth0", b), one("eth1", a))
}

func portsSetting() setting {
	return field("interfaces", func(l *model.Link) *[]model.Item[string] { return &l.Ports }, model.Items("eth0", "eth1"), model.Items("eth0"))
}

func bondSettings() []setting {
	type link = model.Link
	type duration = model.Opt[time.Duration]
	const ms = time.Millisecond
	mode := func(m model.BondMode) edit { return func(_ *model.Config, l *link) { l.Bond.Mode = model.Some(m) } }
	backup, lacp := mode(model.BondActiveBackup), mode(model.Bond8023AD)
	mii := func(_ *model.Config, l *link) { l.Bond.MIIMon = model.Some(100 * ms) }
	arp := both(backup, func(_ *model.Config, l *link) {
		l.Bond.ARPInterval, l.Bond.ARPIPTargets = model.Some(500*ms), model.Items(addr("192.0.2.1"))
	})
	return group("Bonds", []place{bond}, nil,
		portsSetting(),
		opt("mode", func(l *link) *model.Opt[model.BondMode] { return &l.Bond.Mode }, model.BondMode("").All()...),
		opt("xmit_hash_policy", func(l *link) *model.Opt[model.HashPolicy] { return &l.Bond.XmitHashPolicy }, model.HashPolicy("").All()...).given(lacp),
		opt("miimon", func(l *link) *duration { return &l.Bond.MIIMon }, 50*ms, 200*ms),
		opt("updelay", func(l *link) *duration { return &l.Bond.UpDelay }, 200*ms, 400*ms).given(mii),
		opt("downdelay", func(l *link) *duration { return &l.Bond.DownDelay }, 200*ms, 400*ms).given(mii),
		opt("peer_notif_delay", func(l *link) *duration { return &l.Bond.PeerNotifDelay }, 200*ms, 400*ms).given(both(backup, mii)),
		boolean("use_carrier", func(l *link) *model.Opt[bool] { return &l.Bond.UseCarrier }).given(mii),
		opt("arp_interval", func(l *link) *duration { return &l.Bond.ARPInterval }, 500*ms, 700*ms).given(arp),
		field("arp_ip_target", func(l *link) *[]model.Item[netip.Addr] { return &l.Bond.ARPIPTargets },
			model.Items(addr("192.0.2.1")), model.Items(addr("192.0.2.1"), addr("192.0.2.2"))).given(arp),
		opt("arp_validate", func(l *link) *model.Opt[model.ARPValidate] { return &l.Bond.ARPValidate }, model.ARPValidate("").All()...).given(arp),
		opt("arp_all_targets", func(l *link) *model.Opt[model.ARPAllTargets] { return &l.Bond.ARPAllTargets }, model.ARPAllTargets("").All()...).given(arp),
		opt("primary", func(l *link) *model.Opt[string] { return &l.Bond.Primary }, "eth0", "eth1").given(backup),
		opt("active_slave", func(l *link) *model.Opt[string] { return &l.Bond.ActivePort }, "eth0", "eth1").given(backup),
		opt("primary_reselect", func(l *link) *model.Opt[model.PrimaryReselect] { return &l.Bond.PrimaryReselect }, model.PrimaryReselect("").All()...).given(backup),
		opt("fail_over_mac", func(l *link) *model.Opt[model.FailOverMAC] { return &l.Bond.FailOverMAC }, model.FailOverMAC("").All()...).given(backup),
		boolean("all_slaves_active", func(l *link) *model.Opt[bool] { return &l.Bond.AllPortsActive }),
		opt("num_grat_arp", func(l *link) *model.Opt[uint8] { return &l.Bond.GratuitousARP }, 3, 5).given(backup),
		opt("resend_igmp", func(l *link) *model.Opt[uint8] { return &l.Bond.ResendIGMP }, 3, 5).given(backup),
		opt("lacp_rate", func(l *link) *model.Opt[model.LACPRate] { return &l.Bond.LACPRate }, model.LACPRate("").All()...).given(lacp),
		opt("ad_select", func(l *link) *model.Opt[model.ADSelect] { return &l.Bond.ADSelect }, model.ADSelect("").All()...).given(lacp),
		opt("ad_actor_sys_prio", func(l *link) *model.Opt[uint16] { return &l.Bond.ADActorSysPrio }, 100, 200).given(lacp),
		opt("ad_actor_system", func(l *link) *model.Opt[model.MAC] { return &l.Bond.ADActorSystem },
			mac("02:00:00:00:09:01"), mac("02:00:00:00:09:02")).given(lacp),
		opt("ad_user_port_key", func(l *link) *model.Opt[uint16] { return &l.Bond.ADUserPortKey }, 10, 20).given(lacp),
		opt("min_links", func(l *link) *model.Opt[uint32] { return &l.Bond.MinLinks }, 1, 2).given(lacp),
		opt("packets_per_slave", func(l *link) *model.Opt[uint16] { return &l.Bond.PacketsPerPort }, 2, 3).given(mode(model.BondBalanceRR)),
		opt("lp_interval", func(l *link) *duration { return &l.Bond.LPInterval }, 2*time.Second, 3*time.Second).given(mode(model.BondBalanceALB)),
		boolean("tlb_dynamic_lb", func(l *link) *model.Opt[bool] { return &l.Bond.TLBDynamicLB }).given(mode(model.BondBalanceTLB)),
		perPort("queue_id", func(l *link) *[]model.PortValue[uint16] { return &l.Bond.QueueIDs }, 1, 2),
	)
}

func bridgeSettings() []setting {
	type link = model.Link
	type duration = model.Opt[time.Duration]
	const s = time.Second
	stp := func(_ *model.Config, l *link) { l.Bridge.STP = model.Some(true) }
	return group("Bridges", []place{bridge}, nil,
		portsSetting(),
		boolean("stp", func(l *link) *model.Opt[bool] { return &l.Bridge.STP }),
		opt("priority", func(l *link) *model.Opt[uint16] { return &l.Bridge.Priority }, 4096, 8192, 0).given(stp),
		opt("ageing-time", func(l *link) *duration { return &l.Bridge.AgeingTime }, 100*s, 200*s, 0).given(stp),
		opt("forward-delay", func(l *link) *duration { return &l.Bridge.ForwardDelay }, 4*s, 8*s).given(stp),
		opt("hello-time", func(l *link) *duration { return &l.Bridge.HelloTime }, 3*s, 4*s).given(stp),
		opt("max-age", func(l *link) *duration { return &l.Bridge.MaxAge }, 12*s, 14*s).given(stp),
		opt("times in fractions of a second", func(l *link) *duration { return &l.Bridge.HelloTime }, 3*s, 3250*time.Millisecond).given(stp),
		perPort("path-cost", func(l *link) *[]model.PortValue[uint32] { return &l.Bridge.PathCosts }, 50, 60).given(stp),
		perPort("port-priority", func(l *link) *[]model.PortValue[uint8] { return &l.Bridge.PortPriorities }, 10, 20).given(stp),
		opt("gcint", func(l *link) *duration { return &l.Bridge.GCInterval }, 2*s, 3*s),
		opt("maxwait", func(l *link) *duration { return &l.Bridge.MaxWait }, 5*s, 10*s),
		perPort("waitport", func(l *link) *[]model.PortValue[time.Duration] { return &l.Bridge.WaitPorts }, 5*s, 10*s),
	)
}

func vlanSettings() []setting {
	type link = model.Link
	return group("VLANs", []place{vlan}, nil,
		field("id", func(l *link) *uint16 { return &l.VLAN.Tag.Value }, 10, 20),
		field("link", func(l *link) *string { return &l.VLAN.Parent.Value }, "eth0", "eth1"),
	)
}

func machine[T any](name string, at func(*model.Config) *T, values ...T) setting {
	s := setting{name: name}
	for _, value := range values {
		s.values = append(s.values, func(c *model.Config, _ *model.Link) { *at(c) = value })
	}
	return s
}

func machineSettings() []setting {
	type config = model.Config
	servers := func(c *config) *[]model.Item[netip.Addr] { return &c.DNS.Servers }
	search := func(c *config) *[]model.Item[string] { return &c.DNS.Search }
	a, b, six := addr("192.0.2.53"), addr("192.0.2.54"), addr("2001:db8::53")
	route := func(to, via string) []model.Route { return []model.Route{{To: prefix(to), Via: model.Some(addr(via))}} }
	dhcp4 := func(_ *config, l *model.Link) { l.DHCP4 = model.Some(true) }
	return group("The whole machine", []place{ethernet, loopback, bondPort}, nil,
		machine("config: disabled", func(c *config) *model.Opt[bool] { return &c.Disabled }, model.Opt[bool]{}, model.Some(true)),
		machine("DNS servers", servers, model.Items(a), model.Items(b), model.Items(a, six)).given(dualStack),
		machine("DNS servers, beside DHCP", servers, model.Items(a), model.Items(b), model.Items(a, six)).given(dhcp4),
		machine("DNS servers, with no address", servers, model.Items(a), model.Items(b)),
		machine("search domains", search, model.Items("a.example"), model.Items("b.example")).given(dualStack),
		machine("search domains, with no address", search, model.Items("a.example"), model.Items("b.example")),
		machine("routes", func(c *config) *[]model.Route { return &c.Routes },
			route("203.0.113.0/25", "192.0.2.1"), route("203.0.113.128/25", "192.0.2.1"), route("203.0.113.0/25", "192.0.2.2")).given(dualStack),
		machine("keys that only netplan has", func(c *config) *[]model.Node { return &c.Netplan },
			nil, []model.Node{{Key: "openvswitch", Shape: model.Mapping, Children: []model.Node{
				{Key: "protocols", Shape: model.List, Children: []model.Node{{Text: "OpenFlow13"}}},
			}}}),
	)
}
