package eni

import (
	"netrender/internal/plan"
	"netrender/internal/syntax"
	"netrender/model"
)

// start says when ifup and ifdown take the link without being given its name.
func (i *iface) start() {
	switch {
	case !i.StartsAtBoot():
	case i.hotplug():
		i.first().Mark("allow-hotplug", i.Device)
	default:
		i.first().Mark("auto", i.Device)
		if i.Start.Is(model.StartHotplug) && i.Kind.Physical() {
			plan.LoseOpt(i.plan, i.Link, "activation-mode", i.Start, "ifupdown-ng has no hotplug, so the link starts at boot")
		}
		if i.Optional.Is(true) {
			plan.LoseOpt(i.plan, i.Link, "optional", i.Optional,
				"boot waits for each link that ifup starts; only Debian's ifupdown can leave one to hotplug, and only a NIC with nothing built on it")
		}
	}
	switch {
	case !i.KeepConfiguration.Is(true):
	case i.ng:
		plan.LoseOpt(i.plan, i.Link, "critical", i.KeepConfiguration, "ifupdown-ng takes every link down when the network stops")
	default:
		i.first().Mark("no-auto-down", i.Device)
	}
}

// hotplug reports whether udev starts the link, which boot does not wait for.
// An optional NIC that others are built on stays in the order of the file.
func (i *iface) hotplug() bool {
	lone := i.Master == nil && len(i.VLANs) == 0
	return !i.ng && i.Kind.Physical() && (i.Start.Is(model.StartHotplug) || (i.Optional.Is(true) && lone))
}

// early returns the first phase in which a command finds the link. ifupdown
// runs pre-up commands before the hook that makes a bridge; bond and vlan make
// their links in time.
func (i *iface) early() syntax.Phase {
	if i.Kind == model.KindBridge && !i.ng {
		return syntax.PostUp
	}
	return syntax.PreUp
}

func (i *iface) hardware() {
	s := i.first()
	if i.InfiniBandMode.Set {
		s.Write(syntax.PreUp, sysfs(i.Link, "mode"), string(i.InfiniBandMode.Value))
	}
	if i.plan.SettableMAC(i.Link).Set {
		s.Set("hwaddress", i.MAC.Value.String())
		if !i.ng && s.method == "auto" {
			// This method of ifupdown's ignores the option.
			s.Run(i.early(), "ip", "link", "set", "dev", i.Device, "address", i.MAC.Value.String())
		}
	}
	i.mtu()

	option := "ethernet-wol"
	if i.ng {
		option = "ethtool-" + option
	}
	switch wake := i.plan.WakeOnLAN(i.Link); {
	case wake.Is(true):
		s.Set(option, "g")
	case wake.Is(false):
		s.Set(option, "d")
	}
}

func (i *iface) mtu() {
	s := i.first()
	mtu := i.MTU
	if mtu.Set {
		s.Set("mtu", plan.Number(mtu.Value))
		// Only these two methods of ifupdown's always apply the option to the link.
		applied := s.family == plan.IPv4 && (s.method == "static" || s.method == "manual")
		if !applied && !i.ng {
			s.Run(syntax.PostUp, "ip", "link", "set", "dev", i.Device, "mtu", plan.Number(mtu.Value))
		}
	}
	if !i.IPv6MTU.Set {
		// cloud-init has the option in either family's stanza. Here it changes nothing.
		if last := i.last(); mtu.Set && !i.ng && s.family == plan.IPv4 && last.family == plan.IPv6 && last.method == "static" {
			last.Set("mtu", plan.Number(mtu.Value))
		}
		return
	}
	// cloud-init has the option, which bridge-utils would take for the ports' MTU.
	last := i.last()
	if !i.ng && last.family == plan.IPv6 && last.method == "static" && (len(i.stanzas) > 1 || (!mtu.Set && i.Kind != model.KindBridge)) {
		last.Set("mtu", plan.Number(i.IPv6MTU.Value))
	}
	// The kernel resets IPv6's MTU with the link's, and when carrier first comes.
	last.Write(syntax.PostUp, i.sysctl6("mtu"), plan.Number(i.IPv6MTU.Value))
}

// sysctl6 returns the path of one of the link's IPv6 settings.
func (i *iface) sysctl6(name string) string {
	return "/proc/sys/net/ipv6/conf/" + i.Device + "/" + name
}
