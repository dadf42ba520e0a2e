package apply

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"time"

	"netrender/internal/activate"
)

// An apply is often started over the very link that it takes down. So the
// command only starts a worker, a second process that no terminal and no login
// session can end, and waits for it.

const (
	workerVariable = "NETRENDER_APPLY_WORKER"
	// RunDir holds the lock and the log of the last apply.
	RunDir = "/run/netrender"
	// LogFile has all that the last apply printed, for a user who was cut off.
	LogFile = RunDir + "/apply.log"
)

// IsWorker reports whether this process was started by Detach.
func IsWorker() bool { return os.Getenv(workerVariable) != "" }

// Detach runs this command again as a worker, and returns its exit status.
// Ctrl-C is passed on. Any other end of this process leaves the worker running.
func Detach() (int, error) {
	self, err := os.Executable()
	if err != nil {
		return 0, fmt.Errorf("finding this program, to run it apart from the terminal: %w", err)
	}
	worker := exec.Command(self, os.Args[1:]...)
	worker.Stdin, worker.Stdout, worker.Stderr = os.Stdin, os.Stdout, os.Stderr
	worker.Env = append(os.Environ(), workerVariable+"=1")
	worker.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	if err := worker.Start(); err != nil {
		return 0, err
	}
	go func() {
		for interrupt := range interrupts {
			_ = worker.Process.Signal(interrupt) // it may have just ended
		}
	}()
	err = worker.Wait()
	if status := worker.ProcessState.ExitCode(); status >= 0 {
		return status, nil
	}
	// The worker catches these two before it changes anything.
	if wait, ok := worker.ProcessState.Sys().(syscall.WaitStatus); ok && (wait.Signal() == syscall.SIGINT || wait.Signal() == syscall.SIGTERM) {
		return 0, errors.New("interrupted before anything was changed")
	}
	return 0, fmt.Errorf("the apply was cut short (%w), and the network may be half changed; run it again", err)
}

// A Worker holds what keeps one apply going to its end.
type Worker struct {
	// Stdout and Stderr never block and never fail, and are copied to LogFile.
	Stdout, Stderr io.Writer

	lock, log *os.File
	outputs   *relay
}

// StartWorker takes the lock, or fails if another apply has it.
func StartWorker(ctx context.Context, stdout, stderr io.Writer) (*Worker, error) {
	// Caught rather than ignored, which the DHCP clients that ifup starts would inherit.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGPIPE)
	_ = os.Unsetenv(workerVariable)
	w := &Worker{}
	var err error
	if w.lock, err = takeLock(filepath.Join(RunDir, "apply.lock")); err != nil {
		return nil, err
	}
	if w.log, err = os.OpenFile(LogFile, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600); err != nil {
		return nil, errors.Join(err, w.lock.Close())
	}
	w.outputs = newRelay(w.log)
	w.Stdout, w.Stderr = w.outputs.to(stdout), w.outputs.to(stderr)
	if err := leaveSession(ctx); err != nil {
		fmt.Fprintf(w.Stderr, "warning: logging out could end this apply: %v\n", err)
	}
	return w, nil
}

// CatchInterrupts returns a context that ends on SIGINT or SIGTERM, which from
// now on do not end the process.
func CatchInterrupts(ctx context.Context) context.Context {
	ctx, _ = signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	return ctx
}

// Close lets the next apply start, and then waits for the output to be read.
func (w *Worker) Close() {
	_, _ = w.log.Close(), w.lock.Close()
	w.outputs.flush()
}

func takeLock(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
		return file, nil
	}
	if errors.Is(err, syscall.EWOULDBLOCK) {
		err = fmt.Errorf("another apply is running; %s shows how far it is", LogFile)
	}
	return nil, errors.Join(err, file.Close())
}

// leaveSession moves this process to a systemd scope of its own. At logout,
// logind may kill all that is in the session's scope, whatever signals it
// ignores. The new scope lasts as long as any DHCP client that ifup starts.
func leaveSession(ctx context.Context) error {
	if !activate.HasSystemd() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	pid := strconv.Itoa(os.Getpid())
	unit := fmt.Sprintf("netrender-apply-%s-%d.scope", pid, time.Now().Unix())
	_, err := activate.Run(ctx, "busctl", "call", "org.freedesktop.systemd1", "/org/freedesktop/systemd1",
		"org.freedesktop.systemd1.Manager", "StartTransientUnit", "ssa(sv)a(sa(sv))", unit, "fail",
		"2", "PIDs", "au", "1", pid, "Description", "s", "netrender apply", "0")
	// The call only queues the move.
	for err == nil {
		var groups []byte
		if groups, err = os.ReadFile("/proc/self/cgroup"); bytes.Contains(groups, []byte(unit)) {
			return nil
		}
		time.Sleep(10 * time.Millisecond)
		err = errors.Join(err, ctx.Err())
	}
	return err
}

// A relay passes output on from a goroutine. A terminal whose connection has
// stalled blocks its writer, which must not hold up a rollback.
type relay struct {
	log io.Writer
	mu  sync.Mutex
	// last is closed when all so far has been written.
	last chan struct{}
}

func newRelay(log io.Writer) *relay {
	r := &relay{log: log, last: make(chan struct{})}
	close(r.last)
	return r
}

func (r *relay) to(w io.Writer) io.Writer { return relayWriter{r, w} }

func (r *relay) flush() {
	r.mu.Lock()
	last := r.last
	r.mu.Unlock()
	<-last
}

type relayWriter struct {
	*relay
	out io.Writer
}

func (w relayWriter) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	_, _ = w.log.Write(data)
	data = bytes.Clone(data)
	previous, done := w.last, make(chan struct{})
	w.last = done
	go func() {
		<-previous
		_, _ = w.out.Write(data) // the reader may be gone
		close(done)
	}()
	return len(data), nil
}
