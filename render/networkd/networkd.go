// Package networkd renders a config as the files of systemd-networkd: see
// systemd.network(5), systemd.netdev(5) and systemd.link(5).
package networkd

import (
	"fmt"
	"slices"

	"netrender/internal/plan"
	"netrender/internal/syntax"
	"netrender/model"
	"netrender/render"
)

// Render returns files for /etc/systemd/network. It is a [render.Renderer].
//
// Each link gets a .network file. A bond, bridge or VLAN also gets a .netdev
// file, and a NIC that is renamed or woken by LAN gets a .link file.
func Render(cfg *model.Config, opts render.Options) render.Result {
	return plan.Render(cfg, opts, plan.Format{Backend: render.Networkd, Write: write})
}

func write(p *plan.Plan) {
	singlesOut := slices.ContainsFunc(p.Links, func(l *plan.Link) bool { return l.Kind.Physical() && !matchesMany(l) })
	for _, l := range p.Links {
		// A NIC takes the first file that fits, so a catch-all has to come last.
		rank := "10"
		if singlesOut && matchesMany(l) {
			rank = "11"
		}
		stem := "etc/systemd/network/" + rank + "-cloud-init-" + l.Name.Or(l.ID)
		p.AddFile(stem+".link", 0o644, linkFile(p, l))
		p.AddFile(stem+".netdev", 0o644, netdevFile(p, l))
		p.AddFile(stem+".network", 0o644, networkFile(p, l))
	}
	p.LoseHomelessDNS()
	p.NoteRenameClashes()
}

// set writes a setting unless it is unset.
func set[T comparable](s syntax.UnitSection, key string, o model.Opt[T]) {
	if !o.Set {
		return
	}
	if flag, isFlag := any(o.Value).(bool); isFlag {
		s.Set(key, syntax.YesNo(flag))
		return
	}
	s.Set(key, fmt.Sprint(o.Value))
}
