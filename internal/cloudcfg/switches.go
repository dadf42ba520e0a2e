package cloudcfg

import (
	"cmp"
	"strings"

	"netrender/diag"
	"netrender/internal/conffile"
	"netrender/internal/rootfs"
	"netrender/internal/yamlnode"
)

const (
	disabledMarker = "/etc/cloud/cloud-init.disabled"
	dsIdentifyFile = "/etc/cloud/ds-identify.cfg"
	// localUnit is the stage that writes network files.
	localUnit = "cloud-init-local.service"

	// BootUnit runs "netrender boot".
	BootUnit = "netrender.service"
	// BootDisabledFile turns "netrender boot" off by being there.
	BootDisabledFile = "/etc/netrender/disabled"
)

// Runs reports whether cloud-init starts at boot.
func (c *Config) Runs() bool { return c.Installed && c.Off == "" }

// readSwitches finds out who configures the network at boot. The network key
// includes what OwnDropIn says.
func (c *Config) readSwitches(root *rootfs.Root, network *yamlnode.Node) {
	local, dsIdentify := conffile.Unit(root, localUnit), readDSIdentify(root)
	// On a whole system, settings and records outlast the package.
	c.Installed = root.FindProgram("cloud-init") != "" || local.File != "" ||
		(root.IsSketch() && (len(c.Files) > 0 || root.First(disabledMarker, c.StateDir()+"/data/*") != ""))
	c.Off = cmp.Or(c.findOff(root), c.findPolicyOff(root, dsIdentify), findUnitOff(root, local))
	c.NetworkOff = c.findNetworkOff(root, network)
	c.BootEnabled = conffile.Unit(root, BootUnit).EnabledBy != "" && c.BootOff(root) == ""
	if name := dsIdentify.Last("", "datasource"); name.Value != "" {
		pos := diag.Pos{File: diag.NewFile(root.Path(dsIdentifyFile), nil), Line: name.Line}
		c.Datasources = Setting[[]string]{[]string{name.Value, "None"}, true, pos}
	}
}

// BootOff names what makes "netrender boot" do nothing, if anything does.
func (c *Config) BootOff(root *rootfs.Root) string {
	switch {
	case c.Cmdline.Has("netrender=disabled"):
		return "netrender=disabled on the " + CmdlineName
	case root.Exists(BootDisabledFile):
		return root.Path(BootDisabledFile)
	}
	return ""
}

func (c *Config) findOff(root *rootfs.Root) string {
	const parameter = "cloud-init=disabled"
	switch {
	case root.IsFile(disabledMarker):
		return root.Path(disabledMarker)
	case c.Cmdline.Has(parameter):
		return parameter + " on the " + CmdlineName
	case InitEnv(root, "KERNEL_CMDLINE") == parameter:
		return "KERNEL_CMDLINE=" + parameter + " in the environment of PID 1"
	}
	return ""
}

// readDSIdentify reads "key: value" lines, as the shell script ds-identify does.
func readDSIdentify(root *rootfs.Root) conffile.Entries {
	data, _ := root.ReadFile(dsIdentifyFile)
	var entries conffile.Entries
	for number, line := range conffile.Lines(data) {
		line, _, _ = strings.Cut(line, "#")
		if key, value, ok := strings.Cut(line, ":"); ok {
			entries = append(entries, conffile.Entry{Line: number, Key: strings.TrimSpace(key), Value: strings.Trim(value, " \t\"'")})
		}
	}
	return entries
}

// findPolicyOff reads ds-identify's policy: a mode among options such as
// "notfound=disabled". The command line's replaces the file's.
func (c *Config) findPolicyOff(root *rootfs.Root, dsIdentify conffile.Entries) string {
	policy, where := dsIdentify.Last("", "policy").Value, "the policy in "+root.Path(dsIdentifyFile)
	if given := c.Cmdline.Value("ci.di.policy"); given != "" {
		policy, where = given, "ci.di.policy= on the "+CmdlineName
	}
	off := ""
	for word := range strings.SplitSeq(policy, ",") {
		switch word {
		case "disabled":
			off = where
		case "enabled", "search", "report":
			off = ""
		}
	}
	return off
}

// findUnitOff follows the chain by which systemd starts cloud-init: its
// generator adds the target, which wants the stages.
func findUnitOff(root *rootfs.Root, local conffile.Service) string {
	const generator = "/etc/systemd/system-generators/cloud-init-generator"
	switch mask := cmp.Or(local.MaskedBy, conffile.Unit(root, "cloud-init.target").MaskedBy); {
	case mask != "":
		return "the mask " + root.Path(mask)
	case conffile.IsMask(root, generator):
		return "the mask " + root.Path(generator)
	case local.File != "" && local.EnabledBy == "":
		return "the lack of a link that enables " + localUnit
	}
	return ""
}

func (c *Config) findNetworkOff(root *rootfs.Root, network *yamlnode.Node) string {
	if root.Exists(c.UpgradeMarker()) {
		return root.Path(c.UpgradeMarker())
	}
	// Any config on the command line beats a "disabled" in a file.
	if value := c.Cmdline.Value("network-config"); value == "disabled" {
		return "network-config=disabled on the " + CmdlineName
	} else if value != "" {
		if tree, _ := yamlnode.Parse(CmdlineName, []byte(value)); Disabled(tree) != nil {
			return "network-config= on the " + CmdlineName
		}
		return ""
	}
	if off := Disabled(network); off != nil {
		return off.Pos.File.Name()
	}
	return ""
}
