package claims

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"netrender/internal/conffile"
	"netrender/internal/yamlnode"
	"netrender/model"
)

// mac returns the zero MAC for a pattern, or anything else that is not one.
func mac(text string) model.MAC {
	address, _ := model.ParseMAC(text)
	return address
}

func parseRedHat(file string, data []byte) ([]Claim, error) {
	vars := conffile.Shell(file, data)
	device, address := vars.Last("", "DEVICE"), vars.Last("", "HWADDR")
	c := Claim{Line: cmp.Or(address.Line, device.Line), Name: device.Value, MAC: mac(address.Value), Settings: ifcfgSettings(vars)}
	if c.Name == "" && !c.MAC.IsValid() {
		c.Name = strings.TrimPrefix(path.Base(file), "ifcfg-")
	}
	c.Virtual = !slices.Contains([]string{"", "ethernet", "infiniband"}, strings.ToLower(vars.Last("", "TYPE").Value)) ||
		vars.Last("", "VLAN").Value == "yes"
	// NM_CONTROLLED=no takes the link from NetworkManager, whatever ONBOOT says.
	c.Manual = conffile.IsFalse(vars.Last("", "ONBOOT").Value) && !conffile.IsFalse(vars.Last("", "NM_CONTROLLED").Value)
	c.Priority, _ = strconv.Atoi(vars.Last("", "AUTOCONNECT_PRIORITY").Value)
	return []Claim{c}, nil
}

func parseSUSE(file string, data []byte) ([]Claim, error) {
	vars := conffile.Shell(file, data)
	start := vars.Last("", "STARTMODE").Value
	return []Claim{{
		Name:    strings.TrimPrefix(path.Base(file), "ifcfg-"),
		Virtual: vars.Last("", "BONDING_MASTER").Value == "yes" || vars.Last("", "BRIDGE").Value == "yes" || vars.Last("", "ETHERDEVICE").Value != "",
		Manual:  start == "manual" || start == "off",

		Optional: start == "hotplug" || start == "ifplugd",
		Settings: ifcfgSettings(vars),
	}}, nil
}

// parseCompanion reads a file of routes, rules or sysctls beside an ifcfg file.
func parseCompanion(file string, data []byte) ([]Claim, error) {
	_, name, _ := strings.Cut(path.Base(file), "-")
	var text strings.Builder
	for _, line := range conffile.Lines(data) {
		text.WriteString(line + "\n")
	}
	return []Claim{{Name: name, Settings: Settings{Text: text.String()}, minor: true}}, nil
}

func parseKeyfile(file string, data []byte) ([]Claim, error) {
	keys := conffile.INI(file, data)
	kind, name := keys.Last("connection", "type"), keys.Last("connection", "interface-name")
	c := Claim{Line: cmp.Or(name.Line, kind.Line), Name: name.Value, Manual: conffile.IsFalse(keys.Last("connection", "autoconnect").Value)}
	c.Priority, _ = strconv.Atoi(keys.Last("connection", "autoconnect-priority").Value)
	c.Settings, c.Driver = keyfileSettings(keys), strings.ReplaceAll(keys.Last("match", "driver").Value, ";", " ")
	if c.Virtual = !slices.Contains([]string{"ethernet", "802-3-ethernet", "infiniband"}, kind.Value); c.Virtual {
		if c.Name == "" {
			return nil, nil
		}
		return []Claim{c}, nil
	}
	for _, section := range []string{"ethernet", "802-3-ethernet", "infiniband"} {
		if address := keys.Last(section, "mac-address"); address.Line > 0 {
			c.Line, c.MAC = address.Line, mac(address.Value)
		}
	}
	if patterns := keys.Last("match", "interface-name").Value; c.Name == "" && patterns != "" {
		return eachName(c, strings.Split(strings.TrimSuffix(patterns, ";"), ";")), nil
	}
	narrowed := slices.ContainsFunc(keys, func(e conffile.Entry) bool { return e.Section == "match" })
	if c.Broad() && (narrowed || kind.Value == "infiniband") {
		return byDriver(c), nil
	}
	return []Claim{c}, nil
}

