package cloudcfg

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"netrender/diag"
	"netrender/internal/rootfs"
	"netrender/internal/yamlnode"
)

const (
	mainFile    = "/etc/cloud/cloud.cfg"
	runtimeFile = "/run/cloud-init/cloud.cfg"
)

// A layer is one file. Its tree is nil if it is absent or of no use.
type layer struct {
	Text
	tree *yamlnode.Node
	own  bool
}

// readLayers returns the layers, weakest first.
func (c *Config) readLayers(root *rootfs.Root) []layer {
	layers := []layer{c.readFile(root, mainFile)}
	dir := mainFile + ".d"
	if moved := layers[0].tree.Get("conf_d"); moved != nil {
		dir = strings.TrimSpace(moved.String())
	}
	if dir != "" {
		entries, err := root.ReadDir(dir)
		c.noteUnreadable(root.Path(dir), err)
		for _, entry := range entries {
			switch name := path.Join("/", dir, entry.Name()); path.Ext(name) {
			case ".cfg":
				if root.IsFile(name) {
					layers = append(layers, c.readFile(root, name))
				}
			case ".yaml", ".yml", ".conf":
				c.noteMisnamed(root, name)
			}
		}
	}
	kernel := Text{CmdlineName, []byte(c.Cmdline.cloudConfig())}
	return append(layers, c.readFile(root, runtimeFile), layer{Text: kernel, tree: c.parse(kernel.Name, kernel.Data)})
}

func (c *Config) readFile(root *rootfs.Root, name string) layer {
	data, err := root.ReadFile(name)
	if err != nil {
		c.noteUnreadable(root.Path(name), err)
		return layer{}
	}
	if name != OwnDropIn {
		c.Files = append(c.Files, root.Path(name))
	}
	return layer{Text{root.Path(name), data}, c.parse(root.Path(name), data), name == OwnDropIn}
}

// noteMisnamed warns of a drop-in that is about the network, and is not read.
func (c *Config) noteMisnamed(root *rootfs.Root, name string) {
	data, _ := root.ReadFile(name)
	tree, _ := yamlnode.Parse(root.Path(name), data)
	if tree.Get("network") != nil {
		e, _ := tree.Entry("network")
		c.Diagnostics.Add(diag.Warnf(e.Pos, "this file is ignored: cloud-init reads only the drop-ins whose names end in .cfg").
			Advise("rename it to %s.cfg", strings.TrimSuffix(path.Base(name), path.Ext(name))))
	}
}

func (c *Config) noteUnreadable(name string, err error) {
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return
	}
	d := diag.Warnf(diag.Pos{}, "cannot read %s, so its settings are left out: %v", name, rootfs.Cause(err))
	if errors.Is(err, fs.ErrPermission) {
		d = d.Advise("run as root to include it")
	}
	c.Unreadable = append(c.Unreadable, name)
	c.Diagnostics.Add(d)
}

func (c *Config) parse(name string, text []byte) *yamlnode.Node {
	if len(text) == 0 {
		return nil
	}
	var tree *yamlnode.Node
	var problems diag.List
	if isTemplate(text) {
		file := diag.NewFile(name, text)
		tree, problems = yamlnode.ParseText(file, c.withoutTemplatedKeys(file, string(text)))
	} else {
		tree, problems = yamlnode.Parse(name, text)
	}
	for _, d := range problems {
		d.Severity, d.Message = diag.Warning, "this file is ignored: "+d.Message
		c.Diagnostics.Add(d)
	}
	if tree.IsNull() {
		return nil
	}
	if !tree.Is(yamlnode.Mapping) {
		c.Diagnostics.Add(diag.Warnf(tree.Pos, "this file is ignored: it holds %s, not a mapping", tree.Kind))
		return nil
	}
	for _, key := range []string{"merge_how", "merge_type"} {
		if e, ok := tree.Entry(key); ok && slices.ContainsFunc(tree.Entries, func(e yamlnode.Entry) bool { return isRead(e.Key) }) {
			c.Diagnostics.Add(diag.Warnf(e.Pos, "%s is not applied, so cloud-init may merge this file differently", key).
				Advise("keep the network and datasource settings in a file without %s", key))
		}
	}
	return tree
}

// merge returns strong with what only weak has. Mappings merge at every level;
// any other value of strong, even a null, stands.
func merge(strong, weak *yamlnode.Node) *yamlnode.Node {
	if strong == nil {
		return weak
	}
	if !strong.Is(yamlnode.Mapping) || !weak.Is(yamlnode.Mapping) {
		return strong
	}
	merged := *strong
	merged.Entries = slices.Clone(strong.Entries)
	index := make(map[string]int, len(merged.Entries))
	for i, e := range merged.Entries {
		index[e.Key] = i
	}
	for _, e := range weak.Entries {
		if i, ok := index[e.Key]; ok {
			merged.Entries[i].Value = merge(merged.Entries[i].Value, e.Value)
		} else {
			merged.Entries = append(merged.Entries, e)
		}
	}
	return &merged
}
