package kernel

import (
	"errors"
	"fmt"
	"math"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"

	"netrender/internal/plan"
	"netrender/model"
)

// Read returns the state of the caller's network namespace. It needs no privileges.
func Read() (*State, error) {
	s, err := ReadLinks()
	if err != nil {
		return nil, err
	}
	for _, family := range plan.Families() {
		if err := errors.Join(s.readRoutes(family), s.readRules(family)); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// ReadLinks is like Read, but leaves out routes and rules.
func ReadLinks() (*State, error) {
	links, err := readLinks()
	if err != nil {
		return nil, err
	}
	s := NewState(links...)
	return s, s.readAddresses()
}

// dumpTries bounds the retries on a machine whose network never holds still.
const dumpTries = 10

// dump returns a consistent list. The kernel sends a long list in parts, and
// marks it as interrupted if it changed meanwhile: entries may then be missing.
func dump[T any](what string, list func() ([]T, error)) ([]T, error) {
	for try := 1; ; try++ {
		all, err := list()
		switch {
		case err == nil:
			return all, nil
		case errors.Is(err, unix.EOPNOTSUPP) || errors.Is(err, unix.EAFNOSUPPORT):
			// A kernel without IPv6 or without policy routing has none to list.
			return nil, nil
		case !errors.Is(err, netlink.ErrDumpInterrupted) || try == dumpTries:
			return nil, fmt.Errorf("reading the kernel's %s: %w", what, err)
		}
		time.Sleep(time.Duration(try) * 5 * time.Millisecond)
	}
}

func (s *State) readAddresses() error {
	all, err := dump("addresses", func() ([]netlink.Addr, error) { return netlink.AddrList(nil, netlink.FAMILY_ALL) })
	for _, a := range all {
		l := s.At(a.LinkIndex)
		if l == nil || !prefixOf(a.IPNet).IsValid() {
			continue
		}
		address := Address{
			Prefix: prefixOf(a.IPNet), Broadcast: addrOf(a.Broadcast), Label: a.Label,
			Tentative: a.Flags&unix.IFA_F_TENTATIVE != 0, Duplicate: a.Flags&unix.IFA_F_DADFAILED != 0,
			SLAAC: a.Flags&unix.IFA_F_MANAGETEMPADDR != 0,
		}
		if seconds := uint32(a.ValidLft); seconds != math.MaxUint32 {
			address.Lifetime = time.Duration(max(seconds, 1)) * time.Second
		}
		l.Addresses = append(l.Addresses, address)
	}
	return err
}

func (s *State) readRoutes(family plan.Family) error {
	all, err := dump("routes", func() ([]netlink.Route, error) {
		return netlink.RouteListFiltered(familyNumber(family), &netlink.Route{Table: unix.RT_TABLE_UNSPEC}, netlink.RT_FILTER_TABLE)
	})
	for _, r := range all {
		route := Route{
			To: prefixOf(r.Dst), Source: addrOf(r.Src), Table: uint32(r.Table), Metric: uint32(r.Priority), MTU: uint32(r.MTU),
			Scope: scopeOf(r.Scope), Origin: Origin(r.Protocol),
		}
		if types := routeTypes(); r.Type < len(types) {
			route.Type = types[r.Type]
		}
		if r.Dst != nil && family == plan.IPv4 {
			// The library gives the default route a 16-byte address.
			bits, _ := r.Dst.Mask.Size()
			route.To = netip.PrefixFrom(route.To.Addr().Unmap(), bits)
		}
		if plan.Rejects(model.Route{Type: model.Some(route.Type)}) {
			s.Rejects = append(s.Rejects, route)
			continue
		}
		s.addHops(route, r)
	}
	return err
}

func (s *State) addHops(route Route, r netlink.Route) {
	hops := r.MultiPath
	if len(hops) == 0 {
		hops = []*netlink.NexthopInfo{{LinkIndex: r.LinkIndex, Gw: r.Gw, Via: r.Via, Flags: r.Flags}}
	}
	for i, hop := range hops {
		route.Merged = i > 0 && route.To.Addr().Is6()
		route.Via, route.OnLink = addrOf(hop.Gw), hop.Flags&unix.RTNH_F_ONLINK != 0
		if via, ok := hop.Via.(*netlink.Via); ok {
			route.Via = addrOf(via.Addr)
		}
		if l := s.At(hop.LinkIndex); l != nil {
			l.Routes = append(l.Routes, route)
		}
	}
}

func (s *State) readRules(family plan.Family) error {
	all, err := dump("routing rules", func() ([]netlink.Rule, error) { return netlink.RuleList(familyNumber(family)) })
	for _, r := range all {
		if r.Family != familyNumber(family) {
			// Asked for a family that it lacks, the kernel lists all the others.
			continue
		}
		s.Rules = append(s.Rules, Rule{
			Family: family, From: prefixOf(r.Src).Masked(), To: prefixOf(r.Dst).Masked(),
			Table: uint32(r.Table), Priority: uint32(r.Priority), Mark: r.Mark, TOS: uint8(r.Tos), Exotic: exotic(r),
		})
	}
	return err
}

func exotic(r netlink.Rule) bool {
	return r.Invert || r.Table == 0 || r.IifName != "" || r.OifName != "" || r.IPProto != 0 ||
		r.Sport != nil || r.Dport != nil || r.UIDRange != nil || r.SuppressPrefixlen >= 0 ||
		(r.Mask != nil && *r.Mask != math.MaxUint32 && *r.Mask != 0)
}

// routeTypes are in the order of the kernel's RTN_ numbers.
func routeTypes() []model.RouteType {
	return []model.RouteType{
		"", model.RouteUnicast, model.RouteLocal, model.RouteBroadcast, model.RouteAnycast, model.RouteMulticast,
		model.RouteBlackhole, model.RouteUnreachable, model.RouteProhibit, model.RouteThrow, model.RouteNAT, model.RouteXResolve,
	}
}

func routeTypeNumber(t model.RouteType) int { return slices.Index(routeTypes(), t) }

func scopeOf(scope netlink.Scope) model.Scope {
	switch scope {
	case netlink.SCOPE_LINK:
		return model.ScopeLink
	case netlink.SCOPE_HOST:
		return model.ScopeHost
	}
	return model.ScopeGlobal
}

func familyNumber(f plan.Family) int {
	if f == plan.IPv4 {
		return netlink.FAMILY_V4
	}
	return netlink.FAMILY_V6
}

func addrOf(ip net.IP) netip.Addr {
	addr, _ := netip.AddrFromSlice(ip)
	return addr
}

func prefixOf(n *net.IPNet) netip.Prefix {
	if n == nil {
		return netip.Prefix{}
	}
	bits, _ := n.Mask.Size()
	return netip.PrefixFrom(addrOf(n.IP), bits)
}
