// Package v2 reads network config version 2, which is netplan's format with a
// few additions by cloud-init.
//
// netplan refuses a whole file for one key that it does not know, so here an
// unknown key is always an error.
package v2

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"netrender/diag"
	"netrender/internal/parse/read"
	"netrender/internal/yamlnode"
	"netrender/model"
)

type parser struct{ *read.Reader }

// Sections returns the keys that hold devices.
func Sections() []string {
	return []string{
		"ethernets", "bonds", "bridges", "vlans",
		"wifis", "modems", "tunnels", "vrfs", "dummy-devices", "virtual-ethernets", "nm-devices",
	}
}

// Read reads the mapping that holds "version" and the sections of devices.
func Read(r *read.Reader, root read.Field) {
	p, sections := parser{r}, Sections()
	m := root.Map("a version 2 config")
	m.Accept("version")
	for _, f := range m.Rest() {
		if slices.Contains(sections, f.Key) {
			p.section(f)
		}
	}
	m.Accept(sections...)
	r.Config.Netplan = carry(m, globalKeys)
	m.DoneStrict()
	p.patchPorts(root.Node.Get("openvswitch", "ports"))
	r.ResolveReferences()
	sortKeys(r.Config.Netplan)
	for _, link := range r.Config.Links {
		p.checkReferences(link)
		sortKeys(link.Netplan)
		for _, route := range link.Routes {
			sortKeys(route.Netplan)
		}
	}
}

func (p parser) section(section read.Field) {
	first := len(p.Config.Links)
	var renderer []model.Node
	for _, f := range section.Entries() {
		switch {
		case p.Stopped():
			return
		case f.Key == "renderer" && !f.Node.Is(yamlnode.Mapping):
			renderer = keep(nil, f, rendererName)
		case !p.misplaced(section.Key, f):
			p.device(section.Key, f)
		}
	}
	// A section's renderer is that of each device that names none itself.
	for _, link := range p.Config.Links[first:] {
		if !slices.ContainsFunc(link.Netplan, func(n model.Node) bool { return n.Key == "renderer" }) {
			link.Netplan = append(link.Netplan, renderer...)
		}
	}
}

// misplaced reports a key that only its indentation makes a device's ID.
func (p parser) misplaced(section string, f read.Field) bool {
	var advice string
	switch f.Key {
	case "dhcp4", "dhcp6", "addresses", "gateway4", "gateway6", "nameservers", "routes", "mtu", "set-name", "macaddress", "interfaces", "parameters":
		advice = "indent it under the device that it belongs to"
	case "ethernets", "bonds", "bridges", "vlans", "wifis", "version":
		advice = fmt.Sprintf("line it up with %q", section)
	default:
		return false
	}
	p.Report(diag.Errorf(f.KeyPos, "%q is indented as if it were a device in %q", f.Key, section).Advise("%s", advice))
	return true
}

func (p parser) device(section string, f read.Field) {
	m := f.Map(fmt.Sprintf("%s %.80q", strings.TrimSuffix(section, "s"), f.Key))
	m.Pos = f.KeyPos
	var link *model.Link
	switch section {
	case "ethernets":
		link = p.ethernet(f, m)
	case "bonds":
		link = p.AddNamed(f.Key, model.KindBond, f.KeyPos)
		link.Ports = read.Items(m.Get("interfaces"), read.Field.Text)
		bondParameters(link, m.Get("parameters"))
	case "bridges":
		link = p.AddNamed(f.Key, model.KindBridge, f.KeyPos)
		link.Ports = read.Items(m.Get("interfaces"), read.Field.Text)
		p.bridgeParameters(link, m.Get("parameters"))
	case "vlans":
		link = p.AddNamed(f.Key, model.KindVLAN, f.KeyPos)
		p.SetVLAN(link, m.Get("id"), m.Get("link"))
	default:
		p.netplanDevice(section, f, m)
		return
	}
	p.common(link, m)
	link.Netplan = append(link.Netplan, carry(m, func() keys { return deviceKeys(section) })...)
	if m.Malformed {
		p.Reject(link)
	}
	m.DoneStrict()
}

func (p parser) ethernet(f read.Field, m *read.Map) *model.Link {
	link := p.AddNamed(f.Key, model.KindEthernet, f.KeyPos)
	p.physical(link, m)
	if link.InfiniBandMode = read.Enum[model.InfiniBandMode](m.Get("infiniband-mode")); link.InfiniBandMode.Set {
		link.Kind = model.KindInfiniBand
	}
	match := link.Match
	switch {
	case match.Name.Is("lo") && !match.MAC.Set && len(match.Drivers) == 0 && link.Name.Or("lo") == "lo":
		// This is how netplan's manual gives the loopback more addresses.
		link.Kind, link.Name, link.Match = model.KindLoopback, match.Name, model.Match{}
	case link.Kind == model.KindLoopback && !link.Name.Is("lo"):
		link.Kind = model.KindEthernet
	}
	return link
}

