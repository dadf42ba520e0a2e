package sysconfig

import (
	"testing"

	"netrender/internal/rendertest"
	"netrender/render"
)

func TestSUSELinks(t *testing.T) {
	run(t, render.SUSE, false, []rendertest.Case{{
		Name:  "a matched MAC is for udev, and LLADDR would change the NIC's",
		Input: eth0("match: {macaddress: '02:00:00:00:00:01'}, set-name: lan0, wakeonlan: true, mtu: 9000"),
		Files: files{"etc/sysconfig/network/ifcfg-lan0": "BOOTPROTO=static\nETHTOOL_OPTIONS=\"wol g\"\nMTU=9000\nSTARTMODE=auto\n"},
		Has:   list{"etc/udev/rules.d/85-persistent-net-cloud-init.rules"}, Lacks: list{"70-persistent-net"},
	}, {
		Name:  "the bridge's own file makes the bridge",
		Input: bridge("stp: false, forward-delay: 0, hello-time: 1500ms, path-cost: {port: 5}"),
		Files: files{
			"ifcfg-br0": `
BOOTPROTO=static
BRIDGE=yes
BRIDGE_FORWARDDELAY=0
BRIDGE_HELLOTIME=1.5
BRIDGE_PATHCOSTS="- 5"
BRIDGE_PORTS="eth0 lan0"
BRIDGE_STP=off
STARTMODE=auto
`,
			"ifcfg-lan0": "BOOTPROTO=none\nSTARTMODE=auto\n",
		},
	}, {
		Name:  "a VLAN's parent does not come from its name",
		Input: eth0("") + "\nvlans: {storage: {id: 210, link: eth0, macaddress: '02:00:00:00:00:09'}}",
		Files: files{"ifcfg-storage": "BOOTPROTO=static\nETHERDEVICE=eth0\nLLADDR=02:00:00:00:00:09\nSTARTMODE=auto\nVLAN_ID=210\n"},
	}, {
		Name:  "start modes",
		Input: v2 + "ethernets: {a0: {optional: true}, b0: {critical: true}, c0: {activation-mode: manual}, d0: {activation-mode: 'off'}}",
		Files: files{
			"a0": "BOOTPROTO=static\nSTARTMODE=hotplug\n", "b0": "BOOTPROTO=static\nSTARTMODE=nfsroot\n",
			"c0": "BOOTPROTO=static\nSTARTMODE=manual\n", "d0": "BOOTPROTO=static\nSTARTMODE=off\n",
		},
	}})
}

func TestSUSEBonds(t *testing.T) {
	run(t, render.SUSE, false, []rendertest.Case{{
		Name:  "options and ports",
		Input: bond("mode: 802.3ad, transmit-hash-policy: layer3+4, mii-monitor-interval: 50"),
		Has:   list{"BONDING_MASTER=yes\nBONDING_MODULE_OPTS=\"mode=802.3ad xmit_hash_policy=layer3+4 miimon=50\"\nBONDING_SLAVE_0=eth0\nBONDING_SLAVE_1=eth1\n"},
		Files: files{"ifcfg-eth1": "BOOTPROTO=none\nSTARTMODE=hotplug\n"},
	}, {
		Name:  "wicked would reset num_grat_arp from its other name",
		Input: bond("mode: active-backup, gratuitous-arp: 3"),
		Has:   list{"num_grat_arp=3 num_unsol_na=3"},
	}, {
		Name:  "wicked rejects a bond with no monitor",
		Input: bond("mode: active-backup"),
		Has:   list{`BONDING_MODULE_OPTS="mode=active-backup miimon=100"`},
	}, {
		Name:  "and one that names both, even with zero",
		Input: bond("mii-monitor-interval: 0, arp-interval: 200, arp-ip-targets: [192.0.2.1]"),
		Has:   list{`BONDING_MODULE_OPTS="arp_interval=200 arp_ip_target=192.0.2.1"`}, Says: list{"miimon = 0 is left out"},
	}, {
		Name:  "and options that Linux merely ignores",
		Input: bond("mode: active-backup, mii-monitor-interval: 100, transmit-hash-policy: layer3+4, up-delay: 20, min-links: 0"),
		Has:   list{`BONDING_MODULE_OPTS="mode=active-backup miimon=100 min_links=0"`},
		Lost:  list{"bond.xmit_hash_policy", "bond.updelay"},
	}})
}

