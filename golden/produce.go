package golden

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"netrender"
	"netrender/diag"
	"netrender/internal/peer"
	"netrender/internal/yamlnode"
	"netrender/model"
)

// ownName is the implementation that a record names when no command is given.
const ownName = "netrender"

// An input is a case's config, read once for all distros.
type input struct {
	name     string
	data     []byte
	config   *model.Config
	problems diag.List
}

func lookup(distro string) (*netrender.Target, error) {
	if distro == "" {
		// Probe would take this to mean the running machine.
		return nil, errors.New("a distro has no name")
	}
	return netrender.Probe(netrender.ProbeOptions{Distro: distro})
}

func (s *suite) load(c *testCase) (*input, error) {
	file, err := openFile(s.path(c.name))
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // it is only read
	in := &input{name: c.name}
	if in.data, err = io.ReadAll(io.LimitReader(file, yamlnode.MaxEncodedSize+1)); err != nil {
		return nil, err
	}
	in.config, in.problems = netrender.Parse(c.name, in.data, netrender.ParseOptions{})
	return in, nil
}

// misfit says why a case cannot be recorded or pass: it is malformed and not
// marked so, or the reverse. Another implementation is the judge of its own input.
func (s *suite) misfit(c *testCase, in *input) (reason, detail string) {
	err := in.problems.Err()
	switch {
	case s.opts.With != "" || (err != nil) == c.mustBeRefused():
		return "", ""
	case err == nil:
		return "the case is marked as one to refuse, and it is accepted", ""
	}
	return "the config is malformed", err.Error() + "\nIf it is bad on purpose, name it like NAME.refused.yaml. " +
		"If it is no network config, list it in " + ignoreFile + ".\n"
}

func (s *suite) produce(ctx context.Context, in *input, distro string) (outcome, error) {
	target, err := lookup(distro)
	if err != nil {
		return outcome{}, fmt.Errorf("%s%s: %w", in.name, recordSuffix, err)
	}
	if s.opts.With == "" {
		return in.render(target), nil
	}
	command := peer.Command(s.opts.With)
	result, err := command.Convert(ctx, peer.Job{Name: in.name, Data: in.data, Distro: target.Distro, Backend: target.Backend})
	o := outcome{distro: target.Distro, backend: string(target.Backend), maker: command.Name(), files: result.Files}
	if result.Status != 0 {
		o.messages = []string{oneLine(fmt.Sprintf("%s: exit status %d: %s", diag.Error, result.Status, result.Reason()))}
	}
	return o, err
}

// render returns netrender's own outcome.
func (in *input) render(target *netrender.Target) outcome {
	o := outcome{distro: target.Distro, backend: string(target.Backend), maker: ownName}
	problems := in.problems
	if !problems.HasErrors() {
		result := netrender.Render(in.config, target.Backend, target.Options)
		o.files, problems = result.Files, slices.Concat(problems, result.Diagnostics)
	}
	o.messages = messages(problems)
	return o
}

// named returns netrender's outcome o as it is when the nameless links have the
// names that another implementation has to be given. Without that, each such
// link would differ. A record that netrender no longer gives stays as it is.
func (in *input) named(o outcome) outcome {
	nics := peer.WithNameless(nil, in.config)
	target, err := lookup(o.distro)
	if o.maker != ownName || len(nics) == 0 || err != nil || in.render(target).text() != o.text() {
		return o
	}
	withNames := input{name: in.name, data: in.data}
	withNames.config, withNames.problems = netrender.Parse(in.name, in.data, netrender.ParseOptions{NICs: nics})
	target.Options.NICs = nics
	return withNames.render(target)
}

var lineNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(line|column) \d+`) })

// messages returns the errors and warnings with no trace of where they were, so
// that a record stays the same when lines of its input move.
func messages(problems diag.List) []string {
	var lines []string
	for _, d := range problems.Sorted() {
		if d.Severity != diag.Note {
			lines = append(lines, string(d.Severity)+": "+lineNumber().ReplaceAllString(oneLine(d.Message), "$1 N"))
		}
	}
	slices.Sort(lines)
	return lines
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
