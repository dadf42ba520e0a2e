//go:build lab

package lab_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"netrender/diag"
	"netrender/internal/lab"
	"netrender/internal/lab/guest"
	"netrender/internal/lab/labtest"
	"netrender/internal/lab/upstream"
)

var (
	firstSeed = flag.Uint64("first-seed", 1, "the seed of the first generated config")
	seeds     = flag.Uint64("seeds", 4, "how many configs to generate")
)

// Scenarios show one thing each. These configs find the settings that work
// alone and not together.
func TestGeneratedConfigs(t *testing.T) {
	l := open(t)
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		input := generate(seed, false)
		for _, backend := range append(guest.Backends(), guest.Alpine) {
			t.Run(fmt.Sprint(seed, "/", backend), func(t *testing.T) {
				t.Parallel()
				outcomes, err := l.Try(t.Context(), candidate(t, input, []guest.Backend{backend}))
				if err != nil {
					t.Fatal(err)
				}
				if o := outcomes[0]; !o.OK && !allWarnedOf(o) {
					t.Errorf("%s\nfrom:\n%s\nwith the log:\n%s", o.Report, input, o.Log)
				}
			})
		}
	}
}

// allWarnedOf reports whether each mismatch is on a line that render said is
// lost. One warning covers all DNS that a DHCP client will replace.
func allWarnedOf(o lab.Outcome) bool {
	excused := false
	for line := range strings.Lines(o.Report) {
		if !strings.Contains(line, ": error: ") {
			continue
		}
		excused = slices.ContainsFunc(o.Diagnostics, func(d diag.Diagnostic) bool {
			isDNS := strings.Contains(d.Message, "will replace the DNS") && strings.Contains(line, ": nameservers.")
			return isDNS || (d.Setting != "" && strings.HasPrefix(line, fmt.Sprintf("net.yaml:%d:", d.Pos.Line)))
		})
		if !excused {
			break
		}
	}
	return excused
}

// showState prints what does not depend on the order in which links came up.
const showState = `{
	ip -o link show up | sed -E 's/^[0-9]+: ([^:]*):.* (mtu [0-9]+) qdisc [a-z_]+( master [^ ]+)?.*/\1 \2\3/'
	ip -o address show scope global | awk '{print $2, $4}'
	for family in -4 -6; do
		ip -o $family route show table all | grep -v 'proto kernel' | sed -E 's/ (metric|proto) [^ ]+//g' | tr '\\' '\n' |
			awk '$1 != "nexthop" {to = $0} {print to, $0}'
		ip $family rule | cut -f2
	done
	grep . /proc/sys/net/ipv6/conf/*/accept_ra /proc/sys/net/ipv6/conf/*/mtu | grep -v 'nic7\|lan7\|eth6'
} | sort -u`

// What one config leaves behind shows as a difference from a machine that never had it.
func TestApplyOfGeneratedConfigs(t *testing.T) {
	opts := labtest.Options{Files: []guest.File{labtest.Netrender(t)}}
	for n := range 7 {
		opts.NICs = append(opts.NICs, guest.NIC{MAC: fmt.Sprintf("52:54:00:aa:00:%02x", n+1)})
		opts.Upstream = append(opts.Upstream, upstream.Segment{NICs: []int{n}})
	}
	stateAfter := func(t *testing.T, backend guest.Backend, first, last uint64) string {
		opts := opts
		opts.Backend = backend
		g := labtest.Start(t, opts)
		g.Must("systemctl start dbus.service")
		for seed := first; seed <= last; seed++ {
			input := generate(seed, true)
			g.Write("/root/net.yaml", string(input))
			if result := g.Try("netrender apply /root/net.yaml --wait 3m"); result.Status != 0 {
				log, _ := g.BackendLog(t.Context())
				t.Fatalf("seed %d: %v\nfrom:\n%s\nwith the log:\n%s", seed, result.Err(), input, log[max(0, len(log)-20_000):])
			}
		}
		return g.Must(showState)
	}
	for _, backend := range guest.Backends() {
		t.Run(string(backend), func(t *testing.T) {
			t.Parallel()
			last := *firstSeed + *seeds - 1
			if diff := cmp.Diff(stateAfter(t, backend, last, last), stateAfter(t, backend, *firstSeed, last)); diff != "" {
				t.Errorf("(-applied alone +applied last):\n%s", diff)
			}
		})
	}
}
