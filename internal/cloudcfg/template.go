package cloudcfg

import (
	"bytes"
	"strings"

	"netrender/diag"
)

// isTemplate reports whether text starts with "## template: jinja".
func isTemplate(text []byte) bool {
	first, _, _ := bytes.Cut(text, []byte("\n"))
	return strings.EqualFold(strings.Join(strings.Fields(string(first)), ""), "##template:jinja")
}

// A section is a top-level key and the lines up to the next.
type section struct {
	key        string
	start, end int
	templated  bool
}

// withoutTemplatedKeys blanks each top-level key that Jinja has a part in.
// Expanding one takes the instance data that cloud-init gathers at boot, and
// half of a value would be worse than none. Lines keep their numbers.
func (c *Config) withoutTemplatedKeys(file *diag.File, text string) []byte {
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	for _, s := range findSections(lines) {
		if !s.templated {
			continue
		}
		clear(lines[s.start:s.end])
		pos := diag.Pos{File: file, Line: s.start + 1, Column: 1}
		if s.key == "network" {
			c.NetworkTemplate = pos
		}
		if isRead(s.key) {
			c.Diagnostics.Add(diag.Warnf(pos, "%s is left out: it uses Jinja, which only cloud-init can expand", s.key).
				Advise("write the value out, in a file of its own"))
		}
	}
	return []byte(strings.Join(lines, "\n"))
}

// findSections also blanks the lines that hold only a statement or a comment.
func findSections(lines []string) []section {
	sections := []section{{}}
	depth, inComment := 0, false
	for i, line := range lines {
		trimmed := strings.TrimSpace(line)
		if inComment || (strings.HasPrefix(trimmed, "{#") && (!strings.Contains(trimmed, "#}") || strings.HasSuffix(trimmed, "#}"))) {
			lines[i], inComment = "", !strings.Contains(trimmed, "#}")
			continue
		}
		depth += blockDepthChange(line)
		if strings.HasPrefix(trimmed, "{%") && strings.HasSuffix(trimmed, "%}") && strings.Count(trimmed, "{%") == 1 {
			lines[i] = ""
			continue
		}
		if trimmed == "" || trimmed[0] == '#' {
			continue
		}
		if key, _, ok := strings.Cut(line, ":"); ok && !strings.ContainsAny(line[:1], " \t-{") {
			sections[len(sections)-1].end = i
			sections = append(sections, section{key: strings.Trim(key, `"' `), start: i})
		}
		if depth > 0 || strings.Contains(line, "{{") || strings.Contains(line, "{%") || strings.Contains(line, "{#") {
			sections[len(sections)-1].templated = true
		}
	}
	sections[len(sections)-1].end = len(lines)
	return sections
}

// blockDepthChange counts the blocks that a line opens, less those it closes.
func blockDepthChange(line string) int {
	change := 0
	for _, statement := range strings.Split(line, "{%")[1:] {
		word, _, _ := strings.Cut(strings.TrimLeft(statement, "-+ "), " ")
		switch strings.TrimRight(word, "-%}") {
		case "if", "for", "macro":
			change++
		case "endif", "endfor", "endmacro":
			change--
		}
	}
	return change
}
