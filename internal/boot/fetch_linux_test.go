package boot_test

import (
	"context"
	"net"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/insomniacslk/dhcp/dhcpv4"

	"netrender/internal/boot"
	"netrender/internal/boot/boottest"
	"netrender/internal/boot/state"
	"netrender/internal/diskimage/imagetest"
	"netrender/internal/kernel/nstest"
	"netrender/internal/rootfs/roottest"
	"netrender/internal/target/targettest"
)

// wellBelowTimeout is far above what a boot takes on a loaded machine, and far
// below the ten seconds that a request to a dead URL takes.
const wellBelowTimeout = 5.0

func TestReferenceBoot(t *testing.T) {
	const example = "../../examples/openstack-rhel9/"
	inNamespace(t, map[string]func(*testing.T){"three boots": func(t *testing.T) {
		data, err := os.ReadFile(example + "network_data.json")
		if err != nil {
			t.Fatal(err)
		}
		_, rest, _ := strings.Cut(string(data), `"ethernet_mac_address": "`)
		mac := rest[:len(mac0)]
		cloud := openStack("")
		cloud.set(metadataDir+"network_data.json", string(data))
		// Only the classless route leads to the service.
		wire := boottest.Plug(t, "eth0", mac).HTTP(80, cloud).DHCP("192.0.2.10", dhcpv4.WithoutOption(dhcpv4.OptionRouter),
			dhcpv4.WithGeneric(dhcpv4.OptionClasslessStaticRoute, []byte{32, 198, 51, 100, 1, 192, 0, 2, 1}))
		wire.IP("address add 198.51.100.1/32 dev lo")
		m := newMachine(t, targettest.CloudInit(), nova("UUID-1", "http://198.51.100.1"))
		m.remove("etc/resolv.conf")
		m.remove("etc/sysconfig/network")
		defer networkStays(t)()

		first := m.boot(state.Installed, "")
		if !first.NewInstance || first.InstanceID != "uuid-1" || first.Location != "http://198.51.100.1"+metadataDir+"network_data.json" {
			t.Errorf("got %+v", first.Boot)
		}
		got := roottest.Read(t, m.Root)
		for name, want := range roottest.Read(t, example+"want") {
			if want = strings.ReplaceAll(want, "by cloud-init", "by netrender"); got[name] != want {
				t.Errorf("%s:\n%s\nwant:\n%s", name, got[name], want)
			}
		}
		m.has("etc/cloud/cloud.cfg.d/99-netrender.cfg", "  config: disabled")

		discovers := wire.Discovers.Load()
		filesStay, requestsStay := staysAsItIs(t, m.etc), staysAsItIs(t, cloud.count)
		if second := m.boot(state.Unchanged, ""); second.NewInstance || len(second.Files) != len(first.Files) || wire.Discovers.Load() != discovers {
			t.Errorf("got %+v after %d DHCP messages", second.Boot, wire.Discovers.Load()-discovers)
		}
		filesStay()
		requestsStay()

		cloud.set(metadataDir+"meta_data.json", `{"uuid": "uuid-2"}`)
		cloud.set(metadataDir+"network_data.json", strings.Replace(string(data), `"mtu": 1`, `"mtu": 2`, 1))
		m.put(nova("uuid-2", "http://198.51.100.1"))
		m.boot(state.Installed, "")
		if name := profiles + "ifcfg-eth0"; !strings.Contains(roottest.Read(t, m.Root)[name], "MTU=2") {
			t.Errorf("%s is not the new instance's", name)
		}
	}})
}

