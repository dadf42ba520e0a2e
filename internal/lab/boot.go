package lab

import (
	"context"
	"fmt"
	"path"
	"strings"

	"netrender"
	"netrender/diag"
	"netrender/internal/lab/guest"
	"netrender/internal/lab/upstream"
	"netrender/model"
	"netrender/render"
)

// A trial is all that one guest is started with.
type trial struct {
	backend  guest.Backend
	nics     []guest.NIC
	upstream []upstream.Segment
	// input is for netrender in the guest. Its path is the name alone.
	input        guest.File
	files        []render.File
	noResolvconf bool
	// renames are done by hand once udev has finished, for a renderer whose
	// files rely on an agent to do that.
	renames []model.NIC
	// known is what netrender is told with --mac.
	known []model.NIC
}

// inputDir is where the guest has the input.
const inputDir = "/root"

// render makes the trial's files from a config, and returns the diagnostics.
func (t *trial) render(cfg *model.Config) (diag.List, error) {
	target, err := netrender.Probe(netrender.ProbeOptions{Distro: t.backend.Distro(), Backend: t.backend.Renderer(), NICs: t.known})
	if err != nil {
		return nil, err
	}
	target.Options.NoResolvconf = target.Options.NoResolvconf || t.noResolvconf
	// Only a daemon that keeps resolv.conf for itself has a symlink there.
	if t.backend == guest.ENI {
		target.Options.ForeignResolvConf = !t.noResolvconf
	}
	result := netrender.Render(cfg, target.Backend, target.Options)
	t.files = result.Files
	return result.Diagnostics, nil
}

// boot takes a guest through what a boot would do with the trial's files.
func (t *trial) boot(ctx context.Context, g *guest.Guest) error {
	if t.noResolvconf {
		if err := g.RemoveResolvconf(ctx); err != nil {
			return err
		}
	}
	files := []guest.File{{Path: path.Join(inputDir, t.input.Path), Data: t.input.Data}}
	for _, file := range t.files {
		files = append(files, guest.File{Path: file.Path, Mode: file.Mode, Data: file.Data})
	}
	if err := g.Put(ctx, files...); err != nil {
		return err
	}
	script, err := upstream.Script(t.upstream...)
	if err != nil {
		return err
	}
	if err := g.SetUpstream(ctx, script); err != nil {
		return err
	}
	if err := g.Plug(ctx, t.nics...); err != nil {
		return err
	}
	if len(t.renames) > 0 {
		if _, err := g.Output(ctx, renameScript(t.renames)); err != nil {
			return fmt.Errorf("renaming NICs: %w", err)
		}
	}
	return g.StartBackend(ctx)
}

// renameScript renames each NIC that needs it, by way of a spare name, so that
// two can swap.
func renameScript(nics []model.NIC) string {
	var away, back strings.Builder
	for i, nic := range nics {
		fmt.Fprintf(&away, `for nic in /sys/bus/virtio/devices/*/net/*; do
	read -r mac <"$nic/address"
	if [ "$mac" = %s ] && [ "${nic##*/}" != %s ]; then ip link set dev "${nic##*/}" down name spare%d; fi
done
`, nic.MAC, guest.Quote(nic.Name), i)
		fmt.Fprintf(&back, "[ ! -e /sys/class/net/spare%d ] || ip link set dev spare%[1]d name %s\n", i, guest.Quote(nic.Name))
	}
	return away.String() + back.String() + "udevadm settle"
}

// netrender returns a script that runs one of netrender's commands on the input.
func (t *trial) netrender(command string) string {
	return fmt.Sprintf("cd %s && exec netrender %s -- %s", inputDir, command, guest.Quote(t.input.Path))
}
