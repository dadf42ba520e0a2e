// Package cloudcfg reads cloud-init's system config: cloud.cfg, its drop-ins,
// the copy under /run and the kernel command line, merged as cloud-init merges
// them.
package cloudcfg

import (
	"time"

	"netrender/diag"
	"netrender/internal/rootfs"
	"netrender/internal/yamlnode"
)

// OwnDropIn is the file with which netrender turns off cloud-init's networking.
// It speaks to cloud-init alone, so Load leaves it out of the settings.
const OwnDropIn = "/etc/cloud/cloud.cfg.d/99-netrender.cfg"

// A Setting is a value, with the place in the strongest layer that set it.
type Setting[T any] struct {
	Value T
	Set   bool
	Pos   diag.Pos
}

// Or returns the value, or fallback if no layer set it.
func (s Setting[T]) Or(fallback T) T {
	if s.Set {
		return s.Value
	}
	return fallback
}

// File returns the path on this machine of the file that set the value, or
// CmdlineName. It is empty if the value is unset.
func (s Setting[T]) File() string { return s.Pos.File.Name() }

// A Config is the settings that bear on the network.
type Config struct {
	Cmdline Cmdline
	// Files are those that were read, weakest first, as paths on this machine.
	// Unreadable are those that could not be, so that any setting may be wrong.
	Files, Unreadable []string
	// HasOwnDropIn says that OwnDropIn is there.
	HasOwnDropIn bool
	// Diagnostics are warnings about the files and values that were left out.
	Diagnostics diag.List

	// Installed says that the root has cloud-init, and BootEnabled that
	// "netrender boot" runs at boot.
	Installed, BootEnabled bool
	// Off names what turns off all of cloud-init, and NetworkOff what turns off
	// its networking, in words that can follow "disabled by". NetworkOff, alone
	// of these fields, takes OwnDropIn into account.
	Off, NetworkOff string

	// Network is the top-level "network" key. Its parts may come from several
	// files. NetworkTemplate is set, to the key's place, if a Jinja template
	// has a part in it, which Network then lacks.
	Network         Setting[*yamlnode.Node]
	NetworkTemplate diag.Pos
	// NetworkLayers are the texts that have a "network" key, weakest first.
	NetworkLayers []Text

	// Distro is system_info.distro, and Renderers is system_info.network's.
	Distro    Setting[string]
	Renderers Setting[[]string]
	// CloudDir is system_info.paths.cloud_dir: see StateDir.
	CloudDir Setting[string]
	// Datasources is datasource_list.
	Datasources Setting[[]string]
	// UpdateWhen is updates.network.when, such as "boot".
	UpdateWhen        Setting[[]string]
	ManualCacheClean  Setting[bool]
	DisableActivation Setting[bool]
	// DisableFallback is disable_fallback_netcfg, which only Photon and
	// Raspberry Pi OS heed.
	DisableFallback Setting[bool]

	NoCloud     NoCloud
	ConfigDrive ConfigDrive
	OpenStack   OpenStack
}

// A Text is a layer as it was written. Its Name is that of Setting.File.
type Text struct {
	Name string
	Data []byte
}

// NoCloud is datasource.NoCloud.
type NoCloud struct {
	SeedFrom Setting[string]
	// Label is fs_label. Set and empty, it turns the search for drives off.
	Label Setting[string]
	// An inline seed needs both MetaData and UserData. Each is a mapping, or a
	// scalar that holds a file's text.
	MetaData, UserData, NetworkConfig *yamlnode.Node
}

// ConfigDrive is datasource.ConfigDrive.
type ConfigDrive struct {
	// Mode is dsmode: "local", "net", "pass" or "disabled".
	Mode Setting[string]
}

// OpenStack is datasource.OpenStack.
type OpenStack struct {
	MetadataURLs       Setting[[]string]
	Retries            Setting[int]
	ApplyNetworkConfig Setting[bool]
	// RetryDelay is sec_between_retries. A MaxWait that is not positive means
	// one round.
	Timeout, RetryDelay, MaxWait Setting[time.Duration]
}

// Load reads a root's config. Like cloud-init, it goes on without a file or a
// value that it cannot use. A root without cloud-init gives an empty Config.
func Load(root *rootfs.Root) *Config {
	c := &Config{Cmdline: ReadCmdline(root), HasOwnDropIn: root.IsFile(OwnDropIn)}
	var merged, withOwn *yamlnode.Node
	for _, l := range c.readLayers(root) {
		withOwn = merge(l.tree, withOwn)
		if l.own {
			continue
		}
		merged = merge(l.tree, merged)
		if l.tree.Get("network") != nil {
			c.NetworkLayers = append(c.NetworkLayers, l.Text)
		}
	}
	c.readSettings(merged)
	c.readSwitches(root, withOwn.Get("network"))
	return c
}

// StateDir returns the folder, inside the root, of cloud-init's seeds and records.
func (c *Config) StateDir() string { return c.CloudDir.Or("/var/lib/cloud") }

// UpgradeMarker returns the file, inside the root, whose presence turns off
// networking before any source is looked at.
func (c *Config) UpgradeMarker() string { return c.StateDir() + "/data/upgraded-network" }

// Unwrap returns a network config without its optional outer "network" key.
func Unwrap(network *yamlnode.Node) *yamlnode.Node {
	if inner := network.Get("network"); inner != nil {
		return inner
	}
	return network
}

// Disabled returns the value of a network config's "config: disabled", or nil.
func Disabled(network *yamlnode.Node) *yamlnode.Node {
	if value := Unwrap(network).Get("config"); value.String() == "disabled" {
		return value
	}
	return nil
}
