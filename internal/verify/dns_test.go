package verify

import (
	"fmt"
	"net/netip"
	"testing"

	"netrender/internal/rootfs/roottest"
)

func TestReadResolver(t *testing.T) {
	const uplink = "run/systemd/resolve/resolv.conf"
	daemon := func() (Resolver, error) { return Resolver{Source: resolvedName}, nil }
	noBus := func() (Resolver, error) { return Resolver{}, errNotRunning }
	for name, c := range map[string]struct {
		files roottest.Files
		ask   func() (Resolver, error)
		want  string
	}{
		"absent": {roottest.Files{}, daemon, "{/etc/resolv.conf [] []}"},
		"plain": {
			roottest.Files{"etc/resolv.conf": "# nameserver 9.9.9.9\nsearch old\nnameserver fe80::1%eth0\nnameserver bad\nsearch A.example. b\n"},
			daemon, "{/etc/resolv.conf [{0 fe80::1}] [{0 a.example} {0 b}]}",
		},
		"stub":    {roottest.Files{"etc/resolv.conf": "nameserver 127.0.0.53\n"}, daemon, "{systemd-resolved [] []}"},
		"symlink": {roottest.Files{"etc/resolv.conf": roottest.Link("../" + uplink), uplink: "nameserver 192.0.2.53\n"}, daemon, "{systemd-resolved [] []}"},
		"no bus": {
			roottest.Files{"etc/resolv.conf": "nameserver 127.0.0.53\n", uplink: "nameserver 192.0.2.53\n"},
			noBus, "{/" + uplink + " [{0 192.0.2.53}] []}",
		},
	} {
		if got := fmt.Sprint(readResolver(roottest.Dir(t, c.files), c.ask)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestServersThatResolvConfCannotShow(t *testing.T) {
	p := planOf(t, "{version: 2, ethernets: {wan0: {nameservers: {addresses: [10.0.0.1, 10.0.0.2, 10.0.0.3, 10.0.0.4]}}}}")
	for _, c := range []struct {
		servers           []string
		mismatches, notes int
	}{
		{[]string{"10.0.0.1", "10.0.0.2", "10.0.0.3"}, 0, 1},
		{[]string{"10.0.0.1", "10.0.0.2", "9.9.9.9"}, 2, 0},
		{[]string{"127.0.0.1"}, 0, 4},
	} {
		f := newFake()
		f.Resolver = Resolver{Source: "/etc/resolv.conf"}
		for _, server := range c.servers {
			f.Resolver.Servers = append(f.Resolver.Servers, OnLink[netip.Addr]{Value: addr(server)})
		}
		if r := Compare(p, f.snapshot(), Options{}); len(r.Mismatches) != c.mismatches || len(r.Notes) != c.notes {
			t.Errorf("with %v: mismatches %v, notes %v", c.servers, r.Mismatches, r.Notes)
		}
	}
}

func TestDHCPClients(t *testing.T) {
	got := dhcpClients(roottest.Dir(t, roottest.Files{
		"proc/7/comm": "udhcpc\n", "proc/7/cmdline": "/sbin/udhcpc\x00-i\x00eth0\x00",
		"proc/8/comm": "dhcpcd\n", "proc/8/cmdline": "dhcpcd: eth1 [ip4]",
		"proc/9/comm": "tcpdump\n", "proc/9/cmdline": "tcpdump\x00-i\x00eth2\x00",
		"run/wicked/leaseinfo.eth2.static.ipv4": "", "run/wicked/leaseinfo.eth3.5.dhcp.ipv4": "",
	}))
	if !got["eth0"] || !got["eth1"] || !got["eth3.5"] || got["eth2"] {
		t.Errorf("got %v", got)
	}
}
