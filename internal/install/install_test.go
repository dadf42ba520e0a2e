package install_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"netrender/internal/install"
	"netrender/internal/rootfs/roottest"
	"netrender/render"
)

type tree = roottest.Files

func TestMain(m *testing.M) { roottest.RunInMemory(m) }

func file(path, text string) render.File {
	return render.File{Path: path, Mode: 0o644, Data: []byte(text)}
}

func resolvConf(text string, keys ...string) render.File {
	return render.File{Path: "etc/resolv.conf", Mode: 0o644, Data: []byte(text), Keys: keys}
}

func put(t *testing.T, dir string, files ...render.File) *install.Plan {
	t.Helper()
	return putWith(t, dir, install.Options{}, files...)
}

func putWith(t *testing.T, dir string, opts install.Options, files ...render.File) *install.Plan {
	t.Helper()
	plan, err := install.Install(dir, files, opts)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func uninstall(t *testing.T, dir string) *install.Plan {
	t.Helper()
	plan, err := install.Uninstall(dir)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func same[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}
}

func actions(plan *install.Plan) string {
	var parts []string
	for _, c := range plan.Changes {
		parts = append(parts, string(c.Action)+" "+c.Path)
	}
	return strings.Join(parts, ", ")
}

// said returns the diagnostics, less the one that depends on who runs the tests.
func said(plan *install.Plan) string {
	text := ""
	for _, d := range plan.Diagnostics {
		if !strings.Contains(d.Message, "owned by root") {
			text += d.String() + "; " + d.Advice + "\n"
		}
	}
	return text
}

func says(t *testing.T, plan *install.Plan, want string) {
	t.Helper()
	if got := said(plan); !strings.Contains(got, want) || (want == "" && got != "") {
		t.Errorf("want %q, got:\n%s", want, got)
	}
}

func TestInstallAndUninstall(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o077))
	start := tree{"var/lib/": "", "etc/old": roottest.Mode(0o640, "theirs"), "etc/masked": roottest.Link("/dev/null")}
	dir := roottest.Dir(t, start)
	secret := render.File{Path: "etc/new/secret", Mode: 0o600, Data: []byte("s")}

	plan := put(t, dir, file("etc/old", "ours"), file("etc/masked", "rule"), secret)
	same(t, "update etc/masked, create etc/new/secret, update etc/old", actions(plan))
	got := roottest.Read(t, dir)
	same(t, []string{"ours", "rule", roottest.Mode(0o600, "s"), roottest.Mode(0o600, "theirs")},
		[]string{got["etc/old"], got["etc/masked"], got["etc/new/secret"], got[install.BackupDir+"/etc/old"]})
	for name, want := range map[string]fs.FileMode{"etc/new": 0o755, install.ManifestPath: 0o600} {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: got %v, %v; want mode %o", name, info, err, want)
		}
	}

	same(t, "restore etc/masked, remove etc/new/secret, update etc/old", actions(put(t, dir, file("etc/old", "ours again"))))
	same(t, "restore etc/old", actions(uninstall(t, dir)))
	same(t, start, roottest.Read(t, dir))
	same(t, "", actions(uninstall(t, dir)))
	same(t, start, roottest.Read(t, dir))
}

func TestASecondInstallTouchesNothing(t *testing.T) {
	dir := roottest.Dir(t, tree{"etc/a": "theirs", "etc/resolv.conf": "options rotate\n"})
	files := []render.File{file("etc/a", "a"), resolvConf("nameserver 192.0.2.1\n", "nameserver")}
	put(t, dir, files...)
	install.BeforeWrite(t, func() error { return errors.New("something was written") })
	if plan := put(t, dir, files...); plan.Changed() {
		t.Errorf("got %s", actions(plan))
	}
}

func TestEditedFiles(t *testing.T) {
	dir := roottest.Dir(t, tree{"etc/b": "original"})
	put(t, dir, file("etc/a", "a"), file("etc/b", "b"))
	roottest.Write(t, dir, tree{"etc/a": "edited a", "etc/b": "edited b"})

	plan := put(t, dir, file("etc/a", "a"))
	says(t, plan, "etc/a: warning: this file was changed after the last install")
	says(t, plan, "etc/b: warning: this file is no longer wanted, but it has been edited")
	got := roottest.Read(t, dir)
	same(t, []string{"a", "edited b", roottest.Mode(0o600, "edited a")}, []string{got["etc/a"], got["etc/b"], got[install.EditedDir+"/etc/a"]})

	if err := os.Remove(dir + "/etc/b"); err != nil {
		t.Fatal(err)
	}
	says(t, put(t, dir, file("etc/a", "a")), "")
	same(t, "original", roottest.Read(t, dir)["etc/b"])
}

