package sysconfig

import (
	"math"
	"slices"
	"time"

	"netrender/diag"
	"netrender/internal/plan"
	"netrender/model"
)

// wickedMIIMon is the interval that a bond gets if its input sets no monitor.
const wickedMIIMon = 100 * time.Millisecond

// wickedBond leaves out each option for which wicked would reject the whole
// bond: see ni_bonding_validate() in its bonding.c.
func (f *suse) wickedBond() {
	if len(f.Ports) == 0 {
		f.p.LoseLink(f.Link, "its file is written, but wicked rejects a bond that has no ports")
	}
	options := f.p.KeepBondOptions(f.Link, f.p.BondOptions(f.Link), wickedBondFault)
	// An interval selects its monitor even when it is zero, and wicked refuses
	// two. It does not know peer_notif_delay at all.
	byARP := plan.MonitorsByARP(f.Bond)
	options = slices.DeleteFunc(options, func(o plan.BondOption) bool {
		idle := o.Value == "0" && (o.Name == "miimon" || o.Name == "arp_interval" || o.Name == "peer_notif_delay")
		if idle {
			f.p.Diagnostics.Add(diag.Notef(o.Pos, "%s: %s = %s is left out: it changes nothing on this bond", f.ID, o.Name, o.Value))
		}
		return idle
	})
	if !byARP && f.Bond.MIIMon.Value == 0 {
		options = append(options, plan.BondOption{Name: "miimon", Value: "100"})
	}
	// The kernel has one value by two names. wicked sets it from whichever differs.
	if at := slices.IndexFunc(options, func(o plan.BondOption) bool { return o.Name == "num_grat_arp" }); at >= 0 {
		options = slices.Insert(options, at+1, plan.BondOption{Name: "num_unsol_na", Value: options[at].Value})
	}
	f.bond("BONDING_MODULE_OPTS", options, "BONDING_SLAVE_")
	plan.LosePortValues(f.p, f.Link, "bond.queue_id", f.Bond.QueueIDs, "wicked has no settings for a bond's ports")
}

func wickedBondFault(b *model.Bond, o plan.BondOption) string {
	if why := plan.MonitorFault(b, o); why != "" {
		return why
	}
	if why := wickedMonitorFault(b, o); why != "" {
		return why
	}
	mode := b.Mode.Or(model.BondBalanceRR)
	switch usual, modes := wickedModes(o.Name); {
	case modes != nil && o.Value != usual && !slices.Contains(modes, mode):
		return "wicked rejects a bond that has it in mode " + string(mode)
	case o.Name == "peer_notif_delay" && o.Value != "0", o.Value == string(model.HashVLANSrcMAC) && o.Name == "xmit_hash_policy",
		o.Name == "min_links" && b.MinLinks.Value > math.MaxInt32:
		return "wicked does not have it"
	}
	return ""
}

func wickedMonitorFault(b *model.Bond, o plan.BondOption) string {
	byARP, interval := plan.MonitorsByARP(b), b.MIIMon.Or(wickedMIIMon)
	tooShort := func(delay model.Opt[time.Duration]) bool { return delay.Value > 0 && delay.Value < interval }
	switch {
	case o.Name == "miimon" && o.Value == "0" && !byARP:
		return "wicked rejects a bond with no link monitor, so it gets miimon=100"
	case o.Name == "updelay" && tooShort(b.UpDelay), o.Name == "downdelay" && tooShort(b.DownDelay):
		return "wicked rejects a delay that is shorter than miimon, which Linux would round down to 0"
	case !byARP && (o.Name == "arp_validate" && o.Value != "none" || o.Name == "arp_all_targets" && o.Value != "any"):
		return "wicked applies it only to ARP monitoring"
	case byARP && o.Name == "use_carrier" && o.Value != "1":
		return "wicked applies it only to MII monitoring"
	}
	return ""
}

// wickedModes returns the only modes in which wicked lets an option differ from
// its usual value, or nil if it adds no limit to the kernel's.
func wickedModes(option string) (usual string, modes []model.BondMode) {
	backup, tlb, alb := model.BondActiveBackup, model.BondBalanceTLB, model.BondBalanceALB
	switch option {
	case "xmit_hash_policy":
		return "layer2", []model.BondMode{model.BondBalanceXOR, model.Bond8023AD}
	case "ad_select":
		return "stable", []model.BondMode{model.Bond8023AD}
	case "min_links":
		return "0", []model.BondMode{model.Bond8023AD}
	case "arp_validate", "fail_over_mac":
		return "none", []model.BondMode{backup}
	case "num_grat_arp":
		return "1", []model.BondMode{backup}
	case "resend_igmp":
		return "1", []model.BondMode{model.BondBalanceRR, backup, tlb, alb}
	case "primary_reselect":
		return "always", []model.BondMode{backup, tlb, alb}
	case "tlb_dynamic_lb":
		return "1", []model.BondMode{tlb}
	}
	return "", nil
}
