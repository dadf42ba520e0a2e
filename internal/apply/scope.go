package apply

import (
	"slices"
	"strings"

	"netrender/diag"
	"netrender/internal/activate"
	"netrender/internal/kernel"
	"netrender/internal/plan"
	"netrender/internal/verify"
	"netrender/model"
)

// A scope is the set of links that an apply disturbs: those whose settings
// change or are not in effect, and all that is stacked with them.
type scope struct {
	plan  *plan.Plan
	state *kernel.State
	files fileChanges
	// old is what the old files say of the kernel's links.
	old    footprint
	bound  map[*plan.Link][]*kernel.Link
	planOf map[*kernel.Link]*plan.Link

	// down are the kernel's links to take down, and up the config's to bring up.
	down map[*kernel.Link]bool
	up   map[*plan.Link]bool
}

func newScope(p *plan.Plan, state *kernel.State, files fileChanges) *scope {
	s := &scope{
		plan: p, state: state, files: files, old: newFootprint(files.old, state), bound: state.Bind(p),
		planOf: map[*kernel.Link]*plan.Link{}, down: map[*kernel.Link]bool{}, up: map[*plan.Link]bool{},
	}
	byName := map[string]*plan.Link{}
	for _, l := range p.Links {
		byName[l.Device] = l
		for _, k := range s.bound[l] {
			s.planOf[k] = l
		}
	}
	for _, c := range files.differing {
		for _, k := range claimed(c, state) {
			s.addKernel(k)
		}
		if l := byName[c.Name]; l != nil && c.Name != "" {
			s.addPlanned(l)
		}
	}
	return s
}

func (s *scope) empty() bool { return len(s.down)+len(s.up) == 0 }

// owns reports whether the old files or the new ones are about k.
func (s *scope) owns(k *kernel.Link) bool { return s.planOf[k] != nil || len(s.old[k]) > 0 }

// addKernel spreads upwards since a VLAN goes down with its parent and
// ifupdown adds a port only while it starts the master, and downwards since a
// master is made afresh. A VLAN does not disturb its parent.
func (s *scope) addKernel(k *kernel.Link) {
	if s.down[k] {
		return
	}
	s.down[k] = true
	for _, other := range slices.Concat(k.Ports, k.VLANs, []*kernel.Link{k.Master}) {
		if other != nil && s.owns(other) {
			s.addKernel(other)
		}
	}
	if l := s.planOf[k]; l != nil {
		s.addPlanned(l)
	}
}

func (s *scope) addPlanned(l *plan.Link) {
	if l == nil || s.up[l] {
		return
	}
	s.up[l] = true
	for _, other := range slices.Concat(l.Ports, l.VLANs, []*plan.Link{l.Master}) {
		s.addPlanned(other)
	}
	for _, k := range s.bound[l] {
		s.addKernel(k)
	}
}

// addMismatches adds the links that lack something, whether or not their files change.
func (s *scope) addMismatches(mismatches []verify.Mismatch) {
	for _, m := range mismatches {
		switch {
		case strings.HasPrefix(m.Setting, "nameservers.") && s.files.sharedDNS:
			// The new file is the cure.
		case m.Link != "":
			s.addPlanned(s.plan.Link(m.Link))
		case !slices.ContainsFunc(s.plan.Links, func(l *plan.Link) bool { return s.up[l] && carriesDNS(l) }):
			// The machine's DNS is on every link with an address, so one will do.
			if at := slices.IndexFunc(s.plan.Links, carriesDNS); at >= 0 {
				s.addPlanned(s.plan.Links[at])
			}
		}
	}
}

func carriesDNS(l *plan.Link) bool {
	return !l.EffectiveDNS.IsZero() && l.HasAddress() && kernel.Starts(l)
}

// addRenames refuses to move aside a link that is in use and none of ours.
func (s *scope) addRenames(renames []activate.Rename) diag.List {
	var problems diag.List
	for _, r := range renames {
		if r.Aside && !s.owns(r.Link) && (r.Link.Busy() || !r.Link.Kind.Physical()) {
			at := slices.IndexFunc(s.plan.Links, func(l *plan.Link) bool { return l.Device == r.Link.Name })
			problems.Add(diag.Errorf(s.plan.Links[at].Name.Pos, "the name %s belongs to a link that is in use, and that the config does not cover", r.Link.Name).
				Advise("choose another name, or give that link a new one in the config"))
		}
		s.addKernel(r.Link)
	}
	return problems
}

// lowestFirst returns the links to take down, each after its ports and its parent.
func lowestFirst(state *kernel.State, links map[*kernel.Link]bool) []*kernel.Link {
	var ordered []*kernel.Link
	placed := map[*kernel.Link]bool{}
	var place func(*kernel.Link)
	place = func(k *kernel.Link) {
		if k == nil || placed[k] || !links[k] {
			return
		}
		placed[k] = true
		place(k.Parent)
		for _, port := range k.Ports {
			place(port)
		}
		ordered = append(ordered, k)
	}
	for _, k := range state.Links {
		place(k)
	}
	return ordered
}

func (s *scope) downLinks() []*kernel.Link { return lowestFirst(s.state, s.down) }

// strangeVLANs returns the VLANs on the scope's links that no file of ours is
// about, lowest first.
func (s *scope) strangeVLANs() []*kernel.Link {
	links := s.downLinks()
	ours := len(links)
	for i := 0; i < len(links); i++ {
		for _, vlan := range links[i].VLANs {
			if !s.down[vlan] && !s.owns(vlan) {
				links = append(links, vlan)
			}
		}
	}
	return links[ours:]
}

// names returns the links of the scope, by the names that they end up with.
// The loopback link is not among them, since it stays up.
func (s *scope) names() []string {
	var names []string
	for _, k := range s.downLinks() {
		if l := s.planOf[k]; k.Kind != model.KindLoopback && (l == nil || !l.Name.Set) {
			names = append(names, k.Name)
		}
	}
	for _, l := range s.plan.Links {
		if s.up[l] && l.Name.Set && l.Kind != model.KindLoopback {
			names = append(names, l.Device)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
