package v1

import (
	"netrender/diag"
	"netrender/internal/parse/read"
	"netrender/model"
)

func (p *parser) subnets(link *model.Link, list read.Field) {
	var starts []model.Opt[model.Start]
	for _, subnet := range list.List() {
		if p.Stopped() {
			return
		}
		m := subnet.Map("a subnet")
		starts = append(starts, read.OneOf(m.Get("control"), model.StartAuto, model.StartHotplug, model.StartManual))
		p.subnet(link, m)
		m.Done()
	}
	p.SetStart(link, starts)
}

func (p *parser) subnet(link *model.Link, m *read.Map) {
	// These repeat what the type, the address and the enclosing link say.
	m.Accept("ipv4", "ipv6", "interface")
	s := read.Subnet{Address: m.Get("address", "ip_address")}
	s.Type = p.subnetType(m.Get("type"), s.Address)
	if s.Type.Set && !s.Type.Value.IsStatic() {
		s.Address.Lost("only a subnet of type static or static6 has an address")
	}
	for _, route := range m.Get("routes").List() {
		rm := route.Map("a route")
		read.OneOf(rm.Get("type"), "route")
		s.Routes = read.AddRoute(s.Routes, rm)
	}
	is6 := read.AddSubnet(link, m, s)

	switch mtu := m.Get("mtu").NonZero(); {
	case !mtu.Set:
	case is6:
		p.replaceMTU(&link.IPv6MTU, mtu)
	default:
		p.replaceMTU(&link.MTU, mtu)
	}
	if acceptRA := m.Get("accept-ra").Bool(); acceptRA.Set {
		link.AcceptRA = acceptRA
	}
}

func (p *parser) subnetType(f, address read.Field) model.Opt[read.SubnetType] {
	if !f.Given() && address.Given() {
		p.Report(diag.Warnf(f.Pos(), "this subnet has no type; taking it as static, since it has an address").Advise("add \"type: static\""))
		return model.At(read.Static, f.Pos())
	}
	t := read.OneOf(f.Required(), read.Static, read.Static6, read.DHCP4, "dhcp", read.DHCP6, read.Stateful, read.Stateless, read.SLAAC, read.Manual, "loopback")
	switch t.Value {
	case "dhcp":
		t.Value = read.DHCP4
	case "loopback":
		t.Value = read.Manual
	}
	return t
}

// replaceMTU lets a subnet's MTU win over the link's, as cloud-init does.
func (p *parser) replaceMTU(old *model.Opt[uint32], mtu model.Opt[uint32]) {
	if old.Set && old.Value != mtu.Value {
		d := diag.Warnf(old.Pos, "mtu: %d is ignored: the subnet on line %d sets it to %d", old.Value, mtu.Pos.Line, mtu.Value).Advise("remove one of them")
		d.Setting = "mtu"
		p.Report(d)
	}
	*old = mtu
}
