package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"netrender"
	"netrender/diag"
	"netrender/internal/target"
	"netrender/model"
	"netrender/render"
)

func init() { register(validateCommand) }

type validateFlags struct {
	distros []string
	nics    []model.NIC
	strict  bool
}

func validateCommand(a *app) *cobra.Command {
	var flags validateFlags
	cmd := &cobra.Command{
		Use:   "validate SOURCE...",
		Short: "Report every problem in a config, and what a distro would lose",
		Long: `Reads each SOURCE and reports all of its problems. With --distro, it also lists
the settings that the distro's back end cannot express. Nothing is written.

The exit status is 2 after an error, and with --strict 1 after a warning.`,
		Example: `  netrender validate network-config
  netrender validate hosts/*.yaml --distro rhel:9 --distro ubuntu --strict`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.validate(cmd, args, flags) },
	}
	cmd.Flags().StringArrayVar(&flags.distros, "distro", nil, "list what `DISTRO[:VERSION]` would lose (repeatable)")
	cmd.Flags().BoolVar(&flags.strict, "strict", false, "fail if there is a warning")
	complete(cmd, "distro", target.Distros()...)
	addMACFlag(cmd, &flags.nics)
	a.addFormatFlag(cmd)
	return cmd
}

// A validation is the report on one source.
type validation struct {
	Source      string             `json:"source"`
	Format      string             `json:"input_format,omitempty"`
	Valid       bool               `json:"valid"`
	Disabled    bool               `json:"disabled"`
	Links       int                `json:"links"`
	Diagnostics diag.List          `json:"diagnostics"`
	Distros     []distroValidation `json:"distros"`

	status int
}

type distroValidation struct {
	Distro      string         `json:"distro"`
	Backend     render.Backend `json:"backend"`
	Diagnostics diag.List      `json:"diagnostics"`
}

func (a *app) validate(cmd *cobra.Command, sources []string, flags validateFlags) error {
	targets := make([]*netrender.Target, len(flags.distros))
	for i, distro := range flags.distros {
		if _, err := target.LookupProfile(distro); err != nil {
			return usagef("%w", err)
		}
		var err error
		if targets[i], err = netrender.Probe(netrender.ProbeOptions{Distro: distro, NICs: flags.nics}); err != nil {
			return err
		}
	}

	reports := make([]validation, len(sources))
	status := exitDone
	for i, source := range sources {
		reports[i] = a.validateSource(cmd, source, targets, flags)
		status = max(status, reports[i].status)
		if !a.json {
			a.printValidation(reports[i])
		}
	}
	if a.json {
		if err := a.printJSON(struct {
			FormatVersion int          `json:"format_version"`
			OK            bool         `json:"ok"`
			Sources       []validation `json:"sources"`
		}{formatVersion, status == exitDone, reports}); err != nil {
			return err
		}
	}
	if status != exitDone {
		return exit(status)
	}
	return nil
}

func (a *app) validateSource(cmd *cobra.Command, source string, targets []*netrender.Target, flags validateFlags) validation {
	report := validation{Source: source, Distros: []distroValidation{}}
	in, err := a.load(cmd, source, flags.nics)
	if err != nil {
		// One source that cannot be read must not hide the problems of the rest.
		report.Diagnostics = diag.List{diag.Errorf(diag.Pos{}, "%v", err)}
		if failure, ok := errors.AsType[*diag.Failure](err); ok {
			report.Diagnostics = failure.Diagnostics
		}
		failed, _ := errors.AsType[*exitError](classify(err))
		report.status = failed.code
		return report
	}

	report.Format, report.Diagnostics = string(in.Format), orEmpty(in.Diagnostics)
	report.Links, report.Disabled = len(in.Config.Links), in.Config.Disabled.Is(true)
	report.Valid = !in.Diagnostics.HasErrors()
	all := in.Diagnostics
	for _, t := range targets {
		if !report.Valid || report.Disabled {
			break
		}
		problems := netrender.Render(in.Config, t.Backend, t.Options).Diagnostics
		report.Distros = append(report.Distros, distroValidation{t.Distro, t.Backend, orEmpty(problems)})
		all = slices.Concat(all, problems)
	}
	switch {
	case all.HasErrors():
		report.status = exitBadInput
	case flags.strict && all.Count(diag.Warning) > 0:
		report.status = exitCheck
	}
	return report
}

func (a *app) printValidation(v validation) {
	s := styleFor(a.stdout)
	a.printDiagnostics(v.Diagnostics)
	verdict := s.green("valid") + ": " + v.Format + ", " + count(v.Links, "link")
	switch {
	case !v.Valid:
		verdict = s.red("invalid") + ": " + count(v.Diagnostics.Count(diag.Error), "error")
	case v.Disabled:
		verdict = s.green("valid") + ": network configuration is disabled"
	}
	if n := v.Diagnostics.Count(diag.Warning); n > 0 {
		verdict += ", " + count(n, "warning")
	}
	fmt.Fprintf(a.stdout, "%s: %s\n", printable(v.Source), verdict)

	for _, d := range v.Distros {
		a.printDiagnostics(d.Diagnostics)
		fmt.Fprintf(a.stdout, "  %s (%s): %s\n", d.Distro, d.Backend, s.losses(d.Diagnostics))
	}
}

func (s style) losses(problems diag.List) string {
	var lost []string
	for _, d := range problems {
		if d.Setting != "" && !slices.Contains(lost, d.Setting) {
			lost = append(lost, d.Setting)
		}
	}
	switch {
	case problems.HasErrors():
		return s.red("cannot be rendered")
	case len(lost) > 0:
		return s.yellow("loses") + " " + printable(strings.Join(lost, ", "))
	case problems.Count(diag.Warning) > 0:
		return "loses nothing, " + count(problems.Count(diag.Warning), "warning")
	}
	return "loses nothing"
}
