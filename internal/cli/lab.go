package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"netrender/diag"
	"netrender/internal/lab"
	"netrender/internal/lab/guest"
	"netrender/model"
)

func init() { register(labCommand) }

func labCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lab",
		Short: "Boot rendered files on the real back ends, in a virtual machine",
		Long: `The lab is a QEMU guest that has NetworkManager, netplan, systemd-networkd and
ifupdown, and no outside network. It changes nothing in the host's network, and
does not need KVM. The first use builds the guest, from Debian.`,
		Example: `  netrender lab try network-config
  netrender lab run`,
	}
	cmd.AddCommand(labBuildCommand(a), labTryCommand(a), labRunCommand(a))
	return cmd
}

func labBuildCommand(a *app) *cobra.Command {
	var opts lab.Options
	cmd := &cobra.Command{
		Use:   "build",
		Short: "Make the lab's guest, and keep it in the cache",
		Long: `Builds the guest with mmdebstrap, boots it once, and prints what it holds. What
the cache already has is not built again. The cache is $NETRENDER_LAB_CACHE, or
else netrender/lab in the user's cache folder, and can be removed at any time.`,
		Example: `  netrender lab build`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withLab(cmd, opts, func(ctx context.Context, l *lab.Lab) error {
				env, err := l.Environment(ctx)
				if err != nil {
					return err
				}
				return a.printEnvironment(env)
			})
		},
	}
	cmd.Flags().StringVar(&opts.Mirror, "mirror", "", "fetch from the Debian mirror at `URL` (default: the one that apt uses)")
	a.addFormatFlag(cmd)
	return cmd
}

func (a *app) printEnvironment(env lab.Environment) error {
	if a.json {
		return a.printJSON(struct {
			FormatVersion int `json:"format_version"`
			lab.Environment
		}{formatVersion, env})
	}
	fmt.Fprintf(a.stdout, "The guest is ready in %s\n  %s, with %s\n", env.Cache, env.QEMU, env.Accelerator)
	for _, name := range slices.Sorted(maps.Keys(env.Packages)) {
		fmt.Fprintf(a.stdout, "  %s %s\n", name, env.Packages[name])
	}
	return nil
}

// withLab opens the lab for use. An interrupt ends its guests and removes their files.
func (a *app) withLab(cmd *cobra.Command, opts lab.Options, use func(context.Context, *lab.Lab) error) error {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	opts.Progress = a.stderr
	l, err := lab.Open(ctx, opts)
	if err == nil {
		err = use(ctx, l)
		if closeErr := l.Close(); closeErr != nil {
			return closeErr
		}
	}
	if ctx.Err() != nil {
		return errors.New("interrupted")
	}
	return err
}

// labFlags are those that try and run share.
type labFlags struct {
	lab.Options
	renderers []string
}

func (f *labFlags) add(a *app, cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.renderers, "renderer", nil,
		"use only these back ends: `R`[,R] of sysconfig, network-manager, netplan, networkd, eni (default: those five) and eni-alpine")
	cmd.Flags().IntVarP(&f.Jobs, "jobs", "j", 0, "run `N` guests at once (default: one more than there are cores)")
	complete(cmd, "renderer", "sysconfig", "network-manager", "netplan", "networkd", "eni", "eni-alpine")
	a.addFormatFlag(cmd)
}

// backends checks the flags, and returns the back ends that they choose.
func (f *labFlags) backends() ([]guest.Backend, error) {
	if f.Jobs < 0 {
		return nil, usagef("--jobs cannot be %d", f.Jobs)
	}
	if len(f.renderers) == 0 {
		return guest.Backends(), nil
	}
	var backends []guest.Backend
	for _, name := range f.renderers {
		backend, err := guest.ParseBackend(name)
		if err != nil {
			return nil, usagef("%w", err)
		}
		if !slices.Contains(backends, backend) {
			backends = append(backends, backend)
		}
	}
	return backends, nil
}

func labTryCommand(a *app) *cobra.Command {
	var flags labFlags
	var nics []model.NIC
	cmd := &cobra.Command{
		Use:   "try SOURCE",
		Short: "Find out whether a config will come up",
		Long: `Boots the config's files in a guest whose NICs have the config's MACs and names.
The far end of each wire has the gateways, VLANs and LACP partner that the config
counts on, and serves DHCP and router advertisements where it asks for them.

Prints the report of "netrender verify" from the guest, and after a mismatch the
back end's log. The exit status is then 1.`,
		Example: `  netrender lab try network-config
  netrender lab try network_data.json --renderer sysconfig`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.labTry(cmd, args[0], nics, flags) },
	}
	flags.add(a, cmd)
	addMACFlag(cmd, &nics)
	return cmd
}

func (a *app) labTry(cmd *cobra.Command, source string, nics []model.NIC, flags labFlags) error {
	backends, err := flags.backends()
	if err != nil {
		return err
	}
	in, err := a.load(cmd, source, nics)
	if err != nil {
		return err
	}
	if err := a.checkDiagnostics(in.Diagnostics, false); err != nil {
		return err
	}
	if in.Config.Disabled.Is(true) {
		fmt.Fprintln(a.stderr, "The config leaves the network alone, so there is nothing to try.")
		return a.printOutcomes(in.Diagnostics, nil)
	}
	candidate, err := lab.NewCandidate(in.Name, in.Data, in.Config, nics, backends)
	if err != nil {
		return usagef("%w", err)
	}
	a.printDiagnostics(candidate.Notes)
	return a.withLab(cmd, flags.Options, func(ctx context.Context, l *lab.Lab) error {
		fmt.Fprintf(a.stderr, "booting %s on %s\n", printable(in.Name), count(len(backends), "back end"))
		outcomes, err := l.Try(ctx, candidate)
		if err != nil {
			return err
		}
		return a.printOutcomes(append(in.Diagnostics, candidate.Notes...), outcomes)
	})
}

func (a *app) printOutcomes(problems diag.List, outcomes []lab.Outcome) error {
	ok := !slices.ContainsFunc(outcomes, func(o lab.Outcome) bool { return !o.OK })
	if a.json {
		err := a.printJSON(struct {
			FormatVersion int           `json:"format_version"`
			OK            bool          `json:"ok"`
			Diagnostics   diag.List     `json:"diagnostics"`
			Results       []lab.Outcome `json:"results"`
		}{formatVersion, ok, orEmpty(problems.Sorted()), orEmpty(outcomes)})
		if err != nil {
			return err
		}
	} else {
		for _, o := range outcomes {
			a.printOutcome(o)
		}
	}
	if !ok {
		return exit(exitCheck)
	}
	return nil
}

func (a *app) printOutcome(o lab.Outcome) {
	s := styleFor(a.stdout)
	verdict := s.green("comes up")
	if !o.OK {
		verdict = s.red("does not come up as the config says")
	}
	a.printDiagnostics(o.Diagnostics)
	fmt.Fprintf(a.stdout, "%s: %s\n%s", s.bold(string(o.Backend)), verdict, indented(o.Report))
	if o.Log != "" {
		fmt.Fprintf(a.stdout, "%s\n%s", s.bold("the log of "+string(o.Backend)+":"), indented(o.Log))
	}
}

// indented sets off text from the guest, and keeps it from moving the cursor.
func indented(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString("  " + printable(strings.TrimSuffix(line, "\n")) + "\n")
	}
	return out.String()
}
