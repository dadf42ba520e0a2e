package doctor_test

import (
	"cmp"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"netrender"
	"netrender/internal/doctor"
	"netrender/internal/kernel"
	"netrender/internal/rootfs"
	"netrender/internal/rootfs/roottest"
	"netrender/internal/target/targettest"
	"netrender/internal/testenv"
	"netrender/internal/verify"
	"netrender/model"
)

type tree = roottest.Files

func TestMain(m *testing.M) { roottest.RunInMemory(m) }

const (
	mac      = "52:54:00:00:00:0a"
	otherMAC = "52:54:00:00:00:0b"

	simple = `{version: 2, ethernets: {eth0: {match: {macaddress: "` + mac + `"}, set-name: eth0,
  addresses: [192.0.2.2/24], nameservers: {addresses: [192.0.2.53]}}}}`
	dense = `
version: 2
ethernets:
  eth0: {match: {macaddress: "` + mac + `"}, set-name: eth0}
  lan: {match: {macaddress: "` + otherMAC + `"}}
bonds:
  bond0: {interfaces: [eth0, lan], parameters: {mode: active-backup}}
vlans:
  bond0.7: {id: 7, link: bond0}
bridges:
  br0:
    interfaces: [bond0.7]
    addresses: [192.0.2.2/24, "2001:db8::2/64"]
    routes: [{to: default, via: 192.0.2.1}]
    nameservers: {addresses: [192.0.2.53], search: [example.com]}
`

	ifcfg   = "etc/sysconfig/network-scripts/ifcfg-eth0"
	keyfile = "etc/NetworkManager/system-connections/cloud-init-eth0.nmconnection"
	idFile  = "var/lib/cloud/data/instance-id"
	logFile = "var/log/cloud-init.log"
)

func parse(t *testing.T, text string) *model.Config {
	t.Helper()
	cfg, problems := netrender.Parse("input", []byte(text), netrender.ParseOptions{})
	if err := problems.Err(); err != nil {
		t.Fatal(err)
	}
	return cfg
}

// installed returns a stock image with a config installed in it.
func installed(t *testing.T, distro, config string, opts netrender.InstallOptions, extra ...tree) string {
	t.Helper()
	dir := roottest.Dir(t, append([]tree{targettest.Images()[distro]}, extra...)...)
	if config == "" {
		return dir
	}
	target, err := netrender.Probe(netrender.ProbeOptions{Root: dir})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := netrender.Install(target, netrender.Render(parse(t, config), target.Backend, target.Options).Files, opts); err != nil {
		t.Fatal(err)
	}
	return dir
}

// examine returns "level check" for each finding, and all of the report as text.
func examine(t *testing.T, dir string, opts doctor.Options) (findings, text string) {
	t.Helper()
	root, err := rootfs.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close() //nolint:errcheck // only read
	var found []string
	for _, s := range doctor.Examine(root, opts).Sections {
		text += strings.Join(s.Facts, "\n") + "\n"
		for _, f := range s.Findings {
			if f.Advice == "" || f.File == "" {
				t.Errorf("a finding lacks its file or its advice: %+v", f)
			}
			found = append(found, string(f.Level)+" "+f.Check)
			text += fmt.Sprintf("%s:%d: %s; %s\n", f.File, f.Line, f.Message, f.Advice)
		}
	}
	return strings.Join(slices.Compact(found), ", "), strings.ReplaceAll(text, dir, "ROOT")
}

func nic(name, address string) model.NIC {
	parsed, _ := model.ParseMAC(address)
	return model.NIC{Name: name, MAC: parsed}
}

func TestHealthyRootsGiveNoFinding(t *testing.T) {
	for distro := range targettest.Images() {
		for name, config := range map[string]string{"simple": simple, "dense": dense, "sealed, for cloud-init to fill": ""} {
			t.Run(distro+"/"+name, func(t *testing.T) {
				dir := installed(t, distro, config, netrender.InstallOptions{DisableCloudInit: true}, targettest.CloudInit(), predictable())
				opts := doctor.Options{NICs: []model.NIC{nic("ens3", mac), nic("ens4", otherMAC)}}
				if config != "" {
					opts.Source = &doctor.Source{Name: "input", Config: parse(t, config), InstanceID: "i-1"}
				}
				for _, opts := range []doctor.Options{{}, opts} {
					if findings, text := examine(t, dir, opts); findings != "" {
						t.Errorf("got %s:\n%s", findings, text)
					}
				}
			})
		}
	}
}

