package apply

import (
	"context"
	"errors"
	"slices"
	"time"

	"netrender/internal/activate"
	"netrender/internal/claims"
	"netrender/internal/kernel"
	"netrender/internal/plan"
	"netrender/model"
	"netrender/render"
)

// loadNew has the back ends read the new files, and returns the links to bring up.
func (r *run) loadNew(ctx context.Context) ([]activate.Link, error) {
	if len(r.result.Renames) > 0 {
		// networkd met each new name with its old files, and may have acted on them.
		if err := r.scrub(r.scope.downLinks(), r.scope.old); err != nil {
			return nil, err
		}
	}
	state, err := kernel.ReadLinks()
	if err != nil {
		return nil, err
	}
	links := r.newLinks(state)
	if names := linkNames(links); len(names) > 0 {
		r.Logf("bringing up %s, and waiting up to %s", join(names), r.Wait)
	}
	return links, r.load(ctx, links)
}

func (r *run) up(ctx context.Context, backend render.Backend, links []activate.Link, least time.Duration) error {
	ctx, cancel := r.patience(ctx, least)
	defer cancel()
	return r.drivers[backend].Up(ctx, links)
}

// load has each back end read its files: one whose files are gone lets go too.
func (r *run) load(ctx context.Context, links []activate.Link) error {
	ctx, cancel := r.patience(ctx, forMachine)
	defer cancel()
	var failure error
	for _, backend := range r.backends() {
		failure = errors.Join(failure, r.drivers[backend].Load(ctx, links))
	}
	return failure
}

func linkNames(links []activate.Link) []string {
	var names []string
	for _, l := range links {
		if l.Name != "lo" {
			names = append(names, l.Name)
		}
	}
	return names
}

// newLinks returns the scope's links that start by themselves. The NICs in
// state have their new names.
func (r *run) newLinks(state *kernel.State) []activate.Link {
	ours := linkClaims(claims.Read(r.Files))
	onNICs, bound := newFootprint(ours, state), state.Bind(r.plan)
	byName := map[string][]claims.Claim{}
	for _, c := range ours {
		byName[c.Name] = append(byName[c.Name], c)
	}

	var links []activate.Link
	// ifupdown's file has a stanza for the loopback link even where the config has none.
	if lo := r.before.Named("lo"); r.scope.down[lo] && r.scope.planOf[lo] == nil && len(byName["lo"]) > 0 {
		links = append(links, describe(lo, byName["lo"], r.Backend))
	}
	for _, l := range r.plan.Links {
		if !r.scope.up[l] || !kernel.Starts(l) {
			continue
		}
		link := activate.Link{Name: l.Device, Bond: l.Kind == model.KindBond, Optional: l.Optional.Is(true)}
		link.Master, link.Parent = nameIn(bound, l.Master), nameIn(bound, l.Parent)
		if !l.Kind.Physical() && l.Kind != model.KindLoopback {
			// A link that the renderer reported lost is in no file.
			if len(byName[l.Device]) > 0 && (l.Parent == nil || link.Parent != "") {
				links = append(links, withClaims(link, byName[l.Device], r.Backend))
			}
			continue
		}
		for _, k := range bound[l] {
			if link.Name, link.NIC = k.Name, true; len(onNICs[k]) > 0 {
				links = append(links, withClaims(link, onNICs[k], r.Backend))
			}
		}
	}
	return links
}

// nameIn returns the name that l has or will have, or "" for an absent NIC.
func nameIn(bound map[*plan.Link][]*kernel.Link, l *plan.Link) string {
	switch {
	case l == nil:
		return ""
	case !l.Kind.Physical():
		return l.Device
	case len(bound[l]) > 0:
		return bound[l][0].Name
	}
	return ""
}

// restoreBystanders puts back what is none of ours and went down with our
// links: the VLANs on them, and a bridge's other ports, such as the taps of
// virtual machines.
func (r *run) restoreBystanders() error {
	now, err := kernel.ReadLinks()
	if err != nil {
		return err
	}
	for _, was := range r.scope.downLinks() {
		master := successor(was, now)
		if master == nil || master.Kind != model.KindBridge {
			continue
		}
		for _, port := range slices.DeleteFunc(slices.Clone(was.Ports), r.scope.owns) {
			if k := now.At(port.Index); k != nil && k.Master == nil {
				err = errors.Join(err, k.SetMaster(master))
			}
		}
	}
	// The state has no rules, since those of the old files are to stay gone.
	vlans := notedState{kernel.NewState(), r.scope.strangeVLANs()}
	for _, g := range vlans.putBack(func(g gap) bool { return !g.leased }) {
		r.Logf("warning: this is outside the config, and has not come back: %s", g.what)
	}
	return err
}
