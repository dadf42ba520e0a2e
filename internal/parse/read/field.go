package read

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"netrender/diag"
	"netrender/internal/secret"
	"netrender/internal/yamlnode"
	"netrender/model"
)

// A Field is a key with its value, which may be missing.
type Field struct {
	r   *Reader
	Key string
	// KeyPos is where the key is or, if it is missing, the mapping that lacks it.
	KeyPos diag.Pos
	// Node is nil if the key is missing.
	Node *yamlnode.Node
	in   *Map
}

// Field returns a node as a field that messages call key.
func (r *Reader) Field(key string, n *yamlnode.Node) Field {
	return Field{r: r, Key: key, KeyPos: n.Pos, Node: n}
}

// Scalar returns a field for a format that is not YAML or JSON.
func (r *Reader) Scalar(key string, keyPos diag.Pos, text string, pos diag.Pos) Field {
	return Field{r: r, Key: key, KeyPos: keyPos, Node: &yamlnode.Node{Kind: yamlnode.Scalar, Text: text, Pos: pos}}
}

// Given reports whether f has a value. Null and "" are how producers say unset.
func (f Field) Given() bool {
	return !f.Node.IsNull() && (f.Node.Kind != yamlnode.Scalar || f.Node.Text != "")
}

// Pos returns the position of the value, or else of the key.
func (f Field) Pos() diag.Pos {
	if f.Node.IsNull() {
		return f.KeyPos
	}
	return f.Node.Pos
}

// WithText returns f with another value, usually a part of its own.
func (f Field) WithText(text string) Field {
	f.Node = &yamlnode.Node{Kind: yamlnode.Scalar, Text: text, Pos: f.Pos()}
	return f
}

// Required reports an error unless f has a value.
func (f Field) Required() Field {
	switch {
	case f.Given():
	case f.Node != nil || f.in == nil:
		f.r.Report(diag.Errorf(f.Pos(), "%s has no value", f.Key).Advise("give it one"))
	default:
		f.in.lacks(f.Key)
	}
	return f
}

// Invalid reports that f's value is not what is wanted, such as "a number".
func (f Field) Invalid(wanted, advice string) {
	f.r.Report(diag.Errorf(f.Pos(), "%s: %.80q is not %s", f.Key, f.Node.String(), wanted).Advise("%s", advice))
}

// Lost warns that f is a setting that the model has no place for.
func (f Field) Lost(why string) { f.lose(why, "remove it, or set it by other means") }

func (f Field) lose(why, advice string) {
	if f.Given() {
		d := diag.Warnf(f.KeyPos, "%s is ignored: %s", f.describe(), why).Advise("%s", advice)
		d.Setting = printable(f.Key)
		f.r.Report(d)
	}
}

// wrongShape does not quote the value, which may be a misplaced secret.
func (f Field) wrongShape(wanted yamlnode.Kind) {
	advice := "check the indentation, and for a stray \"-\" or colon"
	switch {
	case wanted == yamlnode.Mapping && f.Node.Kind == yamlnode.List:
		advice = "write key: value pairs here, with no \"-\" before them"
	case wanted == yamlnode.Mapping:
		advice = "write key: value pairs here, with a space after each colon"
	}
	f.r.Report(diag.Errorf(f.Pos(), "%s: expected %s, but found %s", printable(f.Key), wanted, f.Node.Kind).Advise("%s", advice))
}

// Raw returns a single value exactly as it was given, even if it is empty.
func (f Field) Raw() model.Opt[string] {
	switch {
	case f.Node.IsNull():
	case f.Node.Kind != yamlnode.Scalar:
		f.wrongShape(yamlnode.Scalar)
	default:
		return model.At(f.Node.Text, f.Node.Pos)
	}
	return model.Opt[string]{}
}

// Text returns a single value, less the space around it.
func (f Field) Text() model.Opt[string] {
	text := f.Raw()
	if text.Value = strings.TrimSpace(text.Value); text.Value == "" {
		return model.Opt[string]{}
	}
	return text
}

// List returns the elements of a list, less the empty ones. Any other value is
// a list of one.
func (f Field) List() []Field {
	if !f.Given() {
		return nil
	}
	if f.Node.Kind != yamlnode.List {
		return []Field{f}
	}
	if !f.r.fits(len(f.Node.Items), f.Pos()) {
		return nil
	}
	fields := make([]Field, 0, len(f.Node.Items))
	for _, item := range f.Node.Items {
		if element := f.r.Field(f.Key, item); element.Given() {
			fields = append(fields, element)
		}
	}
	return fields
}

