package claims

import (
	"net/netip"
	"path"
	"slices"
	"strings"

	"netrender/internal/conffile"
	"netrender/internal/yamlnode"
	"netrender/render"
)

// Settings are just enough of what a claim sets to tell whether it has changed,
// and what of it would stay in the kernel once its file is gone.
type Settings struct {
	// Text holds all of the settings, without comments. Where two versions of a
	// file differ in no claim's Text, no link has changed.
	Text string
	// SetsMTU and SetsMAC tell of settings that outlast the link's going down.
	SetsMTU, SetsMAC bool
	DHCP4            bool
}

// Words returns the keys and values in s, with IP addresses in their usual form.
func (s Settings) Words() []string {
	words := strings.FieldsFunc(s.Text, func(r rune) bool { return strings.ContainsRune(" \t\n=,;/\"'[]{}%#", r) })
	for i, word := range words {
		if addr, err := netip.ParseAddr(word); err == nil {
			words[i] = addr.String()
		}
	}
	return words
}

func text(entries conffile.Entries) string {
	var b strings.Builder
	for _, e := range entries {
		b.WriteString(e.Section + " " + e.Key + "=" + e.Value + "\n")
	}
	return b.String()
}

func ifcfgSettings(vars conffile.Entries) Settings {
	value := func(key string) string { return vars.Last("", key).Value }
	return Settings{
		Text: text(vars), SetsMTU: value("MTU") != "", SetsMAC: value("MACADDR")+value("LLADDR") != "",
		DHCP4: strings.HasPrefix(value("BOOTPROTO"), "dhcp") && value("BOOTPROTO") != "dhcp6",
	}
}

func keyfileSettings(keys conffile.Entries) Settings {
	has := func(key string) bool {
		return slices.ContainsFunc(keys, func(e conffile.Entry) bool { return e.Key == key && e.Section != "ipv6" })
	}
	return Settings{Text: text(keys), SetsMTU: has("mtu"), SetsMAC: has("cloned-mac-address"), DHCP4: keys.Last("ipv4", "method").Value == "auto"}
}

func unitSettings(keys conffile.Entries) Settings {
	return Settings{
		Text: text(keys), SetsMTU: keys.Last("Link", "MTUBytes").Line > 0, SetsMAC: keys.Last("Link", "MACAddress").Line > 0,
		DHCP4: slices.Contains([]string{"yes", "true", "ipv4"}, keys.Last("Network", "DHCP").Value),
	}
}

func stanzaSettings(lines conffile.Entries) Settings {
	s := Settings{Text: text(lines)}
	for _, e := range lines {
		sets := func(word string) bool {
			return strings.Contains(e.Value, "ip link set") && strings.Contains(e.Value, " "+word+" ")
		}
		s.SetsMTU = s.SetsMTU || e.Key == "mtu" || sets("mtu")
		s.SetsMAC = s.SetsMAC || e.Key == "hwaddress" || sets("address")
		s.DHCP4 = s.DHCP4 || (e.Key == "iface" && strings.HasSuffix(e.Value, " inet dhcp")) || (e.Key == "use" && e.Value == "dhcp")
	}
	return s
}

func netplanSettings(heading string, device *yamlnode.Node) Settings {
	var b strings.Builder
	b.WriteString(heading + " ")
	flatten(&b, device)
	return Settings{
		Text: b.String(), SetsMTU: !device.Get("mtu").IsNull(), SetsMAC: !device.Get("macaddress").IsNull(),
		DHCP4: slices.Contains([]string{"true", "yes", "on", "y"}, strings.ToLower(device.Get("dhcp4").String())),
	}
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

// IsProfile reports whether c comes from a link's own ifcfg file or keyfile,
// rather than from a file beside it.
func (c Claim) IsProfile() bool {
	name := path.Base(c.File)
	return c.Backend == render.NetworkManager || (strings.HasPrefix(name, "ifcfg-") && !strings.Contains(name, ":"))
}
