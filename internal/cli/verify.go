package cli

import (
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"netrender/diag"
	"netrender/internal/kernel"
	"netrender/internal/verify"
	"netrender/model"
)

func init() { register(verifyCommand) }

func verifyCommand(a *app) *cobra.Command {
	var wait time.Duration
	cmd := &cobra.Command{
		Use:   "verify SOURCE",
		Short: "Compare the running machine's network with a config",
		Long: `Reads links, addresses, routes and rules from the kernel, and DNS from
resolv.conf or systemd-resolved, and reports each setting of SOURCE that the
machine does not have. What SOURCE does not state is not compared. Where
NetworkManager runs, its state and profile for each link are shown too.

It changes nothing, and needs no privileges. The exit status is 1 after a mismatch.`,
		Example: `  netrender verify network-config
  netrender verify network_data.json --wait 30s --format json`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.verify(cmd, args[0], wait) },
	}
	cmd.Flags().DurationVar(&wait, "wait", 0, "wait up to `DURATION`, such as 30s, for the network to come up")
	a.addFormatFlag(cmd)
	return cmd
}

func (a *app) verify(cmd *cobra.Command, source string, wait time.Duration) error {
	if wait < 0 {
		return usagef("--wait cannot be negative")
	}
	state, err := kernel.ReadLinks()
	if err != nil {
		return err
	}
	in, err := a.load(cmd, source, state.NICs())
	if err != nil {
		return err
	}
	if err := a.checkDiagnostics(in.Diagnostics, false); err != nil {
		return err
	}
	report, disabled := &verify.Report{}, in.Config.Disabled.Is(true)
	if !disabled {
		if report, err = verify.Check(cmd.Context(), in.Config, wait); err != nil {
			return err
		}
	}

	switch {
	case a.json:
		err = a.printJSON(struct {
			FormatVersion int               `json:"format_version"`
			Source        string            `json:"source"`
			OK            bool              `json:"ok"`
			Disabled      bool              `json:"disabled"`
			Checked       int               `json:"checked"`
			Mismatches    []verify.Mismatch `json:"mismatches"`
			Devices       []verify.Device   `json:"network_manager"`
			Diagnostics   diag.List         `json:"diagnostics"`
		}{
			formatVersion, in.Name, report.OK(), disabled, report.Checked, orEmpty(report.Mismatches),
			orEmpty(report.Devices), orEmpty(slices.Concat(in.Diagnostics, report.Notes)),
		})
	case disabled:
		fmt.Fprintln(a.stdout, "network configuration is disabled, so there is nothing to compare")
	default:
		a.printVerification(in.Config, report)
	}
	if err == nil && !report.OK() {
		return exit(exitCheck)
	}
	return err
}

func (a *app) printVerification(cfg *model.Config, report *verify.Report) {
	a.printDiagnostics(report.Notes)
	// The mismatches are this command's result, and so go to standard output.
	(&app{stderr: a.stdout}).printDiagnostics(verify.Diagnostics(report.Mismatches).Sorted())
	for _, d := range report.Devices {
		fmt.Fprintf(a.stdout, "NetworkManager: %s\n", printable(d.Name+" is "+d.String()))
	}
	s := styleFor(a.stdout)
	scope := count(report.Checked, "setting") + " on " + count(len(cfg.Links), "link")
	if report.OK() {
		fmt.Fprintf(a.stdout, "%s: the machine has all %s\n", s.green("ok"), scope)
	} else {
		fmt.Fprintf(a.stdout, "%s: the machine lacks %d of %s\n", s.red("mismatch"), len(report.Mismatches), scope)
	}
}
