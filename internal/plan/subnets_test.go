package plan

import (
	"net/netip"
	"testing"
)

func TestSubnetsFindTheLongestPrefixAndThenTheFirstLink(t *testing.T) {
	s, links := newSubnets(), []*Link{{Device: "a"}, {Device: "b"}, {Device: "c"}}
	for i, prefixes := range [][]string{{"10.1.0.1/16"}, {"10.1.2.1/24", "10.1.0.2/16", "2001:db8::1/64"}, {"10.0.0.1/8", "192.0.2.1/32"}} {
		for _, prefix := range prefixes {
			s.add(netip.MustParsePrefix(prefix), links[i])
		}
	}
	for text, want := range map[string]string{
		"10.1.9.9": "a", "10.1.2.3": "b", "10.2.0.1": "c", "192.0.2.1": "c", "2001:db8::9": "b",
		"192.0.2.2": "", "2001:db9::9": "", "::ffff:10.1.2.3": "", "no next hop": "",
	} {
		addr, _ := netip.ParseAddr(text)
		got := ""
		if l := s.find(addr); l != nil {
			got = l.Device
		}
		if got != want {
			t.Errorf("%s: got link %q, want %q", text, got, want)
		}
	}
}
