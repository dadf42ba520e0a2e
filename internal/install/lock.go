package install

import (
	"errors"
	"fmt"
	"os"
	"path"
	"syscall"
	"time"
)

// The lock is a file that only its owner can open. If it were the folder, any
// user could hold it and stall the boot.
const lockName = StateDir + "/lock"

// lockWait is longer than an apply takes, with its rollback.
var lockWait = 5 * time.Minute

// A lock keeps other installs out of a root. The kernel drops it if the process dies.
type lock struct {
	disk *disk
	file *os.File
	// created lists the folders that were made to hold it.
	created []string
}

func acquire(d *disk) (*lock, error) {
	l := &lock{disk: d}
	vanished := 0
	for deadline := time.Now().Add(lockWait); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		held, err := l.try()
		d.forget()
		if held {
			return l, nil
		}
		// The last holder may have removed the folder under us.
		if errors.Is(err, syscall.ENOENT) && vanished < 100 {
			vanished++
		} else if err != nil {
			d.prune(l.created)
			return nil, err
		}
	}
	return nil, fmt.Errorf("another netrender has held %s for %v", d.root.Path(lockName), lockWait)
}

func (l *lock) try() (held bool, err error) {
	name, err := l.disk.locate(lockName)
	if err != nil {
		return false, err
	}
	for _, dir := range l.disk.missingFolders(path.Dir(name)) {
		if err := l.disk.mkdir(dir); err != nil {
			return false, err
		}
		l.created = append(l.created, dir)
	}
	file, err := l.disk.root.OS().OpenFile(name, os.O_RDWR|os.O_CREATE, 0o600)
	if errors.Is(err, syscall.EROFS) && l.disk.root.Exists(name) {
		// An install that changes nothing succeeds on a read-only root.
		file, err = l.disk.root.OS().Open(name)
	}
	if err != nil {
		return false, l.disk.fail("lock", lockName, err)
	}
	err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if err == nil && l.isAt(file, name) {
		l.file = file
		return true, nil
	}
	_ = file.Close()
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return false, nil
	}
	return false, l.disk.fail("lock", lockName, err)
}

// isAt is false if the last holder removed the file after we had opened it.
func (l *lock) isAt(file *os.File, name string) bool {
	opened, err := file.Stat()
	if err != nil {
		return false
	}
	named, err := l.disk.root.OS().Stat(name)
	return err == nil && os.SameFile(opened, named)
}

// release leaves no trace in a root that has nothing installed.
func (l *lock) release() {
	root := l.disk.root
	if name, err := l.disk.locate(lockName); err == nil && !root.Exists(ManifestPath) && !Interrupted(root) {
		_ = root.OS().Remove(name)
		l.disk.prune(append(l.created, path.Dir(name)))
	}
	_ = l.file.Close()
}
