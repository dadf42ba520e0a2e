package lab

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"netrender/diag"
	"netrender/internal/lab/guest"
	"netrender/internal/lab/surround"
	"netrender/model"
)

// A Candidate is a config that is ready to be tried.
type Candidate struct {
	// Notes tell of what the lab cannot provide for it.
	Notes diag.List

	trials   []trial
	outcomes []Outcome
}

// An Outcome is how a config fared on one back end.
type Outcome struct {
	Backend guest.Backend `json:"backend"`
	// OK says that "netrender verify" found the config in the guest's kernel.
	OK bool `json:"ok"`
	// Diagnostics are the renderer's.
	Diagnostics diag.List `json:"diagnostics,omitempty"`
	// Report is what verify printed, and Log the back end's if verify failed.
	Report string `json:"report"`
	Log    string `json:"log,omitempty"`
}

// NewCandidate renders a valid config, whose input has this name and data, and
// works out a machine and a network for it. An error means that the config
// cannot be tried.
func NewCandidate(name string, data []byte, cfg *model.Config, nics []model.NIC, backends []guest.Backend) (*Candidate, error) {
	world, err := surround.Config(cfg, nics)
	if err != nil {
		return nil, err
	}
	c := &Candidate{Notes: world.Notes}
	for _, backend := range backends {
		t := trial{
			backend: backend, nics: world.NICs, upstream: world.Upstream, known: nics,
			input: guest.File{Path: filepath.Base(name), Data: data},
		}
		problems, err := t.render(cfg)
		if err = errors.Join(err, problems.Err()); err != nil {
			return nil, err
		}
		c.trials, c.outcomes = append(c.trials, t), append(c.outcomes, Outcome{Backend: backend, Diagnostics: problems.Sorted()})
	}
	return c, nil
}

// Try boots the candidate on each of its back ends.
func (l *Lab) Try(ctx context.Context, c *Candidate) ([]Outcome, error) {
	err := l.each(ctx, len(c.trials), func(ctx context.Context, i int) error {
		if err := l.try(ctx, &c.trials[i], &c.outcomes[i]); err != nil {
			return fmt.Errorf("on %s: %w", c.trials[i].backend, err)
		}
		return nil
	})
	return c.outcomes, err
}

func (l *Lab) try(ctx context.Context, t *trial, outcome *Outcome) (err error) {
	g, err := l.start(ctx, t.backend)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, g.Close()) }()
	if err := t.boot(ctx, g); err != nil {
		return err
	}
	_, err = await(ctx, g, t.netrender("verify"), func(sample guest.Sample) (bool, string, error) {
		if sample.Status > 1 {
			return false, "", fmt.Errorf("verify: %w", sample.Err())
		}
		outcome.OK, outcome.Report = sample.Status == 0, strings.TrimSpace(sample.Stdout)
		return outcome.OK, outcome.Report, nil
	})
	if err == nil && !outcome.OK {
		outcome.Log, err = g.BackendLog(ctx)
	}
	return err
}
