// Package eni renders a config as /etc/network/interfaces: for Debian's
// ifupdown with ifenslave, vlan and bridge-utils, or for Alpine's ifupdown-ng.
package eni

import (
	"slices"

	"netrender/diag"
	"netrender/internal/plan"
	"netrender/internal/syntax"
	"netrender/model"
	"netrender/render"
)

// Render returns the interfaces file, the udev rules that give NICs their
// names, and resolv.conf if the root has no resolvconf. It is a
// [render.Renderer].
//
// The dialect chooses the path, and [render.Alpine] also ifupdown-ng's options.
// What has no option is done by a command in the link's stanza.
func Render(cfg *model.Config, opts render.Options) render.Result {
	return plan.Render(cfg, opts, plan.Format{Backend: render.ENI, NeedsNames: true, Write: write})
}

func path(dialect render.Dialect) string {
	switch dialect {
	case render.Debian:
		return "etc/network/interfaces.d/50-cloud-init"
	case render.Ubuntu:
		return "etc/network/interfaces.d/50-cloud-init.cfg"
	}
	return "etc/network/interfaces"
}

// A writer holds what the stanzas of all links share.
type writer struct {
	plan *plan.Plan
	file syntax.Interfaces
	// ng is true for ifupdown-ng, which merges a link's stanzas into one.
	ng    bool
	ranks map[plan.RouteRank]int
	// named finds the links by their kernel names.
	named map[string]*plan.Link
}

func write(p *plan.Plan) {
	w := writer{plan: p, ng: p.Options.Dialect == render.Alpine, ranks: countRanks(p), named: map[string]*plan.Link{}}
	for _, l := range p.Links {
		w.named[l.Device] = l
	}
	// The file may be the only one, so it always brings up the loopback link.
	lo := w.named["lo"]
	if lo == nil {
		lo = &plan.Link{Link: &model.Link{ID: "lo", Kind: model.KindLoopback}, Device: "lo"}
	}
	w.link(lo, plan.MergeDNS(lo.DNS, p.Config.DNS))
	// ifup follows the order of the file, which has lower links first.
	for _, l := range p.Links {
		if l != lo {
			w.link(l, l.EffectiveDNS)
		}
	}
	p.AddFile(path(p.Options.Dialect), 0o644, &w.file)
	p.AddRenameRules(plan.RenameRulesPath(p.Options.Dialect))
	if w.ng {
		noteRenames(p)
	}
	resolvConf(p)
}

// noteRenames tells of what the rules need on Alpine, whose default is mdev.
func noteRenames(p *plan.Plan) {
	if at := slices.IndexFunc(p.Links, (*plan.Link).Renames); at >= 0 {
		l := p.Links[at]
		p.Diagnostics.Add(diag.Notef(l.Pos, "%s: NICs get their names from udev rules, which mdev does not read", l.ID).
			Advise("use eudev, or the names that the kernel gives"))
	}
}

// An iface writes the stanzas of one link.
type iface struct {
	*writer
	*plan.Link
	// stanzas has one for each method and static address, IPv4 first. The first
	// also holds the settings of the link itself.
	stanzas []stanza
}

type stanza struct {
	*syntax.Stanza
	family plan.Family
	method string
	// address is set if the method is static.
	address model.Address
}

func (w *writer) link(l *plan.Link, dns model.DNS) {
	i := iface{writer: w, Link: l}
	i.addStanzas()
	i.start()
	i.checkName()
	switch l.Kind {
	case model.KindBond:
		i.bond()
	case model.KindBridge:
		i.bridge()
	case model.KindVLAN:
		i.vlan()
	}
	i.bondPort()
	i.hardware()
	i.dhcp()
	i.advertisements()
	i.commandAddresses()
	i.routes()
	i.dns(dns)
	i.createMisnamedVLANs()
}

func (i *iface) first() stanza { return i.stanzas[0] }

func (i *iface) last() stanza { return i.stanzas[len(i.stanzas)-1] }

// lastOf returns the stanza after which the link has all addresses of family f.
func (i *iface) lastOf(f plan.Family) stanza {
	for n := len(i.stanzas) - 1; n >= 0; n-- {
		if i.stanzas[n].family == f {
			return i.stanzas[n]
		}
	}
	return i.last()
}

// sysfs returns the path of one of the kernel's files for l.
func sysfs(l *plan.Link, file string) string { return "/sys/class/net/" + l.Device + "/" + file }

// names returns the kernel names of links.
func names(links []*plan.Link) []string {
	all := make([]string, len(links))
	for n, l := range links {
		all[n] = l.Device
	}
	return all
}
