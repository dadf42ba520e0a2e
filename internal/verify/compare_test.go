package verify

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"netrender/diag"
	"netrender/internal/kernel"
	"netrender/internal/parse"
	"netrender/internal/plan"
	"netrender/model"
)

const everything = `version: 2
ethernets:
  wan:
    match: {macaddress: "52:54:00:00:00:01"}
    set-name: wan0
    mtu: 1400
    ipv6-mtu: 1300
    addresses: [192.0.2.10/24, "2001:db8::10/64"]
    accept-ra: false
    routes:
      - {to: default, via: 192.0.2.1, metric: 50}
      - {to: "2001:db8:9::/48", via: "fe80::1", table: 7}
      - {to: 10.66.0.0/16, type: blackhole}
    routing-policy: [{from: 192.0.2.0/24, table: 7, priority: 70}]
    nameservers: {addresses: [192.0.2.53], search: [Example.COM]}
  a: {match: {macaddress: "52:54:00:00:00:02"}}
  b: {match: {macaddress: "52:54:00:00:00:03"}}
bonds:
  bond0:
    interfaces: [a, b]
    macaddress: "02:00:00:00:00:99"
    parameters: {mode: active-backup, mii-monitor-interval: 100, up-delay: 250, primary: b}
vlans:
  v5: {id: 5, link: bond0}
bridges:
  br0:
    interfaces: [v5]
    parameters: {stp: true, hello-time: 3, path-cost: {v5: 50}}
    dhcp4: true
    dhcp4-overrides: {route-metric: 200}
    dhcp6: true
`

var (
	prefix = netip.MustParsePrefix
	addr   = netip.MustParseAddr
)

func mac(text string) model.MAC {
	parsed, _ := model.ParseMAC(text)
	return parsed
}

func route(to, via string, table, metric uint32) kernel.Route {
	return kernel.Route{To: prefix(to), Via: addr(via), Table: table, Metric: metric, Type: model.RouteUnicast, Origin: kernel.OriginStatic}
}

// A fake is a machine that has all of everything, for a test to spoil.
type fake struct {
	wan, a, b, bond, vlan, bridge *kernel.Link
	more                          []*kernel.Link
	rules                         []kernel.Rule
	rejects                       []kernel.Route
	Snapshot
}

func newFake() *fake {
	link := func(index int, name string, kind model.Kind, master int) *kernel.Link {
		return &kernel.Link{Index: index, Name: name, Kind: kind, MasterIndex: master, MTU: 1500, Up: true, Carrier: true, MAC: mac("02:00:00:00:00:99")}
	}
	f := &fake{
		wan: link(2, "wan0", model.KindEthernet, 0), a: link(3, "ens4", model.KindEthernet, 5), b: link(4, "ens5", model.KindEthernet, 5),
		bond: link(5, "bond0", model.KindBond, 0), vlan: link(6, "v5", model.KindVLAN, 7), bridge: link(7, "br0", model.KindBridge, 0),
		rules:   []kernel.Rule{{Family: plan.IPv4, From: prefix("192.0.2.0/24"), Table: 7, Priority: 70}},
		rejects: []kernel.Route{{To: prefix("10.66.0.0/16"), Table: plan.MainTable, Type: model.RouteBlackhole}},
	}
	f.wan.MAC, f.wan.MTU, f.wan.IPv6MTU = mac("52:54:00:00:00:01"), 1400, 1300
	f.wan.Addresses = []kernel.Address{{Prefix: prefix("192.0.2.10/24")}, {Prefix: prefix("2001:db8::10/64")}}
	f.wan.Routes = []kernel.Route{route("0.0.0.0/0", "192.0.2.1", plan.MainTable, 50), route("2001:db8:9::/48", "fe80::1", 7, 1024)}
	f.a.PermanentMAC, f.b.PermanentMAC = mac("52:54:00:00:00:02"), mac("52:54:00:00:00:03")
	f.bond.Options = map[string]string{"mode": "active-backup", "miimon": "100", "updelay": "200", "primary": "4"}
	f.vlan.ParentIndex, f.vlan.Options, f.vlan.PortOptions = 5, map[string]string{"id": "5"}, map[string]string{"cost": "50"}
	f.bridge.Options = map[string]string{"stp_state": "1", "hello_time": "299"}
	f.bridge.Addresses = []kernel.Address{{Prefix: prefix("10.0.0.7/24"), Lifetime: time.Hour}, {Prefix: prefix("2001:db8:5::7/128"), Lifetime: time.Hour}}
	f.bridge.Routes = []kernel.Route{route("0.0.0.0/0", "10.0.0.1", plan.MainTable, 200)}
	f.bridge.Routes[0].Origin = kernel.OriginDHCP
	f.Resolver = Resolver{resolvedName, []OnLink[netip.Addr]{{2, addr("192.0.2.53")}}, []OnLink[string]{{2, "example.com"}}}
	return f
}

