package source

import (
	"slices"
	"strings"

	"netrender/diag"
	"netrender/internal/cloudcfg"
	"netrender/internal/rootfs"
	"netrender/internal/rootfs/sysfs"
	"netrender/internal/yamlnode"
	"netrender/model"
)

// A Machine is a running system or an image. Everything is read under its
// root: files, /proc, /sys and /dev.
type Machine struct {
	Root   *rootfs.Root
	Config *cloudcfg.Config
	// NICs are the fallback's candidates when the root has no /sys.
	NICs []model.NIC
	// WithoutCloudInit makes Find ignore the switches that turn off all of
	// cloud-init, for a caller that stands in for it.
	WithoutCloudInit bool
}

// NewMachine reads a root's system config. The root must stay open.
func NewMachine(root *rootfs.Root) *Machine {
	return &Machine{Root: root, Config: cloudcfg.Load(root)}
}

// Find searches in cloud-init's order, and contacts nothing. Each call looks at
// the seeds, drives and NICs afresh, so one that appears late is found by
// calling again. The error is the winner's, if it Failed; the Result is never nil.
func (m *Machine) Find() (*Result, error) {
	base := Result{Root: m.Root.Dir(), name: m.Root.Dir(), general: m.Config.Diagnostics}
	findings := slices.Concat(
		[]finding{m.offSwitch(), m.cmdline(), m.initramfs(), m.systemConfig()},
		m.datasources(),
		[]finding{m.fallback()},
	)
	return decide(base, findings)
}

func (m *Machine) offSwitch() finding {
	off := m.Config.Off
	if off != "" && !m.WithoutCloudInit {
		return found(OffSwitch, Disabled, off)
	}
	if marker := m.Config.UpgradeMarker(); m.Root.Exists(marker) {
		return found(OffSwitch, Disabled, m.Root.Path(marker))
	}
	if off != "" {
		return found(OffSwitch, Skipped, off+" stops cloud-init, but not netrender boot")
	}
	return found(OffSwitch, Empty, "none is set")
}

// remarks name the settings that change no winner, but keep it from taking effect.
func (m *Machine) remarks() diag.List {
	switch c := m.Config; {
	case c.BootEnabled:
	case !c.Installed:
		return diag.List{diag.Notef(diag.Pos{}, "nothing reads these sources at boot: cloud-init is not installed, and %s is not enabled", cloudcfg.BootUnit)}
	case c.NetworkOff != "":
		return diag.List{diag.Notef(diag.Pos{}, "nothing reads these sources at boot: cloud-init's networking is disabled by %s", c.NetworkOff)}
	case c.DisableActivation.Value:
		return diag.List{diag.Notef(c.DisableActivation.Pos, "disable_network_activation is set, so a config that cloud-init gets after the back end has started waits for the next boot")}
	}
	return nil
}

func (m *Machine) cmdline() finding {
	const name = "network-config= on the " + cloudcfg.CmdlineName
	switch value := m.Config.Cmdline.Value("network-config"); {
	case value == "disabled":
		return found(Cmdline, Disabled, "network-config=disabled on the "+cloudcfg.CmdlineName)
	case value != "":
		doc := &Document{Name: name, Data: []byte(value)}
		// base64 is the parameter's own wrapping. The parser reports bad base64.
		if text, err := yamlnode.Decode(doc.Data); err == nil {
			doc.Data = text
		}
		return found(Cmdline, Empty, "").offering(doc)
	case m.Config.Cmdline == "":
		return found(Cmdline, Empty, "not known until the image boots")
	}
	return found(Cmdline, Empty, "no network-config=")
}

func (m *Machine) systemConfig() finding {
	f := found(SystemConfig, Empty, `no "network" key`)
	if m.Config.HasOwnDropIn {
		f.Detail += ", apart from netrender's own drop-in"
	}
	if len(m.Config.Unreadable) > 0 {
		f.Detail += " in the files that could be read"
	}
	network, layers := m.Config.Network, m.Config.NetworkLayers
	if pos := m.Config.NetworkTemplate; pos.File != nil && cloudcfg.Disabled(network.Value) == nil {
		return f.failing(&Error{Diagnostic: diag.Errorf(pos, "the network config is a Jinja template, which only cloud-init can expand").
			Advise("write the config out, or expand it with `cloud-init devel render` and give the result as SOURCE")})
	}
	if !network.Set {
		return f
	}
	names := make([]string, len(layers))
	for i, layer := range layers {
		names[i] = layer.Name
	}
	doc := &Document{Name: strings.Join(names, " + "), node: network.Value}
	if len(layers) == 1 {
		doc.Data = layers[0].Data
	}
	return f.offering(doc)
}

const dmiDir = "/sys/class/dmi/id/"

// DMI returns one of the firmware's strings by dmidecode's name for it, such as
// "system-uuid", or "". Only root can read serial numbers and the UUID.
func (m *Machine) DMI(key string) string {
	value := sysfs.Value(m.Root, dmiDir+dmiFile(key))
	// Firmware leaves an unset string filled with 0xff.
	return strings.ToValidUTF8(value, "")
}

// dmiFile returns the kernel's name for a DMI string, or "".
func dmiFile(key string) string {
	return map[string]string{
		"baseboard-asset-tag":     "board_asset_tag",
		"baseboard-manufacturer":  "board_vendor",
		"baseboard-product-name":  "board_name",
		"baseboard-serial-number": "board_serial",
		"baseboard-version":       "board_version",
		"bios-release-date":       "bios_date",
		"bios-vendor":             "bios_vendor",
		"bios-version":            "bios_version",
		"chassis-asset-tag":       "chassis_asset_tag",
		"chassis-manufacturer":    "chassis_vendor",
		"chassis-serial-number":   "chassis_serial",
		"chassis-version":         "chassis_version",
		"system-manufacturer":     "sys_vendor",
		"system-product-name":     "product_name",
		"system-serial-number":    "product_serial",
		"system-uuid":             "product_uuid",
		"system-version":          "product_version",
	}[key]
}

// expandDMI fills in each placeholder such as __dmi.system-uuid__.
func (m *Machine) expandDMI(text string) string {
	pieces := strings.Split(text, "__dmi.")
	for i, piece := range pieces[1:] {
		if key, rest, closed := strings.Cut(piece, "__"); closed && dmiFile(key) != "" {
			pieces[i+1] = m.DMI(key) + rest
		} else {
			pieces[i+1] = "__dmi." + piece
		}
	}
	return strings.Join(pieces, "")
}
