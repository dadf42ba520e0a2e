package read

import (
	"net/netip"
	"strings"
	"time"

	"netrender/diag"
	"netrender/model"
)

// KernelBondOption reads a bond option as version 1, OpenStack and ifupdown
// spell it: the kernel's name, with dashes or underscores and "bond" before it.
func KernelBondOption(link *model.Link, f Field) {
	name := strings.TrimPrefix(strings.ReplaceAll(f.Key, "-", "_"), "bond_")
	if BondOption(link, name, f) {
		return
	}
	prefix := f.Key[:len(f.Key)-len(name)]
	var known []string
	for option := range strings.FieldsSeq(bondOptions) {
		known = append(known, prefix+option)
	}
	f.Unknown("the options of a bond", known)
}

// bondOptions are the names that BondOption takes, for suggestions.
const bondOptions = `mode xmit_hash_policy miimon updelay downdelay peer_notif_delay use_carrier arp_interval
	arp_ip_target arp_validate arp_all_targets primary active_slave primary_reselect fail_over_mac all_slaves_active
	num_grat_arp num_unsol_na resend_igmp lacp_rate ad_select ad_actor_sys_prio ad_actor_system ad_user_port_key
	min_links packets_per_slave lp_interval tlb_dynamic_lb queue_id slaves`

// BondOption reads f as the option that the kernel calls name, and reports
// whether there is one.
func BondOption(link *model.Link, name string, f Field) bool {
	b := link.Bond
	switch name {
	case "mode":
		Assign(&b.Mode, f, kernelEnum[model.BondMode](f))
	case "slaves":
		if f.Node.String() != "none" {
			link.Ports = append(link.Ports, Items(f, Field.Text)...)
		}
	case "ad_actor_key", "ad_aggregator", "ad_num_ports", "ad_partner_key", "ad_partner_mac", "mii_status":
		f.lose("the kernel reports this value, and it cannot be set", "remove it")
	default:
		return monitorOption(b, name, f) || failoverOption(b, name, f) || balanceOption(b, name, f)
	}
	return true
}

func monitorOption(b *model.Bond, name string, f Field) bool {
	switch name {
	case "miimon":
		Assign(&b.MIIMon, f, f.Duration(time.Millisecond))
	case "updelay":
		Assign(&b.UpDelay, f, f.Duration(time.Millisecond))
	case "downdelay":
		Assign(&b.DownDelay, f, f.Duration(time.Millisecond))
	case "peer_notif_delay":
		Assign(&b.PeerNotifDelay, f, f.Duration(time.Millisecond))
	case "use_carrier":
		Assign(&b.UseCarrier, f, f.Bool())
	case "arp_interval":
		Assign(&b.ARPInterval, f, f.Duration(time.Millisecond))
	case "arp_ip_target", "arp_ip_targets":
		b.ARPIPTargets = append(b.ARPIPTargets, Items(f, arpTarget)...)
	case "arp_validate":
		Assign(&b.ARPValidate, f, arpValidate(f))
	case "arp_all_targets":
		Assign(&b.ARPAllTargets, f, kernelEnum[model.ARPAllTargets](f))
	default:
		return false
	}
	return true
}

func failoverOption(b *model.Bond, name string, f Field) bool {
	switch name {
	case "primary":
		Assign(&b.Primary, f, f.Text())
	case "active_slave":
		Assign(&b.ActivePort, f, f.Text())
	case "primary_reselect":
		Assign(&b.PrimaryReselect, f, kernelEnum[model.PrimaryReselect](f))
	case "fail_over_mac":
		Assign(&b.FailOverMAC, f, kernelEnum[model.FailOverMAC](f))
	case "all_slaves_active":
		Assign(&b.AllPortsActive, f, f.Bool())
	case "num_grat_arp", "num_unsol_na":
		Assign(&b.GratuitousARP, f, f.Uint8())
	case "resend_igmp":
		Assign(&b.ResendIGMP, f, f.Uint8())
	default:
		return false
	}
	return true
}

