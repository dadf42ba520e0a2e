package openstack

import (
	"fmt"
	"strconv"
	"strings"

	"netrender/diag"
	"netrender/internal/parse/read"
	"netrender/model"
)

// An entry is an element of "links" on its way to being a model.Link. All are
// read before any is named, since a VLAN's name comes from its parent's.
type entry struct {
	link *model.Link
	// id is the input's own.
	id model.Opt[string]
	// naming guards against VLANs that are each other's parents.
	naming bool
}

// maxName is the longest name that Linux gives an interface.
const maxName = 15

func (p *parser) readLinks(list read.Field) {
	for _, f := range list.List() {
		if p.Stopped() {
			return
		}
		p.readLink(f.Map("this link"))
	}
	var nics []*model.Link
	for _, e := range p.links {
		if e.link.Kind.Physical() {
			nics = append(nics, e.link)
		}
	}
	p.NameNICs(nics, p.nics)
	p.nameBonds()
	ids := make(map[string]string, len(p.links))
	for _, e := range p.links {
		p.nameVLAN(e)
		if p.byID[e.id.Value] == e {
			ids[e.id.Value] = e.link.ID
		}
	}
	for _, e := range p.links {
		read.RenameReferences(e.link, ids)
	}
}

func (p *parser) readLink(m *read.Map) {
	m.Accept("vif_id")
	e := &entry{id: m.Get("id").Required().Text()}
	e.link = p.AddLink("", p.kind(m.Get("type")), m.Pos)
	link := e.link
	switch first := p.byID[e.id.Value]; {
	case !e.id.Set:
		p.Reject(link)
	case first != nil:
		p.Report(diag.Errorf(e.id.Pos, "link %.80q is defined twice, first on line %d", e.id.Value, first.id.Pos.Line).Advise("give each link its own id"))
		p.Reject(link)
	default:
		m.What = fmt.Sprintf("link %.80q", e.id.Value)
		p.byID[e.id.Value] = e
	}
	p.links = append(p.links, e)
	if name := m.Get("name").Text(); name.Set {
		p.Name(link, name.Value, name.Pos)
	}
	link.MTU = m.Get("mtu").NonZero()

	switch mac := m.Get("ethernet_mac_address"); link.Kind {
	case model.KindBond:
		link.MAC = mac.MAC()
		bond(link, m)
	case model.KindVLAN:
		if own := m.Get("vlan_mac_address"); own.Given() {
			mac = own
		}
		link.MAC = mac.MAC()
		p.SetVLAN(link, m.Get("vlan_id"), m.Get("vlan_link"))
	default:
		p.MatchMAC(link, mac)
		if !mac.Given() && !link.Name.Set && e.id.Set {
			p.Report(diag.Warnf(e.id.Pos, "%s has neither a name nor a MAC; taking its id for the NIC's name", m.What).Advise("add ethernet_mac_address"))
			p.Name(link, e.id.Value, e.id.Pos)
		}
	}
	m.Done()
}

// kind takes every type but bond and vlan for a NIC: the others only say how
// the hypervisor plugs it in.
func (p *parser) kind(f read.Field) model.Kind {
	text := f.Text()
	kind := strings.ToLower(text.Value)
	switch kind {
	case "bond", "vlan":
		return model.Kind(kind)
	case "", "phy", "physical", "ethernet", "vif", "ovs", "bridge", "tap", "vhostuser", "dvs", "hw_veb", "hyperv", "bgpovs", "cascading",
		"hostdev_physical", "ib_hostdev", "macvtap", "802.1qbg", "802.1qbh", "ivs", "iovisor", "midonet", "vrouter", "agilio_ovs", "other", "unbound":
		return model.KindEthernet
	}
	if near := read.Nearest(kind, []string{"bond", "vlan"}); near != "" {
		f.Invalid("a type of link", fmt.Sprintf("did you mean %q?", near))
		return model.Kind(near)
	}
	p.Report(diag.Warnf(text.Pos, "unknown link type %.80q; taking it for a NIC", text.Value).Advise("use \"phy\" for a NIC"))
	return model.KindEthernet
}

func bond(link *model.Link, m *read.Map) {
	ports := m.Get("bond_links")
	if ports.Node == nil {
		ports.Required()
	}
	for _, port := range ports.List() {
		if id := port.Text(); id.Set {
			link.Ports = append(link.Ports, model.Item[string]{Value: id.Value, Pos: id.Pos})
		}
	}
	for _, f := range m.Rest() {
		if strings.HasPrefix(f.Key, "bond") && read.Nearest(f.Key, []string{"bond_links"}) == "" {
			m.Accept(f.Key)
			read.KernelBondOption(link, f)
		}
	}
}

// nameBonds numbers bonds in their order, as cloud-init does.
func (p *parser) nameBonds() {
	count, next := 0, 0
	for _, e := range p.links {
		if e.link.Kind != model.KindBond {
			continue
		}
		if !e.link.Name.Set {
			var name string
			name, next = p.FreeID("bond", max(count, next))
			p.Name(e.link, name, e.link.Pos)
		}
		count++
	}
}

// nameVLAN calls a VLAN PARENT.TAG as cloud-init does, or vlanTAG where Linux
// would refuse that.
func (p *parser) nameVLAN(e *entry) {
	link := e.link
	if link.Kind != model.KindVLAN || link.Name.Set || e.naming {
		return
	}
	e.naming = true
	parent, tag := link.VLAN.Parent.Value, strconv.Itoa(int(link.VLAN.Tag.Value))
	if on := p.byID[parent]; on != nil {
		p.nameVLAN(on)
		parent = on.link.ID
	}
	name := parent + "." + tag
	if len(name) > maxName || parent == "" || p.Link(name) != nil {
		wanted := name
		if name = "vlan" + tag; p.Link(name) != nil {
			name, p.spares = p.FreeID(name+"-", max(p.spares, 2))
		}
		if len(wanted) > maxName {
			p.Report(diag.Notef(link.Pos, "calling this VLAN %s, since %.80q is longer than the 15 characters that Linux allows", name, wanted).
				Advise("give the link a \"name\" to choose another"))
		}
	}
	p.Name(link, name, link.Pos)
}
