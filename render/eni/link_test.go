package eni_test

import (
	"testing"

	"netrender/internal/rendertest"
	"netrender/render"
	"netrender/render/eni"
)

func TestStarting(t *testing.T) {
	rendertest.Run(t, eni.Render, []rendertest.Case{{
		Name: "by hand, by hotplug and for good",
		Input: `
version: 2
ethernets:
  eth0: {activation-mode: manual}
  eth1: {optional: true}
  eth2: {critical: true, wakeonlan: true}`,
		Files: map[string]string{file: loopback + `
iface eth0 inet manual

allow-hotplug eth1
iface eth1 inet manual

auto eth2
no-auto-down eth2
iface eth2 inet manual
    ethernet-wol g
`},
	}, {
		Name:  "a port does not start its manual bond",
		Input: `{version: 2, ethernets: {eth0: {}}, bonds: {bond0: {interfaces: [eth0], activation-mode: manual}}}`,
		Files: map[string]string{file: loopback + "\niface eth0 inet manual\n\niface bond0 inet manual\n    bond-slaves eth0\n"},
	}, {
		Name:  "InfiniBand's mode comes before the MTU that needs it",
		Input: `{version: 2, ethernets: {ib0: {infiniband-mode: connected, mtu: 65520}}}`,
		Has:   []string{"    mtu 65520\n    pre-up echo connected > /sys/class/net/ib0/mode || true\n"},
	}})
}

func TestBonds(t *testing.T) {
	rendertest.Run(t, eni.Render, []rendertest.Case{{
		Name: "ports join a bond that can come up without them",
		Input: `
version: 2
ethernets: {port: {match: {macaddress: "02:00:5e:10:00:0a"}, set-name: lan0}}
bonds: {bond0: {interfaces: [port], macaddress: "02:00:5e:10:00:cc", parameters: {mode: active-backup, primary: port}}}`,
		Files: map[string]string{file: loopback + `
auto lan0
iface lan0 inet manual
    bond-master bond0
    bond-mode active-backup
    bond-primary lan0

auto bond0
iface bond0 inet manual
    bond-slaves none
    bond-mode active-backup
    bond-primary lan0
    hwaddress 02:00:5e:10:00:cc
`},
	}, {
		Name: "a bond that needs a carrier lists its ports",
		Input: `
version: 2
ethernets: {eth0: {}, eth1: {}}
bonds: {bond0: {interfaces: [eth0, eth1], dhcp4: true, parameters: {arp-interval: 100, arp-ip-targets: [192.0.2.1, 192.0.2.2]}}}`,
		Has:   []string{"iface bond0 inet dhcp\n    bond-slaves eth0 eth1\n    bond-arp-interval 100\n    bond-arp-ip-target 192.0.2.1 192.0.2.2\n"},
		Lacks: []string{"bond-master"},
	}, {
		Name:  "options that ifenslave lacks are commands",
		Input: `{version: 2, bonds: {bond0: {parameters: {mode: 802.3ad, min-links: 2}}}}`,
		Has: []string{`
    pre-up ip link add dev bond0 type bond 2>/dev/null || true
    pre-up echo 802.3ad > /sys/class/net/bond0/bonding/mode || true
    pre-up echo 2 > /sys/class/net/bond0/bonding/min_links || true
`},
		Lacks: []string{"bond-min-links"},
	}})
}

