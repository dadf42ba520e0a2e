package plan

import (
	"net/netip"
	"slices"
	"strings"

	"netrender/diag"
	"netrender/internal/syntax"
	"netrender/model"
)

// deriveDNS gives the machine's DNS to every link that has an address, so that
// it holds for as long as any of them is up. If no link has an address, every
// link that is not a port takes it.
func (p *Plan) deriveDNS() {
	usable := keep(p.Links, canCarryDNS)
	carriers := keep(usable, (*Link).HasAddress)
	if len(carriers) == 0 {
		carriers = usable
	}
	for _, l := range p.Links {
		l.EffectiveDNS = MergeDNS(l.DNS)
	}
	if p.Config.DNS.IsZero() {
		return
	}
	for _, l := range carriers {
		l.EffectiveDNS = MergeDNS(l.DNS, p.Config.DNS)
	}
}

func canCarryDNS(l *Link) bool {
	return l.Kind != model.KindLoopback && l.Kind != model.KindNetplan && l.Master == nil
}

// LoseHomelessDNS reports the machine's DNS as lost if no link carries it. A
// renderer calls it unless it has somewhere else to put that DNS.
func (p *Plan) LoseHomelessDNS() {
	if !slices.ContainsFunc(p.Links, canCarryDNS) {
		p.LoseDNS(nil, p.Config.DNS, string(p.backend)+" keeps DNS settings on links, and there is no link to hold these")
	}
}

// AllDNS returns each link's DNS and then the machine's, as one list. A link
// with no address comes after those with one, since it cannot reach its servers.
func (p *Plan) AllDNS() model.DNS {
	var addressed, bare []model.DNS
	for _, l := range p.Links {
		if l.HasAddress() || l.Kind == model.KindLoopback {
			addressed = append(addressed, l.DNS)
		} else {
			bare = append(bare, l.DNS)
		}
	}
	return MergeDNS(append(slices.Concat(addressed, bare), p.Config.DNS)...)
}

// MergeDNS joins DNS settings in order, without repeats.
func MergeDNS(all ...model.DNS) model.DNS {
	var merged model.DNS
	for _, dns := range all {
		merged.Servers = append(merged.Servers, dns.Servers...)
		merged.Search = append(merged.Search, dns.Search...)
	}
	merged.Servers = unique(merged.Servers, func(s model.Item[netip.Addr]) netip.Addr { return s.Value })
	merged.Search = unique(merged.Search, func(s model.Item[string]) string { return s.Value })
	return merged
}

// SearchDomains returns the domains of l (or of the machine, if l is nil) for a
// back end that ends in resolv.conf, and reports those that only route queries.
func (p *Plan) SearchDomains(l *Link, dns model.DNS) []string {
	var domains []string
	for _, domain := range dns.Search {
		if strings.HasPrefix(domain.Value, "~") {
			p.Lose(l, "nameservers.search", domain.Value, domain.Pos, "resolv.conf has no domains that are routed but not searched")
			continue
		}
		domains = append(domains, domain.Value)
	}
	return domains
}

// maxServers is MAXNS in both glibc and musl.
const maxServers = 3

// Servers returns the servers for a back end that ends in resolv.conf, and
// reports those that will never be asked.
func (p *Plan) Servers(l *Link, dns model.DNS) []string {
	if len(dns.Servers) > maxServers {
		LoseItems(p, l, "nameservers.addresses", dns.Servers[maxServers:], "the C library asks only the first three servers")
	}
	return Strings(dns.Servers)
}

// NoteManyServers is for a back end that takes any number of servers, and may
// hand them to resolv.conf or to a local resolver that has no limit.
func (p *Plan) NoteManyServers() {
	if servers := p.AllDNS().Servers; len(servers) > maxServers {
		p.Diagnostics.Add(diag.Notef(servers[maxServers].Pos, "all %d DNS servers are written, but the C library asks only three", len(servers)).
			Advise("a local resolver, such as systemd-resolved, uses them all"))
	}
}

// SetResolvConf sets the servers and the search list in resolv.conf. Whichever
// of the two dns lacks stays as it is.
func (p *Plan) SetResolvConf(dns model.DNS) {
	var entries []syntax.Entry
	if len(dns.Servers) > 0 {
		entries = append(entries, syntax.Entry{Key: "nameserver", Words: p.Servers(nil, dns)})
	}
	if domains := p.SearchDomains(nil, dns); len(domains) > 0 {
		entries = append(entries, syntax.Entry{Key: "search", Words: domains})
	}
	p.SetShared(syntax.ResolvConf, entries...)
}
