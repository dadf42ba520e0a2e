package lease_test

import (
	"context"
	"errors"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/insomniacslk/dhcp/dhcpv4"

	"netrender/internal/boot/boottest"
	"netrender/internal/boot/lease"
	"netrender/internal/kernel/nstest"
	"netrender/model"
)

func linksOf(names ...string) *lease.Links {
	return &lease.Links{Candidates: func() (nics []model.NIC) {
		for _, name := range names {
			nics = append(nics, model.NIC{Name: name})
		}
		return nics
	}}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func within(t *testing.T, d time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), d)
	t.Cleanup(cancel)
	return ctx
}

func option(code uint8, value ...byte) dhcpv4.Modifier {
	return dhcpv4.WithGeneric(dhcpv4.GenericOptionCode(code), value)
}

func TestAddAndRemove(t *testing.T) {
	t.Parallel()
	const subnet = "192.0.2.0/24 proto kernel scope link src 192.0.2.10"
	const gateway = "default via 192.0.2.1 proto dhcp"
	// RFC 3442: the prefix length, the significant octets, and the router.
	classless := []byte{32, 198, 51, 100, 7, 192, 0, 2, 2, 24, 203, 0, 113, 0, 0, 0, 0}
	wantClassless := []string{subnet, "198.51.100.7 via 192.0.2.2 proto dhcp", "203.0.113.0/24 proto dhcp scope link"}
	cases := []struct {
		name, before string
		options      []dhcpv4.Modifier
		routes       []string
	}{
		{name: "router", routes: []string{gateway, subnet}},
		{name: "classless routes replace the router", options: []dhcpv4.Modifier{option(121, classless...)}, routes: wantClassless},
		{name: "Microsoft's code for them", options: []dhcpv4.Modifier{option(249, classless...)}, routes: wantClassless},
		{name: "classless routes cut short", options: []dhcpv4.Modifier{option(121, 24, 203, 0)}, routes: []string{gateway, subnet}},
		{
			name: "host bits in a destination", options: []dhcpv4.Modifier{option(121, 25, 203, 0, 113, 129, 192, 0, 2, 1)},
			routes: []string{subnet, "203.0.113.128/25 via 192.0.2.1 proto dhcp"},
		},
		{
			name: "a /32", options: []dhcpv4.Modifier{dhcpv4.WithNetmask(net.CIDRMask(32, 32))},
			routes: []string{gateway + " onlink"},
		},
		{name: "no netmask", options: []dhcpv4.Modifier{dhcpv4.WithoutOption(dhcpv4.OptionSubnetMask)}, routes: []string{gateway, subnet}},
		{name: "MTU", options: []dhcpv4.Modifier{option(26, 0x05, 0xaa)}, routes: []string{gateway + " mtu 1450", subnet}},
		{
			name:   "the address and the route are there already",
			before: "ip link set eth0 up; ip address add 192.0.2.10/24 dev eth0; ip route add default via 192.0.2.1 proto dhcp",
			routes: []string{gateway, subnet},
		},
		{
			name:   "another address of the subnet",
			before: "ip link set eth0 up; ip address add 192.0.2.9/24 dev eth0",
			routes: []string{gateway, "192.0.2.0/24 proto kernel scope link src 192.0.2.9"},
		},
		{
			name:   "a route with no address",
			before: "ip link set eth0 up; ip route add 203.0.113.0/24 dev eth0",
			routes: []string{gateway, subnet, "203.0.113.0/24 scope link"},
		},
	}
	nstest.Run(t, func() {
		for _, c := range cases {
			t.Run(c.name, func(t *testing.T) {
				boottest.Plug(t, "eth0", "02:00:00:00:00:01").DHCP("192.0.2.10", c.options...)
				nstest.Shell(t, c.before)
				before, links := boottest.Network(t), linksOf("eth0")
				search := lease.Discover(t.Context(), links)
				l, err := search.Next(within(t, 10*time.Second))
				search.Close()
				check(t, err)
				remove, err := l.Add(time.Minute)
				check(t, err)

				routes := nstest.Shell(t, "ip route show dev eth0 | sed 's/ linkdown//; s/ *$//'")
				if want := strings.Join(c.routes, "\n"); routes != want {
					t.Errorf("routes:\n%s\nwant:\n%s", routes, want)
				}
				// An address with a lifetime is one that the kernel drops by itself.
				if c.before == "" {
					nstest.Shell(t, "ip -4 address show dev eth0 dynamic | grep 192.0.2.10")
				}
				check(t, errors.Join(remove(), links.Restore()))
				if after := boottest.Network(t); after != before {
					t.Errorf("left behind:\n%s\nwant:\n%s", after, before)
				}
			})
		}
	})
}

func TestNICsAreTriedTogether(t *testing.T) {
	t.Parallel()
	nstest.Run(t, func() {
		boottest.Plug(t, "eth0", "02:00:00:00:00:01")
		late := boottest.Plug(t, "eth1", "02:00:00:00:00:02").DHCP("192.0.2.11")
		late.IP("link set far down")
		boottest.Plug(t, "eth2", "02:00:00:00:00:03").DHCP("192.0.2.12")
		before, links := boottest.Network(t), linksOf("eth0", "eth1", "eth2")
		search := lease.Discover(t.Context(), links)
		next := func(d time.Duration, want string) {
			t.Helper()
			var got string
			if l, err := search.Next(within(t, d)); err != nil {
				got = err.Error()
			} else {
				got = l.String()
			}
			if got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
		next(10*time.Second, "192.0.2.12/24 on eth2")
		next(100*time.Millisecond, "no DHCP lease: no DHCP server answered on eth0; no carrier on eth1")
		late.IP("link set far up")
		next(10*time.Second, "192.0.2.11/24 on eth1")

		search.Close()
		check(t, links.Restore())
		if after := boottest.Network(t); after != before {
			t.Errorf("left behind:\n%s\nwant:\n%s", after, before)
		}
	})
}

func TestServersThatAreNoUse(t *testing.T) {
	t.Parallel()
	refuse := func(reply *dhcpv4.DHCPv4) {
		if reply.MessageType() == dhcpv4.MessageTypeAck {
			reply.UpdateOption(dhcpv4.OptMessageType(dhcpv4.MessageTypeNak))
			reply.UpdateOption(dhcpv4.OptMessage("unknown port"))
		}
	}
	nstest.Run(t, func() {
		refuser := boottest.Plug(t, "eth0", "02:00:00:00:00:01").DHCP("192.0.2.10", refuse)
		boottest.Plug(t, "eth1", "02:00:00:00:00:02").DHCP("0.0.0.0")
		search := lease.Discover(t.Context(), linksOf("eth0", "eth1"))
		defer search.Close()
		_, err := search.Next(within(t, 1500*time.Millisecond))
		for _, want := range []string{"unknown port) on eth0", "the server gave the address 0.0.0.0 on eth1"} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q in it", err, want)
			}
		}
		if n := refuser.Discovers.Load(); n > 5 {
			t.Errorf("the server that refuses was asked %d times", n)
		}
	})
}
