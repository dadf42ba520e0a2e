package boot

import (
	"bytes"
	"slices"
	"strings"

	"netrender/internal/activate"
	"netrender/internal/install"
	"netrender/render"
)

// handOver tells of the new files those who have looked for them already in this
// boot: netplan's generator, and udev. The back ends have yet to start. It runs
// nothing for a root other than the machine's own.
func (r *run) handOver(backend render.Backend, changes *install.Plan) {
	isNetplan := backend == render.Netplan
	if !r.root.IsHost() || !changes.Changed() || (!isNetplan && !slices.ContainsFunc(changes.Changes, concernsUdev)) {
		return
	}
	done := r.log.step("generate")
	ctx, cancel := r.lastStretch()
	defer cancel()
	if isNetplan {
		r.log.warn(activate.GenerateNetplan(ctx, activate.Run))
	} else {
		r.log.warn(activate.ReloadUdev(ctx, activate.Run))
	}
	if r.root.Exists("/run/udev/control") {
		_, err := activate.Run(ctx, "udevadm", "trigger", "--action=add", "--subsystem-match=net")
		r.log.warn(err)
	}
	done("")
}

// concernsUdev reports whether a file acts only when udev meets a NIC. Rules that
// rename are not among these, since the NICs have their names by now.
func concernsUdev(c install.Change) bool {
	return c.Action != install.Unchanged && (strings.HasSuffix(c.Path, ".link") || bytes.Contains(c.After(), []byte("\nallow-hotplug ")))
}
