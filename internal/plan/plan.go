// Package plan derives from a config what several renderers, and the kernel
// check, all need: the order of links, their names, how they are stacked, each
// one's routes and DNS. It also collects a renderer's files and lost settings.
package plan

import (
	"cmp"

	"netrender/diag"
	"netrender/model"
	"netrender/render"
)

// A Plan is a valid config with everything derived. It shares the config's
// memory, so nothing that it points to may be changed.
type Plan struct {
	Config *model.Config
	// Options has its Creator filled in.
	Options render.Options
	// Links has each link after its ports and its VLAN parent, and is otherwise
	// in order of name.
	Links []*Link
	// Diagnostics holds what has been lost or decided so far.
	Diagnostics diag.List

	backend render.Backend
	byID    map[string]*Link
	files   []render.File
}

// A Link is a link of the model with what is derived for it. Ports, Addresses
// and Routes hide the model's fields of the same names.
type Link struct {
	*model.Link

	// Device is the link's name in the kernel as far as it can be known, and
	// Naming says how it is known. Renderers ask Plan.Name instead wherever a
	// file depends on the name being right.
	Device string
	Naming Naming

	// Master is the bond or bridge that the link is a port of, or nil.
	Master *Link
	Ports  []*Link
	// Parent is the link that a VLAN is on, and VLANs are the ones on this link.
	Parent *Link
	VLANs  []*Link

	// Addresses have no repeats.
	Addresses []model.Address
	// Routes have no repeats, include the global routes that belong here, and
	// have OnLink inferred. Those with no next hop come first, since others may
	// depend on them.
	Routes []model.Route
	// EffectiveDNS is the link's own DNS and then the machine's.
	EffectiveDNS model.DNS

	nameUsed bool
}

// New derives the plan of a config that is valid, for a reader that is not a
// renderer. It has every link.
func New(cfg *model.Config, nics []model.NIC) *Plan {
	p := newPlan(cfg, render.Options{NICs: nics})
	p.derive()
	return p
}

func newPlan(cfg *model.Config, opts render.Options) *Plan {
	opts.Creator = cmp.Or(opts.Creator, "netrender")
	p := &Plan{Config: cfg, Options: opts, byID: make(map[string]*Link, len(cfg.Links))}
	for _, l := range cfg.Links {
		p.byID[l.ID] = &Link{Link: l}
	}
	placed := make(map[*Link]bool, len(cfg.Links))
	for _, l := range byName(cfg.Links) {
		p.place(p.byID[l.ID], placed)
	}
	p.findNames()
	return p
}

// place appends l to the plan, after the links that it is built on.
func (p *Plan) place(l *Link, placed map[*Link]bool) {
	if placed[l] {
		return
	}
	placed[l] = true
	for _, ref := range l.Link.Ports {
		p.place(p.byID[ref.Value], placed)
	}
	if l.VLAN != nil {
		p.place(p.byID[l.VLAN.Parent.Value], placed)
	}
	p.Links = append(p.Links, l)
}

// derive fills in the links that remain in the plan.
func (p *Plan) derive() {
	for _, l := range p.Links {
		for _, ref := range l.Link.Ports {
			if port := p.byID[ref.Value]; port != nil {
				port.Master = l
				l.Ports = append(l.Ports, port)
			}
		}
		if l.VLAN != nil {
			l.Parent = p.byID[l.VLAN.Parent.Value]
			l.Parent.VLANs = append(l.Parent.VLANs, l)
		}
		l.Addresses = unique(l.Link.Addresses, addressKey)
	}
	p.deriveMTUs()
	p.deriveRoutes()
	p.deriveDNS()
}

// Link returns the link with this ID, or nil if the plan does not have it.
func (p *Plan) Link(id string) *Link { return p.byID[id] }

// PortValue returns the setting for l in one of its master's per-port lists.
func PortValue[T comparable](values []model.PortValue[T], l *Link) model.Opt[T] {
	for _, v := range values {
		if v.Port == l.ID {
			return model.At(v.Value, v.Pos)
		}
	}
	return model.Opt[T]{}
}

// unique returns list without the elements whose key came earlier.
func unique[T any, K comparable](list []T, key func(T) K) []T {
	if len(list) < 2 {
		return list
	}
	seen := make(map[K]bool, len(list))
	kept := make([]T, 0, len(list))
	for _, each := range list {
		if k := key(each); !seen[k] {
			seen[k] = true
			kept = append(kept, each)
		}
	}
	return kept
}

// bare returns o without its position, for comparing.
func bare[T comparable](o model.Opt[T]) model.Opt[T] {
	o.Pos = diag.Pos{}
	return o
}
