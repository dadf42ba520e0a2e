package compat

import (
	"slices"
	"strings"
)

func causes() []cause {
	return slices.Concat(documentCauses(), formatCauses(), linkCauses(), masterCauses(), routeCauses(), dnsCauses())
}

func documentCauses() []cause {
	dhcp := nic2("dhcp4: true")
	utf16 := "\xff\xfe" + strings.Join(strings.Split(dhcp, ""), "\x00") + "\x00"
	digits := nic2("match: {macaddress: 52:54:00:12:34:56}")
	return []cause{
		{"not UTF-8", allTargets, utf16, 1, utf16, dhcp},
		{"byte order mark", allTargets, "\ufeff" + openStackDoc("", "", ""), 1, "\ufeff", ""},
		{"as YAML", allTargets, "links: [{id: a, type: phy, name: eth0}]", 1, "", ""},
		{"a tab", allTargets, "{\"version\": 2,\n\t\"ethernets\": {\"eth0\": {}}}", 2, "\t", " "},
		{"no version", allTargets, "ethernets: {eth0: {}}", 1, "ethernets", "version: 2\nethernets"},
		{"a version in quotes", allTargets, "version: '2'\nethernets: {eth0: {}}", 1, "'2'", "2"},
		{"the whole config", allTargets, strings.Replace(nic1(static1), "1", `"1"`, 1), 1, `"1"`, "1"},
		{"only digits", notNetplan, digits, 3, "52:54:00:12:34:56", "'52:54:00:12:34:56'"},
		{"decimal number", "netplan", digits, 3, "52:54:00:12:34:56", "'52:54:00:12:34:56'"},
		{"turns dhcp4 on", notNetplan, nic2("dhcp4: 'no'"), 3, "'no'", "false"},
		{"a device with no value", allTargets, "version: 2\nethernets:\n  eth0:\n", 3, "eth0:", "eth0: {}"},
		{"not a list", allTargets, nic2("addresses: 192.0.2.2/24"), 3, "192.0.2.2/24", "[192.0.2.2/24]"},
		{"not a mapping", allTargets, nic2(address2 + "nameservers: [192.0.2.53]"), 3, "[192.0.2.53]", "{addresses: [192.0.2.53]}"},
		{"no prefix length", "netplan", nic2("addresses: [192.0.2.2/255.255.255.0]"), 3, "255.255.255.0", "24"},
		{"copies dhcp4domain", "netplan", nic2("dhcp4: true, dhcp4domain: true"), 3, "dhcp4domain: true", "dhcp4-overrides: {use-domains: true}"},
		{"copies arp-ip-target", "netplan", bond2("arp-ip-target: [192.0.2.1]"), 5, "target", "targets"},
	}
}

