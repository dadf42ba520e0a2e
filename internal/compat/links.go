package compat

import (
	"fmt"
	"slices"

	"netrender/internal/yamlnode"
	"netrender/model"
)

// linkRules are about how a link is found, and its own settings.
func linkRules() []rule {
	return []rule{
		{v2, translated, matches},
		{v1 | v2, translated, linkKeys},
		{v2, translated, netplanKeys},
		{v2, translated, dhcpOverrides},
		{v2, networkd, twoDomainKeys},
		{documents, translated, ownMACs},
		{documents, keyfile, virtualMTUs},
		{subnetted, translated, subnetKeys},
		{v1, netplan, infiniBand},
		{v1, ifcfg | keyfile | netplan, loopbackAddresses},
	}
}

// matches finds NICs that cloud-init cannot find. It knows a NIC by its MAC,
// and otherwise takes the ID or set-name for the kernel's name.
func matches(c *checker) {
	for _, d := range c.devices {
		const advice = "match by macaddress, or use the NIC's name as the ID"
		switch match := d.node.Get("match"); {
		case d.Match.MAC.Set:
		case given(match.Get("name")) && match.Get("name").Text != d.ID && match.Get("name").Text != d.node.Get("set-name").String():
			c.drops(keyPos(match, "name"), "a match on a name, and configures a NIC called "+d.name(), advice)
		case given(match.Get("driver")) && !given(match.Get("name")):
			c.says(keyPos(match, "driver"), "does not find a NIC by its driver, and configures one called "+d.name(), advice)
		}
	}
}

// linkKeys finds the keys of a link that some renderers do not write. In
// version 2, none of them is read on a bond, bridge or VLAN.
func linkKeys(c *checker) {
	for _, k := range []struct {
		key string
		// usual is the value whose loss changes nothing.
		usual  string
		keptOn target
		from   format
	}{
		{"accept-ra", "", redHat | networkd | ifupdown | netplan, v1 | v2},
		{"accept_ra", "", 0, v1},
		{"wakeonlan", "false", ifcfg | keyfile | ifupdown, v1 | v2},
		{"optional", "false", networkd, v1 | v2},
		{"keep_configuration", "false", netplan, v1},
		{"critical", "false", 0, v2},
		{"activation-mode", "", 0, v2},
		{"ipv6-mtu", "", 0, v2},
		{"dhcp-identifier", "", 0, v2},
		{"infiniband-mode", "", 0, v2},
	} {
		for _, d := range c.devices {
			n := d.node.Get(k.key)
			switch {
			case k.from&c.format == 0, !given(n), k.usual == "false" && isBool(n, false):
			case k.key == "accept_ra" && c.on(redHat|networkd|ifupdown|netplan):
				c.drops(keyPos(d.node, k.key), k.key, "write accept-ra")
			case !c.on(k.keptOn):
				c.drops(keyPos(d.node, k.key), k.key, "")
			case c.format == v2 && d.section != "ethernets":
				c.drops(keyPos(d.node, k.key), k.key+" on a bond, bridge or VLAN", "use network config version 1")
			}
		}
	}
}

func netplanKeys(c *checker) {
	for _, d := range c.devices {
		for _, n := range d.Netplan {
			if n.Key != "renderer" {
				c.drops(n.Pos, n.Key+", except for netplan", "")
			}
		}
	}
}

func dhcpOverrides(c *checker) {
	for _, d := range c.devices {
		for family, on := range map[string]bool{"dhcp4": d.DHCP4.Is(true), "dhcp6": d.Auto6.Is(model.Auto6DHCP)} {
			for _, e := range entries(d.node.Get(family + "-overrides")) {
				// All but use-domains are on by default, and that is too outside networkd.
				usual := isBool(e.Value, true) && (e.Key != "use-domains" || !c.on(networkd))
				if on && !usual && !c.keepsOverride(d, family, e.Key) {
					c.drops(e.Pos, family+"-overrides."+e.Key, "")
				}
			}
		}
	}
}

func (c *checker) keepsOverride(d *device, family, key string) bool {
	if c.on(networkd) {
		return d.section == "ethernets" && (family == "dhcp4" || among(key, "use-dns use-domains use-hostname use-ntp"))
	}
	return key == "route-metric" && !c.on(suse)
}

func twoDomainKeys(c *checker) {
	for _, d := range c.devices {
		for _, family := range []string{"dhcp4", "dhcp6"} {
			if e, ok := d.node.Entry(family + "domain"); ok && d.section == "ethernets" && d.node.Get(family+"-overrides", "use-domains") != nil {
				c.fails(e.Pos, e.Key+" beside use-domains", "remove "+e.Key)
			}
		}
	}
}

