// Package imagetest makes seeds and disk images for tests.
package imagetest

import (
	"bytes"
	"compress/bzip2"
	"embed"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"netrender/internal/rootfs/roottest"
	"netrender/internal/testenv"
)

// NoCloud returns the files of a NoCloud seed with a VLAN on a bond.
func NoCloud() roottest.Files {
	return roottest.Files{
		"meta-data": "instance-id: iid-sample\nlocal-hostname: sample\n",
		"user-data": "",
		"network-config": `version: 2
ethernets:
  eth0:
    match: {macaddress: "52:54:00:0a:00:01"}
    set-name: eth0
  eth1:
    match: {macaddress: "52:54:00:0a:00:02"}
    set-name: eth1
bonds:
  bond0:
    interfaces: [eth0, eth1]
    parameters:
      mode: active-backup
      mii-monitor-interval: 100
vlans:
  bond0.10:
    id: 10
    link: bond0
    addresses: [192.0.2.10/24, "2001:db8:10::10/64"]
    routes:
      - {to: default, via: 192.0.2.1}
      - {to: 198.51.100.0/24, via: 192.0.2.2, metric: 50}
    nameservers:
      addresses: [192.0.2.53]
      search: [example.net]
`,
	}
}

// ConfigDrive returns the files of an OpenStack config drive with one NIC.
func ConfigDrive() roottest.Files {
	const metaData = `{"uuid": "5b1f3c0e-7a42-4d19-9c55-0e6f2a8d7b31", "name": "sample"}` + "\n"
	const networkData = `{
  "links": [{"id": "tap1", "type": "ovs", "mtu": 1450, "ethernet_mac_address": "fa:16:3e:0a:00:01"}],
  "networks": [{
    "id": "network0", "link": "tap1", "type": "ipv4", "ip_address": "203.0.113.20", "netmask": "255.255.255.0",
    "routes": [{"network": "0.0.0.0", "netmask": "0.0.0.0", "gateway": "203.0.113.1"}]
  }],
  "services": [{"type": "dns", "address": "203.0.113.53"}]
}
`
	return roottest.Files{
		"openstack/2012-08-10/meta_data.json":    metaData,
		"openstack/2018-08-27/meta_data.json":    metaData,
		"openstack/2018-08-27/network_data.json": networkData,
		"openstack/latest/meta_data.json":        metaData,
		"openstack/latest/network_data.json":     networkData,
	}
}

// Run runs one of the programs that make images, or skips the test without it.
func Run(t testing.TB, program string, args ...string) {
	t.Helper()
	testenv.NeedPrograms(t, program)
	cmd := exec.Command(program, args...)
	cmd.Env = append(os.Environ(), "LC_ALL=C.UTF-8")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s %q: %v\n%s", program, args, err, out)
	}
}

// ISO returns the path of a new image. The program is genisoimage or xorrisofs.
func ISO(t testing.TB, program, label string, files roottest.Files, flags ...string) string {
	t.Helper()
	image := filepath.Join(t.TempDir(), "seed.iso")
	Run(t, program, append(flags, "-quiet", "-V", label, "-o", image, roottest.Dir(t, files))...)
	return image
}

// FAT returns the path of a new image made by mtools, with 12, 16 or 32 bits
// to an entry and 512 bytes to a cluster.
func FAT(t testing.TB, bits int, label string, files roottest.Files) string {
	t.Helper()
	image := filepath.Join(t.TempDir(), "seed.img")
	size := map[int][]string{12: {"-T", "720"}, 16: {"-T", "8192"}, 32: {"-T", "67584", "-F"}}[bits]
	Run(t, "mformat", append(size, "-C", "-c", "1", "-h", "2", "-s", "8", "-v", label, "-i", image, "::")...)
	CopyIn(t, image, files)
	return image
}

// CopyIn adds files to a FAT image. "disk.img@@1M" names one at an offset.
func CopyIn(t testing.TB, image string, files roottest.Files) {
	t.Helper()
	names, err := filepath.Glob(filepath.Join(roottest.Dir(t, files), "*"))
	if err != nil {
		t.Fatal(err)
	}
	Run(t, "mcopy", append(append([]string{"-s", "-i", image}, names...), "::")...)
}

//go:embed samples
var samples embed.FS

// A Sample is an image that is kept in the repository, for tests that need no
// program. "go test -update" in this package makes them again.
type Sample string

// The samples. Each holds NoCloud or ConfigDrive, as its name says.
const (
	NoCloudRockRidge  Sample = "cidata-rockridge.iso"
	NoCloudFAT12      Sample = "cidata-fat12.img"
	NoCloudFAT32      Sample = "cidata-fat32.img"
	ConfigDriveJoliet Sample = "config-2-joliet.iso"
	ConfigDriveFAT16  Sample = "config-2-fat16.img"
)

// Bytes returns the image.
func (s Sample) Bytes(t testing.TB) []byte {
	t.Helper()
	packed, err := samples.ReadFile("samples/" + string(s) + ".bz2")
	if err != nil {
		t.Fatal(err)
	}
	image, err := io.ReadAll(bzip2.NewReader(bytes.NewReader(packed)))
	if err != nil {
		t.Fatal(err)
	}
	return image
}
