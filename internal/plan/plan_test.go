package plan

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"netrender/internal/parse"
	"netrender/model"
	"netrender/render"
)

func config(t *testing.T, yaml string) *model.Config {
	t.Helper()
	result := parse.Parse("net.yaml", []byte(yaml), parse.Options{})
	if err := result.Diagnostics.Err(); err != nil {
		t.Fatal(err)
	}
	return result.Config
}

// each returns a line for each link.
func each(p *Plan, describe func(*Link) any) string {
	var lines []string
	for _, l := range p.Links {
		lines = append(lines, fmt.Sprint(l.ID, " ", describe(l)))
	}
	return strings.Join(lines, "\n")
}

func routes(l *Link) any {
	var all []string
	for _, r := range l.Routes {
		all = append(all, strings.Join(RouteWords(r, ""), " "))
	}
	return strings.Join(all, "; ")
}

func messages(r render.Result) string {
	var lines []string
	for _, d := range r.Diagnostics {
		lines = append(lines, d.String())
	}
	return strings.Join(lines, "\n")
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if diff := cmp.Diff(strings.TrimSpace(want), strings.TrimSpace(got)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestLinksFollowWhatTheyAreBuiltOn(t *testing.T) {
	p := New(config(t, `
version: 2
bridges: {a-br: {interfaces: [b-vlan]}}
vlans: {b-vlan: {id: 5, link: c-bond}}
bonds: {c-bond: {interfaces: [eth3]}}
ethernets: {eth10: {}, eth3: {}, eth2: {}}`), nil)
	expect(t, each(p, func(l *Link) any { return l.Master != nil }), "eth3 true\nc-bond false\nb-vlan true\na-br false\neth2 false\neth10 false")
}

func TestOnLinkIsInferred(t *testing.T) {
	p := New(config(t, `
version: 2
ethernets:
  inside: {addresses: [192.0.2.10/24], gateway4: 192.0.2.1}
  outside: {addresses: [192.0.2.11/32], gateway4: 198.51.100.1}
  leased: {dhcp4: true, routes: [{to: 203.0.113.0/24, via: 198.51.100.1}]}
  local4: {addresses: [192.0.2.12/32], gateway4: 169.254.0.1}
  local6: {addresses: ["2001:db8::1/128"], gateway6: "fe80::1"}
  stated: {addresses: [192.0.2.13/32], routes: [{to: default, via: 198.51.100.1, on-link: false}, {to: 198.51.100.1/32}]}`), nil)
	expect(t, each(p, routes), `
inside default via 192.0.2.1
leased 203.0.113.0/24 via 198.51.100.1
local4 default via 169.254.0.1 onlink
local6 default via fe80::1
outside default via 198.51.100.1 onlink
stated 198.51.100.1/32; default via 198.51.100.1`)
}

func TestGlobalRoutesFindTheirLink(t *testing.T) {
	p := New(config(t, `
version: 1
config:
  - {type: physical, name: eth0, subnets: [{type: dhcp4}]}
  - {type: physical, name: eth1, subnets: [{type: static, address: 192.0.2.10/24}]}
  - {type: route, destination: 10.1.0.0/16, gateway: 192.0.2.1}
  - {type: route, destination: 10.2.0.0/16, gateway: 198.51.100.1}
  - {type: route, destination: "2001:db8:5::/48", gateway: "2001:db8::1"}`), nil)
	expect(t, each(p, routes), "eth0 10.2.0.0/16 via 198.51.100.1\neth1 10.1.0.0/16 via 192.0.2.1")
	expect(t, messages(render.Result{Diagnostics: p.Diagnostics}), "net.yaml:8:5: warning: routes = 2001:db8:5::/48 via 2001:db8::1 is lost")
}

func TestEffectiveDNS(t *testing.T) {
	p := New(config(t, `
version: 1
config:
  - {type: physical, name: eth0, subnets: [{type: static, address: 192.0.2.10/24, dns_nameservers: [192.0.2.54, 192.0.2.53]}]}
  - {type: physical, name: eth1, subnets: [{type: dhcp4}]}
  - {type: physical, name: eth2}
  - {type: nameserver, address: [192.0.2.53, 192.0.2.55]}`), nil)
	expect(t, each(p, func(l *Link) any { return Strings(l.EffectiveDNS.Servers) }),
		"eth0 [192.0.2.54 192.0.2.53 192.0.2.55]\neth1 [192.0.2.53 192.0.2.55]\neth2 []")
}

func TestNamesWhereAFormatNeedsThem(t *testing.T) {
	cfg := config(t, `
version: 2
ethernets:
  assumed: {match: {macaddress: "02:00:00:00:00:01"}}
  known: {match: {macaddress: "02:00:00:00:00:02"}}
  literal: {match: {name: ens3}}
  pattern: {match: {name: "en*"}, addresses: [192.0.2.10/24]}
  renamed: {match: {driver: [ixgbe, i40e]}, set-name: wan0}
vlans:
  v5: {id: 5, link: pattern}`)
	nics := []model.NIC{{Name: "ens4", MAC: model.MACFromSlice([]byte{2, 0, 0, 0, 0, 2})}}
	var names string
	result := Render(cfg, render.Options{NICs: nics}, Format{Backend: render.ENI, NeedsNames: true, Write: func(p *Plan) {
		names = each(p, func(l *Link) any { return l.Device })
		p.AddRenameRules("rules")
	}})
	expect(t, names, "assumed assumed\nknown ens4\nliteral ens3\nrenamed wan0")
	expect(t, string(result.Files[0].Data), `
SUBSYSTEM=="net", ACTION=="add", DRIVERS=="?*", ATTR{address}=="02:00:00:00:00:01", NAME="assumed"
SUBSYSTEM=="net", ACTION=="add", DRIVERS=="?*", ATTR{address}=="02:00:00:00:00:02", NAME="ens4"
SUBSYSTEM=="net", ACTION=="add", DRIVERS=="ixgbe|i40e", NAME="wan0"`)
	expect(t, messages(result), `
net.yaml:4:3: note: eni needs a name for the NIC that "assumed" matches, so it is renamed to assumed
net.yaml:7:3: warning: pattern: link = {ethernet, name en*, 192.0.2.10/24} is lost on eni
net.yaml:10:3: warning: v5: link = {vlan} is lost on eni`)
}

func TestLostSecretsAreHidden(t *testing.T) {
	cfg := config(t, "version: 2\nwifis: {wl0: {access-points: {home: {password: sesame}}}}")
	result := Render(cfg, render.Options{}, Format{Backend: render.ENI, Write: func(*Plan) {}})
	expect(t, messages(result), "net.yaml:2:9: warning: wl0: link = {wifis, access-points: {home: {password: ********}}} is lost on eni")
}

func TestBondOptionsThatTheModeRefuses(t *testing.T) {
	cfg := config(t, `
version: 2
ethernets: {port: {match: {macaddress: "02:00:00:00:00:01"}, set-name: lan0}}
bonds:
  bond0:
    interfaces: [port]
    parameters: {primary: port, mii-monitor-interval: 1s, packets-per-member: 2, mode: active-backup}`)
	var got []string
	result := Render(cfg, render.Options{}, Format{Backend: render.ENI, Write: func(p *Plan) {
		for _, o := range p.BondOptions(p.Link("bond0")) {
			got = append(got, o.Name+"="+o.Value)
		}
	}})
	expect(t, strings.Join(got, " "), "mode=active-backup miimon=1000 primary=lan0")
	if len(result.Diagnostics) != 1 || result.Diagnostics[0].Setting != "bond.packets_per_slave" {
		t.Errorf("got %v", result.Diagnostics)
	}
}

func TestRenderRefusesBadOptionsAndConfigs(t *testing.T) {
	format := Format{Backend: render.ENI, Write: func(*Plan) { t.Error("Write was called") }}
	for name, result := range map[string]render.Result{
		"no config": Render(nil, render.Options{}, format),
		"invalid":   Render(&model.Config{Links: []*model.Link{{ID: "../x"}}}, render.Options{}, format),
		"creator":   Render(&model.Config{}, render.Options{Creator: "me\nONBOOT=no"}, format),
		"NIC":       Render(&model.Config{}, render.Options{NICs: []model.NIC{{Name: "../x"}}}, format),
	} {
		if !result.Diagnostics.HasErrors() || len(result.Files) > 0 {
			t.Errorf("%s: got %+v", name, result)
		}
	}
}

func TestScopeThatWouldCostTheRouteIsLost(t *testing.T) {
	p := New(config(t, `
version: 2
ethernets:
  eth0:
    addresses: [192.0.2.10/24]
    routes: [{to: 10.0.0.0/8, via: 192.0.2.1, scope: link}, {to: 172.16.0.0/12, scope: link}]`), nil)
	expect(t, each(p, routes), "eth0 172.16.0.0/12 scope link; 10.0.0.0/8 via 192.0.2.1")
	expect(t, messages(render.Result{Diagnostics: p.Diagnostics}), "net.yaml:6:54: warning: eth0: routes.scope = link is lost")
}

func TestGlobalRoutesTakeTheBestLink(t *testing.T) {
	p := New(config(t, `
version: 1
config:
  - {type: physical, name: eth0, subnets: [{type: static, address: 10.0.0.5/8}]}
  - {type: physical, name: eth1, subnets: [{type: static, address: 10.1.0.5/24}, {type: static6, address: "2001:db8::5/64"}]}
  - {type: physical, name: eth2, subnets: [{type: static, address: 192.0.2.5/32, routes: [{destination: 198.51.100.1/32}]}]}
  - {type: route, destination: 172.16.0.0/12, gateway: 10.1.0.1}
  - {type: route, destination: "::/0", gateway: "fe80::1"}
  - {type: route, destination: 0.0.0.0/0, gateway: 198.51.100.1}`), nil)
	expect(t, each(p, routes), "eth0 \neth1 172.16.0.0/12 via 10.1.0.1; default via fe80::1\neth2 198.51.100.1/32; default via 198.51.100.1 onlink")
	expect(t, messages(render.Result{Diagnostics: p.Diagnostics}), "")
}

func TestVLANsFitTheirParentsMTU(t *testing.T) {
	cfg := config(t, `
version: 2
ethernets: {a: {}, b: {mtu: 1500}, c: {}, d: {}, e: {mtu: 9000}}
bridges: {c-br: {interfaces: [c]}}
vlans:
  a1: {id: 1, link: a}
  a2: {id: 2, link: a1, mtu: 9000}
  a3: {id: 3, link: a, mtu: 4000}
  b1: {id: 1, link: b}
  b2: {id: 2, link: b1, mtu: 9000}
  c1: {id: 1, link: c-br, mtu: 9000}
  d1: {id: 1, link: d, mtu: 1400}
  e1: {id: 1, link: e}
  e2: {id: 2, link: e1, mtu: 8000}`)
	p := New(cfg, nil)
	expect(t, strings.ReplaceAll(each(p, func(l *Link) any { return l.MTU.Value }), "\n", ", "),
		"a 9000, a1 9000, a2 9000, a3 4000, b 1500, b1 0, b2 0, c 9000, c-br 9000, c1 9000, d 0, d1 1400, e 9000, e1 0, e2 8000")
	if !strings.Contains(messages(render.Result{Diagnostics: p.Diagnostics}), "warning: b2: mtu = 9000 is lost") {
		t.Errorf("the loss is not reported: %v", p.Diagnostics)
	}
	if cfg.Links[0].MTU.Set {
		t.Error("the config was changed")
	}
}
