//go:build !linux

package rootfs

// Only Linux mounts single files.
func isMountPoint(string) bool { return false }
