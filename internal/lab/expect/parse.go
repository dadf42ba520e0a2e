// Package expect reads a scenario's expected state, and compares it with what
// "ip -j" shows in the guest. It knows nothing of the model, the renderers or
// verify, so that a mistake in one of them cannot pass itself.
//
// docs/conformance.md describes the syntax.
package expect

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// A Stage is something to do, unless it is the first, and the state to expect then.
type Stage struct {
	// Start names a link for the administrator to start by hand.
	Start string
	// Cut holds the indexes of the NICs whose cables are pulled out.
	Cut    []int
	Checks []Check
}

// A Check is one line of expected state.
type Check struct {
	// Text is the line, less its limits.
	Text string
	// Limits names, for each back end that cannot meet the check, the setting
	// that render must warn about.
	Limits map[string]string

	// absent is set by "no", and optional by "maybe".
	absent, optional bool
	kind             string
	words            []string
	fields           []field
}

type field struct{ key, value string }

// A syntax says what may follow a check's first word.
type syntax struct {
	// word checks each bare word. There must be one, or at least one if many is set.
	word func(string) error
	many bool
	// keys are the fields allowed; "*" allows any.
	keys string
}

func syntaxOf(kind string) (syntax, bool) {
	anything := func(string) error { return nil }
	addr := func(word string) error { _, err := netip.ParseAddr(word); return err }
	prefix := func(word string) error { _, err := netip.ParsePrefix(word); return err }
	s, ok := map[string]syntax{
		"link":    {word: anything, keys: "*"},
		"address": {word: prefix, keys: "dev dynamic label broadcast"},
		"slaac":   {word: prefix, keys: "dev"},
		"route":   {word: prefix, keys: "dev gateway metric table scope prefsrc type flags mtu"},
		"rule":    {keys: "src dst table priority fwmark tos"},
		"dns":     {word: addr, many: true},
		"search":  {word: anything, many: true},
		"ping":    {word: addr, keys: "from mtu"},
		"served":  {word: anything, many: true},
		"sysctl":  {word: anything, keys: "value"},
	}[kind]
	return s, ok
}

// Parse reads the expected state of a guest with so many NICs.
func Parse(text string, nics int) ([]Stage, error) {
	stages := []Stage{{}}
	for i, line := range strings.Split(text, "\n") {
		words := strings.Fields(line)
		if len(words) == 0 || strings.HasPrefix(words[0], "#") {
			continue
		}
		var err error
		if words[0] == "start" || words[0] == "cut" {
			var stage Stage
			stage, err = parseAction(words, nics)
			stages = append(stages, stage)
		} else {
			var check Check
			check, err = parseCheck(line, nics)
			last := &stages[len(stages)-1]
			last.Checks = append(last.Checks, check)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	if slices.ContainsFunc(stages, func(s Stage) bool { return len(s.Checks) == 0 }) {
		return nil, errors.New("something must be expected at first, and after each start or cut")
	}
	return stages, nil
}

func parseAction(words []string, nics int) (Stage, error) {
	if len(words) != 2 {
		return Stage{}, fmt.Errorf("%s takes one word", words[0])
	}
	if words[0] == "start" {
		return Stage{Start: words[1]}, nil
	}
	n, err := nicIndex(words[1], nics)
	return Stage{Cut: []int{n}}, err
}

// nicIndex reads "@0", which stands for the first NIC whatever its name.
func nicIndex(word string, nics int) (int, error) {
	digits, found := strings.CutPrefix(word, "@")
	n, err := strconv.Atoi(digits)
	if !found || err != nil || n < 0 || n >= nics {
		return 0, fmt.Errorf("%q is not one of the NICs @0 to @%d", word, nics-1)
	}
	return n, nil
}

func parseCheck(line string, nics int) (Check, error) {
	parts := strings.Split(line, "|")
	words := strings.Fields(parts[0])
	c := Check{Text: strings.Join(words, " ")}
	if len(words) > 0 && (words[0] == "no" || words[0] == "maybe") {
		c.absent, c.optional, words = words[0] == "no", words[0] == "maybe", words[1:]
	}
	if len(words) == 0 {
		return c, errors.New("the line checks nothing")
	}
	c.kind = words[0]
	for _, word := range words[1:] {
		key, value, isField := strings.Cut(word, "=")
		if isField {
			c.fields = append(c.fields, field{key, value})
		} else {
			c.words, value = append(c.words, word), word
		}
		if strings.HasPrefix(value, "@") {
			if _, err := nicIndex(value, nics); err != nil {
				return c, err
			}
		}
	}
	return c, errors.Join(c.checkSyntax(), c.parseLimits(parts[1:]))
}

func (c *Check) checkSyntax() error {
	s, known := syntaxOf(c.kind)
	switch {
	case !known:
		return fmt.Errorf("there is no check named %q", c.kind)
	case s.word == nil && (len(c.words) > 0 || len(c.fields) == 0):
		return fmt.Errorf("%s takes only fields, as in key=value", c.kind)
	case s.word != nil && len(c.words) == 0, !s.many && len(c.words) > 1:
		return fmt.Errorf("%s has %d words that are not key=value", c.kind, len(c.words))
	}
	for _, word := range c.words {
		if err := s.word(word); err != nil {
			return err
		}
	}
	for _, f := range c.fields {
		if s.keys != "*" && !slices.Contains(strings.Fields(s.keys), f.key) {
			return fmt.Errorf("%s has no field %q", c.kind, f.key)
		}
	}
	if mtu := c.field("mtu"); c.kind == "ping" && mtu != "" {
		if _, err := strconv.ParseUint(mtu, 10, 16); err != nil {
			return fmt.Errorf("%q is not an MTU", mtu)
		}
	}
	return nil
}

func (c *Check) parseLimits(limits []string) error {
	c.Limits = map[string]string{}
	for _, limit := range limits {
		words := strings.Fields(limit)
		if len(words) != 3 || words[0] != "limit" {
			return errors.New(`a limit is written "| limit BACKEND,BACKEND SETTING"`)
		}
		for backend := range strings.SplitSeq(words[1], ",") {
			c.Limits[backend] = words[2]
		}
	}
	return nil
}

func (c *Check) field(key string) string {
	for _, f := range c.fields {
		if f.key == key {
			return f.value
		}
	}
	return ""
}
