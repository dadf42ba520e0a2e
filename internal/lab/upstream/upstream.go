// Package upstream describes the network that the lab's guest is plugged into,
// and writes the script that makes it in the guest's upstream namespace.
package upstream

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
)

// A Segment is one broadcast domain, with a router on it.
type Segment struct {
	// NICs are the indexes of the guest's NICs that are plugged in. Several are
	// joined by a switch, or by an 802.3ad bond if LACP is set.
	NICs []int `yaml:"nics"`
	LACP bool  `yaml:"lacp"`
	// VLAN is the segment's 802.1Q tag, or zero for untagged frames.
	VLAN int `yaml:"vlan"`
	// Addresses are the router's. They answer only on this segment.
	Addresses []netip.Prefix `yaml:"addresses"`
	// Neighbours are on the segment though outside the router's prefixes.
	Neighbours []netip.Prefix `yaml:"neighbours"`
	// Beyond are hosts that only a route through a router reaches.
	Beyond []netip.Addr `yaml:"beyond"`

	DHCP4 *DHCP4 `yaml:"dhcp4"`
	RA    *RA    `yaml:"ra"`
}

// DHCP4 is a DHCP server. It names the router as the default gateway.
type DHCP4 struct {
	// Lease is the first address that it hands out, and Pool how many follow it.
	Lease netip.Addr `yaml:"lease"`
	Pool  int        `yaml:"pool"`
	// DNS and Domain are left out of a lease if unset, as is MTU.
	DNS    []netip.Addr `yaml:"dns"`
	Domain string       `yaml:"domain"`
	MTU    int          `yaml:"mtu"`
	// Routes are classless static routes (RFC 3442), through the router. A
	// client that takes them ignores the gateway, unless they hold 0.0.0.0/0.
	Routes []netip.Prefix `yaml:"routes"`
}

// RA is a router that advertises itself and its IPv6 prefix every 4 seconds.
type RA struct {
	Mode Mode `yaml:"mode"`
	// Lease and Pool are as for DHCP4, in the modes that lease addresses.
	Lease netip.Addr `yaml:"lease"`
	Pool  int        `yaml:"pool"`
	// DNS is in the advertisements, and in the answers of DHCPv6.
	DNS []netip.Addr `yaml:"dns"`
}

// A Mode is how a router tells hosts to get their addresses.
type Mode string

// The modes.
const (
	// SLAAC has no DHCPv6 server.
	SLAAC Mode = "slaac"
	// Stateless is SLAAC with the "other configuration" flag.
	Stateless Mode = "stateless"
	// Stateful sets the "managed" flag, and forbids SLAAC.
	Stateful Mode = "stateful"
	// Both sets the "managed" flag, and allows SLAAC too.
	Both Mode = "both"
)

// LogFile is where, in the guest, the DHCP and RA server logs.
const LogFile = "/run/lab-dnsmasq.log"

// mtu is more than any scenario needs, so that the guest's own MTU is the limit.
const mtu = 9600

// Script returns the script that makes the segments, for guest.SetUpstream.
func Script(segments ...Segment) (string, error) {
	s := script{trunks: map[int]Segment{}}
	for i, segment := range segments {
		if err := s.add(segment); err != nil {
			return "", fmt.Errorf("upstream segment %d: %w", i+1, err)
		}
	}
	// Each address answers ARP only on its own link, so that a frame on the
	// wrong wire or with the wrong tag gets nowhere.
	text := `cd /proc/sys/net
echo 1 >ipv4/conf/all/arp_ignore
for file in ipv6/conf/*/accept_dad ipv6/conf/*/accept_ra ipv4/conf/*/rp_filter; do echo 0 >$file; done
cd /
ip -batch - <<END
` + strings.Join(s.ip, "\n") + "\nEND\n"
	if len(s.dnsmasq) > 0 {
		text += "dnsmasq --conf-file=/dev/null --port=0 --user=root --no-ping --dhcp-authoritative --leasefile-ro --pid-file=/run/lab-dnsmasq.pid " +
			"--log-dhcp --log-facility=" + LogFile + " \\\n\t'--" + strings.Join(s.dnsmasq, "' \\\n\t'--") + "'\n"
	}
	return text, nil
}

type script struct {
	ip, dnsmasq []string
	// trunks holds the first segment that each NIC was plugged into.
	trunks map[int]Segment
}

func (s *script) ipf(format string, args ...any) { s.ip = append(s.ip, fmt.Sprintf(format, args...)) }

func (s *script) optionf(format string, args ...any) {
	s.dnsmasq = append(s.dnsmasq, fmt.Sprintf(format, args...))
}

// check refuses what would otherwise reach the script as nonsense.
func (s Segment) check() error {
	addresses, prefixes := slices.Clone(s.Beyond), slices.Concat(s.Addresses, s.Neighbours)
	if s.DHCP4 != nil {
		addresses, prefixes = append(addresses, s.DHCP4.DNS...), append(prefixes, s.DHCP4.Routes...)
	}
	if s.RA != nil {
		addresses = append(addresses, s.RA.DNS...)
	}
	switch {
	case len(s.NICs) == 0:
		return errors.New("it has no NIC")
	case s.VLAN < 0 || s.VLAN > 4094:
		return fmt.Errorf("%d is not a VLAN tag", s.VLAN)
	case slices.Contains(prefixes, netip.Prefix{}), slices.ContainsFunc(addresses, func(a netip.Addr) bool { return !a.IsValid() || a.Zone() != "" }):
		return errors.New("an address is empty, or has a zone")
	}
	return nil
}

