package install

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"syscall"

	"netrender/internal/rootfs"
)

// beforeWrite runs ahead of each operation that changes the disk. Tests use it
// to fail or kill an install at every one of them.
var beforeWrite = func() error { return nil }

// A node is what a path holds: a file or a symlink. A nil *node is nothing.
type node struct {
	data []byte
	// link is a symlink's target. It is empty for a file.
	link string
	mode fs.FileMode
	// owner is nil for a file that will belong to whoever runs the install.
	owner *owner
	// label is the SELinux context, if there is one.
	label string
}

type owner struct{ uid, gid int }

func (n *node) uid() int {
	if n == nil || n.owner == nil {
		return 0
	}
	return n.owner.uid
}

// digest identifies n's content.
func (n *node) digest() string {
	switch {
	case n == nil:
		return ""
	case n.link != "":
		return "symlink to " + n.link
	}
	return Digest(n.data)
}

// A disk does single operations in a root. Its paths have no symlinks in their
// folders: they come from locate. It keeps each folder open, since finding the
// folder would otherwise cost more than writing a small file in it.
type disk struct {
	root     *rootfs.Root
	resolved map[string]string
	folders  map[string]*os.Root
}

func newDisk(root *rootfs.Root) *disk {
	return &disk{root: root, resolved: map[string]string{}, folders: map[string]*os.Root{}}
}

// forget closes the folders, which others may change while we hold no lock.
func (d *disk) forget() {
	for _, folder := range d.folders {
		_ = folder.Close()
	}
	clear(d.folders)
	clear(d.resolved)
}

// locate resolves the folder of name inside the root.
func (d *disk) locate(name string) (string, error) {
	dir, ok := d.resolved[path.Dir(name)]
	if !ok {
		var err error
		if dir, err = d.root.Resolve(path.Dir(name)); err != nil {
			return "", err
		}
		d.resolved[path.Dir(name)] = dir
	}
	return path.Join(dir, path.Base(name)), nil
}

func (d *disk) fail(verb, file string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot %s %s: %w", verb, d.root.Path(file), rootfs.Cause(err))
}

func (d *disk) folder(dir string) (*os.Root, error) {
	if folder, ok := d.folders[dir]; ok {
		return folder, nil
	}
	folder, err := d.root.OS().OpenRoot(dir)
	if err != nil {
		// os.Root has a plain error of its own for a file in a folder's place.
		if info, statErr := d.root.OS().Lstat(dir); statErr == nil && !info.IsDir() {
			err = syscall.ENOTDIR
		}
		return nil, err
	}
	d.folders[dir] = folder
	return folder, nil
}

// change runs an operation in the folder of file.
func (d *disk) change(file string, op func(folder *os.Root, base string) error) error {
	folder, err := d.folder(path.Dir(file))
	if err == nil {
		err = beforeWrite()
	}
	if err != nil {
		return err
	}
	return op(folder, path.Base(file))
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func (d *disk) lstat(file string) (fs.FileInfo, error) {
	folder, err := d.folder(path.Dir(file))
	if err != nil {
		return nil, err
	}
	return folder.Lstat(path.Base(file))
}

// read returns what is at file, without following a symlink there.
func (d *disk) read(file string) (*node, error) {
	info, err := d.lstat(file)
	if isAbsent(err) {
		return nil, nil
	} else if err != nil {
		return nil, d.fail("read", file, err)
	}
	uid, gid := rootfs.Owner(info)
	n := &node{mode: info.Mode().Perm(), owner: &owner{uid, gid}}
	folder := d.folders[path.Dir(file)]
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		n.link, err = folder.Readlink(path.Base(file))
	case info.IsDir():
		return nil, d.fail("replace", file, errors.New("it is a folder"))
	case !info.Mode().IsRegular() || info.Size() > rootfs.MaxFileSize:
		return nil, d.fail("replace", file, errors.New("it is not a regular file of a sensible size"))
	default:
		err = readFile(folder, path.Base(file), n)
	}
	return n, d.fail("read", file, err)
}

