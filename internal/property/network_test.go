package property

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"pgregory.net/rapid"
)

// A link is part of a network that all three main formats can describe.
type link struct {
	kind, name, mac string
	mtu             int
	ports           []string // of a bond
	mode            string
	parent          string // of a VLAN
	tag             int
	dhcp4           bool
	subnets         []subnet
}

type subnet struct {
	address netip.Prefix
	routes  []route
	dns     []netip.Addr
}

type route struct {
	to     netip.Prefix
	via    netip.Addr
	metric int
}

type network []link

func drawNetwork(t *rapid.T) network {
	var n network
	nic := func(name string) link {
		return link{kind: "physical", name: name, mac: fmt.Sprintf("52:54:00:12:34:%02d", len(n)), mtu: rapid.IntRange(1280, 9000).Draw(t, "mtu")}
	}
	for i := range rapid.IntRange(1, 3).Draw(t, "NICs") {
		n = append(n, addressed(t, nic(fmt.Sprint("lan", i)), len(n)))
	}
	if rapid.Bool().Draw(t, "bond") {
		n = append(n, nic("port0"))
		n = append(n, nic("port1"))
		bond := nic("bond0")
		bond.kind, bond.ports = "bond", []string{"port0", "port1"}
		bond.mode = rapid.SampledFrom([]string{"802.3ad", "active-backup", "balance-rr"}).Draw(t, "mode")
		n = append(n, addressed(t, bond, len(n)))
	}
	parent := n[len(n)-1]
	for _, tag := range rapid.SliceOfNDistinct(rapid.IntRange(1, 4094), 0, 3, rapid.ID).Draw(t, "tags") {
		vlan := nic(fmt.Sprint(parent.name, ".", tag))
		vlan.kind, vlan.parent, vlan.tag, vlan.mtu = "vlan", parent.name, tag, min(vlan.mtu, parent.mtu)
		n = append(n, addressed(t, vlan, len(n)))
	}
	return rapid.Permutation(n).Draw(t, "order")
}

func addressed(t *rapid.T, l link, index int) link {
	l.dhcp4 = rapid.Bool().Draw(t, "dhcp4")
	for _, family := range []struct{ network, remote, anywhere string }{
		{"10.%d.0.1/24", "172.16.%d.0/24", "0.0.0.0/0"},
		{"2001:db8:%d::1/64", "2001:db8:ff:%d::/64", "::/0"},
	} {
		if !rapid.Bool().Draw(t, "static") {
			continue
		}
		router := netip.MustParsePrefix(fmt.Sprintf(family.network, index))
		s := subnet{address: netip.PrefixFrom(router.Addr().Next(), router.Bits())}
		for _, to := range []string{family.anywhere, fmt.Sprintf(family.remote, index)} {
			if rapid.Bool().Draw(t, "route") {
				s.routes = append(s.routes, route{netip.MustParsePrefix(to), router.Addr(), 100*index + rapid.IntRange(1, 99).Draw(t, "metric")})
			}
		}
		if rapid.Bool().Draw(t, "DNS") {
			s.dns = []netip.Addr{router.Addr()}
		}
		l.subnets = append(l.subnets, s)
	}
	return l
}

// join writes each element with write, with commas between them.
func join[T any](list []T, write func(T) string) string {
	parts := make([]string, len(list))
	for i, each := range list {
		parts[i] = write(each)
	}
	return strings.Join(parts, ", ")
}

func quoted[T any](value T) string { return fmt.Sprintf("%q", fmt.Sprint(value)) }

func netmask(p netip.Prefix) string {
	mask, _ := netip.AddrFromSlice(net.CIDRMask(p.Bits(), p.Addr().BitLen()))
	return mask.String()
}

// acceptRA says in version 1 or 2 what a static IPv6 network means in network_data.json.
func (l link) acceptRA() string {
	if slices.ContainsFunc(l.subnets, func(s subnet) bool { return s.address.Addr().Is6() }) {
		return ", accept-ra: false"
	}
	return ""
}

