package read

import (
	"slices"

	"netrender/model"
)

// A SubnetType is how a version 1 subnet or an OpenStack network is addressed.
// The values are version 1's.
type SubnetType string

// The types of subnet.
const (
	Static    SubnetType = "static"
	Static6   SubnetType = "static6"
	DHCP4     SubnetType = "dhcp4"
	DHCP6     SubnetType = "dhcp6"
	Stateful  SubnetType = "ipv6_dhcpv6-stateful"
	Stateless SubnetType = "ipv6_dhcpv6-stateless"
	SLAAC     SubnetType = "ipv6_slaac"
	// Manual has no addressing at all.
	Manual SubnetType = "manual"
)

// IsStatic reports whether a subnet of this type needs an address.
func (t SubnetType) IsStatic() bool { return t == Static || t == Static6 }

// A Subnet is what a version 1 subnet and an OpenStack network have in common.
type Subnet struct {
	Type model.Opt[SubnetType]
	// Address is read only for a static type.
	Address Field
	// Routes are the subnet's own, which the caller has read.
	Routes []model.Route
}

// AddSubnet adds a subnet to a link, with the keys of m that both formats
// define. It reports whether the subnet is IPv6.
func AddSubnet(link *model.Link, m *Map, s Subnet) (is6 bool) {
	prefix, netmask, broadcast := m.Get("prefix"), m.Get("netmask"), m.Get("broadcast")
	metricField := m.Get("metric")
	metric, metricUsed := metricField.Uint32(), true
	switch t := s.Type.Value; t {
	case Static, Static6:
		address := s.Address.Required().Address(prefix, netmask)
		if address.Set {
			link.Addresses = append(link.Addresses, model.Address{Prefix: address.Value, Pos: address.Pos, Broadcast: broadcast.Addr()})
		}
		is6, metricUsed = address.Value.Addr().Is6(), false
	case DHCP4:
		link.DHCP4 = model.At(true, s.Type.Pos)
		Assign(&link.DHCP4Overrides.RouteMetric, metricField, metric)
	case DHCP6, Stateful, Stateless, SLAAC:
		AddAuto6(link, t.auto6(), s.Type.Pos)
		Assign(&link.DHCP6Overrides.RouteMetric, metricField, metric)
		is6 = true
	default:
		metricUsed = false
	}
	if s.Type.Set && !s.Type.Value.IsStatic() {
		broadcast.Lost("only a static address can have one")
	}

	first := len(link.Routes)
	AddGateway(link, m.Get("gateway"), metric)
	link.Routes = append(link.Routes, s.Routes...)
	for i := first; i < len(link.Routes); i++ {
		if route := &link.Routes[i]; !route.Metric.Set || route.Metric == metric {
			route.Metric, metricUsed = metric, true
		}
	}
	if metric.Set && !metricUsed {
		metricField.lose("there is no gateway or route here for it to apply to", "remove it")
	}

	AddDNS(&link.DNS, m.Get("dns_nameservers"), m.Get("dns_search"))
	m.Get("pointopoint").Lost("peer addresses are not supported")
	if scope := m.Get("scope"); scope.Node.String() != "global" {
		scope.Lost("an address's scope cannot be set")
	}
	return is6
}

func (t SubnetType) auto6() model.Auto6 {
	switch t {
	case Stateful:
		return model.Auto6Stateful
	case Stateless:
		return model.Auto6Stateless
	case SLAAC:
		return model.Auto6SLAAC
	}
	return model.Auto6DHCP
}

// AddRoute reads a route of version 1 or OpenStack and finishes m. A route
// with a mistake in it is left out whole, since a part may lead elsewhere.
func AddRoute(routes []model.Route, m *Map) []model.Route {
	errors := m.r.Errors()
	to, via := m.Get("network", "destination").Required(), m.Get("gateway")
	prefix, netmask := m.Get("prefix"), m.Get("netmask")
	route := model.Route{
		Pos:    m.Pos,
		Via:    via.NextHop(),
		Metric: m.Get("metric").Uint32(),
		MTU:    m.Get("mtu").NonZero(),
		Table:  m.Get("table").NonZero(),
		OnLink: m.Get("on-link", "onlink").Bool(),
	}
	m.Done()
	if !to.IsDefault() {
		route.To = to.Network(prefix, netmask).Value
	} else if m.r.Errors() == errors {
		route.To = to.DefaultFor(via)
	}
	if m.r.Errors() > errors || !route.To.IsValid() {
		return routes
	}
	return append(routes, route)
}

// SetStart gives a link the most eager start among those of its subnets, where
// unset means at boot. The model starts a link with all of its addresses.
func (r *Reader) SetStart(link *model.Link, starts []model.Opt[model.Start]) {
	order := model.StartAuto.All()
	rank := func(s model.Opt[model.Start]) int { return slices.Index(order, s.Or(model.StartAuto)) }
	if len(starts) == 0 {
		return
	}
	first := slices.MinFunc(starts, func(a, b model.Opt[model.Start]) int { return rank(a) - rank(b) })
	if rank(first) > 0 {
		link.Start = first
	}
	for _, start := range starts {
		if rank(start) != rank(first) {
			r.Scalar("control", start.Pos, string(start.Value), start.Pos).
				lose("a link starts with all of its subnets, and another has "+string(first.Or(model.StartAuto)), "give all of the link's subnets the same control")
		}
	}
}
