package sysconfig

import (
	"slices"
	"strconv"

	"netrender/internal/nm"
	"netrender/internal/plan"
	"netrender/internal/syntax"
	"netrender/model"
)

// A redHat is one link's files in Red Hat's dialect. Its methods in this file
// and in redhat_ip.go write what both readers take alike.
type redHat struct {
	ifcfg
	// resolvConf says that all DNS is in resolv.conf.
	resolvConf bool
	// usesIPv6 says that the file turns IPv6 on.
	usesIPv6 bool
}

func writeRedHat(p *plan.Plan) {
	resolvConf := ownsResolvConf(p)
	builder := nm.NewBuilder(p, nm.Options{Ifcfg: true, ResolvConf: resolvConf})
	var dns machineDNS
	if p.Options.NetworkScripts && !resolvConf {
		dns = scriptsMachineDNS(p)
	}
	var ranks *ranker
	if p.Options.NetworkScripts {
		ranks = newRanker(p)
	}
	usesIPv6, order := false, turns{}
	for _, l := range p.Links {
		if l.Kind == model.KindLoopback {
			if !loopbackNeedsFile(p, l, resolvConf) {
				continue
			}
			l = l.WithLoopbackAddresses(plan.IPv4)
		}
		p.Name(l)
		f := redHat{ifcfg: ifcfg{Link: l, p: p, dir: "etc/sysconfig/network-scripts/"}, resolvConf: resolvConf}
		f.link()
		if p.Options.NetworkScripts {
			f.name = order.fileName(p, l)
			f.forScripts(dns, ranks)
		} else {
			f.forNetworkManager(builder.Profile(l))
		}
		f.finish()
		usesIPv6 = usesIPv6 || f.usesIPv6
	}

	switch {
	case resolvConf:
		p.SetResolvConf(p.AllDNS())
		p.AddFile("etc/NetworkManager/conf.d/99-cloud-init.conf", mode, syntax.Text("[main]\ndns = none\n"))
	case p.Options.NetworkScripts:
		p.LoseHomelessDNS()
	default:
		builder.LoseUncarriedDNS()
	}
	global := []syntax.Entry{{Key: "NETWORKING", Words: []string{"yes"}}}
	if usesIPv6 {
		global = append(global,
			syntax.Entry{Key: "NETWORKING_IPV6", Words: []string{"yes"}},
			syntax.Entry{Key: "IPV6_AUTOCONF", Words: []string{"no"}})
	}
	p.SetShared(syntax.RedHatNetwork, global...)
}

// ownsResolvConf reports whether to write resolv.conf and keep the back end off
// it. That shuts out the servers of every lease, so it needs a static server,
// and no link that asks in so many words for those of its lease.
func ownsResolvConf(p *plan.Plan) bool {
	wantsLease := func(l *plan.Link) bool {
		return slices.ContainsFunc(plan.Families(), func(f plan.Family) bool {
			o := l.Overrides(f)
			return l.Dynamic(f) && (o.UseDNS.Is(true) || o.UseDomains.Is(model.DomainsSearch))
		})
	}
	return !p.Options.ForeignResolvConf && len(p.AllDNS().Servers) > 0 && !slices.ContainsFunc(p.Links, wantsLease)
}

// loopbackNeedsFile reports whether the distro's own ifcfg-lo has to be replaced.
func loopbackNeedsFile(p *plan.Plan, l *plan.Link, resolvConf bool) bool {
	if p.Options.NetworkScripts {
		return !l.PlainLoopback() || (!resolvConf && !l.DNS.IsZero())
	}
	if l.PlainLoopback() {
		return false
	}
	const why = "NetworkManager ignores ifcfg-lo; keyfiles can configure the loopback link"
	p.LoseIP(l.WithoutDNS(), why)
	plan.LoseOpt(p, l, "mtu", l.MTU, why)
	plan.LoseOpt(p, l, "macaddress", l.MAC, why)
	plan.LoseOpt(p, l, "activation-mode", l.Start, why)
	plan.LoseOpt(p, l, "optional", l.Optional, why)
	plan.LoseOpt(p, l, "critical", l.KeepConfiguration, why)
	return false
}

func (f *redHat) link() {
	f.setIf(f.Device != "", "DEVICE", f.Device)
	f.vars.Set("ONBOOT", syntax.YesNo(f.StartsAtBoot()))
	f.vars.Set("USERCTL", "no")
	f.vars.Set("BOOTPROTO", "none")
	priority := f.p.Options.AutoconnectPriority
	f.setIf(priority != 0, "AUTOCONNECT_PRIORITY", strconv.Itoa(priority))
	f.wakeOnLAN("ETHTOOL_OPTS")
	switch f.Kind {
	case model.KindEthernet:
		f.vars.Set("TYPE", "Ethernet")
	case model.KindInfiniBand:
		f.vars.Set("TYPE", "InfiniBand")
		f.setIf(f.InfiniBandMode.Set, "CONNECTED_MODE", syntax.YesNo(f.InfiniBandMode.Is(model.InfiniBandConnected)))
	case model.KindBond:
		f.vars.Set("TYPE", "Bond")
	case model.KindBridge:
		f.vars.Set("TYPE", "Bridge")
		f.setIf(f.Bridge.STP.Set, "STP", syntax.YesNo(f.Bridge.STP.Value))
		f.setIf(f.Bridge.Priority.Set, "PRIO", plan.Number(f.Bridge.Priority.Value))
	case model.KindVLAN:
		f.vars.Set("VLAN", "yes")
		f.vars.Set("VLAN_ID", plan.Number(f.VLAN.Tag.Value))
		f.vars.Set("PHYSDEV", reference(f.Parent))
	}
	if f.Master != nil {
		f.port()
	}
}

// reference returns what another file calls l: its name, or for a link that
// matches a pattern the UUID of its profile.
func reference(l *plan.Link) string {
	if l.Device == "" {
		return nm.UUID(l.ID)
	}
	return l.Device
}

func (f *redHat) port() {
	if f.Master.Bond != nil {
		f.vars.Set("MASTER", f.Master.Device)
		f.vars.Set("SLAVE", "yes")
		return
	}
	f.vars.Set("BRIDGE", f.Master.Device)
	var options []string
	if cost := plan.PortValue(f.Master.Bridge.PathCosts, f.Link); cost.Set {
		options = append(options, "path_cost="+plan.Number(cost.Value))
	}
	if priority := plan.PortValue(f.Master.Bridge.PortPriorities, f.Link); priority.Set {
		options = append(options, "priority="+plan.Number(priority.Value))
	}
	f.setWords("BRIDGING_OPTS", options)
	if wait := plan.PortValue(f.Master.Bridge.WaitPorts, f.Link); wait.Set {
		// network-scripts count whole seconds, so round up.
		f.vars.Set("DEVTIMEOUT", strconv.FormatInt((wait.Value.Milliseconds()+999)/1000, 10))
	}
}
