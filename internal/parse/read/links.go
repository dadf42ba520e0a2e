package read

import (
	"net/netip"
	"slices"

	"netrender/diag"
	"netrender/model"
)

// AddLink adds a link to the config. An empty ID must be replaced later, by
// Name or NameNICs.
func (r *Reader) AddLink(id string, kind model.Kind, pos diag.Pos) *model.Link {
	link := &model.Link{ID: id, Pos: pos}
	SetKind(link, kind)
	if len(r.Config.Links) >= model.MaxLinks {
		r.stop(diag.Errorf(pos, "the input defines more than the limit of 16,384 links"))
		return link
	}
	if n := len(r.Config.Links); n > 0 {
		last := r.Config.Links[n-1]
		r.entries += linkEntries(last)
		r.fits(r.entries, last.Pos)
	}
	r.Config.Links = append(r.Config.Links, link)
	r.setID(link, id)
	return link
}

func (r *Reader) setID(link *model.Link, id string) {
	if link.ID = id; id != "" && r.byID[id] == nil {
		r.byID[id] = link
	}
}

// SetKind gives a link its kind, and the options that go with that kind.
func SetKind(link *model.Link, kind model.Kind) {
	link.Kind, link.Bond, link.Bridge, link.VLAN = kind, nil, nil, nil
	switch kind {
	case model.KindBond:
		link.Bond = new(model.Bond)
	case model.KindBridge:
		link.Bridge = new(model.Bridge)
	case model.KindVLAN:
		link.VLAN = new(model.VLAN)
	}
}

// AddNamed adds a link whose ID is its name.
func (r *Reader) AddNamed(name string, kind model.Kind, pos diag.Pos) *model.Link {
	if name == "lo" && kind == model.KindEthernet {
		kind = model.KindLoopback
	}
	link := r.AddLink(name, kind, pos)
	link.Name = model.At(name, pos)
	return link
}

// Link returns the link with this ID, or nil.
func (r *Reader) Link(id string) *model.Link { return r.byID[id] }

// Reject keeps a link out of the usable remainder, because of an error that
// leaves in doubt which device it is. Until then, others may refer to it.
func (r *Reader) Reject(link *model.Link) { r.rejected[link] = true }

// MatchMAC makes f the address by which a NIC is found.
func (r *Reader) MatchMAC(link *model.Link, f Field) {
	link.Match.MAC = f.MAC()
	switch {
	case link.Match.MAC.Value.IsInfiniBand() && link.Kind == model.KindEthernet:
		link.Kind = model.KindInfiniBand
	case f.Given() && !link.Match.MAC.Set:
		r.Reject(link)
	}
}

// SetVLAN gives a VLAN its tag and parent, which are both required.
func (r *Reader) SetVLAN(link *model.Link, tag, parent Field) {
	id, on := Number[uint16](tag.Required(), 0, 4094), parent.Required().Text()
	link.VLAN.Tag = model.Item[uint16]{Value: id.Value, Pos: tag.Pos()}
	link.VLAN.Parent = model.Item[string]{Value: on.Value, Pos: parent.Pos()}
	if !id.Set || !on.Set {
		r.Reject(link)
	}
}

// ResolveReferences turns each mention of a link into an ID. A link may be
// mentioned by its kernel name, and a port or VLAN parent that is not defined
// is taken to be an ethernet, as cloud-init takes it.
func (r *Reader) ResolveReferences() {
	byName := map[string]string{}
	for _, link := range r.Config.Links {
		if link.Name.Set && r.byID[link.Name.Value] == nil {
			byName[link.Name.Value] = link.ID
		}
	}
	for _, link := range r.Config.Links {
		RenameReferences(link, byName)
		for _, port := range link.Ports {
			r.imply(port, "port", link)
		}
		if link.VLAN != nil {
			r.imply(link.VLAN.Parent, "parent", link)
		}
	}
}

