package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"netrender"
	"netrender/diag"
	"netrender/internal/apply"
	"netrender/internal/install"
	"netrender/internal/kernel"
	"netrender/internal/verify"
	"netrender/render"
)

func init() { register(applyCommand) }

type applyFlags struct {
	target  targetFlags
	install installFlags
	wait    time.Duration
}

func applyCommand(a *app) *cobra.Command {
	var flags applyFlags
	cmd := &cobra.Command{
		Use:   "apply SOURCE",
		Short: "Install a config on this machine and bring it up, or roll back",
		Long: `Takes down the links whose settings change, installs the files, renames NICs,
has the back end bring the links up, and verifies the result in the kernel. If
that fails or --wait runs out, it goes back to the earlier files, names and
addresses, and the exit status is 3. Links that do not change stay up.

It needs root. It finishes or rolls back even if the connection that started it
drops, and leaves what it printed in ` + apply.LogFile + `. Ctrl-C rolls back.`,
		Example: `  sudo netrender apply network-config
  sudo netrender apply network_data.json --wait 2m --replace --disable-cloud-init`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.apply(cmd, args[0], &flags) },
	}
	flags.target.add(cmd)
	flags.install.add(cmd)
	cmd.Flags().DurationVar(&flags.wait, "wait", time.Minute, "roll back unless the network is up within `DURATION`")
	// The flag stays, so that its use gets an explanation.
	cmd.Flags().Lookup("root").Hidden = true
	a.addFormatFlag(cmd)
	return cmd
}

func (a *app) apply(cmd *cobra.Command, source string, f *applyFlags) error {
	if f.wait <= 0 {
		return usagef("--wait must be more than zero")
	}
	if root := f.target.Root; root != "" && root != "/" {
		return usagef("apply changes the running machine, so --root can only be /\nTo install into %s, use render --write", root)
	}
	if _, err := kernel.ReadLinks(); err != nil {
		return err
	}
	if os.Geteuid() != 0 {
		return errors.New("apply needs root; to see what it would change, use render --diff")
	}
	if !apply.IsWorker() {
		status, err := apply.Detach()
		if err == nil && status != exitDone {
			return exit(status)
		}
		return err
	}

	worker, err := apply.StartWorker(cmd.Context(), a.stdout, a.stderr)
	if err != nil {
		return err
	}
	defer worker.Close()
	a.stdout, a.stderr = worker.Stdout, worker.Stderr
	// Say why it failed while the log is still open.
	failed, _ := errors.AsType[*exitError](classify(a.applySource(cmd, source, f)))
	if failed == nil {
		return nil
	}
	if failed.err != nil {
		a.printFailure(failed.err)
	}
	return exit(failed.code)
}

func (a *app) applySource(cmd *cobra.Command, source string, f *applyFlags) error {
	r, err := a.renderSource(cmd, source, &renderFlags{target: f.target, install: f.install, write: true})
	if err != nil {
		return err
	}
	t, problems := r.target, r.problems
	if r.disabled {
		a.printDiagnostics(problems)
		return a.printApplied("", &apply.Result{Outcome: apply.Unchanged}, problems)
	}

	result, err := apply.Run(apply.CatchInterrupts(cmd.Context()), apply.Job{
		Config: r.config, Backend: t.Backend, Options: t.Options, Files: r.files, Lost: r.problems, Wait: f.wait,
		Install: install.Options{
			Backend: t.Backend, Dialect: t.Options.Dialect, NICs: t.Options.NICs,
			DisableCloudInit: f.install.DisableCloudInit, Replace: f.install.Replace,
		},
		Review: func(more diag.List) error {
			problems.Add(more...)
			return a.checkDiagnostics(problems, f.install.Strict)
		},
		Logf: func(format string, args ...any) { a.printLines(fmt.Sprintf(format, args...)) },
	})
	if refusal, refused := errors.AsType[*apply.Refusal](err); refused {
		return &exitError{exitCannot, refusal.Problems.Err()}
	} else if err != nil {
		return err
	}
	return a.printApplied(t.Backend, result, problems)
}

