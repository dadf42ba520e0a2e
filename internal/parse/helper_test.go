package parse_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"netrender/diag"
	"netrender/internal/parse"
	"netrender/model"
)

// A parseCase is an input with all that must come of it.
type parseCase struct {
	in   string
	opts parse.Options
	// want is the config as show writes it. Line breaks count as spaces.
	want string
	// problems has one entry for each diagnostic: "LINE:COLUMN SEVERITY WORDS",
	// where the words are in the message or the advice.
	problems []string
}

func run(t *testing.T, format parse.Format, cases map[string]parseCase) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			result := parse.Parse("in", []byte(strings.TrimPrefix(c.in, "\n")), c.opts)
			if format != "" && result.Format != format {
				t.Errorf("format = %q, want %q", result.Format, format)
			}
			if diff := cmp.Diff(strings.Fields(c.want), strings.Fields(show(result.Config))); diff != "" {
				t.Errorf("config (-want +got):\n%s", diff)
			}
			checkProblems(t, result.Diagnostics, c.problems)
			checkContract(t, result)
		})
	}
}

func checkProblems(t *testing.T, got diag.List, want []string) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d problems, want %d:\n%v", len(got), len(want), got)
	}
	for i, d := range got {
		head := fmt.Sprintf("%d:%d %s ", d.Pos.Line, d.Pos.Column, d.Severity)
		if words, ok := strings.CutPrefix(want[i], head); !ok || !strings.Contains(d.Message+" "+d.Advice, words) {
			t.Errorf("got %s (%s), want %s", d, d.Advice, want[i])
		}
		if strings.Contains(d.Message, " is ignored") && d.Setting == "" {
			t.Errorf("%s does not name the lost setting", d)
		}
	}
}

// checkContract checks what Parse promises for any input at all.
func checkContract(t *testing.T, result parse.Result) {
	t.Helper()
	if err := result.Config.Validate().Err(); err != nil {
		t.Errorf("the config is not usable: %v", err)
	}
	for _, d := range result.Diagnostics {
		if d.Message == "" || strings.ContainsAny(d.Message+d.Advice, "\n\r\x1b") {
			t.Errorf("the message is not one line: %q, %q", d.Message, d.Advice)
		}
	}
}

// show writes what is set in a config, without positions: each link as
// "ID:KIND", and then its fields.
func show(cfg *model.Config) string {
	var parts []string
	for _, link := range cfg.Links {
		rest := *link
		rest.ID, rest.Kind = "", ""
		if rest.Name.Is(link.ID) {
			rest.Name = model.Opt[string]{}
		} else if !rest.Name.Set {
			parts = append(parts, "unnamed")
		}
		parts = append(parts, link.ID+":"+string(link.Kind), showFields(reflect.ValueOf(rest)))
	}
	global := *cfg
	global.Links = nil
	if fields := showFields(reflect.ValueOf(global)); fields != "" {
		parts = append(parts, "global", fields)
	}
	return strings.Join(parts, " ")
}

func showFields(v reflect.Value) string {
	var parts []string
	for field, value := range v.Fields() {
		if text := showValue(value); field.Name != "Pos" && text != "" {
			parts = append(parts, field.Name+"="+text)
		}
	}
	return strings.Join(parts, " ")
}

func showValue(v reflect.Value) string {
	if v.IsZero() {
		return ""
	}
	switch value := v.Interface().(type) {
	case model.Node:
		return showNode(value)
	case fmt.Stringer:
		return value.String()
	}
	switch v.Kind() {
	case reflect.Pointer:
		return showValue(v.Elem())
	case reflect.Slice:
		var parts []string
		for _, element := range v.Seq2() {
			parts = append(parts, showValue(element))
		}
		return enclose("[", strings.Join(parts, " "), "]")
	case reflect.Struct:
		value := v.FieldByName("Value")
		if !value.IsValid() {
			return enclose("{", showFields(v), "}")
		}
		if port := v.FieldByName("Port"); port.IsValid() {
			return fmt.Sprint(port, "=", value)
		}
		return fmt.Sprint(value)
	}
	return fmt.Sprint(v)
}

func enclose(before, text, after string) string {
	if text == "" {
		return ""
	}
	return before + text + after
}

func showNode(n model.Node) string {
	text := n.Text
	if n.Shape != model.Scalar {
		var parts []string
		for _, child := range n.Children {
			parts = append(parts, showNode(child))
		}
		text = "{" + strings.Join(parts, " ") + "}"
		if n.Shape == model.List {
			text = "[" + strings.Join(parts, " ") + "]"
		}
	}
	return enclose("", n.Key, ":") + text
}

func nics(t *testing.T, namesAndMACs ...string) parse.Options {
	t.Helper()
	var opts parse.Options
	for pair := range slices.Chunk(namesAndMACs, 2) {
		mac, err := model.ParseMAC(pair[1])
		if err != nil {
			t.Fatal(err)
		}
		opts.NICs = append(opts.NICs, model.NIC{Name: pair[0], MAC: mac})
	}
	return opts
}
