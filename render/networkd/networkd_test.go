package networkd_test

import (
	"testing"

	"netrender/internal/rendertest"
	"netrender/model"
	"netrender/render"
	"netrender/render/networkd"
)

func TestMatching(t *testing.T) {
	rendertest.Run(t, networkd.Render, []rendertest.Case{{
		Name:  "a rename needs no agent",
		Input: `{version: 1, config: [{type: physical, name: lan0, mac_address: 52:54:00:21:43:07, subnets: [{type: dhcp4}]}]}`,
		Files: map[string]string{
			"etc/systemd/network/10-cloud-init-lan0.link": `
[Match]
MACAddress=52:54:00:21:43:07
Type=!bond bridge vlan

[Link]
Name=lan0
`,
			"etc/systemd/network/10-cloud-init-lan0.network": `
[Match]
Name=lan0
MACAddress=52:54:00:21:43:07

[Network]
DHCP=ipv4
`,
			".netdev": "",
		},
	}, {
		Name:    "an ID is no name, and a VLAN that inherits the MAC is kept out",
		Input:   `{version: 2, ethernets: {uplink: {match: {macaddress: "02:00:5E:10:00:0A"}}}, vlans: {v5: {id: 5, link: uplink}}}`,
		Options: render.Options{NICs: []model.NIC{rendertest.NIC("eth0", "02:00:5e:10:00:0a")}},
		Files: map[string]string{".link": "", "uplink.network": `
[Match]
MACAddress=02:00:5e:10:00:0a
Type=!bond bridge vlan

[Network]
DHCP=no
VLAN=v5
ConfigureWithoutCarrier=yes
`},
	}, {
		Name:  "drivers and patterns",
		Input: `{version: 2, ethernets: {a: {match: {driver: [virtio_net, "e1000*"]}}, b: {match: {name: "en*"}}}}`,
		Has:   []string{"[Match]\nDriver=virtio_net e1000*\nType=", "[Match]\nName=en*\nType="},
	}, {
		Name:  "a catch-all does not take a NIC that has settings of its own",
		Input: `{version: 2, ethernets: {all: {match: {name: "en*"}, dhcp4: true}, ens3: {addresses: [192.0.2.10/24]}}}`,
		Has:   []string{"/10-cloud-init-ens3.network", "/11-cloud-init-all.network"},
	}, {
		Name:  "a NIC whose MAC is set is matched by its permanent one",
		Input: `{version: 2, ethernets: {a: {match: {macaddress: "02:00:5e:10:00:0a"}, macaddress: "02:00:5e:10:00:0b"}}}`,
		Has:   []string{"[Match]\nPermanentMACAddress=02:00:5e:10:00:0a\n", "[Link]\nMACAddress=02:00:5e:10:00:0b\n"},
	}, {
		Name:  "a rename finds a predictable name by its property",
		Input: `{version: 2, ethernets: {a: {match: {name: ens3}, set-name: lan0}, b: {match: {name: eth1}, set-name: lan1}}}`,
		Has:   []string{"lan0.link\n[Match]\nProperty=ID_NET_NAME_SLOT=ens3\n", "lan1.link\n[Match]\nOriginalName=eth1\n", "lan0.network\n[Match]\nName=lan0\n\n"},
	}, {
		Name:  "a link with no address is not left waiting for a router",
		Input: `{version: 2, ethernets: {eth0: {}}}`,
		Has:   []string{"[Network]\nDHCP=no\nConfigureWithoutCarrier=yes\n"},
	}, {
		Name:  "wake-on-LAN leaves the NIC its predictable name",
		Input: `{version: 2, ethernets: {enp1s0: {wakeonlan: true}}}`,
		Files: map[string]string{"enp1s0.link": `
[Match]
Property=ID_NET_NAME_PATH=enp1s0
Property=!ID_NET_NAME_ONBOARD=?*
Property=!ID_NET_NAME_SLOT=?*
Type=!bond bridge vlan

[Link]
NamePolicy=keep kernel database onboard slot path
WakeOnLan=magic
`},
	}})
}