func TestReachingTheService(t *testing.T) {
	installs := func(t *testing.T, trees ...roottest.Files) *machine {
		t.Helper()
		defer networkStays(t)()
		m := newMachine(t, trees...)
		if report := m.boot(state.Installed, ""); report.Seconds > wellBelowTimeout {
			t.Errorf("it took too long: %+v", report.Steps)
		}
		m.has(profiles+"ifcfg-eth0", "IPADDR=203.0.113.5")
		return m
	}
	cloud := func() *service { return openStack("203.0.113.5") }
	inNamespace(t, map[string]func(*testing.T){
		"already reachable": func(t *testing.T) {
			wire := boottest.Plug(t, "eth0", mac0).DHCP("192.0.2.10")
			server := httptest.NewServer(cloud())
			defer server.Close()
			if installs(t, nova("uuid-1", server.URL)); wire.Discovers.Load() > 0 {
				t.Error("a lease was asked for")
			}
		},
		"dead URLs": func(t *testing.T) {
			boottest.Plug(t, "eth0", mac0).DHCP("192.0.2.10").HTTP(8080, cloud()).HTTP(81, silence(func() {}))
			installs(t, nova("uuid-1", "http://[2001:db8::1]", "http://192.0.2.1:81", "http://192.0.2.99", serviceURL))
		},
		"503 and then an answer": func(t *testing.T) {
			busy := cloud()
			busy.busy = 10
			boottest.Plug(t, "eth0", mac0).DHCP("192.0.2.10").HTTP(8080, busy)
			installs(t, nova("uuid-1", serviceURL))
		},
		"the first lease leads nowhere": func(t *testing.T) {
			boottest.Plug(t, "eth0", mac0).DHCP("192.0.2.10")
			slow := func(*dhcpv4.DHCPv4) { time.Sleep(100 * time.Millisecond) }
			boottest.Plug(t, "eth1", mac1).DHCP("192.0.2.11", slow).HTTP(8080, cloud())
			installs(t, nova("uuid-1", serviceURL))
		},
		"DMI does not hold the ID": func(t *testing.T) {
			boottest.Plug(t, "eth0", mac0).DHCP("192.0.2.10").HTTP(8080, cloud())
			m := installs(t, nova("the board's own", serviceURL))
			defer staysAsItIs(t, m.etc)()
			mentions(t, m.boot(state.Unchanged, ""), "lease")
		},
		"NoCloud's URL, by the lease's DNS": func(t *testing.T) {
			web := &service{pages: map[string]string{
				"/meta-data": "instance-id: one", "/user-data": "#cloud-config", "/network-config": static("eth0", "203.0.113.5"),
			}}
			wire := boottest.Plug(t, "eth0", mac0).HTTP(80, web).DHCP("192.0.2.10", dhcpv4.WithDNS(net.ParseIP(boottest.Router)))
			go answerDNS(wire.UDP(53))
			m := installs(t, roottest.Files{"proc/cmdline": "ds=nocloud;i=one;s=http://seed.example./\n"})
			defer staysAsItIs(t, web.count)()
			m.boot(state.Unchanged, "")
		},
	})
}

// answerDNS gives the router's address for every name (RFC 1035, section 4.1).
func answerDNS(conn net.PacketConn) {
	const header, typeA = 12, 1
	for buffer := make([]byte, 512); ; {
		n, from, err := conn.ReadFrom(buffer)
		if err != nil {
			return
		}
		end := header + strings.IndexByte(string(buffer[header:n]), 0) + 5
		reply := append([]byte{buffer[0], buffer[1], 0x81, 0x80, 0, 1, 0, 0, 0, 0, 0, 0}, buffer[header:end]...)
		if buffer[end-3] == typeA {
			reply[7] = 1
			reply = append(reply, 0xc0, header, 0, typeA, 0, 1, 0, 0, 0, 60, 0, 4, 192, 0, 2, 1)
		}
		_, _ = conn.WriteTo(reply, from)
	}
}

// It has a process to itself: Go remembers a zone's index by the NIC's name.
func TestIPv6WithoutDHCP(t *testing.T) {
	inNamespace(t, map[string]func(*testing.T){"link-local": func(t *testing.T) {
		boottest.Plug(t, "eth0", mac0).HTTP(8080, openStack("203.0.113.5")).IP("address add fe80::1/64 dev far nodad")
		nstest.Shell(t, "echo 0 >/proc/sys/net/ipv6/conf/eth0/accept_dad")
		defer networkStays(t)()
		if report := newMachine(t, nova("uuid-1", serviceURL, "http://[fe80::1%25eth0]:8080")).boot(state.Installed, ""); report.Seconds > wellBelowTimeout {
			t.Errorf("it waited for DHCP: %+v", report.Steps)
		}
	}})
}

func TestIPv6Off(t *testing.T) {
	inNamespace(t, map[string]func(*testing.T){"skipped": func(t *testing.T) {
		boottest.Plug(t, "eth0", mac0).DHCP("192.0.2.10").HTTP(8080, openStack("203.0.113.5"))
		nstest.Shell(t, "echo 1 >/proc/sys/net/ipv6/conf/all/disable_ipv6")
		mentions(t, newMachine(t, nova("uuid-1", "http://[2001:db8::1]", serviceURL)).boot(state.Installed, ""), "[2001:db8::1] is not asked: IPv6 is off")
		if report := newMachine(t, nova("uuid-1", "http://[2001:db8::1]")).boot(state.Fallback, "IPv6 is off"); report.Seconds > wellBelowTimeout {
			t.Errorf("it took too long: %+v", report.Steps)
		}
	}})
}

