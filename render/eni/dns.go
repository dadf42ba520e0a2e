package eni

import (
	"slices"

	"netrender/diag"
	"netrender/internal/plan"
	"netrender/model"
)

// dns writes the options that resolvconf's hook reads. It keeps one record for
// each family of a link, which every stanza of that family replaces.
func (i *iface) dns(dns model.DNS) {
	if dns.IsZero() {
		return
	}
	stanzas := i.stanzas
	if i.ng {
		stanzas = stanzas[:1]
	}
	owner := i.Link
	if i.Kind == model.KindLoopback {
		owner = nil
	}
	search := i.plan.SearchDomains(owner, dns)
	bothFamilies := stanzas[0].family != stanzas[len(stanzas)-1].family
	for _, s := range stanzas {
		var servers []string
		for _, server := range dns.Servers {
			if !bothFamilies || plan.FamilyOf(server.Value) == s.family {
				servers = append(servers, server.Value.String())
			}
		}
		s.Set("dns-nameservers", servers...)
		s.Set("dns-search", search...)
	}
}

// resolvConf sets DNS directly in a root where nothing reads the dns options.
func resolvConf(p *plan.Plan) {
	if !p.Options.NoResolvconf {
		p.NoteManyServers()
		return
	}
	dns := p.AllDNS()
	if dns.IsZero() {
		return
	}
	if p.Options.ForeignResolvConf {
		p.LoseDNS(nil, dns, "the root has no resolvconf, and its resolv.conf is a symlink or a mount point; install resolvconf")
		return
	}
	p.SetResolvConf(dns)
	if at := slices.IndexFunc(p.Links, runsClient); at >= 0 {
		l := p.Links[at]
		pos := l.Auto6.Pos
		if l.DHCP4.Is(true) {
			pos = l.DHCP4.Pos
		}
		warning := diag.Warnf(pos, "%s: the DHCP client will replace the DNS settings in resolv.conf with those of its lease", l.ID)
		warning.Setting = "nameservers.addresses"
		p.Diagnostics.Add(warning.Advise("install resolvconf, which merges the two"))
	}
}

func runsClient(l *plan.Link) bool { return l.DHCP4.Is(true) || l.UsesDHCP6() }
