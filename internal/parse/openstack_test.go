package parse_test

import (
	"testing"

	"netrender/internal/parse"
)

const (
	macA = "02:00:00:00:00:0a"
	macB = "02:00:00:00:00:0b"

	linkA = `{"id": "tapA", "vif_id": "1", "type": "ovs", "mtu": null, "ethernet_mac_address": "02:00:00:00:00:0A"}`
	linkB = `{"id": "tapB", "type": "phy", "ethernet_mac_address": "` + macB + `"}`
)

func TestOpenStack(t *testing.T) {
	const infiniBand = "a0:00:02:20:fe:80:00:00:00:00:00:00:02:00:00:03:00:00:00:0a"
	run(t, parse.OpenStack, map[string]parseCase{
		"Nova": {
			in: `{"links": [` + linkA + `], "networks": [
				{"id": "n0", "link": "tapA", "type": "ipv4", "network_id": "x", "ip_address": "192.0.2.10", "netmask": "255.255.255.0",
				 "routes": [{"network": "0.0.0.0", "netmask": "0.0.0.0", "gateway": "192.0.2.1"}],
				 "services": [{"type": "dns", "address": "192.0.2.53"}]},
				{"id": "n1", "link": "tapA", "type": "ipv6", "ip_address": "2001:db8::10", "netmask": "ffff:ffff:ffff:ffff::",
				 "routes": [{"network": "::", "netmask": "::", "gateway": "2001:db8::1"}]}],
				"services": [{"type": "DNS", "address": "192.0.2.53"}]}`,
			want: `unnamed eth0:ethernet Match={MAC=` + macA + `} Addresses=[{Prefix=192.0.2.10/24} {Prefix=2001:db8::10/64}] AcceptRA=false
				Routes=[{To=0.0.0.0/0 Via=192.0.2.1} {To=::/0 Via=2001:db8::1}] DNS={Servers=[192.0.2.53]} global DNS={Servers=[192.0.2.53]}`,
		},
		"the address of a dynamic network is not pinned": {
			in: `{"links": [` + linkA + `,` + linkB + `], "networks": [
				{"link": "tapA", "type": "ipv6_dhcpv6-stateful", "ip_address": "2001:db8::10", "netmask": "ffff:ffff:ffff:ffff::"},
				{"link": "tapB", "type": "ipv6_slaac", "ip_address": "2001:db8:1::10"},
				{"link": "tapB", "type": "ipv6", "ip_address": "2001:db8:2::10/64"}]}`,
			want: `unnamed nic0:ethernet Match={MAC=` + macA + `} Auto6=stateful AcceptRA=true
				unnamed nic1:ethernet Match={MAC=` + macB + `} Addresses=[{Prefix=2001:db8:2::10/64}] Auto6=slaac`,
		},
		"Ironic": {
			in: `{"links": [
				{"id": "v", "type": "vlan", "vlan_link": "pg", "vlan_id": 7, "vlan_mac_address": "` + macA + `"},
				{"id": "pg", "type": "bond", "ethernet_mac_address": "` + macA + `", "bond_links": ["tapA", "tapB"],
				 "bond_mode": "4", "bond_miimon": 100, "bond_primary": "tapB"}, ` + linkA + `,` + linkB + `]}`,
			opts: nics(t, "eno1", macA, "eno2", macB),
			want: `bond0.7:vlan MAC=` + macA + ` VLAN={Tag=7 Parent=bond0}
				bond0:bond MAC=` + macA + ` Ports=[eno1 eno2] Bond={Mode=802.3ad MIIMon=100ms Primary=eno2}
				eno1:ethernet Match={MAC=` + macA + `} eno2:ethernet Match={MAC=` + macB + `}`,
		},
		"Metal3": {
			in: `
links:
- {id: p, name: enp1s0, type: phy}
- {id: v, name: storage, type: vlan, vlan_link: p, vlan_id: 7}
networks:
- id: n
  link: v
  type: ipv4_dhcp
  routes: [{network: 10.0.0.0, netmask: 255.0.0.0, gateway: "", services: [{type: dns, address: 192.0.2.53}]}]
services: []`,
			want: `enp1s0:ethernet storage:vlan VLAN={Tag=7 Parent=enp1s0} DHCP4=true Routes=[{To=10.0.0.0/8}] DNS={Servers=[192.0.2.53]}`,
		},
		"a made-up name fits the kernel's limit": {
			in:       `{"links": [` + linkA + ",\n" + `{"id": "v", "type": "vlan", "vlan_link": "tapA", "vlan_id": 2100}]}`,
			opts:     nics(t, "enp175s0f1np1", macA),
			want:     `enp175s0f1np1:ethernet Match={MAC=` + macA + `} vlan2100:vlan VLAN={Tag=2100 Parent=enp175s0f1np1}`,
			problems: []string{"2:1 note vlan2100"},
		},
		"made-up IDs avoid real names": {
			in:   `{"links": [` + linkA + `,` + linkB + `]}`,
			opts: nics(t, "nic0", macB),
			want: `unnamed nic1:ethernet Match={MAC=` + macA + `} nic0:ethernet Match={MAC=` + macB + `}`,
		},
		"InfiniBand by its short address": {
			in:   `{"links": [` + linkA + `]}`,
			opts: nics(t, "ib0", infiniBand),
			want: `ib0:infiniband Match={MAC=` + infiniBand + `}`,
		},
		"mistakes": {
			in: `{"links": [` + linkA + `,
{"id": "b", "type": "bonds", "bond_links": []},
{"id": "b", "type": "bond", "bond_links": []}],
"networks": [
{"id": "n0", "link": "tapA", "type": "ipv4"},
{"id": "n1", "link": "tapZ", "type": "ipv4_dhcp"}],
"services": [
{"type": "ntp", "address": "192.0.2.123"}]}`,
			want: `unnamed eth0:ethernet Match={MAC=` + macA + `} bond0:bond`,
			problems: []string{
				`2:21 error did you mean "bond"`, "3:8 error defined twice", `5:1 error network "n0" has no ip_address`,
				`6:22 error link "tapZ", which is not defined`, "8:1 warning 192.0.2.123",
			},
		},
		"VLANs on each other": {
			in: `{"links": [{"id": "a", "name": "a", "type": "vlan", "vlan_link": "b", "vlan_id": 1},
{"id": "b", "type": "vlan", "vlan_link": "a", "vlan_id": 2}]}`,
			problems: []string{"2:42 error cycle"},
		},
	})
}
