package syntax

import (
	"fmt"
	"strings"
)

// sections is the layout that keyfiles and systemd's files share. Sections
// and keys keep the order in which they were added, and a section with no keys
// is left out.
type sections struct {
	refusal
	list []*section
}

type section struct {
	name  string
	lines []byte
}

func (s *sections) add(name string) *section {
	added := &section{name: name}
	s.list = append(s.list, added)
	return added
}

func (s *sections) find(name string) *section {
	for _, found := range s.list {
		if found.name == name {
			return found
		}
	}
	return s.add(name)
}

func (s *section) set(key, text string) { s.lines = append(s.lines, key+"="+text+"\n"...) }

// Bytes implements Writer.
func (s *sections) Bytes() ([]byte, error) {
	var text []byte
	for _, each := range s.list {
		if len(each.lines) == 0 {
			continue
		}
		if text != nil {
			text = append(text, '\n')
		}
		text = append(append(text, "["+each.name+"]\n"...), each.lines...)
	}
	return text, s.err
}

// Unit writes systemd's INI syntax: see systemd.syntax(7).
type Unit struct {
	sections
}

// A UnitSection is a section of a Unit.
type UnitSection struct {
	unit *Unit
	*section
}

// Section returns the first section of this name, adding it if there is none.
func (u *Unit) Section(name string) UnitSection { return UnitSection{u, u.find(name)} }

// Append adds a section, such as [Route], that may be repeated.
func (u *Unit) Append(name string) UnitSection { return UnitSection{u, u.add(name)} }

// Set adds a line. A key may be repeated. systemd has no escape that works for
// every key, so a value that it would not read back as given is refused.
func (s UnitSection) Set(key, value string) {
	s.unit.refuse(key, OneLine(value))
	if strings.ContainsAny(value, `\"'`) || value != strings.TrimSpace(value) {
		s.unit.refuse(key, fmt.Errorf("systemd would not read %q as it stands", value))
	}
	s.set(key, value)
}

// Keyfile writes GLib's key file syntax, which NetworkManager reads.
type Keyfile struct {
	sections
}

// A Group is a section of a Keyfile.
type Group struct {
	file *Keyfile
	*section
}

// Group returns the group of this name, adding it if there is none.
func (k *Keyfile) Group(name string) Group { return Group{k, k.find(name)} }

// Set adds a key with a string.
func (g Group) Set(key, value string) {
	g.file.refuse(key, OneLine(value))
	g.set(key, keyfileEscape(value))
}

// SetList adds a key with a list of strings, unless the list is empty.
func (g Group) SetList(key string, values []string) {
	if len(values) == 0 {
		return
	}
	var text strings.Builder
	for _, value := range values {
		g.file.refuse(key, OneLine(value))
		text.WriteString(strings.ReplaceAll(keyfileEscape(value), ";", `\;`) + ";")
	}
	g.set(key, text.String())
}

func keyfileEscape(value string) string {
	value = strings.ReplaceAll(value, `\`, `\\`)
	if rest, spaced := strings.CutPrefix(value, " "); spaced {
		return `\s` + rest
	}
	return value
}
