package rootfs

import (
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// isMountPoint cannot compare device numbers: a bind mount may share its
// parent's, and a plain file on overlayfs may not.
func isMountPoint(path string) bool {
	var stat unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, 0, &stat)
	if err == nil && stat.Attributes_mask&unix.STATX_ATTR_MOUNT_ROOT != 0 {
		return stat.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0
	}
	// Kernels before 5.8 do not have that attribute.
	table, err := os.ReadFile("/proc/self/mountinfo")
	return err == nil && inMountTable(string(table), path)
}

func inMountTable(mountinfo, path string) bool {
	const mountPointField = 4
	escaped := strings.NewReplacer(" ", `\040`, "\t", `\011`, "\n", `\012`, `\`, `\134`).Replace(path)
	for line := range strings.Lines(mountinfo) {
		if fields := strings.Fields(line); len(fields) > mountPointField && fields[mountPointField] == escaped {
			return true
		}
	}
	return false
}
