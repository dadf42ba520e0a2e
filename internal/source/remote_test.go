package source_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"netrender/internal/diskimage/imagetest"
	"netrender/internal/rootfs/roottest"
	"netrender/internal/source"
)

func quick() *source.Policy { return &source.Policy{Timeout: 5 * time.Second, Retries: 2} }

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// pages serves texts by path and query.
func pages(tree files) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if text, ok := tree[r.URL.RequestURI()[1:]]; ok {
			fmt.Fprint(w, text)
		} else {
			http.NotFound(w, r)
		}
	}
}

// nova has the pages of a metadata service, whose top lists EC2's versions.
func nova() files {
	return with(imagetest.ConfigDrive(), files{"": "1.0\n2009-04-04\nlatest", "openstack": "2012-08-10\n2018-08-27\n2099-01-01\nlatest"})
}

// failing answers the first requests for a path with a status.
func failing(suffix string, status int, times int32, next http.HandlerFunc) (http.HandlerFunc, *atomic.Int32) {
	var requests atomic.Int32
	return func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, suffix) && requests.Add(1) <= times {
			w.WriteHeader(status)
		} else {
			next(w, r)
		}
	}, &requests
}

func silent(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

// closedURL is that of a port that refuses connections. It stays bound, since a
// port that was given back could go to another server.
func closedURL(t *testing.T) string {
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Close(socket) })
	if err := syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}); err != nil {
		t.Fatal(err)
	}
	bound, err := syscall.Getsockname(socket)
	address, ok := bound.(*syscall.SockaddrInet4)
	if !ok {
		t.Fatal(err)
	}
	return fmt.Sprintf("http://127.0.0.1:%d", address.Port)
}

func TestURLs(t *testing.T) {
	static := http.FileServer(http.Dir(roottest.Dir(t, under("seed", noCloud("seed0")), under("drive", imagetest.ConfigDrive()),
		files{"a.yaml": config("file0"), "seed.iso": string(imagetest.NoCloudRockRidge.Bytes(t))}))).ServeHTTP
	service := want{kind: source.OpenStack, link: "eth0", id: sampleUUID, detail: "/openstack/2018-08-27/network_data.json"}
	seed := want{kind: source.NoCloud, link: "seed0", id: "iid-seed0"}
	named := func(prefix, suffix string) files {
		tree := files{}
		for name, text := range noCloud("seed0") {
			tree[prefix+name+suffix] = text
		}
		return tree
	}
	bucket := func(w http.ResponseWriter, r *http.Request) {
		if text, ok := noCloud("seed0")[r.URL.Path[1:]]; ok {
			fmt.Fprint(w, text)
		} else {
			w.WriteHeader(http.StatusForbidden)
		}
	}
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		path    string
		want
	}{
		"file":              {static, "/a.yaml", want{kind: source.File, link: "file0"}},
		"file at the top":   {pages(files{"": config("top0")}), "", want{link: "top0"}},
		"image":             {static, "/seed.iso", want{link: "bond0.10"}},
		"seed":              {static, "/seed/", seed},
		"seed, no slash":    {static, "/seed", seed},
		"seed, no index":    {pages(under("s", noCloud("seed0"))), "/s", seed},
		"seed in bucket":    {bucket, "/", seed},
		"seed pattern":      {pages(named("h1-", ".txt")), "/h1-%s.txt", seed},
		"seed query":        {pages(named("get?f=", "")), "/get?f=", seed},
		"service":           {pages(nova()), "", service},
		"service's list":    {pages(nova()), "/openstack", service},
		"service's version": {pages(nova()), "/openstack/latest", want{kind: source.OpenStack, link: "eth0", detail: "/openstack/latest/"}},
		"service's date":    {pages(nova()), "/openstack/2018-08-27/", service},
		"service below":     {pages(with(under("md", nova()), files{"md": nova()[""]})), "/md", service},
		"file named latest": {pages(files{"net/latest": config("new0")}), "/net/latest", want{kind: source.File, link: "new0"}},
		"service's file":    {pages(nova()), "/openstack/latest/network_data.json", want{kind: source.File, link: "eth0"}},
		"drive's copy":      {static, "/drive/", want{link: "eth0", detail: "/latest/"}},
		"no config":         {pages(with(nova(), files{"openstack": "2012-08-10"})), "/", want{err: "no network_data.json", warnings: []string{"prefers version 2012-08-10"}}},
		"missing":           {static, "/b.yaml", want{err: "b.yaml was not found"}},
		"only a listing":    {static, "/", want{err: "is not a config"}},
		"forbidden":         {func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }, "/a", want{err: "403 Forbidden", unreachable: true}},
		"bad URL":           {static, "/%zz", want{err: "not a valid"}},
		"endless": {func(w http.ResponseWriter, _ *http.Request) {
			for err := error(nil); err == nil; {
				_, err = w.Write(make([]byte, 1<<20))
			}
		}, "/a", want{err: "4 MiB"}},
		"cut short": {func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "999")
			fmt.Fprint(w, config("a"))
		}, "/a", want{err: "unexpected EOF (3 tries)", unreachable: true}},
	} {
		t.Run(name, func(t *testing.T) { c.read(t, serve(t, c.handler)+c.path) })
	}
}

