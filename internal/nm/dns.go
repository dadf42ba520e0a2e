package nm

import (
	"net/netip"
	"slices"

	"netrender/internal/plan"
	"netrender/model"
)

// dns puts each server in the section of its family, and the search list in both.
func (b *Builder) dns(c *Profile) {
	if b.ResolvConf {
		return
	}
	for _, ip := range []*IP{&c.IPv4, &c.IPv6} {
		if !ip.Method.Addressed() {
			continue
		}
		ip.DNS = model.DNS{Servers: serversOf(c.EffectiveDNS, ip.Family), Search: c.EffectiveDNS.Search}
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
	b.loseUncarried(nil, b.Plan.Config.DNS)
	for _, l := range b.Plan.Links {
		if l.Master == nil {
			b.loseUncarried(l, l.DNS)
		}
	}
}

func (b *Builder) loseUncarried(l *plan.Link, dns model.DNS) {
	for _, server := range dns.Servers {
		if !b.carried[server.Value.String()] {
			b.Plan.Lose(l, "nameservers.addresses", server.Value, server.Pos, "NetworkManager keeps a DNS server only on a link with an address of the same family")
		}
	}
	for _, domain := range dns.Search {
		if !b.carried[domain.Value] {
			b.Plan.Lose(l, "nameservers.search", domain.Value, domain.Pos, "NetworkManager keeps a search domain only on a link with an address")
		}
	}
}
