package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"netrender"
	"netrender/internal/install"
	"netrender/internal/parse"
	"netrender/internal/target"
	"netrender/model"
	"netrender/render"
)

func init() { register(netConvertCommand, develCommand) }

// develCommand is there so that "netrender" can stand for "cloud-init" in a script.
func develCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "devel",
		Short:   "Hold net-convert where cloud-init has it",
		Example: "  netrender devel net-convert -p network-config -k yaml -d out -D ubuntu -O netplan",
	}
	cmd.AddCommand(netConvertCommand(a))
	return cmd
}

type netConvertFlags struct {
	path, kind, dir, distro, output string
	nics                            []model.NIC
	debug                           bool
}

func netConvertCommand(a *app) *cobra.Command {
	var f netConvertFlags
	cmd := &cobra.Command{
		Use:   "net-convert -p FILE -k KIND -d DIR -D DISTRO -O OUTPUT",
		Short: "Convert a config, with the flags of cloud-init's net-convert",
		Long: `A drop-in for "cloud-init devel net-convert". It writes the files under DIR, with
cloud-init named in their headers. As there, DISTRO chooses only paths and
dialect, and a long flag may be cut to any prefix that is unique.`,
		Example: `  netrender net-convert -p network_data.json -k network_data.json -d out -D rhel -O sysconfig
  netrender devel net-convert -p network-config -k yaml -d out -D ubuntu -O netplan`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return a.netConvert(f) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.path, "network-data", "p", "", "read the config from `FILE`")
	flags.StringVarP(&f.kind, "kind", "k", "", "the config's `KIND`: "+strings.Join(parse.Kinds(), ", "))
	flags.StringVarP(&f.dir, "directory", "d", "", "write the files under `DIR`")
	flags.StringVarP(&f.distro, "distro", "D", "", "use the paths and dialect of `DISTRO`")
	flags.StringVarP(&f.output, "output-kind", "O", "", "the back end, or `OUTPUT`: "+target.JoinBackends(render.Backends()))
	flags.BoolVar(&f.debug, "debug", false, "also list the links that were read and the files that were written")
	addMACFlag(cmd, &f.nics)
	for _, name := range []string{"network-data", "kind", "directory", "distro", "output-kind"} {
		_ = cmd.MarkFlagRequired(name) // it fails only for a flag that does not exist
	}
	complete(cmd, "kind", parse.Kinds()...)
	flags.SetNormalizeFunc(expandPrefix)
	return cmd
}

// expandPrefix accepts --out for --output-kind, as Python's argparse does.
func expandPrefix(_ *pflag.FlagSet, name string) pflag.NormalizedName {
	fits := slices.DeleteFunc([]string{"network-data", "kind", "directory", "distro", "output-kind", "debug", "mac", "help"},
		func(long string) bool { return !strings.HasPrefix(long, name) })
	if len(fits) == 1 {
		name = fits[0]
	}
	return pflag.NormalizedName(name)
}

func (a *app) netConvert(f netConvertFlags) error {
	backend, opts, err := f.target()
	if err != nil {
		return err
	}
	name, data, err := a.readFile(f.path)
	if err != nil {
		return err
	}
	cfg, problems := netrender.Parse(name, data, netrender.ParseOptions{Kind: f.kind, NICs: f.nics})
	var result render.Result
	if !problems.HasErrors() {
		result = netrender.Render(cfg, backend, opts)
	}
	if err := a.checkDiagnostics(slices.Concat(problems, result.Diagnostics), false); err != nil {
		return err
	}
	if err := install.WriteDir(f.dir, result.Files); err != nil {
		return err
	}
	if f.debug {
		for _, l := range cfg.Links {
			fmt.Fprintf(a.stderr, "debug: %s: %s %s\n", l.Pos, l.Kind, l.ID)
		}
		for _, file := range result.Files {
			fmt.Fprintf(a.stderr, "debug: wrote %s (%04o, %s)\n", file.Path, file.Mode, count(len(file.Data), "byte"))
		}
	}
	// These lines are cloud-init's, for the scripts that look for them.
	fmt.Fprintf(a.stderr, "Read input format '%s' from '%s'.\nWrote output format '%s' to '%s/'\n\n",
		f.kind, name, backend, strings.TrimSuffix(f.dir, "/"))
	return nil
}

func (f netConvertFlags) target() (render.Backend, render.Options, error) {
	opts := render.Options{Creator: "cloud-init", NICs: f.nics}
	if !slices.Contains(parse.Kinds(), f.kind) {
		return "", opts, usagef("unknown kind %q: use one of %s", f.kind, strings.Join(parse.Kinds(), ", "))
	}
	if f.dir == "" {
		return "", opts, usagef("--directory is empty")
	}
	backend, err := target.ParseBackend(f.output)
	if err != nil {
		return "", opts, usagef("%w", err)
	}
	if opts.Dialect, err = target.LookupDialect(f.distro); err != nil {
		return "", opts, usagef("%w", err)
	}
	if backend == render.Sysconfig && opts.Dialect != render.RedHat && opts.Dialect != render.SUSE {
		return "", opts, usagef("%s has no sysconfig files: use -D rhel for Red Hat's dialect or -D sles for SUSE's", f.distro)
	}
	if info, err := os.Stat(f.dir); err == nil && info.IsDir() {
		// The folder may be an image, whose shared files must keep their other lines.
		root, err := netrender.Probe(netrender.ProbeOptions{Root: f.dir, Backend: backend})
		if err != nil {
			return "", opts, err
		}
		opts.Present, opts.ForeignResolvConf = root.Options.Present, root.Options.ForeignResolvConf
	}
	return backend, opts, nil
}