// byDriver returns c if it names a driver. That finds NICs on a running
// machine, but says nothing that can be compared with another claim.
func byDriver(c Claim) []Claim {
	if c.minor = true; c.Driver == "" {
		return nil
	}
	return []Claim{c}
}

// eachName returns a claim for each pattern of a list. One that is negated
// says too little of which links are meant.
func eachName(c Claim, patterns []string) []Claim {
	var found []Claim
	for _, pattern := range patterns {
		if strings.HasPrefix(pattern, "!") {
			return nil
		}
		c.Name = strings.TrimLeft(pattern, "|&")
		found = append(found, c)
	}
	return found
}

func parseNetplan(file string, data []byte) ([]Claim, error) {
	top, problems := yamlnode.Parse(file, data)
	if top == nil {
		return nil, problems.Err()
	}
	var found []Claim
	for _, section := range []string{
		"ethernets", "bonds", "bridges", "vlans", "tunnels", "vrfs", "dummy-devices", "virtual-ethernets", "wifis", "modems",
	} {
		devices := top.Get("network", section)
		if devices == nil {
			continue
		}
		// The daemon may be chosen for the file, or for one kind of device.
		daemon := cmp.Or(devices.Get("renderer").String(), top.Get("network", "renderer").String())
		for _, device := range devices.Entries {
			if device.Key != "renderer" {
				found = append(found, netplanDevice(section, daemon, device))
			}
		}
	}
	return found, nil
}

func netplanDevice(section, daemon string, device yamlnode.Entry) Claim {
	c := Claim{
		Line: device.Pos.Line, ID: device.Key, Name: device.Key, Virtual: !slices.Contains([]string{"ethernets", "wifis", "modems"}, section),
		Settings: netplanSettings(section+" "+daemon, device.Value),
		minor:    !slices.Contains([]string{"ethernets", "bonds", "bridges", "vlans"}, section),
	}
	optional := device.Value.Get("optional").String()
	c.Optional = (optional != "" && !conffile.IsFalse(optional)) || !device.Value.Get("activation-mode").IsNull()
	match := device.Value.Get("match")
	if match.IsNull() {
		return c
	}
	c.MAC = mac(match.Get("macaddress").String())
	c.Name = cmp.Or(device.Value.Get("set-name").String(), match.Get("name").String())
	if driver := match.Get("driver"); driver != nil {
		c.Driver = driver.String()
		for _, item := range driver.Items {
			c.Driver += item.String() + " "
		}
	}
	// A driver says nothing that can be compared with another claim.
	c.minor = c.minor || (c.Name == "" && c.Broad() && len(match.Entries) > 0)
	return c
}

func matchedMAC(keys conffile.Entries) conffile.Entry {
	return cmp.Or(keys.Last("Match", "PermanentMACAddress"), keys.Last("Match", "MACAddress"))
}

func parseNetwork(file string, data []byte) ([]Claim, error) {
	keys := conffile.INI(file, data)
	// networkd lists a VLAN under its parent, but the line is about the VLAN.
	var vlans []Claim
	parent := "on " + keys.Last("Match", "Name").Value + " " + matchedMAC(keys).Value + "\n"
	for _, vlan := range keys.All("Network", "VLAN") {
		vlans = append(vlans, Claim{Line: vlan.Line, Name: vlan.Value, Virtual: true, Settings: Settings{Text: parent}, minor: true})
	}
	keys = slices.DeleteFunc(keys, func(e conffile.Entry) bool { return e.Section == "Network" && e.Key == "VLAN" })
	return append(networkMatches(keys), vlans...), nil
}

