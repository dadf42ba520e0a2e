package diag

import (
	"strconv"
	"strings"
	"sync"
)

// A File is an input's name and decoded text. Positions point to it, so that a
// diagnostic can quote its line wherever it ends up being printed.
type File struct {
	name  string
	text  []byte
	lines func() []string
}

// NewFile returns a File. The text may be nil if there is none to quote.
func NewFile(name string, text []byte) *File {
	return &File{name: name, text: text, lines: sync.OnceValue(func() []string {
		return strings.Split(string(text), "\n")
	})}
}

// Name returns the file's name, or "" for a nil File.
func (f *File) Name() string {
	if f == nil {
		return ""
	}
	return f.name
}

// Text returns the text that positions count in, with any secrets in it.
func (f *File) Text() string {
	if f == nil {
		return ""
	}
	return string(f.text)
}

// Line returns line n, counted from 1, or "" if there is none. It is the text
// as given, with any secrets in it.
func (f *File) Line(n int) string {
	if f == nil || f.lines == nil {
		return ""
	}
	lines := f.lines()
	if n < 1 || n > len(lines) {
		return ""
	}
	return strings.TrimSuffix(lines[n-1], "\r")
}

// A Pos is a place in an input. Lines and columns count from 1, and columns
// count characters. Zero means unknown, so the zero Pos is nowhere.
type Pos struct {
	File         *File
	Line, Column int
}

// String returns "file:line:column", less the parts that are unknown.
func (p Pos) String() string {
	text := p.File.Name()
	if p.Line > 0 {
		text += ":" + strconv.Itoa(p.Line)
		if p.Column > 0 {
			text += ":" + strconv.Itoa(p.Column)
		}
	}
	return strings.TrimPrefix(text, ":")
}

// before puts p, if it is known, in front of a message.
func (p Pos) before(message string) string {
	if where := p.String(); where != "" {
		return where + ": " + message
	}
	return message
}
