// Package targettest has fake roots of stock images, for tests.
package targettest

import (
	"maps"

	"netrender/internal/rootfs/roottest"
)

// Images returns a healthy root for each flavour of output, by its distro.
// They have usr-merge and absolute symlinks where the real images do.
func Images() map[string]roottest.Files {
	return map[string]roottest.Files{
		"rhel:9": Merge(systemd("rhel", "9.4"), NetworkManager(), roottest.Files{
			IfcfgPlugin:                      "ELF",
			"etc/sysconfig/network-scripts/": "",
		}),
		"fedora:42": Merge(systemd("fedora", "42"), NetworkManager(), resolved()),
		"sles:15.6": Merge(systemd("sles", "15.6"), Service("wicked.service"), roottest.Files{
			"usr/sbin/wicked":              roottest.Program(),
			"usr/sbin/ifup":                roottest.Program(),
			"usr/sbin/netconfig":           roottest.Program(),
			"etc/sysconfig/network/config": "NETCONFIG_DNS_POLICY=\"auto\"\nNETCONFIG_DNS_STATIC_SERVERS=\"\"\n",
			"etc/resolv.conf":              roottest.Link("/run/netconfig/resolv.conf"),
		}),
		"ubuntu:24.04": Merge(systemd("ubuntu", "24.04"), resolved(), roottest.Files{
			"usr/sbin/netplan":                 roottest.Link("../share/netplan/netplan.script"),
			"usr/share/netplan/netplan.script": roottest.Program(),
			"usr/lib/systemd/systemd-networkd": roottest.Program(),
		}),
		"photon:5.0": Merge(systemd("photon", "5.0"), resolved(), Networkd()),
		"debian:11": Merge(systemd("debian", "11"), Service("networking.service"), roottest.Files{
			"usr/sbin/ifup":          roottest.Program(),
			"usr/sbin/ifquery":       roottest.Link("ifup"),
			"etc/network/interfaces": "source /etc/network/interfaces.d/*\n\nauto lo\niface lo inet loopback\n",
		}),
	}
}

// IfcfgPlugin is the file that lets NetworkManager read ifcfg files.
const IfcfgPlugin = "usr/lib64/NetworkManager/1.46.0-4.el9/libnm-settings-plugin-ifcfg-rh.so"

// Merge returns the union of trees, in which later ones win.
func Merge(trees ...roottest.Files) roottest.Files {
	all := roottest.Files{}
	for _, tree := range trees {
		maps.Copy(all, tree)
	}
	return all
}

// Without returns a copy of tree that lacks the named files.
func Without(tree roottest.Files, names ...string) roottest.Files {
	tree = maps.Clone(tree)
	for _, name := range names {
		delete(tree, name)
	}
	return tree
}

// Wants returns the link that enables a unit.
func Wants(unit string) string { return "etc/systemd/system/multi-user.target.wants/" + unit }

// Service returns an installed and enabled unit.
func Service(unit string) roottest.Files {
	return roottest.Files{
		"usr/lib/systemd/system/" + unit: "[Install]\nWantedBy=multi-user.target\n",
		Wants(unit):                      roottest.Link("/usr/lib/systemd/system/" + unit),
	}
}

// NetworkManager returns that daemon, enabled.
func NetworkManager() roottest.Files {
	return Merge(Service("NetworkManager.service"), roottest.Files{
		"usr/sbin/NetworkManager":                roottest.Program(),
		"etc/NetworkManager/NetworkManager.conf": "[main]\n#plugins=keyfile,ifcfg-rh\n",
	})
}

// Networkd returns that daemon, enabled.
func Networkd() roottest.Files {
	return Merge(Service("systemd-networkd.service"), roottest.Files{"usr/lib/systemd/systemd-networkd": roottest.Program()})
}

// CloudInit returns cloud-init, enabled, with an empty configuration.
func CloudInit() roottest.Files {
	return roottest.Files{
		"usr/bin/cloud-init":                              roottest.Program(),
		"etc/cloud/cloud.cfg":                             "users: [default]\n",
		"usr/lib/systemd/system/cloud-init-local.service": "[Install]\nWantedBy=cloud-init.target\n",
		"etc/systemd/system/cloud-init.target.wants/cloud-init-local.service": roottest.Link("/usr/lib/systemd/system/cloud-init-local.service"),
	}
}

func systemd(id, version string) roottest.Files {
	return roottest.Files{
		"usr/lib/os-release":      "ID=\"" + id + "\"\nVERSION_ID=\"" + version + "\"\n",
		"etc/os-release":          roottest.Link("/usr/lib/os-release"),
		"usr/lib/systemd/systemd": roottest.Program(),
		"lib":                     roottest.Link("usr/lib"),
		"sbin":                    roottest.Link("usr/sbin"),
		"var/lib/":                "",
	}
}

func resolved() roottest.Files {
	return Merge(Service("systemd-resolved.service"), roottest.Files{
		"etc/resolv.conf": roottest.Link("../run/systemd/resolve/stub-resolv.conf"),
	})
}
