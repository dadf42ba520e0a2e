// Package apply installs a config on the running machine and brings it up, or
// else puts the machine back as it was.
package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"netrender/diag"
	"netrender/internal/activate"
	"netrender/internal/install"
	"netrender/internal/kernel"
	"netrender/internal/plan"
	"netrender/internal/verify"
	"netrender/model"
	"netrender/render"
)

// A Job is a valid config with its files, rendered for this machine.
type Job struct {
	Config  *model.Config
	Backend render.Backend
	Options render.Options
	Files   []render.File
	// Lost holds the renderer's diagnostics. What they report lost is not expected.
	Lost    diag.List
	Install install.Options
	// Wait is how long the network has to come up, and again to come back.
	Wait time.Duration

	// Review is given the install's warnings before anything changes, and may refuse.
	Review func(diag.List) error
	// Logf is told of each step.
	Logf func(format string, args ...any)

	// Root holds the files, and Driver returns what runs a back end. Only tests
	// set them: the defaults are this machine's.
	Root   string
	Driver func(render.Backend) (activate.Backend, error)
}

// An Outcome is how an apply ended.
type Outcome string

// The outcomes.
const (
	// Unchanged means that the files and the kernel were already right.
	Unchanged Outcome = "unchanged"
	Applied   Outcome = "applied"
	// RolledBack means that the config failed, and the machine is as it was.
	RolledBack Outcome = "rolled-back"
	// RollbackFailed means that some of the earlier state is still missing.
	RollbackFailed Outcome = "rollback-failed"
)

// A Result tells what an apply did.
type Result struct {
	Outcome Outcome
	Changes []install.Change
	// Links are the names of those that were taken down or brought up.
	Links   []string
	Renames []activate.Rename
	// Report is the last comparison with the config, if it came to one.
	Report *verify.Report
	// Failure is why there was a rollback, and Unrestored what that left undone.
	Failure    error
	Unrestored []string
}

// A Refusal is a reason, found before anything changed, why the config cannot
// work on this machine.
type Refusal struct{ Problems diag.List }

func (*Refusal) Error() string {
	return "nothing was changed, because the config does not fit this machine"
}

// A run is one apply.
type run struct {
	Job
	plan    *plan.Plan
	install *install.Plan
	drivers map[render.Backend]activate.Backend
	// before is the machine as it was found.
	before *verify.Snapshot
	scope  *scope
	// wasUp holds what each back end needs to restore its links.
	wasUp  map[render.Backend][]activate.Link
	result Result
}

// Run applies a job. With an error, nothing has changed. Once links are going
// down, the end of ctx brings about a rollback, which nothing interrupts.
func Run(ctx context.Context, job Job) (*Result, error) {
	r := &run{Job: job, plan: plan.New(job.Config, job.Options.NICs), wasUp: map[render.Backend][]activate.Link{}}
	if r.Root == "" {
		r.Root = "/"
	}
	session, err := install.Begin(r.Root)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	if err := r.prepare(ctx, session); err != nil {
		return nil, err
	}
	if !r.install.Changed() && r.scope.empty() {
		// The manifest may still be news, where cloud-init wrote the same files.
		r.result.Outcome = Unchanged
		return &r.result, r.install.Commit()
	}
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}

	r.result.Outcome, r.result.Links = Applied, r.scope.names()
	if r.result.Failure = r.forward(ctx); r.result.Failure != nil {
		r.Logf("rolling back")
		r.result.Outcome = RolledBack
		if r.result.Unrestored = r.back(context.WithoutCancel(ctx)); len(r.result.Unrestored) > 0 {
			r.result.Outcome = RollbackFailed
		}
	}
	return &r.result, nil
}

// prepare works out all that is to be done, and changes nothing.
func (r *run) prepare(ctx context.Context, session *install.Session) (err error) {
	if r.install, err = session.Plan(r.Files, r.Install); err != nil {
		return err
	}
	if err := r.Review(r.install.Diagnostics); err != nil {
		return err
	}
	r.result.Changes = r.install.Changes
	if r.before, err = verify.Read(ctx); err != nil {
		return err
	}
	files := compareFiles(r.install.Changes)
	if err := r.findDrivers(files); err != nil {
		return err
	}

	renames, problems := activate.Renames(r.plan, r.Files, r.before.State)
	problems.Add(activate.AbsentNICs(r.plan, r.before.State, diag.Error)...)
	r.result.Report = verify.Compare(r.plan, r.before, r.verifyOptions())
	r.scope = newScope(r.plan, r.before.State, files)
	r.scope.addMismatches(r.result.Report.Mismatches)
	problems.Add(r.scope.addRenames(renames)...)
	// A bond, bridge or VLAN of the old files gives up its name by being deleted.
	r.result.Renames = slices.DeleteFunc(renames, func(rename activate.Rename) bool { return !isFixed(rename.Link) })
	if problems.HasErrors() {
		return &Refusal{problems}
	}
	return nil
}

