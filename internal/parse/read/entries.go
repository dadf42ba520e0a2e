package read

import (
	"netrender/diag"
	"netrender/model"
)

// maxEntries bounds the memory that a config takes to validate and render. An
// entry costs ten times what the node that it was read from does, and the
// machine's DNS is written out for every link.
const maxEntries = 100_000

// limitEntries stops at a config whose lists are too long in all.
func (r *Reader) limitEntries() {
	cfg := r.Config
	shared := dnsEntries(cfg.DNS)
	total := shared + routeEntries(cfg.Routes) + nodeEntries(cfg.Netplan)
	var pos diag.Pos
	for _, link := range cfg.Links {
		if total > maxEntries {
			break
		}
		total, pos = total+shared+linkEntries(link), link.Pos
	}
	r.fits(total, pos)
}

// fits stops the reading if n entries are too many. Whoever learns of some
// entries calls it, so that a refusal need not wait until all are in memory.
func (r *Reader) fits(n int, pos diag.Pos) bool {
	if n > maxEntries {
		r.stop(diag.Errorf(pos, "the input has more than the limit of 100,000 addresses, routes, DNS settings and other list entries"))
	}
	return n <= maxEntries
}

func linkEntries(link *model.Link) int {
	n := len(link.Match.Drivers) + len(link.Ports) + len(link.Rules) +
		routeEntries(link.Routes) + dnsEntries(link.DNS) + nodeEntries(link.Netplan)
	for i := range link.Addresses {
		n += 1 + nodeEntries(link.Addresses[i].Netplan)
	}
	if bond := link.Bond; bond != nil {
		n += len(bond.ARPIPTargets) + len(bond.QueueIDs)
	}
	if bridge := link.Bridge; bridge != nil {
		n += len(bridge.PathCosts) + len(bridge.PortPriorities) + len(bridge.WaitPorts)
	}
	return n
}

func dnsEntries(dns model.DNS) int { return len(dns.Servers) + len(dns.Search) }

func routeEntries(routes []model.Route) int {
	n := len(routes)
	for i := range routes {
		n += nodeEntries(routes[i].Netplan)
	}
	return n
}

func nodeEntries(nodes []model.Node) int {
	n := len(nodes)
	for i := range nodes {
		n += nodeEntries(nodes[i].Children)
	}
	return n
}
