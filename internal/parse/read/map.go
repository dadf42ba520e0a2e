package read

import (
	"slices"
	"strings"

	"netrender/diag"
	"netrender/internal/yamlnode"
)

// A Map is a mapping whose keys a format defines. It remembers the keys that
// were asked for, so any other key is unknown and no list of them is needed.
type Map struct {
	r    *Reader
	node *yamlnode.Node
	// Pos is where the mapping starts.
	Pos diag.Pos
	// What names the mapping in messages: `bond "bond0"`.
	What string
	// Malformed says that the value was no mapping, which has been reported.
	Malformed bool

	asked   []string
	missing []string
}

// Map returns f as a mapping. A missing value is an empty one. The caller must
// end with Done or DoneStrict.
func (f Field) Map(what string) *Map {
	m := &Map{r: f.r, Pos: f.Pos(), What: what}
	switch {
	case f.Node.Is(yamlnode.Mapping):
		m.node = f.Node
	case f.Given():
		f.wrongShape(yamlnode.Mapping)
		m.Malformed = true
	}
	if last := len(f.r.spare) - 1; last >= 0 {
		m.asked, f.r.spare = f.r.spare[last], f.r.spare[:last]
	}
	return m
}

// Get returns the field for key, or for one of its other spellings.
func (m *Map) Get(key string, spellings ...string) Field {
	f := Field{r: m.r, Key: key, KeyPos: m.Pos, in: m}
	m.asked = append(append(m.asked, key), spellings...)
	if m.node == nil {
		return f
	}
	for i := range m.node.Entries {
		e := &m.node.Entries[i]
		if e.Key != key && !slices.Contains(spellings, e.Key) {
			continue
		}
		next := Field{r: m.r, Key: e.Key, KeyPos: e.Pos, Node: e.Value, in: m}
		if f.Given() && !next.Given() {
			continue
		}
		if f.Given() && (f.Node.Kind != yamlnode.Scalar || f.Node.Text != next.Node.Text) {
			f.lose(next.Key+" means the same, and comes later", "remove one of them")
		}
		f = next
	}
	return f
}

// Accept makes keys known that carry no setting.
func (m *Map) Accept(keys ...string) { m.asked = append(m.asked, keys...) }

// Rest returns the fields that have not been asked for.
func (m *Map) Rest() []Field {
	if m.node == nil {
		return nil
	}
	var rest []Field
	for _, e := range m.node.Entries {
		if !slices.Contains(m.asked, e.Key) {
			rest = append(rest, Field{r: m.r, Key: e.Key, KeyPos: e.Pos, Node: e.Value, in: m})
		}
		if len(rest) > maxDiagnostics {
			break
		}
	}
	return rest
}

// lacks notes a missing key. It is reported at the end, unless an unknown key
// turns out to be a slip for it.
func (m *Map) lacks(key string) {
	if !m.Malformed {
		m.missing = append(m.missing, key)
	}
}

// Done reports unknown keys: a near miss of a known key as an error, and any
// other as a warning.
func (m *Map) Done() { m.finish(false) }

// DoneStrict reports every unknown key as an error.
func (m *Map) DoneStrict() { m.finish(true) }

// Abandon ends a mapping whose other keys cannot be judged, because the one
// that tells its type is bad. Only slips for missing keys are reported.
func (m *Map) Abandon() {
	for _, f := range m.Rest() {
		if Nearest(f.Key, m.missing) == "" {
			m.Accept(f.Key)
		}
	}
	m.Done()
}

func (m *Map) finish(strict bool) {
	slipped := false
	for _, f := range m.Rest() {
		near := f.unknown(m.What, m.asked, strict)
		if i := slices.Index(m.missing, near); i >= 0 {
			m.missing, slipped = slices.Delete(m.missing, i, i+1), true
		}
	}
	for _, key := range m.missing {
		m.r.Report(diag.Errorf(m.Pos, "%s has no %s", m.What, key).Advise("add the key %q", key))
	}
	if slipped {
		m.r.explained = append(m.r.explained, m.Pos)
	}
	m.r.spare, m.asked, m.missing = append(m.r.spare, m.asked[:0]), nil, nil
}

// Unknown reports a key that is not among those known in a place, as Done does.
func (f Field) Unknown(place string, known []string) { f.unknown(place, known, false) }

func (f Field) unknown(place string, known []string, strict bool) (near string) {
	if f.r.Stopped() || (f.r.unlisted != "" && !strict) {
		return ""
	}
	// What follows the key in "key:value" or "key value" may be a secret.
	key, glued := f.Key, false
	if end := strings.IndexAny(key, ":= "); end > 0 && !f.Given() {
		key, glued = key[:end], true
	}
	unknown := diag.Errorf(f.KeyPos, "unknown key %.80q in %s", key, place)
	near = Nearest(key, known)
	switch {
	case glued && near == key:
		f.r.Report(diag.Errorf(f.KeyPos, "%s lacks its colon, or the space after it", key).Advise("write %s: value", key))
	case near != "":
		f.r.Report(unknown.Advise("%s", didYouMean(near)))
	case strict:
		f.r.Report(unknown.Advise("%s", adviceFor(key, known, "check its spelling and indentation; netplan would refuse the whole file")))
	case f.Given():
		f.lose("it is an unknown key in "+place, adviceFor(key, known, "check its spelling and indentation"))
	default:
		unknown.Severity = diag.Warning
		f.r.Report(unknown.Advise("check its spelling and indentation"))
	}
	return near
}
