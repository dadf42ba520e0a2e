package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"netrender/diag"
	"netrender/internal/doctor"
	"netrender/internal/rootfs"
	"netrender/internal/verify"
)

func init() { register(doctorCommand) }

func doctorCommand(a *app) *cobra.Command {
	var dir string
	var opts doctor.Options
	cmd := &cobra.Command{
		Use:   "doctor [SOURCE]",
		Short: "Find out why a machine's network is wrong, or whether an image's will be",
		Long: `Examines this machine, or the image at --root: whether config files were written,
whether the links came up, who owns DNS, which files are ignored or fight over a
link, what cloud-init recorded, and what it will do at the next boot. With SOURCE
or --mac, it also checks that the MACs and the instance ID agree with the disk's.

It changes nothing. Evidence that it cannot read is reported as unknown. To judge
this machine as an image that is about to be sealed, pass --root /.

The exit status is 1 if a finding is a problem.`,
		Example: `  netrender doctor
  netrender doctor seed.iso --root /mnt/image --mac eth0,52:54:00:12:34:56`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.doctor(cmd, args, dir, opts) },
	}
	addRootFlag(cmd, &dir, "examine the image at `DIR` instead of the running machine")
	addMACFlag(cmd, &opts.NICs)
	a.addFormatFlag(cmd)
	return cmd
}

func (a *app) doctor(cmd *cobra.Command, args []string, dir string, opts doctor.Options) error {
	root, err := rootfs.Open(cmp.Or(dir, "/"))
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // it is only read
	nics := opts.NICs
	if dir == "" {
		if opts.Machine, err = verify.Read(cmd.Context()); err != nil {
			return fmt.Errorf("%w\nTo examine an image, pass --root", err)
		}
		nics = slices.Concat(nics, opts.Machine.NICs())
	}
	var warnings diag.List
	if len(args) > 0 {
		in, err := a.load(cmd, args[0], nics)
		if err != nil {
			return err
		}
		if err := a.checkDiagnostics(in.Diagnostics, false); err != nil {
			return err
		}
		warnings = in.Diagnostics.Sorted()
		opts.Source = &doctor.Source{Name: in.Name, Config: in.Config, InstanceID: in.Found.InstanceID}
	}

	report := doctor.Examine(root, opts)
	healthy := report.Count(doctor.Problem) == 0
	if a.json {
		err = a.printJSON(struct {
			FormatVersion int               `json:"format_version"`
			OK            bool              `json:"ok"`
			Root          string            `json:"root"`
			Running       bool              `json:"running"`
			Sections      []*doctor.Section `json:"sections"`
			Diagnostics   diag.List         `json:"diagnostics"`
		}{formatVersion, healthy, root.Dir(), opts.Machine != nil, report.Sections, orEmpty(warnings)})
	} else {
		err = a.printExamination(report)
	}
	if err == nil && !healthy {
		return exit(exitCheck)
	}
	return err
}

func (a *app) printExamination(report *doctor.Report) error {
	out, s := bufio.NewWriter(a.stdout), styleFor(a.stdout)
	for _, section := range report.Sections {
		fmt.Fprintln(out, s.bold(section.Title))
		for _, fact := range section.Facts {
			fmt.Fprintf(out, "  %s\n", printable(fact))
		}
		printFindings(out, s, section.Findings)
	}
	verdict := s.green("no problems")
	if n := report.Count(doctor.Problem); n > 0 {
		verdict = s.red(count(n, "problem"))
	}
	if n := report.Count(doctor.Warning); n > 0 {
		verdict += ", " + count(n, "warning")
	}
	if n := report.Count(doctor.Unknown); n > 0 {
		verdict += fmt.Sprintf(", %d unknown", n)
	}
	fmt.Fprintf(out, "\n%s\n", verdict)
	return out.Flush()
}

// printFindings gives advice once for the findings in a row that share it, and
// only counts the rest of a check that has many, as with a thousand VLANs.
func printFindings(out io.Writer, s style, findings []*doctor.Finding) {
	const mostOfOneCheck = 8
	paint := map[doctor.Level]func(string) string{doctor.Problem: s.red, doctor.Warning: s.yellow, doctor.Unknown: s.dim}
	counts := map[string]int{}
	shown := slices.DeleteFunc(slices.Clone(findings), func(f *doctor.Finding) bool {
		key := string(f.Level) + f.Check
		counts[key]++
		return counts[key] > mostOfOneCheck
	})
	for i, f := range shown {
		where := diag.Pos{File: diag.NewFile(f.File, nil), Line: f.Line}.String()
		if where != "" {
			where += ": "
		}
		fmt.Fprintf(out, "  %s %s\n", paint[f.Level](string(f.Level)+":"), printable(where+f.Message))
		if i+1 == len(shown) || shown[i+1].Advice != f.Advice {
			fmt.Fprintf(out, "    %s\n", printable(f.Advice))
		}
	}
	if hidden := len(findings) - len(shown); hidden > 0 {
		fmt.Fprintf(out, "  %s\n", s.dim(fmt.Sprintf("and %d more like these, which --format json lists", hidden)))
	}
}
