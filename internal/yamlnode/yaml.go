package yamlnode

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"netrender/diag"
)

// maxExpandedText stops a few aliases of a long scalar from standing for
// gigabytes, which the count of nodes would not notice.
const maxExpandedText = 8 * MaxSize

func (s source) readYAML() (*Node, *diag.Diagnostic) {
	if problem := s.checkBulk(); problem != nil {
		return nil, problem
	}
	root := &Node{Pos: s.at(1, 1)}
	c := converter{source: s, anchors: map[*yaml.Node]*anchor{}}
	decoder := yaml.NewDecoder(bytes.NewReader(s.text))
	for {
		var doc yaml.Node
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			return root, nil
		} else if err != nil {
			return nil, s.explain(decoder, err)
		}
		n, _, problem := c.convert(doc.Content[0], 1)
		switch {
		case problem != nil:
			return nil, problem
		case n.Kind == Null:
			// A stray "---" makes an empty document.
		case root.Kind != Null:
			return nil, fail(s.at(doc.Line, doc.Column), "a second YAML document starts here, and only one can be used", "join the two, or give each its own file")
		default:
			root = n
		}
	}
}

// checkBulk counts values by their punctuation, since the library would need
// seconds and most of a gigabyte to build all the nodes that 4 MiB can hold.
func (s source) checkBulk() *diag.Diagnostic {
	if len(s.text) < MaxNodes/2 {
		return nil
	}
	var open []byte
	nodes := 0
	for i := 1; i+1 < len(s.text); i++ {
		c, inside := s.text[i], byte(0)
		if len(open) > 0 {
			inside = open[len(open)-1]
		}
		switch {
		case c == '[' || c == '{':
			open = append(open, c)
		case (c == ']' || c == '}') && len(open) > 0:
			open = open[:len(open)-1]
		}
		if nodes += nodesMadeBy(s.text[i-1], c, s.text[i+1], inside); nodes > MaxNodes {
			return tooMany(s.offset(i))
		}
	}
	return nil
}

// nodesMadeBy returns how many nodes the character c adds, going by its
// neighbours and by the bracket that it is inside, if any.
func nodesMadeBy(before, c, after, inside byte) int {
	spaced := after <= ' '
	switch {
	case c == '{' && after != '}', c == ',' && inside == '{':
		return 2
	case c == '[' && after != ']', c == ',', c == '-' && spaced:
		return 1
	case inside == '{':
		return 0
	case (c == ':' || c == '?') && spaced:
		return 2
	case inside == '[' && (c == '?' || (c == ':' && strings.IndexByte(`"']}`, before) >= 0)):
		return 2
	}
	return 0
}

// A converter turns the library's nodes, of which it checks nothing, into ours.
type converter struct {
	source
	anchors map[*yaml.Node]*anchor
	// nodes and bytes measure what has been read, with aliases expanded.
	nodes, bytes int
}

// An anchor is a value that aliases may repeat, with what a repeat costs.
type anchor struct {
	// node is nil while the value is still being read.
	node                 *Node
	nodes, bytes, levels int
}

// convert returns y as a Node, and how many levels of nesting that holds.
func (c *converter) convert(y *yaml.Node, depth int) (*Node, int, *diag.Diagnostic) {
	if y.Kind == yaml.AliasNode {
		return c.alias(y, depth)
	}
	if y.Anchor == "" {
		return c.value(y, depth)
	}
	a, nodes, size := new(anchor), c.nodes, c.bytes
	c.anchors[y] = a
	n, levels, problem := c.value(y, depth)
	*a = anchor{n, c.nodes - nodes, c.bytes - size, levels}
	return n, levels, problem
}

func (c *converter) alias(y *yaml.Node, depth int) (*Node, int, *diag.Diagnostic) {
	pos, a := c.at(y.Line, y.Column), c.anchors[y.Alias]
	if a == nil || a.node == nil {
		return nil, 0, fail(pos, fmt.Sprintf("the alias *%s is inside the value that it refers to", y.Value), "a value cannot contain itself")
	}
	if depth-1+a.levels > MaxDepth {
		return nil, 0, tooDeep(pos)
	}
	return a.node, a.levels, c.spend(pos, a.nodes, a.bytes)
}

func (c *converter) spend(pos diag.Pos, nodes, size int) *diag.Diagnostic {
	c.nodes += nodes
	c.bytes += size
	switch {
	case c.nodes > MaxNodes:
		return tooMany(pos)
	case c.bytes > maxExpandedText:
		return fail(pos, "the input's aliases expand to more than 32 MiB of text", "check that this is the right file")
	}
	return nil
}

