package v2

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"netrender/diag"
	"netrender/internal/parse/read"
	"netrender/internal/yamlnode"
	"netrender/model"
)

// A shape checks a value that only netplan knows, and returns it as netplan
// wants it written. It reports false if there is nothing to keep.
type shape func(read.Field) (model.Node, bool)

// keys are the shapes of a mapping's values.
type keys map[string]shape

func keep(nodes []model.Node, f read.Field, s shape) []model.Node {
	if f.Node.IsNull() {
		return nodes
	}
	n, ok := s(f)
	if !ok {
		return nodes
	}
	n.Key, n.Pos = f.Key, f.KeyPos
	return append(nodes, n)
}

// carry keeps the keys of m that nobody has asked for and that netplan knows.
// Most mappings have none, so the table is made only when needed.
func carry(m *read.Map, table func() keys) []model.Node {
	rest := m.Rest()
	if len(rest) == 0 {
		return nil
	}
	known := table()
	var nodes []model.Node
	for _, f := range rest {
		if s := known[f.Key]; s != nil {
			nodes = keep(nodes, f, s)
		}
	}
	m.Accept(slices.Sorted(maps.Keys(known))...)
	return nodes
}

// sortKeys orders every mapping by key, so that the input's order leaves no
// trace. The elements of a list have no keys, and stay as they are.
func sortKeys(nodes []model.Node) {
	slices.SortStableFunc(nodes, func(a, b model.Node) int { return strings.Compare(a.Key, b.Key) })
	for _, n := range nodes {
		sortKeys(n.Children)
	}
}

func text(f read.Field) (model.Node, bool) {
	v := f.Raw()
	return model.Node{Text: v.Value}, v.Set
}

func boolean(f read.Field) (model.Node, bool) {
	v := f.Bool()
	return model.Node{Text: strconv.FormatBool(v.Value)}, v.Set
}

func number(f read.Field) (model.Node, bool) {
	v := f.Uint32()
	return model.Node{Text: strconv.FormatUint(uint64(v.Value), 10)}, v.Set
}

func oneOf(choices ...string) shape {
	return func(f read.Field) (model.Node, bool) {
		v := read.OneOf(f, choices...)
		return model.Node{Text: v.Value}, v.Set
	}
}

func listOf(element shape) shape {
	return func(f read.Field) (model.Node, bool) {
		n := model.Node{Shape: model.List}
		for _, item := range f.List() {
			if child, ok := element(item); ok {
				child.Pos = item.Pos()
				n.Children = append(n.Children, child)
			}
		}
		return n, true
	}
}

func mappingOf(known keys) shape {
	return func(f read.Field) (model.Node, bool) {
		m := f.Map(strconv.Quote(f.Key))
		n := model.Node{Shape: model.Mapping, Children: carry(m, func() keys { return known })}
		m.DoneStrict()
		return n, !m.Malformed
	}
}

// named is a mapping whose keys the user chooses.
func named(value shape) shape {
	return func(f read.Field) (model.Node, bool) {
		n := model.Node{Shape: model.Mapping}
		for _, entry := range f.Entries() {
			// An open Wi-Fi network is a name with no value.
			if child, ok := value(entry); ok {
				child.Key, child.Pos = entry.Key, entry.KeyPos
				n.Children = append(n.Children, child)
			}
		}
		return n, true
	}
}

func textOr(other shape) shape {
	return func(f read.Field) (model.Node, bool) {
		if f.Node.Is(yamlnode.Scalar) {
			return text(f)
		}
		return other(f)
	}
}

// verbatim copies a value that has been checked by other means.
func verbatim(f read.Field) (model.Node, bool) {
	n := model.Node{Shape: model.Mapping}
	switch f.Node.Kind {
	case yamlnode.List:
		return listOf(verbatim)(f)
	case yamlnode.Mapping:
		for _, entry := range f.Entries() {
			n.Children = keep(n.Children, entry, verbatimFor(entry.Key))
		}
		return n, true
	}
	return text(f)
}

// verbatimFor makes a list of a lone value where netplan insists on one.
func verbatimFor(key string) shape {
	switch key {
	case "addresses", "search", "routes", "routing-policy":
		return listOf(verbatim)
	}
	return verbatim
}

// netplanDevice keeps a device that only netplan can make. Its common keys are
// checked by reading them into a link that is then thrown away.
func (p parser) netplanDevice(section string, f read.Field, m *read.Map) {
	link := p.AddLink(f.Key, model.KindNetplan, f.KeyPos)
	link.NetplanSection = section
	errors := p.Errors()
	scratch := &model.Link{ID: f.Key, Name: model.At(f.Key, f.KeyPos)}
	if section == "wifis" || section == "modems" || section == "nm-devices" {
		p.physical(scratch, m)
	}
	if section != "nm-devices" {
		link.Name = scratch.Name
	}
	p.common(scratch, m)

	own := map[string]model.Node{}
	for _, n := range carry(m, func() keys { return deviceKeys(section) }) {
		own[n.Key] = n
	}
	m.DoneStrict()
	if p.Errors() > errors {
		p.Reject(link)
		return
	}
	for _, entry := range f.Entries() {
		if n, ok := own[entry.Key]; ok {
			link.Netplan = append(link.Netplan, n)
		} else {
			link.Netplan = keep(link.Netplan, entry, verbatimFor(entry.Key))
		}
	}
}

// checkReferences looks at the mentions of other devices that the model cannot
// see: the members of a VRF, a veth's peer, and what a VXLAN or a VF is on.
func (p parser) checkReferences(link *model.Link) {
	for _, n := range link.Netplan {
		if n.Key != "interfaces" && n.Key != "peer" && n.Key != "link" {
			continue
		}
		for _, ref := range append([]model.Node{n}, n.Children...) {
			if ref.Text != "" && p.Link(ref.Text) == nil {
				p.Report(diag.Warnf(ref.Pos, "%.80q refers to %.80q, which is not defined", link.ID, ref.Text).Advise("define it, or netplan may refuse the file"))
			}
		}
	}
}

// patchPorts defines the pairs of ports that the global "openvswitch" key
// makes, so that bridges can have them as members.
func (p parser) patchPorts(pairs *yamlnode.Node) {
	if pairs == nil {
		return
	}
	for _, pair := range pairs.Items {
		if len(pair.Items) != 2 {
			p.Report(diag.Errorf(pair.Pos, "a patch port needs exactly one peer").Advise("write the pair as [patch0-1, patch1-0]"))
			continue
		}
		for _, port := range pair.Items {
			if port.Text != "" && p.Link(port.Text) == nil {
				p.AddLink(port.Text, model.KindNetplan, port.Pos).NetplanSection = "openvswitch"
			}
		}
	}
}
