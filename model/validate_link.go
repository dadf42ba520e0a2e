package model

import (
	"math"
	"net/netip"
	"slices"
	"time"

	"netrender/diag"
)

const (
	minMTU  = 68
	minMTU6 = 1280
	maxTag  = 4094
)

// link checks what can be judged from l alone, and reports whether it can stay.
func (k *checker) link(l *Link) bool {
	ok := k.identity(l)
	ok = k.shape(l) && ok
	ok = k.match(l) && ok

	require(k, "MAC", &l.MAC, l.MAC.Value.IsValid(), "is not an address")
	require(k, "MTU", &l.MTU, l.MTU.Value >= minMTU && l.MTU.Value <= math.MaxInt32, "is out of range: the least is 68")
	require(k, "IPv6 MTU", &l.IPv6MTU, l.IPv6MTU.Value >= minMTU6, "is too small: the least is 1280")
	require(k, "InfiniBand mode", &l.InfiniBandMode, l.Kind == KindInfiniBand, "is set on a link that is not InfiniBand")
	requireEnum(k, "way to start", &l.Start)
	requireEnum(k, "transport for InfiniBand", &l.InfiniBandMode)
	k.addressing(l)
	if l.Bond != nil {
		l.Bond = k.bond(l, *l.Bond)
	}
	if l.Bridge != nil {
		l.Bridge = k.bridge(l, *l.Bridge)
	}
	l.Netplan = filter(l.Netplan, k.node)
	return ok
}

func (k *checker) identity(l *Link) bool {
	switch {
	case l.Name.Set && !k.text("the name", Item[string]{l.Name.Value, l.Name.Pos}, nameFault):
		return false
	case !k.text("the ID", Item[string]{l.ID, l.Pos}, idFault):
		return false
	case !l.Name.Set && l.Match.IsZero() && l.Kind != KindNetplan:
		return k.reject(diag.Errorf(l.Pos, "link %q has neither a name nor a match", l.ID))
	}
	return true
}

// shape checks that l has the parts of its kind, and no others.
func (k *checker) shape(l *Link) bool {
	switch {
	case !slices.Contains(l.Kind.All(), l.Kind):
		return k.reject(diag.Errorf(l.Pos, "link %q has the unknown kind %q", l.ID, l.Kind))
	case (l.Kind == KindBond) != (l.Bond != nil), (l.Kind == KindBridge) != (l.Bridge != nil),
		(l.Kind == KindVLAN) != (l.VLAN != nil), (l.Kind == KindNetplan) != (l.NetplanSection != ""):
		return k.reject(diag.Errorf(l.Pos, "%s %q must have the options of its own kind, and of no other", l.Kind, l.ID))
	case len(l.Ports) > 0 && l.Kind != KindBond && l.Kind != KindBridge:
		return k.reject(diag.Errorf(l.Ports[0].Pos, "%s %q cannot have ports", l.Kind, l.ID))
	case !l.Match.IsZero() && !l.Kind.Physical():
		return k.reject(diag.Errorf(l.Pos, "%s %q cannot have a match", l.Kind, l.ID).Advise("only NICs are matched"))
	case l.VLAN != nil && l.VLAN.Tag.Value > maxTag:
		return k.reject(diag.Errorf(l.VLAN.Tag.Pos, "VLAN ID %d is out of range: use 0 to %d", l.VLAN.Tag.Value, maxTag))
	}
	return true
}

// match rejects the whole link for a bad condition: without it, the link would
// claim NICs that were not meant.
func (k *checker) match(l *Link) bool {
	m, ok := l.Match, true
	if m.MAC.Set && !m.MAC.Value.IsValid() {
		ok = k.reject(diag.Errorf(m.MAC.Pos, "link %q matches an empty MAC", l.ID))
	}
	if m.Name.Set {
		ok = k.text("the name pattern", Item[string]{m.Name.Value, m.Name.Pos}, patternFault) && ok
	}
	for _, driver := range m.Drivers {
		ok = k.text("the driver", driver, patternFault) && ok
	}
	return ok
}

