package verify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"netrender/diag"
	"netrender/internal/kernel"
	"netrender/internal/plan"
	"netrender/model"
)

// Compare returns every way in which a snapshot differs from a plan.
func Compare(p *plan.Plan, s *Snapshot, opts Options) *Report {
	c := &comparison{
		plan: p, snapshot: s, opts: opts, bound: s.Bind(p),
		lost: map[diag.Pos]bool{}, lostLinks: map[diag.Pos]bool{},
		rejects: indexRoutes(s.Rejects), rules: indexRules(s.Rules),
	}
	for _, d := range opts.Lost {
		if d.Setting == "link" {
			c.lostLinks[d.Pos] = true
		} else if d.Setting != "" && d.Pos.File != nil {
			c.lost[d.Pos] = true
		}
	}
	for _, l := range p.Links {
		c.link(l)
	}
	subject{comparison: c}.dns(p.Config.DNS)
	slices.SortStableFunc(c.report.Mismatches, func(a, b Mismatch) int {
		return cmp.Or(cmp.Compare(a.Pos.Line, b.Pos.Line), cmp.Compare(a.Pos.Column, b.Pos.Column))
	})
	// What the plan could not place, such as a route with no link, is not compared.
	c.report.Notes = slices.Concat(c.report.Notes, p.Diagnostics, s.Notes).Sorted()
	return &c.report
}

type comparison struct {
	plan            *plan.Plan
	snapshot        *Snapshot
	opts            Options
	bound           map[*plan.Link][]*kernel.Link
	lost, lostLinks map[diag.Pos]bool
	rejects         routeIndex
	rules           ruleIndex
	report          Report
}

// A subject is a link of the input, and the kernel's link that it is compared
// with. Both are nil for what belongs to the whole machine.
type subject struct {
	*comparison
	want *plan.Link
	have *kernel.Link
}

// check counts one comparison, and reports it unless ok. found is called only then.
func (s subject) check(ok bool, setting string, pos diag.Pos, wanted any, found func() string) {
	if s.lost[pos] {
		return
	}
	s.report.Checked++
	if ok {
		return
	}
	m := Mismatch{Setting: setting, Wanted: fmt.Sprint(wanted), Found: cmp.Or(found(), "none"), Pos: pos}
	if s.want != nil {
		m.Link = s.want.ID
		if pos.File == nil {
			m.Pos = s.want.Pos
		}
	}
	if s.have != nil {
		m.Device = s.have.Name
	}
	if s.have != nil && setting != "profile" {
		m.Advice = s.snapshot.Devices[s.have.Name].trouble()
	}
	s.report.Mismatches = append(s.report.Mismatches, m)
}

// equal compares a setting, if the input states it.
func equal[T comparable](s subject, setting string, wanted model.Opt[T], found T) {
	if wanted.Set {
		s.check(wanted.Value == found, setting, wanted.Pos, wanted.Value, text(found))
	}
}

func text(value any) func() string { return func() string { return fmt.Sprint(value) } }

// list joins the first few values, so that a message stays one line.
func list[T any](values []T) func() string {
	return func() string {
		const most = 6
		var texts []string
		for _, value := range values[:min(len(values), most)] {
			texts = append(texts, fmt.Sprint(value))
		}
		if len(values) > most {
			texts = append(texts, fmt.Sprintf("%d more", len(values)-most))
		}
		return strings.Join(texts, ", ")
	}
}

func (s subject) note(pos diag.Pos, format string, args ...any) {
	if s.want != nil {
		format, args = "%s: "+format, append([]any{s.want.ID}, args...)
	}
	s.report.Notes.Add(diag.Notef(pos, format, args...))
}

func (c *comparison) link(l *plan.Link) {
	s := subject{comparison: c, want: l}
	if c.lostLinks[l.Pos] && l.Pos.File != nil {
		return
	}
	if len(c.bound[l]) == 0 {
		s.absent()
	}
	for _, s.have = range c.bound[l] {
		s.present()
	}
}

func (s subject) absent() {
	switch l := s.want; {
	case l.Kind == model.KindNetplan:
		s.note(l.Pos, "not checked: no link has this name, and only netplan knows what else it may be called")
	case !kernel.Starts(l):
	case s.mayBeAbsent(l):
		s.note(l.Pos, "not checked: it is absent, which the input allows")
	case l.Kind.Physical():
		s.check(false, "link", diag.Pos{}, "a NIC "+kernel.Describe(l), list(s.snapshot.Inventory()))
	default:
		s.check(false, "link", diag.Pos{}, fmt.Sprintf("a %s named %s", l.Kind, l.Device), text(""))
	}
}

