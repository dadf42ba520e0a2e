package claims_test

import (
	"fmt"
	"path"
	"slices"
	"testing"

	"netrender/internal/claims"
	"netrender/internal/rootfs/roottest"
	"netrender/internal/target/targettest"
	"netrender/model"
	"netrender/render"
)

const (
	macA = "52:54:00:00:00:0a"
	macB = "52:54:00:00:00:0b"

	ifcfgDir    = "etc/sysconfig/network-scripts/"
	keyfileDir  = "etc/NetworkManager/system-connections/"
	networkdDir = "etc/systemd/network/"
)

func ens3() []model.NIC {
	mac, _ := model.ParseMAC(macA)
	return []model.NIC{{Name: "ens3", MAC: mac}}
}

func renameRule(mac, name string) string {
	return fmt.Sprintf("SUBSYSTEM==\"net\", ATTR{address}==%q, NAME=%q\n", mac, name)
}

func TestConflicts(t *testing.T) {
	const pinned, nic = "DEVICE=eth0\nHWADDR=" + macA + "\nAUTOCONNECT_PRIORITY=120\n", "[connection]\ntype=ethernet\n"
	for name, c := range map[string]struct {
		distro string
		files  roottest.Files
		want   string
	}{
		"by name, across formats":      {"rhel:9", roottest.Files{ifcfgDir + "ifcfg-a": pinned, keyfileDir + "b": nic + "interface-name=eth0"}, "eth0: ifcfg-a b"},
		"by MAC, in either case":       {"rhel:9", roottest.Files{ifcfgDir + "ifcfg-a": pinned, ifcfgDir + "ifcfg-b": "HWADDR=52:54:00:00:00:0A"}, "eth0: ifcfg-a ifcfg-b"},
		"by a NIC's present name":      {"rhel:9", roottest.Files{ifcfgDir + "ifcfg-a": pinned, ifcfgDir + "ifcfg-ens3": "BOOTPROTO=dhcp"}, "eth0: ifcfg-a ifcfg-ens3"},
		"other links":                  {"rhel:9", roottest.Files{ifcfgDir + "ifcfg-a": pinned, ifcfgDir + "ifcfg-b": "DEVICE=eth1", ifcfgDir + "ifcfg-c": "DEVICE=eth0:1"}, ""},
		"a backup":                     {"rhel:9", roottest.Files{ifcfgDir + "ifcfg-a": pinned, ifcfgDir + "ifcfg-a.bak": pinned}, ""},
		"a manual profile":             {"rhel:9", roottest.Files{ifcfgDir + "ifcfg-a": pinned, keyfileDir + "b": nic + "interface-name=eth0\nautoconnect=false"}, ""},
		"a generic profile that loses": {"rhel:9", roottest.Files{ifcfgDir + "ifcfg-a": pinned, keyfileDir + "b": nic}, ""},
		"a generic profile that wins":  {"rhel:9", roottest.Files{ifcfgDir + "ifcfg-a": pinned, keyfileDir + "b": nic + "autoconnect-priority=999"}, "eth0: ifcfg-a b"},
		"a back end that is absent":    {"rhel:9", roottest.Files{ifcfgDir + "ifcfg-a": pinned, networkdDir + "b.network": "[Match]\nName=eth0"}, ""},
		"a rule that agrees":           {"rhel:9", roottest.Files{ifcfgDir + "ifcfg-a": pinned, "etc/udev/rules.d/70.rules": renameRule(macA, "eth0")}, ""},
		"a rule for another machine":   {"rhel:9", roottest.Files{ifcfgDir + "ifcfg-a": pinned, "etc/udev/rules.d/70.rules": renameRule(macB, "eth0")}, "eth0: ifcfg-a 70.rules"},
		"a fallback that sorts later":  {"photon:5.0", roottest.Files{networkdDir + "10.network": "[Match]\nName=eth0", networkdDir + "99.network": "[Match]\nName=e*"}, ""},
		"a pattern that sorts first": {"photon:5.0", roottest.Files{networkdDir + "10.network": "[Match]\nMACAddress=" + macA, networkdDir + "05.network": "[Match]\nName=en*"},
			"the NIC " + macA + ": 05.network 10.network"},
		"networkd beside netplan": {"ubuntu:24.04", roottest.Files{"etc/netplan/a.yaml": "network: {bonds: {bond0: {}}}", networkdDir + "b.network": "[Match]\nName=bond0"},
			"bond0: a.yaml b.network"},
		"netplan merges by ID": {"ubuntu:24.04", roottest.Files{
			"etc/netplan/a.yaml": "network: {ethernets: {id0: {match: {name: eth7}}}}", "etc/netplan/b.yaml": "network: {ethernets: {id0: {dhcp4: true}}}",
		}, "eth7: a.yaml b.yaml"},
		"a file that is not sourced": {"debian:11", roottest.Files{"etc/network/interfaces": "auto eth0\niface eth0 inet dhcp", "etc/network/interfaces.d/b": "auto eth0\niface eth0 inet dhcp"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			root := roottest.New(t, targettest.Images()[c.distro], c.files)
			got := ""
			for _, conflict := range claims.Among(claims.Active(root, claims.Scan(root, func(string) bool { return false }), ""), ens3()) {
				got += conflict.Link() + ": " + path.Base(conflict.Held.File) + " " + path.Base(conflict.Rival.File)
			}
			if got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestConfiguring(t *testing.T) {
	root := roottest.New(t, roottest.Files{
		ifcfgDir + "ifcfg-gone":     "DEVICE=ens3\nHWADDR=" + macB,
		ifcfgDir + "ifcfg-manual":   "DEVICE=ens3\nONBOOT=no",
		ifcfgDir + "ifcfg-other":    "DEVICE=eth1",
		ifcfgDir + "ifcfg-pinned":   "HWADDR=" + macA,
		ifcfgDir + "ifcfg-renamed":  "DEVICE=lan0",
		"etc/udev/rules.d/70.rules": renameRule(macA, "lan0"),
	})
	want := []string{"/" + ifcfgDir + "ifcfg-pinned", "/" + ifcfgDir + "ifcfg-renamed"}
	if got := claims.Configuring(root, render.Sysconfig, ens3()); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
