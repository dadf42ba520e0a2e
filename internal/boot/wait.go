package boot

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"time"

	"netrender/internal/kernel"
)

// The parts of Timeout, in tenths and counted from the start, by which each sort
// of waiting ends. What is left is for writing the files.
const (
	udevShare   = 5
	leaseShare  = 6
	sourceShare = 8
)

// Looking for drives reads every block device, so it is done less often.
const (
	linkPoll  = 25 * time.Millisecond
	drivePoll = 200 * time.Millisecond
)

func (r *run) deadline(tenths time.Duration) time.Time {
	return r.log.boot.Started.Add(r.Timeout / 10 * tenths)
}

// lastStretch returns the context for writing the files. It has its share even on
// a machine so slow that the time is up: late files are better than none.
func (r *run) lastStretch() (context.Context, context.CancelFunc) {
	share := r.Timeout / 10 * (10 - sourceShare)
	return context.WithTimeout(r.ctx, max(time.Until(r.deadline(10)), share, time.Second))
}

// await polls until ready is true, or until udev has been idle for grace. The
// unit starts when udev has been told of the devices, which is before it has
// loaded their drivers or named them. Going on as soon as the right ones are
// there is what saves a wait for all of them.
func (r *run) await(grace, poll time.Duration, ready func() bool) {
	ctx, cancel := context.WithDeadline(r.ctx, r.deadline(sourceShare))
	defer cancel()
	for lastBusy := time.Now(); ; {
		// udev is asked first: it may finish while ready is looking.
		busy := r.udevIsBusy()
		if busy {
			lastBusy = time.Now()
		}
		if ready() || (!busy && time.Since(lastBusy) >= grace) || !pause(ctx, poll) {
			return
		}
	}
}

// udevIsBusy is what "udevadm settle" waits on. One stuck worker keeps udev busy
// for minutes, so after a while it is no longer believed.
func (r *run) udevIsBusy() bool {
	return r.root.Exists("/run/udev/queue") && time.Now().Before(r.deadline(udevShare))
}

// isNamed reports whether udev has finished with a link. Until then its name may
// change, and on older kernels setting it up would make udev's rename fail.
func (r *run) isNamed(l *kernel.Link) bool {
	if !l.Kind.Physical() || !r.udevIsBusy() {
		return true
	}
	data, err := r.root.ReadFile(fmt.Sprintf("/run/udev/data/n%d", l.Index))
	return err == nil && !bytes.Contains(data, []byte("E:ID_PROCESSING=1")) && !bytes.Contains(data, []byte("E:ID_RENAMING=1"))
}

func (r *run) allNamed(links *kernel.State) bool {
	return !slices.ContainsFunc(links.Links, func(l *kernel.Link) bool { return !r.isNamed(l) })
}

// pause reports whether ctx has outlasted d.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// within gives up on a call that cannot be cancelled, such as a read from a
// drive that hangs, and leaves it to end with the process.
func within[T any](ctx context.Context, call func() T) (result T, finished bool) {
	results := make(chan T, 1)
	go func() { results <- call() }()
	select {
	case result = <-results:
		return result, true
	case <-ctx.Done():
		return result, false
	}
}
