package target

import (
	"cmp"
	"strings"

	"netrender/internal/conffile"
	"netrender/internal/rootfs"
	"netrender/render"
)

// identify returns what os-release tells of a root. A distro with no profile
// of its own gets no back end, only the dialect of the distro that it is like:
// its version numbers say nothing about that distro's.
func identify(root *rootfs.Root) Profile {
	data, err := root.ReadFile("/etc/os-release")
	if err != nil {
		data, _ = root.ReadFile("/usr/lib/os-release")
	}
	release := conffile.Shell("", data)
	name := strings.ToLower(release.Last("", "ID").Value)
	if name == "amzn" {
		name = "amazon"
	}
	distro := name
	if version := release.Last("", "VERSION_ID").Value; name != "" && version != "" {
		distro += ":" + version
	}
	if profile, err := LookupProfile(distro); err == nil {
		profile.Distro = distro
		return profile
	}
	profile := Profile{Distro: distro}
	for like := range strings.FieldsSeq(name + " " + release.Last("", "ID_LIKE").Value) {
		dialect, _ := LookupDialect(like)
		profile.Options.Dialect = cmp.Or(profile.Options.Dialect, dialect)
	}
	// For Red Hat this path is a file.
	if profile.Options.Dialect == "" && root.IsDir("/etc/sysconfig/network") {
		profile.Options.Dialect = render.SUSE
	}
	return profile
}
