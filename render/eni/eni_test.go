package eni_test

import (
	"testing"

	"netrender/internal/rendertest"
	"netrender/model"
	"netrender/render"
	"netrender/render/eni"
)

const (
	file     = "etc/network/interfaces"
	rules    = "etc/udev/rules.d/70-persistent-net.rules"
	loopback = "auto lo\niface lo inet loopback\n"
)

func TestPaths(t *testing.T) {
	cfg := rendertest.Case{Input: `{version: 2, ethernets: {eth0: {}}}`}.Config(t)
	for dialect, want := range map[render.Dialect]string{
		"":            file,
		render.Alpine: file,
		render.Debian: file + ".d/50-cloud-init",
		render.Ubuntu: file + ".d/50-cloud-init.cfg",
	} {
		files := eni.Render(cfg, render.Options{Dialect: dialect}).Files
		if len(files) != 1 || files[0].Path != want || files[0].Mode != 0o644 {
			t.Errorf("%q: got %v, want only %s", dialect, files, want)
		}
	}
}

func TestNames(t *testing.T) {
	const byMAC = `{version: 2, ethernets: {uplink: {match: {macaddress: "02:00:5E:10:00:0A"}, dhcp4: true}}}`
	const rule = `SUBSYSTEM=="net", ACTION=="add", DRIVERS=="?*", `
	rendertest.Run(t, eni.Render, []rendertest.Case{{
		Name:    "a known NIC gives its name",
		Input:   byMAC,
		Options: render.Options{NICs: []model.NIC{rendertest.NIC("ens3", "02:00:5e:10:00:0a")}},
		Has:     []string{"auto ens3\niface ens3 inet dhcp\n"},
		Lacks:   []string{"uplink"},
	}, {
		Name:  "any other is renamed to its ID",
		Input: byMAC,
		Files: map[string]string{rules: rule + `ATTR{address}=="02:00:5e:10:00:0a", NAME="uplink"` + "\n"},
		Has:   []string{"iface uplink inet dhcp\n"},
		Says:  []string{"renamed to uplink"},
	}, {
		Name:  "a predictable name is found by its property",
		Input: `{version: 2, ethernets: {a: {match: {name: enp1s0}, set-name: lan0}}}`,
		Has:   []string{`IMPORT{builtin}="net_id"` + "\n" + rule + `ENV{ID_NET_NAME_PATH}=="enp1s0", ENV{ID_NET_NAME_ONBOARD}!="?*", ENV{ID_NET_NAME_SLOT}!="?*", NAME="lan0"`},
	}, {
		Name:  "a pattern is lost",
		Input: `{version: 2, ethernets: {all-en: {match: {name: "en*"}, dhcp4: true}}}`,
		Files: map[string]string{file: loopback},
		Lost:  []string{"link"},
	}, {
		Name:  "a dot makes a VLAN of anything",
		Input: `{version: 2, ethernets: {br: {}}, bridges: {br.5: {}, other.5: {}}}`,
		Says:  []string{"takes the name br.5 for a VLAN on br"},
	}})
}

