package yamlnode

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"
	"unicode"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"netrender/diag"
)

// checkCharacters finds what the library refuses with no position, and the
// no-break spaces of text copied from a web page, which it takes for a key.
func (s source) checkCharacters() *diag.Diagnostic {
	indenting := true
	for i := 0; i < len(s.text); {
		c, size := rune(s.text[i]), 1
		if c >= utf8.RuneSelf {
			c, size = utf8.DecodeRune(s.text[i:])
		}
		switch {
		case c == '\n':
			indenting = true
		case c == ' ' || c == '\t' || c == '\r':
		case c > ' ' && c < unicode.MaxASCII:
			indenting = false
		case unicode.IsControl(c) || c == 0xfffe || c == 0xffff:
			return fail(s.offset(i), fmt.Sprintf("the control character %U is not allowed", c), "remove it, and check that this is a text file")
		case indenting && (unicode.IsSpace(c) || unicode.Is(unicode.Cf, c)):
			return fail(s.offset(i), fmt.Sprintf("this line is indented with the invisible character %U", c), "indent with ordinary spaces")
		default:
			indenting = false
		}
		i += size
	}
	return nil
}

// A failure is what the library knows of a syntax error.
type failure struct {
	source
	reason string
	// stop is where it could not go on, and start is where the quote, bracket
	// or block that it was reading began.
	stop, start diag.Pos
}

// explain turns the library's error into one that points at the mistake.
func (s source) explain(decoder *yaml.Decoder, err error) *diag.Diagnostic {
	f := failure{source: s, reason: strings.TrimPrefix(err.Error(), "yaml: ")}
	if strings.HasPrefix(f.reason, "line ") {
		_, f.reason, _ = strings.Cut(f.reason, ": ")
	}
	if strings.HasPrefix(f.reason, "unknown anchor") {
		return fail(s.mark(decoder, "event", "start_mark"), "this alias has no anchor before it", "define the anchor with &name first, or quote a value that starts with \"*\"")
	}
	f.stop, f.start = s.mark(decoder, "parser", "problem_mark"), s.mark(decoder, "parser", "context_mark")
	if f.says("exceeded max depth") {
		return tooDeep(f.stop)
	}
	for _, cause := range []func() *diag.Diagnostic{f.pasted, f.openQuote, f.tab, f.template, f.bareIPv6, f.openBracket, f.colon, f.indent, f.unquoted} {
		if problem := cause(); problem != nil {
			return problem
		}
	}
	return fail(f.stop, "invalid YAML: "+f.reason, "check the indentation and punctuation here and on the line above")
}

// mark reads a position from the decoder's private state. yaml.v3 knows the
// line and column of an error, but prints no column and often the line of the
// enclosing block. It is no longer developed, so the fields will stay; if they
// went, positions would be unknown and TestSyntaxErrors would fail.
func (s source) mark(decoder *yaml.Decoder, path ...string) diag.Pos {
	field := func(v reflect.Value, name string) reflect.Value {
		if v = reflect.Indirect(v); v.Kind() != reflect.Struct {
			return reflect.Value{}
		}
		return v.FieldByName(name)
	}
	v := field(reflect.ValueOf(decoder), "parser")
	for _, name := range path {
		v = field(v, name)
	}
	line, column := field(v, "line"), field(v, "column")
	if !line.CanInt() || !column.CanInt() {
		return s.at(0, 0)
	}
	return s.at(int(line.Int())+1, int(column.Int())+1)
}

func (f failure) says(reasons ...string) bool {
	for _, reason := range reasons {
		if strings.Contains(f.reason, reason) {
			return true
		}
	}
	return false
}

