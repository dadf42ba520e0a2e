package boot

import (
	"errors"
	"fmt"
	"slices"

	"netrender"
	"netrender/diag"
	"netrender/internal/boot/lease"
	"netrender/internal/boot/state"
	"netrender/internal/claims"
	"netrender/internal/kernel"
	"netrender/internal/source"
	"netrender/internal/target"
	"netrender/render"
)

// fallBack sees to it that a machine with no usable config has a network. cause
// is nil if there simply is no config; otherwise the next boot tries again.
func (r *run) fallBack(found *source.Result, cause error) error {
	why := "there is no usable config"
	if cause == nil {
		why = "no source has a network config"
	}
	// The datasource has answered, and its answer is that it has no config.
	answered := cause == nil && found.Datasource != "" && r.log.boot.InstanceID != ""
	// Then the files that a boot wrote for another instance are not this one's.
	outdated := answered && r.saved.Instance != nil && r.log.boot.NewInstance

	if err := r.repair(); err != nil {
		return errors.Join(cause, err)
	}
	// Which files count, and which NIC is best, is known only when all NICs are there.
	r.await(0, linkPoll, func() bool { return !r.udevIsBusy() })
	if !outdated {
		r.repeatRenames()
		if kept, err := r.keep(); err != nil {
			return errors.Join(cause, err)
		} else if kept {
			r.log.conclude(state.Kept, why+", so the existing files stay")
			if answered && r.saved.Instance == nil {
				r.saved.Instance = r.log.instance(nil)
			}
			return cause
		}
	}

	nic, exists := r.fallbackNIC()
	if !exists {
		r.log.add(diag.Warnf(diag.Pos{}, "this machine has no NIC that could take DHCP"))
		r.log.conclude(state.Kept, why+", and no NIC for the fallback")
		return cause
	}
	renames, err := r.write(nic.Document().Parse(nil).Config)
	if err != nil {
		return errors.Join(cause, err)
	}
	r.log.conclude(state.Fallback, fmt.Sprintf("%s, so %s gets DHCP", why, nic.Name))
	// The files of the last instance are gone, so even that one would be new.
	if r.saved.Instance = nil; answered {
		r.saved.Instance = r.log.instance(renames)
	}
	return cause
}

// keep reports whether a back end will start one of this machine's NICs from the
// files that are there, and records them. A file for a NIC that is gone, as in a
// clone of another machine's disk, does not count.
func (r *run) keep() (bool, error) {
	links, err := kernel.ReadLinks()
	if err != nil {
		return false, err
	}
	// Even without a back end to write for, the probe knows the dialect.
	t, err := netrender.Probe(netrender.ProbeOptions{Root: r.Root})
	if t == nil {
		return false, err
	}
	kept := false
	for _, backend := range render.Backends() {
		if backend != t.Backend && target.Examine(r.root, backend, t.Options.Dialect).Verdict != target.Enabled {
			continue
		}
		for _, file := range claims.Configuring(r.root, backend, links.NICs()) {
			kept, r.log.boot.Backend = true, backend
			r.log.file(file, "kept")
		}
	}
	return kept, nil
}

// fallbackNIC returns the NIC that got a lease, or else the best that has carrier.
func (r *run) fallbackNIC() (nic source.Candidate, exists bool) {
	done := r.log.step("fallback")
	r.await(r.Wait, linkPoll, func() bool { return len(r.namedNICs()) > 0 })
	nics := r.host.FallbackNICs()
	if i := slices.IndexFunc(nics, func(c source.Candidate) bool { return c.Name == r.leased }); i >= 0 {
		nics = nics[i:]
	} else if len(nics) > 1 {
		nics = r.byCarrier(nics[0].Name)
	}
	if len(nics) == 0 {
		return nic, false
	}
	done(nics[0].Name)
	return nics[0], true
}

// byCarrier sets the NICs up for as long as it takes to see which have carrier. It
// waits only for the favourite, which wins if it has.
func (r *run) byCarrier(favourite string) (nics []source.Candidate) {
	links := &lease.Links{Candidates: r.namedNICs}
	defer func() { r.log.warn(links.Restore()) }()
	_, err := links.Raise()
	r.log.warn(err)
	r.await(r.Wait, linkPoll, func() bool {
		nics = r.host.FallbackNICs()
		return slices.ContainsFunc(nics, func(c source.Candidate) bool { return c.Name == favourite && c.Carrier })
	})
	return nics
}
