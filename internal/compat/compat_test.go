package compat

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"netrender/diag"
	"netrender/internal/parse"
	"netrender/model"
	"netrender/render"
)

const (
	allTargets = "redhat suse keyfile networkd eni netplan"
	notNetplan = "redhat suse keyfile networkd eni"
)

func check(t testing.TB, input, on string) diag.List {
	t.Helper()
	mac, _ := model.ParseMAC("02:00:5e:00:00:01")
	parsed := parse.Parse("in", []byte(input), parse.Options{NICs: []model.NIC{{Name: "eth0", MAC: mac}}})
	if err := parsed.Diagnostics.Err(); err != nil {
		t.Fatalf("%v\n%s", err, input)
	}
	backend, dialect := render.Backend(on), render.Dialect(on)
	switch on {
	case "redhat", "suse":
		backend = render.Sysconfig
	case "keyfile":
		backend = render.NetworkManager
	}
	return Check("in", []byte(input), parsed.Config, backend, dialect)
}

// A cause is an input that cloud-init 26.2 gets wrong on some targets, and on
// no others.
type cause struct {
	want, on, input string
	// line is where the note points.
	line int
	// Replacing bad by good follows the advice for the first target.
	bad, good string
}

func TestCauses(t *testing.T) {
	for _, c := range causes() {
		t.Run(c.want, func(t *testing.T) {
			isIt := func(d diag.Diagnostic) bool { return strings.Contains(d.Message, c.want) }
			for on := range strings.FieldsSeq(allTargets) {
				notes := check(t, c.input, on)
				at := slices.IndexFunc(notes, isIt)
				if (at >= 0) != among(on, c.on) {
					t.Errorf("%s: the notes are %v; want this one on %s only", on, notes, c.on)
				} else if at >= 0 && (notes[at].Pos.Line != c.line || notes[at].Severity != diag.Note) {
					t.Errorf("%s: got %v, want a note on line %d", on, notes[at], c.line)
				}
			}
			if c.bad == "" {
				return
			}
			on := strings.Fields(c.on)[0]
			if notes := check(t, c.input, on); !slices.ContainsFunc(notes, func(d diag.Diagnostic) bool { return isIt(d) && d.Advice != "" }) {
				t.Errorf("%s: no advice in %v", on, notes)
			}
			if notes := check(t, strings.Replace(c.input, c.bad, c.good, 1), on); len(notes) > 0 {
				t.Errorf("%s: with %q there is still %v", on, c.good, notes)
			}
		})
	}
}

func TestOrdinaryInputsAreQuiet(t *testing.T) {
	for name, input := range map[string]string{
		"disabled":     "network: {config: disabled}",
		"cloud.cfg":    "#cloud-config\nnetwork:\n  version: 2\n  ethernets:\n    eth0: {dhcp4: yes, dhcp6: no}\n",
		"defaults":     nic2("dhcp4: true, optional: false, wakeonlan: false, dhcp4-overrides: {use-dns: true}"),
		"unused":       nic2(address2 + "dhcp4-overrides: {use-dns: false}"),
		"renamed":      nic2(address2 + "match: {macaddress: 52:54:00:12:34:60}, set-name: lan0, nameservers: {addresses: [192.0.2.53]}"),
		"bond":         bond2("mode: 802.3ad, mii-monitor-interval: 100, lacp-rate: slow"),
		"VLAN":         nic2("mtu: 9000") + "vlans:\n  eth0.7: {id: 7, link: eth0, mtu: 9000}\n",
		"machine DNS":  nic1(static1) + "- {type: nameserver, address: [192.0.2.53], search: [a.example]}\n",
		"repeated DNS": openStackDoc("", `"services": [{"type": "dns", "address": "192.0.2.53"}]`, `{"type": "dns", "address": "192.0.2.53"}`),
		"interfaces":   "auto eth0\nallow-hotplug eth0\niface eth0 inet static\n  address 192.0.2.2/24\n  dns-nameservers 192.0.2.53\n",
	} {
		for on := range strings.FieldsSeq(allTargets) {
			if notes := check(t, input, on); len(notes) > 0 {
				t.Errorf("%s on %s: %v", name, on, notes)
			}
		}
	}
}

func TestFailuresComeFirst(t *testing.T) {
	notes := check(t, nic2("dhcp4: true, critical: true")+"dummy-devices:\n  dm0: {}\n", "keyfile")
	if len(notes) != 2 || notes[0].Pos.Line != 4 || notes[1].Pos.Line != 3 {
		t.Errorf("got %v, want the failure on line 4 and then the loss on line 3", notes)
	}
}

func TestNoTextGivesNoNotes(t *testing.T) {
	cfg := parse.Parse("in", []byte(nic2("gateway4: 192.0.2.1")), parse.Options{}).Config
	if notes := Check("in", nil, cfg, render.Sysconfig, render.SUSE); len(notes) > 0 {
		t.Errorf("got %v", notes)
	}
}

func FuzzCheck(f *testing.F) {
	for _, c := range causes() {
		f.Add(c.input)
	}
	f.Fuzz(func(t *testing.T, input string) {
		parsed := parse.Parse("in", []byte(input), parse.Options{})
		if parsed.Diagnostics.HasErrors() {
			return
		}
		for _, backend := range render.Backends() {
			for _, d := range Check("in", []byte(input), parsed.Config, backend, render.SUSE) {
				if d.Pos.Line == 0 {
					t.Errorf("%s: no line in %v", backend, d)
				}
			}
		}
	})
}

const (
	address2 = "addresses: [192.0.2.2/24], "
	static1  = "{type: static, address: 192.0.2.2/24}"
)

// nic2 has eth0's keys on line 3.
func nic2(keys string) string { return "version: 2\nethernets:\n  eth0: {" + keys + "}\n" }

// route2 has the route on line 3.
func route2(keys string) string { return nic2(address2 + "routes: [{" + keys + "}]") }

// bond2 has the parameters on line 5, and bridge2 likewise.
func bond2(parameters string) string {
	return nic2("") + "bonds:\n  bond0: {interfaces: [eth0], parameters: {" + parameters + "}}\n"
}

func bridge2(parameters string) string {
	return nic2("") + "bridges:\n  br0: {interfaces: [eth0], parameters: {" + parameters + "}}\n"
}

// nic1 has eth0's subnets on line 3.
func nic1(subnets string) string {
	return "version: 1\nconfig:\n- {type: physical, name: eth0, subnets: [" + subnets + "]}\n"
}

// bond1 has the params on line 4.
func bond1(params string) string {
	return nic1("") + "- {type: bond, name: bond0, bond_interfaces: [eth0], params: {" + params + "}}\n"
}

// openStackDoc has a further link on line 2, eth0's network on line 3 and the
// services on line 4.
func openStackDoc(link, networkKeys, services string) string {
	comma := func(text string) string { return strings.TrimSuffix(", "+text, ", ") }
	return fmt.Sprintf(`{"links": [{"id": "a", "type": "phy", "ethernet_mac_address": "02:00:5e:00:00:01"}
%s], "networks": [
{"link": "a", "type": "ipv4", "ip_address": "192.0.2.2/24"%s}],
"services": [%s]}`, comma(link), comma(networkKeys), services)
}
