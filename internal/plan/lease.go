package plan

import "netrender/model"

// LoseIdleDHCP reports the DHCP settings of a family for which l runs no
// client. With keepMetric it leaves the route metric to the caller.
func (p *Plan) LoseIdleDHCP(l *Link, f Family, keepMetric bool) {
	const why = "the link runs no DHCP client for this family"
	if keepMetric {
		l = l.clone()
		l.Overrides(f).RouteMetric = model.Opt[uint32]{}
	}
	p.LoseOverrides(l, f, why)
	if f == IPv4 {
		LoseOpt(p, l, "dhcp-identifier", l.DHCPIdentifier, why)
	}
}

// LoseSeparateDomains reports use-domains where it disagrees with use-dns, for
// a back end that takes a lease's servers and search list together or not at all.
func (p *Plan) LoseSeparateDomains(l *Link, f Family) {
	o, does := l.Overrides(f), model.DomainsSearch
	if o.UseDNS.Is(false) {
		does = model.DomainsIgnore
	}
	if !o.UseDomains.Is(does) {
		LoseOpt(p, l, f.OverridesSetting()+".use-domains", o.UseDomains, `a lease's domains are searched whenever its servers are used: see "use-dns"`)
	}
}
