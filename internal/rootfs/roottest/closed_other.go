//go:build !linux

package roottest

import (
	"os"
	"testing"
)

func heedingModes(t testing.TB, f func()) {
	if os.Geteuid() == 0 {
		t.Skip("root passes over a file's mode")
	}
	f()
}
