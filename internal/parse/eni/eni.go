// Package eni reads ifupdown's /etc/network/interfaces, which old config
// drives, Proxmox and NoCloud seeds use as a network config.
package eni

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"netrender/diag"
	"netrender/internal/parse/read"
	"netrender/model"
)

type parser struct {
	*read.Reader
	// members holds each "bond-master" option, with the link that has it.
	members []member
	// bondOptions holds each option that a bond has been given.
	bondOptions map[bondOption]read.Field
}

type bondOption struct {
	bond *model.Link
	key  string
}

type member struct {
	link   *model.Link
	master model.Opt[string]
	// options are those of the bond that the port's stanza holds.
	options []read.Field
}

// Read reads a whole file.
func Read(r *read.Reader, source *diag.File, text []byte) {
	p, f := parser{Reader: r, bondOptions: map[bondOption]read.Field{}}, split(r, source, text)
	if len(f.stanzas) == 0 && r.Errors() == 0 {
		r.Report(diag.Errorf(diag.Pos{File: source, Line: 1, Column: 1}, "this interfaces file has no iface stanza").
			Advise("give the file that holds the stanzas; files that \"source\" names are not read"))
	}
	byLink := map[string][]*stanza{}
	var names []string
	for _, st := range f.stanzas {
		name, _, _ := strings.Cut(st.name.Text, ":")
		if byLink[name] == nil {
			names = append(names, name)
		}
		byLink[name] = append(byLink[name], st)
	}
	for _, name := range names {
		if r.Stopped() {
			return
		}
		p.link(name, byLink[name], f.starts)
	}
	p.joinBonds()
	p.shareLoopbackDNS()
	r.ResolveReferences()
	p.checkStarts(f, byLink)
}

// link reads all stanzas of one link: one for each family, and its aliases.
func (p *parser) link(name string, stanzas []*stanza, starts map[string]model.Opt[model.Start]) {
	link := p.AddNamed(name, kindOf(name, stanzas), stanzas[0].name.Pos)
	var vlan vlanOptions
	var own []model.Opt[model.Start]
	for _, st := range stanzas {
		if p.Stopped() {
			return
		}
		options := st.mapping()
		p.Report(options.Repeats()...)
		m := p.Field("iface", options).Map(fmt.Sprintf("iface %.80q", st.name.Text))
		p.addressing(link, st, m)
		p.device(link, m, &vlan)
		for _, c := range st.commands {
			p.command(link, st, c)
		}
		m.Accept("iface", "auto", "pre-up", "post-up", "pre-down", "post-down")
		m.Done()
		own = append(own, cmp.Or(starts[st.name.Text], model.At(model.StartManual, st.name.Pos)))
	}
	p.SetStart(link, own)
	if link.Kind == model.KindVLAN {
		p.vlan(link, vlan)
	}
}

// kindOf tells a link's kind as ifupdown's scripts do, by options and by name.
func kindOf(name string, stanzas []*stanza) model.Kind {
	has := func(prefixes ...string) bool {
		for _, st := range stanzas {
			for _, option := range st.options {
				if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(option.Key, prefix) }) {
					return true
				}
			}
		}
		return false
	}
	_, tag := splitVLANName(name)
	switch {
	case has("bridge-ports"):
		return model.KindBridge
	case has("bond-slaves", "bond-members", "slaves"), has("bond-") && !has("bond-master"):
		return model.KindBond
	case has("vlan-raw-device"), tag != "" && strings.Contains(name, "."):
		return model.KindVLAN
	}
	return model.KindEthernet
}

// splitVLANName reads the names eth0.100 and vlan100.
func splitVLANName(name string) (parent, tag string) {
	stem := strings.TrimRight(name, "0123456789")
	if parent, ok := strings.CutSuffix(stem, "."); ok {
		return parent, name[len(stem):]
	}
	if stem == "vlan" {
		return "", name[len(stem):]
	}
	return "", ""
}

type vlanOptions struct{ parent, tag read.Field }

