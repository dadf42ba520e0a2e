package plan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"netrender/diag"
	"netrender/model"
)

// A BondOption is a setting of a bond as the kernel's driver spells it.
type BondOption struct {
	// Name is the driver's: "xmit_hash_policy".
	Name string
	// Value has booleans as 0 or 1, times in the driver's unit, lists between
	// commas, and ports by their kernel names.
	Value string
	Pos   diag.Pos
}

// BondOptions returns the options that bond l sets, the mode first, since the
// kernel judges the others by it. Queue IDs are not among them, as they belong
// to the ports. Options that the kernel refuses in the bond's mode are reported
// lost and left out, because one of them can keep the whole bond from coming up.
//
// Options named in skip are left to the caller. A back end that has its own way
// to mark the primary port skips "primary", and so needs no name for that port.
func (p *Plan) BondOptions(l *Link, skip ...string) []BondOption {
	var options []BondOption
	for _, o := range allBondOptions(l.Bond) {
		if slices.Contains(skip, o.Name) || !p.ModeAllows(l, o) {
			continue
		}
		if o.Name == "primary" || o.Name == "active_slave" {
			name, known := p.portName(o.Value)
			if !known {
				p.LoseBondOption(l, o, `the option needs the port's name; give the port a "set-name"`)
				continue
			}
			o.Value = name
		}
		options = append(options, o)
	}
	return options
}

func (p *Plan) portName(id string) (string, bool) {
	if port := p.Link(id); port != nil {
		return p.Name(port)
	}
	return "", false
}

// LoseBondOption is Lose for an option from BondOptions.
func (p *Plan) LoseBondOption(l *Link, o BondOption, why string) {
	p.Lose(l, "bond."+o.Name, o.Value, o.Pos, why)
}

// ModeAllows reports whether the kernel takes o in the mode of bond l, and
// reports the option if it does not.
func (p *Plan) ModeAllows(l *Link, o BondOption) bool {
	mode, modes := l.Bond.Mode.Or(model.BondBalanceRR), modesFor(o.Name)
	if modes == nil || slices.Contains(modes, mode) {
		return true
	}
	if o.Value == "slow" || (o.Value == "fast" && l.Bond.Mode.Set) || o.Value == "none" || (o.Name == "arp_interval" && o.Value == "0") {
		// MAAS and others state these whatever the mode. With no mode at all, a
		// fast LACP rate suggests that it was forgotten.
		p.Diagnostics.Add(diag.Notef(o.Pos, "%s: %s = %s is left out: it has no meaning in mode %s", l.ID, o.Name, o.Value, mode))
	} else {
		p.LoseBondOption(l, o, fmt.Sprintf("Linux refuses it in mode %s; it needs one of %v", mode, modes))
	}
	return false
}

// modesFor returns the only modes that take an option, or nil if all do. They
// are those of "unsuppmodes" in the kernel's drivers/net/bonding/bond_options.c.
func modesFor(option string) []model.BondMode {
	switch option {
	case "packets_per_slave":
		return []model.BondMode{model.BondBalanceRR}
	case "arp_interval", "arp_validate":
		return []model.BondMode{model.BondBalanceRR, model.BondActiveBackup, model.BondBalanceXOR, model.BondBroadcast}
	case "lacp_rate", "ad_actor_sys_prio", "ad_actor_system", "ad_user_port_key":
		return []model.BondMode{model.Bond8023AD}
	case "primary", "active_slave":
		return []model.BondMode{model.BondActiveBackup, model.BondBalanceTLB, model.BondBalanceALB}
	case "tlb_dynamic_lb":
		return []model.BondMode{model.BondBalanceTLB, model.BondBalanceALB}
	}
	return nil
}

type bondOptions []BondOption

func allBondOptions(b *model.Bond) []BondOption {
	var all bondOptions
	addOption(&all, "mode", b.Mode)
	addOption(&all, "xmit_hash_policy", b.XmitHashPolicy)
	// The kernel rounds the delays to miimon, and refuses them without it.
	all.duration("miimon", b.MIIMon, time.Millisecond)
	all.duration("updelay", b.UpDelay, time.Millisecond)
	all.duration("downdelay", b.DownDelay, time.Millisecond)
	all.duration("peer_notif_delay", b.PeerNotifDelay, time.Millisecond)
	all.flag("use_carrier", b.UseCarrier)
	all.duration("arp_interval", b.ARPInterval, time.Millisecond)
	if len(b.ARPIPTargets) > 0 {
		all = append(all, BondOption{"arp_ip_target", strings.Join(Strings(b.ARPIPTargets), ","), b.ARPIPTargets[0].Pos})
	}
	addOption(&all, "arp_validate", b.ARPValidate)
	addOption(&all, "arp_all_targets", b.ARPAllTargets)
	addOption(&all, "primary", b.Primary)
	addOption(&all, "active_slave", b.ActivePort)
	addOption(&all, "primary_reselect", b.PrimaryReselect)
	addOption(&all, "fail_over_mac", b.FailOverMAC)
	all.flag("all_slaves_active", b.AllPortsActive)
	addOption(&all, "num_grat_arp", b.GratuitousARP)
	addOption(&all, "resend_igmp", b.ResendIGMP)
	addOption(&all, "lacp_rate", b.LACPRate)
	addOption(&all, "ad_select", b.ADSelect)
	addOption(&all, "ad_actor_sys_prio", b.ADActorSysPrio)
	addOption(&all, "ad_actor_system", b.ADActorSystem)
	addOption(&all, "ad_user_port_key", b.ADUserPortKey)
	addOption(&all, "min_links", b.MinLinks)
	addOption(&all, "packets_per_slave", b.PacketsPerPort)
	all.duration("lp_interval", b.LPInterval, time.Second)
	all.flag("tlb_dynamic_lb", b.TLBDynamicLB)
	return all
}

func addOption[T comparable](all *bondOptions, name string, o model.Opt[T]) {
	if o.Set {
		*all = append(*all, BondOption{name, fmt.Sprint(o.Value), o.Pos})
	}
}

func (all *bondOptions) duration(name string, o model.Opt[time.Duration], unit time.Duration) {
	if o.Set {
		*all = append(*all, BondOption{name, strconv.FormatInt(int64(o.Value/unit), 10), o.Pos})
	}
}

func (all *bondOptions) flag(name string, o model.Opt[bool]) {
	switch {
	case o.Is(true):
		*all = append(*all, BondOption{name, "1", o.Pos})
	case o.Is(false):
		*all = append(*all, BondOption{name, "0", o.Pos})
	}
}
