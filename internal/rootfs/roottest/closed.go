package roottest

import (
	"os"
	"testing"
)

// WhileClosed calls f while nobody may use a folder, not even root. f must do
// its reading in the calling goroutine.
func WhileClosed(t testing.TB, dir string, f func()) {
	t.Helper()
	if err := os.Chmod(dir, 0); err != nil {
		t.Fatal(err)
	}
	defer os.Chmod(dir, 0o755) //nolint:errcheck // the folder's removal reports it
	heedingModes(t, f)
}
