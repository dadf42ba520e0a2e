package sysconfig

import (
	"slices"
	"strconv"
	"strings"

	"netrender/internal/plan"
	"netrender/internal/syntax"
	"netrender/model"
)

func (f *suse) ip(sysctls *syntax.Words, ranks *ranker) {
	f.vars.Set("BOOTPROTO", f.bootProto())
	switch f.Auto6.Value {
	case model.Auto6DHCP, model.Auto6Stateful:
		f.vars.Set("DHCLIENT6_MODE", "managed")
	case model.Auto6Stateless:
		f.vars.Set("DHCLIENT6_MODE", "info")
	}
	if f.AcceptRA.Set {
		// In a sysctl's name, a slash stands for a dot in the link's.
		name, value := "net.ipv6.conf."+strings.ReplaceAll(f.Device, ".", "/")+".accept_ra", "0"
		if f.AcceptRA.Value {
			value = "1"
		}
		sysctls.Line(name, "=", value)
	}
	if f.IPv6MTU.Value != f.MTU.Value {
		plan.LoseOpt(f.p, f.Link, "ipv6-mtu", f.IPv6MTU, "wicked has one MTU for both families")
	}
	f.addresses()
	for _, family := range plan.Families() {
		f.dhcp(family, ranks)
	}
	f.routes(ranks)
	f.rules()
}

// bootProto need not mention static addresses, which every value but "none" applies.
func (f *suse) bootProto() string {
	dhcp4, dhcp6, slaac := f.DHCP4.Is(true), f.UsesDHCP6(), f.Auto6.Is(model.Auto6SLAAC)
	switch {
	case f.Kind == model.KindLoopback:
		if dhcp4 || dhcp6 || slaac {
			f.p.Lose(f.Link, "dhcp4", true, f.Pos, "wicked gives the loopback link only static addresses")
		}
	case dhcp4 && dhcp6:
		// Unlike "dhcp4+dhcp6", this is content with either lease.
		return "dhcp"
	case dhcp4 && slaac:
		return "dhcp4+auto6"
	case dhcp4:
		return "dhcp4"
	case dhcp6:
		return "dhcp6"
	case slaac:
		return "auto6"
	}
	return "static"
}

// addresses relies on wicked taking any suffix after IPADDR. IPv4's are numbers,
// so the sixth is skipped: IPADDR6 is the first IPv6 address.
func (f *suse) addresses() {
	for i, a := range f.AddressesOf(plan.IPv4) {
		if i >= 6 {
			i++
		}
		suffix := setAddress4(&f.vars, i, a)
		f.setIf(a.Broadcast.Set, "BROADCAST"+suffix, a.Broadcast.Value.String())
		if f.isAlias(a) {
			f.vars.Set("LABEL"+suffix, strings.TrimPrefix(a.Label.Value, f.Device+":"))
		}
	}
	for i, a := range f.AddressesOf(plan.IPv6) {
		name := "IPADDR6"
		if i > 0 {
			name += "_" + strconv.Itoa(i)
		}
		f.vars.Set(name, a.Prefix.String())
		plan.LoseOpt(f.p, f.Link, "addresses.label", a.Label, "only IPv4 addresses have labels")
	}
}

