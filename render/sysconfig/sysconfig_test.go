package sysconfig

import (
	"testing"

	"netrender/internal/rendertest"
	"netrender/model"
	"netrender/render"
)

type (
	list  = []string
	files = map[string]string
)

const (
	v2        = "version: 2\n"
	dualStack = "addresses: [192.0.2.5/24, '2001:db8::5/64'], "

	twoGateways = v2 + "ethernets:\n  eth0: {" + dualStack + "gateway4: 192.0.2.1, gateway6: '2001:db8::1'}\n" +
		"  eth1: {addresses: [198.51.100.5/24, '2001:db8:1::5/64'], gateway4: 198.51.100.1, gateway6: '2001:db8:1::1'}"
)

// eth0 returns a config whose only link has these keys.
func eth0(keys string) string { return v2 + "ethernets: {eth0: {" + keys + "}}" }

func subnets(each string) string {
	return "version: 1\nconfig:\n- {type: physical, name: eth0, subnets: [" + each + "]}\n"
}

// bond returns a config with a bond of eth0 and eth1.
func bond(parameters string) string {
	return v2 + "ethernets: {eth0: {}, eth1: {}}\nbonds: {bond0: {interfaces: [eth0, eth1], parameters: {" + parameters + "}}}"
}

// bridge returns a config with a bridge of eth0 and a NIC that is renamed to lan0.
func bridge(parameters string) string {
	return v2 + "ethernets: {eth0: {}, port: {match: {macaddress: '02:00:00:00:00:01'}, set-name: lan0}}\n" +
		"bridges: {br0: {interfaces: [eth0, port], parameters: {" + parameters + "}}}"
}

// run renders the cases for one reader, keeping their other options.
func run(t *testing.T, dialect render.Dialect, scripts bool, cases []rendertest.Case) {
	t.Helper()
	for i := range cases {
		cases[i].Options.Dialect, cases[i].Options.NetworkScripts = dialect, scripts
	}
	rendertest.Run(t, Render, cases)
}

func TestEveryReader(t *testing.T) {
	cases := []rendertest.Case{{
		Name:  "a matched NIC with no name is renamed to its ID",
		Input: v2 + "ethernets: {uplink: {match: {macaddress: '02:AB:00:00:00:01'}}}",
		Has:   list{"/ifcfg-uplink\n", `ATTR{address}=="02:ab:00:00:00:01", NAME="uplink"`}, Says: list{"renamed to uplink"},
	}, {
		Name:    "or keeps the name that it is known to have",
		Input:   v2 + "ethernets: {uplink: {match: {macaddress: '02:00:00:00:00:01'}}}",
		Options: render.Options{NICs: []model.NIC{rendertest.NIC("ens3", "02:00:00:00:00:01")}},
		Has:     list{"/ifcfg-ens3\n"}, Lacks: list{"uplink"},
	}, {
		Name:  "a port has no IP settings",
		Input: v2 + "ethernets: {eth0: {dhcp4: true, addresses: [192.0.2.5/24]}}\nbridges: {br0: {interfaces: [eth0]}}",
		Lacks: list{"192.0.2.5", "dhcp"}, Lost: list{"addresses", "dhcp4"},
	}, {
		Name:  "a plain loopback link keeps the distro's file",
		Input: "version: 1\nconfig: [{type: loopback, name: lo}]",
		Lacks: list{"ifcfg-lo"},
	}, {
		Name:  "a quoted no is not DHCP",
		Input: eth0("dhcp4: 'no', addresses: [192.0.2.5/24, 198.51.100.5/25]"),
		Has:   list{"IPADDR=192.0.2.5\nIPADDR1=198.51.100.5\nNETMASK=255.255.255.0\nNETMASK1=255.255.255.128\n"}, Lacks: list{"dhcp"},
	}, {
		Name:  "a name that looks like a backup",
		Input: v2 + "ethernets: {eth0.orig: {}}",
		Lost:  list{"link"},
	}}
	t.Run("NetworkManager", func(t *testing.T) { run(t, render.RedHat, false, cases) })
	t.Run("network-scripts", func(t *testing.T) { run(t, render.RedHat, true, cases) })
	t.Run("wicked", func(t *testing.T) { run(t, render.SUSE, false, cases) })
}
