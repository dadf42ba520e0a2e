package state

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"

	"netrender/internal/rootfs"
)

// Path is where the state is kept, relative to the root.
const Path = "var/lib/netrender/boot.json"

// stagedPath holds a new state until it is whole.
const stagedPath = Path + ".new"

const formatVersion = 1

// ErrDamaged is the cause of Load's error if the file makes no sense.
var ErrDamaged = errors.New("is damaged")

// Load returns the root's state, which is empty if no boot has left one.
func Load(root *rootfs.Root) (*State, error) {
	data, err := root.ReadFile(Path)
	if errors.Is(err, fs.ErrNotExist) {
		return &State{}, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", root.Path(Path), rootfs.Cause(err))
	}
	// A newer format may fail to decode, but its version is still filled in.
	var head struct {
		Version int `json:"format_version"`
	}
	var s State
	err = cmp.Or(json.Unmarshal(data, &head), json.Unmarshal(data, &s))
	switch {
	case head.Version > formatVersion:
		return nil, fmt.Errorf("%s has format version %d, and this netrender reads only up to %d: use a newer netrender, or start afresh with `netrender clean`",
			root.Path(Path), head.Version, formatVersion)
	case err != nil:
		return nil, fmt.Errorf("%s %w: %w", root.Path(Path), ErrDamaged, err)
	case head.Version < 1:
		return nil, fmt.Errorf("%s %w: it has no format_version", root.Path(Path), ErrDamaged)
	}
	return &s, nil
}

// Save replaces the root's state. After a crash the file is the old or the new.
func (s *State) Save(root *rootfs.Root) error {
	s.FormatVersion = formatVersion
	data, err := json.MarshalIndent(s, "", "  ")
	if err == nil {
		err = replace(root, append(data, '\n'))
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", root.Path(Path), rootfs.Cause(err))
	}
	return nil
}

func replace(root *rootfs.Root, data []byte) error {
	dir, err := root.Resolve(path.Dir(Path))
	if err != nil {
		return err
	}
	disk, staged := root.OS(), path.Join(dir, path.Base(stagedPath))
	if err := disk.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	_ = disk.Remove(staged) // left by a crash; if it cannot go, creating it fails
	file, err := disk.OpenFile(staged, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = cmp.Or(err, file.Chmod(0o644), file.Sync(), file.Close()); err == nil {
		err = disk.Rename(staged, path.Join(dir, path.Base(Path)))
	}
	if err != nil {
		_ = disk.Remove(staged)
	}
	return err
}

// Remove deletes the root's state, whatever its version, and reports whether
// there was one. Its folder goes too, unless an install has files there.
func Remove(root *rootfs.Root) (removed bool, err error) {
	for _, name := range []string{stagedPath, Path} {
		resolved, err := root.ResolveParent(name)
		if err == nil {
			err = root.OS().Remove(resolved)
		}
		if removed = err == nil; !removed && !errors.Is(err, fs.ErrNotExist) {
			return false, fmt.Errorf("cannot remove %s: %w", root.Path(name), rootfs.Cause(err))
		}
	}
	if dir, err := root.ResolveParent(path.Dir(Path)); err == nil && !root.IsSymlink(dir) {
		_ = root.OS().Remove(dir) // fails unless it is empty
	}
	return removed, nil
}
