// Package diag describes problems as data: how bad each is, where in the
// input it lies, and what to do about it.
package diag

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Severity says how much a Diagnostic matters.
type Severity string

const (
	// Note tells of a choice that was made for the user. Nothing is wrong.
	Note Severity = "note"
	// Warning means that the result is usable but may not be what was asked for.
	Warning Severity = "warning"
	// Error means that the input, or a part of it, cannot be used.
	Error Severity = "error"
)

// A Diagnostic is one problem.
type Diagnostic struct {
	Severity Severity
	Pos      Pos
	// Message is one line, in lower case, that names the cause.
	Message string
	// Advice says what to do about it. It may be empty.
	Advice string
	// Setting names the setting that the output lacks, such as
	// "bond.arp_interval". It is empty unless something was lost.
	Setting string
}

// Errorf returns an error at pos.
func Errorf(pos Pos, format string, args ...any) Diagnostic {
	return Diagnostic{Severity: Error, Pos: pos, Message: fmt.Sprintf(format, args...)}
}

// Warnf returns a warning at pos.
func Warnf(pos Pos, format string, args ...any) Diagnostic {
	return Diagnostic{Severity: Warning, Pos: pos, Message: fmt.Sprintf(format, args...)}
}

// Notef returns a note at pos.
func Notef(pos Pos, format string, args ...any) Diagnostic {
	return Diagnostic{Severity: Note, Pos: pos, Message: fmt.Sprintf(format, args...)}
}

// Advise returns d with its advice set.
func (d Diagnostic) Advise(format string, args ...any) Diagnostic {
	d.Advice = fmt.Sprintf(format, args...)
	return d
}

// String returns d as one line: "file:line:column: severity: message".
func (d Diagnostic) String() string {
	return d.Pos.before(string(d.Severity) + ": " + d.Message)
}

// MarshalJSON writes d as a flat object with the fields severity, file, line,
// column, message, advice and setting. Empty fields are left out.
func (d Diagnostic) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Severity Severity `json:"severity"`
		File     string   `json:"file,omitempty"`
		Line     int      `json:"line,omitempty"`
		Column   int      `json:"column,omitempty"`
		Message  string   `json:"message"`
		Advice   string   `json:"advice,omitempty"`
		Setting  string   `json:"setting,omitempty"`
	}{d.Severity, d.Pos.File.Name(), d.Pos.Line, d.Pos.Column, d.Message, d.Advice, d.Setting})
}

// A List collects diagnostics, so that one run can report every problem.
type List []Diagnostic

// Add appends diagnostics to l.
func (l *List) Add(ds ...Diagnostic) { *l = append(*l, ds...) }

// Count returns the number of diagnostics of severity s.
func (l List) Count(s Severity) int {
	n := 0
	for _, d := range l {
		if d.Severity == s {
			n++
		}
	}
	return n
}

// HasErrors reports whether l holds an error.
func (l List) HasErrors() bool { return l.Count(Error) > 0 }

// Sorted returns the diagnostics in the order of the input, without repeats.
// Those with no position come last.
func (l List) Sorted() List {
	seen := make(map[Diagnostic]bool, len(l))
	var placed, rest List
	for _, d := range l {
		switch {
		case seen[d]:
		case d.Pos.File == nil:
			rest.Add(d)
		default:
			placed.Add(d)
		}
		seen[d] = true
	}
	slices.SortStableFunc(placed, func(a, b Diagnostic) int {
		return cmp.Or(
			cmp.Compare(a.Pos.File.Name(), b.Pos.File.Name()),
			cmp.Compare(a.Pos.Line, b.Pos.Line),
			cmp.Compare(a.Pos.Column, b.Pos.Column),
		)
	})
	return append(placed, rest...)
}

// Err returns nil unless l holds an error. Otherwise it returns a *Failure
// that holds all of l.
func (l List) Err() error {
	if !l.HasErrors() {
		return nil
	}
	return &Failure{Diagnostics: l}
}

// A Failure is a List, with at least one error, as a Go error.
type Failure struct {
	Diagnostics List
}

// Error returns the errors, one to a line, as "file:line:column: message".
func (f *Failure) Error() string {
	var lines []string
	for _, d := range f.Diagnostics {
		if d.Severity == Error {
			lines = append(lines, d.Pos.before(d.Message))
		}
	}
	return strings.Join(lines, "\n")
}
