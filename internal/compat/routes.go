package compat

import (
	"slices"
	"strings"

	"netrender/diag"
	"netrender/model"
)

// routeRules are about routes, gateways and routing policy. On SUSE all routes
// are dropped, which leaves nothing to say of their details.
func routeRules() []rule {
	return []rule{
		{anyFormat, suse, suseRoutes},
		{v1, translated &^ suse, globalRoutes},
		{v2, translated &^ suse, unanchoredRoutes},
		{subnetted, redHat | netplan | networkd, dynamicRoutes},
		{documents, translated, nextHops},
		{documents, translated &^ suse, routeKeys},
		{documents, redHat, secondDefaults},
		{subnetted, keyfile, secondGateways},
		{documents, keyfile, earlyMetrics},
		{v2, translated, routingPolicy},
	}
}

func suseRoutes(c *checker) {
	routes := slices.Clone(c.cfg.Routes)
	for _, d := range c.devices {
		routes = append(routes, d.Routes...)
	}
	for _, r := range routes {
		c.drops(r.Pos, "every route and gateway on SUSE", "")
	}
}

func globalRoutes(c *checker) {
	for _, entry := range c.typed("route") {
		if !c.on(networkd|ifupdown) || entry.Get("destination") == nil {
			c.drops(entry.Pos, "a route that belongs to no link", "list it in the routes of a static subnet")
		}
	}
}

// unanchoredRoutes finds what version 2 has on a link, and cloud-init can keep
// only on a subnet.
func unanchoredRoutes(c *checker) {
	for _, d := range c.devices {
		if len(d.subnets) == 0 && given(d.node.Get("routes")) {
			c.drops(keyPos(d.node, "routes"), "the routes of a link with no address and no DHCP", "")
		}
		for key, is6 := range map[string]bool{"gateway4": false, "gateway6": true} {
			if !given(d.node.Get(key)) || d.hasStatic(is6) {
				continue
			}
			advice := ""
			if len(d.subnets) > 0 {
				advice = "write it as a route to default"
			}
			c.drops(keyPos(d.node, key), key+" on a link with no static address of that family", advice)
		}
	}
}

func dynamicRoutes(c *checker) {
	for _, s := range c.subnets() {
		if !s.static && len(s.routes) > 0 && c.on(netplan) {
			c.drops(keyPos(s.node, "routes"), "the routes of a subnet that is not static", "use network config version 2")
		}
		if !s.static && given(s.node.Get("gateway")) && (s.node.Get("address") == nil || !c.on(networkd)) {
			advice := "list it in the subnet's routes"
			if c.on(netplan) {
				advice = "use network config version 2"
			}
			c.drops(keyPos(s.node, "gateway"), "the gateway of a subnet that is not static", advice)
		}
	}
}

func nextHops(c *checker) {
	for _, s := range c.subnets() {
		for _, r := range s.routes {
			switch {
			case given(r.via):
			case r.to.String() == "default":
				c.fails(r.Pos, "a route to \"default\" with no next hop", c.adviceOn(translated&^(redHat|ifupdown), "write 0.0.0.0/0 or ::/0"))
			case c.on(redHat) && !r.is6():
				c.fails(r.Pos, "a route with no next hop", "give 0.0.0.0 as the next hop")
			case c.on(redHat | ifupdown):
				// cloud-init would take an all-zero next hop here too, but the kernel would not.
				c.fails(r.Pos, "a route with no next hop", "")
			}
		}
	}
}

func routeKeys(c *checker) {
	for _, s := range c.subnets() {
		for _, r := range s.routes {
			if s.static || !c.on(netplan) {
				c.routeKeys(r)
			}
		}
	}
}

