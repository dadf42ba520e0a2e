package meaning

import (
	"net"
	"net/netip"
	"strconv"
	"strings"

	"netrender/internal/yamlnode"
)

func (s *settings) netplan(text string) {
	tree, _ := yamlnode.Parse("", []byte(text))
	if tree == nil {
		*s = append(*s, lines(text)...)
		return
	}
	s.node("", "", tree)
}

func (s *settings) node(scope, key string, n *yamlnode.Node) {
	switch {
	case key == "routes" && n.Kind == yamlnode.Mapping:
		var options []string
		for _, e := range n.Entries {
			if e.Key != "to" && e.Key != "via" {
				options = append(options, e.Key, e.Value.String())
			}
		}
		s.route(scope, n.Get("to").String(), n.Get("via").String(), options...)
	case key == "gateway4" || key == "gateway6":
		s.route(scope, "default", n.Text)
	case key == "routing-policy" && n.Kind == yamlnode.Mapping:
		var words []string
		for _, name := range []string{"priority", "from", "to", "mark", "type-of-service", "table"} {
			if value := n.Get(name); value != nil {
				words = append(words, name, value.Text)
			}
		}
		s.add(scope, key, words...)
	case n.Kind == yamlnode.Mapping && len(n.Entries) > 0:
		for _, e := range n.Entries {
			s.node(strings.TrimPrefix(scope+"."+key, "."), e.Key, e.Value)
		}
	case n.Kind == yamlnode.List && strings.HasSuffix(scope, "nameservers"):
		var words []string
		for _, item := range n.Items {
			words = append(words, item.Text)
		}
		s.add(scope, key, words...)
	case n.Kind == yamlnode.List && len(n.Items) > 0:
		for _, item := range n.Items {
			s.node(scope, key, item)
		}
	default:
		s.add(scope, key, n.Text)
	}
}

func (s *settings) resolv(lines []string) {
	words := map[string][]string{}
	for _, line := range lines {
		fields := strings.Fields(line)
		words[fields[0]] = append(words[fields[0]], fields[1:]...)
	}
	for key, values := range words {
		s.add("", key, values...)
	}
}

type section struct {
	name string
	// pairs alternate key and value.
	pairs []string
}

func (c section) get(key string) string {
	for i := 0; i < len(c.pairs); i += 2 {
		if c.pairs[i] == key {
			return c.pairs[i+1]
		}
	}
	return ""
}

func sections(lines []string) []section {
	all := []section{{}}
	for _, line := range lines {
		if line[0] == '[' {
			all = append(all, section{name: line})
			continue
		}
		key, value, _ := strings.Cut(line, "=")
		last := &all[len(all)-1]
		last.pairs = append(last.pairs, strings.TrimSpace(key), strings.TrimSpace(value))
	}
	return all
}

func (s *settings) networkd(lines []string) {
	lists := map[string][]string{}
	for _, c := range sections(lines) {
		switch c.name {
		case "[Route]":
			s.networkdRoute(c)
			continue
		case "[RoutingPolicyRule]":
			s.add("", c.name, c.pairs...)
			continue
		}
		for i := 0; i < len(c.pairs); i += 2 {
			switch key, value := c.pairs[i], c.pairs[i+1]; key {
			case "Gateway":
				s.route("", "default", value)
			case "Address":
				s.add("", key, value)
			case "DNS", "Domains":
				lists[key] = append(lists[key], strings.Fields(value)...)
			default:
				s.add(c.name, key, value)
			}
		}
	}
	for key, values := range lists {
		s.add("[Network]", key, values...)
	}
}

func (s *settings) networkdRoute(c section) {
	to := "default"
	var options []string
	for i := 0; i < len(c.pairs); i += 2 {
		if key := c.pairs[i]; key == "Destination" {
			to = c.pairs[i+1]
		} else if key != "Gateway" {
			options = append(options, key, c.pairs[i+1])
		}
	}
	s.route("", to, c.get("Gateway"), options...)
}

