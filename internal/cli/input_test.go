package cli_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"netrender/internal/diskimage/imagetest"
	"netrender/internal/rootfs/roottest"
)

// runNetrender runs the program, which TestMain has put on PATH.
func runNetrender(t *testing.T, args ...string) (stdout, stderr string, status int) {
	t.Helper()
	var out, errs bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "netrender", args...)
	cmd.Stdout, cmd.Stderr = &out, &errs
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

func saveSource(t *testing.T, content string) string {
	return filepath.Join(roottest.Dir(t, roottest.Files{"source": content}), "source")
}

func serveSource(t *testing.T, pages roottest.Files) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if text, ok := pages[r.URL.Path[1:]]; ok {
			fmt.Fprint(w, text)
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// proxmoxDrive is what Proxmox's configdrive2 holds: ENI text with DNS under
// the loopback stanza, and two stanzas for a dual-stack NIC.
func proxmoxDrive() roottest.Files {
	return roottest.Files{
		"openstack/latest/meta_data.json": `{"uuid": "8d1c7e20", "network_config": {"content_path": "/content/0000"}}`,
		"openstack/latest/user_data":      "#cloud-config\nhostname: vm100\n",
		"openstack/content/0000": `auto lo
iface lo inet loopback
        dns_nameservers 192.0.2.53
        dns_search example.net
auto eth0
iface eth0 inet static
        address 192.0.2.100
        netmask 255.255.255.0
        gateway 192.0.2.1
iface eth0 inet6 static
        address 2001:db8::100
        netmask 64
        gateway 2001:db8::1
`,
	}
}

func TestSourcesGiveTheFilesOfTheirBareConfig(t *testing.T) {
	type maker func(*testing.T) string
	sample := func(s imagetest.Sample) maker {
		return func(t *testing.T) string { return saveSource(t, string(s.Bytes(t))) }
	}
	iso := func(label string, files roottest.Files, flags ...string) maker {
		return func(t *testing.T) string { return imagetest.ISO(t, "genisoimage", label, files, flags...) }
	}
	folder := func(files roottest.Files) maker { return func(t *testing.T) string { return roottest.Dir(t, files) } }
	served := func(files roottest.Files) maker { return func(t *testing.T) string { return serveSource(t, files) } }
	seed, drive, proxmox, service := imagetest.NoCloud(), imagetest.ConfigDrive(), proxmoxDrive(), imagetest.ConfigDrive()
	service["openstack"] = "2012-08-10\n2018-08-27\nlatest"

	for _, group := range []struct {
		bare    string
		holds   []string
		sources map[string]maker
	}{
		{seed["network-config"], []string{"192.0.2.10", "active-backup"}, map[string]maker{
			"cidata ISO":  sample(imagetest.NoCloudRockRidge),
			"FAT seed":    sample(imagetest.NoCloudFAT12),
			"Joliet seed": iso("cidata", seed, "-J"),
			"seed folder": folder(seed),
			"seed URL":    served(seed),
		}},
		{drive["openstack/latest/network_data.json"], []string{"203.0.113.20", "203.0.113.53"}, map[string]maker{
			"config-2 ISO":     sample(imagetest.ConfigDriveJoliet),
			"config-2 FAT":     sample(imagetest.ConfigDriveFAT16),
			"metadata service": served(service),
		}},
		{proxmox["openstack/content/0000"], []string{"192.0.2.100", "2001:db8::100", "192.0.2.53", "example.net"}, map[string]maker{
			"Proxmox folder": folder(proxmox),
			"Proxmox ISO":    iso("config-2", proxmox, "-iso-level", "3", "-R"),
		}},
	} {
		want := renderEverywhere(t, saveSource(t, group.bare), group.holds)
		for name, create := range group.sources {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				if diff := cmp.Diff(want, renderEverywhere(t, create(t), group.holds)); diff != "" {
					t.Errorf("files (-bare +source):\n%s", diff)
				}
			})
		}
	}
}

// renderEverywhere returns the files of each flavour, which must hold some texts.
func renderEverywhere(t *testing.T, source string, holds []string) map[string]string {
	t.Helper()
	all := map[string]string{}
	for _, distro := range []string{"rhel:9", "sles:15", "fedora", "ubuntu", "photon", "alpine"} {
		stdout, stderr, status := runNetrender(t, "render", source, "--distro", distro)
		if status != 0 {
			t.Fatalf("%s: exit status %d: %s", distro, status, stderr)
		}
		for _, text := range holds {
			if !strings.Contains(stdout, text) {
				t.Errorf("%s: the files lack %s", distro, text)
			}
		}
		all[distro] = stdout
	}
	return all
}

func TestSourceExitStatus(t *testing.T) {
	forbidden := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }))
	defer forbidden.Close()
	for _, c := range []struct {
		source, message string
		status          int
	}{
		{forbidden.URL, "403 Forbidden", 3},
		{serveSource(t, nil), "was not found", 2},
		{saveSource(t, string(imagetest.NoCloudFAT12.Bytes(t)[:20000])), "truncated or corrupt image", 2},
		{saveSource(t, "QFI\xfb\x00\x00\x00\x03"), "guestmount", 2},
	} {
		for _, command := range []string{"render", "validate", "explain"} {
			if _, stderr, status := runNetrender(t, command, c.source, "--distro", "ubuntu"); status != c.status || !strings.Contains(stderr, c.message) {
				t.Errorf("%s: exit status %d, want %d and %q: %s", command, status, c.status, c.message, stderr)
			}
		}
	}
}
