package syntax

import (
	"fmt"
	"strings"
)

// Words writes lines of words between spaces, as in resolv.conf and route
// files. These have no quoting, and scripts pass them to the shell, so it
// refuses any word that the shell would not take as it stands.
type Words struct {
	refusal
	text []byte
}

// Line adds a line.
func (w *Words) Line(words ...string) {
	for _, word := range words {
		w.refuse(words[0], bareWord(word))
	}
	w.text = append(w.text, strings.Join(words, " ")+"\n"...)
}

// Bytes implements Writer.
func (w *Words) Bytes() ([]byte, error) { return w.text, w.err }

func bareWord(word string) error {
	if ShellWord(word) != word {
		return fmt.Errorf("%q would need quotes, which the file does not have", word)
	}
	return nil
}
