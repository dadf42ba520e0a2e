// Package peer runs another implementation of net-convert, such as cloud-init's,
// and gives it the input in the form that it needs.
package peer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"netrender/internal/parse"
	"netrender/model"
	"netrender/render"
)

// A Command is a shell command that takes net-convert's flags, such as
// "cloud-init devel net-convert".
type Command string

// A Job is one conversion.
type Job struct {
	// Name is the input's file name, and Data its content in any format.
	Name string
	Data []byte
	// Distro is a name for -D. Any ":VERSION" is dropped.
	Distro  string
	Backend render.Backend
	// NICs are passed with -m. So is each link that the input finds by a MAC
	// and leaves nameless, under its ID.
	NICs []model.NIC
}

// A Result is what the command did. Failing is a result like any other.
type Result struct {
	// Files are sorted by path. There are none unless Status is 0.
	Files  []render.File
	Status int
	Stderr string
}

// Reason returns the last line of standard error, which after a Python
// traceback is the one that matters.
func (r Result) Reason() string {
	text := strings.TrimSpace(r.Stderr)
	return text[strings.LastIndex(text, "\n")+1:]
}

// Name returns the command without the folder of its program, which would
// differ from one machine to the next.
func (c Command) Name() string {
	words := strings.Fields(string(c))
	if len(words) > 0 {
		words[0] = filepath.Base(strings.Trim(words[0], `"'`))
	}
	return strings.Join(words, " ")
}

// timeLimit is generous: cloud-init takes minutes over several hundred VLANs.
const timeLimit = 10 * time.Minute

// Convert runs the command. An error means that it could not be run.
func (c Command) Convert(ctx context.Context, job Job) (result Result, err error) {
	work, err := os.MkdirTemp("", "netrender-peer-")
	if err != nil {
		return Result{}, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(work)) }()

	parsed := parse.Parse(job.Name, job.Data, parse.Options{NICs: job.NICs})
	input, out := filepath.Join(work, "input"), filepath.Join(work, "out")
	if err := os.WriteFile(input, inputFor(parsed.Format, job), 0o600); err != nil {
		return Result{}, err
	}
	distro, _, _ := strings.Cut(job.Distro, ":")
	args := []string{"-p", input, "-k", kindOf(parsed.Format), "-d", out, "-D", distro, "-O", string(job.Backend)}
	for _, nic := range WithNameless(job.NICs, parsed.Config) {
		args = append(args, "-m", nic.Name+","+nic.MAC.String())
	}

	if result, err = c.run(ctx, args); err != nil {
		return Result{}, err
	}
	result.Stderr = strings.NewReplacer(input, job.Name, out, "OUT").Replace(result.Stderr)
	if result.Status == 0 {
		result.Files, err = readTree(out)
	}
	return result, err
}

func (c Command) run(ctx context.Context, args []string) (Result, error) {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	// The arguments reach the command through "$@", so the shell never reads
	// them. The umask keeps the caller's own out of the modes.
	cmd := exec.CommandContext(ctx, "sh", append([]string{"-c", "umask 022; " + string(c) + ` "$@"`, "sh"}, args...)...)
	var stderr bytes.Buffer
	cmd.Stderr, cmd.WaitDelay = &stderr, time.Second
	err := cmd.Run()
	result := Result{Status: cmd.ProcessState.ExitCode(), Stderr: stderr.String()}

	const notExecutable, notFound = 126, 127
	switch {
	case ctx.Err() != nil:
		return Result{}, fmt.Errorf("%s: %w", c.Name(), ctx.Err())
	case cmd.ProcessState == nil:
		return Result{}, fmt.Errorf("cannot run %s: %w", c.Name(), err)
	case result.Status == notExecutable || result.Status == notFound:
		return Result{}, fmt.Errorf("cannot run %s: %s", c.Name(), result.Reason())
	}
	return result, nil
}

// WithNameless returns nics and then, under its ID, each link that cfg finds by
// a MAC and leaves nameless. These are the NICs that a command is told of.
func WithNameless(nics []model.NIC, cfg *model.Config) []model.NIC {
	all := slices.Clone(nics)
	for _, l := range cfg.Links {
		taken := func(nic model.NIC) bool { return nic.Name == l.ID || l.Match.MAC.Is(nic.MAC) }
		if !l.Name.Set && l.Match.MAC.Set && model.CheckName(l.ID) == nil && !slices.ContainsFunc(all, taken) {
			all = append(all, model.NIC{Name: l.ID, MAC: l.Match.MAC.Value})
		}
	}
	return all
}

func readTree(dir string) ([]render.File, error) {
	var files []render.File
	tree := os.DirFS(dir)
	err := fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		data, err := fs.ReadFile(tree, path)
		files = append(files, render.File{Path: path, Mode: info.Mode().Perm(), Data: data})
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	slices.SortFunc(files, func(a, b render.File) int { return strings.Compare(a.Path, b.Path) })
	return files, err
}
