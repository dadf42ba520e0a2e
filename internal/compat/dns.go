package compat

import (
	"slices"
	"strings"

	"netrender/diag"
	"netrender/internal/yamlnode"
)

func dnsRules() []rule {
	return []rule{
		{documents, translated, lostDNS},
		{documents, ifcfg, longSearchList},
	}
}

// A dnsBlock is the servers and search domains of one place in a config.
type dnsBlock struct {
	pos             diag.Pos
	servers, search []*yamlnode.Node
	fate
}

// A fate says which parts of a block cloud-init writes and, for the rest, what
// they are and what to write instead.
type fate struct {
	keeps
	what, advice string
}

type keeps struct{ ipv4, ipv6, search bool }

func keepsAll(kept bool) keeps { return keeps{kept, kept, kept} }

func (k keeps) or(o keeps) keeps {
	return keeps{k.ipv4 || o.ipv4, k.ipv6 || o.ipv6, k.search || o.search}
}

// each calls f for every server and domain in the block.
func (b dnsBlock) each(f func(value string, kept bool)) {
	for _, n := range b.servers {
		for server := range strings.FieldsSeq(n.Text) {
			is6 := strings.Contains(server, ":")
			f(server, is6 && b.ipv6 || !is6 && b.ipv4)
		}
	}
	for _, n := range b.search {
		for domain := range strings.FieldsSeq(n.Text) {
			f(domain, b.keeps.search)
		}
	}
}

// lostDNS notes a value only if it is written nowhere, since producers often
// give the same servers in several places.
func lostDNS(c *checker) {
	blocks, written := c.dnsBlocks(), map[string]bool{}
	for _, b := range blocks {
		b.each(func(value string, kept bool) { written[value] = written[value] || kept })
	}
	for _, b := range blocks {
		var lost []string
		b.each(func(value string, _ bool) {
			if !written[value] {
				lost = append(lost, value)
			}
		})
		if len(lost) > 0 {
			c.drops(b.pos, b.what+": "+strings.Join(lost, ", "), b.advice)
		}
	}
}

func longSearchList(c *checker) {
	const most = 6
	seen := map[string]bool{}
	for _, b := range c.dnsBlocks() {
		b.servers = nil
		b.each(func(domain string, kept bool) {
			if kept && !seen[domain] {
				if seen[domain] = true; len(seen) == most+1 {
					c.fails(b.pos, "more than six search domains", "")
				}
			}
		})
	}
}

func (c *checker) dnsBlocks() []dnsBlock {
	if c.format == v2 {
		return c.v2DNS()
	}
	var blocks []dnsBlock
	// own holds what each link has of its own, which shuts out the machine's.
	own := map[*device]keeps{}
	for _, d := range c.devices {
		for i, s := range d.subnets {
			b := subnetDNS(s.node)
			b.fate = c.subnetFate(d, i, b)
			blocks = append(blocks, b)
			if c.on(keyfile) || c.on(netplan) && s.static {
				own[d] = own[d].or(b.has())
			}
		}
	}
	var global []dnsBlock
	for _, n := range append(c.typed("nameserver"), items(c.root.Get("services"))...) {
		b := dnsBlock{pos: n.Pos, servers: items(n.Get("address")), search: items(n.Get("search"))}
		switch d := c.byID[n.Get("interface").String()]; {
		case n.Get("address") == nil:
			// See requiredKeys.
		case d == nil:
			global = append(global, b)
		default:
			b.fate = c.linkFate(d)
			blocks = append(blocks, b)
			if c.on(keyfile | networkd) {
				own[d] = own[d].or(b.has())
			}
		}
	}
	f := c.globalFate(own)
	for _, b := range global {
		b.fate = f
		blocks = append(blocks, b)
	}
	return blocks
}

func (b dnsBlock) has() keeps {
	return keeps{len(b.servers) > 0, len(b.servers) > 0, len(b.search) > 0}
}

func subnetDNS(n *yamlnode.Node) dnsBlock {
	b := dnsBlock{pos: n.Pos, servers: slices.Clone(items(n.Get("dns_nameservers"))), search: items(n.Get("dns_search"))}
	for _, key := range []string{"services", "dns_search", "dns_nameservers"} {
		if e, ok := n.Entry(key); ok {
			b.pos = e.Pos
		}
	}
	for _, holder := range append([]*yamlnode.Node{n}, items(n.Get("routes"))...) {
		for _, service := range items(holder.Get("services")) {
			if service.Get("type").String() == "dns" {
				b.servers = append(b.servers, items(service.Get("address"))...)
			}
		}
	}
	return b
}

