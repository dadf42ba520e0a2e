package plan

import (
	"net/netip"
	"slices"

	"netrender/model"
)

// A Family is IPv4 or IPv6.
type Family int

// The families.
const (
	IPv4 Family = 4
	IPv6 Family = 6
)

// Families returns both families.
func Families() []Family { return []Family{IPv4, IPv6} }

// FamilyOf returns the family of an address.
func FamilyOf(addr netip.Addr) Family {
	if addr.Is4() {
		return IPv4
	}
	return IPv6
}

// OverridesSetting returns the name under which f's DHCP overrides are reported.
func (f Family) OverridesSetting() string {
	if f == IPv4 {
		return "dhcp4-overrides"
	}
	return "dhcp6-overrides"
}

// Overrides returns l's DHCP overrides for one family.
func (l *Link) Overrides(f Family) *model.DHCPOverrides {
	if f == IPv4 {
		return &l.DHCP4Overrides
	}
	return &l.DHCP6Overrides
}

// Dynamic reports whether the input asks for an address of family f from the network.
func (l *Link) Dynamic(f Family) bool {
	if f == IPv4 {
		return l.DHCP4.Is(true)
	}
	return l.Auto6.Or(model.Auto6Off) != model.Auto6Off || l.AcceptRA.Is(true)
}

// UsesDHCP6 reports whether the input asks for DHCPv6, in any of its modes.
func (l *Link) UsesDHCP6() bool {
	return l.Auto6.Is(model.Auto6DHCP) || l.Auto6.Is(model.Auto6Stateful) || l.Auto6.Is(model.Auto6Stateless)
}

// HasAddress reports whether l has any address, static or dynamic.
func (l *Link) HasAddress() bool { return len(l.Addresses) > 0 || l.Dynamic(IPv4) || l.Dynamic(IPv6) }

// StallsNetworkd reports whether systemd-networkd would never count l as
// configured, so that a boot waits two minutes for it. networkd heeds router
// advertisements unless told not to, and on a link with no other address it
// waits for one to come.
func (l *Link) StallsNetworkd() bool {
	return !l.HasAddress() && !l.AcceptRA.Set && l.Master == nil && l.Kind != model.KindLoopback &&
		l.StartsAtBoot() && !l.TooSmallForIPv6()
}

// AddressesOf returns l's static addresses of one family.
func (l *Link) AddressesOf(f Family) []model.Address {
	return keep(l.Addresses, func(a model.Address) bool { return FamilyOf(a.Prefix.Addr()) == f })
}

// RoutesOf returns l's routes of one family.
func (l *Link) RoutesOf(f Family) []model.Route {
	return keep(l.Routes, func(r model.Route) bool { return FamilyOf(r.To.Addr()) == f })
}

// RulesOf returns l's routing policy rules of one family.
func (l *Link) RulesOf(f Family) []model.Rule {
	return keep(l.Rules, func(r model.Rule) bool { return r.Is6() == (f == IPv6) })
}

// keep returns the elements that ok accepts. It may return list itself.
func keep[T any](list []T, ok func(T) bool) []T {
	unwanted := func(each T) bool { return !ok(each) }
	switch {
	case !slices.ContainsFunc(list, ok):
		return nil
	case !slices.ContainsFunc(list, unwanted):
		return slices.Clip(list)
	}
	return slices.DeleteFunc(slices.Clone(list), unwanted)
}

type addressIdentity struct {
	prefix    netip.Prefix
	broadcast netip.Addr
	label     string
	options   string
}

func addressKey(a model.Address) addressIdentity {
	return addressIdentity{a.Prefix, a.Broadcast.Value, a.Label.Value, nodesKey(a.Netplan)}
}

func nodesKey(nodes []model.Node) string {
	if len(nodes) == 0 {
		return ""
	}
	return flow(model.Node{Shape: model.Mapping, Children: nodes})
}
