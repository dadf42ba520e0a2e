package property

import (
	"os/exec"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"netrender/diag"
	"netrender/internal/testenv"
	"netrender/internal/yamlnode"
	"netrender/render"
)

// Every string that the model can hold is a word of its own here, which stands
// nowhere else in any file.
const textConfig = `
version: 2
ethernets:
  qqid:
    match: {name: qqmatch, driver: qqdriver, macaddress: "02:00:00:00:00:01"}
    set-name: qqname
    dhcp4: true
    dhcp4-overrides: {hostname: qqhost}
    addresses: [192.0.2.1/24, {192.0.2.2/24: {label: qqlabel}}]
    nameservers: {addresses: [192.0.2.53], search: [qqsearch]}
wifis:
  wl0:
    access-points: {qqssid: {password: qqpassword}}
`

// replaceText changes every string in v that is exactly old.
func replaceText(v reflect.Value, old, text string) {
	switch {
	case v.Type() == reflect.TypeFor[diag.Pos]():
	case v.Kind() == reflect.String && v.String() == old:
		v.SetString(text)
	case v.Kind() == reflect.Pointer && !v.IsNil():
		replaceText(v.Elem(), old, text)
	case v.Kind() == reflect.Slice:
		for i := range v.Len() {
			replaceText(v.Index(i), old, text)
		}
	case v.Kind() == reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				replaceText(value, old, text)
			}
		}
	}
}

// TestTextStaysText puts any text into each string of the model. Either it is
// refused, or each file reads back as it did before, but for that text.
func TestTextStaysText(t *testing.T) {
	testenv.NeedPrograms(t, "sh", "env")
	words := []string{"qqid", "qqmatch", "qqdriver", "qqname", "qqhost", "qqlabel", "qqsearch", "qqssid", "qqpassword"}
	odd := rapid.SampledFrom([]rune(" \t\n'\"`\\$(){}[];#=%*?~&|<>!:,./-+@é"))
	for _, word := range words {
		t.Run(word, func(t *testing.T) {
			known := map[string]string{}
			rapid.Check(t, func(t *rapid.T) {
				text := "qq" + rapid.StringOfN(odd, 0, 3, -1).Draw(t, "text") + rapid.SampledFrom([]string{"", "x"}).Draw(t, "end")
				cfg := parse(t, textConfig)
				before := renderAll(cfg)
				replaceText(reflect.ValueOf(cfg), word, text)
				for i, after := range renderAll(cfg) {
					// Where the text costs a setting, a warning says so and the files differ by more.
					if after.Diagnostics.HasErrors() || after.Diagnostics.Count(diag.Warning) > before[i].Diagnostics.Count(diag.Warning) {
						continue
					}
					want := strings.ReplaceAll(readBack(t, before[i].Files, known), word, text)
					if diff := cmp.Diff(want, readBack(t, after.Files, known)); diff != "" {
						t.Fatalf("with %q (-want +got):\n%s", text, diff)
					}
				}
			})
		})
	}
}

// readBack returns what the files say to the programs that read them. known
// saves starting the shell twice for one text.
func readBack(t *rapid.T, files []render.File, known map[string]string) string {
	var said []string
	for _, f := range files {
		text := string(f.Data)
		switch {
		case strings.HasPrefix(path.Base(f.Path), "ifcfg-") || path.Base(f.Path) == "config":
			if known[text] == "" {
				known[text] = readShell(t, text)
			}
			text = known[text]
		case path.Ext(f.Path) == ".yaml":
			tree, problems := yamlnode.Parse(f.Path, f.Data)
			if problems.HasErrors() {
				t.Fatalf("%v\n%s", problems, text)
			}
			text = readYAML(tree)
		case path.Ext(f.Path) == ".nmconnection":
			text = readKeyfile(text)
		}
		said = append(said, f.Path+"\n"+text)
	}
	return strings.Join(said, "\n")
}

func readShell(t *rapid.T, script string) string {
	cmd := exec.Command("sh", "-ac", script+"\nenv")
	cmd.Env = []string{"PATH=/usr/bin:/bin"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s\n%s", err, out, script)
	}
	return strings.Join(slices.Sorted(strings.Lines(string(out))), "")
}

func readYAML(n *yamlnode.Node) string {
	text := n.Text
	for _, item := range n.Items {
		text += "\n- " + readYAML(item)
	}
	for _, e := range n.Entries {
		text += "\n" + e.Key + " {" + readYAML(e.Value) + "}"
	}
	return text
}

// readKeyfile undoes GLib's escapes. It leaves out the UUID, which is a hash of the ID.
func readKeyfile(text string) string {
	lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.HasPrefix(line, "uuid=") })
	return strings.NewReplacer(`\\`, `\`, `\s`, " ", `\;`, ";", `\n`, "\n", `\t`, "\t").Replace(strings.Join(lines, "\n"))
}
