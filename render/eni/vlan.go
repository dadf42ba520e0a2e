package eni

import (
	"strings"

	"netrender/diag"
	"netrender/internal/plan"
	"netrender/internal/syntax"
	"netrender/model"
)

func (i *iface) vlan() {
	s, tag := i.first(), plan.Number(i.VLAN.Tag.Value)
	// ifupdown-ng takes whatever follows "vlan" in a name for the tag.
	misread := i.ng && strings.HasPrefix(i.Device, "vlan") && i.Device != "vlan"+tag
	if misread {
		s.Set("requires", i.Parent.Device)
	} else {
		s.Set("vlan-raw-device", i.Parent.Device)
		s.Set("vlan-id", tag)
	}
	// Debian's hooks ignore vlan-id, and make no VLAN whose name has no tag.
	if i.namedByTag(i.Link) || (i.ng && !misread && !i.misnamed(i.Link)) {
		return
	}
	if i.misnamed(i.Link) {
		s.Try(syntax.PreUp, "ip", "link", "del", "dev", i.Device)
	}
	s.Run(syntax.PreUp, "ip", "link", "set", "dev", i.Parent.Device, "up")
	s.Run(syntax.PreUp, createVLAN(i.Link)...)
	i.last().Try(syntax.PostDown, "ip", "link", "del", "dev", i.Device)
}

func createVLAN(l *plan.Link) []string {
	return []string{"ip", "link", "add", "link", l.Parent.Device, "name", l.Device, "type", "vlan", "id", plan.Number(l.VLAN.Tag.Value)}
}

// namedByTag reports whether ifup reads l's parent and tag rightly from its
// name, as in eth0.100. Debian's splits the name at its first dot.
func (w *writer) namedByTag(l *plan.Link) bool {
	return l.Device == l.Parent.Device+"."+plan.Number(l.VLAN.Tag.Value) && (w.ng || !strings.Contains(l.Parent.Device, "."))
}

// misnamed reports whether ifup reads the wrong parent or tag from a VLAN's name.
func (w *writer) misnamed(l *plan.Link) bool {
	return strings.Contains(l.Device, ".") && !w.namedByTag(l)
}

// createMisnamedVLANs makes those VLANs before ifup can try to, and fail.
func (i *iface) createMisnamedVLANs() {
	for _, vlan := range i.VLANs {
		if i.misnamed(vlan) {
			i.last().Try(syntax.PostUp, createVLAN(vlan)...)
		}
	}
}

// checkName warns of a dot that makes ifup fail, by having it take the link for
// a VLAN: in Debian's on another link, and in ifupdown-ng on anything at all.
func (i *iface) checkName() {
	prefix, _, dotted := strings.Cut(i.Device, ".")
	if !dotted {
		return
	}
	isVLAN, known := i.Kind == model.KindVLAN, i.named[prefix] != nil
	if (known && !isVLAN) || (i.ng && !known && !strings.HasPrefix(i.Device, "vlan") && (!isVLAN || i.misnamed(i.Link))) {
		i.plan.Diagnostics.Add(diag.Warnf(i.Pos, "%s: ifup takes the name %s for a VLAN on %s", i.ID, i.Device, prefix).
			Advise("use a name without a dot"))
	}
}
