package install

import (
	"slices"

	"netrender/diag"
	"netrender/internal/claims"
	"netrender/internal/conffile"
	"netrender/render"
)

// checkLeftovers deals with other files that claim our links, such as an
// installer's. It must come after the planning of our own files.
func (p *planner) checkLeftovers(files []render.File, opts Options) {
	planned := map[string]bool{}
	var restored []render.File
	for _, c := range p.Changes {
		planned["/"+c.Path] = true
		if c.Action == Restore {
			restored = append(restored, render.File{Path: c.Path, Data: c.After()})
		}
	}
	others := claims.Scan(p.root, func(file string) bool { return planned[file] })
	for _, f := range others {
		if f.Data == nil && f.Err != nil {
			p.Diagnostics.Add(diag.Notef(p.at(f.Path), "this file cannot be read, so it is not known whether it claims one of the links"))
		}
	}
	rivals := claims.Active(p.root, append(others, claims.Read(restored)...), opts.Backend)
	if len(rivals) == 0 {
		return
	}
	var ours []claims.Claim
	for _, f := range claims.Read(files) {
		ours = append(ours, f.Claims...)
	}
	conflicts := claims.Against(ours, rivals, opts.NICs)
	for len(conflicts) > 0 {
		n := 1
		for n < len(conflicts) && conflicts[n].Rival.File == conflicts[0].Rival.File {
			n++
		}
		p.leftover(conflicts[:n], opts.Replace, planned[conflicts[0].Rival.File])
		conflicts = conflicts[n:]
	}
}

// leftover takes the conflicts of one file.
func (p *planner) leftover(conflicts []claims.Conflict, replace, comingBack bool) {
	first := conflicts[0]
	name := first.Rival.File[1:]
	stale := slices.ContainsFunc(p.records, func(r Record) bool { return r.Path == name })
	if replace && !comingBack && !stale {
		p.displace(name, conflicts)
		return
	}
	pos := p.at(name)
	pos.Line = first.Rival.Line
	d := diag.Warnf(pos, "this file also claims %s, and may defeat %s", first.Link(), first.Held.File)
	switch {
	case stale:
		d = d.Advise("remove it")
	case comingBack:
		d = d.Advise("it is the original that this install puts back: install again with --replace")
	default:
		d = d.Advise("remove it, or pass --replace to move it into the backups")
	}
	p.Diagnostics.Add(d)
}

func (p *planner) displace(name string, conflicts []claims.Conflict) {
	s := p.look(name)
	if s.before == nil {
		return
	}
	var after *node
	if "/"+name == conffile.Interfaces {
		// ifupdown finds our file through this one, so only the stanzas can go.
		data, _ := p.root.ReadFile(name)
		links := map[string]bool{}
		for _, c := range conflicts {
			links[c.Rival.Name] = true
		}
		after = &node{data: conffile.WithoutInterfaces(data, links), mode: 0o644, label: s.before.label}
	}
	r := p.adopt(name, s.before, func(r Record) bool {
		return s.before.digest() != r.SHA256 && s.before.digest() != p.original(r).digest()
	})
	r.State, r.SHA256 = Displaced, after.digest()
	p.records = append(p.records, r)
	p.change(name, s, after, Displace)
}
