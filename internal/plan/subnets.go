package plan

import (
	"net/netip"
	"slices"
)

// subnets finds the link that reaches an address directly. It takes one look-up
// for each prefix length in use, however many prefixes there are.
type subnets struct {
	// first has the link that was added first for each prefix.
	first map[netip.Prefix]*Link
	// lengths are in rising order.
	lengths []int
}

func newSubnets() *subnets { return &subnets{first: map[netip.Prefix]*Link{}} }

func (s *subnets) add(prefix netip.Prefix, l *Link) {
	if s.first[prefix.Masked()] == nil {
		s.first[prefix.Masked()] = l
	}
	if at, found := slices.BinarySearch(s.lengths, prefix.Bits()); !found {
		s.lengths = slices.Insert(s.lengths, at, prefix.Bits())
	}
}

func (s *subnets) addAddresses(l *Link) {
	for _, a := range l.Addresses {
		s.add(a.Prefix, l)
	}
}

// addDirectRoutes adds the destinations that l reaches with no next hop.
func (s *subnets) addDirectRoutes(l *Link) {
	for _, r := range l.Link.Routes {
		if !r.Via.Set && !Rejects(r) && !r.IsDefault() {
			s.add(r.To, l)
		}
	}
}

// find returns the link for addr, or nil. As in the kernel, the longest prefix
// that holds addr decides.
func (s *subnets) find(addr netip.Addr) *Link {
	for _, length := range slices.Backward(s.lengths) {
		// A length that is too long for the family gives the zero Prefix.
		if prefix, _ := addr.Prefix(length); s.first[prefix] != nil {
			return s.first[prefix]
		}
	}
	return nil
}
