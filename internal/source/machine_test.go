package source_test

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"netrender/internal/cloudcfg"
	"netrender/internal/diskimage/imagetest"
	"netrender/internal/rootfs/roottest"
	"netrender/internal/source"
	"netrender/internal/testenv"
	"netrender/model"
)

const (
	cloudCfg = "etc/cloud/cloud.cfg"
	dropIn   = "etc/cloud/cloud.cfg.d/50.cfg"
	cmdline  = "proc/cmdline"
	seedDir  = "var/lib/cloud/seed/nocloud"
	dmi      = "sys/class/dmi/id/"
)

func nic(name string, last int, more files) files {
	return under("sys/class/net/"+name, with(files{"address": fmt.Sprintf("52:54:00:00:00:%02x\n", last), "operstate": "down\n"}, more))
}

func device(name string, image []byte) files {
	return files{"sys/class/block/" + name + "/size": "1\n", "dev/" + name: string(image)}
}

func machine(t *testing.T, trees ...files) *source.Machine {
	return source.NewMachine(roottest.New(t, trees...))
}

func TestOrder(t *testing.T) {
	layers := []struct {
		files files
		want
	}{
		{nic("ens3", 1, nil), want{kind: source.Fallback, link: "ens3"}},
		{files{dmi + "product_name": "OpenStack Nova\n"}, want{kind: source.OpenStack, outcome: source.Pending, err: "not contacted", unreachable: true}},
		{device("sr0", imagetest.ConfigDriveJoliet.Bytes(t)), want{kind: source.ConfigDrive, link: "eth0", id: sampleUUID, detail: "dev/sr0:openstack/2018-08-27"}},
		{under(seedDir, noCloud("seed0")), want{kind: source.NoCloud, link: "seed0", id: "iid-seed0"}},
		{device("vdb", imagetest.NoCloudFAT12.Bytes(t)), want{kind: source.NoCloud, link: "bond0.10", id: "iid-seed0"}},
		{files{dropIn: "network: " + config("sys0")}, want{kind: source.SystemConfig, link: "sys0", id: "iid-seed0", detail: "50.cfg"}},
		{files{cmdline: "ip=dhcp", "run/net-boot0.conf": "DEVICE='boot0'\nPROTO='dhcp'\nIPV4ADDR='192.0.2.9'\n"}, want{kind: source.Initramfs, link: "boot0"}},
		{files{cmdline: "ip=dhcp network-config=disabled network-config=" + packed(config("cmd0"))}, want{kind: source.Cmdline, link: "cmd0"}},
		{files{"var/lib/cloud/data/upgraded-network": ""}, want{kind: source.OffSwitch, outcome: source.Disabled, detail: "upgraded-network"}},
	}
	var trees []files
	var r *source.Result
	for _, layer := range layers {
		trees = append(trees, layer.files)
		var err error
		r, err = machine(t, trees...).Find()
		layer.check(t, r, err)
	}
	var got []string
	for _, v := range r.Verdicts {
		got = append(got, fmt.Sprint(v.Kind, " ", v.Outcome))
	}
	if diff := cmp.Diff([]string{
		"off-switch disabled", "kernel-cmdline outranked", "initramfs outranked", "system-config outranked",
		"nocloud outranked", "config-drive outranked", "openstack outranked", "fallback outranked",
	}, got); diff != "" || r.Datasource != source.NoCloud || r.Remote != nil {
		t.Errorf("datasource %s, remote %v, verdicts:\n%s", r.Datasource, r.Remote, diff)
	}
}

