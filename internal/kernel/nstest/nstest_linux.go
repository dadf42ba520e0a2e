// Package nstest runs a test in network and mount namespaces of its own.
package nstest

import (
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"netrender/internal/testenv"
)

const marker = "NETRENDER_TEST_NAMESPACE"

// Run runs body in a new process, as root of new namespaces that hold only a
// loopback link, with an empty /run. It must be all that a top-level test does.
// A process rather than a thread, because goroutines move between threads.
func Run(t *testing.T, body func()) {
	t.Helper()
	if os.Getenv(marker) == t.Name() {
		Shell(t, "mount --make-rprivate /; mount -t tmpfs run /run; mount -t sysfs sys /sys; ip link set lo up")
		body()
		return
	}
	testenv.NeedPrograms(t, "ip", "mount")
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+regexp.QuoteMeta(t.Name())+"$", "-test.timeout=2m")
	cmd.Env = append(os.Environ(), marker+"="+t.Name(), "DBUS_SYSTEM_BUS_ADDRESS=unix:path=/run/dbus/system_bus_socket")
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET | syscall.CLONE_NEWNS}
	if os.Geteuid() != 0 {
		cmd.SysProcAttr.Cloneflags |= syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	// Some hosts allow the namespaces, but nothing to be done in them.
	probe := exec.CommandContext(t.Context(), "sh", "-ec", "mount --make-rprivate /; mount -t sysfs sys /sys; ip link add type veth; ip link add type bridge")
	probe.SysProcAttr = cmd.SysProcAttr
	if out, err := probe.CombinedOutput(); err != nil {
		testenv.Missing(t, "a network namespace with veth and bridges cannot be made: %v %s", err, out)
	}
	out, err := cmd.CombinedOutput()
	if exit := new(exec.ExitError); errors.As(err, &exit) {
		t.Fatalf("in the namespace:\n%s", out)
	} else if err != nil {
		t.Fatal(err)
	}
}

// Shell runs a script that must succeed, and returns its output.
func Shell(t *testing.T, script string) string {
	t.Helper()
	if os.Getenv(marker) == "" {
		t.Fatal("nstest.Shell was called outside nstest.Run, where it would change this machine")
	}
	out, err := exec.CommandContext(t.Context(), "sh", "-ec", script).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}
