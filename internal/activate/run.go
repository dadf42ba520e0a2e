// Package activate makes a running machine take up its network files: it renames
// NICs, and has a back end take links down, read its files again and bring
// links up.
package activate

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

// A Runner runs a command to its end, and returns what it printed. An error
// names the command and quotes its output.
type Runner func(ctx context.Context, command ...string) (string, error)

// Run is the Runner for this machine. The command has no terminal and no
// standard input, so that it outlives the user's connection. When ctx ends, it
// is killed together with what it started, daemons apart.
func Run(ctx context.Context, command ...string) (string, error) {
	// A file rather than a pipe, which a DHCP client left running would hold open.
	output, err := scratchFile()
	if err != nil {
		return "", err
	}
	defer output.Close() //nolint:errcheck // it is already deleted

	cmd := exec.CommandContext(ctx, findProgram(command[0]), command[1:]...)
	cmd.Stdout, cmd.Stderr, cmd.Dir = output, output, "/"
	cmd.Env = append(os.Environ(), "LC_ALL=C", "PATH="+searchPath())
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	err = cmd.Run()

	const limit = 16 << 20
	data, _ := io.ReadAll(io.NewSectionReader(output, 0, limit))
	text := strings.TrimSpace(string(data))
	if err == nil {
		return text, nil
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return text, fmt.Errorf("%s: %w%s", summary(command), err, lastLines(text))
}

// scratchFile tries /run first, since /tmp may not be writable early in boot.
func scratchFile() (*os.File, error) {
	file, err := os.CreateTemp("/run", "netrender-")
	if err != nil {
		if file, err = os.CreateTemp("", "netrender-"); err != nil {
			return nil, err
		}
	}
	return file, os.Remove(file.Name())
}

// searchPath adds the folders that "su" and cron leave out.
func searchPath() string {
	return strings.TrimPrefix(os.Getenv("PATH")+":/usr/sbin:/usr/bin:/sbin:/bin", ":")
}

func findProgram(name string) string {
	for dir := range strings.SplitSeq(searchPath(), ":") {
		if path, err := exec.LookPath(dir + "/" + name); err == nil && strings.HasPrefix(dir, "/") {
			return path
		}
	}
	return name
}

func summary(command []string) string {
	const most = 10
	if len(command) > most {
		return strings.Join(command[:most], " ") + " ..."
	}
	return strings.Join(command, " ")
}

func lastLines(text string) string {
	if text == "" {
		return ""
	}
	lines := strings.Split(text, "\n")
	return "\n  " + strings.Join(lines[max(0, len(lines)-8):], "\n  ")
}
