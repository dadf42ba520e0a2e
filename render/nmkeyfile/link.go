package nmkeyfile

import (
	"math"
	"strconv"
	"strings"

	"netrender/diag"
	"netrender/internal/nm"
	"netrender/internal/plan"
	"netrender/internal/syntax"
	"netrender/model"
)

// A keyfile is one profile's file in the making.
type keyfile struct {
	*nm.Profile
	p     *plan.Plan
	names map[string]string
	file  syntax.Keyfile
}

func (k *keyfile) fill() {
	k.connection()
	k.file.Group("user").Set("org.freedesktop.NetworkManager.origin", k.p.Options.Creator)
	k.match()
	k.hardware()
	switch k.Kind {
	case model.KindBond:
		k.bond()
	case model.KindBridge:
		k.bridge()
	case model.KindVLAN:
		k.vlan()
	}
	if k.Master != nil {
		k.port()
		return
	}
	k.ipv4()
	k.ipv6()
	if k.IgnoreHostname {
		// The key has three states, and is read only as a number.
		k.file.Group("hostname").Set("from-dhcp", "0")
	}
}

func (k *keyfile) uuid(l *plan.Link) string { return nm.UUID(k.names[l.ID]) }

// connection says "master" and "slave", which every release reads. The newer
// "controller" and "port" need 1.46.
func (k *keyfile) connection() {
	g := k.file.Group("connection")
	g.Set("id", "cloud-init "+k.names[k.ID])
	g.Set("uuid", k.uuid(k.Link))
	g.Set("type", string(k.Kind))
	// This outranks the profiles that the installer or the initramfs left.
	g.Set("autoconnect-priority", "120")
	if !k.Autoconnect {
		g.Set("autoconnect", "false")
		if len(k.Ports) > 0 {
			g.Set("autoconnect-slaves", "1")
		}
	}
	if k.Master != nil {
		g.Set("slave-type", string(k.Master.Kind))
		g.Set("master", k.uuid(k.Master))
	}
}

// match ties the profile to its device. Where a MAC does that, the name is left
// out, so that the link still comes up if udev could not rename it.
func (k *keyfile) match() {
	connection := k.file.Group("connection")
	switch {
	case k.Naming == plan.Stated, k.Naming == plan.Renamed && !k.MatchMAC.Set:
		connection.Set("interface-name", k.Device)
	case k.Match.MAC.Set && !k.MatchMAC.Set:
		// Only udev can match this MAC, and a profile with no match takes any NIC.
		name, known := k.p.Name(k.Link)
		if !known {
			k.p.Diagnostics.Add(diag.Errorf(k.Pos, "nothing is left to match %q by", k.ID).Advise("correct its MAC"))
		}
		connection.Set("interface-name", name)
	case k.Naming != plan.Renamed:
		if k.Match.Name.Set {
			k.file.Group("match").SetList("interface-name", []string{k.Match.Name.Value})
		}
		if !k.MatchMAC.Set {
			connection.Set("multi-connect", nm.MultiConnect)
		}
	}
	k.file.Group("match").SetList("driver", model.Values(k.Match.Drivers))
}

// hardware uses the ethernet group for bonds, bridges and VLANs too, as they
// have no keys of their own for the MTU.
func (k *keyfile) hardware() {
	g := k.file.Group("ethernet")
	if k.Kind == model.KindInfiniBand || k.Kind == model.KindLoopback {
		g = k.file.Group(string(k.Kind))
	}
	if k.Kind == model.KindInfiniBand {
		g.Set("transport-mode", string(k.InfiniBandMode.Or(model.InfiniBandDatagram)))
	}
	setMAC(g, "mac-address", k.MatchMAC)
	if k.Kind == model.KindBridge {
		setMAC(k.file.Group("bridge"), "mac-address", k.MAC)
	} else {
		setMAC(g, "cloned-mac-address", k.MAC)
	}
	setNumber(g, "mtu", k.MTU)
	const nothing, magicPacket = "0", "64"
	switch wake := k.p.WakeOnLAN(k.Link); {
	case wake.Is(true):
		g.Set("wake-on-lan", magicPacket)
	case wake.Is(false):
		g.Set("wake-on-lan", nothing)
	}
}

func (k *keyfile) bond() {
	g := k.file.Group("bond")
	for _, o := range nm.BondOptions(k.p, k.Link) {
		g.Set(o.Name, o.Value)
	}
}

func (k *keyfile) bridge() {
	g := k.file.Group("bridge")
	if k.Bridge.STP.Set {
		g.Set("stp", strconv.FormatBool(k.Bridge.STP.Value))
	}
	for _, o := range nm.BridgeOptions(k.p, k.Link) {
		g.Set(o.Name, o.Value)
	}
}

func (k *keyfile) vlan() {
	g := k.file.Group("vlan")
	g.Set("id", plan.Number(k.VLAN.Tag.Value))
	g.Set("parent", k.uuid(k.Parent))
}

func (k *keyfile) port() {
	if bond := k.Master.Bond; bond != nil {
		setNumber(k.file.Group("bond-port"), "queue-id", plan.PortValue(bond.QueueIDs, k.Link))
		return
	}
	if wait := plan.PortValue(k.Master.Bridge.WaitPorts, k.Link); wait.Set {
		k.file.Group("connection").Set("wait-device-timeout", strconv.FormatInt(min(wait.Value.Milliseconds(), math.MaxInt32), 10))
	}
	g := k.file.Group("bridge-port")
	setNumber(g, "path-cost", plan.PortValue(k.Master.Bridge.PathCosts, k.Link))
	setNumber(g, "priority", plan.PortValue(k.Master.Bridge.PortPriorities, k.Link))
}

func setMAC(g syntax.Group, key string, mac model.Opt[model.MAC]) {
	if mac.Set {
		g.Set(key, strings.ToUpper(mac.Value.String()))
	}
}

func setNumber[T uint8 | uint16 | uint32](g syntax.Group, key string, n model.Opt[T]) {
	if n.Set {
		g.Set(key, plan.Number(n.Value))
	}
}
