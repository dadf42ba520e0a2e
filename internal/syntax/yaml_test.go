package syntax

import (
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gopkg.in/yaml.v3"
)

func TestYAMLLayout(t *testing.T) {
	var file YAML
	top := file.Add("top")
	top.Map("unused").Map("deeper")
	top.SetTexts("none", nil)
	top.Add("empty")
	top.List("kept").Keep()
	top.Map("merged").Set("number", "10")
	top.Map("merged").Set("flag", "true")
	top.Map("merged").SetText("text", "true")
	list := top.List("list")
	list.Set("", "0755")
	entry := list.Add("")
	entry.Map("unused")
	entry.Set("a", "b")
	entry.SetTexts("c", []string{"d"})
	list.List("").Set("", "inner")
	list.Add("").Add("192.0.2.1/24").Set("label", "eth0:1")

	want := `top:
  empty: {}
  kept: []
  merged:
    number: 10
    flag: true
    text: "true"
  list:
  - "0755"
  - a: b
    c:
    - d
  - - inner
  - 192.0.2.1/24:
      label: "eth0:1"
`
	got, err := file.Bytes()
	if diff := cmp.Diff(want, string(got)); diff != "" || err != nil {
		t.Errorf("error %v, and (-want +got):\n%s", err, diff)
	}
}

// yaml.v3 reads YAML 1.2, so it cannot tell what 1.1 makes of these.
func TestYAMLQuotesWhatVersion11Misreads(t *testing.T) {
	for _, text := range []string{"52:54:00:12:34:00", "yes", "No", "on", "OFF", "y", "=", "<<", "~", "1_000", "1_0.5", "0b11", "2001-12-14", "1.e+999"} {
		if yamlPlain(text) {
			t.Errorf("%s is not quoted", text)
		}
	}
}

func TestYAMLMergesIntoLongMappings(t *testing.T) {
	var file YAML
	for _, value := range []string{"old", "new"} {
		for n := range 100 {
			file.Set("key"+strconv.Itoa(n), value)
		}
	}
	text, _ := file.Bytes()
	if strings.Count(string(text), ": new\n") != 100 || strings.Contains(string(text), "old") {
		t.Errorf("each key should be there once, with its last value:\n%s", text)
	}
}

func TestYAMLRefuses(t *testing.T) {
	for _, entry := range [][2]string{{"password", "hunter2\x00"}, {"password", "hunter2\xff"}, {strings.Repeat("k", 2000), "hunter2"}} {
		var file YAML
		file.Map("outer").SetText(entry[0], entry[1])
		if _, err := file.Bytes(); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.30q: got %v, want an error that does not show the value", entry, err)
		}
	}
}

func FuzzYAMLReadsBack(f *testing.F) {
	for _, text := range []string{
		"", "eth0", "802.3ad", "1.5", "1e3", "0x1f", "089", ".inf", "null", "-", "- a", "a: b", "a #b", "*a", "&a", "!a", "<<",
		" a ", "a\nb: c", "\"'\\", "\t\x1b\x7f", "\u0085\u2028\ufeff", "é😀", "/etc/ssl/ca.pem", "::1", "---",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var file YAML
		file.SetText(text, text)
		data, err := file.Bytes()
		if err != nil {
			return
		}
		var document yaml.Node
		if err := yaml.Unmarshal(data, &document); err != nil {
			t.Fatalf("%s: %v", data, err)
		}
		nodes := document.Content[0].Content
		if len(nodes) != 2 {
			t.Fatalf("%s is not one entry", data)
		}
		for _, n := range nodes {
			if n.Value != text || n.Tag != "!!str" {
				t.Errorf("%q reads back as %s %q", text, n.Tag, n.Value)
			}
		}
	})
}
