package parse_test

import (
	"testing"

	"netrender/internal/parse"
)

const v1Head = "version: 1\nconfig:\n"

func TestV1(t *testing.T) {
	run(t, parse.V1, map[string]parseCase{
		"Proxmox": {
			in: v1Head + `
- type: physical
  name: eth0
  mac_address: '02:00:00:00:00:0a'
  subnets:
  - {type: static, address: '192.0.2.10', netmask: '255.255.255.0', gateway: '192.0.2.1'}
  - {type: static6, address: '2001:db8::10/64', gateway: '2001:db8::1'}
- {type: physical, name: eth1, subnets: [{type: dhcp4}, {type: ipv6_slaac}]}
- {type: nameserver, search: [example.net]}`,
			want: `eth0:ethernet Match={MAC=02:00:00:00:00:0a} Addresses=[{Prefix=192.0.2.10/24} {Prefix=2001:db8::10/64}]
				Routes=[{To=0.0.0.0/0 Via=192.0.2.1} {To=::/0 Via=2001:db8::1}]
				eth1:ethernet DHCP4=true Auto6=slaac global DNS={Search=[example.net]}`,
		},
		"MAAS and LXD keys that carry no setting": {
			in: v1Head + `
- {type: physical, id: eno1, name: eno1, mtu: 0, accept_ra: false, subnets: [{type: manual}]}
- {type: physical, name: eno2, mtu: null, subnets: [{type: dhcp, ipv4: true, control: auto}]}`,
			want: `eno1:ethernet AcceptRA=false eno2:ethernet DHCP4=true`,
		},
		"MACs as people write them": {
			in: v1Head + `
- {type: physical, name: a, mac_address: 52:54:00:12:34:00}
- {type: physical, name: b, mac_address: 52-54-00-AB-CD-EF}
- {type: physical, name: c, mac_address: 01:00:00:00:00:01, params: {driver: virtio_net}}`,
			want: `a:ethernet Match={MAC=52:54:00:12:34:00} b:ethernet Match={MAC=52:54:00:ab:cd:ef}
				c:ethernet Match={MAC=01:00:00:00:00:01 Drivers=[virtio_net]}`,
		},
		"a subnet's metric": {
			in: v1Head + `
- type: physical
  name: eth0
  subnets:
  - {type: dhcp, metric: 200}
  - type: static
    address: 192.0.2.10/255.255.255.0
    gateway: 192.0.2.1/24
    metric: 100
    routes:
    - {network: 10.1.2.3, netmask: 8, gateway: 192.0.2.2}
    - {destination: 172.16.0.0/12, gateway: 0.0.0.0, metric: 0}
- {type: route, destination: default, gateway: '2001:db8::1', metric: 3}`,
			want: `eth0:ethernet Addresses=[{Prefix=192.0.2.10/24}] DHCP4=true DHCP4Overrides={RouteMetric=200}
				Routes=[{To=0.0.0.0/0 Via=192.0.2.1 Metric=100} {To=10.0.0.0/8 Via=192.0.2.2 Metric=100} {To=172.16.0.0/12 Metric=0}]
				global Routes=[{To=::/0 Via=2001:db8::1 Metric=3}]`,
		},
		"a bare :: is the default route, not a /64": {
			in:   v1Head + `- {type: physical, name: e, subnets: [{type: ipv6_dhcpv6-stateful, routes: [{network: '::', gateway: 'fe80::1%e'}]}]}`,
			want: `e:ethernet Auto6=stateful Routes=[{To=::/0 Via=fe80::1}]`,
		},
		"DNS bound to a link defined later": {
			in: v1Head + `
- {type: nameserver, interface: eth0, address: 192.0.2.53, search: a.example b.example}
- {type: physical, name: eth0, subnets: [{type: dhcp4, dns_nameservers: [192.0.2.54, 192.0.2.53]}]}`,
			want: `eth0:ethernet DHCP4=true DNS={Servers=[192.0.2.54 192.0.2.53] Search=[a.example b.example]}`,
		},
		"every bond option, in every spelling": {
			in: v1Head + `
- {type: physical, name: a}
- type: bond
  name: bond0
  mac_address: 02:00:00:00:00:0b
  bond_interfaces: a
  params: {bond-mode: 4, bond-xmit-hash-policy: layer3+4, bond_miimon: '100', updelay: 200, bond-downdelay: 300,
    peer_notif_delay: 400, use_carrier: 1, arp_interval: 0, arp_ip_target: '192.0.2.1,192.0.2.2', arp_validate: false,
    arp_all_targets: all, primary: a, active_slave: a, primary_reselect: better, fail_over_mac: 2, all_slaves_active: 0,
    num_grat_arp: 5, num_unsol_na: 5, resend_igmp: 2, lacp_rate: 1, ad_select: count, ad_actor_sys_prio: 7,
    ad_actor_system: '02:00:00:00:00:0c', ad_user_port_key: 8, min_links: 1, packets_per_slave: 9, lp_interval: 3,
    tlb_dynamic_lb: 0, queue_id: 'a:2', slaves: none}`,
			want: `a:ethernet bond0:bond MAC=02:00:00:00:00:0b Ports=[a] Bond={Mode=802.3ad XmitHashPolicy=layer3+4 MIIMon=100ms
				UpDelay=200ms DownDelay=300ms PeerNotifDelay=400ms UseCarrier=true ARPInterval=0s ARPIPTargets=[192.0.2.1 192.0.2.2]
				ARPValidate=none ARPAllTargets=all Primary=a ActivePort=a PrimaryReselect=better FailOverMAC=follow
				AllPortsActive=false GratuitousARP=5 ResendIGMP=2 LACPRate=fast ADSelect=count ADActorSysPrio=7
				ADActorSystem=02:00:00:00:00:0c ADUserPortKey=8 MinLinks=1 PacketsPerPort=9 LPInterval=3s TLBDynamicLB=false QueueIDs=[a=2]}`,
		},
		"every bridge option": {
			in: v1Head + `
- {type: physical, name: a}
- type: bridge
  name: br0
  params: {bridge_ports: [a], bridge_stp: 'off', bridge_bridgeprio: 22, bridge_ageing: 250, bridge_fd: 0.5, bridge_hello: 1,
    bridge_maxage: 10, bridge_gcint: 2, bridge_maxwait: 0, bridge_hw: '02:00:00:00:00:0b',
    bridge_pathcost: [a 50], bridge_portprio: a 28, bridge_waitport: [5 a]}`,
			want: `a:ethernet br0:bridge MAC=02:00:00:00:00:0b Ports=[a] Bridge={STP=false Priority=22 AgeingTime=4m10s
				ForwardDelay=500ms HelloTime=1s MaxAge=10s PathCosts=[a=50] PortPriorities=[a=28] GCInterval=2s MaxWait=0s WaitPorts=[a=5s]}`,
		},
		"InfiniBand, loopback and a freely named VLAN": {
			in: v1Head + `
- {type: infiniband, name: ib0, mac_address: 'a0:00:02:20:fe:80:00:00:00:00:00:00:02:00:00:03:00:00:00:01'}
- {type: loopback, name: lo, subnets: [{type: loopback}]}
- {type: vlan, name: storage, vlan_link: eth0, vlan_id: '7', subnets: [{type: dhcp6, control: manual, mtu: 1400}]}`,
			want: `ib0:infiniband Match={MAC=a0:00:02:20:fe:80:00:00:00:00:00:00:02:00:00:03:00:00:00:01} lo:loopback
				storage:vlan IPv6MTU=1400 Start=manual VLAN={Tag=7 Parent=eth0} Auto6=dhcp eth0:ethernet`,
			problems: []string{`6:42 warning parent "eth0" of "storage" is not defined`},
		},
		"a NIC with only a MAC": {
			in:       v1Head + `- {type: physical, mac_address: '02:00:00:00:00:0a'}`,
			opts:     nics(t, "ens3", "02:00:00:00:00:0A"),
			want:     `ens3:ethernet Match={MAC=02:00:00:00:00:0a}`,
			problems: []string{"3:3 warning has no name"},
		},
		"what the model cannot hold is reported with its value": {
			in: v1Head + `- type: physical
  name: eth0
  mtu: 1400
  ipv4_conf: {forwarding: 1}
  subnets:
  - {type: static, address: 192.0.2.10, mtu: 9000, metric: 5}
  - {type: dhcp4, control: manual, address: 192.0.2.11/24}`,
			want: `eth0:ethernet MTU=9000 Addresses=[{Prefix=192.0.2.10/24}] DHCP4=true`,
			problems: []string{
				"5:8 warning mtu: 1400 is ignored", "6:3 warning ipv4_conf: {forwarding: 1}", "8:29 warning taking /24",
				"8:52 warning metric: 5", "9:28 warning control: manual", "9:36 warning address: 192.0.2.11/24",
			},
		},
		"every mistake is reported once, and the rest is usable": {
			in: v1Head + `- {type: physical, name: a, mac_address: 'xx:00'}
- {type: phyiscal, name: b}
- {type: vlan, name: a.5, vlan_link: a, vlan_id: 5}
- {type: vlan, name: b.5, vlan_link: b, vlanid: 5}
- {type: bond, name: bond0, bond_interfaces: [b], params: {bond-miimom: 1}}
- type: physical
  name: c
  subnets:
  - {type: static, adress: 192.0.2.10/24}
  - {type: dhcp4, routes: [{network: 10.0.0.0/8, gateway: 192.0.2.01}]}
- {type: nameserver, interface: d, address: 192.0.2.53}`,
			want: `bond0:bond c:ethernet DHCP4=true`,
			problems: []string{
				"3:42 error not a MAC", `4:10 error did you mean "physical"`, `6:41 error did you mean "vlan_id"`,
				`7:60 error did you mean "bond-miimon"`, `11:20 error did you mean "address"`, "12:59 error leading zeros",
				`13:33 error "d", which is not defined`,
			},
		},
	})
}