func TestSharedFilesAreUndoneByKey(t *testing.T) {
	const name = "etc/resolv.conf"
	dir := roottest.Dir(t, tree{name: roottest.Mode(0o664, "nameserver 10.0.0.1\nsearch old.example\n")})
	text := func() string { return roottest.Read(t, dir)[name] }

	put(t, dir, resolvConf("nameserver 192.0.2.1\nsearch new.example\n", "nameserver", "search"))
	roottest.Write(t, dir, tree{name: text() + "options rotate\n"})
	says(t, put(t, dir, resolvConf("nameserver 192.0.2.2\nsearch new.example\n", "nameserver")), "")
	same(t, roottest.Mode(0o664, "nameserver 192.0.2.2\nsearch old.example\noptions rotate\n"), text())
	uninstall(t, dir)
	same(t, roottest.Mode(0o664, "nameserver 10.0.0.1\nsearch old.example\noptions rotate\n"), text())

	put(t, dir, resolvConf("nameserver 192.0.2.1\nsearch new.example\n", "nameserver", "search"))
	roottest.Write(t, dir, tree{name: "nameserver 198.51.100.1\nsearch new.example\n"})
	says(t, uninstall(t, dir), "nameserver is no longer wanted here, but it has been edited")
	same(t, "nameserver 198.51.100.1\nsearch old.example\n", text())
}

func TestAnUntouchedSharedFileComesBackExactly(t *testing.T) {
	const header = "; Created by x automatically, do not edit.\n;\n"
	for _, start := range []tree{
		{"var/lib/": "", "etc/": ""},
		{"var/lib/": "", "etc/resolv.conf": ""},
		{"var/lib/": "", "etc/resolv.conf": "nameserver 10.0.0.1\n# between\nnameserver 10.0.0.2"},
	} {
		dir := roottest.Dir(t, start)
		put(t, dir, resolvConf(header+"nameserver 192.0.2.1\nsearch a.example\n", "nameserver", "search"))
		uninstall(t, dir)
		same(t, start, roottest.Read(t, dir))
	}
}

func TestSymlinksStayInTheRoot(t *testing.T) {
	outside := roottest.Dir(t, tree{"resolv.conf": "host", "a": "host"})
	dir := roottest.Dir(t, tree{
		"etc/resolv.conf": roottest.Link(outside + "/resolv.conf"),
		"etc/a":           roottest.Link(outside + "/a"),
		"etc/folder":      roottest.Link(outside),
		"var":             roottest.Link("../../../../" + outside),
	})
	plan := put(t, dir, file("etc/a", "a"), file("etc/folder/b", "b"), resolvConf("nameserver 192.0.2.1\n", "nameserver"))
	says(t, plan, "resolv.conf: warning: this is a symlink or a mount point")
	same(t, tree{"resolv.conf": "host", "a": "host"}, roottest.Read(t, outside))
	got := roottest.Read(t, dir)
	same(t, []string{"a", "b", roottest.Link(outside + "/resolv.conf")}, []string{got["etc/a"], got[outside[1:]+"/b"], got["etc/resolv.conf"]})
}

func TestRefusals(t *testing.T) {
	start := tree{"etc/folder/": "", "etc/plain": "x", "etc/alias": roottest.Link("folder")}
	for want, files := range map[string][]render.File{
		"not a plain path":     {file("etc/../../x", "x")},
		"relative to the root": {file("/etc/x", "x")},
		"given twice":          {file("etc/x", "x"), file("etc/x", "y")},
		"own state":            {file(install.ManifestPath, "x")},
		"needs a mode":         {{Path: "etc/x", Data: []byte("x")}},
		"it is a folder":       {file("etc/a", "x"), file("etc/folder", "x")},
		"not a directory":      {file("etc/a", "x"), file("etc/plain/below", "x")},
	} {
		dir := roottest.Dir(t, start)
		_, err := install.Install(dir, files, install.Options{})
		for _, err := range []error{err, install.WriteDir(dir, files)} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
		same(t, start, roottest.Read(t, dir))
	}
}

func TestNoFilesChangeNothing(t *testing.T) {
	dir := roottest.Dir(t)
	put(t, dir, file("etc/a", "a"))
	before := roottest.Read(t, dir)
	says(t, put(t, dir), "the last install is left as it is")
	same(t, before, roottest.Read(t, dir))
}

