package source

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"netrender/internal/secret"
	"netrender/internal/yamlnode"
)

// A Policy says how long to wait for a server.
type Policy struct {
	// Timeout bounds one request, body included.
	Timeout time.Duration
	// Retries is how many times a read that may yet succeed is tried again,
	// RetryDelay apart unless the server asks for longer.
	Retries    int
	RetryDelay time.Duration
	// MaxWait is how long to go on looking for an OpenStack service that does
	// not answer. Unless it is positive, each URL is tried once.
	MaxWait time.Duration
}

// DefaultPolicy returns cloud-init's policy for OpenStack.
func DefaultPolicy() Policy {
	return Policy{Timeout: 10 * time.Second, Retries: 5, RetryDelay: time.Second}
}

// NewClient returns a client that heeds the proxy variables, except for a
// link-local address: a proxy would answer with its own machine's metadata.
func NewClient() *http.Client {
	return &http.Client{Transport: &http.Transport{
		Proxy: func(r *http.Request) (*url.URL, error) {
			if isLinkLocal(r.URL) {
				return nil, nil
			}
			return http.ProxyFromEnvironment(r)
		},
		IdleConnTimeout: time.Second,
	}}
}

func isLinkLocal(u *url.URL) bool {
	addr, err := netip.ParseAddr(u.Hostname())
	return err == nil && addr.IsLinkLocalUnicast()
}

func isHTTP(text string) bool {
	scheme, _, found := strings.Cut(text, "://")
	return found && (strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https"))
}

// redact hides a URL's password. It works on text that net/url refuses, such as
// a seed's "%s".
func redact(url string) string {
	scheme, rest, _ := strings.Cut(url, "://")
	authority, _, _ := strings.Cut(rest, "/")
	at := strings.LastIndex(authority, "@")
	if user, _, hasPassword := strings.Cut(authority[:max(at, 0)], ":"); hasPassword {
		return scheme + "://" + user + ":" + secret.Hidden + rest[at:]
	}
	return url
}

// A statusError is an answer other than success.
type statusError struct {
	code       int
	retryAfter time.Duration
}

func (e statusError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("the server answered %d %s", e.code, http.StatusText(e.code)))
}

// Is makes a missing page the same as a missing file.
func (e statusError) Is(target error) bool {
	return target == fs.ErrNotExist && (e.code == http.StatusNotFound || e.code == http.StatusGone)
}

// statusOf returns 0 if there was no answer.
func statusOf(err error) int {
	var status statusError
	errors.As(err, &status)
	return status.code
}

// isTransient reports whether cloud-init would try again after this error.
func isTransient(err error) bool {
	return slices.Contains([]int{0, 408, 429, 500, 502, 503, 504}, statusOf(err))
}

// isRefusal reports whether a working server said no. Object stores say 403,
// not 404, for what they do not have.
func isRefusal(err error) bool { return statusOf(err) >= 400 && !isTransient(err) }

// A fetcher makes the requests of one search.
type fetcher struct {
	ctx    context.Context
	client *http.Client
	Policy
}

func newFetcher(ctx context.Context, client *http.Client, policy Policy) fetcher {
	if client == nil {
		client = NewClient()
	}
	return fetcher{ctx, client, policy}
}

type page struct {
	body []byte
	// isFolder says that the URL, after redirects, ends in a slash.
	isFolder bool
}

// isIndex reports whether p is a listing or a greeting rather than a config.
func (p page) isIndex() bool {
	if !p.isFolder {
		return strings.HasPrefix(http.DetectContentType(p.body), "text/html") || listsVersions(p.body)
	}
	tree, _ := yamlnode.Parse("", p.body)
	return tree.Get("network") == nil && tree.Get("links") == nil && tree.Get("config") == nil && tree.Get("ethernets") == nil
}

// listsVersions knows the top page of a metadata service, which has a version
// on each line and "latest" on the last.
func listsVersions(body []byte) bool {
	return bytes.HasSuffix(bytes.TrimSpace(body), []byte("\nlatest"))
}

func (f fetcher) get(url string) (page, error) {
	return f.getWhile(url, func(tries int, err error) bool { return tries <= f.Retries && isTransient(err) })
}

