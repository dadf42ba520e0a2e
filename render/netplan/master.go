package netplan

import (
	"strings"
	"time"

	"netrender/diag"
	"netrender/internal/plan"
	"netrender/internal/syntax"
	"netrender/model"
)

// netplan cannot tell 0 from unset in its numeric parameters.
const zeroIgnored = "netplan takes 0 for unset, so the kernel's default applies"

func (d *device) bond() {
	d.ports()
	parameters := d.yaml.Map("parameters")
	for _, o := range d.plan.KernelBondOptions(d.Link, "primary", "active_slave") {
		d.bondOption(parameters, o)
	}
	if primary := d.Bond.Primary; primary.Set && d.plan.ModeAllows(d.Link, plan.BondOption{Name: "primary", Value: primary.Value, Pos: primary.Pos}) {
		parameters.SetText("primary", d.ids[d.plan.Link(primary.Value)])
	}
	plan.LoseOpt(d.plan, d.Link, "bond.active_slave", d.Bond.ActivePort, `netplan has no key for this option; "primary" chooses a port for good`)
	plan.LosePortValues(d.plan, d.Link, "bond.queue_id", d.Bond.QueueIDs, "netplan has no key for this option")
}

func (d *device) bondOption(parameters *syntax.YAML, o plan.BondOption) {
	key := bondKey(o.Name)
	switch {
	case key == "":
		d.plan.LoseUnknownBondOption(d.Link, o)
	case !d.networkManager && !d.plan.NetworkdTakes(d.Link, o):
	case o.Name == "arp_ip_target":
		parameters.SetTexts(key, strings.Split(o.Value, ","))
	case o.Name == "all_slaves_active":
		set(parameters, key, d.Bond.AllPortsActive)
	default:
		parameters.Set(key, o.Value)
	}
	if o.Value == "0" && (o.Name == "num_grat_arp" || o.Name == "resend_igmp" || o.Name == "packets_per_slave") {
		d.plan.LoseBondOption(d.Link, o, zeroIgnored)
	}
}

// bondKey returns netplan's key for an option of the kernel's, or "". The units
// are the same. Where netplan has two spellings, every version reads this one.
func bondKey(option string) string {
	switch option {
	case "mode", "lacp_rate", "min_links", "ad_select", "all_slaves_active", "arp_interval",
		"arp_validate", "arp_all_targets", "packets_per_slave", "resend_igmp":
		return strings.ReplaceAll(option, "_", "-")
	case "xmit_hash_policy":
		return "transmit-hash-policy"
	case "miimon":
		return "mii-monitor-interval"
	case "updelay":
		return "up-delay"
	case "downdelay":
		return "down-delay"
	case "arp_ip_target":
		return "arp-ip-targets"
	case "primary_reselect":
		return "primary-reselect-policy"
	case "fail_over_mac":
		return "fail-over-mac-policy"
	case "num_grat_arp":
		return "gratuitous-arp"
	case "lp_interval":
		return "learn-packet-interval"
	}
	return ""
}

func (d *device) bridge() {
	d.ports()
	b, parameters := d.Bridge, d.yaml.Map("parameters")
	set(parameters, "stp", b.STP)
	set(parameters, "priority", b.Priority)
	if b.Priority.Is(0) {
		plan.LoseOpt(d.plan, d.Link, "bridge.priority", b.Priority, zeroIgnored)
	}
	setTime(parameters, "ageing-time", b.AgeingTime)
	setTime(parameters, "forward-delay", b.ForwardDelay)
	setTime(parameters, "hello-time", b.HelloTime)
	setTime(parameters, "max-age", b.MaxAge)
	for _, cost := range b.PathCosts {
		parameters.Map("path-cost").Set(d.ids[d.plan.Link(cost.Port)], plan.Number(cost.Value))
	}
	for i, priority := range b.PortPriorities {
		parameters.Map("port-priority").Set(d.ids[d.plan.Link(priority.Port)], plan.Number(priority.Value))
		if priority.Value == 0 {
			plan.LosePortValues(d.plan, d.Link, "bridge.port-priority", b.PortPriorities[i:i+1], zeroIgnored)
		}
	}
	d.plan.LoseBridgeExtras(d.Link)
	if !b.STP.Set && !parameters.Empty() {
		d.plan.Diagnostics.Add(diag.Notef(d.Pos, "%s: netplan turns STP on, as it does for any bridge with parameters", d.ID).
			Advise("to choose, set STP on or off"))
	}
}

func setTime(y *syntax.YAML, key string, o model.Opt[time.Duration]) {
	if o.Set {
		y.Set(key, plan.TimeSpan(o.Value))
	}
}
