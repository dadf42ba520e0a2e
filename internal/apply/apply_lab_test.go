//go:build lab

package apply_test

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"netrender/internal/lab/guest"
	"netrender/internal/lab/labtest"
	"netrender/internal/lab/upstream"
)

// The guest is read with ip and ping, so that verify cannot vouch for itself.

func labOptions(t *testing.T, backend guest.Backend) labtest.Options {
	prefixes := func(texts ...string) []netip.Prefix {
		var all []netip.Prefix
		for _, text := range texts {
			all = append(all, netip.MustParsePrefix(text))
		}
		return all
	}
	opts := labtest.Options{
		Backend: backend,
		Files:   []guest.File{labtest.Netrender(t)},
		Upstream: []upstream.Segment{
			{NICs: []int{0}, Addresses: prefixes("192.0.2.1/24"), DHCP4: &upstream.DHCP4{Lease: netip.MustParseAddr("192.0.2.100")}},
			// There is no DHCP server here.
			{NICs: []int{1}, Addresses: prefixes("198.51.100.1/24", "2001:db8:1::1/64")},
			{NICs: []int{2, 3}, VLAN: 100, Addresses: prefixes("10.100.0.1/24")},
			{NICs: []int{2, 3}, VLAN: 200, Addresses: prefixes("10.200.0.1/24")},
		},
	}
	for n := range 4 {
		opts.NICs = append(opts.NICs, guest.NIC{MAC: fmt.Sprintf("52:54:00:00:00:0%d", n)})
	}
	return opts
}

const (
	dense = `version: 2
ethernets:
  dhcp: {match: {macaddress: "52:54:00:00:00:00"}, set-name: eth0, dhcp4: true}
  static:
    match: {macaddress: "52:54:00:00:00:01"}
    set-name: lan1
    mtu: 1400
    macaddress: "02:00:00:00:00:11"
    addresses: [198.51.100.10/24, 198.51.100.11/24, "2001:db8:1::10/64"]
    routes:
      - {to: 203.0.113.0/24, via: 198.51.100.1, metric: 50}
      - {to: 0.0.0.0/0, via: 198.51.100.1, table: 77}
      - {to: 10.66.0.0/16, type: blackhole}
    routing-policy: [{from: 198.51.100.11/32, table: 77, priority: 700}]
    nameservers: {addresses: [198.51.100.53], search: [old.example]}
  port0: {match: {macaddress: "52:54:00:00:00:02"}, set-name: port0}
  port1: {match: {macaddress: "52:54:00:00:00:03"}, set-name: port1}
bonds:
  bond0:
    interfaces: [port0, port1]
    parameters: {mode: active-backup, mii-monitor-interval: 100, up-delay: 200, primary: port1}
vlans:
  vlan100: {id: 100, link: bond0, addresses: [10.100.0.10/24]}
  vlan200: {id: 200, link: bond0}
  lan1.7: {id: 7, link: static} # its file sorts before its parent's
bridges:
  br0:
    interfaces: [vlan200]
    addresses: [10.200.0.10/24]
    parameters: {stp: false, ageing-time: 120, path-cost: {vlan200: 50}}
`
	// sparse takes the names of two NICs, the second's settings, the bond's
	// interval, and any more VLANs.
	sparse = `version: 2
ethernets:
  dhcp: {match: {macaddress: "52:54:00:00:00:00"}, set-name: %s, dhcp4: true}
  static: {match: {macaddress: "52:54:00:00:00:01"}, set-name: %s, %s}
  port0: {match: {macaddress: "52:54:00:00:00:02"}, set-name: port0}
  port1: {match: {macaddress: "52:54:00:00:00:03"}, set-name: port1}
bonds:
  bond0:
    interfaces: [port0, port1]
    parameters: {mode: active-backup, mii-monitor-interval: %d}
vlans:
  vlan100: {id: 100, link: bond0, addresses: [10.100.0.10/24]}
  %s
`
	static    = "addresses: [198.51.100.10/24], nameservers: {addresses: [198.51.100.54]}"
	extraVLAN = "extra: {id: 200, link: bond0, addresses: [10.200.0.20/24]}"
)

