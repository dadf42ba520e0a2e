package plan

import (
	"net/netip"
	"strconv"
	"strings"
	"time"

	"netrender/model"
)

// netplan hands its values to systemd-networkd as they stand, so the two
// renderers share these spellings and limits.

// TimeSpan returns d as systemd.time(7) reads it where the unit is the second.
func TimeSpan(d time.Duration) string {
	if d%time.Second != 0 {
		return strconv.FormatInt(d.Milliseconds(), 10) + "ms"
	}
	return strconv.FormatInt(int64(d/time.Second), 10)
}

// Selector returns a rule's prefix, with no length if it is a single address.
func Selector(p netip.Prefix) string {
	if p.IsSingleIP() {
		return p.Addr().String()
	}
	return p.String()
}

// NetworkdTakes reports whether systemd-networkd knows the value of a bond's
// option, and reports the option if it does not: see systemd.netdev(5).
func (p *Plan) NetworkdTakes(l *Link, o BondOption) bool {
	if o.Value == string(model.HashVLANSrcMAC) || (o.Name == "arp_validate" && strings.HasPrefix(o.Value, "filter")) {
		p.LoseBondOption(l, o, "systemd-networkd does not know this value")
		return false
	}
	return true
}

// LoseUnknownBondOption reports an option that the back end has no key for,
// unless the kernel has that value anyway.
func (p *Plan) LoseUnknownBondOption(l *Link, o BondOption) {
	switch o.Name + "=" + o.Value {
	case "use_carrier=1", "peer_notif_delay=0", "tlb_dynamic_lb=1", "ad_actor_sys_prio=65535", "ad_user_port_key=0":
	default:
		p.LoseBondOption(l, o, string(p.backend)+" has no key for this option")
	}
}

// LoseBridgeExtras reports the options of bridge l that only ifupdown has.
func (p *Plan) LoseBridgeExtras(l *Link) {
	p.LoseBridgeUtilsTimes(l)
	LosePortValues(p, l, "bridge.waitport", l.Bridge.WaitPorts, "systemd-networkd does not wait: it adds each port whenever that appears")
}

// LoseIdleIP reports the IP settings that systemd ignores on a link like l.
func (p *Plan) LoseIdleIP(l *Link) {
	switch {
	case l.Master != nil && l.Master.Kind == model.KindBond:
		p.LoseIP(l, "a bond's port can have no IP settings; set this on the bond")
	case l.Master != nil:
		p.LoseDynamic(l, IPv6, "a bridge's port has no link-local address; set this on the bridge")
	case l.Kind == model.KindLoopback:
		const why = "it has no effect on the loopback link; set it on another link"
		p.LoseDNS(l, l.DNS, why)
		p.LoseDynamic(l, IPv4, why)
		p.LoseDynamic(l, IPv6, why)
	}
}

// LoseConnectedMode reports an InfiniBand mode other than the kernel's default.
// It is still written, as systemd.network(5) has it.
func (p *Plan) LoseConnectedMode(l *Link) {
	if l.InfiniBandMode.Is(model.InfiniBandConnected) {
		LoseOpt(p, l, "infiniband-mode", l.InfiniBandMode,
			`it is written, but systemd 257 ignores the [IPoIB] section; a udev rule with ATTR{mode}="connected" sets it`)
	}
}

// LoseEarlyIPv6MTU reports a setting that networkd applies too early. It holds
// only by a race, which a real NIC and a bridge always lose.
func (p *Plan) LoseEarlyIPv6MTU(l *Link) {
	if l.Kind != model.KindLoopback && l.IPv6MTU.Value != l.MTU.Value {
		LoseOpt(p, l, "ipv6-mtu", l.IPv6MTU,
			`it is written, but systemd 257 sets it as the link goes up, and the kernel resets it when carrier comes; give the IPv6 routes an "mtu"`)
	}
}

// TooSmallForIPv6 reports whether l has an MTU that systemd-networkd would raise
// to 1280 only for the sake of a link-local address that nothing asks for.
func (l *Link) TooSmallForIPv6() bool {
	return l.MTU.Or(1280) < 1280 && !l.Dynamic(IPv6) && len(l.AddressesOf(IPv6)) == 0
}

// Label returns the label of an IPv4 address. That of an IPv6 address, it reports.
func (p *Plan) Label(l *Link, a model.Address) model.Opt[string] {
	if a.Prefix.Addr().Is4() {
		return a.Label
	}
	LoseOpt(p, l, "addresses.label", a.Label, "Linux has labels only for IPv4 addresses")
	return model.Opt[string]{}
}

// NeedsRA reports whether l's way to configure IPv6 depends on router
// advertisements, so that they are to be accepted unless the input says not.
func (l *Link) NeedsRA() bool {
	return l.Auto6.Is(model.Auto6Stateful) || l.Auto6.Is(model.Auto6Stateless) || l.Auto6.Is(model.Auto6SLAAC)
}