func TestLinks(t *testing.T) {
	rendertest.Run(t, networkd.Render, []rendertest.Case{{
		Name: "OpenStack's VLAN on a bond of nameless NICs",
		Input: `{
"links": [
  {"id": "p0", "type": "phy", "ethernet_mac_address": "02:00:5e:10:01:01"},
  {"id": "p1", "type": "phy", "ethernet_mac_address": "02:00:5e:10:01:02"},
  {"id": "b", "type": "bond", "ethernet_mac_address": "02:00:5e:10:01:01", "bond_links": ["p0", "p1"], "mtu": 9000,
   "bond_mode": "4", "bond_miimon": 50, "bond_xmit_hash_policy": "layer2+3"},
  {"id": "v", "type": "vlan", "vlan_link": "b", "vlan_id": 30, "vlan_mac_address": "02:00:5e:10:01:03"}],
"networks": [{"id": "n", "link": "v", "type": "ipv4_dhcp"}]}`,
		Files: map[string]string{
			"nic1.network": "[Match]\nPermanentMACAddress=02:00:5e:10:01:02\nType=!bond bridge vlan\n\n[Network]\nDHCP=no\nBond=bond0\n",
			"bond0.netdev": `
[NetDev]
Name=bond0
Kind=bond
MACAddress=02:00:5e:10:01:01
MTUBytes=9000

[Bond]
Mode=802.3ad
TransmitHashPolicy=layer2+3
MIIMonitorSec=50ms
`,
			"bond0.30.netdev": "[NetDev]\nName=bond0.30\nKind=vlan\nMACAddress=02:00:5e:10:01:03\n\n[VLAN]\nId=30\n",
		},
		Has: []string{"DHCP=no\nVLAN=bond0.30\n"},
	}, {
		Name: "failover options, with the primary on its port",
		Input: `
version: 2
ethernets: {eth0: {}, eth1: {}}
bonds:
  bond0:
    interfaces: [eth0, eth1]
    parameters: {mode: active-backup, primary: eth1, primary-reselect-policy: failure, fail-over-mac-policy: follow,
      arp-interval: 2s, arp-ip-targets: [192.0.2.1, 192.0.2.2], learn-packet-interval: 3, all-members-active: true}`,
		Files: map[string]string{
			"eth0.network": "[Match]\nName=eth0\n\n[Network]\nDHCP=no\nBond=bond0\n",
			"eth1.network": "[Match]\nName=eth1\n\n[Network]\nDHCP=no\nBond=bond0\nPrimarySlave=yes\n",
		},
		Has: []string{`
ARPIntervalSec=2000ms
ARPIPTargets=192.0.2.1 192.0.2.2
PrimaryReselectPolicy=failure
FailOverMACPolicy=follow
AllSlavesActive=yes
LearnPacketIntervalSec=3
`},
	}, {
		Name: "options for which the kernel or networkd would refuse the bond",
		Input: `
version: 2
bonds:
  bond0: {parameters: {mii-monitor-interval: 100, arp-interval: 100, arp-validate: all}}
  bond1: {parameters: {up-delay: 200, transmit-hash-policy: vlan+srcmac}}
  bond2: {parameters: {mode: 802.3ad, down-delay: 200}}`,
		Has:   []string{"MIIMonitorSec=100ms\n", "DownDelaySec=200ms\n"},
		Lacks: []string{"ARP", "UpDelay", "srcmac"},
		Lost:  []string{"bond.arp_interval", "bond.arp_validate", "bond.updelay", "bond.xmit_hash_policy"},
	}, {
		Name: "a bridge with a renamed port",
		Input: `
version: 2
ethernets: {port: {match: {macaddress: "02:00:5e:10:00:0a"}, set-name: lan0}}
bridges: {br0: {interfaces: [port], parameters: {stp: false, forward-delay: 0, hello-time: 1500ms, path-cost: {port: 50}, port-priority: {port: 0}}}}`,
		Files: map[string]string{"br0.netdev": "[NetDev]\nName=br0\nKind=bridge\n\n[Bridge]\nSTP=no\nForwardDelaySec=0\nHelloTimeSec=1500ms\n"},
		Has:   []string{"Name=lan0\nMACAddress=02:00:5e:10:00:0a\n\n[Network]\nDHCP=no\nBridge=br0\n\n[Bridge]\nCost=50\nPriority=0\n"},
	}, {
		Name:  "a bridge without ports is configured without a carrier",
		Input: `{version: 2, bridges: {br0: {addresses: [192.0.2.1/24], parameters: {priority: 0}}}}`,
		Has:   []string{"ConfigureWithoutCarrier=yes\n"},
		Lost:  []string{"bridge.priority"},
	}, {
		Name:  "carrier comes after the MTU for IPv6, and resets it",
		Input: `{version: 2, ethernets: {eth0: {ipv6-mtu: 1280, dhcp6: true}, eth1: {mtu: 1400, ipv6-mtu: 1400}}}`,
		Has:   []string{"IPv6MTUBytes=1280\n"},
		Lost:  []string{"ipv6-mtu"},
	}, {
		Name:  "ports cannot have all IP settings",
		Input: `{version: 2, ethernets: {eth0: {dhcp4: true}, eth1: {dhcp4: true, dhcp6: true}}, bonds: {bond0: {interfaces: [eth0]}}, bridges: {br0: {interfaces: [eth1]}}}`,
		Lost:  []string{"dhcp4", "dhcp6"},
	}, {
		Name:  "starting and stopping",
		Input: `{version: 2, ethernets: {eth0: {activation-mode: manual, optional: true, critical: true}, ib0: {activation-mode: "off", infiniband-mode: connected}}}`,
		Has:   []string{"RequiredForOnline=no\nActivationPolicy=manual\n", "KeepConfiguration=yes\n", "ActivationPolicy=always-down\n", "[IPoIB]\nMode=connected\n"},
		Lost:  []string{"infiniband-mode"},
	}, {
		Name:  "an MTU too small for IPv6 is kept from being raised",
		Input: `{version: 2, ethernets: {eth0: {mtu: 576}}}`,
		Has:   []string{"MTUBytes=576\n", "LinkLocalAddressing=no\n"},
	}})
}

