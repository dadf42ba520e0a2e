package boot

import (
	"context"
	"errors"

	"netrender/internal/source"
)

// An answer is how a search has ended. Its result is never nil.
type answer struct {
	found *source.Result
	err   error
}

// isFinal reports whether there is no use in trying again, or elsewhere.
func (a answer) isFinal() bool { return a.err == nil || IsBadInput(a.err) }

// find searches the machine, and waits for a drive if nothing else claims it.
func (r *run) find() (*source.Result, error) {
	done := r.log.step("find")
	ctx, cancel := context.WithDeadline(r.ctx, r.deadline(sourceShare))
	defer cancel()
	a := answer{&source.Result{}, errors.New("reading the drives and seeds did not end in time")}
	look := func() bool {
		if latest, finished := r.look(ctx); finished {
			a = latest
		}
		return !r.awaitsDrive(a)
	}
	if !look() {
		grace := r.Wait
		if a.found.Document != nil && a.found.Winner.Kind != source.Fallback {
			// A drive could add only the instance ID.
			grace = 0
		}
		r.await(grace, drivePoll, look)
	}
	done(location(a.found))
	return a.found, a.err
}

func (r *run) look(ctx context.Context) (a answer, finished bool) {
	return within(ctx, func() answer {
		found, err := r.machine.Find()
		return answer{found, err}
	})
}

// awaitsDrive reports whether a drive that came now would make a difference.
func (r *run) awaitsDrive(a answer) bool {
	found := a.found
	switch {
	case found.Winner.Outcome == source.Disabled, r.isDone(found):
		return false
	case a.err != nil:
		return !a.isFinal()
	case found.Seed != "", found.Remote != nil:
		return false
	}
	for _, v := range found.Verdicts {
		if (v.Kind == source.NoCloud || v.Kind == source.ConfigDrive) && v.Outcome != source.Skipped {
			return true
		}
	}
	return false
}

// lateDrive looks for a seed that outranks the metadata service. A cloud that
// attaches a config drive often has neither DHCP nor that service.
func (r *run) lateDrive(ctx context.Context) (a answer, appeared bool) {
	a, finished := r.look(ctx)
	return a, finished && a.err == nil && a.found.Remote == nil && a.found.Seed != ""
}
