package install_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"netrender/internal/install"
	"netrender/internal/rootfs/roottest"
	"netrender/internal/target/targettest"
	"netrender/render"
)

func TestWarningsThatFilesWouldNotTakeEffect(t *testing.T) {
	debian := targettest.Images()["debian:11"]
	ours := file("etc/network/interfaces.d/50-cloud-init", "auto eth0\niface eth0 inet dhcp\n")
	with := func(trees ...tree) tree { return targettest.Merge(append([]tree{debian}, trees...)...) }
	selinux := tree{"etc/selinux/config": "SELINUX=enforcing\n"}
	for name, c := range map[string]struct {
		root tree
		want string
	}{
		"healthy":                {debian, ""},
		"absent":                 {targettest.Without(debian, "usr/sbin/ifup"), "nothing will read the files for eni: no ifup program"},
		"disabled":               {targettest.Without(debian, targettest.Wants("networking.service")), "enable networking.service"},
		"not sourced":            {with(tree{"etc/network/interfaces": "source interfaces.d/*.cfg\n"}), "add the line: source /" + ours.Path},
		"the installer's stanza": {with(tree{"etc/network/interfaces": "source interfaces.d/*\nauto eth0\niface eth0 inet dhcp\n"}), "remove that link's stanza"},
		"no main file":           {targettest.Without(debian, "etc/network/interfaces"), "ifupdown will not read it"},
		"selinux":                {with(selinux), "no SELinux label"},
		"relabel is due":         {with(selinux, tree{".autorelabel": ""}), ""},
		"cloud-init":             {with(targettest.CloudInit()), "cloud-init is enabled, and will overwrite"},
		"cloud-init is off":      {with(targettest.CloudInit(), tree{"etc/cloud/cloud-init.disabled": ""}), ""},
		"its network is off":     {with(targettest.CloudInit(), tree{"etc/cloud/cloud.cfg.d/9.cfg": "network: {config: disabled}\n"}), ""},
	} {
		t.Run(name, func(t *testing.T) {
			dir := roottest.Dir(t, c.root)
			if c.want != "" {
				before := roottest.Read(t, dir)
				if _, err := install.Install(dir, []render.File{ours}, install.Options{Backend: render.ENI, Strict: true}); !errors.Is(err, install.ErrStrict) {
					t.Errorf("a strict install gave %v", err)
				}
				same(t, before, roottest.Read(t, dir))
			}
			plan := putWith(t, dir, install.Options{Backend: render.ENI}, ours)
			says(t, plan, c.want)
			unowned := len(plan.Diagnostics) > strings.Count(said(plan), "\n")
			same(t, os.Geteuid() != 0, unowned)
		})
	}
}

func TestDisableCloudInit(t *testing.T) {
	dir := roottest.Dir(t, targettest.CloudInit())
	plan := putWith(t, dir, install.Options{DisableCloudInit: true}, file("etc/x", "x"))
	same(t, "create etc/cloud/cloud.cfg.d/99-netrender.cfg, create etc/x", actions(plan))
	says(t, plan, "")
	says(t, put(t, dir, file("etc/x", "x")), "cloud-init is enabled")
}

func TestLeftovers(t *testing.T) {
	const installer = "etc/netplan/00-installer-config.yaml"
	ours := file("etc/netplan/50-cloud-init.yaml", "network: {ethernets: {ens3: {addresses: [192.0.2.2/24]}}}\n")
	dir := roottest.Dir(t, targettest.Images()["ubuntu:24.04"], tree{
		installer:                   roottest.Mode(0o600, "network:\n  ethernets:\n    ens3: {dhcp4: true}\n"),
		"etc/netplan/60-other.yaml": "network: {ethernets: {ens4: {dhcp4: true}}}\n",
	})
	start := roottest.Read(t, dir)
	opts := install.Options{Backend: render.Netplan}
	says(t, putWith(t, dir, opts, ours), installer+":3: warning: this file also claims ens3, and may defeat /"+ours.Path)

	plan := putWith(t, dir, install.Options{Backend: render.Netplan, Replace: true}, ours)
	same(t, "displace "+installer+", unchanged "+ours.Path, actions(plan))
	says(t, plan, "")
	same(t, "unchanged "+ours.Path, actions(putWith(t, dir, opts, ours)))
	uninstall(t, dir)
	same(t, start, roottest.Read(t, dir))
}

func TestReplaceKeepsTheRestOfInterfaces(t *testing.T) {
	const main, rest = "etc/network/interfaces", "iface eth1 inet dhcp\nsource interfaces.d/*\n"
	dir := roottest.Dir(t, targettest.Images()["debian:11"], tree{
		main: "auto lo eth0\niface lo inet loopback\nallow-hotplug eth0\niface eth0 inet static\n  address 192.0.2.9/24\n" + rest,
	})
	start := roottest.Read(t, dir)
	says(t, putWith(t, dir, install.Options{Backend: render.ENI, Replace: true}, file(main+".d/50-cloud-init", "iface eth0 inet dhcp\n")), "")
	same(t, "auto lo\niface lo inet loopback\n"+rest, roottest.Read(t, dir)[main])
	uninstall(t, dir)
	same(t, start, roottest.Read(t, dir))
}

func TestAnOriginalThatComesBackIsALeftover(t *testing.T) {
	const ifcfg, keyfile = "etc/sysconfig/network-scripts/ifcfg-eth0", "etc/NetworkManager/system-connections/eth0"
	profile := file(keyfile, "[connection]\ntype=ethernet\ninterface-name=eth0\n")
	for _, original := range []string{"DEVICE=eth0\n", "DEVICE=eth0\nMTU=1400\n"} {
		dir := roottest.Dir(t, targettest.Images()["rhel:9"], tree{ifcfg: original})
		start := roottest.Read(t, dir)
		put(t, dir, file(ifcfg, "DEVICE=eth0\n"))
		plan, err := install.Preview(dir, []render.File{profile}, install.Options{})
		if err != nil {
			t.Fatal(err)
		}
		says(t, plan, ifcfg+":1: warning: this file also claims eth0")

		plan = putWith(t, dir, install.Options{Replace: true}, profile)
		same(t, "create "+keyfile+", displace "+ifcfg, actions(plan))
		says(t, plan, "")
		uninstall(t, dir)
		same(t, start, roottest.Read(t, dir))
	}
}

func TestDNSNeedsResolved(t *testing.T) {
	ours := file("etc/systemd/network/10.network", "[Match]\nName=eth0\n[Network]\nDNS=192.0.2.53\n")
	opts := install.Options{Backend: render.Networkd}
	says(t, putWith(t, roottest.Dir(t, targettest.Networkd()), opts, ours), "192.0.2.53 takes effect only through systemd-resolved")
	says(t, putWith(t, roottest.Dir(t, targettest.Networkd(), tree{"etc/resolv.conf": "nameserver 192.0.2.53\n"}), opts, ours), "")
	says(t, putWith(t, roottest.Dir(t, targettest.Images()["photon:5.0"]), opts, ours), "")
}
