package scenario_test

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"netrender"
	"netrender/internal/lab/scenario"
)

func TestBuiltin(t *testing.T) {
	all, err := scenario.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	if !slices.ContainsFunc(all, func(s *scenario.Scenario) bool { return s.Name == "stack" }) {
		t.Error("CI's scenario is missing")
	}
	for _, s := range all {
		if _, problems := netrender.Parse(s.InputName, s.Input, netrender.ParseOptions{}); problems.HasErrors() {
			t.Errorf("%s: %v", s.Name, problems.Err())
		}
	}
}

const valid = `-- network-config --
version: 2
-- lab.yaml --
nics: [{mac: "52:54:00:00:00:01"}]
upstream: [{nics: [0], addresses: [192.0.2.1/24]}]
-- expect --
link eth0
`

func TestRefusals(t *testing.T) {
	if _, err := scenario.Parse("valid", []byte(valid)); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ old, new, want string }{
		{"-- expect --", "-- expected --", `the part "expected" is unknown`},
		{"-- expect --", "-- interfaces --\nx\n-- expect --", "one too many"},
		{"-- network-config --\n", "", "a scenario has the parts"},
		{"upstream:", "upstraem:", "lab.yaml: yaml: unmarshal errors:\n  line 2: field upstraem not found"},
		{"nics: [0]", "nics: [1]", "numbered 0 to 0"},
		{"192.0.2.1/24", "192.0.2.1", "no '/'"},
		{"192.0.2.1/24", `""`, "is empty"},
		{"addresses:", "vlan: 5000, addresses:", "not a VLAN tag"},
		{"addresses:", "dhcp4: {lease: 10.0.0.1}, addresses:", "needs a lease in one of the router's IPv4 prefixes"},
		{"addresses:", "dhcp4: {lease: 192.0.2.9, domain: a'b}, addresses:", "not a domain"},
		{"addresses:", "ra: {mode: slaac}, addresses:", "an address in a /64"},
		{"addresses:", "ra: {mode: managed}, addresses:", `the mode "managed"`},
		{"52:54:00:00:00:01", "52:54:00:00:00:01,x=y", "cannot have the MAC"},
		{`01"}`, `01", name: eth3}`, "the kernel calls it eth0"},
		{"link eth0", "link eth0 | limit wicked mtu", `no back end "wicked"`},
		{"link eth0", "lnk eth0", "expect: line 1"},
	} {
		text := strings.Replace(valid, c.old, c.new, 1)
		_, err := scenario.Load(fstest.MapFS{"x.txtar": {Data: []byte(text)}})
		if err == nil || !strings.HasPrefix(err.Error(), "x.txtar: ") || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %q: got %v, want %q", c.new, err, c.want)
		}
	}
}
