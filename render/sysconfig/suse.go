package sysconfig

import (
	"strconv"
	"strings"
	"time"

	"netrender/internal/plan"
	"netrender/internal/syntax"
	"netrender/model"
)

// A suse is one link's files in SUSE's dialect.
type suse struct {
	ifcfg
}

func writeSUSE(p *plan.Plan) {
	var sysctls syntax.Words
	ranks := newRanker(p)
	ranks.expectRouters()
	for _, l := range p.Links {
		if l.PlainLoopback() {
			continue
		}
		f := suse{ifcfg{Link: l, p: p, dir: "etc/sysconfig/network/"}}
		f.link()
		if l.Master != nil {
			f.vars.Set("BOOTPROTO", "none")
			f.losePortIP(true)
		} else {
			f.ip(&sysctls, ranks)
		}
		f.finish()
	}
	// wicked reads sysctl.d itself, and has deprecated its own ifsysctl files.
	p.AddFile("etc/sysctl.d/70-netrender.conf", mode, &sysctls)
	netconfigDNS(p)
}

// link writes no variable for the MAC that a NIC is matched by. LLADDR would
// give that address to whichever NIC holds the name, and udev does the matching.
func (f *suse) link() {
	f.vars.Set("STARTMODE", f.startMode())
	f.setMAC("LLADDR", f.p.SettableMAC(f.Link))
	f.setNumber("MTU", f.MTU)
	f.wakeOnLAN("ETHTOOL_OPTIONS")
	f.loseDrivers()
	if !f.Renames() {
		plan.LoseOpt(f.p, f.Link, "match.macaddress", f.Match.MAC, `the link is found by its name alone; with "set-name", udev tests the MAC`)
	}
	switch f.Kind {
	case model.KindInfiniBand:
		f.vars.Set("IPOIB", "yes")
		f.setIf(f.InfiniBandMode.Set, "IPOIB_MODE", string(f.InfiniBandMode.Value))
	case model.KindBond:
		f.wickedBond()
	case model.KindBridge:
		f.bridge()
	case model.KindVLAN:
		f.vars.Set("ETHERDEVICE", f.Parent.Device)
		f.vars.Set("VLAN_ID", plan.Number(f.VLAN.Tag.Value))
	}
}

// startMode picks hotplug for a link that boot must not wait for. A bond's port
// is one unless the input says otherwise: see ifcfg-bonding(5).
func (f *suse) startMode() string {
	switch {
	case f.Start.Is(model.StartOff):
		return "off"
	case !f.StartsAtBoot():
		return "manual"
	case f.KeepConfiguration.Or(f.Kind == model.KindLoopback):
		if f.Optional.Is(true) {
			plan.LoseOpt(f.p, f.Link, "optional", f.Optional, "boot waits for a link that wicked must never take down")
		}
		return "nfsroot"
	case f.Start.Is(model.StartHotplug), f.Optional.Or(f.Master != nil && f.Master.Bond != nil):
		return "hotplug"
	}
	return "auto"
}

func (f *suse) bridge() {
	b := f.Bridge
	f.vars.Set("BRIDGE", "yes")
	f.setWords("BRIDGE_PORTS", f.portNames())
	f.setIf(b.STP.Is(true), "BRIDGE_STP", "on")
	f.setIf(b.STP.Is(false), "BRIDGE_STP", "off")
	f.setIf(b.Priority.Set, "BRIDGE_PRIORITY", plan.Number(b.Priority.Value))
	seconds := func(name string, o model.Opt[time.Duration]) {
		f.setIf(o.Set, name, strconv.FormatFloat(o.Value.Seconds(), 'f', -1, 64))
	}
	seconds("BRIDGE_AGEINGTIME", b.AgeingTime)
	seconds("BRIDGE_HELLOTIME", b.HelloTime)
	seconds("BRIDGE_MAXAGE", b.MaxAge)
	if delay := b.ForwardDelay; delay.Value > 30*time.Second || (delay.Value < 2*time.Second && b.STP.Is(true)) {
		plan.LoseOpt(f.p, f.Link, "bridge.forward-delay", delay, "wicked rejects a bridge with more than 30s, or with less than 2s while STP is on")
	} else {
		seconds("BRIDGE_FORWARDDELAY", delay)
	}
	f.setWords("BRIDGE_PATHCOSTS", perPort(f.Ports, b.PathCosts))
	f.setWords("BRIDGE_PORTPRIORITIES", perPort(f.Ports, b.PortPriorities))
	f.p.LoseBridgeUtilsTimes(f.Link)
	plan.LosePortValues(f.p, f.Link, "bridge.waitport", b.WaitPorts, "wicked has one wait for all links, WAIT_FOR_INTERFACES")
}

// perPort returns a word for each port, with "-" for the default, or nil if no
// port has a value.
func perPort[T uint8 | uint32](ports []*plan.Link, values []model.PortValue[T]) []string {
	if len(values) == 0 {
		return nil
	}
	words := make([]string, len(ports))
	for i, port := range ports {
		words[i] = "-"
		if v := plan.PortValue(values, port); v.Set {
			words[i] = plan.Number(v.Value)
		}
	}
	return words
}

// netconfigDNS sets the variables from which netconfig(8) makes resolv.conf.
func netconfigDNS(p *plan.Plan) {
	dns := p.AllDNS()
	var entries []syntax.Entry
	if servers := p.Servers(nil, dns); len(servers) > 0 {
		entries = append(entries, syntax.Entry{Key: "NETCONFIG_DNS_STATIC_SERVERS", Words: servers})
	}
	if domains := p.SearchDomains(nil, dns); len(domains) > 0 {
		entries = append(entries, syntax.Entry{Key: "NETCONFIG_DNS_STATIC_SEARCHLIST", Words: domains})
	}
	if len(entries) == 0 {
		return
	}
	// With no policy netconfig does nothing. An administrator's own is left as it is.
	const policy = "NETCONFIG_DNS_POLICY"
	switch line := strings.TrimSpace(syntax.KeyText(syntax.SUSEConfig, p.Options.Present[syntax.SUSEConfig], policy)); {
	case line == "" || line == policy+"=auto":
		entries = append(entries, syntax.Entry{Key: policy, Words: []string{"auto"}})
	case strings.TrimRight(line, `"'`) == policy+"=":
		p.LoseDNS(nil, dns, "it is written, but "+policy+" is empty in /"+syntax.SUSEConfig+`; set that to "auto"`)
	}
	p.SetShared(syntax.SUSEConfig, entries...)
}
