package guest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"netrender/internal/lab/image"
)

// A Snapshot is a running guest, frozen: its memory, devices and disk. Any
// number of guests can start from it, at once, and none can change it.
type Snapshot struct {
	Image *image.Image

	dir     string
	machine Machine
	backend Backend
}

func (s *Snapshot) disk() string  { return filepath.Join(s.dir, "disk.qcow2") }
func (s *Snapshot) state() string { return filepath.Join(s.dir, "state") }

// warmUp does once what nearly every guest would otherwise do for itself.
const warmUp = `modprobe -a bonding 8021q bridge
udevadm settle
sync`

// Prepare returns a snapshot of a guest that has booted, with no NIC and no
// back end enabled. It builds the image and boots it, unless the cache has both.
func Prepare(ctx context.Context, cache *image.Cache, opts image.Options) (*Snapshot, error) {
	if err := image.Require(image.QEMU, image.QEMUImg); err != nil {
		// Name all that is missing at once.
		return nil, image.Require(image.Programs()...)
	}
	img, err := cache.Build(ctx, opts)
	if err != nil {
		return nil, err
	}
	version, err := QEMUVersion(ctx)
	if err != nil {
		return nil, err
	}
	key := image.Hash(append(Machine{}.args(img), version, warmUp)...)
	dir, err := cache.Entry(ctx, "booted-"+key, func(dir string) (err error) {
		cache.Logf("booting the guest (%s)", Accelerator())
		g, err := newGuest(&Snapshot{Image: img})
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, g.Close()) }()
		g.dir = dir
		if err := overlay(ctx, g.disk(), img.Disk, "raw"); err != nil {
			return err
		}
		if err := g.boot(ctx, Machine{}); err != nil {
			return err
		}
		if err := g.checkClock(ctx); err != nil {
			return err
		}
		if _, err := g.Output(ctx, warmUp); err != nil {
			return err
		}
		return g.qemu.save(ctx, filepath.Join(dir, "state"))
	})
	if err != nil {
		return nil, err
	}
	return &Snapshot{Image: img, dir: dir}, nil
}

// QEMUVersion returns the first line of what QEMU says of its version.
func QEMUVersion(ctx context.Context) (string, error) {
	out, err := exec.CommandContext(ctx, image.QEMU, "--version").Output()
	if err != nil {
		return "", fmt.Errorf("%s --version: %w", image.QEMU, err)
	}
	line, _, _ := strings.Cut(string(out), "\n")
	return line, nil
}

// Start returns a new guest, which goes on from the snapshot. It must be closed.
func (s *Snapshot) Start(ctx context.Context) (*Guest, error) {
	g, err := newGuest(s)
	if err != nil {
		return nil, err
	}
	if err := g.Reset(ctx); err != nil {
		return nil, errors.Join(err, g.Close())
	}
	return g, nil
}

// Snapshot freezes the guest as it is, and makes that what Reset returns to.
// The snapshot lasts until the guest is closed. The guest itself stays
// stopped until it is reset.
func (g *Guest) Snapshot(ctx context.Context) (*Snapshot, error) {
	s := &Snapshot{Image: g.from.Image, dir: g.dir, machine: g.Machine(), backend: g.backend}
	if err := g.qemu.save(ctx, s.state()); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(g.temp, "run")
	if err != nil {
		return nil, err
	}
	g.from, g.dir = s, dir
	return s, nil
}

// Reset puts the guest back to its snapshot. Nothing survives: it is a new
// QEMU process with the snapshot's memory and an empty layer over its disk.
func (g *Guest) Reset(ctx context.Context) error {
	if g.qemu != nil {
		g.qemu.kill()
	}
	g.machine, g.backend = g.from.machine.clone(), g.from.backend
	if err := overlay(ctx, g.disk(), g.from.disk(), "qcow2"); err != nil {
		return err
	}
	if err := g.launch(ctx, g.machine, g.from.state()); err != nil {
		return err
	}
	return g.qemu.execute(ctx, "cont", nil, nil)
}

// overlay makes a disk that starts out as base, and takes all the writes.
func overlay(ctx context.Context, path, base, format string) error {
	out, err := exec.CommandContext(ctx, image.QEMUImg, "create", "-q", "-f", "qcow2", "-b", base, "-F", format, path).CombinedOutput()
	if err != nil {
		return fmt.Errorf("making the guest's disk: %w: %s", err, strings.TrimSpace(string(out)))
	}
	return nil
}
