package apply

import (
	"context"
	"errors"
	"os"
	"slices"

	"netrender/internal/activate"
	"netrender/internal/claims"
	"netrender/internal/kernel"
	"netrender/internal/plan"
	"netrender/internal/verify"
	"netrender/model"
	"netrender/render"
)

// takeDownOld takes the scope's links down while the old files are still there.
func (r *run) takeDownOld(ctx context.Context) error {
	links := r.scope.downLinks()
	if names := namesOf(links); len(names) > 0 {
		r.Logf("taking down %s", join(names))
	}
	for _, backend := range r.backends() {
		var told []activate.Link
		for _, k := range links {
			l := describe(k, r.scope.old[k], backend)
			// Stanzas of the old files that were never started are best left so.
			l.Handles = nil
			told = append(told, l)
		}
		r.wasUp[backend] = slices.DeleteFunc(r.down(ctx, backend, told), func(l activate.Link) bool { return !r.before.Named(l.Name).Up })
	}
	if err := context.Cause(ctx); err != nil {
		return err
	}
	return r.scrub(links, r.scope.old)
}

// down only logs a failure. Files that are broken must not prevent their own
// replacement, and scrub does the rest.
func (r *run) down(ctx context.Context, backend render.Backend, links []activate.Link) []activate.Link {
	if len(links) == 0 {
		return nil
	}
	ctx, cancel := r.patience(ctx, forMachine)
	defer cancel()
	was, err := r.drivers[backend].Down(ctx, links)
	if err != nil {
		r.Logf("going on after: %v", err)
	}
	return was
}

func namesOf(links []*kernel.Link) []string {
	var names []string
	for _, k := range links {
		if k.Kind != model.KindLoopback {
			names = append(names, k.Name)
		}
	}
	return names
}

// describe returns a link of the kernel's as a back end is told of it.
func describe(k *kernel.Link, about []claims.Claim, backend render.Backend) activate.Link {
	l := activate.Link{Name: k.Name, NIC: isFixed(k), Bond: k.Kind == model.KindBond}
	if k.Master != nil {
		l.Master = k.Master.Name
	}
	if k.Parent != nil {
		l.Parent = k.Parent.Name
	}
	return withClaims(l, about, backend)
}

// withClaims fills in the link's own file and stanzas.
func withClaims(l activate.Link, about []claims.Claim, backend render.Backend) activate.Link {
	for _, c := range about {
		switch {
		case c.Backend != backend:
		case c.Stanza != "":
			l.Handles = append(l.Handles, c.Stanza)
		case c.IsProfile() && (l.File == "" || !c.Broad()):
			l.File = c.File
		}
	}
	return l
}

// isFixed reports whether k is there whatever the files say.
func isFixed(k *kernel.Link) bool { return k.Kind.Physical() || k.Kind == model.KindLoopback }

// scrub leaves links as a boot would find them. Back ends differ in what they
// leave behind: networkd keeps its bonds and VLANs, with their old options, and
// ifupdown keeps an MTU. The links are from an earlier state, as is files.
func (r *run) scrub(links []*kernel.Link, files footprint) error {
	now, err := kernel.Read()
	if err != nil {
		return err
	}
	var failure error
	for _, was := range slices.Backward(links) {
		switch k := successor(was, now); {
		case k == nil:
		case k.Kind == model.KindLoopback:
			failure = errors.Join(failure, scrubLoopback(k, files.words(was)))
		case isFixed(k):
			failure = errors.Join(failure, r.scrubNIC(k, was, files))
		case k.Virtual() || len(files[was]) > 0:
			failure = errors.Join(failure, k.Delete())
		}
	}

	// These belong to no link, so the kernel keeps them.
	words := files.words(links...)
	staying := slices.DeleteFunc(slices.Clone(r.plan.Links), func(l *plan.Link) bool { return r.scope.up[l] })
	for _, rule := range verify.UnwantedRules(now.Rules, staying...) {
		if words.rule(rule) {
			failure = errors.Join(failure, kernel.RemoveRule(rule))
		}
	}
	for _, route := range verify.UnwantedRoutes(now.Rejects, staying...) {
		if words.route(route) {
			failure = errors.Join(failure, kernel.RemoveRoute(nil, route))
		}
	}
	return failure
}

// successor returns what a link of an earlier state has become. A NIC keeps
// its index, and a link that was made afresh its name.
func successor(was *kernel.Link, now *kernel.State) *kernel.Link {
	if isFixed(was) {
		return now.At(was.Index)
	}
	if k := now.Named(was.Name); k != nil && k.Kind == was.Kind {
		return k
	}
	return nil
}

// defaultMTU is what Linux gives a new NIC.
func defaultMTU(kind model.Kind) uint32 {
	if kind == model.KindInfiniBand {
		return 2044
	}
	return 1500
}

func (r *run) scrubNIC(k, was *kernel.Link, files footprint) error {
	// Going down takes the routes away, and the addresses of IPv6.
	failure := k.SetUp(false)
	if l := r.scope.planOf[r.before.At(k.Index)]; k.Master != nil && k.Master.Virtual() && l != nil && (l.Master != nil || l.HasAddress()) {
		failure = errors.Join(failure, k.SetMaster(nil))
	}
	for _, a := range k.Addresses {
		failure = errors.Join(failure, k.RemoveAddress(a))
	}
	if files.sets(was, func(c claims.Claim) bool { return c.SetsMTU }) {
		// Some NICs have no room for the usual MTU, and have then kept their own.
		_ = k.SetMTU(defaultMTU(k.Kind))
	}
	if files.sets(was, func(c claims.Claim) bool { return c.SetsMAC }) && k.PermanentMAC.IsValid() {
		failure = errors.Join(failure, k.SetMAC(k.PermanentMAC))
	}
	resetSysctls(k.Name, files.words(was))
	return failure
}

// resetSysctls undoes those of IPv6's settings that ifupdown's stanzas name,
// since ifdown does not.
func resetSysctls(link string, words mentions) {
	const dir = "/proc/sys/net/ipv6/conf/"
	for _, key := range []string{"accept_ra", "accept_ra_defrtr", "accept_ra_mtu", "autoconf", "ra_defrtr_metric"} {
		if value, err := os.ReadFile(dir + "default/" + key); err == nil && words[key] {
			_ = os.WriteFile(dir+link+"/"+key, value, 0) // it is read-only in a container
		}
	}
}

func scrubLoopback(k *kernel.Link, words mentions) error {
	var failure error
	for _, route := range k.Routes {
		if words.route(route) {
			failure = errors.Join(failure, kernel.RemoveRoute(k, route))
		}
	}
	for _, a := range k.Addresses {
		if words.address(a) && !builtIn(a) {
			failure = errors.Join(failure, k.RemoveAddress(a))
		}
	}
	return failure
}

// builtIn reports whether the kernel gives the loopback link this address itself.
func builtIn(a kernel.Address) bool {
	text := a.Prefix.String()
	return text == "127.0.0.1/8" || text == "::1/128"
}
