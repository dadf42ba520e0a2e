package eni

import (
	"netrender/internal/plan"
	"netrender/internal/syntax"
	"netrender/model"
)

// addStanzas puts each family's dynamic method before its static addresses, so
// that the lease is the primary address and the client flushes none of them.
func (i *iface) addStanzas() {
	if i.Kind == model.KindLoopback {
		i.add(plan.IPv4, "loopback")
	}
	if i.DHCP4.Is(true) {
		i.add(plan.IPv4, "dhcp")
	}
	i.addStatic(plan.IPv4)
	switch i.Auto6.Value {
	case model.Auto6DHCP, model.Auto6Stateful:
		if i.ng && !i.DHCP4.Is(true) {
			// A command runs the client: see dhcp6NG.
			i.add(plan.IPv6, "auto")
		} else {
			i.add(plan.IPv6, "dhcp")
		}
	case model.Auto6Stateless, model.Auto6SLAAC:
		i.add(plan.IPv6, "auto")
	}
	i.addStatic(plan.IPv6)
	if len(i.stanzas) == 0 {
		i.add(plan.IPv4, "manual")
	}
	if i.AcceptRA.Is(true) && i.last().family != plan.IPv6 {
		i.add(plan.IPv6, "auto")
	}
}

func (i *iface) add(f plan.Family, method string) *stanza {
	family := "inet"
	if f == plan.IPv6 {
		family = "inet6"
	}
	i.stanzas = append(i.stanzas, stanza{Stanza: i.file.Iface(i.Device, family, method), family: f, method: method})
	return &i.stanzas[len(i.stanzas)-1]
}

func (i *iface) addStatic(f plan.Family) {
	for _, a := range i.AddressesOf(f) {
		if i.needsCommand(a) || i.builtIn(a) {
			continue
		}
		s := i.add(f, "static")
		s.address = a
		s.Set("address", a.Prefix.String())
		if a.Broadcast.Set && !i.ng {
			s.Set("broadcast", a.Broadcast.Value.String())
		}
	}
}

// builtIn reports whether the kernel gives the link this address by itself, so
// that adding it would fail.
func (i *iface) builtIn(a model.Address) bool {
	text := a.Prefix.String()
	return i.Device == "lo" && (text == "127.0.0.1/8" || text == "::1/128")
}

// needsCommand reports whether the static method cannot say all of a.
func (i *iface) needsCommand(a model.Address) bool {
	return i.plan.Label(i.Link, a).Set || (i.ng && plan.OddBroadcast(a).Set)
}

func (i *iface) commandAddresses() {
	s := i.lastOf(plan.IPv4)
	for _, a := range i.Addresses {
		if !i.needsCommand(a) {
			continue
		}
		broadcast := "+"
		if a.Broadcast.Set {
			broadcast = a.Broadcast.Value.String()
		}
		s.Run(syntax.PostUp, "ip", "addr", "add", a.Prefix.String(), "broadcast", broadcast, "dev", i.Device, "label", a.Label.Or(i.Device))
		s.Try(syntax.PostDown, "ip", "addr", "del", a.Prefix.String(), "dev", i.Device)
	}
}
