package guest

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"netrender/internal/lab/image"
)

// A qemu is one QEMU process, with the sockets to its monitor and to the agent
// in the guest.
type qemu struct {
	cmd    *exec.Cmd
	stderr bytes.Buffer
	exited chan struct{}

	monitor, agent channel
}

// A channel is a socket on which each request has one answer.
type channel struct {
	conn   net.Conn
	reader *bufio.Reader
}

// exchange calls talk, and closes the socket if ctx ends first: a late answer
// would be taken for the next request's.
func (c channel) exchange(ctx context.Context, talk func() error) error {
	stop := context.AfterFunc(ctx, func() { _ = c.conn.Close() })
	defer stop()
	err := talk()
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// newChannel returns a channel and its other end, for QEMU.
func newChannel() (channel, *os.File, error) {
	syscall.ForkLock.RLock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(fds[0])
		syscall.CloseOnExec(fds[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return channel{}, nil, os.NewSyscallError("socketpair", err)
	}
	near, far := os.NewFile(uintptr(fds[0]), "near"), os.NewFile(uintptr(fds[1]), "far")
	conn, err := net.FileConn(near)
	if err = errors.Join(err, near.Close()); err != nil {
		return channel{}, nil, errors.Join(err, far.Close())
	}
	return channel{conn, bufio.NewReader(conn)}, far, nil
}

// startQEMU starts QEMU. With a saved state, the guest goes on from there.
func startQEMU(ctx context.Context, args []string, state string) (*qemu, error) {
	q := &qemu{exited: make(chan struct{})}
	args = append(args, "-chardev", "socket,id=monitor,fd=3", "-mon", "chardev=monitor,mode=control",
		"-chardev", "socket,id=agent,fd=4")
	var files []*os.File
	defer func() {
		for _, file := range files {
			_ = file.Close()
		}
	}()
	for _, c := range []*channel{&q.monitor, &q.agent} {
		made, far, err := newChannel()
		if err != nil {
			return nil, err
		}
		*c, files = made, append(files, far)
	}
	if state != "" {
		file, err := os.Open(state)
		if err != nil {
			return nil, err
		}
		args, files = append(args, "-incoming", "fd:5"), append(files, file)
	}
	q.cmd = exec.Command(image.QEMU, args...)
	q.cmd.ExtraFiles, q.cmd.Stderr = files, &q.stderr
	dieWithParent(q.cmd)
	if err := q.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = q.cmd.Wait()
		close(q.exited)
	}()
	// Ours must be the only other ends, or a read would not notice QEMU's exit.
	for _, file := range files {
		_ = file.Close()
	}
	err := q.execute(ctx, "qmp_capabilities", nil, nil)
	if err == nil && state != "" {
		err = q.awaitMigration(ctx)
	}
	if err != nil {
		return nil, q.explain(err)
	}
	return q, nil
}

// execute sends a command of the QEMU Machine Protocol, and decodes its result.
func (q *qemu) execute(ctx context.Context, command string, arguments, result any) error {
	request, err := json.Marshal(struct {
		Execute   string `json:"execute"`
		Arguments any    `json:"arguments,omitempty"`
	}{command, arguments})
	if err != nil {
		return err
	}
	return q.monitor.exchange(ctx, func() error {
		if _, err := q.monitor.conn.Write(request); err != nil {
			return err
		}
		return q.answer(command, result)
	})
}

// answer reads past the greeting and events, to the answer to a command.
func (q *qemu) answer(command string, result any) error {
	for {
		line, err := q.monitor.reader.ReadBytes('\n')
		if err != nil {
			return err
		}
		var message struct {
			Return json.RawMessage
			Error  *struct{ Desc string }
		}
		switch err := json.Unmarshal(line, &message); {
		case err != nil:
			return err
		case message.Error != nil:
			return fmt.Errorf("QEMU refused %s: %s", command, message.Error.Desc)
		case message.Return != nil && result != nil:
			return json.Unmarshal(message.Return, result)
		case message.Return != nil:
			return nil
		}
	}
}

// human sends a command in the syntax of QEMU's command line. Success is silent.
func (q *qemu) human(ctx context.Context, line string) error {
	var output string
	if err := q.execute(ctx, "human-monitor-command", map[string]string{"command-line": line}, &output); err != nil {
		return err
	}
	if output != "" {
		return fmt.Errorf("QEMU refused %q: %s", line, strings.TrimSpace(output))
	}
	return nil
}

// save writes the guest's memory and devices to a file, and ends QEMU.
func (q *qemu) save(ctx context.Context, path string) error {
	// The default bandwidth is meant for a network.
	err := q.execute(ctx, "migrate-set-parameters", map[string]int64{"max-bandwidth": 1 << 40}, nil)
	if err == nil {
		err = q.execute(ctx, "stop", nil, nil)
	}
	if err == nil {
		err = q.execute(ctx, "migrate", map[string]string{"uri": "exec:cat >" + Quote(path)}, nil)
	}
	if err == nil {
		err = q.awaitMigration(ctx)
	}
	if err != nil {
		return q.explain(err)
	}
	return q.quit(ctx)
}

func (q *qemu) awaitMigration(ctx context.Context) error {
	for {
		var migration struct {
			Status string
			Error  string `json:"error-desc"`
		}
		if err := q.execute(ctx, "query-migrate", nil, &migration); err != nil {
			return err
		}
		switch migration.Status {
		case "completed":
			return nil
		case "failed", "cancelled":
			return fmt.Errorf("moving the guest's state %s: %s", migration.Status, migration.Error)
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// quit ends QEMU in good order, with its disk's metadata written.
func (q *qemu) quit(ctx context.Context) error {
	// QEMU may exit before it answers.
	_ = q.execute(ctx, "quit", nil, nil)
	defer q.kill()
	select {
	case <-q.exited:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (q *qemu) kill() {
	_ = q.cmd.Process.Kill()
	<-q.exited
	_ = q.monitor.conn.Close()
	_ = q.agent.conn.Close()
}

// explain ends QEMU, and adds to err what QEMU had to say.
func (q *qemu) explain(err error) error {
	q.kill()
	for line := range strings.Lines(q.stderr.String()) {
		// Wires with no NIC, and hubs with no way out, are intended.
		if !strings.Contains(line, "warning:") {
			err = fmt.Errorf("%w\n%s", err, strings.TrimSpace(line))
		}
	}
	return err
}
