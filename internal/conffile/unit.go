package conffile

import (
	"strings"

	"netrender/internal/rootfs"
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
	if target, _ := root.ReadLink("/lib"); strings.Trim(target, "/") == "usr/lib" {
		dirs = dirs[:2]
	}
	for _, dir := range dirs {
		if IsMask(root, dir+name) {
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
	if s.File == "" || !HasSystemd(root) {
		script := strings.TrimSuffix(name, ".service")
		links = append(links, "/etc/runlevels/*/"+script, "/etc/rc[S2-5].d/S[0-9][0-9]"+script, "/etc/rc.d/rc[2-5].d/S[0-9][0-9]"+script)
	}
	s.EnabledBy = root.First(links...)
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

// HasSystemd reports whether a root has systemd.
func HasSystemd(root *rootfs.Root) bool {
	return root.First("/usr/lib/systemd/systemd", "/lib/systemd/systemd") != ""
}

// IsMask reports whether a file masks the unit or generator of its name.
func IsMask(root *rootfs.Root, name string) bool {
	if resolved, err := root.Resolve(name); err == nil && resolved == "dev/null" {
		return true
	}
	info, err := root.Stat(name)
	return err == nil && info.Mode().IsRegular() && info.Size() == 0 && strings.HasPrefix(name, "/etc/")
}
