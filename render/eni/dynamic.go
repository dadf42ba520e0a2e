package eni

import (
	"netrender/diag"
	"netrender/internal/plan"
	"netrender/internal/syntax"
	"netrender/model"
)

const clientDecides = "ifupdown cannot pass this to the DHCP client; set it in dhclient.conf or dhcpcd.conf"

func (i *iface) dhcp() {
	for _, s := range i.stanzas {
		switch {
		case s.method == "dhcp" && s.family == plan.IPv4:
			i.dhcp4(s)
		case s.method == "dhcp" || s.method == "auto":
			i.dhcp6(s)
		}
	}
	for _, f := range plan.Families() {
		if i.Dynamic(f) {
			i.loseOverrides(f)
		} else {
			i.plan.LoseIdleDHCP(i.Link, f, false)
		}
	}
}

func (i *iface) dhcp4(s stanza) {
	// ifupdown has dhclient send a DUID, as Debian's dhcpcd.conf has dhcpcd do.
	if i.ng || !i.DHCPIdentifier.Is(model.IdentifierDUID) {
		plan.LoseOpt(i.plan, i.Link, "dhcp-identifier", i.DHCPIdentifier, clientDecides)
	}
	o := i.DHCP4Overrides
	switch {
	case i.ng:
		plan.LoseOpt(i.plan, i.Link, "dhcp4-overrides.route-metric", o.RouteMetric, clientDecides)
	case o.RouteMetric.Set:
		s.Set("metric", plan.Number(o.RouteMetric.Value))
	}
	if o.Hostname.Set {
		option := "hostname"
		if i.ng {
			option = "dhcp-hostname"
		}
		s.Set(option, o.Hostname.Value)
		plan.LoseOpt(i.plan, i.Link, "dhcp4-overrides.hostname", o.Hostname,
			"it is in the file and reaches dhcpcd and udhcpc, but not dhclient; for that, set it in dhclient.conf")
	}
}

func (i *iface) dhcp6(s stanza) {
	switch {
	case i.ng && i.UsesDHCP6():
		i.dhcp6NG(s)
	case i.ng && i.DHCP4.Is(true) && i.Auto6.Is(model.Auto6SLAAC):
		i.plan.Diagnostics.Add(diag.Notef(i.Auto6.Pos, "%s: if the DHCP client is dhcpcd, it also does SLAAC, and may not make the address from the MAC", i.ID).
			Advise(`where the network allows only that address, as OpenStack does, set "slaac hwaddr" in dhcpcd.conf`))
	case i.ng || s.method == "dhcp":
	case i.Auto6.Is(model.Auto6Stateless):
		s.Set("dhcp", "1")
	default:
		s.Set("dhcp", "0")
	}
	if metric := i.DHCP6Overrides.RouteMetric; metric.Set && !i.ng {
		// This is for hooks. The routes are the kernel's: see advertisements.
		s.Set("metric", plan.Number(metric.Value))
	}
}

// dhcp6NG deals with ifupdown-ng's having one DHCP client for both families.
// Of those that it runs, only dhcpcd does IPv6. Its dhcp method cannot keep
// that from IPv4, since releases up to 0.12 do not read dhcp-opts.
func (i *iface) dhcp6NG(s stanza) {
	if !i.DHCP4.Is(true) {
		s.Run(syntax.PostUp, "dhcpcd", "--ipv6only", i.Device)
		s.Try(syntax.PreDown, "dhcpcd", "--ipv6only", "--release", i.Device)
	}
	i.plan.Diagnostics.Add(diag.Notef(i.Auto6.Pos, "%s: DHCPv6 under ifupdown-ng needs dhcpcd", i.ID).Advise("install it with: apk add dhcpcd"))
}

// loseOverrides reports the overrides that differ from what the clients do as
// they are packaged, which is to send the host name and use all of a lease.
func (i *iface) loseOverrides(f plan.Family) {
	o, prefix := i.Overrides(f), f.OverridesSetting()+"."
	lose := func(key string, flag model.Opt[bool]) {
		if flag.Is(false) {
			plan.LoseOpt(i.plan, i.Link, prefix+key, flag, clientDecides)
		}
	}
	lose("use-dns", o.UseDNS)
	lose("use-hostname", o.UseHostname)
	lose("use-ntp", o.UseNTP)
	lose("send-hostname", o.SendHostname)
	if !o.UseDomains.Is(model.DomainsSearch) {
		plan.LoseOpt(i.plan, i.Link, prefix+"use-domains", o.UseDomains, clientDecides)
	}
	if f == plan.IPv4 {
		lose("use-mtu", o.UseMTU)
		lose("use-routes", o.UseRoutes)
	} else {
		plan.LoseOpt(i.plan, i.Link, prefix+"hostname", o.Hostname, clientDecides)
	}
}

// refusesRA also holds for a bridge's port, which is up before it joins. What it
// took from a router meanwhile would stay, and draw traffic that it cannot carry.
func (i *iface) refusesRA() bool {
	bridged := i.Master != nil && i.Master.Kind == model.KindBridge
	return i.AcceptRA.Is(false) || (bridged && !i.Dynamic(plan.IPv6))
}

// advertisements tells the kernel what to take from router advertisements.
func (i *iface) advertisements() {
	if !i.ng {
		i.advertisementOptions()
	}
	// The first stanza brings the link up, and an advertisement can come at once.
	s, phase := i.first(), i.early()
	switch {
	case i.refusesRA():
		s.Write(phase, i.sysctl6("accept_ra"), "0")
		if phase == syntax.PostUp {
			s.Try(phase, "ip", "-6", "route", "flush", "dev", i.Device, "proto", "ra")
			s.Try(phase, "ip", "-6", "addr", "flush", "dev", i.Device, "mngtmpaddr")
		}
	case i.AcceptRA.Is(true) && i.ng:
		s.Write(phase, i.sysctl6("accept_ra"), "1")
	}
	if !i.Dynamic(plan.IPv6) {
		return
	}
	o := i.DHCP6Overrides
	if o.RouteMetric.Set {
		s.Write(phase, i.sysctl6("ra_defrtr_metric"), plan.Number(o.RouteMetric.Value))
	}
	if o.UseRoutes.Is(false) {
		s.Write(phase, i.sysctl6("accept_ra_defrtr"), "0")
	}
	if o.UseMTU.Is(false) {
		s.Write(phase, i.sysctl6("accept_ra_mtu"), "0")
	}
}

// advertisementOptions overrides the defaults of ifupdown's inet6 methods: auto
// and dhcp turn advertisements on, and static turns off SLAAC and, if it has a
// gateway, advertisements too.
func (i *iface) advertisementOptions() {
	// cloud-init has the option in the stanza of a link with only DHCPv4. Only hooks see it there.
	only4 := i.Auto6.Or(model.Auto6Off) == model.Auto6Off && len(i.AddressesOf(plan.IPv6)) == 0
	for _, s := range i.stanzas {
		switch {
		case s.family != plan.IPv6 && (s.method != "dhcp" || !only4):
		case i.AcceptRA.Is(false):
			s.Set("accept_ra", "0")
		case s.method == "static" && i.Dynamic(plan.IPv6):
			s.Set("accept_ra", "1")
			s.Set("autoconf", "1")
		case s.method == "dhcp" && i.AcceptRA.Is(true):
			s.Set("accept_ra", "1")
		}
	}
}