// firstOn returns the position of the first character on a line.
func (f failure) firstOn(line int) diag.Pos {
	return f.at(line, indentOf(f.file.Line(line))+1)
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// above returns the last line before n that holds more than a comment, or 0.
func (f failure) above(n int) int {
	for n--; n > 0; n-- {
		if text := strings.TrimSpace(f.file.Line(n)); text != "" && text[0] != '#' {
			return n
		}
	}
	return 0
}

// openQuote looks for a quote that is not closed on its own line. It is closed
// by the next value's opening quote, so the library stops far from it.
func (f failure) openQuote() *diag.Diagnostic {
	const message, advice = "invalid YAML: this quote is never closed", "add the closing quote"
	for n := 1; n <= f.stop.Line; n++ {
		line := f.file.Line(n)
		i := unclosedQuote(line)
		if i < 0 {
			continue
		}
		end := n + 1
		for end < f.stop.Line && !strings.Contains(f.file.Line(end), line[i:i+1]) {
			end++
		}
		// Text that is quoted over several lines on purpose ends with its line.
		if end < f.stop.Line && strings.HasSuffix(strings.TrimSpace(f.file.Line(end)), line[i:i+1]) && strings.Count(f.file.Line(end), line[i:i+1]) == 1 {
			n = end
			continue
		}
		return fail(f.at(n, utf8.RuneCountInString(line[:i])+1), message, advice)
	}
	if f.says("unexpected end of stream", "unexpected document indicator") {
		return fail(f.start, message, advice)
	}
	return nil
}

// unclosedQuote returns the index of a quote that opens a value on line and is
// still open at its end, or -1.
func unclosedQuote(line string) int {
	open, last := -1, byte(':')
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case open >= 0 && line[open] == '"' && c == '\\', open >= 0 && line[open] == '\'' && strings.HasPrefix(line[i:], "''"):
			i++
		case open >= 0:
			if c == line[open] {
				open, last = -1, c
			}
		case c == '#' && (i == 0 || line[i-1] == ' '):
			return -1
		case (c == '"' || c == '\'') && strings.IndexByte(":-[{,", last) >= 0:
			open = i
		case c != ' ':
			last = c
		}
	}
	return open
}

func (f failure) tab() *diag.Diagnostic {
	line := f.file.Line(f.stop.Line)
	margin := line[:len(line)-len(strings.TrimLeft(line, " \t-"))]
	if i := strings.IndexByte(margin, '\t'); i >= 0 {
		return fail(f.at(f.stop.Line, i+1), "invalid YAML: this line is indented with a tab", "indent with spaces; YAML does not allow tabs")
	}
	return nil
}

// pasted looks for what comes along when a config is copied from a web page.
func (f failure) pasted() *diag.Diagnostic {
	if strings.HasPrefix(strings.TrimSpace(f.file.Line(f.stop.Line)), "```") {
		return fail(f.firstOn(f.stop.Line), "this line is the fence of a Markdown code block", "remove the lines of backticks")
	}
	for _, n := range []int{f.above(f.stop.Line), f.stop.Line} {
		if before, _, found := strings.Cut(f.file.Line(n), ":\u00a0"); found {
			return fail(f.at(n, utf8.RuneCountInString(before)+2), "invalid YAML: the space after this colon is a no-break space (U+00A0)", "replace it with an ordinary space")
		}
	}
	return nil
}

func (f failure) template() *diag.Diagnostic {
	if line := f.file.Line(f.stop.Line); strings.Contains(line, "{%") || strings.Contains(line, "{{") {
		return fail(f.stop, "invalid YAML: this looks like a template that has not been filled in", "render the template first")
	}
	return nil
}

// bareIPv6 finds an address such as ::/0 between brackets, where YAML takes its
// first colon for the end of a key.
func (f failure) bareIPv6() *diag.Diagnostic {
	line := []rune(f.file.Line(f.stop.Line))
	if at := f.stop.Column - 1; at >= 0 && at < len(line) && strings.HasPrefix(string(line[at:]), "::") {
		return fail(f.stop, "invalid YAML: between brackets, an address that starts with a colon needs quotes", `quote it, as in "::/0"`)
	}
	return nil
}

