package parse_test

import (
	"strings"
	"testing"

	"netrender/internal/parse"
)

const v2Head = "version: 2\n"

func TestV2(t *testing.T) {
	run(t, parse.V2, map[string]parseCase{
		"names and matches": {
			in: v2Head + `ethernets:
  enp1s0:
  uplink: {match: {macaddress: 52:54:00:AB:34:00}, dhcp4: 'no', dhcp6: "false"}
  id1: {match: {name: en*, driver: [ixgbe, i40e]}, set-name: lan, wakeonlan: yes}
  ib0: {infiniband-mode: connected}
  local: {match: {name: lo}, addresses: 192.0.2.1/32}`,
			want: `enp1s0:ethernet unnamed uplink:ethernet Match={MAC=52:54:00:ab:34:00} DHCP4=false Auto6=off
				id1:ethernet Name=lan Match={Name=en* Drivers=[ixgbe i40e]} WakeOnLAN=true
				ib0:infiniband InfiniBandMode=connected local:loopback Name=lo Addresses=[{Prefix=192.0.2.1/32}]`,
		},
		"every common key": {
			in: v2Head + `ethernets:
  e:
    macaddress: 02:00:00:00:00:0a
    mtu: "9000"
    ipv6-mtu: 1400
    optional: true
    critical: true
    activation-mode: off
    accept-ra: false
    dhcp4: true
    dhcp6: true
    dhcp-identifier: mac
    dhcp4-overrides: {use-dns: no, use-domains: route, use-hostname: no, use-mtu: no, use-ntp: no, use-routes: no,
      send-hostname: yes, hostname: h, route-metric: 0}
    dhcp6domain: yes
    addresses: [192.0.2.10/24, {192.0.2.11/24: {label: "e:1", lifetime: 0}}]
    nameservers: {search: example.net}`,
			want: `e:ethernet MAC=02:00:00:00:00:0a MTU=9000 IPv6MTU=1400 Optional=true Start=off KeepConfiguration=true
				Addresses=[{Prefix=192.0.2.10/24} {Prefix=192.0.2.11/24 Label=e:1 Netplan=[lifetime:0]}] DHCP4=true Auto6=dhcp
				AcceptRA=false DHCPIdentifier=mac DHCP4Overrides={UseDNS=false UseDomains=route UseHostname=false UseMTU=false
				UseNTP=false UseRoutes=false SendHostname=true Hostname=h RouteMetric=0} DHCP6Overrides={UseDomains=true}
				DNS={Search=[example.net]}`,
		},
		"routes and rules": {
			in: v2Head + `ethernets:
  e:
    gateway4: 192.0.2.1
    routes:
    - {to: default, via: 192.0.2.1}
    - {to: default, via: "fe80::1", on-link: true}
    - {to: 169.254.169.254, via: 0.0.0.0, scope: link}
    - {to: 10.1.2.3/8, via: 192.0.2.2, from: 192.0.2.10/24, metric: 5, mtu: 1300, table: 7, advertised-mss: 1200}
    - {to: 198.51.100.0/24, type: blackhole}
    routing-policy:
    - {from: 192.0.2.10, to: 10.1.2.3/8, table: 7, priority: 100, mark: 0x10, type-of-service: 8}`,
			want: `e:ethernet Routes=[{To=0.0.0.0/0 Via=192.0.2.1} {To=::/0 Via=fe80::1 OnLink=true} {To=169.254.169.254/32 Scope=link}
				{To=10.0.0.0/8 Via=192.0.2.2 Metric=5 MTU=1300 Table=7 Source=192.0.2.10 Netplan=[advertised-mss:1200]}
				{To=198.51.100.0/24 Type=blackhole}] Rules=[{From=192.0.2.10/32 To=10.0.0.0/8 Table=7 Priority=100 Mark=16 TOS=8}]`,
		},
		"Terraform's order, and ports by ID or by name": {
			in: `"bonds":
  "bond0":
    "interfaces": ["id0", "lan1"]
    "parameters": {"mode": "active-backup", "primary": "lan1", "gratuitious-arp": 3, "mii-monitor-interval": "1s",
      "up-delay": 2000, "learn-packet-interval": "1min", "all-slaves-active": true, "arp-ip-targets": "192.0.2.1"}
"ethernets":
  "id0": {"match": {"name": "a"}, "set-name": "lan0"}
  "id1": {"match": {"name": "b"}, "set-name": "lan1"}
"version": "2"`,
			want: `bond0:bond Ports=[id0 id1] Bond={Mode=active-backup MIIMon=1s UpDelay=2s ARPIPTargets=[192.0.2.1] Primary=id1 AllPortsActive=true
				GratuitousARP=3 LPInterval=1m0s} id0:ethernet Name=lan0 Match={Name=a} id1:ethernet Name=lan1 Match={Name=b}`,
		},
		"bridge parameters turn STP on": {
			in: v2Head + `ethernets: {a: {}, b: {}}
bridges:
  br0: {interfaces: [a, b], parameters: {path-cost: 9, port-priority: {b: 3}, aging-time: 50}}
  br1: {}`,
			want: `a:ethernet b:ethernet br0:bridge Ports=[a b] Bridge={STP=true AgeingTime=50s PathCosts=[a=9 b=9] PortPriorities=[b=3]} br1:bridge`,
		},
		"anchors and merges": {
			in: v2Head + `ethernets:
  a: &base {dhcp4: true, mtu: 1400}
  b: {<<: *base, mtu: 9000}`,
			want: `a:ethernet MTU=1400 DHCP4=true b:ethernet MTU=9000 DHCP4=true`,
		},
		"what only netplan knows": {
			in: v2Head + `renderer: networkd
openvswitch: {ports: [[p0, p1]]}
ethernets:
  renderer: NetworkManager
  a: {link-local: ipv6, emit-lldp: yes, macaddress: random}
wifis:
  wl0: {dhcp4: yes, addresses: 192.0.2.10/24, access-points: {home: {password: " pass word"}, open: }}
tunnels:
  wg0: {mode: wireguard, key: abc, peers: [{keys: {public: def}, allowed-ips: [0.0.0.0/0]}]}
bonds:
  b: {parameters: {mode: balance-slb}}
bridges:
  br0: {interfaces: [wl0, p0]}`,
			want: `a:ethernet Netplan=[emit-lldp:true link-local:[ipv6] macaddress:random renderer:NetworkManager]
				wl0:netplan NetplanSection=wifis Netplan=[access-points:{home:{password: pass word} open:{}} addresses:[192.0.2.10/24] dhcp4:yes]
				wg0:netplan NetplanSection=tunnels Netplan=[key:abc mode:wireguard peers:[{allowed-ips:[0.0.0.0/0] keys:{public:def}}]]
				b:bond Netplan=[parameters:{mode:balance-slb}] br0:bridge Ports=[wl0 p0]
				unnamed p0:netplan NetplanSection=openvswitch unnamed p1:netplan NetplanSection=openvswitch
				global Netplan=[openvswitch:{ports:[[p0 p1]]} renderer:networkd]`,
		},
		"guesses are warned of": {
			in: v2Head + `ethernets:
  a: {addresses: [192.0.2.10, "2001:db8::1"], mtu: 1400, mtu: 1500}
  b: {set-name: lan}
bonds:
  bond0: {interfaces: [c]}`,
			want: `a:ethernet MTU=1500 Addresses=[{Prefix=192.0.2.10/24} {Prefix=2001:db8::1/64}] b:ethernet Name=lan bond0:bond Ports=[c] c:ethernet`,
			problems: []string{
				"3:19 warning taking /24", "3:31 warning taking /64", "3:58 warning repeated", "4:17 warning needs a match", `6:24 warning port "c"`,
			},
		},
		"an empty condition and a missing VRF member": {
			in:       v2Head + "ethernets: {a: {match: {macaddress: '', name: en*}}}\nvrfs: {blue: {interfaces: [a, b]}}",
			want:     `unnamed a:ethernet Match={Name=en*} blue:netplan NetplanSection=vrfs Netplan=[interfaces:[a b]]`,
			problems: []string{"2:37 warning macaddress is empty", `3:31 warning "b", which is not defined`},
		},
		"unknown keys are errors at any depth": {
			in: v2Head + `ethernets:
  a: {adresses: [192.0.2.10/24], colour: red, gateway: 192.0.2.1, dhcp4:true}
  b: {routes: [{to: default, vai: 192.0.2.1}], ipv6-privcy: true}
  some-long-identifier: {match: {mac_address: "02:00:00:00:00:0a"}}
wifis:
  w: {access-points: {home: {pasword: x}}}
vlan: {}`,
			want: `a:ethernet b:ethernet`,
			problems: []string{
				`3:7 error did you mean "addresses"`, `3:34 error unknown key "colour"`, `3:47 error did you mean "gateway4"`,
				"3:67 error the space after it", `4:30 error did you mean "via"`, `4:48 error did you mean "ipv6-privacy"`,
				`5:34 error did you mean "macaddress"`, `7:30 error did you mean "password"`, `8:1 error did you mean "vlans"`,
			},
		},
		"keys on the wrong level": {
			in: v2Head + "ethernets:\n  a: {search: [x], match: {set-name: b}}\n  dhcp4: true\n  bonds: {bond0: {}}",
			problems: []string{
				`3:7 error under "nameservers"`, "3:28 error further out", "4:3 error indent it under the device", `5:3 error line it up with "ethernets"`,
			},
		},
		"bad values": {
			in: v2Head + `ethernets:
  a:
    dhcp4: maybe
    mtu: [1500]
    gateway4: "2001:db8::1"
    addresses: [192.0.2.300/24, 192.0.2.10/33, 192.0.2.10/255.0.255.0, 192.0.2.11/24]
    routes: [{to: 0.0.0.0/0, via: "2001:db8::1"}, {via: 192.0.2.1}]
    nameservers: {search: ["a\nb", "$(reboot)"]}
vlans:
  v: {id: 5000, link: a}
  a-name-that-is-too-long: {id: 5, link: a}`,
			want: `a:ethernet Addresses=[{Prefix=192.0.2.11/24}]`,
			problems: []string{
				"4:12 error true or false", "5:10 error expected a single value", "6:15 error use gateway6", "7:17 error not an IP address",
				"7:33 error prefix length", "7:48 error no gaps", "8:35 error family mismatch", "8:51 error has no to",
				"9:28 error search domain", "9:36 error search domain", "11:11 error 0 to 4094", "12:3 error too long",
			},
		},
		"a device defined twice": {
			in:       v2Head + "ethernets:\n  a: {dhcp4: true}\n  a: {mtu: 1400}\nbonds:\n  a: {}",
			want:     `a:ethernet MTU=1400`,
			problems: []string{"4:3 error first on line 3", "6:3 error defined twice"},
		},
	})
}