func TestBridges(t *testing.T) {
	rendertest.Run(t, eni.Render, []rendertest.Case{{
		Name: "ports go by their final names",
		Input: `
version: 2
ethernets: {port: {match: {macaddress: "02:00:5e:10:00:0a"}, set-name: lan0}}
bridges: {br0: {interfaces: [port], parameters: {stp: false, forward-delay: 0, hello-time: 1500ms, path-cost: {port: 50}}}}`,
		Has: []string{"    bridge-ports lan0\n    bridge-stp off\n    bridge-fd 0\n    bridge-hello 1.5\n    bridge-pathcost lan0 50\n"},
	}, {
		Name: "an option is read only once",
		Input: `
version: 1
config:
- {type: physical, name: eth0}
- {type: physical, name: eth1}
- type: bridge
  name: br0
  bridge_interfaces: [eth0, eth1]
  params: {bridge_portprio: [eth0 8, eth1 16], bridge_waitport: [5 eth0, 2 eth1]}`,
		Has: []string{`
    bridge-waitport 5 eth0 eth1
    post-up echo 8 > /sys/class/net/eth0/brport/priority || true
    post-up echo 16 > /sys/class/net/eth1/brport/priority || true
`},
	}, {
		Name:  "a port keeps an MTU above the bridge's",
		Input: `{version: 2, ethernets: {eth0: {mtu: 9000}}, bridges: {br0: {interfaces: [eth0], mtu: 1500}}}`,
		Has:   []string{"    mtu 1500\n    post-up ip link set dev eth0 mtu 9000 || true\n"},
	}, {
		Name:  "no ports",
		Input: `{version: 2, bridges: {br0: {}}}`,
		Has:   []string{"iface br0 inet manual\n    bridge-ports none\n"},
	}})
}

func TestVLANs(t *testing.T) {
	rendertest.Run(t, eni.Render, []rendertest.Case{{
		Name:  "ifupdown makes one that is named by its tag, and the parent's MTU has to fit",
		Input: `{version: 2, ethernets: {eth0: {}}, vlans: {eth0.210: {id: 210, link: eth0, mtu: 9000}}}`,
		Has:   []string{"iface eth0 inet manual\n    mtu 9000\n", "iface eth0.210 inet manual\n    vlan-raw-device eth0\n    vlan-id 210\n    mtu 9000\n"},
		Lacks: []string{"ip link"}, Says: []string{"eth0 gets the MTU 9000 too"},
	}, {
		Name:  "a free name needs commands",
		Input: `{version: 2, ethernets: {eth0: {}}, vlans: {storage: {id: 210, link: eth0}}}`,
		Has: []string{`
    pre-up ip link set dev eth0 up || true
    pre-up ip link add link eth0 name storage type vlan id 210 || true
    post-down ip link del dev storage 2>/dev/null || true
`},
	}, {
		Name:  "a name that ifupdown misreads is made by the parent",
		Input: `{version: 2, ethernets: {eth0: {}}, vlans: {eth0.10: {id: 10, link: eth0}, eth0.10.20: {id: 20, link: eth0.10}}}`,
		Has:   []string{"    vlan-id 10\n    post-up ip link add link eth0.10 name eth0.10.20 type vlan id 20 2>/dev/null || true\n"},
	}})
}

