// Package kernel reads the running kernel's network into plain values, finds
// the links that a config means among them, and makes the few changes that no
// back end makes.
package kernel

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"netrender/internal/plan"
	"netrender/model"
)

// A State is the network of one namespace at one moment.
type State struct {
	// Links are in the order of their indexes.
	Links []*Link
	Rules []Rule
	// Rejects are the routes that drop packets, which belong to no link.
	Rejects []Route

	byName  map[string]*Link
	byIndex map[int]*Link
}

// NewState returns the state that has these links, and fills in their
// Master, Ports, Parent and VLANs.
func NewState(links ...*Link) *State {
	s := &State{Links: links, byName: map[string]*Link{}, byIndex: map[int]*Link{}}
	for _, l := range links {
		s.byName[l.Name], s.byIndex[l.Index] = l, l
	}
	for _, l := range links {
		if l.Master = s.byIndex[l.MasterIndex]; l.Master != nil {
			l.Master.Ports = append(l.Master.Ports, l)
		}
		if l.Parent = s.byIndex[l.ParentIndex]; l.Parent != nil {
			l.Parent.VLANs = append(l.Parent.VLANs, l)
		}
	}
	return s
}

// Named returns the link of this name, or nil.
func (s *State) Named(name string) *Link { return s.byName[name] }

// At returns the link with this index, or nil.
func (s *State) At(index int) *Link { return s.byIndex[index] }

// A Link is a network interface.
type Link struct {
	Index    int
	Name     string
	AltNames []string
	// Kind is one of the model's, or else the kernel's own word, such as "vrf".
	// A veth counts as Ethernet, since it is the NIC of a container.
	Kind   model.Kind
	Driver string
	MAC    model.MAC
	// PermanentMAC is the address that a NIC came with, where that is known.
	PermanentMAC model.MAC
	MTU, IPv6MTU uint32
	// Up says that the link has been set up, and Carrier that it can then
	// pass packets.
	Up, Carrier bool

	// ParentIndex is set only for a VLAN whose parent is in this namespace.
	MasterIndex, ParentIndex int
	Master, Parent           *Link
	Ports, VLANs             []*Link

	// Options are those of the link's kind, and PortOptions those that it has
	// as a port. A bond's are named and spelt as in plan.BondOption, but for
	// "primary", which is an index. The others have the names that ip-link(8)
	// gives them, with times in hundredths of a second.
	Options, PortOptions map[string]string

	Addresses []Address
	Routes    []Route
}

// Virtual reports whether l is of a kind that back ends make and delete.
func (l *Link) Virtual() bool {
	return l.Kind == model.KindBond || l.Kind == model.KindBridge || l.Kind == model.KindVLAN
}

// Busy reports whether something may depend on l staying up: it, or a link on
// top of it, has an IPv4 address or a static global IPv6 address. Addresses
// that IPv6 gives itself come back unasked.
func (l *Link) Busy() bool {
	inUse := func(a Address) bool { return a.Prefix.Addr().Is4() || (a.Global() && !a.Dynamic()) }
	return l.Up && (slices.ContainsFunc(l.Addresses, inUse) || slices.ContainsFunc(l.VLANs, (*Link).Busy) ||
		(l.Master != nil && l.Master.Busy()))
}

// An Address is an IP address on a link.
type Address struct {
	Prefix    netip.Prefix
	Broadcast netip.Addr
	Label     string
	// Lifetime is how long the address stays valid, or zero for ever.
	Lifetime time.Duration
	// Tentative says that IPv6 has not yet made sure that no other host has the
	// address, and Duplicate that one has.
	Tentative, Duplicate bool
	// SLAAC says that the address is marked as made from an advertised prefix.
	// NetworkManager does not mark those that it makes.
	SLAAC bool
}

// Dynamic reports whether a expires, as the addresses from a network do.
func (a Address) Dynamic() bool { return a.Lifetime > 0 }

// Global reports whether a is neither link-local nor a loopback address.
func (a Address) Global() bool { return a.Prefix.Addr().IsGlobalUnicast() }

// Origin is who made a route, as the protocol numbers of rtnetlink(7) have it.
type Origin uint8

// The origins that matter here. ISC dhclient and udhcpc leave theirs as
// OriginBoot, like any route from "ip route add".
const (
	OriginKernel Origin = 2
	OriginBoot   Origin = 3
	OriginStatic Origin = 4
	OriginRA     Origin = 9
	OriginDHCP   Origin = 16
)

// A Route has one next hop. The kernel's multipath routes become several.
type Route struct {
	To                 netip.Prefix
	Via, Source        netip.Addr
	Table, Metric, MTU uint32
	Type               model.RouteType
	Scope              model.Scope
	OnLink             bool
	Origin             Origin
	// Merged says that this is a later hop of a multipath route, for which the
	// kernel shows the Source and MTU of the first. IPv6 merges routes of one rank.
	Merged bool
}

// Static reports whether an administrator or a back end's file asked for r.
func (r Route) Static() bool { return r.Origin == OriginBoot || r.Origin == OriginStatic }

// String returns r much as "ip route" prints it, without the device.
func (r Route) String() string {
	m := model.Route{
		To: r.To, Via: nonZero(r.Via), Source: nonZero(r.Source), Type: nonZero(r.Type),
		Metric: nonZero(r.Metric), MTU: nonZero(r.MTU), OnLink: nonZero(r.OnLink),
	}
	if r.Table != plan.MainTable {
		m.Table = nonZero(r.Table)
	}
	if r.Scope != model.ScopeGlobal {
		m.Scope = nonZero(r.Scope)
	}
	return strings.Join(plan.RouteWords(m, ""), " ")
}

// A Rule is a routing policy rule.
type Rule struct {
	Family plan.Family
	// From and To are invalid where the rule takes every address.
	From, To              netip.Prefix
	Table, Priority, Mark uint32
	TOS                   uint8
	// Exotic says that the rule has a selector or an action that the model lacks.
	Exotic bool
}

// String returns r as the arguments of "ip rule add".
func (r Rule) String() string {
	return strings.Join(plan.RuleWords(model.Rule{
		From: nonZero(r.From), To: nonZero(r.To), Table: nonZero(r.Table), Priority: model.Some(r.Priority),
		Mark: nonZero(r.Mark), TOS: nonZero(r.TOS),
	}), " ")
}

func nonZero[T comparable](value T) model.Opt[T] {
	var zero T
	return model.Opt[T]{Value: value, Set: value != zero}
}

// Number returns the option of this name as a number, or 0 if it is not one.
func Number(options map[string]string, name string) int {
	n, _ := strconv.Atoi(options[name])
	return n
}
