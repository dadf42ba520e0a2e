package lease

import (
	"errors"
	"slices"
	"sync"

	"netrender/internal/kernel"
	"netrender/model"
)

// Links sets NICs up, since a NIC shows its carrier only then, and puts them
// back. It is safe for concurrent use.
type Links struct {
	// Candidates returns the NICs that may be used. It is asked again and again,
	// because a NIC's driver may still be loading.
	Candidates func() []model.NIC

	mu     sync.Mutex
	raised []*kernel.Link
}

// Raise sets up each candidate that is down, and returns those that are up, as
// they were before the call. One that cannot be set up is named in the error,
// and does not keep the others down.
func (s *Links) Raise() ([]*kernel.Link, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now, err := kernel.ReadLinks()
	if err != nil {
		return nil, err
	}
	var up []*kernel.Link
	var errs []error
	for _, nic := range s.Candidates() {
		l := now.Named(nic.Name)
		// What arrives on a port goes to its bond or bridge.
		if l == nil || l.Master != nil {
			continue
		}
		if !l.Up {
			if err := l.SetUp(true); err != nil {
				errs = append(errs, err)
				continue
			}
			if !slices.ContainsFunc(s.raised, func(other *kernel.Link) bool { return other.Index == l.Index }) {
				s.raised = append(s.raised, l)
			}
		}
		up = append(up, l)
	}
	return up, errors.Join(errs...)
}

// Restore sets down the NICs that Raise has set up. With that the kernel also
// drops what IPv6 has given them meanwhile.
func (s *Links) Restore() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var errs []error
	for _, l := range s.raised {
		errs = append(errs, l.SetUp(false))
	}
	s.raised = nil
	return errors.Join(errs...)
}