func TestSUSEAddressing(t *testing.T) {
	run(t, render.SUSE, false, []rendertest.Case{{
		Name:  "DHCPv4 stays beside stateful DHCPv6",
		Input: subnets("{type: dhcp4}, {type: ipv6_dhcpv6-stateful}"),
		Has:   list{"BOOTPROTO=dhcp\nDHCLIENT6_MODE=managed\n"},
	}, {
		Name:  "stateless DHCPv6",
		Input: subnets("{type: ipv6_dhcpv6-stateless}"),
		Has:   list{"BOOTPROTO=dhcp6\nDHCLIENT6_MODE=info\n"},
	}, {
		Name:  "SLAAC waits for no DHCPv6 server",
		Input: subnets("{type: dhcp4}, {type: ipv6_slaac}"),
		Has:   list{"BOOTPROTO=dhcp4+auto6\n"}, Lacks: list{"DHCLIENT6"},
	}, {
		Name:  "accept-ra is a sysctl",
		Input: eth0("") + "\nvlans: {eth0.5: {id: 5, link: eth0, accept-ra: false}}",
		Files: files{"etc/sysctl.d/70-netrender.conf": "net.ipv6.conf.eth0/5.accept_ra = 0\n"},
	}, {
		Name: "a seventh IPv4 address does not take IPv6's variable",
		Input: eth0("addresses: [10.0.0.1/8, 10.0.0.2/8, 10.0.0.3/8, 10.0.0.4/8, 10.0.0.5/8, 10.0.0.6/8, " +
			"{10.0.0.7/8: {label: 'eth0:web'}}, '2001:db8::5/64', '2001:db8::6/64']"),
		Has: list{"IPADDR5=10.0.0.6\nIPADDR6=2001:db8::5/64\nIPADDR6_1=2001:db8::6/64\nIPADDR7=10.0.0.7\nLABEL7=web\n"},
	}, {
		Name:  "DHCP overrides",
		Input: eth0(overrides + ", dhcp-identifier: mac"),
		Files: files{"ifcfg-eth0": `
BOOTPROTO=dhcp4
DHCLIENT_CREATE_CID=rfc2132
DHCLIENT_HOSTNAME_OPTION=web1
DHCLIENT_ROUTE_PRIORITY=250
DHCLIENT_SET_DEFAULT_ROUTE=no
DHCLIENT_SET_HOSTNAME=no
DHCLIENT_UPDATE=default,no-dns,no-ntp
STARTMODE=auto
`},
		Lost: list{"dhcp4-overrides.use-routes"},
	}})
}

