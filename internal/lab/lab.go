// Package lab boots rendered files on the real back ends, in a virtual machine
// with no outside network. [Lab.Run] is the conformance suite, and [Lab.Try]
// tries one config.
package lab

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"

	"netrender/internal/lab/guest"
	"netrender/internal/lab/image"
)

// Options say how to get and use the guest.
type Options struct {
	// Progress, unless nil, is told of each step of a build.
	Progress io.Writer
	// Mirror is a Debian mirror, in place of the one that the host's apt uses.
	Mirror string
	// Jobs is how many guests run at once. The default is one more than the
	// host has cores, since a guest spends part of its time waiting.
	Jobs int
	// Netrender is the program that runs in the guest. The default is this one.
	Netrender []byte
}

// A Lab is a guest that is ready to use. It must be closed.
type Lab struct {
	cache     *image.Cache
	booted    *guest.Snapshot
	jobs      int
	netrender []byte

	mu sync.Mutex
	// enabled makes, once, a snapshot with each back end enabled. Its owner has
	// to stay open for as long as the snapshot is used.
	enabled map[guest.Backend]func() (*guest.Snapshot, error)
	owners  []*guest.Guest
}

// Open builds and boots the guest, unless the cache has it.
func Open(ctx context.Context, opts Options) (*Lab, error) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		return nil, fmt.Errorf("the lab needs Linux on amd64, not %s on %s: its guest runs this same program", runtime.GOOS, runtime.GOARCH)
	}
	l := &Lab{jobs: opts.Jobs, netrender: opts.Netrender, enabled: map[guest.Backend]func() (*guest.Snapshot, error){}}
	if l.jobs < 1 {
		l.jobs = runtime.GOMAXPROCS(0) + 1
	}
	var err error
	if l.netrender == nil {
		if l.netrender, err = os.ReadFile("/proc/self/exe"); err != nil {
			return nil, err
		}
	}
	if l.cache, err = image.OpenCache(opts.Progress); err != nil {
		return nil, err
	}
	if l.booted, err = guest.Prepare(ctx, l.cache, image.Options{Mirror: opts.Mirror}); err != nil {
		return nil, err
	}
	return l, nil
}

// Close removes all but the cache.
func (l *Lab) Close() error {
	var err error
	for _, owner := range l.owners {
		err = errors.Join(err, owner.Close())
	}
	return err
}

// An Environment says what the lab's results hold for.
type Environment struct {
	Cache       string `json:"cache"`
	QEMU        string `json:"qemu"`
	Accelerator string `json:"accelerator"`
	// Packages are the versions of the kernel and the back ends, by Debian's names.
	Packages map[string]string `json:"packages"`
}

// Environment describes the guest.
func (l *Lab) Environment(ctx context.Context) (Environment, error) {
	qemu, err := guest.QEMUVersion(ctx)
	if err != nil {
		return Environment{}, err
	}
	all, err := l.booted.Image.Versions()
	if err != nil {
		return Environment{}, err
	}
	env := Environment{Cache: l.cache.Dir(), QEMU: qemu, Accelerator: guest.Accelerator(), Packages: map[string]string{}}
	for _, name := range []string{
		"linux-image-cloud-amd64", "systemd", "network-manager", "netplan.io",
		"ifupdown", "ifenslave", "isc-dhcp-client", "ifupdown-ng", "dhcpcd-base",
	} {
		env.Packages[name] = all[name]
	}
	return env, nil
}

// start returns a new guest that has netrender, and the back end enabled.
func (l *Lab) start(ctx context.Context, b guest.Backend) (*guest.Guest, error) {
	l.mu.Lock()
	if l.enabled[b] == nil {
		l.enabled[b] = sync.OnceValues(func() (*guest.Snapshot, error) { return l.enable(ctx, b) })
	}
	enabled := l.enabled[b]
	l.mu.Unlock()
	snapshot, err := enabled()
	if err != nil {
		return nil, err
	}
	return snapshot.Start(ctx)
}

func (l *Lab) enable(ctx context.Context, b guest.Backend) (*guest.Snapshot, error) {
	g, err := l.booted.Start(ctx)
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	l.owners = append(l.owners, g)
	l.mu.Unlock()
	if err := g.Put(ctx, guest.File{Path: "usr/bin/netrender", Mode: 0o755, Data: l.netrender}); err != nil {
		return nil, err
	}
	if err := g.Enable(ctx, b); err != nil {
		return nil, err
	}
	// Otherwise each guest would write all of that to its disk again.
	if _, err := g.Output(ctx, "sync"); err != nil {
		return nil, err
	}
	return g.Snapshot(ctx)
}

// each calls do for 0 to n-1, a few at a time, and stops at the first error.
func (l *Lab) each(ctx context.Context, n int, do func(ctx context.Context, i int) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	slots := make(chan struct{}, l.jobs)
	var all sync.WaitGroup
	for i := range n {
		slots <- struct{}{}
		if ctx.Err() != nil {
			break
		}
		all.Go(func() {
			defer func() { <-slots }()
			if err := do(ctx, i); err != nil {
				cancel(err)
			}
		})
	}
	all.Wait()
	return context.Cause(ctx)
}
