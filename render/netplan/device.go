package netplan

import (
	"slices"

	"netrender/internal/plan"
	"netrender/internal/syntax"
	"netrender/model"
)

// A device writes the definition of one link.
type device struct {
	*plan.Link
	plan *plan.Plan
	ids  map[*plan.Link]string
	// networkManager says which daemon netplan will drive. It refuses the whole
	// file for a setting that it cannot give to that daemon.
	networkManager bool
	yaml           *syntax.YAML
}

const notWithNetworkManager = "netplan refuses it with renderer NetworkManager; use renderer networkd for this link"

func (d *device) write(section *syntax.YAML) {
	if d.Kind == model.KindLoopback && len(d.VLANs) == 0 {
		// The loopback link needs a definition only if it has settings.
		d.yaml = section.Map(d.ids[d.Link])
	} else {
		d.yaml = section.Add(d.ids[d.Link])
	}
	d.plan.LoseIdleIP(d.Link)
	d.match()
	switch d.Kind {
	case model.KindBond:
		d.bond()
	case model.KindBridge:
		d.bridge()
	case model.KindVLAN:
		d.yaml.Set("id", plan.Number(d.VLAN.Tag.Value))
		d.yaml.SetText("link", d.ids[d.Parent])
	}
	d.link()
	d.dynamic()
	d.addresses()
	d.nameservers()
	d.routes()
	d.rules()
	addKeys(d.yaml, d.Netplan)
}

func (d *device) match() {
	if d.Match.IsZero() {
		return
	}
	match := d.yaml.Map("match")
	set(match, "macaddress", d.Match.MAC)
	set(match, "name", d.Match.Name)
	set(d.yaml, "set-name", d.Name)

	drivers := model.Values(d.Match.Drivers)
	if name := d.Match.Name; d.Name.Set && name.Set && name.Value != d.Name.Value && !d.Match.MAC.Set {
		switch {
		case len(drivers) > 0:
			plan.LoseOpt(d.plan, d.Link, "match.name", name, "netplan renames the first NIC with the driver, whatever its name; match by MAC")
		case plan.NameProperty(name.Value) != "":
			plan.LoseOpt(d.plan, d.Link, "match.name", name,
				"netplan renames by the name that udev starts with, which is ethN unless the initramfs has changed it; match by MAC")
		}
	}
	if len(drivers) > 0 && d.networkManager && !d.Name.Set {
		// Through NetworkManager, netplan matches a driver only by way of a rename.
		name, known := d.plan.Name(d.Link)
		if !known {
			plan.LoseItems(d.plan, d.Link, "match.driver", d.Match.Drivers, notWithNetworkManager)
			return
		}
		d.yaml.SetText("set-name", name)
	}
	// Older versions of netplan read only a single driver, and no list.
	if len(drivers) == 1 {
		match.SetText("driver", drivers[0])
	} else {
		match.SetTexts("driver", drivers)
	}
}

func (d *device) link() {
	set(d.yaml, "macaddress", d.plan.SettableMAC(d.Link))
	set(d.yaml, "mtu", d.MTU)
	if d.TooSmallForIPv6() && !d.networkManager && !d.carries("link-local") {
		d.yaml.List("link-local").Keep()
	}
	if d.networkManager {
		plan.LoseOpt(d.plan, d.Link, "ipv6-mtu", d.IPv6MTU, notWithNetworkManager)
	} else {
		set(d.yaml, "ipv6-mtu", d.IPv6MTU)
		d.plan.LoseEarlyIPv6MTU(d.Link)
	}
	set(d.yaml, "wakeonlan", d.plan.WakeOnLAN(d.Link))
	set(d.yaml, "infiniband-mode", d.InfiniBandMode)
	if !d.networkManager {
		d.plan.LoseConnectedMode(d.Link)
	}
	set(d.yaml, "optional", d.Optional)
	// netplan sees to this for the links that it makes. Its own key for it,
	// ignore-carrier, is refused before version 0.104.
	if !d.Optional.Set && !d.networkManager && d.Kind.Physical() && d.StallsNetworkd() && !d.carries("ignore-carrier") {
		d.yaml.Set("optional", "true")
	}
	set(d.yaml, "critical", d.KeepConfiguration)

	// Both daemons configure a link whenever it appears, so hotplug needs no key.
	switch {
	case d.Start.Is(model.StartOff) && d.networkManager:
		plan.LoseOpt(d.plan, d.Link, "activation-mode", d.Start, `netplan refuses it with renderer NetworkManager, so it is written as "manual"`)
		d.yaml.Set("activation-mode", "manual")
	case d.Start.Is(model.StartOff), d.Start.Is(model.StartManual):
		set(d.yaml, "activation-mode", d.Start)
	}
}

// carries reports whether the link has this key among those of netplan alone.
func (d *device) carries(key string) bool {
	return slices.ContainsFunc(d.Netplan, func(n model.Node) bool { return n.Key == key })
}

func (d *device) ports() {
	ids := make([]string, len(d.Ports))
	for i, port := range d.Ports {
		ids[i] = d.ids[port]
	}
	d.yaml.SetTexts("interfaces", ids)
}
