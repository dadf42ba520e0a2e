package networkd

import (
	"strings"

	"netrender/internal/plan"
	"netrender/internal/syntax"
	"netrender/model"
)

// linkFile returns what udev does to a NIC when it appears. It is empty for a
// link that needs nothing.
func linkFile(p *plan.Plan, l *plan.Link) *syntax.Unit {
	var file syntax.Unit
	wake := p.WakeOnLAN(l)
	if !l.Renames() && !wake.Set {
		return &file
	}
	match := file.Section("Match")
	switch {
	case l.Match.IsZero():
		matchOriginalName(match, l.Device)
	case l.Match.Name.Set:
		matchOriginalName(match, l.Match.Name.Value)
	}
	matchMAC(match, l)
	matchDrivers(match, l)
	matchNoVirtual(match)

	link := file.Section("Link")
	if l.Renames() {
		link.Set("Name", l.Device)
	} else {
		// Only one .link file applies to a NIC, and without the policy of
		// 99-default.link this one would leave it with the kernel's name.
		link.Set("NamePolicy", "keep kernel database onboard slot path")
	}
	switch {
	case wake.Is(true):
		link.Set("WakeOnLan", "magic")
	case wake.Is(false):
		link.Set("WakeOnLan", "off")
	}
	return &file
}

func matchOriginalName(match syntax.UnitSection, pattern string) {
	if property := plan.NameProperty(pattern); property != "" {
		match.Set("Property", property+"="+pattern)
		for _, stronger := range plan.StrongerNames(pattern) {
			match.Set("Property", "!"+stronger+"=?*")
		}
	} else {
		match.Set("OriginalName", pattern)
	}
}

// matchLink writes the [Match] section of a .network file.
func matchLink(match syntax.UnitSection, l *plan.Link) {
	if l.Name.Set {
		match.Set("Name", l.Name.Value)
	} else {
		set(match, "Name", l.Match.Name)
	}
	// An InfiniBand address changes when the subnet manager assigns its prefix.
	if !l.Name.Set || !l.Match.MAC.Value.IsInfiniBand() {
		matchMAC(match, l)
	}
	matchDrivers(match, l)
	if !named(l) {
		matchNoVirtual(match)
	}
}

// named reports whether the input gives l's name, or matches exactly one name.
func named(l *plan.Link) bool { return l.Naming == plan.Stated || l.Naming == plan.Renamed }

// matchesMany reports whether l is any NIC that fits a pattern or has a driver.
func matchesMany(l *plan.Link) bool { return !named(l) && !l.Match.MAC.Set }

// matchMAC uses the permanent address where the present one will change. A veth
// has no permanent address, so it is not used everywhere.
func matchMAC(match syntax.UnitSection, l *plan.Link) {
	if l.MAC.Set || (l.Master != nil && l.Master.Kind == model.KindBond) {
		set(match, "PermanentMACAddress", l.Match.MAC)
	} else {
		set(match, "MACAddress", l.Match.MAC)
	}
}

func matchDrivers(match syntax.UnitSection, l *plan.Link) {
	if len(l.Match.Drivers) > 0 {
		match.Set("Driver", strings.Join(model.Values(l.Match.Drivers), " "))
	}
}

// matchNoVirtual keeps out the links that take a NIC's MAC, or whose names
// start with its name. Kind= would do the same, but only from systemd 251.
func matchNoVirtual(match syntax.UnitSection) { match.Set("Type", "!bond bridge vlan") }