// getWhile tries until again says no, or the context ends.
func (f fetcher) getWhile(url string, again func(tries int, err error) bool) (page, error) {
	request, err := http.NewRequestWithContext(f.ctx, http.MethodGet, url, nil)
	if err != nil || !isHTTP(url) || request.URL.Host == "" {
		return page{}, bad("%s is not a valid http or https URL", redact(url))
	}
	request.Header.Set("User-Agent", "netrender")
	var last error
	for tries := 1; ; tries++ {
		p, err := f.try(request)
		var certificate *tls.CertificateVerificationError
		switch {
		case err == nil:
			return p, nil
		case errors.Is(err, errTooLarge):
			return p, bad("cannot read %s: %w", redact(url), err)
		case f.ctx.Err() == nil || last == nil:
			last = err
		}
		if errors.As(err, &certificate) || !again(tries, err) || !f.pause(err) {
			return p, f.failure(url, tries, last)
		}
	}
}

// pause waits before another try, and reports whether there is time for one.
func (f fetcher) pause(after error) bool {
	const shortest = 10 * time.Millisecond
	var status statusError
	errors.As(after, &status)
	delay := max(f.RetryDelay, status.retryAfter, shortest)
	if deadline, ok := f.ctx.Deadline(); f.ctx.Err() != nil || (ok && time.Until(deadline) < delay) {
		return false
	}
	select {
	case <-f.ctx.Done():
		return false
	case <-time.After(delay):
		return true
	}
}

func (f fetcher) failure(url string, tries int, cause error) error {
	suffix := ""
	if tries > 1 {
		suffix = fmt.Sprintf(" (%d tries)", tries)
	}
	err := unreachable("cannot fetch %s: %w%s", redact(url), cause, suffix)
	err.Unreachable = !errors.Is(cause, fs.ErrNotExist)
	return err
}

func (f fetcher) try(request *http.Request) (page, error) {
	ctx, cancel := context.WithTimeout(f.ctx, f.Timeout)
	defer cancel()
	response, err := f.client.Do(request.WithContext(ctx))
	if err != nil {
		return page{}, plainCause(err)
	}
	defer response.Body.Close() //nolint:errcheck // only read
	if response.StatusCode/100 != 2 {
		return page{}, statusError{response.StatusCode, retryAfter(response.Header.Get("Retry-After"))}
	}
	if response.ContentLength > yamlnode.MaxEncodedSize {
		return page{}, errTooLarge
	}
	body, err := readLimited(response.Body)
	path := response.Request.URL.Path
	return page{body, path == "" || strings.HasSuffix(path, "/")}, plainCause(err)
}

// A timeoutError is context.DeadlineExceeded in a user's words.
type timeoutError struct{}

func (timeoutError) Error() string { return "no answer within the time limit" }
func (timeoutError) Unwrap() error { return context.DeadlineExceeded }

// plainCause drops the method and URL that the client puts before an error.
func plainCause(err error) error {
	var wrapped *url.Error
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return timeoutError{}
	case errors.As(err, &wrapped):
		return wrapped.Err
	}
	return err
}

// retryAfter reads a number of seconds or a date. It is 0 for anything else.
func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(header); err == nil {
		return time.Until(date)
	}
	return 0
}

// A site is a store under a URL.
type site struct {
	fetcher
	base string
}

// url follows NoCloud's rule: a name replaces "%s", or is added to the end, where
// it may complete a query such as "?file=".
func (s site) url(name string) string {
	switch {
	case strings.Contains(s.base, "%s"):
		return strings.ReplaceAll(s.base, "%s", name)
	case strings.Contains(s.base, "?"), strings.HasSuffix(s.base, "/"):
		return s.base + name
	}
	return s.base + "/" + name
}

func (s site) read(name string) ([]byte, error) {
	p, err := s.get(s.url(name))
	return p.body, err
}

func (s site) list(dir string) []string {
	body, _ := s.read(dir)
	return strings.Fields(string(body))
}

func (s site) locate(name string) string {
	if name == "" {
		return redact(s.base)
	}
	return redact(s.url(name))
}
