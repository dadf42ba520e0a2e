package yamlnode

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"

	"netrender/diag"
)

// JSON is nearly a subset of YAML, but the YAML library refuses "\/",
// surrogate pairs and some tabs, and its messages would speak of YAML.

const jsonComment = "invalid JSON: comments are not allowed"

// startsLikeJSON tells JSON from YAML's flow style by the quoted first key.
func startsLikeJSON(text []byte) bool {
	text = bytes.TrimLeft(text, " \t\n")
	if bytes.HasPrefix(text, []byte("//")) || bytes.HasPrefix(text, []byte("/*")) {
		return true
	}
	rest := bytes.TrimLeft(text, "[{ \t\n")
	return len(text) > 0 && (text[0] == '{' || text[0] == '[') && (len(rest) == 0 || rest[0] == '"' || rest[0] == '/')
}

// checkJSON returns the text's first syntax error, or nil.
func (s source) checkJSON() *diag.Diagnostic {
	if json.Valid(s.text) {
		return nil
	}
	var syntax *json.SyntaxError
	if err := json.Unmarshal(s.text, new(json.RawMessage)); !errors.As(err, &syntax) {
		return fail(s.at(1, 1), "invalid JSON", "")
	}
	pos, reason := s.offset(int(syntax.Offset)-1), syntax.Error()
	switch {
	case strings.Contains(reason, "exceeded max depth"):
		return tooDeep(pos)
	case strings.Contains(reason, "unexpected end"):
		end := len(bytes.TrimRight(s.text, " \t\n"))
		return fail(s.offset(end), "invalid JSON: the input ends before every quote and bracket is closed", "check whether the file was cut short")
	case strings.HasPrefix(reason, "invalid character '/'"):
		return fail(pos, jsonComment, "remove the comment")
	case strings.Contains(reason, `'\n' in string literal`):
		return fail(pos, "invalid JSON: a quote on this line is never closed", "add the closing quote")
	case strings.Contains(reason, "in string"):
		return fail(pos, "invalid JSON: bad escape or control character in a string", `write a backslash as \\ and a tab as \t`)
	case strings.Contains(reason, "after top-level value"):
		return fail(pos, "invalid JSON: there is more text after the end of the document", "check for an extra closing bracket, or a second document")
	case strings.Contains(reason, "after object key:value pair"), strings.Contains(reason, "after array element"):
		return fail(pos, "invalid JSON: expected a comma or a closing bracket", "add the comma or bracket that is missing before this")
	}
	return fail(pos, "invalid JSON: "+reason, "check the quotes, colons and commas just before this")
}

// A jsonReader walks text that is known to be valid JSON.
type jsonReader struct {
	source
	next, line, column int
	nodes              int
}

func (s source) readJSON() (*Node, *diag.Diagnostic) {
	if s.damaged {
		return nil, notUTF8(s.offset(bytes.IndexRune(s.text, utf8.RuneError)))
	}
	r := jsonReader{source: s, line: 1, column: 1}
	return r.value(1)
}

// peek moves to the next value or closing bracket and returns its first byte.
func (r *jsonReader) peek() byte {
	for {
		switch c := r.text[r.next]; c {
		case '\n':
			r.next, r.line, r.column = r.next+1, r.line+1, 1
		case ' ', '\t', '\r', ',', ':':
			r.take(1)
		default:
			return c
		}
	}
}

// take consumes n bytes of one line.
func (r *jsonReader) take(n int) []byte {
	token := r.text[r.next : r.next+n]
	r.next += n
	r.column += utf8.RuneCount(token)
	return token
}

func (r *jsonReader) value(depth int) (*Node, *diag.Diagnostic) {
	first := r.peek()
	n := &Node{Kind: Scalar, Pos: r.at(r.line, r.column)}
	if r.nodes++; r.nodes > MaxNodes {
		return nil, tooMany(n.Pos)
	}
	switch first {
	case '{', '[':
		if depth > MaxDepth {
			return nil, tooDeep(n.Pos)
		}
		r.take(1)
		if first == '{' {
			return n, r.object(n, depth)
		}
		return n, r.array(n, depth)
	case '"':
		n.Text = r.quoted()
	case 'n':
		r.take(len("null"))
		n.Kind = Null
	default:
		// The document is an object or an array, so something follows.
		n.Text = string(r.take(bytes.IndexAny(r.text[r.next:], ",]} \t\r\n")))
	}
	return n, nil
}

func (r *jsonReader) object(n *Node, depth int) *diag.Diagnostic {
	n.Kind = Mapping
	b := builder{node: n}
	for r.peek() != '}' {
		e := Entry{Pos: r.at(r.line, r.column)}
		e.Key = r.quoted()
		r.nodes++
		var problem *diag.Diagnostic
		if e.Value, problem = r.value(depth + 1); problem != nil {
			return problem
		}
		b.add(e)
	}
	r.take(1)
	return nil
}

func (r *jsonReader) array(n *Node, depth int) *diag.Diagnostic {
	n.Kind = List
	for r.peek() != ']' {
		item, problem := r.value(depth + 1)
		if problem != nil {
			return problem
		}
		n.Items = append(n.Items, item)
	}
	r.take(1)
	return nil
}

func (r *jsonReader) quoted() string {
	rest, end, escaped := r.text[r.next:], 1, false
	for ; rest[end] != '"'; end++ {
		if rest[end] == '\\' {
			end, escaped = end+1, true
		}
	}
	token := r.take(end + 1)
	var text string
	if !escaped || json.Unmarshal(token, &text) != nil {
		text = string(token[1:end])
	}
	return text
}
