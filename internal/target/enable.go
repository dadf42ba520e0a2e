package target

import (
	"strings"

	"netrender/internal/conffile"
	"netrender/internal/rootfs"
	"netrender/internal/syntax"
)

// enableCommand returns the command that makes the service start at boot.
func enableCommand(root *rootfs.Root, s conffile.Service) string {
	script := strings.TrimSuffix(s.Name, ".service")
	switch {
	case s.MaskedBy != "":
		return systemctl(root, "unmask", s.Name) + " && " + systemctl(root, "enable", s.Name)
	case root.FindProgram("rc-update") != "":
		return inRoot(root, "rc-update add "+script+" boot")
	case s.File == "" && root.FindProgram("chkconfig") != "":
		return inRoot(root, "chkconfig "+script+" on")
	case !conffile.HasSystemd(root) && root.FindProgram("update-rc.d") != "":
		return inRoot(root, "update-rc.d "+script+" defaults")
	}
	return systemctl(root, "enable", s.Name)
}

func systemctl(root *rootfs.Root, verb, unit string) string {
	if root.IsHost() {
		return "systemctl " + verb + " " + unit
	}
	return "systemctl --root " + syntax.ShellWord(root.Dir()) + " " + verb + " " + unit
}

func inRoot(root *rootfs.Root, command string) string {
	if root.IsHost() {
		return command
	}
	return "chroot " + syntax.ShellWord(root.Dir()) + " " + command
}
