package guest

import (
	"context"
	_ "embed" // for backend.sh
	"fmt"
	"strings"
	"time"

	"netrender/render"
)

// A Backend is a way to set the guest up, so that one daemon configures its
// network and the others are absent.
type Backend string

// The back ends. The first five have the names of their renderers.
const (
	// Sysconfig is NetworkManager with the ifcfg-rh plugin, in a guest whose
	// os-release says RHEL 9.
	Sysconfig = Backend(render.Sysconfig)
	// NetworkManager reads keyfiles, and writes resolv.conf itself.
	NetworkManager = Backend(render.NetworkManager)
	// Netplan drives networkd, with systemd-resolved.
	Netplan = Backend(render.Netplan)
	// Networkd has systemd-resolved.
	Networkd = Backend(render.Networkd)
	// ENI is Debian's ifupdown, with ISC dhclient and resolvconf.
	ENI = Backend(render.ENI)
	// Alpine is ifupdown-ng with dhcpcd and no resolvconf, as Alpine has them,
	// though on Debian's kernel, udev and shell.
	Alpine Backend = "eni-alpine"
)

// Backends returns the five back ends of the conformance suite.
func Backends() []Backend { return []Backend{Sysconfig, NetworkManager, Netplan, Networkd, ENI} }

// Renderer returns the renderer whose files b reads.
func (b Backend) Renderer() render.Backend {
	if b == Alpine {
		return render.ENI
	}
	return render.Backend(b)
}

// Distro returns the profile of a distro that is set up as the guest is for b.
func (b Backend) Distro() string {
	return map[Backend]string{
		Sysconfig: "rhel:9", NetworkManager: "rhel:10", Netplan: "debian:13", Networkd: "photon:5", ENI: "debian:11", Alpine: "alpine",
	}[b]
}

// ParseBackend returns the back end that has this name.
func ParseBackend(name string) (Backend, error) {
	if b := Backend(name); b.Distro() != "" {
		return b, nil
	}
	return "", fmt.Errorf("the lab has no back end %q: use sysconfig, network-manager, netplan, networkd, eni or eni-alpine", name)
}

//go:embed backend.sh
var backendScript string

// script returns a script that does one of the verbs of backend.sh.
func (b Backend) script(verb string) string {
	return fmt.Sprintf("backend=%s\n%s\nbackend_%s\n", Quote(string(b)), backendScript, verb)
}

// Enable makes b the back end that starts at boot, and removes the programs of
// the others, so that a probe finds b. It does not start b, and works once.
func (g *Guest) Enable(ctx context.Context, b Backend) error {
	if g.backend != "" {
		return fmt.Errorf("the guest already has the back end %s", g.backend)
	}
	if _, err := g.Output(ctx, b.script("enable")); err != nil {
		return fmt.Errorf("enabling %s: %w", b, err)
	}
	g.backend = b
	return nil
}

// StartBackend starts the enabled back end as a boot would. It does not wait
// for the network, and a daemon that rejects its files is no error.
func (g *Guest) StartBackend(ctx context.Context) error {
	if _, err := g.Output(ctx, g.backend.script("start")); err != nil {
		return fmt.Errorf("starting %s: %w", g.backend, err)
	}
	return nil
}

// A Sample is a look at a guest in which a back end is at work.
type Sample struct {
	// Done says that, before the script ran, the back end had started and was
	// configuring no link. A boot's wait for the network would be over.
	Done bool
	// Idle is how long the guest has had nothing to do, since it booted.
	Idle time.Duration
	Result
}

// Sample waits for a lull in the guest's work, and then runs a script. Looking
// any sooner would only take the emulated CPU from the back end.
func (g *Guest) Sample(ctx context.Context, script string) (Sample, error) {
	result, err := g.Run(ctx, g.backend.script("sample")+script)
	if err != nil {
		return Sample{}, err
	}
	sample := Sample{Result: result}
	head, rest, _ := strings.Cut(result.Stdout, "\n")
	var hundredths time.Duration
	if _, err := fmt.Sscan(head, &sample.Done, &hundredths); err != nil {
		return Sample{}, fmt.Errorf("sampling the guest: %w: %s", err, result.Stdout+result.Stderr)
	}
	sample.Idle, sample.Stdout = hundredths*10*time.Millisecond, rest
	return sample, nil
}

// BackendLog returns the journal of the back end, its helpers and udev.
func (g *Guest) BackendLog(ctx context.Context) (string, error) {
	return g.Output(ctx, g.backend.script("log"))
}

// AwaitBackend waits until the back end's unit has started or failed. For
// ifupdown, that is when ifup has returned.
func (g *Guest) AwaitBackend(ctx context.Context) error {
	_, err := g.Output(ctx, `while [ -n "$(systemctl list-jobs --no-legend)" ]; do sleep 0.5; done`)
	return err
}

// StartLink does what an administrator would to start a link that is set to
// start by hand. A back end that refuses is no error.
func (g *Guest) StartLink(ctx context.Context, name string) error {
	_, err := g.Run(ctx, "link="+Quote(name)+"\n"+g.backend.script("start_link"))
	return err
}

// RemoveResolvconf leaves ifupdown with a plain /etc/resolv.conf.
func (g *Guest) RemoveResolvconf(ctx context.Context) error {
	_, err := g.Output(ctx, g.backend.script("remove_resolvconf"))
	return err
}