// printLines writes text that may quote a command's output to stderr.
func (a *app) printLines(text string) {
	for line := range strings.Lines(text) {
		fmt.Fprintln(a.stderr, printable(strings.TrimSuffix(line, "\n")))
	}
}

func (a *app) printApplied(backend render.Backend, r *apply.Result, problems diag.List) error {
	report := r.Report
	if report == nil {
		report = &verify.Report{}
	}
	notes := slices.DeleteFunc(slices.Clone(report.Notes), func(d diag.Diagnostic) bool { return d.Setting != "" })
	a.printDiagnostics(slices.Concat(notes, verify.Diagnostics(report.Mismatches).Sorted()))
	if r.Failure != nil {
		a.printLines("netrender: " + r.Failure.Error())
	}
	for _, missing := range r.Unrestored {
		a.printLines("not restored: " + missing)
	}

	var err error
	if a.json {
		err = a.printJSON(newApplyDocument(backend, r, report, slices.Concat(problems, notes)))
	} else {
		a.printApplyOutcome(backend, r, report)
	}
	if r.Failure != nil {
		return exit(exitCannot)
	}
	return err
}

func (a *app) printApplyOutcome(backend render.Backend, r *apply.Result, report *verify.Report) {
	s := styleFor(a.stdout)
	switch r.Outcome {
	case apply.Unchanged:
		fmt.Fprintln(a.stdout, "nothing to change")
	case apply.Applied:
		changes := make([]netrender.Change, len(r.Changes))
		for i, c := range r.Changes {
			changes[i] = netrender.Change{Path: c.Path, Action: netrender.Action(c.Action)}
		}
		a.printChanges(changes)
		fmt.Fprintf(a.stdout, "%s through %s: %s changed, %s verified\n", s.green("applied"), backend, count(len(r.Links), "link"), count(report.Checked, "setting"))
	case apply.RolledBack:
		fmt.Fprintf(a.stdout, "%s: the files and the network are as they were\n", s.red("rolled back"))
	case apply.RollbackFailed:
		fmt.Fprintf(a.stdout, "%s: %s could not be restored\n", s.red("rolled back in part"), count(len(r.Unrestored), "thing"))
	}
}

type applyDocument struct {
	FormatVersion int               `json:"format_version"`
	Outcome       apply.Outcome     `json:"outcome"`
	Error         string            `json:"error,omitempty"`
	Backend       render.Backend    `json:"backend,omitempty"`
	Changes       []fileChange      `json:"changes"`
	Links         []string          `json:"links"`
	Renames       []appliedRename   `json:"renames"`
	Mismatches    []verify.Mismatch `json:"mismatches"`
	Unrestored    []string          `json:"unrestored"`
	Diagnostics   diag.List         `json:"diagnostics"`
}

type appliedRename struct {
	From string `json:"from"`
	To   string `json:"to"`
}

func newApplyDocument(backend render.Backend, r *apply.Result, report *verify.Report, problems diag.List) applyDocument {
	doc := applyDocument{
		FormatVersion: formatVersion, Outcome: r.Outcome, Backend: backend, Changes: []fileChange{}, Links: orEmpty(r.Links),
		Renames: []appliedRename{}, Mismatches: orEmpty(report.Mismatches), Unrestored: orEmpty(r.Unrestored), Diagnostics: orEmpty(problems.Sorted()),
	}
	if r.Failure != nil {
		doc.Error = r.Failure.Error()
	}
	for _, c := range r.Changes {
		doc.Changes = append(doc.Changes, fileChange{Path: c.Path, Action: netrender.Action(c.Action)})
	}
	for _, rename := range r.Renames {
		doc.Renames = append(doc.Renames, appliedRename{rename.Link.Name, rename.To})
	}
	return doc
}
