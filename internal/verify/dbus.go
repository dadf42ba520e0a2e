package verify

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"time"

	"github.com/godbus/dbus/v5"
)

// A bus asks the daemons on the system's D-Bus. It never starts one.
type bus struct {
	// conn is nil on a machine that has no bus.
	conn   *dbus.Conn
	ctx    context.Context
	cancel context.CancelFunc
}

// busLimit bounds all the questions of one snapshot, since a daemon may hang.
const busLimit = 15 * time.Second

var errNotRunning = errors.New("the daemon is not running")

func openBus(ctx context.Context) *bus {
	b := &bus{}
	b.ctx, b.cancel = context.WithTimeout(ctx, busLimit)
	if conn, err := dbus.ConnectSystemBus(dbus.WithContext(b.ctx)); err == nil {
		b.conn = conn
	}
	return b
}

// close ends the connection, which lasts as long as its context.
func (b *bus) close() { b.cancel() }

func (b *bus) runs(daemon string) bool {
	var has bool
	return b.conn != nil &&
		b.conn.BusObject().CallWithContext(b.ctx, "org.freedesktop.DBus.NameHasOwner", 0, daemon).Store(&has) == nil && has
}

type properties = map[string]dbus.Variant

// property returns the zero value for a property that is missing, as a newer
// one is from an older daemon.
func property[T any](all properties, name string) T {
	var value T
	if variant, has := all[name]; has {
		_ = dbus.Store([]any{variant.Value()}, &value)
	}
	return value
}

// devices returns NetworkManager's devices by name, or nil if it does not run.
func (b *bus) devices() (map[string]Device, error) {
	const nm = "org.freedesktop.NetworkManager"
	if !b.runs(nm) {
		return nil, nil
	}
	// One call gives every object, all from the same moment.
	var objects map[dbus.ObjectPath]map[string]properties
	err := b.conn.Object(nm, "/org/freedesktop").
		CallWithContext(b.ctx, "org.freedesktop.DBus.ObjectManager.GetManagedObjects", dbus.FlagNoAutoStart).Store(&objects)
	if err != nil {
		return nil, err
	}
	devices := map[string]Device{}
	for _, object := range objects {
		all, isDevice := object[nm+".Device"]
		if !isDevice {
			continue
		}
		status := property[struct{ State, Reason uint32 }](all, "StateReason")
		active := objects[property[dbus.ObjectPath](all, "ActiveConnection")][nm+".Connection.Active"]
		profile := objects[property[dbus.ObjectPath](active, "Connection")][nm+".Settings.Connection"]
		d := Device{
			Name: property[string](all, "Interface"), State: stateText(status.State),
			Profile: property[string](active, "Id"), File: property[string](profile, "Filename"),
		}
		if !d.Activated() {
			d.Reason = reasonText(status.Reason)
		}
		// A profile for a link that does not exist has a device too, which must
		// not hide a real one of the same name.
		if _, taken := devices[d.Name]; !taken || property[bool](all, "Real") {
			devices[d.Name] = d
		}
	}
	return devices, nil
}

// resolved returns what systemd-resolved has for each link and for the machine.
func (b *bus) resolved() (Resolver, error) {
	const daemon = "org.freedesktop.resolve1"
	if !b.runs(daemon) {
		return Resolver{}, errNotRunning
	}
	get := func(name string, value any) error {
		return b.conn.Object(daemon, "/org/freedesktop/resolve1").
			CallWithContext(b.ctx, "org.freedesktop.DBus.Properties.Get", dbus.FlagNoAutoStart, daemon+".Manager", name).Store(value)
	}
	var servers []struct {
		Index, Family int32
		Address       []byte
	}
	var domains []struct {
		Index     int32
		Name      string
		RouteOnly bool
	}
	if err := cmp.Or(get("DNS", &servers), get("Domains", &domains)); err != nil {
		return Resolver{}, err
	}
	r := Resolver{Source: resolvedName}
	for _, server := range servers {
		addr, _ := netip.AddrFromSlice(server.Address)
		r.Servers = append(r.Servers, OnLink[netip.Addr]{int(server.Index), addr})
	}
	for _, domain := range domains {
		if domain.RouteOnly {
			domain.Name = "~" + domain.Name
		}
		r.Domains = append(r.Domains, OnLink[string]{int(domain.Index), plainDomain(domain.Name)})
	}
	return r, nil
}