// Words is List for values that cannot hold a space or a comma, and so may
// also be given as one text: "192.0.2.53, 192.0.2.54". A line break is no
// separator, so that validation sees and refuses it.
func (f Field) Words() []Field {
	var words []Field
	for _, element := range f.List() {
		text := element.Text()
		if !text.Set || !f.r.Spend(1, text.Pos) {
			continue
		}
		if !strings.ContainsAny(text.Value, " \t,") {
			words = append(words, element)
			continue
		}
		for word := range strings.FieldsFuncSeq(text.Value, func(c rune) bool { return c == ' ' || c == '\t' || c == ',' }) {
			// Each of these costs two values: a field and a node.
			if !f.r.Spend(2, text.Pos) {
				return nil
			}
			words = append(words, element.WithText(word))
		}
	}
	return words
}

// Entries returns the entries of a mapping whose keys the user chooses.
func (f Field) Entries() []Field {
	if !f.Given() || (f.Node.Kind == yamlnode.List && len(f.Node.Items) == 0) {
		return nil
	}
	if f.Node.Kind != yamlnode.Mapping {
		f.wrongShape(yamlnode.Mapping)
		return nil
	}
	fields := make([]Field, len(f.Node.Entries))
	for i, e := range f.Node.Entries {
		fields[i] = Field{r: f.r, Key: e.Key, KeyPos: e.Pos, Node: e.Value}
	}
	return fields
}

// SortedEntries is Entries in the order of the keys, for results that must not
// depend on the order in which the input has them.
func (f Field) SortedEntries() []Field {
	fields := f.Entries()
	slices.SortFunc(fields, func(a, b Field) int { return strings.Compare(a.Key, b.Key) })
	return fields
}

// Items reads each of f's words with value, and keeps the good ones.
func Items[T comparable](f Field, value func(Field) model.Opt[T]) []model.Item[T] {
	var items []model.Item[T]
	for _, word := range f.Words() {
		if v := value(word); v.Set && !f.r.Stopped() {
			items = append(items, model.Item[T]{Value: v.Value, Pos: v.Pos})
		}
	}
	return items
}

// maxDescription is enough for a few routes, and keeps a message to one screen.
const maxDescription = 400

// describe returns "key: value" on one line, with secrets masked.
func (f Field) describe() string {
	var b strings.Builder
	describeEntry(&b, f.Key, f.Node)
	return b.String()
}

func describeEntry(b *strings.Builder, key string, n *yamlnode.Node) {
	b.WriteString(printable(key) + ": ")
	if isSecret(key) {
		b.WriteString(secret.Hidden)
		return
	}
	describeValue(b, n)
}

func describeValue(b *strings.Builder, n *yamlnode.Node) {
	if n.Kind <= yamlnode.Scalar {
		b.WriteString(printable(hideArguments(n.Text)))
		return
	}
	brackets := "[]"
	if n.Kind == yamlnode.Mapping {
		brackets = "{}"
	}
	b.WriteByte(brackets[0])
	for i := range len(n.Items) + len(n.Entries) {
		if i > 0 {
			b.WriteString(", ")
		}
		if b.Len() > maxDescription {
			b.WriteString("...")
			break
		}
		if n.Kind == yamlnode.List {
			describeValue(b, n.Items[i])
		} else {
			describeEntry(b, n.Entries[i].Key, n.Entries[i].Value)
		}
	}
	b.WriteByte(brackets[1])
}

// hideArguments cuts a command short after a word such as "password".
func hideArguments(text string) string {
	const shown = 200
	end := 0
	for word := range strings.SplitAfterSeq(text[:min(len(text), shown)], " ") {
		if name, _, assigned := strings.Cut(word, "="); isSecret(name) && assigned {
			return text[:end] + name + "=" + secret.Hidden
		}
		if end += len(word); isSecret(word) && end < len(text) {
			return text[:end] + secret.Hidden
		}
	}
	return text
}

// isSecret errs towards hiding, since it judges keys that no format defines.
func isSecret(key string) bool {
	key = strings.ToLower(key)
	for _, word := range []string{"pass", "secret", "key", "token", "psk", "private", "shared", "auth", "credential", "access-points"} {
		if strings.Contains(key, word) {
			return true
		}
	}
	return secret.IsKey(key)
}

// printable returns text as it is if that is safe in a one-line message.
func printable(text string) string {
	if len(text) > 120 || text == "" || !utf8.ValidString(text) || strings.IndexFunc(text, func(c rune) bool { return !unicode.IsPrint(c) }) >= 0 {
		return fmt.Sprintf("%.120q", text)
	}
	return text
}
