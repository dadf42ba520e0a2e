package syntax

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// YAML writes a mapping or a list in block style, laid out as netplan's own
// writer does. The zero value is an empty mapping. Entries keep the order in
// which they were added, and keys are ignored within a list.
type YAML struct {
	key string
	// scalar is the value as it is written, or "" for a mapping or a list.
	scalar   string
	list     bool
	optional bool
	children []*YAML
	// index finds the entries of a mapping that is too long to search.
	index map[string]*YAML
	refusal
}

// Add adds a mapping that is written even if it stays empty.
func (y *YAML) Add(key string) *YAML {
	child := &YAML{key: key}
	child.refuse(key, yamlText(key))
	// YAML limits a key on its value's line to 1024 characters, escapes included.
	if len(key) > 100 && len(yamlString(key)) > 1000 {
		child.refuse(key[:20]+"...", errors.New("the key is too long for YAML"))
	}
	y.children = append(y.children, child)
	return child
}

// entry returns the entry with this key, adding an optional one if there is none.
func (y *YAML) entry(key string) *YAML {
	child := y.find(key)
	if child == nil {
		child = y.Add(key)
		child.optional = true
	}
	return child
}

func (y *YAML) find(key string) *YAML {
	const short = 32
	switch {
	case y.list:
		return nil
	case len(y.children) <= short:
		if at := slices.IndexFunc(y.children, func(c *YAML) bool { return c.key == key }); at >= 0 {
			return y.children[at]
		}
		return nil
	case y.index == nil:
		y.index = map[string]*YAML{}
	}
	for _, child := range y.children[len(y.index):] {
		y.index[child.key] = child
	}
	return y.index[key]
}

// Map returns the mapping under key. If it is new, it is left out while empty.
func (y *YAML) Map(key string) *YAML { return y.entry(key) }

// List returns the list under key. If it is new, it is left out while empty.
func (y *YAML) List(key string) *YAML {
	child := y.entry(key)
	child.list = true
	return child
}

// Keep has y written even if it stays empty, and returns it.
func (y *YAML) Keep() *YAML {
	y.optional = false
	return y
}

// SetText sets key to a string, quoted wherever a parser of YAML 1.1 or 1.2
// could take it for anything else.
func (y *YAML) SetText(key, text string) {
	child := y.entry(key)
	child.refuse(key, yamlText(text))
	child.scalar = yamlString(text)
}

// Set is SetText, except that "true", "false" and decimal integers stay bare.
func (y *YAML) Set(key, text string) {
	n, err := strconv.ParseUint(text, 10, 32)
	if text == "true" || text == "false" || (err == nil && strconv.FormatUint(n, 10) == text) {
		y.entry(key).scalar = text
		return
	}
	y.SetText(key, text)
}

// SetTexts sets key to a list of strings, unless there are none.
func (y *YAML) SetTexts(key string, texts []string) {
	list := y.List(key)
	for _, text := range texts {
		list.SetText("", text)
	}
}

// Bytes implements Writer.
func (y *YAML) Bytes() ([]byte, error) {
	var out yamlOutput
	out.block(y, "", "")
	return out.text, out.err
}

// Empty reports whether y has nothing to write.
func (y *YAML) Empty() bool { return y.scalar == "" && !slices.ContainsFunc(y.children, (*YAML).shown) }

func (y *YAML) shown() bool { return !y.optional || !y.Empty() }

// inline returns y's value if it fits on its key's line, or else "".
func (y *YAML) inline() string {
	switch {
	case !y.Empty():
		return y.scalar
	case y.list:
		return "[]"
	}
	return "{}"
}

type yamlOutput struct {
	text []byte
	err  error
}

// block writes the children of y. The first line starts with lead, which may
// hold the dash of an enclosing list, and the others with indent.
func (o *yamlOutput) block(y *YAML, lead, indent string) {
	for _, child := range y.children {
		if o.err == nil {
			o.err = child.err
		}
		if !child.shown() {
			continue
		}
		switch value := child.inline(); {
		case y.list && value != "":
			o.text = append(o.text, lead+"- "+value+"\n"...)
		case y.list:
			o.block(child, lead+"- ", indent+"  ")
		case value != "":
			o.text = append(o.text, lead+yamlString(child.key)+": "+value+"\n"...)
		default:
			o.text = append(o.text, lead+yamlString(child.key)+":\n"...)
			inner := indent
			if !child.list {
				inner += "  "
			}
			o.block(child, inner, inner)
		}
		lead = indent
	}
}

// yamlText refuses what YAML cannot hold, and the NUL at which a reader
// written in C would cut the text short. The text may be a secret.
func yamlText(text string) error {
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return errors.New("the text has a NUL or is not UTF-8")
	}
	return nil
}

func yamlString(text string) string {
	if yamlPlain(text) {
		return text
	}
	// Every escape that Go makes means the same in YAML.
	return strconv.Quote(text)
}

func yamlPlain(text string) bool {
	letter := func(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }
	digit := func(r rune) bool { return '0' <= r && r <= '9' }
	special := func(r rune) bool { return !letter(r) && !digit(r) && !strings.ContainsRune("._/+-", r) }
	switch {
	case text == "" || strings.ContainsFunc(text, special):
		return false
	case digit(rune(text[0])):
		// 192.0.2.1/24 and 802.3ad are text. 0x1f, 1_000, 1.5 and dates are not.
		_, err := strconv.ParseFloat(text, 64)
		return strings.Contains(text, ".") && !strings.Contains(text, "_") && errors.Is(err, strconv.ErrSyntax)
	}
	switch strings.ToLower(text) {
	case "y", "n", "yes", "no", "on", "off", "true", "false", "null":
		return false
	}
	return letter(rune(text[0])) || text[0] == '/'
}
