// Package labtest gives Go tests a lab guest. Such tests have the build tag
// "lab", and fail if the host cannot build or run the guest.
//
//	g := labtest.Start(t, labtest.Options{
//		Backend:  guest.Networkd,
//		NICs:     []guest.NIC{{MAC: "52:54:00:00:00:01"}},
//		Upstream: []upstream.Segment{{NICs: []int{0}, Addresses: ...}},
//		Files:    []guest.File{labtest.Netrender(t)},
//	})
//	g.Must("netrender apply /root/net.yaml")
//	g.Eventually("ping -c1 -W1 192.0.2.1")
package labtest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"netrender/internal/lab/guest"
	"netrender/internal/lab/image"
	"netrender/internal/lab/upstream"
)

// Options describe a guest. All are optional.
type Options struct {
	// Backend is enabled, and started once the files and NICs are there.
	Backend guest.Backend
	// NICs are eth0, eth1 and so on, unless they or the files name them.
	NICs []guest.NIC
	// Upstream is made, and then UpstreamScript runs in its namespace, now and
	// at every later boot.
	Upstream       []upstream.Segment
	UpstreamScript string
	Files          []guest.File
}

// A Guest is a guest with helpers that end the test on an error.
type Guest struct {
	*guest.Guest
	t testing.TB
}

// Booted returns the snapshot that all guests start from.
func Booted(t testing.TB) *guest.Snapshot {
	t.Helper()
	cache, err := image.OpenCache(t.Output())
	if err != nil {
		t.Fatal(err)
	}
	booted, err := guest.Prepare(t.Context(), cache, image.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return booted
}

// Start returns a running guest, which is closed when the test ends. For a
// test of booting, or for SMBIOS strings and kernel arguments, go on with
// [Guest.MustReboot].
func Start(t testing.TB, opts Options) *Guest {
	t.Helper()
	started, err := Booted(t).Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	g := &Guest{started, t}
	t.Cleanup(func() { g.Check(g.Close()) })
	if opts.Backend != "" {
		g.Check(g.Enable(t.Context(), opts.Backend))
	}
	g.Check(g.Put(t.Context(), opts.Files...))
	script, err := upstream.Script(opts.Upstream...)
	g.Check(err)
	g.Check(g.SetUpstream(t.Context(), script+opts.UpstreamScript))
	g.Check(g.Plug(t.Context(), opts.NICs...))
	if opts.Backend != "" {
		g.Check(g.StartBackend(t.Context()))
		g.Check(g.AwaitBackend(t.Context()))
	}
	return g
}

// For returns the same guest for use in a subtest.
func (g *Guest) For(t testing.TB) *Guest { return &Guest{g.Guest, t} }

// Check ends the test if err is not nil.
func (g *Guest) Check(err error) {
	g.t.Helper()
	if err != nil {
		g.t.Fatal(err)
	}
}

// Try runs a script, which may fail.
func (g *Guest) Try(script string) guest.Result {
	g.t.Helper()
	result, err := g.Run(g.t.Context(), script)
	g.Check(err)
	return result
}

// Must runs a script in which every command must succeed, and returns its output.
func (g *Guest) Must(script string) string {
	g.t.Helper()
	output, err := g.Output(g.t.Context(), script)
	if err != nil {
		g.t.Fatalf("%s\n%v", script, err)
	}
	return output
}

// Eventually runs a script as Must does until it succeeds, for up to three minutes.
func (g *Guest) Eventually(script string) string {
	g.t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); ; time.Sleep(time.Second) {
		result := g.Try("set -e\n" + script)
		if result.Status == 0 {
			return result.Stdout
		}
		if time.Now().After(deadline) {
			log, _ := g.BackendLog(g.t.Context())
			g.t.Fatalf("%s\nnever succeeded: %v\n%s\n%s", script, result.Err(), g.Try("ip -brief address; ip route").Stdout, log)
		}
	}
}

// Write puts one file in the guest, with mode 0644.
func (g *Guest) Write(path, text string) {
	g.t.Helper()
	g.Check(g.Put(g.t.Context(), guest.File{Path: path, Data: []byte(text)}))
}

// MustReboot boots the guest again from its disk, after change, unless nil,
// has edited its hardware.
func (g *Guest) MustReboot(change func(*guest.Machine)) {
	g.t.Helper()
	machine := g.Machine()
	if change != nil {
		change(&machine)
	}
	g.Check(g.Reboot(g.t.Context(), machine))
}

// Netrender returns the command, built from this tree, as /usr/bin/netrender.
func Netrender(t testing.TB) guest.File {
	t.Helper()
	binary, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return guest.File{Path: "usr/bin/netrender", Mode: 0o755, Data: binary}
}

var build = sync.OnceValues(func() ([]byte, error) {
	dir, err := os.MkdirTemp("", "netrender-labtest-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "netrender")
	cmd := exec.Command("go", "build", "-ldflags=-s -w", "-o", path, "netrender/cmd/netrender")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH=amd64")
	if out, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("building netrender for the guest: %w\n%s", err, out)
	}
	return os.ReadFile(path)
})
