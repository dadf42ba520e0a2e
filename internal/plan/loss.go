package plan

import (
	"fmt"
	"strings"

	"netrender/diag"
	"netrender/internal/secret"
	"netrender/model"
)

// Lose warns that the files lack a setting of l, or of the machine if l is nil.
//
// Settings go by the names in docs/support.md, which are netplan's with bond
// options under their kernel names: "mtu", "routes.table",
// "dhcp4-overrides.use-dns", "bond.arp_interval", "bridge.max-age". The reason
// is shown as the advice, so it should say what does work where anything does.
func (p *Plan) Lose(l *Link, setting string, value any, pos diag.Pos, why string) {
	owner := ""
	if l != nil {
		owner = l.ID + ": "
		if pos.File == nil {
			pos = l.Pos
		}
	}
	on := ""
	if p.backend != "" {
		on = " on " + string(p.backend)
	}
	p.Diagnostics.Add(diag.Diagnostic{
		Severity: diag.Warning,
		Pos:      pos,
		Message:  fmt.Sprintf("%s%s = %v is lost%s", owner, setting, value, on),
		Advice:   why,
		Setting:  setting,
	})
}

// LoseOpt is Lose for a setting that may be unset, when it does nothing.
func LoseOpt[T comparable](p *Plan, l *Link, setting string, o model.Opt[T], why string) {
	if o.Set {
		p.Lose(l, setting, o.Value, o.Pos, why)
	}
}

// LoseItems is Lose for each element of a list.
func LoseItems[T comparable](p *Plan, l *Link, setting string, items []model.Item[T], why string) {
	for _, item := range items {
		p.Lose(l, setting, item.Value, item.Pos, why)
	}
}

// LosePortValues is Lose for each element of a per-port list.
func LosePortValues[T comparable](p *Plan, l *Link, setting string, values []model.PortValue[T], why string) {
	for _, v := range values {
		p.Lose(l, setting, fmt.Sprintf("%v for %s", v.Value, v.Port), v.Pos, why)
	}
}

// LoseRoute is Lose for a whole route.
func (p *Plan) LoseRoute(l *Link, r model.Route, why string) {
	p.Lose(l, "routes", strings.Join(RouteWords(r, ""), " "), r.Pos, why)
}

// LoseRule is Lose for a whole routing policy rule.
func (p *Plan) LoseRule(l *Link, r model.Rule, why string) {
	p.Lose(l, "routing-policy", strings.Join(RuleWords(r), " "), r.Pos, why)
}

// LoseDNS is Lose for each server and search domain.
func (p *Plan) LoseDNS(l *Link, dns model.DNS, why string) {
	LoseItems(p, l, "nameservers.addresses", dns.Servers, why)
	LoseItems(p, l, "nameservers.search", dns.Search, why)
}

// LoseOverrides is Lose for every DHCP override of one family.
func (p *Plan) LoseOverrides(l *Link, f Family, why string) {
	o, prefix := l.Overrides(f), f.OverridesSetting()+"."
	LoseOpt(p, l, prefix+"use-dns", o.UseDNS, why)
	LoseOpt(p, l, prefix+"use-domains", o.UseDomains, why)
	LoseOpt(p, l, prefix+"use-hostname", o.UseHostname, why)
	LoseOpt(p, l, prefix+"use-mtu", o.UseMTU, why)
	LoseOpt(p, l, prefix+"use-ntp", o.UseNTP, why)
	LoseOpt(p, l, prefix+"use-routes", o.UseRoutes, why)
	LoseOpt(p, l, prefix+"send-hostname", o.SendHostname, why)
	LoseOpt(p, l, prefix+"hostname", o.Hostname, why)
	LoseOpt(p, l, prefix+"route-metric", o.RouteMetric, why)
}

// LoseDynamic is Lose for all that asks the network for an address of family f.
func (p *Plan) LoseDynamic(l *Link, f Family, why string) {
	if f == IPv4 && l.DHCP4.Is(true) {
		LoseOpt(p, l, "dhcp4", l.DHCP4, why)
	}
	if f == IPv6 && l.Auto6.Or(model.Auto6Off) != model.Auto6Off {
		LoseOpt(p, l, "dhcp6", l.Auto6, why)
	}
	if f == IPv6 && l.AcceptRA.Is(true) {
		LoseOpt(p, l, "accept-ra", l.AcceptRA, why)
	}
}