func TestAlpine(t *testing.T) {
	alpine := render.Options{Dialect: render.Alpine}
	rendertest.Run(t, eni.Render, []rendertest.Case{{
		Name: "a bridge on a VLAN on a bond",
		Input: `
version: 2
ethernets: {eth0: {wakeonlan: true}}
bonds: {bond0: {interfaces: [eth0], parameters: {arp-interval: 100, arp-ip-targets: [192.0.2.1, 192.0.2.2], min-links: 1}}}
vlans: {storage: {id: 210, link: bond0}}
bridges: {br0: {interfaces: [storage], dhcp4: true, mtu: 1450, parameters: {forward-delay: 4, path-cost: {storage: 50}}}}`,
		Options: alpine,
		Files: map[string]string{file: loopback + `
auto eth0
iface eth0 inet manual
    ethtool-ethernet-wol g

auto bond0
iface bond0 inet manual
    use bond
    bond-members eth0
    bond-arp-interval 100
    bond-arp-ip-target 192.0.2.1,192.0.2.2
    bond-min-links 1

auto storage
iface storage inet manual
    vlan-raw-device bond0
    vlan-id 210
    pre-up echo 0 > /proc/sys/net/ipv6/conf/storage/accept_ra || true

auto br0
iface br0 inet dhcp
    bridge-ports storage
    bridge-stp on
    mtu 1450
    pre-up echo 400 > /sys/class/net/br0/bridge/forward_delay || true
    post-up echo 50 > /sys/class/net/storage/brport/path_cost || true
`},
	}, {
		Name:    "a name that starts with vlan is not its tag",
		Input:   `{version: 2, ethernets: {eth0: {}}, vlans: {vlan-mgmt: {id: 5, link: eth0}}}`,
		Options: alpine,
		Has:     []string{"requires eth0\n", "pre-up ip link add link eth0 name vlan-mgmt type vlan id 5"},
		Lacks:   []string{"vlan-raw-device"},
	}, {
		Name: "merged stanzas have one metric and one list of servers",
		Input: `
version: 2
ethernets:
  eth0:
    addresses: [192.0.2.10/24, "2001:db8::10/64"]
    routes: [{to: default, via: 192.0.2.1, metric: 50}, {to: default, via: "2001:db8::1"}]
    nameservers: {addresses: [192.0.2.53, "2001:db8::53"]}`,
		Options: alpine,
		Has:     []string{"dns-nameservers 192.0.2.53 2001:db8::53\n", "default via 192.0.2.1 dev eth0 metric 50", "address 2001:db8::10/64\n    gateway 2001:db8::1\n"},
		Lacks:   []string{"    metric"},
	}, {
		Name:    "the gateway option is not sure to be on-link, or to come first",
		Input:   `{version: 2, ethernets: {eth0: {addresses: [192.0.2.10/24, "2001:db8::10/128"], gateway4: 192.0.2.1, gateway6: "2001:db8::1"}, eth1: {addresses: [198.51.100.10/24], gateway4: 198.51.100.1}}}`,
		Options: alpine,
		Has:     []string{"route append default via 192.0.2.1", "route append default via 198.51.100.1", "default via 2001:db8::1 dev eth0 onlink"},
		Lacks:   []string{"gateway"},
	}, {
		Name:    "DHCPv6 needs dhcpcd, and a rename eudev",
		Input:   `{version: 2, ethernets: {a: {match: {driver: e1000}, set-name: lan0, dhcp6: true, optional: true}}}`,
		Options: alpine,
		Has:     []string{"auto lan0\niface lan0 inet6 auto\n    post-up dhcpcd --ipv6only lan0 || true\n"},
		Lost:    []string{"optional"},
		Says:    []string{"mdev", "needs dhcpcd"},
	}, {
		Name:    "a route's source may still be tentative",
		Input:   `{version: 2, ethernets: {eth0: {addresses: ["2001:db8::10/64"], routes: [{to: "2001:db8:9::/48", via: "2001:db8::1", from: "2001:db8::10"}]}}}`,
		Options: alpine,
		Has:     []string{"post-up for _ in 1 2 3 4 5; do ip -6 route append 2001:db8:9::/48 via 2001:db8::1 dev eth0 src 2001:db8::10 && break; sleep 1; done || true\n"},
	}, {
		Name: "dhcpcd removes another default route from its link",
		Input: `{version: 2, ethernets: {eth0: {dhcp4: true, addresses: ["2001:db8::10/64"],
  routes: [{to: default, via: 192.0.2.1, metric: 50}, {to: default, via: 192.0.2.1, table: 7}, {to: default, via: "2001:db8::1"}]}}}`,
		Options: alpine,
		Has:     []string{"default via 192.0.2.1 dev eth0 metric 50"},
		Lost:    []string{"routes"},
	}, {
		Name:    "dhcpcd takes over SLAAC",
		Input:   `{version: 1, config: [{type: physical, name: eth0, subnets: [{type: dhcp4}, {type: ipv6_slaac}]}]}`,
		Options: alpine,
		Has:     []string{"iface eth0 inet6 auto\n"},
		Says:    []string{"may not make the address from the MAC"},
	}})
}
