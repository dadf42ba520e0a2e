package install

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"netrender/diag"
	"netrender/internal/rootfs"
	"netrender/render"
)

// A planner compares what is wanted, what the manifest says and what the root has.
type planner struct {
	*Plan
	disk *disk
	root *rootfs.Root
	// old holds the records that have not been dealt with yet.
	old     map[string]Record
	records []Record
	// taken maps each located path that has a step to the name it was given by.
	taken map[string]string
	// err is the first failure. Planning only reads, so it can safely go on.
	err error
}

func newPlanner(s *Session) (*planner, error) {
	s.disk.forget()
	previous, err := ReadManifest(s.disk.root)
	if err != nil {
		return nil, err
	}
	p := &planner{
		Plan: &Plan{session: s, Previous: previous, Diagnostics: slices.Clone(s.notes)},
		disk: s.disk, root: s.disk.root, old: map[string]Record{}, taken: map[string]string{},
	}
	for _, r := range previous.Files {
		p.old[r.Path] = r
	}
	return p, nil
}

func (p *planner) leaveAlone() *Plan {
	if len(p.old) > 0 {
		p.Diagnostics.Add(diag.Warnf(diag.Pos{}, "there are no files to install, so the last install is left as it is").
			Advise("to remove it, run: netrender clean --configs"))
	}
	return p.Plan
}

func (p *planner) install(files []render.File, opts Options) (*Plan, error) {
	if opts.DisableCloudInit {
		files = WithCloudInitDropIn(files)
	}
	for _, f := range files {
		if len(f.Keys) > 0 {
			p.putShared(f)
		} else {
			p.put(f)
		}
	}
	p.checkLeftovers(files, opts)
	for _, r := range p.remaining() {
		if r.State != Displaced {
			p.retire(r)
		}
	}
	// A displaced file stays out of the way, or it would defeat the next install.
	p.records = append(p.records, p.remaining()...)
	p.checkEffect(files, opts)
	return p.finish(opts.Backend)
}

func (p *planner) uninstall() (*Plan, error) {
	for _, r := range p.remaining() {
		p.retire(r)
	}
	p.unwanted = append(p.unwanted, p.Previous.Directories...)
	return p.finish(p.Previous.Backend)
}

func (p *planner) remaining() []Record {
	return slices.SortedFunc(maps.Values(p.old), byPath)
}

func byPath(a, b Record) int { return cmp.Compare(a.Path, b.Path) }

// look returns a step that starts from what is at name now.
func (p *planner) look(name string) step {
	var s step
	var err error
	if s.file, err = p.disk.locate(name); err == nil {
		s.before, err = p.disk.read(s.file)
	}
	p.err = cmp.Or(p.err, err)
	return s
}

// set adds a step, unless it would change nothing.
func (p *planner) set(name string, s step, after *node) (changed bool) {
	if other, ok := p.taken[s.file]; ok {
		p.err = cmp.Or(p.err, fmt.Errorf("symlinks make one file of %s and %s", p.root.Path(other), p.root.Path(name)))
	}
	p.taken[s.file] = name
	// NetworkManager ignores a file that is not root's. Only root can mend that.
	if sameContent(s.before, after) && (s.before.uid() == after.uid() || os.Geteuid() != 0) {
		return false
	}
	s.after = after
	p.steps = append(p.steps, s)
	return true
}

// change is set for a path that the user is told about.
func (p *planner) change(name string, s step, after *node, action Action) {
	switch changed := p.set(name, s, after); {
	case !changed && action != Update:
		return
	case !changed:
		action, after = Unchanged, s.before
	case action == Update && s.before == nil:
		action = Create
	case action == Restore && after == nil:
		action = Remove
	}
	p.Changes = append(p.Changes, Change{Path: name, Action: action, before: s.before, after: after})
}

// adopt returns the record for a path that is about to be changed, and makes
// sure that what is there now is not lost.
func (p *planner) adopt(name string, now *node, edited func(Record) bool) Record {
	r, known := p.old[name]
	delete(p.old, name)
	switch {
	case now == nil:
	case !known:
		r.Original = &Original{Symlink: now.link, Mode: Mode(now.mode), UID: now.owner.uid, GID: now.owner.gid, Label: now.label}
		if now.link == "" {
			p.keep(BackupDir+"/"+name, now)
		}
	case edited(r):
		p.keep(EditedDir+"/"+name, now)
		p.Diagnostics.Add(diag.Warnf(p.at(name), "this file was changed after the last install, and the change is overwritten").
			Advise("the changed file is kept as %s; put the change in the input instead", p.root.Path(EditedDir+"/"+name)))
	}
	r.Path = name
	return r
}

