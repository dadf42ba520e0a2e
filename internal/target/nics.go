package target

import (
	"netrender/internal/rootfs"
	"netrender/internal/rootfs/sysfs"
	"netrender/model"
)

// NICs returns the interfaces in a root's /sys that a MAC can identify, sorted
// by name. Links that borrow a MAC are left out: bonds, bridges, VLANs, and
// the virtual function or standby device behind a synthetic NIC.
func NICs(root *rootfs.Root) []model.NIC {
	var nics []model.NIC
	for _, d := range sysfs.Devices(root) {
		mac, err := model.ParseMAC(d.Address())
		if err == nil && model.CheckName(d.Name()) == nil && !borrowsMAC(d) {
			nics = append(nics, model.NIC{Name: d.Name(), MAC: mac})
		}
	}
	return nics
}

func borrowsMAC(d sysfs.Device) bool {
	if !d.Has("device") && (d.IsBondOrBridge() || d.HasLower()) {
		return true
	}
	return d.Master().Has("device") && d.Master().Read("address") == d.Address()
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
