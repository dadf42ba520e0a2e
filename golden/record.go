package golden

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"netrender/diag"
	"netrender/internal/plan"
	"netrender/internal/secret"
	"netrender/render"
)

// The layout of a record is described in docs/golden.md.
const (
	recordVersion = 1
	recordHeader  = "netrender golden record, format "
	noNewline     = `\ no newline at end of file`
)

var errNewer = errors.New("a newer netrender made it")

// An outcome is what one implementation made of one case on one distro.
type outcome struct {
	distro, backend, maker string
	// messages are lines that start with "error: " or "warning: ".
	messages []string
	files    []render.File
}

func (o outcome) refused() bool {
	return slices.ContainsFunc(o.messages, func(m string) bool { return strings.HasPrefix(m, string(diag.Error)) })
}

// A record is a case's outcomes, sorted by distro.
type record []outcome

func (r record) distros() []string {
	distros := make([]string, len(r))
	for i, o := range r {
		distros[i] = o.distro
	}
	return distros
}

func (r record) find(distro string) (outcome, bool) {
	if at := slices.Index(r.distros(), distro); at >= 0 {
		return r[at], true
	}
	return outcome{}, false
}

// with returns r with the outcomes added or replaced.
func (r record) with(outcomes record) record {
	all := slices.Clone(outcomes)
	for _, o := range r {
		if _, replaced := outcomes.find(o.distro); !replaced {
			all = append(all, o)
		}
	}
	slices.SortFunc(all, func(a, b outcome) int { return plan.CompareNames(a.distro, b.distro) })
	return all
}

func (r record) text() string {
	text := recordHeader + strconv.Itoa(recordVersion) + "\n"
	for _, o := range r {
		text += o.text()
	}
	return text
}

func (o outcome) text() string {
	var text strings.Builder
	fmt.Fprintf(&text, "== %s %s, by %s ==\n", o.distro, o.backend, o.maker)
	for _, message := range o.messages {
		text.WriteString(message + "\n")
	}
	for _, f := range o.files {
		fmt.Fprintf(&text, "-- %s %04o --\n", f.Path, f.Mode)
		for line := range strings.Lines(string(f.Data)) {
			if strings.HasPrefix(line, "== ") || strings.HasPrefix(line, "-- ") || strings.HasPrefix(line, `\`) {
				text.WriteString(`\`)
			}
			if text.WriteString(line); !strings.HasSuffix(line, "\n") {
				text.WriteString("\n" + noNewline + "\n")
			}
		}
	}
	return text.String()
}

func readRecord(path string) (record, error) {
	data, err := readFile(path)
	if err != nil {
		return nil, err
	}
	// git may have checked the file out with Windows line ends.
	first, rest, _ := strings.Cut(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n")
	number, isRecord := strings.CutPrefix(first, recordHeader)
	version, err := strconv.Atoi(number)
	switch {
	case !isRecord || err != nil:
		return nil, errors.New("it does not start as a golden record does")
	case version > recordVersion:
		return nil, fmt.Errorf("%w: it has format %d, and this one reads format %d", errNewer, version, recordVersion)
	}
	var r record
	n := 1
	for line := range strings.Lines(rest) {
		if n++; !r.readLine(line) {
			return nil, fmt.Errorf("line %d is not understood", n)
		}
	}
	if len(r) == 0 {
		return nil, errors.New("it records no distro")
	}
	return r, nil
}

func (r *record) readLine(line string) bool {
	bare := strings.TrimSuffix(line, "\n")
	if title, found := between(bare, "== ", " =="); found {
		target, maker, named := strings.Cut(title, ", by ")
		distro, backend, _ := strings.Cut(target, " ")
		_, repeated := r.find(distro)
		*r = append(*r, outcome{distro: distro, backend: backend, maker: maker})
		return named && !repeated
	}
	return len(*r) > 0 && (*r)[len(*r)-1].readLine(line)
}

func (o *outcome) readLine(line string) bool {
	bare := strings.TrimSuffix(line, "\n")
	if title, found := between(bare, "-- ", " --"); found {
		space := strings.LastIndex(title, " ")
		mode, err := strconv.ParseUint(title[space+1:], 8, 9)
		o.files = append(o.files, render.File{Path: title[:max(space, 0)], Mode: fs.FileMode(mode)})
		return err == nil && space > 0
	}
	if len(o.files) == 0 {
		o.messages = append(o.messages, bare)
		return true
	}
	f := &o.files[len(o.files)-1]
	if bare == noNewline && len(f.Data) > 0 {
		f.Data = f.Data[:len(f.Data)-1]
	} else {
		f.Data = append(f.Data, strings.TrimPrefix(line, `\`)...)
	}
	return true
}

func between(line, prefix, suffix string) (string, bool) {
	rest, starts := strings.CutPrefix(line, prefix)
	inner, ends := strings.CutSuffix(rest, suffix)
	return inner, starts && ends
}

// writeRecord replaces the file in one step, so that it is never half written.
func writeRecord(path string, r record) error {
	text, mode := r.text(), fs.FileMode(0o644)
	if secret.Mask(text) != text {
		mode = 0o600
	}
	staged, err := os.CreateTemp(filepath.Dir(path), ".golden-")
	if err != nil {
		return err
	}
	_, err = staged.WriteString(text)
	if err = errors.Join(err, staged.Chmod(mode), staged.Close()); err == nil {
		err = os.Rename(staged.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(staged.Name()))
	}
	return nil
}
