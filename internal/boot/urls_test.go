package boot

import (
	"reflect"
	"testing"

	"netrender/model"
)

// These are only strings: the tests of a host are given as functions.
func TestSortURLs(t *testing.T) {
	const ipv4, onEth0, onEth1 = "http://169.254.169.254", "http://[fe80::a9fe:a9fe%25eth0]", "http://[fe80::a9fe:a9fe%25eth1]"
	wellKnown := wellKnownURLs([]model.NIC{{Name: "eth0"}, {Name: "eth1"}})
	only := func(want string) func(string) bool { return func(got string) bool { return got == want } }
	all, none := func(string) bool { return true }, func(string) bool { return false }
	for _, c := range []struct {
		name               string
		urls               []string
		reachable, hasIPv6 func(string) bool
		want               sortedURLs
	}{
		{"a first boot", wellKnown, none, all, sortedURLs{needLease: []string{ipv4}, needIPv6: []string{onEth0, onEth1}}},
		{"IPv6 off", wellKnown, none, none, sortedURLs{needLease: []string{ipv4}, skipped: []string{onEth0, onEth1}}},
		{
			"IPv6 off on one NIC, and a route from the initramfs", wellKnown, only("169.254.169.254"), only("eth1"),
			sortedURLs{reachable: []string{ipv4}, needIPv6: []string{onEth1}, skipped: []string{onEth0}},
		},
		{"no NIC", wellKnownURLs(nil), none, all, sortedURLs{needLease: []string{ipv4}}},
		{
			"a name, a pattern and a mistake", []string{"https://seed.example/%s", "http://[2001:db8::1]:80/%s", "http://["}, none, only(""),
			sortedURLs{reachable: []string{"http://["}, needLease: []string{"https://seed.example/%s"}, needIPv6: []string{"http://[2001:db8::1]:80/%s"}},
		},
	} {
		if got := sortURLs(c.urls, c.reachable, c.hasIPv6); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", c.name, got, c.want)
		}
	}
}
