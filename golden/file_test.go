//go:build unix

package golden

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestOddFilesFailAlone(t *testing.T) {
	dir := t.TempDir()
	at := func(name string) string { return filepath.Join(dir, name) }
	if err := errors.Join(
		os.WriteFile(at("a.yaml"), []byte("{version: 2, ethernets: {eth0: {dhcp4: true}}}"), 0o644),
		os.Symlink("a.yaml", at("b.yaml")), os.Symlink(".", at("loop")),
		syscall.Mkfifo(at("pipe.yaml"), 0o644), syscall.Mkfifo(at("stray.golden"), 0o644),
	); err != nil {
		t.Fatal(err)
	}
	results, err := Run(t.Context(), dir, Options{Update: true, Distros: []string{"ubuntu"}})
	want := []string{"a.yaml updated", "b.yaml updated", "links to folders are not followed", "not a regular file", "not a regular file"}
	if err != nil || len(results) != len(want) {
		t.Fatalf("got %+v, %v", results, err)
	}
	for i, r := range results {
		if got := r.Case + " " + string(r.Status) + " " + r.Reason; !strings.Contains(got, want[i]) {
			t.Errorf("got %q, want %q", got, want[i])
		}
	}
}
