package syntax

import (
	"maps"
	"slices"
	"strings"
)

// ShellWord returns s as one word for sh, quoted only if it has to be.
// NetworkManager and wicked read ifcfg files with parsers of their own, so it
// keeps to the plain quoting that all three share.
func ShellWord(s string) string {
	special := func(r rune) bool {
		letter := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
		return !letter && !strings.ContainsRune("_-+.,:/=@%", r)
	}
	switch {
	case s != "" && !strings.ContainsFunc(s, special):
		return s
	case !strings.ContainsAny(s, "\"$`\\"):
		return `"` + s + `"`
	case !strings.Contains(s, "'"):
		return "'" + s + "'"
	}
	return `"` + strings.NewReplacer(`"`, `\"`, `$`, `\$`, "`", "\\`", `\`, `\\`).Replace(s) + `"`
}

// Vars writes shell assignments, as in an ifcfg file, sorted by name.
type Vars struct {
	refusal
	values map[string]string
}

// Set assigns a variable, replacing any earlier value.
func (v *Vars) Set(name, value string) {
	v.refuse(name, OneLine(value))
	if v.values == nil {
		v.values = map[string]string{}
	}
	v.values[name] = value
}

// Bytes implements Writer.
func (v *Vars) Bytes() ([]byte, error) {
	var text []byte
	for _, name := range slices.Sorted(maps.Keys(v.values)) {
		text = append(text, name+"="+ShellWord(v.values[name])+"\n"...)
	}
	return text, v.err
}
