// Package secret hides passwords and keys in text that is shown to people.
package secret

import "strings"

// Hidden stands in for a secret.
const Hidden = "********"

// IsKey reports whether a key of this name holds a secret. The names are
// netplan's and VMware's, and those of the keyfiles, ifcfg files and interfaces files that
// an install may replace.
func IsKey(key string) bool {
	key = strings.TrimRight(strings.ToLower(key), "0123456789")
	switch key {
	case "key", "keys", "private", "shared", "input", "output", "key_",
		"private-key", "privatekey", "preshared-key", "presharedkey", "wep-key", "wireless-key":
		return true
	}
	switch key[strings.LastIndexAny(key, "-_.")+1:] {
	case "pass", "password", "passwd", "passphrase", "psk", "pin", "secret":
		return true
	}
	return false
}

// Mask hides the secrets in a text, keeping its number of lines. It hides the
// rest of the line after a secret's key, which needs no guess at the quoting,
// and a YAML value that goes on, indented, below its key.
func Mask(text string) string {
	lines := strings.Split(text, "\n")
	within := -1 // the indent of the secret's key, while its value goes on
	for i, line := range lines {
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		switch {
		case strings.TrimSpace(line) == "":
			continue
		case within >= 0 && indent > within:
			lines[i] = line[:indent] + Hidden
			continue
		}
		within = -1
		start := valueStart(line, indent)
		if start < 0 {
			continue
		}
		within = indent
		if value := strings.TrimLeft(line[start:], " \t\r"); value != "" {
			lines[i] = line[:len(line)-len(value)] + Hidden
		}
	}
	return strings.Join(lines, "\n")
}

// valueStart returns the offset after the first secret's key in line, or -1.
func valueStart(line string, indent int) int {
	// An interfaces file has only a space after the key, and so may a mistyped
	// line of VMware's, whose secrets start with a dash.
	word, _, _ := strings.Cut(line[indent:], " ")
	if (strings.HasPrefix(word, "wpa-") || strings.HasPrefix(word, "wireless-") || strings.HasPrefix(word, "-")) && IsKey(word) {
		return indent + len(word)
	}
	from := 0
	for i := range len(line) {
		if line[i] != ':' && line[i] != '=' {
			continue
		}
		before := strings.TrimRight(line[from:i], " \t\"'")
		if IsKey(before[strings.LastIndexAny(before, " \t\"'{[,")+1:]) {
			return i + 1
		}
		from = i + 1
	}
	return -1
}
