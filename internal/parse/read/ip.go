package read

import (
	"math/bits"
	"net/netip"
	"strings"

	"netrender/diag"
	"netrender/model"
)

func parseAddr(text string) (netip.Addr, bool) {
	addr, err := netip.ParseAddr(text)
	return addr, err == nil
}

func explainAddr(text string) (wanted, advice string) {
	host, _, hasPrefix := strings.Cut(text, "/")
	_, err := netip.ParseAddr(host)
	switch {
	case err == nil && hasPrefix:
		advice = "remove the prefix length"
	case err != nil && strings.Contains(err.Error(), "leading zero"):
		advice = "remove the leading zeros, which some programs read as octal"
	default:
		advice = "write an address such as 192.0.2.1 or 2001:db8::1"
	}
	return "an IP address", advice
}

// Addr returns an IP address.
func (f Field) Addr() model.Opt[netip.Addr] { return convert(f, parseAddr, explainAddr) }

// NextHop returns a gateway. Producers write 0.0.0.0 or :: for none. Version 1
// allows a prefix length on it, and a zone only repeats the route's link.
func (f Field) NextHop() model.Opt[netip.Addr] {
	hop := convert(f, func(text string) (netip.Addr, bool) {
		host, mask, hasMask := strings.Cut(text, "/")
		addr, ok := parseAddr(host)
		if ok && hasMask {
			_, ok = parseMask(mask, addr)
		}
		return addr.WithZone(""), ok
	}, explainAddr)
	if hop.Value.IsUnspecified() {
		return model.Opt[netip.Addr]{}
	}
	return hop
}

// parseMask reads a prefix length or a netmask for an address like addr.
func parseMask(text string, addr netip.Addr) (int, bool) {
	if n, ok := parseNumber(strings.TrimPrefix(text, "/")); ok {
		return int(n), n <= uint64(addr.BitLen())
	}
	mask, ok := parseAddr(text)
	// A mask of no bits means the same in either family.
	if !ok || (mask.Is4() != addr.Is4() && !mask.IsUnspecified()) {
		return 0, false
	}
	ones, leading := 0, 0
	for i, b := range mask.AsSlice() {
		ones += bits.OnesCount8(b)
		if leading == 8*i {
			leading += bits.LeadingZeros8(^b)
		}
	}
	return ones, ones == leading
}

func (f Field) mask(addr netip.Addr) model.Opt[int] {
	return convert(f, func(text string) (int, bool) { return parseMask(text, addr) }, func(string) (string, string) {
		if addr.Is4() {
			return "an IPv4 prefix length or netmask", "write a length from 0 to 32, or a mask with no gaps such as 255.255.255.0"
		}
		return "an IPv6 prefix length or netmask", "write a length from 0 to 128, or a mask with no gaps such as ffff:ffff:ffff:ffff::"
	})
}

// prefix reads an address whose length follows a slash or is in one of masks,
// strongest first. If there is none, bare chooses it.
func (f Field) prefix(masks []Field, bare func(netip.Addr) int) model.Opt[netip.Prefix] {
	text, errors := f.Text(), f.r.Errors()
	if !text.Set {
		return model.Opt[netip.Prefix]{}
	}
	if p, err := netip.ParsePrefix(text.Value); err == nil && len(masks) == 0 {
		return model.At(p, text.Pos)
	}
	host, suffix, hasSuffix := strings.Cut(text.Value, "/")
	addr, ok := parseAddr(strings.TrimSpace(host))
	if !ok || addr.Zone() != "" || (hasSuffix && suffix == "") {
		_, advice := explainAddr(host)
		f.Invalid("an IP address or prefix", strings.Replace(advice, "192.0.2.1 or 2001:db8::1", "192.0.2.10/24 or 2001:db8::10/64", 1))
		return model.Opt[netip.Prefix]{}
	}
	var length model.Opt[int]
	if hasSuffix {
		length = f.WithText(suffix).mask(addr)
	}
	for _, mask := range masks {
		if other := mask.mask(addr); !length.Set {
			length = other
		} else if other.Set && other.Value != length.Value {
			mask.lose("the prefix length is already given as "+netip.PrefixFrom(addr, length.Value).String(), "remove one of them")
		}
	}
	if f.r.Errors() > errors {
		return model.Opt[netip.Prefix]{}
	}
	if !length.Set {
		length.Value = bare(addr)
	}
	return model.At(netip.PrefixFrom(addr, length.Value), text.Pos)
}