func formatCauses() []cause {
	const (
		stanza = "auto eth0\niface eth0 inet static\n  address 192.0.2.2/24\n"
		vlan   = `{"id": "v", "type": "vlan", "vlan_link": "a", "vlan_id": 7`
		ownMAC = `, "vlan_mac_address": "02:00:5e:00:00:01"`
		nic    = "[NETWORK]\nNETWORKING = yes\n[NIC-CONFIG]\nNICS = NIC1\n[NIC1]\nMACADDR = 02:00:5e:00:00:01\nIPv4_MODE = BACKWARDS_COMPATIBLE\nBOOTPROTO = dhcp\n"
	)
	return []cause{
		{"no name", allTargets, nic1("") + "- {type: physical, mac_address: '02:00:5e:00:00:02'}", 4, "mac_address", "name: eth1, mac_address"},
		{"no params", allTargets, nic1("") + "- {type: bond, name: bond0, bond_interfaces: [eth0]}", 4, "[eth0]", "[eth0], params: {}"},
		{"no bond_interfaces", allTargets, nic1("") + "- {type: bond, name: bond0, params: {}}", 4, "params", "bond_interfaces: [], params"},
		{"no bridge_interfaces", allTargets, nic1("") + "- {type: bridge, name: br0}", 4, "br0", "br0, bridge_interfaces: []"},
		{"entry with no address", allTargets, nic1(static1) + "- {type: nameserver, search: [a.example]}", 4, "search", "address: [], search"},
		{"no type", allTargets, nic1("{address: 192.0.2.2/24}"), 3, "address", "type: static, address"},
		{"fails on dummy-devices", notNetplan, nic2("") + "dummy-devices: {dm0: {}}", 4, "", ""},
		{"drops wifis", notNetplan, nic2("") + "wifis: {wl0: {access-points: {home: {}}}}", 4, "", ""},
		{"fails on wifis", notNetplan, nic2("") + "wifis: {wl0: {access-points: {home: {}}, nameservers: {addresses: [192.0.2.53]}}}", 4, "", ""},
		{"renderer for one section", notNetplan, nic2("") + "  renderer: networkd", 4, "  renderer", "renderer"},
		{"address with options", notNetplan, nic2("addresses: [{192.0.2.2/24: {lifetime: 0}}]"), 3, "{192.0.2.2/24: {lifetime: 0}}", "192.0.2.2/24"},
		{"no ethernets", "networkd", "version: 2\nvlans: {eth0.7: {id: 7, link: eth0}}", 1, "vlans", "ethernets: {eth0: {}}\nvlans"},
		{"neither a name nor a MAC", allTargets, openStackDoc(`{"id": "eth1", "type": "phy"}`, "", ""), 2, "", ""},
		{"no vlan_mac_address", allTargets, openStackDoc(vlan+"}", "", ""), 2, "7", "7" + ownMAC},
		{"a VLAN's name", allTargets, openStackDoc(vlan+ownMAC+`, "name": "storage"}`, "", ""), 2, "", ""},
		{"too long", allTargets, strings.Replace(openStackDoc(vlan+ownMAC+"}", "", ""), `"phy"`, `"phy", "name": "enp175s0f1np10"`, 1), 2, "enp175s0f1np10", "lan0"},
		{"every service", allTargets, openStackDoc("", "", `{"type": "ntp", "address": "192.0.2.123"}`), 4, `{"type": "ntp", "address": "192.0.2.123"}`, ""},
		{"second stanza", allTargets, stanza + "iface eth0 inet6 dhcp\n", 4, "", ""},
		{"dns_nameservers", allTargets, stanza + "  dns_nameservers 192.0.2.53\n", 4, "dns_", "dns-"},
		{"allow-hotplug", allTargets, "allow-hotplug eth0\niface eth0 inet dhcp\n", 1, "allow-hotplug", "auto"},
		{"mtu in an interfaces file", allTargets, stanza + "  mtu 9000\n", 4, "", ""},
		{"route commands", allTargets, stanza + "  up ip route add 10.0.0.0/8 via 192.0.2.1\n", 4, "", ""},
		{"DNS of a stanza", "netplan networkd", "auto eth0\niface eth0 inet dhcp\n  dns-nameservers 192.0.2.53\n", 3, "", ""},
		{"no IPv6NETMASK", allTargets, nic + "IPv6ADDR|1 = 2001:db8::2\n", 9, "::2\n", "::2\nIPv6NETMASK|1 = 64\n"},
		{"ONBOOT", allTargets, nic + "ONBOOT = no\n", 9, "", ""},
	}
}

