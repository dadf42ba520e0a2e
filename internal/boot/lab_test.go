//go:build lab

package boot_test

import (
	"encoding/json"
	"net/netip"
	"os"
	"slices"
	"strings"
	"testing"

	"netrender/internal/boot/state"
	"netrender/internal/lab/guest"
	"netrender/internal/lab/labtest"
	"netrender/internal/lab/upstream"
)

// startGuest returns a guest with the command, the shipped unit and a back end,
// all enabled and none started.
func startGuest(t testing.TB, backend guest.Backend, opts labtest.Options) *labtest.Guest {
	t.Helper()
	unit, err := os.ReadFile("../../packaging/netrender.service")
	if err != nil {
		t.Fatal(err)
	}
	opts.Files = append(opts.Files, labtest.Netrender(t), guest.File{Path: "usr/lib/systemd/system/netrender.service", Data: unit})
	g := labtest.Start(t, opts)
	g.Must("systemctl --quiet --no-reload enable netrender.service")
	g.Check(g.Enable(t.Context(), backend))
	return g
}

// steadyClock is a kernel argument. On a busy host the guest can get the rate of
// its TSC wrong several times over, and every time limit with it.
const steadyClock = "clocksource=hpet"

// lastBoot requires an outcome of "netrender status", and an error with cause in
// it, or none for "".
func lastBoot(t *testing.T, g *labtest.Guest, outcome state.Outcome, cause string) *state.Boot {
	t.Helper()
	text, document, _ := strings.Cut(g.Must("netrender status; echo ---; netrender status --format json"), "---\n")
	var status struct {
		LastBoot *state.Boot `json:"last_boot"`
	}
	g.Check(json.Unmarshal([]byte(document), &status))
	t.Log("\n" + text)
	b := status.LastBoot
	if b == nil || b.Outcome != outcome || (b.Error == "") != (cause == "") || !strings.Contains(b.Error, cause) || !strings.Contains(text, cause) {
		t.Fatalf("want %s, with the error %q\n%s", outcome, cause, g.Try("journalctl -b -u netrender").Stdout)
	}
	return b
}

func hasStep(b *state.Boot, name string) bool {
	return slices.ContainsFunc(b.Steps, func(s state.Step) bool { return s.Name == name })
}

// ranBefore requires that the unit had ended when another began, in a boot with
// no ordering cycle.
func ranBefore(g *labtest.Guest, unit string) {
	g.Must(`ended=$(systemctl show -P ExecMainExitTimestampMonotonic netrender)
		test "$ended" -gt 0
		test "$ended" -le "$(systemctl show -P InactiveExitTimestampMonotonic ` + unit + `)"
		if journalctl -b | grep -i 'ordering cycle'; then exit 1; fi`)
}

func prefixes(texts ...string) (list []netip.Prefix) {
	for _, text := range texts {
		list = append(list, netip.MustParsePrefix(text))
	}
	return list
}

// bonded is the network of the seeds: a router on a VLAN, behind two NICs.
var bonded = labtest.Options{
	NICs:     []guest.NIC{{MAC: "52:54:00:00:00:01", Name: "ens3"}, {MAC: "52:54:00:00:00:02", Name: "ens4"}},
	Upstream: []upstream.Segment{{NICs: []int{0, 1}, VLAN: 100, Addresses: prefixes("192.0.2.1/24")}},
}

// everyRenderer is RHEL's list. Debian's lacks sysconfig and NetworkManager.
var everyRenderer = guest.File{
	Path: "etc/cloud/cloud.cfg.d/50-renderers.cfg",
	Data: []byte("system_info: {network: {renderers: [sysconfig, eni, netplan, network-manager, networkd]}}\n"),
}
