package target

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"netrender/render"
)

// A Profile describes a distro's stock cloud image.
type Profile struct {
	// Distro is the name and version: "rhel:9".
	Distro  string
	Backend render.Backend
	Options render.Options
}

// A family is a set of distros that are released alike.
type family struct {
	names []string
	// bare is the version that a name alone stands for. It never changes, so
	// that a command gives the same files next year.
	bare    string
	dialect render.Dialect
	// releases are sorted, oldest first.
	releases []release
}

// A release holds from a major version up to the next release's.
type release struct {
	from    int
	backend render.Backend
	options render.Options
}

func families() []family {
	var (
		plain = render.Options{}
		// Red Hat patches its cloud-init to add this priority.
		redHat = render.Options{AutoconnectPriority: 120}
		// resolv.conf is a symlink to systemd-resolved's.
		resolved = render.Options{ForeignResolvConf: true}
	)
	return []family{
		{[]string{"rhel", "almalinux", "cloudlinux", "eurolinux", "miraclelinux", "ol", "rocky", "virtuozzo"}, "9", render.RedHat,
			[]release{{7, render.Sysconfig, redHat}, {10, render.NetworkManager, plain}}},
		// The kickstart of CentOS 7's cloud image removes NetworkManager.
		{[]string{"centos"}, "9", render.RedHat,
			[]release{{7, render.Sysconfig, render.Options{AutoconnectPriority: 120, NetworkScripts: true}}, {8, render.Sysconfig, redHat}, {10, render.NetworkManager, plain}}},
		{[]string{"fedora"}, "42", render.RedHat,
			[]release{{0, render.NetworkManager, resolved}}},
		{[]string{"sles", "sle_hpc", "suse", "opensuse", "opensuse-leap"}, "15", render.SUSE,
			[]release{{12, render.Sysconfig, plain}, {16, render.NetworkManager, plain}}},
		{[]string{"ubuntu"}, "24.04", render.Ubuntu,
			[]release{{0, render.ENI, plain}, {18, render.Netplan, resolved}}},
		{[]string{"debian"}, "12", render.Debian,
			[]release{{0, render.ENI, plain}, {12, render.Netplan, resolved}}},
		{[]string{"alpine"}, "3.22", render.Alpine,
			[]release{{0, render.ENI, render.Options{NoResolvconf: true}}}},
		{[]string{"photon"}, "5", render.RedHat,
			[]release{{0, render.Networkd, resolved}}},
		{[]string{"amazon"}, "2023", render.RedHat,
			[]release{{2, render.Sysconfig, render.Options{NetworkScripts: true}}, {2023, render.Networkd, resolved}}},
		{[]string{"azurelinux"}, "3", render.RedHat,
			[]release{{0, render.Networkd, resolved}}},
	}
}

// otherDialects holds the rest of cloud-init's Linux distros, which have no
// profile. Those with no dialect use each back end's default paths.
func otherDialects() map[string]render.Dialect {
	return map[string]render.Dialect{
		"aosc": render.RedHat, "mariner": render.RedHat, "opencloudos": render.RedHat,
		"openeuler": render.RedHat, "openmandriva": render.RedHat, "tencentos": render.RedHat,
		"opensuse-microos": render.SUSE, "opensuse-tumbleweed": render.SUSE, "sle-micro": render.SUSE,
		"raspberry-pi-os": render.Debian,
		"arch":            "", "cos": "", "gentoo": "",
	}
}

func findFamily(name string) (family, bool) {
	for _, f := range families() {
		if slices.Contains(f.names, name) {
			return f, true
		}
	}
	return family{}, false
}

// Distros returns the sorted names that have a profile.
func Distros() []string {
	var names []string
	for _, f := range families() {
		names = append(names, f.names...)
	}
	slices.Sort(names)
	return names
}

// LookupProfile returns the profile for "NAME" or "NAME:VERSION".
func LookupProfile(distro string) (Profile, error) {
	name, version, versioned := strings.Cut(strings.ToLower(distro), ":")
	f, ok := findFamily(name)
	if !ok {
		return Profile{}, fmt.Errorf("no profile for the distro %q: use one of %s, or name a renderer", distro, strings.Join(Distros(), ", "))
	}
	if !versioned {
		version = f.bare
	}
	major, ok := majorVersion(version)
	if !ok {
		return Profile{}, fmt.Errorf("the version in %q is not a number, as in %s:%s", distro, name, f.bare)
	}
	// openSUSE Leap 42 came before 15.
	if f.dialect == render.SUSE && major == 42 {
		major = 15
	}
	for _, r := range slices.Backward(f.releases) {
		if major >= r.from {
			r.options.Dialect = f.dialect
			return Profile{Distro: name + ":" + version, Backend: r.backend, Options: r.options}, nil
		}
	}
	return Profile{}, fmt.Errorf("no profile for %q: the oldest is %s:%d", distro, name, f.releases[0].from)
}

func majorVersion(version string) (int, bool) {
	text, _, _ := strings.Cut(version, ".")
	major, err := strconv.ParseUint(text, 10, 31)
	return int(major), err == nil && strings.Trim(version, "0123456789.") == ""
}

// LookupDialect returns the dialect of any Linux distro that cloud-init knows
// by that name, which is all that its net-convert takes from -D.
func LookupDialect(name string) (render.Dialect, error) {
	if f, ok := findFamily(strings.ToLower(name)); ok {
		return f.dialect, nil
	}
	others := otherDialects()
	if dialect, ok := others[strings.ToLower(name)]; ok {
		return dialect, nil
	}
	if isBSD(name) {
		return "", fmt.Errorf("the distro %q is not Linux, and netrender has no back end for it", name)
	}
	names := Distros()
	for other := range others {
		names = append(names, other)
	}
	slices.Sort(names)
	return "", fmt.Errorf("unknown distro %q: use one of %s", name, strings.Join(names, ", "))
}

// ParseBackend returns the back end that has this name.
func ParseBackend(name string) (render.Backend, error) {
	if backend := render.Backend(name); slices.Contains(render.Backends(), backend) {
		return backend, nil
	}
	return "", fmt.Errorf("unknown renderer %q: use one of %s", name, JoinBackends(render.Backends()))
}

// JoinBackends returns the names with commas between them.
func JoinBackends(backends []render.Backend) string {
	names := make([]string, len(backends))
	for i, backend := range backends {
		names[i] = string(backend)
	}
	return strings.Join(names, ", ")
}