func TestRetries(t *testing.T) {
	for status, retried := range map[int]bool{408: true, 429: true, 500: true, 502: true, 503: true, 504: true, 400: false, 403: false, 501: false} {
		handler, requests := failing("network_data.json", status, 2, pages(nova()))
		w, tries := want{link: "eth0"}, int32(3)
		if !retried {
			// Unlike a 404, this does not show that there is no config.
			w, tries = want{err: fmt.Sprint("answered ", status), unreachable: true}, 1
		}
		if w.read(t, serve(t, handler)); requests.Load() != tries {
			t.Errorf("%d: %d requests, want %d", status, requests.Load(), tries)
		}
	}
	handler, _ := failing("/a", 500, 3, pages(files{"a": config("a")}))
	want{err: "500 Internal Server Error (3 tries)", unreachable: true}.read(t, serve(t, handler)+"/a")
	want{err: "refused (3 tries)", unreachable: true}.read(t, closedURL(t))
}

func TestRetryAfterPastTheTimeLimit(t *testing.T) {
	for _, header := range []string{"3600", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)} {
		url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", header)
			w.WriteHeader(http.StatusServiceUnavailable)
		})
		if _, err := source.Read(t.Context(), url, source.Options{Policy: quick()}); err == nil || !strings.HasSuffix(err.Error(), "503 Service Unavailable") {
			t.Errorf("%s: got %v, want one try", header, err)
		}
	}
}

func TestTimeLimit(t *testing.T) {
	r, err := source.Read(t.Context(), serve(t, silent), source.Options{Policy: &source.Policy{Timeout: 20 * time.Millisecond, Retries: 1}})
	want{err: "no answer within the time limit (2 tries)", unreachable: true}.check(t, r, err)
}

func TestHTTPS(t *testing.T) {
	server := httptest.NewUnstartedServer(pages(files{"a": config("a")}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	want{err: "certificate", unreachable: true}.read(t, server.URL+"/a")
	r, err := source.Read(t.Context(), server.URL+"/a", source.Options{Client: server.Client()})
	want{link: "a"}.check(t, r, err)
}

func TestPasswordIsSentButNotShown(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password == "hunter2" {
			pages(noCloud("a"))(w, r)
		}
	})
	r, err := source.Read(t.Context(), strings.Replace(url, "//", "//me:hunter2@", 1), source.Options{})
	want{link: "a", detail: "//me:********@127"}.check(t, r, err)
	if shown := fmt.Sprint(r.Verdicts, r.Seed); strings.Contains(shown, "hunter2") {
		t.Error(shown)
	}
}

