// Package sysfs reads the network devices in a root's /sys.
package sysfs

import (
	"cmp"
	"path"
	"strings"

	"netrender/internal/rootfs"
)

// NetDir has a folder for each device.
const NetDir = "/sys/class/net"

// Value returns a file of /sys without its newline, or "".
func Value(root *rootfs.Root, name string) string {
	data, _ := root.ReadFile(name)
	return strings.TrimSpace(string(data))
}

// A Device is a network device of any kind. It need not exist.
type Device struct {
	root *rootfs.Root
	dir  string
}

// Named returns the device of a name.
func Named(root *rootfs.Root, name string) Device { return Device{root, NetDir + "/" + name} }

// Devices returns all devices, sorted by name.
func Devices(root *rootfs.Root) []Device {
	var devices []Device
	for _, dir := range root.Match(NetDir + "/*") {
		devices = append(devices, Device{root, dir})
	}
	return devices
}

// Name returns the device's name, except for a Master.
func (d Device) Name() string { return path.Base(d.dir) }

// Read returns an attribute, or "".
func (d Device) Read(name string) string { return Value(d.root, d.dir+"/"+name) }

// Has reports whether an attribute or a folder is there.
func (d Device) Has(name string) bool { return d.root.Exists(d.dir + "/" + name) }

// Master returns the device of which d is a port.
func (d Device) Master() Device { return Device{d.root, d.dir + "/master"} }

// Driver returns the name of the kernel's driver, or "".
func (d Device) Driver() string {
	target, _ := d.root.ReadLink(d.dir + "/device/driver")
	_, name := path.Split(target)
	return name
}

// Address returns the device's own hardware address, even while a bond has
// given it another. It is "" if there is none, or only zeros.
func (d Device) Address() string {
	address := cmp.Or(d.Read("bonding_slave/perm_hwaddr"), d.Read("address"))
	if strings.Trim(address, "0:") == "" {
		return ""
	}
	return address
}

// IsBondOrBridge reports whether d joins ports.
func (d Device) IsBondOrBridge() bool { return d.Has("bonding") || d.Has("bridge") }

// HasLower reports whether d is built on another device, as a VLAN is.
func (d Device) HasLower() bool {
	entries, _ := d.root.ReadDir(d.dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "lower_") {
			return true
		}
	}
	return false
}
