package settings

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"netrender"
	"netrender/diag"
	"netrender/render"
)

var update = flag.Bool("update", false, "rewrite the table in docs/support.md")

// A flavour is a back end with the options that change what it can express.
type flavour struct {
	name    string
	backend render.Backend
	opts    render.Options
}

func flavours() []flavour {
	return []flavour{
		{"ifcfg", render.Sysconfig, render.Options{Dialect: render.RedHat}},
		{"scripts", render.Sysconfig, render.Options{Dialect: render.RedHat, NetworkScripts: true}},
		{"SUSE", render.Sysconfig, render.Options{Dialect: render.SUSE}},
		{"keyfile", render.NetworkManager, render.Options{}},
		{"netplan", render.Netplan, render.Options{}},
		{"networkd", render.Networkd, render.Options{}},
		{"Debian", render.ENI, render.Options{Dialect: render.Debian}},
		{"Alpine", render.ENI, render.Options{Dialect: render.Alpine, NoResolvconf: true}},
	}
}

// variations are roots that move settings to other files. They are tested, but
// have no column in the table.
func variations() []flavour {
	return []flavour{
		{"ifcfg-foreign-resolv", render.Sysconfig, render.Options{Dialect: render.RedHat, ForeignResolvConf: true}},
		{"scripts-foreign-resolv", render.Sysconfig, render.Options{Dialect: render.RedHat, NetworkScripts: true, ForeignResolvConf: true}},
		{"Debian-no-resolvconf", render.ENI, render.Options{Dialect: render.Debian, NoResolvconf: true}},
		{"Debian-no-resolvconf-foreign-resolv", render.ENI, render.Options{Dialect: render.Debian, NoResolvconf: true, ForeignResolvConf: true}},
	}
}

// An effect is what giving a setting another value does to a renderer's result.
type effect int

const (
	silent effect = iota
	// reported means that the warnings of lost settings changed.
	reported
	written
)

// effects returns the effect of each of the setting's values but the first.
func (s setting) effects(t *testing.T, f flavour, p place) []effect {
	t.Helper()
	var first render.Result
	var all []effect
	for i, cfg := range s.configs(p) {
		result := netrender.Render(cfg, f.backend, f.opts)
		if err := result.Diagnostics.Err(); err != nil {
			t.Errorf("%s, %s on %s: %v", s.group, s.name, p, err)
		}
		switch {
		case i == 0:
			first = result
		case !slices.Equal(losses(first), losses(result)):
			all = append(all, reported)
		case !reflect.DeepEqual(first.Files, result.Files):
			all = append(all, written)
		default:
			all = append(all, silent)
		}
	}
	return all
}

func losses(result render.Result) []string {
	var messages []string
	for _, d := range result.Diagnostics {
		if d.Severity == diag.Warning && d.Setting != "" {
			messages = append(messages, d.Message)
		}
	}
	return messages
}

func TestNothingIsLostInSilence(t *testing.T) {
	for _, f := range slices.Concat(flavours(), variations()) {
		t.Run(f.name, func(t *testing.T) {
			for _, s := range catalogue() {
				var places []string
				for _, p := range s.on {
					if at := slices.Index(s.effects(t, f, p), silent); at >= 0 {
						places = append(places, fmt.Sprintf("%s (value %d)", p, at+1))
					}
				}
				if len(places) > 0 {
					t.Errorf("%s, %s is neither written nor reported on %s", s.group, s.name, strings.Join(places, ", "))
				}
			}
		})
	}
}

// Whatever the netplan renderer writes, the parser has to read as it was meant.
func TestEverySettingReadsBackFromNetplan(t *testing.T) {
	for _, s := range catalogue() {
		for _, p := range s.on {
			for _, cfg := range s.configs(p) {
				for _, file := range netrender.Render(cfg, render.Netplan, render.Options{}).Files {
					if !strings.HasSuffix(file.Path, ".yaml") {
						continue
					}
					back, problems := netrender.Parse(file.Path, file.Data, netrender.ParseOptions{})
					again := netrender.Render(back, render.Netplan, render.Options{}).Files
					if problems.HasErrors() || len(again) == 0 || string(again[0].Data) != string(file.Data) {
						t.Errorf("%s, %s on %s does not read back: %v\n%s", s.group, s.name, p, problems, file.Data)
					}
				}
			}
		}
	}
}

const (
	supportPage = "../../docs/support.md"
	tableMarker = "<!-- The rest is generated: go test ./internal/settings -update -->\n"
)

func TestSupportTable(t *testing.T) {
	page, err := os.ReadFile(supportPage)
	if err != nil {
		t.Fatal(err)
	}
	intro, _, _ := strings.Cut(string(page), tableMarker)
	want := intro + tableMarker + supportTable(t)
	if *update {
		if err := os.WriteFile(supportPage, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(string(page), want); diff != "" {
		t.Errorf("docs/support.md is out of date; run this test with -update (-page +renderers):\n%s", diff)
	}
}

func supportTable(t *testing.T) string {
	var table strings.Builder
	group := ""
	for _, s := range catalogue() {
		if s.group != group {
			group = s.group
			fmt.Fprintf(&table, "\n## %s\n\n| Setting |", group)
			for _, f := range flavours() {
				fmt.Fprintf(&table, " %s |", f.name)
			}
			fmt.Fprintf(&table, "\n|---|%s\n", strings.Repeat(":-:|", len(flavours())))
		}
		fmt.Fprintf(&table, "| %s |", s.name)
		for _, f := range flavours() {
			fmt.Fprintf(&table, " %s |", s.support(t, f))
		}
		table.WriteString("\n")
	}
	return table.String()
}

// support is "yes" if every value is written with no warning, and "no" if no
// change of value reaches the files.
func (s setting) support(t *testing.T, f flavour) string {
	if !slices.ContainsFunc(s.effects(t, f, s.on[0]), func(e effect) bool { return e != written }) {
		return "yes"
	}
	configs := s.configs(s.on[0])
	first := netrender.Render(configs[0], f.backend, f.opts)
	for _, cfg := range configs[1:] {
		if !reflect.DeepEqual(first.Files, netrender.Render(cfg, f.backend, f.opts).Files) {
			return "partly"
		}
	}
	return "**no**"
}
