// Package cli is the command line: flags, printing and exit status. The work
// is done by the packages below it.
package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"netrender/diag"
)

// The exit codes, which scripts depend on.
const (
	exitDone     = 0
	exitCheck    = 1 // a check said no
	exitBadInput = 2 // bad usage or bad input
	exitCannot   = 3 // could not act
)

// An app is one run of the program.
type app struct {
	stdin io.Reader
	// Results go to stdout, and diagnostics to stderr.
	stdout, stderr io.Writer
	// json is set by --format json, on the commands that call addFormatFlag.
	json bool
	// printedJSON keeps a failure from adding a second document.
	printedJSON bool
}

// commands makes every subcommand. Each file adds its own from an init function.
var commands []func(*app) *cobra.Command

func register(makers ...func(*app) *cobra.Command) { commands = append(commands, makers...) }

// An exitError ends the program with a code. Any other error from a command
// gives exitCannot, except that a *diag.Failure gives exitBadInput.
type exitError struct {
	code int
	// err is nil if the command has already said what is wrong.
	err error
}

func (e *exitError) Error() string {
	if e.err == nil {
		return fmt.Sprintf("exit status %d", e.code)
	}
	return e.err.Error()
}

func (e *exitError) Unwrap() error { return e.err }

// exit ends a command that has already printed why.
func exit(code int) error { return &exitError{code: code} }

// usagef ends a command for bad usage or bad input that has no position.
func usagef(format string, args ...any) error {
	return &exitError{exitBadInput, fmt.Errorf(format, args...)}
}

// Main runs the program and returns its exit status.
func Main() int {
	limitMemory()
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	cmd, err := a.rootCommand().ExecuteC()
	if err == nil {
		return exitDone
	}
	var failed *exitError
	if !errors.As(err, &failed) {
		// No command ran, so cobra did not like the flags or arguments.
		failed = &exitError{exitBadInput, fmt.Errorf("%w\nRun '%s --help' for usage", err, cmd.CommandPath())}
	}
	if failed.err != nil {
		a.printFailure(failed.err)
	}
	return failed.code
}

// limitMemory has the collector work harder as the heap nears 400 MiB, which
// only an input close to the limits can cause. Left alone it lets the heap
// double, and a small machine runs out of memory.
func limitMemory() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(400 << 20)
	}
}

// Commands returns the tree of commands, for generating the reference and the man pages.
func Commands() *cobra.Command {
	return (&app{stdout: io.Discard, stderr: io.Discard}).rootCommand()
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "netrender",
		Short: "Turn a cloud's network description into a distro's network files",
		Long: `netrender reads a cloud's network description and writes the files that a Linux
network back end reads: sysconfig, NetworkManager keyfiles, netplan,
systemd-networkd or ifupdown. Whatever a back end cannot express gets a warning.

Exit status: 0 done; 1 a check said no; 2 bad usage or bad input; 3 could not act.`,
		Example: `  netrender render network_data.json --distro rhel:9
  netrender validate network-config --distro ubuntu --distro sles:15`,
		SilenceErrors:     true,
		SilenceUsage:      true,
		DisableAutoGenTag: true,
	}
	addVersionFlag(root)
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	for _, makeCommand := range commands {
		root.AddCommand(makeCommand(a))
	}
	classifyErrors(root)
	return root
}

// addVersionFlag stands in for cobra's own flag, whose text only a template can
// change. Any use of text/template makes the linker keep every exported method
// in the program: 2 MiB more to load at each start.
func addVersionFlag(root *cobra.Command) {
	wanted := root.Flags().BoolP("version", "v", false, "version for netrender")
	// With no subcommand, cobra goes straight to the help.
	help := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		if *wanted {
			fmt.Fprintln(cmd.OutOrStdout(), "netrender", version())
			return
		}
		help(cmd, args)
	})
}

// classifyErrors gives an exit code to every error that a command returns,
// which tells them apart from cobra's own.
func classifyErrors(cmd *cobra.Command) {
	if cmd.HasSubCommands() && cmd.HasParent() && !cmd.Runnable() {
		// Left alone, cobra answers a misspelt subcommand with help and success.
		cmd.Args = cobra.NoArgs
		cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error { return classify(run(cmd, args)) }
	}
	for _, sub := range cmd.Commands() {
		classifyErrors(sub)
	}
}

func classify(err error) error {
	if _, classified := errors.AsType[*exitError](err); err == nil || classified {
		return err
	}
	if _, bad := errors.AsType[*diag.Failure](err); bad {
		return &exitError{exitBadInput, err}
	}
	return &exitError{exitCannot, err}
}

// release is set by the linker in a release build.
var release string

func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
