package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"netrender/diag"
)

// formatVersion is the "format_version" of every JSON document that is printed.
const formatVersion = 1

// addFormatFlag gives cmd the flag --format, which sets a.json.
func (a *app) addFormatFlag(cmd *cobra.Command) {
	cmd.Flags().Var((*formatFlag)(&a.json), "format", "report as text or json")
	complete(cmd, "format", "text", "json")
}

type formatFlag bool

func (f *formatFlag) Type() string { return "FORMAT" }

func (f *formatFlag) String() string {
	if *f {
		return "json"
	}
	return "text"
}

func (f *formatFlag) Set(value string) error {
	if value != "text" && value != "json" {
		return errors.New("use text or json")
	}
	*f = value == "json"
	return nil
}

// complete has shells offer these values for a flag.
func complete(cmd *cobra.Command, flag string, values ...string) {
	// This fails only for a flag that does not exist, which costs a completion.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

// printJSON prints a command's one document. The report must have a
// "format_version" field that holds formatVersion.
func (a *app) printJSON(report any) error {
	a.printedJSON = true
	encoder := json.NewEncoder(a.stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(report)
}

// orEmpty makes a list print as [] rather than null.
func orEmpty[S ~[]T, T any](list S) S {
	if list == nil {
		return S{}
	}
	return list
}

// printFailure says why a command ended. With --format json it also prints a
// document, so that a script always has one to read.
func (a *app) printFailure(err error) {
	var problems diag.List
	if failure, ok := errors.AsType[*diag.Failure](err); ok {
		problems = failure.Diagnostics.Sorted()
		a.printDiagnostics(problems)
	} else {
		fmt.Fprintf(a.stderr, "%s %v\n", styleFor(a.stderr).red("netrender:"), err)
	}
	if a.json && !a.printedJSON {
		// The message is already on stderr, and the exit status tells of failure.
		_ = a.printJSON(struct {
			FormatVersion int       `json:"format_version"`
			Error         string    `json:"error"`
			Diagnostics   diag.List `json:"diagnostics"`
		}{formatVersion, err.Error(), orEmpty(problems)})
	}
}

// A style colours text, if it is true.
type style bool

// styleFor uses colour only on a terminal, and never when NO_COLOR is set.
func styleFor(w io.Writer) style {
	file, isFile := w.(*os.File)
	if !isFile || os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" {
		return false
	}
	info, err := file.Stat()
	return style(err == nil && info.Mode()&os.ModeCharDevice != 0)
}

func (s style) paint(code, text string) string {
	if !s || text == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

func (s style) bold(text string) string   { return s.paint("1", text) }
func (s style) dim(text string) string    { return s.paint("2", text) }
func (s style) red(text string) string    { return s.paint("31", text) }
func (s style) green(text string) string  { return s.paint("32", text) }
func (s style) yellow(text string) string { return s.paint("33", text) }

// diff colours a unified diff.
func (s style) diff(text string) string {
	if !s {
		return text
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		switch {
		case strings.HasPrefix(line, "+++ "), strings.HasPrefix(line, "--- "):
			lines[i] = s.bold(line)
		case strings.HasPrefix(line, "+"):
			lines[i] = s.green(line)
		case strings.HasPrefix(line, "-"):
			lines[i] = s.red(line)
		case strings.HasPrefix(line, "@@"):
			lines[i] = s.dim(line)
		}
	}
	return strings.Join(lines, "\n")
}

// count returns "1 file" or "2 files".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
