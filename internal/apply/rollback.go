package apply

import (
	"context"
	"slices"
	"time"

	"netrender/internal/activate"
	"netrender/internal/kernel"
)

// back makes the same steps as forward, towards the earlier files and names. It
// goes on whatever fails, and returns what it could not restore.
func (r *run) back(ctx context.Context) []string {
	try := func(err error) {
		if err != nil {
			r.Logf("going on after: %v", err)
		}
	}
	scrubAgain := r.takeDownNew(ctx, try)
	var unrestored []string
	if err := r.install.Rollback(); err != nil {
		unrestored = append(unrestored, "the earlier files: "+err.Error())
	}
	if state, err := kernel.ReadLinks(); err == nil {
		renames := r.renamesBack(state)
		if try(r.rename(ctx, renames, state)); len(renames) > 0 {
			scrubAgain()
		}
	}

	var all []activate.Link
	for _, links := range r.wasUp {
		all = append(all, links...)
	}
	try(r.load(ctx, all))
	for _, backend := range r.backends() {
		// These files worked before, and are the last chance.
		try(r.up(ctx, backend, r.wasUp[backend], forMachine))
	}
	return append(unrestored, r.awaitEarlierState(len(linkNames(all)) > 0)...)
}

// takeDownNew takes down what the new files brought up, while they are still
// there. It returns a function that clears the same links in the kernel again.
func (r *run) takeDownNew(ctx context.Context, try func(error)) func() {
	now, err := kernel.Read()
	if try(err); err != nil {
		return func() {}
	}
	inScope := map[*kernel.Link]bool{}
	for was := range r.scope.down {
		inScope[successor(was, now)] = true
	}
	for l, links := range now.Bind(r.plan) {
		for _, k := range links {
			inScope[k] = inScope[k] || r.scope.up[l]
		}
	}
	links, files := lowestFirst(now, inScope), newFootprint(r.scope.files.new, now)
	told := make([]activate.Link, len(links))
	for i, k := range links {
		told[i] = describe(k, files[k], r.Backend)
	}
	r.down(ctx, r.Backend, told)
	scrub := func() { try(r.scrub(links, files)) }
	scrub()
	return scrub
}

func (r *run) renamesBack(now *kernel.State) []activate.Rename {
	var renames []activate.Rename
	for _, done := range r.result.Renames {
		if k := now.At(done.Link.Index); k != nil && k.Name != done.Link.Name {
			renames = append(renames, activate.Rename{Link: k, To: done.Link.Name})
		}
	}
	return renames
}

// grace is how long a back end has to restore its links before what they still
// lack is put back directly. That is what no file describes: an address that an
// administrator added, or all of it if the files were changed and never applied.
const grace = 10 * time.Second

// awaitEarlierState returns what is still missing when the time is up.
func (r *run) awaitEarlierState(backendAtWork bool) []string {
	start, limit := time.Now(), max(r.Wait, forNetwork)
	noted := notedState{r.before.State, slices.Concat(r.scope.downLinks(), r.scope.strangeVLANs())}
	for {
		waited := time.Since(start)
		now, err := kernel.Read()
		if err != nil {
			return []string{err.Error()}
		}
		gaps := noted.gaps(now)
		if len(gaps) == 0 {
			return nil
		}
		if waited >= limit {
			return lastResort(noted, gaps)
		}
		if !backendAtWork || waited >= grace {
			fill(gaps, func(g gap) bool { return !g.leased || !backendAtWork })
		}
		time.Sleep(100 * time.Millisecond)
	}
}

// lastResort also puts back what came from DHCP or a router, for the rest of
// its lifetime. The machine can then be reached, though nothing renews the lease.
func lastResort(noted notedState, gaps []gap) []string {
	var missing []string
	for _, g := range gaps {
		if g.leased {
			missing = append(missing, g.what+" did not come back from the network, and is put back without renewal")
		}
	}
	for _, g := range noted.putBack(func(gap) bool { return true }) {
		missing = append(missing, g.what)
	}
	return missing
}
