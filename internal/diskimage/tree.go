package diskimage

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
)

// These limits are far above any seed's needs, and bound the work that a
// damaged directory can cause.
const (
	maxEntries  = 100_000
	maxDepth    = 64
	maxSymlinks = 40
)

// A tree is a volume's directories, read in full. It is the fs.FS of both
// formats.
type tree struct {
	volume region
	root   *node
	// foldCase lets a name match in any case, as Linux does on FAT and Joliet.
	foldCase bool
	entries  int
}

// A node is a file, directory or symlink, and its own fs.FileInfo.
type node struct {
	name     string
	mode     fs.FileMode
	size     int64
	extents  []extent
	target   string
	children []*node // sorted by name
	// unreadable says why a file that is listed cannot be opened.
	unreadable error
}

// An extent is a run of a file's bytes in the volume.
type extent struct{ offset, length int64 }

const (
	fileMode    fs.FileMode = 0o444
	dirMode                 = fs.ModeDir | 0o555
	symlinkMode             = fs.ModeSymlink | 0o777
)

func (n *node) Name() string       { return n.name }
func (n *node) Size() int64        { return n.size }
func (n *node) Mode() fs.FileMode  { return n.mode }
func (n *node) ModTime() time.Time { return time.Time{} }
func (n *node) IsDir() bool        { return n.mode.IsDir() }
func (n *node) Sys() any           { return nil }

// count charges one directory entry against the limits.
func (t *tree) count(depth int) error {
	if t.entries++; t.entries > maxEntries || depth > maxDepth {
		return corrupt("it has over %d entries or %d levels", maxEntries, maxDepth)
	}
	return nil
}

// adopt checks the names of a directory's entries and makes them its children.
func (n *node) adopt(children []*node) error {
	slices.SortFunc(children, func(a, b *node) int { return strings.Compare(a.name, b.name) })
	for i, c := range children {
		if c.name == "." || !fs.ValidPath(c.name) || strings.ContainsAny(c.name, "/\x00") {
			return corrupt("%q is not a file name", c.name)
		}
		if i > 0 && children[i-1].name == c.name {
			return corrupt("a directory lists %q twice", c.name)
		}
	}
	n.children = children
	return nil
}

func (t *tree) child(dir *node, name string) *node {
	i, found := slices.BinarySearchFunc(dir.children, name, func(c *node, name string) int { return strings.Compare(c.name, name) })
	if !found && t.foldCase {
		i = slices.IndexFunc(dir.children, func(c *node) bool { return strings.EqualFold(c.name, name) })
		found = i >= 0
	}
	if !found {
		return nil
	}
	return dir.children[i]
}

// find walks to name. Symlinks resolve inside the volume, absolute ones too.
func (t *tree) find(op, name string, followLast bool) (*node, error) {
	fail := func(err error) (*node, error) { return nil, &fs.PathError{Op: op, Path: name, Err: err} }
	if !fs.ValidPath(name) {
		return fail(fs.ErrInvalid)
	}
	trail, rest, links := []*node{t.root}, strings.Split(name, "/"), 0
	for len(rest) > 0 {
		part := rest[0]
		rest = rest[1:]
		switch part {
		case "", ".":
			continue
		case "..":
			trail = trail[:max(1, len(trail)-1)]
			continue
		}
		n := t.child(trail[len(trail)-1], part)
		switch {
		case n == nil:
			return fail(fs.ErrNotExist)
		case n.mode != symlinkMode || (len(rest) == 0 && !followLast):
			trail = append(trail, n)
			continue
		case links == maxSymlinks:
			return fail(errors.New("too many levels of symbolic links"))
		case path.IsAbs(n.target):
			trail = trail[:1]
		}
		links++
		rest = append(strings.Split(n.target, "/"), rest...)
	}
	found := *trail[len(trail)-1]
	found.name = path.Base(name)
	return &found, nil
}

// Open implements fs.FS.
func (t *tree) Open(name string) (fs.File, error) {
	n, err := t.find("open", name, true)
	if err != nil {
		return nil, err
	}
	if n.unreadable != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: n.unreadable}
	}
	return &file{node: n, path: name, volume: t.volume, unread: slices.Clone(n.extents), unlisted: n.children}, nil
}

// Lstat implements fs.ReadLinkFS.
func (t *tree) Lstat(name string) (fs.FileInfo, error) {
	n, err := t.find("lstat", name, false)
	if err != nil {
		return nil, err
	}
	return n, nil
}

// ReadLink implements fs.ReadLinkFS.
func (t *tree) ReadLink(name string) (string, error) {
	n, err := t.find("readlink", name, false)
	if err != nil {
		return "", err
	}
	if n.mode != symlinkMode {
		return "", &fs.PathError{Op: "readlink", Path: name, Err: fs.ErrInvalid}
	}
	return n.target, nil
}

// A file is an open node.
type file struct {
	node     *node
	path     string
	volume   region
	unread   []extent
	unlisted []*node
}

func (f *file) Stat() (fs.FileInfo, error) { return f.node, nil }
func (f *file) Close() error               { return nil }

func (f *file) Read(buf []byte) (int, error) {
	if f.node.IsDir() {
		return 0, &fs.PathError{Op: "read", Path: f.path, Err: errors.New("is a directory")}
	}
	if len(f.unread) == 0 {
		return 0, io.EOF
	}
	next := &f.unread[0]
	n := min(int64(len(buf)), next.length)
	if err := f.volume.readInto(buf[:n], next.offset); err != nil {
		return 0, &fs.PathError{Op: "read", Path: f.path, Err: err}
	}
	next.offset += n
	if next.length -= n; next.length == 0 {
		f.unread = f.unread[1:]
	}
	return int(n), nil
}

func (f *file) ReadDir(n int) ([]fs.DirEntry, error) {
	switch {
	case !f.node.IsDir():
		return nil, &fs.PathError{Op: "readdir", Path: f.path, Err: errors.New("not a directory")}
	case n <= 0:
		n = len(f.unlisted)
	case len(f.unlisted) == 0:
		return nil, io.EOF
	}
	entries := make([]fs.DirEntry, min(n, len(f.unlisted)))
	for i := range entries {
		entries[i] = fs.FileInfoToDirEntry(f.unlisted[i])
	}
	f.unlisted = f.unlisted[len(entries):]
	return entries, nil
}
