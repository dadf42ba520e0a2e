package claim

import (
	"slices"
	"strings"

	"netrender/internal/yamlnode"
	"netrender/render"
)

func netplan(file string, data []byte) []Claim {
	root, _ := yamlnode.Parse(file, data)
	network := root.Get("network")
	if !network.Is(yamlnode.Mapping) {
		return nil
	}
	var claims []Claim
	for _, section := range network.Entries {
		if !section.Value.Is(yamlnode.Mapping) || section.Key == "openvswitch" {
			continue
		}
		// The daemon may be chosen for the file, or for one kind of device.
		prefix := section.Key + " " + network.Get("renderer").String() + " " + section.Value.Get("renderer").String()
		for _, device := range section.Value.Entries {
			if device.Key != "renderer" {
				claims = append(claims, netplanDevice(prefix, device))
			}
		}
	}
	return claims
}

func netplanDevice(prefix string, device yamlnode.Entry) Claim {
	n := device.Value
	c := Claim{
		Backend: render.Netplan, Line: device.Pos.Line, Name: device.Key, ID: device.Key, Rename: n.Get("set-name").String(),
		SetsMTU: !n.Get("mtu").IsNull(), SetsMAC: !n.Get("macaddress").IsNull(),
		DHCP4: slices.Contains([]string{"true", "yes", "on", "y"}, strings.ToLower(n.Get("dhcp4").String())),
	}
	if match := n.Get("match"); match.Is(yamlnode.Mapping) {
		c.Name, c.MAC, c.Driver = match.Get("name").String(), mac(match.Get("macaddress").String()), match.Get("driver").String()
		if drivers := match.Get("driver"); drivers.Is(yamlnode.List) {
			for _, driver := range drivers.Items {
				c.Driver += driver.String() + " "
			}
		}
	}
	var b strings.Builder
	b.WriteString(prefix + " ")
	flatten(&b, n)
	c.Text = b.String()
	return c
}

func flatten(b *strings.Builder, n *yamlnode.Node) {
	b.WriteString("{" + n.Text)
	for _, item := range n.Items {
		flatten(b, item)
	}
	for _, entry := range n.Entries {
		b.WriteString(entry.Key + "=")
		flatten(b, entry.Value)
	}
	b.WriteString("}")
}