func TestFind(t *testing.T) {
	const disabled = "network: {config: disabled}"
	seed := under(seedDir, noCloud("seed0"))
	iso := imagetest.NoCloudRockRidge.Bytes(t)
	drive := device("sr1", imagetest.ConfigDriveJoliet.Bytes(t))
	fallback := want{kind: source.Fallback, link: "ens3"}
	warned := func(w want, warnings ...string) want { w.warnings = warnings; return w }
	pending := func(detail string) want {
		return want{outcome: source.Pending, detail: detail, err: "not contacted", unreachable: true}
	}
	for name, c := range map[string]struct {
		files files
		want
	}{
		"marker":            {with(seed, files{"etc/cloud/cloud-init.disabled": ""}), want{outcome: source.Disabled, detail: "cloud-init.disabled"}},
		"cloud-init off":    {files{cmdline: "cloud-init=disabled"}, want{outcome: source.Disabled, detail: "cloud-init=disabled"}},
		"parameter off":     {with(seed, files{cmdline: "network-config=disabled"}), want{kind: source.Cmdline, outcome: source.Disabled}},
		"encoded off":       {files{cmdline: "network-config=" + packed(disabled)}, want{kind: source.Cmdline, outcome: source.Disabled}},
		"drop-in off":       {with(seed, files{dropIn: disabled, cloudCfg: "network: " + config("a")}), want{outcome: source.Disabled, detail: "50.cfg", id: "iid-seed0"}},
		"seed off":          {with(seed, files{seedDir + "/network-config": "config: disabled"}), want{kind: source.NoCloud, outcome: source.Disabled}},
		"stronger than off": {files{dropIn: disabled, cmdline: "network-config=" + packed(config("cmd0"))}, want{link: "cmd0"}},
		"own drop-in":       {with(seed, files{cloudcfg.OwnDropIn[1:]: disabled}), want{link: "seed0"}},
		"no fallback":       {files{cloudCfg: "system_info: {distro: photon}"}, want{err: "holds no network config"}},

		"empty key":      {with(seed, files{dropIn: "network: {}"}), want{link: "seed0"}},
		"merged":         {files{cloudCfg: "network: {version: 2}", dropIn: "network: {ethernets: {m0: {dhcp4: true}}}"}, want{link: "m0", detail: "cloud.cfg + "}},
		"template":       {files{dropIn: "## template: jinja\nnetwork: {{ x }}"}, want{err: "Jinja template", warnings: []string{"left out"}}},
		"klibc unasked":  {files{"run/net-a.conf": "DEVICE=a"}, fallback},
		"klibc by iSCSI": {files{"run/net-a.conf": "DEVICE=a", "run/initramfs/open-iscsi.interface": ""}, want{link: "a"}},
		"klibc nameless": {files{"run/net-a.conf": "PROTO=dhcp", cmdline: "ip=dhcp"}, want{err: "names no DEVICE"}},
		"klibc by RARP":  {files{"run/net-a.conf": "DEVICE=a\nPROTO=rarp\nIPV4ADDR=192.0.2.1", cmdline: "ip=rarp"}, want{err: "net-a.conf:2:7"}},

		"second folder":     {with(under(seedDir+"-net", noCloud("net0")), files{seedDir + "/": ""}), want{link: "net0"}},
		"incomplete folder": {with(seed, files{seedDir + "/user-data": "-"}), warned(fallback, "it has no user-data")},
		"moved state":       {with(under("srv/seed/nocloud", noCloud("a")), files{cloudCfg: "system_info: {paths: {cloud_dir: /srv}}"}), want{link: "a"}},
		"seed stays inside": {with(seed, files{seedDir + "/network-config": roottest.Link("/x"), "x": config("inside")}), want{link: "inside"}},
		"claims, no config": {with(seed, drive, files{seedDir + "/network-config": "-"}), want{kind: source.Fallback, link: "ens3", id: "iid-seed0"}},
		"dsmode":            {with(seed, drive, files{seedDir + "/meta-data": "dsmode: disabled"}), want{kind: source.ConfigDrive, link: "eth0"}},
		"ID by parameter":   {with(seed, files{cmdline: "ro ds=nocloud;i=given;h=x"}), want{link: "seed0", id: "given"}},
		"ID by DMI":         {with(seed, files{cmdline: "ds=nocloud;i=given", dmi + "product_serial": "ds=nocloud;instance-id=serial\n"}), want{link: "seed0", id: "serial"}},
		"inline": {files{dropIn: "datasource:\n NoCloud:\n  user-data: ''\n  meta-data: {instance-id: in}\n  network-config: |\n   " + config("in0")},
			want{link: "in0", id: "in"}},
		"seedfrom": {with(seed, under("srv/m1", noCloud("from0")), files{cmdline: "ds=nocloud;s=file:///srv/__dmi.chassis-serial-number__/", dmi + "chassis_serial": "m1\n"}),
			want{link: "from0", id: "iid-seed0"}},
		"seedfrom pattern": {files{"s/x-meta-data": "", "s/x-user-data": "", "s/x-network-config": config("p0"), dropIn: "datasource: {NoCloud: {seedfrom: /s/x-%s}}"},
			want{link: "p0", detail: "/s/x-network-config"}},
		"seedfrom replaces": {with(seed, files{"s/meta-data": "", "s/user-data": "", cmdline: "ds=nocloud;s=/s/"}), warned(fallback, "even with nothing")},
		"seedfrom missing":  {files{cmdline: "ds=nocloud;s=/s/"}, want{err: "has no meta-data and no user-data"}},
		"seedfrom FTP":      {files{cmdline: "ds=nocloud;s=ftp://127.0.0.1/"}, want{err: "cannot use seedfrom"}},
		"seedfrom HTTP":     {files{cmdline: "ds=nocloud-net;s=http://u:pw@127.0.0.1:1/"}, pending("http://u:********@127.0.0.1:1/")},

		"last drive first": {with(device("sr0", iso), device("vdb", imagetest.NoCloudFAT12.Bytes(t))), want{link: "bond0.10", detail: "dev/vdb:"}},
		"by label alone":   {files{"dev/sr0": string(iso), "dev/disk/by-label/cidata": roottest.Link("../../sr0")}, want{link: "bond0.10"}},
		"empty tray":       {with(device("sr0", iso), files{"sys/class/block/sr0/size": "0\n"}), fallback},
		"wrong label":      {device("sr0", relabel(t, imagetest.NoCloudRockRidge, "cidata", "CDROM ")), warned(fallback, `labelled "CDROM"`)},
		"fs_label":         {with(device("sr0", relabel(t, imagetest.NoCloudRockRidge, "cidata", "CDROM ")), files{dropIn: "datasource: {NoCloud: {fs_label: cdrom}}"}), want{link: "bond0.10"}},
		"no drives":        {with(device("sr0", iso), files{dropIn: "datasource: {NoCloud: {fs_label: null}}"}), fallback},
		"truncated":        {with(device("sr0", iso[:40000]), drive), want{kind: source.NoCloud, err: "truncated or corrupt"}},
		"broken, but weak": {with(device("sr0", iso[:40000]), files{dropIn: "network: " + config("a")}), want{link: "a", warnings: []string{"NoCloud is outranked"}}},
		"unlabelled drive": {device("vdb", relabel(t, imagetest.ConfigDriveFAT16, "CONFIG-2", "        ")), want{link: "eth0", warnings: []string{"has no label"}}},
		"unlabelled part":  {with(device("vda1", relabel(t, imagetest.ConfigDriveFAT16, "CONFIG-2", "        ")), files{"sys/class/block/vda1/partition": "1"}), fallback},
		"drive folder":     {with(under("config-drive", imagetest.ConfigDrive()), drive), want{link: "eth0", detail: "config-drive/openstack"}},
		"drive passes":     {with(drive, files{dropIn: "datasource: {ConfigDrive: {dsmode: pass}}"}), fallback},

		"list order":    {with(seed, drive, files{dropIn: "datasource_list: [ConfigDrive, NoCloud, None]"}), want{kind: source.ConfigDrive, link: "eth0"}},
		"not listed":    {with(seed, files{dropIn: "datasource_list: [ConfigDrive, None]"}), fallback},
		"ds= overrides": {with(seed, drive, files{cmdline: "ds=configdrive"}), want{kind: source.ConfigDrive, link: "eth0"}},
		"other cloud":   {with(seed, files{dropIn: "datasource_list: [Ec2, None]"}), warned(fallback, "names Ec2, which only cloud-init reads")},

		"asset tag":        {files{dmi + "chassis_asset_tag": "OpenTelekomCloud\n"}, pending("%25ens3] or ")},
		"container":        {files{"proc/1/environ": "product_name=OpenStack Nova\x00"}, pending("PID 1")},
		"forced":           {files{cmdline: "ds=OpenStack"}, pending("ds=")},
		"alone":            {files{dropIn: "datasource_list: [OpenStack]"}, pending("alone")},
		"configured":       {files{dropIn: "datasource: {OpenStack: {metadata_urls: ['http://127.0.0.1:1']}}"}, pending("http://127.0.0.1:1 (")},
		"other platform":   {files{dmi + "product_name": "Standard PC\n", dropIn: "datasource_list: [OpenStack, None]"}, fallback},
		"config not taken": {files{cmdline: "ds=openstack", dropIn: "datasource: {OpenStack: {apply_network_config: false}}"}, fallback},
	} {
		t.Run(name, func(t *testing.T) {
			r, err := machine(t, nic("ens3", 1, nil), c.files).Find()
			c.check(t, r, err)
		})
	}
}

