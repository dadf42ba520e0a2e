// Package verify compares a running machine with a config.
//
// [Read] takes a snapshot, without privileges, and [Compare] judges it, without
// looking at the machine again. Only what the input states is compared: back
// ends differ in all the rest.
package verify

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"netrender/diag"
	"netrender/internal/kernel"
	"netrender/internal/plan"
	"netrender/model"
)

// A Snapshot is all that Compare knows of a machine.
type Snapshot struct {
	*kernel.State
	Resolver Resolver
	// Devices are NetworkManager's, by name. It is empty unless that runs.
	Devices map[string]Device
	// DHCPClients holds the names of the links that a dhclient, udhcpc or
	// dhcpcd process was started for, or that wicked has a lease for.
	DHCPClients map[string]bool
	// Notes say what could not be read.
	Notes diag.List
}

// Options narrow or widen the comparison. The zero value compares all that the
// input states.
type Options struct {
	// Lost holds a renderer's diagnostics. What they report lost is not compared.
	Lost diag.List
	// Profiles, unless nil, are the absolute paths of the files that each
	// link's active NetworkManager profile has to come from.
	Profiles map[string]bool
	// Before is an earlier state. A NIC that had carrier then is not excused
	// for lacking it now.
	Before *kernel.State
}

// A Mismatch is one setting that the machine does not have as the input states it.
type Mismatch struct {
	// Link is the ID of the link in the config, or empty for the whole machine.
	Link string
	// Device is the kernel's name for the link, if it has one.
	Device string
	// Setting is named as in docs/support.md: "mtu", "routes", "bond.mode".
	Setting       string
	Wanted, Found string
	Pos           diag.Pos
	// Advice may say more about the cause.
	Advice string
}

// String returns "eth0: mtu: wanted 9000, found 1500".
func (m Mismatch) String() string {
	owner := ""
	switch {
	case m.Link != "" && m.Device != "" && m.Link != m.Device:
		owner = m.Link + " (" + m.Device + "): "
	case m.Link != "":
		owner = m.Link + ": "
	case m.Device != "":
		owner = m.Device + ": "
	}
	return fmt.Sprintf("%s%s: wanted %s, found %s", owner, m.Setting, m.Wanted, m.Found)
}

// MarshalJSON writes m as a flat object, and leaves out empty fields.
func (m Mismatch) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Link    string `json:"link,omitempty"`
		Device  string `json:"device,omitempty"`
		Setting string `json:"setting"`
		Wanted  string `json:"wanted"`
		Found   string `json:"found"`
		File    string `json:"file,omitempty"`
		Line    int    `json:"line,omitempty"`
		Column  int    `json:"column,omitempty"`
		Advice  string `json:"advice,omitempty"`
	}{m.Link, m.Device, m.Setting, m.Wanted, m.Found, m.Pos.File.Name(), m.Pos.Line, m.Pos.Column, m.Advice})
}

// Diagnostics returns each mismatch as an error at its line of the input.
func Diagnostics(mismatches []Mismatch) diag.List {
	list := make(diag.List, len(mismatches))
	for i, m := range mismatches {
		list[i] = diag.Diagnostic{Severity: diag.Error, Pos: m.Pos, Message: m.String(), Advice: m.Advice}
	}
	return list
}

// A Report is the result of a comparison.
type Report struct {
	// Checked is the number of settings that were compared.
	Checked    int
	Mismatches []Mismatch
	// Notes say what was not compared, and why.
	Notes diag.List
	// Devices are NetworkManager's view of the config's links.
	Devices []Device
}

// OK reports whether the machine has all that was compared.
func (r *Report) OK() bool { return len(r.Mismatches) == 0 }

// Read takes a snapshot of this machine.
func Read(ctx context.Context) (*Snapshot, error) {
	state, err := kernel.Read()
	if err != nil {
		return nil, err
	}
	s := &Snapshot{State: state, DHCPClients: dhcpClients("/")}
	bus := openBus(ctx)
	defer bus.close()
	if s.Devices, err = bus.devices(); err != nil {
		s.Notes.Add(diag.Notef(diag.Pos{}, "NetworkManager runs, but did not tell of its devices: %v", err))
	}
	s.Resolver = readResolver("/", bus.resolved)
	return s, nil
}

// Wait judges snapshots of this machine until one is in order, the time is up
// or ctx ends, and returns the last report. It always judges at least one.
func Wait(ctx context.Context, limit time.Duration, judge func(*Snapshot) *Report) (*Report, error) {
	deadline := time.Now().Add(limit)
	for {
		start := time.Now()
		s, err := Read(context.WithoutCancel(ctx))
		if err != nil {
			return nil, err
		}
		report := judge(s)
		if report.OK() || !start.Before(deadline) {
			return report, nil
		}
		// Leave most of a slow machine's time to the back end.
		pause := max(200*time.Millisecond, 3*time.Since(start))
		select {
		case <-ctx.Done():
			return report, nil
		case <-time.After(min(pause, time.Until(deadline))):
		}
	}
}

// Check compares this machine with a valid config, and waits up to limit for
// the two to agree.
func Check(ctx context.Context, cfg *model.Config, limit time.Duration) (*Report, error) {
	p := plan.New(cfg, nil)
	return Wait(ctx, limit, func(s *Snapshot) *Report { return Compare(p, s, Options{}) })
}
