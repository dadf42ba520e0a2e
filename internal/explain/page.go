package explain

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// A Style dresses text for a terminal. Every function must be set.
type Style struct {
	Bold, Dim, Good, Warn, Bad func(string) string
	// Clean makes text from the input safe to print.
	Clean func(string) string
}

const (
	pageWidth    = 100
	headingWidth = 12
	// listLimit is how many of anything are shown, to keep to one screen.
	listLimit = 8
)

// A page is text in two columns: a section's heading beside its first line.
type page struct {
	Style
	text strings.Builder
	// all turns listLimit off, and cut says that it has hidden something.
	all, cut bool
	heading  string
}

// A span is a piece of a line, with a function of the Style or nil.
type span struct {
	text  string
	paint func(string) string
}

func plain(text string) span { return span{text, nil} }

func pad(text string, width int) string {
	return text + strings.Repeat(" ", max(0, width-utf8.RuneCountInString(text)))
}

// line writes spans, of which the last wraps onto lines of its own below itself.
func (p *page) line(spans ...span) { p.hanging("", spans...) }

// hanging is line with a margin, such as a tree's trunk, before wrapped lines.
func (p *page) hanging(margin string, spans ...span) {
	p.write(span{pad(p.heading, headingWidth), p.Bold})
	p.heading = ""
	indent, last := 0, spans[len(spans)-1]
	for _, s := range spans[:len(spans)-1] {
		p.write(s)
		indent += utf8.RuneCountInString(s.text)
	}
	for i, text := range wrap(last.text, max(pageWidth-headingWidth-indent, pageWidth/3)) {
		if i > 0 {
			p.write(plain(pad("", headingWidth)))
			p.write(span{pad(margin, indent), p.Dim})
		}
		p.write(span{text, last.paint})
		p.text.WriteByte('\n')
	}
}

func (p *page) write(s span) {
	text := p.Clean(s.text)
	if s.paint != nil && strings.TrimSpace(text) != "" {
		text = s.paint(text)
	}
	p.text.WriteString(text)
}

// wrap breaks text at spaces. A word that is too long, as a path may be, stays whole.
func wrap(text string, width int) []string {
	var lines []string
	start, used := 0, 0
	words := strings.Split(text, " ")
	for i, word := range words {
		length := utf8.RuneCountInString(word)
		if i > start && used+length > width {
			lines = append(lines, strings.Join(words[start:i], " "))
			start, used = i, 0
		}
		used += length + 1
	}
	return append(lines, strings.Join(words[start:], " "))
}

// shown returns how many of n things to list. It never hides only one, since
// saying so would take the same room.
func (p *page) shown(n int) int {
	if p.all || n <= listLimit+1 {
		return n
	}
	p.cut = true
	return listLimit
}

func more(n int) string { return fmt.Sprintf("and %d more", n) }

// each calls line for as many items as are shown, and counts the rest.
func each[T any](p *page, items []T, line func(T)) {
	n := p.shown(len(items))
	for _, item := range items[:n] {
		line(item)
	}
	if n < len(items) {
		p.line(span{more(len(items) - n), p.Dim})
	}
}