func TestServiceFails(t *testing.T) {
	// Each failure must end in DHCP, keep that, and be mended by a later boot.
	fallsBack := func(t *testing.T, timeout time.Duration, cause string, mend func()) {
		t.Helper()
		defer networkStays(t)()
		m := newMachine(t, nova("uuid-1", serviceURL))
		m.Timeout = timeout
		if report := m.boot(state.Fallback, cause); report.Seconds > timeout.Seconds()+2 {
			t.Errorf("it took too long: %+v", report.Steps)
		}
		m.has(profiles+"ifcfg-eth0", "BOOTPROTO=dhcp", "HWADDR="+mac0)
		filesStay := staysAsItIs(t, m.etc)
		m.Timeout = min(timeout, 200*time.Millisecond)
		if report, _ := boot.Run(t.Context(), m.Options); report.Outcome != state.Kept {
			t.Errorf("got %+v", report.Boot)
		}
		filesStay()
		mend()
		m.Timeout = time.Minute
		m.boot(state.Installed, "")
		m.has(profiles+"ifcfg-eth0", "IPADDR=203.0.113.5")
	}
	inNamespace(t, map[string]func(*testing.T){
		"no DHCP server": func(t *testing.T) {
			wire := boottest.Plug(t, "eth0", mac0).HTTP(8080, openStack("203.0.113.5"))
			fallsBack(t, time.Second, "no DHCP server answered on eth0", func() { wire.DHCP("192.0.2.10") })
		},
		"503 for ever": func(t *testing.T) {
			cloud := openStack("203.0.113.5")
			cloud.busy = 1e6
			boottest.Plug(t, "eth0", mac0).DHCP("192.0.2.10").HTTP(8080, cloud)
			fallsBack(t, 1500*time.Millisecond, "503 Service Unavailable", func() { cloud.mu.Lock(); cloud.busy = 0; cloud.mu.Unlock() })
		},
	})
}

func TestBrokenAnswers(t *testing.T) {
	broken := func(file string) func(*testing.T) {
		return func(t *testing.T) {
			cloud := openStack("203.0.113.5")
			cloud.set(metadataDir+file, `{"links": [`)
			// The fallback goes to the NIC on which the service was found.
			boottest.Plug(t, "eth0", mac1)
			boottest.Plug(t, "eth1", mac0).DHCP("192.0.2.10").HTTP(8080, cloud)
			defer networkStays(t)()
			m := newMachine(t, nova("uuid-1", serviceURL))
			m.boot(state.Fallback, file)
			m.has(profiles+"ifcfg-eth1", "BOOTPROTO=dhcp")
			cloud.offer("203.0.113.5")
			m.boot(state.Installed, "")
		}
	}
	inNamespace(t, map[string]func(*testing.T){"meta_data.json": broken("meta_data.json"), "network_data.json": broken("network_data.json")})
}

func TestFetchEndsEarly(t *testing.T) {
	inNamespace(t, map[string]func(*testing.T){
		"a signal": func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			boottest.Plug(t, "eth0", mac0).DHCP("192.0.2.10").HTTP(8080, silence(cancel))
			// A link that was up stays up, so only an exact removal leaves it bare.
			nstest.Shell(t, "ip link set eth0 up")
			boottest.Plug(t, "eth1", mac1)
			m := newMachine(t, nova("uuid-1", serviceURL))
			defer networkStays(t)()
			defer staysAsItIs(t, m.etc)()
			mentions(t, m.bootUntil(ctx, state.Failed, "stopped before anything was installed"), "192.0.2.10/24 on eth0")
		},
		"a config drive appears": func(t *testing.T) {
			boottest.Plug(t, "eth0", driveMAC(t))
			m := newMachine(t, nova("uuid-1", serviceURL))
			after(t, func() { m.put(drive(t, imagetest.ConfigDriveJoliet)) })
			if report := m.boot(state.Installed, ""); report.Source != "config-drive" || report.Seconds > wellBelowTimeout {
				t.Errorf("got %+v", report.Boot)
			}
		},
		"another source has the config": func(t *testing.T) {
			wire := boottest.Plug(t, "eth0", mac0).DHCP("192.0.2.10")
			m := newMachine(t, nova("uuid-1", serviceURL), roottest.Files{"etc/cloud/cloud.cfg.d/60-net.cfg": "network: " + static("eth0", "203.0.113.5")})
			m.boot(state.Installed, "")
			if m.boot(state.Unchanged, ""); wire.Discovers.Load() > 0 {
				t.Error("a lease was asked for")
			}
		},
	})
}