func (c *checker) routeKeys(r route) {
	to := r.to.String()
	if bare := !strings.Contains(to, "/") && !given(r.Get("netmask")) && !given(r.Get("prefix")); bare && to != "default" &&
		(c.format == v2 || among(to, "0.0.0.0 ::")) {
		c.says(r.to.Pos, "takes a destination with no prefix length for a /24 or a /64", "add the length")
	}
	for _, e := range r.Entries {
		switch {
		case !given(e.Value), among(e.Key, "to via network destination netmask prefix gateway metric services"):
		case e.Key == "table" && c.on(networkd) && c.format != openStack, e.Key == "mtu" && c.on(keyfile) && c.format != openStack:
		// These say what the route is anyway.
		case among(e.Key+"="+e.Value.Text, "type=route type=unicast scope=global table=254 mtu=0"), isBool(e.Value, false):
		case e.Key == "scope" && e.Value.Text == "link" && !given(r.via):
		case e.Key == "table":
			c.drops(e.Pos, "a route's table, so the route lands in the main one", "")
		case e.Key == "on-link" && c.on(networkd) && c.format == v2 && r.isDefault():
			c.drops(e.Pos, "a route's on-link", "write gateway4 or gateway6, for which it is inferred")
		default:
			c.drops(e.Pos, "a route's "+e.Key, "")
		}
	}
}

// secondDefaults follows the one variable that holds a family's gateway:
// gateway keys are written to it first, and then default routes.
func secondDefaults(c *checker) {
	type gateway struct {
		pos   diag.Pos
		via   string
		route bool
	}
	for _, d := range c.devices {
		last := map[bool]gateway{}
		set := func(g gateway, strict bool) {
			is6 := strings.Contains(g.via, ":")
			switch old, ok := last[is6]; {
			case ok && old.route && strict:
				c.fails(g.pos, "a second default route of one family on a link", "")
			case ok && old.via != g.via:
				c.drops(old.pos, "all but the last default route of each family on a link", "")
			}
			last[is6] = g
		}
		for _, via := range gatewayKeys(d) {
			set(gateway{via.Pos, via.Value, false}, false)
		}
		for _, s := range d.subnets {
			// OpenStack's static networks get the flag that turns the test on.
			strict := c.format == openStack && s.static || isBool(s.node.Get("ipv4"), true) || isBool(s.node.Get("ipv6"), true)
			for _, r := range s.routes {
				if r.isDefault() && given(r.via) && (s.static || !s.is6) {
					set(gateway{r.Pos, r.via.Text, true}, strict)
				}
			}
		}
	}
}

// gatewayKeys returns the gateways that cloud-init attaches to static subnets.
func gatewayKeys(d *device) []model.Item[string] {
	var gateways []model.Item[string]
	for _, s := range d.subnets {
		n := s.node.Get("gateway")
		if s.node == nil && s.is6 {
			n = d.node.Get("gateway6")
		} else if s.node == nil {
			n = d.node.Get("gateway4")
		}
		if s.static && given(n) {
			gateways = append(gateways, model.Item[string]{Value: n.Text, Pos: n.Pos})
		}
	}
	return gateways
}

// secondGateways follows the keyfile's one gateway key for each family.
func secondGateways(c *checker) {
	for _, d := range c.devices {
		last := map[bool]model.Item[string]{}
		for _, via := range gatewayKeys(d) {
			is6 := strings.Contains(via.Value, ":")
			if old, ok := last[is6]; ok && old.Value != via.Value {
				c.drops(old.Pos, "all but the last gateway of each family on a link", "list it in the subnet's routes")
			}
			last[is6] = via
		}
	}
}

// earlyMetrics finds the default routes whose metric goes into a section of
// the keyfile that nothing has made yet.
func earlyMetrics(c *checker) {
	for _, d := range c.devices {
		made := map[bool]bool{}
		for _, s := range d.subnets {
			made[s.is6] = true
			for _, r := range s.routes {
				if r.isDefault() && given(r.Get("metric")) && !made[r.is6()] {
					c.fails(keyPos(r.Node, "metric"), "a default route's metric, when the link's first address is of the other family", "leave the metric out")
				}
				made[r.is6()] = true
			}
		}
	}
}

func routingPolicy(c *checker) {
	for _, d := range c.devices {
		switch {
		case len(d.Rules) == 0:
		case !c.on(networkd):
			c.drops(keyPos(d.node, "routing-policy"), "routing-policy", "")
		case d.name() != d.ID:
			c.drops(keyPos(d.node, "routing-policy"), "the routing-policy of a link whose set-name is not its ID", "use the set-name as the ID")
		default:
			for _, rule := range items(d.node.Get("routing-policy")) {
				for _, e := range rule.Entries {
					if among(e.Key, "mark type-of-service") {
						c.says(e.Pos, "writes "+e.Key+" under a key that networkd does not know, so the rule selects more packets", "")
					}
				}
			}
		}
	}
}
