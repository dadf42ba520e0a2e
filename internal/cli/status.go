package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"netrender/internal/boot"
	"netrender/internal/boot/state"
	"netrender/internal/source"
)

func init() { register(statusCommand) }

func statusCommand(a *app) *cobra.Command {
	root := "/"
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show what the last boot did",
		Long: `Shows the record that "netrender boot" left: the outcome and its cause, the
source, the instance, the back end, the files, the time of each step, and the
warnings. It needs no privileges. The exit status is 0 whatever the outcome was.`,
		Example: `  netrender status
  netrender status --root /mnt/image --format json`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return a.status(root) },
	}
	addRootFlag(cmd, &root, "read the record of the image at `DIR`")
	a.addFormatFlag(cmd)
	return cmd
}

func (a *app) status(root string) error {
	last, err := boot.Status(root)
	switch {
	case err != nil:
		return err
	case a.json:
		return a.printJSON(struct {
			FormatVersion int         `json:"format_version"`
			LastBoot      *state.Boot `json:"last_boot"`
		}{formatVersion, last})
	case last == nil:
		fmt.Fprintln(a.stdout, "no boot is on record")
		return nil
	}
	a.printBoot(last)
	// Here the warnings are a part of the result.
	(&app{stderr: a.stdout}).printDiagnostics(last.Problems())
	return nil
}

// printBoot prints a boot's record, less its diagnostics.
func (a *app) printBoot(b *state.Boot) {
	s := styleFor(a.stdout)
	rows := func(label string, values ...string) {
		for _, value := range values {
			if value != "" {
				fmt.Fprintf(a.stdout, "%s%s\n", s.bold(fmt.Sprintf("%-10s", label)), printable(strings.TrimRight(value, " ")))
				label = ""
			}
		}
	}
	rows("outcome", fmt.Sprintf("%s: %s", b.Outcome, b.Reason))
	rows("error", b.Error)
	rows("started", fmt.Sprintf("%s, took %.3f s", b.Started.Format(time.RFC3339), b.Seconds))
	rows("source", strings.TrimSuffix(source.Kind(b.Source).Title()+", "+b.Location, ", "))
	if b.InstanceID != "" {
		rows("instance", b.InstanceID+map[bool]string{true: " (new)", false: " (not new)"}[b.NewInstance])
	}
	rows("back end", string(b.Backend))

	var files, steps []string
	for _, f := range b.Files {
		files = append(files, fmt.Sprintf("%-9s %s", f.Action, f.Path))
	}
	for _, step := range b.Steps {
		steps = append(steps, fmt.Sprintf("%-9s %6.3f s  %s", step.Name, step.Seconds, step.Detail))
	}
	rows("files", files...)
	rows("steps", steps...)
}
