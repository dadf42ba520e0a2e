package read

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"netrender/diag"
	"netrender/internal/yamlnode"
)

// A Span is a piece of a line, in the formats that are read line by line.
type Span struct {
	Text string
	Pos  diag.Pos
}

// Lines yields the lines of text that are not blank and do not start with one
// of the characters in comments, less the space around them.
func Lines(file *diag.File, text []byte, comments string) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		number := 0
		for line := range strings.Lines(string(text)) {
			number++
			span := Span{line, diag.Pos{File: file, Line: number, Column: 1}}.From(0)
			if span.Text != "" && strings.IndexByte(comments, span.Text[0]) < 0 && !yield(span) {
				return
			}
		}
	}
}

// From returns s from byte i on, less the space around it.
func (s Span) From(i int) Span {
	rest := strings.TrimLeftFunc(s.Text[i:], unicode.IsSpace)
	s.Pos.Column += utf8.RuneCountInString(s.Text[:len(s.Text)-len(rest)])
	s.Text = strings.TrimRightFunc(rest, unicode.IsSpace)
	return s
}

// Word splits s into its first word and the rest.
func (s Span) Word() (word, rest Span) {
	end := strings.IndexFunc(s.Text, unicode.IsSpace)
	if end < 0 {
		end = len(s.Text)
	}
	return Span{s.Text[:end], s.Pos}, s.From(end)
}

// Node returns s as a single value.
func (s Span) Node() *yamlnode.Node {
	return &yamlnode.Node{Kind: yamlnode.Scalar, Text: s.Text, Pos: s.Pos}
}
