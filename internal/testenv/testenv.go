// Package testenv lets a test ask for something that the host may lack.
//
// On a machine with only Go such a test is skipped. With NETRENDER_TEST_ALL=1,
// which CI sets, it fails instead, so that CI cannot skip it unnoticed.
package testenv

import (
	"flag"
	"os"
	"os/exec"
	"runtime"
	"testing"
)

// Required reports whether every test has to run.
func Required() bool { return os.Getenv("NETRENDER_TEST_ALL") == "1" }

// Missing ends a test that cannot run here, and gives the reason.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if Required() {
		t.Fatalf("NETRENDER_TEST_ALL is set, but "+format, args...)
	}
	t.Skipf(format, args...)
}

// NeedPrograms ends the test unless every program is on PATH.
func NeedPrograms(t testing.TB, names ...string) {
	t.Helper()
	for _, name := range names {
		if _, err := exec.LookPath(name); err != nil {
			Missing(t, "%s is not installed", name)
		}
	}
}

// NeedRoot ends the test unless it runs as root on Linux.
func NeedRoot(t testing.TB) {
	t.Helper()
	if runtime.GOOS != "linux" || os.Geteuid() != 0 {
		Missing(t, "the test needs root on Linux")
	}
}

// SeedProperties makes a package's property tests try the same cases in every
// run, unless -rapid.seed asks for others. Call it from TestMain.
func SeedProperties() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}
