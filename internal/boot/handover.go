package boot

import (
	"bytes"
	"slices"
	"strings"

	"netrender/internal/activate"
	"netrender/internal/install"
	"netrender/render"
)

// handOver tells of the new files those who have already looked for them in this
// boot: netplan's generator, and udev. The back ends have yet to start. It runs
// nothing for a root other than the machine's own.
func (r *run) handOver(backend render.Backend, changes *install.Plan) {
	if !r.root.IsHost() || !changes.Changed() {
		return
	}
	ctx, cancel := r.lastStretch()
	defer cancel()
	replug := slices.ContainsFunc(changes.Changes, func(c install.Change) bool { return needsUdev(c.Path, c.After()) })
	if backend == render.Netplan {
		done := r.log.step("generate")
		r.log.warn(activate.GenerateNetplanEarly(ctx, activate.Run))
		done("")
		replug = slices.ContainsFunc(r.root.Match("/run/systemd/network/*-netplan-*.link"), func(name string) bool {
			data, _ := r.root.ReadFile(name)
			return needsUdev(name, data)
		})
	}
	if replug {
		done := r.log.step("udev")
		r.log.warn(activate.ReplugNICs(ctx, activate.Run))
		done("")
	}
}

// needsUdev reports whether a file has a setting that acts only when udev meets a
// NIC. A name is not one, since the NICs have theirs by now, and neither is
// netplan's WakeOnLan=off, which it writes unasked.
func needsUdev(path string, data []byte) bool {
	if !strings.HasSuffix(path, ".link") {
		return bytes.Contains(data, []byte("\nallow-hotplug "))
	}
	_, settings, _ := strings.Cut(string(data), "[Link]")
	return slices.ContainsFunc(strings.Fields(settings), func(line string) bool {
		return !strings.HasPrefix(line, "Name=") && !strings.HasPrefix(line, "NamePolicy=") && line != "WakeOnLan=off"
	})
}