func predictable() tree { return tree{"usr/lib/systemd/network/99-default.link": "[Link]\n"} }

// running returns a machine with a healthy eth0, after change has been at it.
func running(change func(*kernel.Link, *verify.Snapshot)) doctor.Options {
	link := &kernel.Link{
		Index: 2, Name: "eth0", Kind: model.KindEthernet, MAC: nic("", mac).MAC, Up: true, Carrier: true,
		Addresses: []kernel.Address{{Prefix: netip.MustParsePrefix("192.0.2.2/24")}},
	}
	s := &verify.Snapshot{Resolver: verify.Resolver{Servers: []verify.OnLink[netip.Addr]{{Value: netip.MustParseAddr("192.0.2.53")}}}}
	if change != nil {
		change(link, s)
	}
	s.State = kernel.NewState(link)
	return doctor.Options{Machine: s}
}

func networkManagerSays(d verify.Device) doctor.Options {
	return running(func(_ *kernel.Link, s *verify.Snapshot) { s.Devices = map[string]verify.Device{"eth0": d} })
}

// A scenario breaks a healthy root.
type scenario struct {
	// distro defaults to rhel:9. Unless the root is bare, it has simple installed.
	distro string
	bare   bool
	add    tree
	remove string
	opts   doctor.Options
	// source is a config, and sourceID its instance ID.
	source, sourceID string
	// want lists every finding, and says is a part of the report.
	want, says string
}

// byCloudInit is a root whose files cloud-init wrote for the instance i-1.
func byCloudInit(more tree) tree {
	return targettest.Merge(targettest.CloudInit(), tree{
		ifcfg: "# Created by cloud-init automatically, do not edit.\nDEVICE=eth0\nHWADDR=" + mac + "\n", idFile: "i-1\n",
	}, more)
}

