// Package golden records the files that network configs render to, and later
// checks that they still do. It is the code behind "netrender golden".
//
// Every network config in a folder, at any depth, is a case. Its record is the
// text file beside it, with ".golden" added to the name. A config that must be
// refused has "refused" as a part of its name, such as typo.refused.yaml, or is
// in a folder of that name.
//
// A Go test needs only this:
//
//	var update = flag.Bool("update", false, "rewrite the golden records")
//
//	func TestNetworks(t *testing.T) {
//		golden.Test(t, "testdata", golden.Options{Update: *update})
//	}
package golden

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
)

// Options say what to do with a folder of cases.
type Options struct {
	// Update writes the records instead of checking them, and removes those
	// whose case is gone.
	Update bool
	// Distros are the profiles to record or check, such as "rhel:9". The
	// default is those that are recorded already, or in a new folder one for
	// each back end and one for SUSE. An update keeps the others in a record.
	Distros []string
	// With is a shell command that takes the flags of cloud-init's
	// net-convert, to be used in place of netrender. Whenever another
	// implementation made the record or the result, the two are compared by
	// their settings rather than byte for byte.
	With string
}

// A Status is the outcome of one case on one distro.
type Status string

// The outcomes.
const (
	// Pass means that the result is as recorded.
	Pass Status = "pass"
	// Updated means that the record was written or changed.
	Updated Status = "updated"
	// Removed means that a record with no case was removed.
	Removed Status = "removed"
	// Fail means that the check, or the update, failed.
	Fail Status = "fail"
)

// A Result is the outcome of one case on one distro.
type Result struct {
	// Case is the config's path in the folder, with slashes.
	Case string `json:"case"`
	// Distro is empty if the outcome is that of the whole case.
	Distro string `json:"distro,omitempty"`
	Status Status `json:"status"`
	// Reason says in one line why it failed.
	Reason string `json:"reason,omitempty"`
	// Detail is a unified diff from the record to the result, or the errors
	// in the case. Secrets are masked.
	Detail string `json:"detail,omitempty"`
}

// ErrNoCases is the cause of the error for a folder with no case and no record.
var ErrNoCases = errors.New("no network configs")

// Run checks or updates the cases in dir, and returns the results sorted by
// case. An error means that it could not: a failing case is a Result.
func Run(ctx context.Context, dir string, opts Options) ([]Result, error) {
	s, err := newSuite(dir, opts)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	results := make([][]Result, len(s.cases))
	var running sync.WaitGroup
	slots := make(chan struct{}, runtime.GOMAXPROCS(0))
	for i, c := range s.cases {
		if slots <- struct{}{}; ctx.Err() != nil {
			break
		}
		running.Go(func() {
			var err error
			if results[i], err = s.run(ctx, c); err != nil {
				stop(err)
			}
			<-slots
		})
	}
	running.Wait()
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	return slices.Concat(results...), nil
}

// T is the part of testing.T that Test uses.
type T interface {
	Helper()
	Context() context.Context
	Errorf(format string, args ...any)
}

// Test is Run for a Go test, which it fails once for each failing result.
func Test(t T, dir string, opts Options) {
	t.Helper()
	results, err := Run(t.Context(), dir, opts)
	if err != nil {
		t.Errorf("golden: %v", err)
	}
	for _, r := range results {
		if r.Status == Fail {
			t.Errorf("%s: %s\n%s", r.Title(), r.Reason, r.Detail)
		}
	}
}

// Title names the result: "web1.yaml on rhel:9".
func (r Result) Title() string {
	if r.Distro == "" {
		return r.Case
	}
	return r.Case + " on " + r.Distro
}

// A suite is one run over a folder.
type suite struct {
	dir   string
	opts  Options
	cases []*testCase
	// asked are Options.Distros with their versions. usual are the distros for
	// a case that has no record yet.
	asked, usual []string
}

// defaultDistros are one for each back end, and one for SUSE's dialect.
func defaultDistros() []string {
	return []string{"debian:11", "photon:5", "rhel:9", "rhel:10", "sles:15", "ubuntu:24.04"}
}

func newSuite(dir string, opts Options) (*suite, error) {
	s := &suite{dir: dir, opts: opts}
	for _, distro := range opts.Distros {
		profile, err := lookup(distro)
		if err != nil {
			return nil, err
		}
		s.asked = append(s.asked, profile.Distro)
	}
	s.asked = sortDistros(s.asked)

	var err error
	if s.cases, err = findCases(dir); err != nil {
		return nil, err
	}
	if len(s.cases) == 0 {
		return nil, fmt.Errorf("%w in %s", ErrNoCases, dir)
	}
	for _, c := range s.cases {
		if c.hasRecord {
			c.record, c.recordErr = readRecord(s.path(c.name + recordSuffix))
		}
		if c.hasInput {
			s.usual = append(s.usual, c.record.distros()...)
		}
	}
	if s.usual = sortDistros(s.usual); len(s.usual) == 0 {
		s.usual = defaultDistros()
	}
	return s, nil
}

func (s *suite) path(name string) string { return filepath.Join(s.dir, filepath.FromSlash(name)) }

func (s *suite) run(ctx context.Context, c *testCase) ([]Result, error) {
	whole := func(status Status, reason, detail string) []Result {
		return []Result{{Case: c.name, Status: status, Reason: reason, Detail: detail}}
	}
	switch {
	case !c.hasInput && s.opts.Update && c.recordErr == nil:
		return whole(Removed, "", ""), os.Remove(s.path(c.name + recordSuffix))
	case !c.hasInput && c.recordErr == nil:
		return whole(Fail, "the record has no case; an update removes it", ""), nil
	case c.recordErr != nil && (!s.opts.Update || !c.hasInput || errors.Is(c.recordErr, errNewer)):
		return whole(Fail, fmt.Sprintf("cannot read %s%s: %v", c.name, recordSuffix, c.recordErr), ""), nil
	}

	in, err := s.load(c)
	if err != nil {
		return whole(Fail, err.Error(), ""), nil
	}
	if reason, detail := s.misfit(c, in); reason != "" {
		return whole(Fail, reason, detail), nil
	}
	if !c.hasRecord && !s.opts.Update {
		return whole(Fail, "the case has no record; an update makes it", ""), nil
	}

	var got record
	for _, distro := range s.distrosFor(c) {
		o, err := s.produce(ctx, in, distro)
		if err != nil {
			return nil, err
		}
		got = append(got, o)
	}
	if s.opts.Update {
		return s.update(c, got)
	}
	return check(c, in, got), nil
}

func (s *suite) distrosFor(c *testCase) []string {
	switch {
	case len(s.asked) > 0:
		return s.asked
	case len(c.record) > 0:
		return c.record.distros()
	}
	return s.usual
}

func (s *suite) update(c *testCase, got record) ([]Result, error) {
	var results []Result
	changed := false
	for _, o := range got {
		result := Result{Case: c.name, Distro: o.distro, Status: Pass}
		if old, recorded := c.record.find(o.distro); !recorded || old.text() != o.text() {
			result.Status, changed = Updated, true
		}
		results = append(results, result)
	}
	if !changed {
		return results, nil
	}
	return results, writeRecord(s.path(c.name+recordSuffix), c.record.with(got))
}
