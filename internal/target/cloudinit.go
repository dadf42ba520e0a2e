package target

import (
	"slices"

	"netrender/diag"
	"netrender/internal/cloudcfg"
	"netrender/internal/rootfs"
	"netrender/render"
)

func isBSD(name string) bool {
	return slices.Contains([]string{"dragonfly", "freebsd", "netbsd", "openbsd"}, name)
}

// cloudInitPriority returns the root's own list of renderers, and its file.
func (t *Target) cloudInitPriority(root *rootfs.Root) ([]render.Backend, string) {
	setting := cloudcfg.Load(root).Renderers
	var listed []render.Backend
	for _, name := range setting.Value {
		if backend, err := ParseBackend(name); err == nil {
			listed = append(listed, backend)
		} else if !isBSD(name) {
			t.Diagnostics.Add(diag.Warnf(setting.Pos, "unknown renderer %q, which is skipped", name).
				Advise("use %s", JoinBackends(render.Backends())))
		}
	}
	return listed, setting.File()
}