func networkMatches(keys conffile.Entries) []Claim {
	name, address := keys.Last("Match", "Name"), matchedMAC(keys)
	c := Claim{
		Line: cmp.Or(address.Line, name.Line), MAC: mac(address.Value),
		Driver: keys.Last("Match", "Driver").Value, Settings: unitSettings(keys),
	}
	unmanaged := keys.Last("Link", "Unmanaged").Value
	c.Optional = conffile.IsFalse(keys.Last("Link", "RequiredForOnline").Value) || (unmanaged != "" && !conffile.IsFalse(unmanaged)) ||
		!slices.Contains([]string{"", "up", "always-up"}, keys.Last("Link", "ActivationPolicy").Value)
	switch {
	case name.Value != "":
		return eachName(c, strings.Fields(name.Value))
	case c.MAC.IsValid():
		return []Claim{c}
	}
	narrowed := slices.ContainsFunc(keys, func(e conffile.Entry) bool {
		return e.Section == "Match" && e.Key != "Type" && e.Key != "Kind"
	})
	if kind := keys.Last("Match", "Type"); kind.Value == "ether" && !narrowed {
		c.Line = kind.Line
		return []Claim{c}
	}
	return byDriver(c)
}

func parseNetdev(file string, data []byte) ([]Claim, error) {
	keys := conffile.INI(file, data)
	if name := keys.Last("NetDev", "Name"); name.Value != "" {
		return []Claim{{Line: name.Line, Name: name.Value, Virtual: true, Settings: unitSettings(keys), minor: true}}, nil
	}
	return nil, nil
}

func parseLink(file string, data []byte) ([]Claim, error) {
	keys := conffile.INI(file, data)
	address := matchedMAC(keys)
	c := Claim{Line: address.Line, Name: keys.Last("Link", "Name").Value, MAC: mac(address.Value), Settings: unitSettings(keys)}
	c.minor = c.Name == "" || !c.MAC.IsValid()
	if c.Name = cmp.Or(c.Name, keys.Last("Match", "OriginalName").Value); c.Name == "" && !c.MAC.IsValid() {
		return nil, nil
	}
	return []Claim{c}, nil
}

func parseUdev(_ string, data []byte) ([]Claim, error) {
	var found []Claim
	for number, line := range conffile.Lines(data) {
		c := Claim{Line: number}
		for clause := range strings.SplitSeq(line, ",") {
			key, value, _ := strings.Cut(strings.TrimSpace(clause), `"`)
			switch value = strings.TrimSuffix(value, `"`); strings.ReplaceAll(key, " ", "") {
			case "ATTR{address}==", "ATTRS{address}==":
				c.MAC = mac(value)
			case "NAME=", "NAME:=":
				c.Name = value
			}
		}
		if c.minor = !c.MAC.IsValid(); c.Name != "" {
			found = append(found, c)
		}
	}
	return found, nil
}

func parseENI(file string, data []byte) ([]Claim, error) {
	var found []Claim
	lines := map[string]conffile.Entries{}
	seen := map[string]bool{}
	for _, e := range conffile.ENI(file, data) {
		switch {
		case e.Key == "auto" || strings.HasPrefix(e.Key, "allow-"):
			for _, name := range strings.Fields(e.Value) {
				lines[name] = append(lines[name], conffile.Entry{Key: e.Key})
			}
		case !strings.HasPrefix(e.Key, "source"):
			lines[e.Section] = append(lines[e.Section], e)
		}
		if e.Key == "iface" && e.Section != "" && !seen[e.Section] {
			seen[e.Section] = true
			found = append(found, Claim{Line: e.Line, Name: e.Section, Stanza: e.Section})
		}
	}
	for i := range found {
		found[i].Settings = stanzaSettings(lines[found[i].Stanza])
		found[i].Optional = !slices.ContainsFunc(lines[found[i].Stanza], func(e conffile.Entry) bool { return e.Key == "auto" || e.Key == "allow-auto" })
	}
	return found, nil
}