// A machine is a guest, with what the steps ask of it.
type machine struct {
	*labtest.Guest
	t *testing.T
}

func (m machine) apply(config, flags string, status int) guest.Result {
	m.t.Helper()
	m.Write("/root/net.yaml", config)
	result := m.Try("netrender apply /root/net.yaml " + flags)
	m.t.Logf("%s%s", result.Stderr, result.Stdout)
	if result.Status != status {
		m.t.Fatalf("apply gave the status %d, want %d", result.Status, status)
	}
	return result
}

func (m machine) reaches(peers ...string) {
	m.t.Helper()
	for _, peer := range peers {
		m.Must("ping -q -c1 -w10 " + peer)
	}
}

// shows checks that a script prints each of the texts, or for one that starts
// with "!" does not.
func (m machine) shows(script string, texts ...string) {
	m.t.Helper()
	out := m.Must(script)
	for _, text := range texts {
		if text, absent := strings.CutPrefix(text, "!"); strings.Contains(out, text) == absent {
			m.t.Errorf("%s: %q is there: %t, want %t:\n%s", script, text, absent, !absent, out)
		}
	}
}

// undisturbed checks that the links neither go down nor lose an address during step.
func (m machine) undisturbed(links []string, step func()) {
	m.t.Helper()
	// The address on lo shows that the monitor is listening.
	m.Must(`setsid ip -o monitor link address >/run/events 2>&1 & echo $! >/run/monitor
		until grep -q 127.9.9.9 /run/events; do ip addr add 127.9.9.9/32 dev lo; ip addr del 127.9.9.9/32 dev lo; sleep 0.1; done`)
	step()
	for event := range strings.Lines(m.Must("kill $(cat /run/monitor); cat /run/events")) {
		for _, link := range links {
			about := strings.Contains(event, ": "+link+":") || strings.Contains(event, ": "+link+"@") || strings.Contains(event, ": "+link+" ")
			if about && (strings.HasPrefix(event, "Deleted") || strings.Contains(event, "state DOWN")) {
				m.t.Errorf("%s was disturbed: %s", link, event)
			}
		}
	}
}

const (
	showDNS = "cat /etc/resolv.conf; cat /run/systemd/resolve/resolv.conf 2>/dev/null || true"
	// showFiles leaves out resolv.conf, which the back ends rewrite.
	showFiles = `find /etc/netplan /etc/network /etc/NetworkManager /etc/sysconfig /etc/systemd/network /etc/udev/rules.d \
		/var/lib/netrender -type f -exec md5sum {} + 2>/dev/null | sort`
)

func (m machine) succeeds() {
	m.apply(dense, "--wait 4m", 0)
	m.reaches("192.0.2.1", "198.51.100.1", "2001:db8:1::1", "10.100.0.1", "10.200.0.1")
	m.shows("ip addr show lan1", "mtu 1400", "ether 02:00:00:00:00:11", "198.51.100.11/24")
	m.shows("ip rule; ip route show table all", "from 198.51.100.11 lookup 77", "blackhole 10.66.0.0/16", "203.0.113.0/24 via 198.51.100.1")
	m.shows("ip -d link show bond0", "miimon 100", "updelay 200", "primary port1")
	m.shows(showDNS, "198.51.100.53", "old.example")
	m.shows("setpriv --reuid=65534 --clear-groups netrender verify - </root/net.yaml", "ok: ")
}

func (m machine) changesNothing() {
	m.undisturbed([]string{"eth0", "lan1", "port0", "port1", "bond0", "vlan100", "vlan200", "br0"}, func() {
		if result := m.apply(dense, "", 0); result.Stdout != "nothing to change\n" {
			m.t.Errorf("apply printed %q", result.Stdout)
		}
	})
}