func TestAddresses(t *testing.T) {
	rendertest.Run(t, eni.Render, []rendertest.Case{{
		Name: "each gateway is with the address that reaches it",
		Input: `
version: 2
ethernets:
  eth0:
    dhcp4: "no"
    mtu: 9000
    ipv6-mtu: 1400
    addresses: ["2001:db8::10/64", 192.0.2.10/24, 198.51.100.10/24]
    routes: [{to: default, via: 198.51.100.1, metric: 77}, {to: "::/0", via: "fe80::1"}]`,
		Files: map[string]string{file: loopback + `
auto eth0
iface eth0 inet static
    address 192.0.2.10/24
    mtu 9000

iface eth0 inet static
    address 198.51.100.10/24
    gateway 198.51.100.1
    metric 77

iface eth0 inet6 static
    address 2001:db8::10/64
    mtu 1400
    gateway fe80::1
    post-up echo 1400 > /proc/sys/net/ipv6/conf/eth0/mtu || true
`},
	}, {
		Name:  "advertisements beside DHCPv4 get a stanza of their own",
		Input: `{version: 2, ethernets: {eth0: {dhcp4: true, accept-ra: true}}}`,
		Has:   []string{"iface eth0 inet dhcp\n    accept_ra 1\n", "iface eth0 inet6 auto\n    dhcp 0\n"},
	}, {
		Name:  "both families state the MTU",
		Input: `{version: 2, ethernets: {eth0: {mtu: 9000, addresses: ["2001:db8::2/64", 192.0.2.2/24]}}}`,
		Has:   []string{"    address 192.0.2.2/24\n    mtu 9000\n", "    address 2001:db8::2/64\n    mtu 9000\n"},
	}, {
		Name:  "a bridge's ports do not get its MTU for IPv6",
		Input: `{version: 2, ethernets: {eth0: {}}, bridges: {br0: {interfaces: [eth0], ipv6-mtu: 1280, addresses: ["2001:db8::2/64"]}}}`,
		Has:   []string{"post-up echo 1280 > /proc/sys/net/ipv6/conf/br0/mtu"},
		Lacks: []string{"mtu 1280"},
	}, {
		Name:  "the dhcp method ignores mtu",
		Input: `{version: 2, ethernets: {eth0: {dhcp4: true, mtu: 1450, dhcp4-overrides: {route-metric: 250, use-routes: true}}}}`,
		Has:   []string{"    metric 250\n    post-up ip link set dev eth0 mtu 1450 || true\n"},
	}, {
		Name:  "the client decides the other overrides",
		Input: `{version: 2, ethernets: {eth0: {dhcp4: true, dhcp-identifier: mac, dhcp4-overrides: {use-routes: false, use-dns: false}}}}`,
		Lost:  []string{"dhcp-identifier", "dhcp4-overrides.use-dns", "dhcp4-overrides.use-routes"},
	}, {
		Name:  "a label needs a command",
		Input: `{version: 2, ethernets: {eth0: {addresses: [192.0.2.10/24: {label: "eth0:1"}]}}}`,
		Has:   []string{"iface eth0 inet manual\n    post-up ip addr add 192.0.2.10/24 broadcast + dev eth0 label eth0:1 || true\n"},
	}, {
		Name:  "the loopback link gets only the addresses that it lacks",
		Input: `{version: 2, ethernets: {lo: {addresses: [127.0.0.1/8, "::1/128", 192.0.2.1/32]}}}`,
		Files: map[string]string{file: loopback + "\niface lo inet static\n    address 192.0.2.1/32\n"},
	}, {
		Name: "the ways to configure IPv6",
		Input: `
version: 1
config:
- {type: physical, name: eth0, subnets: [{type: ipv6_slaac}]}
- {type: physical, name: eth1, subnets: [{type: ipv6_dhcpv6-stateless}]}
- {type: physical, name: eth2, subnets: [{type: ipv6_dhcpv6-stateful, metric: 200}]}`,
		Has: []string{
			"iface eth0 inet6 auto\n    dhcp 0\n",
			"iface eth1 inet6 auto\n    dhcp 1\n",
			"iface eth2 inet6 dhcp\n",
			"pre-up echo 200 > /proc/sys/net/ipv6/conf/eth2/ra_defrtr_metric",
		},
		Lacks: []string{"inet dhcp"},
	}, {
		Name:  "advertisements are off before an IPv4 link comes up",
		Input: `{version: 2, ethernets: {eth0: {dhcp4: true, accept-ra: false}}}`,
		Has:   []string{"iface eth0 inet dhcp\n    accept_ra 0\n    pre-up echo 0 > /proc/sys/net/ipv6/conf/eth0/accept_ra || true\n"},
	}, {
		Name:  "a bridge's port must not heed a router before it joins",
		Input: `{version: 2, ethernets: {eth0: {}, eth1: {}}, bonds: {bond0: {interfaces: [eth1]}}, bridges: {br0: {interfaces: [eth0, bond0], accept-ra: true}}}`,
		Has: []string{
			"iface eth0 inet manual\n    pre-up echo 0 > /proc/sys/net/ipv6/conf/eth0/accept_ra || true\n",
			"pre-up ip link add dev bond0 type bond 2>/dev/null || true\n    pre-up echo 0 > /proc/sys/net/ipv6/conf/bond0/accept_ra || true\n",
		},
		Lacks: []string{"eth1/accept_ra", "br0/accept_ra"},
	}, {
		Name:  "a bridge does not exist that early",
		Input: `{version: 2, bridges: {br0: {accept-ra: false}}}`,
		Has:   []string{"post-up echo 0 > /proc/sys/net/ipv6/conf/br0/accept_ra", "post-up ip -6 route flush dev br0 proto ra"},
	}, {
		Name:  "a static address leaves SLAAC on where it is wanted",
		Input: `{version: 2, ethernets: {eth0: {accept-ra: true, addresses: ["2001:db8::10/64"], gateway6: "2001:db8::1"}}}`,
		Has:   []string{"    accept_ra 1\n    autoconf 1\n"},
	}})
}

