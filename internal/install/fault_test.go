package install_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"netrender/internal/install"
	"netrender/internal/rootfs/roottest"
	"netrender/render"
)

func original() tree {
	return tree{"var/lib/": "", "etc/back": "theirs", "etc/taken": "theirs", "etc/resolv.conf": "options rotate\n"}
}

func firstSet() []render.File {
	return []render.File{file("etc/back", "1"), file("etc/both", "1"), file("etc/gone", "1")}
}

// secondSet, after firstSet, has one change of every sort.
func secondSet() []render.File {
	return []render.File{
		file("etc/both", "2"), file("etc/new/deep", "2"), file("etc/taken", "2"),
		resolvConf("nameserver 192.0.2.1\n", "nameserver"),
	}
}

// repaired returns the root after the next run, which changes nothing else.
func repaired(t *testing.T, dir string) tree {
	t.Helper()
	session, err := install.Begin(dir)
	if err != nil {
		t.Fatal(err)
	}
	session.Close()
	return roottest.Read(t, dir)
}

// states returns a root before and after secondSet is installed.
func states(t *testing.T, installed bool) (before, after tree) {
	dir := roottest.Dir(t, original())
	if installed {
		put(t, dir, firstSet()...)
	}
	before = roottest.Read(t, dir)
	put(t, dir, secondSet()...)
	return before, roottest.Read(t, dir)
}

// failFrom makes operations first to last fail, and counts all of them.
func failFrom(t *testing.T, first, last int) *int {
	count := new(int)
	install.BeforeWrite(t, func() error {
		if *count++; *count >= first && *count <= last {
			return syscall.EIO
		}
		return nil
	})
	return count
}

func TestEachOperationFailsInTurn(t *testing.T) {
	for _, installed := range []bool{false, true} {
		before, after := states(t, installed)
		failures := 0
		for n := 1; ; n++ {
			dir := roottest.Dir(t, before)
			count := failFrom(t, n, n)
			_, err := install.Install(dir, secondSet(), install.Options{})
			if *count < n {
				break
			}
			if err != nil {
				failures++
				if !errors.Is(err, syscall.EIO) || !strings.Contains(err.Error(), dir) {
					t.Errorf("operation %d: the error lacks its cause or file: %v", n, err)
				}
				same(t, before, roottest.Read(t, dir))
			} else {
				same(t, after, repaired(t, dir))
			}
		}
		failFrom(t, 0, 0)
		if failures < 20 {
			t.Errorf("only %d operations made the install fail", failures)
		}
	}
}

func TestEachOperationOfWriteDirFailsInTurn(t *testing.T) {
	for n := 1; ; n++ {
		dir := roottest.Dir(t, original())
		count := failFrom(t, n, n)
		err := install.WriteDir(dir, secondSet())
		if *count < n {
			break
		}
		// The old files are removed last, when the new ones are all in place.
		if got := roottest.Read(t, dir); err != nil && got["etc/taken"] != "2" {
			same(t, original(), got)
		} else {
			same(t, "222nameserver 192.0.2.1\n", got["etc/both"]+got["etc/new/deep"]+got["etc/taken"]+got["etc/resolv.conf"])
		}
	}
}

// A disk that dies stays dead, so going back fails too. The repair is then cut
// short in its turn.
func TestADiskThatStaysBroken(t *testing.T) {
	before, after := states(t, true)
	for n := 1; ; n += 3 {
		dir := roottest.Dir(t, before)
		count := failFrom(t, n, 1000)
		_, err := install.Install(dir, secondSet(), install.Options{})
		if *count < n {
			break
		}
		failFrom(t, n%7+1, 1000)
		if session, err := install.Begin(dir); err == nil {
			session.Close()
		}
		failFrom(t, 0, 0)
		want := after
		if err != nil {
			want = before
		}
		same(t, want, repaired(t, dir))
	}
}

const killAt = "NETRENDER_TEST_KILL_AT"

// killed installs secondSet in a process that dies at its nth operation.
func killed(t *testing.T, dir string, n int) bool {
	t.Helper()
	child := exec.Command(os.Args[0], "-test.run=^TestAKillAtEachOperation$")
	child.Env = append(os.Environ(), fmt.Sprintf("%s=%d %s", killAt, n, dir))
	output, err := child.CombinedOutput()
	if err != nil && child.ProcessState.ExitCode() != -1 {
		t.Fatalf("operation %d: %v\n%s", n, err, output)
	}
	return err != nil
}

func TestAKillAtEachOperation(t *testing.T) {
	if number, dir, isChild := strings.Cut(os.Getenv(killAt), " "); isChild {
		left, _ := strconv.Atoi(number)
		install.BeforeWrite(t, func() error {
			if left--; left == 0 {
				return syscall.Kill(os.Getpid(), syscall.SIGKILL)
			}
			return nil
		})
		put(t, dir, secondSet()...)
		return
	}
	before, after := states(t, true)
	undone, finished := 0, 0
	for n := 1; ; n++ {
		dir := roottest.Dir(t, before)
		if !killed(t, dir, n) {
			break
		}
		// Even before the repair, no file is missing or half written.
		if got := roottest.Read(t, dir)["etc/both"]; got != "1" && got != "2" {
			t.Errorf("operation %d: etc/both is %q", n, got)
		}
		if got := repaired(t, dir); maps.Equal(got, before) {
			undone++
		} else {
			same(t, after, got)
			finished++
		}
	}
	if undone < 20 || finished < 3 {
		t.Errorf("%d kills were undone and %d finished", undone, finished)
	}
}

// The journal is a stored format too. This one also shows that a repair leaves
// what someone else wrote after the kill.
func TestJournalOfVersion1(t *testing.T) {
	ours := install.Digest([]byte("ours"))
	dir := roottest.Dir(t, tree{
		install.StateDir + "/journal.json": `{"format_version": 1, "id": "ID", "created_directories": ["etc/new"], "files": [
			{"path": "etc/a", "existed": true, "becomes": "` + ours + `"},
			{"path": "etc/b", "existed": false, "becomes": "` + ours + `"},
			{"path": "etc/new/c", "existed": false, "becomes": "` + ours + `"}]}`,
		"etc/a": "ours", "etc/.netrender-ID-0.old": "old", "etc/b": "written since", "etc/new/.netrender-ID-2.new": "ou",
	})
	plan, err := install.Preview(dir, firstSet(), install.Options{})
	if err != nil {
		t.Fatal(err)
	}
	says(t, plan, "was cut short")
	says(t, uninstall(t, dir), "has now been undone")
	same(t, tree{"etc/a": "old", "etc/b": "written since", "var/lib/": ""}, roottest.Read(t, dir))
}
