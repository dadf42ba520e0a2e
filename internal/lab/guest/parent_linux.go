package guest

import (
	"os/exec"
	"syscall"
)

// dieWithParent keeps a guest from outliving a lab that is killed.
func dieWithParent(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
