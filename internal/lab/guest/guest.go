// Package guest runs the lab's guest in QEMU, and runs commands in it.
//
// The guest boots once, into a cached [Snapshot], and each [Guest] starts from
// there in about a second. It then meets its network in the order of a real
// boot:
//
//	g.Enable(ctx, guest.Networkd)   // the image has this back end
//	g.Put(ctx, files...)            // and these files
//	g.Plug(ctx, nics...)            // NICs appear, and udev names them
//	g.StartBackend(ctx)             // the back end starts
//
// [Guest.Reboot] gives a real boot, on any [Machine].
//
// Each NIC is wired to an interface in a network namespace of the same guest,
// which plays the upstream network. No packet leaves QEMU.
package guest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// A Guest is a running virtual machine. Its methods must be called one at a
// time. If a context ends during a call, only Reset and Close work afterwards.
type Guest struct {
	qemu    *qemu
	from    *Snapshot
	machine Machine
	backend Backend
	// temp holds all that Close removes, and dir the disk in use.
	temp, dir string
}

func newGuest(from *Snapshot) (*Guest, error) {
	temp, err := os.MkdirTemp("", "netrender-lab-")
	if err != nil {
		return nil, err
	}
	return &Guest{from: from, temp: temp, dir: temp}, nil
}

// Close ends the guest, and removes its files and snapshots.
func (g *Guest) Close() error {
	if g.qemu != nil {
		g.qemu.kill()
	}
	return os.RemoveAll(g.temp)
}

// Machine returns the guest's hardware, with all that has been plugged in.
func (g *Guest) Machine() Machine { return g.machine.clone() }

func (m Machine) clone() Machine {
	m.NICs, m.Disks, m.SMBIOS = slices.Clone(m.NICs), slices.Clone(m.Disks), slices.Clone(m.SMBIOS)
	return m
}

// Console returns what the guest has written to its console since QEMU started.
func (g *Guest) Console() string {
	data, _ := os.ReadFile(g.console())
	return string(data)
}

func (g *Guest) console() string { return filepath.Join(g.temp, "console") }
func (g *Guest) disk() string    { return filepath.Join(g.dir, "disk.qcow2") }

func (g *Guest) launch(ctx context.Context, m Machine, state string) error {
	q, err := startQEMU(ctx, append(m.args(g.from.Image),
		"-drive", "if=none,id=root,format=qcow2,cache=unsafe,file="+escapeOption(g.disk()),
		"-chardev", "file,id=console,path="+escapeOption(g.console()), "-serial", "chardev:console"), state)
	if err != nil {
		return fmt.Errorf("starting the guest: %w", err)
	}
	g.qemu = q
	return nil
}

// boot starts the guest from its disk, and waits until systemd has no job left.
func (g *Guest) boot(ctx context.Context, m Machine) error {
	if err := g.launch(ctx, m, ""); err != nil {
		return err
	}
	// A unit that failed is for the caller to find.
	_, err := g.Run(ctx, "systemctl is-system-running --wait")
	return err
}

// Reboot syncs the disk, cuts the power, and boots from that disk on the given
// machine. It returns when systemd has finished starting units.
func (g *Guest) Reboot(ctx context.Context, m Machine) error {
	if err := errors.Join(m.Check(), g.Put(ctx, nameRules(m.NICs))); err != nil {
		return err
	}
	if _, err := g.Output(ctx, "sync"); err != nil {
		return err
	}
	if err := g.qemu.quit(ctx); err != nil {
		return err
	}
	g.machine = m.clone()
	// A boot's own time-outs must be right, so there is no waiting for checkClock.
	m.KernelArgs = "clocksource=" + steadyClock + " " + m.KernelArgs
	return g.boot(ctx, m)
}

// Plug adds NICs, and returns when udev has dealt with them. As at boot, udev
// reads its rules afresh, and starts only when all of the NICs exist.
func (g *Guest) Plug(ctx context.Context, nics ...NIC) error {
	m := g.Machine()
	m.NICs = append(m.NICs, nics...)
	if err := m.Check(); err != nil {
		return err
	}
	rules := nameRules(m.NICs)
	script := fmt.Sprintf("printf %%s %s >/%s\nudevadm control --reload --stop-exec-queue", Quote(string(rules.Data)), rules.Path)
	if g.backend == Netplan {
		// At boot, netplan's generator has written its rules before udev starts.
		// Having systemd run it, by a reload, would take seconds.
		script = `cd /run/systemd
rm -f generator/netplan.stamp
/usr/lib/systemd/system-generators/netplan $PWD/generator $PWD/generator.early $PWD/generator.late || true
` + script
	}
	if _, err := g.Output(ctx, script); err != nil {
		return err
	}
	// The kernel takes devices that arrive together in no fixed order, and so
	// could swap eth0 and eth1.
	wait := ""
	for n := len(g.machine.NICs); n < len(m.NICs); n++ {
		if wait != "" {
			if _, err := g.Output(ctx, wait); err != nil {
				return err
			}
		}
		if err := g.qemu.human(ctx, "device_add "+m.NICs[n].device(n)); err != nil {
			return err
		}
		wait = fmt.Sprintf("until [ -e /sys/bus/pci/devices/0000:00:%02x.0/virtio*/net/*/address ]; do sleep 0.1; done\n", nicSlot+n)
	}
	g.machine = m
	// In the foreground, udevadm would wait seconds for udev's idle workers to
	// exit, because they inherit its connection.
	_, err := g.Output(ctx, wait+"udevadm control --start-exec-queue &\nudevadm settle")
	return err
}

// SetCarrier plugs in or pulls out the cable of the n-th NIC. Reset and Reboot
// plug it back in.
func (g *Guest) SetCarrier(ctx context.Context, n int, on bool) error {
	return g.qemu.execute(ctx, "set_link", struct {
		Name string `json:"name"`
		Up   bool   `json:"up"`
	}{fmt.Sprintf("nic%d", n), on}, nil)
}

// AttachDisk plugs in a disk like those of [Machine.Disks]. It does not wait
// for the guest to notice.
func (g *Guest) AttachDisk(ctx context.Context, path string) error {
	m := g.Machine()
	m.Disks = append(m.Disks, path)
	if err := m.Check(); err != nil {
		return err
	}
	n := len(m.Disks) - 1
	err := g.qemu.execute(ctx, "blockdev-add", struct {
		Driver   string `json:"driver"`
		Name     string `json:"node-name"`
		ReadOnly bool   `json:"read-only"`
		Path     string `json:"filename"`
	}{"file", fmt.Sprintf("disk%d", n), true, path}, nil)
	if err != nil {
		return err
	}
	g.machine = m
	return g.qemu.human(ctx, "device_add "+diskDevice(n))
}
