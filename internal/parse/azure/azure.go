// Package azure reads the network part of Azure's instance metadata.
//
// The metadata lists addresses and no settings. What to do with them is
// cloud-init's choice, which Microsoft maintains: every NIC runs DHCP for its
// first address and has the others statically, and the first NIC wins both the
// default route and DNS.
package azure

import (
	"net/netip"
	"strconv"

	"netrender/diag"
	"netrender/internal/parse/read"
	"netrender/model"
)

// Read reads the mapping that holds "interface".
func Read(r *read.Reader, root read.Field) {
	m := root.Map("Azure's network metadata")
	for i, f := range m.Get("interface").List() {
		if r.Stopped() {
			return
		}
		nic(r, i, f.Map("this interface"))
	}
	m.Done()
}

func nic(r *read.Reader, index int, m *read.Map) {
	name, mac := "eth"+strconv.Itoa(index), m.Get("macAddress").Required()
	v4, v6 := readFamily(m.Get("ipv4")), readFamily(m.Get("ipv6"))
	m.Done()
	if !v4.first.Set && !v6.first.Set {
		r.Report(diag.Notef(m.Pos, "leaving %s alone, since Azure has given it no address", name))
		return
	}
	link := r.AddNamed(name, model.KindEthernet, m.Pos)
	r.MatchMAC(link, mac)
	if !link.Match.MAC.Set {
		r.Reject(link)
	}
	overrides := model.DHCPOverrides{RouteMetric: model.At(uint32(100*(index+1)), m.Pos)}
	if index > 0 {
		overrides.UseDNS = model.At(false, m.Pos)
	}
	link.DHCP4, link.DHCP4Overrides = model.At(true, m.Pos), overrides
	link.Auto6 = model.At(model.Auto6Off, m.Pos)
	if v6.first.Set {
		link.Auto6, link.DHCP6Overrides = model.At(model.Auto6DHCP, v6.first.Pos), overrides
	}
	link.Addresses = append(link.Addresses, v4.others...)
	link.Addresses = append(link.Addresses, v6.others...)
}

// A family is what one NIC has of IPv4 or of IPv6.
type family struct {
	// first is the address that DHCP gives.
	first  model.Opt[netip.Addr]
	others []model.Address
}

func readFamily(f read.Field) family {
	m := f.Map(f.Key)
	var lengths []read.Field
	for _, subnet := range m.Get("subnet").List() {
		sm := subnet.Map("a subnet")
		sm.Accept("address")
		if length := sm.Get("prefix"); length.Given() && lengths == nil {
			lengths = append(lengths, length)
		}
		sm.Done()
	}
	var found family
	for i, address := range m.Get("ipAddress").List() {
		am := address.Map("an address")
		// The public address is translated outside the machine.
		am.Accept("publicIpAddress")
		private := am.Get("privateIpAddress").Required()
		am.Done()
		var prefix model.Opt[netip.Prefix]
		switch {
		case i == 0:
			found.first = private.Addr()
		case f.Key == "ipv6":
			// Azure seldom lists an IPv6 subnet, and its routers advertise it.
			prefix = private.AddressOrHost(lengths...)
		default:
			prefix = private.Address(lengths...)
		}
		if prefix.Set {
			found.others = append(found.others, model.Address{Prefix: prefix.Value, Pos: prefix.Pos})
		}
	}
	m.Done()
	return found
}
