package target

import (
	"strings"

	"netrender/internal/rootfs"
	"netrender/internal/syntax"
)

// A Service is what a root's files say of a service. Each field is the path
// that shows it, or is empty.
type Service struct {
	// Name is the systemd unit's: "NetworkManager.service".
	Name string
	// File is the unit file.
	File string
	// MaskedBy is a link to /dev/null, or an empty file, in the unit's place.
	MaskedBy string
	// EnabledBy is the link that starts it at boot. It is empty if the unit is
	// masked.
	EnabledBy string
}

// Unit looks for a service under systemd, System V init and OpenRC. It reads
// links and runs nothing, so it works on an image too. What is in /run is gone
// at the next boot, and so does not count.
func Unit(root *rootfs.Root, name string) Service {
	s := Service{Name: name}
	dirs := []string{"/etc/systemd/system/", "/usr/lib/systemd/system/", "/lib/systemd/system/"}
	for _, dir := range dirs {
		if isMask(root, dir+name) {
			s.MaskedBy = dir + name
			return s
		}
		if root.IsFile(dir + name) {
			s.File = dir + name
			break
		}
	}
	var links []string
	for _, dir := range dirs {
		links = append(links, dir+"*.wants/"+name, dir+"*.requires/"+name)
	}
	// systemd ignores an init script that has a unit of the same name.
	if s.File == "" || !hasSystemd(root) {
		script := strings.TrimSuffix(name, ".service")
		links = append(links, "/etc/runlevels/*/"+script, "/etc/rc[S2-5].d/S[0-9][0-9]"+script, "/etc/rc.d/rc[2-5].d/S[0-9][0-9]"+script)
	}
	s.EnabledBy = firstMatch(root, links...)
	return s
}

// Evidence says why the service does or does not start at boot.
func (s Service) Evidence() string {
	switch {
	case s.MaskedBy != "":
		return s.Name + " is masked by " + s.MaskedBy
	case s.EnabledBy != "":
		return s.Name + " is enabled by " + s.EnabledBy
	}
	return s.Name + " is not enabled"
}

// enableCommand returns the command that makes the service start at boot.
func (s Service) enableCommand(root *rootfs.Root) string {
	script := strings.TrimSuffix(s.Name, ".service")
	switch {
	case s.MaskedBy != "":
		return systemctl(root, "unmask", s.Name) + " && " + systemctl(root, "enable", s.Name)
	case root.FindProgram("rc-update") != "":
		return inRoot(root, "rc-update add "+script+" boot")
	case s.File == "" && root.FindProgram("chkconfig") != "":
		return inRoot(root, "chkconfig "+script+" on")
	case !hasSystemd(root) && root.FindProgram("update-rc.d") != "":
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

func hasSystemd(root *rootfs.Root) bool {
	return firstMatch(root, "/usr/lib/systemd/systemd", "/lib/systemd/systemd") != ""
}

func isMask(root *rootfs.Root, name string) bool {
	if resolved, err := root.Resolve(name); err == nil && resolved == "dev/null" {
		return true
	}
	info, err := root.Stat(name)
	return err == nil && info.Mode().IsRegular() && info.Size() == 0 && strings.HasPrefix(name, "/etc/")
}

func firstMatch(root *rootfs.Root, patterns ...string) string {
	for _, pattern := range patterns {
		if found := root.Match(pattern); len(found) > 0 {
			return found[0]
		}
	}
	return ""
}