func (s *script) add(segment Segment) error {
	if err := segment.check(); err != nil {
		return err
	}
	link, err := s.trunk(segment)
	if err != nil {
		return err
	}
	if segment.VLAN != 0 {
		s.ipf("link add %s.%d link %[1]s up type vlan id %[2]d", link, segment.VLAN)
		link = fmt.Sprintf("%s.%d", link, segment.VLAN)
	}
	for _, address := range segment.Addresses {
		s.ipf("address replace %s dev %s", address, link)
	}
	for _, prefix := range segment.Neighbours {
		s.ipf("route replace %s dev %s", prefix.Masked(), link)
	}
	for _, address := range segment.Beyond {
		s.ipf("address replace %s dev lo", address)
	}
	return errors.Join(s.dhcp4(link, segment), s.ra(link, segment))
}

// trunk returns the link that joins a segment's NICs, and makes it if need be.
func (s *script) trunk(segment Segment) (string, error) {
	first := segment.NICs[0]
	link, kind := fmt.Sprintf("switch%d", first), "bridge mcast_snooping 0"
	switch {
	case segment.LACP:
		link, kind = fmt.Sprintf("lag%d", first), "bond mode 802.3ad lacp_rate fast miimon 100"
	case len(segment.NICs) == 1:
		link, kind = fmt.Sprintf("up%d", first), ""
	}
	for _, n := range segment.NICs {
		if earlier, ok := s.trunks[n]; ok {
			if !slices.Equal(earlier.NICs, segment.NICs) || earlier.LACP != segment.LACP {
				return "", fmt.Errorf("NIC %d is joined in another way by an earlier segment", n)
			}
			return link, nil
		}
	}
	master := ""
	if kind != "" {
		s.ipf("link add %s mtu %d up type %s", link, mtu, kind)
		master = " master " + link
	}
	for _, n := range segment.NICs {
		s.trunks[n] = segment
		s.ipf("link set up%d mtu %d%s", n, mtu, master)
		s.ipf("link set up%d up", n)
	}
	return link, nil
}

func (s *script) dhcp4(link string, segment Segment) error {
	server := segment.DHCP4
	if server == nil {
		return nil
	}
	router, ok := segment.routerFor(server.Lease)
	if !ok || !server.Lease.Is4() {
		return fmt.Errorf("dhcp4 needs a lease in one of the router's IPv4 prefixes, not %s", server.Lease)
	}
	if !regexp.MustCompile(`^[\w.-]*$`).MatchString(server.Domain) {
		return fmt.Errorf("%q is not a domain", server.Domain)
	}
	s.optionf("dhcp-range=%s,%s,12h", server.Lease, advance(server.Lease, server.Pool))
	option := "dhcp-option=tag:" + link + ",option:"
	s.optionf("%srouter,%s", option, router.Addr())
	// With no value, the option is left out; by default dnsmasq would name itself.
	s.optionf("%sdns-server%s", option, list(",%s", server.DNS))
	if server.Domain != "" {
		s.optionf("%sdomain-name,%s", option, server.Domain)
	}
	if server.MTU != 0 {
		s.optionf("%smtu,%d", option, server.MTU)
	}
	if len(server.Routes) > 0 {
		s.optionf("%sclassless-static-route%s", option, list(",%s,"+router.Addr().String(), server.Routes))
	}
	return nil
}

func (s *script) ra(link string, segment Segment) error {
	ra := segment.RA
	if ra == nil {
		return nil
	}
	switch ra.Mode {
	case SLAAC, Stateless:
		i := slices.IndexFunc(segment.Addresses, func(p netip.Prefix) bool {
			return p.Bits() == 64 && !p.Addr().IsLinkLocalUnicast()
		})
		if i < 0 {
			return fmt.Errorf("the mode %s needs a router with an address in a /64", ra.Mode)
		}
		s.optionf("dhcp-range=%s,%s,64,12h", segment.Addresses[i].Masked().Addr(), map[Mode]string{SLAAC: "ra-only", Stateless: "ra-stateless"}[ra.Mode])
	case Stateful, Both:
		router, ok := segment.routerFor(ra.Lease)
		if !ok || !ra.Lease.Is6() {
			return fmt.Errorf("the mode %s needs a lease in one of the router's IPv6 prefixes, not %s", ra.Mode, ra.Lease)
		}
		s.optionf("dhcp-range=%s,%s%s,%d,12h", ra.Lease, advance(ra.Lease, ra.Pool), map[Mode]string{Both: ",slaac"}[ra.Mode], router.Bits())
	default:
		return fmt.Errorf("the mode %q is not slaac, stateless, stateful or both", ra.Mode)
	}
	if !slices.Contains(s.dnsmasq, "enable-ra") {
		s.optionf("enable-ra")
	}
	s.optionf("ra-param=%s,mtu:off,4,1800", link)
	s.optionf("dhcp-option=tag:%s,option6:dns-server%s", link, list(",[%s]", ra.DNS))
	return nil
}

func (s Segment) routerFor(lease netip.Addr) (netip.Prefix, bool) {
	for _, prefix := range s.Addresses {
		if prefix.Contains(lease) {
			return prefix, true
		}
	}
	return netip.Prefix{}, false
}

func advance(address netip.Addr, steps int) netip.Addr {
	for range steps {
		address = address.Next()
	}
	return address
}

func list[T any](format string, items []T) string {
	var text strings.Builder
	for _, item := range items {
		fmt.Fprintf(&text, format, item)
	}
	return text.String()
}
