package expect

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

// A Mismatch is a check that is not met, or state that no check asked for.
type Mismatch struct {
	// Want is the check's text, or else says what there should be no more of.
	Want  string `json:"want"`
	Found string `json:"found"`
	// Limits are the check's.
	Limits map[string]string `json:"-"`
}

func (m Mismatch) String() string { return fmt.Sprintf("want %s; found %s", m.Want, m.Found) }

// Compare returns the checks that the state does not meet, leaving out those
// that need a probe.
func (s *State) Compare(checks []Check) []Mismatch {
	var mismatches []Mismatch
	for _, c := range checks {
		if c.optional || c.probe() != "" {
			continue
		}
		if met, found := s.meets(c); met == c.absent {
			mismatches = append(mismatches, Mismatch{c.Text, cmp.Or(found, "none"), c.Limits})
		}
	}
	return mismatches
}

// meets reports whether the state has what c describes, and what it has of that sort.
func (s *State) meets(c Check) (bool, string) {
	switch c.kind {
	case "dns":
		return inOrder(s.servers, c.words), strings.Join(s.servers, " ")
	case "search":
		return inOrder(s.search, c.words), strings.Join(s.search, " ")
	case "link":
		return s.meetsLink(c)
	}
	var similar []string
	for _, o := range s.objects(c.kind) {
		if s.fits(c, o) {
			return true, describe(c.kind, o)
		}
		if hasSubject(c, o) {
			similar = append(similar, describe(c.kind, o))
		}
	}
	return false, strings.Join(similar, ", ")
}

func (s *State) meetsLink(c Check) (bool, string) {
	var names []string
	for _, link := range s.links {
		if link.get("ifname") != s.name(c.words[0]) {
			names = append(names, link.get("ifname"))
			continue
		}
		var wrong []string
		for _, f := range c.fields {
			if !s.has(link, f) {
				wrong = append(wrong, f.key+"="+link.get(f.key))
			}
		}
		return len(wrong) == 0, cmp.Or(strings.Join(wrong, " "), "just that")
	}
	return false, "only the links " + strings.Join(names, " ")
}

// name replaces "@0" and the like with that NIC's name.
func (s *State) name(word string) string { return cmp.Or(s.nicNames[word], word) }

// has takes a value with commas as several, all of which a list must hold. A
// prefix stands for any gateway in it.
func (s *State) has(o object, f field) bool {
	if prefix, err := netip.ParsePrefix(f.value); err == nil && f.key == "gateway" {
		gateway, _ := netip.ParseAddr(o.get(f.key))
		return prefix.Contains(gateway)
	}
	for value := range strings.SplitSeq(f.value, ",") {
		if !slices.Contains(o[f.key], s.name(value)) {
			return false
		}
	}
	return true
}

func (s *State) objects(kind string) []object {
	return map[string][]object{"address": s.addresses, "slaac": s.addresses, "route": s.routes, "rule": s.rules}[kind]
}

// hasSubject reports whether o is what c's bare word names.
func hasSubject(c Check, o object) bool {
	switch c.kind {
	case "address":
		return o.get("local") == netip.MustParsePrefix(c.words[0]).Addr().String()
	case "slaac":
		address, err := netip.ParsePrefix(o.get("prefix"))
		return err == nil && address.Masked() == netip.MustParsePrefix(c.words[0])
	case "route":
		return o.get("dst") == netip.MustParsePrefix(c.words[0]).String()
	}
	return true
}

func (s *State) fits(c Check, o object) bool {
	var implied []field
	switch c.kind {
	case "address":
		implied = []field{{"prefix", netip.MustParsePrefix(c.words[0]).String()}, {"dynamic", "false"}}
	case "slaac":
		implied = []field{{"dynamic", "true"}}
	case "route":
		implied = []field{{"table", "main"}, {"type", "unicast"}}
	case "rule":
		implied = []field{{"src", "all"}, {"dst", "all"}}
	}
	implied = slices.DeleteFunc(implied, func(f field) bool { return c.field(f.key) != "" })
	return hasSubject(c, o) && !slices.ContainsFunc(append(implied, c.fields...), func(f field) bool { return !s.has(o, f) })
}

func describe(kind string, o object) string {
	words := map[string][]string{"address": o["prefix"], "slaac": o["prefix"], "route": o["dst"]}[kind]
	s, _ := syntaxOf(kind)
	for key := range strings.FieldsSeq(s.keys) {
		if value := o.get(key); value != "" {
			words = append(slices.Clip(words), key+"="+value)
		}
	}
	return strings.Join(words, " ")
}

// inOrder reports whether list has all of the wanted items, in their order.
func inOrder(list, wanted []string) bool {
	for _, item := range wanted {
		i := slices.Index(list, item)
		if i < 0 {
			return false
		}
		list = list[i+1:]
	}
	return true
}
