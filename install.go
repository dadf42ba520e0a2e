package netrender

import (
	"errors"
	"io/fs"
	"slices"

	"netrender/diag"
	"netrender/internal/install"
	"netrender/render"
)

// ErrStrict is Install's error when [InstallOptions.Strict] finds a warning.
var ErrStrict = install.ErrStrict

// InstallOptions change what Install does. The zero value installs.
type InstallOptions struct {
	// DryRun writes nothing, and gives each change its Diff.
	DryRun bool
	// Strict refuses, before anything is written, if there is a warning.
	Strict bool
	// DisableCloudInit adds a file that turns off cloud-init's networking,
	// which would overwrite the others. The rest of cloud-init still works.
	DisableCloudInit bool
	// Replace moves other files that claim the same links, such as an
	// installer's, into the backups. Without it each gets a warning.
	Replace bool
}

// A Report tells what an install did, or in a dry run what it would do.
type Report struct {
	// Changes are sorted by path. They cover every file that was given, and
	// every other that changes, apart from the manifest and the backups.
	Changes []Change
	// Diagnostics tell what had to be left, and why the files may not take effect.
	Diagnostics diag.List
}

// Changed reports whether any file changes.
func (r *Report) Changed() bool {
	return slices.ContainsFunc(r.Changes, func(c Change) bool { return c.Action != ActionUnchanged })
}

// A Change is what happens to one file.
type Change struct {
	// Path is relative to the root, with slashes.
	Path   string
	Action Action
	// Mode holds the permission bits afterwards. It is 0 if no file is left.
	Mode fs.FileMode
	// Diff is set in a dry run: a unified diff, with secrets masked.
	Diff string
}

// An Action is a sort of Change.
type Action string

// The actions.
const (
	// ActionUnchanged is a file that is already right. It is not touched.
	ActionUnchanged Action = "unchanged"
	// ActionCreate is a new file.
	ActionCreate Action = "create"
	// ActionUpdate is a new content, mode or owner.
	ActionUpdate Action = "update"
	// ActionRemove is a file of the last install that is no longer wanted.
	ActionRemove Action = "remove"
	// ActionRestore is like ActionRemove, but what the file replaced is put back.
	ActionRestore Action = "restore"
	// ActionDisplace is someone else's file, moved by [InstallOptions.Replace].
	ActionDisplace Action = "displace"
)

// Install makes files the network configuration of t.Root, in place of those
// of the last install. It activates nothing, and needs no privileges where
// the root is writable.
//
// It is all or nothing: after an error the root is as it was, and after a kill
// the next install repairs it. Installs into one root wait for each other. A
// manifest, and the files that were replaced, are kept in /var/lib/netrender.
//
// With no files it changes nothing, so that neither a failed Render nor
// "config: disabled" takes a network away. With [ErrStrict] it also returns the
// Report, which has the warnings.
func Install(t *Target, files []render.File, opts InstallOptions) (*Report, error) {
	if t == nil || t.Root == "" {
		return nil, errors.New("the target has no root to install into: set ProbeOptions.Root")
	}
	run := install.Install
	if opts.DryRun {
		run = install.Preview
	}
	plan, err := run(t.Root, files, install.Options{
		Backend: t.Backend, Dialect: t.Options.Dialect, NICs: t.Options.NICs,
		DisableCloudInit: opts.DisableCloudInit, Replace: opts.Replace, Strict: opts.Strict,
	})
	if plan == nil {
		return nil, err
	}
	report := &Report{Diagnostics: plan.Diagnostics}
	for _, c := range plan.Changes {
		change := Change{Path: c.Path, Action: Action(c.Action), Mode: c.Mode()}
		if opts.DryRun {
			change.Diff = c.Diff()
		}
		report.Changes = append(report.Changes, change)
	}
	return report, err
}
