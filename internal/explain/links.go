package explain

import (
	"cmp"
	"fmt"
	"net/netip"
	"strings"

	"netrender/internal/plan"
	"netrender/model"
)

// A Link is one interface, as far as it bears on reaching the machine.
type Link struct {
	ID string `json:"id"`
	// Name is the kernel's, if it can be known.
	Name     string     `json:"name,omitempty"`
	Kind     model.Kind `json:"kind"`
	Match    Match      `json:"match,omitzero"`
	MAC      model.MAC  `json:"mac,omitzero"`
	MTU      uint32     `json:"mtu,omitempty"`
	BondMode string     `json:"bond_mode,omitempty"`
	VLANID   *uint16    `json:"vlan_id,omitempty"`
	Start    string     `json:"start,omitempty"`
	// On holds the IDs of a bond's or a bridge's ports, or of a VLAN's parent.
	On        []string       `json:"on"`
	Addresses []netip.Prefix `json:"addresses"`
	DHCP4     bool           `json:"dhcp4"`
	Auto6     model.Auto6    `json:"auto6,omitempty"`
	// Routes and Rules are written as ip-route(8) and ip-rule(8) take them.
	Routes []string `json:"routes"`
	Rules  []string `json:"rules"`
	DNS    DNS      `json:"dns"`

	// section is where netplan lists a link that only it knows.
	section string
}

// A Match is how a NIC is found.
type Match struct {
	MAC     model.MAC `json:"mac,omitzero"`
	Name    string    `json:"name,omitempty"`
	Drivers []string  `json:"drivers,omitempty"`
}

// DNS is name resolution.
type DNS struct {
	Servers []netip.Addr `json:"servers"`
	Search  []string     `json:"search"`
}

func describeDNS(d model.DNS) DNS { return DNS{model.Values(d.Servers), model.Values(d.Search)} }

func describeLinks(cfg *model.Config, nics []model.NIC) []Link {
	planned := plan.New(cfg, nics).Links
	links := make([]Link, len(planned))
	for i, l := range planned {
		links[i] = describeLink(l)
	}
	return links
}

func describeLink(l *plan.Link) Link {
	d := Link{
		ID: l.ID, Kind: l.Kind, MAC: l.MAC.Value, MTU: l.MTU.Value, Start: string(l.Start.Value), section: l.NetplanSection,
		Match: Match{MAC: l.Match.MAC.Value, Name: l.Match.Name.Value},
		On:    model.Values(l.Link.Ports), DHCP4: l.DHCP4.Value, Auto6: l.Auto6.Value, DNS: describeDNS(l.DNS),
		Addresses: []netip.Prefix{}, Routes: []string{}, Rules: []string{},
	}
	if l.Naming != plan.Assumed {
		d.Name = l.Device
	}
	if len(l.Match.Drivers) > 0 {
		d.Match.Drivers = model.Values(l.Match.Drivers)
	}
	if l.Bond != nil {
		d.BondMode = string(l.Bond.Mode.Value)
	}
	if l.VLAN != nil {
		d.VLANID, d.On = &l.VLAN.Tag.Value, []string{l.VLAN.Parent.Value}
	}
	for _, a := range l.Addresses {
		d.Addresses = append(d.Addresses, a.Prefix)
	}
	for _, r := range l.Routes {
		d.Routes = append(d.Routes, strings.Join(plan.RouteWords(r, ""), " "))
	}
	for _, r := range l.Rules {
		d.Rules = append(d.Rules, strings.Join(plan.RuleWords(r), " "))
	}
	return d
}

// title is the link's name, and its ID too where messages would use that.
func (l Link) title() string {
	if l.Name == "" || l.Name == l.ID {
		return l.ID
	}
	return l.Name + " (" + l.ID + ")"
}

// summary says what sort of link l is.
func (l Link) summary() string {
	kind := cmp.Or(strings.TrimSuffix(l.section, "s"), string(l.Kind))
	if l.VLANID != nil {
		kind = fmt.Sprint("VLAN ", *l.VLANID)
	}
	parts := []string{kind}
	add := func(prefix, value string) {
		if value != "" {
			parts = append(parts, prefix+value)
		}
	}
	add("", l.BondMode)
	add("", l.Match.MAC.String())
	add("named ", l.Match.Name)
	add("driver ", strings.Join(l.Match.Drivers, " or "))
	add("set to MAC ", l.MAC.String())
	if l.MTU != 0 {
		add("MTU ", fmt.Sprint(l.MTU))
	}
	if l.Start != string(model.StartAuto) {
		add("start ", l.Start)
	}
	return strings.Join(parts, ", ")
}

// addresses lists the ways in which l gets an address.
func (l Link) addresses() []string {
	var ways []string
	if l.DHCP4 {
		ways = append(ways, "DHCPv4")
	}
	if name := map[model.Auto6]string{
		model.Auto6DHCP: "DHCPv6", model.Auto6Stateful: "stateful DHCPv6", model.Auto6Stateless: "stateless DHCPv6", model.Auto6SLAAC: "SLAAC",
	}[l.Auto6]; name != "" {
		ways = append(ways, name)
	}
	for _, a := range l.Addresses {
		ways = append(ways, a.String())
	}
	return ways
}

func (d DNS) String() string {
	var words []string
	for _, server := range d.Servers {
		words = append(words, server.String())
	}
	if len(d.Search) > 0 {
		words = append(append(words, "search"), d.Search...)
	}
	return strings.Join(words, " ")
}
