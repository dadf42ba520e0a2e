package kernel

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/vishvananda/netlink"

	"netrender/internal/kernel/nstest"
	"netrender/model"
)

func TestDumpRetriesOnlySoOften(t *testing.T) {
	for _, c := range []struct {
		failures, calls int
		cause, want     error
	}{
		{2, 3, netlink.ErrDumpInterrupted, nil},
		{99, dumpTries, netlink.ErrDumpInterrupted, netlink.ErrDumpInterrupted},
		{99, 1, errors.ErrUnsupported, errors.ErrUnsupported},
	} {
		calls := 0
		list, err := dump("links", func() ([]string, error) {
			if calls++; calls <= c.failures {
				return []string{"partial"}, c.cause
			}
			return []string{"whole"}, nil
		})
		if calls != c.calls || !errors.Is(err, c.want) || slices.Contains(list, "partial") {
			t.Errorf("after %d of %q: %d calls gave %v, %v", c.failures, c.cause, calls, list, err)
		}
	}
}

func TestOptionsRoundTrip(t *testing.T) {
	values := map[string]string{
		"mode": "802.3ad", "miimon": "70000", "ad_user_port_key": "300", "use_carrier": "1",
		"arp_ip_target": "10.0.0.1,10.0.0.2", "ad_actor_system": "02:00:00:00:00:01",
	}
	for _, o := range bondOptions() {
		if want, has := values[o.name]; has {
			if got := o.decode(parseAttributes(o.encode(want).Serialize())[o.attribute]); got != want {
				t.Errorf("%s: got %q, want %q", o.name, got, want)
			}
		}
	}
}

func TestMatchPassesOverLinksThatBorrowAMAC(t *testing.T) {
	mac, _ := model.ParseMAC("52:54:00:00:00:01")
	other, _ := model.ParseMAC("52:54:00:00:00:02")
	state := NewState(
		&Link{Index: 1, Name: "nic", Kind: model.KindEthernet, MAC: mac, PermanentMAC: mac, MasterIndex: 3},
		&Link{Index: 2, Name: "second", Kind: model.KindEthernet, MAC: mac, PermanentMAC: other, MasterIndex: 3},
		&Link{Index: 3, Name: "bond0", Kind: model.KindBond, MAC: mac},
		&Link{Index: 4, Name: "vf", Kind: model.KindEthernet, MAC: mac, PermanentMAC: mac, MasterIndex: 1},
	)
	if found := state.Match(model.Match{MAC: model.Some(mac)}); len(found) != 1 || found[0].Name != "nic" {
		t.Errorf("found %v", found)
	}
}

// What was read can be put back, so that ip shows the same.
func TestWhatIsReadCanBeRestored(t *testing.T) {
	nstest.Run(t, func() {
		const show = "ip -4 -o addr show br0 | cut -d' ' -f2-; ip -4 route show table all dev br0; ip route show type blackhole; " +
			"cd /sys/class/net/br0/bridge; cat priority hello_time"
		nstest.Shell(t, `ip link add br0 up type bridge priority 77 hello_time 400
			ip addr add 192.0.2.10/24 broadcast + dev br0 label br0:x
			ip route add 10.1.0.0/16 via 198.51.100.1 dev br0 onlink metric 5 mtu 1300 proto static
			ip route add default via 192.0.2.1 src 192.0.2.10
			ip route add blackhole 10.2.0.0/16`)
		want := nstest.Shell(t, show)
		before, err := Read()
		if err != nil {
			t.Fatal(err)
		}
		was := before.Named("br0")
		if err := errors.Join(was.Delete(), was.Delete(), RemoveRoute(nil, before.Rejects[0]), was.Recreate(nil)); err != nil {
			t.Fatal(err)
		}
		now, err := ReadLinks()
		if err != nil {
			t.Fatal(err)
		}
		l := now.Named("br0")
		err = errors.Join(l.SetUp(true), l.AddAddress(was.Addresses[0]), l.AddAddress(was.Addresses[0]), AddRoute(nil, before.Rejects[0]))
		for _, r := range was.Routes {
			if r.Static() {
				err = errors.Join(err, AddRoute(l, r))
			}
		}
		if got := nstest.Shell(t, show); err != nil || got != want {
			t.Error(fmt.Errorf("got\n%s\nwant\n%s\nerror: %w", got, want, err))
		}
	})
}
