package netplan_test

import (
	"testing"
	"time"

	"netrender/internal/rendertest"
	"netrender/model"
	"netrender/render"
	"netrender/render/netplan"
)

func TestFile(t *testing.T) {
	cfg := rendertest.Case{Input: `{version: 2, ethernets: {eth0: {dhcp4: true}}}`}.Config(t)
	files := netplan.Render(cfg, render.Options{}).Files
	if len(files) != 1 || files[0].Path != "etc/netplan/50-cloud-init.yaml" || files[0].Mode != 0o600 {
		t.Errorf("got %v, want only 50-cloud-init.yaml, for its owner alone", files)
	}
}

func TestLinks(t *testing.T) { rendertest.Run(t, netplan.Render, linkCases()) }

func linkCases() []rendertest.Case {
	return []rendertest.Case{{
		Name: "a version 1 NIC is matched and renamed, and its all-digit MAC stays text",
		Input: `
version: 1
config:
- {type: loopback, name: lo, subnets: [{type: loopback}]}
- {type: physical, name: lan0, mac_address: 52:54:00:21:43:07, mtu: 9000, subnets: [{type: dhcp4, control: manual}]}`,
		Files: map[string]string{".yaml": `
network:
  version: 2
  ethernets:
    lan0:
      match:
        macaddress: "52:54:00:21:43:07"
      set-name: lan0
      mtu: 9000
      activation-mode: manual
      dhcp4: true
`},
	}, {
		Name:    "a match without a name renames nothing",
		Input:   `{version: 2, ethernets: {uplink: {match: {macaddress: "02:00:5E:10:00:0A", driver: [virtio*, e1000]}}}}`,
		Options: render.Options{NICs: []model.NIC{rendertest.NIC("ens3", "02:00:5e:10:00:0a")}},
		Has:     []string{"    uplink:\n      match:\n        macaddress: \"02:00:5e:10:00:0a\"\n        driver:\n        - \"virtio*\"\n        - e1000\n"},
		Lacks:   []string{"set-name", "ens3"},
	}, {
		Name:  "a label that is another link's name is changed",
		Input: `{version: 2, ethernets: {a: {match: {driver: e1000}}, b: {}}, vlans: {v5: {id: 5, link: a}}}`,
		Edit:  func(c *model.Config) { c.Links[1].Name = model.Some("a") },
		Has:   []string{"    a:\n", "    a-2:\n      match:\n", "link: a-2\n"},
	}, {
		Name:  "the boot does not wait for a router on a NIC with no address, unless told to",
		Input: `{version: 2, ethernets: {a: {}, b: {accept-ra: true}, c: {optional: false}, d: {}}, bonds: {e: {interfaces: [d]}}}`,
		Has:   []string{"    a:\n      optional: true\n    b:\n      accept-ra: true\n    c:\n      optional: false\n    d: {}\n"},
	}, {
		Name: "a rename cannot go by a predictable name, nor by a name beside a driver",
		Input: `{version: 2, ethernets: {a: {match: {name: ens3}, set-name: lan0}, b: {match: {name: eth1, driver: e1000}, set-name: lan1},
  c: {match: {name: eth2}, set-name: lan2}, d: {match: {name: ens4, macaddress: "02:00:5e:10:00:0a"}, set-name: lan3}}}`,
		Lost: []string{"match.name", "match.name"},
	}, {
		Name:  "the loopback link gets more addresses",
		Input: `{version: 2, ethernets: {lo: {match: {name: lo}, addresses: [192.0.2.1/32]}}}`,
		Has:   []string{"    lo:\n      addresses:\n      - 192.0.2.1/32\n"},
	}, {
		Name:  "an MTU too small for IPv6 is kept from being raised",
		Input: `{version: 2, ethernets: {eth0: {mtu: 576}}}`,
		Has:   []string{"mtu: 576\n      link-local: []\n"},
	}, {
		Name: "a bridge on a VLAN on a bond",
		Input: `
version: 1
config:
- {type: physical, name: eth0}
- {type: physical, name: eth1}
- type: bond
  name: bond0
  mac_address: "02:00:5e:10:00:cc"
  bond_interfaces: [eth0, eth1]
  params: {bond-mode: 1, bond-miimon: 100, bond-primary: eth1, bond-fail-over-mac: active, bond-xmit-hash-policy: layer3+4}
- {type: vlan, name: storage, vlan_link: bond0, vlan_id: 210}
- type: bridge
  name: br0
  bridge_interfaces: [storage]
  params: {bridge_stp: "off", bridge_fd: 0, bridge_hello: 1.5, bridge_pathcost: [storage 50]}`,
		Files: map[string]string{".yaml": `
network:
  version: 2
  ethernets:
    eth0: {}
    eth1: {}
  bonds:
    bond0:
      interfaces:
      - eth0
      - eth1
      parameters:
        mode: active-backup
        transmit-hash-policy: layer3+4
        mii-monitor-interval: 100
        fail-over-mac-policy: active
        primary: eth1
      macaddress: "02:00:5e:10:00:cc"
  vlans:
    storage:
      id: 210
      link: bond0
  bridges:
    br0:
      interfaces:
      - storage
      parameters:
        stp: false
        forward-delay: 0
        hello-time: "1500ms"
        path-cost:
          storage: 50
`},
	}, {
		Name:  "parameters turn STP on",
		Input: `{version: 1, config: [{type: bridge, name: br0, bridge_interfaces: [], params: {bridge_fd: 4}}]}`,
		Lacks: []string{"stp"},
		Says:  []string{"turns STP on"},
	}, {
		Name: "netplan takes 0 for unset",
		Input: `
version: 2
ethernets: {eth0: {}, eth1: {}}
bonds: {bond0: {interfaces: [eth0], parameters: {resend-igmp: 0}}}
bridges: {br0: {interfaces: [eth1], parameters: {priority: 0, port-priority: {eth1: 0}}}}`,
		Lost: []string{"bond.resend_igmp", "bridge.priority", "bridge.port-priority"},
	}, {
		Name:  "networkd cannot keep an MTU for IPv6",
		Input: `{version: 2, ethernets: {eth0: {ipv6-mtu: 1280, dhcp6: true}, eth1: {mtu: 1400, ipv6-mtu: 1400}}}`,
		Has:   []string{"ipv6-mtu: 1280\n"},
		Lost:  []string{"ipv6-mtu"},
	}, {
		Name:  "a bond option without a key is lost unless it is the default",
		Input: `{version: 2, bonds: {bond0: {parameters: {mii-monitor-interval: 100}}}}`,
		Edit: func(c *model.Config) {
			c.Links[0].Bond.UseCarrier, c.Links[0].Bond.PeerNotifDelay = model.Some(true), model.Some(time.Second)
		},
		Lost: []string{"bond.peer_notif_delay"},
	}, {
		Name: "what only netplan knows is written back, in order of key",
		Input: `
version: 2
renderer: networkd
wifis:
  wlan0:
    dhcp4: true
    access-points: {"my: net": {password: "0123 #45"}, open: {}}
ethernets:
  eth0:
    link-local: []
    emit-lldp: true
    addresses: [192.0.2.10/24: {lifetime: 0, label: "eth0:1"}]
    routes: [{to: 203.0.113.0/24, congestion-window: 10}]`,
		Files: map[string]string{".yaml": `
network:
  version: 2
  renderer: networkd
  ethernets:
    eth0:
      addresses:
      - 192.0.2.10/24:
          label: "eth0:1"
          lifetime: 0
      routes:
      - to: 203.0.113.0/24
        congestion-window: 10
      emit-lldp: true
      link-local: []
  wifis:
    wlan0:
      access-points:
        "my: net":
          password: "0123 #45"
        open: {}
      dhcp4: true
`},
	}}
}

