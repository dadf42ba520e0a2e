package claim

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"netrender/internal/conffile"
	"netrender/render"
)

// sysconfig reads an ifcfg file, or a file of routes or rules beside it.
func sysconfig(file, name string, data []byte) []Claim {
	kind, link, _ := strings.Cut(name, "-")
	c := Claim{Backend: render.Sysconfig, Line: 1}
	c.Name, _, _ = strings.Cut(link, ":")
	switch kind {
	case "route", "route6", "rule", "rule6", "ifroute", "ifrule", "ifsysctl":
		for _, line := range conffile.Lines(data) {
			c.Text += line + "\n"
		}
		return []Claim{c}
	case "ifcfg":
	default:
		return nil
	}

	entries := conffile.Shell(file, data)
	value := func(key string) string { return entries.Last("", key).Value }
	c.MAC, c.ID, c.Text = mac(value("HWADDR")), value("UUID"), text(entries)
	if device := entries.Last("", "DEVICE"); device.Value != "" {
		c.Name, _, _ = strings.Cut(device.Value, ":")
		c.Line = device.Line
	} else if c.MAC.IsValid() {
		c.Name, c.Line = "", entries.Last("", "HWADDR").Line
	}
	c.SetsMTU, c.SetsMAC = value("MTU") != "", value("MACADDR")+value("LLADDR") != ""
	c.DHCP4 = strings.HasPrefix(value("BOOTPROTO"), "dhcp") && value("BOOTPROTO") != "dhcp6"
	return []Claim{c}
}

func keyfile(file string, data []byte) []Claim {
	entries := conffile.INI(file, data)
	if len(entries) == 0 {
		return nil
	}
	hardware := func(key string) conffile.Entry {
		return cmp.Or(entries.Last("ethernet", key), entries.Last("802-3-ethernet", key), entries.Last("infiniband", key))
	}
	name := cmp.Or(entries.Last("connection", "interface-name"), entries.Last("match", "interface-name"))
	c := Claim{
		Backend: render.NetworkManager, Line: cmp.Or(name.Line, hardware("mac-address").Line, 1),
		Driver: strings.ReplaceAll(entries.Last("match", "driver").Value, ";", " "),
		ID:     entries.Last("connection", "uuid").Value, Text: text(entries),
		SetsMTU: hardware("mtu").Line > 0, SetsMAC: hardware("cloned-mac-address").Line > 0,
		// DHCP is the default, but a port has no IP settings at all.
		DHCP4: entries.Last("ipv4", "method").Value == "auto",
	}
	if entries.Last("connection", "type").Value != "vlan" {
		// On a VLAN, this is the MAC of its parent.
		c.MAC = mac(hardware("mac-address").Value)
	}
	return each(c, strings.FieldsFunc(name.Value, func(r rune) bool { return r == ';' }))
}

// each returns c once for each of the names that it may have.
func each(c Claim, names []string) []Claim {
	if len(names) == 0 {
		return []Claim{c}
	}
	claims := make([]Claim, len(names))
	for i, name := range names {
		c.Name = name
		claims[i] = c
	}
	return claims
}

func networkd(file string, data []byte) []Claim {
	entries := conffile.INI(file, data)
	match := func(key string) conffile.Entry { return entries.Last("Match", key) }
	address := cmp.Or(match("PermanentMACAddress"), match("MACAddress"))
	c := Claim{
		Backend: render.Networkd, MAC: mac(address.Value), Driver: match("Driver").Value,
		SetsMTU: entries.Last("Link", "MTUBytes").Line > 0, SetsMAC: entries.Last("Link", "MACAddress").Line > 0,
		DHCP4: slices.Contains([]string{"yes", "true", "ipv4"}, entries.Last("Network", "DHCP").Value),
	}
	var name conffile.Entry
	switch path.Ext(file) {
	case ".network":
		name = match("Name")
	case ".netdev":
		name = entries.Last("NetDev", "Name")
	case ".link":
		name, c.Backend, c.Rename = match("OriginalName"), "", entries.Last("Link", "Name").Value
	default:
		return nil
	}
	if len(entries) == 0 {
		return nil
	}
	// networkd lists a VLAN under its parent, but the line is about the VLAN.
	var claims []Claim
	for _, vlan := range entries.All("Network", "VLAN") {
		claims = append(claims, Claim{Backend: render.Networkd, Line: vlan.Line, Name: vlan.Value, Text: "on " + name.Value + c.MAC.String() + "\n"})
	}
	c.Line = cmp.Or(name.Line, address.Line, 1)
	c.Text = text(slices.DeleteFunc(entries, func(e conffile.Entry) bool { return e.Section == "Network" && e.Key == "VLAN" }))
	return append(each(c, strings.Fields(name.Value)), claims...)
}

// interfaces returns one claim for all the stanzas of each interface, in the
// order of the file.
func interfaces(file string, data []byte) []Claim {
	var claims []Claim
	var texts []*strings.Builder
	index := map[string]int{}
	add := func(id string, e conffile.Entry, line string) *Claim {
		if _, known := index[id]; !known {
			index[id] = len(claims)
			name, _, _ := strings.Cut(id, ":")
			claims = append(claims, Claim{Backend: render.ENI, Line: e.Line, Name: name, ID: id})
			texts = append(texts, &strings.Builder{})
		}
		texts[index[id]].WriteString(line + "\n")
		return &claims[index[id]]
	}
	for _, e := range conffile.ENI(file, data) {
		switch {
		case e.Key == "auto" || strings.HasPrefix(e.Key, "allow-"):
			for _, id := range strings.Fields(e.Value) {
				add(id, e, e.Key)
			}
		case e.Section != "" && !strings.HasPrefix(e.Key, "source"):
			line := e.Key + " " + strings.Join(strings.Fields(e.Value), " ")
			c := add(e.Section, e, line)
			c.SetsMTU = c.SetsMTU || e.Key == "mtu" || (strings.Contains(line, "ip link set") && strings.Contains(line, " mtu "))
			c.SetsMAC = c.SetsMAC || e.Key == "hwaddress" || (strings.Contains(line, "ip link set") && strings.Contains(line, " address "))
			c.DHCP4 = c.DHCP4 || strings.HasSuffix(line, " inet dhcp") || line == "use dhcp"
		}
	}
	for i := range claims {
		claims[i].Text = texts[i].String()
	}
	return claims
}

// udev returns the rules that name a NIC.
func udev(data []byte) []Claim {
	var claims []Claim
	for number, line := range conffile.Lines(data) {
		c := Claim{Line: number, Text: line + "\n"}
		for clause := range strings.SplitSeq(line, ",") {
			key, value, _ := strings.Cut(strings.TrimSpace(clause), `"`)
			switch value = strings.TrimSuffix(value, `"`); key {
			case "ATTR{address}==":
				c.MAC = mac(value)
			case "KERNEL==":
				c.Name = value
			case "DRIVERS==":
				if value != "?*" {
					c.Driver = strings.ReplaceAll(value, "|", " ")
				}
			case "NAME=":
				c.Rename = value
			}
		}
		if c.Rename != "" {
			claims = append(claims, c)
		}
	}
	return claims
}
