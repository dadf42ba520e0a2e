package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"netrender/golden"
	"netrender/internal/junit"
	"netrender/internal/plan"
	"netrender/internal/target"
)

func init() { register(goldenCommand) }

func goldenCommand(a *app) *cobra.Command {
	var opts golden.Options
	var report string
	cmd := &cobra.Command{
		Use:   "golden DIR",
		Short: "Check a folder of configs against their recorded files",
		Long: `Every network config under DIR is a case. With --update, its files, modes and
warnings on each distro are recorded beside it, in NAME.golden. Without, they
are compared with that record, and any difference gives a diff and exit status 1.

A malformed config fails, unless it is named like typo.refused.yaml.`,
		Example: `  netrender golden hosts --update
  netrender golden hosts --junit report.xml
  netrender golden hosts --with 'cloud-init devel net-convert'`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.golden(cmd, args[0], opts, report) },
	}
	cmd.Flags().BoolVar(&opts.Update, "update", false, "write the records, and remove those whose case is gone")
	cmd.Flags().StringArrayVar(&opts.Distros, "distro", nil,
		"record or check for `DISTRO[:VERSION]` (repeatable; default: those recorded, or one for each back end)")
	cmd.Flags().StringVar(&opts.With, "with", "", "run the cases through another net-convert `COMMAND`")
	cmd.Flags().StringVar(&report, "junit", "", "also write a JUnit report to `FILE`")
	complete(cmd, "distro", target.Distros()...)
	a.addFormatFlag(cmd)
	return cmd
}

func (a *app) golden(cmd *cobra.Command, dir string, opts golden.Options, report string) error {
	for _, distro := range opts.Distros {
		if _, err := target.LookupProfile(distro); err != nil {
			return usagef("%w", err)
		}
	}
	results, err := golden.Run(cmd.Context(), dir, opts)
	switch {
	case errors.Is(err, golden.ErrNoCases):
		results = []golden.Result{{Case: dir, Status: golden.Fail, Reason: "it holds " + golden.ErrNoCases.Error()}}
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return usagef("%w", err)
	case err != nil:
		return err
	}

	if report != "" {
		if err := junit.WriteFile(report, "netrender golden", junitCases(results)); err != nil {
			return err
		}
	}
	failed := slices.ContainsFunc(results, isFailure)
	if a.json {
		err = a.printJSON(struct {
			FormatVersion int             `json:"format_version"`
			OK            bool            `json:"ok"`
			Results       []golden.Result `json:"results"`
		}{formatVersion, !failed, results})
	} else {
		err = printGolden(a.stdout, results)
	}
	if err == nil && failed {
		return exit(exitCheck)
	}
	return err
}

func isFailure(r golden.Result) bool { return r.Status == golden.Fail }

func junitCases(results []golden.Result) []junit.Case {
	cases := make([]junit.Case, len(results))
	for i, r := range results {
		cases[i] = junit.Case{Class: r.Case, Name: r.Title(), Failure: r.Reason, Detail: r.Detail}
	}
	return cases
}

func printGolden(w io.Writer, results []golden.Result) error {
	out, s := bufio.NewWriter(w), styleFor(w)
	printFailures(out, s, results)
	cases := printCaseTable(out, s, results)

	counts := map[golden.Status]int{}
	for _, r := range results {
		counts[r.Status]++
	}
	fmt.Fprintf(out, "%s: %d passed, %d failed", count(cases, "case"), counts[golden.Pass], counts[golden.Fail])
	for _, status := range []golden.Status{golden.Updated, golden.Removed} {
		if counts[status] > 0 {
			fmt.Fprintf(out, ", %d %s", counts[status], status)
		}
	}
	fmt.Fprintln(out)
	return out.Flush()
}

// printFailures prints each diff. One change often reaches every host in the
// same way, so failures that change the same lines share the first one's diff.
func printFailures(out io.Writer, s style, results []golden.Result) {
	var order []string
	alike := map[string][]golden.Result{}
	for _, r := range results {
		if isFailure(r) {
			key := r.Distro + r.Reason + changedLines(r.Detail)
			if alike[key] = append(alike[key], r); len(alike[key]) == 1 {
				order = append(order, key)
			}
		}
	}
	for _, key := range order {
		first, others := alike[key][0], alike[key][1:]
		fmt.Fprintf(out, "%s %s: %s\n%s", s.red("FAIL"), s.bold(printable(first.Title())), printable(first.Reason), s.diff(first.Detail))
		if len(others) > 0 {
			names := make([]string, len(others))
			for i, r := range others {
				names[i] = printable(r.Case)
			}
			fmt.Fprintf(out, "The same goes for %s: %s\n", count(len(others), "other case"), strings.Join(names, " "))
		}
		fmt.Fprintln(out)
	}
}

func changedLines(detail string) string {
	var changed strings.Builder
	for line := range strings.Lines(detail) {
		if !strings.HasPrefix(line, " ") && !strings.HasPrefix(line, "@@") {
			changed.WriteString(line)
		}
	}
	return changed.String()
}

// printCaseTable prints cases by distros, and returns the number of cases. A
// long table leaves out the rows in which nothing happened.
func printCaseTable(out io.Writer, s style, results []golden.Result) int {
	const longTable = 30
	var names, distros []string
	rows := map[string]map[string]golden.Status{}
	eventful := map[string]bool{}
	width := len("case")
	for _, r := range results {
		if rows[r.Case] == nil {
			names, rows[r.Case] = append(names, r.Case), map[string]golden.Status{}
		}
		if r.Distro != "" && !slices.Contains(distros, r.Distro) {
			distros = append(distros, r.Distro)
		}
		rows[r.Case][r.Distro] = r.Status
		eventful[r.Case] = eventful[r.Case] || r.Status != golden.Pass
		width = max(width, len(r.Case))
	}
	slices.SortFunc(distros, plan.CompareNames)
	if len(distros) == 0 {
		distros = []string{"result"}
	}
	printRow := func(name string, cell func(distro string) (text, painted string)) {
		line := fmt.Sprintf("%-*s", width, printable(name))
		for _, distro := range distros {
			text, painted := cell(distro)
			line += "  " + painted + strings.Repeat(" ", max(len(distro), len(golden.Updated))-len(text))
		}
		fmt.Fprintln(out, strings.TrimRight(line, " "))
	}

	printRow("case", func(distro string) (string, string) { return distro, s.bold(distro) })
	quiet := 0
	for _, name := range names {
		if len(names) > longTable && !eventful[name] {
			quiet++
			continue
		}
		printRow(name, func(distro string) (string, string) { return s.status(rows[name][distro] + rows[name][""]) })
	}
	if quiet > 0 {
		fmt.Fprintf(out, "(%s that pass on every distro)\n", count(quiet, "case"))
	}
	return len(names)
}

func (s style) status(status golden.Status) (text, painted string) {
	switch status {
	case golden.Pass:
		return "ok", s.green("ok")
	case golden.Fail:
		return "FAIL", s.red("FAIL")
	case "":
		return "-", "-"
	}
	return string(status), s.yellow(string(status))
}
