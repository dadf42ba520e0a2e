package activate

import (
	"context"
	"path/filepath"
	"slices"
)

// GenerateNetplanEarly is GenerateNetplan for a boot that has yet to reach
// sysinit.target. When systemd planned that boot netplan had no YAML, so
// networkd has to be added to the plan.
func GenerateNetplanEarly(ctx context.Context, run Runner) error {
	// Until it was split into two programs, netplan's C generator did all of this
	// by itself, in a fraction of the time that the Python command needs to start.
	generators := []string{"/usr/libexec/netplan/generate", "/lib/netplan/generate"}
	if i := slices.IndexFunc(generators, exists); i >= 0 && !exists("/usr/libexec/netplan/configure") {
		_, err := run(ctx, generators[i])
		return err
	}
	if err := GenerateNetplan(ctx, run); err != nil {
		return err
	}
	wanted, _ := filepath.Glob("/run/systemd/generator*/multi-user.target.wants/systemd-networkd.service")
	if len(wanted) == 0 {
		return nil
	}
	_, err := run(ctx, "systemctl", "start", "--no-block", "systemd-networkd.service")
	return err
}

// ReplugNICs has udev read its files again and meet each NIC anew, as at
// coldplug, and waits for that.
func ReplugNICs(ctx context.Context, run Runner) error {
	if err := ReloadUdev(ctx, run); err != nil {
		return err
	}
	return udevadm(ctx, run, "trigger", "--action=add", "--subsystem-match=net", "--settle")
}