func (f failure) openBracket() *diag.Diagnostic {
	var closer string
	switch {
	case f.says("',' or ']'"):
		closer = "]"
	case f.says("',' or '}'"):
		closer = "}"
	case f.says("expected node content"):
		// Here the library does not say where the list began.
		if i := bytes.LastIndexByte(f.text[:f.lineOffset(f.stop.Line)], '['); i >= 0 && !bytes.Contains(f.text[i:f.lineOffset(f.stop.Line+1)], []byte("]")) {
			f.start, closer = f.offset(i), "]"
			break
		}
		return fail(f.stop, "invalid YAML: a value is missing here", "remove the stray comma or bracket, or quote the value")
	default:
		return nil
	}
	if rest := f.text[f.lineOffset(f.start.Line):]; f.stop.Line > f.start.Line && !closes(rest, closer[0]) {
		return fail(f.start, "invalid YAML: this bracket is never closed", fmt.Sprintf("add the closing %q", closer))
	}
	return fail(f.stop, fmt.Sprintf("invalid YAML: expected a comma or %q", closer), "add it, or quote a value that holds brackets, \"?\" or \": \"")
}

// closes reports whether text has as many closing brackets as opening ones.
func closes(text []byte, closer byte) bool {
	opener := map[byte]byte{']': '[', '}': '{'}[closer]
	return bytes.Count(text, []byte{closer}) >= bytes.Count(text, []byte{opener})
}

// lineOffset returns the index in the text at which line n starts.
func (f failure) lineOffset(n int) int {
	offset := 0
	for line := range bytes.Lines(f.text) {
		if n--; n <= 0 {
			break
		}
		offset += len(line)
	}
	return offset
}

func (f failure) colon() *diag.Diagnostic {
	const message, advice = "invalid YAML: this key lacks its colon, or the space after it", "write key: value"
	if f.says("could not find expected ':'") {
		if strings.HasPrefix(strings.TrimSpace(f.file.Line(f.start.Line)), "-") {
			return fail(f.start, "invalid YAML: this list item has no space after its dash", "write - value")
		}
		return fail(f.start, message, advice)
	}
	if !f.says("mapping values are not allowed") {
		return nil
	}
	line := []rune(f.file.Line(f.stop.Line))
	if strings.Contains(string(line[:max(0, min(len(line), f.stop.Column-1))]), ": ") {
		return fail(f.stop, "invalid YAML: a value cannot hold \": \" or end in a colon unless it is quoted", "quote the value, or start a new line for the next key")
	}
	// The library took this line for more of a value that began above it.
	above := f.above(f.stop.Line)
	if text := strings.TrimSpace(f.file.Line(above)); above > 0 && !strings.Contains(text+" ", ": ") && !strings.HasPrefix(text, "- ") {
		return fail(f.firstOn(above), message, advice)
	}
	return fail(f.firstOn(f.stop.Line), fmt.Sprintf("invalid YAML: this line is indented more than line %d, which already has a value", above), "line it up with the keys that it belongs with")
}

func (f failure) indent() *diag.Diagnostic {
	if !f.says("expected key", "expected '-' indicator", "expected <document start>", "sequence entries are not allowed") {
		return nil
	}
	switch {
	case f.stop == f.firstOn(f.stop.Line):
		return fail(f.stop, "invalid YAML: the indentation of this line fits no block above it", "line it up with the keys or list items that it belongs with")
	case f.says("sequence entries"):
		return fail(f.stop, "invalid YAML: a list cannot start on the line of its key", "move the item to the next line, or write [a, b]")
	}
	return fail(f.stop, "invalid YAML: there is more text after the end of a value", "quote the whole value, or write a list as [a, b]")
}

func (f failure) unquoted() *diag.Diagnostic {
	switch {
	case f.says("cannot start any token"):
		return fail(f.stop, "invalid YAML: a value cannot start with this character", "quote the value")
	case f.says("alphabetic or numeric character"):
		return fail(f.start, "invalid YAML: \"*\" and \"&\" start an alias and an anchor", "quote the value")
	case f.says("unknown escape character", "hexdecimal number"):
		return fail(f.stop, "invalid YAML: bad escape between double quotes", "double the backslash, or use single quotes")
	}
	return nil
}
