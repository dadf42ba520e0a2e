package parse_test

import (
	"strings"
	"testing"

	"netrender/internal/parse"
	"netrender/internal/yamlnode"
)

func TestDocuments(t *testing.T) {
	const body, link = "ethernets: {eth0: {dhcp4: true}}", "eth0:ethernet DHCP4=true"
	run(t, "", map[string]parseCase{
		"wrapped":               {in: "network: {version: 2, " + body + "}", want: link},
		"in a cloud-config":     {in: "#cloud-config\nhostname: h\nnetwork: {version: '2', " + body + "}", want: link},
		"quoted version 1":      {in: `{"version": "1", "config": [{"type": "physical", "name": "eth0", "subnets": [{"type": "dhcp"}]}]}`, want: link},
		"disabled":              {in: "network: {config: disabled}", want: "global Disabled=true"},
		"disabled with version": {in: "version: 1\nconfig: disabled", want: "global Disabled=true"},
		"no version":            {in: body, want: link, problems: []string{"1:1 warning no version"}},
		"no links":              {in: "version: 2", problems: []string{"1:1 warning defines no"}},
		"only a renderer":       {in: "version: 2\nrenderer: NetworkManager", want: "global Netplan=[renderer:NetworkManager]"},
		"empty":                 {in: "# nothing\n", problems: []string{"1:1 error is empty"}},
		"only a word":           {in: "network: disabled", problems: []string{"1:10 error config: disabled"}},
		"misspelt disabled":     {in: "config: disable", problems: []string{`1:9 error "disabled"`}},
		"something else":        {in: "hostname: h", problems: []string{"1:1 error not a network config"}},
		"misspelt wrapper":      {in: "netwrok: {version: 2}", problems: []string{`1:1 error did you mean "network"`}},
		"wrapper in the plural": {in: "networks: {version: 2}", problems: []string{`1:1 error did you mean "network"`}},
		"network for networks":  {in: `{"links": [], "network": []}`, problems: []string{`1:15 error did you mean "networks"`}},
		"not indented":          {in: "network:\nversion: 2\n" + body, problems: []string{"2:1 error belongs inside", "3:1 error belongs inside"}},
		"a bare list":           {in: "- {type: physical, name: eth0}", problems: []string{"1:1 error version: 1"}},
		"version 3":             {in: "version: 3\n" + body, want: link, problems: []string{"1:10 error not a version"}},
		"v2 labelled 1":         {in: "version: 1\n" + body, want: link, problems: []string{"1:10 error version: 2"}},
		"v1 labelled 2": {
			in: "version: 2\nconfig: [{type: physical, name: eth0}]", want: "eth0:ethernet", problems: []string{"1:10 error version: 1"},
		},
		"another kind":   {in: `{"links": []}`, opts: parse.Options{Kind: "yaml"}, problems: []string{"1:1 error kind network_data.json"}},
		"YAML as eni":    {in: "version: 2\n" + body, opts: parse.Options{Kind: "eni"}, problems: []string{"1:1 error kind yaml"}},
		"eni as YAML":    {in: "auto eth0", opts: parse.Options{Kind: "yaml"}, problems: []string{"1:1 error kind eni"}},
		"unknown kind":   {opts: parse.Options{Kind: "toml"}, problems: []string{"0:0 error vmware-imc"}},
		"a syntax error": {in: "version: 2\nethernets:\n\teth0: {}", problems: []string{"3:1 error tab"}},
	})
}

func TestParseNode(t *testing.T) {
	root, _ := yamlnode.Parse("cloud.cfg", []byte("users: []\nusers: []\nnetwork:\n  version: 2\n  ethernets: {eth0: {mtu: x}}\n"))
	result := parse.ParseNode(root.Get("network"), parse.Options{})
	if got := strings.TrimSpace(show(result.Config)); got != "eth0:ethernet" || result.Format != parse.V2 {
		t.Errorf("got %s as %s", got, result.Format)
	}
	checkProblems(t, result.Diagnostics, []string{"5:27 error whole number"})
}

func fuzz(f *testing.F, kind string, seeds ...string) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		checkContract(t, parse.Parse("in", data, parse.Options{Kind: kind}))
	})
}

func FuzzDetect(f *testing.F) {
	fuzz(f, "", "network: {config: disabled}", "auto a\niface a inet dhcp", "[NIC-CONFIG]\nNICS=A", `{"links": []}`)
}

func FuzzV1(f *testing.F) {
	fuzz(f, "yaml", v1Head+`
- {type: physical, name: a, mac_address: '`+macA+`', subnets: [{type: static, address: 192.0.2.1, netmask: 24, metric: 1, control: manual,
   routes: [{network: default, gateway: '::1'}]}]}
- {type: bond, name: b, bond_interfaces: [a], params: {bond-mode: 1, miimon: 1s, queue_id: 'a:1'}}
- {type: bridge, name: c, params: {bridge_ports: b, bridge_pathcost: [b 1], bridge_waitport: [1]}}
- {type: vlan, name: d, vlan_link: c, vlan_id: 1}
- {type: nameserver, interface: d, address: 192.0.2.53, search: a b}`)
}

func FuzzV2(f *testing.F) {
	fuzz(f, "yaml", v2Head+`
ethernets: {a: &a {match: {name: lo}, set-name: x, addresses: [{192.0.2.1/24: {label: a}}], routes: [{to: default, from: ::1/64}]}}
bonds: {b: {interfaces: [a], parameters: {mode: balance-tcp, up-delay: 1ms}, routing-policy: [{to: 10.0.0.1}]}}
bridges: {c: {interfaces: [b], parameters: {path-cost: 1}}}
vlans: {d: {id: 1, link: c, nameservers: {search: [a]}}}
wifis: {renderer: networkd, w: {<<: *a, access-points: {h: {password: x}}}}
openvswitch: {ports: [[p, q]]}`)
}

func FuzzOpenStack(f *testing.F) {
	fuzz(f, "network_data.json", `{"links": [`+linkA+`, {"id": "b", "type": "bond", "bond_links": ["tapA"], "bond_mode": 1},
{"id": "v", "type": "vlan", "vlan_link": "b", "vlan_id": 1}], "networks": [{"link": "v", "type": "ipv6", "ip_address": "::2", "netmask": "ff00::",
"routes": [{"network": "::", "gateway": "::3", "services": [{"type": "dns", "address": "::4"}]}]}], "services": [{"type": "ntp"}]}`)
}

func FuzzENI(f *testing.F) {
	fuzz(f, "eni", "auto a b.1\niface a inet static\n address 192.0.2.1/24\n bond-master b\n hwaddress "+macA+
		"\n up ip route add default via 192.0.2.2 dev a\niface b inet6 auto\n bond-mode 1\niface b.1 inet dhcp\niface c\n bridge_ports b.1 \\\n d\n")
}

func FuzzAzure(f *testing.F) {
	fuzz(f, "azure-imds", `{"network": {"interface": [{"macAddress": "02000000000A", "ipv4": {"subnet": [{"prefix": "24"}],
"ipAddress": [{"privateIpAddress": "10.0.0.4"}, {"privateIpAddress": "10.0.0.5"}]}}]}}`)
}

func FuzzVMware(f *testing.F) {
	fuzz(f, "vmware-imc", "[NIC-CONFIG]\nNICS=A\n[A]\nMACADDR="+macA+"\nPRIMARY=yes\nBOOTPROTO=static\nIPADDR=192.0.2.1\nGATEWAY=192.0.2.2\n"+
		"IPv6ADDR|1=::2\nIPv6GATEWAY|1=::3\n[DNS]\nSUFFIX|1=a\n")
}