func TestPreview(t *testing.T) {
	dir := roottest.Dir(t)
	put(t, dir, file("etc/gone", "x\n"), file("etc/mode", "m\n"), file("etc/wifi", "ssid: a\npassword: first\n"))
	before := roottest.Read(t, dir)
	files := []render.File{{Path: "etc/mode", Mode: 0o600, Data: []byte("m\n")}, file("etc/wifi", "ssid: b\npassword: second\n")}
	plan, err := install.Preview(dir, files, install.Options{})
	if err != nil {
		t.Fatal(err)
	}
	diff := ""
	for _, c := range plan.Changes {
		diff += c.Diff()
	}
	same(t, "# /etc/gone: mode 0644 -> absent\n--- a/etc/gone\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n"+
		"# /etc/mode: mode 0644 -> mode 0600\n"+
		"--- a/etc/wifi\n+++ b/etc/wifi\n@@ -1,2 +1,2 @@\n-ssid: a\n+ssid: b\n password: ********\n", diff)
	if plan.Commit() == nil {
		t.Error("a preview was committed")
	}
	same(t, before, roottest.Read(t, dir))
}

func TestRollback(t *testing.T) {
	for _, installed := range []bool{false, true} {
		dir := roottest.Dir(t, original())
		if installed {
			put(t, dir, firstSet()...)
		}
		before := roottest.Read(t, dir)
		session, err := install.Begin(dir)
		if err != nil {
			t.Fatal(err)
		}
		plan, err := session.Plan(secondSet(), install.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if err := plan.Commit(); err != nil {
			t.Fatal(err)
		}
		roottest.Write(t, dir, tree{"etc/resolv.conf": "# rewritten by the back end\n"})
		if err := plan.Rollback(); err != nil {
			t.Fatal(err)
		}
		session.Close()
		same(t, before, roottest.Read(t, dir))
	}
}

// The sample is a stored format, which every later version must read.
func TestManifestOfVersion1(t *testing.T) {
	sample, err := os.ReadFile("testdata/manifest-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	installed := tree{
		"etc/new/a": "a", "etc/b": "a", "etc/masked": "a", "etc/resolv.conf": "nameserver 192.0.2.1\n",
		install.BackupDir + "/etc/b": "first b", install.BackupDir + "/etc/installer": "installer",
	}
	dir := roottest.Dir(t, installed, tree{install.ManifestPath: string(sample)})
	says(t, uninstall(t, dir), "")
	same(t, tree{
		"etc/b": roottest.Mode(0o640, "first b"), "etc/installer": "installer", "etc/masked": roottest.Link("/dev/null"),
		"etc/resolv.conf": "nameserver 10.0.0.1\n", "var/lib/": "",
	}, roottest.Read(t, dir))

	for text, want := range map[string]string{
		`{"format_version": 2, "files": 7}`:                                        "has format version 2, and this netrender reads only up to 1",
		`{"format_version": 1, "files": [`:                                         "is damaged",
		`{"format_version": 1, "files": [{"path": "../x", "state": "installed"}]}`: "makes no sense",
	} {
		dir := roottest.Dir(t, tree{install.ManifestPath: text})
		if _, err := install.Install(dir, firstSet(), install.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestInstallsWaitForEachOther(t *testing.T) {
	dir := roottest.Dir(t)
	errs := make(chan error)
	const installs = 8
	for i := range installs {
		go func() {
			_, err := install.Install(dir, []render.File{file(fmt.Sprint("etc/only", i), "x"), file("etc/common", fmt.Sprint(i))}, install.Options{})
			errs <- err
		}()
	}
	for range installs {
		if err := <-errs; err != nil {
			t.Error(err)
		}
	}
	got := roottest.Read(t, dir+"/etc")
	same(t, tree{"common": got["common"], "only" + got["common"]: "x"}, got)

	session, err := install.Begin(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	install.LockWait(t, 30*time.Millisecond)
	if _, err := install.Uninstall(dir); err == nil || !strings.Contains(err.Error(), "another netrender has held") {
		t.Errorf("got %v", err)
	}
}

func TestWriteDir(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o077))
	dir := filepath.Join(t.TempDir(), "new", "out")
	for _, text := range []string{"first", "second"} {
		if err := install.WriteDir(dir, []render.File{file("etc/a/b", text), {Path: "c", Mode: 0o600, Data: []byte("c")}}); err != nil {
			t.Fatal(err)
		}
		same(t, tree{"etc/a/b": text, "c": roottest.Mode(0o600, "c")}, roottest.Read(t, dir))
	}
}

func BenchmarkWriteDir(b *testing.B) {
	var files []render.File
	for i := range 4000 {
		files = append(files, file(fmt.Sprint("etc/network/vlan", i), "text"))
	}
	for b.Loop() {
		if err := install.WriteDir(b.TempDir(), files); err != nil {
			b.Fatal(err)
		}
	}
}