func fileScenarios() map[string]scenario {
	const dropIns, eni = "etc/NetworkManager/conf.d/", "etc/network/interfaces.d/lan"
	return map[string]scenario{
		"no files": {bare: true, want: "problem no-files", says: "nothing will write one: cloud-init is not installed"},
		"no files, and cloud-init's networking is off": {bare: true, want: "problem no-files", says: "disabled by ROOT/etc/cloud/cloud.cfg.d/9.cfg",
			add: targettest.Merge(targettest.CloudInit(), tree{"etc/cloud/cloud.cfg.d/9.cfg": "network: {config: disabled}"})},
		"no files, and cloud-init is off": {bare: true, want: "problem no-files", says: "disabled by ROOT/etc/cloud/cloud-init.disabled",
			add: targettest.Merge(targettest.CloudInit(), tree{"etc/cloud/cloud-init.disabled": ""})},
		"no files, but netrender boot": {bare: true, add: targettest.Service("netrender.service"), says: "netrender boot is to write them"},
		"no back end":                  {distro: "fedora:42", bare: true, add: targettest.CloudInit(), remove: "usr/sbin/NetworkManager", want: "problem backend-absent"},
		"no ifcfg-rh plugin":           {remove: targettest.IfcfgPlugin, want: "problem backend-absent", says: ifcfg + ":0: this file is for sysconfig, which is not installed: no ifcfg-rh plugin"},
		"not enabled":                  {remove: targettest.Wants("NetworkManager.service"), want: "problem backend-disabled", says: "--root ROOT enable NetworkManager.service"},
		"an installer's profile": {add: tree{"etc/NetworkManager/system-connections/a": roottest.Mode(0o600, "[connection]\ntype=ethernet\ninterface-name=eth0\n")},
			want: "problem conflict", says: "system-connections/a:3: claims eth0 for network-manager, and /" + ifcfg + " claims it for sysconfig; remove this file, or run: netrender render SOURCE --root ROOT --write --replace"},
		"two files of one back end": {add: tree{ifcfg + "b": "DEVICE=eth0"}, want: "problem conflict", says: "claims eth0, and so does /" + ifcfg},
		"advice that keeps cloud-init off": {remove: ifcfg, add: tree{"etc/cloud/cloud.cfg.d/99-netrender.cfg": "network: {config: disabled}"},
			want: "problem no-files, problem file-missing", says: "--root ROOT --write --disable-cloud-init"},
		"a copy of /sys":  {add: tree{"sys/class/net/ens3/address": otherMAC}, want: "problem mac-absent", says: "the NICs are ens3"},
		"a chroot's /sys": {add: tree{"sys/class/net/ens3/address": otherMAC, "usr/bin/sh": roottest.Program()}},
		"the installer's stanza": {distro: "debian:11", add: tree{"etc/network/interfaces": "source interfaces.d/*\nauto eth0\niface eth0 inet dhcp\n"},
			want: "problem conflict", says: "remove that link's stanza"},
		"two back ends":          {add: targettest.Merge(targettest.Networkd(), tree{"etc/systemd/network/a.network": "[Match]\nName=eth0\n"}), want: "problem conflict"},
		"an open keyfile":        {distro: "fedora:42", bare: true, add: tree{keyfile: "[connection]\ntype=ethernet\n"}, want: "problem keyfile-mode", says: "chmod 600 ROOT/" + keyfile},
		"a closed networkd file": {distro: "photon:5.0", add: tree{"etc/systemd/network/a.network": roottest.Mode(0o600, "[Match]\nName=ens9\n")}, want: "problem networkd-mode"},
		"broken YAML":            {distro: "ubuntu:24.04", add: tree{"etc/netplan/60.yaml": "network: ["}, want: "problem invalid-file"},
		"not sourced":            {distro: "debian:11", add: tree{"etc/network/interfaces": "auto lo\n"}, want: "problem not-sourced"},

		"a drop-in that sorts later": {add: tree{dropIns + "9A-override-99-cloud-init.conf": "[main]\ndns=default\n"}, want: "warning dns-overridden",
			says: "dns=default, from /" + dropIns + "9A-override-99-cloud-init.conf:2\nthat beats dns=none in /" + dropIns + "99-cloud-init.conf:4"},
		"a vendor's drop-in":        {add: tree{"usr/lib/NetworkManager/conf.d/zz.conf": "[main]\ndns=dnsmasq\n"}, says: "dns=none, from /" + dropIns + "99-cloud-init.conf"},
		"nobody writes resolv.conf": {bare: true, add: tree{ifcfg: "DEVICE=ens3", dropIns + "a.conf": "[main]\ndns=none\n"}, want: "problem dns-unowned"},
		"resolved is off": {distro: "ubuntu:24.04", remove: targettest.Wants("systemd-resolved.service"), want: "problem resolv-conf-dangling, problem dns-not-carried",
			says: "points to /run/systemd/resolve/stub-resolv.conf, which systemd-resolved writes"},
		"a dangling resolv.conf": {distro: "fedora:42", add: tree{"etc/resolv.conf": roottest.Link("/etc/gone")}, want: "problem resolv-conf-dangling"},
		"no resolvconf":          {distro: "debian:11", add: tree{eni: "auto ens9\niface ens9 inet dhcp\n dns-nameservers 192.0.2.9\n"}, want: "problem dns-not-carried"},

		"edited":        {add: tree{ifcfg: "DEVICE=eth0\n"}, want: "problem file-edited"},
		"an edited key": {add: tree{"etc/resolv.conf": "nameserver 10.0.0.1\n"}, want: "problem file-edited", says: "nameserver 192.0.2.53"},
		"another key":   {add: tree{"etc/resolv.conf": "nameserver 192.0.2.53\noptions rotate\n"}, says: "is as it was written"},
		"cleaned away": {distro: "fedora:42", remove: keyfile, add: targettest.Merge(targettest.CloudInit(), tree{"etc/cloud/cloud-init.disabled": ""}),
			want: "problem no-files, problem file-missing", says: "cloud-init clean --configs"},
		"generated earlier": {add: tree{ifcfg + "9": "# Created by cloud-init automatically, do not edit.\nDEVICE=ens9\n"}, want: "warning file-stale"},
		"left by an install": {bare: true, want: "warning file-stale", add: tree{
			ifcfg: "DEVICE=ens9", "var/lib/netrender/manifest.json": `{"format_version": 1, "files": [{"path": "` + ifcfg + `", "state": "stale"}]}`}},
		"cut short":        {add: tree{"var/lib/netrender/journal.json": "{}"}, want: "problem install-interrupted"},
		"a newer manifest": {add: tree{"var/lib/netrender/manifest.json": `{"format_version": 2}`}, want: "unknown unreadable", says: "use a newer netrender"},

		"another NIC":    {opts: doctor.Options{NICs: []model.NIC{nic("ens3", otherMAC)}}, want: "problem mac-absent", says: "70-persistent-net.rules:1: is for the MAC " + mac},
		"another source": {source: strings.ReplaceAll(simple, mac, otherMAC), want: "problem source-macs", says: "no file is for the MAC " + otherMAC},
		"eth0 by name":   {bare: true, add: targettest.Merge(predictable(), tree{ifcfg: "DEVICE=eth0"}), want: "problem kernel-name"},
		"eth0 with net.ifnames=0": {bare: true, says: "for sysconfig",
			add: targettest.Merge(predictable(), tree{ifcfg: "DEVICE=eth0", "etc/default/grub": `GRUB_CMDLINE_LINUX="quiet net.ifnames=0"`})},
	}
}

