package install_test

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"netrender/internal/install"
	"netrender/internal/rootfs/roottest"
	"netrender/internal/testenv"
)

// smallDisk returns a tmpfs of 256 KiB that holds original(). To have it, the
// test runs again in a mount namespace of its own, and in the first process it
// returns "".
func smallDisk(t *testing.T) string {
	const marker = "NETRENDER_TEST_IN_NAMESPACE"
	if os.Getenv(marker) == "" {
		child := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), marker+"=1")
		child.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS}
		output, err := child.CombinedOutput()
		switch {
		case child.ProcessState == nil, strings.Contains(string(output), "--- SKIP"):
			testenv.Missing(t, "cannot mount in a namespace: %v %s", err, output)
		case err != nil:
			t.Fatalf("%v\n%s", err, output)
		}
		return ""
	}
	dir := t.TempDir()
	if err := unix.Mount("tmpfs", dir, "tmpfs", 0, "size=256k"); err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { _ = unix.Unmount(dir, unix.MNT_DETACH) })
	roottest.Write(t, dir, original())
	return dir
}

func TestAFullDisk(t *testing.T) {
	dir := smallDisk(t)
	if dir == "" {
		return
	}
	put(t, dir, firstSet()...)
	before := roottest.Read(t, dir)
	_, err := install.Install(dir, append(secondSet(), file("etc/large", strings.Repeat("x", 1<<20))), install.Options{})
	if !errors.Is(err, syscall.ENOSPC) || !strings.Contains(err.Error(), "etc/large") {
		t.Errorf("got %v", err)
	}
	same(t, before, roottest.Read(t, dir))
}

func TestAReadOnlyRoot(t *testing.T) {
	dir := smallDisk(t)
	if dir == "" {
		return
	}
	put(t, dir, firstSet()...)
	before := roottest.Read(t, dir)
	if err := unix.Mount("", dir, "", unix.MS_REMOUNT|unix.MS_RDONLY, ""); err != nil {
		t.Fatal(err)
	}
	same(t, false, put(t, dir, firstSet()...).Changed())
	if _, err := install.Install(dir, secondSet(), install.Options{}); !errors.Is(err, syscall.EROFS) || strings.Contains(err.Error(), "going back") {
		t.Errorf("got %v", err)
	}
	same(t, before, roottest.Read(t, dir))
}

func TestAMountedResolvConfIsLeft(t *testing.T) {
	dir := smallDisk(t)
	if dir == "" {
		return
	}
	if err := unix.Mount(dir+"/etc/back", dir+"/etc/resolv.conf", "", unix.MS_BIND, ""); err != nil {
		t.Fatal(err)
	}
	says(t, put(t, dir, secondSet()...), "this is a symlink or a mount point")
	same(t, "theirs", roottest.Read(t, dir)["etc/resolv.conf"])
}

func TestLabelsAndOwners(t *testing.T) {
	testenv.NeedRoot(t)
	const attribute, label, nobody = "security.selinux", "system_u:object_r:net_conf_t:s0\x00", 65534
	dir := roottest.Dir(t, original(), tree{"etc/selinux/config": "SELINUX=enforcing\n"})
	name := dir + "/etc/taken"
	if err := errors.Join(unix.Setxattr(name, attribute, []byte(label), 0), os.Chown(name, nobody, nobody)); err != nil {
		testenv.Missing(t, "cannot label a file and give it away: %v", err)
	}
	check := func(uid uint32) {
		t.Helper()
		var stat unix.Stat_t
		got := make([]byte, len(label))
		if _, err := unix.Getxattr(name, attribute, got); err != nil || unix.Stat(name, &stat) != nil || string(got) != label || stat.Uid != uid {
			t.Errorf("got label %q and owner %d, %v; want owner %d", got, stat.Uid, err, uid)
		}
	}
	// The content is the same, so only the owner calls for a new file.
	plan := put(t, dir, file("etc/taken", "theirs"))
	same(t, "update etc/taken", actions(plan))
	says(t, plan, "")
	check(0)
	uninstall(t, dir)
	check(nobody)
}
