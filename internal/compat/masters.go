package compat

import (
	"cmp"
	"fmt"
	"strings"

	"netrender/internal/yamlnode"
	"netrender/model"
)

// masterRules are about bonds, bridges and VLANs.
func masterRules() []rule {
	return []rule{
		{v2, translated, noInterfaces},
		{v1 | v2, translated, undeclaredPorts},
		{v2, translated, renamedPorts},
		{v2, redHat | networkd | ifupdown, renamedParents},
		{v1 | v2, ifcfg | ifupdown, vlanNames},
		{subnetted, translated, kernelBondOptions},
		{v2, translated, netplanBondOptions},
		{v1 | v2, translated, bridgeOptions},
	}
}

func noInterfaces(c *checker) {
	for _, d := range c.devices {
		if among(d.section, "bonds bridges") && d.node.Get("interfaces").IsNull() {
			c.fails(d.Pos, fmt.Sprintf("a %s with no interfaces", d.Kind), "add \"interfaces\", with its ports")
		}
	}
}

func undeclaredPorts(c *checker) {
	const advice = "declare the port"
	for _, d := range c.devices {
		for _, port := range d.Ports {
			switch p := c.byID[port.Value]; {
			case p == nil || p.node != nil:
			case d.Kind == model.KindBridge && c.on(keyfile|ifupdown):
				c.fails(port.Pos, "a bridge's port that is not declared", advice)
			case d.Kind == model.KindBond && c.on(ifcfg|keyfile|netplan):
				c.says(port.Pos, "makes a second bond of a port that is not declared", advice)
			}
		}
	}
}

// renamedPorts finds the ports whose ID cloud-init takes for a name, or the reverse.
func renamedPorts(c *checker) {
	const advice = "use the port's set-name as its ID"
	for _, d := range c.devices {
		for _, port := range d.Ports {
			p := c.byID[port.Value]
			if p == nil || !given(p.node.Get("set-name")) || p.name() == p.ID {
				continue
			}
			switch early := keyPos(c.root, d.section).Line < keyPos(c.root, "ethernets").Line; {
			case d.Kind == model.KindBond && early:
				c.drops(port.Pos, "a renamed port from a bond that is listed before it", advice)
			case d.Kind == model.KindBond && c.on(ifcfg):
				c.fails(port.Pos, "a bond's port whose set-name is not its ID", advice)
			case d.Kind == model.KindBridge && c.on(suse|networkd|ifupdown):
				c.drops(port.Pos, "a bridge's port whose set-name is not its ID", advice)
			}
		}
	}
}

func renamedParents(c *checker) {
	for _, d := range c.devices {
		if d.VLAN == nil {
			continue
		}
		if p := c.byID[d.VLAN.Parent.Value]; p != nil && given(p.node.Get("set-name")) && p.name() != p.ID {
			c.says(d.VLAN.Parent.Pos, "looks for this VLAN's parent as "+p.ID+", though it is called "+p.name(), "use the parent's set-name as its ID")
		}
	}
}

// dottedName returns PARENT.TAG for a VLAN.
func (c *checker) dottedName(d *device) string {
	parent := d.VLAN.Parent.Value
	if p := c.byID[parent]; p != nil {
		parent = p.name()
	}
	return fmt.Sprintf("%s.%d", parent, d.VLAN.Tag.Value)
}

