// Package roottest builds and reads back fake roots for tests.
package roottest

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"netrender/internal/rootfs"
)

// Files describes a tree by path. A value is a file's text, or one of the
// results of Link, Mode and Program. A path that ends in a slash is a folder.
type Files map[string]string

const (
	linkMark = "\x00link "
	modeMark = "\x00mode "
)

// Link stands for a symlink.
func Link(target string) string { return linkMark + target }

// Mode stands for a file whose mode is not 0644.
func Mode(mode fs.FileMode, text string) string {
	if mode == 0o644 {
		return text
	}
	return fmt.Sprintf("%s%04o %s", modeMark, mode, text)
}

// Program stands for an executable file.
func Program() string { return Mode(0o755, "#!/bin/false\n") }

// Dir writes the trees, in order, to a new temporary folder and returns it.
func Dir(t testing.TB, trees ...Files) string {
	t.Helper()
	dir := t.TempDir()
	for _, files := range trees {
		Write(t, dir, files)
	}
	return dir
}

// New is like Dir, but opens the folder as a root.
func New(t testing.TB, trees ...Files) *rootfs.Root {
	t.Helper()
	root, err := rootfs.Open(Dir(t, trees...))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = root.Close() })
	return root
}

// Write adds files to dir, in place of any that are there.
func Write(t testing.TB, dir string, files Files) {
	t.Helper()
	for name, value := range files {
		if err := write(dir, name, value); err != nil {
			t.Fatal(err)
		}
	}
}

func write(dir, name, value string) error {
	full := filepath.Join(dir, name)
	if strings.HasSuffix(name, "/") {
		return os.MkdirAll(full, 0o755)
	}
	if err := os.MkdirAll(filepath.Dir(full), 0o755); err != nil {
		return err
	}
	if err := os.RemoveAll(full); err != nil {
		return err
	}
	if target, ok := strings.CutPrefix(value, linkMark); ok {
		return os.Symlink(target, full)
	}
	mode := fs.FileMode(0o644)
	if rest, ok := strings.CutPrefix(value, modeMark); ok {
		var digits string
		digits, value, _ = strings.Cut(rest, " ")
		if _, err := fmt.Sscanf(digits, "%o", &mode); err != nil {
			return err
		}
	}
	if err := os.WriteFile(full, []byte(value), mode); err != nil {
		return err
	}
	return os.Chmod(full, mode)
}

// Read returns all that is under dir: files, symlinks and empty folders.
func Read(t testing.TB, dir string) Files {
	t.Helper()
	files := Files{}
	err := filepath.WalkDir(dir, func(full string, entry fs.DirEntry, err error) error {
		if err != nil || full == dir {
			return err
		}
		name := strings.TrimPrefix(full, dir+"/")
		delete(files, filepath.Dir(name)+"/")
		if entry.IsDir() {
			files[name+"/"] = ""
			return nil
		}
		files[name], err = read(full, entry)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func read(full string, entry fs.DirEntry) (string, error) {
	if entry.Type()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(full)
		return Link(target), err
	}
	info, err := entry.Info()
	if err != nil {
		return "", err
	}
	data, err := os.ReadFile(full)
	return Mode(info.Mode().Perm(), string(data)), err
}

// RunInMemory runs a package's tests with their roots on tmpfs, where there is
// one. Tests that install thousands of times otherwise spend their time in fsync.
func RunInMemory(m *testing.M) {
	if dir, err := os.MkdirTemp("/dev/shm", "netrender-test-"); err == nil && os.Remove(dir) == nil && os.Getenv("TMPDIR") == "" {
		_ = os.Setenv("TMPDIR", "/dev/shm") // without it the tests are only slower
	}
	m.Run()
}
