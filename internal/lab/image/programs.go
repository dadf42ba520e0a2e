package image

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// The programs that run a guest.
const (
	QEMU    = "qemu-system-x86_64"
	QEMUImg = "qemu-img"
)

// Programs lists all that the host needs to build a guest and to run it.
func Programs() []string {
	return []string{"mmdebstrap", "mke2fs", "cpio", "fakeroot", "tar", QEMU, QEMUImg}
}

func debianPackage(program string) string {
	switch program {
	case QEMU:
		return "qemu-system-x86"
	case QEMUImg:
		return "qemu-utils"
	case "mke2fs":
		return "e2fsprogs"
	default:
		return program
	}
}

// Require returns an error that names each of the programs that the host
// lacks, and the command that installs them.
func Require(programs ...string) error {
	var missing, packages []string
	for _, program := range programs {
		found := slices.ContainsFunc(filepath.SplitList(searchPath()), func(dir string) bool {
			_, err := exec.LookPath(filepath.Join(dir, program))
			return err == nil
		})
		if !found {
			missing = append(missing, program)
			packages = append(packages, debianPackage(program))
		}
	}
	if len(missing) == 0 {
		return nil
	}
	return fmt.Errorf("the lab needs %s; on Debian or Ubuntu, run: sudo apt-get install %s",
		strings.Join(missing, ", "), strings.Join(packages, " "))
}

// searchPath adds the folders of mke2fs, which an ordinary user's PATH lacks.
func searchPath() string { return os.Getenv("PATH") + ":/usr/sbin:/sbin" }

// interruptGroup makes a cancelled command stop with all of its children, and
// gently, so that mmdebstrap unmounts its chroot.
func interruptGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGINT) }
	cmd.WaitDelay = 30 * time.Second
}
