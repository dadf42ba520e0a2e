// Package v1 reads cloud-init's network config version 1: a list of links,
// routes and name servers, each with a type.
package v1

import (
	"fmt"

	"netrender/diag"
	"netrender/internal/parse/read"
	"netrender/model"
)

type parser struct {
	*read.Reader
	// bound holds name servers for links that may be defined further down.
	bound []boundDNS
	// nameless holds the NICs that have only a MAC.
	nameless []*model.Link
}

type boundDNS struct {
	link model.Opt[string]
	dns  model.DNS
}

// Read reads the mapping that holds "version" and "config". A NIC with no name
// takes that of the one in nics that has its MAC.
func Read(r *read.Reader, root read.Field, nics []model.NIC) {
	p := parser{Reader: r}
	m := root.Map("a version 1 config")
	m.Accept("version")
	config := m.Get("config")
	if config.Node == nil {
		config.Required()
	}
	for _, entry := range config.List() {
		if r.Stopped() {
			return
		}
		p.entry(entry.Map("this entry"))
	}
	m.Done()
	r.NameNICs(p.nameless, nics)
	r.ResolveReferences()
	p.bindDNS()
}

func (p *parser) entry(m *read.Map) {
	// MAAS numbers its entries.
	m.Accept("id")
	kind := read.OneOf(m.Get("type").Required(), "physical", "bond", "bridge", "vlan", "infiniband", "loopback", "nameserver", "route")
	switch kind.Value {
	case "":
		p.untyped(m)
	case "nameserver":
		p.nameserver(m)
	case "route":
		m.What = "a route"
		p.Config.Routes = read.AddRoute(p.Config.Routes, m)
	case "physical":
		p.link(m, kind.Value, model.KindEthernet)
	default:
		p.link(m, kind.Value, model.Kind(kind.Value))
	}
}

// untyped keeps the name of an entry whose type is bad, so that a mention of
// it is not reported as well.
func (p *parser) untyped(m *read.Map) {
	if name := m.Get("name"); name.Node.String() != "" {
		p.Reject(p.AddNamed(name.Node.Text, model.KindEthernet, name.Pos()))
	}
	m.Abandon()
}

// identify adds the link that m defines. If it cannot be told which that is,
// the result is not in the config, and serves to find its other problems.
func (p *parser) identify(m *read.Map, typeName string, kind model.Kind) *model.Link {
	m.What = "this " + typeName + " link"
	name := m.Get("name")
	if !name.Given() && kind.Physical() && m.Get("mac_address").Given() {
		p.Report(diag.Warnf(m.Pos, "%s has no name; it is found by its MAC", m.What).Advise("add a name, without which cloud-init skips the link"))
		link := p.AddLink("", kind, m.Pos)
		p.nameless = append(p.nameless, link)
		return link
	}
	if text := name.Required().Text(); text.Set {
		m.What = fmt.Sprintf("%s link %.80q", typeName, text.Value)
		return p.AddNamed(text.Value, kind, text.Pos)
	}
	link := new(model.Link)
	read.SetKind(link, kind)
	return link
}

func (p *parser) link(m *read.Map, typeName string, kind model.Kind) {
	link := p.identify(m, typeName, kind)
	link.MTU = m.Get("mtu").NonZero()
	// MAAS writes accept_ra.
	link.AcceptRA = m.Get("accept-ra", "accept_ra").Bool()
	link.WakeOnLAN = m.Get("wakeonlan").Bool()
	link.Optional = m.Get("optional").Bool()
	link.KeepConfiguration = m.Get("keep_configuration").Bool()

	mac, params := m.Get("mac_address"), m.Get("params")
	if !link.Kind.Physical() {
		link.MAC = mac.MAC()
	}
	switch link.Kind {
	case model.KindEthernet, model.KindInfiniBand:
		p.nic(link, mac, params)
	case model.KindBond:
		link.Ports = read.Items(m.Get("bond_interfaces"), read.Field.Text)
		bondParams(link, params)
	case model.KindBridge:
		link.Ports = read.Items(m.Get("bridge_interfaces"), read.Field.Text)
		for _, param := range params.SortedEntries() {
			read.BridgeOption(link, param)
		}
	case model.KindVLAN:
		p.SetVLAN(link, m.Get("vlan_id"), m.Get("vlan_link"))
		fallthrough
	default:
		params.Map("the params of " + m.What).Done()
	}
	p.subnets(link, m.Get("subnets"))
	m.Done()
}

func (p *parser) nic(link *model.Link, mac, params read.Field) {
	p.MatchMAC(link, mac)
	m := params.Map("the params of a NIC")
	if driver := m.Get("driver"); mac.Given() {
		link.Match.Drivers = read.Items(driver, read.Field.Text)
	} else {
		driver.Lost("it narrows a match on mac_address, and there is none")
	}
	m.Get("device_id").Lost("a NIC cannot be matched by its device ID")
	m.Done()
}

func bondParams(link *model.Link, params read.Field) {
	for _, param := range params.SortedEntries() {
		if !read.OpenVSwitchMode(link, param) {
			read.KernelBondOption(link, param)
		}
	}
}

func (p *parser) nameserver(m *read.Map) {
	m.What = "a nameserver entry"
	servers, search := m.Get("address"), m.Get("search")
	if link := m.Get("interface").Text(); link.Set {
		bound := boundDNS{link: link}
		read.AddDNS(&bound.dns, servers, search)
		p.bound = append(p.bound, bound)
	} else {
		read.AddDNS(&p.Config.DNS, servers, search)
	}
	m.Done()
}

func (p *parser) bindDNS() {
	for _, bound := range p.bound {
		link := p.Link(bound.link.Value)
		if link == nil {
			p.Report(diag.Errorf(bound.link.Pos, "these name servers are for interface %.80q, which is not defined", bound.link.Value).
				Advise("name a link of this config, or remove \"interface\" to use them for the whole machine"))
			continue
		}
		link.DNS.Servers = append(link.DNS.Servers, bound.dns.Servers...)
		link.DNS.Search = append(link.DNS.Search, bound.dns.Search...)
	}
}
