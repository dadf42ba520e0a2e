package expect

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

// StateScript prints the guest's state, for ReadState. Behind systemd-resolved's
// stub, the servers in use are in a file of their own.
const StateScript = `ip -json -details address
ip -json -4 route show table all
ip -json -6 route show table all
ip -json -4 rule
ip -json -6 rule
if grep -qs '^nameserver 127.0.0.53' /etc/resolv.conf; then
	cat /run/systemd/resolve/resolv.conf
else
	cat /etc/resolv.conf 2>/dev/null || true
fi`

// An object is a link, address, route or rule, with the keys that "ip -j" gives
// it. Nested objects are merged in. A key has several values if it is a list.
type object map[string][]string

func (o object) get(key string) string { return strings.Join(o[key], ",") }

// A State is the guest's network at one moment.
type State struct {
	links, addresses, routes, rules []object
	servers, search                 []string
	// nicNames maps "@0" and so on to the NICs' present names.
	nicNames map[string]string
}

// ReadState reads the output of StateScript, in a guest whose NICs came with these MACs.
func ReadState(output string, macs []string) (*State, error) {
	decoder := json.NewDecoder(strings.NewReader(output))
	var lists [5][]map[string]json.RawMessage
	for i := range lists {
		if err := decoder.Decode(&lists[i]); err != nil {
			return nil, fmt.Errorf("reading the output of ip: %w", err)
		}
	}
	s := &State{nicNames: map[string]string{}}
	for _, link := range lists[0] {
		if err := s.addLink(link, macs); err != nil {
			return nil, fmt.Errorf("reading the output of ip: %w", err)
		}
	}
	for family, everywhere := range []string{"0.0.0.0/0", "::/0"} {
		for _, route := range lists[1+family] {
			s.addRoute(route, everywhere)
		}
		for _, rule := range lists[3+family] {
			s.addRule(flatten(rule))
		}
	}
	s.readResolvConf(output[decoder.InputOffset():])
	return s, nil
}

func (s *State) addLink(raw map[string]json.RawMessage, macs []string) error {
	var addresses []map[string]json.RawMessage
	if err := json.Unmarshal(raw["addr_info"], &addresses); err != nil {
		return err
	}
	delete(raw, "addr_info")
	link := flatten(raw)
	s.links = append(s.links, link)
	if n := slices.Index(macs, cmp.Or(link.get("permaddr"), link.get("address"))); n >= 0 && link.get("info_kind") == "" {
		s.nicNames[fmt.Sprintf("@%d", n)] = link.get("ifname")
	}
	for _, raw := range addresses {
		address := flatten(raw)
		// Until duplicate address detection ends, an address cannot be used.
		if address.get("tentative") == "" {
			address["prefix"] = []string{address.get("local") + "/" + address.get("prefixlen")}
			address["dev"] = link["ifname"]
			address.assume("dynamic", "false")
			s.addresses = append(s.addresses, address)
		}
	}
	return nil
}

// addRoute spells out what ip leaves unsaid, and adds each next hop on its own.
func (s *State) addRoute(raw map[string]json.RawMessage, everywhere string) {
	hops := []map[string]json.RawMessage{nil}
	if json.Unmarshal(raw["nexthops"], &hops) == nil {
		delete(raw, "nexthops")
	}
	for _, hop := range hops {
		route := flatten(raw)
		for key, values := range flatten(hop) {
			route[key] = values
		}
		route["dst"] = []string{withLength(strings.Replace(route.get("dst"), "default", everywhere, 1), "")}
		route.assume("table", "main")
		route.assume("type", "unicast")
		route.assume("scope", "global")
		route.assume("metric", "0")
		// IPv4 has an IPv6 next hop under another key.
		route.assume("gateway", cmp.Or(route.get("host"), "none"))
		if route.get("table") != "local" {
			s.routes = append(s.routes, route)
		}
	}
}

func (s *State) addRule(rule object) {
	if slices.Contains([]string{"0", "32766", "32767"}, rule.get("priority")) && rule.get("src") == "all" && rule.get("dst") == "" {
		return // the kernel's own
	}
	for _, key := range []string{"src", "dst"} {
		rule[key] = []string{withLength(cmp.Or(rule.get(key), "all"), rule.get(key+"len"))}
	}
	s.rules = append(s.rules, rule)
}

func (s *State) readResolvConf(text string) {
	for line := range strings.Lines(text) {
		switch words := strings.Fields(line); {
		case len(words) < 2:
		case words[0] == "nameserver":
			s.servers = append(s.servers, words[1])
		case words[0] == "search" || words[0] == "domain":
			// The last of these lines wins. A lone dot means no search list.
			s.search = nil
			for _, domain := range words[1:] {
				if domain != "." {
					s.search = append(s.search, strings.TrimSuffix(domain, "."))
				}
			}
		}
	}
}

// withLength turns a bare address into a prefix: of that length, or for one host.
func withLength(text, length string) string {
	addr, err := netip.ParseAddr(text)
	if err != nil {
		return text
	}
	return text + "/" + cmp.Or(length, fmt.Sprint(addr.BitLen()))
}

func (o object) assume(key, value string) {
	if len(o[key]) == 0 {
		o[key] = []string{value}
	}
}

func flatten(raw map[string]json.RawMessage) object {
	o := object{}
	for key, value := range raw {
		o.add("", key, value)
	}
	return o
}

// add merges a value in. What a link has as a port gets the prefix "port.",
// since a bridge and its port have keys in common.
func (o object) add(prefix, key string, value json.RawMessage) {
	var (
		text    string
		list    []json.RawMessage
		members map[string]json.RawMessage
	)
	switch {
	case json.Unmarshal(value, &text) == nil:
		o[prefix+key] = append(o[prefix+key], text)
	case json.Unmarshal(value, &list) == nil:
		for _, item := range list {
			o.add(prefix, key, item)
		}
	case json.Unmarshal(value, &members) == nil:
		if key == "info_slave_data" {
			prefix = "port."
		}
		for key, member := range members {
			o.add(prefix, key, member)
		}
	default:
		o[prefix+key] = append(o[prefix+key], string(bytes.TrimSpace(value)))
	}
}
