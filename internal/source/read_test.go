package source_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"netrender/internal/diskimage/imagetest"
	"netrender/internal/rootfs/roottest"
	"netrender/internal/source"
	"netrender/internal/yamlnode"
)

type files = roottest.Files

const sampleUUID = "5b1f3c0e-7a42-4d19-9c55-0e6f2a8d7b31"

// config returns a config whose one link shows where it came from.
func config(link string) string {
	return "{version: 2, ethernets: {" + link + ": {dhcp4: true}}}\n"
}

func noCloud(link string) files {
	return files{"meta-data": "instance-id: iid-" + link, "user-data": "", "network-config": config(link)}
}

// with returns base changed by more, in which "-" removes a file.
func with(base files, more ...files) files {
	all := maps.Clone(base)
	for _, m := range more {
		maps.Copy(all, m)
	}
	maps.DeleteFunc(all, func(_, text string) bool { return text == "-" })
	return all
}

func under(dir string, tree files) files {
	moved := files{}
	for name, text := range tree {
		moved[dir+"/"+name] = text
	}
	return moved
}

func packed(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text)) // a Buffer does not fail
	_ = w.Close()
	return base64.StdEncoding.EncodeToString(out.Bytes())
}

// want describes a search's end. Texts need only be contained, and what is
// left empty is not checked, except that warnings must be listed in full.
type want struct {
	kind     source.Kind
	outcome  source.Outcome
	link, id string
	detail   string
	warnings []string
	// err is in the message or advice of the error from the search or from Parse.
	err         string
	unreachable bool
}

func (w want) check(t *testing.T, r *source.Result, err error) {
	t.Helper()
	if w.link != "" {
		w.outcome = source.Used
	}
	if (w.kind != "" && r.Winner.Kind != w.kind) || (w.outcome != "" && r.Winner.Outcome != w.outcome) || !strings.Contains(r.Winner.Detail, w.detail) {
		t.Errorf("winner is %v, want %s %s %q\nall: %v", r.Winner, w.kind, w.outcome, w.detail, r.Verdicts)
	}
	if w.id != "" && r.InstanceID != w.id {
		t.Errorf("instance ID is %q, want %q", r.InstanceID, w.id)
	}
	w.checkWarnings(t, r)
	parsed, parseErr := r.Parse(nil)
	if err == nil {
		err = parseErr
	}
	if w.checkError(t, err); err != nil {
		return
	}
	if parsed.Diagnostics.HasErrors() || parsed.Config.Disabled.Is(true) != (r.Winner.Outcome == source.Disabled) {
		t.Fatalf("parsed %+v: %v", parsed.Config, parsed.Diagnostics)
	}
	if links := parsed.Config.Links; w.link != "" && (len(links) == 0 || links[len(links)-1].ID != w.link) {
		t.Errorf("the last link is not %s: %v", w.link, r.Verdicts)
	}
}

func (w want) checkWarnings(t *testing.T, r *source.Result) {
	t.Helper()
	if len(r.Diagnostics) != len(w.warnings) {
		t.Fatalf("warnings are %v, want %q", r.Diagnostics, w.warnings)
	}
	for i, d := range r.Diagnostics {
		if text := d.String() + "\n" + d.Advice; !strings.Contains(text, w.warnings[i]) {
			t.Errorf("warning %q lacks %q", text, w.warnings[i])
		}
	}
}

func (w want) checkError(t *testing.T, err error) {
	t.Helper()
	if err == nil && w.err == "" {
		return
	}
	e, ok := errors.AsType[*source.Error](err)
	if !ok || w.err == "" || !strings.Contains(e.Error()+"\n"+e.Advice, w.err) || e.Unreachable != w.unreachable {
		t.Errorf("error is %#v, want %q, unreachable %v", err, w.err, w.unreachable)
	}
}

func (w want) read(t *testing.T, arg string) {
	t.Helper()
	r, err := source.Read(t.Context(), arg, source.Options{Policy: quick()})
	w.check(t, r, err)
}

func save(t *testing.T, data []byte) string {
	t.Helper()
	return filepath.Join(roottest.Dir(t, files{"image": string(data)}), "image")
}

