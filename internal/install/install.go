// Package install puts rendered files into a root, all or none, and keeps
// what it takes to undo that. It activates nothing.
package install

import (
	"errors"

	"netrender/diag"
	"netrender/internal/rootfs"
	"netrender/model"
	"netrender/render"
)

// ErrStrict means that Options.Strict kept an install from happening.
var ErrStrict = errors.New("nothing was written, because there are warnings")

// Options describe an install.
type Options struct {
	// Backend and Dialect are those that the files were rendered for.
	Backend render.Backend
	Dialect render.Dialect
	// NICs help to tell that a name and a MAC are one link.
	NICs []model.NIC
	// DisableCloudInit adds CloudInitDropIn to the files.
	DisableCloudInit bool
	// Replace moves other files that claim our links into the backups.
	Replace bool
	// Strict makes Install and Preview refuse if the plan has a warning.
	Strict bool
}

// A Session holds a root's lock, so that a caller can act between planning,
// committing and rolling back.
type Session struct {
	disk  *disk
	lock  *lock
	notes diag.List
}

// Begin locks the root at dir, waiting for any other install, and repairs one
// that was cut short.
func Begin(dir string) (*Session, error) {
	root, err := rootfs.Open(dir)
	if err != nil {
		return nil, err
	}
	s := &Session{disk: newDisk(root)}
	var did string
	if s.lock, err = acquire(s.disk); err == nil {
		did, err = repair(s.disk)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	if did != "" {
		s.notes.Add(diag.Notef(diag.Pos{}, "an earlier install was cut short, and has now been %s", did))
	}
	return s, nil
}

// Close releases the lock.
func (s *Session) Close() {
	if s.lock != nil {
		s.lock.release()
	}
	s.disk.forget()
	_ = s.disk.root.Close()
}

// Plan works out what it takes to make files the installed set. It writes nothing.
func (s *Session) Plan(files []render.File, opts Options) (*Plan, error) {
	if err := checkFiles(files); err != nil {
		return nil, err
	}
	p, err := newPlanner(s)
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		// A failed render and "config: disabled" both give no files, and
		// neither should take a machine's network away.
		return p.leaveAlone(), nil
	}
	return p.install(files, opts)
}

// Install plans and commits. With ErrStrict it also returns the plan.
func Install(dir string, files []render.File, opts Options) (*Plan, error) {
	s, err := Begin(dir)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	plan, err := s.Plan(files, opts)
	if err != nil {
		return nil, err
	}
	if err := plan.check(opts); err != nil {
		return plan, err
	}
	if err := plan.Commit(); err != nil {
		return nil, err
	}
	return plan, nil
}

// Preview returns the plan that Install would commit. It takes no lock and
// writes nothing, and its plan cannot be committed.
func Preview(dir string, files []render.File, opts Options) (*Plan, error) {
	root, err := rootfs.Open(dir)
	if err != nil {
		return nil, err
	}
	s := &Session{disk: newDisk(root)}
	defer s.Close()
	if Interrupted(root) {
		s.notes.Add(diag.Warnf(diag.Pos{}, "an install is running or was cut short, so the root may hold parts of two").
			Advise("the next install repairs that first"))
	}
	plan, err := s.Plan(files, opts)
	if err != nil {
		return nil, err
	}
	return plan, plan.check(opts)
}

func (p *Plan) check(opts Options) error {
	if opts.Strict && p.Diagnostics.Count(diag.Warning) > 0 {
		return ErrStrict
	}
	return nil
}

// Uninstall undoes the install: it removes our files and keys, and puts back
// what they replaced. What someone has edited is left, with a warning.
func Uninstall(dir string) (*Plan, error) {
	s, err := Begin(dir)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	p, err := newPlanner(s)
	if err != nil {
		return nil, err
	}
	plan, err := p.uninstall()
	if err != nil {
		return nil, err
	}
	if err := plan.Commit(); err != nil {
		return nil, err
	}
	return plan, nil
}