func TestIP(t *testing.T) {
	rendertest.Run(t, networkd.Render, []rendertest.Case{{
		Name: "a section for each address, route and rule",
		Input: `
version: 2
ethernets:
  eth0:
    dhcp4: "no"
    accept-ra: false
    addresses: [192.0.2.10/32, "2001:db8::10/64"]
    routes:
    - {to: default, via: 198.51.100.1, table: 120, metric: 0}
    - {to: "::/0", via: "fe80::1", mtu: 1400, from: "2001:db8::10"}
    - {to: 203.0.113.0/25, scope: link}
    - {to: 203.0.113.128/25, type: blackhole}
    routing-policy: [{from: 192.0.2.10, table: 120, priority: 300, mark: 7}]`,
		Files: map[string]string{"eth0.network": `
[Match]
Name=eth0

[Network]
DHCP=no
IPv6AcceptRA=no

[Address]
Address=192.0.2.10/32

[Address]
Address=2001:db8::10/64

[Route]
Destination=203.0.113.0/25
Scope=link

[Route]
Destination=203.0.113.128/25
Type=blackhole

[Route]
Gateway=198.51.100.1
GatewayOnLink=yes
Metric=0
Table=120

[Route]
Gateway=fe80::1
MTUBytes=1400
PreferredSource=2001:db8::10

[RoutingPolicyRule]
From=192.0.2.10
Table=120
Priority=300
FirewallMark=7
`},
	}, {
		Name: "the machine's DNS follows each link's own, and its route goes on one link",
		Input: `
version: 1
config:
- {type: physical, name: eth0, subnets: [{type: dhcp4}]}
- {type: physical, name: eth1, subnets: [{type: static, address: 192.0.2.10/24, dns_nameservers: [192.0.2.53]}]}
- {type: nameserver, address: [198.51.100.53], search: [corp.example]}
- {type: route, destination: 203.0.113.0/24, gateway: 192.0.2.254}`,
		Files: map[string]string{"eth0.network": "[Match]\nName=eth0\n\n[Network]\nDHCP=ipv4\nDNS=198.51.100.53\nDomains=corp.example\n"},
		Has:   []string{"DNS=192.0.2.53 198.51.100.53\n", "[Route]\nDestination=203.0.113.0/24\nGateway=192.0.2.254\n"},
	}, {
		Name: "IPv6's route overrides apply to advertisements",
		Input: `
version: 2
ethernets:
  eth0:
    dhcp4: true
    dhcp6: true
    dhcp-identifier: mac
    dhcp4-overrides: {use-routes: false, use-dns: false, use-domains: route, route-metric: 250}
    dhcp6-overrides: {use-routes: false, use-ntp: false, route-metric: 300}`,
		Has: []string{`DHCP=yes

[DHCPv4]
ClientIdentifier=mac
UseDNS=no
UseDomains=route
UseRoutes=no
RouteMetric=250

[DHCPv6]
UseNTP=no

[IPv6AcceptRA]
UseGateway=no
UseRoutePrefix=no
RouteMetric=300
`},
	}, {
		Name: "the ways to configure IPv6",
		Input: `
version: 1
config:
- {type: physical, name: eth0, subnets: [{type: ipv6_slaac}]}
- {type: physical, name: eth1, subnets: [{type: ipv6_dhcpv6-stateless}]}
- {type: physical, name: eth2, subnets: [{type: ipv6_dhcpv6-stateful}]}
- {type: physical, name: eth3, accept-ra: false, subnets: [{type: dhcp6}]}`,
		Has: []string{
			"eth0\n\n[Network]\nDHCP=no\nIPv6AcceptRA=yes\n\n[IPv6AcceptRA]\nDHCPv6Client=no\n",
			"eth1\n\n[Network]\nDHCP=no\nIPv6AcceptRA=yes\n\n[DHCPv6]\nUseAddress=no\n",
			"eth2\n\n[Network]\nDHCP=ipv6\nIPv6AcceptRA=yes\n\n[IPv6AcceptRA]\nDHCPv6Client=always\n",
			"eth3\n\n[Network]\nDHCP=ipv6\nIPv6AcceptRA=no\n\n[DHCPv6]\nWithoutRA=solicit\n",
		},
	}})
}
