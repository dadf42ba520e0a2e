package netrender_test

import (
	"errors"
	"strings"
	"testing"

	"netrender"
	"netrender/internal/rootfs/roottest"
	"netrender/internal/target/targettest"
	"netrender/render"
)

func TestProbeAndInstall(t *testing.T) {
	dir := roottest.Dir(t, targettest.Images()["fedora:42"], targettest.CloudInit())
	target, err := netrender.Probe(netrender.ProbeOptions{Root: dir})
	if err != nil {
		t.Fatal(err)
	}
	if first := target.Candidates[0]; first.Backend != render.NetworkManager || first.Verdict != netrender.VerdictEnabled {
		t.Fatalf("the first candidate is %+v", first)
	}
	files := []render.File{{Path: "etc/a", Mode: 0o600, Data: []byte("a\n")}}

	// cloud-init would overwrite the file, which is a warning.
	report, err := netrender.Install(target, files, netrender.InstallOptions{Strict: true})
	if !errors.Is(err, netrender.ErrStrict) || len(report.Diagnostics) == 0 {
		t.Fatalf("a strict install gave %+v, %v", report, err)
	}
	for _, step := range []struct {
		opts netrender.InstallOptions
		want netrender.Action
	}{
		{netrender.InstallOptions{DryRun: true}, netrender.ActionCreate},
		{netrender.InstallOptions{}, netrender.ActionCreate},
		{netrender.InstallOptions{}, netrender.ActionUnchanged},
	} {
		report, err := netrender.Install(target, files, step.opts)
		if err != nil {
			t.Fatal(err)
		}
		c := report.Changes[0]
		if c.Action != step.want || c.Mode != 0o600 || strings.Contains(c.Diff, "+a\n") != step.opts.DryRun {
			t.Errorf("%+v: got %+v, want %s", step.opts, c, step.want)
		}
	}
}

func TestAProfileCannotBeInstalledInto(t *testing.T) {
	target, err := netrender.Probe(netrender.ProbeOptions{Distro: "rhel:9"})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := netrender.Install(target, nil, netrender.InstallOptions{DryRun: true}); err == nil || !strings.Contains(err.Error(), "no root") {
		t.Errorf("got %v", err)
	}
}
