package boot_test

import (
	"encoding/base64"
	"strings"
	"testing"
	"time"

	"netrender/internal/boot"
	"netrender/internal/boot/boottest"
	"netrender/internal/boot/state"
	"netrender/internal/diskimage/imagetest"
	"netrender/internal/install"
	"netrender/internal/kernel/nstest"
	"netrender/internal/rootfs/roottest"
)

// drive is a sample in a CD drive. Its size comes last, as the kernel's does.
func drive(t *testing.T, sample imagetest.Sample) roottest.Files {
	return roottest.Files{"dev/sr0": string(sample.Bytes(t)), "sys/class/block/sr0/size": "1\n"}
}

// driveMAC is that of the NIC in the config drive samples.
func driveMAC(t *testing.T) string {
	for _, text := range imagetest.ConfigDrive() {
		if _, rest, found := strings.Cut(text, `"ethernet_mac_address": "`); found {
			return rest[:len(mac0)]
		}
	}
	t.Fatal("the sample has no MAC")
	return ""
}

// hasName requires a name of the NIC mac0.
func hasName(t *testing.T, want string) {
	t.Helper()
	if got := nstest.Shell(t, "grep -l "+mac0+" /sys/class/net/*/address | cut -d/ -f5"); got != want {
		t.Errorf("%s is named %s, want %s", mac0, got, want)
	}
}

func TestDisabled(t *testing.T) {
	inNamespace(t, map[string]func(*testing.T){"every switch": func(t *testing.T) {
		boottest.Plug(t, "eth0", mac0)
		defer networkStays(t)()
		for reason, files := range map[string]roottest.Files{
			"netrender=disabled":      {"proc/cmdline": "ro netrender=disabled\n"},
			"network-config=disabled": {"proc/cmdline": "ro network-config=disabled\n"},
			"netrender/disabled":      {"etc/netrender/disabled": ""},
			"60-off.cfg":              {"etc/cloud/cloud.cfg.d/60-off.cfg": "network: {config: disabled}"},
			"nocloud/network-config":  seed("one", "config: disabled"),
		} {
			m := newMachine(t, seed("one", static("lan0", "203.0.113.5")), files)
			filesStay := staysAsItIs(t, m.etc)
			mentions(t, m.boot(state.Disabled, ""), reason)
			filesStay()
		}
		// These switch off cloud-init, or lose to a stronger source.
		config := base64.StdEncoding.EncodeToString([]byte(static("eth0", "203.0.113.5")))
		newMachine(t, seed("one", "config: disabled"), roottest.Files{
			"proc/cmdline": "cloud-init=disabled network-config=" + config, "etc/cloud/cloud-init.disabled": "",
		}).boot(state.Installed, "")
	}})
}

func TestLaterBoots(t *testing.T) {
	// booted has set up the instance "one", whose seed has changed since.
	booted := func(t *testing.T, trees ...roottest.Files) *machine {
		boottest.Plug(t, "eth0", mac0)
		m := newMachine(t, append(trees, seed("one", static("eth0", "203.0.113.5")))...)
		m.boot(state.Installed, "")
		m.put(seed("one", static("eth0", "203.0.113.6")))
		return m
	}
	ends := func(m *machine, outcome state.Outcome, line string) {
		m.t.Helper()
		m.boot(outcome, "")
		m.has(profiles+"ifcfg-eth0", line)
	}
	const old, changed = "IPADDR=203.0.113.5", "IPADDR=203.0.113.6"
	inNamespace(t, map[string]func(*testing.T){
		"the same instance": func(t *testing.T) { ends(booted(t), state.Unchanged, old) },
		"updates.network.when": func(t *testing.T) {
			ends(booted(t, roottest.Files{"etc/cloud/cloud.cfg": "updates: {network: {when: [boot]}}"}), state.Installed, changed)
		},
		"manual_cache_clean": func(t *testing.T) {
			m := booted(t, roottest.Files{"etc/cloud/cloud.cfg": "manual_cache_clean: true"})
			m.put(seed("two", static("eth0", "203.0.113.6")))
			ends(m, state.Unchanged, old)
		},
		"after clean": func(t *testing.T) {
			m := booted(t)
			if _, err := boot.Clean(m.Root, false); err != nil {
				t.Fatal(err)
			}
			ends(m, state.Installed, changed)
		},
		"the seed is gone": func(t *testing.T) {
			m := booted(t)
			m.remove("var/lib/cloud")
			ends(m, state.Kept, old)
			m.put(seed("one", static("eth0", "203.0.113.6")))
			ends(m, state.Unchanged, old)
		},
		"a new instance with no config": func(t *testing.T) {
			m := booted(t)
			m.put(seed("two", ""))
			ends(m, state.Fallback, "BOOTPROTO=dhcp")
			ends(m, state.Unchanged, "BOOTPROTO=dhcp")
		},
		"a damaged state": func(t *testing.T) {
			m := booted(t)
			m.put(roottest.Files{state.Path: "{"})
			mentions(t, m.boot(state.Installed, ""), "is damaged")
		},
		"a newer state": func(t *testing.T) {
			m := booted(t)
			m.put(roottest.Files{state.Path: `{"format_version": 2}`})
			defer staysAsItIs(t, m.etc)()
			if _, err := boot.Run(t.Context(), m.Options); err == nil || !strings.Contains(err.Error(), "use a newer netrender") {
				t.Errorf("got %v", err)
			}
			m.has(state.Path, `{"format_version": 2}`)
		},
	})
}