func TestFolders(t *testing.T) {
	const (
		dated, latest = "openstack/2018-08-27/", "openstack/latest/"
		eni           = "auto old0\niface old0 inet dhcp\n"
		inUserData    = `warning: cloud-init ignores "network" in user data`
	)
	seed, drive := noCloud("seed0"), imagetest.ConfigDrive()
	pointer := files{latest + "meta_data.json": `{"uuid": "u", "network_config": {"content_path": "/content/0000"}}`}
	for name, c := range map[string]struct {
		files files
		want
	}{
		"NoCloud":          {seed, want{kind: source.NoCloud, link: "seed0", id: "iid-seed0", detail: "/network-config"}},
		"default ID":       {with(seed, files{"meta-data": ""}), want{link: "seed0", id: "nocloud"}},
		"no user-data":     {with(seed, files{"user-data": "-"}), want{link: "seed0", warnings: []string{"it has no user-data"}}},
		"disabled":         {with(seed, files{"network-config": "network: {config: disabled}"}), want{outcome: source.Disabled}},
		"empty config":     {with(seed, files{"network-config": "# none\n"}), want{err: "network-config is empty"}},
		"broken meta-data": {with(seed, files{"meta-data": "a: [\n"}), want{outcome: source.Failed, err: "meta-data:"}},
		"list meta-data":   {with(seed, files{"meta-data": "- a"}), want{err: "must be a mapping"}},
		"ENI in meta-data": {with(seed, files{"network-config": "-", "meta-data": "network-interfaces: |\n  auto old0\n  iface old0 inet dhcp\n"}), want{link: "old0"}},
		"seedfrom URL":     {with(seed, files{"meta-data": "seedfrom: http://127.0.0.1:1/x/"}), want{outcome: source.Pending, err: "not contacted", unreachable: true}},
		"seedfrom path":    {with(seed, files{"meta-data": "seedfrom: /x/"}), want{err: "use the seed at /x/"}},
		"misnamed": {with(seed, files{"network-config": "-", "network-config.yaml": config("a")}),
			want{err: "fall back to DHCP", warnings: []string{"network-config.yaml"}}},

		"user data": {with(seed, files{"network-config": "-", "user-data": "#cloud-config\nusers: []\nnetwork:\n  version: 2\n"}),
			want{err: "no network-config", warnings: []string{"user-data:3:1: " + inUserData}}},
		"packed user data": {with(drive, files{dated + "user_data": packed("## template: jinja\n#cloud-config\nnetwork: {{ x }}\n")}),
			want{link: "eth0", warnings: []string{"user_data:3:1: " + inUserData}}},
		"MIME user data": {with(seed, files{"user-data": "Content-Type: multipart/mixed; boundary=B\n\n--B\nContent-Type: text/x-shellscript\n\nnetwork: x\n" +
			"--B\nContent-Type: text/cloud-config\nContent-Transfer-Encoding: base64\n\n" + base64.StdEncoding.EncodeToString([]byte("a: b\nnetwork: {version: 2}\n")) + "\n--B--\n"}),
			want{link: "seed0", warnings: []string{"part):2:1: " + inUserData}}},
		"script":     {with(seed, files{"user-data": "#!/bin/sh\ncat <<E\nnetwork:\nE\n"}), want{link: "seed0"}},
		"nested key": {with(seed, files{"user-data": "#cloud-config\nupdates:\n  network: {when: [boot]}\n"}), want{link: "seed0"}},

		"config drive":  {drive, want{kind: source.ConfigDrive, link: "eth0", id: sampleUUID, detail: dated + "network_data.json"}},
		"only latest":   {files{latest + "meta_data.json": drive[latest+"meta_data.json"], latest + "network_data.json": drive[latest+"network_data.json"], "openstack/2099-01-01/": ""}, want{link: "eth0", detail: latest}},
		"unread latest": {with(drive, files{dated + "network_data.json": "-"}), want{err: "no network_data.json", warnings: []string{"prefers version 2018-08-27"}}},
		"no uuid":       {with(drive, files{dated + "meta_data.json": "{}"}), want{link: "eth0", warnings: []string{`no "uuid"`}}},
		"broken JSON":   {with(drive, files{dated + "meta_data.json": `{"uuid": `}), want{err: "meta_data.json:1"}},
		"ENI pointer":   {with(pointer, files{"openstack/content/0000": eni}), want{link: "old0", id: "u"}},
		"JSON over ENI": {with(pointer, files{latest + "network_data.json": drive[latest+"network_data.json"]}), want{link: "eth0"}},
		"lost pointer":  {pointer, want{err: "content/0000, which is not there"}},
		"pointer out": {files{latest + "meta_data.json": `{"uuid": "u", "network_config": {"content_path": "../secret"}}`, "secret": eni},
			want{err: "openstack/secret, which is not there"}},
		"version 1": {files{"meta.js": `{"instance-id": "v1"}`, "etc/network/interfaces": eni}, want{link: "old0", id: "v1"}},

		"anything else": {files{"README": ""}, want{err: "is not a NoCloud seed, a config drive or an image root"}},
		"too deep":      {files{"network_data.json": ""}, want{err: "/network_data.json, or the folder"}},
		"root":          {with(drive, files{"etc/cloud/cloud.cfg": "network: " + config("sys0")}), want{kind: source.SystemConfig, link: "sys0"}},
	} {
		t.Run(name, func(t *testing.T) { c.read(t, roottest.Dir(t, c.files)) })
	}
}

func TestAFIFOInASeedIsNotWaitedFor(t *testing.T) {
	for name, w := range map[string]want{
		"network-config": {err: "network-config: not a regular file"},
		"meta-data":      {err: "meta-data: not a regular file"},
		"user-data":      {link: "a"},
	} {
		dir := roottest.Dir(t, with(noCloud("a"), files{name: "-"}))
		if err := syscall.Mkfifo(filepath.Join(dir, name), 0o644); err != nil {
			t.Fatal(err)
		}
		w.read(t, dir)
	}
}

