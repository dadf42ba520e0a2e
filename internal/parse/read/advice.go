package read

import (
	"fmt"
	"slices"
	"strings"
)

func didYouMean(word string) string { return fmt.Sprintf("did you mean %q?", word) }

// adviceFor says where a key belongs that is on the wrong level, or suggests
// the known key that another format calls key.
func adviceFor(key string, known []string, otherwise string) string {
	for _, home := range []struct{ beside, keys, advice string }{
		{"subnets", "address netmask gateway routes dns_nameservers dns_search control", `it belongs in an item of "subnets"`},
		{"nameservers", "search", `indent it under "nameservers"`},
		{"routing-policy", "to via metric on-link", `it belongs in an item of "routes"`},
		{"dhcp4-overrides", "route-metric use-dns use-routes use-domains hostname", `indent it under "dhcp4-overrides"`},
		{"parameters", "mode primary lacp-rate mii-monitor-interval stp forward-delay", `indent it under "parameters"`},
		{"set-name", "driver", `indent it under "match"`},
		{"driver", "set-name dhcp4 dhcp6 addresses mtu routes", "it belongs one level further out"},
	} {
		if slices.Contains(known, home.beside) && slices.Contains(strings.Fields(home.keys), key) {
			return home.advice
		}
	}
	for _, synonyms := range [][]string{
		{"gateway", "via", "gateway4", "gw", "next-hop", "nexthop"},
		{"to", "destination", "network"},
		{"nameservers", "dns_nameservers", "dns", "dns-nameservers", "dns-servers", "nameserver"},
		{"search", "dns_search", "domains", "domain"},
		{"macaddress", "mac_address", "ethernet_mac_address", "mac", "hwaddress", "hwaddr"},
		{"interfaces", "bond_interfaces", "bridge_interfaces", "bond_links", "slaves", "ports", "members"},
		{"parameters", "params"},
		{"addresses", "address", "ip_address", "ip", "subnets"},
		{"set-name", "name"},
		{"id", "vlan_id", "vlan-id"},
		{"link", "vlan_link", "parent"},
		{"dhcp4", "dhcp"},
	} {
		if !slices.Contains(synonyms, key) {
			continue
		}
		if i := slices.IndexFunc(synonyms, func(s string) bool { return slices.Contains(known, s) }); i >= 0 {
			return didYouMean(synonyms[i])
		}
	}
	return otherwise
}
