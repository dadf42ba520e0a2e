package plan

import (
	"slices"
	"strings"

	"netrender/model"
)

// KeepBondOptions returns the options for which fault returns "". It reports
// each of the others lost, for the reason that fault gives.
func (p *Plan) KeepBondOptions(l *Link, options []BondOption, fault func(*model.Bond, BondOption) string) []BondOption {
	return slices.DeleteFunc(options, func(o BondOption) bool {
		why := fault(l.Bond, o)
		if why != "" {
			p.LoseBondOption(l, o, why)
		}
		return why != ""
	})
}

// MonitorsByARP reports whether b has all that ARP monitoring needs. Linux runs
// one monitor at a time, and MII wins where a bond asks for both.
func MonitorsByARP(b *model.Bond) bool {
	return b.ARPInterval.Value > 0 && len(b.ARPIPTargets) > 0 && b.MIIMon.Value == 0 &&
		slices.Contains(modesFor("arp_interval"), b.Mode.Or(model.BondBalanceRR))
}

// MonitorFault is a fault for KeepBondOptions. It finds the options of a link
// monitor that does not run, for which some back ends reject the whole bond.
func MonitorFault(b *model.Bond, o BondOption) string {
	if o.Value == "0" {
		return ""
	}
	switch o.Name {
	case "arp_interval", "arp_ip_target":
		if b.MIIMon.Value > 0 {
			return "a bond is monitored by MII or by ARP, not both; remove miimon to use ARP"
		}
		if !MonitorsByARP(b) {
			return "ARP monitoring needs an interval, a target, and a mode other than 802.3ad, balance-tlb and balance-alb"
		}
	case "updelay", "downdelay", "peer_notif_delay":
		if b.MIIMon.Is(0) || MonitorsByARP(b) {
			return "the delay applies only to MII monitoring; set miimon"
		}
	}
	return ""
}

// kernelFault is MonitorFault for a back end that passes options to the kernel
// as they stand, and so adds no miimon of its own.
func kernelFault(b *model.Bond, o BondOption) string {
	// The modes that cannot use ARP turn MII monitoring on by themselves.
	noMII := !b.MIIMon.Set && slices.Contains(modesFor("arp_interval"), b.Mode.Or(model.BondBalanceRR))
	switch {
	case o.Value == "0" || o.Value == "none":
	case noMII && strings.HasSuffix(o.Name, "delay"):
		return "Linux refuses the delay without MII monitoring; set miimon"
	case o.Name == "arp_validate" && b.MIIMon.Value > 0:
		return "Linux refuses it along with MII monitoring; remove miimon to use ARP"
	}
	return MonitorFault(b, o)
}

// KernelBondOptions is BondOptions less those that kernelFault finds.
func (p *Plan) KernelBondOptions(l *Link, skip ...string) []BondOption {
	return p.KeepBondOptions(l, p.BondOptions(l, skip...), kernelFault)
}
