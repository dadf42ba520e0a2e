// Package model is the one typed description of a machine's network that every
// input format is read into and every back end is written from.
//
// It says what is meant, not how it was spelt: a gateway is a default route,
// and nothing here tells which format a config came from. Every setting keeps
// its position in the input, so that a message about it can name the line.
package model

import (
	"net/netip"

	"netrender/diag"
)

// A Config is a machine's network.
type Config struct {
	// Disabled is set by "config: disabled": the network is to be left alone,
	// and nothing is rendered.
	Disabled Opt[bool]
	// Links are in the order of the input.
	Links []*Link
	// DNS applies to the whole machine, after each link's own.
	DNS DNS
	// Routes belong to no link. Each is rendered on the link whose prefix
	// holds its next hop, else on the only link with a dynamic address of its
	// family, else it is reported lost.
	Routes []Route
	// Netplan holds the keys beside "version" that only netplan knows.
	Netplan []Node
}

// A Kind is a sort of link.
type Kind string

// The kinds of link.
const (
	KindEthernet   Kind = "ethernet"
	KindInfiniBand Kind = "infiniband"
	KindLoopback   Kind = "loopback"
	KindBond       Kind = "bond"
	KindBridge     Kind = "bridge"
	KindVLAN       Kind = "vlan"
	// KindNetplan is a device that only netplan can make, such as a tunnel or
	// a Wi-Fi link. It has an ID, a NetplanSection and all of its keys in
	// Netplan, and other links can refer to it.
	KindNetplan Kind = "netplan"
)

// Physical reports whether links of this kind are NICs, which exist before
// any configuration and can be matched and renamed.
func (k Kind) Physical() bool { return k == KindEthernet || k == KindInfiniBand }

// A Link is one network interface.
type Link struct {
	// ID is unique in the config, and is how links refer to each other.
	ID   string
	Pos  diag.Pos
	Kind Kind

	// Name is the kernel's name for the link. With a Match, the matched NIC is
	// renamed to it. Only a NIC with a Match, or a KindNetplan link, may
	// leave it unset.
	Name Opt[string]
	// Match finds a NIC by something other than Name.
	Match Match

	// MAC is the address to give the link. Compare Match.MAC.
	MAC Opt[MAC]
	MTU Opt[uint32]
	// IPv6MTU lowers the MTU for IPv6 alone.
	IPv6MTU   Opt[uint32]
	WakeOnLAN Opt[bool]
	// Optional says that boot need not wait for the link.
	Optional Opt[bool]
	Start    Opt[Start]
	// KeepConfiguration keeps the link's addresses when the back end stops or
	// restarts, as a root file system on the network needs.
	KeepConfiguration Opt[bool]

	// Ports are the IDs of the members of a bond or bridge.
	Ports []Item[string]
	// Bond is set for KindBond, and only for it. Likewise Bridge and VLAN.
	Bond   *Bond
	Bridge *Bridge
	VLAN   *VLAN
	// InfiniBandMode applies only to KindInfiniBand.
	InfiniBandMode Opt[InfiniBandMode]

	Addresses []Address
	DHCP4     Opt[bool]
	// Auto6 is how the link gets IPv6 addresses and settings from the network.
	Auto6 Opt[Auto6]
	// AcceptRA says whether router advertisements are heeded.
	AcceptRA       Opt[bool]
	DHCPIdentifier Opt[DHCPIdentifier]
	DHCP4Overrides DHCPOverrides
	DHCP6Overrides DHCPOverrides

	Routes []Route
	Rules  []Rule
	DNS    DNS

	// NetplanSection is where netplan lists a KindNetplan link: "tunnels".
	NetplanSection string
	// Netplan holds the link's keys that only netplan knows.
	Netplan []Node
}

// A Match selects the NICs for which all that is set holds.
type Match struct {
	// MAC is the address that the NIC came with.
	MAC Opt[MAC]
	// Name is a shell pattern for the NIC's present name.
	Name Opt[string]
	// Drivers are shell patterns, one of which the NIC's driver must fit.
	Drivers []Item[string]
}

// IsZero reports whether m sets no condition.
func (m Match) IsZero() bool { return !m.MAC.Set && !m.Name.Set && len(m.Drivers) == 0 }

// Start says when a link is brought up.
type Start string

// The ways to start.
const (
	// StartAuto is at boot. It is the default.
	StartAuto Start = "auto"
	// StartHotplug is whenever the device appears.
	StartHotplug Start = "hotplug"
	// StartManual is when an administrator asks.
	StartManual Start = "manual"
	// StartOff keeps the link down.
	StartOff Start = "off"
)

// InfiniBandMode is the transport of IP over InfiniBand.
type InfiniBandMode string

// The transports.
const (
	InfiniBandDatagram  InfiniBandMode = "datagram"
	InfiniBandConnected InfiniBandMode = "connected"
)

// A VLAN is an 802.1Q link on top of another.
type VLAN struct {
	// Tag is the VLAN ID, at most 4094.
	Tag Item[uint16]
	// Parent is the ID of the link that carries it.
	Parent Item[string]
}

// DNS is name resolution, for a link or for the machine. Order matters.
type DNS struct {
	Servers []Item[netip.Addr]
	Search  []Item[string]
}

// IsZero reports whether d has no server and no search domain.
func (d DNS) IsZero() bool { return len(d.Servers) == 0 && len(d.Search) == 0 }

// A Node is a piece of netplan's YAML that the model has no type for. The
// netplan renderer writes it back, and every other renderer reports it lost.
type Node struct {
	// Key is empty for an element of a list.
	Key   string
	Pos   diag.Pos
	Shape Shape
	// Text is a scalar's value. netplan reads every scalar as text, so there
	// is no type to keep.
	Text string
	// Children are the elements of a list, or the entries of a mapping.
	Children []Node
}

// Shape says what sort of YAML a Node is.
type Shape uint8

// The shapes.
const (
	Scalar Shape = iota
	List
	Mapping
)
