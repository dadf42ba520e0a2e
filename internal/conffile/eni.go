package conffile

import (
	"path"
	"slices"
	"strings"

	"netrender/internal/rootfs"
)

// Interfaces is ifupdown's main file, from which it finds any others.
const Interfaces = "/etc/network/interfaces"

// ENI reads a file in the syntax of interfaces(5). An entry's Key is the first
// word of its line, and its Section the name of the last "iface" line.
func ENI(file string, data []byte) Entries {
	var entries Entries
	section := ""
	for number, line := range Lines(data) {
		words := strings.Fields(line)
		if words[0] == "iface" && len(words) > 1 {
			section = words[1]
		}
		entries = append(entries, Entry{file, number, section, words[0], strings.Join(words[1:], " ")})
	}
	return entries
}

// ENIFiles follows the "source" and "source-directory" lines from Interfaces.
// It returns the files that ifupdown reads now, and a test of whether it would
// read a file that may not exist yet.
func ENIFiles(root *rootfs.Root) (files []string, reads func(file string) bool) {
	var sources []eniSource
	if root.IsFile(Interfaces) {
		files = []string{Interfaces}
	}
	// Through symlinks, a file that sources its own folder has endless names.
	seen := map[string]bool{}
	for i := 0; i < len(files); i++ {
		resolved, err := root.Resolve(files[i])
		if err != nil || seen[resolved] {
			continue
		}
		seen[resolved] = true
		data, _ := root.ReadFile(files[i])
		for _, source := range eniSources(files[i], data) {
			sources = append(sources, source)
			for _, file := range root.Match(source.pattern) {
				if source.takes(file) && root.IsFile(file) && !slices.Contains(files, file) {
					files = append(files, file)
				}
			}
		}
	}
	return files, func(file string) bool {
		return file == Interfaces || slices.ContainsFunc(sources, func(s eniSource) bool { return s.takes(file) })
	}
}

type eniSource struct {
	pattern string
	// plainNames is set by source-directory, which like run-parts takes only
	// names of letters, digits, "_" and "-". It skips "50-cloud-init.cfg".
	plainNames bool
}

func eniSources(file string, data []byte) []eniSource {
	var sources []eniSource
	for _, e := range ENI(file, data) {
		if e.Key != "source" && e.Key != "source-directory" && e.Key != "source-dir" {
			continue
		}
		for pattern := range strings.FieldsSeq(e.Value) {
			if pattern = strings.Trim(pattern, `"'`); !path.IsAbs(pattern) {
				pattern = path.Join(path.Dir(file), pattern)
			}
			if e.Key == "source" {
				sources = append(sources, eniSource{pattern: path.Clean(pattern)})
			} else {
				sources = append(sources, eniSource{pattern: path.Join(pattern, "*"), plainNames: true})
			}
		}
	}
	return sources
}

func (s eniSource) takes(file string) bool {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	ok, _ := path.Match(s.pattern, file)
	return ok && (!s.plainNames || strings.Trim(path.Base(file), plain) == "")
}

// WithoutInterfaces returns a file in the syntax of interfaces(5), less the
// stanzas of the named links and their mention in "auto" and "allow-" lines.
func WithoutInterfaces(data []byte, links map[string]bool) []byte {
	var kept []byte
	dropping, continued := false, false
	for line := range strings.Lines(string(data)) {
		words := strings.Fields(line)
		switch {
		case continued || len(words) == 0:
		case words[0] == "iface" || words[0] == "mapping":
			dropping = len(words) > 1 && links[words[1]]
		case words[0] == "auto" || strings.HasPrefix(words[0], "allow-"):
			dropping = false
			rest := slices.DeleteFunc(slices.Clone(words[1:]), func(name string) bool { return links[name] })
			if len(rest) == 0 {
				continue
			} else if len(rest) < len(words)-1 {
				line = words[0] + " " + strings.Join(rest, " ") + "\n"
			}
		case strings.HasPrefix(words[0], "source"), strings.HasPrefix(words[0], "no-"), words[0] == "rename":
			dropping = false
		}
		continued = strings.HasSuffix(line, "\\\n")
		if !dropping {
			kept = append(kept, line...)
		}
	}
	return kept
}
