package kernel

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/vishvananda/netlink"
	"github.com/vishvananda/netlink/nl"
	"golang.org/x/sys/unix"

	"netrender/model"
)

// The methods here change the kernel, and leave the Link as it was read. They
// go by its index, which a rename does not change. Removing what is gone, or
// adding what is there, is no error: a back end may be at work on the same link.

func (l *Link) handle() netlink.Link {
	return &netlink.Device{LinkAttrs: netlink.LinkAttrs{Index: l.Index, Name: l.Name}}
}

func failure(err error, harmless []error, format string, args ...any) error {
	if err == nil || slices.ContainsFunc(harmless, func(target error) bool { return errors.Is(err, target) }) {
		return nil
	}
	return fmt.Errorf(format+": %w", append(args, err)...)
}

func gone() []error    { return []error{unix.ENODEV, unix.ESRCH, unix.ENOENT, unix.EADDRNOTAVAIL} }
func present() []error { return []error{unix.EEXIST} }

// SetUp sets l up or down.
func (l *Link) SetUp(up bool) error {
	if up {
		return failure(netlink.LinkSetUp(l.handle()), nil, "setting %s up", l.Name)
	}
	return failure(netlink.LinkSetDown(l.handle()), gone(), "setting %s down", l.Name)
}

// SetName renames l. Kernels before 6.2 do that only to a link that is down.
func (l *Link) SetName(name string) error {
	return failure(netlink.LinkSetName(l.handle(), name), nil, "renaming %s to %s", l.Name, name)
}

// RemoveAltName frees one of l's other names.
func (l *Link) RemoveAltName(name string) error {
	return failure(netlink.LinkDelAltName(l.handle(), name), gone(), "taking the name %s from %s", name, l.Name)
}

// SetMTU sets l's MTU.
func (l *Link) SetMTU(mtu uint32) error {
	return failure(netlink.LinkSetMTU(l.handle(), int(mtu)), nil, "setting the MTU of %s to %d", l.Name, mtu)
}

// SetMAC sets l's MAC.
func (l *Link) SetMAC(mac model.MAC) error {
	return failure(netlink.LinkSetHardwareAddr(l.handle(), mac.AsSlice()), nil, "setting the MAC of %s to %s", l.Name, mac)
}

// SetMaster makes l a port of master, or of nothing if master is nil.
func (l *Link) SetMaster(master *Link) error {
	if master == nil {
		return failure(netlink.LinkSetNoMaster(l.handle()), gone(), "taking %s from its master", l.Name)
	}
	return failure(netlink.LinkSetMasterByIndex(l.handle(), master.Index), nil, "adding %s to %s", l.Name, master.Name)
}

// Delete deletes l, and with it every VLAN on it.
func (l *Link) Delete() error {
	return failure(netlink.LinkDel(l.handle()), gone(), "deleting %s", l.Name)
}

// Recreate makes a bond, bridge or VLAN like l, with no ports. A VLAN goes on parent.
func (l *Link) Recreate(parent *Link) error {
	options := optionsOf(l.Kind)
	if err := l.newLink(unix.NLM_F_CREATE|unix.NLM_F_EXCL, parent, options[0]); err != nil {
		return failure(err, present(), "making %s", l.Name)
	}
	for _, o := range options[1:] {
		if _, has := l.Options[o.name]; has && o.name != "primary" {
			// The kernel lists every option of a bond, but refuses those that the mode does not use.
			_ = l.newLink(0, nil, o)
		}
	}
	return nil
}

