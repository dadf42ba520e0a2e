package lab

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"netrender"
	"netrender/diag"
	"netrender/internal/lab/expect"
	"netrender/internal/lab/guest"
	"netrender/internal/lab/scenario"
	"netrender/internal/peer"
	"netrender/model"
	"netrender/render"
)

// RunOptions choose the cells of a run.
type RunOptions struct {
	Scenarios []*scenario.Scenario
	Backends  []guest.Backend
	// With, unless empty, makes the files in netrender's place.
	With peer.Command
	// Edit, unless nil, may change a cell's files before the guest gets them.
	Edit func(guest.Backend, []render.File)
	// Finished, unless nil, is called for each cell as it ends, one at a time.
	Finished func(Cell)
}

// Run tries each scenario on each back end, and returns the cells in that
// order. A cell that fails is no error.
func (l *Lab) Run(ctx context.Context, opts RunOptions) ([]Cell, error) {
	cells := make([]Cell, len(opts.Scenarios)*len(opts.Backends))
	var finishing sync.Mutex
	err := l.each(ctx, len(cells), func(ctx context.Context, i int) error {
		s, backend := opts.Scenarios[i/len(opts.Backends)], opts.Backends[i%len(opts.Backends)]
		run := newCellRun(opts, s, backend)
		started := time.Now()
		if err := run.do(ctx, l); err != nil {
			return fmt.Errorf("%s on %s: %w", s.Name, backend, err)
		}
		run.cell.Seconds = time.Since(started).Round(time.Millisecond).Seconds()
		cells[i] = run.cell
		finishing.Lock()
		defer finishing.Unlock()
		if opts.Finished != nil {
			opts.Finished(run.cell)
		}
		return nil
	})
	return cells, err
}

// A cellRun is one scenario on one back end, under way.
type cellRun struct {
	opts     RunOptions
	scenario *scenario.Scenario
	trial
	guest *guest.Guest
	cell  Cell
}

func newCellRun(opts RunOptions, s *scenario.Scenario, backend guest.Backend) *cellRun {
	return &cellRun{opts: opts, scenario: s, cell: Cell{Scenario: s.Name, Backend: backend}, trial: trial{
		backend: backend, nics: s.NICs, upstream: s.Upstream, noResolvconf: s.NoResolvconf,
		input: guest.File{Path: s.InputName, Data: s.Input},
	}}
}

func (r *cellRun) do(ctx context.Context, l *Lab) (err error) {
	if err := r.makeFiles(ctx); err != nil || r.cell.Status == Fail {
		return err
	}
	if r.opts.Edit != nil {
		r.opts.Edit(r.backend, r.files)
	}
	files, apply := r.files, r.scenario.Apply && r.opts.With == ""
	if apply {
		r.files = nil
	}
	if r.guest, err = l.start(ctx, r.backend); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.guest.Close()) }()
	if err := r.boot(ctx, r.guest); err != nil {
		return err
	}
	if apply {
		if err := r.apply(ctx); err != nil {
			return err
		}
	}
	if err := r.checkStages(ctx); err != nil || r.cell.Status != Fail {
		return err
	}
	r.cell.Files = map[string]string{}
	for _, file := range files {
		r.cell.Files[file.Path] = string(file.Data)
	}
	r.cell.Log, err = r.guest.BackendLog(ctx)
	return err
}

// makeFiles renders the input, or fails the cell.
func (r *cellRun) makeFiles(ctx context.Context) error {
	if r.scenario.KnownNICs {
		r.known = knownNICs(r.nics)
	}
	cfg, problems := netrender.Parse(r.input.Path, r.input.Data, netrender.ParseOptions{NICs: r.known})
	if r.opts.With != "" {
		return r.convert(ctx, cfg)
	}
	if !problems.HasErrors() {
		more, err := r.render(cfg)
		if err != nil {
			return err
		}
		problems.Add(more...)
	}
	r.cell.Diagnostics = problems.Sorted()
	if err := problems.Err(); err != nil {
		r.cell.fail("the input is refused: " + err.Error())
	}
	return nil
}

// convert has the other implementation make the files. As cloud-init does at
// each boot, the lab then gives each NIC the name that the files call it by.
func (r *cellRun) convert(ctx context.Context, cfg *model.Config) error {
	result, err := r.opts.With.Convert(ctx, peer.Job{
		Name: r.input.Path, Data: r.input.Data, Distro: r.backend.Distro(), Backend: r.backend.Renderer(), NICs: r.known,
	})
	if err != nil {
		return err
	}
	if result.Status != 0 {
		r.cell.fail(fmt.Sprintf("the command exits with status %d: %s", result.Status, result.Reason()))
	}
	r.files = result.Files
	for _, link := range cfg.Links {
		if name := link.Name.Or(link.ID); link.Match.MAC.Set && model.CheckName(name) == nil {
			r.renames = append(r.renames, model.NIC{Name: name, MAC: link.Match.MAC.Value})
		}
	}
	return nil
}