func linkCauses() []cause {
	const mac = "macaddress: '02:00:5e:00:00:09'"
	return []cause{
		{"match on a name", notNetplan, nic2("match: {name: 'en*'}"), 3, "name: 'en*'", mac},
		{"by its driver", notNetplan, nic2("match: {driver: ixgbe}"), 3, "driver: ixgbe", mac},
		{"drops accept-ra", "suse keyfile", nic2("dhcp6: true, accept-ra: false"), 3, "", ""},
		{"accept_ra", allTargets, strings.Replace(nic1("{type: dhcp6}"), "subnets", "accept_ra: false, subnets", 1), 3, "accept_ra", "accept-ra"},
		{"accept-ra on a bond", "redhat networkd eni", nic2("") + "vlans: {eth0.7: {id: 7, link: eth0, dhcp6: true, accept-ra: false}}", 4, "", ""},
		{"accept-ra on a subnet", allTargets, nic1("{type: dhcp6, accept-ra: false}"), 3, ", accept-ra: false}]", "}], accept-ra: false"},
		{"wakeonlan", "networkd", nic2("wakeonlan: true"), 3, "", ""},
		{"optional", "redhat suse keyfile eni", nic2("optional: true"), 3, "", ""},
		{"activation-mode", notNetplan, nic2("dhcp4: true, activation-mode: manual"), 3, "", ""},
		{"link-local, except", notNetplan, nic2("link-local: []"), 3, "", ""},
		{"dhcp4-overrides.use-dns", "redhat suse keyfile eni", nic2("dhcp4: true, dhcp4-overrides: {use-dns: false}"), 3, "", ""},
		{"dhcp6-overrides.route-metric", "networkd suse", nic2("dhcp6: true, dhcp6-overrides: {route-metric: 9}"), 3, "", ""},
		{"dhcp4-overrides.route-metric", "networkd suse", nic2("") + "vlans: {eth0.7: {id: 7, link: eth0, dhcp4: true, dhcp4-overrides: {route-metric: 9}}}", 4, "", ""},
		{"beside use-domains", "networkd", nic2("dhcp4: true, dhcp4domain: true, dhcp4-overrides: {use-domains: true}"), 3, "dhcp4domain: true, ", ""},
		{"macaddress of a NIC", notNetplan, nic2(mac), 3, "", ""},
		{"MAC of a bond", "keyfile", nic2("") + "bonds: {bond0: {interfaces: [eth0], " + mac + "}}", 4, "", ""},
		{"MAC of a VLAN", "redhat suse keyfile", nic2("") + "vlans: {eth0.7: {id: 7, link: eth0, " + mac + "}}", 4, "", ""},
		{"LLADDRESS", "suse", nic2("") + "bridges: {br0: {interfaces: [eth0], " + mac + "}}", 4, "", ""},
		{"MTU of a bridge", "keyfile", nic2("") + "bridges: {br0: {interfaces: [eth0], mtu: 1400}}", 4, "", ""},
		{"control: manual", "keyfile netplan networkd", nic1("{type: dhcp4, control: manual}"), 3, "", ""},
		{"metric of a dynamic subnet", "networkd suse", nic1("{type: dhcp4, metric: 9}"), 3, "", ""},
		{"subnet's mtu", "redhat suse netplan networkd", nic1("{type: dhcp4, mtu: 1400}"), 3, ", mtu: 1400}]", "}], mtu: 1400"},
		{"InfiniBand", "netplan", nic1("") + "- {type: infiniband, name: ib0}", 4, "", ""},
		{"loopback", "redhat suse keyfile netplan", nic1("") + "- {type: loopback, name: lo, subnets: [" + static1 + "]}", 4, "", ""},
	}
}

