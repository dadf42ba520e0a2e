package lab

import (
	"context"
	"time"

	"netrender/internal/lab/guest"
)

// The lab gives up on a state when the guest has been idle this long with no
// change. Idle time, unlike the clock, does not run out while a busy host keeps
// the guest from its work.
const (
	patienceWhenDone = 12 * time.Second
	patienceWhenBusy = 40 * time.Second
	// restlessLimit ends the wait for a guest that never stops changing.
	restlessLimit = 15 * time.Minute
)

// A judge reads a sample. It returns whether all is well, and a text that
// changes whenever what it saw does.
type judge func(guest.Sample) (ok bool, seen string, err error)

// await samples the guest with a script until all is well with the back end at
// rest, or until nothing changes any more. It reports whether the back end
// came to rest.
func await(ctx context.Context, g *guest.Guest, script string, judge judge) (bool, error) {
	var (
		last    string
		changed time.Duration
	)
	deadline := time.Now().Add(restlessLimit)
	for {
		sample, err := g.Sample(ctx, script)
		if err != nil {
			return false, err
		}
		ok, seen, err := judge(sample)
		if err != nil {
			return false, err
		}
		if seen != last || changed == 0 {
			last, changed = seen, sample.Idle
		}
		quiet := sample.Idle - changed
		if (sample.Done && (ok || quiet >= patienceWhenDone)) || quiet >= patienceWhenBusy || time.Now().After(deadline) {
			return sample.Done, nil
		}
		// The longer nothing has happened, the less often it pays to look.
		time.Sleep(min(quiet/2, 4*time.Second))
	}
}
