package image

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"
)

// A Cache is a folder of entries that any number of processes may share. An
// entry appears whole or not at all, and never changes.
type Cache struct {
	dir string

	mu       sync.Mutex
	progress io.Writer
}

// OpenCache returns the cache in $NETRENDER_LAB_CACHE, or else netrender/lab in
// the user's cache folder. Progress goes to the writer, which may be nil.
func OpenCache(progress io.Writer) (*Cache, error) {
	dir := os.Getenv("NETRENDER_LAB_CACHE")
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return nil, fmt.Errorf("no place for the lab's cache: %w; set NETRENDER_LAB_CACHE", err)
		}
		dir = filepath.Join(base, "netrender", "lab")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	return &Cache{dir: dir, progress: progress}, nil
}

// Dir returns the cache's folder.
func (c *Cache) Dir() string { return c.dir }

// Logf reports progress, as one line.
func (c *Cache) Logf(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.progress != nil {
		fmt.Fprintf(c.progress, format+"\n", args...)
	}
}

// Entry returns the folder of the named entry. If there is none, one process
// calls fill with an empty folder, and the others wait for it.
func (c *Cache) Entry(ctx context.Context, name string, fill func(dir string) error) (string, error) {
	dir := filepath.Join(c.dir, name)
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return dir, err
	}
	if err := os.MkdirAll(c.dir, 0o755); err != nil {
		return "", err
	}
	lock, err := c.lock(ctx, name)
	if err != nil {
		return "", err
	}
	defer func() { _ = lock.Close() }()
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return dir, err
	}

	// The name is fixed, so that what a killed process left is cleared here.
	work := dir + ".partial"
	if err := os.RemoveAll(work); err != nil {
		return "", err
	}
	if err := os.Mkdir(work, 0o755); err != nil {
		return "", err
	}
	if err := fill(work); err != nil {
		return "", errors.Join(err, os.RemoveAll(work))
	}
	return dir, os.Rename(work, dir)
}

// lock polls, because a blocking flock cannot be cancelled.
func (c *Cache) lock(ctx context.Context, name string) (*os.File, error) {
	file, err := os.OpenFile(filepath.Join(c.dir, name+".lock"), os.O_CREATE|os.O_RDWR, 0o644)
	if err != nil {
		return nil, err
	}
	for first := true; ; first = false {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return file, nil
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, errors.Join(fmt.Errorf("locking %s: %w", file.Name(), err), file.Close())
		}
		if first {
			c.Logf("waiting for another process to build %s", name)
		}
		select {
		case <-ctx.Done():
			return nil, errors.Join(ctx.Err(), file.Close())
		case <-time.After(100 * time.Millisecond):
		}
	}
}