func (f *fake) snapshot() *Snapshot {
	f.State = kernel.NewState(append([]*kernel.Link{f.wan, f.a, f.b, f.bond, f.vlan, f.bridge}, f.more...)...)
	f.Rules, f.Rejects = f.rules, f.rejects
	return &f.Snapshot
}

func planOf(t *testing.T, text string) *plan.Plan {
	t.Helper()
	result := parse.Parse("in.yaml", []byte(text), parse.Options{})
	if err := result.Diagnostics.Err(); err != nil {
		t.Fatal(err)
	}
	return plan.New(result.Config, nil)
}

// expect compares the mismatches, each as "LINE TEXT".
func expect(t *testing.T, report *Report, want string) {
	t.Helper()
	var got []string
	for _, m := range report.Mismatches {
		got = append(got, fmt.Sprint(m.Pos.Line, " ", m))
	}
	if diff := cmp.Diff(want, strings.Join(got, "\n")); diff != "" {
		t.Errorf("mismatches (-want +got):\n%s", diff)
	}
}

func TestEachFaultIsReportedAtItsLine(t *testing.T) {
	for name, c := range map[string]struct {
		spoil func(*fake)
		want  string
	}{
		"none":       {func(*fake) {}, ""},
		"name":       {func(f *fake) { f.wan.Name = "ens3" }, "5 wan (ens3): set-name: wanted wan0, found ens3"},
		"down":       {func(f *fake) { f.wan.Up = false }, "3 wan (wan0): state: wanted up, found down"},
		"no carrier": {func(f *fake) { f.wan.Carrier = false }, "3 wan (wan0): state: wanted up, found no carrier"},
		"absent NIC": {
			func(f *fake) { f.wan.MAC = mac("52:54:00:00:00:09") },
			"3 wan: link: wanted a NIC with the MAC 52:54:00:00:00:01, found wan0 (52:54:00:00:00:09), ens4 (52:54:00:00:00:02), ens5 (52:54:00:00:00:03)",
		},
		"both MTUs": {
			func(f *fake) { f.wan.MTU, f.wan.IPv6MTU = 1500, 1500 },
			"6 wan (wan0): mtu: wanted 1400, found 1500\n7 wan (wan0): ipv6-mtu: wanted 1300, found 1500",
		},
		"prefix length": {func(f *fake) { f.wan.Addresses[0].Prefix = prefix("192.0.2.10/32") }, "8 wan (wan0): addresses: wanted 192.0.2.10/24, found 192.0.2.10/32"},
		"tentative":     {func(f *fake) { f.wan.Addresses[1].Tentative = true }, "8 wan (wan0): addresses: wanted 2001:db8::10/64, found it still tentative"},
		"duplicate": {
			func(f *fake) { f.wan.Addresses[1].Duplicate = true },
			"8 wan (wan0): addresses: wanted 2001:db8::10/64, found that another host on the link has it",
		},
		"advertisement": {
			func(f *fake) {
				f.wan.Routes = append(f.wan.Routes, route("::/0", "fe80::1", plan.MainTable, 0))
				f.wan.Routes[2].Origin = kernel.OriginRA
			},
			"9 wan (wan0): accept-ra: wanted no route from a router advertisement, found default via fe80::1",
		},
		"metric":  {func(f *fake) { f.wan.Routes[0].Metric = 100 }, "11 wan (wan0): routes: wanted default via 192.0.2.1 metric 50, found default via 192.0.2.1 metric 100"},
		"penalty": {func(f *fake) { f.wan.Routes[0].Metric = 20050 }, ""},
		"table": {
			func(f *fake) { f.wan.Routes[1].Table = plan.MainTable },
			"12 wan (wan0): routes: wanted 2001:db8:9::/48 via fe80::1 table 7, found 2001:db8:9::/48 via fe80::1 metric 1024",
		},
		"route type": {func(f *fake) { f.rejects[0].Type = model.RouteProhibit }, "13 wan (wan0): routes: wanted blackhole 10.66.0.0/16, found prohibit 10.66.0.0/16"},
		"rule": {
			func(f *fake) { f.rules[0].Mark = 1 },
			"14 wan (wan0): routing-policy: wanted priority 70 from 192.0.2.0/24 table 7, found priority 70 from 192.0.2.0/24 fwmark 1 table 7",
		},
		"DNS on another link": {
			func(f *fake) { f.Resolver.Servers[0].Index = 7 },
			"15 wan (wan0): nameservers.addresses: wanted 192.0.2.53, found none in systemd-resolved",
		},
		"domain only routed": {
			func(f *fake) { f.Resolver.Domains[0].Value = "~example.com" },
			"15 wan (wan0): nameservers.search: wanted Example.COM, found ~example.com in systemd-resolved",
		},
		"port":           {func(f *fake) { f.a.MasterIndex = 0 }, "20 a (ens4): master: wanted bond0, found none"},
		"unplugged port": {func(f *fake) { f.b.MasterIndex, f.b.Carrier, f.bond.Options["primary"] = 0, false, "" }, ""},
		"bond MAC":       {func(f *fake) { f.bond.MAC = mac("02:00:00:00:00:01") }, "21 bond0: macaddress: wanted 02:00:00:00:00:99, found 02:00:00:00:00:01"},
		"bond options": {
			func(f *fake) {
				f.bond.Options["mode"], f.bond.Options["updelay"], f.bond.Options["primary"] = "balance-rr", "0", "3"
			},
			"22 bond0: bond.mode: wanted active-backup, found balance-rr\n22 bond0: bond.updelay: wanted 250, found 0\n22 bond0: bond.primary: wanted b, found ens4",
		},
		"VLAN": {
			func(f *fake) { f.vlan.Options["id"], f.vlan.ParentIndex = "6", 2 },
			"24 v5: vlan.id: wanted 5, found 6\n24 v5: vlan.link: wanted bond0, found wan0",
		},
		"kind":          {func(f *fake) { f.vlan.Kind = "dummy" }, "24 v5: link: wanted the kind vlan, found dummy"},
		"stray port":    {func(f *fake) { f.wan.MasterIndex = 7 }, "26 wan (wan0): master: wanted none, found br0"},
		"guest's port":  {func(f *fake) { f.more = []*kernel.Link{{Index: 9, Name: "vnet0", Kind: "tun", MasterIndex: 7}} }, ""},
		"STP":           {func(f *fake) { f.bridge.Options["stp_state"] = "0" }, "28 br0: bridge.stp: wanted true, found false"},
		"hello time":    {func(f *fake) { f.bridge.Options["hello_time"] = "200" }, "28 br0: bridge.hello-time: wanted 3s, found 2s"},
		"root's timers": {func(f *fake) { f.bridge.Options["hello_time"], f.bridge.Options["root_port"] = "200", "1" }, ""},
		"path cost":     {func(f *fake) { f.vlan.PortOptions["cost"] = "100" }, "28 v5: bridge.path-cost: wanted 50, found 100"},
		"address by hand": {
			func(f *fake) { f.bridge.Addresses[0].Lifetime, f.bridge.Routes = 0, nil },
			"29 br0: dhcp4: wanted an address from DHCP, found 10.0.0.7/24",
		},
		"endless lease": {func(f *fake) { f.bridge.Addresses[0].Lifetime = 0 }, ""},
		"udhcpc": {
			func(f *fake) {
				f.bridge.Addresses[0].Lifetime, f.bridge.Routes, f.DHCPClients = 0, nil, map[string]bool{"br0": true}
			}, "",
		},
		"link-local fallback": {
			func(f *fake) { f.bridge.Addresses[0].Prefix = prefix("169.254.3.3/16") },
			"29 br0: dhcp4: wanted an address from DHCP, found 169.254.3.3/16",
		},
		"lease metric": {func(f *fake) { f.bridge.Routes[0].Metric = 100 }, "30 br0: dhcp4-overrides.route-metric: wanted 200, found default via 10.0.0.1 metric 100"},
		"IPv6 by hand": {
			func(f *fake) { f.bridge.Addresses[1] = kernel.Address{Prefix: prefix("2001:db8:5::7/64")} },
			"31 br0: dhcp6: wanted an address from DHCPv6 or SLAAC, found 2001:db8:5::7/64",
		},
		"endless prefix": {func(f *fake) { f.bridge.Addresses[1] = kernel.Address{Prefix: prefix("2001:db8:5::7/64"), SLAAC: true} }, ""},
		"endless prefix, unmarked": {
			func(f *fake) {
				f.bridge.Addresses[1] = kernel.Address{Prefix: prefix("2001:db8:5::7/64")}
				f.bridge.Routes = append(f.bridge.Routes, kernel.Route{To: prefix("2001:db8:5::/64"), Origin: kernel.OriginRA})
			}, "",
		},
		"no IPv6": {
			func(f *fake) { f.bridge.Addresses[1].Prefix = prefix("fe80::7/64") },
			"31 br0: dhcp6: wanted an address from DHCPv6 or SLAAC, found none",
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFake()
			c.spoil(f)
			expect(t, Compare(planOf(t, everything), f.snapshot(), Options{}), c.want)
		})
	}
}

