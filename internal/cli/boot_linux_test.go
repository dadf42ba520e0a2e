package cli_test

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"netrender/internal/kernel/nstest"
)

// TestBootScripts runs testdata/boot/*.txtar. Even with --root, boot acts on
// the NICs of its namespace, so these cannot be among the other scripts.
func TestBootScripts(t *testing.T) {
	nstest.Run(t, func() {
		testscript.Run(t, testscript.Params{
			Dir:                 "testdata/boot",
			RequireExplicitExec: true,
			Cmds:                map[string]func(*testscript.TestScript, bool, []string){"status": status, "mode": mode},
		})
	})
}
