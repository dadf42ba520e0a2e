package install

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"netrender/internal/rootfs"
	"netrender/render"
)

// WriteDir writes files under dir, which it creates if need be, and writes
// nothing else. After an error dir is as it was. Symlinks in dir cannot lead
// out of it. It does not wait for the disk: the files can be made again.
func WriteDir(dir string, files []render.File) (err error) {
	if err := checkFiles(files); err != nil {
		return err
	}
	var created []string
	for parent := filepath.Clean(dir); isMissing(parent); parent = filepath.Dir(parent) {
		created = append(created, parent)
	}
	defer func() {
		for i := 0; err != nil && i < len(created); i++ {
			_ = os.Remove(created[i])
		}
	}()
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return fmt.Errorf("cannot create %s: %w", dir, rootfs.Cause(err))
	}
	root, err := rootfs.Open(dir)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // every file is closed by now
	d := newDisk(root)
	defer d.forget()

	steps, err := stepsToWrite(d, files)
	if err != nil {
		return err
	}
	t := newTransaction(d, steps, false)
	if err := t.run(); err != nil {
		return err
	}
	return t.untidy
}

// stepsToWrite returns a step for each file that is not already as wanted.
func stepsToWrite(d *disk, files []render.File) ([]step, error) {
	steps := make([]step, 0, len(files))
	// A missing folder is looked for once, and not for each of its files.
	missing := map[string]bool{}
	for _, f := range files {
		file, err := d.locate(f.Path)
		if err != nil {
			return nil, err
		}
		s, folder := step{file: file, after: &node{data: f.Data, mode: f.Mode}}, path.Dir(file)
		if _, known := missing[folder]; !known {
			missing[folder] = len(d.missingFolders(folder)) > 0
		}
		if !missing[folder] {
			if s.before, err = d.read(file); err != nil {
				return nil, err
			}
		}
		if !sameContent(s.before, s.after) {
			steps = append(steps, s)
		}
	}
	return steps, nil
}

func isMissing(name string) bool {
	_, err := os.Lstat(name)
	return errors.Is(err, fs.ErrNotExist) && name != "."
}

func sameContent(a, b *node) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.link == b.link && (a.link != "" || a.mode == b.mode && bytes.Equal(a.data, b.data))
}

// checkFiles guards against a library caller's files, as no renderer makes such.
func checkFiles(files []render.File) error {
	seen := make(map[string]bool, len(files))
	for _, f := range files {
		switch err := checkPath(f.Path); {
		case err != nil:
			return err
		case seen[f.Path]:
			return fmt.Errorf("the file %q is given twice", f.Path)
		case f.Mode == 0 || f.Mode != f.Mode.Perm():
			return fmt.Errorf("the file %q needs a mode of permission bits, such as 0644", f.Path)
		}
		seen[f.Path] = true
	}
	return nil
}

func checkPath(name string) error {
	switch {
	case !fs.ValidPath(name) || name == "." || strings.ContainsAny(name, "\x00\n"):
		return fmt.Errorf("the path %q is not a plain path relative to the root", name)
	case strings.HasPrefix(name+"/", StateDir+"/"):
		return fmt.Errorf("the path %q is kept for netrender's own state", name)
	}
	return nil
}