func TestWithoutCloudInit(t *testing.T) {
	m := machine(t, under(seedDir, noCloud("seed0")), files{"etc/cloud/cloud-init.disabled": ""})
	m.WithoutCloudInit = true
	r, err := m.Find()
	want{link: "seed0"}.check(t, r, err)
}

func TestDriveThatAppearsLate(t *testing.T) {
	m := machine(t, files{cmdline: "ds=nocloud"})
	if r, err := m.Find(); err != nil || r.Datasource != source.NoCloud || r.Seed != "" {
		t.Fatalf("got %+v, %v", r, err)
	}
	roottest.Write(t, m.Root.Dir(), device("sr0", imagetest.NoCloudRockRidge.Bytes(t)))
	r, err := m.Find()
	if (want{link: "bond0.10", id: "iid-sample"}).check(t, r, err); r.Seed != m.Root.Path("dev/sr0") {
		t.Errorf("seed is %q", r.Seed)
	}
}

func TestBlockDevice(t *testing.T) {
	testenv.NeedRoot(t)
	testenv.NeedPrograms(t, "losetup")
	out, err := exec.Command("losetup", "--read-only", "--find", "--show", save(t, imagetest.NoCloudFAT12.Bytes(t))).CombinedOutput()
	if err != nil {
		testenv.Missing(t, "no loop device: %s", out)
	}
	loop := strings.TrimSpace(string(out))
	defer imagetest.Run(t, "losetup", "--detach", loop)
	want{link: "bond0.10", detail: loop}.read(t, loop)

	// A device node in an image is not the image's drive until /sys lists it.
	dir := roottest.Dir(t, files{cloudCfg: "", "dev/disk/by-label/cidata": roottest.Link("/dev/vdb")})
	imagetest.Run(t, "cp", "-a", loop, dir+"/dev/vdb")
	want{err: "holds no network config"}.read(t, dir)
	roottest.Write(t, dir, files{"sys/class/block/vdb/size": "720\n"})
	want{link: "bond0.10", detail: "dev/vdb"}.read(t, dir)
}

