package boot

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"netrender/diag"
	"netrender/internal/boot/lease"
	"netrender/internal/source"
)

// A fetcher asks one service, in every way at once.
type fetcher struct {
	*run
	pending *source.Result
	links   *lease.Links
}

// fetch asks the service that a search has ended at. Afterwards the links are
// as they were.
func (r *run) fetch(pending *source.Result) (*source.Result, error) {
	f := &fetcher{r, pending, &lease.Links{Candidates: r.namedNICs}}
	start := time.Now()
	ctx, cancel := context.WithDeadline(r.ctx, r.deadline(sourceShare))
	defer cancel()
	a := f.race(ctx)
	if !a.isFinal() && pending.Remote.Kind == source.OpenStack {
		// A quick refusal must not decide a boot whose drive is still coming.
		r.await(r.Wait-time.Since(start), drivePoll, func() bool {
			late, appeared := r.lateDrive(ctx)
			if appeared {
				a = late
			}
			return appeared
		})
	}
	return a.found, a.err
}

// race returns when it has undone all that its ways have done.
func (f *fetcher) race(ctx context.Context) answer {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	ways := f.ways()
	answers := make(chan answer, len(ways))
	drive := make(chan answer, 1)
	var tasks sync.WaitGroup
	for _, way := range ways {
		tasks.Go(func() { answers <- way(ctx) })
	}
	tasks.Go(func() {
		for f.pending.Remote.Kind == source.OpenStack && pause(ctx, drivePoll) {
			if a, appeared := f.lateDrive(ctx); appeared {
				drive <- a
				return
			}
		}
	})
	a := f.first(answers, len(ways), drive)

	done := f.log.step("teardown")
	cancel()
	tasks.Wait()
	f.log.warn(f.links.Restore())
	done("")
	return a
}

// first returns the first answer that is final, or else every failure as one.
func (f *fetcher) first(answers <-chan answer, n int, drive <-chan answer) answer {
	var failures []error
	for range n {
		select {
		case a := <-drive:
			return a
		case a := <-answers:
			if a.isFinal() {
				return a
			}
			failures = append(failures, a.err)
		}
	}
	if n == 0 {
		failures = append(failures, fmt.Errorf("cannot ask %s: IPv6 is off", f.pending.Remote))
	}
	return answer{f.pending, errors.Join(failures...)}
}

// ways returns one function for each way in which some of the URLs can be reached.
func (f *fetcher) ways() []func(context.Context) answer {
	urls := f.pending.Remote.URLs
	if f.pending.Remote.WellKnown {
		f.await(f.Wait, linkPoll, func() bool { return len(f.namedNICs()) > 0 })
		urls = wellKnownURLs(f.namedNICs())
	}
	sorted := sortURLs(urls, isReachable, f.hasIPv6)
	for _, url := range sorted.skipped {
		f.log.add(diag.Notef(diag.Pos{}, "%s is not asked: IPv6 is off", describe(url)))
	}
	var ways []func(context.Context) answer
	if len(sorted.reachable) > 0 {
		ways = append(ways, func(ctx context.Context) answer { return f.ask(ctx, sorted.reachable, nil) })
	}
	if len(sorted.needLease) > 0 {
		ways = append(ways, func(ctx context.Context) answer { return f.overLeases(ctx, sorted.needLease) })
	}
	for _, url := range sorted.needIPv6 {
		ways = append(ways, func(ctx context.Context) answer { return f.overIPv6(ctx, url) })
	}
	return ways
}

// describe returns URLs without their passwords.
func describe(urls ...string) string { return (&source.Remote{URLs: urls}).String() }

// ask races some of the URLs. Names are looked up at dns, if there is any.
func (f *fetcher) ask(ctx context.Context, urls []string, dns []netip.Addr) answer {
	done := f.log.step("fetch")
	search, remote := *f.pending, *f.pending.Remote
	search.Remote, remote.URLs = &remote, urls
	client := newClient(dns)
	// A connection has to be closed while its address is still there.
	defer client.CloseIdleConnections()
	found, err := search.Fetch(ctx, client)
	switch {
	case err == nil:
		done(found.Seed)
	case !errors.Is(ctx.Err(), context.Canceled):
		done(oneLine(err))
	}
	return answer{found, err}
}

func newClient(dns []netip.Addr) *http.Client {
	client := source.NewClient()
	transport, ok := client.Transport.(*http.Transport)
	if !ok || len(dns) == 0 {
		return client
	}
	// resolv.conf is not ours to change, and may name a daemon that has not started.
	var queries atomic.Uint32
	resolver := &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
		const port = 53
		server := dns[int(queries.Add(1)-1)%len(dns)]
		return new(net.Dialer).DialContext(ctx, network, netip.AddrPortFrom(server, port).String())
	}}
	transport.DialContext = (&net.Dialer{Resolver: resolver}).DialContext
	return client
}

// overLeases tries the leases one at a time, as they come. Two at once would
// have rival routes, and reverse-path filtering drops the loser's replies.
func (f *fetcher) overLeases(ctx context.Context, urls []string) answer {
	waiting, cancel := context.WithDeadline(ctx, f.deadline(leaseShare))
	defer cancel()
	search := lease.Discover(waiting, f.links)
	defer search.Close()
	var failures []error
	for {
		done := f.log.step("lease")
		l, err := search.Next(waiting)
		if errors.Is(err, lease.ErrExhausted) {
			return answer{f.pending, errors.Join(failures...)}
		} else if err != nil {
			if !errors.Is(ctx.Err(), context.Canceled) {
				done(err.Error())
			}
			return answer{f.pending, errors.Join(append(failures, err)...)}
		}
		done(l.String())
		if f.leased == "" {
			f.leased = l.NIC
		}
		a := f.overLease(ctx, urls, l)
		if a.isFinal() {
			f.leased = l.NIC
			return a
		}
		failures = append(failures, fmt.Errorf("with %s: %w", l, a.err))
	}
}

func (f *fetcher) overLease(ctx context.Context, urls []string, l *lease.Lease) answer {
	remove, err := l.Add(time.Until(f.deadline(10)) + 2*time.Second)
	defer func() { f.log.warn(remove()) }()
	// A route that the kernel refuses need not be the one to the service.
	f.log.warn(err)
	return f.ask(ctx, urls, l.DNS)
}

// overIPv6 needs no lease: once a NIC is up, the kernel gives it a link-local
// address, and another if a router advertises a prefix.
func (f *fetcher) overIPv6(ctx context.Context, url string) answer {
	waiting, cancel := context.WithDeadline(ctx, f.deadline(leaseShare))
	defer cancel()
	for {
		_, err := f.links.Raise()
		if isReachable(hostOf(url)) {
			return f.ask(ctx, []string{url}, nil)
		}
		if !pause(waiting, 4*linkPoll) {
			return answer{f.pending, errors.Join(fmt.Errorf("no IPv6 address or route leads to %s", describe(url)), err)}
		}
	}
}