func (k *checker) bond(l *Link, b Bond) *Bond {
	requireEnum(k, "bond mode", &b.Mode)
	requireEnum(k, "transmit hash policy", &b.XmitHashPolicy)
	requireEnum(k, "value for arp_validate", &b.ARPValidate)
	requireEnum(k, "value for arp_all_targets", &b.ARPAllTargets)
	requireEnum(k, "value for primary_reselect", &b.PrimaryReselect)
	requireEnum(k, "value for fail_over_mac", &b.FailOverMAC)
	requireEnum(k, "value for lacp_rate", &b.LACPRate)
	requireEnum(k, "value for ad_select", &b.ADSelect)

	const longest = math.MaxInt32 * time.Millisecond
	k.duration("miimon", &b.MIIMon, time.Millisecond, 0, longest)
	k.duration("updelay", &b.UpDelay, time.Millisecond, 0, longest)
	k.duration("downdelay", &b.DownDelay, time.Millisecond, 0, longest)
	k.duration("peer_notif_delay", &b.PeerNotifDelay, time.Millisecond, 0, 300*time.Second)
	k.duration("arp_interval", &b.ARPInterval, time.Millisecond, 0, longest)
	k.duration("lp_interval", &b.LPInterval, time.Second, time.Second, longest)

	require(k, "ad_actor_sys_prio", &b.ADActorSysPrio, b.ADActorSysPrio.Value > 0, "is out of range: use 1 to 65535")
	require(k, "ad_user_port_key", &b.ADUserPortKey, b.ADUserPortKey.Value <= 1023, "is out of range: use 0 to 1023")
	require(k, "ad_actor_system", &b.ADActorSystem, len(b.ADActorSystem.Value.bytes) == ethernetBytes, "is not an Ethernet address")

	const maxTargets = 16
	targets := 0
	b.ARPIPTargets = filter(b.ARPIPTargets, func(target Item[netip.Addr]) bool {
		if !target.Value.Is4() {
			return k.reject(diag.Errorf(target.Pos, "ARP target %s is not an IPv4 address", target.Value))
		}
		if targets++; targets > maxTargets {
			return k.reject(diag.Errorf(target.Pos, "ARP target %s is one too many: Linux allows %d", target.Value, maxTargets))
		}
		return true
	})

	ports := portSet(l)
	notPort := func(id string) string {
		if ports[id] {
			return ""
		}
		return "is not a port of " + l.ID
	}
	requireText(k, "the primary", &b.Primary, notPort)
	requireText(k, "the active port", &b.ActivePort, notPort)
	b.QueueIDs = portValues(k, l, ports, "queue ID", b.QueueIDs, 0, math.MaxUint16)
	return &b
}

func (k *checker) bridge(l *Link, b Bridge) *Bridge {
	// The ranges are the kernel's, from net/bridge/br_private_stp.h.
	const longest = 1_000_000 * time.Second
	k.duration("hello time", &b.HelloTime, time.Millisecond, time.Second, 10*time.Second)
	k.duration("max age", &b.MaxAge, time.Millisecond, 6*time.Second, 40*time.Second)
	k.duration("forward delay", &b.ForwardDelay, time.Millisecond, 0, longest)
	k.duration("ageing time", &b.AgeingTime, time.Millisecond, 0, longest)
	k.duration("garbage collection interval", &b.GCInterval, time.Millisecond, 0, longest)
	k.duration("maximum wait", &b.MaxWait, time.Millisecond, 0, longest)
	if delay := b.ForwardDelay; delay.Set && b.STP.Is(true) && (delay.Value < 2*time.Second || delay.Value > 30*time.Second) {
		k.problems.Add(diag.Warnf(delay.Pos, "forward delay %v is outside the 2s to 30s that Linux allows while STP is on", delay.Value).
			Advise("turn STP off, or use a delay in that range"))
	}

	ports := portSet(l)
	b.PathCosts = portValues(k, l, ports, "path cost", b.PathCosts, 1, math.MaxUint16)
	b.PortPriorities = portValues(k, l, ports, "port priority", b.PortPriorities, 0, 63)
	b.WaitPorts = portValues(k, l, ports, "wait", b.WaitPorts, 0, longest)
	return &b
}

func (k *checker) duration(setting string, o *Opt[time.Duration], unit, least, most time.Duration) {
	if !o.Set {
		return
	}
	require(k, setting, o, o.Value >= least && o.Value <= most, "is out of range: use "+least.String()+" to "+most.String())
	require(k, setting, o, o.Value%unit == 0, "is not a multiple of "+unit.String())
}

func portSet(l *Link) map[string]bool {
	ports := make(map[string]bool, len(l.Ports))
	for _, port := range l.Ports {
		ports[port.Value] = true
	}
	return ports
}

func portValues[T uint8 | uint16 | uint32 | time.Duration](
	k *checker, l *Link, ports map[string]bool, setting string, values []PortValue[T], least, most T,
) []PortValue[T] {
	seen := map[string]bool{}
	return filter(values, func(v PortValue[T]) bool {
		switch {
		case !ports[v.Port]:
			return k.reject(diag.Errorf(v.Pos, "a %s is given for %q, which is not a port of %q", setting, v.Port, l.ID))
		case seen[v.Port]:
			return k.reject(diag.Errorf(v.Pos, "port %q has more than one %s", v.Port, setting))
		case v.Value < least || v.Value > most:
			return k.reject(diag.Errorf(v.Pos, "%s %v is out of range: use %v to %v", setting, v.Value, least, most))
		}
		seen[v.Port] = true
		return true
	})
}