func readFile(folder *os.Root, base string, n *node) error {
	file, err := folder.Open(base)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // only read
	n.label = getLabel(file)
	n.data, err = io.ReadAll(file)
	return err
}

// create makes a new file or symlink. It reports whether n has a label that
// the file could not be given, which takes privileges.
func (d *disk) create(file string, n *node, sync bool) (unlabelled bool, err error) {
	err = d.change(file, func(folder *os.Root, base string) error {
		if n.link != "" {
			return folder.Symlink(n.link, base)
		}
		// O_NONBLOCK means nothing to a regular file, but without it package os
		// spends four system calls on setting and clearing it.
		f, err := folder.OpenFile(base, os.O_WRONLY|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, 0o600)
		if err != nil {
			return err
		}
		unlabelled = n.label != "" && setLabel(f, n.label) != nil
		return cmp.Or(fill(f, n, sync), f.Close())
	})
	return unlabelled, err
}

func fill(f *os.File, n *node, sync bool) error {
	if err := beforeWrite(); err != nil {
		return err
	}
	if _, err := f.Write(n.data); err != nil {
		return err
	}
	if n.owner != nil {
		// Only root can give a file away, and in a user namespace not to everyone.
		err := f.Chown(n.owner.uid, n.owner.gid)
		if err != nil && !errors.Is(err, syscall.EPERM) && !errors.Is(err, syscall.EINVAL) {
			return err
		}
	}
	if err := f.Chmod(n.mode); err != nil || !sync {
		return err
	}
	return f.Sync()
}

// rename moves a file within its folder.
func (d *disk) rename(from, to string) error {
	return d.change(from, func(folder *os.Root, base string) error { return folder.Rename(base, path.Base(to)) })
}

// link gives a file a second name in its folder.
func (d *disk) link(from, to string) error {
	return d.change(from, func(folder *os.Root, base string) error { return folder.Link(base, path.Base(to)) })
}

// remove succeeds if the file is not there.
func (d *disk) remove(file string) error {
	if _, err := d.lstat(file); isAbsent(err) {
		return nil
	}
	return d.fail("remove", file, d.change(file, (*os.Root).Remove))
}

// missingFolders returns dir and those of its parents that do not exist,
// outermost first.
func (d *disk) missingFolders(dir string) []string {
	if _, err := d.folder(dir); !errors.Is(err, fs.ErrNotExist) || dir == "." {
		return nil
	}
	return append(d.missingFolders(path.Dir(dir)), dir)
}

func (d *disk) mkdir(dir string) error {
	return d.fail("create", dir, d.change(dir, func(folder *os.Root, base string) error {
		if err := folder.Mkdir(base, 0o755); errors.Is(err, fs.ErrExist) {
			return nil
		} else if err != nil {
			return err
		}
		// Undo the umask, which would hide the files from networkd.
		return folder.Chmod(base, 0o755)
	}))
}

// prune removes those of the folders that are empty, innermost first.
func (d *disk) prune(dirs []string) {
	dirs = slices.Sorted(slices.Values(dirs))
	for _, dir := range slices.Backward(dirs) {
		if info, err := d.lstat(dir); err == nil && info.IsDir() {
			_ = d.root.OS().Remove(dir)
		}
	}
	d.forget()
}

// sync makes a folder's entries last through a power cut. With everything set
// it does so for all of its file system, contents included.
func (d *disk) sync(dir string, everything bool) error {
	return d.fail("sync", dir, d.change(dir+"/_", func(folder *os.Root, _ string) error {
		f, err := folder.Open(".")
		if err != nil {
			return err
		}
		defer f.Close() //nolint:errcheck // only read
		if everything {
			return syncFileSystem(f)
		}
		// Some file systems, such as 9p and FUSE ones, cannot sync a folder.
		if err := f.Sync(); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
		return nil
	}))
}
