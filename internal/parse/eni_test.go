package parse_test

import (
	"testing"

	"netrender/internal/parse"
)

func TestENI(t *testing.T) {
	run(t, parse.ENI, map[string]parseCase{
		"Proxmox": {
			in: `
auto lo
iface lo inet loopback
        dns_nameservers 192.0.2.53 192.0.2.54
        dns_search example.net
auto eth0
iface eth0 inet static
        address 192.0.2.10
        netmask 255.255.255.0
        gateway 192.0.2.1
iface eth0 inet6 static
        address 2001:db8::10
        netmask 64
        gateway 2001:db8::1`,
			want: `lo:loopback eth0:ethernet Addresses=[{Prefix=192.0.2.10/24} {Prefix=2001:db8::10/64}]
				Routes=[{To=0.0.0.0/0 Via=192.0.2.1} {To=::/0 Via=2001:db8::1}]
				global DNS={Servers=[192.0.2.53 192.0.2.54] Search=[example.net]}`,
		},
		"methods, aliases and starts": {
			in: `
# A comment.
allow-hotplug eth0
iface eth0 inet dhcp
	hwaddress ether 02:00:00:00:00:0A
	metric 50
	hostname h
	mtu 1400 # for the tunnel
iface eth0 inet6 auto
	dhcp 1
	accept_ra 2
auto eth1 \
     eth1:1
iface eth1 inet manual
iface eth1:1 inet static
	address 192.0.2.10/24
	broadcast 192.0.2.255
iface eth2 inet6 dhcp`,
			want: `eth0:ethernet Match={MAC=02:00:00:00:00:0a} MTU=1400 Start=hotplug DHCP4=true Auto6=stateless AcceptRA=true
				DHCP4Overrides={Hostname=h RouteMetric=50}
				eth1:ethernet Addresses=[{Prefix=192.0.2.10/24 Broadcast=192.0.2.255 Label=eth1:1}] eth2:ethernet Start=manual Auto6=dhcp`,
		},
		"a bridge on a VLAN on a bond starts them all": {
			in: `
iface eth0 inet manual
	bond-master bond0
	bond-mode 4
iface bond0 inet manual
	bond-slaves none
	bond_mode 4
iface bond0.7 inet manual
auto br0 vlan8
iface vlan8 inet manual
	vlan-raw-device bond0
iface br0 inet dhcp
	bridge_ports bond0.7
	bridge_stp off
	bridge_pathcost bond0.7 5`,
			want: `eth0:ethernet bond0:bond Ports=[eth0] Bond={Mode=802.3ad} bond0.7:vlan VLAN={Tag=7 Parent=bond0}
				vlan8:vlan VLAN={Tag=8 Parent=bond0} br0:bridge Ports=[bond0.7] Bridge={STP=false PathCosts=[bond0.7=5]} DHCP4=true`,
		},
		"a bond's options on its ports": {
			in: `
auto eth0 eth1 bond0
iface eth0 inet manual
	bond-master bond0
	bond-primary eth0 eth1
	bond-mode 1
iface eth1 inet manual
	bond-master bond0
	bond-primary eth0 eth1
	bond-miimon 50
iface bond0 inet dhcp
	bond-slaves none
	bond-mode active-backup
	bond-miimon 100`,
			want:     `eth0:ethernet eth1:ethernet bond0:bond Ports=[eth0 eth1] Bond={Mode=active-backup MIIMon=100ms Primary=eth0} DHCP4=true`,
			problems: []string{"9:2 warning bond0 already has the value 100"},
		},
		"commands": {
			in: `
auto eth0
iface eth0 inet manual
	post-up route add -net 10.0.0.0 netmask 255.0.0.0 gw 192.0.2.1 metric 3 || true
	pre-down route del -net 10.0.0.0 netmask 255.0.0.0 gw 192.0.2.1 metric 3 || true
	up /sbin/ip -6 route add default via fe80::1 dev $IFACE onlink
	up ip addr add 192.0.2.11/24 dev eth0
	up ip route add 10.1.0.0/16 dev eth1
	up ip route add 10.2.0.0/16 via 192.0.2.1; reboot
	up ethtool -K eth0 tso off`,
			want:     `eth0:ethernet Addresses=[{Prefix=192.0.2.11/24}] Routes=[{To=10.0.0.0/8 Via=192.0.2.1 Metric=3} {To=::/0 Via=fe80::1 OnLink=true}]`,
			problems: []string{"7:2 warning 10.1.0.0/16", "8:2 warning 10.2.0.0/16", "9:2 warning ethtool"},
		},
		"routing policy": {
			in: `
auto eth0
iface eth0 inet manual
	post-up ip rule add from 192.0.2.10 lookup 5 pref 300 || true
	pre-down ip rule del from 192.0.2.10 lookup 5 pref 300 2>/dev/null || true
	up ip -6 rule add from all fwmark 0x10 table main
	up ip rule add from 192.0.2.11 table uplink
	up ip rule add iif eth1 table 5
	up ip rule add not from 192.0.2.12 table 5`,
			want:     `eth0:ethernet Rules=[{From=192.0.2.10/32 Table=5 Priority=300} {From=::/0 Table=254 Mark=16}]`,
			problems: []string{"6:2 warning uplink", "7:2 warning iif", "8:2 warning not from"},
		},
		"ifupdown-ng": {
			in:   "auto eth0\niface eth0\n use dhcp\n address 192.0.2.10/24\n address 2001:db8::10/64",
			want: `eth0:ethernet Addresses=[{Prefix=192.0.2.10/24} {Prefix=2001:db8::10/64}] DHCP4=true`,
		},
		"nothing starts": {
			in:       "source /etc/network/interfaces.d/*\niface eth0 inet dhcp",
			want:     `eth0:ethernet Start=manual DHCP4=true`,
			problems: []string{"1:1 warning other files are not read", `2:7 warning "auto eth0"`},
		},
		"mistakes": {
			in: `
auto eth0 eth1
iface eth0 inet static
  adress 192.0.2.10/24
  wireless-essid home
iface eth1 inet dchp
iface eth2 inet
  mtu 1400`,
			want: `eth0:ethernet eth1:ethernet`,
			problems: []string{
				`3:3 error did you mean "address"`, "4:3 warning wireless-essid: home", `5:17 error did you mean "dhcp"`, "6:1 error incomplete",
			},
		},
	})
}
