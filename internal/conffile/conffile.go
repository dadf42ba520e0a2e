// Package conffile reads the configuration that a root already has, in the
// order and with the leniency of the programs that own it.
//
// Every value keeps its file and line, for messages, which is why no INI
// library is used. A line that makes no sense is skipped.
package conffile

import (
	"iter"
	"path"
	"strconv"
	"strings"

	"netrender/internal/rootfs"
)

// An Entry is one assignment.
type Entry struct {
	// File is a path in the root, with a leading slash.
	File string
	Line int
	// Section is empty in a syntax that has none.
	Section    string
	Key, Value string
}

// Where returns "file:line".
func (e Entry) Where() string { return e.File + ":" + strconv.Itoa(e.Line) }

// Entries are assignments, in the order in which they are read.
type Entries []Entry

// Last returns the assignment that wins. Its Line is 0 if there is none.
func (es Entries) Last(section, key string) Entry {
	for i := len(es) - 1; i >= 0; i-- {
		if es[i].Section == section && es[i].Key == key {
			return es[i]
		}
	}
	return Entry{}
}

// All returns every assignment to a key.
func (es Entries) All(section, key string) Entries {
	var found Entries
	for _, e := range es {
		if e.Section == section && e.Key == key {
			found = append(found, e)
		}
	}
	return found
}

// Lines yields the number and trimmed text of each line that is neither blank
// nor a comment.
func Lines(data []byte) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.Lines(string(data)) {
			number++
			line = strings.TrimSpace(line)
			if line != "" && line[0] != '#' && line[0] != ';' && !yield(number, line) {
				return
			}
		}
	}
}

// INI reads a keyfile or a systemd unit.
func INI(file string, data []byte) Entries {
	var entries Entries
	section := ""
	for number, line := range Lines(data) {
		if line[0] == '[' {
			section = strings.Trim(line, "[]")
		} else if key, value, ok := strings.Cut(line, "="); ok {
			entries = append(entries, Entry{file, number, section, strings.TrimSpace(key), strings.TrimSpace(value)})
		}
	}
	return entries
}

// Shell reads a file of shell variables, such as os-release or an ifcfg file.
// It removes quotes, and expands nothing.
func Shell(file string, data []byte) Entries {
	var entries Entries
	for number, line := range Lines(data) {
		if key, value, ok := strings.Cut(strings.TrimPrefix(line, "export "), "="); ok {
			entries = append(entries, Entry{File: file, Line: number, Key: key, Value: firstWord(value)})
		}
	}
	return entries
}

func firstWord(text string) string {
	var word strings.Builder
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && quote != '\'' && i+1 < len(text):
			i++
			word.WriteByte(text[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote == 0 && (c == ' ' || c == '\t' || c == ';'):
			return word.String()
		default:
			word.WriteByte(c)
		}
	}
	return word.String()
}

// IsFalse reports whether value is one of the ways to say no that
// NetworkManager and network-scripts accept.
func IsFalse(value string) bool {
	switch strings.ToLower(value) {
	case "no", "n", "false", "f", "off", "0":
		return true
	}
	return false
}

// DropIns lists the files that fit a pattern in folders that are given weakest
// first. A file hides its namesakes in the weaker folders. The order is by
// folder, then by name.
func DropIns(root *rootfs.Root, pattern string, dirs ...string) []string {
	var all []string
	winner := map[string]string{}
	for _, dir := range dirs {
		for _, file := range root.Match(dir + "/" + pattern) {
			all = append(all, file)
			winner[path.Base(file)] = file
		}
	}
	var visible []string
	for _, file := range all {
		if winner[path.Base(file)] == file {
			visible = append(visible, file)
		}
	}
	return visible
}

// Nameservers returns the servers in a resolv.conf.
func Nameservers(data []byte) []string {
	var servers []string
	for _, line := range Lines(data) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == "nameserver" {
			servers = append(servers, words[1])
		}
	}
	return servers
}