// device reads the options that concern the link, whichever stanza has them.
func (p *parser) device(link *model.Link, m *read.Map, vlan *vlanOptions) {
	read.Assign(&link.MTU, m.Get("mtu"), m.Get("mtu").NonZero())
	if mac := m.Get("hwaddress"); mac.Given() {
		mac = mac.WithText(strings.TrimPrefix(mac.Node.Text, "ether "))
		// Nova writes hwaddress to say which NIC it means, and cloud-init
		// reads it so, although ifupdown would set the address.
		if link.Kind.Physical() {
			p.MatchMAC(link, mac)
		} else {
			link.MAC = mac.MAC()
		}
	}
	if wake := read.OneOf(m.Get("ethernet-wol"), "g", "d"); wake.Set {
		link.WakeOnLAN = model.At(wake.Is("g"), wake.Pos)
	}
	port := member{link: link, master: m.Get("bond-master").Text()}
	var taken []string
	for _, f := range m.Rest() {
		switch {
		case link.Kind == model.KindVLAN && f.Key == "vlan-raw-device":
			vlan.parent = f
		case link.Kind == model.KindVLAN && f.Key == "vlan-id":
			vlan.tag = f
		case port.master.Set && link.Kind != model.KindBond && isBondOption(f):
			port.options = append(port.options, f)
		case !p.kindOption(link, f):
			continue
		}
		taken = append(taken, f.Key)
	}
	if port.master.Set {
		p.members = append(p.members, port)
	}
	m.Accept(append(taken, "bond-slaves", "bridge-ports", "vlan-raw-device")...)
}

func isBondOption(f read.Field) bool { return strings.HasPrefix(f.Key, "bond-") || f.Key == "slaves" }

// kindOption reads f if it is an option of a bond or bridge.
func (p *parser) kindOption(link *model.Link, f read.Field) bool {
	switch {
	case link.Kind == model.KindBridge && f.Key == "bridge-ports" && isPattern(f):
		f.Invalid("a list of ports", "name each port; \"all\" and \"regex\" depend on the machine")
	case link.Kind == model.KindBridge && strings.HasPrefix(f.Key, "bridge-"):
		read.BridgeOption(link, f)
	case link.Kind == model.KindBond && f.Key == "bond-members":
		read.BondOption(link, "slaves", f)
	case link.Kind == model.KindBond && isBondOption(f):
		p.bondOption(link, f)
	case f.Key == "bond-slaves" || f.Key == "vlan-raw-device":
		f.Lost("the link is already a " + string(link.Kind))
	default:
		return false
	}
	return true
}

func isPattern(ports read.Field) bool {
	first, _, _ := strings.Cut(ports.Node.Text, " ")
	return first == "all" || first == "regex"
}

func (p *parser) vlan(link *model.Link, given vlanOptions) {
	parent, tag := splitVLANName(link.ID)
	if !given.parent.Given() {
		given.parent = p.Scalar("vlan-raw-device", link.Pos, parent, link.Pos)
	}
	if !given.tag.Given() {
		given.tag = p.Scalar("vlan-id", link.Pos, tag, link.Pos)
	}
	p.SetVLAN(link, given.tag, given.parent)
}

// shareLoopbackDNS makes the DNS under "lo" the machine's, which is what
// writing it there is for.
func (p *parser) shareLoopbackDNS() {
	if lo := p.Link("lo"); lo != nil && lo.Kind == model.KindLoopback {
		p.Config.DNS, lo.DNS, lo.Start = lo.DNS, model.DNS{}, model.Opt[model.Start]{}
	}
}

// checkStarts starts the links that ifupdown's scripts start for the link above
// them, and warns of what would leave a machine off the network.
func (p *parser) checkStarts(f file, defined map[string][]*stanza) {
	var startBelow func(link *model.Link)
	startBelow = func(link *model.Link) {
		below := slices.Clone(link.Ports)
		if link.VLAN != nil {
			below = append(below, link.VLAN.Parent)
		}
		for _, ref := range below {
			if lower := p.Link(ref.Value); lower != nil && lower.Start.Is(model.StartManual) {
				lower.Start = link.Start
				startBelow(lower)
			}
		}
	}
	var idle *model.Link
	started := false
	for _, link := range p.Config.Links {
		if link.Start.Is(model.StartManual) {
			idle = cmp.Or(idle, link)
		} else if link.Kind != model.KindLoopback {
			started = true
			startBelow(link)
		}
	}
	if !started && idle != nil {
		p.Report(diag.Warnf(idle.Pos, "no interface is marked auto, so none starts at boot").Advise("add the line \"auto %s\"", idle.ID))
	}
	for _, name := range slices.Sorted(maps.Keys(f.starts)) {
		if base, _, _ := strings.Cut(name, ":"); defined[base] == nil && p.Link(base) == nil && name != "lo" && p.Errors() == 0 {
			p.Report(diag.Warnf(f.starts[name].Pos, "%.80q is to be started, but has no iface stanza", name).Advise("add one, or correct the name"))
		}
	}
}
