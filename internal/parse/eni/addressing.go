package eni

import (
	"net/netip"
	"strings"

	"netrender/internal/parse/read"
	"netrender/model"
)

// addressing reads a stanza's method and the options that go with it.
func (p *parser) addressing(link *model.Link, st *stanza, m *read.Map) {
	is6 := read.OneOf(p.Scalar("the family", st.family.Pos, st.family.Text, st.family.Pos), "inet", "inet6").Is("inet6")
	method := p.method(st, m, is6)
	metric := m.Get("metric").Uint32()
	switch method.Value {
	case "static":
		m.Get("address").Required()
	case "dhcp":
		if is6 {
			read.AddAuto6(link, model.Auto6DHCP, method.Pos)
			link.DHCP6Overrides.RouteMetric = metric
		} else {
			link.DHCP4, link.DHCP4Overrides.RouteMetric = model.At(true, method.Pos), metric
			link.DHCP4Overrides.Hostname = m.Get("hostname").Text()
		}
	case "auto":
		way := model.Auto6SLAAC
		if m.Get("dhcp").Bool().Is(true) {
			way = model.Auto6Stateless
		}
		read.AddAuto6(link, way, method.Pos)
		link.DHCP6Overrides.RouteMetric = metric
	}
	// ifupdown-ng, whose iface lines need no method, takes an address anywhere.
	if method.Is("static") || !method.Set || st.method.Text == "" {
		p.static(link, st, m)
		read.AddGateway(link, m.Get("gateway"), metric)
	} else {
		for _, key := range []string{"address", "netmask", "broadcast", "gateway", "pointopoint"} {
			m.Get(key).Lost("the method is " + method.Value + ", not static")
		}
	}
	// The network follows from the address, and ifupdown ignores the option.
	m.Accept("network")
	routerAdvertisements(link, m)
	read.AddDNS(&link.DNS, m.Get("dns-nameservers"), m.Get("dns-search"))
	read.AddDNS(&link.DNS, m.Get("dns-nameserver"), m.Get("dns-domain"))
}

func (p *parser) method(st *stanza, m *read.Map, is6 bool) model.Opt[string] {
	methods := []string{"static", "dhcp", "manual", "loopback"}
	if is6 {
		methods = append(methods, "auto")
	}
	method := read.OneOf(p.Scalar("the method", st.method.Pos, st.method.Text, st.method.Pos), methods...)
	for _, use := range m.Get("use").Words() {
		switch use.Node.Text {
		case "dhcp":
			method = use.Text()
		case "static", "loopback", "bond", "bridge", "vlan", "link":
		default:
			use.Lost("only ifupdown-ng has this executor")
		}
	}
	return method
}

func (p *parser) static(link *model.Link, st *stanza, m *read.Map) {
	netmask, broadcast := m.Get("netmask"), m.Get("broadcast")
	for _, f := range m.Get("address").Words() {
		prefix := f.Address(netmask)
		if !prefix.Set {
			continue
		}
		address := model.Address{Prefix: prefix.Value, Pos: prefix.Pos}
		// "+" asks for the usual broadcast address.
		if broadcast.Node.String() != "+" {
			address.Broadcast = broadcast.Addr()
		}
		if strings.Contains(st.name.Text, ":") && prefix.Value.Addr().Is4() {
			address.Label = model.At(st.name.Text, st.name.Pos)
		}
		link.Addresses = append(link.Addresses, address)
	}
	// All that a peer address does is to make the peer directly reachable.
	if peer := m.Get("pointopoint").Addr(); peer.Set {
		link.Routes = append(link.Routes, model.Route{To: netip.PrefixFrom(peer.Value, peer.Value.BitLen()), Pos: peer.Pos})
	}
	if scope := m.Get("scope"); scope.Node.String() != "global" {
		scope.Lost("an address's scope cannot be set")
	}
}

func routerAdvertisements(link *model.Link, m *read.Map) {
	// 2 accepts them even while forwarding.
	if accept := read.Number[uint8](m.Get("accept-ra"), 0, 2); accept.Set {
		link.AcceptRA = model.At(accept.Value > 0, accept.Pos)
	}
	autoconf := m.Get("autoconf")
	switch on := autoconf.Bool(); {
	case on.Is(true):
		read.AddAuto6(link, model.Auto6SLAAC, on.Pos)
	case on.Is(false) && link.Auto6.Is(model.Auto6DHCP):
		link.Auto6.Value = model.Auto6Stateful
	case on.Is(false) && link.AcceptRA.Is(true):
		autoconf.Lost("a link that accepts router advertisements also takes addresses from them")
	}
}
