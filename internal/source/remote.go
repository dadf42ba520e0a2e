package source

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"
)

// A Remote is a service that a datasource would ask. A caller may change its
// URLs and Policy before Result.Fetch.
type Remote struct {
	// Kind is OpenStack, whose URLs are raced, or NoCloud, which has one.
	Kind Kind
	URLs []string
	// WellKnown says that the URLs are WellKnownURLs of the fallback NIC,
	// rather than configured ones.
	WellKnown bool
	Policy

	// local is what NoCloud has read so far.
	local seed
	// ignoredBecause is set if only the instance ID is wanted.
	ignoredBecause string
}

// String returns the URLs, without passwords.
func (r *Remote) String() string {
	urls := make([]string, len(r.URLs))
	for i, url := range r.URLs {
		urls[i] = redact(url)
	}
	return strings.Join(urls, " or ")
}

// Fetch asks r.Remote, which must be set, and returns the search's outcome with
// that answer in it. r is not changed, so Fetch can be called again, or several
// times at once. Give ctx a deadline: a service that answers 503 is waited for
// until then. A nil client means NewClient. The new Result is never nil.
func (r *Result) Fetch(ctx context.Context, client *http.Client) (*Result, error) {
	findings := slices.Clone(r.findings)
	i := slices.IndexFunc(findings, func(f finding) bool { return f.remote != nil })
	if i < 0 {
		return r, bad("%s has no service to ask", r.name)
	}
	findings[i] = r.Remote.fetch(ctx, client)
	fetched, err := decide(*r, findings)
	if err == nil {
		err = findings[i].err
	}
	return fetched, err
}

func (r *Remote) fetch(ctx context.Context, client *http.Client) finding {
	if len(r.URLs) == 0 {
		return broken(r.Kind, r.local, unreachable("there is no URL at which to ask %s", r.Kind.Title()))
	}
	web := newFetcher(ctx, client, r.Policy)
	if r.Kind == NoCloud {
		return r.local.followed(site{web, r.URLs[0]})
	}
	service, versions, err := race(web, r.URLs)
	if err != nil {
		return broken(OpenStack, seed{}, err)
	}
	s, err := readOpenStack(service, pickVersion(versions), false)
	if err == nil && len(s.lacks) > 0 {
		err = bad("the metadata service at %s has no %s", s.place, s.lacks[0])
	}
	if err != nil {
		return broken(OpenStack, s, err)
	}
	if s.mode == "disabled" {
		return unclaimed(OpenStack, s.place+" is set aside by dsmode: disabled", s)
	}
	f := s.finding(OpenStack)
	if r.ignoredBecause != "" {
		f.Outcome, f.Detail, f.doc = Empty, r.ignoredBecause, nil
	}
	return f
}

// race asks every URL for its versions at once, and takes the first to answer,
// so that a dead one costs no time.
func race(web fetcher, urls []string) (site, []string, error) {
	type answer struct {
		index int
		body  []byte
		err   error
	}
	racer := web
	var cancel context.CancelFunc
	racer.ctx, cancel = context.WithCancel(web.ctx)
	defer cancel()
	answers := make(chan answer, len(urls))
	giveUp := time.Now().Add(web.MaxWait)
	for i, url := range urls {
		go func() {
			page, err := racer.getWhile(site{base: url}.url(openStackDir), func(_ int, err error) bool {
				return statusOf(err) == http.StatusServiceUnavailable || time.Now().Before(giveUp)
			})
			answers <- answer{i, page.body, err}
		}()
	}
	causes := make([]string, len(urls))
	for range urls {
		a := <-answers
		if a.err == nil {
			return site{web, urls[a.index]}, strings.Fields(string(a.body)), nil
		}
		causes[a.index] = a.err.Error()
	}
	err := unreachable("no metadata service answered: %s", strings.Join(causes, "; "))
	err.cause = web.ctx.Err()
	return site{}, nil, err
}

// urlTimeLimit bounds all the requests for one SOURCE.
const urlTimeLimit = 30 * time.Second

// readURL reads a URL that may be a file, an OpenStack service or a NoCloud seed.
func readURL(ctx context.Context, url string, opts Options) finding {
	ctx, cancel := context.WithTimeout(ctx, urlTimeLimit)
	defer cancel()
	policy := DefaultPolicy()
	if opts.Policy != nil {
		policy = *opts.Policy
	}
	web := newFetcher(ctx, opts.Client, policy)
	if strings.Contains(url, "%s") {
		return readGivenSeed(NoCloud, site{web, url})
	}
	page, err := web.get(url)
	if err != nil && !isRefusal(err) {
		return failedFile(err)
	}
	base, version, namesOpenStack := cutOpenStack(url)
	if err == nil && !namesOpenStack && !page.isIndex() {
		return readBytes(redact(url), page.body)
	}
	if f, ok := readSite(site{web, base}, version); ok {
		return f
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return failedFile(err)
	}
	what := "is not a config"
	if err != nil {
		what = "was not found"
	}
	return failedFile(bad("%s %s, and has no NoCloud seed or OpenStack metadata below it", redact(url), what).
		advise("a seed has meta-data, and a metadata service has openstack/latest/meta_data.json"))
}

// cutOpenStack returns the service's URL, if url is that of its "openstack"
// folder or of a version in it. Otherwise base is url.
func cutOpenStack(url string) (base, version string, ok bool) {
	folder := strings.TrimSuffix(url, "/")
	above, last := path.Split(folder)
	if _, err := time.Parse(time.DateOnly, last); err == nil || last == "latest" {
		folder, version = strings.TrimSuffix(above, "/"), last
	}
	if base, ok = strings.CutSuffix(folder, "/"+openStackDir); !ok || strings.HasSuffix(base, ":/") {
		return url, "", false
	}
	return base, version, true
}

// readSite reports whether there is a seed or a service under a URL. An empty
// version is negotiated.
func readSite(from site, version string) (finding, bool) {
	if version == "" {
		version = pickVersion(from.list(openStackDir))
	}
	s, err := readOpenStack(from, version, true)
	if s.instanceID != "" || s.network != nil || (err != nil && !isRefusal(err)) {
		return givenSeed(OpenStack, s, err), true
	}
	s, err = readNoCloud(from)
	return givenSeed(NoCloud, s, err), err != nil || s.network != nil || !slices.Contains(s.lacks, metaDataFile)
}
