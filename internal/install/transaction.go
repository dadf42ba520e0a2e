package install

import (
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
)

// A step takes one path from one content to another.
type step struct {
	// file has been through disk.locate.
	file          string
	before, after *node
}

// syncEach is the most files that are synced one by one. Beyond it, one sync of
// the whole file system is quicker.
const syncEach = 64

// A transaction does all of its steps or none:
//
//  1. The journal is written.
//  2. Each new file is staged beside its place, and each old one gets a second name.
//  3. The new files are renamed into place, and the unwanted ones out of it.
//  4. The journal is renamed. This is the commit.
//  5. The old files and the journal are removed.
//
// Going back takes only renames and removals, so it works on a full disk. Every
// temporary name starts with a dot, so that no back end reads it.
type transaction struct {
	disk    *disk
	steps   []step
	journal journal
	// durable is false for a plain folder, which gets no journal and no sync.
	durable bool

	// unlabelled lists the files that lost their SELinux label.
	unlabelled []string
	// untidy is a failure after the commit. The next run finishes the job.
	untidy error
}

func newTransaction(d *disk, steps []step, durable bool) *transaction {
	t := &transaction{disk: d, steps: steps, durable: durable}
	t.journal = journal{FormatVersion: formatVersion, ID: rand.Text()[:8]}
	for _, s := range steps {
		t.journal.Files = append(t.journal.Files, journalFile{Path: s.file, Existed: s.before != nil, Becomes: s.after.digest()})
	}
	t.journal.Created = foldersToCreate(d, steps)
	return t
}

func foldersToCreate(d *disk, steps []step) []string {
	seen := map[string]bool{}
	var missing []string
	for _, s := range steps {
		if dir := path.Dir(s.file); s.after != nil && !seen[dir] {
			seen[dir] = true
			missing = append(missing, d.missingFolders(dir)...)
		}
	}
	slices.Sort(missing)
	return slices.Compact(missing)
}

func (t *transaction) run() error {
	if len(t.steps) == 0 {
		return nil
	}
	for _, phase := range []func() error{t.begin, t.stage, t.swap, t.commit} {
		if err := phase(); err != nil {
			return t.abort(err)
		}
	}
	if t.durable {
		t.untidy = syncState(t.disk)
	}
	if t.untidy == nil {
		t.untidy = t.journal.finish(t.disk)
	}
	if t.untidy == nil && t.durable {
		t.untidy = removeState(t.disk, committedName)
	}
	return nil
}

func (t *transaction) abort(cause error) error {
	err := t.journal.undo(t.disk, t.durable)
	if err == nil && t.durable {
		err = errors.Join(removeState(t.disk, draftName), removeState(t.disk, journalName))
	}
	switch {
	case err == nil:
		return cause
	case t.durable:
		return fmt.Errorf("%w; going back failed too, and the next run will try again: %w", cause, err)
	}
	return fmt.Errorf("%w; going back failed too: %w", cause, err)
}

func (t *transaction) begin() error {
	if !t.durable {
		return nil
	}
	return t.journal.write(t.disk)
}

func (t *transaction) stage() error {
	for _, dir := range t.journal.Created {
		if err := t.disk.mkdir(dir); err != nil {
			return err
		}
	}
	many := len(t.steps) > syncEach
	for i, s := range t.steps {
		if s.after == nil {
			continue
		}
		unlabelled, err := t.disk.create(t.journal.staged(i), s.after, t.durable && !many)
		if err != nil {
			return t.disk.fail("write", s.file, err)
		}
		if unlabelled {
			t.unlabelled = append(t.unlabelled, s.file)
		}
		if s.before != nil {
			// Where hard links are refused, swap moves the old file aside instead.
			_ = t.disk.link(s.file, t.journal.kept(i))
		}
	}
	return t.sync(many)
}

func (t *transaction) swap() error {
	for i, s := range t.steps {
		if s.before != nil {
			if _, err := t.disk.lstat(t.journal.kept(i)); err != nil {
				if err := t.disk.rename(s.file, t.journal.kept(i)); err != nil {
					return t.disk.fail("replace", s.file, err)
				}
			}
		}
		if s.after != nil {
			if err := t.disk.rename(t.journal.staged(i), s.file); err != nil {
				return t.disk.fail("write", s.file, err)
			}
		}
	}
	return t.sync(false)
}

func (t *transaction) sync(everything bool) error {
	if !t.durable {
		return nil
	}
	return t.journal.syncFolders(t.disk, everything)
}

func (t *transaction) commit() error {
	if !t.durable {
		return nil
	}
	return renameState(t.disk, journalName, committedName)
}

// syncFolders syncs each folder that exists and has an entry that changes.
func (j *journal) syncFolders(d *disk, everything bool) error {
	dirs := map[string]bool{}
	for _, f := range j.Files {
		dirs[path.Dir(f.Path)] = true
	}
	for _, dir := range j.Created {
		dirs[path.Dir(dir)] = true
	}
	for _, dir := range slices.Sorted(maps.Keys(dirs)) {
		if err := d.sync(dir, everything); err != nil && !isAbsent(err) {
			return err
		}
	}
	return nil
}
