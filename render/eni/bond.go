package eni

import (
	"slices"
	"strings"

	"netrender/internal/plan"
	"netrender/internal/syntax"
	"netrender/model"
)

func (i *iface) bond() {
	s := i.first()
	if i.ng {
		i.bondNG()
	} else {
		i.bondIfenslave()
	}
	// These two need the ports to have joined.
	if port := i.Bond.ActivePort; port.Set {
		for _, o := range i.plan.KernelBondOptions(i.Link) {
			if o.Name == "active_slave" {
				s.Write(syntax.PostUp, sysfs(i.Link, "bonding/active_slave"), o.Value)
			}
		}
	}
	for _, port := range i.Ports {
		if queue := plan.PortValue(i.Bond.QueueIDs, port); queue.Set {
			s.Write(syntax.PostUp, sysfs(i.Link, "bonding/queue_id"), port.Device+":"+plan.Number(queue.Value))
		}
	}
}

// bondNG writes options that ifupdown-ng hands to "ip link add" by name.
func (i *iface) bondNG() {
	s := i.first()
	s.Set("use", "bond")
	s.Set("bond-members", names(i.Ports)...)
	for _, o := range i.plan.KernelBondOptions(i.Link, "active_slave") {
		if o.Name == "peer_notif_delay" {
			o.Name = "peer_notify_delay"
		}
		s.Set(bondOption(o), o.Value)
	}
}

func bondOption(o plan.BondOption) string { return "bond-" + strings.ReplaceAll(o.Name, "_", "-") }

func (i *iface) bondIfenslave() {
	s := i.first()
	if len(i.Ports) == 0 || portsJoin(i.Link) {
		s.Set("bond-slaves", "none")
	} else {
		s.Set("bond-slaves", names(i.Ports)...)
	}
	options := i.plan.KernelBondOptions(i.Link, "active_slave")
	setIfenslaveOptions(s, options)

	// Pre-up commands run before ifenslave's hook has made the bond.
	extra := slices.ContainsFunc(options, func(o plan.BondOption) bool { return !ifenslaveHas(o.Name) })
	if extra || i.refusesRA() || i.Dynamic(plan.IPv6) {
		s.Try(syntax.PreUp, "ip", "link", "add", "dev", i.Device, "type", "bond")
	}
	for _, o := range options {
		// The kernel judges the other options by the mode and by miimon.
		if !ifenslaveHas(o.Name) || (extra && (o.Name == "mode" || o.Name == "miimon")) {
			s.Write(syntax.PreUp, sysfs(i.Link, "bonding/"+o.Name), o.Value)
		}
	}
}

func setIfenslaveOptions(s stanza, options []plan.BondOption) {
	for _, o := range options {
		if ifenslaveHas(o.Name) {
			s.Set(bondOption(o), strings.Split(o.Value, ",")...)
		}
	}
}

// ifenslaveHas reports whether ifenslave's hook sets this option of the kernel's.
func ifenslaveHas(option string) bool {
	switch option {
	case "mode", "xmit_hash_policy", "miimon", "updelay", "downdelay", "use_carrier", "arp_interval", "arp_ip_target",
		"arp_validate", "primary", "primary_reselect", "fail_over_mac", "num_grat_arp", "lacp_rate", "ad_select",
		"packets_per_slave", "tlb_dynamic_lb":
		return true
	}
	return false
}

// portsJoin reports whether each port names the bond, and joins it whenever
// that port appears. ifenslave then brings the bond up before it has any port,
// so a bond that needs one by then lists its ports instead. DHCP and IPv6's
// duplicate address detection both need a carrier.
func portsJoin(bond *plan.Link) bool {
	needsPorts := bond.Dynamic(plan.IPv4) || bond.Dynamic(plan.IPv6) || len(bond.AddressesOf(plan.IPv6)) > 0 ||
		bond.Bond.ActivePort.Set || len(bond.Bond.QueueIDs) > 0
	virtual := func(port *plan.Link) bool { return !port.Kind.Physical() }
	return !needsPorts && bond.StartsAtBoot() && !slices.ContainsFunc(bond.Ports, virtual)
}

// bondPort has a port join its bond. The port repeats the bond's options,
// since ifenslave takes them from the stanza of whichever link it is starting.
func (i *iface) bondPort() {
	if bond := i.Master; !i.ng && bond != nil && bond.Kind == model.KindBond && portsJoin(bond) {
		i.first().Set("bond-master", bond.Device)
		setIfenslaveOptions(i.first(), i.plan.KernelBondOptions(bond))
	}
}