// An answer from what is left would be wrong without looking it.
func TestWhatThisUserCannotRead(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root can read everything")
	}
	for name, tree := range map[string]files{
		"drive": with(device("sr0", nil), files{"dev/sr0": roottest.Mode(0, ""), "dev/disk/by-label/cidata": roottest.Link("../../sr0")}),
		"seed":  under(seedDir, with(noCloud("a"), files{"network-config": roottest.Mode(0, "")})),
	} {
		t.Run(name, func(t *testing.T) {
			r, err := machine(t, nic("ens3", 1, nil), tree).Find()
			want{err: "run as root", unreachable: true}.check(t, r, err)
		})
	}
	r, err := machine(t, nic("ens3", 1, nil), files{dmi + "product_serial": roottest.Mode(0, "ds=nocloud")}).Find()
	want{link: "ens3", warnings: []string{"DMI serial number"}}.check(t, r, err)
}

func TestInitramfs(t *testing.T) {
	r, err := machine(t, nic("eno1", 7, nil), files{
		cmdline: "ip=192.0.2.9::192.0.2.1:255.255.255.0::eno1:off",
		"run/net-eno1.conf": `DEVICE='eno1'
PROTO='none'
IPV4ADDR='192.0.2.9'
IPV4BROADCAST='192.0.2.255'
IPV4NETMASK='255.255.255.0'
IPV4GATEWAY='192.0.2.1'
IPV4DNS0='192.0.2.53'
IPV4DNS1='0.0.0.0'
DOMAINSEARCH='a.example,b.example'
filename=''
`,
		"run/net6-eno1.conf": "DEVICE6=eno1\nIPV6PROTO=dhcp6\nIPV6ADDR=2001:db8::9\nIPV6NETMASK=64\nIPV6DNS0=2001:db8::53\n",
	}).Find()
	if err != nil {
		t.Fatal(err)
	}
	parsed, err := r.Parse(nil)
	if err != nil || len(parsed.Diagnostics) > 0 || len(parsed.Config.Links) != 1 {
		t.Fatalf("got %v, %v", parsed, err)
	}
	l := parsed.Config.Links[0]
	got := fmt.Sprintln(l.ID, l.Match.MAC.Value, l.Start.Value, l.Addresses[0].Prefix, l.Addresses[0].Pos.Line, l.Routes[0].Via.Value,
		l.DHCP4.Value, l.Auto6.Value, model.Values(l.DNS.Servers), model.Values(l.DNS.Search))
	if want := "eno1 52:54:00:00:00:07 manual 192.0.2.9/24 3 192.0.2.1 false dhcp [192.0.2.53 2001:db8::53] [a.example b.example]\n"; got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}

