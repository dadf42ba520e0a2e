//go:build lab

package guest_test

import (
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"netrender/internal/lab/guest"
	"netrender/internal/lab/labtest"
	"netrender/internal/lab/upstream"
)

var (
	nics   = []guest.NIC{{MAC: "52:54:00:00:00:01"}, {MAC: "52:54:00:00:00:02", Name: "ens4"}}
	router = []upstream.Segment{{NICs: []int{1}, Addresses: []netip.Prefix{netip.MustParsePrefix("192.0.2.1/24")}}}
)

const pingRouter = "ip address add 192.0.2.2/24 dev ens4; ip link set ens4 up; ping -c1 -w20 192.0.2.1"

func want(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func TestRun(t *testing.T) {
	odd := "it's\x00binary\n\xff"
	g := labtest.Start(t, labtest.Options{NICs: nics, Upstream: router, Files: []guest.File{
		{Path: "/new/folder/a file", Mode: 0o600, Data: []byte(odd)},
	}})
	got := g.Try("cat '/new/folder/a file'; stat -c '%a %U' /new/folder/* >&2; sleep 600 & exit 7")
	if want := (guest.Result{Stdout: odd, Stderr: "600 root\n", Status: 7}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	want(t, "NICs", g.Must("cd /sys/class/net; ls; cat eth0/address ens4/address"),
		"bonding_masters\nens4\neth0\nlo\n52:54:00:00:00:01\n52:54:00:00:00:02\n")
	g.Must(pingRouter)
	g.Check(g.SetCarrier(t.Context(), 1, false))
	g.Eventually("ip link show ens4 | grep NO-CARRIER")
}

// A reset must undo all that a case can do: to the disk, to memory, to the
// kernel's network, to processes and to the hardware.
func TestResetIsComplete(t *testing.T) {
	g := labtest.Start(t, labtest.Options{})
	_, err := g.Snapshot(t.Context())
	g.Check(err)
	g.Check(g.Reset(t.Context()))
	const fingerprint = `ip -d link; ip address; ip route show table all; ip rule; ip -n upstream address
		cat /proc/sys/net/ipv6/conf/default/accept_ra; ls /sys/bus/pci/devices
		systemctl list-units --type=service --state=running --no-legend; pgrep -l dnsmasq || true
		find /etc /var/lib /usr/sbin /run/NetworkManager -xdev -printf '%p %s %T@\n' 2>&1 | sort | md5sum`
	before := g.Must(fingerprint)

	g.Check(g.Enable(t.Context(), guest.NetworkManager))
	g.Check(g.Plug(t.Context(), nics...))
	g.Check(g.StartBackend(t.Context()))
	g.Check(g.AwaitBackend(t.Context()))
	g.Must(`ip link add bond0 type bond; ip rule add from 192.0.2.1 table 7; ip -n upstream address add 192.0.2.1/24 dev up0
		echo 0 >/proc/sys/net/ipv6/conf/default/accept_ra; touch /var/lib/left; sync`)
	if g.Must(fingerprint) == before {
		t.Fatal("the fingerprint misses the changes")
	}
	g.Check(g.Reset(t.Context()))
	want(t, "after the reset", g.Must(fingerprint), before)
}

func TestReboot(t *testing.T) {
	disk := filepath.Join(t.TempDir(), "odd,name.img")
	if err := os.WriteFile(disk, []byte("seed"+strings.Repeat("\x00", 508)), 0o600); err != nil {
		t.Fatal(err)
	}
	g := labtest.Start(t, labtest.Options{Backend: guest.Networkd, NICs: nics, Upstream: router})
	g.Check(g.AttachDisk(t.Context(), disk))
	want(t, "late disk", g.Eventually("head -c4 /dev/vdb"), "seed")
	g.Write("etc/kept", "kept\n")
	g.Write("run/lost", "lost\n")
	g.MustReboot(func(m *guest.Machine) {
		m.SMBIOS = []string{"type=1,product=OpenStack Nova"}
		m.KernelArgs = "lab.word"
	})
	want(t, "after the reboot", g.Must(`cat /etc/kept /sys/class/dmi/id/product_name; test ! -e /run/lost
		grep -o lab.word /proc/cmdline; systemctl is-active systemd-networkd; systemctl is-system-running; head -c4 /dev/vdb`),
		"kept\nOpenStack Nova\nlab.word\nactive\nrunning\nseed")
	g.Must(pingRouter)
}
