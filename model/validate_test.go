package model

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"netrender/diag"
)

func nic(name string) *Link { return &Link{ID: name, Name: Some(name), Kind: KindEthernet} }

func bondOf(name string, ports ...string) *Link {
	return &Link{ID: name, Name: Some(name), Kind: KindBond, Bond: &Bond{}, Ports: Items(ports...)}
}

func bridgeOf(name string, ports ...string) *Link {
	return &Link{ID: name, Name: Some(name), Kind: KindBridge, Bridge: &Bridge{}, Ports: Items(ports...)}
}

func vlanOn(name, parent string, tag uint16) *Link {
	return &Link{ID: name, Name: Some(name), Kind: KindVLAN, VLAN: &VLAN{Item[uint16]{Value: tag}, Item[string]{Value: parent}}}
}

func with(l *Link, change func(*Link)) *Link {
	change(l)
	return l
}

func ids(c *Config) []string {
	var all []string
	for _, l := range c.Links {
		all = append(all, l.ID)
	}
	return all
}

func TestValidateRejects(t *testing.T) {
	prefix, addr := netip.MustParsePrefix, netip.MustParseAddr
	eth0 := func(change func(*Link)) []*Link { return []*Link{with(nic("eth0"), change)} }
	tests := []struct {
		name    string
		links   []*Link
		message string
		usable  []string
	}{
		{"defined twice", []*Link{nic("eth0"), nic("eth0")}, `"eth0" is defined twice`, []string{"eth0"}},
		{"named twice", []*Link{nic("eth0"), with(nic("eth0"), func(l *Link) { l.ID = "b" })}, `both named "eth0"`, []string{"eth0"}},
		{"long name", []*Link{nic("enp175s0f1np1.210")}, "Linux allows 15 characters, and it has 17", nil},
		{"name that leaves the folder", []*Link{nic("../x")}, `may not contain '/'`, nil},
		{"name that runs a command", []*Link{nic("a$(id)")}, `may not contain '$'`, nil},
		{"ID that leaves the folder", eth0(func(l *Link) { l.ID = "../x" }), "cannot be part of a file name", nil},
		{"no name and no match", eth0(func(l *Link) { l.Name = Opt[string]{} }), "neither a name nor a match", nil},
		{"bond without options", eth0(func(l *Link) { l.Kind = KindBond }), "options of its own kind", nil},
		{"bad driver", eth0(func(l *Link) { l.Match.Drivers = Items("a b") }), `may not contain ' '`, nil},
		{"undefined port", []*Link{bondOf("bond0", "eth9")}, `port "eth9" of "bond0" is not defined`, []string{"bond0"}},
		{"two masters", []*Link{nic("eth0"), bondOf("a", "eth0"), bridgeOf("b", "eth0")}, `port of both "a" and "b"`, []string{"eth0", "a", "b"}},
		{"bridge in a bridge", []*Link{bridgeOf("a"), bridgeOf("b", "a")}, "cannot be a port of bridge", []string{"a", "b"}},
		{"cycle", []*Link{bondOf("bond0", "v"), vlanOn("v", "bond0", 5)}, "cycle: bond0 is on v is on bond0", []string{"bond0"}},
		{"VLAN on itself", []*Link{vlanOn("v", "v", 5)}, "cycle: v is on v", nil},
		{"VLAN stranded by a bad parent", []*Link{nic("a/b"), vlanOn("v", "a/b", 5), nic("eth1")}, `may not contain '/'`, []string{"eth1"}},
		{"VLAN ID", []*Link{nic("eth0"), vlanOn("v", "eth0", 4095)}, "use 0 to 4094", []string{"eth0"}},
		{"one tag twice", []*Link{nic("eth0"), vlanOn("a", "eth0", 5), vlanOn("b", "eth0", 5)}, "both VLAN 5", []string{"eth0", "a"}},
		{"MTU", eth0(func(l *Link) { l.MTU = Some[uint32](67) }), "MTU 67 is out of range", []string{"eth0"}},
		{"enumeration", eth0(func(l *Link) { l.Start = Some[Start]("soon") }), `"soon" is not a way to start`, []string{"eth0"}},
		{"multicast address", eth0(func(l *Link) { l.Addresses = []Address{{Prefix: prefix("224.0.0.1/24")}} }), "not an address that a link can have", []string{"eth0"}},
		{"route family", eth0(func(l *Link) { l.Routes = []Route{{To: prefix("0.0.0.0/0"), Via: Some(addr("2001:db8::1"))}} }), "family mismatch", []string{"eth0"}},
		{"route host bits", eth0(func(l *Link) { l.Routes = []Route{{To: prefix("192.0.2.1/24")}} }), "host bits", []string{"eth0"}},
		{"empty rule", eth0(func(l *Link) { l.Rules = []Rule{{}} }), `needs "from" or "to"`, []string{"eth0"}},
		{"domain with a newline", eth0(func(l *Link) { l.DNS.Search = Items("a\nnameserver 1.1.1.1") }), `may not contain '\n'`, []string{"eth0"}},
		{"zone with a command", eth0(func(l *Link) { l.DNS.Servers = Items(addr("fe80::1%$(id)")) }), "cannot be a DNS server", []string{"eth0"}},
		{"primary", []*Link{nic("eth0"), with(bondOf("b"), func(l *Link) { l.Bond.Primary = Some("eth0") })}, "is not a port of b", []string{"eth0", "b"}},
		{"miimon", []*Link{with(bondOf("b"), func(l *Link) { l.Bond.MIIMon = Some(time.Microsecond) })}, "not a multiple of 1ms", []string{"b"}},
		{"hello time", []*Link{with(bridgeOf("b"), func(l *Link) { l.Bridge.HelloTime = Some(time.Minute) })}, "use 1s to 10s", []string{"b"}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			cfg := &Config{Links: tt.links}
			problems := cfg.Validate()
			if len(problems) != 1 || problems[0].Severity != diag.Error || !strings.Contains(problems[0].Message, tt.message) {
				t.Errorf("want one error with %q, got %v", tt.message, problems)
			}
			rest := cfg.Usable()
			if diff := cmp.Diff(tt.usable, ids(rest)); diff != "" || rest.Validate().HasErrors() {
				t.Errorf("usable links (-want +got):\n%s\nwith %v", diff, rest.Validate())
			}
			if !slices.Equal(problems, cfg.Validate()) {
				t.Error("Validate or Usable changed the config")
			}
		})
	}
}

