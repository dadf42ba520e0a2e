package target_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"netrender/internal/rootfs/roottest"
	"netrender/internal/target"
	"netrender/internal/target/targettest"
	"netrender/render"
)

type files = roottest.Files

// story is all that a probe says, as text to search.
func story(t *target.Target) string {
	text := fmt.Sprintf("%s %s (%s): %s\n", t.Distro, t.Backend, t.Options.Dialect, t.Reason)
	for _, c := range t.Candidates {
		text += fmt.Sprintf("%s %s: %s\n", c.Backend, c.Verdict, strings.Join(c.Evidence, "; "))
	}
	for _, d := range t.Diagnostics {
		text += d.String() + "; " + d.Advice + "\n"
	}
	return strings.ReplaceAll(text, t.Root, "ROOT")
}

func TestProbe(t *testing.T) {
	images := targettest.Images()
	rhel, ubuntu, debian := images["rhel:9"], images["ubuntu:24.04"], images["debian:11"]
	merge, without := targettest.Merge, targettest.Without
	nmLink := targettest.Wants("NetworkManager.service")
	for name, c := range map[string]struct {
		root files
		opts target.Options
		want []string
	}{
		"rhel 9": {root: rhel, want: []string{
			"rhel:9.4 sysconfig (redhat): the first that is enabled, in the order for rhel:9.4",
			"sysconfig enabled: found /" + targettest.IfcfgPlugin + "; NetworkManager.service is enabled by /" + nmLink,
			"eni absent: no ifup program", "network-manager enabled", "networkd absent"}},
		"fedora": {root: images["fedora:42"], want: []string{"fedora:42 network-manager", "sysconfig absent: no ifcfg-rh plugin"}},
		"sles":   {root: images["sles:15.6"], want: []string{"sles:15.6 sysconfig (suse)", "eni absent: /usr/sbin/ifup is not ifupdown's"}},
		"ubuntu": {root: ubuntu, want: []string{"ubuntu:24.04 netplan (ubuntu)", "networkd disabled"}},
		"photon": {root: images["photon:5.0"], want: []string{"photon:5.0 networkd"}},
		"debian": {root: debian, want: []string{"debian:11 eni (debian)"}},
		"alpine": {root: files{
			"etc/os-release": "ID=alpine\nVERSION_ID=3.20.1\n", "bin/busybox": roottest.Program(), "sbin/ifup": roottest.Link("/bin/busybox"),
			"etc/network/interfaces": "", "etc/runlevels/boot/networking": roottest.Link("/etc/init.d/networking"),
		}, want: []string{"alpine:3.20.1 eni (alpine): the first that is enabled"}},
		"a sketch of sles": {root: files{"etc/os-release": "ID=sles\nVERSION_ID=15.5", "sbin/ifup": roottest.Program(), "etc/sysconfig/config": ""},
			want: []string{"sles:15.5 sysconfig (suse): the first that is installed"}},
		"a sketch of photon": {root: files{"etc/os-release": "ID=photon\nVERSION_ID=5.0", "bin/systemctl": roottest.Program()},
			want: []string{"photon:5.0 networkd", "enable systemd-networkd.service"}},
		"a whole sles without wicked": {root: files{
			"etc/os-release": "ID=sles\nVERSION_ID=15.5", "sbin/ifup": roottest.Program(), "etc/sysconfig/network/config": "",
			"bin/sh": roottest.Program(), "usr/bin/nmcli": roottest.Program(),
		}, want: []string{"sles:15.5 network-manager", "sysconfig absent"}},
		"rhel 9 without the plugin": {root: without(rhel, targettest.IfcfgPlugin), want: []string{"rhel:9.4 network-manager"}},
		"the plugin is not loaded": {root: merge(rhel, files{"etc/NetworkManager/conf.d/a.conf": "[main]\nplugins=keyfile\n"}),
			want: []string{"rhel:9.4 network-manager", "/etc/NetworkManager/conf.d/a.conf:2 leaves ifcfg-rh out"}},
		"installed but not enabled": {root: without(rhel, nmLink), want: []string{
			"sysconfig (redhat): the first that is installed", "run: systemctl --root ROOT enable NetworkManager.service"}},
		"masked": {root: merge(rhel, files{"etc/systemd/system/NetworkManager.service": roottest.Link("/dev/null")}),
			want: []string{"is masked by /etc/systemd/system/NetworkManager.service", "ROOT unmask NetworkManager.service &&"}},
		"enabled beats installed": {root: merge(without(rhel, nmLink), targettest.Networkd()), want: []string{"rhel:9.4 networkd"}},
		"netplan without its daemon": {root: merge(ubuntu, files{"etc/systemd/system/systemd-networkd.service": roottest.Link("/dev/null")}),
			want: []string{"netplan disabled", "unmask systemd-networkd.service"}},
		"a unit hides its init script": {root: merge(without(debian, targettest.Wants("networking.service")),
			files{"etc/rcS.d/S01networking": roottest.Link("../init.d/networking")}), want: []string{"eni disabled"}},
		"a derivative": {root: merge(ubuntu, files{"etc/os-release": "ID=linuxmint\nID_LIKE=\"ubuntu debian\"\nVERSION_ID=21\n"}),
			want: []string{"linuxmint:21 netplan (ubuntu): the first that is enabled, in the default order"}},
		"a priority list": {root: rhel, opts: target.Options{Priority: []render.Backend{render.Netplan, render.NetworkManager}},
			want: []string{"network-manager (redhat): the first that is enabled, in the priority list that was given\nnetplan absent"}},
		"cloud-init's list": {root: merge(rhel, files{
			"etc/cloud/cloud.cfg":          "system_info: {network: {renderers: [sysconfig]}}\n",
			"etc/cloud/cloud.cfg.d/50.cfg": "system_info: {network: {renderers: [freebsd, wicked, network-manager]}}\n",
		}), want: []string{"network-manager (redhat): the first that is enabled, in system_info.network.renderers of ROOT/etc/cloud/cloud.cfg.d/50.cfg",
			`warning: unknown renderer "wicked"`}},
		"a distro beats the probe": {root: rhel, opts: target.Options{Distro: "sles"}, want: []string{"sles:15 sysconfig (suse)", "sysconfig absent"}},
		"a renderer beats a distro": {root: rhel, opts: target.Options{Distro: "debian", Backend: render.ENI},
			want: []string{"debian:12 eni (debian): asked for by name"}},
	} {
		t.Run(name, func(t *testing.T) {
			c.opts.Root = roottest.Dir(t, c.root)
			got, err := target.Probe(c.opts)
			if err != nil {
				t.Fatal(err)
			}
			for _, want := range c.want {
				if !strings.Contains(story(got), want) {
					t.Errorf("no %q in:\n%s", want, story(got))
				}
			}
		})
	}
}

