// Package claims finds out which files in a root configure which links, for
// every back end, so that two files that fight over one link can be named.
package claims

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"netrender/internal/conffile"
	"netrender/internal/rootfs"
	"netrender/model"
	"netrender/render"
)

// A File is an administrator's network file: one under /etc. Those of packages
// are fallbacks, and those in /run are derived from others.
type File struct {
	// Path is in the root, with a leading slash.
	Path string
	// Backend is empty for a udev rule or a .link file, which udev reads.
	Backend render.Backend
	// Dialect is set for sysconfig, whose two dialects have different readers.
	Dialect render.Dialect
	Data    []byte
	// Claims are those that another file can contest. All also has those that
	// only add to a link, or that cannot be compared with others.
	Claims, All []Claim
	// Err says why the file could not be read or understood.
	Err error
}

// A Claim is a file's statement that it configures or names a link.
type Claim struct {
	File    string
	Line    int
	Backend render.Backend
	// Name is a shell pattern. A claim with no name and no MAC is on any NIC.
	Name string
	MAC  model.MAC
	// ID is netplan's, by which it merges files.
	ID string
	// Virtual is a link that is known not to be a NIC.
	Virtual bool
	// Manual is a profile that is inert until someone starts it.
	Manual bool
	// Optional is a claim that holds at boot, but lets its link be absent or down.
	Optional bool
	// Priority is NetworkManager's autoconnect-priority.
	Priority int

	// Driver holds shell patterns between spaces, which narrow the claim.
	Driver string
	// Stanza is ifupdown's name for the claim, which may be an alias: "eth0:1".
	Stanza string
	Settings

	// minor keeps a claim out of File.Claims.
	minor bool
}

// Renames reports whether c only gives a NIC its name.
func (c Claim) Renames() bool { return c.Backend == "" }

// Broad reports whether c can be on several links.
func (c Claim) Broad() bool {
	return !c.MAC.IsValid() && (c.Name == "" || strings.ContainsAny(c.Name, "*?["))
}

// Match returns what finds c's NICs. A MAC finds its NIC under any name.
func (c Claim) Match() model.Match {
	match := model.Match{Drivers: model.Items(strings.Fields(c.Driver)...)}
	if c.MAC.IsValid() {
		match.MAC = model.Some(c.MAC)
	} else if c.Name != "" {
		match.Name = model.Some(c.Name)
	}
	return match
}

// Link names the link for a person.
func (c Claim) Link() string {
	switch {
	case c.Name != "" && (!c.MAC.IsValid() || !strings.ContainsAny(c.Name, "*?[")):
		return c.Name
	case c.MAC.IsValid():
		return "the NIC " + c.MAC.String()
	}
	return "any NIC"
}

// A kind is a sort of file, known by its path.
type kind struct {
	pattern string
	backend render.Backend
	dialect render.Dialect
	parse   func(file string, data []byte) ([]Claim, error)
}

func kinds() []kind {
	return []kind{
		{"/etc/sysconfig/network-scripts/ifcfg-*", render.Sysconfig, render.RedHat, parseRedHat},
		{"/etc/sysconfig/network/ifcfg-*", render.Sysconfig, render.SUSE, parseSUSE},
		{"/etc/NetworkManager/system-connections/*", render.NetworkManager, "", parseKeyfile},
		{"/etc/netplan/*.yaml", render.Netplan, "", parseNetplan},
		{"/etc/systemd/network/*.network", render.Networkd, "", parseNetwork},
		{"/etc/systemd/network/*.link", "", "", parseLink},
		{"/etc/udev/rules.d/*.rules", "", "", parseUdev},
		{conffile.Interfaces + ".d/*", render.ENI, "", parseENI},
		{conffile.Interfaces, render.ENI, "", parseENI},
	}
}

// ClosedFolders returns the folders of network files that this user may not
// list, and of which Scan therefore knows nothing.
func ClosedFolders(root *rootfs.Root) []string {
	var closed []string
	for _, k := range kinds() {
		dir := path.Dir(k.pattern)
		if _, err := root.ReadDir(dir); errors.Is(err, fs.ErrPermission) && !slices.Contains(closed, dir) {
			closed = append(closed, dir)
		}
	}
	return closed
}

// companions are the files that only add to what another file claims.
func companions() []kind {
	return []kind{
		{"/etc/sysconfig/network-scripts/route*-*", render.Sysconfig, render.RedHat, parseCompanion},
		{"/etc/sysconfig/network-scripts/rule*-*", render.Sysconfig, render.RedHat, parseCompanion},
		{"/etc/sysconfig/network/if[rs]*-*", render.Sysconfig, render.SUSE, parseCompanion},
		{"/etc/systemd/network/*.netdev", render.Networkd, "", parseNetdev},
	}
}

// isBackup knows the names that the readers of ifcfg files skip.
func isBackup(file string) bool {
	return slices.ContainsFunc([]string{"~", ".bak", ".old", ".orig", ".rej", ".rpmnew", ".rpmorig", ".rpmsave", ".augnew", ".augtmp"},
		func(suffix string) bool { return strings.HasSuffix(file, suffix) })
}

func (k kind) read(name string, data []byte) File {
	f := File{Path: name, Backend: k.backend, Dialect: k.dialect, Data: data}
	found, err := k.parse(name, data)
	f.Err = err
	for _, c := range found {
		c.File, c.Backend = name, k.backend
		// An alias such as eth0:1 only adds an address.
		link, _, isAlias := strings.Cut(c.Name, ":")
		if c.Name != "lo" && !isAlias && !c.minor {
			f.Claims = append(f.Claims, c)
		}
		c.Name = link
		f.All = append(f.All, c)
	}
	return f
}

// Read is like Scan, for files that are not in a root yet. It also reads
// those that only add to a link, such as files of routes.
func Read(files []render.File) []File {
	var all []File
	table := append(kinds(), companions()...)
	for _, f := range files {
		for _, k := range table {
			if ok, _ := path.Match(k.pattern, "/"+f.Path); ok {
				all = append(all, k.read("/"+f.Path, f.Data))
			}
		}
	}
	return all
}

// Scan reads the root's network files, but for those that skip picks out.
func Scan(root *rootfs.Root, skip func(file string) bool) []File {
	var files []File
	seen := map[string]bool{}
	add := func(k kind, name string) {
		if seen[name] || skip(name) || (k.backend == render.Sysconfig && isBackup(name)) || strings.HasSuffix(name, "~") || !root.IsFile(name) {
			return
		}
		seen[name] = true
		if data, err := root.ReadFile(name); err != nil {
			files = append(files, File{Path: name, Backend: k.backend, Dialect: k.dialect, Err: err})
		} else {
			files = append(files, k.read(name, data))
		}
	}
	for _, k := range kinds() {
		for _, name := range root.Match(k.pattern) {
			add(k, name)
		}
	}
	sourced, _ := conffile.ENIFiles(root)
	for _, name := range sourced {
		if strings.HasPrefix(name, "/etc/") {
			add(kind{backend: render.ENI, parse: parseENI}, name)
		}
	}
	return files
}
