package nmkeyfile

import (
	"net/netip"
	"strconv"
	"strings"

	"netrender/internal/nm"
	"netrender/internal/plan"
	"netrender/internal/syntax"
	"netrender/model"
)

// ipv4 always states the method: left out, it is DHCP.
func (k *keyfile) ipv4() { k.ip(k.file.Group("ipv4"), k.IPv4) }

func (k *keyfile) ipv6() {
	ip := k.IPv6
	switch {
	case ip.Method != nm.Unstated:
	case k.IPv4.Method.Addressed() && len(ip.Rules) == 0:
		// The default follows router advertisements if any come.
		return
	case k.Kind == model.KindBond && !k.HasAddress():
		ip.Method = nm.Disabled
	default:
		// With nothing else to succeed, the default would fail the whole profile
		// where there is no router. "disabled" needs release 1.20.
		ip.Method = "ignore"
	}
	g := k.file.Group("ipv6")
	k.ip(g, ip)
	if k.IPv6.Method == nm.Unstated {
		plan.LoseOpt(k.p, k.Link, "ipv6-mtu", k.IPv6MTU, "NetworkManager sets it only on a link that has an address")
	} else {
		setNumber(g, "mtu", k.IPv6MTU)
	}
}

func (k *keyfile) ip(g syntax.Group, ip nm.IP) {
	g.Set("method", string(ip.Method))
	// Beside "disabled" the key is ignored. cloud-init has it on a bare bond.
	if ip.Method.Addressed() || (k.Kind == model.KindBond && !k.HasAddress() && ip.Method == nm.Disabled) {
		g.Set("may-fail", strconv.FormatBool(ip.MayFail))
	}
	for i, a := range ip.Addresses {
		g.Set(numbered("address", i), a.Prefix.String())
		plan.LoseOpt(k.p, k.Link, "addresses.label", a.Label, "a keyfile has no key for it")
	}
	if ip.Gateway.Set {
		g.Set("gateway", ip.Gateway.Value.String())
	}
	setNumber(g, "route-metric", ip.Metric)
	for i, r := range ip.Routes {
		route(g, numbered("route", i), r)
	}
	for i, r := range ip.Rules {
		g.Set(numbered("routing-rule", i), strings.Join(plan.RuleWords(r), " "))
	}
	g.SetList("dns", plan.Strings(ip.DNS.Servers))
	g.SetList("dns-search", plan.Strings(ip.DNS.Search))
	dhcp(g, ip.DHCP)
}

func numbered(key string, index int) string { return key + strconv.Itoa(index+1) }

// route writes "destination[,next hop[,metric]]", and the attributes beside it.
func route(g syntax.Group, key string, r model.Route) {
	fields := []string{r.To.String()}
	if r.Via.Set || r.Metric.Set {
		none := netip.PrefixFrom(r.To.Addr(), 0).Masked().Addr()
		fields = append(fields, r.Via.Or(none).String())
	}
	if r.Metric.Set {
		fields = append(fields, plan.Number(r.Metric.Value))
	}
	g.Set(key, strings.Join(fields, ","))
	if attributes := routeAttributes(r); len(attributes) > 0 {
		g.Set(key+"_options", strings.Join(attributes, ","))
	}
}

func routeAttributes(r model.Route) []string {
	var attributes []string
	add := func(set bool, name, value string) {
		if set {
			attributes = append(attributes, name+"="+value)
		}
	}
	add(r.MTU.Set, "mtu", plan.Number(r.MTU.Value))
	add(r.OnLink.Is(true) && r.Via.Set, "onlink", "true")
	add(r.Scope.Set, "scope", scopeNumber(r.Scope.Value))
	add(r.Source.Set, "src", r.Source.Value.String())
	add(r.Table.Set, "table", plan.Number(plan.Table(r.Table)))
	add(r.Type.Or(model.RouteUnicast) != model.RouteUnicast, "type", string(r.Type.Value))
	return attributes
}

// scopeNumber returns the kernel's RT_SCOPE_ value.
func scopeNumber(scope model.Scope) string {
	switch scope {
	case model.ScopeLink:
		return "253"
	case model.ScopeHost:
		return "254"
	}
	return "0"
}

func dhcp(g syntax.Group, d nm.DHCP) {
	if d.IgnoreDNS {
		g.Set("ignore-auto-dns", "true")
	}
	if d.IgnoreRoutes {
		g.Set("ignore-auto-routes", "true")
	}
	if d.HideHostname {
		g.Set("dhcp-send-hostname", "false")
	}
	if d.Hostname.Set {
		g.Set("dhcp-hostname", d.Hostname.Value)
	}
	if d.ClientID.Set {
		g.Set("dhcp-client-id", string(d.ClientID.Value))
	}
}
