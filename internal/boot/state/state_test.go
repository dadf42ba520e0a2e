package state_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"netrender/internal/boot/state"
	"netrender/internal/rootfs/roottest"
)

// The sample has every field. It is never changed: machines have such files.
func TestVersion1(t *testing.T) {
	sample, err := os.ReadFile("testdata/version-1.json")
	if err != nil {
		t.Fatal(err)
	}
	s, err := state.Load(roottest.New(t, roottest.Files{state.Path: string(sample)}))
	if err != nil {
		t.Fatal(err)
	}
	if s.Instance.ID != "iid-1" || s.Instance.Renames[0].MAC.String() != "52:54:00:12:34:00" || s.LastBoot.Outcome != state.Kept {
		t.Errorf("read as %+v and %+v", s.Instance, s.LastBoot)
	}
	problems := s.LastBoot.Problems()
	if got, want := problems[0].String(), "/dev/sr0:network-config:4:10: warning: skipped: mtu is not a number"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	s.LastBoot.SetDiagnostics(problems)

	// The link must lead to the image's /data, and a crash has left a staged file.
	root := roottest.New(t, roottest.Files{"var": roottest.Link("/data"), "data/lib/netrender/boot.json.new": "{"})
	if err := s.Save(root); err != nil {
		t.Fatal(err)
	}
	want := roottest.Files{"var": roottest.Link("/data"), "data/lib/netrender/boot.json": string(sample)}
	if diff := cmp.Diff(want, roottest.Read(t, root.Dir())); diff != "" {
		t.Error(diff)
	}
}

func TestLoadRefuses(t *testing.T) {
	for _, c := range []struct {
		text, want string
		damaged    bool
	}{
		{`{"format_version": 2, "instance": "of another shape"}`, "format version 2, and this netrender reads only up to 1", false},
		{``, "is damaged: unexpected end", true},
		{`{}`, "it has no format_version", true},
		{`{"format_version": 1, "instance": {"renames": [{"mac": "x"}]}}`, `"x" is not a MAC address`, true},
	} {
		_, err := state.Load(roottest.New(t, roottest.Files{state.Path: c.text}))
		if err == nil || !strings.Contains(err.Error(), c.want) || errors.Is(err, state.ErrDamaged) != c.damaged {
			t.Errorf("%s: got %v, want %q", c.text, err, c.want)
		}
	}
}

func TestFailedSaveLeavesNothing(t *testing.T) {
	before := roottest.Files{state.Path + "/in the way": "x"}
	root := roottest.New(t, before)
	if err := new(state.State).Save(root); err == nil || !strings.Contains(err.Error(), "cannot write "+root.Path(state.Path)) {
		t.Errorf("got %v", err)
	}
	if diff := cmp.Diff(before, roottest.Read(t, root.Dir())); diff != "" {
		t.Error(diff)
	}
}