func TestRoutes(t *testing.T) {
	rendertest.Run(t, eni.Render, []rendertest.Case{{
		Name: "all but a plain gateway are commands",
		Input: `
version: 2
ethernets:
  eth0:
    addresses: [192.0.2.10/32]
    routes:
    - {to: default, via: 198.51.100.1, table: 120}
    - {to: 203.0.113.0/25, scope: link}
    - {to: "2001:db8:9::/48", type: unreachable}
    routing-policy: [{from: 192.0.2.0/24, table: 120, priority: 300}]`,
		Files: map[string]string{file: loopback + `
auto eth0
iface eth0 inet static
    address 192.0.2.10/32
    post-up ip route append 203.0.113.0/25 dev eth0 scope link || true
    pre-down ip route del 203.0.113.0/25 dev eth0 scope link 2>/dev/null || true
    post-up ip route append default via 198.51.100.1 dev eth0 table 120 onlink || true
    pre-down ip route del default via 198.51.100.1 dev eth0 table 120 onlink 2>/dev/null || true
    post-up ip rule add priority 300 from 192.0.2.0/24 table 120 || true
    pre-down ip rule del priority 300 from 192.0.2.0/24 table 120 2>/dev/null || true
    post-up ip -6 route append unreachable 2001:db8:9::/48 || true
    pre-down ip -6 route del unreachable 2001:db8:9::/48 2>/dev/null || true
`},
	}, {
		Name:  "a route waits for the last address",
		Input: `{version: 2, ethernets: {eth0: {addresses: [192.0.2.10/24, 198.51.100.10/24], routes: [{to: 203.0.113.0/24, via: 198.51.100.1}]}}}`,
		Has:   []string{"address 198.51.100.10/24\n    post-up ip route append 203.0.113.0/24 via 198.51.100.1 dev eth0 || true\n"},
	}, {
		Name:  "the machine's route does not wait for a lease",
		Input: `{version: 1, config: [{type: physical, name: eth0, subnets: [{type: dhcp4}]}, {type: route, destination: 203.0.113.0/24, gateway: 192.0.2.254}]}`,
		Has:   []string{"inet dhcp\n    post-up ip route append 203.0.113.0/24 via 192.0.2.254 dev eth0 onlink || true\n"},
	}, {
		Name:  "of two gateways, whichever came second would fail ifup",
		Input: `{version: 2, ethernets: {eth0: {addresses: [192.0.2.10/24], gateway4: 192.0.2.1}, eth1: {addresses: [198.51.100.10/24], gateway4: 198.51.100.1}}}`,
		Has:   []string{"post-up ip route append default via 192.0.2.1 dev eth0 || true\n", "post-up ip route append default via 198.51.100.1 dev eth1 || true\n"},
		Lacks: []string{"gateway"},
	}, {
		Name:  "an advertised default route may be there first",
		Input: `{version: 1, config: [{type: physical, name: eth0, subnets: [{type: ipv6_slaac, gateway: "2001:db8::1"}]}]}`,
		Has:   []string{"post-up ip -6 route append default via 2001:db8::1 dev eth0 onlink || true\n"},
	}, {
		Name:  "so would one beside a lease's",
		Input: `{version: 2, ethernets: {eth0: {dhcp4: true}, eth1: {addresses: [198.51.100.10/24], gateway4: 198.51.100.1}}}`,
		Has:   []string{"post-up ip route append default via 198.51.100.1 dev eth1 || true\n"},
		Lacks: []string{"gateway"},
	}})
}

func TestDNS(t *testing.T) {
	const input = `
version: 1
config:
- type: physical
  name: eth0
  subnets:
  - {type: static, address: 192.0.2.10/24, dns_nameservers: [192.0.2.53], dns_search: [corp.example]}
  - {type: static, address: 192.0.2.11/24}
- {type: nameserver, address: ["2001:db8::53"]}`
	rendertest.Run(t, eni.Render, []rendertest.Case{{
		Name:  "every stanza repeats it, and IPv4's can hold an IPv6 server",
		Input: input,
		Files: map[string]string{"resolv.conf": "", file: loopback + `    dns-nameservers 2001:db8::53

auto eth0
iface eth0 inet static
    address 192.0.2.10/24
    dns-nameservers 192.0.2.53 2001:db8::53
    dns-search corp.example

iface eth0 inet static
    address 192.0.2.11/24
    dns-nameservers 192.0.2.53 2001:db8::53
    dns-search corp.example
`},
	}, {
		Name:  "a DHCP link has its own",
		Input: `{version: 2, ethernets: {eth0: {dhcp4: true, dhcp6: true, nameservers: {addresses: [192.0.2.53, "2001:db8::53"]}}}}`,
		Has:   []string{"inet dhcp\n    dns-nameservers 192.0.2.53\n", "inet6 dhcp\n    dns-nameservers 2001:db8::53\n"},
	}, {
		Name:    "without resolvconf it is in resolv.conf",
		Input:   input,
		Options: render.Options{NoResolvconf: true, Present: map[string][]byte{"etc/resolv.conf": []byte("options ndots:2\nnameserver 203.0.113.1\n")}},
		Files:   map[string]string{"etc/resolv.conf": "options ndots:2\nnameserver 192.0.2.53\nnameserver 2001:db8::53\nsearch corp.example\n"},
	}, {
		Name:    "unless that is another's",
		Input:   input,
		Options: render.Options{NoResolvconf: true, ForeignResolvConf: true},
		Files:   map[string]string{"resolv.conf": ""},
		Lost:    []string{"nameservers.addresses", "nameservers.addresses", "nameservers.search"},
	}, {
		Name:    "where a DHCP client would overwrite it",
		Input:   `{version: 2, ethernets: {eth0: {dhcp4: true, nameservers: {addresses: [192.0.2.53]}}}}`,
		Options: render.Options{NoResolvconf: true},
		Lost:    []string{"nameservers.addresses"},
	}, {
		Name:    "as one for IPv6 would",
		Input:   `{version: 2, ethernets: {eth0: {dhcp6: true, nameservers: {addresses: ["2001:db8::53"]}}}}`,
		Options: render.Options{NoResolvconf: true},
		Lost:    []string{"nameservers.addresses"},
	}})
}
