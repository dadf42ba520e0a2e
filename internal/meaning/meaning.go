// Package meaning reduces a rendered file to the settings that its back end
// would read, so that two implementations can be compared without their
// comments, order, quoting and choice of spelling getting in the way.
//
// It errs towards showing a difference: only spellings that are known to mean
// the same are made the same.
package meaning

import (
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"

	"netrender/model"
)

// Of returns the settings of a file, one to a line and sorted.
func Of(name, text string) []string {
	var found settings
	base := path.Base(name)
	switch ext := path.Ext(name); {
	case ext == ".yaml":
		found.netplan(text)
	case base == "resolv.conf":
		found.resolv(lines(text))
	case ext == ".network" || ext == ".netdev" || ext == ".link":
		found.networkd(lines(text))
	case ext == ".nmconnection" || ext == ".conf":
		found.keyfile(lines(text))
	case strings.HasPrefix(name, "etc/network/interfaces"):
		found.eni(lines(text))
	case strings.HasPrefix(base, "route-") || strings.HasPrefix(base, "route6-"):
		found.routeFile(lines(text))
	case strings.HasPrefix(name, "etc/sysconfig/") && !strings.Contains(base, "rule") && !strings.HasPrefix(base, "ifroute-"):
		found.shell(lines(text))
	default:
		found = lines(text)
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// Home returns the file that another's settings count towards. Red Hat's
// routes may be in the ifcfg file or beside it, and mean the same in both.
func Home(name string) string {
	dir, base := path.Split(name)
	for _, prefix := range []string{"route-", "route6-"} {
		if link, isRoutes := strings.CutPrefix(base, prefix); isRoutes {
			return dir + "ifcfg-" + link
		}
	}
	return name
}

// lines returns the lines that are not comments, with single spaces.
func lines(text string) []string {
	var kept []string
	for line := range strings.Lines(text) {
		if line = strings.Join(strings.Fields(line), " "); line != "" && line[0] != '#' && line[0] != ';' {
			kept = append(kept, line)
		}
	}
	return kept
}

type settings []string

func (s *settings) add(scope, key string, values ...string) {
	plain := make([]string, len(values))
	for i, value := range values {
		plain[i] = spelling(key, value)
	}
	*s = append(*s, strings.TrimSpace(scope+" "+key+" = "+strings.Join(plain, " ")))
}

// route adds a route. Options come as pairs of name and value.
func (s *settings) route(scope, to, via string, options ...string) {
	if prefix, err := netip.ParsePrefix(to); err == nil && prefix.Bits() == 0 {
		to = "default"
	}
	words := []string{to}
	if hop, err := netip.ParseAddr(via); via != "" && (err != nil || !hop.IsUnspecified()) {
		words = append(words, "via", via)
	}
	var rest []string
	for pair := range slices.Chunk(options, 2) {
		if len(pair) == 2 && pair[1] != "" {
			rest = append(rest, pair[0]+"="+spelling(pair[0], pair[1]))
		}
	}
	slices.Sort(rest)
	s.add(scope, "route", append(words, rest...)...)
}

// ipRoute adds a route given as the arguments of "ip route add".
func (s *settings) ipRoute(scope string, words []string) {
	to, via := "", ""
	var options []string
	for i := 0; i < len(words); i++ {
		switch word := words[i]; {
		case slices.Contains(model.RouteType("").All(), model.RouteType(word)):
			options = append(options, "type", word)
		case to == "":
			to = word
		case word == "onlink":
			options = append(options, word, "true")
		case i+1 < len(words):
			if i++; word == "via" {
				via = words[i]
			} else if word != "dev" {
				options = append(options, word, words[i])
			}
		}
	}
	s.route(scope, to, via, options...)
}

// spelling returns the one way in which this package writes a value.
func spelling(key, value string) string {
	switch strings.ToLower(value) {
	case "yes", "true", "on":
		return "true"
	case "no", "false", "off":
		return "false"
	}
	if addr, err := netip.ParseAddr(value); err == nil {
		return addr.String()
	}
	if prefix, err := netip.ParsePrefix(value); err == nil {
		return prefix.String()
	}
	if mac, err := model.ParseMAC(value); err == nil && strings.ContainsAny(value, ":-") {
		return mac.String()
	}
	modes := model.BondMode("").All()
	if n, err := strconv.Atoi(value); err == nil && n >= 0 && n < len(modes) && strings.HasSuffix(strings.ToLower(key), "mode") {
		return string(modes[n])
	}
	return value
}
