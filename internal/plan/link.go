package plan

import (
	"encoding/binary"
	"net/netip"

	"netrender/model"
)

// StartsAtBoot reports whether l comes up unasked. A port does so only if its
// master does, since back ends bring a master up along with its first port.
func (l *Link) StartsAtBoot() bool {
	for ; l != nil; l = l.Master {
		if l.Start.Is(model.StartManual) || l.Start.Is(model.StartOff) {
			return false
		}
	}
	return true
}

// WithoutDNS returns a copy of l for LoseIP, for a renderer that has put l's
// DNS in a file of the whole machine.
func (l *Link) WithoutDNS() *Link {
	c := l.clone()
	c.DNS = model.DNS{}
	return c
}

func (l *Link) clone() *Link {
	c := *l
	c.Link = new(*l.Link)
	return &c
}

// PlainLoopback reports whether l is the loopback link with no more than every
// system gives it. Its DNS is not weighed.
func (l *Link) PlainLoopback() bool {
	for _, a := range l.Addresses {
		if a.Prefix != loopbackPrefix(FamilyOf(a.Prefix.Addr())) {
			return false
		}
	}
	return l.Kind == model.KindLoopback && len(l.Routes) == 0 && len(l.Rules) == 0 && !l.Dynamic(IPv4) && !l.Dynamic(IPv6) &&
		!l.MTU.Set && !l.IPv6MTU.Set && !l.MAC.Set && l.StartsAtBoot() && !l.Optional.Value && !l.KeepConfiguration.Value
}

func loopbackPrefix(f Family) netip.Prefix {
	if f == IPv4 {
		return netip.MustParsePrefix("127.0.0.1/8")
	}
	return netip.MustParsePrefix("::1/128")
}

// WithLoopbackAddresses returns a copy of the loopback link l whose addresses
// start with the standard ones of these families, for a file that replaces them.
func (l *Link) WithLoopbackAddresses(families ...Family) *Link {
	c := l.clone()
	c.Addresses = nil
	for _, f := range families {
		c.Addresses = append(c.Addresses, model.Address{Prefix: loopbackPrefix(f)})
	}
	c.Addresses = unique(append(c.Addresses, l.Addresses...), func(a model.Address) netip.Prefix { return a.Prefix })
	return c
}

// SettableMAC returns the MAC to give to l, unless l cannot take it, which it reports.
func (p *Plan) SettableMAC(l *Link) model.Opt[model.MAC] {
	if l.Kind == model.KindInfiniBand || l.Kind == model.KindLoopback || l.MAC.Value.IsInfiniBand() {
		LoseOpt(p, l, "macaddress", l.MAC, string(p.backend)+" can set only an Ethernet address, on an Ethernet link")
		return model.Opt[model.MAC]{}
	}
	return l.MAC
}

// WakeOnLAN returns l's setting if l is an Ethernet NIC, and otherwise reports it.
func (p *Plan) WakeOnLAN(l *Link) model.Opt[bool] {
	if l.Kind == model.KindEthernet {
		return l.WakeOnLAN
	}
	if l.WakeOnLAN.Value {
		LoseOpt(p, l, "wakeonlan", l.WakeOnLAN, "only an Ethernet NIC can wake the machine")
	}
	return model.Opt[bool]{}
}

// OddBroadcast returns a's broadcast address unless it is the last address of
// the prefix, which back ends work out for themselves.
func OddBroadcast(a model.Address) model.Opt[netip.Addr] {
	if !a.Broadcast.Set {
		return a.Broadcast
	}
	last := a.Prefix.Addr().As4()
	binary.BigEndian.PutUint32(last[:], binary.BigEndian.Uint32(last[:])|^uint32(0)>>a.Prefix.Bits())
	if a.Broadcast.Is(netip.AddrFrom4(last)) {
		return model.Opt[netip.Addr]{}
	}
	return a.Broadcast
}

// LoseBridgeUtilsTimes reports two times of bridge l that only ifupdown's
// bridge-utils has. A wait of zero is what other back ends do anyway.
func (p *Plan) LoseBridgeUtilsTimes(l *Link) {
	LoseOpt(p, l, "bridge.gcint", l.Bridge.GCInterval, "current kernels ignore it")
	if l.Bridge.MaxWait.Value > 0 {
		LoseOpt(p, l, "bridge.maxwait", l.Bridge.MaxWait, "only ifupdown has such a wait")
	}
}
