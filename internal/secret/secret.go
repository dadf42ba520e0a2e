// Package secret hides passwords and keys in text that is shown to people.
package secret

import (
	"regexp"
	"strings"
	"sync"
)

// Hidden stands in for a secret.
const Hidden = "********"

// names are the keys that hold secrets: netplan's, and those of the keyfiles,
// ifcfg files and interfaces files that an install may replace.
const names = `(?:[\w.-]*[-_.])?(?:password|passwd|passphrase|psk|pin|secret)|key|keys|private|shared|input|output|` +
	`(?:private|preshared|wireless|wep)[-_]?key\d?`

var (
	// assignment finds a secret's key in YAML, JSON, INI or shell syntax.
	assignment = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:^|[\s{,\["'])(?:` + names + `)["']?\s*[:=][ \t]*`)
	})
	option = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^\s*(?:wpa|wireless)-(?:psk|password|passphrase|key\d?)[ \t]+`)
	})
	name = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^(?:` + names + `)$`) })
)

// IsKey reports whether a key of this name holds a secret.
func IsKey(key string) bool { return name().MatchString(key) }

// MaskLine hides everything that follows a secret's key on one line. Hiding the
// rest of the line, rather than just the value, needs no guess at the quoting.
func MaskLine(line string) string {
	end := valueStart(line)
	if end < 0 || strings.TrimSpace(line[end:]) == "" {
		return line
	}
	return line[:end] + Hidden
}

func valueStart(line string) int {
	for _, pattern := range []*regexp.Regexp{option(), assignment()} {
		if found := pattern.FindStringIndex(line); found != nil {
			return found[1]
		}
	}
	return -1
}

// Mask hides the secrets in a text, keeping its number of lines. That includes
// a YAML value that goes on, indented, below its key.
func Mask(text string) string {
	lines := strings.Split(text, "\n")
	within := -1 // the indent of the secret's key, while its value goes on
	for i, line := range lines {
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		if within >= 0 && indent > within {
			lines[i] = line[:indent] + Hidden
			continue
		}
		if strings.TrimSpace(line) != "" {
			within = -1
		}
		if valueStart(line) >= 0 {
			lines[i], within = MaskLine(line), indent
		}
	}
	return strings.Join(lines, "\n")
}
