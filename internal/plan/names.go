package plan

import (
	"slices"
	"strings"

	"netrender/diag"
	"netrender/internal/syntax"
	"netrender/model"
	"netrender/render"
)

// Naming says how a link's kernel name is known.
type Naming int

const (
	// Unknown means that Device is empty: the link matches a pattern of names,
	// or its ID cannot be a name.
	Unknown Naming = iota
	// Stated means that the input names the link, or matches one literal name.
	Stated
	// Renamed means that the input matches a NIC and gives it a name.
	Renamed
	// Known means that the input matches a MAC, whose NIC is in Options.NICs.
	Known
	// Assumed means that Device is the link's ID, which holds only if the
	// renderer renames the NIC to it.
	Assumed
)

func (p *Plan) findNames() {
	taken := make(map[string]bool, len(p.Links))
	// A name from the input comes first, then one from the machine, then the ID.
	for _, find := range []func(*Link) (string, Naming){statedName, p.knownName, assumedName} {
		for _, l := range p.Links {
			if l.Naming != Unknown {
				continue
			}
			if name, naming := find(l); naming != Unknown && (l.Name.Set || !taken[name]) {
				l.Device, l.Naming, taken[name] = name, naming, true
			}
		}
	}
}

func statedName(l *Link) (string, Naming) {
	switch {
	case l.Name.Set && l.Match.IsZero():
		return l.Name.Value, Stated
	case l.Name.Set:
		return l.Name.Value, Renamed
	case l.Match.Name.Set && model.CheckName(l.Match.Name.Value) == nil:
		return l.Match.Name.Value, Stated
	case l.Kind == model.KindNetplan:
		return l.ID, Stated
	}
	return "", Unknown
}

func (p *Plan) knownName(l *Link) (string, Naming) {
	for _, nic := range p.Options.NICs {
		if l.Match.MAC.Is(nic.MAC) {
			return nic.Name, Known
		}
	}
	return "", Unknown
}

func assumedName(l *Link) (string, Naming) {
	if (l.Match.Name.Set && !l.Match.MAC.Set) || model.CheckName(l.ID) != nil {
		return "", Unknown
	}
	return l.ID, Assumed
}

// Name returns l's kernel name, for a file that cannot do without it, or false
// if it cannot be known. The renderer must then write the rename of each link
// for which Renames is true.
func (p *Plan) Name(l *Link) (string, bool) {
	if l.Naming == Assumed && !l.nameUsed {
		advice := `only one NIC can take the name, so any other with that driver is left out; match each by its MAC, and give it a "set-name"`
		if l.Match.MAC.Set {
			advice = "to keep the NIC's own name, pass --mac NAME," + l.Match.MAC.Value.String()
		}
		p.Diagnostics.Add(diag.Notef(l.Pos, "%s needs a name for the NIC that %q matches, so it is renamed to %s", p.backend, l.ID, l.Device).
			Advise("%s", advice))
	}
	l.nameUsed = true
	return l.Device, l.Naming != Unknown
}

// Renames reports whether the files have to give l's NIC the name l.Device:
// because the input says so, or because Plan.Name has promised that name.
func (l *Link) Renames() bool {
	return l.Naming == Renamed || (l.nameUsed && (l.Naming == Known || l.Naming == Assumed))
}

// dropLinks reports and removes the links that the back end cannot have at all.
func (p *Plan) dropLinks(needsNames bool) {
	p.Links = slices.DeleteFunc(p.Links, func(l *Link) bool {
		why := ""
		switch {
		case l.Kind == model.KindNetplan && p.backend != render.Netplan:
			why = onlyNetplan
		case l.VLAN != nil && p.byID[l.VLAN.Parent.Value] == nil:
			why = "its parent " + l.VLAN.Parent.Value + " is lost"
		case needsNames && l.Naming == Unknown:
			why = string(p.backend) + ` needs a name for each link: match one NIC and give it a "set-name"`
		default:
			if needsNames {
				p.Name(l)
			}
			return false
		}
		p.LoseLink(l, why)
		delete(p.byID, l.ID)
		return true
	})
}

// RenameRulesPath returns where a dialect's udev rules go.
func RenameRulesPath(dialect render.Dialect) string {
	if dialect == render.SUSE {
		// SUSE's own generator owns 70-persistent-net.rules.
		return "etc/udev/rules.d/85-persistent-net-cloud-init.rules"
	}
	return "etc/udev/rules.d/70-persistent-net.rules"
}