// LoseIP is Lose for all that asks for IP on a link that can have none, such
// as a port under NetworkManager.
func (p *Plan) LoseIP(l *Link, why string) {
	for _, a := range l.Addresses {
		p.Lose(l, "addresses", a.Prefix, a.Pos, why)
		LoseOpt(p, l, "addresses.broadcast", a.Broadcast, why)
		LoseOpt(p, l, "addresses.label", a.Label, why)
	}
	p.LoseDynamic(l, IPv4, why)
	p.LoseDynamic(l, IPv6, why)
	LoseOpt(p, l, "ipv6-mtu", l.IPv6MTU, why)
	LoseOpt(p, l, "dhcp-identifier", l.DHCPIdentifier, why)
	p.LoseOverrides(l, IPv4, why)
	p.LoseOverrides(l, IPv6, why)
	for _, r := range l.Routes {
		p.LoseRoute(l, r, why)
	}
	for _, r := range l.Rules {
		p.LoseRule(l, r, why)
	}
	p.LoseDNS(l, l.DNS, why)
}

// LoseLink warns that the files lack a whole link. The warning lists the
// link's addresses, routes and DNS, which go with it.
func (p *Plan) LoseLink(l *Link, why string) {
	parts := []string{string(l.Kind)}
	if l.Kind == model.KindNetplan {
		parts[0] = l.NetplanSection
	}
	if l.Match.Name.Set {
		parts = append(parts, "name "+l.Match.Name.Value)
	}
	if l.MTU.Set {
		parts = append(parts, fmt.Sprint("mtu ", l.MTU.Value))
	}
	for _, a := range l.Link.Addresses {
		parts = append(parts, a.Prefix.String())
	}
	for _, r := range l.Link.Routes {
		parts = append(parts, "route "+strings.Join(RouteWords(r, ""), " "))
	}
	for _, r := range l.Rules {
		parts = append(parts, "rule "+strings.Join(RuleWords(r), " "))
	}
	if !l.DNS.IsZero() {
		parts = append(parts, "DNS "+strings.Join(append(Strings(l.DNS.Servers), Strings(l.DNS.Search)...), " "))
	}
	for _, n := range l.Netplan {
		parts = append(parts, n.Key+": "+flow(n))
	}
	p.Lose(l, "link", "{"+strings.Join(parts, ", ")+"}", l.Pos, why)
}

const onlyNetplan = "only netplan has this; render for netplan, or set it up by other means"

// loseNetplanKeys reports the opaque keys of the machine and of every link.
func (p *Plan) loseNetplanKeys() {
	p.loseNodes(nil, "", p.Config.Netplan)
	for _, l := range p.Links {
		p.loseNodes(l, "", l.Netplan)
		for _, a := range l.Link.Addresses {
			p.loseNodes(l, "addresses.", a.Netplan)
		}
		for _, r := range l.Routes {
			p.loseNodes(l, "routes.", r.Netplan)
		}
	}
}

func (p *Plan) loseNodes(l *Link, prefix string, nodes []model.Node) {
	for _, n := range nodes {
		if n.Key == "renderer" && n.Shape == model.Scalar {
			// It asks for nothing in the network itself, so nothing is lost.
			if !strings.EqualFold(n.Text, strings.ReplaceAll(string(p.backend), "-", "")) {
				p.Diagnostics.Add(diag.Notef(n.Pos, "renderer %q is netplan's own choice of daemon, and does not apply to %s", n.Text, p.backend))
			}
			continue
		}
		p.Lose(l, prefix+n.Key, flow(n), n.Pos, onlyNetplan)
	}
}

// flow returns a node's value on one line, with secrets hidden.
func flow(n model.Node) string {
	if secret.IsKey(n.Key) {
		return secret.Hidden
	}
	if n.Shape == model.Scalar {
		return strings.Join(strings.Fields(n.Text), " ")
	}
	parts := make([]string, len(n.Children))
	for i, child := range n.Children {
		parts[i] = flow(child)
		if n.Shape == model.Mapping {
			parts[i] = child.Key + ": " + parts[i]
		}
	}
	if n.Shape == model.List {
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// Strings returns the text of each element of a list.
func Strings[T comparable](items []model.Item[T]) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = fmt.Sprint(item.Value)
	}
	return texts
}
