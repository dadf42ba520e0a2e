package compat

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"netrender/diag"
	"netrender/internal/parse/eni"
	"netrender/internal/parse/read"
	"netrender/internal/parse/vmware"
	"netrender/internal/yamlnode"
	"netrender/model"
)

// An input is a config laid out as cloud-init sees it: every format becomes
// links with subnets, and routes and DNS belong to a subnet.
type input struct {
	cfg *model.Config
	// raw is the file as it was saved, and file is its decoded text.
	raw  []byte
	file *diag.File
	// format is zero if the input could not be read, so that no rule applies.
	format format
	// root is the document without its "network" wrapper.
	root    *yamlnode.Node
	devices []*device
	byID    map[string]*device
}

// A device is a link with the text that defines it.
type device struct {
	*model.Link
	// node is nil for a link that is only mentioned, and outside documents.
	node *yamlnode.Node
	// section is the key that a version 2 device is under.
	section string
	subnets []subnet
}

type subnet struct {
	// node is nil in version 2, where each address or kind of DHCP is a subnet.
	node                *yamlnode.Node
	static, manual, is6 bool
	routes              []route
}

// A route is one as written, under whichever keys its format uses.
type route struct {
	*yamlnode.Node
	to, via *yamlnode.Node
}

func newRoute(n *yamlnode.Node) route {
	return route{n, cmp.Or(n.Get("to"), n.Get("destination"), n.Get("network")), cmp.Or(n.Get("via"), n.Get("gateway"))}
}

func (r route) is6() bool { return strings.Contains(r.to.String()+r.via.String(), ":") }

func (r route) isDefault() bool {
	to := r.to.String()
	return to == "default" || strings.HasSuffix(to, "/0") ||
		among(r.Get("netmask").String(), "0.0.0.0 :: 0") || r.Get("prefix").String() == "0"
}

func readInput(name string, data []byte, cfg *model.Config) input {
	in := input{cfg: cfg, raw: data, byID: make(map[string]*device, len(cfg.Links))}
	text, err := yamlnode.Decode(data)
	if err != nil || cfg.Disabled.Is(true) {
		return in
	}
	in.file = diag.NewFile(name, text)
	for _, link := range cfg.Links {
		if link.Kind != model.KindNetplan {
			in.byID[link.ID] = &device{Link: link}
			in.devices = append(in.devices, in.byID[link.ID])
		}
	}
	switch {
	case eni.Detect(text):
		in.format = interfaces
	case vmware.Detect(text):
		in.format = vmwareIMC
	default:
		in.root, _ = yamlnode.ParseText(in.file, text)
		in.readDocument()
	}
	return in
}

func (in *input) readDocument() {
	for in.root.Get("network") != nil && in.root.Get("links") == nil {
		in.root = in.root.Get("network")
	}
	switch {
	case !in.root.Is(yamlnode.Mapping):
	case in.root.Get("config") != nil:
		in.format = v1
		in.readV1()
	case in.root.Get("interface") != nil:
		in.format = azure
	case cmp.Or(in.root.Get("links"), in.root.Get("networks"), in.root.Get("services")) != nil:
		in.format = openStack
		in.readOpenStack()
	default:
		in.format = v2
		in.readV2()
	}
}

func (in *input) readV1() {
	for _, entry := range items(in.root.Get("config")) {
		if d := in.byID[entry.Get("name").String()]; d != nil {
			d.node = entry
			for _, n := range items(entry.Get("subnets")) {
				d.subnets = append(d.subnets, newSubnet(n))
			}
		}
	}
}

// readOpenStack relies on the model's links being in the order of the input,
// since their IDs are names that the input may not hold.
func (in *input) readOpenStack() {
	links := items(in.root.Get("links"))
	byID := make(map[string]*device, len(links))
	for i, n := range links[:min(len(links), len(in.devices))] {
		in.devices[i].node = n
		byID[n.Get("id").String()] = in.devices[i]
	}
	for _, n := range items(in.root.Get("networks")) {
		if d := byID[n.Get("link").String()]; d != nil {
			d.subnets = append(d.subnets, newSubnet(n))
		}
	}
}

func newSubnet(n *yamlnode.Node) subnet {
	kind := n.Get("type").String()
	s := subnet{node: n, static: kind == "" || among(kind, "static static6 ipv4 ipv6"), manual: among(kind, "manual loopback")}
	s.is6 = strings.Contains(kind, "6") || s.static && strings.Contains(cmp.Or(n.Get("address"), n.Get("ip_address")).String(), ":")
	s.routes = newRoutes(n.Get("routes"))
	return s
}

func newRoutes(list *yamlnode.Node) []route {
	var routes []route
	for _, n := range items(list) {
		routes = append(routes, newRoute(n))
	}
	return routes
}

func (in *input) readV2() {
	for _, section := range []string{"ethernets", "bonds", "bridges", "vlans"} {
		for _, e := range entries(in.root.Get(section)) {
			if d := in.byID[e.Key]; d != nil {
				d.node, d.section = e.Value, section
				d.subnets = v2Subnets(d)
			}
		}
	}
}

// v2Subnets has them in cloud-init's order, with every route in the first.
func v2Subnets(d *device) []subnet {
	var subnets []subnet
	if d.DHCP4.Is(true) {
		subnets = append(subnets, subnet{})
	}
	if d.Auto6.Is(model.Auto6DHCP) {
		subnets = append(subnets, subnet{is6: true})
	}
	for _, a := range d.Addresses {
		subnets = append(subnets, subnet{static: true, is6: a.Prefix.Addr().Is6()})
	}
	if len(subnets) > 0 {
		subnets[0].routes = newRoutes(d.node.Get("routes"))
	}
	return subnets
}

// name is what cloud-init calls the link in its files.
func (d *device) name() string { return d.Name.Or(d.ID) }

func (d *device) hasStatic(is6 bool) bool {
	return slices.ContainsFunc(d.subnets, func(s subnet) bool { return s.static && s.is6 == is6 })
}

// subnets yields every subnet with its link.
func (in *input) subnets() iter.Seq2[*device, subnet] {
	return func(yield func(*device, subnet) bool) {
		for _, d := range in.devices {
			for _, s := range d.subnets {
				if !yield(d, s) {
					return
				}
			}
		}
	}
}

// typed returns the entries of a version 1 config that have one of the types.
func (in *input) typed(types string) []*yamlnode.Node {
	return slices.DeleteFunc(slices.Clone(items(in.root.Get("config"))), func(n *yamlnode.Node) bool {
		return !among(n.Get("type").String(), types)
	})
}

// items returns a list's elements, or the one value that stands for a list.
func items(n *yamlnode.Node) []*yamlnode.Node {
	switch {
	case !given(n):
		return nil
	case n.Kind == yamlnode.List:
		return n.Items
	}
	return []*yamlnode.Node{n}
}

func entries(n *yamlnode.Node) []yamlnode.Entry {
	if n == nil {
		return nil
	}
	return n.Entries
}

// keyPos returns the position of a key, or of the mapping if it has none.
func keyPos(n *yamlnode.Node, key string) diag.Pos {
	if e, ok := n.Entry(key); ok {
		return e.Pos
	}
	return n.Pos
}

func given(n *yamlnode.Node) bool {
	return !n.IsNull() && (n.Text != "" || len(n.Items)+len(n.Entries) > 0)
}

func isBool(n *yamlnode.Node, want bool) bool {
	value, ok := read.ParseBool(n.String())
	return ok && value == want
}
