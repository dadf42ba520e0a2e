package rootfs

import "testing"

func TestMountTable(t *testing.T) {
	const table = "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n" +
		"97 22 8:1 /etc/resolv.conf /mnt/my\\040image/etc/resolv.conf rw - ext4 /dev/sda1 rw\n"
	for path, want := range map[string]bool{
		"/mnt/my image/etc/resolv.conf": true,
		"/etc/resolv.conf":              false,
		"/mnt/my image":                 false,
	} {
		if got := inMountTable(table, path); got != want {
			t.Errorf("%s: got %v, want %v", path, got, want)
		}
	}
}

func TestIsMountPoint(t *testing.T) {
	if !isMountPoint("/proc") {
		t.Error("/proc is not seen as a mount point")
	}
	if isMountPoint(t.TempDir()) {
		t.Error("a new folder is seen as a mount point")
	}
}
