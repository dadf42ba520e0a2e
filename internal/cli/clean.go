package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"netrender"
	"netrender/internal/boot"
)

func init() { register(cleanCommand) }

func cleanCommand(a *app) *cobra.Command {
	root, configs := "/", false
	cmd := &cobra.Command{
		Use:   "clean",
		Short: "Forget the instance, before an image is sealed",
		Long: `Removes the record of the last boot, so that the next counts as a first one.

With --configs it also undoes the last install, whichever command made it: it
removes the files, and puts back those that they replaced. A file that someone
has edited is left, with a warning. The running network is not touched.`,
		Example: `  netrender clean --configs
  netrender clean --root /mnt/image`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return a.clean(root, configs) },
	}
	addRootFlag(cmd, &root, "clean the image or chroot at `DIR`")
	cmd.Flags().BoolVar(&configs, "configs", false, "also remove the installed files, and restore what they replaced")
	return cmd
}

func (a *app) clean(root string, configs bool) error {
	cleaned, err := boot.Clean(root, configs)
	if cleaned.Forgot {
		fmt.Fprintln(a.stdout, "forgot the instance and the last boot")
	}
	if err != nil {
		return err
	}
	var changes []netrender.Change
	if cleaned.Undone != nil {
		a.printDiagnostics(cleaned.Undone.Diagnostics.Sorted())
		for _, c := range cleaned.Undone.Changes {
			changes = append(changes, netrender.Change{Path: c.Path, Action: netrender.Action(c.Action)})
		}
	}
	a.printChanges(changes)
	switch {
	case cleaned.FilesStay && !configs:
		fmt.Fprintln(a.stdout, "the installed network files stay; --configs removes them")
	case !cleaned.Forgot && len(changes) == 0:
		fmt.Fprintln(a.stdout, "nothing to clean")
	}
	return nil
}
