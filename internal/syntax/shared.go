package syntax

import (
	"slices"
	"strings"
)

// The files that other programs and people also write to. Only single keys are
// ever set in them.
const (
	// ResolvConf has the keys "nameserver" and "search".
	ResolvConf = "etc/resolv.conf"
	// RedHatNetwork holds shell variables. On SUSE this path is a folder.
	RedHatNetwork = "etc/sysconfig/network"
	// SUSEConfig holds shell variables.
	SUSEConfig = "etc/sysconfig/network/config"
)

// SharedPaths returns the path of every shared file.
func SharedPaths() []string { return []string{ResolvConf, RedHatNetwork, SUSEConfig} }

// An Entry is a key of a shared file, with its words.
type Entry struct {
	Key   string
	Words []string
}

// SetKeys returns the text of the shared file at path with the entries set.
// Each takes the place of the key's present lines, or else goes at the end.
// Everything else stays as it is.
func SetKeys(path string, text []byte, entries []Entry) ([]byte, error) {
	file := splitShared(path, text)
	for _, entry := range entries {
		lines, err := entryWriter(path, entry).Bytes()
		if err != nil {
			return nil, err
		}
		file = file.replace(entry.Key, string(lines))
	}
	return file.bytes(), nil
}

func entryWriter(path string, entry Entry) Writer {
	if path != ResolvConf {
		var vars Vars
		vars.Set(entry.Key, strings.Join(entry.Words, " "))
		return &vars
	}
	var lines Words
	if entry.Key != "nameserver" {
		lines.Line(append([]string{entry.Key}, entry.Words...)...)
		return &lines
	}
	for _, server := range entry.Words {
		lines.Line(entry.Key, server)
	}
	return &lines
}

// RestoreKeys returns text with the keys as they are in original, which may be nil.
func RestoreKeys(path string, text, original []byte, keys []string) []byte {
	file := splitShared(path, text)
	for _, key := range keys {
		file = file.replace(key, KeyText(path, original, key))
	}
	return file.bytes()
}

// KeyText returns the lines of text that set key.
func KeyText(path string, text []byte, key string) string {
	var lines strings.Builder
	for _, s := range splitShared(path, text) {
		if s.key == key {
			lines.WriteString(s.text)
		}
	}
	return lines.String()
}

// A statement is a line of a shared file, or several if a quoted value spans them.
type statement struct {
	key  string
	text string
}

type sharedFile []statement

func splitShared(path string, text []byte) sharedFile {
	var file sharedFile
	continued := false
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSuffix(line, "\n") + "\n"
		switch {
		case continued:
			file[len(file)-1].text += line
		case path == ResolvConf:
			file = append(file, statement{resolvKey(line), line})
		default:
			file = append(file, statement{shellKey(line), line})
		}
		last := file[len(file)-1]
		continued = path != ResolvConf && last.key != "" && unfinished(last.text)
	}
	return file
}

// resolvKey counts "domain" as "search", since whichever comes last overrides
// the other: see resolv.conf(5).
func resolvKey(line string) string {
	words := strings.Fields(line)
	switch {
	case len(words) == 0:
		return ""
	case words[0] == "domain":
		return "search"
	}
	return words[0]
}

func shellKey(line string) string {
	name, _, assigns := strings.Cut(strings.TrimPrefix(strings.TrimLeft(line, " \t"), "export "), "=")
	if !assigns || strings.ContainsAny(name, "# \t") {
		return ""
	}
	return name
}

// unfinished reports whether a shell statement goes on past its last line.
func unfinished(text string) bool {
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && quote != '\'':
			if i++; i == len(text)-1 {
				return true
			}
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c == '#' && i > 0 && (text[i-1] == ' ' || text[i-1] == '\t'):
			return false
		}
	}
	return quote != 0
}

func (f sharedFile) replace(key, text string) sharedFile {
	sets := func(s statement) bool { return s.key == key }
	at := slices.IndexFunc(f, sets)
	if at < 0 {
		at = len(f)
	}
	return slices.Insert(slices.DeleteFunc(f, sets), at, statement{key, text})
}

func (f sharedFile) bytes() []byte {
	var text []byte
	for _, s := range f {
		text = append(text, s.text...)
	}
	return text
}