func (n network) v1() string {
	return "version: 1\nconfig: [" + join(n, func(l link) string {
		text := fmt.Sprintf("{type: %s, name: %s, mac_address: %q, mtu: %d", l.kind, l.name, l.mac, l.mtu)
		switch l.kind {
		case "bond":
			text += fmt.Sprintf(", bond_interfaces: [%s], params: {bond-mode: %s, bond-miimon: 100}", join(l.ports, quoted), l.mode)
		case "vlan":
			text += fmt.Sprintf(", vlan_link: %s, vlan_id: %d", l.parent, l.tag)
		}
		text += l.acceptRA() + ", subnets: ["
		if l.dhcp4 {
			text += "{type: dhcp4}, "
		}
		return text + join(l.subnets, func(s subnet) string {
			return fmt.Sprintf("{type: static, address: %q, dns_nameservers: [%s], routes: [%s]}", s.address, join(s.dns, quoted),
				join(s.routes, func(r route) string {
					return fmt.Sprintf("{destination: %q, gateway: %q, metric: %d}", r.to, r.via, r.metric)
				}))
		}) + "]}"
	}) + "]\n"
}

func (n network) v2() string {
	sections := map[string]string{}
	for _, l := range n {
		text := fmt.Sprintf("  %s: {mtu: %d, ", l.name, l.mtu)
		switch l.kind {
		case "bond":
			text += fmt.Sprintf("macaddress: %q, interfaces: [%s], parameters: {mode: %s, mii-monitor-interval: 100}", l.mac, join(l.ports, quoted), l.mode)
		case "vlan":
			text += fmt.Sprintf("macaddress: %q, link: %s, id: %d", l.mac, l.parent, l.tag)
		default:
			text += fmt.Sprintf("match: {macaddress: %q}, set-name: %s", l.mac, l.name)
		}
		if l.dhcp4 {
			text += ", dhcp4: true"
		}
		text += l.acceptRA()
		var routes []route
		var dns []netip.Addr
		for _, s := range l.subnets {
			routes, dns = append(routes, s.routes...), append(dns, s.dns...)
		}
		sections[l.kind] += text + fmt.Sprintf(", addresses: [%s], nameservers: {addresses: [%s]}, routes: [%s]}\n",
			join(l.subnets, func(s subnet) string { return quoted(s.address) }), join(dns, quoted),
			join(routes, func(r route) string { return fmt.Sprintf("{to: %q, via: %q, metric: %d}", r.to, r.via, r.metric) }))
	}
	return "version: 2\nethernets:\n" + sections["physical"] + "bonds:\n" + sections["bond"] + "vlans:\n" + sections["vlan"]
}

func (n network) networkData() string {
	var networks []string
	links := join(n, func(l link) string {
		if l.dhcp4 {
			networks = append(networks, fmt.Sprintf(`{"id": "net%d", "link": "id-%s", "type": "ipv4_dhcp"}`, len(networks), l.name))
		}
		for _, s := range l.subnets {
			networks = append(networks, s.networkData(len(networks), l))
		}
		text := fmt.Sprintf(`{"id": "id-%s", "name": %q, "mtu": %d, `, l.name, l.name, l.mtu)
		switch l.kind {
		case "bond":
			return text + fmt.Sprintf(`"type": "bond", "ethernet_mac_address": %q, "bond_mode": %q, "bond_miimon": 100, "bond_links": [%s]}`,
				l.mac, l.mode, join(l.ports, func(port string) string { return quoted("id-" + port) }))
		case "vlan":
			return text + fmt.Sprintf(`"type": "vlan", "vlan_mac_address": %q, "vlan_link": "id-%s", "vlan_id": %d}`, l.mac, l.parent, l.tag)
		}
		return text + fmt.Sprintf(`"type": "phy", "ethernet_mac_address": %q}`, l.mac)
	})
	return fmt.Sprintf(`{"links": [%s], "networks": [%s], "services": []}`, links, strings.Join(networks, ", "))
}

func (s subnet) networkData(index int, l link) string {
	kind := "ipv6"
	if s.address.Addr().Is4() {
		kind = "ipv4"
	}
	return fmt.Sprintf(`{"id": "net%d", "link": "id-%s", "type": %q, "ip_address": %q, "netmask": %q, "routes": [%s], "services": [%s]}`,
		index, l.name, kind, s.address.Addr(), netmask(s.address),
		join(s.routes, func(r route) string {
			return fmt.Sprintf(`{"network": %q, "netmask": %q, "gateway": %q, "metric": %d}`, r.to.Addr(), netmask(r.to), r.via, r.metric)
		}),
		join(s.dns, func(server netip.Addr) string { return fmt.Sprintf(`{"type": "dns", "address": %q}`, server) }))
}
