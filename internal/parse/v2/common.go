package v2

import (
	"net/netip"
	"strings"

	"netrender/internal/parse/read"
	"netrender/internal/yamlnode"
	"netrender/model"
)

// common reads the keys that every device has and the model can hold.
func (p parser) common(link *model.Link, m *read.Map) {
	switch mac := m.Get("macaddress"); mac.Node.String() {
	case "permanent", "random", "stable", "stable-ssid", "preserve":
		link.Netplan = keep(link.Netplan, mac, text)
	default:
		link.MAC = mac.MAC()
	}
	link.MTU = m.Get("mtu").NonZero()
	link.IPv6MTU = m.Get("ipv6-mtu").NonZero()
	link.Optional = m.Get("optional").Bool()
	link.KeepConfiguration = m.Get("critical").Bool()
	link.Start = read.OneOf(m.Get("activation-mode"), model.StartManual, model.StartOff)
	link.AcceptRA = m.Get("accept-ra").Bool()
	dhcp(link, m)
	addresses(link, m.Get("addresses"))

	gateway(link, m.Get("gateway4"), false)
	gateway(link, m.Get("gateway6"), true)
	for _, f := range m.Get("routes").List() {
		if route, ok := p.route(f.Map("a route")); ok {
			link.Routes = append(link.Routes, route)
		}
	}
	for _, f := range m.Get("routing-policy").List() {
		if rule, ok := p.rule(f.Map("a routing policy rule")); ok {
			link.Rules = append(link.Rules, rule)
		}
	}
	nameservers(link, m.Get("nameservers"))
}

func dhcp(link *model.Link, m *read.Map) {
	link.DHCP4 = m.Get("dhcp4").Bool()
	if on := m.Get("dhcp6").Bool(); on.Is(true) {
		link.Auto6 = model.At(model.Auto6DHCP, on.Pos)
	} else if on.Set {
		link.Auto6 = model.At(model.Auto6Off, on.Pos)
	}
	link.DHCPIdentifier = read.Enum[model.DHCPIdentifier](m.Get("dhcp-identifier"))
	link.DHCP4Overrides = overrides(m.Get("dhcp4-overrides"), m.Get("dhcp4domain"))
	link.DHCP6Overrides = overrides(m.Get("dhcp6-overrides"), m.Get("dhcp6domain"))
}

// overrides also reads domain, cloud-init's older spelling of use-domains.
func overrides(f, domain read.Field) model.DHCPOverrides {
	if !f.Given() && !domain.Given() {
		return model.DHCPOverrides{}
	}
	m := f.Map(f.Key)
	o := model.DHCPOverrides{
		UseDNS:       m.Get("use-dns").Bool(),
		UseDomains:   useDomains(m.Get("use-domains")),
		UseHostname:  m.Get("use-hostname").Bool(),
		UseMTU:       m.Get("use-mtu").Bool(),
		UseNTP:       m.Get("use-ntp").Bool(),
		UseRoutes:    m.Get("use-routes").Bool(),
		SendHostname: m.Get("send-hostname").Bool(),
		Hostname:     m.Get("hostname").Text(),
		RouteMetric:  m.Get("route-metric").Uint32(),
	}
	m.DoneStrict()
	if old := useDomains(domain); !o.UseDomains.Set {
		o.UseDomains = old
	} else if old.Set && old.Value != o.UseDomains.Value {
		domain.Lost("use-domains in " + f.Key + " says otherwise")
	}
	return o
}

func useDomains(f read.Field) model.Opt[model.UseDomains] {
	on, ok := read.ParseBool(f.Node.String())
	switch {
	case !ok:
		return read.Enum[model.UseDomains](f)
	case on:
		return model.At(model.DomainsSearch, f.Pos())
	}
	return model.At(model.DomainsIgnore, f.Pos())
}

// addresses reads a list whose elements are addresses, or mappings from an
// address to its options.
func addresses(link *model.Link, list read.Field) {
	for _, element := range list.List() {
		if !element.Node.Is(yamlnode.Mapping) {
			for _, item := range read.Items(element, func(f read.Field) model.Opt[netip.Prefix] { return f.Address() }) {
				link.Addresses = append(link.Addresses, model.Address{Prefix: item.Value, Pos: item.Pos})
			}
			continue
		}
		for _, f := range element.Entries() {
			key := element.WithText(f.Key)
			key.Node.Pos = f.KeyPos
			prefix := key.Address()
			if !prefix.Set {
				continue
			}
			m := f.Map("the options of an address")
			address := model.Address{Prefix: prefix.Value, Pos: prefix.Pos, Label: m.Get("label").Text()}
			address.Netplan = keep(nil, m.Get("lifetime"), oneOf("forever", "0"))
			m.DoneStrict()
			link.Addresses = append(link.Addresses, address)
		}
	}
}

func gateway(link *model.Link, f read.Field, is6 bool) {
	switch text := f.Node.String(); {
	case !is6 && strings.Contains(text, ":"):
		f.Invalid("an IPv4 address", "use gateway6 for an IPv6 gateway")
	case is6 && text != "" && !strings.Contains(text, ":"):
		f.Invalid("an IPv6 address", "use gateway4 for an IPv4 gateway")
	default:
		read.AddGateway(link, f, model.Opt[uint32]{})
	}
}

// route reports whether the route is whole. A part of one may lead elsewhere.
func (p parser) route(m *read.Map) (model.Route, bool) {
	errors := p.Errors()
	to, via, from := m.Get("to").Required(), m.Get("via"), m.Get("from")
	// netplan allows a prefix length on the source, and no back end uses it.
	if host, _, ok := strings.Cut(from.Node.String(), "/"); ok && from.NetworkOrHost().Set {
		from = from.WithText(host)
	}
	route := model.Route{
		Pos:     m.Pos,
		Via:     via.NextHop(),
		Source:  from.Addr(),
		OnLink:  m.Get("on-link").Bool(),
		Metric:  m.Get("metric").Uint32(),
		MTU:     m.Get("mtu").NonZero(),
		Table:   m.Get("table").NonZero(),
		Scope:   read.Enum[model.Scope](m.Get("scope")),
		Type:    read.Enum[model.RouteType](m.Get("type")),
		Netplan: carry(m, routeKeys),
	}
	m.DoneStrict()
	if !to.IsDefault() {
		route.To = to.NetworkOrHost().Value
	} else if p.Errors() == errors {
		route.To = to.DefaultFor(via, from)
	}
	return route, p.Errors() == errors && route.To.IsValid()
}

func (p parser) rule(m *read.Map) (model.Rule, bool) {
	errors := p.Errors()
	rule := model.Rule{
		Pos:      m.Pos,
		From:     m.Get("from").NetworkOrHost(),
		To:       m.Get("to").NetworkOrHost(),
		Table:    m.Get("table").NonZero(),
		Priority: m.Get("priority").Uint32(),
		Mark:     m.Get("mark").Uint32(),
		TOS:      m.Get("type-of-service").Uint8(),
	}
	m.DoneStrict()
	return rule, p.Errors() == errors && !m.Malformed
}

func nameservers(link *model.Link, f read.Field) {
	switch {
	case !f.Given():
	case f.Node.Is(yamlnode.Mapping):
		m := f.Map("nameservers")
		read.AddDNS(&link.DNS, m.Get("addresses"), m.Get("search"))
		m.DoneStrict()
	default:
		// A bare list can only be the servers.
		link.DNS.Servers = read.Items(f, read.Field.Addr)
	}
}