// vlanNames finds the VLANs whose tag or parent the back end would have to
// read from a name that does not hold it.
func vlanNames(c *checker) {
	for _, d := range c.devices {
		if d.VLAN == nil {
			continue
		}
		dotted, name := c.dottedName(d), d.name()
		advice := "name it " + dotted
		if len(dotted) > maxName {
			advice = c.adviceOn(redHat|ifupdown, fmt.Sprint("name it vlan", d.VLAN.Tag.Value))
		}
		dot := strings.LastIndexByte(name, '.')
		digits, numbered := strings.CutPrefix(name, "vlan")
		if dot >= 0 {
			digits, numbered = name[dot+1:], true
		}
		tagged := numbered && strings.TrimLeft(digits, "0") == strings.TrimLeft(fmt.Sprint(d.VLAN.Tag.Value), "0")
		switch {
		case c.on(suse) && (dot < 0 || name[:dot] != dotted[:strings.LastIndexByte(dotted, '.')]):
			c.drops(d.VLAN.Parent.Pos, "this VLAN's parent, and guesses one from its name", advice)
		case c.on(redHat) && !tagged:
			c.drops(d.VLAN.Tag.Pos, "this VLAN's tag, which its name does not hold", advice)
		case c.on(ifupdown) && !tagged:
			c.says(d.VLAN.Tag.Pos, "writes this VLAN's tag as vlan-id, which ifupdown does not read", advice)
		}
	}
}

// bondKey returns the key that the renderer looks for an option under, given
// the kernel's name for it. It returns "" for an option that is never written.
func (c *checker) bondKey(option string) string {
	const common = "mode miimon updelay downdelay xmit_hash_policy lacp_rate min_links ad_select " +
		"arp_interval arp_validate num_grat_arp fail_over_mac primary_reselect "
	dashed := "bond-" + strings.ReplaceAll(option, "_", "-")
	switch {
	case c.on(ifupdown),
		c.on(ifcfg) && among(option, common+"primary arp_ip_target"),
		c.on(networkd) && among(option, common+"all_slaves_active arp_all_targets packets_per_slave learn_packet_interval"),
		c.on(netplan) && among(option, common+"primary arp_ip_target all_slaves_active arp_all_targets packets_per_slave learn_packet_interval"):
		return dashed
	case c.on(keyfile) && !among(option, "queue_id learn_packet_interval"):
		return "bond-" + option
	}
	return ""
}

// readsBondKey reports whether the renderer finds an option under this key.
func (c *checker) readsBondKey(key, option string) bool {
	want := c.bondKey(option)
	return want != "" && (key == want ||
		c.on(ifcfg) && key == "bond_"+option ||
		c.on(netplan|ifupdown) && strings.ReplaceAll(key, "_", "-") == want)
}

// kernelDefault reports whether a bond option has the value that it would have
// if it were left out.
func kernelDefault(option string, value *yamlnode.Node) bool {
	usual, ok := map[string]string{
		"mode": "balance-rr 0", "xmit_hash_policy": "layer2 0", "lacp_rate": "slow 0", "ad_select": "stable 0",
		"arp_validate": "none 0", "arp_all_targets": "any 0", "fail_over_mac": "none 0", "primary_reselect": "always 0",
		"num_grat_arp": "1", "num_unsol_na": "1", "resend_igmp": "1", "packets_per_slave": "1", "lp_interval": "1",
		"learn_packet_interval": "1", "use_carrier": "1 true", "tlb_dynamic_lb": "1 true",
	}[option]
	if !ok {
		usual = "0 false"
	}
	return !given(value) || among(value.Text, usual)
}

func kernelBondOptions(c *checker) {
	for _, d := range c.devices {
		options := d.node.Get("params")
		if c.format == openStack {
			options = d.node
		}
		for _, e := range entries(options) {
			option, prefixed := strings.CutPrefix(strings.ReplaceAll(e.Key, "-", "_"), "bond_")
			if d.Bond != nil && (prefixed || c.format == v1) && !among(option, "links slaves") && !kernelDefault(option, e.Value) {
				c.kernelBondOption(e, option)
			}
		}
	}
}

func (c *checker) kernelBondOption(e yamlnode.Entry, option string) {
	key, want := e.Key, c.bondKey(option)
	if c.format == openStack {
		// cloud-init turns the first underscore into a dash, and only that.
		key, want = strings.Replace(key, "bond_", "bond-", 1), strings.Replace(want, "bond-", "bond_", 1)
	}
	switch {
	case c.readsBondKey(key, option):
	case want == "":
		c.drops(e.Pos, e.Key, "")
	default:
		c.drops(e.Pos, e.Key, "for this back end, write "+want)
	}
}

