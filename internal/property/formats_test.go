package property

import (
	"cmp"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"path"
	"strconv"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"netrender"
	"netrender/diag"
	"netrender/internal/plan"
	"netrender/internal/testenv"
	"netrender/internal/yamlnode"
	"netrender/model"
	"netrender/render"
)

func TestMain(m *testing.M) {
	testenv.SeedProperties()
	m.Run()
}

func parse(t *rapid.T, text string) *model.Config {
	cfg, problems := netrender.Parse("input", []byte(text), netrender.ParseOptions{})
	if err := problems.Err(); err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return cfg
}

// renderAll returns the result for every back end and dialect.
func renderAll(cfg *model.Config) []render.Result {
	results := []render.Result{
		netrender.Render(cfg, render.Sysconfig, render.Options{Dialect: render.SUSE}),
		netrender.Render(cfg, render.Sysconfig, render.Options{NetworkScripts: true}),
		netrender.Render(cfg, render.ENI, render.Options{Dialect: render.Alpine, NoResolvconf: true}),
	}
	for _, backend := range render.Backends() {
		results = append(results, netrender.Render(cfg, backend, render.Options{}))
	}
	return results
}

func sameFiles(t *rapid.T, a, b string) {
	texts := func(input string) string {
		var text strings.Builder
		for _, result := range renderAll(parse(t, input)) {
			if err := result.Diagnostics.Err(); err != nil {
				t.Fatal(err)
			}
			for _, f := range result.Files {
				fmt.Fprintf(&text, "-- %s %s\n%s", f.Path, f.Mode, f.Data)
			}
		}
		return text.String()
	}
	if diff := gocmp.Diff(texts(a), texts(b)); diff != "" {
		t.Fatalf("these give different files:\n%s\n%s\n%s", a, b, diff)
	}
}

func TestEveryFormatRendersTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := drawNetwork(t)
		sameFiles(t, n.v1(), n.v2())
		sameFiles(t, n.v1(), n.networkData())
	})
}

// shuffled writes a tree as JSON, with the keys of each mapping in a new order.
func shuffled(t *rapid.T, n *yamlnode.Node) string {
	switch n.Kind {
	case yamlnode.Mapping:
		return "{" + join(rapid.Permutation(n.Entries).Draw(t, "keys"), func(e yamlnode.Entry) string {
			return strconv.Quote(e.Key) + ": " + shuffled(t, e.Value)
		}) + "}"
	case yamlnode.List:
		return "[" + join(n.Items, func(item *yamlnode.Node) string { return shuffled(t, item) }) + "]"
	case yamlnode.Null:
		return "null"
	}
	return strconv.Quote(n.Text)
}

func TestKeyOrderDoesNotMatter(t *testing.T) {
	var written []string
	cases := os.DirFS("../../golden/testdata/cases")
	err := fs.WalkDir(cases, ".", func(name string, _ fs.DirEntry, err error) error {
		if ext := path.Ext(name); err != nil || strings.Contains(name, "refused") || (ext != ".yaml" && ext != ".json") {
			return err
		}
		text, err := fs.ReadFile(cases, name)
		written = append(written, string(text))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		n := drawNetwork(t)
		text := rapid.SampledFrom(append([]string{n.v1(), n.v2(), n.networkData()}, written...)).Draw(t, "input")
		tree, _ := yamlnode.Parse("input", []byte(text))
		sameFiles(t, text, shuffled(t, tree))
	})
}

func TestNetplanOutputParsesBackToTheSameModel(t *testing.T) {
	same := gocmp.Options{
		cmpopts.IgnoreTypes(diag.Pos{}),
		cmpopts.EquateEmpty(),
		cmpopts.EquateComparable(netip.Addr{}, netip.Prefix{}, model.MAC{}),
		cmpopts.SortSlices(func(a, b *model.Link) int { return cmp.Compare(a.ID, b.ID) }),
	}
	rapid.Check(t, func(t *rapid.T) {
		cfg := parse(t, drawNetwork(t).v1())
		back := parse(t, string(netrender.Render(cfg, render.Netplan, render.Options{}).Files[0].Data))
		// The one thing that the renderer adds: boot must not wait for an idle NIC,
		// which networkd would never finish configuring.
		for _, l := range plan.New(cfg, nil).Links {
			if l.Kind.Physical() && l.StallsNetworkd() {
				l.Optional = model.Some(true)
			}
		}
		if diff := gocmp.Diff(cfg, back, same); diff != "" {
			t.Fatalf("(-input +read back):\n%s", diff)
		}
	})
}
