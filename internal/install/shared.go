package install

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"netrender/diag"
	"netrender/internal/syntax"
	"netrender/render"
)

// lookShared is like look, but follows a symlink, so as to edit the file that
// others read. It is false for a resolv.conf that is a symlink or a mount
// point, which belongs to a resolver or to the host of a chroot.
func (p *planner) lookShared(name string) (step, bool) {
	if name == syntax.ResolvConf && (p.root.IsSymlink(name) || p.root.IsMountPoint(name)) {
		return step{}, false
	}
	resolved, err := p.root.Resolve(name)
	if err != nil {
		p.err = cmp.Or(p.err, err)
		return step{}, true
	}
	return p.look(resolved), true
}

// putShared sets our keys in the file as it is now, which may not be as it was
// when it was rendered.
func (p *planner) putShared(f render.File) {
	s, ours := p.lookShared(f.Path)
	if !ours {
		p.Diagnostics.Add(diag.Warnf(p.at(f.Path), "this is a symlink or a mount point, so it is left, and lacks the DNS settings").
			Advise("render for this root, so that DNS is set through the back end"))
		return
	}
	text := s.before.bytes()
	r := p.adopt(f.Path, s.before, func(r Record) bool {
		return slices.ContainsFunc(r.Keys, func(k Key) bool {
			now := syntax.KeyText(f.Path, text, k.Name)
			return slices.Contains(f.Keys, k.Name) && now != k.Text && now != syntax.KeyText(f.Path, f.Data, k.Name)
		})
	})
	was := map[string]string{}
	for _, name := range f.Keys {
		was[name] = syntax.KeyText(f.Path, text, name)
	}
	for _, k := range r.Keys {
		if _, wanted := was[k.Name]; wanted {
			was[k.Name] = k.Was
		} else {
			text = p.undoKey(f.Path, text, k)
		}
	}
	if len(s.before.bytes()) == 0 {
		text = f.Data
	} else {
		text = syntax.RestoreKeys(f.Path, text, f.Data, f.Keys)
	}

	after := &node{data: text, mode: f.Mode}
	if s.before != nil {
		after = s.before.with(text)
	}
	// The rest of the file is not ours, so no hash of the whole is kept.
	r.State, r.SHA256, r.Mode, r.Keys = Installed, "", 0, nil
	for _, name := range f.Keys {
		r.Keys = append(r.Keys, Key{Name: name, Text: syntax.KeyText(f.Path, text, name), Was: was[name]})
	}
	p.records = append(p.records, r)
	p.change(f.Path, s, after, Update)
}

// with returns n with other content, and the same mode, owner and label.
func (n node) with(data []byte) *node {
	n.data = data
	return &n
}

func (p *planner) undoKey(name string, text []byte, k Key) []byte {
	switch syntax.KeyText(name, text, k.Name) {
	case k.Was:
	case k.Text:
		return syntax.RestoreKeys(name, text, []byte(k.Was), []string{k.Name})
	default:
		p.Diagnostics.Add(diag.Warnf(p.at(name), "%s is no longer wanted here, but it has been edited, so it is left", k.Name))
	}
	return text
}

func (p *planner) retireShared(r Record) {
	if p.root.IsMountPoint(r.Path) {
		// Our keys are still there, underneath.
		r.State = Stale
		p.records = append(p.records, r)
		return
	}
	s, ours := p.lookShared(r.Path)
	if ours && s.before != nil {
		p.change(r.Path, s, p.withoutKeys(r, s.before), Restore)
	}
	p.dropBackup(r)
}

func (p *planner) withoutKeys(r Record, now *node) *node {
	text := now.data
	var names []string
	for _, k := range r.Keys {
		text = p.undoKey(r.Path, text, k)
		names = append(names, k.Name)
	}
	original := p.original(r)
	first := original.bytes()
	switch {
	case len(first) == 0 && onlyHeader(text):
		return original
	case original != nil && bytes.Equal(text, syntax.RestoreKeys(r.Path, first, first, names)):
		// Nobody else has changed it. Editing by key gathers a key's lines and
		// ends the last line, so only the backup has the very same bytes.
		return now.with(first)
	}
	return now.with(text)
}

// onlyHeader reports whether text is no more than the comment that a renderer
// puts at the top of a new file.
func onlyHeader(text []byte) bool {
	for line := range strings.Lines(string(text)) {
		if line = strings.Trim(line, "#; \n"); line != "" && !strings.HasSuffix(line, "automatically, do not edit.") {
			return false
		}
	}
	return true
}
