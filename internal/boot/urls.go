package boot

import (
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"netrender/internal/kernel"
	"netrender/internal/source"
	"netrender/model"
)

// wellKnownURLs returns OpenStack's addresses, with the link-local one once for
// each NIC.
func wellKnownURLs(nics []model.NIC) []string {
	urls := source.WellKnownURLs("")
	for _, nic := range nics {
		for _, url := range source.WellKnownURLs(nic.Name) {
			if !slices.Contains(urls, url) {
				urls = append(urls, url)
			}
		}
	}
	return urls
}

// sortedURLs are a service's URLs by what it takes to reach them.
type sortedURLs struct {
	reachable, needLease, needIPv6 []string
	// skipped need IPv6, which is off.
	skipped []string
}

// sortURLs takes the tests as functions, which are given a URL's host, and the
// NIC of a link-local one.
func sortURLs(urls []string, reachable, hasIPv6 func(string) bool) sortedURLs {
	var s sortedURLs
	for _, url := range urls {
		host := hostOf(url)
		addr, _ := netip.ParseAddr(host)
		switch {
		// Asking a URL that is not valid fails at once, and says why.
		case host == "", reachable(host):
			s.reachable = append(s.reachable, url)
		case !addr.Unmap().Is6():
			s.needLease = append(s.needLease, url)
		case hasIPv6(addr.Zone()):
			s.needIPv6 = append(s.needIPv6, url)
		default:
			s.skipped = append(s.skipped, url)
		}
	}
	return s
}

// hostOf returns "" for a URL that is not valid. NoCloud's may hold "%s".
func hostOf(text string) string {
	u, err := url.Parse(strings.ReplaceAll(text, "%s", "file"))
	if err != nil {
		return ""
	}
	return u.Hostname()
}

// isReachable reports whether the machine has an address and a route for a host.
// A name may stand for any address, so it takes a default route.
func isReachable(host string) bool {
	addr, err := netip.ParseAddr(host)
	if err != nil {
		return host == "localhost" || hasDefaultRoute()
	}
	// Connecting a UDP socket looks the route up, and sends nothing.
	const discard = 9
	conn, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(netip.AddrPortFrom(addr, discard)))
	if err != nil {
		return false
	}
	defer conn.Close() //nolint:errcheck // nothing was sent
	// While a NIC has only a link-local address, IPv6 offers that for any host.
	local, _ := netip.ParseAddrPort(conn.LocalAddr().String())
	return !addr.Is6() || addr.IsLoopback() || addr.IsLinkLocalUnicast() || local.Addr().IsGlobalUnicast()
}

func hasDefaultRoute() bool {
	now, err := kernel.Read()
	return err == nil && slices.ContainsFunc(now.Links, func(l *kernel.Link) bool {
		return slices.ContainsFunc(l.Routes, func(r kernel.Route) bool { return r.To.Bits() == 0 })
	})
}

// hasIPv6 reports whether IPv6 is on for a NIC, or for any if nic is "". NICs
// that have yet to appear get the default. With ipv6.disable=1 there is no file.
func (r *run) hasIPv6(nic string) bool {
	isOn := func(name string) bool {
		data, _ := r.host.Root.ReadFile("/proc/sys/net/ipv6/conf/" + name + "/disable_ipv6")
		return strings.TrimSpace(string(data)) == "0"
	}
	nics := r.host.FallbackNICs()
	if nic != "" {
		nics = slices.DeleteFunc(nics, func(c source.Candidate) bool { return c.Name != nic })
	}
	if len(nics) == 0 {
		return isOn("default")
	}
	return slices.ContainsFunc(nics, func(c source.Candidate) bool { return isOn(c.Name) })
}
