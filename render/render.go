// Package render holds what all renderers share: their signature, what they
// are told about the target, and the files that they return.
//
// Rendering is pure. It reads no host, clock or environment, and the same
// input always gives the same bytes.
package render

import (
	"io/fs"

	"netrender/diag"
	"netrender/model"
)

// A Renderer turns a config into the files of one back end. Each setting is
// either in the files or named in a warning. A config that is invalid gives
// errors and no files. The config is not changed.
type Renderer func(*model.Config, Options) Result

// A Backend is a system that configures the network from files. The values are
// the names that cloud-init gives to its renderers.
type Backend string

// The back ends.
const (
	Sysconfig      Backend = "sysconfig"
	NetworkManager Backend = "network-manager"
	Netplan        Backend = "netplan"
	Networkd       Backend = "networkd"
	ENI            Backend = "eni"
)

// Backends returns every back end, in cloud-init's default order of priority.
func Backends() []Backend {
	return []Backend{ENI, Sysconfig, Netplan, NetworkManager, Networkd}
}

// A Dialect is a family of distros that agree on a back end's paths and
// syntax. A renderer ignores the dialects that make no difference to it.
type Dialect string

// The dialects. With none, sysconfig is Red Hat's, and ENI is Debian's syntax
// in /etc/network/interfaces.
const (
	RedHat Dialect = "redhat"
	SUSE   Dialect = "suse"
	Debian Dialect = "debian"
	Ubuntu Dialect = "ubuntu"
	Alpine Dialect = "alpine"
)

// Options tell a renderer about the system that its files are for. The zero
// value describes an empty root.
type Options struct {
	// Creator is named in each file's header. The default is "netrender".
	Creator string
	// Dialect chooses between a back end's paths and syntaxes.
	Dialect Dialect
	// NICs name the machine's interfaces, for formats that need a name where
	// the config has only a match.
	NICs []model.NIC
	// Present holds the text of the shared files that the root already has,
	// by path. See [File.Keys].
	Present map[string][]byte
	// ForeignResolvConf says that /etc/resolv.conf is a symlink or a mount
	// point, so that DNS has to be set through the back end.
	ForeignResolvConf bool
	// NoResolvconf says that the root lacks the resolvconf program, without
	// which ifupdown ignores its dns-* lines.
	NoResolvconf bool
	// NetworkScripts says that Red Hat's network-scripts read the ifcfg files,
	// rather than NetworkManager.
	NetworkScripts bool
	// AutoconnectPriority, unless zero, is the priority of Red Hat's ifcfg
	// profiles. Red Hat's build of cloud-init writes 120.
	AutoconnectPriority int
}

// A File is one file of a back end's configuration.
type File struct {
	// Path is relative to the root, with slashes: "etc/resolv.conf".
	Path string
	// Mode holds the permission bits. The umask does not apply.
	Mode fs.FileMode
	// Data is the whole content. It is never empty.
	Data []byte
	// Keys is set for a file that is shared with others, such as resolv.conf.
	// Data is then the text from [Options.Present] with these keys set, and
	// undoing the install restores only them.
	Keys []string
}

// A Result is all that a Renderer has to say.
type Result struct {
	// Files are sorted by path.
	Files []File
	// Diagnostics hold a warning for each setting that the files lack.
	Diagnostics diag.List
}
