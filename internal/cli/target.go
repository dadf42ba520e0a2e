package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"netrender"
	"netrender/internal/rootfs"
	"netrender/internal/syntax"
	"netrender/internal/target"
	"netrender/render"
)

// targetFlags say what to render for.
type targetFlags struct {
	netrender.ProbeOptions
}

func (f *targetFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var(checkedFlag{&f.Distro, func(distro string) error {
		_, err := target.LookupProfile(distro)
		return err
	}}, "distro", "render for the stock cloud image of `DISTRO[:VERSION]`, such as rhel:9")
	addRootFlag(cmd, &f.Root, "probe the image or chroot at `DIR` instead of this machine")
	flags.Var(checkedFlag{(*string)(&f.Backend), func(name string) error {
		_, err := target.ParseBackend(name)
		return err
	}}, "renderer", "use this `BACKEND`: "+target.JoinBackends(render.Backends()))
	flags.Var((*priorityFlag)(&f.Priority), "priority", "probe for back ends in this order")
	flags.Var(checkedFlag{&f.Creator, syntax.OneLine}, "creator", "put `NAME` in each file's header (default netrender)")
	addMACFlag(cmd, &f.NICs)

	backends := strings.Split(target.JoinBackends(render.Backends()), ", ")
	complete(cmd, "distro", target.Distros()...)
	complete(cmd, "renderer", backends...)
	complete(cmd, "priority", backends...)
}

// probe returns the target. A command that acts on a root sets needsRoot, which
// makes "/" the default even where --distro or --renderer leave nothing to probe
// for. As with netrender.Probe, ErrNoBackend comes with the evidence.
func (f *targetFlags) probe(needsRoot bool) (*netrender.Target, error) {
	opts := f.ProbeOptions
	if needsRoot && opts.Root == "" {
		opts.Root = "/"
	}
	t, err := netrender.Probe(opts)
	if errors.Is(err, netrender.ErrNoBackend) {
		err = fmt.Errorf("%w\nTo render for another system, pass --distro, --renderer or --root", err)
	}
	return t, err
}

// addRootFlag gives cmd the flag --root, which takes only a folder that exists.
func addRootFlag(cmd *cobra.Command, root *string, usage string) {
	cmd.Flags().Var(checkedFlag{root, func(dir string) error {
		info, err := os.Stat(dir)
		if err == nil && !info.IsDir() {
			return errors.New("it is not a folder; mount a disk image first")
		}
		return rootfs.Cause(err)
	}}, "root", usage)
	_ = cmd.MarkFlagDirname("root") // fails only for a flag that does not exist
}

// A checkedFlag is a string that is tested as it is given. It is never empty:
// that is an unset shell variable, and --root "$IMAGE" must not come to mean "/".
type checkedFlag struct {
	value *string
	check func(string) error
}

func (f checkedFlag) Type() string   { return "string" }
func (f checkedFlag) String() string { return *f.value }

func (f checkedFlag) Set(value string) error {
	if value == "" {
		return errors.New("it is empty")
	}
	*f.value = value
	if f.check == nil {
		return nil
	}
	return f.check(value)
}

type priorityFlag []render.Backend

func (f *priorityFlag) Type() string   { return "BACKEND,..." }
func (f *priorityFlag) String() string { return target.JoinBackends(*f) }

func (f *priorityFlag) Set(value string) error {
	for name := range strings.SplitSeq(value, ",") {
		backend, err := target.ParseBackend(strings.TrimSpace(name))
		if err != nil {
			return err
		}
		*f = append(*f, backend)
	}
	return nil
}

// installFlags say how to install.
type installFlags struct {
	netrender.InstallOptions
}

func (f *installFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.Strict, "strict", false, "fail, before anything is written, if there is a warning")
	flags.BoolVar(&f.DisableCloudInit, "disable-cloud-init", false, "add a file that turns off cloud-init's networking")
	flags.BoolVar(&f.Replace, "replace", false, "move other files that claim the same links into the backups")
}

// printChanges lists the files that an install changed.
func (a *app) printChanges(changes []netrender.Change) {
	s := styleFor(a.stdout)
	verbs := map[netrender.Action]string{
		netrender.ActionCreate:   s.green("created  "),
		netrender.ActionUpdate:   s.yellow("updated  "),
		netrender.ActionRemove:   s.red("removed  "),
		netrender.ActionRestore:  s.yellow("restored "),
		netrender.ActionDisplace: s.red("displaced"),
	}
	for _, c := range changes {
		if verb, changed := verbs[c.Action]; changed {
			fmt.Fprintf(a.stdout, "%s /%s\n", verb, printable(c.Path))
		}
	}
}
