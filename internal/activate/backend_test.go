package activate

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"netrender/internal/rootfs/roottest"
	"netrender/render"
)

// stack is a bridge on a VLAN on a bond, and a NIC that may not come up.
func stack() []Link {
	return []Link{
		{Name: "spare", NIC: true, Optional: true, Handles: []string{"spare"}},
		{Name: "eth0", NIC: true, Master: "bond0", Handles: []string{"eth0"}},
		{Name: "bond0", Bond: true, Handles: []string{"bond0"}},
		{Name: "v5", Parent: "bond0", Master: "br0", Handles: []string{"v5"}},
		{Name: "br0", File: "/etc/sysconfig/network-scripts/ifcfg-lan", Handles: []string{"br0", "br0:1"}},
	}
}

func TestCommandsThatBringLinksUp(t *testing.T) {
	for name, c := range map[string]struct {
		backend render.Backend
		opts    Options
		want    string
	}{
		"ifupdown":        {render.ENI, Options{}, "ifup eth0; ifup bond0; ifup v5; ifup br0 br0:1; ifup spare"},
		"network-scripts": {render.Sysconfig, Options{NetworkScripts: true}, "ifup bond0; ifup v5; ifup lan; ifup spare"},
		"wicked":          {render.Sysconfig, Options{Dialect: render.SUSE}, "netconfig update; wicked ifup spare eth0 bond0 v5 br0"},
		"only netplan":    {render.Netplan, Options{NetplanOnly: true}, "netplan apply"},
	} {
		var ran []string
		b, err := For(c.backend, c.opts, func(_ context.Context, command ...string) (string, error) {
			if ran = append(ran, strings.Join(command, " ")); len(command) == 2 && command[1] == "spare" {
				return "", errors.New("no lease")
			}
			return "", nil
		})
		if err != nil {
			t.Fatal(err)
		}
		if err := errors.Join(b.Load(t.Context(), stack()), b.Up(t.Context(), stack())); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		if diff := cmp.Diff(c.want, strings.Join(ran, "; ")); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestNetworkManagerStartsMastersFirst(t *testing.T) {
	if got := strings.Join(names(mastersFirst(stack())), " "); got != "spare bond0 eth0 br0 v5" {
		t.Errorf("got %s", got)
	}
}

func TestNetworkdRereadsTheFilesThatNameANewLink(t *testing.T) {
	dir := roottest.Dir(t, roottest.Files{"a.network": "[Network]\nVLAN=v5\n", "b.network": "[Network]\nVLAN=v6\n"})
	old := time.Unix(1, 0)
	a, b := filepath.Join(dir, "a.network"), filepath.Join(dir, "b.network")
	if err := errors.Join(os.Chtimes(a, old, old), os.Chtimes(b, old, old), touchUsers(dir, stack())); err != nil {
		t.Fatal(err)
	}
	for file, want := range map[string]bool{a: true, b: false} {
		if info, err := os.Stat(file); err != nil || info.ModTime().After(old) != want {
			t.Errorf("%s: touched is not %t (%v)", file, want, err)
		}
	}
}

func TestRunQuotesAFailure(t *testing.T) {
	_, err := Run(t.Context(), "sh", "-c", "echo why >&2; exit 4")
	if want := "sh -c echo why >&2; exit 4: exit status 4\n  why"; err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}

func TestRunKillsWhatACommandStarted(t *testing.T) {
	ctx, cancel := context.WithTimeoutCause(t.Context(), 100*time.Millisecond, errors.New("too slow"))
	defer cancel()
	witness := filepath.Join(t.TempDir(), "alive")
	_, err := Run(ctx, "sh", "-c", `(sleep 0.5; touch "$0") & wait`, witness)
	time.Sleep(700 * time.Millisecond)
	if err == nil || !strings.HasSuffix(err.Error(), "too slow") || exists(witness) {
		t.Errorf("the error is %v; the child lived on: %t", err, exists(witness))
	}
}
