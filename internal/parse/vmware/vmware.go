// Package vmware reads cust.cfg, the INI file of VMware's guest customization.
package vmware

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"netrender/diag"
	"netrender/internal/parse/read"
	"netrender/model"
)

// fallbackMetric starts the metrics of the gateways that are not the primary
// NIC's first. It is above those that DHCP clients choose.
const fallbackMetric = 10000

// A nic is a link with what cannot be settled until all NICs are known.
type nic struct {
	link     *model.Link
	primary  model.Opt[bool]
	gateways []read.Field
}

// Read reads a whole file. A NIC takes the name of the one in known that has
// its MAC, and otherwise that of its section.
func Read(r *read.Reader, file *diag.File, text []byte, known []model.NIC) {
	root := readINI(r, file, text)
	for _, d := range root.Repeats() {
		// A key that starts with "-" is a secret, and none is a network setting.
		if !strings.HasPrefix(strings.TrimSpace(file.Line(d.Pos.Line)), "-") {
			r.Report(d)
		}
	}
	m := r.Field("the file", root).Map("the customization file")
	// These hold the host name, the password, the time zone and scripts.
	m.Accept("NETWORK", "PASSWORD", "DATETIME", "MISC", "CUSTOM-SCRIPT", "CLOUDINIT")
	list := m.Get("NIC-CONFIG").Required()
	lm := list.Map("[NIC-CONFIG]")
	if list.Given() {
		lm.Get("NICS").Required()
	}
	names := lm.Get("NICS").Words()
	lm.Done()
	dns, fromDHCP := readDNS(m.Get("DNS").Map("[DNS]"))

	sections := map[string]read.Field{}
	for _, f := range m.Rest() {
		sections[f.Key] = f
	}
	var nics []nic
	for _, name := range names {
		section, ok := sections[name.Node.Text]
		if !ok {
			name.Invalid("a section of this file, or is listed twice", "give each NIC in NICS one section")
		} else if r.Spend(len(dns.Servers)+len(dns.Search), name.Pos()) {
			delete(sections, section.Key)
			n := readNIC(r, section, known)
			addDNS(n.link, dns, fromDHCP)
			nics = append(nics, n)
		}
	}
	for _, f := range m.Rest() {
		if _, unused := sections[f.Key]; unused && f.Node.Get("MACADDR") != nil {
			f.Lost("NICS in [NIC-CONFIG] does not list it")
		} else if unused && read.Nearest(f.Key, []string{"DNS", "NIC-CONFIG"}) != "" {
			f.Unknown("the customization file", []string{"DNS", "NIC-CONFIG"})
		}
	}
	m.Abandon()
	addGateways(r, nics)
}

func readDNS(m *read.Map) (dns model.DNS, fromDHCP model.Opt[bool]) {
	fromDHCP = m.Get("DNSFROMDHCP").Bool()
	for _, f := range numbered(m, "NAMESERVER") {
		dns.Servers = append(dns.Servers, read.Items(f, read.Field.Addr)...)
	}
	for _, f := range numbered(m, "SUFFIX") {
		dns.Search = append(dns.Search, read.Items(f, read.Field.Text)...)
	}
	m.Done()
	return dns, fromDHCP
}

// addDNS puts the file's DNS on a link, in place of what DHCP offers unless
// the file asks for that too.
func addDNS(link *model.Link, dns model.DNS, fromDHCP model.Opt[bool]) {
	link.DNS = model.DNS{Servers: slices.Clone(dns.Servers), Search: slices.Clone(dns.Search)}
	if link.DHCP4.Is(true) && !dns.IsZero() && !fromDHCP.Is(true) {
		link.DHCP4Overrides.UseDNS = model.At(false, cmp.Or(fromDHCP.Pos, link.Pos))
	}
}

// maxNumbered is far more addresses, servers or domains than vCenter allows.
const maxNumbered = 256

// numbered returns the keys STEM|1, STEM|2 and so on, in the numbers' order.
func numbered(m *read.Map, stem string) []read.Field {
	number := func(f read.Field) int {
		n, _ := strconv.Atoi(strings.TrimPrefix(f.Key, stem+"|"))
		return n
	}
	var fields []read.Field
	for _, f := range m.Rest() {
		if strings.HasPrefix(f.Key, stem+"|") && number(f) > 0 && len(fields) < maxNumbered {
			fields = append(fields, f)
		}
	}
	for _, f := range fields {
		m.Accept(f.Key)
	}
	m.Accept(stem + "|1")
	slices.SortStableFunc(fields, func(a, b read.Field) int { return cmp.Compare(number(a), number(b)) })
	return fields
}

