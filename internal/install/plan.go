package install

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"netrender/diag"
	"netrender/internal/textdiff"
)

// A Plan is what an install does to a root.
type Plan struct {
	// Changes are sorted by path. They cover every wanted file, and every other
	// that changes, but not the manifest or the backups.
	Changes []Change
	// Diagnostics tell what was left, and why the files may not take effect.
	Diagnostics diag.List
	// Previous is the manifest before the install.
	Previous *Manifest

	session *Session
	steps   []step
	// unwanted are folders to remove if they end up empty.
	unwanted []string
	// created are the folders that Commit made.
	created   []string
	committed bool
}

// An Action is what happens to one path.
type Action string

// The actions.
const (
	Create    Action = "create"
	Update    Action = "update"
	Remove    Action = "remove"
	Restore   Action = "restore"
	Displace  Action = "displace"
	Unchanged Action = "unchanged"
)

// A Change is one path's part in a Plan.
type Change struct {
	Path   string
	Action Action

	before, after *node
}

// Before returns the path's content ahead of the install, or nil if it has no file.
func (c Change) Before() []byte { return c.before.bytes() }

// After returns the content that the install leaves, or nil if it leaves no file.
func (c Change) After() []byte { return c.after.bytes() }

// Mode returns the permission bits that the install leaves, or 0 if it leaves no file.
func (c Change) Mode() fs.FileMode {
	if c.after == nil || c.after.link != "" {
		return 0
	}
	return c.after.mode
}

func (n *node) bytes() []byte {
	if n == nil {
		return nil
	}
	return n.data
}

// Diff returns the change as a unified diff with secrets masked. What such a
// diff cannot say comes first, on lines that patch ignores.
func (c Change) Diff() string {
	if c.Action == Unchanged {
		return ""
	}
	oldName, newName, remark := "a/"+c.Path, "b/"+c.Path, ""
	switch {
	case c.before == nil:
		oldName = "/dev/null"
	case c.after == nil:
		newName = "/dev/null"
	}
	diff := textdiff.Unified(oldName, newName, string(c.Before()), string(c.After()))
	was, is := c.before.describe(), c.after.describe()
	switch {
	case was != is:
		remark = fmt.Sprintf("# /%s: %s -> %s\n", c.Path, was, is)
	case diff == "":
		remark = fmt.Sprintf("# /%s: owner %d -> owner %d\n", c.Path, c.before.uid(), c.after.uid())
	}
	return remark + diff
}

func (n *node) describe() string {
	switch {
	case n == nil:
		return "absent"
	case n.link != "":
		return fmt.Sprintf("symlink to %q", n.link)
	}
	return "mode " + Mode(n.mode).String()
}

// Changed reports whether any of the root's configuration changes.
func (p *Plan) Changed() bool {
	return slices.ContainsFunc(p.Changes, func(c Change) bool { return c.Action != Unchanged })
}

// Commit carries out the plan. After an error the root is as it was.
func (p *Plan) Commit() error {
	if p.session.lock == nil || p.committed {
		return errors.New("the plan is a preview, or is already committed")
	}
	t, err := p.run(p.steps, p.unwanted)
	if err == nil {
		p.created, p.committed = t.journal.Created, true
	}
	return err
}

// Rollback goes back, all or nothing, to exactly the files, backups and
// manifest that there were before Commit. The session must still be open.
func (p *Plan) Rollback() error {
	if !p.committed {
		return nil
	}
	d := p.session.disk
	d.forget()
	if _, err := repair(d); err != nil {
		return err
	}
	var back []step
	for _, s := range p.steps {
		// The back end may have rewritten a file since, resolv.conf above all.
		now, err := d.read(s.file)
		if err != nil {
			return err
		}
		if now != nil || s.before != nil {
			back = append(back, step{file: s.file, before: now, after: s.before})
		}
	}
	_, err := p.run(back, p.created)
	p.committed = err != nil
	return err
}

func (p *Plan) run(steps []step, unwanted []string) (*transaction, error) {
	d := p.session.disk
	d.forget()
	t := newTransaction(d, steps, true)
	t.journal.Unwanted = unwanted
	if err := t.run(); err != nil {
		return nil, err
	}
	if t.untidy != nil {
		p.Diagnostics.Add(diag.Warnf(diag.Pos{}, "the files are in place, but tidying up failed: %v", t.untidy).
			Advise("the next install finishes it"))
	}
	if len(t.unlabelled) > 0 {
		p.Diagnostics.Add(relabelWarning(d.root, t.unlabelled))
	}
	return t, nil
}
