// Package boot sets up a machine's network files early in its boot, before any
// back end has started. It does the network's part of cloud-init's local stage.
package boot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"netrender/diag"
	"netrender/internal/boot/state"
	"netrender/internal/install"
	"netrender/internal/rootfs"
	"netrender/internal/source"
)

// Options describe a boot.
type Options struct {
	// Root holds the files, drives, DMI and kernel command line. The NICs are
	// always those of the caller's network namespace.
	Root string
	// Timeout bounds the whole run.
	Timeout time.Duration
	// Wait is how long to wait, once udev is idle, for a drive, a NIC or a
	// carrier that is not there.
	Wait time.Duration
}

// A Report tells what a boot did.
type Report struct {
	*state.Boot
	// Diagnostics are those of the record, with the lines that they point to.
	Diagnostics diag.List
}

// A run is one boot.
type run struct {
	Options
	// ctx ends on a signal. The deadlines are derived from it.
	ctx     context.Context
	root    *rootfs.Root
	machine *source.Machine
	// host reads this namespace's NICs, whatever the root is.
	host  *source.Machine
	saved *state.State
	log   *recorder
	// leased names the first NIC that got a lease.
	leased string
}

// Run sets up the network's files and records what it did. If a config cannot be
// had or used, it returns why, but only after it has seen to it that the
// machine has some files. The Report is nil if it could not even start.
//
// Once ctx ends, it undoes what it did to the kernel and installs nothing more.
func Run(ctx context.Context, opts Options) (*Report, error) {
	r := &run{Options: opts, ctx: ctx, log: newRecorder()}
	var err error
	if r.root, err = rootfs.Open(opts.Root); err != nil {
		return nil, err
	}
	defer r.root.Close() //nolint:errcheck // every file is closed by now
	host, err := rootfs.Open("/")
	if err != nil {
		return nil, err
	}
	defer host.Close() //nolint:errcheck // only read
	done := r.log.step("settings")
	r.machine, r.host = source.NewMachine(r.root), &source.Machine{Root: host}
	r.machine.WithoutCloudInit = true
	done("")

	off := r.machine.Config.BootOff(r.root)
	r.saved, err = state.Load(r.root)
	switch {
	case errors.Is(err, state.ErrDamaged):
		r.log.add(diag.Warnf(diag.Pos{}, "%v", err).Advise("it is replaced, and the instance counts as new"))
		r.saved, err = &state.State{}, nil
	case err != nil && off == "":
		return nil, err
	}
	if off != "" {
		r.log.conclude(state.Disabled, off)
	} else {
		err = r.boot()
	}
	if r.saved == nil {
		// The state is not ours to replace.
		return r.log.finish(nil), nil
	}
	report := r.log.finish(err)
	r.saved.LastBoot = report.Boot
	return report, errors.Join(err, r.saved.Save(r.root))
}

func (r *run) boot() error {
	found, err := r.find()
	if err == nil && found.Winner.Outcome == source.Pending && !r.isDone(found) {
		found, err = r.fetch(found)
	}
	if r.ctx.Err() != nil {
		return r.stopped()
	}
	id := r.instanceID(found)
	r.log.add(found.Diagnostics...)
	r.log.found(found, id, r.isNew(id))

	switch {
	case found.Winner.Outcome == source.Disabled:
		r.log.conclude(state.Disabled, found.Winner.Detail)
		return nil
	case r.isDone(found):
		return r.repeat()
	case err != nil:
		return r.fallBack(found, err)
	case found.Document == nil || found.Winner.Kind == source.Fallback:
		return r.fallBack(found, nil)
	}
	if err = r.setUp(found); IsBadInput(err) {
		return r.fallBack(found, err)
	}
	return err
}

func (r *run) stopped() error {
	return fmt.Errorf("stopped before anything was installed: %w", context.Cause(r.ctx))
}

// instanceID returns the ID as far as it is known, or "". Nova puts it in DMI, so
// that it is known without a request, and even after the config drive has gone.
func (r *run) instanceID(found *source.Result) string {
	if found.InstanceID != "" {
		return found.InstanceID
	}
	uuid := r.machine.DMI("system-uuid")
	if known := r.saved.Instance; known != nil && uuid != "" && strings.EqualFold(uuid, known.ID) {
		return known.ID
	}
	// The service is not asked for the ID alone when another source has won.
	if found.Remote != nil && found.Remote.Kind == source.OpenStack && found.Winner.Outcome != source.Pending {
		return strings.ToLower(uuid)
	}
	return ""
}

// isNew reports whether id is known to differ from that of the last set-up.
func (r *run) isNew(id string) bool {
	return r.saved.Instance == nil || (id != "" && id != r.saved.Instance.ID)
}

// isDone reports whether an earlier boot has set up this instance, and the
// system config is content with that.
func (r *run) isDone(found *source.Result) bool {
	c := r.machine.Config
	if r.saved.Instance == nil || slices.Contains(c.UpdateWhen.Value, "boot") || slices.Contains(c.UpdateWhen.Value, "boot-legacy") {
		return false
	}
	id := r.instanceID(found)
	return c.ManualCacheClean.Value || (id != "" && !r.isNew(id))
}

// repeat is a later boot of the same instance.
func (r *run) repeat() error {
	known := r.saved.Instance
	r.log.same(known)
	if err := r.repair(); err != nil {
		return err
	}
	r.repeatRenames()
	if manifest, err := install.ReadManifest(r.root); err == nil {
		for _, f := range manifest.Files {
			if f.State == install.Installed {
				r.log.file("/"+f.Path, string(install.Unchanged))
			}
		}
	}
	r.log.conclude(state.Unchanged, "an earlier boot has set up this instance")
	return nil
}

// A badInput is a config that is there but of no use.
type badInput struct{ error }

// IsBadInput reports whether Run's error is the fault of a config or a seed,
// rather than of the machine or the network.
func IsBadInput(err error) bool {
	fromSource, ok := errors.AsType[*source.Error](err)
	return (ok && !fromSource.Unreachable) || errors.As(err, new(badInput))
}

// location returns the file, drive or URL that a search has ended at.
func location(found *source.Result) string {
	switch {
	case found.Document != nil && found.Winner.Kind != source.Fallback:
		return found.Document.Name
	case found.Remote != nil:
		return cmp.Or(found.Seed, found.Remote.String())
	}
	return found.Seed
}
