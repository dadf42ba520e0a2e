package sysconfig

import (
	"testing"

	"netrender/internal/nm"
	"netrender/internal/rendertest"
	"netrender/render"
)

func TestBothRedHatReaders(t *testing.T) {
	cases := []rendertest.Case{{
		Name:    "a static link",
		Input:   eth0(dualStack + "mtu: 9000, wakeonlan: true, routes: [{to: default, via: 192.0.2.1}, {to: '::/0', via: '2001:db8::1'}]"),
		Options: render.Options{AutoconnectPriority: 120},
		Files: files{
			"etc/sysconfig/network-scripts/ifcfg-eth0": `
AUTOCONNECT_PRIORITY=120
BOOTPROTO=none
DEFROUTE=yes
DEVICE=eth0
ETHTOOL_OPTS="wol g"
GATEWAY=192.0.2.1
IPADDR=192.0.2.5
IPV6ADDR=2001:db8::5/64
IPV6INIT=yes
IPV6_AUTOCONF=no
IPV6_DEFAULTGW=2001:db8::1
IPV6_FORCE_ACCEPT_RA=no
MTU=9000
NETMASK=255.255.255.0
ONBOOT=yes
TYPE=Ethernet
USERCTL=no
`,
			"etc/sysconfig/network": "NETWORKING=yes\nNETWORKING_IPV6=yes\nIPV6_AUTOCONF=no\n",
			"route-eth0":            "", "route6-eth0": "", "resolv.conf": "", "99-cloud-init.conf": "",
		},
	}, {
		Name: "each port keeps its own MAC, and the bond sets another",
		Input: v2 + "ethernets: {eth0: {match: {macaddress: '02:00:00:00:00:01'}, set-name: eth0}}\n" +
			"bonds: {bond0: {interfaces: [eth0], macaddress: '02:00:00:00:00:09', parameters: {mode: 802.3ad, transmit-hash-policy: layer3+4, mii-monitor-interval: 100}}}",
		Files: files{
			"ifcfg-eth0": "BOOTPROTO=none\nDEVICE=eth0\nHWADDR=02:00:00:00:00:01\nMASTER=bond0\nONBOOT=yes\nSLAVE=yes\nTYPE=Ethernet\nUSERCTL=no\n",
			"ifcfg-bond0": `
BONDING_MASTER=yes
BONDING_OPTS="mode=802.3ad xmit_hash_policy=layer3+4 miimon=100"
BONDING_SLAVE0=eth0
BOOTPROTO=none
DEVICE=bond0
MACADDR=02:00:00:00:00:09
ONBOOT=yes
TYPE=Bond
USERCTL=no
`,
		},
	}, {
		Name:  "a renamed port joins its bridge",
		Input: bridge("stp: false, path-cost: {port: 5}, port-priority: {port: 6}"),
		Has:   list{"BRIDGE=br0\nBRIDGING_OPTS=\"path_cost=5 priority=6\"\nDEVICE=lan0\n", "STP=no\nTYPE=Bridge\n"},
	}, {
		Name:  "a freely named VLAN has its tag and parent, and is not Ethernet",
		Input: eth0("") + "\nvlans: {storage: {id: 210, link: eth0}}",
		Has:   list{"DEVICE=storage\nONBOOT=yes\nPHYSDEV=eth0\nUSERCTL=no\n", "VLAN=yes\nVLAN_ID=210\n"},
	}, {
		Name:  "stateful DHCPv6 leaves IPv4 off, and heeds the routers",
		Input: subnets("{type: ipv6_dhcpv6-stateful}"),
		Has:   list{"BOOTPROTO=none\n", "DHCPV6C=yes\nIPV6INIT=yes\nIPV6_AUTOCONF=yes\n"},
	}, {
		Name:  "a static address does not turn off the routers that DHCPv6 needs",
		Input: eth0(dualStack + "dhcp6: true"),
		Has:   list{"IPV6INIT=yes\nIPV6_AUTOCONF=yes\n"}, Lacks: list{"ACCEPT_RA"},
	}, {
		Name:  "advertisements are refused on an IPv4 link too",
		Input: eth0("dhcp4: true, accept-ra: false"),
		Has:   list{"IPV6INIT=yes\nIPV6_AUTOCONF=no\nIPV6_FORCE_ACCEPT_RA=no\n"},
	}, {
		Name:  "routes beside DHCP, with no next hop, and with a metric",
		Input: eth0("dhcp4: true, routes: [{to: 10.0.0.0/8, via: 192.0.2.9, metric: 5}, {to: 203.0.113.0/24}, {to: default, via: 192.0.2.1}]"),
		Files: files{"route-eth0": "203.0.113.0/24 dev eth0\n10.0.0.0/8 via 192.0.2.9 dev eth0 metric 5\ndefault via 192.0.2.1 dev eth0\n"},
		Lacks: list{"GATEWAY"},
	}, {
		Name:  "GATEWAY cannot be on-link",
		Input: eth0("addresses: [192.0.2.5/32], routes: [{to: default, via: 198.51.100.1}]"),
		Files: files{"route-eth0": "default via 198.51.100.1 dev eth0 onlink\n"}, Lacks: list{"GATEWAY"},
	}, {
		Name:  "a route of the machine goes on the link that reaches its next hop",
		Input: subnets("{type: static, address: 192.0.2.5/24}") + "- {type: route, destination: 10.0.0.0/8, gateway: 192.0.2.9}",
		Files: files{"route-eth0": "10.0.0.0/8 via 192.0.2.9 dev eth0\n"},
	}, {
		Name:  "a labelled address is an alias",
		Input: eth0("addresses: [192.0.2.5/24, {192.0.2.6/24: {label: 'eth0:web'}}]"),
		Files: files{"ifcfg-eth0:web": "DEVICE=eth0:web\nIPADDR=192.0.2.6\nNETMASK=255.255.255.0\n"}, Lacks: list{"IPADDR1"},
	}, {
		Name:  "the link's own file needs an address",
		Input: eth0("addresses: [{192.0.2.6/24: {label: 'eth0:web'}}]"),
		Has:   list{"DEVICE=eth0\nIPADDR=192.0.2.6\n"}, Lost: list{"addresses.label"},
	}, {
		Name: "resolv.conf has each link's DNS and then the machine's",
		Input: subnets("{type: static, address: 192.0.2.5/24, dns_nameservers: [192.0.2.53], dns_search: [corp.example]}") +
			"- {type: nameserver, address: [198.51.100.53]}",
		Options: render.Options{Present: map[string][]byte{"etc/resolv.conf": []byte("nameserver 10.0.0.1\noptions rotate\n")}},
		Files: files{
			"etc/resolv.conf":    "nameserver 192.0.2.53\nnameserver 198.51.100.53\noptions rotate\nsearch corp.example\n",
			"99-cloud-init.conf": "[main]\ndns = none\n",
		},
	}, {
		Name: "the servers of a link with no address come last",
		Input: v2 + "ethernets: {eth0: {nameservers: {addresses: [198.51.100.53]}}, " +
			"eth1: {addresses: [192.0.2.5/24], nameservers: {addresses: [192.0.2.53]}}}",
		Files: files{"etc/resolv.conf": "nameserver 192.0.2.53\nnameserver 198.51.100.53\n"},
	}, {
		Name:  "a search list alone leaves the lease's servers in use",
		Input: eth0("dhcp4: true, nameservers: {search: [a.example, b.example]}"),
		Has:   list{`DOMAIN="a.example b.example"`}, Lacks: list{"resolv.conf", "dns = none", "PEERDNS"},
	}, {
		Name:    "a resolv.conf that is someone else's is left alone",
		Input:   subnets("{type: dhcp4}") + "- {type: nameserver, address: [198.51.100.53]}",
		Options: render.Options{ForeignResolvConf: true},
		Has:     list{"DNS1=198.51.100.53\n"}, Lacks: list{"resolv.conf", "dns = none"},
	}, {
		Name:  "so is resolv.conf where a link asks for its lease's servers",
		Input: eth0("dhcp4: true, dhcp4-overrides: {use-dns: true}, nameservers: {addresses: [192.0.2.53]}"),
		Has:   list{"DNS1=192.0.2.53\n"}, Lacks: list{"resolv.conf", "dns = none"},
	}}
	t.Run("NetworkManager", func(t *testing.T) { run(t, render.RedHat, false, cases) })
	t.Run("network-scripts", func(t *testing.T) { run(t, render.RedHat, true, cases) })
}

