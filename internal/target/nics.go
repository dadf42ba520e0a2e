package target

import (
	"strings"

	"netrender/internal/rootfs"
	"netrender/model"
)

// NICs returns the interfaces in a root's /sys that a MAC can identify, sorted
// by name. Links that borrow a MAC are left out: bonds, bridges, VLANs, and
// the virtual function or standby device behind a synthetic NIC.
func NICs(root *rootfs.Root) []model.NIC {
	var nics []model.NIC
	for _, dir := range root.Match("/sys/class/net/*") {
		read := func(name string) string {
			data, _ := root.ReadFile(dir + "/" + name)
			return strings.TrimSpace(string(data))
		}
		if !root.Exists(dir+"/device") && isStacked(root, dir) {
			continue
		}
		// A bond gives its ports its own address.
		address := read("bonding_slave/perm_hwaddr")
		if address == "" {
			address = read("address")
			if read("master/address") == address && root.Exists(dir+"/master/device") {
				continue
			}
		}
		name := strings.TrimPrefix(dir, "/sys/class/net/")
		if mac, err := model.ParseMAC(address); err == nil && strings.Trim(address, "0:") != "" && model.CheckName(name) == nil {
			nics = append(nics, model.NIC{Name: name, MAC: mac})
		}
	}
	return nics
}

func isStacked(root *rootfs.Root, dir string) bool {
	if root.IsDir(dir+"/bonding") || root.IsDir(dir+"/bridge") {
		return true
	}
	entries, _ := root.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "lower_") {
			return true
		}
	}
	return false
}

// mergeNICs adds the found NICs whose name and MAC are not among those given.
func mergeNICs(given, found []model.NIC) []model.NIC {
	names, macs := map[string]bool{}, map[model.MAC]bool{}
	merged := append([]model.NIC(nil), given...)
	for _, nic := range given {
		names[nic.Name], macs[nic.MAC] = true, true
	}
	for _, nic := range found {
		if !names[nic.Name] && !macs[nic.MAC] {
			merged = append(merged, nic)
		}
	}
	return merged
}
