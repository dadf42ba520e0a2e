package sysconfig

import (
	"strconv"
	"strings"

	"netrender/diag"
	"netrender/internal/nm"
	"netrender/internal/plan"
	"netrender/model"
)

// forNetworkManager writes the variables as the ifcfg-rh plugin reads them.
func (f *redHat) forNetworkManager(c *nm.Profile) {
	f.setMAC("HWADDR", c.MatchMAC)
	f.setMAC("MACADDR", c.MAC)
	f.setNumber("MTU", c.MTU)
	f.setIf(!c.Autoconnect && len(f.Ports) > 0, "AUTOCONNECT_SLAVES", "yes")
	if f.Naming == plan.Unknown || f.Naming == plan.Stated {
		f.match()
	}
	switch f.Kind {
	case model.KindBond:
		f.bond("BONDING_OPTS", nm.BondOptions(f.p, f.Link), "BONDING_SLAVE")
	case model.KindBridge:
		f.profileBridge()
	}
	if f.Master != nil {
		if bond := f.Master.Bond; bond != nil {
			queue := plan.PortValue(bond.QueueIDs, f.Link)
			f.setIf(queue.Set, "BOND_PORT_QUEUE_ID", plan.Number(queue.Value))
		}
		return
	}

	f.addresses4(c.IPv4.Addresses)
	f.addresses6(c.IPv6.Method)
	f.setIf(f.Auto6.Is(model.Auto6Stateful) && !c.IPv6.MayFail, "IPV6_FAILURE_FATAL", "yes")
	for _, ip := range []nm.IP{c.IPv4, c.IPv6} {
		f.profileRoutes(ip)
		f.profileDHCP(ip)
	}
	f.defaultRoute()
	f.timeServers()
	f.setIf(c.IgnoreHostname, "HOSTNAME_FROM_DHCP", "no")
	f.profileDNS(c)
}

// match writes the conditions of a link that no udev rule renames.
func (f *redHat) match() {
	f.setWords("MATCH_DRIVER", model.Values(f.Match.Drivers))
	if f.Naming == plan.Unknown {
		f.vars.Set("UUID", reference(f.Link))
		f.setIf(f.Match.Name.Set, "MATCH_INTERFACE_NAME", f.Match.Name.Value)
		f.setIf(!f.Match.MAC.Set, "MULTI_CONNECT", nm.MultiConnect)
	}
}

func (f *redHat) profileBridge() {
	var options []string
	for _, o := range nm.BridgeOptions(f.p, f.Link) {
		switch {
		case o.Name == "forward-delay" && f.Bridge.STP.Is(false):
			// MAAS states one on every bridge.
			f.p.Diagnostics.Add(diag.Notef(o.Pos, "%s: forward-delay = %s is left out: with STP off, ports forward at once", f.ID, o.Value))
		case o.Name != "ageing-time" && !f.Bridge.STP.Is(true):
			f.p.Lose(f.Link, "bridge."+o.Name, o.Value, o.Pos, "NetworkManager reads it from an ifcfg file only if STP is on, and only then does it matter")
		case o.Name == "forward-delay":
			f.vars.Set("DELAY", o.Value)
		case o.Name == "ageing-time":
			// This is where cloud-init has it. For both readers, BRIDGING_OPTS decides.
			f.vars.Set("AGEING", o.Value)
			fallthrough
		default:
			options = append(options, strings.ReplaceAll(o.Name, "-", "_")+"="+o.Value)
		}
	}
	f.setWords("BRIDGING_OPTS", options)
}

// profileRoutes keeps rules in the ifcfg file: beside a rule- file, the plugin
// reads none of the link's routes.
func (f *redHat) profileRoutes(ip nm.IP) {
	f.setIf(ip.Gateway.Set, pick(ip.Family, "GATEWAY", "IPV6_DEFAULTGW"), ip.Gateway.Value.String())
	f.setNumber(pick(ip.Family, "IPV4_ROUTE_METRIC", "IPV6_ROUTE_METRIC"), ip.Metric)
	f.routeFile(ip.Family, ip.Routes)
	for i, r := range ip.Rules {
		f.setWords(pick(ip.Family, "ROUTING_RULE_", "ROUTING_RULE6_")+strconv.Itoa(i+1), plan.RuleWords(r))
	}
}

func (f *redHat) profileDHCP(ip nm.IP) {
	d := ip.DHCP
	f.setIf(d.IgnoreDNS, pick(ip.Family, "PEERDNS", "IPV6_PEERDNS"), "no")
	f.setIf(d.IgnoreRoutes, pick(ip.Family, "PEERROUTES", "IPV6_PEERROUTES"), "no")
	f.setIf(d.HideHostname, pick(ip.Family, "DHCP_SEND_HOSTNAME", "DHCPV6_SEND_HOSTNAME"), "no")
	f.setIf(d.Hostname.Set, pick(ip.Family, "DHCP_HOSTNAME", "DHCPV6_HOSTNAME"), d.Hostname.Value)
	f.setIf(d.ClientID.Set, "DHCP_CLIENT_ID", string(d.ClientID.Value))
}

// profileDNS writes nothing on a link with no address: the plugin would hand
// DOMAIN to IPv6, and then reject the profile for it.
func (f *redHat) profileDNS(c *nm.Profile) {
	if !c.IPv4.Method.Addressed() && !c.IPv6.Method.Addressed() {
		return
	}
	dns := c.DNS
	if f.resolvConf {
		// The link's own are repeated here, for whoever gives resolv.conf back.
		dns = f.DNS
	}
	var servers []string
	for _, server := range dns.Servers {
		// The plugin also rejects a profile for an IPv6 server beside link-local.
		if server.Value.Is4() || c.IPv6.Method != nm.LinkLocal {
			servers = append(servers, server.Value.String())
		}
	}
	f.dns(servers, plan.Strings(dns.Search))
}