func TestUsableKeepsTheGoodElements(t *testing.T) {
	cfg := &Config{DNS: DNS{Search: Items("a.example", "$(id)", "~b.example")}}
	if diff := cmp.Diff([]string{"a.example", "~b.example"}, Values(cfg.Usable().DNS.Search)); diff != "" {
		t.Error(diff)
	}
}

func TestValidateWarnsOfTwoLinksOnOneNIC(t *testing.T) {
	mac := Some(MACFromSlice([]byte{2, 0, 0, 0, 0, 1}))
	a, b := nic("a"), nic("b")
	a.Match.MAC, b.Match.MAC = mac, mac
	cfg := &Config{Links: []*Link{a, b}}
	if problems := cfg.Validate(); problems.Count(diag.Warning) != 1 || problems.HasErrors() {
		t.Errorf("want one warning, got %v", problems)
	}
	b.Match.Drivers = Items("hv_netvsc")
	if problems := cfg.Validate(); len(problems) != 0 {
		t.Errorf("a driver tells them apart, but got %v", problems)
	}
}

func TestLinkLimit(t *testing.T) {
	var cfg Config
	for i := range MaxLinks + 1 {
		cfg.Links = append(cfg.Links, nic("e"+strconv.Itoa(i)))
	}
	if err := cfg.Validate().Err(); err == nil || !strings.Contains(err.Error(), "the limit is 16384") {
		t.Errorf("got %v", err)
	}
}

func TestParseMAC(t *testing.T) {
	for _, text := range []string{"02:00:5e:10:00:0a", "02-00-5E-10-00-0A", "0200.5e10.000a", "02005E10000A"} {
		if mac, err := ParseMAC(text); err != nil || mac.String() != "02:00:5e:10:00:0a" {
			t.Errorf("ParseMAC(%q) = %v, %v", text, mac, err)
		}
	}
	for _, text := range []string{"", "02:00:5e:10:00", "02:00:5e:10:00:0g", "02:00:5e:10:00:0a:00:01"} {
		if mac, err := ParseMAC(text); err == nil {
			t.Errorf("ParseMAC(%q) = %v, want an error", text, mac)
		}
	}
}

func TestValidateWarnsOfNextHopsThatLinuxRefuses(t *testing.T) {
	for _, c := range []struct {
		address, to, via string
		warnings         int
	}{
		{"192.0.2.10/26", "0.0.0.0/0", "192.0.2.63", 1},
		{"192.0.2.10/24", "0.0.0.0/0", "192.0.2.63", 0},
		{"192.0.2.10/31", "0.0.0.0/0", "192.0.2.11", 0},
		{"2001:db8::1/64", "::/0", "2001:db8::1", 1},
		{"2001:db8::2/64", "::/0", "2001:db8::1", 0},
	} {
		l := nic("eth0")
		l.Addresses = []Address{{Prefix: netip.MustParsePrefix(c.address)}}
		l.Routes = []Route{{To: netip.MustParsePrefix(c.to), Via: Some(netip.MustParseAddr(c.via))}}
		if problems := (&Config{Links: []*Link{l}}).Validate(); len(problems) != c.warnings || problems.HasErrors() {
			t.Errorf("%+v: got %v", c, problems)
		}
	}
}