// findDrivers finds the chosen back end, and any other that the old files are for.
func (r *run) findDrivers(files fileChanges) error {
	find := r.Driver
	if find == nil {
		opts := activate.Options{Dialect: r.Options.Dialect, NetworkScripts: r.Options.NetworkScripts, NetplanOnly: netplanOnly(r.Config)}
		find = func(name render.Backend) (activate.Backend, error) {
			driver, err := activate.For(name, opts, activate.Run)
			if err != nil {
				return nil, err
			}
			return driver, activate.Check(driver)
		}
	}
	driver, err := find(r.Backend)
	if err != nil {
		return fmt.Errorf("this machine cannot bring up %s's files: %w", r.Backend, err)
	}
	r.drivers = map[render.Backend]activate.Backend{r.Backend: driver}
	seen := map[render.Backend]bool{"": true, r.Backend: true}
	for _, c := range files.old {
		if seen[c.Backend] {
			continue
		}
		seen[c.Backend] = true
		// One that is not installed has brought nothing up.
		if other, err := find(c.Backend); err == nil && (!activate.UsesProfiles(other) || !activate.UsesProfiles(driver)) {
			r.drivers[c.Backend] = other
		}
	}
	return nil
}

func netplanOnly(cfg *model.Config) bool {
	// The choice of daemon shows in what netplan generates.
	exotic := func(nodes []model.Node) bool {
		return slices.ContainsFunc(nodes, func(n model.Node) bool { return n.Key != "renderer" })
	}
	return exotic(cfg.Netplan) || slices.ContainsFunc(cfg.Links, func(l *model.Link) bool {
		return l.Kind == model.KindNetplan || exotic(l.Netplan)
	})
}

// backends returns the back ends in use, the chosen one last.
func (r *run) backends() []render.Backend {
	others := slices.DeleteFunc(render.Backends(), func(b render.Backend) bool { return b == r.Backend || r.drivers[b] == nil })
	return append(others, r.Backend)
}

func (r *run) verifyOptions() verify.Options {
	opts := verify.Options{Lost: r.Lost, Before: r.before.State}
	if activate.UsesProfiles(r.drivers[r.Backend]) {
		opts.Profiles = map[string]bool{}
		for _, f := range r.Files {
			opts.Profiles["/"+f.Path] = true
		}
	}
	return opts
}

// The time that a back end's commands have, however short the wait. ifup may be
// waiting for a lease that never comes. The others hang only if something is
// broken, but can be slow on a busy machine.
const (
	forNetwork = 30 * time.Second
	forMachine = 3 * time.Minute
)

// patience bounds one step, so that a command that hangs cannot prevent the rollback.
func (r *run) patience(ctx context.Context, least time.Duration) (context.Context, context.CancelFunc) {
	limit := max(r.Wait, least)
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("it did not finish within %s", limit))
}

// forward makes the change, and returns why it has to be undone.
func (r *run) forward(ctx context.Context) error {
	r.result.Report = nil
	if err := r.takeDownOld(ctx); err != nil {
		return err
	}
	if r.install.Changed() {
		r.Logf("installing the files for %s", r.Backend)
	}
	if err := r.install.Commit(); err != nil {
		return err
	}
	if err := r.rename(ctx, r.result.Renames, r.before.State); err != nil {
		return err
	}
	links, err := r.loadNew(ctx)
	if err != nil {
		return err
	}
	start, wait, least := time.Now(), r.Wait, forMachine
	if activate.Waits(r.drivers[r.Backend]) {
		least = forNetwork
	}
	if err := r.up(ctx, r.Backend, links, least); ctx.Err() != nil {
		return context.Cause(ctx)
	} else if err != nil {
		// Look once, since what is missing may say more than the command did.
		return errors.Join(err, r.compare(ctx, 0))
	}
	if least == forNetwork {
		wait -= time.Since(start)
	}
	switch err := r.compare(ctx, wait); {
	case err != nil:
		return err
	case r.result.Report.OK():
		return r.restoreBystanders()
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return fmt.Errorf("the network did not come up as the config states within %s", r.Wait)
}

// compare waits for the kernel to have the config, and nothing of the old one.
func (r *run) compare(ctx context.Context, wait time.Duration) (err error) {
	leftovers, opts := r.newLeftovers(), r.verifyOptions()
	r.result.Report, err = verify.Wait(ctx, wait, func(s *verify.Snapshot) *verify.Report {
		report := verify.Compare(r.plan, s, opts)
		report.Mismatches = append(report.Mismatches, leftovers.find(s)...)
		return report
	})
	return err
}

func (r *run) rename(ctx context.Context, renames []activate.Rename, state *kernel.State) error {
	ctx, cancel := r.patience(ctx, forMachine)
	defer cancel()
	// A rename is an event for udev, which should meet it with the new rules. It
	// notices them by itself within seconds, so its failing here is no matter.
	_ = activate.ReloadUdev(ctx, activate.Run)
	if len(renames) == 0 {
		return nil
	}
	r.Logf("renaming %s", join(renames))
	err := activate.RenameAll(renames, state)
	_ = activate.Settle(ctx, activate.Run)
	return err
}

// join lists the first few values for the log.
func join[T any](values []T) string {
	const most = 12
	var texts []string
	for _, value := range values[:min(len(values), most)] {
		texts = append(texts, fmt.Sprint(value))
	}
	if len(values) > most {
		texts = append(texts, fmt.Sprintf("and %d more", len(values)-most))
	}
	return strings.Join(texts, ", ")
}
