package lab

import (
	"fmt"
	"slices"

	"netrender/diag"
	"netrender/internal/lab/expect"
	"netrender/internal/lab/guest"
)

// A Status is how a cell ended.
type Status string

// The statuses.
const (
	// Pass means that the guest had the whole expected state, and nothing more.
	Pass Status = "pass"
	// Limit means that it lacked only what the scenario knows the back end
	// cannot do, and that render warned of each such setting.
	Limit Status = "limit"
	// Fail is anything else.
	Fail Status = "fail"
)

// A Cell is the result of one scenario on one back end.
type Cell struct {
	Scenario string        `json:"scenario"`
	Backend  guest.Backend `json:"backend"`
	Status   Status        `json:"status"`
	Seconds  float64       `json:"seconds"`
	// Failures say why the cell failed.
	Failures []string `json:"failures,omitempty"`
	// Limits are the settings that were lost with a warning.
	Limits []string `json:"limits,omitempty"`
	// Verified says that "netrender verify" found no mismatch in the guest.
	Verified bool `json:"verified"`
	// Diagnostics are from parsing and rendering.
	Diagnostics diag.List `json:"diagnostics,omitempty"`
	// Files, by path, and the back end's Log are kept if the cell failed.
	Files map[string]string `json:"files,omitempty"`
	Log   string            `json:"log,omitempty"`
}

func (c *Cell) fail(why string) { c.Status, c.Failures = Fail, append(c.Failures, why) }

// judge adds the mismatches of one stage to the result.
func (c *Cell) judge(mismatches []expect.Mismatch, excused func(setting string) bool) {
	for _, m := range mismatches {
		switch setting := m.Limits[string(c.Backend)]; {
		case setting == "":
			c.fail(m.String())
		case !excused(setting):
			c.fail(fmt.Sprintf("%s, and render gives no warning that %s is lost", m, setting))
		case !slices.Contains(c.Limits, setting):
			c.Limits = append(c.Limits, setting)
		}
	}
	switch {
	case c.Status == Fail:
	case len(c.Limits) > 0:
		c.Status = Limit
	default:
		c.Status = Pass
	}
}
