package conffile

import (
	"slices"
	"strings"

	"netrender/internal/rootfs"
)

const nmMain = "/etc/NetworkManager/NetworkManager.conf"

// Unread is a file that is there and could not be read.
type Unread struct {
	File string
	Err  error
}

// NetworkManager reads NetworkManager.conf and its drop-ins in the order of
// NetworkManager.conf(5): /usr/lib, /run, the main file, /etc, and last what
// the daemon stored itself. Names are compared byte by byte, so "9A-" comes
// after "99-".
func NetworkManager(root *rootfs.Root) (Entries, []Unread) {
	files := DropIns(root, "*.conf", "/usr/lib/NetworkManager/conf.d", "/run/NetworkManager/conf.d", "/etc/NetworkManager/conf.d")
	etc := slices.IndexFunc(files, func(file string) bool { return strings.HasPrefix(file, "/etc/") })
	if etc < 0 {
		etc = len(files)
	}
	files = append(slices.Insert(files, etc, nmMain), "/var/lib/NetworkManager/NetworkManager-intern.conf")

	var all Entries
	var unread []Unread
	for _, file := range files {
		if !root.IsFile(file) {
			continue
		}
		data, err := root.ReadFile(file)
		if err != nil {
			unread = append(unread, Unread{file, err})
		}
		if entries := INI(file, data); file == nmMain || !IsFalse(entries.Last(".config", "enable").Value) {
			all = append(all, entries...)
		}
	}
	return all, unread
}

// ExcludesPlugin returns the line of NetworkManager's configuration that keeps
// a settings plugin from being loaded, if there is one. Where no list is set,
// a build that has the plugin loads it.
func ExcludesPlugin(config Entries, plugin string) (Entry, bool) {
	var cause Entry
	for _, e := range config {
		if e.Section != "main" {
			continue
		}
		listed := slices.Contains(strings.FieldsFunc(e.Value, func(r rune) bool { return r == ',' || r == ' ' }), plugin)
		switch {
		case listed && (e.Key == "plugins" || e.Key == "plugins+"), e.Key == "plugins" && e.Value == "":
			cause = Entry{}
		case e.Key == "plugins", listed && e.Key == "plugins-":
			cause = e
		}
	}
	return cause, cause.Line > 0
}
