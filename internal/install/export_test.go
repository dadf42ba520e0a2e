package install

import (
	"testing"
	"time"
)

// BeforeWrite runs hook ahead of each change to the disk, until the test ends.
func BeforeWrite(t *testing.T, hook func() error) {
	beforeWrite = hook
	t.Cleanup(func() { beforeWrite = func() error { return nil } })
}

// LockWait sets how long an install waits for another, until the test ends.
func LockWait(t *testing.T, wait time.Duration) {
	old := lockWait
	lockWait = wait
	t.Cleanup(func() { lockWait = old })
}
