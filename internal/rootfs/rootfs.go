// Package rootfs gives access to the files of a system that may not be the
// running one: a mounted image, a chroot, or "/".
//
// Every name is taken as the system itself would take it. An absolute symlink
// and ".." resolve inside the root, so nothing outside it can be reached.
package rootfs

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	securejoin "github.com/cyphar/filepath-securejoin"
)

// MaxFileSize is the most that ReadFile reads. Logs are the largest files that
// anything here looks at.
const MaxFileSize = 64 << 20

// A Root is a folder that stands for "/".
//
// Names have slashes and may start with one: "/etc/hosts" and "etc/hosts" are
// the same file. A Root is an fs.FS, with Stat, ReadFile, ReadDir, ReadLink and
// Lstat. Its errors give the path on this machine.
type Root struct {
	dir  string // as the user gave it
	real string // absolute, without symlinks
	os   *os.Root
}

// Open returns the Root at dir.
func Open(dir string) (*Root, error) {
	root := &Root{dir: dir}
	var err error
	if root.real, err = filepath.EvalSymlinks(dir); err == nil {
		root.real, err = filepath.Abs(root.real)
	}
	if err == nil {
		root.os, err = os.OpenRoot(root.real)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open the root %s: %w", dir, Cause(err))
	}
	return root, nil
}

// Close releases the root.
func (r *Root) Close() error { return r.os.Close() }

// Dir returns the folder, as it was given to Open.
func (r *Root) Dir() string { return r.dir }

// IsHost reports whether the root is "/" of this process.
func (r *Root) IsHost() bool {
	here, err := r.os.Stat(".")
	if err != nil {
		return false
	}
	host, err := os.Stat("/")
	return err == nil && os.SameFile(here, host)
}

// Path returns name as a path on this machine, for messages. It resolves no
// symlink, so it is not for opening.
func (r *Root) Path(name string) string { return filepath.Join(r.dir, path.Clean("/"+name)) }

// Resolve follows every symlink in name, and returns a clean path that is
// relative to the root. Parts that do not exist are kept as they are.
func (r *Root) Resolve(name string) (string, error) {
	joined, err := securejoin.SecureJoin(r.real, name)
	if err != nil {
		return "", r.fail("resolve", name, err)
	}
	return filepath.Rel(r.real, joined)
}

// ResolveParent is like Resolve, but does not follow the last part of name.
func (r *Root) ResolveParent(name string) (string, error) {
	dir, base := path.Split(name)
	if base == "" || base == "." || base == ".." {
		return r.Resolve(name)
	}
	dir, err := r.Resolve(dir)
	if err != nil {
		return "", err
	}
	return path.Join(dir, base), nil
}

// OS returns the handle through which to write. It refuses absolute symlinks,
// so give it names from Resolve or ResolveParent.
func (r *Root) OS() *os.Root { return r.os }

// Open opens a file or folder for reading. It refuses a device, socket or pipe:
// in an image these would reach this machine's hardware, or block for ever.
func (r *Root) Open(name string) (fs.File, error) {
	file, err := r.open(name)
	if err != nil {
		return nil, err
	}
	return file, nil
}

// direct reports whether the kernel resolves names as Resolve does, which it does
// for "/". That takes one system call in place of a dozen, and a boot looks at
// hundreds of names.
func (r *Root) direct() bool { return r.real == "/" }

func (r *Root) open(name string) (*os.File, error) {
	if r.direct() {
		info, err := r.Stat(name)
		if err != nil {
			return nil, r.fail("open", name, err)
		}
		if info.Mode().IsRegular() || info.IsDir() {
			file, err := os.Open("/" + name)
			return file, r.fail("open", name, err)
		}
	}
	resolved, err := r.Resolve(name)
	if err != nil {
		return nil, err
	}
	info, err := r.os.Stat(resolved)
	if err != nil {
		return nil, r.fail("open", name, err)
	}
	if !info.Mode().IsRegular() && !info.IsDir() {
		if resolved == "dev/null" {
			return os.Open(os.DevNull) // how systemd and udev mask a file
		}
		return nil, r.fail("open", name, errors.New("not a regular file"))
	}
	file, err := r.os.Open(resolved)
	return file, r.fail("open", name, err)
}

// ReadFile returns the content of a regular file of at most MaxFileSize bytes.
func (r *Root) ReadFile(name string) ([]byte, error) {
	file, err := r.open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	var data bytes.Buffer
	if _, err := data.ReadFrom(io.LimitReader(file, MaxFileSize+1)); err != nil {
		return nil, r.fail("read", name, err)
	}
	if data.Len() > MaxFileSize {
		return nil, r.fail("read", name, fmt.Errorf("larger than %d MiB", MaxFileSize>>20))
	}
	return data.Bytes(), nil
}

// ReadDir returns a folder's entries, sorted by name.
func (r *Root) ReadDir(name string) ([]fs.DirEntry, error) {
	dir, err := r.open(name)
	if err != nil {
		return nil, err
	}
	defer dir.Close() //nolint:errcheck // only read
	entries, err := dir.ReadDir(-1)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, r.fail("list", name, err)
}

// Stat describes the file that name leads to.
func (r *Root) Stat(name string) (fs.FileInfo, error) {
	if r.direct() {
		info, err := os.Stat("/" + name)
		return info, r.fail("stat", name, err)
	}
	resolved, err := r.Resolve(name)
	if err != nil {
		return nil, err
	}
	info, err := r.os.Lstat(resolved)
	return info, r.fail("stat", name, err)
}

// Lstat is like Stat, but describes a symlink itself.
func (r *Root) Lstat(name string) (fs.FileInfo, error) {
	if r.direct() {
		info, err := os.Lstat("/" + name)
		return info, r.fail("stat", name, err)
	}
	resolved, err := r.ResolveParent(name)
	if err != nil {
		return nil, err
	}
	info, err := r.os.Lstat(resolved)
	return info, r.fail("stat", name, err)
}

// ReadLink returns the text of a symlink.
func (r *Root) ReadLink(name string) (string, error) {
	resolved, err := r.ResolveParent(name)
	if err != nil {
		return "", err
	}
	target, err := r.os.Readlink(resolved)
	return target, r.fail("readlink", name, err)
}

// fail gives err the path that the user knows. A path that runs through a file
// does not exist, although the kernel has another word for it.
func (r *Root) fail(op, name string, err error) error {
	if err == nil {
		return nil
	}
	if err = Cause(err); errors.Is(err, syscall.ENOTDIR) {
		err = syscall.ENOENT
	}
	return &fs.PathError{Op: op, Path: r.Path(name), Err: err}
}

// Cause returns err without the system call and the path that package os adds,
// for a message that names the file in its own way.
func Cause(err error) error {
	for {
		var pathErr *fs.PathError
		var linkErr *os.LinkError
		switch {
		case errors.As(err, &pathErr):
			err = pathErr.Err
		case errors.As(err, &linkErr):
			err = linkErr.Err
		default:
			return err
		}
	}
}
