//go:build !linux

package guest

import "os/exec"

// dieWithParent does nothing: only Linux can signal a process when its parent ends.
func dieWithParent(*exec.Cmd) {}
