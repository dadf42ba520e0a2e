// Package openstack reads network_data.json, as Nova, Ironic and Metal3 write
// it: links, the networks on them, and services.
package openstack

import (
	"fmt"

	"netrender/diag"
	"netrender/internal/parse/read"
	"netrender/model"
)

type parser struct {
	*read.Reader
	nics []model.NIC
	// byID finds a link by the input's own ID, which is seldom a usable name.
	byID  map[string]*entry
	links []*entry
	// spares is the last number that told two made-up VLAN names apart.
	spares int
}

// Read reads a whole document. Links with no name take that of the NIC in nics
// that has their MAC.
func Read(r *read.Reader, root read.Field, nics []model.NIC) {
	p := parser{Reader: r, nics: nics, byID: map[string]*entry{}}
	m := root.Map("network_data.json")
	p.readLinks(m.Get("links"))
	for _, network := range m.Get("networks").List() {
		if r.Stopped() {
			return
		}
		p.network(network.Map("this network"))
	}
	services(&r.Config.DNS, m.Get("services"))
	m.Done()
	for _, link := range r.Config.Links {
		setAcceptRA(link)
	}
	r.ResolveReferences()
}

func (p *parser) network(m *read.Map) {
	m.Accept("network_id")
	if id := m.Get("id").Text(); id.Set {
		m.What = fmt.Sprintf("network %.80q", id.Value)
	}
	link := p.linkOf(m)
	// Nova also lists the address that DHCP or SLAAC is going to give, which
	// only a static type uses.
	s := read.Subnet{Type: networkType(m.Get("type").Required()), Address: m.Get("ip_address", "address")}
	for _, route := range m.Get("routes").List() {
		rm := route.Map("a route")
		services(&link.DNS, rm.Get("services"))
		s.Routes = read.AddRoute(s.Routes, rm)
	}
	services(&link.DNS, m.Get("services"))
	read.AddSubnet(link, m, s)
	m.Done()
}

// linkOf returns the link that a network is on or, so that the network's other
// problems are still found, one that is not in the config.
func (p *parser) linkOf(m *read.Map) *model.Link {
	id := m.Get("link").Required().Text()
	if e := p.byID[id.Value]; e != nil {
		return e.link
	}
	if id.Set {
		p.Report(diag.Errorf(id.Pos, "%s is on link %.80q, which is not defined", m.What, id.Value).Advise("use the id of an entry in \"links\""))
	}
	return new(model.Link)
}

func networkType(f read.Field) model.Opt[read.SubnetType] {
	t := read.OneOf(f, "ipv4", "ipv4_dhcp", "ipv6", "ipv6_dhcp", read.SLAAC, read.Stateful, read.Stateless,
		read.Static, read.Static6, read.DHCP4, read.DHCP6, read.Manual)
	switch t.Value {
	case "ipv4":
		t.Value = read.Static
	case "ipv6":
		t.Value = read.Static6
	case "ipv4_dhcp":
		t.Value = read.DHCP4
	case "ipv6_dhcp":
		t.Value = read.DHCP6
	}
	return t
}

// setAcceptRA follows Neutron: DHCPv6 gives no routes, so it needs router
// advertisements, and a link whose IPv6 is all static must not add to it.
func setAcceptRA(link *model.Link) {
	if link.Auto6.Is(model.Auto6DHCP) || link.Auto6.Is(model.Auto6Stateful) {
		link.AcceptRA = model.At(true, link.Auto6.Pos)
	}
	for _, address := range link.Addresses {
		if address.Prefix.Addr().Is6() && !link.Auto6.Set && !link.AcceptRA.Set {
			link.AcceptRA = model.At(false, address.Pos)
		}
	}
}

func services(dns *model.DNS, list read.Field) {
	for _, service := range list.List() {
		m := service.Map("a service")
		kind := m.Get("type")
		if read.Nearest(kind.Text().Or("dns"), []string{"dns"}) == "" {
			service.Lost("only services of type dns are network settings")
			m.Abandon()
			continue
		}
		if kind.Node.String() != "" {
			read.OneOf(kind, "dns")
		}
		read.AddDNS(dns, m.Get("address"), m.Get("search"))
		m.Done()
	}
}
