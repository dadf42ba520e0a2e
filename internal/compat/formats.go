package compat

import (
	"slices"
	"strings"

	"netrender/diag"
	"netrender/internal/parse/read"
	"netrender/internal/yamlnode"
	"netrender/model"
)

// formatRules are about what cloud-init's reader of one format leaves out.
func formatRules() []rule {
	return []rule{
		{v1, translated, requiredKeys},
		{v1, translated, untypedSubnets},
		{v2, translated, netplanSections},
		{v2, translated, addressOptions},
		{v2, networkd, noEthernets},
		{openStack, translated, openStackLinks},
		{openStack, translated, openStackServices},
		{interfaces, translated, interfacesLines},
		{vmwareIMC, translated, vmwareLines},
	}
}

// requiredKeys finds the entries that cloud-init skips, with a warning in its log.
func requiredKeys(c *checker) {
	for _, need := range []struct{ types, key, what, advice string }{
		{"physical infiniband", "name", "a link with no name", "give it a name"},
		{"bond", "params", "a bond with no params", "add \"params: {}\""},
		{"bond", "bond_interfaces", "a bond with no bond_interfaces", "add \"bond_interfaces\", even if empty"},
		{"bridge", "bridge_interfaces", "a bridge with no bridge_interfaces", "add \"bridge_interfaces\", even if empty"},
		{"nameserver", "address", "a nameserver entry with no address", "add \"address: []\""},
	} {
		for _, entry := range c.typed(need.types) {
			if entry.Get(need.key) == nil {
				c.drops(entry.Pos, need.what, need.advice)
			}
		}
	}
}

func untypedSubnets(c *checker) {
	for _, s := range c.subnets() {
		if !given(s.node.Get("type")) {
			c.fails(s.node.Pos, "a subnet with no type", "add \"type: static\"")
		}
	}
}

func netplanSections(c *checker) {
	for _, e := range c.root.Entries {
		switch {
		case e.Key == "wifis" && slices.ContainsFunc(entries(e.Value), func(wifi yamlnode.Entry) bool {
			return given(wifi.Value.Get("nameservers", "addresses"))
		}):
			c.fails(e.Pos, "wifis that have nameservers, except for netplan", "")
		case e.Key == "wifis":
			c.drops(e.Pos, "wifis, except for netplan", "")
		case !among(e.Key, "version renderer ethernets bonds bridges vlans"):
			c.fails(e.Pos, e.Key+", except for netplan", "")
		case e.Value.Get("renderer").Is(yamlnode.Scalar):
			c.fails(keyPos(e.Value, "renderer"), "a renderer for one section", "move it beside \"version\"")
		}
	}
}

func addressOptions(c *checker) {
	for _, d := range c.devices {
		for _, n := range items(d.node.Get("addresses")) {
			if n.Is(yamlnode.Mapping) {
				c.fails(n.Pos, "an address with options", "list the address alone")
			}
		}
	}
}

func noEthernets(c *checker) {
	if c.root.Get("ethernets") == nil && len(c.devices) > 0 {
		c.fails(c.root.Pos, "a config with no ethernets", "declare the ports and parents under \"ethernets\"")
	}
}

func openStackLinks(c *checker) {
	for _, d := range c.devices {
		switch name := d.node.Get("name"); {
		case d.node == nil:
		case d.Kind.Physical() && name == nil && !given(d.node.Get("ethernet_mac_address")):
			c.fails(d.node.Pos, "a link with neither a name nor a MAC", "add ethernet_mac_address")
		case d.Kind != model.KindVLAN:
		case d.node.Get("vlan_mac_address") == nil:
			c.fails(d.node.Pos, "a VLAN with no vlan_mac_address", "add it, with the parent's MAC")
		case len(c.dottedName(d)) > maxName:
			c.says(d.node.Pos, "calls this VLAN "+c.dottedName(d)+", which is too long for Linux", "give its parent a shorter name")
		case given(name) && name.Text != c.dottedName(d):
			c.drops(name.Pos, "a VLAN's name, and calls it PARENT.TAG", "")
		}
	}
}

// maxName is the longest name that Linux gives an interface.
const maxName = 15

func openStackServices(c *checker) {
	for _, service := range items(c.root.Get("services")) {
		if kind := service.Get("type"); given(kind) && kind.Text != "dns" && given(service.Get("address")) {
			c.says(service.Pos, "takes every service for a name server", "remove it")
		}
	}
}

// interfacesLines goes by the text, since cloud-init keeps only a stanza's
// addressing and knows each option by one spelling.
func interfacesLines(c *checker) {
	const rewrite = "use network config version 1"
	seen, dynamic := map[string]bool{}, false
	for line := range read.Lines(c.file, []byte(c.file.Text()), "#") {
		word, rest := line.Word()
		switch key := strings.ReplaceAll(word.Text, "_", "-"); {
		case word.Text == "iface":
			name, _ := rest.Word()
			dynamic = !strings.HasSuffix(rest.Text, "static")
			if seen[name.Text] {
				c.fails(word.Pos, "a second stanza for one interface", rewrite)
			}
			seen[name.Text] = true
		case among(word.Text, "dns_nameservers dns_search"):
			c.drops(word.Pos, word.Text, "write "+key)
		case word.Text == "allow-hotplug" && slices.ContainsFunc(strings.Fields(rest.Text), c.onlyHotplug):
			c.drops(word.Pos, word.Text, "write auto")
		case among(key, "mtu metric bond-slaves bond-master bridge-ports vlan-raw-device"):
			c.drops(word.Pos, word.Text+" in an interfaces file", rewrite)
		case word.Text == "dns-nameservers" && dynamic && c.on(netplan|networkd):
			c.drops(word.Pos, "the DNS of a stanza that is not static", "")
		case among(key, "up post-up") && strings.Contains(rest.Text, "route"):
			c.drops(word.Pos, "route commands", rewrite)
		}
	}
}

func (c *checker) onlyHotplug(id string) bool {
	return c.byID[id] != nil && c.byID[id].Start.Is(model.StartHotplug)
}

func vmwareLines(c *checker) {
	type address struct{ section, number string }
	var section string
	unmasked, masked := map[address]diag.Pos{}, map[address]bool{}
	for line := range read.Lines(c.file, []byte(c.file.Text()), "#") {
		key, value, _ := strings.Cut(line.Text, "=")
		key, number, _ := strings.Cut(strings.TrimSpace(key), "|")
		switch {
		case strings.HasPrefix(key, "["):
			section = key
		case key == "IPv6ADDR":
			unmasked[address{section, number}] = line.Pos
		case key == "IPv6NETMASK":
			masked[address{section, number}] = true
		case key == "ONBOOT" && strings.EqualFold(strings.TrimSpace(value), "no"):
			c.drops(line.Pos, "ONBOOT = no, so the link starts at boot", "")
		}
	}
	for a, pos := range unmasked {
		if !masked[a] {
			c.fails(pos, "an IPv6ADDR with no IPv6NETMASK", "add one")
		}
	}
}
