package netplan_test

import (
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"netrender/diag"
	"netrender/internal/rendertest"
	"netrender/internal/testenv"
	"netrender/model"
	"netrender/render"
	"netrender/render/netplan"
)

// everything has each key that the model has a type for and netplan a place.
const everything = `
version: 2
ethernets:
  a:
    match: {macaddress: "02:00:5e:10:00:0a", name: "eth*", driver: [e1000, "virtio*"]}
    set-name: lan0
    macaddress: "02:00:5e:10:00:0b"
    mtu: 9000
    ipv6-mtu: 1400
    wakeonlan: true
    optional: true
    critical: true
    activation-mode: "off"
    dhcp4: true
    dhcp6: false
    accept-ra: false
    dhcp-identifier: mac
    dhcp4-overrides: {use-dns: false, use-domains: route, use-hostname: false, use-mtu: false, use-ntp: false,
      use-routes: false, send-hostname: true, hostname: "123", route-metric: 0}
    addresses: [192.0.2.10/24, 192.0.2.11/24: {label: "lan0:1"}, "2001:db8::10/64"]
    nameservers: {addresses: ["2001:db8::53", 192.0.2.53], search: [b.example, "~a.example"]}
    routes:
    - {to: 203.0.113.0/25, type: blackhole}
    - {to: 203.0.113.128/25, scope: link}
    - {to: default, via: 198.51.100.1, on-link: true, from: 192.0.2.10, metric: 5, mtu: 1300, table: 9}
    routing-policy: [{from: 192.0.2.10, to: 203.0.113.0/24, table: 9, priority: 10, mark: 11, type-of-service: 16}]
  b: {}
  c: {}
  d: {}
  ib0: {infiniband-mode: datagram, optional: false}
bonds:
  e:
    interfaces: [b]
    parameters: {mode: active-backup, arp-interval: 1s, arp-ip-targets: [192.0.2.1, 192.0.2.2], arp-validate: all,
      arp-all-targets: all, primary: b, primary-reselect-policy: better, fail-over-mac-policy: follow,
      gratuitous-arp: 3, resend-igmp: 2, all-members-active: true}
  f:
    interfaces: [c]
    parameters: {mode: 802.3ad, lacp-rate: fast, mii-monitor-interval: 100, up-delay: 200, down-delay: 300, min-links: 1,
      ad-select: count, transmit-hash-policy: encap3+4, learn-packet-interval: 2}
  g:
    parameters: {packets-per-member: 4}
bridges:
  h:
    interfaces: [d]
    parameters: {stp: true, priority: 8, ageing-time: 100, forward-delay: 2500ms, hello-time: 1, max-age: 10,
      path-cost: {d: 50}, port-priority: {d: 7}}
vlans:
  i: {id: 0, link: a}
`

func TestReadsBackAsTheSameModel(t *testing.T) {
	want := rendertest.Case{Input: everything}.Config(t)
	result := netplan.Render(want, render.Options{})
	// That one is written too, though networkd does not keep it.
	if len(result.Diagnostics) != 1 || result.Diagnostics[0].Setting != "ipv6-mtu" {
		t.Fatal(result.Diagnostics)
	}
	got := rendertest.Case{Input: string(result.Files[0].Data)}.Config(t)
	options := cmp.Options{
		cmpopts.IgnoreTypes(diag.Pos{}),
		cmpopts.EquateComparable(netip.Addr{}, netip.Prefix{}, model.MAC{}),
		cmpopts.SortSlices(func(a, b *model.Link) bool { return a.ID < b.ID }),
	}
	if diff := cmp.Diff(want, got, options); diff != "" {
		t.Errorf("(-input +output):\n%s", diff)
	}
}

func allCases() []rendertest.Case {
	return slices.Concat(linkCases(), ipCases(), refusalCases(), []rendertest.Case{{Name: "everything", Input: everything}})
}

func TestNetplanTakesEveryFile(t *testing.T) {
	generator := ""
	for _, path := range []string{"/usr/lib/netplan/generate", "/usr/libexec/netplan/generate"} {
		if _, err := os.Stat(path); err == nil {
			generator = path
		}
	}
	if generator == "" {
		testenv.Missing(t, "netplan's generator is not installed")
	}
	for _, c := range allCases() {
		t.Run(c.Name, func(t *testing.T) {
			root, file := t.TempDir(), netplan.Render(c.Config(t), c.Options).Files[0]
			path := filepath.Join(root, file.Path)
			if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(path, file.Data, file.Mode); err != nil {
				t.Fatal(err)
			}
			if said, err := exec.Command(generator, "--root-dir", root).CombinedOutput(); err != nil {
				t.Errorf("%v: %s\n%s", err, said, file.Data)
			}
		})
	}
}
