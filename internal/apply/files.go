package apply

import (
	"path"
	"slices"

	"netrender/internal/claims"
	"netrender/internal/install"
	"netrender/internal/kernel"
	"netrender/internal/plan"
	"netrender/internal/syntax"
	"netrender/render"
)

// fileChanges are what an install changes, link by link. They come from the
// files themselves, since the old ones may be anybody's.
type fileChanges struct {
	// old and new hold the claims of the files that the install covers, before
	// and after it.
	old, new []claims.Claim
	// differing are those of either side that the other lacks.
	differing []claims.Claim
	// sharedDNS says that a file with the whole machine's DNS changes.
	sharedDNS bool
}

func compareFiles(changes []install.Change) fileChanges {
	var before, after []render.File
	var f fileChanges
	for _, c := range changes {
		if data := c.Before(); data != nil {
			before = append(before, render.File{Path: c.Path, Data: data})
		}
		if data := c.After(); data != nil {
			after = append(after, render.File{Path: c.Path, Data: data})
		}
		if c.Action != install.Unchanged && (c.Path == syntax.ResolvConf || c.Path == syntax.SUSEConfig) {
			f.sharedDNS = true
		}
	}
	f.old, f.new = linkClaims(claims.Read(before)), linkClaims(claims.Read(after))
	f.differing = slices.Concat(without(f.old, f.new), without(f.new, f.old))
	return f
}

// linkClaims leaves out udev rules. They only name NICs, and whether a NIC
// needs renaming is for the kernel to say.
func linkClaims(files []claims.File) []claims.Claim {
	var all []claims.Claim
	for _, f := range files {
		if path.Ext(f.Path) != ".rules" {
			all = append(all, f.All...)
		}
	}
	return all
}

func without(these, those []claims.Claim) []claims.Claim {
	has := make(map[claims.Claim]bool, len(those))
	for _, c := range those {
		c.Line = 0
		has[c] = true
	}
	return slices.DeleteFunc(slices.Clone(these), func(c claims.Claim) bool {
		c.Line = 0
		return has[c]
	})
}

// claimed returns the links in state that c is about.
func claimed(c claims.Claim, state *kernel.State) []*kernel.Link {
	named := state.Named(c.Name)
	if named != nil && !c.MAC.IsValid() {
		return []*kernel.Link{named}
	}
	if c.Virtual {
		return nil
	}
	found := state.Match(c.Match())
	if len(found) == 0 && named != nil && !named.PermanentMAC.IsValid() {
		// A veth that was given a MAC has no trace of the one that it is matched by.
		return []*kernel.Link{named}
	}
	return found
}

// A footprint is what a set of files says of the links in a state.
type footprint map[*kernel.Link][]claims.Claim

func newFootprint(all []claims.Claim, state *kernel.State) footprint {
	f := footprint{}
	for _, c := range all {
		for _, l := range claimed(c, state) {
			f[l] = append(f[l], c)
		}
	}
	return f
}

func (f footprint) sets(l *kernel.Link, setting func(claims.Claim) bool) bool {
	return slices.ContainsFunc(f[l], setting)
}

// words returns all that the files say of the links.
func (f footprint) words(links ...*kernel.Link) mentions {
	words := mentions{}
	for _, l := range links {
		for _, c := range f[l] {
			for _, word := range c.Words() {
				words[word] = true
			}
		}
	}
	return words
}

// mentions are the words of some files. An address, a route or a rule in the
// kernel is put down to those files only if they hold its addresses and its
// table, which spares what a VPN, keepalived or an administrator has added.
type mentions map[string]bool

func (m mentions) address(a kernel.Address) bool { return !a.Dynamic() && m[a.Prefix.Addr().String()] }

func (m mentions) route(r kernel.Route) bool {
	return r.Static() && m.table(r.Table) && (r.To.Bits() == 0 || m[r.To.Addr().String()]) &&
		(m[r.Via.String()] || (!r.Via.IsValid() && r.To.Bits() > 0))
}

func (m mentions) rule(r kernel.Rule) bool {
	return !r.Exotic && (r.From.IsValid() || r.To.IsValid()) && m.table(r.Table) &&
		(!r.From.IsValid() || m[r.From.Addr().String()]) && (!r.To.IsValid() || m[r.To.Addr().String()])
}

func (m mentions) table(table uint32) bool { return table == plan.MainTable || m[plan.Number(table)] }
