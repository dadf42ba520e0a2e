package compat

import (
	"bytes"
	"fmt"
	"strings"

	"netrender/diag"
	"netrender/internal/yamlnode"
	"netrender/model"
)

// documentRules are about how the file is saved and its values are typed.
func documentRules() []rule {
	return []rule{
		{documents, everywhere, encoding},
		{v1 | v2, everywhere, tabs},
		{v1 | v2, everywhere, version},
		{v1 | v2, everywhere, digitMACs},
		{v2, translated, textualNo},
		{v2, everywhere, shapes},
	}
}

func (c *checker) line(n int) diag.Pos { return diag.Pos{File: c.file, Line: n, Column: 1} }

func encoding(c *checker) {
	starts := func(mark string) bool { return bytes.HasPrefix(c.raw, []byte(mark)) }
	switch {
	case starts("\xff\xfe"), starts("\xfe\xff"):
		c.fails(c.line(1), "a file that is not UTF-8", "save it as UTF-8")
	case c.format != openStack:
	case starts("\xef\xbb\xbf"):
		c.fails(c.line(1), "a byte order mark in JSON", "save it without one")
	case !strings.HasPrefix(strings.TrimSpace(c.file.Text()), "{"):
		c.fails(c.line(1), "OpenStack's network data as YAML", "convert it to JSON")
	}
}

// tabs finds JSON that is indented with tabs. cloud-init reads it as YAML.
func tabs(c *checker) {
	for i, line := range strings.Split(c.file.Text(), "\n") {
		if strings.HasPrefix(line, "\t") {
			c.fails(c.line(i+1), "a tab at the start of a line", "indent with spaces")
			return
		}
	}
}

// quoted reports whether a scalar is in quotes, which makes it text to PyYAML.
func quoted(n *yamlnode.Node) bool {
	column := 0
	for _, r := range n.Pos.File.Line(n.Pos.Line) {
		if column++; column == n.Pos.Column {
			return r == '"' || r == '\''
		}
	}
	return false
}

func version(c *checker) {
	advice := "write \"version: 2\""
	if c.format == v1 {
		advice = "write \"version: 1\""
	}
	switch n := c.root.Get("version"); {
	case n.IsNull():
		c.fails(c.root.Pos, "a config with no version", advice)
	case !quoted(n):
	case c.format == v2:
		c.fails(n.Pos, "a version in quotes", advice)
	default:
		c.drops(n.Pos, "the whole config, since its version is in quotes", advice)
	}
}

// digitMACs finds the MACs that YAML 1.1 takes for numbers in base 60.
func digitMACs(c *checker) {
	for _, d := range c.devices {
		macs := []*yamlnode.Node{d.node.Get("mac_address"), d.node.Get("match", "macaddress")}
		if c.on(passthrough) || !d.Kind.Physical() {
			macs = append(macs, d.node.Get("macaddress"))
		}
		for _, n := range macs {
			switch {
			case !sexagesimal(n.String()) || quoted(n):
			case c.on(passthrough):
				c.says(n.Pos, "writes this MAC as a decimal number", "put it in quotes")
			default:
				c.fails(n.Pos, "an unquoted MAC that has only digits", "put it in quotes")
			}
		}
	}
}

func sexagesimal(mac string) bool {
	parts := strings.Split(mac, ":")
	if len(parts) < 2 || mac[0] == '0' || strings.Trim(mac, "0123456789:") != "" {
		return false
	}
	for _, part := range parts[1:] {
		if part > "59" {
			return false
		}
	}
	return true
}

// textualNo finds a no that PyYAML leaves as text, which Python takes as true.
func textualNo(c *checker) {
	for _, d := range c.devices {
		for _, key := range []string{"dhcp4", "dhcp6"} {
			if n := d.node.Get(key); isBool(n, false) && (quoted(n) || strings.EqualFold(n.Text, "n")) {
				c.says(n.Pos, fmt.Sprintf("takes the text %q for true, and turns %s on", n.Text, key), "write false, without quotes")
			}
		}
	}
}

// shapes finds the shorthands that netrender accepts. They break cloud-init's
// own renderers, and netplan refuses the file that has them copied into it.
func shapes(c *checker) {
	wrong := func(pos diag.Pos, what, advice string) {
		if c.on(passthrough) {
			c.says(pos, "copies "+what+", for which netplan refuses the whole file", advice)
		} else {
			c.fails(pos, what, advice)
		}
	}
	for _, d := range c.devices {
		if d.node.Is(yamlnode.Null) {
			wrong(d.Pos, "a device with no value", "write {} after its name")
		}
		if n := d.node.Get("addresses"); n.String() != "" {
			wrong(n.Pos, "addresses that are not a list", "put them in brackets")
		}
		if n := d.node.Get("nameservers"); given(n) && !n.Is(yamlnode.Mapping) {
			wrong(n.Pos, "nameservers that are not a mapping", "list them under nameservers.addresses")
		}
		if c.on(passthrough) {
			netplanRefuses(d, wrong)
		}
	}
}

// netplanRefuses finds the spellings that only cloud-init's own renderers read.
func netplanRefuses(d *device, wrong func(pos diag.Pos, what, advice string)) {
	for _, n := range items(d.node.Get("addresses")) {
		if _, length, ok := strings.Cut(n.Text, "/"); n.Text != "" && (!ok || strings.ContainsAny(length, ".:")) {
			wrong(n.Pos, "an address with no prefix length", "write it as in 192.0.2.10/24")
		}
	}
	for _, family := range []string{"dhcp4", "dhcp6"} {
		if e, ok := d.node.Entry(family + "domain"); ok {
			wrong(e.Pos, e.Key, "write use-domains under "+family+"-overrides")
		}
	}
	if e, ok := d.node.Get("parameters").Entry("arp-ip-target"); ok && d.Kind == model.KindBond {
		wrong(e.Pos, e.Key, "write arp-ip-targets")
	}
}
