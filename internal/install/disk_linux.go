package install

import (
	"os"

	"golang.org/x/sys/unix"
)

const labelAttribute = "security.selinux"

func getLabel(f *os.File) string {
	var label [1024]byte
	n, err := unix.Fgetxattr(int(f.Fd()), labelAttribute, label[:])
	if err != nil {
		return ""
	}
	return unix.ByteSliceToString(label[:n])
}

func setLabel(f *os.File, label string) error {
	if getLabel(f) == label {
		return nil
	}
	return unix.Fsetxattr(int(f.Fd()), labelAttribute, append([]byte(label), 0), 0)
}

func syncFileSystem(f *os.File) error { return unix.Syncfs(int(f.Fd())) }