func machineScenarios() map[string]scenario {
	systemd := tree{"run/systemd/system/": ""}
	return map[string]scenario{
		"up": {opts: networkManagerSays(verify.Device{State: "connected", File: "/" + ifcfg}), source: simple, says: "up: eth0 192.0.2.2/24"},
		"NetworkManager's reason": {add: systemd, opts: networkManagerSays(verify.Device{State: "disconnected", Reason: "DHCP client error"}),
			want: "problem link-down", says: "DHCP client error; read the log: journalctl -b -u NetworkManager"},
		"another profile": {opts: networkManagerSays(verify.Device{State: "connected", Profile: "Wired connection 1", File: "/run/a"}), want: "problem other-profile"},
		"down": {distro: "debian:11", add: systemd, opts: running(func(l *kernel.Link, _ *verify.Snapshot) { l.Up = false }),
			want: "problem link-down", says: "journalctl -b -u networking"},
		"no carrier": {opts: running(func(l *kernel.Link, _ *verify.Snapshot) { l.Carrier = false }), want: "problem no-carrier"},
		"no address": {opts: running(func(l *kernel.Link, _ *verify.Snapshot) { l.Addresses = nil }), want: "problem no-address"},
		"no server":  {opts: running(func(_ *kernel.Link, s *verify.Snapshot) { s.Resolver.Servers = nil }), want: "warning no-dns"},
		"a new NIC":  {opts: running(func(l *kernel.Link, _ *verify.Snapshot) { l.MAC = nic("", otherMAC).MAC }), want: "problem mac-absent"},
		"no bond":    {add: tree{ifcfg + "b": "DEVICE=bond0\nTYPE=Bond"}, opts: running(nil), want: "problem link-missing", says: "bond0 was not created"},
		"no NIC":     {add: tree{ifcfg + "b": "DEVICE=ens9"}, opts: running(nil), want: "problem link-missing", says: "the NICs are eth0"},
		"a manual link": {distro: "debian:11", add: tree{"etc/network/interfaces.d/a": "iface ens8 inet dhcp\nallow-hotplug ens9\niface ens9 inet dhcp\n"},
			opts: running(nil), says: "up: eth0"},
		"no eth1":        {add: tree{ifcfg + "1": "DEVICE=eth1"}, opts: running(nil), want: "problem kernel-name", says: "the NICs are eth0 (" + mac},
		"not the source": {opts: running(nil), source: strings.ReplaceAll(simple, "192.0.2.2", "192.0.2.3"), want: "problem source-mismatch", says: "192.0.2.3/24"},
		"a container":    {bare: true, opts: running(nil), want: "warning no-files"},
	}
}

