// Package syntax has one writer for each syntax that a back end reads. A writer
// quotes a value or refuses it, so that no value can add a line or run a command.
//
// Writers remember their first refusal and return it from Bytes, which lets
// callers set many values without checking each.
package syntax

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Writer builds the text of one file.
type Writer interface {
	// Bytes returns the text, which is empty if nothing was set.
	Bytes() ([]byte, error)
}

// Text is a Writer for content that holds nothing from the input.
type Text string

// Bytes implements Writer.
func (t Text) Bytes() ([]byte, error) { return []byte(t), nil }

// OneLine returns an error if value could not stand on one line of a text file.
func OneLine(value string) error {
	if !utf8.ValidString(value) || strings.ContainsFunc(value, unicode.IsControl) {
		return fmt.Errorf("%q has a line break or another control character", value)
	}
	return nil
}

// refusal keeps a writer's first error.
type refusal struct {
	err error
}

func (r *refusal) refuse(key string, err error) {
	if r.err == nil && err != nil {
		r.err = fmt.Errorf("cannot write %s: %w", key, err)
	}
}

// YesNo spells a boolean as shell variables and systemd do.
func YesNo(b bool) string {
	if b {
		return "yes"
	}
	return "no"
}
