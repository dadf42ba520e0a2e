package nmkeyfile

import (
	"strings"
	"testing"

	"netrender/internal/nm"
	"netrender/internal/rendertest"
	"netrender/model"
	"netrender/render"
)

type list = []string

const v2 = "version: 2\n"

// eth0 returns a config whose only link has these keys.
func eth0(keys string) string { return v2 + "ethernets: {eth0: {" + keys + "}}" }

// bond returns a config with a bond of eth0 and eth1.
func bond(parameters string) string {
	return v2 + "ethernets: {eth0: {}, eth1: {}}\nbonds: {bond0: {interfaces: [eth0, eth1], parameters: {" + parameters + "}}}"
}

func bridge(parameters string) string {
	return v2 + "ethernets: {eth0: {}}\nbridges: {br0: {interfaces: [eth0], parameters: {" + parameters + "}}}"
}

func TestIdentity(t *testing.T) {
	rendertest.Run(t, Render, []rendertest.Case{{
		Name:  "the file, ID and UUID are cloud-init's, and a rename needs udev",
		Input: v2 + "ethernets: {uplink: {match: {macaddress: '02:AB:00:00:00:01'}, set-name: eth0, dhcp4: true}}",
		Files: map[string]string{
			"etc/NetworkManager/system-connections/cloud-init-uplink.nmconnection": `
[connection]
id=cloud-init eth0
uuid=1dd9a779-d327-56e1-8454-c65e2556c12c
type=ethernet
autoconnect-priority=120

[user]
org.freedesktop.NetworkManager.origin=netrender

[ethernet]
mac-address=02:AB:00:00:00:01

[ipv4]
method=auto
may-fail=false
`,
			"etc/udev/rules.d/70-persistent-net.rules": `SUBSYSTEM=="net", ACTION=="add", DRIVERS=="?*", ATTR{address}=="02:ab:00:00:00:01", NAME="eth0"` + "\n",
		},
		Has: list{"ipv6.addr-gen-mode=0\n"},
	}, {
		Name:  "a matched MAC with no name is not renamed",
		Input: v2 + "ethernets: {uplink: {match: {macaddress: '02:00:00:00:00:01'}, dhcp4: true}}",
		Has:   list{"mac-address=02:00:00:00:00:01\n"}, Lacks: list{"interface-name", "udev", "multi-connect"},
	}, {
		Name:  "a driver is matched, and the ID is only a label",
		Input: v2 + "ethernets: {uplink: {match: {driver: [ixgbe, 'mlx*']}, dhcp4: true}}",
		Has:   list{"[match]\ndriver=ixgbe;mlx*;\n", "multi-connect=3\n"}, Lacks: list{"interface-name"},
	}, {
		Name:  "a pattern takes every NIC that fits",
		Input: v2 + "ethernets: {all: {match: {name: 'en*'}, dhcp4: true}}",
		Has:   list{"[match]\ninterface-name=en*;\n", "multi-connect=3\n"}, Lacks: list{"interface-name=all"},
	}, {
		Name:  "a rename by pattern goes by the new name",
		Input: v2 + "ethernets: {up: {match: {name: 'enp1*'}, set-name: wan0}}",
		Has:   list{"interface-name=wan0\n", `KERNEL=="enp1*", NAME="wan0"`}, Lacks: list{"[match]"},
	}, {
		Name:  "an ID that is another link's name gets a UUID of its own",
		Input: v2 + "ethernets: {lan: {match: {driver: igb}}, b: {match: {driver: ice}, set-name: lan}}",
		Has:   list{"uuid=" + nm.UUID("lan") + "\n", "uuid=" + nm.UUID("lan/match") + "\n"},
	}, {
		Name:  "InfiniBand always has its transport mode",
		Input: "version: 1\nconfig: [{type: infiniband, name: ib0, mac_address: '" + strings.Repeat("0a:", 19) + "0b'}]",
		Has:   list{"type=infiniband\n", "[infiniband]\ntransport-mode=datagram\nmac-address=0A:0A:"},
	}})
}

func TestModes(t *testing.T) {
	cfg := rendertest.Case{Input: eth0("match: {driver: igb}, set-name: lan0")}.Config(t)
	files := Render(cfg, render.Options{}).Files
	if len(files) != 3 {
		t.Fatalf("got %d files, want a keyfile, a drop-in and udev rules", len(files))
	}
	for _, f := range files {
		if private := f.Mode == 0o600; private != strings.HasPrefix(f.Path, "etc/NetworkManager/") {
			t.Errorf("%s has mode %v", f.Path, f.Mode)
		}
	}
}

func TestLinks(t *testing.T) {
	rendertest.Run(t, Render, []rendertest.Case{{
		Name:  "a NIC's own settings",
		Input: eth0("macaddress: '02:00:00:00:00:07', mtu: 9000, wakeonlan: true"),
		Has:   list{"[ethernet]\ncloned-mac-address=02:00:00:00:00:07\nmtu=9000\nwake-on-lan=64\n"},
	}, {
		Name:  "a VLAN keeps its name, MTU and MAC",
		Input: eth0("") + "\nvlans: {storage: {id: 210, link: eth0, mtu: 1400, macaddress: '02:00:00:00:00:07'}}",
		Has: list{
			"interface-name=storage\n", "[ethernet]\ncloned-mac-address=02:00:00:00:00:07\nmtu=1400\n",
			"[vlan]\nid=210\nparent=" + nm.UUID("eth0") + "\n",
		},
	}, {
		Name:  "a manual bond is not started by its ports",
		Input: v2 + "ethernets: {eth0: {}}\nbonds: {bond0: {interfaces: [eth0], activation-mode: manual}}",
		Has:   list{"autoconnect=false\nautoconnect-slaves=1\n", "autoconnect=false\nslave-type=bond\n"},
	}, {
		Name:  "what NetworkManager cannot promise at boot",
		Input: v2 + "ethernets: {eth0: {optional: true, critical: true, dhcp4: true}, eth1: {activation-mode: 'off'}}",
		Has:   list{"autoconnect=false\n"}, Lost: list{"optional", "critical", "activation-mode"},
	}, {
		Name:  "a plain loopback link needs no profile",
		Input: "version: 1\nconfig: [{type: loopback, name: lo}]",
		Lacks: list{"nmconnection"},
	}, {
		Name:  "loopback keeps its own addresses beside a new one",
		Input: v2 + "ethernets: {lo: {addresses: [192.0.2.1/32]}}",
		Has:   list{"type=loopback\n", "address1=127.0.0.1/8\naddress2=192.0.2.1/32\n", "address1=::1/128\n"},
		Says:  list{"1.42"},
	}})
}

