package nm

import (
	"net/netip"
	"slices"

	"netrender/diag"
	"netrender/internal/plan"
	"netrender/model"
)

// strayDNS returns the DNS that is set on a port, or on a link with no address
// of its family. NetworkManager refuses it there, but merges all links' DNS, so
// any other link serves as well.
func strayDNS(p *plan.Plan) model.DNS {
	var stray model.DNS
	for _, l := range p.Links {
		holds := l.Master == nil && l.Kind != model.KindLoopback
		if !holds || !l.HasAddress() {
			stray.Search = append(stray.Search, l.DNS.Search...)
		}
		for _, f := range plan.Families() {
			if !holds || (!l.Dynamic(f) && len(l.AddressesOf(f)) == 0 && (f == plan.IPv4 || !followsRoutersUnasked(l))) {
				stray.Servers = append(stray.Servers, serversOf(l.DNS, f)...)
			}
		}
	}
	return plan.MergeDNS(stray)
}

// maxStrayCopies keeps a small input from making gigabytes of profiles.
const maxStrayCopies = 100_000

// limitStray refuses more stray DNS than can be copied to every link.
func limitStray(p *plan.Plan, stray model.DNS) model.DNS {
	n := len(stray.Servers) + len(stray.Search)
	if n*len(p.Links) <= maxStrayCopies {
		return stray
	}
	p.Diagnostics.Add(diag.Errorf(diag.Pos{}, "copying %d DNS settings to each of %d links would pass the limit of 100,000", n, len(p.Links)).
		Advise("NetworkManager cannot hold DNS on a port or a link with no address; move it to a link that has one"))
	return model.DNS{}
}

// dns puts each server in the section of its family, and the search list in both.
func (b *Builder) dns(c *Profile) {
	for _, ip := range []*IP{&c.IPv4, &c.IPv6} {
		if !ip.Method.Addressed() {
			continue
		}
		ip.DNS = model.DNS{Servers: serversOf(c.DNS, ip.Family), Search: c.DNS.Search}
		for _, text := range slices.Concat(plan.Strings(ip.DNS.Servers), plan.Strings(ip.DNS.Search)) {
			b.carried[text] = true
		}
	}
}

func serversOf(dns model.DNS, f plan.Family) []model.Item[netip.Addr] {
	return slices.DeleteFunc(slices.Clone(dns.Servers), func(s model.Item[netip.Addr]) bool { return plan.FamilyOf(s.Value) != f })
}

// LoseUncarriedDNS reports the servers and search domains that are in no
// profile. It must come after every call to Profile.
func (b *Builder) LoseUncarriedDNS() {
	if b.ResolvConf {
		return
	}
	if !b.p.Options.ForeignResolvConf {
		b.p.NoteManyServers()
	}
	b.loseUncarried(nil, b.p.Config.DNS)
	for _, l := range b.p.Links {
		b.loseUncarried(l, l.DNS)
	}
}

func (b *Builder) loseUncarried(l *plan.Link, dns model.DNS) {
	for _, server := range dns.Servers {
		if !b.carried[server.Value.String()] {
			b.p.Lose(l, "nameservers.addresses", server.Value, server.Pos, "NetworkManager keeps a DNS server only on a link with an address of the same family")
		}
	}
	for _, domain := range dns.Search {
		if !b.carried[domain.Value] {
			b.p.Lose(l, "nameservers.search", domain.Value, domain.Pos, "NetworkManager keeps a search domain only on a link with an address")
		}
	}
}
