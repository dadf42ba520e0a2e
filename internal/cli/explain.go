package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"netrender/internal/explain"
	"netrender/internal/source"
)

func init() { register(explainCommand) }

type explainFlags struct {
	target targetFlags
	all    bool
}

func explainCommand(a *app) *cobra.Command {
	var f explainFlags
	cmd := &cobra.Command{
		Use:   "explain [SOURCE]",
		Short: "Show which config wins, what it says, and which files it gives",
		Long: `Tells which source wins and why each other does not, the instance ID, the links,
the choice of back end, the files, what would be lost, and what cloud-init 26.2
would reject or drop. Nothing is written.

SOURCE is a file, "-", a NoCloud seed or a config drive (as a folder, an image
or a block device), an http(s) URL, or an image's root. Without it, --root or
this machine is searched in cloud-init's order, and no metadata service is
contacted. A root that is the SOURCE is also the one that is probed, unless
--root or --distro is given.`,
		Example: `  netrender explain
  netrender explain seed.iso --distro rhel:9
  netrender explain /mnt/image --format json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.explain(cmd, args, &f) },
	}
	f.target.add(cmd)
	cmd.Flags().BoolVar(&f.all, "all", false, "do not cut long lists short")
	a.addFormatFlag(cmd)
	return cmd
}

func (a *app) explain(cmd *cobra.Command, args []string, f *explainFlags) error {
	var found *source.Result
	var err error
	if len(args) == 0 {
		found, err = source.ReadRoot(cmp.Or(f.target.Root, "/"), f.target.NICs)
	} else {
		found, err = source.Read(cmd.Context(), args[0], source.Options{Stdin: a.stdin, NICs: f.target.NICs})
	}
	// A root's verdicts are worth seeing even if the search failed.
	if err != nil && found.Root == "" {
		return sourceFailure(found.Diagnostics, err)
	}
	if f.target.Root == "" && f.target.Distro == "" {
		f.target.Root = found.Root
	}
	t, probeErr := f.target.probe(false)
	if t == nil {
		return probeErr
	}
	report := explain.New(found, t)
	switch {
	case err != nil:
		err = sourceFailure(nil, err)
	case report.Errors() != nil:
		err = report.Errors()
	case probeErr != nil && len(report.Links) > 0:
		err = fmt.Errorf("%s has no network back end; to render for another system, pass --distro, --renderer or --root", t.Root)
	}
	return errors.Join(err, a.printExplanation(report, f.all, err))
}

func (a *app) printExplanation(report *explain.Report, all bool, failure error) error {
	if !a.json {
		s := styleFor(a.stdout)
		_, err := fmt.Fprint(a.stdout, report.Text(explain.Style{Bold: s.bold, Dim: s.dim, Good: s.green, Warn: s.yellow, Bad: s.red, Clean: printable}, all))
		return err
	}
	document := struct {
		FormatVersion int    `json:"format_version"`
		Error         string `json:"error,omitempty"`
		*explain.Report
	}{FormatVersion: formatVersion, Report: report}
	if failure != nil {
		document.Error = failure.Error()
	}
	return a.printJSON(document)
}
