package verify

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"netrender/diag"
	"netrender/internal/kernel"
	"netrender/internal/plan"
	"netrender/model"
)

// stacking compares what makes the link a port, a VLAN, a bond or a bridge.
func (s subject) stacking() {
	if s.want.Master != nil {
		s.port()
	} else if master := s.have.Master; master != nil && master.Virtual() {
		s.stranger(master)
	}
	if s.want.Kind != s.have.Kind {
		return
	}
	switch s.want.Kind {
	case model.KindVLAN:
		vlan := s.want.VLAN
		equal(s, "vlan.id", model.At(int(vlan.Tag.Value), vlan.Tag.Pos), kernel.Number(s.have.Options, "id"))
		if s.have.Parent != nil {
			s.refers("vlan.link", vlan.Parent.Pos, s.want.Parent, s.have.Parent)
		}
	case model.KindBond:
		s.bond()
	case model.KindBridge:
		s.bridge()
	}
}

// refers checks that the kernel's link is the one that the input means.
func (s subject) refers(setting string, pos diag.Pos, wanted *plan.Link, found *kernel.Link) {
	name := ""
	if found != nil {
		name = found.Name
	}
	s.check(slices.Contains(s.bound[wanted], found), setting, pos, wanted.ID, text(name))
}

// stranger reports a link that is a port of one of the input's bonds or
// bridges, whose list of ports leaves it out.
func (s subject) stranger(master *kernel.Link) {
	for _, l := range s.plan.Links {
		if l.Kind == master.Kind && l.Device == master.Name {
			s.check(false, "master", l.Pos, "none", text(master.Name))
		}
	}
}

func (s subject) port() {
	master := s.want.Master
	if s.lostLinks[master.Pos] {
		return
	}
	at := slices.IndexFunc(master.Link.Ports, func(ref model.Item[string]) bool { return ref.Value == s.want.ID })
	s.refers("master", master.Link.Ports[at].Pos, master, s.have.Master)
	if !slices.Contains(s.bound[master], s.have.Master) {
		return
	}
	options := s.have.PortOptions
	if master.Bond != nil {
		equal(s, "bond.queue_id", plan.PortValue(master.Bond.QueueIDs, s.want), uint16(kernel.Number(options, "queue_id")))
	}
	if master.Bridge != nil {
		equal(s, "bridge.path-cost", plan.PortValue(master.Bridge.PathCosts, s.want), uint32(kernel.Number(options, "cost")))
		equal(s, "bridge.port-priority", plan.PortValue(master.Bridge.PortPriorities, s.want), uint8(kernel.Number(options, "priority")))
	}
}

func (s subject) bond() {
	// BondOptions reports to its plan, which Compare must leave as it is.
	scratch := *s.plan
	scratch.Diagnostics = nil
	// The active port is only where the bond starts: it moves at any failure.
	for _, o := range scratch.BondOptions(s.want, "primary", "active_slave") {
		found, known := s.have.Options[o.Name]
		if !known && o.Name != "arp_ip_target" {
			s.note(o.Pos, "%s is not checked: the kernel does not show it, or shows it only to root", o.Name)
			continue
		}
		s.check(s.bondAgrees(o, found), "bond."+o.Name, o.Pos, o.Value, text(found))
	}
	primary := s.want.Bond.Primary
	if primary.Set && scratch.ModeAllows(s.want, plan.BondOption{Name: "primary", Value: primary.Value, Pos: primary.Pos}) {
		// The kernel shows the primary only while that port is in the bond.
		port := s.plan.Link(primary.Value)
		if slices.ContainsFunc(s.bound[port], func(k *kernel.Link) bool { return k.Master == s.have }) {
			s.refers("bond.primary", primary.Pos, port, s.snapshot.At(kernel.Number(s.have.Options, "primary")))
		}
	}
	s.report.Notes.Add(scratch.Diagnostics...)
}

// bondAgrees allows for what the bonding driver does to the values it is given.
func (s subject) bondAgrees(o plan.BondOption, found string) bool {
	bond, options := s.want.Bond, s.have.Options
	switch o.Name {
	case "updelay", "downdelay", "peer_notif_delay":
		// These are rounded down to a multiple of miimon, and are 0 without it.
		wanted, _ := strconv.Atoi(o.Value)
		step := kernel.Number(options, "miimon")
		return step == 0 || kernel.Number(options, o.Name) == wanted/step*step
	case "miimon":
		// Each of the two monitors turns the other off, and 802.3ad insists on this one.
		if bond.ARPInterval.Value > 0 && kernel.Number(options, "arp_interval") > 0 {
			return true
		}
		if o.Value == "0" && slices.Contains([]model.BondMode{model.Bond8023AD, model.BondBalanceTLB, model.BondBalanceALB}, bond.Mode.Value) {
			return true
		}
	case "arp_interval":
		if bond.MIIMon.Value > 0 && kernel.Number(options, "miimon") > 0 {
			return true
		}
	case "arp_ip_target":
		return slices.Equal(slices.Sorted(strings.SplitSeq(o.Value, ",")), slices.Sorted(strings.SplitSeq(found, ",")))
	}
	return o.Value == found
}

func (s subject) bridge() {
	bridge, options := s.want.Bridge, s.have.Options
	stp := kernel.Number(options, "stp_state") != 0
	equal(s, "bridge.stp", bridge.STP, stp)
	s.bridgeTime("bridge.ageing-time", bridge.AgeingTime, "ageing_time")
	if !stp {
		// The rest steer only the spanning tree, and NetworkManager resets them without it.
		return
	}
	equal(s, "bridge.priority", bridge.Priority, uint16(kernel.Number(options, "priority")))
	if kernel.Number(options, "root_port") != 0 {
		s.note(s.want.Pos, "its timers are not checked: it uses those of the root bridge")
		return
	}
	// With the spanning tree on, the kernel moves the delay into this range.
	delay := bridge.ForwardDelay
	delay.Value = min(max(delay.Value, 2*time.Second), 30*time.Second)
	s.bridgeTime("bridge.forward-delay", delay, "forward_delay")
	s.bridgeTime("bridge.hello-time", bridge.HelloTime, "hello_time")
	s.bridgeTime("bridge.max-age", bridge.MaxAge, "max_age")
}

// bridgeTime allows for one tick, which the kernel may lose in converting to
// its own and back.
func (s subject) bridgeTime(setting string, wanted model.Opt[time.Duration], option string) {
	const tick = 10 * time.Millisecond
	if found := time.Duration(kernel.Number(s.have.Options, option)) * tick; wanted.Set {
		s.check((found-wanted.Value).Abs() <= tick, setting, wanted.Pos, wanted.Value, text(found))
	}
}
