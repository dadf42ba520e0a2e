//go:build lab

package lab_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"netrender"
	"netrender/internal/lab"
	"netrender/internal/lab/guest"
	"netrender/internal/lab/labtest"
	"netrender/internal/lab/scenario"
	"netrender/render"
)

func open(t *testing.T) *lab.Lab {
	t.Helper()
	l, err := lab.Open(t.Context(), lab.Options{Progress: t.Output(), Netrender: labtest.Netrender(t).Data})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := l.Close(); err != nil {
			t.Error(err)
		}
	})
	return l
}

func builtin(t *testing.T, name string) []*scenario.Scenario {
	t.Helper()
	all, err := scenario.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(all, func(s *scenario.Scenario) bool { return s.Name != name })
}

// With whole files these scenarios pass, as "netrender lab run" shows.
func TestBrokenFilesFail(t *testing.T) {
	l := open(t)
	for _, c := range []struct {
		name, scenario, want string
		edit                 func([]byte) []byte
	}{
		{
			"wrong gateway", "static4", "want route 0.0.0.0/0 gateway=192.0.2.1 dev=ens3; found 0.0.0.0/0 dev=ens3 gateway=192.0.2.9 ",
			func(data []byte) []byte {
				for _, end := range []string{"\n", "\"", ","} {
					data = bytes.ReplaceAll(data, []byte("192.0.2.1"+end), []byte("192.0.2.9"+end))
				}
				return data
			},
		},
		// No back end may fall back on DHCP of its own accord.
		{
			"unreadable", "dhcp4", "want address 192.0.2.100/24 dev=eth0 dynamic=true; found none",
			func([]byte) []byte { return []byte("[{ not a config\n") },
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			cells, err := l.Run(t.Context(), lab.RunOptions{
				Scenarios: builtin(t, c.scenario), Backends: guest.Backends(),
				Edit: func(_ guest.Backend, files []render.File) {
					for i := range files {
						files[i].Data = c.edit(files[i].Data)
					}
				},
			})
			if err != nil || len(cells) != len(guest.Backends()) {
				t.Fatalf("%d cells, %v", len(cells), err)
			}
			for _, cell := range cells {
				if cell.Status != lab.Fail || cell.Verified || cell.Log == "" || !strings.Contains(strings.Join(cell.Failures, "\n"), c.want) {
					t.Errorf("%s: %s, verified %t: %q\n%s", cell.Backend, cell.Status, cell.Verified, cell.Failures, cell.Log)
				}
			}
		})
	}
}

func TestTry(t *testing.T) {
	l := open(t)
	try := func(input []byte) lab.Outcome {
		t.Helper()
		cfg, _ := netrender.Parse("net.yaml", input, netrender.ParseOptions{})
		candidate, err := lab.NewCandidate("net.yaml", input, cfg, nil, []guest.Backend{guest.Networkd})
		if err != nil {
			t.Fatal(err)
		}
		outcomes, err := l.Try(t.Context(), candidate)
		if err != nil {
			t.Fatal(err)
		}
		return outcomes[0]
	}
	if got := try(builtin(t, "stack")[0].Input); !got.OK {
		t.Errorf("a sound config fails:\n%s\n%s", got.Report, got.Log)
	}
	// The kernel refuses a source address that the machine does not have.
	got := try([]byte(`{version: 2, ethernets: {ens3: {addresses: [192.0.2.10/24],
  routes: [{to: 10.0.0.0/8, via: 192.0.2.1, from: 192.0.2.99}]}}}`))
	if got.OK || !strings.Contains(got.Report, "net.yaml:2") || !strings.Contains(got.Log, "systemd-networkd") {
		t.Errorf("a route that cannot work gives ok %t:\n%s\n%s", got.OK, got.Report, got.Log)
	}
}