func TestWhatTheInputAllows(t *testing.T) {
	v1 := func(kind string) string {
		return "{version: 1, config: [{type: physical, name: br0, subnets: [{type: " + kind + "}]}]}"
	}
	for input, want := range map[string]string{
		"{version: 2, ethernets: {gone: {optional: true, dhcp4: true}}}":             "",
		"{version: 2, ethernets: {wan0: {activation-mode: manual, mtu: 9000}}}":      "",
		"{version: 2, ethernets: {wan0: {activation-mode: 'off'}}}":                  "1 wan0: state: wanted down, found up",
		"{version: 2, ethernets: {br0: {dhcp4: false}}}":                             "1 br0: dhcp4: wanted no address from DHCP, found 10.0.0.7/24",
		"{version: 2, ethernets: {all: {match: {name: 'ens[!9]'}, mtu: 1280}}}":      "1 all (ens4): mtu: wanted 1280, found 1500\n1 all (ens5): mtu: wanted 1280, found 1500",
		"{version: 2, ethernets: {x: {match: {name: ens3}, set-name: wan0}}}":        "",
		"{version: 2, ethernets: {x: {match: {name: ens4}, set-name: wan0}}}":        "1 x (ens4): set-name: wanted wan0, found ens4",
		"{version: 2, bridges: {br9: {}}}":                                           "1 br9: link: wanted a bridge named br9, found none",
		"{version: 1, config: [{type: nameserver, address: [192.0.2.53, 9.9.9.9]}]}": "1 nameservers.addresses: wanted 9.9.9.9, found 192.0.2.53 in systemd-resolved",
		v1("ipv6_dhcpv6-stateful"):                                                   "",
		v1("ipv6_slaac"):                                                             "1 br0: dhcp6: wanted an address from SLAAC, found 2001:db8:5::7/128",
	} {
		t.Run(input, func(t *testing.T) { expect(t, Compare(planOf(t, input), newFake().snapshot(), Options{}), want) })
	}
}

