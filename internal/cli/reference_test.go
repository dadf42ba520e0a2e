package cli_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"

	"netrender/internal/cli"
)

const (
	referencePage   = "../../docs/commands.md"
	referenceMarker = "<!-- The rest is generated from the help texts: go test ./internal/cli -update -->\n"
)

func eachCommand(cmd *cobra.Command, visit func(*cobra.Command)) {
	visit(cmd)
	for _, sub := range cmd.Commands() {
		eachCommand(sub, visit)
	}
}

func TestEveryHelpHasAnExample(t *testing.T) {
	eachCommand(cli.Commands(), func(cmd *cobra.Command) {
		if !cmd.Hidden && !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s --help has no example of it", cmd.CommandPath())
		}
	})
}

func TestCommandReference(t *testing.T) {
	page, err := os.ReadFile(referencePage)
	if err != nil {
		t.Fatal(err)
	}
	intro, _, _ := strings.Cut(string(page), referenceMarker)
	var want strings.Builder
	want.WriteString(intro + referenceMarker)
	eachCommand(cli.Commands(), func(cmd *cobra.Command) {
		if cmd.Hidden || cmd.HasSubCommands() || cmd.Parent().Name() == "devel" {
			return
		}
		cmd.DisableFlagsInUseLine = true
		fmt.Fprintf(&want, "\n## %s\n\n%s.\n\n```text\n%s\n\n%s\n", strings.TrimPrefix(cmd.CommandPath(), "netrender "), cmd.Short, cmd.UseLine(), cmd.Long)
		if cmd.HasAvailableFlags() {
			fmt.Fprintf(&want, "\n%s", cmd.Flags().FlagUsagesWrapped(110))
		}
		fmt.Fprintf(&want, "\nExamples:\n%s\n```\n", cmd.Example)
	})
	if *update {
		if err := os.WriteFile(referencePage, []byte(want.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(string(page), want.String()); diff != "" {
		t.Errorf("docs/commands.md is out of date; run this test with -update (-page +help):\n%s", diff)
	}
}
