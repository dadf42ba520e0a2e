package main

import (
	"bytes"
	"errors"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"netrender/internal/cli"
)

// TestMain lets the test binary stand for the stopwatch and for netrender.
func TestMain(m *testing.M) {
	serveAsStopwatch()
	if len(os.Args) > 1 && os.Args[1] == "net-convert" {
		os.Exit(cli.Main())
	}
	os.Exit(m.Run())
}

func newBench(t *testing.T) *bench {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return &bench{
		ctx: t.Context(), root: t.TempDir(), rounds: 1, progress: io.Discard,
		netrender: &program{name: "netrender", command: netConvert(self, "net-convert")},
		cloudInit: findCloudInit(t.Context(), []string{"no-such-cloud-init"}),
		netplan:   &program{name: "netplan", missing: errors.New("there is no lab")},
	}
}

func report(t *testing.T, b *bench, s section, wanted ...string) {
	t.Helper()
	var out strings.Builder
	if err := b.report(&out, []section{s}); err != nil {
		t.Fatal(err)
	}
	for _, text := range wanted {
		if !strings.Contains(out.String(), text) {
			t.Errorf("the report lacks %q:\n%s", text, &out)
		}
	}
}

func TestMissingPeersAreNamed(t *testing.T) {
	report(t, newBench(t), sections[0], "- cloud-init: not measured: ", "no-such-cloud-init", "- netplan: not measured: there is no lab",
		"### One NIC", "\n| eni | ", "| not measured |  | not measured |  |\n")
}

func TestAPeerThatDoesNoWorkIsNotTimed(t *testing.T) {
	for peer, note := range map[string]string{"false": "cloud-init failed with exit status 1", "true": "cloud-init wrote nothing"} {
		b := newBench(t)
		b.cloudInit = findCloudInit(t.Context(), []string{peer})
		ours, theirs, _ := b.jobs(bondWithVLANsV1(2), toNetplan)
		if err := b.compare(peer, ours, theirs); err != nil {
			t.Fatal(err)
		}
		table := newTable("", "")
		if cost, _ := table.versus(ours, theirs, 1); cost != "not measured" || !strings.Contains(table.String(), note) {
			t.Errorf("%s: got %q and the notes %q", peer, cost, table.notes)
		}
	}
}

func TestOurOwnFailureIsAnError(t *testing.T) {
	b := newBench(t)
	if err := b.compare("", &job{program: b.netrender, input: "version: 3", to: toNetplan}); err == nil {
		t.Error("a refused input was timed")
	}
}

func TestMediansAreJudged(t *testing.T) {
	took := func(milliseconds ...time.Duration) *job {
		j := new(job)
		for _, ms := range milliseconds {
			j.samples = append(j.samples, sample{Wall: ms * time.Millisecond, Peak: 3 << 20})
		}
		return j
	}
	table, ours, peer := newTable("", ""), took(900, 2, 1), took(130, 110)
	if cost, ratio := table.versus(ours, peer, 60); cost != "120 ms, 3.0 MiB" || ratio != "60.0×" || table.misses != 0 {
		t.Errorf("got %q, %q and %d misses", cost, ratio, table.misses)
	}
	if _, ratio := table.versus(ours, peer, 61); ratio != "**60.0×, miss**" || table.misses != 1 {
		t.Errorf("got %q and %d misses", ratio, table.misses)
	}
}

// skipUnderRace skips a test of costs, which the race detector multiplies.
func skipUnderRace(t *testing.T) {
	t.Helper()
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector changes time and memory")
	}
}

func TestPeakMemoryIsNotInherited(t *testing.T) {
	skipUnderRace(t)
	ballast := bytes.Repeat([]byte{1}, 64<<20)
	s, err := command{Argv: []string{"/bin/sh", "-c", "exit 7"}}.sample(t.Context())
	runtime.KeepAlive(ballast)
	if err != nil || s.Status != 7 || s.Peak < 100<<10 || s.Peak > 32<<20 {
		t.Errorf("got %+v, %v", s, err)
	}
}

// TestRefusalsAreCheap goes by CPU time, which a busy machine changes far less
// than it does the clock. On one CPU the two are otherwise the same.
func TestRefusalsAreCheap(t *testing.T) {
	skipUnderRace(t)
	t.Setenv("GOMAXPROCS", "1")
	for _, e := range pastTheLimits() {
		t.Run(e.title, func(t *testing.T) {
			s, err := newBench(t).worstOf(e)
			if err != nil {
				t.Fatal(err)
			}
			t.Log(duration(s.CPU), mebibytes(s.Peak))
			if s.CPU > refusalTime || s.Peak > mostMemory {
				t.Error("that is over the target")
			}
		})
	}
}
