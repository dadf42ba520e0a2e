// Package boottest gives a test NICs, with DHCP and HTTP servers at their far
// ends. It works only inside nstest.Run.
package boottest

import (
	"fmt"
	"net"
	"net/http"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/insomniacslk/dhcp/dhcpv4"
	"github.com/insomniacslk/dhcp/dhcpv4/server4"
	"github.com/vishvananda/netlink"
	"github.com/vishvananda/netns"

	"netrender/internal/kernel/nstest"
)

// Router is the address of the far end of every wire, in a /24.
const Router = "192.0.2.1"

// A Wire leads from a NIC, which starts down, to a namespace of its own.
type Wire struct {
	t         *testing.T
	namespace string
	// Discovers counts the DHCP server's DISCOVER messages.
	Discovers atomic.Int32
}

var wires atomic.Int32

// Plug makes a NIC that lasts until the test ends.
func Plug(t *testing.T, name, mac string) *Wire {
	t.Helper()
	w := &Wire{t: t, namespace: fmt.Sprintf("wire%d", wires.Add(1))}
	nstest.Shell(t, fmt.Sprintf(`ip netns add %[1]s
		ip link add name %[2]s address %[3]s type veth peer name far netns %[1]s
		ip -netns %[1]s -batch - <<-END
			address add %[4]s/24 dev far
			link set far up
			link set lo up
		END`, w.namespace, name, mac, Router))
	t.Cleanup(func() {
		// The test's context has ended, and the NIC may have another name.
		w.inside(func() error { return netlink.LinkDel(&netlink.Device{LinkAttrs: netlink.LinkAttrs{Name: "far"}}) })
	})
	return w
}

// IP runs "ip ARGS" at the far end.
func (w *Wire) IP(args string) {
	w.t.Helper()
	nstest.Shell(w.t, "ip -netns "+w.namespace+" "+args)
}

// inside runs f at the far end. The sockets that it opens stay there.
func (w *Wire) inside(f func() error) {
	w.t.Helper()
	result := make(chan error)
	go func() {
		// The thread stays locked, so that it ends with this goroutine.
		runtime.LockOSThread()
		handle, err := netns.GetFromName(w.namespace)
		if err == nil {
			defer handle.Close() //nolint:errcheck // only entered
			err = netns.Set(handle)
		}
		if err == nil {
			err = f()
		}
		result <- err
	}()
	if err := <-result; err != nil {
		w.t.Fatal(err)
	}
}

// DHCP leases address, in a /24, with Router as the gateway. The modifiers
// change every reply.
func (w *Wire) DHCP(address string, modifiers ...dhcpv4.Modifier) *Wire {
	w.t.Helper()
	router := net.ParseIP(Router)
	handle := func(conn net.PacketConn, _ net.Addr, request *dhcpv4.DHCPv4) {
		kind := dhcpv4.MessageTypeAck
		if request.MessageType() == dhcpv4.MessageTypeDiscover {
			kind = dhcpv4.MessageTypeOffer
			w.Discovers.Add(1)
		}
		reply, err := dhcpv4.NewReplyFromRequest(request, dhcpv4.PrependModifiers(modifiers,
			dhcpv4.WithMessageType(kind), dhcpv4.WithYourIP(net.ParseIP(address)), dhcpv4.WithNetmask(net.CIDRMask(24, 32)),
			dhcpv4.WithOption(dhcpv4.OptRouter(router)), dhcpv4.WithOption(dhcpv4.OptServerIdentifier(router)))...)
		if err == nil {
			_, _ = conn.WriteTo(reply.ToBytes(), &net.UDPAddr{IP: net.IPv4bcast, Port: dhcpv4.ClientPort})
		}
	}
	w.inside(func() error {
		server, err := server4.NewServer("far", &net.UDPAddr{Port: dhcpv4.ServerPort}, handle)
		if err == nil {
			go server.Serve() //nolint:errcheck // it ends when it is closed
			w.t.Cleanup(func() { _ = server.Close() })
		}
		return err
	})
	return w
}

// HTTP serves at the far end, on a port of all its addresses.
func (w *Wire) HTTP(port int, handler http.Handler) *Wire {
	w.t.Helper()
	w.inside(func() error {
		listener, err := net.Listen("tcp", fmt.Sprintf(":%d", port))
		if err == nil {
			server := &http.Server{Handler: handler}
			go server.Serve(listener) //nolint:errcheck // it ends when it is closed
			w.t.Cleanup(func() { _ = server.Close() })
		}
		return err
	})
	return w
}

// UDP returns a socket at the far end.
func (w *Wire) UDP(port int) (conn net.PacketConn) {
	w.t.Helper()
	w.inside(func() (err error) {
		conn, err = net.ListenPacket("udp4", fmt.Sprintf(":%d", port))
		return err
	})
	w.t.Cleanup(func() { _ = conn.Close() })
	return conn
}

// Network returns all that a teardown has to put back, as ip(8) shows it. What
// the kernel sets a moment after a change, such as the carrier, is left out.
func Network(t *testing.T) string {
	t.Helper()
	return nstest.Shell(t, `ip -oneline link | sed -E 's/(NO-CARRIER,|,LOWER_UP| qdisc [a-z_]+| state [A-Z]+| link-netns.*)//g'
		ip -oneline address show scope global; ip -4 route show table all | sed 's/ linkdown//'`)
}
