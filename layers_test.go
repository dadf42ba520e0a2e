package netrender_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// lastPureLayer is that of the renderers.
const lastPureLayer = 6

// layers holds the table in docs/architecture.md, by folder.
type layers map[string]int

func readLayers(t *testing.T) layers {
	page, err := os.ReadFile("docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	table := layers{}
	for _, row := range regexp.MustCompile("(?m)^\\| (\\d+) \\| (`.*?`) \\|").FindAllStringSubmatch(string(page), -1) {
		for name := range strings.SplitSeq(strings.ReplaceAll(row[2], "`", ""), ", ") {
			table[folderOf(path.Join("netrender", strings.TrimPrefix(name, "netrender")))], _ = strconv.Atoi(row[1])
		}
	}
	return table
}

func folderOf(importPath string) string {
	return path.Join(".", strings.TrimPrefix(importPath, "netrender"))
}

// family returns the listed package that dir is, or is under. It is "" if there is none.
func (l layers) family(dir string) string {
	for l[dir] == 0 {
		if dir = path.Dir(dir); dir == "." {
			return ""
		}
	}
	return dir
}

// forTests reports whether a package serves only tests, and so is in no layer.
func forTests(dir string) bool {
	name := path.Base(dir)
	return strings.HasSuffix(name, "test") || name == "testenv" || name == "settings" || name == "property"
}

func (l layers) checkImport(t *testing.T, file, imported string) {
	own := l.family(path.Dir(file))
	switch dir := folderOf(imported); {
	case imported == "os/exec" || imported == "net/http" || strings.Contains(imported, "netlink"):
		if l[own] <= lastPureLayer {
			t.Errorf("%s must stay pure, and imports %s", file, imported)
		}
	case imported != "netrender" && !strings.HasPrefix(imported, "netrender/"):
	case forTests(dir):
		t.Errorf("%s imports %s, which is for tests", file, imported)
	case l.family(dir) != own && l[l.family(dir)] >= l[own]:
		t.Errorf("%s is in layer %d, and imports %s from layer %d", file, l[own], imported, l[l.family(dir)])
	}
}

func TestLayers(t *testing.T) {
	table := readLayers(t)
	err := fs.WalkDir(os.DirFS("."), ".", func(file string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go") || forTests(path.Dir(file)) {
			return err
		}
		if table.family(path.Dir(file)) == "" {
			t.Errorf("%s is in no layer: add its package to docs/architecture.md", file)
			return nil
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range parsed.Imports {
			table.checkImport(t, file, strings.Trim(spec.Path.Value, `"`))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