func cloudInitScenarios() map[string]scenario {
	const boot, status = "util.py[DEBUG]: Cloud-init v. 26.2 running 'init-local' at noon\n", "var/lib/cloud/data/status.json"
	const fellBack, dropIn = "cc_final_message.py[WARNING]: Used fallback datasource\n", "etc/cloud/cloud.cfg.d/9.cfg"
	const seed = "var/lib/cloud/seed/nocloud/"
	on := func(more tree, want, says string) scenario {
		return scenario{bare: true, add: byCloudInit(more), opts: running(nil), want: want, says: says}
	}
	return map[string]scenario{
		"a good boot after a bad one": on(tree{logFile: boot + fellBack + boot + "Selected renderer 'sysconfig' from priority list: None\n" +
			"Applying network configuration from ds bringup=False: {'password': 'x'}\n"},
			"", "Selected renderer 'sysconfig' from priority list: None (/"+logFile+":4)\nApplying network configuration from ds bringup=False (/"),
		"DataSourceNone in the log":    on(tree{logFile: boot + fellBack}, "problem no-datasource", logFile+":2: cloud-init found no datasource"),
		"DataSourceNone in the status": on(tree{status: `{"v1": {"datasource": "DataSourceNone", "stage": null}}`}, "problem no-datasource", status),
		"a failed stage":               on(tree{status: `{"v1": {"init-local": {"errors": ["Unknown network config version"]}}}`}, "warning cloud-init-error", "Unknown network config"),
		"a missing NIC":                on(tree{logFile: boot + "Not all expected physical devices present: {'a'}\n"}, "problem cloud-init-error", "present: {'a'}"),
		"a torn status":                on(tree{status: `{"v1": `}, "unknown unreadable", status),
		"ds-identify gave up": on(tree{"run/cloud-init/ds-identify.log": "No ds found [mode=search, notfound=disabled]. Disabled cloud-init [1]\n"},
			"warning no-datasource", "turned cloud-init off"),
		"ds-identify chose":     on(tree{"run/cloud-init/ds-identify.log": "Found single datasource: OpenStack\n"}, "", "ds-identify found OpenStack"),
		"a bad recorded config": on(tree{"var/lib/cloud/instance/network-config.json": `{"version": 7}`}, "warning recorded-config-invalid", "netrender validate"),
		"a NIC that has gone": on(tree{"var/lib/cloud/instance/network-config.json": `{"version": 1, "config": [{"type": "physical", "name": "ens4", "mac_address": "` + otherMAC + `"}]}`},
			"warning file-stale", "the config had ens4"),
		"the same instance":   on(nil, "", "unless the instance ID changes"),
		"asked at every boot": on(tree{dropIn: "updates: {network: {when: [boot]}}"}, "", "because updates.network.when in ROOT/"+dropIn),
		"Azure":               on(tree{status: `{"v1": {"datasource": "DataSourceAzure [seed=/dev/sr0]"}}`}, "", "DataSourceAzure does that at every boot"),

		"an image that was not cleaned": {bare: true, add: byCloudInit(nil), want: "warning instance-id-kept", says: "cloud-init clean"},
		"an image that trusts its ID":   {bare: true, add: byCloudInit(tree{dropIn: "manual_cache_clean: true"}), want: "problem instance-id-kept"},
		"a new seed with the old ID": {bare: true, add: byCloudInit(nil), source: strings.ReplaceAll(simple, mac, otherMAC), sourceID: "i-1",
			want: "problem source-macs", says: "has the disk's instance ID, so cloud-init will leave the files alone"},
		"a new seed with a new ID": {bare: true, add: byCloudInit(nil), source: strings.ReplaceAll(simple, mac, otherMAC), sourceID: "i-2",
			want: "warning source-macs", says: "input has the instance ID i-2, and the disk has i-1"},
		"a new seed in the root": on(tree{seed + "meta-data": "instance-id: i-2", seed + "user-data": ""}, "", "now has the instance ID i-2"),
		"network in user-data": on(tree{seed + "meta-data": "instance-id: i-1", seed + "user-data": "#cloud-config\nnetwork: {version: 2}\n"},
			"warning datasource", "user-data"),
		"an image that netrender boot has run in": {want: "warning boot-error, warning instance-id-kept", says: "run in it: netrender clean",
			add: targettest.Merge(targettest.Service("netrender.service"), tree{
				"var/lib/netrender/boot.json": `{"format_version": 1, "instance": {"id": "i-1"}, "last_boot": {"outcome": "kept", "error": "no lease"}}`})},
		"a seed that disables": {bare: true, want: "problem no-files", says: "networking is disabled by ROOT/" + seed + "network-config",
			add: targettest.Merge(targettest.CloudInit(), tree{seed + "meta-data": "", seed + "user-data": "", seed + "network-config": "config: disabled"})},
		"a service":                       on(tree{dropIn: "datasource: {OpenStack: {metadata_urls: ['http://127.0.0.1:1']}}"}, "", "ask http://127.0.0.1:1, which was not contacted"),
		"no files for the same instance":  {bare: true, add: byCloudInit(nil), remove: ifcfg, source: simple, sourceID: "i-1", want: "problem no-files", says: "has the same instance ID"},
		"no files for some instance":      {bare: true, add: byCloudInit(nil), remove: ifcfg, want: "warning no-files, warning instance-id-kept"},
		"another ID, with cloud-init off": {bare: true, add: byCloudInit(tree{"etc/cloud/cloud-init.disabled": ""}), source: simple, sourceID: "i-2", says: "another instance ID: i-2"},
		"records without the program":     {bare: true, add: tree{ifcfg: "DEVICE=ens3", idFile: "i-1"}, want: "warning instance-id-kept"},
		"advice for an image":             {bare: true, add: byCloudInit(tree{logFile: boot + fellBack}), want: "problem no-datasource, warning instance-id-kept", says: "netrender explain --root ROOT"},
		"a baked image":                   {add: targettest.CloudInit(), want: "problem cloud-init-overwrites", says: "--disable-cloud-init"},
		"a later install":                 {add: targettest.Merge(targettest.CloudInit(), tree{idFile: "i-1"}), opts: running(nil), want: "warning cloud-init-overwrites"},
	}
}

