package boot_test

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"netrender/internal/boot"
	"netrender/internal/boot/boottest"
	"netrender/internal/boot/state"
	"netrender/internal/kernel/nstest"
	"netrender/internal/rootfs/roottest"
	"netrender/internal/target/targettest"
)

const (
	mac0, mac1 = "02:00:00:00:00:01", "02:00:00:00:00:02"
	// serviceURL is a configured one. No test leaves the URLs to their default.
	serviceURL = "http://" + boottest.Router + ":8080"
	profiles   = "etc/sysconfig/network-scripts/"
)

// inNamespace runs subtests, one after the other, in namespaces of their own.
func inNamespace(t *testing.T, tests map[string]func(*testing.T)) {
	t.Parallel()
	nstest.Run(t, func() {
		for _, name := range slices.Sorted(maps.Keys(tests)) {
			t.Run(name, tests[name])
		}
	})
}

// A machine is the root of a RHEL 9 image, booted on the namespace's NICs.
type machine struct {
	t *testing.T
	boot.Options
}

func newMachine(t *testing.T, trees ...roottest.Files) *machine {
	root := roottest.Dir(t, append([]roottest.Files{targettest.Images()["rhel:9"]}, trees...)...)
	return &machine{t, boot.Options{Root: root, Timeout: 30 * time.Second}}
}

func (m *machine) put(files roottest.Files) { roottest.Write(m.t, m.Root, files) }

func (m *machine) remove(name string) {
	m.t.Helper()
	if err := os.RemoveAll(filepath.Join(m.Root, name)); err != nil {
		m.t.Error(err)
	}
}

// boot requires an outcome, and an error with cause in it, or none for "".
func (m *machine) boot(outcome state.Outcome, cause string) *boot.Report {
	m.t.Helper()
	return m.bootUntil(m.t.Context(), outcome, cause)
}

func (m *machine) bootUntil(ctx context.Context, outcome state.Outcome, cause string) *boot.Report {
	m.t.Helper()
	report, err := boot.Run(ctx, m.Options)
	if report == nil {
		m.t.Fatal(err)
	}
	stored, statusErr := boot.Status(m.Root)
	if statusErr != nil || stored.Outcome != outcome || (err == nil) != (cause == "") || !strings.Contains(stored.Error, cause) {
		m.t.Fatalf("got %+v (%v, %v)\nwant %s, with the error %q", stored, err, statusErr, outcome, cause)
	}
	return report
}

// has requires a file with each of the lines.
func (m *machine) has(name string, lines ...string) {
	m.t.Helper()
	data, err := os.ReadFile(filepath.Join(m.Root, name))
	if err != nil {
		m.t.Fatal(err)
	}
	for _, line := range lines {
		if !slices.Contains(strings.Split(string(data), "\n"), line) {
			m.t.Errorf("%s lacks %q:\n%s", name, line, data)
		}
	}
}

func (m *machine) lacks(name string) {
	m.t.Helper()
	if _, err := os.Lstat(filepath.Join(m.Root, name)); err == nil {
		m.t.Errorf("%s is there", name)
	}
}

// etc changes if any file in /etc is written, even with the same content.
func (m *machine) etc() string {
	return nstest.Shell(m.t, "find "+m.Root+`/etc -printf '%p %i %T@\n' | sort`)
}

// staysAsItIs requires that something is the same when the returned function is called.
func staysAsItIs(t *testing.T, read func() string) func() {
	before := read()
	return func() {
		t.Helper()
		if after := read(); after != before {
			t.Errorf("it was:\n%s\nand is now:\n%s", before, after)
		}
	}
}

func networkStays(t *testing.T) func() {
	return staysAsItIs(t, func() string { return boottest.Network(t) })
}

func mentions(t *testing.T, report *boot.Report, text string) {
	t.Helper()
	if all := fmt.Sprint(report.Diagnostics, report.Steps, report.Reason); !strings.Contains(all, text) {
		t.Errorf("%q is not in %s", text, all)
	}
}

// after calls f a little later, and has the test wait for it.
func after(t *testing.T, f func()) {
	var task sync.WaitGroup
	task.Go(func() { time.Sleep(200 * time.Millisecond); f() })
	t.Cleanup(task.Wait)
}

func seed(id, config string) roottest.Files {
	const dir = "var/lib/cloud/seed/nocloud/"
	return roottest.Files{dir + "meta-data": "instance-id: " + id, dir + "user-data": "", dir + "network-config": config}
}

// static returns a config that names the NIC mac0 and gives it an address.
func static(name, address string) string {
	return fmt.Sprintf("{version: 2, ethernets: {%[1]s: {match: {macaddress: %[2]q}, set-name: %[1]s, addresses: [%[3]s/24]}}}", name, mac0, address)
}

// nova is OpenStack's DMI, and the URLs to ask.
func nova(uuid, url string, others ...string) roottest.Files {
	return roottest.Files{
		"sys/class/dmi/id/product_name": "OpenStack Nova\n",
		"sys/class/dmi/id/product_uuid": uuid + "\n",
		"etc/cloud/cloud.cfg.d/50-urls.cfg": "datasource: {OpenStack: {sec_between_retries: 0, metadata_urls: ['" +
			strings.Join(append([]string{url}, others...), "', '") + "']}}",
	}
}

// A service answers with its pages, and counts the requests.
type service struct {
	mu       sync.Mutex
	pages    map[string]string
	requests int
	// busy is how many more requests get a 503.
	busy int
}

const metadataDir = "/openstack/2018-08-27/"

// openStack returns the service of the instance "uuid-1", which gives the NIC mac0 an address.
func openStack(address string) *service {
	s := &service{pages: map[string]string{"/openstack": "2012-08-10\n2018-08-27\nlatest\n"}}
	s.offer(address)
	return s
}

func (s *service) offer(address string) {
	s.set(metadataDir+"meta_data.json", `{"uuid": "uuid-1"}`)
	s.set(metadataDir+"network_data.json", fmt.Sprintf(`{"links": [{"id": "tap", "type": "ovs", "ethernet_mac_address": %q}],
		"networks": [{"id": "net", "link": "tap", "type": "ipv4", "ip_address": %q, "netmask": "255.255.255.0"}]}`, mac0, address))
}

func (s *service) set(path, text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pages[path] = text
}

func (s *service) count() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return fmt.Sprint(s.requests, " requests")
}

func (s *service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests++
	switch page := s.pages[r.URL.Path]; {
	case s.busy > 0:
		s.busy--
		w.WriteHeader(http.StatusServiceUnavailable)
	case page == "":
		http.NotFound(w, r)
	default:
		fmt.Fprint(w, page)
	}
}

// silence accepts requests and never answers.
func silence(onRequest func()) http.Handler {
	return http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		onRequest()
		<-r.Context().Done()
	})
}
