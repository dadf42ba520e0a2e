package vmware

import (
	"strings"

	"netrender/diag"
	"netrender/internal/parse/read"
	"netrender/internal/yamlnode"
)

// The INI library keeps no positions, and this dialect is only sections,
// comments and "KEY = value".

const comments = "#;"

// Detect reports whether text starts as a customization file does.
func Detect(text []byte) bool {
	for line := range read.Lines(nil, text, comments) {
		name, ok := sectionName(line.Text)
		return ok && name != "" && strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_") == ""
	}
	return false
}

func sectionName(line string) (string, bool) {
	name, opened := strings.CutPrefix(line, "[")
	name, closed := strings.CutSuffix(name, "]")
	return strings.TrimSpace(name), opened && closed
}

// readINI returns a mapping of sections, each a mapping of keys. No message
// quotes a line, since one of them is the root password.
func readINI(r *read.Reader, file *diag.File, text []byte) *yamlnode.Node {
	var sections, keys []yamlnode.Entry
	endSection := func() {
		if last := len(sections) - 1; last >= 0 {
			sections[last].Value, keys = yamlnode.NewMapping(sections[last].Pos, keys), nil
		}
	}
	for line := range read.Lines(file, text, comments) {
		if !r.Spend(2, line.Pos) {
			break
		}
		name, isSection := sectionName(line.Text)
		equals := strings.IndexAny(line.Text, "=:")
		switch {
		case isSection:
			endSection()
			sections = append(sections, yamlnode.Entry{Key: name, Pos: line.Pos})
		case equals < 1:
			r.Report(diag.Errorf(line.Pos, "this line is neither a [SECTION] nor KEY = value").Advise("complete it, or start it with # to make it a comment"))
		case len(sections) == 0:
			r.Report(diag.Errorf(line.Pos, "this key is in no section").Advise("put a line such as [NETWORK] above it"))
		default:
			key := strings.TrimSpace(line.Text[:equals])
			keys = append(keys, yamlnode.Entry{Key: key, Pos: line.Pos, Value: unquote(line.From(equals + 1)).Node()})
		}
	}
	endSection()
	return yamlnode.NewMapping(diag.Pos{File: file, Line: 1, Column: 1}, sections)
}

// unquote drops the quotes that people used to ifcfg files put around a value.
func unquote(value read.Span) read.Span {
	if text, last := value.Text, len(value.Text)-1; last > 0 && text[0] == text[last] && (text[0] == '"' || text[0] == '\'') {
		value.Text = text[1:last]
	}
	return value
}