// subnetFate is that of a block on a link's subnet number i.
func (c *checker) subnetFate(d *device, i int, b dnsBlock) fate {
	s := d.subnets[i]
	switch {
	case c.on(netplan):
		return fate{keepsAll(s.static), "the DNS of a subnet that is not static", "use network config version 2"}
	case c.on(networkd):
		return fate{keepsAll(s.static || s.node.Get("address") != nil), "the DNS of a subnet that is not static", "give it for the whole machine"}
	case c.on(ifupdown):
		return stanzaFate(d, i, b)
	}
	return c.linkFate(d)
}

// stanzaFate follows ifupdown's stanzas. Each takes the servers of its own
// family, and a link's later stanzas take those of an earlier one.
func stanzaFate(d *device, i int, b dnsBlock) fate {
	var k keeps
	for j, s := range d.subnets[i:] {
		if j == 0 || s.node == nil || subnetDNS(s.node).has() == (keeps{}) {
			k = k.or(keeps{ipv4: !s.is6, ipv6: s.is6})
		}
		if k.ipv4 && k.ipv6 {
			break
		}
	}
	// IPv6 routes that are left over get a stanza of their own.
	k.ipv6 = k.ipv6 || slices.ContainsFunc(d.subnets[i].routes, route.is6)
	k.search = len(b.servers) == 0 || slices.ContainsFunc(b.servers, func(n *yamlnode.Node) bool {
		return k.ipv6 && strings.Contains(n.Text, ":") || k.ipv4 && strings.Contains(n.Text, ".")
	})
	return fate{k, "DNS of another family than the address that it goes with", ""}
}

// linkFate is that of a block that belongs to a whole link.
func (c *checker) linkFate(d *device) fate {
	switch {
	case c.on(keyfile):
		return fate{families(d), "DNS of a family that the link does not have", ""}
	case c.on(netplan):
		return fate{keeps{}, "name servers that are bound to an interface", "list them in a static subnet's dns_nameservers"}
	case c.on(ifupdown):
		return fate{keeps{}, "name servers that are bound to an interface", "list them in a subnet's dns_nameservers"}
	}
	return fate{keeps: keepsAll(true)}
}

// families returns what a link's keyfile has a section for.
func families(d *device) keeps {
	var k keeps
	for _, s := range d.subnets {
		k = k.or(keeps{!s.is6, s.is6, true})
		for _, r := range s.routes {
			k = k.or(keeps{ipv4: !r.is6(), ipv6: r.is6()})
		}
	}
	return k
}

// globalFate is that of the machine's DNS, which is copied onto links.
func (c *checker) globalFate(own map[*device]keeps) fate {
	switch {
	case c.on(ifcfg):
		return fate{keeps: keepsAll(true)}
	case c.on(ifupdown):
		return fate{keeps{ipv4: true, search: true}, "the machine's IPv6 name servers", "list them in an IPv6 subnet's dns_nameservers"}
	}
	var k keeps
	for _, d := range c.devices {
		has, free := own[d], own[d] == keeps{}
		switch {
		case c.on(keyfile):
			f := families(d)
			k = k.or(keeps{f.ipv4 && !has.ipv4, f.ipv6 && !has.ipv6, f.search && !has.search})
		case c.on(netplan):
			k = k.or(keepsAll(free && (d.hasStatic(false) || d.hasStatic(true))))
		default:
			k = k.or(keepsAll(free))
		}
	}
	if c.on(netplan) {
		return fate{k, "the machine's DNS, which it gives only to static links with none of their own", "use network config version 2"}
	}
	return fate{k, "the machine's DNS, which it gives only to links with none of their own and an address of that family", ""}
}

// v2DNS follows cloud-init, which copies a device's nameservers both to its
// first static address and to the link. The second step gives up on the rest
// of a section at the first device that has no servers.
func (c *checker) v2DNS() []dnsBlock {
	var blocks []dnsBlock
	broken := map[string]bool{}
	for _, d := range c.devices {
		n := d.node.Get("nameservers")
		if !n.Is(yamlnode.Mapping) {
			continue
		}
		b := dnsBlock{pos: keyPos(d.node, "nameservers"), servers: items(n.Get("addresses")), search: items(n.Get("search"))}
		broken[d.section] = broken[d.section] || len(b.servers) == 0
		switch first := slices.IndexFunc(d.subnets, func(s subnet) bool { return s.static }); {
		case first < 0 && c.on(ifupdown):
			b.fate = fate{keeps{}, "the DNS of a link with no static address", "use network config version 1, with dns_nameservers"}
		case first < 0 && broken[d.section]:
			b.fate = fate{keeps{}, "DNS from the first nameservers that have no addresses onwards", "give every nameservers an address"}
		case c.on(ifupdown):
			b.fate = stanzaFate(d, first, b)
			b.ipv6 = b.ipv6 || slices.ContainsFunc(d.subnets[0].routes, route.is6)
		default:
			b.fate = c.linkFate(d)
		}
		blocks = append(blocks, b)
	}
	return blocks
}