func TestRenames(t *testing.T) {
	inNamespace(t, map[string]func(*testing.T){
		"repeated without the config": func(t *testing.T) {
			boottest.Plug(t, "eth0", mac0)
			boottest.Plug(t, "eth1", mac1)
			m := newMachine(t, seed("one", static("eth1", "203.0.113.5")))
			m.boot(state.Installed, "")
			hasName(t, "eth1")

			nstest.Shell(t, "ip link set eth1 name spare; ip link set eth0 name eth1; ip link set spare name eth0")
			m.put(seed("one", "not a config"))
			defer staysAsItIs(t, m.etc)()
			m.boot(state.Unchanged, "")
			hasName(t, "eth1")
		},
		"a name that was right by chance": func(t *testing.T) {
			boottest.Plug(t, "eth0", mac0)
			m := newMachine(t, seed("one", static("eth0", "203.0.113.5")))
			m.boot(state.Installed, "")
			nstest.Shell(t, "ip link set eth0 name eth7")
			m.boot(state.Unchanged, "")
			hasName(t, "eth0")
		},
	})
}

func TestLateDevices(t *testing.T) {
	inNamespace(t, map[string]func(*testing.T){
		"a drive": func(t *testing.T) {
			boottest.Plug(t, "eth0", driveMAC(t))
			m := newMachine(t)
			m.Wait = time.Minute
			after(t, func() { m.put(drive(t, imagetest.ConfigDriveFAT16)) })
			mentions(t, m.boot(state.Installed, ""), "dev/sr0")
		},
		"a drive, while udev is busy": func(t *testing.T) {
			boottest.Plug(t, "eth0", driveMAC(t))
			m := newMachine(t, roottest.Files{"run/udev/queue": ""})
			after(t, func() { m.put(drive(t, imagetest.ConfigDriveJoliet)); m.remove("run/udev/queue") })
			m.boot(state.Installed, "")
		},
		"no drive is in the list": func(t *testing.T) {
			boottest.Plug(t, "eth0", mac0)
			m := newMachine(t, roottest.Files{"etc/cloud/cloud.cfg": "datasource_list: [None]"})
			m.Wait = time.Minute
			if report := m.boot(state.Fallback, ""); report.Seconds > wellBelowTimeout {
				t.Errorf("it waited: %+v", report.Steps)
			}
		},
		"a NIC": func(t *testing.T) {
			m := newMachine(t, seed("one", static("lan0", "203.0.113.5")))
			m.Wait = time.Minute
			after(t, func() { boottest.Plug(t, "eth0", mac0) })
			m.boot(state.Installed, "")
			hasName(t, "lan0")
		},
		"udev has yet to name the NIC": func(t *testing.T) {
			boottest.Plug(t, "eth0", mac0).DHCP("192.0.2.10").HTTP(8080, openStack("203.0.113.5"))
			record := "run/udev/data/n" + nstest.Shell(t, "cat /sys/class/net/eth0/ifindex")
			m := newMachine(t, nova("uuid-1", serviceURL), roottest.Files{"run/udev/queue": "", record: "E:ID_PROCESSING=1\n"})
			after(t, func() {
				nstest.Shell(t, "ip link set eth0 name ens3")
				m.put(roottest.Files{record: "I:1\n"})
			})
			if report := m.boot(state.Installed, ""); report.Seconds > wellBelowTimeout {
				t.Errorf("it waited for all of udev: %+v", report.Steps)
			}
			m.has(profiles+"ifcfg-ens3", "IPADDR=203.0.113.5")
		},
	})
}

