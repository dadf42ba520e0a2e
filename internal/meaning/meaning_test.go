package meaning

import (
	"slices"
	"testing"
)

func TestOf(t *testing.T) {
	tests := []struct{ name, text, same, different string }{
		{
			"etc/netplan/50.yaml",
			"# one\nnetwork:\n  ethernets:\n    e: {dhcp4: yes, gateway4: 192.0.2.1, nameservers: {addresses: [1.1.1.1, 2.2.2.2]}}",
			"network: {ethernets: {e: {nameservers: {addresses: [1.1.1.1, 2.2.2.2]}, routes: [{to: 0.0.0.0/0, via: 192.0.2.1}], dhcp4: 'true'}}}",
			"network:\n  ethernets:\n    e: {dhcp4: yes, gateway4: 192.0.2.1, nameservers: {addresses: [2.2.2.2, 1.1.1.1]}}",
		},
		{"etc/resolv.conf", "; a\nnameserver 192.0.2.1\nsearch a b", "search  a b\nnameserver 192.0.2.1", "nameserver 192.0.2.1\nsearch b a"},
		{
			"etc/systemd/network/10.network",
			"[Network]\nAddress=2001:DB8:0::1/64\nGateway=2001:db8::ff\nDNS=a\nDNS=b",
			"[Address]\nAddress=2001:db8::1/64\n[Network]\nDNS=a b\n[Route]\nDestination=::/0\nGateway=2001:db8::ff",
			"[Address]\nAddress=2001:db8::1/64\n[Network]\nDNS=a b\n[Route]\nGateway=2001:db8::ff\nMetric=5",
		},
		{
			"a.nmconnection",
			"[ipv4]\naddress1=192.0.2.10/24,192.0.2.1\n[ethernet]\nmac-address=02:00:5E:10:00:0A\n[user]\norg.freedesktop.NetworkManager.origin=me",
			"[ethernet]\nmac-address=02:00:5e:10:00:0a\n[ipv4]\naddress2=192.0.2.10/24\nroute1=0.0.0.0/0,192.0.2.1",
			"[ethernet]\nmac-address=02:00:5e:10:00:0a\n[ipv4]\naddress2=192.0.2.10/24\nroute1=0.0.0.0/0,192.0.2.1\nroute1_options=table=5",
		},
		{
			"etc/network/interfaces",
			"iface e inet static\n bond_mode 1\n gateway 192.0.2.1",
			"iface e inet static\n post-up ip route add default via 192.0.2.1 dev e || true\n pre-down ip route del default\n bond-mode active-backup",
			"iface e inet dhcp\n bond_mode 1\n gateway 192.0.2.1",
		},
		{
			"etc/network/interfaces",
			"iface e inet dhcp\n post-up ip route add 10.0.0.0/8 via 192.0.2.1",
			"iface e inet dhcp\n post-up ip route append 10.0.0.0/8 via 192.0.2.1 dev e || true",
			"iface e inet dhcp\n post-up ip route append 10.0.0.0/8 via 192.0.2.2 dev e || true",
		},
		{"etc/sysconfig/network-scripts/ifcfg-b", "BONDING_OPTS='mode=4 miimon=1'\nA=yes", "A=\"yes\"\nBONDING_OPTS=\"miimon=1 mode=802.3ad\"", "BONDING_OPTS='mode=4'\nA=yes"},
		{"etc/sysconfig/network-scripts/route-e", "ADDRESS0=10.0.0.0\nNETMASK0=255.0.0.0\nGATEWAY0=192.0.2.1", "10.0.0.0/8 via 192.0.2.1 dev e", "10.0.0.0/8 via 192.0.2.1 onlink"},
	}
	for _, tt := range tests {
		want := Of(tt.name, tt.text)
		if got := Of(tt.name, tt.same); !slices.Equal(want, got) {
			t.Errorf("%s: these should be the same:\n%q\n%q", tt.name, want, got)
		}
		if slices.Equal(want, Of(tt.name, tt.different)) {
			t.Errorf("%s: a difference is hidden in %q", tt.name, want)
		}
	}
}

func FuzzOf(f *testing.F) {
	f.Add("iface e inet static\n up ip route add 10.0.0.0/8 via\n[ipv4]\nroute1=\n")
	f.Add("|| true\nADDRESS0=\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"a.yaml", "resolv.conf", "a.network", "a.conf", "etc/network/interfaces", "route-a", "etc/sysconfig/a"} {
			if found := Of(name, text); !slices.IsSorted(found) {
				t.Errorf("%s: not sorted: %q", name, found)
			}
		}
	})
}
