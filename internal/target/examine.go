package target

import (
	"cmp"

	"netrender/internal/conffile"
	"netrender/internal/rootfs"
	"netrender/internal/syntax"
	"netrender/render"
)

// A Verdict says whether a back end would read its files at boot.
type Verdict string

// The verdicts.
const (
	Enabled  Verdict = "enabled"
	Disabled Verdict = "disabled"
	Absent   Verdict = "absent"
)

// A Candidate is what a root shows of one back end.
type Candidate struct {
	Backend  render.Backend
	Verdict  Verdict
	Evidence []string
	// Remedy says how to enable a back end that is Disabled.
	Remedy string
	// Service is the unit that reads the files. netplan has none of its own.
	Service string
}

// Examine looks for one back end in a root.
func Examine(root *rootfs.Root, backend render.Backend, dialect render.Dialect) Candidate {
	var c Candidate
	switch backend {
	case render.Sysconfig:
		if dialect == render.SUSE {
			c = examineWicked(root)
		} else {
			c = examineIfcfg(root)
		}
	case render.NetworkManager:
		c = examineNetworkManager(root)
	case render.Netplan:
		c = examineNetplan(root)
	case render.Networkd:
		c = examineNetworkd(root)
	case render.ENI:
		c = examineIfupdown(root)
	}
	c.Backend = backend
	return c
}

const (
	networkManagerUnit = "NetworkManager.service"
	networkdUnit       = "systemd-networkd.service"
	networkScriptsUnit = "network.service"
)

func absent(evidence ...string) Candidate { return Candidate{Verdict: Absent, Evidence: evidence} }

// installed judges a back end whose program was found, by its service.
func installed(root *rootfs.Root, found, unit string) Candidate {
	service := conffile.Unit(root, unit)
	c := Candidate{Verdict: Enabled, Service: unit, Evidence: []string{"found " + found, service.Evidence()}}
	if service.EnabledBy == "" {
		c.Verdict, c.Remedy = Disabled, "run: "+enableCommand(root, service)
	}
	return c
}

func examineNetworkManager(root *rootfs.Root) Candidate {
	found := cmp.Or(root.FindProgram("NetworkManager"), root.FindProgram("nmcli"))
	if found == "" {
		return absent("no NetworkManager program")
	}
	return installed(root, found, networkManagerUnit)
}

// examineIfcfg looks for both readers of Red Hat's files. Where both are
// enabled, network-scripts hand each link over to NetworkManager.
func examineIfcfg(root *rootfs.Root) Candidate {
	plugin, scripts := examineIfcfgPlugin(root), examineNetworkScripts(root)
	for _, verdict := range []Verdict{Enabled, Disabled} {
		for _, c := range []Candidate{plugin, scripts} {
			if c.Verdict == verdict {
				return c
			}
		}
	}
	return absent(append(plugin.Evidence, scripts.Evidence...)...)
}

func examineIfcfgPlugin(root *rootfs.Root) Candidate {
	const file = "libnm-settings-plugin-ifcfg-rh.so"
	found := root.First("/usr/lib*/NetworkManager/*/"+file, "/usr/lib*/NetworkManager/"+file, "/usr/lib/*/NetworkManager/*/"+file)
	if found == "" {
		return absent("no ifcfg-rh plugin for NetworkManager")
	}
	c := installed(root, found, networkManagerUnit)
	config, _ := conffile.NetworkManager(root)
	if line, ok := conffile.ExcludesPlugin(config, "ifcfg-rh"); ok {
		c.Evidence = append(c.Evidence, line.Where()+" leaves ifcfg-rh out of the plugins")
		remedy := "add ifcfg-rh to the plugins in " + root.Path(line.File)
		if c.Remedy != "" {
			remedy += ", and " + c.Remedy
		}
		c.Verdict, c.Remedy = Disabled, remedy
	}
	return c
}

func examineNetworkScripts(root *rootfs.Root) Candidate {
	const functions = "/etc/sysconfig/network-scripts/network-functions"
	if !root.IsFile(functions) || root.FindProgram("ifup") == "" {
		return absent("no network-scripts")
	}
	return installed(root, functions, networkScriptsUnit)
}

// examineWicked also takes what cloud-init does: SUSE's ifup is a link to wicked's.
func examineWicked(root *rootfs.Root) Candidate {
	found := root.FindProgram("wicked")
	if found == "" && root.First("/etc/sysconfig/network/config", "/etc/sysconfig/config") != "" &&
		(root.IsSketch() || conffile.Unit(root, "wicked.service").EnabledBy != "") {
		found = root.FindProgram("ifup")
	}
	if found == "" {
		return absent("no wicked program")
	}
	return installed(root, found, "wicked.service")
}

// examineNetplan needs no enabled unit: netplan is a systemd generator, which
// starts networkd itself. Minimal images have the generator and no command.
func examineNetplan(root *rootfs.Root) Candidate {
	found := cmp.Or(root.FindProgram("netplan"),
		root.First("/usr/lib/systemd/system-generators/netplan", "/lib/systemd/system-generators/netplan"))
	if found == "" {
		return absent("no netplan program")
	}
	const override = "/etc/systemd/system-generators/netplan"
	c := Candidate{Verdict: Disabled, Evidence: []string{"found " + found}}
	switch networkd := conffile.Unit(root, networkdUnit); {
	case conffile.IsMask(root, override):
		c.Evidence = append(c.Evidence, "its generator is masked by "+override)
		c.Remedy = "run: rm " + syntax.ShellWord(root.Path(override))
	case networkd.MaskedBy != "" && examineNetworkManager(root).Verdict != Enabled:
		c.Evidence = append(c.Evidence, networkd.Evidence())
		c.Remedy = "run: " + systemctl(root, "unmask", networkdUnit)
	default:
		c.Verdict = Enabled
		c.Evidence = append(c.Evidence, "its generator runs at every boot")
	}
	return c
}

func examineNetworkd(root *rootfs.Root) Candidate {
	found := cmp.Or(root.First("/usr/lib/systemd/systemd-networkd", "/lib/systemd/systemd-networkd"), conffile.Unit(root, networkdUnit).File)
	// cloud-init looks only for systemctl. That is enough where the distro's own back end is networkd.
	if found == "" && root.IsSketch() && identify(root).Backend == render.Networkd {
		found = root.FindProgram("systemctl")
	}
	if found == "" {
		return absent("no systemd-networkd program")
	}
	return installed(root, found, networkdUnit)
}

// examineIfupdown wants more than ifup, which Red Hat and SUSE have too.
func examineIfupdown(root *rootfs.Root) Candidate {
	found := root.FindProgram("ifup")
	switch {
	case found == "":
		return absent("no ifup program")
	case !root.IsFile(conffile.Interfaces) && root.FindProgram("ifquery") == "":
		return absent(found + " is not ifupdown's: there is no ifquery and no " + conffile.Interfaces)
	}
	return installed(root, found, "networking.service")
}