func TestBonds(t *testing.T) {
	rendertest.Run(t, Render, []rendertest.Case{{
		Name:  "options go by their kernel names",
		Input: bond("mode: active-backup, mii-monitor-interval: 50, primary: eth1, fail-over-mac-policy: follow, primary-reselect-policy: better"),
		Has: list{
			"[bond]\nmode=active-backup\nmiimon=50\nprimary=eth1\nprimary_reselect=better\nfail_over_mac=follow\n",
			"slave-type=bond\nmaster=" + nm.UUID("bond0") + "\n",
		},
	}, {
		Name:  "the mode is stated, and a bare bond runs no DHCP",
		Input: bond(""),
		Has:   list{"[bond]\nmode=balance-rr\n", "[ipv4]\nmethod=disabled\n", "[ipv6]\nmethod=disabled\n"},
	}, {
		Name:  "the bond's MAC is set on the bond alone",
		Input: v2 + "ethernets: {eth0: {match: {macaddress: '02:00:00:00:00:01'}}}\nbonds: {bond0: {interfaces: [eth0], macaddress: '02:00:00:00:00:09'}}",
		Has:   list{"[ethernet]\ncloned-mac-address=02:00:00:00:00:09\n\n[bond]", "[ethernet]\nmac-address=02:00:00:00:00:01\n"},
	}, {
		Name:  "ARP targets are one list",
		Input: bond("arp-interval: 200, arp-ip-targets: [192.0.2.1, 192.0.2.2]"),
		Has:   list{"arp_interval=200\narp_ip_target=192.0.2.1,192.0.2.2\n"},
	}, {
		Name:  "an ARP interval with no target would reject the profile",
		Input: bond("arp-interval: 200"),
		Lacks: list{"arp_"}, Lost: list{"bond.arp_interval"},
	}, {
		Name:  "MII monitoring wins over ARP",
		Input: bond("mii-monitor-interval: 100, arp-interval: 200, arp-ip-targets: [192.0.2.1]"),
		Lacks: list{"arp_"}, Lost: list{"bond.arp_interval", "bond.arp_ip_target"},
	}, {
		Name:  "a delay with no MII monitoring would reject the profile",
		Input: bond("mii-monitor-interval: 0, up-delay: 200, down-delay: 0"),
		Has:   list{"downdelay=0\n"}, Lacks: list{"updelay"}, Lost: list{"bond.updelay"},
	}, {
		Name:  "a primary that is only matched is renamed, so that it has a name",
		Input: v2 + "ethernets: {fast: {match: {macaddress: '02:00:00:00:00:01'}}}\nbonds: {bond0: {interfaces: [fast], parameters: {mode: active-backup, primary: fast}}}",
		Has:   list{"primary=fast\n", `NAME="fast"`}, Says: list{"renamed to fast"},
	}, {
		Name:  "a queue ID is in the port's profile",
		Input: bond(""),
		Edit: func(c *model.Config) {
			c.Links[2].Bond.QueueIDs = []model.PortValue[uint16]{{Port: "eth1", Item: model.Item[uint16]{Value: 2}}}
		},
		Has: list{"[bond-port]\nqueue-id=2\n"},
	}, {
		Name:  "a port has no IP settings",
		Input: v2 + "ethernets: {eth0: {dhcp4: true, addresses: [192.0.2.5/24]}}\nbonds: {bond0: {interfaces: [eth0]}}",
		Lacks: list{"192.0.2.5", "method=auto"}, Lost: list{"addresses", "dhcp4"},
	}})
}

func TestBridges(t *testing.T) {
	rendertest.Run(t, Render, []rendertest.Case{{
		Name:  "times are in seconds, and ports have their own group",
		Input: bridge("stp: true, priority: 7, forward-delay: 4, hello-time: 3, max-age: 9, ageing-time: 60, path-cost: {eth0: 5}, port-priority: {eth0: 6}"),
		Has: list{
			"[bridge]\nstp=true\npriority=7\nforward-delay=4\nhello-time=3\nmax-age=9\nageing-time=60\n",
			"slave-type=bridge\nmaster=" + nm.UUID("br0") + "\n", "[bridge-port]\npath-cost=5\npriority=6\n",
		},
	}, {
		Name:  "STP off is stated, and needs no forward delay",
		Input: bridge("stp: false, forward-delay: 0"),
		Has:   list{"[bridge]\nstp=false\n\n"}, Says: list{"forward-delay = 0 is left out"},
	}, {
		Name:  "times that would reject the profile",
		Input: bridge("stp: false, forward-delay: 1, hello-time: 1500ms"),
		Has:   list{"[bridge]\nstp=false\n\n"}, Lost: list{"bridge.forward-delay", "bridge.hello-time"},
	}})
}