// assume warns of a missing prefix length, and takes cloud-init's.
func (f Field) assume(addr netip.Addr) int {
	length := 24
	if addr.Is6() {
		length = 64
	}
	f.r.Report(diag.Warnf(f.Pos(), "%s has no prefix length; taking /%d", addr, length).Advise("write %s/%d, or the length that the network has", addr, length))
	return length
}

// Address returns an interface's address, with its host bits.
func (f Field) Address(masks ...Field) model.Opt[netip.Prefix] { return f.prefix(masks, f.assume) }

// AddressOrHost is Address for the formats in which a bare address is one host.
func (f Field) AddressOrHost(masks ...Field) model.Opt[netip.Prefix] {
	return f.prefix(masks, netip.Addr.BitLen)
}

// Network returns a route's destination in the formats for which cloud-init
// assumes a missing length. A bare 0.0.0.0 or :: is the default route.
func (f Field) Network(masks ...Field) model.Opt[netip.Prefix] {
	return masked(f.prefix(masks, func(addr netip.Addr) int {
		if addr.IsUnspecified() {
			return 0
		}
		return f.assume(addr)
	}))
}

// NetworkOrHost returns a prefix as ip(8) reads it: a bare address is one host.
func (f Field) NetworkOrHost(masks ...Field) model.Opt[netip.Prefix] {
	return masked(f.prefix(masks, func(addr netip.Addr) int {
		if addr.IsUnspecified() {
			return 0
		}
		return addr.BitLen()
	}))
}

func masked(p model.Opt[netip.Prefix]) model.Opt[netip.Prefix] {
	p.Value = p.Value.Masked()
	return p
}

// Everywhere returns the default route's destination in the family of addr,
// which is IPv4 for the zero Addr.
func Everywhere(addr netip.Addr) netip.Prefix {
	if addr.Is6() {
		return netip.PrefixFrom(netip.IPv6Unspecified(), 0)
	}
	return netip.PrefixFrom(netip.IPv4Unspecified(), 0)
}

// IsDefault reports whether f is the word that stands for a default route.
func (f Field) IsDefault() bool { return strings.EqualFold(f.Node.String(), "default") }

// DefaultFor returns what the word "default" in f means for a route, which
// takes its family from the first of hints that is an address.
func (f Field) DefaultFor(hints ...Field) netip.Prefix {
	for _, hint := range hints {
		if hint.Given() {
			if strings.Contains(hint.Node.Text, ":") {
				return Everywhere(netip.IPv6Unspecified())
			}
			return Everywhere(netip.Addr{})
		}
	}
	f.r.Report(diag.Warnf(f.Pos(), "a default route with no next hop could be of either family; taking IPv4").Advise("write 0.0.0.0/0 or ::/0"))
	return Everywhere(netip.Addr{})
}

// AddGateway adds the default route through f, if f is given.
func AddGateway(link *model.Link, f Field, metric model.Opt[uint32]) {
	if via := f.NextHop(); via.Set {
		link.Routes = append(link.Routes, model.Route{To: Everywhere(via.Value), Pos: via.Pos, Via: via, Metric: metric})
	}
}

// AddDNS adds name servers and search domains, either of which may be missing.
func AddDNS(dns *model.DNS, servers, search Field) {
	dns.Servers = append(dns.Servers, Items(servers, Field.Addr)...)
	dns.Search = append(dns.Search, Items(search, Field.Text)...)
}

// AddAuto6 adds a way of getting IPv6 addresses to those that a link has.
func AddAuto6(link *model.Link, way model.Auto6, pos diag.Pos) {
	fromRouters := func(w model.Auto6) bool { return w == model.Auto6SLAAC || w == model.Auto6Stateless }
	switch old := link.Auto6.Or(way); {
	case old == way:
	case fromRouters(old) && fromRouters(way):
		way = model.Auto6Stateless
	default:
		// Only this one takes addresses from both DHCPv6 and the routers.
		way = model.Auto6DHCP
	}
	link.Auto6 = model.At(way, pos)
}