func (s *settings) keyfile(lines []string) {
	for _, c := range sections(lines) {
		for i := 0; i < len(c.pairs); i += 2 {
			key, value := c.pairs[i], c.pairs[i+1]
			parts := append(strings.Split(value, ","), "", "")
			switch stem := strings.TrimRight(key, "0123456789"); {
			case stem == "route":
				options := strings.FieldsFunc(c.get(key+"_options"), func(r rune) bool { return r == ',' || r == '=' })
				s.route(c.name, parts[0], parts[1], append(options, "metric", parts[2])...)
			case stem == "address":
				if s.add(c.name, stem, parts[0]); parts[1] != "" {
					s.route(c.name, "default", parts[1])
				}
			case key == "gateway":
				s.route(c.name, "default", value)
			case strings.HasSuffix(key, "_options"):
			case key == "org.freedesktop.NetworkManager.origin":
				// It names the implementation, as a header does.
			default:
				s.add(c.name, key, strings.Fields(strings.ReplaceAll(value, ";", " "))...)
			}
		}
	}
}

func (s *settings) eni(lines []string) {
	stanza := ""
	for _, line := range lines {
		words := strings.Fields(strings.TrimSuffix(line, " || true"))
		key := strings.ReplaceAll(words[0], "_", "-")
		_, added, addsRoute := strings.Cut(strings.Replace(strings.Join(words, " "), " route append ", " route add ", 1), " route add ")
		switch {
		case key == "iface" && len(words) > 2:
			stanza = words[1] + " " + words[2]
			s.add(stanza, "method", words[3:]...)
		case key == "auto" || strings.HasPrefix(key, "allow-"):
			s.add("", key, words[1:]...)
		case key == "gateway" && len(words) == 2:
			s.route(stanza, "default", words[1])
		case addsRoute:
			s.ipRoute(stanza, strings.Fields(added))
		case !strings.Contains(line, " route del "):
			s.add(stanza, key, words[1:]...)
		}
	}
}

// variables reads shell assignments. It undoes only plain quotes, which are
// all that renderers write.
func variables(lines []string) map[string]string {
	vars := map[string]string{}
	for _, line := range lines {
		if name, value, assigns := strings.Cut(line, "="); assigns {
			vars[name] = strings.Trim(value, `"'`)
		}
	}
	return vars
}

func (s *settings) shell(lines []string) {
	for name, value := range variables(lines) {
		switch name {
		case "AUTOCONNECT_PRIORITY":
			// Red Hat's build of cloud-init writes 120, and the upstream one nothing.
			if value != "120" {
				s.add("", name, value)
			}
		case "GATEWAY", "IPV6_DEFAULTGW":
			via, _, _ := strings.Cut(value, "%")
			s.route("", "default", via)
		case "BONDING_OPTS", "BONDING_MODULE_OPTS", "BRIDGING_OPTS":
			for option := range strings.FieldsSeq(value) {
				key, setting, _ := strings.Cut(option, "=")
				s.add(name, key, setting)
			}
		default:
			s.add("", name, strings.Fields(value)...)
		}
	}
}

// routeFile reads Red Hat's route files, which have two syntaxes.
func (s *settings) routeFile(lines []string) {
	vars := variables(lines)
	for name, address := range vars {
		n, isRoute := strings.CutPrefix(name, "ADDRESS")
		if !isRoute {
			continue
		}
		length := vars["NETMASK"+n]
		if mask, err := netip.ParseAddr(length); err == nil {
			ones, _ := net.IPMask(mask.AsSlice()).Size()
			length = strconv.Itoa(ones)
		}
		s.route("", address+"/"+length, vars["GATEWAY"+n], "metric", vars["METRIC"+n], "options", vars["OPTIONS"+n])
	}
	for _, line := range lines {
		if !strings.Contains(line, "=") {
			s.ipRoute("", strings.Fields(line))
		}
	}
}