func masterCauses() []cause {
	const (
		renamed = "version: 2\nethernets:\n  eth0: {match: {macaddress: '02:00:5e:00:00:01'}, set-name: lan0}\n"
		bond    = "bonds: {bond0: {interfaces: [eth0]}}\n"
		bridge  = "bridges: {br0: {interfaces: [eth0]}}\n"
		other   = "version: 2\nethernets: {eth1: {}}\n"
	)
	named := nic2("") + "vlans: {storage: {id: 7, link: eth0}}"
	bridge1 := nic1("") + "- {type: bridge, name: br0, bridge_interfaces: [eth0], params: {bridge_pathcost: [eth0 5]}}"
	return []cause{
		{"no interfaces", notNetplan, nic2("") + "bridges: {br0: {}}", 4, "br0: {}", "br0: {interfaces: [eth0]}"},
		{"bridge's port that is not declared", "keyfile eni", other + bridge, 3, "eth1", "eth0"},
		{"second bond", "redhat suse keyfile", other + bond, 3, "eth1", "eth0"},
		{"bond's port whose set-name", "redhat suse", renamed + bond, 4, "lan0", "eth0"},
		{"listed before it", notNetplan, bond + renamed, 1, "lan0", "eth0"},
		{"bridge's port whose set-name", "networkd suse eni", renamed + bridge, 4, "lan0", "eth0"},
		{"parent as eth0", "networkd redhat eni", renamed + "vlans: {vlan7: {id: 7, link: eth0}}", 4, "lan0", "eth0"},
		{"drops this VLAN's tag", "redhat", named, 4, "storage", "eth0.7"},
		{"drops this VLAN's parent", "suse", named, 4, "storage", "eth0.7"},
		{"vlan-id", "eni", named, 4, "storage", "eth0.7"},
		{"bond-lacp_rate", "redhat suse networkd", bond1("bond-mode: 802.3ad, bond-lacp_rate: fast"), 4, "lacp_rate", "lacp-rate"},
		{"bond-lacp-rate", "keyfile", bond1("bond-mode: 802.3ad, bond-lacp-rate: fast"), 4, "lacp-rate", "lacp_rate"},
		{"bond_miimon", "networkd keyfile", bond1("bond_miimon: 100"), 4, "bond_miimon", "bond-miimon"},
		{"bond-resend_igmp", "redhat suse networkd netplan", bond1("bond-resend_igmp: 3"), 4, "", ""},
		{"bond_xmit_hash_policy", "redhat suse networkd", openStackDoc(`{"id": "b", "type": "bond", "bond_links": ["c"], "bond_mode": "802.3ad", "bond_xmit_hash_policy": "layer3+4"},`+
			`{"id": "c", "type": "phy", "name": "eth1"}`, "", ""), 2, "xmit_hash_policy", "xmit-hash-policy"},
		{"transmit-hash-policy", "keyfile", bond2("mode: 802.3ad, transmit-hash-policy: layer3+4"), 5, "", ""},
		{"drops primary", "networkd", bond2("mode: active-backup, primary: eth0"), 5, "", ""},
		{"fails on arp-ip-targets", notNetplan, bond2("arp-interval: 100, arp-ip-targets: [192.0.2.1]"), 5, "targets", "target"},
		{"fails on all-members-active", "networkd redhat suse keyfile eni", bond2("all-members-active: true"), 5, "members", "slaves"},
		{"fails on aging-time", notNetplan, bridge2("aging-time: 50"), 5, "aging", "ageing"},
		{"stp in quotes", notNetplan, bridge2("stp: 'false'"), 5, "'false'", "false"},
		{"drops hello-time", "redhat suse keyfile", bridge2("hello-time: 3"), 5, "", ""},
		{"when it is 0", "networkd eni", bridge2("stp: false, forward-delay: 0"), 5, "delay: 0", "delay: '0'"},
		{"fails on bridge_pathcost", "networkd", bridge1, 4, "", ""},
		{"for all ports", "networkd eni", bridge2("path-cost: 5"), 5, "cost: 5", "cost: {eth0: 5}"},
		{"values of path-cost", "eni", bridge2("path-cost: {eth0: 5}"), 5, "", ""},
	}
}