func TestBadConfigs(t *testing.T) {
	const good = "eth0: {addresses: [203.0.113.5/24]"
	v2 := func(ethernets string) roottest.Files { return seed("one", "{version: 2, ethernets: {"+ethernets+"}}") }
	inNamespace(t, map[string]func(*testing.T){
		"the rest is used": func(t *testing.T) {
			boottest.Plug(t, "eth0", mac0)
			for ethernets, warning := range map[string]string{
				good + ", mtu: large}":                    "warning: skipped: ",
				good + ", gatway4: 203.0.113.1}":          "gatway4",
				good + "}, a name with spaces: {mtu: 90}": "warning: skipped: ",
				good + "}, eth9: {dhcp4: true}":           "this machine has no NIC named eth9",
			} {
				m := newMachine(t, v2(ethernets))
				mentions(t, m.boot(state.Installed, ""), warning)
				m.has(profiles+"ifcfg-eth0", "IPADDR=203.0.113.5")
			}
		},
		"the rest has no network": func(t *testing.T) {
			boottest.Plug(t, "eth0", mac0)
			for ethernets, cause := range map[string]string{
				"eth0: {addresses: [203.0.113.500/24], mtu: 1400}": "203.0.113.500",
				"eth0: {mtu: 1400}, ens3: {dhcp4: true}":           "no NIC named ens3",
				"eth0: {":                                          "has no usable network",
				"":                                                 "configures no NIC",
			} {
				m := newMachine(t, v2(ethernets))
				m.boot(state.Fallback, cause)
				m.has(profiles+"ifcfg-eth0", "BOOTPROTO=dhcp")
				m.put(v2(good + "}"))
				m.boot(state.Installed, "")
			}
		},
		"no address is asked for": func(t *testing.T) {
			boottest.Plug(t, "eth0", mac0)
			newMachine(t, v2("eth0: {mtu: 1400}")).boot(state.Installed, "")
		},
	})
}

func TestFallback(t *testing.T) {
	profile := func(mac string) roottest.Files {
		return roottest.Files{profiles + "ifcfg-baked": "BOOTPROTO=dhcp\nONBOOT=yes\nHWADDR=" + mac + "\n"}
	}
	inNamespace(t, map[string]func(*testing.T){
		"the image has files": func(t *testing.T) {
			boottest.Plug(t, "eth0", mac0)
			m := newMachine(t, profile(mac0))
			defer staysAsItIs(t, m.etc)()
			if files := m.boot(state.Kept, "").Files; len(files) != 1 || files[0].Path != "/"+profiles+"ifcfg-baked" {
				t.Errorf("got %+v", files)
			}
		},
		"they are for another machine's NIC": func(t *testing.T) {
			boottest.Plug(t, "eth0", mac0)
			m := newMachine(t, profile(mac1))
			m.boot(state.Fallback, "")
			m.has(profiles+"ifcfg-eth0", "BOOTPROTO=dhcp")
		},
		"only the second NIC has carrier": func(t *testing.T) {
			boottest.Plug(t, "eth0", mac0).IP("link set far down")
			boottest.Plug(t, "eth1", mac1)
			defer networkStays(t)()
			m := newMachine(t)
			m.Wait = 100 * time.Millisecond
			m.boot(state.Fallback, "")
			m.has(profiles+"ifcfg-eth1", "BOOTPROTO=dhcp")
			m.lacks(profiles + "ifcfg-eth0")
		},
		"no NIC": func(t *testing.T) { mentions(t, newMachine(t).boot(state.Kept, ""), "no NIC") },
	})
}

func TestCannotInstall(t *testing.T) {
	config := seed("one", static("eth0", "203.0.113.5"))
	inNamespace(t, map[string]func(*testing.T){
		"no back end": func(t *testing.T) {
			boottest.Plug(t, "eth0", mac0)
			m := &machine{t, boot.Options{Root: roottest.Dir(t, config), Timeout: time.Minute}}
			m.boot(state.Failed, "no network back end")
		},
		"the lock is held": func(t *testing.T) {
			boottest.Plug(t, "eth0", mac0)
			m := newMachine(t, config)
			session, err := install.Begin(m.Root)
			if err != nil {
				t.Fatal(err)
			}
			defer session.Close()
			m.Timeout = time.Second
			m.boot(state.Failed, "another netrender")
		},
	})
}
