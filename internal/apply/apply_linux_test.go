package apply

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"netrender/diag"
	"netrender/internal/activate"
	"netrender/internal/kernel/nstest"
	"netrender/internal/parse"
	"netrender/internal/rootfs/roottest"
	"netrender/render"
	"netrender/render/networkd"
)

// A bench is a namespace with two NICs, and a back end that runs what the test
// gives it. It knows of no link that it brought up before, so all that a
// rollback restores is put back from the noted state.
type bench struct {
	t    *testing.T
	root string
	up   func() error
}

func newBench(t *testing.T) *bench {
	nstest.Shell(t, "for n in 0 1; do ip link add eth$n address 02:00:00:00:00:0$n type veth peer far$n; ip link set far$n up; done")
	return &bench{t: t, root: t.TempDir()}
}

func (*bench) Down(context.Context, []activate.Link) ([]activate.Link, error) { return nil, nil }
func (*bench) Load(context.Context, []activate.Link) error                    { return nil }

func (b *bench) Up(_ context.Context, links []activate.Link) error {
	if len(links) == 0 {
		return nil
	}
	return b.up()
}

func (b *bench) job(config string) Job {
	parsed := parse.Parse("in.yaml", []byte("version: 2\n"+config), parse.Options{})
	rendered := networkd.Render(parsed.Config, render.Options{})
	if err := append(parsed.Diagnostics, rendered.Diagnostics...).Err(); err != nil {
		b.t.Fatal(err)
	}
	return Job{
		Config: parsed.Config, Backend: render.Networkd, Files: rendered.Files, Lost: rendered.Diagnostics, Wait: 100 * time.Millisecond,
		Review: func(diag.List) error { return nil }, Logf: b.t.Logf,
		Root: b.root, Driver: func(render.Backend) (activate.Backend, error) { return b, nil },
	}
}

// apply has the back end run script, and checks the outcome and the links that changed.
func (b *bench) apply(config, script, want string) *Result {
	b.t.Helper()
	b.up = func() error { nstest.Shell(b.t, script); return nil }
	job := b.job(config)
	if strings.HasPrefix(want, string(Applied)) {
		job.Wait = 30 * time.Second
	}
	result, err := Run(b.t.Context(), job)
	if err != nil {
		b.t.Fatal(err)
	}
	if got := fmt.Sprint(result.Outcome, " ", result.Links); got != want {
		b.t.Fatalf("got %s, want %s: %v %+v %v", got, want, result.Failure, result.Report, result.Unrestored)
	}
	return result
}

func (b *bench) state() string {
	return nstest.Shell(b.t, `ip -o link | awk '$2 !~ /^far/ {print $2, $5}' | sort; ip -4 -brief addr | awk '$3 {print $1, $3, $4}' | sort
		ip route | sed 's/ linkdown//'; ls /sys/class/net/br0/brif 2>/dev/null || true`)
}

const (
	first = `ethernets:
  a: {match: {macaddress: "02:00:00:00:00:00"}, set-name: eth0, mtu: 1400, addresses: [192.0.2.10/24, 192.0.2.11/24], gateway4: 192.0.2.1}
  b: {match: {macaddress: "02:00:00:00:00:01"}, set-name: eth1}
bridges:
  br0: {interfaces: [b], addresses: [10.0.0.1/24]}
`
	upA = `ip link set eth0 mtu 1400 up; ip addr add 192.0.2.10/24 dev eth0; ip addr add 192.0.2.11/24 dev eth0; ip route add default via 192.0.2.1
`
	upB = `ip link add br0 up type bridge; ip link set eth1 up master br0; ip addr add 10.0.0.1/24 dev br0
`
	swapped = `ethernets:
  a: {match: {macaddress: "02:00:00:00:00:00"}, set-name: eth1, addresses: [192.0.2.10/24]}
  b: {match: {macaddress: "02:00:00:00:00:01"}, set-name: eth0}
`
	upSwapped = "ip link set eth1 up; ip addr add 192.0.2.10/24 dev eth1\n"
)

func TestOnlyWhatChangesIsDisturbed(t *testing.T) {
	nstest.Run(t, func() {
		b := newBench(t)
		b.apply(first, upA+upB, "applied [br0 eth0 eth1]")
		b.apply(first, "false", "unchanged []")

		// A link that has lost a setting is repaired, though no file changes.
		nstest.Shell(t, "ip route del default")
		b.apply(first, upA, "applied [eth0]")

		// A guest's port, and what an administrator gave another link, both stay.
		nstest.Shell(t, "ip link add vnet0 master br0 type veth peer guest; ip addr add 192.0.2.99/24 dev eth0")
		b.apply(strings.Replace(first, "10.0.0.1", "10.0.0.2", 1), strings.Replace(upB, "10.0.0.1", "10.0.0.2", 1), "applied [br0 eth1]")
		nstest.Shell(t, "test -e /sys/class/net/br0/brif/vnet0; ip addr show eth0 | grep -q 192.0.2.99")
	})
}

