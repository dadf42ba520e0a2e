package lab

import (
	"context"
	"fmt"
	"time"

	"netrender/internal/lab/guest"
)

// The lab gives up on a state when the guest has been idle this long with no
// change. Idle time, unlike the clock, does not run out while a busy host keeps
// the guest from its work.
const (
	patienceWhenDone = 15 * time.Second
	patienceWhenBusy = 45 * time.Second
	// restlessLimit ends the wait for a guest that never stops changing.
	restlessLimit = 10 * time.Minute
	pollInterval  = time.Second
)

// A probe looks at the guest. It returns whether all is well, and a text that
// changes whenever what it saw does.
type probe func() (ok bool, seen string, err error)

// await calls look until all is well with the back end at rest, or until
// nothing changes any more.
func await(ctx context.Context, g *guest.Guest, look probe) error {
	var (
		last  string
		since time.Duration
	)
	for deadline := time.Now().Add(restlessLimit); time.Now().Before(deadline); time.Sleep(pollInterval) {
		ok, seen, err := look()
		if err != nil {
			return err
		}
		idle, err := idleTime(ctx, g)
		if err != nil {
			return err
		}
		if seen != last || since == 0 {
			last, since = seen, idle
		}
		if over, err := isOver(ctx, g, look, ok, idle-since); over || err != nil {
			return err
		}
	}
	return nil
}

func isOver(ctx context.Context, g *guest.Guest, look probe, ok bool, quiet time.Duration) (bool, error) {
	if quiet >= patienceWhenBusy {
		return true, nil
	}
	if !ok && quiet < patienceWhenDone {
		return false, nil
	}
	if done, err := g.BackendDone(ctx); !done || !ok || err != nil {
		return done, err
	}
	// The back end may have undone something since the last look.
	ok, _, err := look()
	return ok, err
}

func idleTime(ctx context.Context, g *guest.Guest) (time.Duration, error) {
	out, err := g.Output(ctx, `read -r up idle </proc/uptime; printf %ss "$idle"`)
	if err != nil {
		return 0, err
	}
	idle, err := time.ParseDuration(out)
	if err != nil {
		return 0, fmt.Errorf("reading the guest's idle time: %w", err)
	}
	return idle, nil
}
