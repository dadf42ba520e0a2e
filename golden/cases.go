package golden

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"netrender/internal/plan"
)

const (
	recordSuffix = ".golden"
	// ignoreFile lists, one pattern to a line, the files that are not cases.
	ignoreFile = ".goldenignore"
)

// A testCase is a config, its record, or both.
type testCase struct {
	name                string
	hasInput, hasRecord bool
	record              record
	recordErr           error
}

// mustBeRefused reports whether the case's path marks it as bad on purpose.
func (c *testCase) mustBeRefused() bool {
	return slices.Contains(strings.FieldsFunc(c.name, func(r rune) bool { return r == '/' || r == '.' }), "refused")
}

// findCases takes every file for a case unless its name says that it is
// something else. Going by content would skip a config that is badly broken.
func findCases(dir string) ([]*testCase, error) {
	if _, err := os.ReadDir(dir); err != nil {
		return nil, err
	}
	ignored, err := ignorePatterns(dir)
	if err != nil {
		return nil, err
	}
	cases := map[string]*testCase{}
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		input, isRecord := strings.CutSuffix(name, recordSuffix)
		skip := strings.HasPrefix(entry.Name(), ".") || matchesAny(ignored, input)
		if entry.IsDir() && skip {
			return fs.SkipDir
		}
		if entry.IsDir() || skip || isOther(path.Base(input)) {
			return nil
		}
		if cases[input] == nil {
			cases[input] = &testCase{name: input}
		}
		c := cases[input]
		c.hasRecord, c.hasInput = c.hasRecord || isRecord, c.hasInput || !isRecord
		return nil
	})
	return slices.SortedFunc(maps.Values(cases), func(a, b *testCase) int { return plan.CompareNames(a.name, b.name) }), err
}

// isOther knows the files that people keep beside their configs: docs, scripts,
// reports, editors' backups, and the rest of a NoCloud seed or a config drive.
func isOther(base string) bool {
	return matchesAny([]string{
		"README*", "LICENSE*", "COPYING*", "Makefile", "CODEOWNERS", "go.mod", "go.sum",
		"*.md", "*.rst", "*.go", "*.py", "*.sh", "*.tf", "*.xml", "*~", "*.bak", "*.orig",
		"meta-data", "user-data", "vendor-data", "meta_data.json", "user_data", "vendor_data.json", "vendor_data2.json",
	}, base)
}

func ignorePatterns(dir string) ([]string, error) {
	text, err := readFile(filepath.Join(dir, ignoreFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var patterns []string
	for line := range strings.Lines(string(text)) {
		if line = strings.Trim(strings.TrimSpace(line), "/"); line != "" && line[0] != '#' {
			patterns = append(patterns, line)
		}
	}
	return patterns, err
}

// matchesAny tries each pattern on the whole path and on its last element. A
// malformed pattern matches nothing, so its files stay cases.
func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		whole, _ := path.Match(pattern, name)
		last, _ := path.Match(pattern, path.Base(name))
		return whole || last
	})
}

func sortDistros(distros []string) []string {
	slices.SortFunc(distros, plan.CompareNames)
	return slices.Compact(distros)
}
