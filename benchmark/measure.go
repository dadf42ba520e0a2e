package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A bench runs programs in one folder.
type bench struct {
	ctx  context.Context
	root string
	// rounds is how often a quick job is run.
	rounds int
	// cpu puts CPU time in the place of wall time.
	cpu      bool
	progress io.Writer

	netrender, cloudInit, netplan *program
}

// budget is about the most time that is spent on repeating one job.
const budget = 2 * time.Second

// A job is one program's conversion of one input, and what that has cost.
type job struct {
	program *program
	input   string
	to      backend
	// refusal is a part of the message with which the input has to be refused.
	// If it is empty, the input has to be converted.
	refusal string

	samples []sample
	// err says why there are no samples.
	err error
}

// compare runs the jobs in turn, round after round, so that a change in the
// machine's speed falls on all of them alike. A first round fills the caches and
// is not counted, unless a job is too slow to repeat. A job that cannot afford
// every round is spread evenly over them. Only netrender's failure is an error.
func (b *bench) compare(title string, jobs ...*job) error {
	fmt.Fprintln(b.progress, "measuring", title)
	every := map[*job]int{}
	for _, j := range jobs {
		if b.once(j); j.err == nil && j.samples[0].Wall < budget {
			every[j] = 1 + int(j.samples[0].Wall*time.Duration(b.rounds)/budget)
			j.samples = nil
		}
	}
	for round := range b.rounds {
		for _, j := range jobs {
			if every[j] > 0 && round%every[j] == 0 {
				b.once(j)
			}
		}
	}
	for _, j := range jobs {
		if j.program == b.netrender && j.err != nil {
			return fmt.Errorf("%s: %w", title, j.err)
		}
	}
	return b.ctx.Err()
}

// once adds a sample to j, unless j has failed.
func (b *bench) once(j *job) {
	if j.err = cmp.Or(j.err, j.program.missing); j.err != nil {
		return
	}
	var s sample
	if s, j.err = b.convert(j); j.err == nil {
		j.samples = append(j.samples, s)
	}
}

// convert runs j in a fresh folder, and checks that it did its work.
func (b *bench) convert(j *job) (sample, error) {
	input := filepath.Join(b.root, inputFile)
	if err := os.RemoveAll(filepath.Join(b.root, jobDir)); err != nil {
		return sample{}, err
	}
	if err := os.MkdirAll(filepath.Dir(input), 0o755); err != nil {
		return sample{}, err
	}
	if err := os.WriteFile(input, []byte(j.input), 0o600); err != nil {
		return sample{}, err
	}
	s, err := j.program.command(b.root, j.to).sample(b.ctx)
	if err != nil {
		return s, err
	}
	const badInput = 2
	written, _ := os.ReadDir(filepath.Join(b.root, outputDir))
	switch {
	case j.refusal != "":
		if s.Status != badInput || !strings.Contains(s.messages, j.refusal) || len(written) > 0 {
			return s, fmt.Errorf("%s did not refuse the input with %q: exit status %d: %.300s", j.program.name, j.refusal, s.Status, s.messages)
		}
	case s.Status != 0:
		return s, fmt.Errorf("%s failed with exit status %d: %.300s", j.program.name, s.Status, lastLine(s.messages))
	case len(written) == 0:
		return s, fmt.Errorf("%s wrote nothing", j.program.name)
	}
	if s.messages = ""; b.cpu {
		s.Wall = s.CPU
	}
	return s, nil
}

// wall returns the median time from start to exit.
func (j *job) wall() time.Duration {
	return median(j.samples, func(s sample) time.Duration { return s.Wall })
}

// peak returns the median of the runs' peak resident memory.
func (j *job) peak() int64 { return median(j.samples, func(s sample) int64 { return s.Peak }) }

func median[T ~int64](samples []sample, of func(sample) T) T {
	values := make([]T, len(samples))
	for i, s := range samples {
		values[i] = of(s)
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