func TestSecretsStayOutOfMessages(t *testing.T) {
	const wifi = v2Head + "wifis:\n  w:\n    access-points:\n      home:"
	for _, in := range []string{
		wifi + " hunter2",
		wifi + " {pasword: hunter2}",
		wifi + " {password:hunter2}",
		wifi + " {password: [hunter2]}",
		wifi + " {password: hunter2, password: hunter2x}",
		wifi + " {password: *hunter2}",
		wifi + " {password: !hunter2 }",
		wifi + " {password: \"hunter2}",
		wifi + " {password hunter2}",
		v2Head + "tunnels: {wg0: {keys: [hunter2]}}",
		v1Head + "- {type: physical, name: a, wifi: {psk: hunter2}}",
		"iface wlan0 inet dhcp\n wpa-psk hunter2\n wireless-key hunter2\n pre-up iwconfig wlan0 key hunter2",
		"[PASSWORD]\n-PASS hunter2",
	} {
		problems := parse.Parse("in", []byte(in), parse.Options{}).Diagnostics
		if len(problems) == 0 {
			t.Errorf("%q: no problem was reported", in)
		}
		for _, d := range problems {
			if strings.Contains(d.Message+d.Advice+d.Setting, "hunter2") {
				t.Errorf("%q: %s", in, d)
			}
		}
	}
}