// ask finds a machine's remote source, which must contact nothing, and fetches it.
func ask(t *testing.T, limit time.Duration, tree files) (*source.Result, error) {
	t.Helper()
	r, err := machine(t, nic("ens3", 1, nil), tree).Find()
	if err != nil || r.Remote == nil || r.Remote.WellKnown {
		t.Fatalf("got %+v, %v", r, err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	defer cancel()
	r.Remote.RetryDelay = 0
	return r.Fetch(ctx, nil)
}

func openStackAt(settings string, urls ...string) files {
	return files{dropIn: fmt.Sprintf("datasource: {OpenStack: {metadata_urls: ['%s'], %s}}", strings.Join(urls, "', '"), settings)}
}

func TestFindContactsNothing(t *testing.T) {
	url := serve(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was requested", r.URL) })
	for _, tree := range []files{openStackAt("", url), {cloudCfg: "", cmdline: "ds=nocloud;s=" + url}} {
		want{outcome: source.Pending, detail: url, err: url, unreachable: true}.read(t, roottest.Dir(t, tree))
	}
}

func TestFetch(t *testing.T) {
	const dated = "openstack/2018-08-27/"
	at := func(changes files) string { return serve(t, pages(with(nova(), changes))) }
	flaky := func(status int) string {
		handler, _ := failing("/openstack", status, 8, pages(nova()))
		return serve(t, handler)
	}
	good, seed := at(nil), serve(t, pages(noCloud("web0")))
	used := want{kind: source.OpenStack, link: "eth0", id: sampleUUID, detail: dated}
	for name, c := range map[string]struct {
		files files
		want
	}{
		"race":           {openStackAt("timeout: 600", serve(t, silent), closedURL(t), good), used},
		"503, then up":   {openStackAt("retries: 0", flaky(503)), used},
		"one round":      {openStackAt("", flaky(500), closedURL(t)), want{err: "500 Internal Server Error; cannot fetch", unreachable: true}},
		"max_wait":       {openStackAt("max_wait: 60", flaky(500)), used},
		"no config":      {openStackAt("", at(files{dated + "network_data.json": "-"})), want{kind: source.Fallback, link: "ens3", id: sampleUUID}},
		"not applied":    {openStackAt("apply_network_config: false", good), want{kind: source.Fallback, link: "ens3", id: sampleUUID}},
		"only the ID":    {with(openStackAt("", good), files{cloudCfg: "network: " + config("sys0")}), want{link: "sys0", id: sampleUUID}},
		"no uuid":        {openStackAt("", at(files{dated + "meta_data.json": "{}"})), want{err: `has no "uuid"`}},
		"broken JSON":    {openStackAt("", at(files{dated + "meta_data.json": `{"uuid"`})), want{err: "meta_data.json:1"}},
		"NoCloud":        {files{cmdline: "ds=nocloud;s=" + seed}, want{kind: source.NoCloud, link: "web0", id: "iid-web0"}},
		"NoCloud, an ID": {files{cmdline: "ds=nocloud;i=mine;s=" + seed + "/"}, want{link: "web0", id: "mine"}},
		"NoCloud, none":  {files{cmdline: "ds=nocloud;s=" + good}, want{err: "has no meta-data"}},
	} {
		t.Run(name, func(t *testing.T) {
			r, err := ask(t, time.Minute, c.files)
			if c.check(t, r, err); r.Remote != nil {
				t.Error("the service is still to be asked")
			}
		})
	}
}

func TestFetchEndsWithItsContext(t *testing.T) {
	r, err := ask(t, 50*time.Millisecond, openStackAt("", serve(t, silent)))
	if (want{err: "no metadata service answered", unreachable: true}).check(t, r, err); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	busy, _ := failing("", 503, 1<<30, nil)
	r, err = ask(t, 500*time.Millisecond, openStackAt("", serve(t, busy)))
	want{err: "503 Service Unavailable", unreachable: true}.check(t, r, err)
}
