package eni

import (
	"slices"
	"strings"

	"netrender/diag"
	"netrender/internal/parse/read"
	"netrender/internal/yamlnode"
	"netrender/model"
)

// A stanza is an "iface" line with its options.
type stanza struct {
	name, family, method read.Span
	options              []yamlnode.Entry
	// commands are the options that run a command, in their order.
	commands []command
}

// A file is an interfaces file, split up but not yet interpreted.
type file struct {
	stanzas []*stanza
	// starts holds the interfaces that "auto" and "allow-" lines name.
	starts map[string]model.Opt[model.Start]
}

func keywords() []string {
	return []string{"iface", "auto", "allow-auto", "allow-hotplug", "source", "source-directory", "mapping", "rename", "no-auto-down", "no-scripts"}
}

// Detect reports whether text starts as an interfaces file does.
func Detect(text []byte) bool {
	for line := range read.Lines(nil, text, "#") {
		word, rest := line.Word()
		return rest.Text != "" && rest.Text[0] != ':' && (slices.Contains(keywords(), word.Text) || word.Text == "allow-ovs")
	}
	return false
}

// A splitter sorts lines into stanzas.
type splitter struct {
	r *read.Reader
	file
	// open is the stanza that options belong to. It is nil where there is
	// none, and is not in stanzas if its options are to be passed over.
	open *stanza
}

func split(r *read.Reader, source *diag.File, text []byte) file {
	s := splitter{r: r, file: file{starts: map[string]model.Opt[model.Start]{}}}
	var first read.Span
	var parts []string
	flush := func() {
		if parts != nil {
			first.Text, parts = strings.TrimSpace(strings.Join(parts, " ")), nil
			s.line(first)
		}
	}
	for line := range read.Lines(source, text, "#") {
		if !r.Spend(2, line.Pos) {
			break
		}
		if parts == nil {
			first = line
		}
		part, continued := strings.CutSuffix(line.Text, `\`)
		if parts = append(parts, part); !continued {
			flush()
		}
	}
	flush()
	return s.file
}

func (s *splitter) line(line read.Span) {
	word, rest := line.Word()
	whole := s.r.Scalar(word.Text, word.Pos, rest.Text, rest.Pos)
	switch word.Text {
	case "":
	case "iface":
		s.iface(word, rest)
	case "auto", "allow-auto":
		s.start(whole, model.StartAuto)
	case "allow-hotplug":
		s.start(whole, model.StartHotplug)
	case "source", "source-directory":
		whole.Lost("other files are not read")
		s.open = nil
	case "mapping", "rename", "no-auto-down", "no-scripts", "allow-ovs":
		whole.Lost("only ifupdown itself can do this")
		s.open = new(stanza)
	default:
		s.option(word, rest)
	}
}

func (s *splitter) start(names read.Field, start model.Start) {
	for _, name := range names.Words() {
		if !s.starts[name.Node.Text].Is(model.StartAuto) {
			s.starts[name.Node.Text] = model.At(start, name.Pos())
		}
	}
}

func (s *splitter) iface(keyword, rest read.Span) {
	st := new(stanza)
	s.open = st
	st.name, rest = withoutComment(rest).Word()
	st.family, rest = rest.Word()
	st.method, rest = rest.Word()
	switch {
	case st.name.Text == "" || (st.family.Text != "" && st.method.Text == ""):
		s.r.Report(diag.Errorf(keyword.Pos, "this iface line is incomplete").Advise("write a name, a family and a method: iface eth0 inet dhcp"))
	case rest.Text != "" || st.family.Text == "inherits":
		s.r.Report(diag.Errorf(keyword.Pos, "an iface line can hold only a name, a family and a method").
			Advise("put each option on a line of its own; \"inherits\" is not supported"))
	default:
		s.stanzas = append(s.stanzas, st)
	}
}

func (s *splitter) option(key, value read.Span) {
	if s.open == nil {
		d := diag.Errorf(key.Pos, "this line is in no iface stanza").Advise("put a line such as \"iface eth0 inet static\" above it")
		if near := read.Nearest(key.Text, keywords()); near != "" {
			d = d.Advise("did you mean %q?", near)
		}
		s.r.Report(d)
		s.open = new(stanza)
		return
	}
	// ifupdown hands both spellings to its scripts as the same variable.
	name := strings.ReplaceAll(key.Text, "_", "-")
	switch name {
	case "pre-up", "up", "post-up", "down", "pre-down", "post-down":
		s.open.commands = append(s.open.commands, command{read.Span{Text: name, Pos: key.Pos}, value})
	default:
		s.open.options = append(s.open.options, yamlnode.Entry{Key: name, Pos: key.Pos, Value: withoutComment(value).Node()})
	}
}

// withoutComment drops a comment at the end of a line. interfaces(5) allows
// none, but people write them, and they work where a shell reads the value.
func withoutComment(s read.Span) read.Span {
	for _, mark := range []string{" #", "\t#"} {
		s.Text, _, _ = strings.Cut(s.Text, mark)
	}
	return s.From(0)
}

// mapping returns the stanza's options. One that may be repeated is a list.
func (st *stanza) mapping() *yamlnode.Node {
	var entries []yamlnode.Entry
	lists := map[string]*yamlnode.Node{}
	for _, e := range st.options {
		switch e.Key {
		case "address", "use", "dns-nameserver", "dns-nameservers", "dns-search", "bond-arp-ip-target", "bond-slaves", "bond-queue-id",
			"bridge-ports", "bridge-pathcost", "bridge-portprio", "bridge-waitport":
			if list := lists[e.Key]; list != nil {
				*list = yamlnode.Node{Kind: yamlnode.List, Pos: list.Pos, Items: append(items(list), e.Value)}
				continue
			}
			lists[e.Key] = e.Value
		}
		entries = append(entries, e)
	}
	return yamlnode.NewMapping(st.name.Pos, entries)
}

func items(n *yamlnode.Node) []*yamlnode.Node {
	if n.Kind == yamlnode.List {
		return n.Items
	}
	return []*yamlnode.Node{new(*n)}
}
