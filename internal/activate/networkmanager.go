package activate

import (
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"
	"time"

	"netrender/internal/kernel"
)

// networkManager drives NetworkManager, with keyfiles or with ifcfg files.
type networkManager struct{ run Runner }

// notRunning reports whether nmcli found no daemon, which nmcli(1) gives status 8.
func notRunning(err error) bool {
	exit, exited := errors.AsType[*exec.ExitError](err)
	return exited && exit.ExitCode() == 8
}

// Down disconnects the devices rather than their profiles, which keeps
// NetworkManager from starting some other profile on them meanwhile.
func (nm networkManager) Down(ctx context.Context, links []Link) ([]Link, error) {
	out, err := nm.run(ctx, "nmcli", "--terse", "--escape", "no", "--fields", "UUID,DEVICE", "connection", "show", "--active")
	if notRunning(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	active := map[string]string{}
	for line := range strings.Lines(out) {
		uuid, device, _ := strings.Cut(strings.TrimSpace(line), ":")
		active[device] = uuid
	}
	var was []Link
	var devices []string
	for _, l := range links {
		if uuid := active[l.Name]; uuid != "" {
			l.File, l.Handles = "", []string{uuid}
			was = append(was, l)
			if l.Name != loopback {
				devices = append(devices, l.Name)
			}
		}
	}
	if len(devices) == 0 {
		return was, nil
	}
	// A port is gone once its master is, and nmcli then counts it as a failure.
	slices.Reverse(devices)
	if _, err = nm.run(ctx, append([]string{"nmcli", "device", "disconnect"}, devices...)...); ctx.Err() == nil {
		err = nil
	}
	return was, err
}

func (nm networkManager) Load(ctx context.Context, links []Link) error {
	_, err := nm.run(ctx, "nmcli", "connection", "reload")
	if err == nil && slices.ContainsFunc(links, func(l Link) bool { return l.Parent != "" }) {
		// A VLAN's profile that is read before its parent's gets no device until it is read again.
		_, err = nm.run(ctx, "nmcli", "connection", "reload")
	}
	if notRunning(err) && HasSystemd() {
		_, err = nm.run(ctx, "systemctl", "start", "NetworkManager.service")
		return err
	} else if err != nil {
		return err
	}
	// The drop-ins, which say whether NetworkManager writes resolv.conf.
	if _, err = nm.run(ctx, "nmcli", "general", "reload"); err != nil && HasSystemd() {
		// nmcli has had that command since 1.22.
		_, err = nm.run(ctx, "systemctl", "reload", "NetworkManager.service")
	}
	return err
}

func (nm networkManager) Up(ctx context.Context, links []Link) error {
	if err := awaitCarrier(ctx, links); err != nil {
		return err
	}
	var failure error
	for _, l := range mastersFirst(links) {
		err := nm.up(ctx, l)
		if err != nil && l.NIC && (l.Optional || l.Master != "") {
			// It has no cable, probably. Undo the disconnection, so that it starts when it has.
			_, err = nm.run(ctx, "nmcli", "device", "set", l.Name, "autoconnect", "yes")
		}
		if !l.Optional {
			failure = errors.Join(failure, err)
		}
	}
	return failure
}

func (nm networkManager) up(ctx context.Context, l Link) error {
	// With no wait, since a master is not up until its ports are.
	command := []string{"nmcli", "--wait", "0", "connection", "up"}
	switch {
	case l.File != "":
		command = append(command, "filename", l.File)
	case len(l.Handles) > 0:
		command = append(command, "uuid", l.Handles[0])
	default:
		return nil
	}
	if l.NIC {
		command = append(command, "ifname", l.Name)
	}
	// The daemon may be a moment behind the kernel on a name or a carrier.
	for tries := 3; ; tries-- {
		_, err := nm.run(ctx, command...)
		if err == nil || tries == 1 || !pause(ctx, time.Second) {
			return err
		}
	}
}

// mastersFirst puts each link after its master and its parent. Activating a
// master afresh drops its ports, so it must not come after them.
func mastersFirst(links []Link) []Link {
	waiting := make(map[string]Link, len(links))
	for _, l := range links {
		waiting[l.Name] = l
	}
	ordered := make([]Link, 0, len(links))
	var place func(name string)
	place = func(name string) {
		if l, waits := waiting[name]; waits {
			delete(waiting, name)
			place(l.Master)
			place(l.Parent)
			ordered = append(ordered, l)
		}
	}
	for _, l := range links {
		place(l.Name)
	}
	return ordered
}

// carrierLimit is how long a NIC may take to negotiate its link.
const carrierLimit = 10 * time.Second

// awaitCarrier sets the NICs up and gives them time to find their carrier,
// without which NetworkManager refuses to activate a profile.
func awaitCarrier(ctx context.Context, links []Link) error {
	ctx, cancel := context.WithTimeout(ctx, carrierLimit)
	defer cancel()
	for {
		state, err := kernel.ReadLinks()
		if err != nil {
			return err
		}
		ready := true
		for _, l := range links {
			nic := state.Named(l.Name)
			if !l.NIC || nic == nil || nic.Carrier {
				continue
			}
			if ready = false; !nic.Up {
				_ = nic.SetUp(true) // activating it fails next, and says why
			}
		}
		if ready || !pause(ctx, 100*time.Millisecond) {
			return nil
		}
	}
}

// pause reports whether it lasted, rather than ctx ending.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