func balanceOption(b *model.Bond, name string, f Field) bool {
	switch name {
	case "xmit_hash_policy":
		Assign(&b.XmitHashPolicy, f, kernelEnum[model.HashPolicy](f))
	case "lacp_rate":
		Assign(&b.LACPRate, f, kernelEnum[model.LACPRate](f))
	case "ad_select":
		Assign(&b.ADSelect, f, kernelEnum[model.ADSelect](f))
	case "ad_actor_sys_prio":
		Assign(&b.ADActorSysPrio, f, f.Uint16())
	case "ad_actor_system":
		Assign(&b.ADActorSystem, f, f.MAC())
	case "ad_user_port_key":
		Assign(&b.ADUserPortKey, f, f.Uint16())
	case "min_links":
		Assign(&b.MinLinks, f, f.Uint32())
	case "packets_per_slave":
		Assign(&b.PacketsPerPort, f, f.Uint16())
	case "lp_interval", "learn_packet_interval":
		Assign(&b.LPInterval, f, f.Duration(time.Second))
	case "tlb_dynamic_lb":
		Assign(&b.TLBDynamicLB, f, f.Bool())
	case "queue_id":
		b.QueueIDs = append(b.QueueIDs, queueIDs(f)...)
	default:
		return false
	}
	return true
}

// Assign sets an option that an input may give twice, and warns if it changes.
func Assign[T comparable](option *model.Opt[T], f Field, value model.Opt[T]) {
	if !value.Set {
		return
	}
	if option.Set && option.Value != value.Value {
		f.r.Report(diag.Warnf(f.KeyPos, "%s replaces the value %v, given for the same option on line %d", f.Key, option.Value, option.Pos.Line).
			Advise("remove one of them"))
	}
	*option = value
}

// arpTarget allows the "+" with which sysfs adds a target.
func arpTarget(f Field) model.Opt[netip.Addr] {
	return f.WithText(strings.TrimPrefix(f.Node.Text, "+")).Addr()
}

// arpValidate allows the boolean that version 1's schema asks for, as the
// kernel's 0 or 1.
func arpValidate(f Field) model.Opt[model.ARPValidate] {
	on, ok := ParseBool(f.Node.String())
	switch {
	case !ok:
		return kernelEnum[model.ARPValidate](f)
	case on:
		return model.At(model.ValidateActive, f.Pos())
	}
	return model.At(model.ValidateNone, f.Pos())
}

func queueIDs(f Field) []model.PortValue[uint16] {
	var ids []model.PortValue[uint16]
	for _, word := range f.Words() {
		port, id, ok := strings.Cut(word.Node.Text, ":")
		if !ok || id == "" {
			word.Invalid("a port and a queue", "write them as eth0:2")
			continue
		}
		ids = AddPortValue(ids, port, word.WithText(id).Uint16())
	}
	return ids
}

// AddPortValue appends a port's setting, if it is set.
func AddPortValue[T comparable](values []model.PortValue[T], port string, v model.Opt[T]) []model.PortValue[T] {
	if !v.Set {
		return values
	}
	return append(values, model.PortValue[T]{Port: port, Item: model.Item[T]{Value: v.Value, Pos: v.Pos}})
}

// OpenVSwitchMode keeps f for netplan if it is one of the bond modes that only
// Open vSwitch has, and reports whether it is.
func OpenVSwitchMode(link *model.Link, f Field) bool {
	mode := f.Node.String()
	if !strings.HasSuffix(f.Key, "mode") || (mode != "balance-tcp" && mode != "balance-slb") {
		return false
	}
	link.Netplan = append(link.Netplan, model.Node{
		Key: "parameters", Pos: f.KeyPos, Shape: model.Mapping,
		Children: []model.Node{{Key: "mode", Pos: f.KeyPos, Text: mode}},
	})
	return true
}
