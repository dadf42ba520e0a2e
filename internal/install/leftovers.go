package install

import (
	"slices"

	"netrender/diag"
	"netrender/internal/claims"
	"netrender/internal/conffile"
	"netrender/render"
)

// checkLeftovers deals with other files that claim our links, such as an
// installer's. It comes after the wanted files, and before the unwanted ones.
func (p *planner) checkLeftovers(files []render.File, opts Options) {
	others := p.otherFiles(files)
	rivals := claims.Active(p.root, others, opts.Backend)
	if len(rivals) == 0 {
		return
	}
	var ours []claims.Claim
	for _, f := range claims.Read(files) {
		ours = append(ours, f.Claims...)
	}
	byFile := map[string][]claims.Conflict{}
	for _, c := range claims.Against(ours, rivals, opts.NICs) {
		byFile[c.Rival.File] = append(byFile[c.Rival.File], c)
	}
	for _, f := range others {
		switch conflicts := byFile[f.Path]; {
		case len(conflicts) == 0:
		case opts.Replace:
			p.displace(f, conflicts)
		default:
			pos := p.at(f.Path)
			pos.Line = conflicts[0].Rival.Line
			advice := "remove it, or pass --replace to move it into the backups"
			if f.Path == conffile.Interfaces { // ifupdown finds our file through it
				advice = "remove that link's stanza, or pass --replace, which keeps the rest of the file"
			}
			p.Diagnostics.Add(diag.Warnf(pos, "this file also claims %s, and may defeat %s", conflicts[0].Link(), conflicts[0].Held.File).
				Advise("%s", advice))
		}
	}
}

// otherFiles returns the network files that the root will have beside ours,
// which include the originals that this install is about to put back.
func (p *planner) otherFiles(files []render.File) []claims.File {
	changing := map[string]bool{}
	for _, f := range files {
		changing["/"+f.Path] = true
	}
	var restored []render.File
	for _, r := range p.remaining() {
		if r.State == Displaced || len(r.Keys) > 0 || p.edited(r, p.look(r.Path).before) {
			continue
		}
		changing["/"+r.Path] = true
		if original := p.original(r); original != nil && original.link == "" {
			restored = append(restored, render.File{Path: r.Path, Data: original.data})
		}
	}
	others := claims.Scan(p.root, func(file string) bool { return changing[file] })
	for _, f := range others {
		if f.Data == nil && f.Err != nil {
			p.Diagnostics.Add(diag.Notef(p.at(f.Path), "this file cannot be read, so it is not known whether it claims one of the links"))
		}
	}
	return slices.Concat(others, claims.Read(restored))
}

func (p *planner) displace(f claims.File, conflicts []claims.Conflict) {
	name := f.Path[1:]
	s := p.look(name)
	var after *node
	if f.Path == conffile.Interfaces {
		// ifupdown finds our file through this one, so only the stanzas can go.
		links := map[string]bool{}
		for _, c := range conflicts {
			links[c.Rival.Name] = true
		}
		after = s.before.replacement(conffile.WithoutInterfaces(f.Data, links), 0o644)
	}
	r := p.adopt(name, s.before, func(r Record) bool { return p.edited(r, s.before) })
	r.State, r.SHA256, r.Mode = Displaced, after.digest(), 0
	p.records = append(p.records, r)
	p.change(name, s, after, Displace)
}
