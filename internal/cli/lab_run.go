package cli

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"netrender/internal/junit"
	"netrender/internal/lab"
	"netrender/internal/lab/guest"
	"netrender/internal/lab/scenario"
	"netrender/internal/peer"
)

type labRunFlags struct {
	labFlags
	dir, with, junit string
	list, verbose    bool
}

func labRunCommand(a *app) *cobra.Command {
	var flags labRunFlags
	cmd := &cobra.Command{
		Use:   "run [PATTERN]...",
		Short: "Run the conformance suite",
		Long: `Boots each scenario on each back end, compares the guest's kernel with the state
that the scenario expects, and prints a table. A PATTERN, such as 'bond-*', keeps
only the scenarios whose names fit it.

A cell is a "limit" if the back end cannot do something that the scenario asks,
and render warns of it. If any cell fails, the exit status is 1.`,
		Example: `  netrender lab run --junit lab.xml
  netrender lab run 'bond-*' --renderer networkd,eni
  netrender lab run --with 'cloud-init devel net-convert'`,
		RunE: func(cmd *cobra.Command, patterns []string) error { return a.labRun(cmd, patterns, flags) },
	}
	flags.add(a, cmd)
	cmd.Flags().StringVar(&flags.dir, "scenarios", "", "take the scenarios from the *.txtar files in `DIR`, not the built-in ones")
	cmd.Flags().StringVar(&flags.with, "with", "", "score another net-convert `COMMAND`")
	cmd.Flags().StringVar(&flags.junit, "junit", "", "also write a JUnit report to `FILE`")
	cmd.Flags().BoolVar(&flags.list, "list", false, "print the scenarios' names, and run nothing")
	cmd.Flags().BoolVarP(&flags.verbose, "verbose", "v", false, "as each cell fails, print its files and the back end's log")
	return cmd
}

func (a *app) labRun(cmd *cobra.Command, patterns []string, flags labRunFlags) error {
	backends, err := flags.backends()
	if err != nil {
		return err
	}
	scenarios, err := chooseScenarios(flags.dir, patterns)
	if err != nil {
		return err
	}
	if flags.list {
		return a.listScenarios(scenarios)
	}
	// A report that cannot be written is better known now than after the run.
	if err := writeLabReport(flags.junit, nil); err != nil {
		return err
	}
	return a.withLab(cmd, flags.Options, func(ctx context.Context, l *lab.Lab) error {
		env, err := l.Environment(ctx)
		if err != nil {
			return err
		}
		started, finished := time.Now(), 0
		cells, err := l.Run(ctx, lab.RunOptions{
			Scenarios: scenarios, Backends: backends, With: peer.Command(flags.with),
			Finished: func(c lab.Cell) {
				finished++
				fmt.Fprintf(a.stderr, "[%d/%d] %s on %s: %s (%.0f s)\n",
					finished, len(scenarios)*len(backends), printable(c.Scenario), c.Backend, c.Status, c.Seconds)
				if flags.verbose && c.Status == lab.Fail {
					fmt.Fprint(a.stderr, indented(cellDetail(c)))
				}
			},
		})
		if err != nil {
			return err
		}
		return a.reportCells(cells, backends, env, time.Since(started).Round(time.Second), flags)
	})
}

func chooseScenarios(dir string, patterns []string) ([]*scenario.Scenario, error) {
	all, err := scenario.Builtin()
	if dir != "" {
		if all, err = scenario.Load(os.DirFS(dir)); err != nil {
			return nil, usagef("%s: %w", dir, err)
		}
	}
	if err != nil || len(patterns) == 0 {
		return all, err
	}
	chosen := map[*scenario.Scenario]bool{}
	for _, pattern := range patterns {
		fits := false
		for _, s := range all {
			matched, err := path.Match(pattern, s.Name)
			if err != nil {
				return nil, usagef("%q: %w", pattern, err)
			}
			fits, chosen[s] = fits || matched, chosen[s] || matched
		}
		if !fits {
			return nil, usagef("no scenario fits %q; --list prints their names", pattern)
		}
	}
	return slices.DeleteFunc(all, func(s *scenario.Scenario) bool { return !chosen[s] }), nil
}