func (c *comparison) mayBeAbsent(l *plan.Link) bool {
	if l.Parent != nil {
		return len(c.bound[l.Parent]) == 0 && c.mayBeAbsent(l.Parent)
	}
	return kernel.MayBeAbsent(l)
}

func (s subject) present() {
	want, have := s.want, s.have
	if device, known := s.snapshot.Devices[have.Name]; known {
		s.report.Devices = append(s.report.Devices, device)
	}
	if want.Naming == plan.Renamed {
		equal(s, "set-name", want.Name, have.Name)
	}
	if !want.Kind.Physical() && want.Kind != model.KindNetplan {
		s.check(want.Kind == have.Kind, "link", diag.Pos{}, "the kind "+want.Kind, text(have.Kind))
	}
	switch {
	case want.Start.Is(model.StartOff):
		s.check(!have.Up, "state", want.Start.Pos, "down", text("up"))
		return
	case !kernel.Starts(want):
		s.note(want.Start.Pos, "not checked: it does not start by itself")
		return
	case want.Kind == model.KindNetplan:
		s.note(want.Pos, "only its presence is checked, since only netplan knows its settings")
		return
	case s.unplugged():
		// NetworkManager and networkd wait for carrier before they do anything.
		s.note(want.Pos, "not checked: it has no carrier, which a port or an optional link may lack")
		return
	}
	s.state()
	s.hardware()
	s.stacking()
	s.addresses()
	s.dynamic()
	s.routes()
	s.policy()
	s.dns(want.DNS)
	s.profile()
}

// unplugged reports whether the link lacks carrier, and may.
func (s subject) unplugged() bool {
	if !s.have.Up || s.have.Carrier || (s.opts.Before != nil && hadCarrier(s.opts.Before, s.have)) {
		return false
	}
	return s.want.Optional.Is(true) || (s.want.Kind.Physical() && s.want.Master != nil)
}

func hadCarrier(before *kernel.State, l *kernel.Link) bool {
	was := before.At(l.Index)
	if l.Virtual() {
		was = before.Named(l.Name)
	}
	return was != nil && was.Carrier
}

func (s subject) state() {
	// A bridge with no ports of ours gets its carrier from the guests that join it.
	needsCarrier := s.want.HasAddress() && (s.want.Kind != model.KindBridge || len(s.want.Ports) > 0)
	switch {
	case !s.have.Up && s.idle():
	case !s.have.Up:
		s.check(false, "state", diag.Pos{}, "up", text("down"))
	default:
		s.check(s.have.Carrier || !needsCarrier, "state", diag.Pos{}, "up", text("no carrier"))
	}
}

// idle reports whether the input only declares a NIC, and gives it no work.
// Some back ends then leave it down.
func (s subject) idle() bool {
	l := s.want
	return l.Kind.Physical() && !l.HasAddress() && l.Master == nil && len(l.VLANs) == 0 && len(l.Routes) == 0 && !l.Start.Set
}

func (s subject) hardware() {
	want, have := s.want, s.have
	// A bond gives its ports its own MAC and MTU, and with fail_over_mac=active
	// it takes the MAC of the active port.
	bonded := want.Master != nil && want.Master.Kind == model.KindBond
	if !bonded && (want.Bond == nil || !want.Bond.FailOverMAC.Is(model.FailOverActive)) {
		equal(s, "macaddress", want.MAC, have.MAC)
	}
	if !bonded || !want.Master.MTU.Is(have.MTU) {
		equal(s, "mtu", want.MTU, have.MTU)
	}
	equal(s, "ipv6-mtu", want.IPv6MTU, have.IPv6MTU)
	if mode, known := have.Options["mode"]; known {
		equal(s, "infiniband-mode", want.InfiniBandMode, model.InfiniBandMode(mode))
	}
}

// profile checks that NetworkManager, where it is the back end, used our file.
// When no file fits a NIC it runs DHCP by a profile of its own, which could
// pass for ours.
func (s subject) profile() {
	if s.opts.Profiles == nil || s.want.Kind == model.KindLoopback || (s.idle() && !s.have.Carrier) {
		return
	}
	device, known := s.snapshot.Devices[s.have.Name]
	found := "no such device in NetworkManager"
	if known {
		found = device.String()
	}
	s.check(device.Activated() && s.opts.Profiles[device.File], "profile", diag.Pos{}, "the generated profile to be active", text(found))
}
