package plan

import (
	"net/netip"
	"slices"
	"strconv"

	"netrender/model"
)

// MainTable is the routing table that routes are in unless they name another.
const MainTable = 254

func (p *Plan) deriveRoutes() {
	global := p.placeGlobalRoutes()
	for _, l := range p.Links {
		all := unique(slices.Concat(l.Link.Routes, global[l]), routeKey)
		if len(all) == 0 {
			continue
		}
		own := newSubnets()
		own.addAddresses(l)
		for i := range all {
			p.settleRoute(l, own, &all[i])
		}
		direct := func(r model.Route) bool { return !r.Via.Set }
		if l.Routes = all; slices.ContainsFunc(all, direct) {
			l.Routes = slices.Concat(keep(all, direct), keep(all, func(r model.Route) bool { return r.Via.Set }))
		}
	}
}

func (p *Plan) settleRoute(l *Link, own *subnets, r *model.Route) {
	if !r.Via.Set {
		return
	}
	if Rejects(*r) {
		LoseOpt(p, l, "routes.via", r.Via, "Linux refuses a next hop on a route of type "+string(r.Type.Value))
		r.Via, r.OnLink = model.Opt[netip.Addr]{}, model.Opt[bool]{}
		return
	}
	via := r.Via.Value
	if via.Is4() && r.Scope.Or(model.ScopeGlobal) != model.ScopeGlobal {
		LoseOpt(p, l, "routes.scope", r.Scope, `Linux refuses it on a route with a next hop; for a next hop outside the link's prefixes, use "on-link"`)
		r.Scope = model.Opt[model.Scope]{}
	}
	if !l.Dynamic(FamilyOf(via)) {
		inferOnLink(own, r)
	}
}

func inferOnLink(own *subnets, r *model.Route) {
	// Every IPv6 link has fe80::/64. IPv4's link-local range has no such standing.
	if via := r.Via.Value; r.Via.Set && !r.OnLink.Set && own.find(via) == nil && (via.Is4() || !via.IsLinkLocalUnicast()) {
		r.OnLink = model.At(true, r.Via.Pos)
	}
}

// AheadOfLeases returns some of l's routes, for a back end that adds them once,
// and perhaps before a lease or an advertisement has come. A next hop that only
// those would reach is on-link.
func (l *Link) AheadOfLeases(routes []model.Route) []model.Route {
	if len(routes) == 0 || (!l.Dynamic(IPv4) && !l.Dynamic(IPv6)) {
		return routes
	}
	own := newSubnets()
	own.addAddresses(l)
	routes = slices.Clone(routes)
	for i := range routes {
		inferOnLink(own, &routes[i])
	}
	return routes
}

func (p *Plan) placeGlobalRoutes() map[*Link][]model.Route {
	if len(p.Config.Routes) == 0 {
		return nil
	}
	homes, placed := p.findHomes(), map[*Link][]model.Route{}
	for _, r := range p.Config.Routes {
		home := homes.of(r.Via.Value, FamilyOf(r.To.Addr()))
		if home == nil {
			p.LoseRoute(nil, r, "no one link is known to reach its next hop; list the route under the link that it should use")
			continue
		}
		placed[home] = append(placed[home], r)
	}
	return placed
}

// homes holds the links that could take a global route.
type homes struct {
	direct  *subnets
	dynamic map[Family][]*Link
	static6 []*Link
}

func (p *Plan) findHomes() homes {
	h := homes{direct: newSubnets(), dynamic: map[Family][]*Link{}}
	for _, l := range p.Links {
		h.direct.addAddresses(l)
		h.direct.addDirectRoutes(l)
	}
	for _, f := range Families() {
		h.dynamic[f] = keep(p.Links, func(l *Link) bool { return l.Dynamic(f) })
	}
	h.static6 = keep(p.Links, func(l *Link) bool { return l.Kind != model.KindLoopback && len(l.AddressesOf(IPv6)) > 0 })
	return h
}