func TestOpenVSwitch(t *testing.T) {
	rendertest.Run(t, netplan.Render, []rendertest.Case{{
		Name:  "its bond mode joins the other parameters",
		Input: `{version: 2, bonds: {bond0: {parameters: {mode: balance-tcp, mii-monitor-interval: 100}}}}`,
		Has:   []string{"    bond0:\n      parameters:\n        mii-monitor-interval: 100\n        mode: balance-tcp\n"},
	}, {
		Name:  "a patch port has no definition",
		Input: `{version: 2, openvswitch: {ports: [[p0, p1]]}, bridges: {br0: {interfaces: [p0]}}}`,
		Has:   []string{"  openvswitch:\n    ports:\n    - - p0\n      - p1\n  bridges:\n"},
	}})
}

func TestIP(t *testing.T) { rendertest.Run(t, netplan.Render, ipCases()) }

func ipCases() []rendertest.Case {
	return []rendertest.Case{{
		Name: "routes, rules and the machine's DNS go on a DHCP link",
		Input: `
version: 1
config:
- type: physical
  name: eth0
  subnets: [{type: dhcp4, dns_nameservers: [192.0.2.53], routes: [{destination: 203.0.113.0/24, gateway: 192.0.2.254}]}]
- {type: nameserver, address: [198.51.100.53], search: [corp.example]}
- {type: route, destination: 198.51.100.0/24, gateway: 192.0.2.253, metric: 7}`,
		Has: []string{`
      nameservers:
        addresses:
        - 192.0.2.53
        - 198.51.100.53
        search:
        - corp.example
      routes:
      - to: 203.0.113.0/24
        via: 192.0.2.254
      - to: 198.51.100.0/24
        via: 192.0.2.253
        metric: 7
`},
	}, {
		Name: "a next hop outside every prefix is on-link, unless it is link-local",
		Input: `
version: 2
ethernets:
  eth0:
    addresses: [192.0.2.10/32, "2001:db8::10/64"]
    gateway4: 198.51.100.1
    routes: [{to: "::/0", via: "fe80::1"}, {to: 0.0.0.0/0, table: 9}]
    routing-policy: [{from: 192.0.2.10/32, table: 9, priority: 300, type-of-service: 16}]`,
		Has: []string{
			"- to: default\n        via: 198.51.100.1\n        on-link: true\n",
			"- to: 0.0.0.0/0\n        table: 9\n",
			"- from: 192.0.2.10\n        table: 9\n        priority: 300\n        type-of-service: 16\n",
		},
		Lacks: []string{"\"fe80::1\"\n        on-link"},
	}, {
		Name:  "SLAAC needs dhcp6 and advertisements",
		Input: `{version: 1, config: [{type: physical, name: eth0, subnets: [{type: ipv6_slaac}]}]}`,
		Has:   []string{"dhcp6: true\n      accept-ra: true\n"},
		Lacks: []string{"dhcp4"},
	}, {
		Name:  "DHCPv6 never starts without advertisements",
		Input: `{version: 2, ethernets: {eth0: {dhcp6: true, accept-ra: false}}}`,
		Has:   []string{"dhcp6: true\n      accept-ra: false\n"},
		Lost:  []string{"dhcp6"},
	}, {
		Name:  "a bond's port can have no address",
		Input: `{version: 2, ethernets: {eth0: {addresses: [192.0.2.10/24]}}, bonds: {bond0: {interfaces: [eth0]}}}`,
		Lost:  []string{"addresses"},
	}, {
		Name:  "two default routes of one rank are both kept",
		Input: `{version: 2, ethernets: {eth0: {addresses: [192.0.2.10/24], gateway4: 192.0.2.1}, eth1: {addresses: [198.51.100.10/24], gateway4: 198.51.100.1}}}`,
		Has:   []string{"via: 192.0.2.1\n", "via: 198.51.100.1\n"},
		Says:  []string{"same table and metric as one on eth0"},
	}}
}

