// Benchmark measures netrender as a whole process, beside cloud-init's
// net-convert and netplan's generator, and prints the tables of
// docs/performance.md. Run it in the repository, on an idle machine:
//
//	go run ./benchmark [-cloud-init COMMAND] [-dir DIR] [-only SECTION] [-cpu]
//
// The peers need root: both give files away, and netplan runs in a chroot.
// A missed target is marked in the tables and does not change the exit status.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
)

type options struct {
	cloudInit, dir, only string
	cpu                  bool
}

// A section is one table of the report.
type section struct {
	name, title string
	measure     func(*bench) (*table, error)
}

var sections = []section{
	{"nic", "One NIC", (*bench).oneNIC},
	{"bond", "A bond with 200 VLANs", (*bench).bond},
	{"growth", "Ten times the input", (*bench).growth},
	{"limits", "At the limits", (*bench).limits},
}

func main() {
	serveAsStopwatch()
	var opts options
	flag.StringVar(&opts.cloudInit, "cloud-init", "cloud-init devel net-convert", "the `COMMAND` that runs cloud-init's net-convert, split at spaces")
	flag.StringVar(&opts.dir, "dir", "/dev/shm", "work under `DIR`, a tmpfs with 500 MiB free that allows programs to run")
	flag.StringVar(&opts.only, "only", "", "measure one `SECTION`: nic, bond, growth or limits")
	flag.BoolVar(&opts.cpu, "cpu", false, "report user and system time in place of wall time, for a busy machine")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, opts, os.Stdout, os.Stderr)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "benchmark:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, opts options, out, progress io.Writer) (err error) {
	chosen := slices.DeleteFunc(slices.Clone(sections), func(s section) bool { return opts.only != "" && s.name != opts.only })
	if len(chosen) == 0 {
		return fmt.Errorf("there is no section %q", opts.only)
	}
	work, err := os.MkdirTemp(opts.dir, "netrender-benchmark-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(work)) }()

	b := &bench{ctx: ctx, root: work, rounds: 51, cpu: opts.cpu, progress: progress}
	if b.netrender, err = buildNetrender(ctx, work); err != nil {
		return err
	}
	b.cloudInit = findCloudInit(ctx, strings.Fields(opts.cloudInit))
	b.netplan = unpackNetplan(ctx, work)
	return b.report(out, chosen)
}

func (b *bench) report(out io.Writer, chosen []section) error {
	fmt.Fprintf(out, "- Machine: %s\n", describeMachine(b.root))
	if b.cpu {
		fmt.Fprintln(out, "- Times are user and system CPU time. The targets are for wall time.")
	}
	for _, p := range []*program{b.netrender, b.cloudInit, b.netplan} {
		if p.missing != nil {
			fmt.Fprintf(out, "- %s: not measured: %v\n", p.name, p.missing)
		} else {
			fmt.Fprintf(out, "- %s: %s\n", p.name, p.version)
		}
	}
	misses := 0
	for _, s := range chosen {
		t, err := s.measure(b)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "\n### %s\n\n%s", s.title, t)
		misses += t.misses
	}
	fmt.Fprintf(out, "\nFigures that miss their target: %d.\n", misses)
	return nil
}