func (m machine) removesLeftovers() {
	m.Must(`ip link add link bond0 name byhand up type vlan id 9; ip addr add 10.9.0.2/24 dev byhand; ip route add 10.99.0.0/16 via 10.9.0.1`)
	defer m.shows("ip route", "10.99.0.0/16 via 10.9.0.1 dev byhand")
	m.undisturbed([]string{"eth0"}, func() { m.apply(fmt.Sprintf(sparse, "eth0", "lan1", static, 300, ""), "--wait 4m", 0) })
	m.reaches("192.0.2.1", "198.51.100.1", "10.100.0.1")
	m.shows("ip addr show lan1", "mtu 1500", "ether 52:54:00:00:00:01", "!198.51.100.11", "!2001:db8:1::10")
	m.shows("ip link; ip rule; ip route show table all", "!br0", "!vlan200", "!lan1.7", "!lookup 77", "!table 77", "!blackhole", "!203.0.113.0")
	m.shows("ip -d link show bond0", "miimon 300", "updelay 0", "!primary port1")
	m.shows(showDNS, "198.51.100.54", "!198.51.100.53", "!old.example")
}

func (m machine) addsAVLAN() {
	m.undisturbed([]string{"eth0", "lan1", "port0", "port1", "bond0", "vlan100"}, func() {
		m.apply(fmt.Sprintf(sparse, "eth0", "lan1", static, 300, extraVLAN), "--wait 4m", 0)
	})
	m.reaches("10.200.0.1")
}

func (m machine) swapsNames() {
	m.undisturbed([]string{"bond0", "vlan100"}, func() { m.apply(fmt.Sprintf(sparse, "lan1", "eth0", static, 300, extraVLAN), "--wait 4m", 0) })
	m.shows("ip addr show lan1", "52:54:00:00:00:00", "192.0.2.100", "!198.51.100.10")
	m.shows("ip addr show eth0", "52:54:00:00:00:01", "198.51.100.10", "!192.0.2.100")
	m.reaches("192.0.2.1", "198.51.100.1")
}

// rollsBack asks for a lease where no server is, along with changes that work.
func (m machine) rollsBack() {
	m.Must("ip addr add 198.51.100.99/24 dev eth0")
	files := m.Must(showFiles)
	result := m.apply(fmt.Sprintf(sparse, "eth0", "lan1", "dhcp4: true, mtu: 1300", 400, "doomed: {id: 300, link: bond0}"), "--wait 30s", 3)
	if !strings.Contains(result.Stderr, "static (lan1): dhcp4: wanted an address from DHCP") || !strings.HasPrefix(result.Stdout, "rolled back:") {
		m.t.Error("apply did not say what failed, and that it rolled back")
	}
	if now := m.Must(showFiles); now != files {
		m.t.Errorf("the files were\n%s\nand are\n%s", files, now)
	}
	m.shows("ip addr show lan1", "52:54:00:00:00:00", "192.0.2.100")
	m.shows("ip addr show eth0", "52:54:00:00:00:01", "mtu 1500", "198.51.100.10", "198.51.100.99")
	m.shows("ip -d link", "miimon 300", "extra@bond0", "byhand@bond0", "!doomed")
	m.shows("pgrep -a dhc || true", "!eth0")
	m.shows(showDNS, "198.51.100.54")
	m.reaches("192.0.2.1", "198.51.100.1", "10.100.0.1", "10.200.0.1")
}

// outlivesItsSession ends a session in every way at once: the reader of the
// output goes, and all that is in the session's scope is hung up on and killed.
func (m machine) outlivesItsSession() {
	m.Write("/root/net.yaml", fmt.Sprintf(sparse, "lan1", "eth0", "addresses: [198.51.100.12/24]", 300, ""))
	m.Must(`rm /run/netrender/apply.log
		setsid systemd-run --quiet --scope --unit=session sh -c 'netrender apply /root/net.yaml --wait 4m 2>&1 | cat >/dev/null' &
		timeout 120 sh -c 'until grep -qs "taking down" /run/netrender/apply.log; do sleep 0.05; done'
		worker=$(pgrep --newest --exact netrender)
		kill -STOP $worker
		systemctl kill --signal=HUP session.scope
		systemctl kill --signal=KILL session.scope || true
		kill -HUP $worker
		netrender apply /root/net.yaml 2>/run/second && exit 1
		kill -CONT $worker
		timeout 240 tail --pid=$worker -f /dev/null`)
	m.shows("cat /run/second", "another apply is running")
	m.shows("cat /run/netrender/apply.log", "applied through")
	m.shows("ip addr", "198.51.100.12", "!198.51.100.10", "!extra")
	m.reaches("192.0.2.1", "198.51.100.1", "10.100.0.1")
}