// of returns the link for a global route, or nil.
func (h homes) of(via netip.Addr, f Family) *Link {
	if home := h.direct.find(via); home != nil {
		return home
	}
	able := h.dynamic[f]
	if len(able) == 0 && f == IPv6 && via.IsLinkLocalUnicast() {
		able = h.static6
	}
	if len(able) == 1 {
		return able[0]
	}
	return nil
}

type routeIdentity struct {
	to          netip.Prefix
	via, source netip.Addr
	metric      model.Opt[uint32]
	mtu, table  uint32
	onLink      model.Opt[bool]
	scope       model.Scope
	kind        model.RouteType
	options     string
}

func routeKey(r model.Route) routeIdentity {
	return routeIdentity{
		r.To, r.Via.Value, r.Source.Value, bare(r.Metric), r.MTU.Value, Table(r.Table),
		bare(r.OnLink), r.Scope.Value, r.Type.Value, nodesKey(r.Netplan),
	}
}

// Table returns the number of the table that a route or rule means.
func Table(table model.Opt[uint32]) uint32 {
	if table.Value == 0 {
		return MainTable
	}
	return table.Value
}

// Rejects reports whether r drops packets rather than sending them. Linux
// refuses a device or a next hop on such a route.
func Rejects(r model.Route) bool {
	switch r.Type.Value {
	case model.RouteBlackhole, model.RouteUnreachable, model.RouteProhibit, model.RouteThrow:
		return true
	}
	return false
}

// IsGateway reports whether a back end's plain gateway key can say all of r,
// apart from its Metric and OnLink, which the caller must weigh.
func IsGateway(r model.Route) bool {
	return r.IsDefault() && r.Via.Set && Table(r.Table) == MainTable && !r.MTU.Set && !r.Source.Set &&
		r.Scope.Or(model.ScopeGlobal) == model.ScopeGlobal && r.Type.Or(model.RouteUnicast) == model.RouteUnicast
}

// Number returns n in decimal.
func Number[T uint8 | uint16 | uint32](n T) string { return strconv.FormatUint(uint64(n), 10) }

// RouteWords returns r as the arguments of "ip route add". A default route is
// "default", so an IPv6 one needs "ip -6". The device may be empty.
func RouteWords(r model.Route, device string) []string {
	words := make([]string, 0, 8)
	if r.Type.Or(model.RouteUnicast) != model.RouteUnicast {
		words = append(words, string(r.Type.Value))
	}
	if r.IsDefault() {
		words = append(words, "default")
	} else {
		words = append(words, r.To.String())
	}
	if r.Via.Set {
		words = append(words, "via", r.Via.Value.String())
	}
	if device != "" && !Rejects(r) {
		words = append(words, "dev", device)
	}
	return append(words, RouteOptionWords(r)...)
}

// RouteOptionWords returns the part of RouteWords that follows the device.
func RouteOptionWords(r model.Route) []string {
	words := appendNumber(nil, "metric", r.Metric)
	words = appendNumber(words, "table", r.Table)
	words = appendNumber(words, "mtu", r.MTU)
	if r.Scope.Set {
		words = append(words, "scope", string(r.Scope.Value))
	}
	if r.Source.Set {
		words = append(words, "src", r.Source.Value.String())
	}
	if r.OnLink.Is(true) && r.Via.Set {
		words = append(words, "onlink")
	}
	return words
}

// RuleWords returns r as the arguments of "ip rule add", which is also the
// syntax of NetworkManager's routing rules and of wicked's ifrule files.
func RuleWords(r model.Rule) []string {
	words := appendNumber(nil, "priority", r.Priority)
	if r.From.Set {
		words = append(words, "from", r.From.Value.String())
	}
	if r.To.Set {
		words = append(words, "to", r.To.Value.String())
	}
	if r.TOS.Set {
		// ip reads this one number as hexadecimal, with or without the prefix.
		words = append(words, "tos", "0x"+strconv.FormatUint(uint64(r.TOS.Value), 16))
	}
	words = appendNumber(words, "fwmark", r.Mark)
	return append(words, "table", Number(Table(r.Table)))
}

func appendNumber(words []string, key string, o model.Opt[uint32]) []string {
	if !o.Set {
		return words
	}
	return append(words, key, Number(o.Value))
}
