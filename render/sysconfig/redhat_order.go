package sysconfig

import (
	"cmp"
	"strconv"
	"strings"

	"netrender/internal/plan"
	"netrender/model"
)

// A turn is a link's place in the order in which the network service starts
// links. That goes by their sorts and the names of their files, and takes no
// account of what is built on what.
type turn struct {
	round int
	// file is what follows "ifcfg-". It sorts by its stem, and then the number after that.
	file, stem string
	number     float64
}

func turnOf(l *plan.Link, file string) turn {
	const digits = "0123456789"
	t := turn{file: file, stem: file}
	if at := strings.IndexAny(file, digits); at >= 0 {
		// As sort(1) reads a number, eth0.10 comes before eth0.2.
		fraction, _ := strings.CutPrefix(strings.TrimLeft(file[at:], digits), ".")
		t.stem = file[:at]
		t.number, _ = strconv.ParseFloat(strings.TrimSuffix(file[at:], strings.TrimLeft(fraction, digits)), 64)
	}
	switch {
	case l.Kind == model.KindBridge:
		t.round = 2
	case strings.Contains(l.Device, ".") || strings.HasPrefix(l.Device, "vlan"):
		t.round = 1
	}
	return t
}

func (t turn) before(other turn) bool {
	return cmp.Or(cmp.Compare(t.round, other.round), cmp.Compare(t.stem, other.stem),
		cmp.Compare(t.number, other.number), cmp.Compare(t.file, other.file)) < 0
}

// turns holds the turn of each link that has been given one.
type turns map[*plan.Link]turn

// fileName returns the name for l's files. A VLAN that would start before its
// parent gets the parent's name in front, joined by a mark that no link's name
// can have. Lower links must be asked for first.
func (all turns) fileName(p *plan.Plan, l *plan.Link) string {
	own := turnOf(l, l.Device)
	if parent := l.Parent; parent != nil && l.StartsAtBoot() {
		made := all[parent]
		if parent.Kind == model.KindBridge {
			// The first of its ports makes it.
			for _, port := range parent.Ports {
				if all[port].before(made) {
					made = all[port]
				}
			}
		}
		switch {
		case made.before(own):
		case made.round == own.round:
			own = turnOf(l, made.file+"~"+l.Device)
		case !parent.Kind.Physical():
			p.LoseLink(l, `its file is written, but the network service starts it before `+parent.Device+` exists; give it a name such as "vlan`+plan.Number(l.VLAN.Tag.Value)+`"`)
		}
	}
	all[l] = own
	return own.file
}
