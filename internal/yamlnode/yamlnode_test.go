package yamlnode

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"netrender/diag"
)

// show writes a tree in flow style.
func show(n *Node) string {
	var parts []string
	switch n.Kind {
	case Null:
		return "~"
	case Scalar:
		return n.Text
	case List:
		for _, item := range n.Items {
			parts = append(parts, show(item))
		}
		return "[" + strings.Join(parts, " ") + "]"
	}
	for _, e := range n.Entries {
		parts = append(parts, e.Key+"="+show(e.Value))
	}
	return "{" + strings.Join(parts, " ") + "}"
}

func zipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

func based(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func wide(text string, order binary.AppendByteOrder) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		out = order.AppendUint16(out, unit)
	}
	return string(out)
}

func TestTrees(t *testing.T) {
	const doc, tree = "a: 1\nb: [x, y]\n", "{a=1 b=[x y]}"
	tests := map[string]struct{ in, want string }{
		"empty":                    {"# nothing\n", "~"},
		"scalars stay text":        {"a: 52:54:00:12:34:00\nb: no\nc: 0755\nd: 1e3\ne: ~\nf: 'null'", "{a=52:54:00:12:34:00 b=no c=0755 d=1e3 e=~ f=null}"},
		"alias":                    {"a: &x [1]\nb: *x", "{a=[1] b=[1]}"},
		"own key beats a merge":    {"a: &x {k: 1, l: 2}\nb: {<<: *x, k: 3}", "{a={k=1 l=2} b={k=3 l=2}}"},
		"first of a merge list":    {"b: {<<: [{k: 1}, {k: 2, l: 2}]}", "{b={k=1 l=2}}"},
		"last of repeated keys":    {"a: 1\nb: 2\na: 3", "{a=3 b=2}"},
		"stray document markers":   {"---\n" + doc + "...\n---\n", tree},
		"python 2 strings":         {"a: !!python/unicode 'x'", "{a=x}"},
		"JSON that YAML refuses":   {"\t{\"a\": \"\\/\\ud83d\\ude00\", \"b\": [null, true, 1.5, {}]}", "{a=/😀 b=[~ true 1.5 {}]}"},
		"JSON with trailing comma": {`{"a": 1, "b": ["x", "y",],}`, tree},
		"BOM and CRLF":             {"\ufeffa: 1\r\nb: [x, y]\r\n", tree},
		"CR":                       {"a: 1\rb: [x, y]\r", tree},
		"BOM in JSON":              {"\ufeff{\"a\": 1}", "{a=1}"},
		"UTF-16LE":                 {wide("\ufeff"+doc, binary.LittleEndian), tree},
		"UTF-16BE without BOM":     {wide(doc, binary.BigEndian), tree},
		"UTF-32":                   {"\xff\xfe\x00\x00a\x00\x00\x00", "a"},
		"Latin-1 comment":          {"# caf\xe9\n" + doc, tree},
		"padding":                  {doc + "\x00\x00", tree},
		"gzip":                     {zipped(doc), tree},
		"wrapped base64":           {based(doc)[:8] + "\r\n" + based(doc)[8:] + "\n", tree},
		"base64 of gzip":           {based(zipped(doc)), tree},
		"a word is not base64":     {"disabled\n", "disabled"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			n, problems := Parse("in", []byte(test.in))
			if len(problems) > 0 {
				t.Fatal(problems)
			}
			if got := show(n); got != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}

func TestPositions(t *testing.T) {
	for in, want := range map[string]string{
		"é: 1\nb:\n  c: x\n":                        "in:3:3 in:3:6",
		"{\"é\": 1,\n \"b\": {\"é\": 0, \"c\": 7}}": "in:2:16 in:2:21",
	} {
		n, _ := Parse("in", []byte(in))
		e, _ := n.Get("b").Entry("c")
		if got := fmt.Sprint(e.Pos, e.Value.Pos); got != want {
			t.Errorf("%q: got %s, want %s", in, got, want)
		}
	}
}

func TestRepeats(t *testing.T) {
	n, _ := Parse("in", []byte("eth0: {mtu: 1, mtu: 2}\nx:\n  eth1: {}\n  eth1: {}\n"))
	got := n.Repeats()
	if len(got) != 2 || got[0].Severity != diag.Warning || got[1].String() != `in:4:3: error: "eth1" is defined twice, first on line 3` {
		t.Errorf("got %v", got)
	}
}

func TestSyntaxErrors(t *testing.T) {
	const head = "network:\n  ethernets:\n    eth0:\n"
	tests := []struct{ in, pos, message string }{
		{head + "\tmtu: 1\n", "4:1", "tab"},
		{head + "      routes: [{to: ::/0}]\n", "4:21", "starts with a colon"},
		{head + "      mtu: 1\n  \tdhcp4: true\n", "5:3", "tab"},
		{head + "      mtu: 1\n     dhcp4: true\n", "5:6", "indentation"},
		{head + "      mtu: 1\n       dhcp4: true\n", "5:8", "indented more than line 4"},
		{head + "      addresses:\n        - a\n       - b\n", "6:8", "indentation"},
		{head + "      mtu: 1\n      - a: b\n", "5:7", "indentation"},
		{"  a: 1\nb: 2\n", "2:1", "indentation"},
		{head + "      a: \"x\n      b: 1\n", "4:10", "quote is never closed"},
		{head + "      a: 'x\n      b: 1\n      c: 'y'\n      d: 1\n", "4:10", "quote is never closed"},
		{"a: \"one\n  two\"\nb: 1\n c: 2\n", "4:2", "indented more"},
		{head + "      a: [x, y\n      b: 1\n      c: [z]\n", "4:10", "bracket is never closed"},
		{head + "      a: {x: y\n", "4:10", "bracket is never closed"},
		{head + "      a: [x,\n", "4:10", "bracket is never closed"},
		{head + "      a: ['x' 'y']\n", "4:15", "expected a comma"},
		{head + "      a: 1\n      mtu 1500\n      b: 1\n", "5:7", "lacks its colon"},
		{head + "      dhcp4:true\n      b: 1\n", "4:7", "lacks its colon"},
		{head + "      a:\n      -x\n      b: 1\n", "5:7", "after its dash"},
		{head + "      a:\n      - x\n        b: 1\n", "6:9", "indented more than line 5"},
		{"network\n  version: 2\n", "1:1", "lacks its colon"},
		{head + "      to: fd00::\n", "4:16", "unless it is quoted"},
		{head + "      a: - x\n", "4:10", "list cannot start"},
		{head + "      name: *\n", "4:13", "alias"},
		{head + "      name: *eth\n", "4:13", "no anchor"},
		{head + "      name: @x\n", "4:13", "cannot start with"},
		{head + "      mtu: {{ mtu }}\n", "4:13", "key must be plain text"},
		{"a: 1\n{% if x %}\n", "2:2", "template"},
		{head + "\u00a0\u00a0mtu: 1\n", "4:1", "U+00A0"},
		{"```yaml\na: 1\n```\n", "1:1", "Markdown"},
		{head + "      mtu:\u00a01\n      b: 1\n", "4:11", "no-break space"},
		{"a: \x01\n", "1:4", "U+0001"},
		{"a: caf\xe9\n", "1:4", "UTF-8"},
		{"a: !vault x\n", "1:4", "tag"},
		{"a: 1\n---\nb: 2\n", "2:1", "second YAML document"},
		{"a: &x [*x]\n", "1:8", "inside the value"},
		{"a: {<<: 1}\n", "1:5", "merges mappings"},
		{"{\"a\": 1\n \"b\": 2}", "2:2", "expected a comma"},
		{"{\"a\": [1,\n", "1:10", "ends before"},
		{"{\"a\": 1,\n // note\n \"b\": 2}", "2:2", "comments"},
	}
	for _, test := range tests {
		n, problems := Parse("in", []byte(test.in))
		if n != nil || len(problems) != 1 {
			t.Errorf("%q: got %v, want one error", test.in, problems)
			continue
		}
		if d := problems[0]; d.Pos.String() != "in:"+test.pos || !strings.Contains(d.Message, test.message) || d.Advice == "" {
			t.Errorf("%q:\n got %v\nwant %s: %s, with advice", test.in, d, test.pos, test.message)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a: &x {b: [1, 'c']}\nd: {<<: *x}\n", `{"a": [1, "\u00e9", null]}`, based(zipped("a: 1")), "a: \"x\n\tb"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		n, problems := Parse("in", data)
		if (n == nil) != problems.HasErrors() {
			t.Fatalf("node %v with diagnostics %v", n, problems)
		}
		n.Repeats()
	})
}
