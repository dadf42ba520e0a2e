package syntax

import "strings"

// Interfaces writes the file that ifupdown reads: see interfaces(5). It has no
// quoting, and ifupdown puts values into shell commands as they stand, so it
// refuses any word that the shell would not take as it stands.
type Interfaces struct {
	refusal
	stanzas []*Stanza
}

// A Stanza is an "iface" line with its options and commands.
type Stanza struct {
	file *Interfaces
	// marks are the lines, such as "auto eth0", that go before the iface line.
	marks    string
	iface    string
	options  string
	commands []byte
}

// A Phase is when a command runs.
type Phase string

// The phases.
const (
	PreUp    Phase = "pre-up"
	PostUp   Phase = "post-up"
	PreDown  Phase = "pre-down"
	PostDown Phase = "post-down"
)

// Iface adds a stanza.
func (f *Interfaces) Iface(name, family, method string) *Stanza {
	s := &Stanza{file: f, iface: f.join("iface", name, family, method) + "\n"}
	f.stanzas = append(f.stanzas, s)
	return s
}

func (f *Interfaces) join(key string, words ...string) string {
	for _, word := range words {
		f.refuse(key, bareWord(word))
	}
	return key + " " + strings.Join(words, " ")
}

// Mark adds a line such as "auto eth0" above the stanza.
func (s *Stanza) Mark(keyword, name string) { s.marks += s.file.join(keyword, name) + "\n" }

// Set adds an option, unless it has no words: ifupdown refuses the whole file
// for an empty option.
func (s *Stanza) Set(option string, words ...string) {
	if len(words) > 0 {
		s.options += "    " + s.file.join(option, words...) + "\n"
	}
}

// Run adds a command. If it fails it says why, but ifupdown goes on: it would
// otherwise stop there and leave the rest of the link's settings undone.
func (s *Stanza) Run(phase Phase, words ...string) { s.command(s.file.join(string(phase), words...)) }

// Try is Run for a command whose work may already be done, so it fails quietly.
func (s *Stanza) Try(phase Phase, words ...string) {
	s.command(s.file.join(string(phase), words...) + " 2>/dev/null")
}

// Retry is Run for a command that may fail for the first few seconds.
func (s *Stanza) Retry(phase Phase, words ...string) {
	s.command(s.file.join(string(phase)+" for _ in 1 2 3 4 5; do", words...) + " && break; sleep 1; done")
}

// Write is Run for writing a value to a file of the kernel's.
func (s *Stanza) Write(phase Phase, path, value string) {
	s.file.refuse(string(phase), bareWord(path))
	s.command(s.file.join(string(phase), "echo", value) + " > " + path)
}

func (s *Stanza) command(line string) { s.commands = append(s.commands, "    "+line+" || true\n"...) }

// Bytes implements Writer.
func (f *Interfaces) Bytes() ([]byte, error) {
	var text []byte
	for i, s := range f.stanzas {
		if i > 0 {
			text = append(text, '\n')
		}
		text = append(append(text, s.marks+s.iface+s.options...), s.commands...)
	}
	return text, f.err
}