func (l *Link) newLink(flags int, parent *Link, o option) error {
	request := nl.NewNetlinkRequest(unix.RTM_NEWLINK, flags|unix.NLM_F_ACK)
	request.AddData(nl.NewIfInfomsg(unix.AF_UNSPEC))
	request.AddData(nl.NewRtAttr(unix.IFLA_IFNAME, nl.ZeroTerminated(l.Name)))
	if parent != nil {
		request.AddData(nl.NewRtAttr(unix.IFLA_LINK, nl.Uint32Attr(uint32(parent.Index))))
	}
	info := nl.NewRtAttr(unix.IFLA_LINKINFO, nil)
	info.AddRtAttr(unix.IFLA_INFO_KIND, nl.NonZeroTerminated(string(l.Kind)))
	info.AddRtAttr(unix.IFLA_INFO_DATA, nil).AddChild(o.encode(l.Options[o.name]))
	request.AddData(info)
	_, err := request.Execute(unix.NETLINK_ROUTE, 0)
	return err
}

// AddAddress gives l an address.
func (l *Link) AddAddress(a Address) error {
	seconds := int(a.Lifetime / time.Second)
	addr := &netlink.Addr{IPNet: ipNet(a.Prefix), Broadcast: a.Broadcast.AsSlice(), ValidLft: seconds, PreferedLft: seconds}
	if a.Label != l.Name {
		addr.Label = a.Label
	}
	return failure(netlink.AddrAdd(l.handle(), addr), present(), "adding %s to %s", a.Prefix, l.Name)
}

// RemoveAddress takes an address from l.
func (l *Link) RemoveAddress(a Address) error {
	return failure(netlink.AddrDel(l.handle(), &netlink.Addr{IPNet: ipNet(a.Prefix)}), gone(), "removing %s from %s", a.Prefix, l.Name)
}

// AddRoute adds a route through l, which is nil for one that drops packets.
func AddRoute(l *Link, r Route) error {
	return failure(netlink.RouteAppend(netlinkRoute(l, r)), present(), "adding the route %s", r)
}

// RemoveRoute is the reverse of AddRoute.
func RemoveRoute(l *Link, r Route) error {
	return failure(netlink.RouteDel(netlinkRoute(l, r)), gone(), "removing the route %s", r)
}

func netlinkRoute(l *Link, r Route) *netlink.Route {
	route := &netlink.Route{
		Dst: ipNet(r.To), Src: r.Source.AsSlice(), Table: int(r.Table), Priority: int(r.Metric), MTU: int(r.MTU),
		Type: routeTypeNumber(r.Type), Protocol: netlink.RouteProtocol(r.Origin),
	}
	if l != nil {
		route.LinkIndex = l.Index
	}
	if r.Via.Is6() && r.To.Addr().Is4() {
		route.Via = &netlink.Via{AddrFamily: netlink.FAMILY_V6, Addr: r.Via.AsSlice()}
	} else {
		route.Gw = r.Via.AsSlice()
	}
	if r.OnLink {
		route.Flags = unix.RTNH_F_ONLINK
	}
	switch r.Scope {
	case model.ScopeLink:
		route.Scope = netlink.SCOPE_LINK
	case model.ScopeHost:
		route.Scope = netlink.SCOPE_HOST
	}
	return route
}

// AddRule adds a rule that is not Exotic.
func AddRule(r Rule) error {
	return failure(netlink.RuleAdd(netlinkRule(r)), present(), "adding the rule %s", r)
}

// RemoveRule is the reverse of AddRule.
func RemoveRule(r Rule) error {
	return failure(netlink.RuleDel(netlinkRule(r)), gone(), "removing the rule %s", r)
}

func netlinkRule(r Rule) *netlink.Rule {
	rule := netlink.NewRule()
	rule.Family, rule.Src, rule.Dst = familyNumber(r.Family), ipNet(r.From), ipNet(r.To)
	rule.Table, rule.Priority, rule.Mark, rule.Tos = int(r.Table), int(r.Priority), r.Mark, uint(r.TOS)
	return rule
}

func ipNet(p netip.Prefix) *net.IPNet {
	if !p.IsValid() {
		return nil
	}
	return &net.IPNet{IP: p.Addr().AsSlice(), Mask: net.CIDRMask(p.Bits(), p.Addr().BitLen())}
}
