package cli

import (
	"bufio"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"netrender/diag"
	"netrender/internal/secret"
)

// printDiagnostics writes each problem to stderr with its source line, a caret
// and its advice.
func (a *app) printDiagnostics(problems diag.List) {
	out, s := bufio.NewWriter(a.stderr), styleFor(a.stderr)
	var quoter quoter
	for _, d := range problems {
		if where := d.Pos.String(); where != "" {
			fmt.Fprint(out, s.bold(printable(where)+": "))
		}
		fmt.Fprintf(out, "%s %s\n", s.severity(d.Severity), printable(d.Message))
		if line, caret := quoter.excerpt(d.Pos); line != "" {
			number := strconv.Itoa(d.Pos.Line)
			fmt.Fprintf(out, "  %s %s\n", s.dim(number+" |"), line)
			if caret >= 0 {
				fmt.Fprintf(out, "  %s %s%s\n", s.dim(strings.Repeat(" ", len(number))+" |"), strings.Repeat(" ", caret), s.green("^"))
			}
		}
		for advice := range strings.Lines(d.Advice) {
			fmt.Fprintf(out, "  %s\n", printable(strings.TrimSuffix(advice, "\n")))
		}
	}
	// There is nowhere left to report that stderr cannot be written.
	_ = out.Flush()
}

func (s style) severity(severity diag.Severity) string {
	label := string(severity) + ":"
	switch severity {
	case diag.Error:
		return s.red(label)
	case diag.Warning:
		return s.yellow(label)
	}
	return s.dim(label)
}

// printable keeps text from the input from moving the cursor or adding a line.
// Each character stays one character, so that carets still line up.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t':
			return ' '
		case unicode.IsControl(r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// A quoter finds source lines. It keeps the last file and line that it read,
// because a JSON file may be one long line with many problems.
type quoter struct {
	file   *diag.File
	lines  []string
	number int
	line   []rune
}

// excerpt returns the line at pos, with secrets masked and cut down to a
// terminal's width, and the caret's offset in it, or -1.
func (q *quoter) excerpt(pos diag.Pos) (line string, caret int) {
	if pos.File == nil || pos.Line < 1 {
		return "", -1
	}
	if pos.File != q.file {
		*q = quoter{file: pos.File, lines: strings.Split(secret.Mask(pos.File.Text()), "\n")}
	}
	if pos.Line > len(q.lines) {
		return "", -1
	}
	if pos.Line != q.number {
		q.number, q.line = pos.Line, []rune(printable(strings.TrimSuffix(q.lines[pos.Line-1], "\r")))
	}

	const width, lead, cut = 100, 40, "..."
	caret = min(pos.Column-1, len(q.line))
	start := 0
	if len(q.line) > width {
		start = max(0, caret-lead)
	}
	end := min(len(q.line), start+width)
	line = string(q.line[start:end])
	if start > 0 {
		line, caret = cut+line, caret-start+len(cut)
	}
	if end < len(q.line) {
		line += cut
	}
	return line, caret
}

// checkDiagnostics prints the problems and decides whether a command may go
// on: not after an error, nor under --strict after a warning.
func (a *app) checkDiagnostics(problems diag.List, strict bool) error {
	if err := problems.Err(); err != nil {
		return err
	}
	a.printDiagnostics(problems.Sorted())
	if n := problems.Sorted().Count(diag.Warning); strict && n > 0 {
		return &exitError{exitCheck, fmt.Errorf("--strict: %s", count(n, "warning"))}
	}
	return nil
}
