package activate

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"netrender/diag"
	"netrender/internal/kernel"
	"netrender/internal/kernel/nstest"
	"netrender/internal/plan"
	"netrender/model"
	"netrender/render"
)

// naming returns a config that gives the n-th NIC the n-th name, unless that is "-".
func naming(names string) *model.Config {
	cfg := &model.Config{}
	for n, name := range strings.Fields(names) {
		if mac, _ := model.ParseMAC(fmt.Sprintf("02:00:00:00:00:0%d", n)); name != "-" {
			cfg.Links = append(cfg.Links, &model.Link{ID: name, Kind: model.KindEthernet, Name: model.Some(name), Match: model.Match{MAC: model.Some(mac)}})
		}
	}
	return cfg
}

const makeNICs = `ip link del group 9 2>/dev/null || true
	for n in 0 1 2; do ip link add eth$n address 02:00:00:00:00:0$n group 9 up type veth peer far$n; done`

// nicNames returns the names of the NICs that are up, in the order of their MACs.
func nicNames(t *testing.T) string {
	return nstest.Shell(t, `ip -brief link show up | awk '/02:00:00:00:00:0/ {sub(/@.*/, "", $1); print $3, $1}' | sort | cut -d' ' -f2 | xargs`)
}

func TestRenameIdle(t *testing.T) {
	nstest.Run(t, func() {
		for _, c := range []struct{ name, setUp, names, want, warning string }{
			{"nothing", "", "eth0 eth1", "eth0 eth1 eth2", ""},
			{"swap", "", "eth1 eth0", "eth1 eth0 eth2", ""},
			{"ring", "", "eth1 eth2 eth0", "eth1 eth2 eth0", ""},
			{"a stranger has the name", "", "- eth0 eth1", "eth2 eth0 eth1", ""},
			{"an alternative name", "ip link property add dev eth0 altname ens3", "ens3", "ens3 eth1 eth2", ""},
			{"absent", "", "lan0 - - lan3", "lan0 eth1 eth2", ""},
			{"busy", "ip addr add 192.0.2.1/24 dev eth0", "eth1 eth0 lan2", "eth0 eth1 lan2", "eth0 is not renamed to eth1: it is in use"},
			{"a busy stranger", "ip addr add 192.0.2.1/24 dev eth0", "- eth0 eth1", "eth0 eth1 eth2", "eth2 is not renamed to eth1"},
			{"twins", "ip link set far0 address 02:00:00:00:00:00", "lan0 lan1", "eth0 lan1 eth2", "only one can be named lan0"},
		} {
			nstest.Shell(t, makeNICs+"\n"+c.setUp)
			_, warnings := RenameIdle(plan.New(naming(c.names), nil), nil)
			if got := nicNames(t); got != c.want {
				t.Errorf("%s: the names are %q, want %q", c.name, got, c.want)
			}
			if text := fmt.Sprint(warnings); !strings.Contains(text, c.warning) || (c.warning == "") != (len(warnings) == 0) || warnings.HasErrors() {
				t.Errorf("%s: the warnings are %s", c.name, text)
			}
		}
	})
}

func TestAFailedRenameLeavesEveryName(t *testing.T) {
	nstest.Run(t, func() {
		nstest.Shell(t, makeNICs)
		state, err := kernel.ReadLinks()
		if err != nil {
			t.Fatal(err)
		}
		err = RenameAll([]Rename{{Link: state.Named("eth0"), To: "eth1"}, {Link: state.Named("eth1"), To: "eth0"}, {Link: state.Named("eth2"), To: "lo"}}, state)
		if got := nicNames(t); err == nil || got != "eth0 eth1 eth2" {
			t.Errorf("the names are %q, and the error is %v", got, err)
		}
	})
}

func TestOnlyTheFilesRenameANamelessLink(t *testing.T) {
	cfg := naming("uplink")
	cfg.Links[0].Name = model.Opt[string]{}
	state := kernel.NewState(&kernel.Link{Index: 2, Name: "ens3", Kind: model.KindEthernet, MAC: cfg.Links[0].Match.MAC.Value})
	rule := render.File{Path: "etc/udev/rules.d/70-persistent-net.rules", Data: []byte(`ATTR{address}=="02:00:00:00:00:00", NAME="uplink"`)}
	without, _ := Renames(plan.New(cfg, nil), nil, state)
	with, _ := Renames(plan.New(cfg, nil), []render.File{rule}, state)
	if got := fmt.Sprint(without, with); got != "[] [ens3 to uplink]" {
		t.Errorf("got %s", got)
	}
}

func TestWaitForNICs(t *testing.T) {
	nstest.Run(t, func() {
		wait := func(limit time.Duration) diag.List {
			ctx, cancel := context.WithTimeout(t.Context(), limit)
			defer cancel()
			absent, err := WaitForNICs(ctx, naming("lan0"))
			if err != nil {
				t.Error(err)
			}
			return absent
		}
		if got := fmt.Sprint(wait(time.Millisecond)); !strings.Contains(got, "no NIC with the MAC 02:00:00:00:00:00") {
			t.Errorf("got %s", got)
		}
		done := make(chan diag.List)
		go func() { done <- wait(30 * time.Second) }()
		nstest.Shell(t, "sleep 0.1\n"+makeNICs)
		if absent := <-done; len(absent) > 0 {
			t.Errorf("got %s", absent)
		}
	})
}
