package lease

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"netrender/internal/kernel"
	"netrender/model"
)

const (
	// carrierPoll is how often the NICs are looked at again.
	carrierPoll = 20 * time.Millisecond
	// refusalPause keeps a server that says no from being flooded.
	refusalPause = time.Second
)

var errNoAnswer = errors.New("no DHCP server answered")

// A Search asks for a lease on every NIC that has carrier, all at once.
type Search struct {
	links  *Links
	leases chan *Lease
	stop   context.CancelFunc
	tasks  sync.WaitGroup

	mu sync.Mutex
	// nics are in the order in which they were seen.
	nics []*attempt
	// err is the last failure to read the links or set one up.
	err error
}

// An attempt is one NIC's part in a Search.
type attempt struct {
	link    *kernel.Link
	started bool
	// problem is why there is no lease yet. It is nil once there is one.
	problem error
}

// Discover starts a search, which goes on until ctx ends or it is closed. It
// adds no address: see Lease.Add.
func Discover(ctx context.Context, links *Links) *Search {
	const mostNICs = 1024
	s := &Search{links: links, leases: make(chan *Lease, mostNICs)}
	ctx, s.stop = context.WithCancel(ctx)
	s.tasks.Go(func() {
		for s.look(ctx); pause(ctx, carrierPoll); {
			s.look(ctx)
		}
	})
	return s
}

// look starts on each NIC that has got its carrier since the last look.
func (s *Search) look(ctx context.Context) {
	up, err := s.links.Raise()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = err
	known := map[int]*attempt{}
	for _, a := range s.nics {
		known[a.link.Index] = a
	}
	for _, link := range up {
		a := known[link.Index]
		// DHCP over InfiniBand is a protocol of its own (RFC 4390).
		if a == nil && link.Kind != model.KindInfiniBand {
			a = &attempt{link: link, problem: errors.New("no carrier")}
			s.nics = append(s.nics, a)
		}
		if a != nil && link.Carrier && !a.started {
			a.link, a.started, a.problem = link, true, errNoAnswer
			s.tasks.Go(func() { s.ask(ctx, a) })
		}
	}
}

func (s *Search) ask(ctx context.Context, a *attempt) {
	for {
		l, err := request(ctx, a.link)
		if err != nil && ctx.Err() != nil {
			return
		}
		s.mu.Lock()
		// A refusal says more than the silence that may follow it.
		if !errors.Is(err, errNoAnswer) {
			a.problem = err
		}
		if err == nil {
			select {
			case s.leases <- l:
			default:
			}
		}
		s.mu.Unlock()
		if err == nil || (!errors.Is(err, errNoAnswer) && !pause(ctx, refusalPause)) {
			return
		}
	}
}

// ErrExhausted means that every NIC has had its lease.
var ErrExhausted = errors.New("no other NIC is left")

// Next returns the leases in the order in which they came. If ctx ends before
// another comes, the error says how far each NIC without one has got.
func (s *Search) Next(ctx context.Context) (*Lease, error) {
	for {
		problems, nics := s.problems()
		select {
		case l := <-s.leases:
			return l, nil
		default:
		}
		switch {
		case len(problems) == 0 && nics > 0:
			return nil, ErrExhausted
		case ctx.Err() != nil && len(problems) == 0:
			return nil, errors.New("no DHCP lease: there is no NIC")
		case ctx.Err() != nil:
			return nil, fmt.Errorf("no DHCP lease: %s", strings.Join(problems, "; "))
		}
		select {
		case l := <-s.leases:
			return l, nil
		case <-ctx.Done():
		}
	}
}

func (s *Search) problems() (problems []string, nics int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, a := range s.nics {
		if a.problem != nil {
			problems = append(problems, fmt.Sprintf("%v on %s", a.problem, a.link.Name))
		}
	}
	if s.err != nil {
		problems = append(problems, strings.Split(s.err.Error(), "\n")...)
	}
	return problems, len(s.nics)
}

// Close ends the search, and returns when it no longer touches any link.
func (s *Search) Close() {
	s.stop()
	s.tasks.Wait()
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