const policy = dualStack + "routes: [{to: default, via: 192.0.2.1, table: 120}], " +
	"routing-policy: [{from: 192.0.2.0/24, table: 120, priority: 300}, {from: '2001:db8::/64', table: 120}]"

const overrides = "dhcp4: true, dhcp4-overrides: {route-metric: 250, use-dns: false, use-routes: false, use-ntp: false, use-hostname: false, hostname: web1}"

const timers = "stp: true, priority: 7, forward-delay: 4, hello-time: 3, max-age: 9, ageing-time: 60"

func TestNetworkManager(t *testing.T) {
	run(t, render.RedHat, false, []rendertest.Case{{
		Name:  "rules are in the ifcfg file, since a rule- file hides the routes",
		Input: eth0(policy),
		Files: files{"route-eth0": "default via 192.0.2.1 dev eth0 table 120\n"},
		Has: list{
			`ROUTING_RULE_1="priority 300 from 192.0.2.0/24 table 120"`,
			`ROUTING_RULE6_1="priority 32765 from 2001:db8::/64 table 120"`,
		},
		Lacks: list{"GATEWAY", "/rule"},
	}, {
		Name:  "a gateway's metric",
		Input: eth0(dualStack + "routes: [{to: default, via: 192.0.2.1, metric: 77}]"),
		Has:   list{"GATEWAY=192.0.2.1\n", "IPV4_ROUTE_METRIC=77\n"},
	}, {
		Name:  "DHCP overrides",
		Input: eth0(overrides),
		Has:   list{"DHCP_HOSTNAME=web1\nHOSTNAME_FROM_DHCP=no\nIPV4_ROUTE_METRIC=250\n", "PEERDNS=no\nPEERNTP=no\nPEERROUTES=no\n"},
	}, {
		Name:  "a bridge's times are in seconds",
		Input: bridge(timers),
		Has:   list{"BRIDGING_OPTS=\"priority=7 hello_time=3 max_age=9 ageing_time=60\"\nDELAY=4\n"},
	}, {
		Name:  "the plugin reads STP's settings only if it is on",
		Input: bridge("stp: false, hello-time: 3, ageing-time: 60"),
		Has:   list{"AGEING=60\n", "BRIDGING_OPTS=ageing_time=60\n"}, Lost: list{"bridge.hello-time"},
	}, {
		Name:  "a delay means nothing with STP off",
		Input: bridge("stp: false, forward-delay: 15"),
		Lacks: list{"DELAY"}, Says: list{"forward-delay = 15 is left out"},
	}, {
		Name:  "nor does an LACP rate in another mode",
		Input: bond("mode: active-backup, lacp-rate: fast"),
		Lacks: list{"lacp"}, Says: list{"lacp_rate = fast is left out"},
	}, {
		Name:  "but with no mode, that is more likely a mistake",
		Input: bond("lacp-rate: fast"),
		Lacks: list{"lacp"}, Lost: list{"bond.lacp_rate"},
	}, {
		Name:  "a pattern is matched, and a VLAN finds it by UUID",
		Input: v2 + "ethernets: {all: {match: {name: 'en*'}}}\nvlans: {v5: {id: 5, link: all}}",
		Has:   list{"MATCH_INTERFACE_NAME=\"en*\"\nMULTI_CONNECT=3\n", "UUID=" + nm.UUID("all"), "PHYSDEV=" + nm.UUID("all")},
		Lacks: list{"DEVICE=all"},
	}, {
		Name:  "DOMAIN on a link with no address would reject the profile",
		Input: eth0("nameservers: {addresses: [192.0.2.53], search: [corp.example]}"),
		Has:   list{"search corp.example\n"}, Lacks: list{"DOMAIN", "DNS1"},
	}, {
		Name:  "so would an IPv6 server beside link-local",
		Input: eth0("dhcp4: true, accept-ra: false, nameservers: {addresses: ['2001:db8::53', 192.0.2.53]}"),
		Has:   list{"DNS1=192.0.2.53\n", "nameserver 2001:db8::53\n"}, Lacks: list{"DNS2"},
	}, {
		Name:  "loopback is not read",
		Input: v2 + "ethernets: {lo: {addresses: [192.0.2.1/32]}}",
		Lacks: list{"ifcfg-lo"}, Lost: list{"addresses"},
	}})
}