func routeCauses() []cause {
	const (
		hop      = "to: 10.0.0.0/8, via: 192.0.2.1"
		notSUSE  = "redhat keyfile networkd eni"
		policy   = "routing-policy: [{from: 192.0.2.0/24, table: 7}]"
		gateways = "{type: static, address: 192.0.2.2/24, gateway: 192.0.2.1}, {type: static, address: 10.0.0.2/8, gateway: 10.0.0.1}"
		defaults = `"routes": [{"network": "0.0.0.0/0", "gateway": "192.0.2.1"}, {"network": "0.0.0.0/0", "gateway": "192.0.2.3"}]`
	)
	return []cause{
		{"on SUSE", "suse", route2(hop), 3, "", ""},
		{"belongs to no link", "redhat keyfile netplan", nic1(static1) + "- {type: route, destination: 10.0.0.0/8, gateway: 192.0.2.1}", 4,
			"}]}\n- {type: route, destination: 10.0.0.0/8, gateway: 192.0.2.1}", ", routes: [{destination: 10.0.0.0/8, gateway: 192.0.2.1}]}]}"},
		{"no address and no DHCP", notSUSE, nic2("routes: [{" + hop + "}]"), 3, "", ""},
		{"gateway4 on a link", notSUSE, nic2("dhcp4: true, gateway4: 192.0.2.1"), 3, "gateway4: 192.0.2.1", "routes: [{to: default, via: 192.0.2.1}]"},
		{"routes of a subnet", "netplan", nic1("{type: dhcp4, routes: [{network: 10.0.0.0/8, gateway: 192.0.2.1}]}"), 3, "", ""},
		{"gateway of a subnet", "redhat networkd netplan", nic1("{type: dhcp4, gateway: 192.0.2.1}"), 3, "gateway: 192.0.2.1", "routes: [{network: 0.0.0.0/0, gateway: 192.0.2.1}]"},
		{"a route with no next hop", "redhat eni", route2("to: 10.0.0.0/8"), 3, "/8", "/8, via: 0.0.0.0"},
		{"route with no next hop", "eni redhat", nic2("addresses: ['2001:db8::2/64'], routes: [{to: '2001:db8:7::/48'}]"), 3, "", ""},
		{`"default" with no next hop`, "keyfile networkd redhat suse eni", route2("to: default, from: 192.0.2.2"), 3, "default, from: 192.0.2.2", "0.0.0.0/0"},
		{"for a /24", notSUSE, route2("to: 10.0.0.1, via: 192.0.2.1"), 3, "10.0.0.1", "10.0.0.1/32"},
		{"route's table", "redhat keyfile eni", route2(hop + ", table: 7"), 3, "", ""},
		{"route's mtu", "redhat networkd eni", route2(hop + ", mtu: 1400"), 3, "", ""},
		{"route's on-link", "networkd redhat keyfile eni", route2("to: default, via: 10.0.0.1, on-link: true"), 3, "routes: [{to: default, via: 10.0.0.1, on-link: true}]", "gateway4: 10.0.0.1"},
		{"second default route", "redhat", openStackDoc("", defaults, ""), 3, "", ""},
		{"last default route", "redhat", nic1(gateways), 3, "", ""},
		{"last gateway", "keyfile", nic1(gateways), 3, "gateway: 192.0.2.1", "routes: [{network: 0.0.0.0/0, gateway: 192.0.2.1}]"},
		{"other family", "keyfile", nic2("addresses: [192.0.2.2/24, '2001:db8::2/64'], routes: [{to: default, via: '2001:db8::1', metric: 9}]"), 3, ", metric: 9", ""},
		{"drops routing-policy", "redhat suse keyfile eni", nic2(address2 + policy), 3, "", ""},
		{"routing-policy of a link", "networkd", nic2(address2 + policy + ", match: {macaddress: '02:00:5e:00:00:01'}, set-name: lan0"), 3, "lan0", "eth0"},
		{"writes mark", "networkd", nic2(address2 + "routing-policy: [{from: 192.0.2.0/24, table: 7, mark: 3}]"), 3, "", ""},
	}
}

func dnsCauses() []cause {
	const (
		server   = "nameservers: {addresses: [192.0.2.53]}"
		server6  = "nameservers: {addresses: ['2001:db8::53']}"
		machine  = "- {type: nameserver, address: [192.0.2.53]}"
		ownDNS   = "{type: static, address: 192.0.2.2/24, dns_nameservers: [192.0.2.54]}"
		toSubnet = ", dns_nameservers: [192.0.2.53]}]}"
	)
	return []cause{
		{"DNS of a subnet that is not static: 192.0.2.53", "networkd netplan", nic1("{type: dhcp4, dns_nameservers: [192.0.2.53]}"), 3, toSubnet + "\n", "}]}\n" + machine},
		{"bound to an interface", "netplan eni", nic1(static1) + "- {type: nameserver, interface: eth0, address: [192.0.2.53]}", 4,
			"}]}\n- {type: nameserver, interface: eth0, address: [192.0.2.53]}", toSubnet},
		{"only to static links", "netplan", nic1("{type: dhcp4}") + machine, 4, "", ""},
		{"none of their own", "keyfile netplan", nic1(ownDNS) + machine, 4, "", ""},
		{"machine's IPv6", "eni", nic1("{type: static, address: '2001:db8::2/64'}") + "- {type: nameserver, address: ['2001:db8::53']}", 4,
			"}]}\n- {type: nameserver, address: ['2001:db8::53']}", ", dns_nameservers: ['2001:db8::53']}]}"},
		{"another family", "eni", nic2(address2 + server6), 3, "", ""},
		{"family that the link does not have", "keyfile", nic2(address2 + server6), 3, "", ""},
		{"no static address", "eni", nic2("dhcp4: true, " + server), 3, "", ""},
		{"onwards: 192.0.2.53", "redhat suse keyfile networkd", nic2(address2+"nameservers: {search: [a.example]}") + "  eth1: {dhcp4: true, " + server + "}", 4,
			"search", "addresses: [192.0.2.54], search"},
		{"six search domains", "redhat suse", nic2(address2 + "nameservers: {addresses: [192.0.2.53], search: [a, b, c, d, e, f, g]}"), 3, "", ""},
	}
}
