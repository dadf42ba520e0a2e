package yamlnode

import "netrender/diag"

// A repeat is a key that one mapping has twice.
type repeat struct {
	first, second Entry
}

// A builder makes a Mapping whose keys are unique.
type builder struct {
	node *Node
	// index is made only once a linear search would be slow.
	index map[string]int
}

const linearSearchLimit = 16

func (b *builder) find(key string) (int, bool) {
	if b.index != nil {
		i, ok := b.index[key]
		return i, ok
	}
	for i := range b.node.Entries {
		if b.node.Entries[i].Key == key {
			return i, true
		}
	}
	return 0, false
}

// add adds e, in place of an earlier entry with its key if there is one.
func (b *builder) add(e Entry) {
	n := b.node
	if i, ok := b.find(e.Key); ok {
		n.repeats = append(n.repeats, repeat{n.Entries[i], e})
		n.Entries[i] = e
		return
	}
	n.Entries = append(n.Entries, e)
	switch {
	case b.index != nil:
		b.index[e.Key] = len(n.Entries) - 1
	case len(n.Entries) > linearSearchLimit:
		b.index = make(map[string]int, cap(n.Entries))
		for i := range n.Entries {
			b.index[n.Entries[i].Key] = i
		}
	}
}

// maxRepeats bounds the report on a file that is one key over and over.
const maxRepeats = 1000

// Repeats reports the keys that a mapping in or under n has twice. A repeated
// scalar is a warning. A repeated list or mapping is an error: netplan would
// merge the two and cloud-init would drop the first, so the meaning is unclear.
func (n *Node) Repeats() diag.List {
	var found diag.List
	n.collectRepeats(&found)
	return found
}

func (n *Node) collectRepeats(found *diag.List) {
	if n == nil {
		return
	}
	for _, r := range n.repeats {
		d := r.diagnostic()
		if len(*found) < maxRepeats || (d.Severity == diag.Error && len(*found) < 2*maxRepeats) {
			found.Add(d)
		}
	}
	for _, item := range n.Items {
		item.collectRepeats(found)
	}
	for _, e := range n.Entries {
		e.Value.collectRepeats(found)
	}
}

func (r repeat) diagnostic() diag.Diagnostic {
	key, line := r.first.Key, r.first.Pos.Line
	if r.first.Value.Kind <= Scalar && r.second.Value.Kind <= Scalar {
		return diag.Warnf(r.second.Pos, "%.80q is repeated; this value replaces the one on line %d", key, line).
			Advise("remove one of them, or check whether a new item or section should start here")
	}
	return diag.Errorf(r.second.Pos, "%.80q is defined twice, first on line %d", key, line).
		Advise("join the two into one, or rename one of them")
}

// RepeatsOf is Repeats for one key of the mapping n, and nothing under it.
func (n *Node) RepeatsOf(key string) diag.List {
	var found diag.List
	for _, r := range n.repeats {
		if r.first.Key == key && len(found) < maxRepeats {
			found.Add(r.diagnostic())
		}
	}
	return found
}

// NewMapping makes a Mapping for a format that has no tree of its own. Repeated
// keys are treated as they are in a document.
func NewMapping(pos diag.Pos, entries []Entry) *Node {
	b := builder{node: &Node{Kind: Mapping, Pos: pos}}
	for _, e := range entries {
		b.add(e)
	}
	return b.node
}
