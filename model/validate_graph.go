package model

import (
	"slices"
	"strings"

	"netrender/diag"
)

// links checks each link, and then how they refer to each other.
func (k *checker) links(given []*Link) []*Link {
	byID := make(map[string]*Link, len(given))
	names := make(map[string]*Link, len(given))
	// A rejected link stays in byID, so that references to it are not reported too.
	rejected := map[*Link]bool{}
	links := make([]*Link, 0, len(given))
	for _, original := range given {
		if original == nil {
			k.reject(diag.Errorf(diag.Pos{}, "a link is nil"))
			continue
		}
		l := new(*original)
		if first := byID[l.ID]; first != nil {
			k.reject(diag.Errorf(l.Pos, "device %q is defined twice", l.ID).Advise("merge it with the definition%s", onLine(first.Pos)))
			continue
		}
		byID[l.ID] = l
		links = append(links, l)
		if !k.link(l) || !k.uniqueName(l, names) {
			rejected[l] = true
		}
	}
	k.ports(links, byID)
	k.parents(links, byID, rejected)
	k.cycles(links, byID, rejected)
	k.sameNIC(links)
	return slices.DeleteFunc(links, func(l *Link) bool { return rejected[l] })
}

// onLine returns " on line N", or "" where there is no line.
func onLine(pos diag.Pos) string {
	if pos.Line == 0 {
		return ""
	}
	return " on line " + diag.Pos{Line: pos.Line}.String()
}

func (k *checker) uniqueName(l *Link, names map[string]*Link) bool {
	if !l.Name.Set {
		return true
	}
	if first := names[l.Name.Value]; first != nil {
		return k.reject(diag.Errorf(l.Name.Pos, "%q and %q are both named %q", first.ID, l.ID, l.Name.Value).
			Advise("give each link a name of its own"))
	}
	names[l.Name.Value] = l
	return true
}

func (k *checker) ports(links []*Link, byID map[string]*Link) {
	masters := map[string]*Link{}
	for _, l := range links {
		l.Ports = filter(l.Ports, func(ref Item[string]) bool {
			port, master := byID[ref.Value], masters[ref.Value]
			switch {
			case port == nil:
				return k.reject(diag.Errorf(ref.Pos, "port %q of %q is not defined", ref.Value, l.ID))
			case master == l:
				return k.reject(diag.Errorf(ref.Pos, "%q is listed twice as a port of %q", ref.Value, l.ID))
			case master != nil:
				return k.reject(diag.Errorf(ref.Pos, "%q is a port of both %q and %q", ref.Value, master.ID, l.ID).
					Advise("a link can be in only one bond or bridge"))
			case port.Kind == KindLoopback, port != l && port.Kind == KindBridge && l.Kind == KindBridge:
				return k.reject(diag.Errorf(ref.Pos, "%s %q cannot be a port of %s %q", port.Kind, port.ID, l.Kind, l.ID))
			}
			masters[ref.Value] = l
			return true
		})
	}
}

func (k *checker) parents(links []*Link, byID map[string]*Link, rejected map[*Link]bool) {
	type tagged struct {
		parent string
		tag    uint16
	}
	taken := map[tagged]*Link{}
	for _, l := range links {
		if l.VLAN == nil || rejected[l] {
			continue
		}
		key := tagged{l.VLAN.Parent.Value, l.VLAN.Tag.Value}
		switch {
		case byID[key.parent] == nil:
			k.reject(diag.Errorf(l.VLAN.Parent.Pos, "VLAN %q is on %q, which is not defined", l.ID, key.parent))
			rejected[l] = true
		case taken[key] != nil:
			k.reject(diag.Errorf(l.VLAN.Tag.Pos, "%q and %q are both VLAN %d on %q", taken[key].ID, l.ID, key.tag, key.parent).
				Advise("Linux allows one link for each tag on a parent"))
			rejected[l] = true
		default:
			taken[key] = l
		}
	}
}

// cycles rejects a link that is built on itself, through ports and parents.
func (k *checker) cycles(links []*Link, byID map[string]*Link, rejected map[*Link]bool) {
	const open, closed = 1, 2
	state := make(map[*Link]int, len(links))
	var path []string
	var visit func(l *Link)
	follow := func(from *Link, ref Item[string]) {
		switch lower := byID[ref.Value]; {
		case lower == nil || rejected[from]:
		case state[lower] == open:
			loop := append(slices.Clone(path[slices.Index(path, lower.ID):]), lower.ID)
			k.reject(diag.Errorf(ref.Pos, "links form a cycle: %s", strings.Join(loop, " is on ")))
			rejected[from] = true
		default:
			visit(lower)
		}
	}
	visit = func(l *Link) {
		if state[l] == closed {
			return
		}
		state[l], path = open, append(path, l.ID)
		for _, port := range l.Ports {
			follow(l, port)
		}
		if l.VLAN != nil {
			follow(l, l.VLAN.Parent)
		}
		state[l], path = closed, path[:len(path)-1]
	}
	for _, l := range links {
		visit(l)
	}
}

// sameNIC warns of two links that would claim one NIC. Hyper-V gives a NIC and
// its virtual function one MAC, so a driver or a name can tell them apart.
func (k *checker) sameNIC(links []*Link) {
	seen := map[MAC]*Link{}
	for _, l := range links {
		mac := l.Match.MAC
		if !mac.Set || l.Match.Name.Set || len(l.Match.Drivers) > 0 {
			continue
		}
		if first := seen[mac.Value]; first != nil {
			k.problems.Add(diag.Warnf(mac.Pos, "%q and %q both match the NIC with MAC %s", first.ID, l.ID, mac.Value).
				Advise("only one of them can take effect"))
			continue
		}
		seen[mac.Value] = l
	}
}