func TestSUSERoutes(t *testing.T) {
	run(t, render.SUSE, false, []rendertest.Case{{
		Name: "all routes are in ifroute",
		Input: eth0(dualStack + "routes: [{to: default, via: 192.0.2.1}, {to: default, via: 'fe80::1', metric: 9}, " +
			"{to: 10.0.0.0/8, via: 192.0.2.9, table: 7}, {to: 203.0.113.0/24}, {to: 172.16.0.0/12, type: blackhole}]"),
		Files: files{"etc/sysconfig/network/ifroute-eth0": `
203.0.113.0/24 - - eth0
172.16.0.0/12 - - eth0 type blackhole
default 192.0.2.1 - eth0
default fe80::1 - eth0 metric 9
10.0.0.0/8 192.0.2.9 - eth0 table 7
`},
		Lacks: list{"GATEWAY"},
	}, {
		Name:  "on-link is one direct route to the next hop",
		Input: eth0("addresses: [192.0.2.5/32], routes: [{to: default, via: 198.51.100.1}, {to: 10.0.0.0/8, via: 198.51.100.1}]"),
		Files: files{"ifroute-eth0": "198.51.100.1/32 - - eth0\ndefault 198.51.100.1 - eth0\n10.0.0.0/8 198.51.100.1 - eth0\n"},
	}, {
		Name:  "wicked would skip a second route to one place, so it is ranked behind",
		Input: eth0(dualStack + "routes: [{to: default, via: 192.0.2.1}, {to: default, via: 192.0.2.2}, {to: default, via: 192.0.2.3, metric: 1}]"),
		Files: files{"ifroute-eth0": "default 192.0.2.1 - eth0\ndefault 192.0.2.2 - eth0 metric 2\ndefault 192.0.2.3 - eth0 metric 1\n"},
		Says:  list{"gets the metric 2"},
	}, {
		Name: "on another link too", Input: twoGateways,
		Files: files{
			"ifroute-eth0": "default 192.0.2.1 - eth0\ndefault 2001:db8::1 - eth0 metric 1023\n",
			"ifroute-eth1": "default 198.51.100.1 - eth1 metric 1\ndefault 2001:db8:1::1 - eth1 metric 1025\n",
		},
		Says: list{"gets the metric 1", "gets the metric 1025"},
	}, {
		Name: "two links reach one on-link gateway",
		Input: v2 + "ethernets:\n  eth0: {addresses: [192.0.2.5/32], routes: [{to: default, via: 198.51.100.1, metric: 5}]}\n" +
			"  eth1: {addresses: [192.0.2.6/32], routes: [{to: default, via: 198.51.100.1, metric: 5}]}",
		Files: files{"ifroute-eth1": "198.51.100.1/32 - - eth1 metric 1\ndefault 198.51.100.1 - eth1 metric 6\n"},
		Says:  list{"198.51.100.1/32 gets the metric 1"}, Lost: list{"routes.metric"},
	}, {
		Name:  "wicked adds static routes before a lease has come, and would skip one that the lease has too",
		Input: eth0("dhcp4: true, routes: [{to: 10.0.0.0/8, via: 192.0.2.2}, {to: default, via: 192.0.2.2, metric: 1}]"),
		Files: files{
			"ifroute-eth0": "192.0.2.2/32 - - eth0\n10.0.0.0/8 192.0.2.2 - eth0\ndefault 192.0.2.2 - eth0 metric 1\n",
			"ifcfg-eth0":   "BOOTPROTO=dhcp4\nDHCLIENT_ROUTE_PRIORITY=2\nSTARTMODE=auto\n",
		},
	}, {
		Name:  "a lease keeps the metric that it is given",
		Input: v2 + "ethernets:\n  eth0: {addresses: [192.0.2.5/24], routes: [{to: default, via: 192.0.2.1, metric: 5}]}\n  eth1: {dhcp4: true, dhcp4-overrides: {route-metric: 5}}",
		Has:   list{"default 192.0.2.1 - eth0 metric 6\n", "DHCLIENT_ROUTE_PRIORITY=5\n"}, Lost: list{"routes.metric"},
	}, {
		Name:  "a default route needs no place ahead of a router's where none is heeded",
		Input: eth0(dualStack + "accept-ra: false, routes: [{to: default, via: 'fe80::1'}]"),
		Files: files{"ifroute-eth0": "default fe80::1 - eth0\n"},
	}, {
		Name:  "no metric is left",
		Input: eth0(dualStack + "routes: [{to: default, via: 192.0.2.1, metric: 4294967295}, {to: default, via: 192.0.2.2, metric: 4294967295}]"),
		Files: files{"ifroute-eth0": "default 192.0.2.1 - eth0 metric 4294967295\n"}, Lost: list{"routes"},
	}, {
		Name:  "a rule names its family, and a mark its mask",
		Input: eth0(dualStack + "routing-policy: [{from: '::/0', mark: 4, table: 7}, {to: 10.0.0.0/8, priority: 5}]"),
		Files: files{"ifrule-eth0": "ipv4 priority 5 to 10.0.0.0/8 table 254\nipv6 from ::/0 fwmark 4/0xffffffff table 7\n"},
	}})
}

func TestSUSEDNS(t *testing.T) {
	input := eth0("dhcp4: true, nameservers: {addresses: [192.0.2.53, '2001:db8::53'], search: [corp.example]}")
	const ours = "NETCONFIG_DNS_STATIC_SERVERS=\"192.0.2.53 2001:db8::53\"\nNETCONFIG_DNS_STATIC_SEARCHLIST=corp.example\n"
	present := func(text string) render.Options {
		return render.Options{Present: map[string][]byte{"etc/sysconfig/network/config": []byte(text)}}
	}
	run(t, render.SUSE, false, []rendertest.Case{{
		Name: "netconfig makes resolv.conf, given a policy", Input: input,
		Files: files{"network/config": ours + "NETCONFIG_DNS_POLICY=auto\n"}, Lacks: list{"resolv.conf", "NetworkManager"},
	}, {
		Name: "an administrator's policy stays", Input: input,
		Options: present("NETCONFIG_DNS_POLICY=\"STATIC eth*\"\nNETCONFIG_DNS_STATIC_SERVERS=\"\"\n"),
		Files:   files{"network/config": "NETCONFIG_DNS_POLICY=\"STATIC eth*\"\n" + ours},
	}, {
		Name: "an empty policy turns netconfig off", Input: input,
		Options: present("NETCONFIG_DNS_POLICY=\"\"\n"),
		Lost:    list{"nameservers.addresses", "nameservers.addresses", "nameservers.search"},
	}})
}