// dhcp writes the variables of ifcfg-dhcp(5). It states "yes" as well as "no"
// where /etc/sysconfig/network/dhcp may have another default.
func (f *suse) dhcp(family plan.Family, ranks *ranker) {
	if !f.Dynamic(family) {
		f.p.LoseIdleDHCP(f.Link, family, false)
		return
	}
	o, client := f.Overrides(family), pick(family, "DHCLIENT_", "DHCLIENT6_")
	f.p.LoseSeparateDomains(f.Link, family)
	f.setIf(o.UseHostname.Set, client+"SET_HOSTNAME", syntax.YesNo(o.UseHostname.Value))
	switch {
	case o.SendHostname.Is(false):
		f.vars.Set(client+"HOSTNAME_OPTION", "")
		plan.LoseOpt(f.p, f.Link, family.OverridesSetting()+".hostname", o.Hostname, `"send-hostname" is false`)
	case o.SendHostname.Set || o.Hostname.Set:
		f.vars.Set(client+"HOSTNAME_OPTION", o.Hostname.Or("AUTO"))
	}
	update := []string{"default"}
	refuse := func(facility string, use model.Opt[bool]) {
		if use.Is(false) {
			update = append(update, "no-"+facility)
		}
	}
	refuse("dns", o.UseDNS)
	refuse("ntp", o.UseNTP)
	if family == plan.IPv4 {
		refuse("mtu", o.UseMTU)
		f.dhcp4(ranks)
	} else {
		f.advertisements()
	}
	f.setIf(len(update) > 1, client+"UPDATE", strings.Join(update, ","))
}

func (f *suse) dhcp4(ranks *ranker) {
	o := &f.DHCP4Overrides
	f.setIf(o.UseRoutes.Set, "DHCLIENT_SET_DEFAULT_ROUTE", syntax.YesNo(o.UseRoutes.Value))
	if o.UseRoutes.Is(false) {
		f.loseOtherLeaseRoutes("see route-options in wicked-config(5)")
	}
	f.setNumber("DHCLIENT_ROUTE_PRIORITY", ranks.leaseMetric(f.Link))
	f.setIf(f.DHCPIdentifier.Is(model.IdentifierMAC), "DHCLIENT_CREATE_CID", "rfc2132")
	f.setIf(f.DHCPIdentifier.Is(model.IdentifierDUID), "DHCLIENT_CREATE_CID", "rfc4361")
}

// advertisements handles the IPv6 overrides for what routers supply, rather than DHCPv6.
func (f *suse) advertisements() {
	const why = "wicked leaves router advertisements to the kernel"
	o := &f.DHCP6Overrides
	f.setIf(o.UseDNS.Is(false), "AUTO6_UPDATE", "none")
	plan.LoseOpt(f.p, f.Link, "dhcp6-overrides.route-metric", o.RouteMetric, why)
	if o.UseRoutes.Is(false) {
		plan.LoseOpt(f.p, f.Link, "dhcp6-overrides.use-routes", o.UseRoutes, why)
	}
	if o.UseMTU.Is(false) {
		plan.LoseOpt(f.p, f.Link, "dhcp6-overrides.use-mtu", o.UseMTU, why)
	}
}

// routes writes ifroute(5)'s columns: destination, gateway, netmask, link, options.
func (f *suse) routes(ranks *ranker) {
	var lines syntax.Words
	for _, r := range ranks.separate(f.Link, withHostRoutes(f.AheadOfLeases(f.Routes))) {
		words := []string{r.To.String(), "-", "-", f.Device}
		if r.Via.Set {
			words[1] = r.Via.Value.String()
			if r.IsDefault() {
				words[0] = "default"
			}
		}
		if r.Table.Is(0) {
			// wicked refuses the file for a table of 0, which means the main one.
			r.Table = model.Opt[uint32]{}
		}
		if r.Type.Or(model.RouteUnicast) != model.RouteUnicast {
			words = append(words, "type", string(r.Type.Value))
		}
		lines.Line(append(words, plan.RouteOptionWords(r)...)...)
	}
	f.addFile("ifroute", &lines)
}

// rules names each rule's family, which wicked cannot tell from a prefix of no bits.
func (f *suse) rules() {
	var lines syntax.Words
	for _, family := range plan.Families() {
		for _, r := range f.RulesOf(family) {
			words := append([]string{pick(family, "ipv4", "ipv6")}, plan.RuleWords(r)...)
			if at := slices.Index(words, "fwmark"); at >= 0 {
				// Given no mask, wicked uses the mark itself as one.
				words[at+1] += "/0xffffffff"
			}
			lines.Line(words...)
		}
	}
	f.addFile("ifrule", &lines)
}