// ownMACs finds the addresses to set that cloud-init does not set.
func ownMACs(c *checker) {
	for _, d := range c.devices {
		if !d.MAC.Set || c.inherits(d) {
			continue
		}
		switch {
		case d.Kind.Physical():
			c.drops(d.MAC.Pos, "the macaddress of a NIC", "")
		case d.Kind == model.KindBond && c.on(keyfile), d.Kind == model.KindVLAN && c.on(keyfile|ifcfg):
			c.drops(d.MAC.Pos, "the MAC of a "+kindName(d.Kind), "")
		case d.Kind == model.KindBridge && c.on(suse):
			c.says(d.MAC.Pos, "writes a bridge's MAC as LLADDRESS, which wicked does not read", "")
		}
	}
}

// inherits reports whether a link would have its MAC without being given it.
func (c *checker) inherits(d *device) bool {
	has := func(lower model.Item[string]) bool {
		from := c.byID[lower.Value]
		return from != nil && from.MAC.Or(from.Match.MAC.Value) == d.MAC.Value
	}
	return d.Match.MAC.Is(d.MAC.Value) || slices.ContainsFunc(d.Ports, has) || d.VLAN != nil && has(d.VLAN.Parent)
}

func kindName(k model.Kind) string {
	if k == model.KindVLAN {
		return "VLAN"
	}
	return string(k)
}

// virtualMTUs keeps quiet about an MTU that the link takes from below anyway.
func virtualMTUs(c *checker) {
	const usual = 1500
	for _, d := range c.devices {
		lower := d.Ports
		if d.VLAN != nil {
			lower = []model.Item[string]{d.VLAN.Parent}
		} else if d.Bridge == nil {
			continue
		}
		var mtus []uint32
		for _, id := range lower {
			if from := c.byID[id.Value]; from != nil {
				mtus = append(mtus, from.MTU.Or(usual))
			}
		}
		if len(mtus) == 0 {
			mtus = []uint32{usual}
		}
		if d.MTU.Set && d.MTU.Value != slices.Min(mtus) {
			c.drops(d.MTU.Pos, "the MTU of a "+kindName(d.Kind), "")
		}
	}
}

func subnetKeys(c *checker) {
	for d, s := range c.subnets() {
		if s.node.Get("control").String() == "manual" && d.Start.Is(model.StartManual) && c.on(keyfile|netplan|networkd) {
			c.drops(keyPos(s.node, "control"), "control: manual, so the link starts at boot", "")
		}
		if given(s.node.Get("metric")) && !s.static && !s.manual && c.on(suse|networkd) {
			c.drops(keyPos(s.node, "metric"), "the metric of a dynamic subnet", "")
		}
		if given(s.node.Get("accept-ra")) && d.node.Get("accept-ra") == nil {
			c.drops(keyPos(s.node, "accept-ra"), "accept-ra on a subnet", c.adviceOn(redHat|networkd|ifupdown|netplan, "put it on the link"))
		}
		c.subnetMTU(d, s, s.node.Get("mtu"))
	}
}

func (c *checker) subnetMTU(d *device, s subnet, mtu *yamlnode.Node) {
	var lostOn target
	advice := "put it on the link"
	switch {
	case !given(mtu), mtu.Text == "0", mtu.Text == d.node.Get("mtu").String():
	case s.is6 && s.static:
		lostOn, advice = suse|keyfile|networkd, ""
	case s.is6:
		lostOn, advice = translated&^ifupdown, ""
	case s.static:
		lostOn = networkd
	default:
		lostOn = ifcfg | netplan | networkd
	}
	if c.on(lostOn) {
		c.drops(keyPos(s.node, "mtu"), "this subnet's mtu", advice)
	}
}

// adviceOn returns advice that holds only for some renderers.
func (c *checker) adviceOn(t target, advice string) string {
	if c.on(t) {
		return advice
	}
	return ""
}

func infiniBand(c *checker) {
	for _, entry := range c.typed("infiniband") {
		c.drops(entry.Pos, "InfiniBand links", "use network config version 2")
	}
}

func loopbackAddresses(c *checker) {
	for _, d := range c.devices {
		for _, a := range d.Addresses {
			if d.node.Get("type").String() == "loopback" && !a.Prefix.Addr().IsLoopback() {
				c.drops(a.Pos, fmt.Sprintf("%s, since it skips the loopback link", a.Prefix), "")
			}
		}
	}
}
