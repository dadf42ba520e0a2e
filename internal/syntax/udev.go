package syntax

import (
	"fmt"
	"strings"
)

// Udev writes udev rules: see udev(7).
type Udev struct {
	refusal
	text []byte
}

// A Clause is one part of a rule. Key includes the operator: "ACTION==".
type Clause struct {
	Key, Value string
}

// Rule adds a rule. It refuses quotes and backslashes, and the "$" and "%"
// that udev substitutes.
func (u *Udev) Rule(clauses ...Clause) {
	parts := make([]string, len(clauses))
	for i, c := range clauses {
		u.refuse(c.Key, OneLine(c.Value))
		if strings.ContainsAny(c.Value, `"\$%`) {
			u.refuse(c.Key, fmt.Errorf("udev would not read %q as it stands", c.Value))
		}
		parts[i] = c.Key + `"` + c.Value + `"`
	}
	u.text = append(u.text, strings.Join(parts, ", ")+"\n"...)
}

// Bytes implements Writer.
func (u *Udev) Bytes() ([]byte, error) { return u.text, u.err }