func TestAClosedFolder(t *testing.T) {
	dir := roottest.Dir(t, noCloud("a"))
	roottest.WhileClosed(t, dir, func() { want{err: "permission denied", unreachable: true}.read(t, dir) })
}

func TestTheOpenStackFolderItself(t *testing.T) {
	want{err: "give the folder above it"}.read(t, roottest.Dir(t, imagetest.ConfigDrive())+"/openstack/")
}

func TestFiles(t *testing.T) {
	dir := roottest.Dir(t, files{
		"plain":     config("a"),
		"long":      strings.Repeat("# padding\n", 110_000) + config("b"),
		"user-data": "#cloud-config\nnetwork: " + config("c"),
		"huge":      "",
	})
	if err := os.Truncate(dir+"/huge", yamlnode.MaxEncodedSize+1); err != nil {
		t.Fatal(err)
	}
	for arg, w := range map[string]want{
		dir + "/plain":             {kind: source.File, link: "a"},
		"file://" + dir + "/plain": {link: "a"},
		dir + "/long":              {link: "b"},
		dir + "/user-data":         {link: "c", warnings: []string{"in user data"}},
		dir + "/huge":              {err: "4 MiB"},
		dir + "/missing":           {err: "missing: no such file"},
		dir + "/plain/below":       {err: "not a directory"},
		"/dev/zero":                {err: "4 MiB"},
		"ftp://u:pw@127.0.0.1/":    {err: "ftp://u:********@127.0.0.1/: only http"},
	} {
		w.read(t, arg)
	}
}

func TestStandardInput(t *testing.T) {
	for data, w := range map[string]want{
		config("a"): {link: "a", detail: "<stdin>"},
		string(imagetest.NoCloudRockRidge.Bytes(t)): {link: "bond0.10", detail: "<stdin>:network-config"},
		string(imagetest.NoCloudFAT32.Bytes(t)):     {err: "give it as a file"},
	} {
		r, err := source.Read(t.Context(), "-", source.Options{Stdin: strings.NewReader(data)})
		w.check(t, r, err)
	}
}

// relabel changes a sample's label to another of the same length.
func relabel(t *testing.T, sample imagetest.Sample, from, to string) []byte {
	return bytes.ReplaceAll(sample.Bytes(t), []byte(from), []byte(to))
}

func TestImages(t *testing.T) {
	iso := imagetest.NoCloudRockRidge.Bytes(t)
	ext4 := make([]byte, 2048)
	copy(ext4[1080:], "\x53\xef")
	for name, c := range map[string]struct {
		image []byte
		want
	}{
		"ISO":          {iso, want{kind: source.NoCloud, link: "bond0.10", id: "iid-sample", detail: "image:network-config"}},
		"config drive": {imagetest.ConfigDriveFAT16.Bytes(t), want{kind: source.ConfigDrive, link: "eth0", id: sampleUUID}},
		"truncated":    {iso[:len(iso)-2048], want{err: "truncated or corrupt image"}},
		"mixed case":   {relabel(t, imagetest.NoCloudRockRidge, "cidata", "Cidata"), want{link: "bond0.10", warnings: []string{`is labelled "Cidata"`}}},
		"no label":     {relabel(t, imagetest.NoCloudFAT12, "CIDATA", "      "), want{link: "bond0.10", warnings: []string{"fatlabel IMAGE CIDATA"}}},
		"other's label": {relabel(t, imagetest.ConfigDriveFAT16, "CONFIG-2", "CIDATA  "),
			want{kind: source.ConfigDrive, link: "eth0", warnings: []string{"ds-identify"}}},
		"qcow2":         {[]byte("QFI\xfb\x00\x00\x00\x03"), want{err: "qemu-nbd"}},
		"file system":   {ext4, want{err: "is a system disk (ext4)"}},
		"system disk":   {partitioned(ext4, make([]byte, 512)), want{err: "is a system disk (ext4, unknown)"}},
		"Ironic's disk": {partitioned(ext4, imagetest.ConfigDriveJoliet.Bytes(t)), want{link: "eth0", detail: "image (partition 2):openstack"}},
	} {
		t.Run(name, func(t *testing.T) { c.read(t, save(t, c.image)) })
	}
}

// partitioned returns a disk with an MBR.
func partitioned(parts ...[]byte) []byte {
	disk := make([]byte, 512)
	copy(disk[510:], "\x55\xaa")
	for i, part := range parts {
		first, count := len(disk)/512, len(part)/512
		copy(disk[446+16*i+4:], []byte{0x83, 0, 0, 0, byte(first), byte(first >> 8), 0, 0, byte(count), byte(count >> 8)})
		disk = append(disk, part...)
	}
	return disk
}

func TestImagesThatHoldNoSeed(t *testing.T) {
	want{err: "-joliet -rock"}.read(t, imagetest.ISO(t, "genisoimage", "cidata", noCloud("a")))
	want{err: "at the top of the image"}.read(t, imagetest.ISO(t, "genisoimage", "cidata", under("seed", noCloud("a")), "-r"))
}
