package golden

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"netrender/render"
)

var update = flag.Bool("update", false, "rewrite the golden records")

// TestCases checks the project's own cases, on every back end and on SUSE.
func TestCases(t *testing.T) {
	const dir = "testdata/cases"
	opts := Options{Update: *update, Distros: defaultDistros()}
	Test(t, dir, opts)

	// Test trusts this package's own comparison, so check it with another.
	s, err := newSuite(dir, opts)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range s.cases {
		in, err := s.load(c)
		if err != nil {
			t.Fatal(err)
		}
		for _, want := range c.record {
			got, err := s.produce(t.Context(), in, want.distro)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(want.text(), got.text()); diff != "" {
				t.Errorf("%s on %s (-recorded +now):\n%s", c.name, want.distro, diff)
			}
		}
	}
}

var recordFields = cmp.AllowUnexported(outcome{})

// The sample must stay readable for good. Never update it.
func TestFormat1StillOpens(t *testing.T) {
	got, err := readRecord("testdata/format-1.golden")
	if err != nil {
		t.Fatal(err)
	}
	want := record{
		{
			distro: "rhel:9", backend: "sysconfig", maker: "netrender",
			messages: []string{"warning: eth0: optional = true is lost on sysconfig"},
			files: []render.File{
				{Path: "etc/a file", Mode: 0o600, Data: []byte("== not a distro ==\n-- not/a/file 0644 --\n\\ slash\n\nunfinished")},
				{Path: "etc/empty", Mode: 0o644},
			},
		},
		{
			distro: "ubuntu:24.04", backend: "netplan", maker: "cloud-init devel net-convert",
			messages: []string{"error: exit status 1: KeyError: 'mtu'"},
		},
	}
	if diff := cmp.Diff(want, got, recordFields); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}

	path := filepath.Join(t.TempDir(), "again.golden")
	if err := writeRecord(path, want); err != nil {
		t.Fatal(err)
	}
	if again, err := readRecord(path); err != nil || !cmp.Equal(want, again, recordFields) {
		t.Errorf("written and read again: %+v, %v", again, err)
	}
}

func TestDamagedRecords(t *testing.T) {
	const start = "netrender golden record, format 1\n"
	for text, want := range map[string]string{
		"":                                    "does not start as",
		"netrender golden record, format 2\n": "a newer netrender made it",
		start:                                 "records no distro",
		start + "<<<<<<< HEAD\n":              "line 2 is not understood",
		start + "== a b, by c ==\n-- etc/x rw --\n": "line 3 is not understood",
	} {
		path := filepath.Join(t.TempDir(), "a.golden")
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		if _, err := readRecord(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzRecord(f *testing.F) {
	f.Add("== a ==\n\\ no newline at end of file\n-- b 0644 --")
	f.Fuzz(func(t *testing.T, content string) {
		want := record{{distro: "rhel:9", backend: "sysconfig", maker: ownName, files: []render.File{{Path: "f", Mode: 0o644, Data: []byte(content)}}}}
		var got record
		for line := range strings.Lines(want[0].text()) {
			if !got.readLine(line) {
				t.Fatalf("cannot read %q", line)
			}
		}
		if len(got) != 1 || len(got[0].files) != 1 || string(got[0].files[0].Data) != content {
			t.Errorf("%q came back as %+v", content, got)
		}
	})
}
