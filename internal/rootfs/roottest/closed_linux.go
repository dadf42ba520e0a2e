package roottest

import (
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

// heedingModes calls f without the capabilities by which root passes over a
// file's mode. They belong to the thread.
func heedingModes(t testing.TB, f func()) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var held [2]unix.CapUserData
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	must(unix.Capget(&header, &held[0]))
	fewer := held
	fewer[0].Effective &^= 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_DAC_READ_SEARCH
	must(unix.Capset(&header, &fewer[0]))
	defer func() { must(unix.Capset(&header, &held[0])) }()
	f()
}
