package surround_test

import (
	"fmt"
	"strings"
	"testing"

	"netrender"
	"netrender/internal/lab/scenario"
	"netrender/internal/lab/surround"
	"netrender/internal/lab/upstream"
)

func describe(t *testing.T, input string) string {
	t.Helper()
	cfg, problems := netrender.Parse("in", []byte(input), netrender.ParseOptions{})
	if err := problems.Err(); err != nil {
		t.Fatal(err)
	}
	world, err := surround.Config(cfg, nil)
	if err == nil {
		_, err = upstream.Script(world.Upstream...)
	}
	if err != nil {
		return "error: " + err.Error()
	}
	lines := []string{fmt.Sprint(world.NICs)}
	for _, s := range world.Upstream {
		line := fmt.Sprint(s.NICs, " vlan ", s.VLAN, " ", s.Addresses)
		if s.LACP {
			line += " lacp"
		}
		if s.DHCP4 != nil {
			line += " dhcp4 " + s.DHCP4.Lease.String()
		}
		if s.RA != nil {
			line += " " + string(s.RA.Mode)
		}
		lines = append(lines, line)
	}
	for _, note := range world.Notes {
		lines = append(lines, note.Message)
	}
	return strings.Join(lines, "\n")
}

func TestConfig(t *testing.T) {
	for _, c := range []struct{ name, input, want string }{
		{
			"the kernel's names come by position",
			`ethernets: {ens3: {}, eth2: {}, a: {match: {macaddress: "52:54:00:00:00:01"}, set-name: eth0}, b: {match: {name: "en[px]*"}}}`,
			"[{02:6c:61:62:00:00 enp0} {02:6c:61:62:00:01 ens3} {02:6c:61:62:00:02 } {52:54:00:00:00:01 enp9s3}]\n" +
				"[0] vlan 0 []\n[1] vlan 0 []\n[3] vlan 0 []\n[2] vlan 0 []",
		},
		{
			"a stack is served through its bond and tag",
			`ethernets: {eth0: {}, eth1: {}},
			bonds: {bond0: {interfaces: [eth0, eth1], parameters: {mode: 802.3ad}}},
			vlans: {v: {id: 7, link: bond0}},
			bridges: {br0: {interfaces: [v], addresses: [192.0.2.10/24], gateway4: 192.0.2.1, dhcp6: true}}`,
			"[{02:6c:61:62:00:00 } {02:6c:61:62:00:01 }]\n[0 1] vlan 0 [] lacp\n[0 1] vlan 7 [2001:2:0:1::1/64 192.0.2.1/24] lacp stateful",
		},
		{
			"the lease is beside a next hop that needs it",
			`ethernets: {eth0: {dhcp4: true, routes: [{to: 10.0.0.0/8, via: 172.16.5.254}]}}`,
			"[{02:6c:61:62:00:00 }]\n[0] vlan 0 [172.16.5.254/24] dhcp4 172.16.5.100",
		},
		{
			"what cannot be served is noted",
			`bridges: {br0: {interfaces: [], dhcp4: true}}`,
			"[]\nbr0: the lab cannot put a DHCP server or router on this link",
		},
		{"another driver", `ethernets: {a: {match: {driver: ixgbe}}}`, "error: in:1:46: a: the lab's guest has no NIC with the driver ixgbe"},
		{"too many NICs", `ethernets: {eth12: {}}`, "error: eth12: the lab's guest has room for NICs up to eth9"},
	} {
		if got := describe(t, "{version: 2, "+strings.ReplaceAll(c.input, "\t", " ")+"}"); got != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestEveryScenarioCanBeTried(t *testing.T) {
	all, err := scenario.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range all {
		if got := describe(t, string(s.Input)); strings.HasPrefix(got, "error") {
			t.Errorf("%s: %s", s.Name, got)
		}
	}
}