// netplanBondOptions follows cloud-init, which turns each parameter into the
// version 1 key that has only dashes.
func netplanBondOptions(c *checker) {
	kernelNames := map[string]string{
		"mii-monitor-interval": "miimon", "up-delay": "updelay", "down-delay": "downdelay", "transmit-hash-policy": "xmit_hash_policy",
		"gratuitous-arp": "num_grat_arp", "gratuitious-arp": "num_grat_arp",
		"fail-over-mac-policy": "fail_over_mac", "primary-reselect-policy": "primary_reselect",
	}
	unknown := map[string]string{
		"all-members-active": "write all-slaves-active", "packets-per-member": "write packets-per-slave",
		"arp-ip-targets": c.adviceOn(ifcfg|ifupdown, "write arp-ip-target"), "resend-igmp": "",
	}
	for _, d := range c.devices {
		if d.Bond == nil {
			continue
		}
		for _, e := range entries(d.node.Get("parameters")) {
			option, renamed := kernelNames[e.Key]
			if !renamed {
				option = strings.ReplaceAll(e.Key, "-", "_")
			}
			switch advice, fails := unknown[e.Key]; {
			case fails:
				c.fails(e.Pos, e.Key, advice)
			case kernelDefault(option, e.Value), c.readsBondKey("bond-"+strings.ReplaceAll(option, "_", "-"), option):
			case c.bondKey(option) != "":
				c.drops(e.Pos, e.Key, "use network config version 1, with "+c.bondKey(option))
			default:
				c.drops(e.Pos, e.Key, "")
			}
		}
	}
}

// A bridgeOption is known by a key in each version.
type bridgeOption struct {
	v1, v2 string
	keptOn target
}

func bridgeOptions(c *checker) {
	const timers = netplan | networkd | ifupdown
	options := map[string]bridgeOption{}
	for _, o := range []bridgeOption{
		{"bridge_stp", "stp", translated},
		{"bridge_bridgeprio", "priority", translated},
		{"bridge_ageing", "ageing-time", timers | ifcfg},
		{"bridge_fd", "forward-delay", timers},
		{"bridge_hello", "hello-time", timers},
		{"bridge_maxage", "max-age", timers},
		{"bridge_pathcost", "path-cost", timers},
		{"bridge_portprio", "port-priority", timers},
		{"bridge_maxwait", "", ifupdown},
		{"bridge_waitport", "", ifupdown},
	} {
		options[o.v1], options[o.v2] = o, o
	}
	for _, d := range c.devices {
		if d.Bridge == nil {
			continue
		}
		for _, e := range entries(cmp.Or(d.node.Get("params"), d.node.Get("parameters"))) {
			if e.Key == "aging-time" {
				c.fails(e.Pos, e.Key, "write ageing-time")
			} else if o, ok := options[e.Key]; ok && given(e.Value) {
				c.bridgeOption(e, o)
			}
		}
	}
}

func (c *checker) bridgeOption(e yamlnode.Entry, o bridgeOption) {
	perPort := among(o.v2, "path-cost port-priority")
	switch {
	case o.v2 == "stp":
		if quoted(e.Value) && !among(e.Value.Text, "on off 1 0") {
			c.fails(e.Pos, e.Key+" in quotes", "write true or false, without quotes")
		}
	case !c.on(o.keptOn):
		c.drops(e.Pos, e.Key, "")
	case perPort && c.on(networkd) && c.format == v1:
		c.fails(e.Pos, e.Key, "use network config version 2, with "+o.v2)
	case perPort && c.on(networkd|ifupdown) && c.format == v2 && e.Value.Is(yamlnode.Scalar):
		c.fails(e.Pos, "one "+e.Key+" for all ports", c.adviceOn(networkd, "give a mapping from each port to its value"))
	case perPort && c.on(ifupdown) && c.format == v2:
		c.drops(e.Pos, "the values of "+e.Key, "")
	case e.Value.Text == "0" && !quoted(e.Value) && c.on(networkd|ifupdown):
		c.drops(e.Pos, e.Key+" when it is 0", "put the 0 in quotes")
	}
}