func (a *app) listScenarios(scenarios []*scenario.Scenario) error {
	names := make([]string, len(scenarios))
	for i, s := range scenarios {
		names[i] = printable(s.Name)
	}
	if a.json {
		return a.printJSON(struct {
			FormatVersion int      `json:"format_version"`
			Scenarios     []string `json:"scenarios"`
		}{formatVersion, names})
	}
	_, err := fmt.Fprintln(a.stdout, strings.Join(names, "\n"))
	return err
}

func (a *app) reportCells(cells []lab.Cell, backends []guest.Backend, env lab.Environment, took time.Duration, flags labRunFlags) error {
	counts := map[lab.Status]int{}
	for _, c := range cells {
		counts[c.Status]++
	}
	if a.json {
		err := a.printJSON(struct {
			FormatVersion int             `json:"format_version"`
			OK            bool            `json:"ok"`
			Environment   lab.Environment `json:"environment"`
			Seconds       float64         `json:"seconds"`
			Cells         []lab.Cell      `json:"cells"`
		}{formatVersion, counts[lab.Fail] == 0, env, took.Seconds(), cells})
		if err != nil {
			return err
		}
	} else {
		printCellNotes(a.stdout, cells)
		printCellTable(a.stdout, cells, backends)
		fmt.Fprintf(a.stdout, "%s in %s: %d passed, %d at a limit, %d failed\n",
			count(len(cells), "cell"), took, counts[lab.Pass], counts[lab.Limit], counts[lab.Fail])
	}
	if err := writeLabReport(flags.junit, cells); err != nil || counts[lab.Fail] == 0 {
		return err
	}
	return exit(exitCheck)
}

// printCellNotes says why each cell that did not pass did not.
func printCellNotes(out io.Writer, cells []lab.Cell) {
	s := styleFor(out)
	for _, c := range cells {
		title := s.bold(printable(c.Scenario) + " on " + string(c.Backend))
		switch c.Status {
		case lab.Limit:
			fmt.Fprintf(out, "%s %s: %s\n", s.yellow("limit"), title, printable(strings.Join(c.Limits, ", ")))
		case lab.Fail:
			fmt.Fprintf(out, "%s %s\n%s", s.red("FAIL"), title, indented(strings.Join(c.Failures, "\n")))
		}
	}
}

func cellDetail(c lab.Cell) string {
	var detail strings.Builder
	detail.WriteString(strings.Join(c.Failures, "\n") + "\n")
	for _, d := range c.Diagnostics {
		fmt.Fprintln(&detail, d)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Files)) {
		fmt.Fprintf(&detail, "-- /%s --\n%s", name, c.Files[name])
	}
	if c.Log != "" {
		fmt.Fprintf(&detail, "-- log --\n%s", c.Log)
	}
	return detail.String()
}

func printCellTable(out io.Writer, cells []lab.Cell, backends []guest.Backend) {
	s, width := styleFor(out), len("scenario")
	for _, c := range cells {
		width = max(width, len(c.Scenario))
	}
	printRow := func(name string, cell func(column int) (text string, paint func(string) string)) {
		line := fmt.Sprintf("%-*s", width, printable(name))
		for column, backend := range backends {
			text, paint := cell(column)
			line += "  " + paint(text) + strings.Repeat(" ", max(len(backend), len(lab.Limit))-len(text))
		}
		fmt.Fprintln(out, strings.TrimRight(line, " "))
	}
	printRow("scenario", func(column int) (string, func(string) string) { return string(backends[column]), s.bold })
	for row := range slices.Chunk(cells, len(backends)) {
		printRow(row[0].Scenario, func(column int) (string, func(string) string) {
			switch row[column].Status {
			case lab.Pass:
				return "ok", s.green
			case lab.Limit:
				return "limit", s.yellow
			}
			return "FAIL", s.red
		})
	}
}

// writeLabReport writes the JUnit report, if one is wanted. A limit counts as skipped.
func writeLabReport(path string, cells []lab.Cell) error {
	if path == "" {
		return nil
	}
	cases := make([]junit.Case, len(cells))
	for i, c := range cells {
		cases[i] = junit.Case{Class: c.Scenario, Name: string(c.Backend), Time: time.Duration(c.Seconds * float64(time.Second))}
		switch c.Status {
		case lab.Fail:
			cases[i].Failure, _, _ = strings.Cut(c.Failures[0], "\n")
			cases[i].Detail = cellDetail(c)
		case lab.Limit:
			cases[i].Skipped = "a limit of the back end: " + strings.Join(c.Limits, ", ")
		}
	}
	return junit.WriteFile(path, "netrender lab", cases)
}