// cloud-init takes any root with ip and systemctl to have networkd.
func TestNoBackend(t *testing.T) {
	got, err := target.Probe(target.Options{Root: roottest.Dir(t, files{"bin/ip": roottest.Program(), "bin/systemctl": roottest.Program()})})
	if !errors.Is(err, target.ErrNoBackend) || !strings.Contains(err.Error(), "networkd: no systemd-networkd program") {
		t.Fatalf("got %v", err)
	}
	if len(got.Candidates) != len(render.Backends()) {
		t.Errorf("the evidence is incomplete:\n%s", story(got))
	}
}

func TestOptionsComeFromTheRoot(t *testing.T) {
	probe := func(trees ...files) render.Options {
		got, err := target.Probe(target.Options{Root: roottest.Dir(t, trees...)})
		if err != nil {
			t.Fatal(err)
		}
		return got.Options
	}
	rhel := targettest.Images()["rhel:9"]
	scripts := files{
		"etc/sysconfig/network-scripts/network-functions": "", "usr/sbin/ifup": roottest.Program(),
		"etc/rc.d/rc3.d/S10network": roottest.Link("../init.d/network"),
	}

	got := probe(rhel, scripts, files{"etc/resolv.conf": "options rotate\n"})
	if string(got.Present["etc/resolv.conf"]) != "options rotate\n" || got.ForeignResolvConf || !got.NoResolvconf ||
		got.NetworkScripts || got.AutoconnectPriority != 120 || got.NICs != nil {
		t.Errorf("with NetworkManager: got %+v", got)
	}
	got = probe(targettest.Without(rhel, targettest.Wants("NetworkManager.service")), scripts,
		files{"etc/resolv.conf": roottest.Link("/etc/other"), "etc/other": "nameserver 192.0.2.1\n", "usr/sbin/resolvconf": roottest.Program()})
	if len(got.Present) > 0 || !got.ForeignResolvConf || got.NoResolvconf || !got.NetworkScripts {
		t.Errorf("with network-scripts: got %+v", got)
	}
}

func TestAChoiceWithoutARootReadsNothing(t *testing.T) {
	for _, opts := range []target.Options{{Distro: "rhel:9"}, {Backend: render.Sysconfig}} {
		got, err := target.Probe(opts)
		if err != nil || got.Root != "" || got.Candidates != nil || got.Options.Present != nil || got.Options.NICs != nil {
			t.Errorf("%+v: got %+v, %v", opts, got, err)
		}
	}
}

func TestNICs(t *testing.T) {
	const a, b, c = "52:54:00:00:00:0a", "52:54:00:00:00:0b", "00:15:5d:00:00:0c"
	tree := files{}
	for name, attributes := range map[string]files{
		"lo":      {"address": "00:00:00:00:00:00"},
		"tun0":    {"address": ""},
		"bond0":   {"address": a, "bonding/": ""},
		"bond0.7": {"address": a, "lower_bond0": roottest.Link("../bond0")},
		"ens1":    {"address": a, "device/": "", "bonding_slave/perm_hwaddr": a},
		"ens2":    {"address": a, "device/": "", "bonding_slave/perm_hwaddr": b},
		"eth0":    {"address": c, "device/": "", "lower_enP1s1": roottest.Link("../enP1s1")},
		"enP1s1":  {"address": c, "device/": "", "master": roottest.Link("../eth0")},
	} {
		tree["sys/class/net/"+name] = roottest.Link("../../devices/net/" + name)
		for attribute, value := range attributes {
			tree["sys/devices/net/"+name+"/"+attribute] = value
		}
	}
	got := target.NICs(roottest.New(t, tree))
	if want := "[{ens1 " + a + "} {ens2 " + b + "} {eth0 " + c + "}]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}