func TestNothingThatNetplanRefuses(t *testing.T) { rendertest.Run(t, netplan.Render, refusalCases()) }

func refusalCases() []rendertest.Case {
	return []rendertest.Case{{
		Name:  "an override of one family is given to both",
		Input: `{version: 2, ethernets: {eth0: {dhcp4: true, dhcp6: true, dhcp4-overrides: {use-dns: false}, dhcp6-overrides: {route-metric: 200}}}}`,
		Has: []string{
			"dhcp4-overrides:\n        use-dns: false\n        route-metric: 200\n",
			"dhcp6-overrides:\n        use-dns: false\n        route-metric: 200\n",
		},
		Says: []string{"use-dns = false is set for both", "route-metric = 200 is set for both"},
	}, {
		Name: "IPv4 keeps its metric and its routes",
		Input: `
version: 2
ethernets:
  eth0: {dhcp4: true, dhcp6: true, dhcp4-overrides: {route-metric: 100}, dhcp6-overrides: {route-metric: 200, use-routes: false}}`,
		Has:   []string{"dhcp6-overrides:\n        route-metric: 100\n"},
		Lacks: []string{"use-routes"},
		Lost:  []string{"dhcp6-overrides.route-metric", "dhcp6-overrides.use-routes"},
	}, {
		Name:  "NetworkManager takes overrides that differ",
		Input: `{version: 2, renderer: NetworkManager, ethernets: {eth0: {dhcp4: true, dhcp6: true, dhcp6-overrides: {use-routes: false}}}}`,
		Has:   []string{"dhcp6-overrides:\n        use-routes: false\n"},
		Lacks: []string{"dhcp4-overrides"},
	}, {
		Name: "what NetworkManager does not take",
		Input: `
version: 2
ethernets:
  renderer: NetworkManager
  uplink:
    match: {driver: virtio_net}
    ipv6-mtu: 1400
    activation-mode: "off"
    addresses: [192.0.2.10/24: {label: "uplink:1"}]
    routes: [{to: 203.0.113.0/24, type: blackhole}]
    routing-policy: [{from: 192.0.2.0/24, table: 9}]`,
		Has:  []string{"set-name: uplink\n      activation-mode: manual\n      addresses:\n      - 192.0.2.10/24\n      renderer: NetworkManager\n"},
		Lost: []string{"ipv6-mtu", "activation-mode", "addresses.label", "routes", "routing-policy"},
		Says: []string{"renamed to uplink"},
	}, {
		Name: "a zone, a prefix of no length, and a global route with no next hop",
		Input: `
version: 2
ethernets:
  eth0:
    addresses: [192.0.2.10/0]
    nameservers: {addresses: ["fe80::53%eth0", "fe80::54%eth1"]}
    routes: [{to: 203.0.113.0/24, scope: global}]`,
		Has:  []string{"    eth0:\n      nameservers:\n        addresses:\n        - \"fe80::53\"\n      routes:\n      - to: 203.0.113.0/24\n"},
		Lost: []string{"addresses", "nameservers.addresses", "routes.scope"},
	}}
}