func (s scenario) run(t *testing.T) {
	config := simple
	if s.bare {
		config = ""
	}
	dir := installed(t, cmp.Or(s.distro, "rhel:9"), config, netrender.InstallOptions{})
	roottest.Write(t, dir, s.add)
	if s.remove != "" {
		if err := os.Remove(filepath.Join(dir, s.remove)); err != nil {
			t.Fatal(err)
		}
	}
	if s.source != "" {
		s.opts.Source = &doctor.Source{Name: "input", Config: parse(t, s.source), InstanceID: s.sourceID}
	}
	if findings, text := examine(t, dir, s.opts); findings != s.want || !strings.Contains(text, s.says) {
		t.Errorf("got %q, want %q and the text %q in:\n%s", findings, s.want, s.says, text)
	}
}

func TestFindings(t *testing.T) {
	for _, scenarios := range []map[string]scenario{fileScenarios(), machineScenarios(), cloudInitScenarios()} {
		for name, s := range scenarios {
			t.Run(name, s.run)
		}
	}
}

func TestAKeyfileOfAnotherUser(t *testing.T) {
	testenv.NeedRoot(t)
	dir := installed(t, "fedora:42", simple, netrender.InstallOptions{})
	if err := os.Chown(filepath.Join(dir, keyfile), 1000, 1000); err != nil {
		testenv.Missing(t, "cannot give a file away: %v", err)
	}
	if findings, text := examine(t, dir, doctor.Options{}); findings != "problem keyfile-owner" {
		t.Errorf("got %q:\n%s", findings, text)
	}
}

func TestAClosedFolderIsUnknown(t *testing.T) {
	for distro, folder := range map[string]string{"rhel:9": filepath.Dir(ifcfg), "fedora:42": filepath.Dir(keyfile), "ubuntu:24.04": "etc/netplan"} {
		dir := installed(t, distro, simple, netrender.InstallOptions{})
		roottest.WhileClosed(t, filepath.Join(dir, folder), func() {
			if findings, text := examine(t, dir, doctor.Options{}); findings != "unknown unreadable" || !strings.Contains(text, folder+":0: cannot be read") {
				t.Errorf("%s: got %q:\n%s", distro, findings, text)
			}
		})
	}
}

func TestEveryCheckIsTestedAndDocumented(t *testing.T) {
	read := func(pattern string, tests bool) (text string) {
		names, _ := filepath.Glob(pattern)
		for _, name := range names {
			if data, err := os.ReadFile(name); err == nil && strings.HasSuffix(name, "_test.go") == tests {
				text += string(data)
			}
		}
		return text
	}
	checks := regexp.MustCompile(`\.find\([\w.()]+, "([a-z-]+)"`).FindAllStringSubmatch(read("*.go", false), -1)
	tests, docs := read("*.go", true), read("../../docs/troubleshooting.md", false)
	for _, check := range checks {
		if !regexp.MustCompile(`(problem|warning|unknown) ` + check[1] + `[",]`).MatchString(tests) {
			t.Errorf("%s has no test", check[1])
		}
		if !strings.Contains(docs, "`"+check[1]+"`") {
			t.Errorf("%s is not in docs/troubleshooting.md", check[1])
		}
	}
	if len(checks) == 0 {
		t.Error("no check was found in the source")
	}
}