// keep stores a copy that only its owner can read, as it may hold a secret.
func (p *planner) keep(name string, n *node) {
	p.set(name, p.look(name), &node{data: n.data, link: n.link, mode: 0o600})
}

func (p *planner) at(name string) diag.Pos {
	return diag.Pos{File: diag.NewFile(p.root.Path(name), nil)}
}

func (p *planner) put(f render.File) {
	s := p.look(f.Path)
	digest := Digest(f.Data)
	r := p.adopt(f.Path, s.before, func(r Record) bool {
		now := s.before.digest()
		return now != r.SHA256 && now != digest
	})
	r.State, r.SHA256, r.Mode, r.Keys = Installed, digest, Mode(f.Mode), nil
	p.records = append(p.records, r)
	p.change(f.Path, s, s.before.replacement(f.Data, f.Mode), Update)
}

// replacement returns a file of ours to take n's place, and its SELinux label.
func (n *node) replacement(data []byte, mode os.FileMode) *node {
	next := &node{data: data, mode: mode}
	if n != nil {
		next.label = n.label
	}
	return next
}

// edited reports whether a record's path holds something of which there is no
// other copy: neither what was written there, nor the original.
func (p *planner) edited(r Record, now *node) bool {
	return now != nil && now.digest() != r.SHA256 && now.digest() != p.original(r).digest()
}

// retire undoes a record that is no longer wanted.
func (p *planner) retire(r Record) {
	delete(p.old, r.Path)
	if len(r.Keys) > 0 {
		p.retireShared(r)
		return
	}
	s, original := p.look(r.Path), p.original(r)
	if p.edited(r, s.before) {
		advice := "remove it, or give it another name to keep it"
		if r.Original != nil {
			advice += "; the next run then puts the original back"
		}
		p.Diagnostics.Add(diag.Warnf(p.at(r.Path), "this file is no longer wanted, but it has been edited, so it is left").Advise("%s", advice))
		r.State = Stale
		p.records = append(p.records, r)
		return
	}
	if original == nil && r.Original != nil {
		p.Diagnostics.Add(diag.Warnf(p.at(BackupDir+"/"+r.Path), "this backup is gone, so the original cannot be put back"))
	}
	p.change(r.Path, s, original, Restore)
	p.dropBackup(r)
}

// original returns what was at a record's path first, if that can still be had.
func (p *planner) original(r Record) *node {
	o := r.Original
	if o == nil {
		return nil
	}
	n := &node{link: o.Symlink, mode: os.FileMode(o.Mode), owner: &owner{o.UID, o.GID}, label: o.Label}
	if o.Symlink == "" {
		backup := p.look(BackupDir + "/" + r.Path).before
		if backup == nil {
			return nil
		}
		n.data = backup.data
	}
	return n
}

func (p *planner) dropBackup(r Record) {
	name := BackupDir + "/" + r.Path
	if r.Original == nil || !p.set(name, p.look(name), nil) {
		return
	}
	for ; name != BackupDir; name = path.Dir(name) {
		if file, err := p.disk.locate(name); err == nil {
			p.unwanted = append(p.unwanted, path.Dir(file))
		}
	}
}

// finish adds the manifest, as one more step of the same transaction.
func (p *planner) finish(backend render.Backend) (*Plan, error) {
	slices.SortFunc(p.Changes, func(a, b Change) int { return cmp.Compare(a.Path, b.Path) })
	slices.SortFunc(p.records, byPath)
	s := p.look(ManifestPath)
	m := &Manifest{FormatVersion: formatVersion, Backend: backend, Files: p.records, Directories: slices.Clone(p.Previous.Directories)}
	for _, dir := range foldersToCreate(p.disk, p.steps) {
		if !strings.HasPrefix(dir+"/", path.Dir(s.file)+"/") {
			m.Directories = append(m.Directories, dir)
		}
	}
	slices.Sort(m.Directories)
	m.Directories = slices.Compact(m.Directories)

	var after *node
	if len(m.Files) > 0 {
		after = &node{data: encode(m), mode: 0o644}
		// A private file's hash would let anyone test guesses at its password.
		if slices.ContainsFunc(m.Files, func(r Record) bool { return r.Mode != 0 && r.Mode&0o004 == 0 }) {
			after.mode = 0o600
		}
	}
	p.set(ManifestPath, s, after)
	if p.err != nil {
		return nil, p.err
	}
	return p.Plan, nil
}