func TestWhatIsNoLongerWantedGoes(t *testing.T) {
	nstest.Run(t, func() {
		b := newBench(t)
		b.apply(first, upA+upB, "applied [br0 eth0 eth1]")
		b.apply(swapped, upSwapped, "applied [br0 eth0 eth1]")
		if diff := cmp.Diff("eth0@far1: 1500\neth1@far0: 1500\nlo: 65536\neth1@far0 192.0.2.10/24 \nlo 127.0.0.1/8 \n"+
			"192.0.2.0/24 dev eth1 proto kernel scope link src 192.0.2.10", b.state()); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	})
}

func TestANICTakesTheNameOfAnOldBridge(t *testing.T) {
	nstest.Run(t, func() {
		b := newBench(t)
		b.apply(first, upA+upB, "applied [br0 eth0 eth1]")
		second, _, _ := strings.Cut(first, "set-name: eth1")
		b.apply(second+"set-name: br0}\n", "ip -details link show br0 | grep -q veth", "applied [br0]")
	})
}

func TestRollback(t *testing.T) {
	nstest.Run(t, func() {
		b := newBench(t)
		b.apply(first, upA+upB, "applied [br0 eth0 eth1]")
		state, files := b.state(), roottest.Read(t, b.root)
		restored := func(cause string) {
			t.Helper()
			if diff := cmp.Diff(state, b.state()) + cmp.Diff(files, roottest.Read(t, b.root)); diff != "" {
				t.Fatalf("after %s (-before +after):\n%s", cause, diff)
			}
		}

		for script, want := range map[string]string{
			"ip link set eth1 up":                            "a (eth1): addresses: wanted 192.0.2.10/24, found none",
			upSwapped + "ip addr add 192.0.2.11/24 dev eth1": "eth1: addresses: wanted nothing of the previous install, found 192.0.2.11/24",
			upSwapped + "ip route add default via 192.0.2.1": "eth1: routes: wanted nothing of the previous install, found default via 192.0.2.1",
			upSwapped + "ip link add br0 type bridge":        "br0: link: wanted nothing of the previous install, found the bridge",
		} {
			result := b.apply(swapped, script, "rolled-back [br0 eth0 eth1]")
			if got := fmt.Sprint(result.Report.Mismatches); !strings.Contains(got, want) {
				t.Errorf("the mismatches are %s, want %s", got, want)
			}
			restored(script)
		}

		ctx, cancel := context.WithCancelCause(t.Context())
		defer cancel(nil)
		for cause, up := range map[string]func() error{
			"ifup failed": func() error { return errors.New("ifup failed") },
			"interrupt":   func() error { cancel(errors.New("interrupt")); return ctx.Err() },
		} {
			b.up = up
			runCtx := t.Context()
			if cause == "interrupt" {
				runCtx = ctx
			}
			if result, err := Run(runCtx, b.job(swapped)); err != nil || result.Outcome != RolledBack || result.Failure.Error() != cause {
				t.Fatalf("%s: got %+v, %v", cause, result, err)
			}
			restored(cause)
		}
	})
}

func TestRefusalsChangeNothing(t *testing.T) {
	nstest.Run(t, func() {
		b := newBench(t)
		nstest.Shell(t, "ip link set eth1 up; ip addr add 192.0.2.10/24 dev eth1")
		state := b.state()
		for config, want := range map[string]string{
			`ethernets: {a: {match: {macaddress: "02:00:00:00:00:07"}, dhcp4: true}}`:    "a: this machine has no NIC with the MAC 02:00:00:00:00:07",
			`ethernets: {a: {match: {macaddress: "02:00:00:00:00:00"}, set-name: eth1}}`: "the name eth1 belongs to a link that is in use",
			`ethernets: {a: {match: {name: "eth*"}, set-name: lan}}`:                     "only one can be named lan",
		} {
			_, err := Run(t.Context(), b.job(config))
			if refusal, refused := errors.AsType[*Refusal](err); !refused || !strings.Contains(refusal.Problems.Err().Error(), want) {
				t.Errorf("%s: got %+v", config, err)
			}
		}
		job := b.job(first)
		job.Review = func(diag.List) error { return io.EOF }
		if _, err := Run(t.Context(), job); !errors.Is(err, io.EOF) {
			t.Errorf("after a review that says no: %v", err)
		}
		if diff := cmp.Diff(state, b.state()) + cmp.Diff(roottest.Files{}, roottest.Read(t, b.root)); diff != "" {
			t.Errorf("(-before +after):\n%s", diff)
		}
	})
}

func TestAWorkerIsAloneAndNeverBlocks(t *testing.T) {
	nstest.Run(t, func() {
		stalled, terminal := io.Pipe()
		w, err := StartWorker(t.Context(), terminal, terminal)
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprintln(w.Stderr, "one")
		fmt.Fprintln(w.Stdout, "two")
		if log, err := os.ReadFile(LogFile); err != nil || string(log) != "one\ntwo\n" {
			t.Errorf("the log has %q (%v)", log, err)
		}
		if _, err := StartWorker(t.Context(), io.Discard, io.Discard); err == nil || !strings.Contains(err.Error(), "another apply is running") {
			t.Errorf("a second worker: %v", err)
		}
		go func() { w.Close(); terminal.CloseWithError(nil) }()
		if shown, err := io.ReadAll(stalled); err != nil || string(shown) != "one\ntwo\n" {
			t.Errorf("the terminal got %q (%v)", shown, err)
		}
	})
}