func TestFallbackNICs(t *testing.T) {
	up := files{"carrier": "1\n", "operstate": "up\n"}
	driver := func(name string) files {
		return files{"device/driver": roottest.Link("../../../../bus/drivers/" + name)}
	}
	standby := with(driver("virtio_net"), files{"device/features": strings.Repeat("0", 62) + "10\n"})
	master := files{"master": roottest.Link("../ens20")}
	m := machine(t,
		nic("ens10", 1, up), nic("ens3", 2, up), nic("eth0", 3, nil), nic("enp1s0", 4, nil), nic("ens3.7", 2, up),
		nic("lo", 5, up), nic("veth1", 6, up), nic("br0", 7, with(up, files{"bridge/": ""})), nic("bond0", 8, with(up, files{"bonding/": ""})),
		nic("sit0", 0, files{"address": "00:00:00:00\n"}), nic("gone0", 9, files{"operstate": "notpresent\n"}),
		nic("eth1", 10, driver("hv_netvsc")), nic("enP1s1", 10, with(up, driver("mlx5_core"))),
		nic("ens20", 11, standby), nic("ens20nsby", 11, with(up, standby, master)), nic("ens21", 11, with(up, driver("iavf"), master)),
	)
	var got []string
	for _, c := range m.FallbackNICs() {
		got = append(got, c.Name)
	}
	if want := []string{"ens3", "ens3.7", "ens10", "eth0", "enp1s0", "ens20", "eth1"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	l := m.Fallback().Parse(nil).Config.Links[0]
	if !l.Name.Is("ens3") || l.Match.MAC.Value.String() != "52:54:00:00:00:02" || !l.DHCP4.Is(true) || !l.Auto6.Is(model.Auto6DHCP) {
		t.Errorf("got %+v", l)
	}
	if l := machine(t, nic("ens20", 11, standby)).Fallback().Parse(nil).Config.Links[0]; l.Match.MAC.Set {
		t.Errorf("a failover master is matched by the MAC that its ports share: %+v", l)
	}
}

func TestImageFallsBackOnGivenNICs(t *testing.T) {
	dir := roottest.Dir(t, files{"etc/os-release": ""})
	want{err: "no NIC is known"}.read(t, dir)
	r, err := source.Read(t.Context(), dir, source.Options{NICs: []model.NIC{{Name: "ens5", MAC: model.MACFromSlice([]byte{2, 0, 0, 0, 0, 1})}}})
	want{kind: source.Fallback, link: "ens5"}.check(t, r, err)
}
