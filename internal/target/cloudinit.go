package target

import (
	"slices"

	"netrender/diag"
	"netrender/internal/cloudcfg"
	"netrender/internal/rootfs"
	"netrender/render"
)

// CloudInit is what a root shows of cloud-init.
type CloudInit struct {
	Installed bool
	// Off says what keeps all of cloud-init from running, if anything does.
	Off    string
	Config *cloudcfg.Config
}

// ExamineCloudInit looks for cloud-init's local stage, which is the one that
// writes network files.
func ExamineCloudInit(root *rootfs.Root) CloudInit {
	local := Unit(root, "cloud-init-local.service")
	c := CloudInit{Installed: root.FindProgram("cloud-init") != "" || local.File != "", Config: cloudcfg.Load(root)}
	c.Off = c.Config.Off
	if c.Off == "" && local.EnabledBy == "" && (local.File != "" || local.MaskedBy != "") {
		c.Off = local.Evidence()
	}
	return c
}

// Runs reports whether cloud-init starts at boot.
func (c CloudInit) Runs() bool { return c.Installed && c.Off == "" }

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
