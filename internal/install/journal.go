package install

import (
	"errors"
	"fmt"
	"path"
	"strconv"
)

// The journal's names, in the order in which it has them.
const (
	draftName     = StateDir + "/journal.draft"
	journalName   = StateDir + "/journal.json"
	committedName = StateDir + "/journal.committed.json"
)

// A journal says enough of a transaction to undo or finish it after a kill.
type journal struct {
	FormatVersion int `json:"format_version"`
	// ID is a part of each temporary name.
	ID    string        `json:"id"`
	Files []journalFile `json:"files"`
	// Created lists the folders that are new, outermost first.
	Created []string `json:"created_directories,omitempty"`
	// Unwanted lists the folders to remove after the commit, if they are empty.
	Unwanted []string `json:"unwanted_directories,omitempty"`
}

type journalFile struct {
	Path    string `json:"path"`
	Existed bool   `json:"existed"`
	// Becomes is the digest of the new content. It is empty for a removal.
	Becomes string `json:"becomes,omitempty"`
}

func (j *journal) temporary(i int, suffix string) string {
	return path.Join(path.Dir(j.Files[i].Path), ".netrender-"+j.ID+"-"+strconv.Itoa(i)+suffix)
}

func (j *journal) staged(i int) string { return j.temporary(i, ".new") }
func (j *journal) kept(i int) string   { return j.temporary(i, ".old") }

func (j *journal) write(d *disk) error {
	file, err := d.locate(draftName)
	if err != nil {
		return err
	}
	if _, err := d.create(file, &node{data: encode(j), mode: 0o600}, true); err != nil {
		return d.fail("write", journalName, err)
	}
	if err := renameState(d, draftName, journalName); err != nil {
		return err
	}
	return syncState(d)
}

// undo puts every path back as it was. It can itself be cut short and run again.
func (j *journal) undo(d *disk, durable bool) error {
	var errs []error
	for i := range j.Files {
		errs = append(errs, j.undoFile(d, i))
	}
	d.prune(j.Created)
	if err := errors.Join(errs...); err != nil || !durable {
		return err
	}
	return j.syncFolders(d, false)
}

func (j *journal) undoFile(d *disk, i int) error {
	f := j.Files[i]
	if err := d.remove(j.staged(i)); err != nil {
		return err
	}
	now, err := d.read(f.Path)
	if err != nil {
		return err
	}
	// Anything else at the path is the old file, or was put there by someone
	// after the kill.
	if now == nil || now.digest() == f.Becomes {
		if !f.Existed {
			return d.remove(f.Path)
		}
		if err := d.rename(j.kept(i), f.Path); err != nil && !isAbsent(err) {
			return d.fail("restore", f.Path, err)
		}
	}
	return d.remove(j.kept(i))
}

// finish removes what a committed transaction no longer needs.
func (j *journal) finish(d *disk) error {
	for i, f := range j.Files {
		if f.Existed {
			if err := d.remove(j.kept(i)); err != nil {
				return err
			}
		}
	}
	d.prune(j.Unwanted)
	return nil
}

// repair undoes or finishes a transaction that was cut short, and says which.
func repair(d *disk) (did string, err error) {
	if err := removeState(d, draftName); err != nil {
		return "", err
	}
	for _, name := range []string{journalName, committedName} {
		var j journal
		found, err := load(d.root, name, &j)
		switch {
		case err != nil:
			return "", err
		case !found:
			continue
		case name == journalName:
			did, err = "undone", j.undo(d, true)
		default:
			did, err = "finished", j.finish(d)
		}
		if err == nil {
			err = removeState(d, name)
		}
		if err != nil {
			return "", fmt.Errorf("repairing an install that was cut short: %w", err)
		}
	}
	return did, nil
}

func removeState(d *disk, name string) error {
	file, err := d.locate(name)
	if err != nil {
		return err
	}
	return d.remove(file)
}

func renameState(d *disk, from, to string) error {
	file, err := d.locate(from)
	if err != nil {
		return err
	}
	return d.fail("write", to, d.rename(file, to))
}

func syncState(d *disk) error {
	file, err := d.locate(journalName)
	if err != nil {
		return err
	}
	return d.sync(path.Dir(file), false)
}
