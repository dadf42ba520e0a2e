package networkd

import (
	"strings"
	"time"

	"netrender/internal/plan"
	"netrender/internal/syntax"
	"netrender/model"
)

// netdevFile returns the file that creates l. It is empty for a link that
// exists by itself.
func netdevFile(p *plan.Plan, l *plan.Link) *syntax.Unit {
	var file syntax.Unit
	if l.Kind.Physical() || l.Kind == model.KindLoopback {
		return &file
	}
	netdev := file.Section("NetDev")
	netdev.Set("Name", l.Device)
	netdev.Set("Kind", string(l.Kind))
	set(netdev, "MACAddress", p.SettableMAC(l))
	set(netdev, "MTUBytes", l.MTU)
	switch l.Kind {
	case model.KindBond:
		bondSection(file.Section("Bond"), p, l)
	case model.KindBridge:
		bridgeSection(file.Section("Bridge"), p, l)
	default:
		file.Section("VLAN").Set("Id", plan.Number(l.VLAN.Tag.Value))
	}
	return &file
}

func bondSection(s syntax.UnitSection, p *plan.Plan, l *plan.Link) {
	// The ports' own files say which is primary or active.
	for _, o := range p.KernelBondOptions(l, "primary", "active_slave") {
		key := bondKey(o.Name)
		switch {
		case key == "":
			p.LoseUnknownBondOption(l, o)
		case !p.NetworkdTakes(l, o):
		case o.Name == "all_slaves_active" || o.Name == "tlb_dynamic_lb":
			s.Set(key, syntax.YesNo(o.Value == "1"))
		case strings.HasSuffix(key, "Sec") && o.Name != "lp_interval":
			s.Set(key, o.Value+"ms")
		default:
			s.Set(key, strings.ReplaceAll(o.Value, ",", " "))
		}
	}
	plan.LosePortValues(p, l, "bond.queue_id", l.Bond.QueueIDs, "networkd has no key for this option")
}

// bondKey returns the key for an option of the kernel's, or "".
func bondKey(option string) string {
	return map[string]string{
		"mode":              "Mode",
		"xmit_hash_policy":  "TransmitHashPolicy",
		"miimon":            "MIIMonitorSec",
		"updelay":           "UpDelaySec",
		"downdelay":         "DownDelaySec",
		"peer_notif_delay":  "PeerNotifyDelaySec",
		"arp_interval":      "ARPIntervalSec",
		"arp_ip_target":     "ARPIPTargets",
		"arp_validate":      "ARPValidate",
		"arp_all_targets":   "ARPAllTargets",
		"primary_reselect":  "PrimaryReselectPolicy",
		"fail_over_mac":     "FailOverMACPolicy",
		"all_slaves_active": "AllSlavesActive",
		"num_grat_arp":      "GratuitousARP",
		"resend_igmp":       "ResendIGMP",
		"lacp_rate":         "LACPTransmitRate",
		"ad_select":         "AdSelect",
		"ad_actor_sys_prio": "AdActorSystemPriority",
		"ad_actor_system":   "AdActorSystem",
		"ad_user_port_key":  "AdUserPortKey",
		"min_links":         "MinLinks",
		"packets_per_slave": "PacketsPerSlave",
		"lp_interval":       "LearnPacketIntervalSec",
		"tlb_dynamic_lb":    "DynamicTransmitLoadBalancing",
	}[option]
}

func bridgeSection(s syntax.UnitSection, p *plan.Plan, l *plan.Link) {
	set(s, "STP", l.Bridge.STP)
	set(s, "Priority", l.Bridge.Priority)
	setTime(s, "AgeingTimeSec", l.Bridge.AgeingTime)
	setTime(s, "ForwardDelaySec", l.Bridge.ForwardDelay)
	setTime(s, "HelloTimeSec", l.Bridge.HelloTime)
	setTime(s, "MaxAgeSec", l.Bridge.MaxAge)
	if l.Bridge.Priority.Is(0) {
		plan.LoseOpt(p, l, "bridge.priority", l.Bridge.Priority, "systemd-networkd takes 0 for unset; 1 is the least that it sets")
	}
	p.LoseBridgeExtras(l)
}

func setTime(s syntax.UnitSection, key string, o model.Opt[time.Duration]) {
	if o.Set {
		s.Set(key, plan.TimeSpan(o.Value))
	}
}
