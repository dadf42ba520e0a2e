// Package rendertest checks what a renderer makes of small inputs.
package rendertest

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"netrender/diag"
	"netrender/internal/parse"
	"netrender/model"
	"netrender/render"
)

// A Case is an input with what must come of it.
type Case struct {
	Name string
	// Input is a config in any format.
	Input string
	// Edit, if set, changes the parsed config, for what no format can say.
	Edit    func(*model.Config)
	Options render.Options
	// Files has the whole text of some of the files, without the header. Each
	// is named by the end of its path. The text "" means that there is no such file.
	Files map[string]string
	// Has lists text that some file must hold, and Lacks text that none may.
	Has, Lacks []string
	// Lost is the setting of every warning of a loss, in any order.
	Lost []string
	// Says has a part of the message of every other diagnostic, in order.
	Says []string
}

// Run makes a subtest of each case.
func Run(t *testing.T, renderer render.Renderer, cases []Case) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			result := renderer(c.Config(t), c.Options)
			c.checkFiles(t, result.Files)
			c.checkDiagnostics(t, result.Diagnostics)
		})
	}
}

// Config returns the config that the case renders.
func (c Case) Config(t testing.TB) *model.Config {
	t.Helper()
	parsed := parse.Parse("input", []byte(c.Input), parse.Options{NICs: c.Options.NICs})
	if err := parsed.Diagnostics.Err(); err != nil {
		t.Fatalf("%v\nin:\n%s", err, c.Input)
	}
	if c.Edit != nil {
		c.Edit(parsed.Config)
	}
	return parsed.Config
}

// Body returns the text of a file without its header.
func Body(f render.File) string {
	text := string(f.Data)
	for strings.HasPrefix(text, "#") || strings.HasPrefix(text, ";") {
		_, text, _ = strings.Cut(text, "\n")
	}
	return text
}

func (c Case) checkFiles(t *testing.T, files []render.File) {
	for end, want := range c.Files {
		got := ""
		if at := slices.IndexFunc(files, func(f render.File) bool { return strings.HasSuffix(f.Path, end) }); at >= 0 {
			got = Body(files[at])
		}
		if diff := cmp.Diff(strings.TrimPrefix(want, "\n"), got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", end, diff)
		}
	}
	var all strings.Builder
	for _, f := range files {
		all.WriteString("==> " + f.Path + "\n" + Body(f))
	}
	for _, text := range c.Has {
		if !strings.Contains(all.String(), text) {
			t.Errorf("no file has %q:\n%s", text, &all)
		}
	}
	for _, text := range c.Lacks {
		if strings.Contains(all.String(), text) {
			t.Errorf("a file has %q:\n%s", text, &all)
		}
	}
}

func (c Case) checkDiagnostics(t *testing.T, problems diag.List) {
	var lost, said []string
	for _, d := range problems {
		if d.Setting != "" {
			lost = append(lost, d.Setting)
		} else {
			said = append(said, d.String())
		}
	}
	slices.Sort(lost)
	if diff := cmp.Diff(slices.Sorted(slices.Values(c.Lost)), lost); diff != "" {
		t.Errorf("lost settings (-want +got):\n%s\n%v", diff, problems)
	}
	if !slices.EqualFunc(said, c.Says, strings.Contains) {
		t.Errorf("diagnostics are %q, want ones with %q", said, c.Says)
	}
}

// NIC returns a known NIC, for a case's Options. A bad MAC gives the zero MAC.
func NIC(name, mac string) model.NIC {
	parsed, _ := model.ParseMAC(mac)
	return model.NIC{Name: name, MAC: parsed}
}