// physical reads the keys of a device that exists before it is configured.
func (p parser) physical(link *model.Link, m *read.Map) {
	link.WakeOnLAN = m.Get("wakeonlan").Bool()

	errors := p.Errors()
	match := m.Get("match").Map("a match")
	p.MatchMAC(link, match.Get("macaddress"))
	link.Match.Name = match.Get("name").Text()
	link.Match.Drivers = read.Items(match.Get("driver"), read.Field.Text)
	match.DoneStrict()
	for _, key := range []string{"macaddress", "name", "driver"} {
		if condition := m.Get("match").Node.Get(key); condition != nil && condition.Kind <= yamlnode.Scalar && condition.Text == "" {
			p.Report(diag.Warnf(condition.Pos, "the match's %s is empty, so it does not narrow the match", key).Advise("fill it in, or remove it"))
		}
	}

	name := m.Get("set-name").Text()
	switch {
	case p.Errors() > errors:
		// Less one of its conditions, the match might find another NIC. The
		// stand-in keeps the ID from being checked as a kernel name.
		p.Reject(link)
		link.Name, link.Match.Name = name, model.At("*", match.Pos)
	case !link.Match.IsZero():
		link.Name = name
	case name.Set && name.Value != link.ID:
		p.Report(diag.Warnf(name.Pos, "set-name needs a match to rename anything; configuring the NIC that is already called %.80q", name.Value).
			Advise("add a match that says which NIC this is"))
		link.Name = name
	}
}

func bondParameters(link *model.Link, f read.Field) {
	m := f.Map("the parameters of a bond")
	if mode := m.Get("mode"); !read.OpenVSwitchMode(link, mode) {
		read.BondOption(link, "mode", mode)
	}
	// Each row is the kernel's name, then netplan's and its other spellings.
	for _, names := range [][]string{
		{"lacp_rate", "lacp-rate"},
		{"miimon", "mii-monitor-interval"},
		{"min_links", "min-links"},
		{"xmit_hash_policy", "transmit-hash-policy"},
		{"ad_select", "ad-select"},
		{"all_slaves_active", "all-members-active", "all-slaves-active"},
		{"arp_interval", "arp-interval"},
		{"arp_ip_target", "arp-ip-targets", "arp-ip-target"},
		{"arp_validate", "arp-validate"},
		{"arp_all_targets", "arp-all-targets"},
		{"updelay", "up-delay"},
		{"downdelay", "down-delay"},
		{"fail_over_mac", "fail-over-mac-policy"},
		{"num_grat_arp", "gratuitous-arp", "gratuitious-arp"},
		{"packets_per_slave", "packets-per-member", "packets-per-slave"},
		{"primary_reselect", "primary-reselect-policy"},
		{"resend_igmp", "resend-igmp"},
		{"lp_interval", "learn-packet-interval"},
		{"primary", "primary"},
	} {
		read.BondOption(link, names[0], m.Get(names[1], names[2:]...))
	}
	m.DoneStrict()
}

func (p parser) bridgeParameters(link *model.Link, f read.Field) {
	m, b := f.Map("the parameters of a bridge"), link.Bridge
	// netplan turns STP on for any bridge that has parameters.
	if b.STP = m.Get("stp").Bool(); !b.STP.Set && f.Given() {
		b.STP = model.At(true, f.KeyPos)
	}
	b.Priority = m.Get("priority").Uint16()
	b.AgeingTime = m.Get("ageing-time", "aging-time").Duration(time.Second)
	b.ForwardDelay = m.Get("forward-delay").Duration(time.Second)
	b.HelloTime = m.Get("hello-time").Duration(time.Second)
	b.MaxAge = m.Get("max-age").Duration(time.Second)
	b.PathCosts = perPort(link, m.Get("path-cost"), read.Field.Uint32)
	b.PortPriorities = perPort(link, m.Get("port-priority"), read.Field.Uint8)
	m.DoneStrict()
}

// perPort reads a mapping from ports to values, or the one value for all ports
// that cloud-init's manual describes.
func perPort[T comparable](link *model.Link, f read.Field, value func(read.Field) model.Opt[T]) []model.PortValue[T] {
	var values []model.PortValue[T]
	if f.Node.Is(yamlnode.Scalar) {
		all := value(f)
		for _, port := range link.Ports {
			values = read.AddPortValue(values, port.Value, all)
		}
		return values
	}
	for _, port := range f.SortedEntries() {
		values = read.AddPortValue(values, port.Key, value(port))
	}
	return values
}
