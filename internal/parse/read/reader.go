// Package read holds what the parsers of all formats share: typed values with
// positions, the reporting of unknown keys, and the config being built.
//
// Nothing here stops at a problem. A bad value is reported and comes back
// unset, so that one run finds every mistake and leaves a usable remainder.
package read

import (
	"strings"
	"unicode"

	"netrender/diag"
	"netrender/internal/yamlnode"
	"netrender/model"
)

// maxDiagnostics leaves room for a warning about every link, and keeps a file
// that is all mistakes from taking seconds to report.
const maxDiagnostics = 20000

// A Reader builds one config and collects the problems met on the way.
type Reader struct {
	Config *model.Config

	diagnostics diag.List
	errors      int
	// unlisted is the worst severity among the problems beyond maxDiagnostics.
	unlisted diag.Severity
	// overLimit is set once the input has passed a limit.
	overLimit *diag.Diagnostic
	words     int
	guesses   int
	// entries counts the list entries that each link had when the next was added.
	entries int

	// explained holds the mappings whose missing key was reported as a slip.
	explained []diag.Pos

	byID     map[string]*model.Link
	rejected map[*model.Link]bool
	// spare holds the key lists of finished Maps, for reuse.
	spare [][]string
}

// New returns a Reader with an empty config.
func New() *Reader {
	return &Reader{Config: new(model.Config), byID: map[string]*model.Link{}, rejected: map[*model.Link]bool{}}
}

// Report records problems.
func (r *Reader) Report(ds ...diag.Diagnostic) {
	for _, d := range ds {
		if d.Severity == diag.Error {
			r.errors++
		}
		if len(r.diagnostics) < maxDiagnostics {
			d.Message, d.Advice = strings.Map(defuse, d.Message), strings.Map(defuse, d.Advice)
			r.diagnostics.Add(d)
		} else if r.unlisted != diag.Error {
			r.unlisted = d.Severity
		}
	}
}

// defuse keeps a name from the input from breaking a message's line or steering
// a terminal.
func defuse(c rune) rune {
	if unicode.IsControl(c) {
		return unicode.ReplacementChar
	}
	return c
}

// Errors returns the number of errors so far. A caller compares two counts to
// learn whether what it read in between is whole.
func (r *Reader) Errors() int { return r.errors }

// Stopped reports whether there is no point in reading on: the input has
// passed a limit, or has more errors than will be listed.
func (r *Reader) Stopped() bool { return r.overLimit != nil || r.errors > maxDiagnostics }

// Spend counts n values that were split out of a text against the limit on
// nodes, and reports whether reading may go on.
func (r *Reader) Spend(n int, pos diag.Pos) bool {
	if r.words += n; r.words > yamlnode.MaxNodes {
		r.stop(diag.Errorf(pos, "the input holds more than a million values"))
	}
	return !r.Stopped()
}

func (r *Reader) stop(d diag.Diagnostic) {
	if r.overLimit == nil {
		d = d.Advise("check that this is the right file")
		r.overLimit = &d
	}
}

// Finish validates the config. It returns the part that is usable, and every
// problem in the order of the input.
func (r *Reader) Finish() (*model.Config, diag.List) {
	if r.limitEntries(); r.overLimit != nil {
		return new(model.Config), diag.List{*r.overLimit}
	}
	cfg := new(model.Config)
	if !r.Stopped() {
		cfg = r.validate()
	}
	found := r.diagnostics.Sorted()
	if r.unlisted != "" {
		found.Add(diag.Diagnostic{Severity: r.unlisted, Message: "there are more problems than can be listed", Advice: "fix these and run again"})
	}
	return cfg, found
}

func (r *Reader) validate() *model.Config {
	cfg := r.Config
	dropRepeats(cfg)
	// What stands in for a bad value has that value's position, and must not
	// be reported a second time.
	reported := map[diag.Pos]bool{}
	for _, d := range r.diagnostics {
		if d.Severity == diag.Error {
			reported[d.Pos] = true
		}
	}
	for _, pos := range r.explained {
		reported[pos] = true
	}
	for _, d := range cfg.Validate() {
		if !reported[d.Pos] {
			r.Report(d)
		}
	}
	if r.errors == 0 {
		return cfg
	}
	kept := cfg.Links[:0]
	for _, link := range cfg.Links {
		if !r.rejected[link] {
			kept = append(kept, link)
		}
	}
	cfg.Links = kept
	return cfg.Usable()
}
