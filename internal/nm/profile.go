// Package nm decides what NetworkManager's profile for a link holds, whether it
// is then spelt as a keyfile or as an ifcfg file. NetworkManager rejects a whole
// profile for one setting that it dislikes, so such settings are reported lost
// here and never reach a file.
package nm

import (
	"crypto/sha1"
	"fmt"

	"netrender/internal/plan"
	"netrender/model"
)

// A Profile is a link with the settings that NetworkManager can take. MAC, MTU
// and DNS hide the link's fields of the same names.
type Profile struct {
	*plan.Link

	MAC model.Opt[model.MAC]
	MTU model.Opt[uint32]
	// MatchMAC is the permanent address of the NIC that the profile is for.
	MatchMAC model.Opt[model.MAC]
	// Autoconnect is false for a link that waits for an administrator. If it
	// has ports they wait too, and must be brought up with it.
	Autoconnect bool

	// IPv4 and IPv6 are zero on a port, which can have neither.
	IPv4, IPv6 IP
	// DNS is all that the profile should hold, of both families.
	DNS model.DNS
	// IgnoreHostname says not to take the machine's name from a lease.
	IgnoreHostname bool
}

// Options say what becomes of the profiles.
type Options struct {
	// ResolvConf says that the caller writes all DNS to resolv.conf, and tells
	// NetworkManager to leave that alone. The profiles then hold none.
	ResolvConf bool
	// Ifcfg says that the profiles become ifcfg files.
	Ifcfg bool
}

// A Builder makes the profiles of one plan.
type Builder struct {
	Options
	p *plan.Plan

	// unranked counts the rules of each family that had no priority.
	unranked map[plan.Family]uint32
	// stray is the DNS of links that cannot hold it, which the others take.
	stray model.DNS
	// carried holds the DNS servers and search domains that some profile has.
	carried map[string]bool
}

// NewBuilder returns a Builder that reports lost settings to p.
func NewBuilder(p *plan.Plan, opts Options) *Builder {
	b := &Builder{Options: opts, p: p, unranked: map[plan.Family]uint32{}, carried: map[string]bool{}}
	if !opts.ResolvConf {
		b.stray = limitStray(p, strayDNS(p))
	}
	return b
}

// Profile returns l's profile, and reports what it lacks.
func (b *Builder) Profile(l *plan.Link) *Profile {
	c := &Profile{Link: l, Autoconnect: l.StartsAtBoot()}
	b.hardware(c)
	b.startUp(c)
	if l.Master != nil {
		b.p.LoseIP(l.WithoutDNS(), "NetworkManager gives a port no IP settings; move it to "+l.Master.ID)
		return c
	}
	if !b.ResolvConf {
		c.DNS = plan.MergeDNS(l.EffectiveDNS, b.stray)
	}
	c.IPv4 = b.ip(c, plan.IPv4)
	c.IPv6 = b.ip(c, plan.IPv6)
	b.dns(c)
	b.hostname(c)
	return c
}

func (b *Builder) hardware(c *Profile) {
	p, l := b.p, c.Link
	c.MAC = p.SettableMAC(l)
	if c.MatchMAC = l.Match.MAC; c.MatchMAC.Value.IsInfiniBand() != (l.Kind == model.KindInfiniBand) {
		plan.LoseOpt(p, l, "match.macaddress", c.MatchMAC, "the address has the wrong length for "+string(l.Kind))
		c.MatchMAC = model.Opt[model.MAC]{}
	}
	const ifcfgMost, infiniBandMost = 65535, 65520
	switch {
	case l.Kind == model.KindInfiniBand && l.MTU.Value > infiniBandMost:
		plan.LoseOpt(p, l, "mtu", l.MTU, "InfiniBand carries at most 65520")
	case b.Ifcfg && l.MTU.Value > ifcfgMost:
		plan.LoseOpt(p, l, "mtu", l.MTU, "NetworkManager reads at most 65535 from an ifcfg file")
	default:
		c.MTU = l.MTU
	}
}

func (b *Builder) startUp(c *Profile) {
	p, l := b.p, c.Link
	if l.Start.Is(model.StartOff) {
		plan.LoseOpt(p, l, "activation-mode", l.Start, "the profile starts only on request, but NetworkManager still sets the link up to watch its carrier")
	}
	if l.Optional.Is(true) && c.Autoconnect {
		plan.LoseOpt(p, l, "optional", l.Optional, "NetworkManager-wait-online waits for every profile that is being activated")
	}
	// Static addresses stay as they are when NetworkManager stops.
	if l.KeepConfiguration.Is(true) && (l.Dynamic(plan.IPv4) || l.Dynamic(plan.IPv6)) {
		plan.LoseOpt(p, l, "critical", l.KeepConfiguration, "NetworkManager leaves the link up when it stops, but a leased address still expires")
	}
}

// UUID returns the UUID that cloud-init gives to the profile of this name: an
// RFC 9562 version 5 UUID in cloud-init's name space.
func UUID(name string) string {
	const nameSpace = "\xa3\x92\x4c\xb8\x09\xe0\x43\xe9\x89\x0b\x77\x97\x2a\x80\x01\x08"
	sum := sha1.Sum([]byte(nameSpace + name))
	sum[6] = sum[6]&0x0f | 0x50
	sum[8] = sum[8]&0x3f | 0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}

// MultiConnect is the value of connection.multi-connect that lets one profile
// be active on every NIC that it matches.
const MultiConnect = "3"
