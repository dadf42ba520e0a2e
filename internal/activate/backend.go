package activate

import (
	"context"
	"errors"
	"fmt"
	"os"

	"netrender/render"
)

// A Link is a link as a back end is told of it.
type Link struct {
	Name string
	// NIC is false for a link that the back end has to make.
	NIC  bool
	Bond bool
	// Master and Parent are the names of the links that it is built with, if any.
	Master, Parent string
	// Optional says that the input does not depend on the link's coming up.
	Optional bool
	// File is the link's file, for the back ends that have one for each link.
	File string
	// Handles are the back end's own names for what to bring up: a profile's
	// UUID, or ifupdown's interface and its aliases.
	Handles []string
}

// A Backend runs the commands of one network back end. Links are always given
// lowest first: ports before their master, a parent before its VLANs.
type Backend interface {
	// Down takes links down as the present files have them. It returns those
	// that the back end had up, in the form that Up needs to restore them, and
	// does so even with an error.
	Down(ctx context.Context, links []Link) ([]Link, error)
	// Load has the back end read its files again, ahead of bringing up these links.
	Load(ctx context.Context, links []Link) error
	// Up starts to bring links up. It need not wait for them.
	Up(ctx context.Context, links []Link) error
}

// Options say which variety of a back end the machine has.
type Options struct {
	Dialect        render.Dialect
	NetworkScripts bool
	// NetplanOnly says that the files hold something that only netplan knows,
	// and that may need more than networkd: Wi-Fi, Open vSwitch, SR-IOV.
	NetplanOnly bool
}

// For returns what drives a back end on this machine.
func For(backend render.Backend, opts Options, run Runner) (Backend, error) {
	switch {
	case backend == render.Sysconfig && opts.Dialect == render.SUSE:
		return wicked{run}, nil
	case backend == render.Sysconfig && opts.NetworkScripts:
		return networkScripts{run}, nil
	case backend == render.Sysconfig, backend == render.NetworkManager:
		return networkManager{run}, nil
	case backend == render.Networkd:
		return networkd{run}, nil
	case backend == render.Netplan:
		return netplan{networkd{run}, opts.NetplanOnly}, nil
	case backend == render.ENI:
		return ifupdown{run}, nil
	}
	return nil, fmt.Errorf("there is no back end named %q", backend)
}

// UsesProfiles reports whether b's files are NetworkManager's profiles.
func UsesProfiles(b Backend) bool {
	_, is := b.(networkManager)
	return is
}

// Waits reports whether b's Up waits for the network, as ifup does for a lease.
// The others only hand the links to a daemon.
func Waits(b Backend) bool {
	switch b.(type) {
	case ifupdown, networkScripts, wicked:
		return true
	}
	return false
}

// Check returns an error if the machine lacks a program that drives b.
func Check(b Backend) error {
	var programs []string
	switch b.(type) {
	case networkManager:
		programs = []string{"nmcli"}
	case networkd:
		programs = []string{"systemctl", "networkctl"}
	case netplan:
		programs = []string{"systemctl", "netplan"}
	case wicked:
		programs = []string{"wicked"}
	case ifupdown, networkScripts:
		programs = []string{"ifup", "ifdown"}
	}
	for _, program := range programs {
		if findProgram(program) == program {
			return fmt.Errorf("%s is not installed", program)
		}
	}
	return nil
}

func names(links []Link) []string {
	all := make([]string, len(links))
	for i, l := range links {
		all[i] = l.Name
	}
	return all
}

// eachUp brings up the links one at a time, and returns the failures that
// matter. Optional links come last, since one may wait long for a lease.
func eachUp(ctx context.Context, links []Link, up func(Link) error) error {
	stacked := map[string]bool{}
	for _, l := range links {
		stacked[l.Parent] = true
	}
	var last []Link
	var failure error
	for _, l := range links {
		if l.Optional && l.Master == "" && !stacked[l.Name] {
			last = append(last, l)
		} else if err := up(l); !l.Optional {
			// The others are still worth bringing up: this may be a rollback.
			failure = errors.Join(failure, err)
		}
		if ctx.Err() != nil {
			return failure
		}
	}
	for _, l := range last {
		_ = up(l) // the comparison with the kernel says whether it matters
	}
	return failure
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// HasSystemd reports whether systemd runs the machine, by the test of sd_booted(3).
func HasSystemd() bool { return exists("/run/systemd/system") }