func TestLostSettingsAreNotExpected(t *testing.T) {
	f, p := newFake(), planOf(t, everything)
	f.wan.MTU, f.wan.IPv6MTU, f.wan.Routes[0].Metric, f.bridge.Name, f.vlan.MasterIndex = 1500, 1500, 100, "other", 0
	wan := p.Link("wan")
	lost := diag.List{
		{Setting: "ipv6-mtu", Pos: wan.IPv6MTU.Pos}, {Setting: "routes.metric", Pos: wan.Link.Routes[0].Metric.Pos},
		{Setting: "link", Pos: p.Link("br0").Pos}, diag.Warnf(wan.MTU.Pos, "a warning that loses nothing"),
	}
	expect(t, Compare(p, f.snapshot(), Options{Lost: lost}), "6 wan (wan0): mtu: wanted 1400, found 1500")
}

func TestAPortMustGetItsCarrierBack(t *testing.T) {
	f := newFake()
	f.a.MasterIndex, f.a.Carrier = 0, false
	report := Compare(planOf(t, everything), f.snapshot(), Options{Before: newFake().snapshot().State})
	expect(t, report, "20 a (ens4): master: wanted bond0, found none")
}

func TestNetworkManager(t *testing.T) {
	f, p := newFake(), planOf(t, "{version: 2, ethernets: {wan0: {dhcp4: true}, br0: {dhcp4: true}}}")
	f.Devices = map[string]Device{
		"wan0": {Name: "wan0", State: stateText(30), Reason: reasonText(5)},
		"br0":  {Name: "br0", State: stateText(100), Profile: "Wired connection 1"},
	}
	report := Compare(p, f.snapshot(), Options{Profiles: map[string]bool{"/etc/ours": true}})
	expect(t, report, `1 wan0: profile: wanted the generated profile to be active, found disconnected: no address came from DHCP or from a router
1 wan0: dhcp4: wanted an address from DHCP, found 192.0.2.10/24
1 br0: profile: wanted the generated profile to be active, found connected, with the profile "Wired connection 1", which has no file`)
	if advice := report.Mismatches[1].Advice; !strings.Contains(advice, "no address came from DHCP") {
		t.Errorf("the advice is %q", advice)
	}
}