func (c *converter) value(y *yaml.Node, depth int) (n *Node, levels int, problem *diag.Diagnostic) {
	n = &Node{Pos: c.at(y.Line, y.Column)}
	if problem = c.spend(n.Pos, 1, len(y.Value)); problem != nil {
		return nil, 0, problem
	}
	if y.Style&yaml.TaggedStyle != 0 && !readableTag(y.Tag) {
		return nil, 0, fail(n.Pos, "this YAML tag is not supported", "remove the tag, or quote a value that starts with \"!\"")
	}
	switch {
	case y.Kind == yaml.ScalarNode && y.Tag == "!!null":
		return n, 0, nil
	case y.Kind == yaml.ScalarNode && c.damaged && strings.ContainsRune(y.Value, utf8.RuneError):
		return nil, 0, notUTF8(n.Pos)
	case y.Kind == yaml.ScalarNode:
		n.Kind, n.Text = Scalar, y.Value
		return n, 0, nil
	case depth > MaxDepth:
		return nil, 0, tooDeep(n.Pos)
	case y.Kind == yaml.SequenceNode:
		levels, problem = c.list(n, y, depth)
	default:
		levels, problem = c.mapping(n, y, depth)
	}
	return n, levels + 1, problem
}

// readableTag reports whether a tagged value means what its text says. Python
// 2 programs tagged their strings, and cloud-init accepts that.
func readableTag(tag string) bool {
	switch tag {
	case "!!str", "!!int", "!!float", "!!bool", "!!null", "!!seq", "!!map", "!!merge", "!!timestamp", "!!python/unicode":
		return true
	}
	return false
}

func (c *converter) list(n *Node, y *yaml.Node, depth int) (levels int, _ *diag.Diagnostic) {
	n.Kind, n.Items = List, make([]*Node, len(y.Content))
	for i, child := range y.Content {
		item, below, problem := c.convert(child, depth+1)
		if problem != nil {
			return 0, problem
		}
		n.Items[i], levels = item, max(levels, below)
	}
	return levels, nil
}

func (c *converter) mapping(n *Node, y *yaml.Node, depth int) (levels int, _ *diag.Diagnostic) {
	n.Kind, n.Entries = Mapping, make([]Entry, 0, len(y.Content)/2)
	b := builder{node: n}
	var merges []Entry
	for i := 0; i+1 < len(y.Content); i += 2 {
		key, problem := c.key(y.Content[i], depth)
		if problem != nil {
			return 0, problem
		}
		value, below, problem := c.convert(y.Content[i+1], depth+1)
		if problem != nil {
			return 0, problem
		}
		levels = max(levels, below)
		e := Entry{Key: key, Pos: c.at(y.Content[i].Line, y.Content[i].Column), Value: value}
		if y.Content[i].Tag == "!!merge" {
			merges = append(merges, e)
		} else {
			b.add(e)
		}
	}
	// Of several "<<" keys the last is strongest, as in PyYAML.
	for i := len(merges) - 1; i >= 0; i-- {
		if problem := merge(&b, merges[i]); problem != nil {
			return 0, problem
		}
	}
	return levels, nil
}

func (c *converter) key(y *yaml.Node, depth int) (string, *diag.Diagnostic) {
	n, _, problem := c.convert(y, depth+1)
	switch {
	case problem != nil:
		return "", problem
	case n.Kind == Null:
		return y.Value, nil
	case n.Kind != Scalar:
		return "", fail(c.at(y.Line, y.Column), "a key must be plain text, not "+n.Kind.String(), "if this is a {{ template }} expression, render the template first")
	}
	return n.Text, nil
}

// merge adds the entries under a "<<" key that the mapping does not yet have.
func merge(b *builder, e Entry) *diag.Diagnostic {
	sources := []*Node{e.Value}
	if e.Value.Kind == List {
		sources = e.Value.Items
	}
	for _, from := range sources {
		if from.Kind != Mapping {
			return fail(e.Pos, "\"<<\" merges mappings, but was given "+from.Kind.String(), "write <<: *name, where &name marks a mapping")
		}
		b.node.repeats = append(b.node.repeats, from.repeats...)
		for _, inherited := range from.Entries {
			if _, ok := b.find(inherited.Key); !ok {
				b.add(inherited)
			}
		}
	}
	return nil
}