func readNIC(r *read.Reader, section read.Field, known []model.NIC) nic {
	m := section.Map(fmt.Sprintf("[%.80s]", section.Key))
	mac, name := m.Get("MACADDR").Required(), section.Key
	if address, err := model.ParseMAC(mac.Node.String()); err == nil {
		if i := slices.IndexFunc(known, func(n model.NIC) bool { return n.MAC == address }); i >= 0 {
			name = known[i].Name
		}
	}
	n := nic{link: r.AddNamed(name, model.KindEthernet, section.KeyPos), primary: m.Get("PRIMARY").Bool()}
	if r.MatchMAC(n.link, mac); !n.link.Match.MAC.Set {
		r.Reject(n.link)
	}
	if onBoot := m.Get("ONBOOT").Bool(); onBoot.Is(false) {
		n.link.Start = model.At(model.StartManual, onBoot.Pos)
	}
	n.readIPv4(m)
	n.readIPv6(m)
	m.Done()
	return n
}

func (n *nic) readIPv4(m *read.Map) {
	mode := read.OneOf(m.Get("IPv4_MODE"), "BACKWARDS_COMPATIBLE", "STATIC", "DHCP", "DISABLED", "AS_IS")
	protocol := read.OneOf(m.Get("BOOTPROTO"), "static", "dhcp")
	address, netmask, gateways := m.Get("IPADDR"), m.Get("NETMASK"), m.Get("GATEWAY")
	static := protocol.Is("static") || (!protocol.Set && mode.Is("STATIC"))
	n.link.DHCP4 = model.At(!static && !mode.Is("DISABLED"), cmp.Or(protocol.Pos, m.Pos))
	if !static || mode.Is("DISABLED") {
		address.Lost("the NIC's IPv4 is not static")
		gateways.Lost("the NIC's IPv4 is not static")
		return
	}
	// A NIC that has only IPv6 is "static" too.
	n.addAddress(address.AddressOrHost(netmask))
	n.gateways = gateways.Words()
}

func (n *nic) readIPv6(m *read.Map) {
	netmasks := map[string][]read.Field{}
	for _, netmask := range numbered(m, "IPv6NETMASK") {
		netmasks[strings.TrimPrefix(netmask.Key, "IPv6NETMASK")] = []read.Field{netmask}
	}
	for _, address := range numbered(m, "IPv6ADDR") {
		n.link.Auto6 = model.At(model.Auto6Off, address.Pos())
		n.addAddress(address.Address(netmasks[strings.TrimPrefix(address.Key, "IPv6ADDR")]...))
	}
	for _, gateway := range numbered(m, "IPv6GATEWAY") {
		n.gateways = append(n.gateways, gateway.Words()...)
	}
}

func (n *nic) addAddress(prefix model.Opt[netip.Prefix]) {
	if prefix.Set {
		n.link.Addresses = append(n.link.Addresses, model.Address{Prefix: prefix.Value, Pos: prefix.Pos})
	}
}

// addGateways makes default routes of the primary NIC's gateways or, if no NIC
// is primary, of all. In each family the first is preferred.
func addGateways(r *read.Reader, nics []nic) {
	primary := slices.IndexFunc(nics, func(n nic) bool { return n.primary.Is(true) })
	count := map[bool]uint32{}
	for i, n := range nics {
		if n.primary.Is(true) && i != primary {
			r.Report(diag.Errorf(n.primary.Pos, "%s and %s are both primary", nics[primary].link.ID, n.link.ID).Advise("keep PRIMARY = yes on one NIC"))
		}
		seen := map[string]bool{}
		for _, gateway := range n.gateways {
			text := gateway.Node.Text
			if seen[text] {
				continue
			}
			seen[text] = true
			if primary >= 0 && i != primary {
				gateway.Lost("only the primary NIC, " + nics[primary].link.ID + ", has a default route")
				continue
			}
			var metric model.Opt[uint32]
			is6 := strings.Contains(text, ":")
			if count[is6] > 0 {
				metric = model.At(fallbackMetric+count[is6], gateway.Pos())
			}
			count[is6]++
			read.AddGateway(n.link, gateway, metric)
		}
	}
}