// knownNICs returns the NICs by the names that they have before any rename.
func knownNICs(nics []guest.NIC) []model.NIC {
	known := make([]model.NIC, len(nics))
	for n, nic := range nics {
		// The scenario has been checked.
		known[n].MAC, _ = model.ParseMAC(nic.MAC)
		if known[n].Name = nic.Name; nic.Name == "" {
			known[n].Name = guest.KernelName(n)
		}
	}
	return known
}

func (r *cellRun) apply(ctx context.Context) error {
	if err := r.guest.AwaitBackend(ctx); err != nil {
		return err
	}
	result, err := r.guest.Run(ctx, r.netrender("apply --wait 2m"))
	if err == nil && result.Status != 0 {
		r.cell.fail("apply fails: " + result.Err().Error())
	}
	return err
}

func (r *cellRun) checkStages(ctx context.Context) error {
	for i, stage := range r.scenario.Stages {
		if r.cell.Status == Fail {
			return nil
		}
		if err := r.act(ctx, stage); err != nil {
			return err
		}
		mismatches, err := r.settle(ctx, stage, i == 0)
		if err != nil {
			return err
		}
		r.cell.judge(mismatches, r.excuses)
		if i == 0 {
			if err := r.crossCheck(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *cellRun) act(ctx context.Context, stage expect.Stage) error {
	if stage.Start != "" {
		return r.guest.StartLink(ctx, stage.Start)
	}
	for _, n := range stage.Cut {
		if err := r.guest.SetCarrier(ctx, n, false); err != nil {
			return err
		}
	}
	return nil
}

// settle waits for a stage's state, and returns what is wrong in the end. Only
// the first stage describes the whole state.
func (r *cellRun) settle(ctx context.Context, stage expect.Stage, whole bool) ([]expect.Mismatch, error) {
	var mismatches []expect.Mismatch
	judge := func(sample guest.Sample) (ok bool, seen string, err error) {
		mismatches, err = r.observe(ctx, sample, stage.Checks, whole)
		return r.onlyLimits(mismatches), fmt.Sprint(mismatches), err
	}
	done, err := await(ctx, r.guest, expect.StateScript, judge)
	if err == nil && whole && done && r.scenario.Hold > 0 && r.onlyLimits(mismatches) {
		time.Sleep(r.scenario.Hold)
		done, err = await(ctx, r.guest, expect.StateScript, judge)
	}
	if !done && whole {
		mismatches = append(mismatches, expect.Mismatch{Want: "the back end to finish", Found: "it still at work, which holds up a boot"})
	}
	return mismatches, err
}

func (r *cellRun) observe(ctx context.Context, sample guest.Sample, checks []expect.Check, whole bool) ([]expect.Mismatch, error) {
	macs := make([]string, len(r.nics))
	for n, nic := range r.nics {
		macs[n] = nic.MAC
	}
	state, err := expect.ReadState(sample.Stdout, macs)
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, sample.Stderr)
	}
	mismatches := state.Compare(checks)
	if whole {
		mismatches = append(mismatches, state.Strays(checks)...)
	}
	// A ping is slow to fail, so it is tried only when it ought to work.
	script := expect.ProbeScript(checks)
	if script == "" || !r.onlyLimits(mismatches) || (whole && !sample.Done) {
		return mismatches, nil
	}
	result, err := r.guest.Run(ctx, script)
	if err != nil {
		return nil, err
	}
	failed, err := expect.ReadProbes(result.Stdout, checks)
	return append(mismatches, failed...), err
}

// onlyLimits reports whether there is nothing more to wait for.
func (r *cellRun) onlyLimits(mismatches []expect.Mismatch) bool {
	return !slices.ContainsFunc(mismatches, func(m expect.Mismatch) bool { return m.Limits[string(r.backend)] == "" })
}

// excuses reports whether the loss of a setting was owned up to. Another
// implementation is not asked to: its warnings have no form that the lab knows.
func (r *cellRun) excuses(setting string) bool {
	return r.opts.With != "" || slices.ContainsFunc(r.cell.Diagnostics, func(d diag.Diagnostic) bool {
		return d.Severity == diag.Warning && d.Setting == setting
	})
}

// crossCheck asks "netrender verify", which must not find fault where the lab
// finds none. It has no say in another implementation's score.
func (r *cellRun) crossCheck(ctx context.Context) error {
	result, err := r.guest.Run(ctx, r.netrender("verify"))
	if err != nil {
		return err
	}
	r.cell.Verified = result.Status == 0
	if r.opts.With == "" && r.cell.Status == Pass && !r.cell.Verified {
		r.cell.fail("verify disagrees with the lab:\n" + strings.TrimSpace(result.Stdout+result.Stderr))
	}
	return nil
}
