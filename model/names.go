package model

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxName is the kernel's IFNAMSIZ, less the final NUL.
const maxName = 15

// CheckName returns an error that says why name cannot be a link's kernel
// name, or nil if it can.
//
// It is stricter than Linux, which takes any byte but a slash, a colon or a
// space: systemd refuses some of those names, and ifupdown and network-scripts
// put names into shell commands without quoting them.
func CheckName(name string) error {
	if why := nameFault(name); why != "" {
		return fmt.Errorf("the name %q %s", name, why)
	}
	return nil
}

// Each function below returns what is wrong with the text, as the end of a
// sentence, or "" if nothing is.

func nameFault(name string) string {
	switch {
	case name == "":
		return "is empty"
	case len(name) > maxName:
		return fmt.Sprintf("is too long: Linux allows %d characters, and it has %d", maxName, len(name))
	case name == "." || name == ".." || name == "all" || name == "default":
		return "is reserved by Linux"
	case strings.Trim(name, "0123456789") == "":
		return "is a number, which would be taken for an interface index"
	}
	return wordFault(name, "._-+@")
}

func labelFault(label string) string {
	return nameFault(strings.Replace(label, ":", ".", 1))
}

func patternFault(pattern string) string {
	if strings.HasPrefix(pattern, "!") {
		return `starts with "!", which back ends take to mean "not"`
	}
	return wordFault(pattern, "._-+@*?[]!^")
}

func hostnameFault(name string) string {
	if len(name) > 253 {
		return "is longer than the 253 characters that DNS allows"
	}
	return wordFault(name, "._-")
}

// domainFault allows the leading "~" by which systemd-resolved and
// NetworkManager mark a domain that is routed but not searched.
func domainFault(domain string) string {
	return hostnameFault(strings.TrimPrefix(domain, "~"))
}

// idFault has netplan's rules, and those of a file name, which an ID becomes
// part of.
func idFault(id string) string {
	switch {
	case id == "":
		return "is empty"
	case len(id) > 200:
		return "is too long for a file name: the limit is 200 bytes"
	case id == "." || id == ".." || strings.Contains(id, "/"):
		return "cannot be part of a file name"
	case strings.ContainsAny(id, "*?[]"):
		return `is a pattern, which belongs under "match"`
	case strings.ContainsFunc(id, func(r rune) bool { return r <= ' ' || r > '~' }):
		return "may have only ASCII letters, digits and punctuation"
	}
	return ""
}

// wordFault accepts ASCII letters, digits and the given punctuation.
func wordFault(word, punctuation string) string {
	if word == "" {
		return "is empty"
	}
	if word[0] == '-' {
		return `starts with "-", which commands take for an option`
	}
	for _, r := range word {
		plain := r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r))
		if !plain && !strings.ContainsRune(punctuation, r) {
			return fmt.Sprintf("may not contain %q: use letters, digits and %q", r, punctuation)
		}
	}
	return ""
}
