package lab

import (
	"testing"

	"netrender/diag"
	"netrender/internal/lab/expect"
	"netrender/internal/lab/guest"
	"netrender/internal/lab/scenario"
)

func TestALimitNeedsItsWarning(t *testing.T) {
	limit := expect.Mismatch{Limits: map[string]string{"eni": "mtu"}}
	warning := diag.Diagnostic{Severity: diag.Warning, Setting: "mtu"}
	for _, c := range []struct {
		name       string
		backend    guest.Backend
		mismatches []expect.Mismatch
		said       diag.Diagnostic
		want       Status
	}{
		{"nothing is wrong", guest.ENI, nil, warning, Pass},
		{"warned", guest.ENI, []expect.Mismatch{limit}, warning, Limit},
		{"warned of something else", guest.ENI, []expect.Mismatch{limit}, diag.Diagnostic{Severity: diag.Warning, Setting: "dhcp4"}, Fail},
		{"only a note", guest.ENI, []expect.Mismatch{limit}, diag.Diagnostic{Severity: diag.Note, Setting: "mtu"}, Fail},
		{"another back end's limit", guest.Netplan, []expect.Mismatch{limit}, warning, Fail},
		{"more is wrong", guest.ENI, []expect.Mismatch{{}, limit}, warning, Fail},
	} {
		run := cellRun{cell: Cell{Backend: c.backend, Diagnostics: diag.List{c.said}}}
		if run.cell.judge(c.mismatches, run.excuses); run.cell.Status != c.want {
			t.Errorf("%s: got %s, want %s", c.name, run.cell.Status, c.want)
		}
	}
}

// This much of the suite needs no guest.
func TestScenariosRenderAndWarnOfTheirLimits(t *testing.T) {
	all, err := scenario.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range all {
		for _, backend := range append(guest.Backends(), guest.Alpine) {
			run := newCellRun(RunOptions{}, s, backend)
			if err := run.makeFiles(t.Context()); err != nil || len(run.files) == 0 {
				t.Errorf("%s on %s: no files: %v %v", s.Name, backend, err, run.cell.Failures)
			}
			for _, stage := range s.Stages {
				for _, check := range stage.Checks {
					if setting := check.Limits[string(backend)]; setting != "" && !run.excuses(setting) {
						t.Errorf("%s on %s: no warning that %s is lost", s.Name, backend, setting)
					}
				}
			}
		}
	}
}
