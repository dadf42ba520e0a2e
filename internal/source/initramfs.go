package source

import (
	"cmp"
	"slices"
	"strings"

	"netrender/diag"
	"netrender/internal/conffile"
	"netrender/internal/rootfs/sysfs"
	"netrender/internal/yamlnode"
)

// initramfs reads what klibc's ipconfig left in /run when the kernel command
// line or iSCSI had the initramfs bring up a NIC. The result is version 1
// config whose positions are in those files.
func (m *Machine) initramfs() finding {
	files := slices.Concat(m.Root.Match("/run/net-*.conf"), m.Root.Match("/run/net6-*.conf"))
	f := found(Initramfs, Empty, "no /run/net-*.conf")
	if len(files) == 0 {
		return f
	}
	if c := m.Config.Cmdline; c.Value("ip") == "" && c.Value("ip6") == "" && !m.Root.Exists("/run/initramfs/open-iscsi.interface") {
		return found(Initramfs, Skipped, m.Root.Path(files[0])+" counts only with ip=, ip6= or iSCSI")
	}
	var names []string
	links, subnetsOf := &yamlnode.Node{Kind: yamlnode.List}, map[string]*yamlnode.Node{}
	for _, name := range files {
		data, err := m.Root.ReadFile(name)
		if err != nil {
			return f.failing(readError(m.Root.Path(name), err))
		}
		k := klibcFile{diag.NewFile(m.Root.Path(name), data), conffile.Shell(name, data)}
		device := cmp.Or(k.value("DEVICE"), k.value("DEVICE6"))
		if device == nil {
			return f.failing(bad("%s names no DEVICE", k.file.Name()))
		}
		subnets, err := k.subnets()
		if err != nil {
			return f.failing(err)
		}
		if subnetsOf[device.Text] == nil {
			subnetsOf[device.Text] = &yamlnode.Node{Kind: yamlnode.List, Pos: device.Pos}
			mac := sysfs.Named(m.Root, device.Text).Read("address")
			links.Items = append(links.Items, mappingAt(device.Pos,
				field{"type", scalarAt(device.Pos, "physical")}, field{"name", device},
				field{"mac_address", scalarAt(device.Pos, mac)}, field{"subnets", subnetsOf[device.Text]}))
		}
		subnetsOf[device.Text].Items = append(subnetsOf[device.Text].Items, subnets...)
		names = append(names, k.file.Name())
	}
	links.Pos = links.Items[0].Pos
	config := mappingAt(links.Pos, field{"version", scalarAt(links.Pos, "1")}, field{"config", links})
	return f.offering(&Document{Name: strings.Join(names, " + "), node: config})
}

type klibcFile struct {
	file    *diag.File
	entries conffile.Entries
}

// value returns nil for a variable that is unset, empty or the all-zero address.
func (k klibcFile) value(key string) *yamlnode.Node {
	e := k.entries.Last("", key)
	if strings.Trim(e.Value, ":.0") == "" {
		return nil
	}
	return scalarAt(diag.Pos{File: k.file, Line: e.Line, Column: len(key) + 2}, e.Value)
}

func (k klibcFile) subnets() ([]*yamlnode.Node, error) {
	var subnets []*yamlnode.Node
	for _, family := range []struct{ prefix, dynamic string }{{"IPV4", "dhcp4"}, {"IPV6", "dhcp6"}} {
		address := k.value(family.prefix + "ADDR")
		if address == nil {
			continue
		}
		protocol := cmp.Or(k.value(family.prefix+"PROTO"), k.value("PROTO"))
		if protocol == nil && k.value("filename") != nil {
			protocol = scalarAt(address.Pos, "dhcp") // older versions show DHCP only by its boot file
		}
		// The root file system may be on this link, so nothing may restart it.
		fields := []field{{"control", scalarAt(address.Pos, "manual")}}
		switch protocol.String() {
		case "dhcp", "dhcp6", "bootp":
			fields = append(fields, field{"type", scalarAt(protocol.Pos, family.dynamic)})
		case "", "none", "static", "off":
			fields = append(fields, field{"type", scalarAt(address.Pos, "static")}, field{"address", address},
				field{"netmask", k.value(family.prefix + "NETMASK")},
				field{"broadcast", k.value(family.prefix + "BROADCAST")},
				field{"gateway", k.value(family.prefix + "GATEWAY")})
		default:
			return nil, &Error{Diagnostic: diag.Errorf(protocol.Pos, "the initramfs configured this NIC by %q, which no back end can repeat", protocol.Text)}
		}
		subnets = append(subnets, mappingAt(address.Pos, append(fields, k.dns(family.prefix)...)...))
	}
	return subnets, nil
}

func (k klibcFile) dns(prefix string) []field {
	servers := listOf(k.value(prefix+"DNS0"), k.value(prefix+"DNS1"))
	if servers == nil {
		return nil
	}
	var domains []*yamlnode.Node
	search := k.value("DOMAINSEARCH")
	for domain := range strings.FieldsSeq(strings.ReplaceAll(search.String(), ",", " ")) {
		domains = append(domains, scalarAt(search.Pos, domain))
	}
	return []field{{"dns_nameservers", servers}, {"dns_search", listOf(domains...)}}
}

// The builders below return nil for nothing, and leave nil values out.

type field struct {
	key   string
	value *yamlnode.Node
}

func scalarAt(pos diag.Pos, text string) *yamlnode.Node {
	if text == "" {
		return nil
	}
	return &yamlnode.Node{Kind: yamlnode.Scalar, Pos: pos, Text: text}
}

func listOf(items ...*yamlnode.Node) *yamlnode.Node {
	if items = slices.DeleteFunc(items, (*yamlnode.Node).IsNull); len(items) == 0 {
		return nil
	}
	return &yamlnode.Node{Kind: yamlnode.List, Pos: items[0].Pos, Items: items}
}

func mappingAt(pos diag.Pos, fields ...field) *yamlnode.Node {
	n := &yamlnode.Node{Kind: yamlnode.Mapping, Pos: pos}
	for _, f := range fields {
		if f.value != nil {
			n.Entries = append(n.Entries, yamlnode.Entry{Key: f.key, Pos: f.value.Pos, Value: f.value})
		}
	}
	return n
}
