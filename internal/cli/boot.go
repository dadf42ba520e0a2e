package cli

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"netrender/internal/boot"
)

func init() { register(bootCommand) }

func bootCommand(a *app) *cobra.Command {
	var opts boot.Options
	cmd := &cobra.Command{
		Use:   "boot",
		Short: "Write this machine's network files from its cloud's config, early in boot",
		Long: `Finds the network config in cloud-init's order, with a temporary DHCP lease if a
metadata service has to be asked. For a new instance it renames the NICs and
installs the back end's files; on a later boot it only repeats the renames. It
brings nothing up. netrender.service runs it before any back end starts.

A bad key or link is skipped with a warning. With no usable config the existing
files stay, or else one NIC gets DHCP, and the next boot tries again. The exit
status is then 2 for a broken config, and 3 for one that could not be reached.

Even with --root it uses and renames the NICs of its own network namespace.`,
		Example: `  systemctl enable netrender.service
  ip netns exec test netrender boot --root /srv/image --timeout 10s`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.boot(cmd, opts) },
	}
	opts.Root = "/"
	addRootFlag(cmd, &opts.Root, "read and write files, drives, DMI and the kernel command line under `DIR`")
	cmd.Flags().DurationVar(&opts.Timeout, "timeout", 90*time.Second, "finish within `DURATION`, with the fallback if need be")
	cmd.Flags().DurationVar(&opts.Wait, "wait", 5*time.Second, "once udev is idle, wait `DURATION` for a missing drive or NIC")
	return cmd
}

func (a *app) boot(cmd *cobra.Command, opts boot.Options) error {
	switch {
	case opts.Timeout <= 0:
		return usagef("--timeout must be more than zero")
	case opts.Wait < 0:
		return usagef("--wait cannot be negative")
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	report, err := boot.Run(ctx, opts)
	if report != nil {
		a.printDiagnostics(report.Diagnostics)
		a.printBoot(report.Boot)
	}
	if boot.IsBadInput(err) {
		return &exitError{exitBadInput, err}
	}
	return err
}
