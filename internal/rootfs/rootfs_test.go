package rootfs_test

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"netrender/internal/rootfs"
	"netrender/internal/rootfs/roottest"
)

func image(t *testing.T) *rootfs.Root {
	outside := roottest.Dir(t, roottest.Files{"secret": "of the host"})
	return roottest.New(t, roottest.Files{
		"usr/lib/os-release":  "inside",
		"usr/bin/ifup":        roottest.Program(),
		"usr/bin/data":        "not a program",
		"usr/lib64/a/x.so":    "",
		"usr/lib64/.b/x.so":   "",
		"lib":                 roottest.Link("usr/lib"),
		"sbin":                roottest.Link("/usr/sbin"),
		"usr/sbin":            roottest.Link("bin"),
		"etc/os-release":      roottest.Link("/lib/os-release"),
		"etc/climb":           roottest.Link("../../../../../usr/lib/os-release"),
		"etc/outside":         roottest.Link(outside + "/secret"),
		"etc/loop":            roottest.Link("/etc/loop"),
		"etc/systemd/network": roottest.Link("/run/network"),
	})
}

func TestNamesResolveInsideTheRoot(t *testing.T) {
	root := image(t)
	for _, name := range []string{"etc/os-release", "/etc/os-release", "etc/climb", "../../lib/os-release", "lib/../lib/os-release"} {
		if data, err := fs.ReadFile(root, name); string(data) != "inside" {
			t.Errorf("%s: got %q, %v", name, data, err)
		}
	}
	for _, name := range []string{"etc/outside", "etc/os-release/below", "none"} {
		_, err := root.ReadFile(name)
		if !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), root.Path(name)) {
			t.Errorf("%s: got %v, want that it does not exist", name, err)
		}
	}
	if _, err := root.ReadFile("etc/loop"); !errors.Is(err, syscall.ELOOP) {
		t.Errorf("a loop gave %v", err)
	}
	if got, _ := root.ResolveParent("/etc/systemd/network/new"); got != "run/network/new" {
		t.Errorf("a new file resolves to %q", got)
	}
}

func TestQueries(t *testing.T) {
	root := image(t)
	if got := root.FindProgram("ifup"); got != "/usr/sbin/ifup" {
		t.Errorf("ifup is at %q", got)
	}
	if got := root.FindProgram("data"); got != "" {
		t.Errorf("a plain file is taken for the program %q", got)
	}
	if !root.Exists("etc/outside") || !root.IsSymlink("etc/outside") || root.IsFile("etc/outside") {
		t.Error("a dangling symlink must exist, as a symlink and not a file")
	}
	if !root.IsDir("/sbin") || root.IsHost() {
		t.Error("/sbin must be a folder, of a root that is not the host")
	}
	for pattern, want := range map[string][]string{
		"/usr/lib*/*/x.so": {"/usr/lib64/a/x.so"},
		"sbin/*":           {"sbin/data", "sbin/ifup"},
		"/none/*":          nil,
	} {
		if got := root.Match(pattern); !slices.Equal(got, want) {
			t.Errorf("%s matches %q, want %q", pattern, got, want)
		}
	}
}

func TestAPipeIsRefused(t *testing.T) {
	root := roottest.New(t)
	if err := syscall.Mkfifo(filepath.Join(root.Dir(), "pipe"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := root.ReadFile("pipe"); err == nil || !strings.Contains(err.Error(), "not a regular file") {
		t.Errorf("got %v", err)
	}
}

func TestOpenNamesTheRoot(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "none")
	_, err := rootfs.Open(dir)
	if !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), dir) {
		t.Errorf("got %v", err)
	}
}

// The root "/" leaves names to the kernel, and must answer as any other root does.
func TestTheMachinesOwnRoot(t *testing.T) {
	inner := roottest.New(t, roottest.Files{
		"dir/file": "text", "link": roottest.Link("dir/file"), "dangling": roottest.Link("none"),
		"loop": roottest.Link("loop"), "deep": roottest.Link("dir/sub"), "dir/sub/": "",
	})
	if err := syscall.Mkfifo(inner.Path("pipe"), 0o600); err != nil {
		t.Fatal(err)
	}
	host, err := rootfs.Open("/")
	if err != nil {
		t.Fatal(err)
	}
	defer host.Close() //nolint:errcheck // only read
	look := func(root *rootfs.Root, name string) string {
		data, err := root.ReadFile(name)
		return fmt.Sprint(string(data), rootfs.Cause(err), root.Exists(name), root.IsFile(name), root.IsDir(name), root.IsSymlink(name))
	}
	for _, name := range []string{"dir", "dir/file", "dir/file/below", "link", "dangling", "loop", "deep/../file", "pipe", "none"} {
		if got, want := look(host, inner.Dir()+"/"+name), look(inner, name); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}