// RenameReferences replaces each mention of a link that is a key of ids.
func RenameReferences(link *model.Link, ids map[string]string) {
	rename := func(ref *string) {
		if id, ok := ids[*ref]; ok {
			*ref = id
		}
	}
	for i := range link.Ports {
		rename(&link.Ports[i].Value)
	}
	switch {
	case link.VLAN != nil:
		rename(&link.VLAN.Parent.Value)
	case link.Bond != nil:
		rename(&link.Bond.Primary.Value)
		rename(&link.Bond.ActivePort.Value)
		renamePorts(link.Bond.QueueIDs, rename)
	case link.Bridge != nil:
		renamePorts(link.Bridge.PathCosts, rename)
		renamePorts(link.Bridge.PortPriorities, rename)
		renamePorts(link.Bridge.WaitPorts, rename)
	}
}

func renamePorts[T comparable](values []model.PortValue[T], rename func(*string)) {
	for i := range values {
		rename(&values[i].Port)
	}
}

func (r *Reader) imply(ref model.Item[string], role string, of *model.Link) {
	if ref.Value == "" || r.byID[ref.Value] != nil || r.Stopped() {
		return
	}
	advice := "define it, to say which NIC it is"
	if near := r.NearLink(ref.Value); near != "" && near != of.ID {
		advice = didYouMean(near) + " If not, " + advice
	}
	r.Report(diag.Warnf(ref.Pos, "%s %.80q of %.80q is not defined; taking it for an ethernet of that name", role, ref.Value, of.ID).Advise("%s", advice))
	r.AddNamed(ref.Value, model.KindEthernet, ref.Pos)
}

// maxGuesses bounds the searches through all links, each of which is linear.
const maxGuesses = 20

// NearLink returns the ID that id is a likely slip for, or "".
func (r *Reader) NearLink(id string) string {
	if r.guesses++; r.guesses > maxGuesses {
		return ""
	}
	var ids []string
	for _, link := range r.Config.Links {
		// eth1 is no slip for eth0.
		if trimDigits(link.ID) != trimDigits(id) {
			ids = append(ids, link.ID)
		}
	}
	return Nearest(id, ids)
}

func trimDigits(s string) string {
	for len(s) > 0 && s[len(s)-1] >= '0' && s[len(s)-1] <= '9' {
		s = s[:len(s)-1]
	}
	return s
}

// dropRepeats removes what is said twice, such as a server that each subnet
// lists, or a gateway that is given as a route too.
func dropRepeats(cfg *model.Config) {
	dropRepeatedDNS(&cfg.DNS)
	cfg.Routes = unique(cfg.Routes, routeKey)
	for _, link := range cfg.Links {
		dropRepeatedDNS(&link.DNS)
		link.Ports = unique(link.Ports, itemKey)
		link.Routes = unique(link.Routes, routeKey)
		link.Addresses = unique(link.Addresses, addressKey)
	}
}

func dropRepeatedDNS(dns *model.DNS) {
	dns.Servers, dns.Search = unique(dns.Servers, itemKey), unique(dns.Search, itemKey)
}

// unique keeps the first element with each key, and all that have no key.
func unique[T any, K comparable](list []T, key func(T) (K, bool)) []T {
	if len(list) < 2 {
		return list
	}
	seen := make(map[K]bool, len(list))
	return slices.DeleteFunc(list, func(element T) bool {
		k, ok := key(element)
		if !ok {
			return false
		}
		repeated := seen[k]
		seen[k] = true
		return repeated
	})
}

func itemKey[T comparable](item model.Item[T]) (T, bool) { return item.Value, true }

func addressKey(a model.Address) (netip.Prefix, bool) {
	return a.Prefix, !a.Broadcast.Set && !a.Label.Set && len(a.Netplan) == 0
}

type plainRoute struct {
	to        netip.Prefix
	via       netip.Addr
	metric    uint32
	hasMetric bool
}

func routeKey(r model.Route) (plainRoute, bool) {
	plain := !r.MTU.Set && !r.OnLink.Set && !r.Table.Set && !r.Scope.Set && !r.Source.Set && !r.Type.Set && len(r.Netplan) == 0
	return plainRoute{r.To, r.Via.Value, r.Metric.Value, r.Metric.Set}, plain
}
