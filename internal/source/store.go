package source

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"

	"netrender/diag"
	"netrender/internal/rootfs"
	"netrender/internal/yamlnode"
)

// A store holds a seed's files: it is a folder, a volume or a web server.
type store interface {
	// read wraps fs.ErrNotExist for a file that is not there.
	read(name string) ([]byte, error)
	// list returns the names in a folder, or none if it cannot.
	list(dir string) []string
	// locate returns a file's name for messages, or with "" the store's own.
	locate(name string) string
}

// readOptional returns nil, and no error, for a file that is not there.
func readOptional(s store, name string) (*Document, error) {
	data, err := s.read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return &Document{Name: s.locate(name), Data: data}, nil
}

// mapping parses a file of metadata, which may be empty.
func (d *Document) mapping() (*yamlnode.Node, error) {
	tree := d.node
	if tree == nil {
		var problems diag.List
		if tree, problems = yamlnode.Parse(d.Name, d.Data); tree == nil {
			return nil, &Error{Diagnostic: problems[0]}
		}
	}
	if !tree.IsNull() && !tree.Is(yamlnode.Mapping) {
		return nil, &Error{Diagnostic: diag.Errorf(tree.Pos, "metadata must be a mapping, not %s", tree.Kind)}
	}
	return tree, nil
}

var errTooLarge = errors.New("it is too large: a config may have 4 MiB, once decoded")

// readLimited reads as much as could decode to a config.
func readLimited(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, yamlnode.MaxEncodedSize+1))
	if len(data) > yamlnode.MaxEncodedSize {
		return data, errTooLarge
	}
	return data, err
}

// A folder is a store in a file system.
type folder struct {
	fsys fs.FS
	dir  string
	// name and separator come before a file's name in messages.
	name, separator string
}

func folderIn(root *rootfs.Root, dir string) folder { return folder{root, dir, root.Path(dir), "/"} }

func (f folder) read(name string) ([]byte, error) {
	// Opening a FIFO would wait for a writer.
	if info, err := fs.Stat(f.fsys, path.Join(f.dir, name)); err == nil && !info.Mode().IsRegular() {
		return nil, bad("cannot read %s: not a regular file", f.locate(name))
	}
	file, err := f.fsys.Open(path.Join(f.dir, name))
	if err != nil {
		return nil, readError(f.locate(name), err)
	}
	defer file.Close() //nolint:errcheck // only read
	data, err := readLimited(file)
	if err != nil {
		return nil, readError(f.locate(name), err)
	}
	return data, nil
}

func (f folder) list(dir string) []string {
	entries, _ := fs.ReadDir(f.fsys, path.Join(f.dir, dir))
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

func (f folder) locate(name string) string {
	if name == "" {
		return f.name
	}
	return strings.TrimSuffix(f.name, "/") + f.separator + name
}

// has reports whether any of the names is there.
func (f folder) has(names ...string) bool {
	for _, name := range names {
		if _, err := fs.Stat(f.fsys, path.Join(f.dir, name)); err == nil {
			return true
		}
	}
	return false
}

// layout says which datasource a folder was made for, or "".
func (f folder) layout() Kind {
	switch {
	case f.has(metaDataFile, networkConfigFile, userDataFile):
		return NoCloud
	case f.has(openStackDir, version1MetaData):
		return ConfigDrive
	}
	return ""
}
