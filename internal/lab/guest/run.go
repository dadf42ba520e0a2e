package guest

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"
)

// The guest kills a script after commandLimit, which is generous because
// emulation on a busy host is slow. The host gives up a little later.
const (
	commandLimit = 10 * time.Minute
	answerLimit  = commandLimit + time.Minute
)

// A Result is how a script ended.
type Result struct {
	Stdout, Stderr string
	// Status is the exit status; 137 if the script was killed after ten minutes.
	Status int
}

// Err returns nil if the script succeeded, and otherwise an error with its output.
func (r Result) Err() error {
	if r.Status == 0 {
		return nil
	}
	return fmt.Errorf("exit status %d in the guest: %s", r.Status, strings.TrimSpace(r.Stdout+r.Stderr))
}

// Run runs a script with /bin/sh, as root, and waits for it, though not for
// what it starts in the background. An error means that the guest did not
// answer: how the script fared is in the result.
func (g *Guest) Run(ctx context.Context, script string) (Result, error) {
	return g.run(ctx, script, nil)
}

// Output runs a script that stops at the first command to fail, which is an
// error, and returns its standard output.
func (g *Guest) Output(ctx context.Context, script string) (string, error) {
	result, err := g.Run(ctx, "set -e\n"+script)
	return result.Stdout, cmp.Or(err, result.Err())
}

// InUpstream returns a script that runs script in the upstream namespace, and
// stops at the first command to fail.
func InUpstream(script string) string {
	return "ip netns exec upstream sh -ec " + Quote(script)
}

// SetUpstream runs a script in the upstream namespace, now and early in every
// later boot, before udev sees the NICs. The script must put its servers in the
// background.
func (g *Guest) SetUpstream(ctx context.Context, script string) error {
	result, err := g.run(ctx, `mkdir -p /etc/lab && cat >/etc/lab/upstream.sh &&
		ip netns exec upstream sh -e /etc/lab/upstream.sh`, []byte(script))
	if err = cmp.Or(err, result.Err()); err != nil {
		return fmt.Errorf("setting up the upstream network: %w", err)
	}
	return nil
}

// Quote returns text as one word of a script.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// A File is a file for the guest, where root will own it.
type File struct {
	// Path is relative to the guest's root. A leading slash makes no difference.
	Path string
	// Mode is 0644 if zero.
	Mode fs.FileMode
	Data []byte
}

// Put writes files, and makes their folders. A file replaces a symlink.
func (g *Guest) Put(ctx context.Context, files ...File) error {
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	for _, file := range files {
		header := tar.Header{
			Name: strings.TrimLeft(file.Path, "/"), Mode: int64(cmp.Or(file.Mode.Perm(), 0o644)), Size: int64(len(file.Data)),
		}
		if err := writer.WriteHeader(&header); err != nil {
			return err
		}
		if _, err := writer.Write(file.Data); err != nil {
			return err
		}
	}
	if err := writer.Close(); err != nil {
		return err
	}
	result, err := g.run(ctx, "exec tar --extract --touch --numeric-owner --directory=/", archive.Bytes())
	return cmp.Or(err, result.Err())
}

// run speaks the protocol that image/recipe/root/usr/lib/lab/agent describes.
func (g *Guest) run(ctx context.Context, script string, input []byte) (Result, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, answerLimit, errors.New("no answer"))
	defer cancel()
	var result Result
	agent := g.qemu.agent
	err := agent.exchange(ctx, func() error {
		request := fmt.Appendf(nil, "%d %d %d\n%s%s", commandLimit/time.Second, len(script), len(input), script, input)
		if _, err := agent.conn.Write(request); err != nil {
			return err
		}
		var outSize, errSize uint32
		if _, err := fmt.Fscanf(agent.reader, "%d %d %d\n", &result.Status, &outSize, &errSize); err != nil {
			return err
		}
		output := make([]byte, outSize+errSize)
		_, err := io.ReadFull(agent.reader, output)
		result.Stdout, result.Stderr = string(output[:outSize]), string(output[outSize:])
		return err
	})
	if err != nil {
		return Result{}, g.qemu.explain(fmt.Errorf("lost the guest: %w%s", err, strings.TrimRight("\n"+g.Console(), "\r\n")))
	}
	return result, nil
}
