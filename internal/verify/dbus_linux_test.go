package verify

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/godbus/dbus/v5"

	"netrender/internal/testenv"
)

// privateBus starts a bus that stands for the system's, and returns a connection to it.
func privateBus(t *testing.T) *dbus.Conn {
	testenv.NeedPrograms(t, "dbus-daemon")
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	address, config := "unix:path="+filepath.Join(dir, "bus"), filepath.Join(dir, "conf")
	must(os.WriteFile(config, []byte(`<busconfig><listen>`+address+`</listen>
		<policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>`), 0o600))
	daemon := exec.CommandContext(t.Context(), "dbus-daemon", "--nofork", "--print-address", "--config-file="+config)
	ready, err := daemon.StdoutPipe()
	must(err)
	must(daemon.Start())
	t.Cleanup(func() { _ = daemon.Wait() })
	_, err = bufio.NewReader(ready).ReadString('\n')
	must(err)
	t.Setenv("DBUS_SYSTEM_BUS_ADDRESS", address)
	conn, err := dbus.Connect(address, dbus.WithContext(t.Context()))
	must(err)
	return conn
}

func serve(t *testing.T, conn *dbus.Conn, daemon string, path dbus.ObjectPath, iface string, methods map[string]any) {
	if err := conn.ExportMethodTable(methods, path, iface); err != nil {
		t.Fatal(err)
	}
	if _, err := conn.RequestName(daemon, 0); err != nil {
		t.Fatal(err)
	}
}

// The types are those of NetworkManager's introspection files.
func TestDevicesOverDBus(t *testing.T) {
	const nm = "org.freedesktop.NetworkManager"
	conn, v := privateBus(t), dbus.MakeVariant
	b := openBus(t.Context())
	defer b.close()
	if devices, err := b.devices(); devices != nil || err != nil {
		t.Errorf("with no daemon: %v, %v", devices, err)
	}

	device := func(name string, state, reason uint32, active dbus.ObjectPath) map[string]properties {
		return map[string]properties{nm + ".Device": {
			"Interface": v(name), "StateReason": v(struct{ S, R uint32 }{state, reason}), "ActiveConnection": v(active),
		}}
	}
	objects := map[dbus.ObjectPath]map[string]properties{
		"/d1": device("eth0", 100, 0, "/a"), "/d2": device("eth1", 120, 5, "/"),
		"/a": {nm + ".Connection.Active": {"Id": v("System eth0"), "Connection": v(dbus.ObjectPath("/s"))}},
		"/s": {nm + ".Settings.Connection": {"Filename": v("/etc/ifcfg-eth0")}},
	}
	serve(t, conn, nm, "/org/freedesktop", "org.freedesktop.DBus.ObjectManager", map[string]any{
		"GetManagedObjects": func() (map[dbus.ObjectPath]map[string]properties, *dbus.Error) { return objects, nil },
	})
	devices, err := b.devices()
	want := `map[eth0:connected, with the profile "System eth0" from /etc/ifcfg-eth0 eth1:failed: no address came from DHCP or from a router]`
	if got := fmt.Sprint(devices); got != want || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}

// The types are those of org.freedesktop.resolve1(5).
func TestResolvedOverDBus(t *testing.T) {
	type server struct {
		Index, Family int32
		Address       []byte
	}
	type domain struct {
		Index     int32
		Name      string
		RouteOnly bool
	}
	values := properties{
		"DNS":     dbus.MakeVariant([]server{{2, 2, []byte{192, 0, 2, 53}}}),
		"Domains": dbus.MakeVariant([]domain{{0, "A.example", false}, {2, ".", true}}),
	}
	serve(t, privateBus(t), "org.freedesktop.resolve1", "/org/freedesktop/resolve1", "org.freedesktop.DBus.Properties", map[string]any{
		"Get": func(_, name string) (dbus.Variant, *dbus.Error) { return values[name], nil },
	})
	b := openBus(t.Context())
	defer b.close()
	resolver, err := b.resolved()
	if got := fmt.Sprint(resolver); got != "{systemd-resolved [{2 192.0.2.53}] [{0 a.example} {2 ~}]}" || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}
