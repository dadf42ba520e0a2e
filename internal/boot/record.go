package boot

import (
	"slices"
	"strings"
	"sync"
	"time"

	"netrender/diag"
	"netrender/internal/boot/state"
	"netrender/internal/source"
)

// A recorder gathers the record of a boot. Steps and diagnostics may come from
// several goroutines.
type recorder struct {
	mu       sync.Mutex
	boot     state.Boot
	problems diag.List
}

func newRecorder() *recorder {
	return &recorder{boot: state.Boot{Started: time.Now(), Outcome: state.Failed, Files: []state.File{}, Steps: []state.Step{}}}
}

func (l *recorder) add(problems ...diag.Diagnostic) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.problems.Add(problems...)
}

// warn adds err, unless it is nil, as a warning.
func (l *recorder) warn(err error) {
	if err != nil {
		l.add(diag.Warnf(diag.Pos{}, "%s", oneLine(err)))
	}
}

// step starts the clock, and returns the function that ends the step.
func (l *recorder) step(name string) (done func(detail string)) {
	start := time.Now()
	return func(detail string) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.boot.Steps = append(l.boot.Steps, state.Step{Name: name, Seconds: secondsSince(start), Detail: detail})
	}
}

func secondsSince(start time.Time) float64 {
	return float64(time.Since(start).Microseconds()) / 1e6
}

// found notes where a search has ended. A datasource with no config still counts
// as the source.
func (l *recorder) found(found *source.Result, id string, isNew bool) {
	kind := found.Winner.Kind
	if kind == source.Fallback || kind == "" {
		kind = found.Datasource
	}
	l.boot.Source, l.boot.Location, l.boot.InstanceID, l.boot.NewInstance = string(kind), location(found), id, isNew
}

// same replaces what found has noted by what holds for the files.
func (l *recorder) same(known *state.Instance) {
	b := &l.boot
	b.Source, b.Location, b.InstanceID, b.NewInstance, b.Backend = known.Source, known.Location, known.ID, false, known.Backend
}

// instance is the reverse of same.
func (l *recorder) instance(renames []state.Rename) *state.Instance {
	b := &l.boot
	return &state.Instance{ID: b.InstanceID, Source: b.Source, Location: b.Location, Backend: b.Backend, Renames: renames}
}

func (l *recorder) file(path, action string) {
	if f := (state.File{Path: path, Action: action}); !slices.Contains(l.boot.Files, f) {
		l.boot.Files = append(l.boot.Files, f)
	}
}

func (l *recorder) conclude(outcome state.Outcome, reason string) {
	l.boot.Outcome, l.boot.Reason = outcome, reason
}

func (l *recorder) finish(err error) *Report {
	b, problems := &l.boot, l.problems.Sorted()
	if err != nil {
		b.Error = oneLine(err)
	}
	if b.Outcome == state.Failed {
		b.Reason = "the network's files are as they were"
	}
	b.SetDiagnostics(problems)
	b.Seconds, b.Started = secondsSince(b.Started), b.Started.UTC().Truncate(time.Second)
	return &Report{b, problems}
}

// oneLine returns the text of an error that may be a list, or quote a program.
func oneLine(err error) string {
	return strings.NewReplacer(":\n  ", ": ", "\n  ", "; ", "\n", "; ").Replace(err.Error())
}
