package netrender

import (
	"netrender/diag"
	"netrender/internal/target"
	"netrender/model"
	"netrender/render"
	"netrender/render/eni"
	"netrender/render/netplan"
	"netrender/render/networkd"
	"netrender/render/nmkeyfile"
	"netrender/render/sysconfig"
)

// Render returns the files that make a back end carry out cfg. It reads and
// writes nothing. Each setting is either in the files or named in a warning;
// if the diagnostics hold an error, there are no files.
//
// [Probe] gives the backend and opts that suit a distro or a root.
func Render(cfg *model.Config, backend render.Backend, opts render.Options) render.Result {
	renderers := map[render.Backend]render.Renderer{
		render.Sysconfig:      sysconfig.Render,
		render.NetworkManager: nmkeyfile.Render,
		render.Netplan:        netplan.Render,
		render.Networkd:       networkd.Render,
		render.ENI:            eni.Render,
	}
	if renderer := renderers[backend]; renderer != nil {
		return renderer(cfg, opts)
	}
	return render.Result{Diagnostics: diag.List{
		diag.Errorf(diag.Pos{}, "unknown back end %q", backend).Advise("use one of %s", target.JoinBackends(render.Backends())),
	}}
}