func TestNetworkScripts(t *testing.T) {
	run(t, render.RedHat, true, []rendertest.Case{{
		Name: "the network service goes by file names, and must meet a VLAN after its parent",
		Input: v2 + `ethernets: {eth0: {}, eth1: {}, eth2: {}}
bonds: {bond0: {interfaces: [eth0]}, bond10: {interfaces: [eth2]}}
bridges: {br0: {interfaces: [eth1]}}
vlans:
  admin: {id: 1, link: bond0, routes: [{to: 10.0.0.0/8}]}
  bond2: {id: 2, link: bond10}
  bond11: {id: 3, link: bond10}
  bond0.4: {id: 4, link: bond0}
  data: {id: 5, link: br0}
  guests: {id: 6, link: br0}
  inner: {id: 7, link: bond0.4}`,
		Has:  list{"/ifcfg-bond0~admin\n", "/route-bond0~admin\n", "/ifcfg-bond10~bond2\n", "/ifcfg-bond11\n", "/ifcfg-bond0.4\n", "/ifcfg-eth1~data\n", "/ifcfg-guests\n"},
		Lost: list{"link"},
	}, {
		Name:  "rules have files of their own",
		Input: eth0(policy),
		Files: files{"/rule-eth0": "priority 300 from 192.0.2.0/24 table 120\n", "rule6-eth0": "from 2001:db8::/64 table 120\n"},
		Lacks: list{"ROUTING_RULE"},
	}, {
		Name: "gateways that ifup would skip are routes",
		Input: eth0(dualStack + "routes: [{to: default, via: 192.0.2.1, metric: 77}, " +
			"{to: default, via: 'fe80::1'}, {to: '2001:db8:9::/48', via: '2001:db8:1::1'}]"),
		Files: files{
			"route-eth0":  "default via 192.0.2.1 dev eth0 metric 77\n",
			"route6-eth0": "default via fe80::1 dev eth0\n2001:db8:1::1/128 dev eth0\n2001:db8:9::/48 via 2001:db8:1::1 dev eth0\n",
		},
		Lacks: list{"GATEWAY", "DEFAULTGW"},
	}, {
		Name: "a second link's GATEWAY would replace the first's", Input: twoGateways,
		Files: files{
			"route-eth1":  "default via 198.51.100.1 dev eth1 metric 1\n",
			"route6-eth1": "default via 2001:db8:1::1 dev eth1 metric 1025\n",
		},
		Has: list{"GATEWAY=192.0.2.1\n"}, Lacks: list{"GATEWAY=198.51.100.1"},
		Says: list{"gets the metric 1", "gets the metric 1025"},
	}, {
		Name:  "an address beside DHCP is an alias",
		Input: eth0("dhcp4: true, addresses: [192.0.2.5/24]"),
		Files: files{"ifcfg-eth0:s0": "DEVICE=eth0:s0\nIPADDR=192.0.2.5\nNETMASK=255.255.255.0\n"},
	}, {
		Name:  "DHCP overrides",
		Input: eth0(overrides),
		Has:   list{"DEFROUTE=no\n", "DHCP_HOSTNAME=web1\nMETRIC=250\nNO_DHCP_HOSTNAME=yes\n", "PEERDNS=no\nPEERNTP=no\n"},
		Lost:  list{"dhcp4-overrides.use-routes"},
	}, {
		Name:  "a static default route does not let the lease's back in",
		Input: eth0("dhcp4: true, dhcp4-overrides: {use-routes: false}, gateway4: 192.0.2.1"),
		Files: files{"route-eth0": "default via 192.0.2.1 dev eth0\n"},
		Has:   list{"DEFROUTE=no\n"}, Lacks: list{"DEFROUTE=yes"}, Lost: list{"dhcp4-overrides.use-routes"},
	}, {
		Name:  "a lease must not replace the servers in resolv.conf",
		Input: eth0("dhcp4: true, nameservers: {addresses: [192.0.2.53]}"),
		Has:   list{"PEERDNS=no\n", "nameserver 192.0.2.53\n"},
	}, {
		Name:  "a bridge's times are in hundredths of a second",
		Input: bridge(timers),
		Has:   list{`BRIDGING_OPTS="forward_delay=400 hello_time=300 max_age=900 ageing_time=6000"`, "PRIO=7\n"},
	}, {
		Name:  "ifup takes a VLAN's tag from VID",
		Input: eth0("") + "\nvlans: {storage: {id: 210, link: eth0}}",
		Has:   list{"VID=210\n"},
	}, {
		Name:  "a delay needs miimon",
		Input: bond("up-delay: 200"),
		Lacks: list{"updelay"}, Lost: list{"bond.updelay"},
	}, {
		Name:  "a manual link is not started by hotplug either",
		Input: eth0("activation-mode: manual"),
		Has:   list{"HOTPLUG=no\nONBOOT=no\n"},
	}, {
		Name:  "loopback keeps its own address beside a new one",
		Input: v2 + "ethernets: {lo: {addresses: [192.0.2.1/32]}}",
		Has:   list{"DEVICE=lo\nIPADDR=127.0.0.1\nIPADDR1=192.0.2.1\nNETMASK=255.0.0.0\n"},
	}, {
		Name:  "a pattern cannot be matched",
		Input: v2 + "ethernets: {all: {match: {name: 'en*'}}}",
		Lacks: list{"ifcfg-"}, Lost: list{"link"},
	}})
}
