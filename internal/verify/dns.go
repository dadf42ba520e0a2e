package verify

import (
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"netrender/internal/plan"
	"netrender/model"
)

// A Resolver is the DNS configuration that programs on the machine end up using.
type Resolver struct {
	// Source is where it was read: a path, or "systemd-resolved".
	Source  string
	Servers []OnLink[netip.Addr]
	// Domains are in lower case, with "~" before one that is only routed.
	Domains []OnLink[string]
}

// OnLink is a value of the link with this index, or of the machine if that is 0.
type OnLink[T comparable] struct {
	Index int
	Value T
}

const resolvedName = "systemd-resolved"

// readResolver reads resolv.conf, and looks behind it if that leads to
// systemd-resolved.
func readResolver(root string, askResolved func() (Resolver, error)) Resolver {
	r := readResolvConf(root, "/etc/resolv.conf")
	target, _ := os.Readlink(filepath.Join(root, r.Source))
	stub := slices.ContainsFunc(r.Servers, func(s OnLink[netip.Addr]) bool {
		return s.Value == netip.AddrFrom4([4]byte{127, 0, 0, 53}) || s.Value == netip.AddrFrom4([4]byte{127, 0, 0, 54})
	})
	if !stub && !strings.Contains(target, "systemd/resolve/") {
		return r
	}
	if resolved, err := askResolved(); err == nil {
		return resolved
	}
	// Without D-Bus, this file has the servers, though not which link has each.
	return readResolvConf(root, "/run/systemd/resolve/resolv.conf")
}

func readResolvConf(root, path string) Resolver {
	r := Resolver{Source: path}
	// The C library takes a file that it cannot read for an empty one.
	data, _ := os.ReadFile(filepath.Join(root, path))
	for line := range strings.Lines(string(data)) {
		words := strings.Fields(line)
		if len(words) < 2 {
			continue
		}
		switch words[0] {
		case "nameserver":
			if addr, err := netip.ParseAddr(words[1]); err == nil {
				r.Servers = append(r.Servers, OnLink[netip.Addr]{Value: addr.WithZone("")})
			}
		case "search", "domain":
			// Only the last such line counts.
			r.Domains = nil
			for _, domain := range words[1:] {
				r.Domains = append(r.Domains, OnLink[string]{Value: plainDomain(domain)})
			}
		}
	}
	return r
}

func plainDomain(domain string) string { return strings.TrimSuffix(strings.ToLower(domain), ".") }

// dns checks the servers and domains of a link, or of the machine. Their order
// is not compared, since back ends sort them by link and by family.
func (s subject) dns(want model.DNS) {
	if want.IsZero() {
		return
	}
	resolver := s.snapshot.Resolver
	servers, domains := visible(s, resolver.Servers), visible(s, resolver.Domains)
	for _, server := range want.Servers {
		has := slices.Contains(servers, server.Value.WithZone(""))
		if !has && s.hidden(servers) != "" {
			s.note(server.Pos, "the server %s is not checked: %s %s", server.Value, resolver.Source, s.hidden(servers))
			continue
		}
		s.check(has, "nameservers.addresses", server.Pos, server.Value, within(resolver.Source, servers))
	}
	for _, domain := range want.Search {
		if strings.HasPrefix(domain.Value, "~") && resolver.Source != resolvedName {
			s.note(domain.Pos, "%s is not checked: %s cannot show a domain that is only routed", domain.Value, resolver.Source)
			continue
		}
		s.check(slices.Contains(domains, plainDomain(domain.Value)), "nameservers.search", domain.Pos, domain.Value, within(resolver.Source, domains))
	}
}

// hidden says why a server may be set and still be missing from resolv.conf.
func (s subject) hidden(servers []netip.Addr) string {
	if s.snapshot.Resolver.Source == resolvedName {
		return ""
	}
	if len(servers) > 0 && servers[0].IsLoopback() {
		return "leads to a local resolver, whose own servers cannot be seen"
	}
	// resolvconf stops at three servers, as the C library does.
	if len(servers) != 3 {
		return ""
	}
	wanted := model.Values(s.plan.AllDNS().Servers)
	ours := !slices.ContainsFunc(servers, func(addr netip.Addr) bool { return !slices.Contains(wanted, addr) })
	if ours || slices.ContainsFunc(s.plan.Links, func(l *plan.Link) bool { return l.Dynamic(plan.IPv4) || l.Dynamic(plan.IPv6) }) {
		return "already has the three servers that the C library asks"
	}
	return ""
}

// visible returns the values that hold for the subject: a link's own and the
// machine's, or for the machine those of every link.
func visible[T comparable](s subject, all []OnLink[T]) []T {
	var values []T
	for _, each := range all {
		if s.have == nil || s.have.Kind == model.KindLoopback || each.Index == 0 || each.Index == s.have.Index {
			values = append(values, each.Value)
		}
	}
	return values
}

func within[T any](source string, values []T) func() string {
	return func() string {
		if len(values) == 0 {
			return "none in " + source
		}
		return list(values)() + " in " + source
	}
}
