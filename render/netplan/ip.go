package netplan

import (
	"netrender/diag"
	"netrender/internal/plan"
	"netrender/internal/syntax"
	"netrender/model"
)

func (d *device) addresses() {
	list := d.yaml.List("addresses")
	for _, a := range d.Addresses {
		if a.Prefix.Bits() == 0 {
			d.plan.Lose(d.Link, "addresses", a.Prefix, a.Pos, "netplan refuses an address with a prefix length of 0")
			continue
		}
		plan.LoseOpt(d.plan, d.Link, "addresses.broadcast", plan.OddBroadcast(a), "netplan always broadcasts to the last address of the prefix")
		label := d.plan.Label(d.Link, a)
		if d.networkManager {
			plan.LoseOpt(d.plan, d.Link, "addresses.label", label, notWithNetworkManager)
			for _, n := range a.Netplan {
				d.plan.Lose(d.Link, "addresses."+n.Key, n.Text, n.Pos, notWithNetworkManager)
			}
		}
		if d.networkManager || (!label.Set && len(a.Netplan) == 0) {
			list.SetText("", a.Prefix.String())
			continue
		}
		options := list.Add("").Add(a.Prefix.String())
		set(options, "label", label)
		addKeys(options, a.Netplan)
	}
}

func (d *device) nameservers() {
	if d.Kind == model.KindLoopback {
		return
	}
	var servers []string
	for _, server := range d.EffectiveDNS.Servers {
		// netplan refuses a zone, but a link's servers are on that link anyway.
		if zone := server.Value.Zone(); zone != "" && zone != d.Device {
			d.plan.Lose(d.Link, "nameservers.addresses", server.Value, server.Pos, "netplan refuses a zone; list the server under the link that it is on")
			continue
		}
		servers = append(servers, server.Value.WithZone("").String())
	}
	nameservers := d.yaml.Map("nameservers")
	nameservers.SetTexts("addresses", servers)
	nameservers.SetTexts("search", model.Values(d.EffectiveDNS.Search))
}

func (d *device) routes() {
	list := d.yaml.List("routes")
	for _, r := range d.Routes {
		if d.networkManager && r.Type.Or(model.RouteUnicast) != model.RouteUnicast {
			d.plan.LoseRoute(d.Link, r, notWithNetworkManager)
			continue
		}
		d.route(list.Add(""), r)
	}
}

func (d *device) route(y *syntax.YAML, r model.Route) {
	// The word "default" takes its family from the next hop.
	if r.IsDefault() && r.Via.Set {
		y.SetText("to", "default")
	} else {
		y.SetText("to", r.To.String())
	}
	set(y, "via", r.Via)
	set(y, "on-link", r.OnLink)
	set(y, "from", r.Source)
	set(y, "metric", r.Metric)
	set(y, "mtu", r.MTU)
	set(y, "table", r.Table)
	set(y, "type", r.Type)
	if r.Scope.Is(model.ScopeGlobal) && !r.Via.Set && r.Type.Or(model.RouteUnicast) == model.RouteUnicast {
		plan.LoseOpt(d.plan, d.Link, "routes.scope", r.Scope, "netplan refuses it on a route with no next hop, which gets the scope link")
	} else {
		set(y, "scope", r.Scope)
	}
	addKeys(y, r.Netplan)
}

func (d *device) rules() {
	list := d.yaml.List("routing-policy")
	for _, r := range d.Rules {
		if d.networkManager && !r.Priority.Set {
			d.plan.LoseRule(d.Link, r, `with renderer NetworkManager, a rule needs a "priority"`)
			continue
		}
		y := list.Add("")
		if r.From.Set {
			y.SetText("from", plan.Selector(r.From.Value))
		}
		if r.To.Set {
			y.SetText("to", plan.Selector(r.To.Value))
		}
		set(y, "table", r.Table)
		set(y, "priority", r.Priority)
		set(y, "mark", r.Mark)
		set(y, "type-of-service", r.TOS)
	}
}

// noteRivalDefaults tells of default routes that nothing ranks. netplan writes
// them all, but complains each time that it runs.
func noteRivalDefaults(p *plan.Plan) {
	seen := map[plan.RouteRank]*plan.Link{}
	for _, l := range p.Links {
		for _, r := range l.Routes {
			if !r.IsDefault() {
				continue
			}
			if first := seen[plan.RankOf(r)]; first != nil {
				p.Diagnostics.Add(diag.Notef(r.Pos, "%s: this default route has the same table and metric as one on %s, which netplan warns of", l.ID, first.ID).
					Advise("give each a metric of its own, or a table and a routing policy"))
				continue
			}
			seen[plan.RankOf(r)] = l
		}
	}
}
