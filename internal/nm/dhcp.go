package nm

import (
	"netrender/internal/plan"
	"netrender/model"
)

// DHCP holds what a profile changes about one family's DHCP client.
type DHCP struct {
	IgnoreDNS, IgnoreRoutes bool
	// HideHostname says to send no name to the server.
	HideHostname bool
	Hostname     model.Opt[string]
	ClientID     model.Opt[model.DHCPIdentifier]
}

func (b *Builder) dhcp(l *plan.Link, ip *IP) {
	p, f := b.p, ip.Family
	if !l.Dynamic(f) {
		p.LoseIdleDHCP(l, f, ip.Method.Addressed())
		return
	}
	o, prefix := l.Overrides(f), f.OverridesSetting()+"."
	ip.DHCP = DHCP{
		IgnoreDNS:    o.UseDNS.Is(false),
		IgnoreRoutes: o.UseRoutes.Is(false),
		HideHostname: o.SendHostname.Is(false),
		Hostname:     o.Hostname,
	}
	if f == plan.IPv4 {
		ip.DHCP.ClientID = l.DHCPIdentifier
	}
	p.LoseSeparateDomains(l, f)
	if o.UseMTU.Is(false) && !l.MTU.Set {
		plan.LoseOpt(p, l, prefix+"use-mtu", o.UseMTU, `NetworkManager takes the network's MTU unless the link has an "mtu"`)
	}
	if o.UseNTP.Is(false) && !b.Ifcfg {
		plan.LoseOpt(p, l, prefix+"use-ntp", o.UseNTP, "NetworkManager hands time servers to its dispatcher scripts; remove the script of chrony or ntpd")
	}
}

// hostname settles use-hostname, which NetworkManager has once for both families.
func (b *Builder) hostname(c *Profile) {
	for _, f := range plan.Families() {
		c.IgnoreHostname = c.IgnoreHostname || (c.Dynamic(f) && c.Overrides(f).UseHostname.Is(false))
	}
	for _, f := range plan.Families() {
		if use := c.Overrides(f).UseHostname; c.IgnoreHostname && c.Dynamic(f) && use.Is(true) {
			plan.LoseOpt(b.p, c.Link, f.OverridesSetting()+".use-hostname", use, "NetworkManager has one such setting for both families, and the other turns it off")
		}
	}
}
