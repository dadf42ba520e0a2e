// Package lease borrows a network for as long as it takes to ask a metadata
// service: it sets NICs up, takes DHCPv4 leases in process, and afterwards
// removes exactly what it added.
package lease

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/insomniacslk/dhcp/dhcpv4"

	"netrender/internal/kernel"
	"netrender/internal/plan"
	"netrender/model"
)

// A Lease is what a DHCP server has granted to one NIC. It is never released,
// so that the server gives the back end the same address.
type Lease struct {
	NIC     string
	Address netip.Prefix
	Routes  []kernel.Route
	DNS     []netip.Addr

	index int
}

func (l *Lease) String() string { return fmt.Sprintf("%s on %s", l.Address, l.NIC) }

// microsoftRoutes is the code that classless routes had before RFC 3442.
const microsoftRoutes = dhcpv4.GenericOptionCode(249)

func wantedOptions() dhcpv4.Modifier {
	return dhcpv4.WithRequestedOptions(dhcpv4.OptionClasslessStaticRoute, microsoftRoutes, dhcpv4.OptionInterfaceMTU)
}

func fromAck(nic *kernel.Link, ack *dhcpv4.DHCPv4) (*Lease, error) {
	addr := addrOf(ack.YourIPAddr)
	if !addr.IsGlobalUnicast() && !addr.IsLinkLocalUnicast() {
		return nil, fmt.Errorf("the server gave the address %s", ack.YourIPAddr)
	}
	bits, size := ack.SubnetMask().Size()
	if size == 0 || bits == 0 {
		bits, _ = ack.YourIPAddr.DefaultMask().Size()
	}
	l := &Lease{NIC: nic.Name, Address: netip.PrefixFrom(addr, bits), index: nic.Index}
	for _, server := range ack.DNS() {
		l.DNS = append(l.DNS, addrOf(server))
	}
	mtu := routeMTU(nic, ack)
	for _, given := range routesOf(ack) {
		bits, _ := given.Dest.Mask.Size()
		r := kernel.Route{
			To: netip.PrefixFrom(addrOf(given.Dest.IP), bits).Masked(), Table: plan.MainTable, MTU: mtu, Origin: kernel.OriginDHCP,
		}
		if via := addrOf(given.Router); via.IsUnspecified() || via == addr {
			r.Scope = model.ScopeLink
		} else {
			// Some clouds lease a /32, with a gateway outside it.
			r.Via, r.OnLink = via, !l.Address.Contains(via)
		}
		l.Routes = append(l.Routes, r)
	}
	return l, nil
}

// routesOf follows RFC 3442: with classless routes, the router option does not count.
func routesOf(ack *dhcpv4.DHCPv4) dhcpv4.Routes {
	for _, code := range []dhcpv4.OptionCode{dhcpv4.OptionClasslessStaticRoute, microsoftRoutes} {
		var routes dhcpv4.Routes
		if err := routes.FromBytes(ack.Options.Get(code)); err == nil && len(routes) > 0 {
			return routes
		}
	}
	if routers := ack.Router(); len(routers) > 0 {
		return dhcpv4.Routes{{Dest: &net.IPNet{IP: net.IPv4zero, Mask: net.CIDRMask(0, 32)}, Router: routers[0]}}
	}
	return nil
}

// routeMTU returns the network's MTU if it is below the NIC's, as on a tunnelled
// tenant network. It goes on the routes, which leaves the NIC as it is.
func routeMTU(nic *kernel.Link, ack *dhcpv4.DHCPv4) uint32 {
	const least = 576
	option := ack.Options.Get(dhcpv4.OptionInterfaceMTU)
	if len(option) != 2 {
		return 0
	}
	if mtu := uint32(binary.BigEndian.Uint16(option)); mtu >= least && mtu < nic.MTU {
		return mtu
	}
	return 0
}

func addrOf(ip net.IP) netip.Addr {
	addr, _ := netip.AddrFromSlice(ip)
	return addr.Unmap()
}

// Add gives the NIC the lease's address and routes, less those that it has
// already, and returns the function that removes them. That must be called even
// after an error, which may be about one route of many.
//
// The kernel drops the address after lifetime, should the process be killed.
func (l *Lease) Add(lifetime time.Duration) (remove func() error, err error) {
	var undo []func() error
	remove = func() error {
		var errs []error
		for _, step := range slices.Backward(undo) {
			errs = append(errs, step())
		}
		return errors.Join(errs...)
	}
	before, err := kernel.Read()
	if err != nil {
		return remove, err
	}
	nic := before.At(l.index)
	if nic == nil {
		return remove, fmt.Errorf("%s is gone", l.NIC)
	}

	if !slices.ContainsFunc(nic.Addresses, func(a kernel.Address) bool { return a.Prefix == l.Address }) {
		address := kernel.Address{Prefix: l.Address, Lifetime: lifetime}
		if err := nic.AddAddress(address); err != nil {
			return remove, err
		}
		undo = append(undo, func() error { return cmp.Or(nic.RemoveAddress(address), restoreRoutes(nic)) })
	}
	var errs []error
	for _, r := range l.Routes {
		if slices.ContainsFunc(nic.Routes, func(had kernel.Route) bool { return had.To == r.To && had.Via == r.Via && had.Table == r.Table }) {
			continue
		}
		if err := kernel.AddRoute(nic, r); err != nil {
			errs = append(errs, err)
			continue
		}
		undo = append(undo, func() error { return kernel.RemoveRoute(nic, r) })
	}
	return remove, errors.Join(errs...)
}

// restoreRoutes puts back the routes that nic had without an IPv4 address: the
// kernel drops every IPv4 route of a link together with its last address.
func restoreRoutes(nic *kernel.Link) error {
	if slices.ContainsFunc(nic.Addresses, func(a kernel.Address) bool { return a.Prefix.Addr().Is4() }) {
		return nil
	}
	var errs []error
	for _, viaGateway := range []bool{false, true} {
		for _, r := range nic.Routes {
			if r.To.Addr().Is4() && r.Via.IsValid() == viaGateway {
				errs = append(errs, kernel.AddRoute(nic, r))
			}
		}
	}
	return errors.Join(errs...)
}
