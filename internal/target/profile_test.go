package target_test

import (
	"strings"
	"testing"

	"netrender/internal/target"
	"netrender/render"
)

func TestProfiles(t *testing.T) {
	for _, want := range []struct {
		given, distro string
		backend       render.Backend
		dialect       render.Dialect
	}{
		// These aliases are promised never to move.
		{"rhel", "rhel:9", render.Sysconfig, render.RedHat},
		{"fedora", "fedora:42", render.NetworkManager, render.RedHat},
		{"sles", "sles:15", render.Sysconfig, render.SUSE},
		{"opensuse", "opensuse:15", render.Sysconfig, render.SUSE},
		{"ubuntu", "ubuntu:24.04", render.Netplan, render.Ubuntu},
		{"debian", "debian:12", render.Netplan, render.Debian},
		{"alpine", "alpine:3.22", render.ENI, render.Alpine},
		{"photon", "photon:5", render.Networkd, render.RedHat},
		{"amazon", "amazon:2023", render.Networkd, render.RedHat},
		{"azurelinux", "azurelinux:3", render.Networkd, render.RedHat},

		{"RHEL:7.9", "rhel:7.9", render.Sysconfig, render.RedHat},
		{"rocky:10", "rocky:10", render.NetworkManager, render.RedHat},
		{"debian:11", "debian:11", render.ENI, render.Debian},
		{"ubuntu:16.04", "ubuntu:16.04", render.ENI, render.Ubuntu},
		{"opensuse:42.3", "opensuse:42.3", render.Sysconfig, render.SUSE},
		{"sles:16", "sles:16", render.NetworkManager, render.SUSE},
	} {
		got, err := target.LookupProfile(want.given)
		if err != nil || got.Distro != want.distro || got.Backend != want.backend || got.Options.Dialect != want.dialect {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	}
}

func TestUnknownProfiles(t *testing.T) {
	for distro, want := range map[string]string{
		"plan9":        "use one of almalinux,",
		"rhel:6":       "the oldest is rhel:7",
		"ubuntu:noble": "not a number",
		"debian:":      "not a number",
		"rhel:9.x":     "not a number",
	} {
		if _, err := target.LookupProfile(distro); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", distro, err, want)
		}
	}
}

// The names are OSFAMILIES in cloud-init 26.2.
func TestEveryLinuxOfCloudInitHasADialect(t *testing.T) {
	for want, names := range map[render.Dialect]string{
		render.RedHat: "OpenCloudOS TencentOS almalinux amazon aosc azurelinux centos cloudlinux eurolinux fedora " +
			"mariner miraclelinux openeuler openmandriva photon rhel rocky virtuozzo",
		render.SUSE:   "opensuse opensuse-leap opensuse-microos opensuse-tumbleweed sle-micro sle_hpc sles suse",
		render.Debian: "debian raspberry-pi-os",
		render.Ubuntu: "ubuntu",
		render.Alpine: "alpine",
		"":            "arch cos gentoo",
	} {
		for name := range strings.FieldsSeq(names) {
			if got, err := target.LookupDialect(name); got != want || err != nil {
				t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
			}
		}
	}
	if _, err := target.LookupDialect("freebsd"); err == nil || !strings.Contains(err.Error(), "not Linux") {
		t.Errorf("freebsd: got %v", err)
	}
}

func TestProfilesWithoutNetworkManager(t *testing.T) {
	for distro, want := range map[string]bool{"centos:7.9": true, "amazon:2": true, "centos:8": false, "rhel:7": false} {
		if got, err := target.LookupProfile(distro); err != nil || got.Options.NetworkScripts != want {
			t.Errorf("%s: got %+v, %v; want network-scripts %v", distro, got, err, want)
		}
	}
}
