package model

import (
	"net/netip"

	"netrender/diag"
)

// An Address is a static address of a link.
type Address struct {
	// Prefix keeps its host bits: 192.0.2.10/24.
	Prefix netip.Prefix
	Pos    diag.Pos
	// Broadcast and Label apply only to IPv4. A label is an alias: "eth0:1".
	Broadcast Opt[netip.Addr]
	Label     Opt[string]
	// Netplan holds the address's options that only netplan knows.
	Netplan []Node
}

// Auto6 is a way to get IPv6 addresses and settings from the network.
type Auto6 string

// The ways.
const (
	// Auto6Off says that DHCPv6 is not wanted. Like leaving Auto6 unset, it
	// says nothing of router advertisements: see Link.AcceptRA.
	Auto6Off Auto6 = "off"
	// Auto6DHCP runs DHCPv6, beside whatever the routers advertise.
	Auto6DHCP Auto6 = "dhcp"
	// Auto6Stateful takes addresses from DHCPv6 and routes from the routers.
	Auto6Stateful Auto6 = "stateful"
	// Auto6Stateless takes addresses by SLAAC, and DNS from DHCPv6.
	Auto6Stateless Auto6 = "stateless"
	// Auto6SLAAC takes everything from the routers.
	Auto6SLAAC Auto6 = "slaac"
)

// DHCPIdentifier is what a DHCPv4 client calls itself.
type DHCPIdentifier string

// The identifiers.
const (
	IdentifierMAC  DHCPIdentifier = "mac"
	IdentifierDUID DHCPIdentifier = "duid"
)

// DHCPOverrides change what a DHCP client sends, and what it takes from a lease.
type DHCPOverrides struct {
	UseDNS       Opt[bool]
	UseDomains   Opt[UseDomains]
	UseHostname  Opt[bool]
	UseMTU       Opt[bool]
	UseNTP       Opt[bool]
	UseRoutes    Opt[bool]
	SendHostname Opt[bool]
	// Hostname is sent in place of the machine's.
	Hostname Opt[string]
	// RouteMetric is the metric of the routes that the network supplies.
	RouteMetric Opt[uint32]
}

// UseDomains says what the domains in a lease are used for.
type UseDomains string

// The uses.
const (
	DomainsIgnore UseDomains = "false"
	DomainsSearch UseDomains = "true"
	// DomainsRoute sends queries for the domains to the link's servers, but
	// does not search them.
	DomainsRoute UseDomains = "route"
)

// A Route is a static route. A gateway is a route whose To has no bits.
type Route struct {
	// To has no host bits. It gives the route's family.
	To  netip.Prefix
	Pos diag.Pos
	// Via is the next hop. Without one, To is reached directly.
	Via    Opt[netip.Addr]
	Metric Opt[uint32]
	MTU    Opt[uint32]
	// OnLink says that Via is on the link whatever the link's prefixes say.
	// When it is unset, renderers infer it for a next hop that is outside
	// every prefix of a link with no dynamic address of that family.
	OnLink Opt[bool]
	Table  Opt[uint32]
	Scope  Opt[Scope]
	// Source is the preferred source address.
	Source Opt[netip.Addr]
	Type   Opt[RouteType]
	// Netplan holds the route's keys that only netplan knows.
	Netplan []Node
}

// IsDefault reports whether r is a default route.
func (r Route) IsDefault() bool { return r.To.Bits() == 0 }

// Scope is how far away a route's destinations are.
type Scope string

// The scopes.
const (
	ScopeGlobal Scope = "global"
	ScopeLink   Scope = "link"
	ScopeHost   Scope = "host"
)

// RouteType is what the kernel does with a packet that fits a route.
type RouteType string

// The types of route, as ip-route(8) describes them.
const (
	RouteUnicast     RouteType = "unicast"
	RouteBlackhole   RouteType = "blackhole"
	RouteUnreachable RouteType = "unreachable"
	RouteProhibit    RouteType = "prohibit"
	RouteThrow       RouteType = "throw"
	RouteLocal       RouteType = "local"
	RouteBroadcast   RouteType = "broadcast"
	RouteAnycast     RouteType = "anycast"
	RouteMulticast   RouteType = "multicast"
	RouteNAT         RouteType = "nat"
	RouteXResolve    RouteType = "xresolve"
)

// A Rule is a routing policy rule. It has From, To or both, of one family.
type Rule struct {
	Pos      diag.Pos
	From, To Opt[netip.Prefix]
	// Table is where packets that fit are looked up; unset, it is the main table.
	Table    Opt[uint32]
	Priority Opt[uint32]
	// Mark is the firewall mark, and TOS the type of service, to select by.
	Mark Opt[uint32]
	TOS  Opt[uint8]
}

// Is6 reports whether r selects IPv6 packets.
func (r Rule) Is6() bool { return r.From.Or(r.To.Value).Addr().Is6() }
