// Package yamlnode reads YAML and JSON into one tree in which every key and
// value has a position.
//
// Aliases and merge keys are resolved, and scalars stay text: YAML 1.1 and 1.2
// disagree on what 52:54:00:12:34:00 or "no" is, and only the reader of a field
// can know. This is the only package that reads with the YAML library.
package yamlnode

import (
	"bytes"
	"unicode/utf8"

	"netrender/diag"
)

// The limits on one input.
const (
	// MaxSize is the most bytes of text, after decoding.
	MaxSize = 4 << 20
	// MaxEncodedSize is the most bytes before decoding. Whoever reads a file
	// or a stream for Parse need read no more than one byte beyond it.
	MaxEncodedSize = 4 * MaxSize
	// MaxDepth is the most levels of lists and mappings.
	MaxDepth = 64
	// MaxNodes is the most keys and values, with aliases expanded.
	MaxNodes = 1_000_000
)

// A Kind is a sort of Node.
type Kind uint8

// The kinds of Node.
const (
	// Null is "null", "~" or no value at all.
	Null Kind = iota
	Scalar
	List
	Mapping
)

// String names the kind as a message would: "a list".
func (k Kind) String() string {
	return [...]string{"nothing", "a single value", "a list", "a mapping"}[k]
}

// A Node is a value. All aliases of an anchor share one Node, so a tree must
// not be changed. The methods accept a nil Node, which is a missing value.
type Node struct {
	Kind Kind
	Pos  diag.Pos
	// Text is a Scalar's value, with quotes and escapes undone.
	Text string
	// Items are the elements of a List.
	Items []*Node
	// Entries are those of a Mapping, in the input's order. Keys are unique:
	// the last of a repeated key wins, and Repeats reports the others.
	Entries []Entry

	repeats []repeat
}

// An Entry is a key of a mapping with its value, which is never nil.
type Entry struct {
	Key string
	// Pos is the position of the key.
	Pos   diag.Pos
	Value *Node
}

// Entry returns the entry for key, if n is a mapping that has it.
func (n *Node) Entry(key string) (Entry, bool) {
	if n != nil {
		for _, e := range n.Entries {
			if e.Key == key {
				return e, true
			}
		}
	}
	return Entry{}, false
}

// Get follows keys through nested mappings. It returns nil if one is missing.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		e, _ := n.Entry(key)
		n = e.Value
	}
	return n
}

// Is reports whether n is present and of kind k.
func (n *Node) Is(k Kind) bool { return n != nil && n.Kind == k }

// IsNull reports whether n is missing or Null.
func (n *Node) IsNull() bool { return n == nil || n.Kind == Null }

// String returns a Scalar's text, and "" for anything else.
func (n *Node) String() string {
	if n == nil {
		return ""
	}
	return n.Text
}

// Parse reads one YAML or JSON document in any encoding that Decode knows. An
// empty document is a Null node. The node is nil if the diagnostics hold an
// error. Repeated keys are not among them: see Node.Repeats.
func Parse(name string, data []byte) (*Node, diag.List) {
	text, err := Decode(data)
	if err != nil {
		return nil, diag.List{diag.Errorf(diag.Pos{File: diag.NewFile(name, nil)}, "%v", err)}
	}
	return ParseText(diag.NewFile(name, text), text)
}

// ParseText is Parse for text that Decode returned. Positions point to file.
func ParseText(file *diag.File, text []byte) (*Node, diag.List) {
	src := source{file: file, text: text}
	if !utf8.Valid(text) {
		// A comment in a legacy encoding does no harm; a value would.
		src.text, src.damaged = bytes.ToValidUTF8(text, []byte(string(utf8.RuneError))), true
	}
	root, problem := src.read()
	if problem != nil {
		return nil, diag.List{*problem}
	}
	return root, nil
}

// A source is a text that is being read. Reading stops at the first problem,
// because what follows a syntax error cannot be trusted.
type source struct {
	file *diag.File
	text []byte
	// damaged says that U+FFFD stands in text for bytes that were not UTF-8.
	damaged bool
}

func (s source) read() (*Node, *diag.Diagnostic) {
	if problem := s.checkCharacters(); problem != nil {
		return nil, problem
	}
	if !startsLikeJSON(s.text) {
		return s.readYAML()
	}
	syntax := s.checkJSON()
	if syntax == nil {
		return s.readJSON()
	}
	// YAML's flow style looks the same and allows more, such as a trailing
	// comma. But it would take a "//" comment for a part of the next key.
	if syntax.Message != jsonComment {
		if root, problem := s.readYAML(); problem == nil {
			return root, nil
		}
	}
	return nil, syntax
}

func (s source) at(line, column int) diag.Pos {
	return diag.Pos{File: s.file, Line: line, Column: column}
}

// offset returns the position of a byte.
func (s source) offset(i int) diag.Pos {
	before := s.text[:max(0, min(i, len(s.text)))]
	start := bytes.LastIndexByte(before, '\n') + 1
	return s.at(bytes.Count(before, []byte{'\n'})+1, utf8.RuneCount(before[start:])+1)
}

func fail(pos diag.Pos, message, advice string) *diag.Diagnostic {
	return &diag.Diagnostic{Severity: diag.Error, Pos: pos, Message: message, Advice: advice}
}

func tooDeep(pos diag.Pos) *diag.Diagnostic {
	return fail(pos, "the input is nested more than 64 levels deep", "a network config needs fewer than ten; check that this is the right file")
}

func tooMany(pos diag.Pos) *diag.Diagnostic {
	return fail(pos, "the input holds more than a million values, counting what its aliases repeat", "check that this is the right file")
}

func notUTF8(pos diag.Pos) *diag.Diagnostic {
	return fail(pos, "this text is not valid UTF-8", "save the file as UTF-8")
}