func TestApplyOnEachBackend(t *testing.T) {
	steps := []struct {
		name string
		run  func(machine)
	}{
		{"succeeds", machine.succeeds},
		{"changes nothing", machine.changesNothing},
		{"removes leftovers", machine.removesLeftovers},
		{"adds a VLAN", machine.addsAVLAN},
		{"swaps names", machine.swapsNames},
		{"rolls back", machine.rollsBack},
		{"outlives its session", machine.outlivesItsSession},
	}
	for _, backend := range guest.Backends() {
		t.Run(string(backend), func(t *testing.T) {
			g := labtest.Start(t, labOptions(t, backend))
			g.Must("systemctl start dbus.service")
			// Each step starts from where the last one ended.
			for _, step := range steps {
				if !t.Run(step.name, func(t *testing.T) { step.run(machine{g.For(t), t}) }) {
					log, _ := g.BackendLog(t.Context())
					t.Fatalf("the guest has:\n%s\nand logged:\n%s", g.Try("ip -br addr; ip -br link; ip route; ip rule").Stdout, log[max(0, len(log)-6000):])
				}
			}
		})
	}
}

// The machine starts with an installer's DHCP config, which netrender has never seen.
func TestApplyTakesOver(t *testing.T) {
	for backend, installer := range map[guest.Backend]guest.File{
		guest.NetworkManager: {
			Path: "/etc/NetworkManager/system-connections/eth0.nmconnection", Mode: 0o600,
			Data: []byte("[connection]\nid=installer\ntype=ethernet\ninterface-name=eth0\n[ipv4]\nmethod=auto\n"),
		},
		guest.Netplan: {
			Path: "/etc/netplan/00-installer-config.yaml", Mode: 0o600,
			Data: []byte("network: {version: 2, ethernets: {eth0: {dhcp4: true}}}\n"),
		},
	} {
		t.Run(string(backend), func(t *testing.T) {
			opts := labOptions(t, backend)
			opts.Files = append(opts.Files, installer)
			m := machine{labtest.Start(t, opts), t}
			m.Eventually("ip addr show eth0 | grep 192.0.2.100")
			// Only netplan knows link-local, so there the config takes "netplan apply".
			const config = "{version: 2, ethernets: {eth0: {addresses: [192.0.2.20/24], link-local: []}%s}}"

			m.Write("/root/net.yaml", fmt.Sprintf(config, ", eth1: {dhcp4: true}"))
			m.shows(`netrender apply /root/net.yaml --replace --wait 9m --format json >/run/out 2>&1 &
				timeout 300 sh -c 'until ip addr show eth0 | grep -q 192.0.2.20; do sleep 1; done'
				kill -INT $!
				wait $! || echo status $?
				cat /run/out`, "status 3", `"outcome": "rolled-back"`, "interrupt")
			m.shows("ls "+installer.Path+"; ip addr show eth0", "192.0.2.100", "!192.0.2.20/")
			m.reaches("192.0.2.1")

			m.apply(fmt.Sprintf(config, ""), "--replace --wait 4m", 0)
			m.shows("test ! -e "+installer.Path+"; ip addr show eth0", "192.0.2.20/", "!192.0.2.100")
			m.reaches("192.0.2.1")
		})
	}
}

// Both sets of files end up with networkd, which must not be left with the first.
func TestApplySwitchesBackEnds(t *testing.T) {
	m := machine{labtest.Start(t, labOptions(t, guest.Netplan)), t}
	m.Must("systemctl start dbus.service")
	m.succeeds()
	m.apply(fmt.Sprintf(sparse, "eth0", "lan1", static, 300, ""), "--renderer networkd --wait 4m", 0)
	m.shows("ls /etc/netplan /run/systemd/network; networkctl status --lines 0 lan1", "!netplan-", "!.yaml", "/etc/systemd/network/10-cloud-init-lan1.network")
	m.shows("ip address", "198.51.100.10", "!198.51.100.11", "!br0")
	m.reaches("192.0.2.1", "198.51.100.1", "10.100.0.1")
}