// AddRenameRules adds the udev rules for the links that Renames. It must come
// after every call to Name.
func (p *Plan) AddRenameRules(path string) {
	var rules syntax.Udev
	for _, l := range p.Links {
		if !l.Renames() {
			continue
		}
		rules.Rule(renameRule(l, "KERNEL==")...)
		if property := NameProperty(l.Match.Name.Value); property != "" {
			// These rules come before the one that sets the property.
			rules.Rule(syntax.Clause{Key: "SUBSYSTEM==", Value: "net"}, syntax.Clause{Key: "IMPORT{builtin}=", Value: "net_id"})
			var unnamed []syntax.Clause
			for _, stronger := range StrongerNames(l.Match.Name.Value) {
				unnamed = append(unnamed, syntax.Clause{Key: "ENV{" + stronger + "}!=", Value: "?*"})
			}
			rules.Rule(renameRule(l, "ENV{"+property+"}==", unnamed...)...)
		}
	}
	p.NoteRenameClashes()
	p.add(path, 0o644, "", &rules)
}

// NameProperty returns the udev property that holds a predictable name like
// this one, or "" for any other name. While udev decides what to call a NIC, it
// still has the kernel's name: see systemd.net-naming-scheme(7).
func NameProperty(pattern string) string {
	switch pattern[:min(len(pattern), 3)] {
	case "eno":
		return "ID_NET_NAME_ONBOARD"
	case "ens", "ibs":
		return "ID_NET_NAME_SLOT"
	case "enp", "enP", "en*", "ibp", "ibP":
		return "ID_NET_NAME_PATH"
	case "enx":
		return "ID_NET_NAME_MAC"
	}
	return ""
}

// StrongerNames returns the properties that a NIC must lack to get a name like
// this one. udev works out every name that it can and uses the strongest, so the
// NIC that is called ens3 has enp0s3 as its path name all the same.
func StrongerNames(pattern string) []string {
	switch pattern[:min(len(pattern), 3)] {
	case "ens", "ibs":
		return []string{"ID_NET_NAME_ONBOARD"}
	case "enp", "ibp":
		return []string{"ID_NET_NAME_ONBOARD", "ID_NET_NAME_SLOT"}
	}
	return nil
}

func renameRule(l *Link, nameKey string, more ...syntax.Clause) []syntax.Clause {
	// Any driver at all keeps out the VLANs, bonds and bridges that share the MAC.
	drivers := "?*"
	if len(l.Match.Drivers) > 0 {
		drivers = strings.Join(model.Values(l.Match.Drivers), "|")
	}
	rule := []syntax.Clause{{Key: "SUBSYSTEM==", Value: "net"}, {Key: "ACTION==", Value: "add"}, {Key: "DRIVERS==", Value: drivers}}
	if mac := l.Match.MAC; mac.Set {
		address := mac.Value.String()
		if mac.Value.IsInfiniBand() {
			// Only the last 8 bytes, the port's GUID, last from boot to boot.
			address = "?*" + address[len(address)-len("00:00:00:00:00:00:00:00"):]
		}
		rule = append(rule, syntax.Clause{Key: "ATTR{address}==", Value: address})
	}
	if l.Match.Name.Set {
		rule = append(rule, syntax.Clause{Key: nameKey, Value: l.Match.Name.Value})
	}
	return append(append(rule, more...), syntax.Clause{Key: "NAME=", Value: l.Device})
}

// NoteRenameClashes adds a note if several NICs are renamed to the kernel's own
// ethN names. AddRenameRules calls it; a renderer that renames by other means
// calls it itself.
func (p *Plan) NoteRenameClashes() {
	var first *Link
	var names []string
	for _, l := range p.Links {
		number, isEth := strings.CutPrefix(l.Device, "eth")
		held := l.Match.MAC.Set && slices.Contains(p.Options.NICs, model.NIC{Name: l.Device, MAC: l.Match.MAC.Value})
		if !l.Renames() || held || !isEth || number == "" || strings.Trim(number, "0123456789") != "" {
			continue
		}
		if names = append(names, l.Device); first == nil {
			first = l
		}
	}
	if len(names) > 1 {
		p.Diagnostics.Add(diag.Notef(first.Pos, "the renames to %s work only while no other NIC holds those names", strings.Join(names, ", ")).
			Advise("udev cannot swap names, and the kernel gives out ethN in the order that it finds NICs; names such as lan0 always work"))
	}
}
