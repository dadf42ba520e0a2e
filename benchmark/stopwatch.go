package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

// Each run is started by a fresh copy of this program, the stopwatch. Linux
// starts a child's peak memory at its parent's, so the parent has to be smaller
// than anything that it measures. The stopwatch also enters the chroot before
// the clock starts.

// stopwatchVariable holds the stopwatch's command, as JSON.
const stopwatchVariable = "NETRENDER_BENCHMARK_COMMAND"

// A command is one process to measure.
type command struct {
	// Argv starts with the program's path.
	Argv []string
	// Chroot is empty for the host's own root.
	Chroot string
}

// A sample is what one run cost, with the processes that it waited for.
type sample struct {
	Wall, CPU time.Duration
	// Peak is the most resident memory, in bytes.
	Peak   int64
	Status int
	// messages is what the program printed.
	messages string
}

// sample runs c once. An exit status other than 0 is not an error.
func (c command) sample(ctx context.Context) (sample, error) {
	self, err := os.Executable()
	if err != nil {
		return sample{}, err
	}
	encoded, err := json.Marshal(c)
	if err != nil {
		return sample{}, err
	}
	var messages bytes.Buffer
	stopwatch := exec.CommandContext(ctx, self)
	stopwatch.Env = append(os.Environ(), stopwatchVariable+"="+string(encoded))
	stopwatch.Stderr, stopwatch.WaitDelay = &messages, time.Second
	answer, err := stopwatch.Output()
	if err != nil {
		return sample{}, fmt.Errorf("cannot run %s: %w: %s", c.Argv[0], err, bytes.TrimSpace(messages.Bytes()))
	}
	s := sample{messages: messages.String()}
	return s, json.Unmarshal(answer, &s)
}

// serveAsStopwatch does not return if this process was started as a stopwatch.
func serveAsStopwatch() {
	encoded := os.Getenv(stopwatchVariable)
	if encoded == "" {
		return
	}
	if err := timeCommand(encoded); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func timeCommand(encoded string) error {
	var c command
	if err := json.Unmarshal([]byte(encoded), &c); err != nil {
		return err
	}
	if err := os.Unsetenv(stopwatchVariable); err != nil {
		return err
	}
	if c.Chroot != "" {
		if err := syscall.Chroot(c.Chroot); err != nil {
			return fmt.Errorf("chroot: %w", err)
		}
		if err := os.Chdir("/"); err != nil {
			return err
		}
	}
	// Package os would first start a process of its own, to try out pidfds.
	attr := &syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, 2, 2}}
	var status syscall.WaitStatus
	var usage syscall.Rusage
	start := time.Now()
	pid, err := syscall.ForkExec(c.Argv[0], c.Argv, attr)
	if err != nil {
		return err
	}
	if _, err := syscall.Wait4(pid, &status, 0, &usage); err != nil {
		return err
	}
	s := sample{Wall: time.Since(start), CPU: time.Duration(usage.Utime.Nano() + usage.Stime.Nano()), Peak: usage.Maxrss, Status: status.ExitStatus()}
	if runtime.GOOS != "darwin" {
		s.Peak *= 1024
	}
	return json.NewEncoder(os.Stdout).Encode(s)
}
