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
	c := Claim{Line: cmp.Or(address.Line, device.Line), Name: device.Value, MAC: mac(address.Value)}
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
	}}, nil
}

func parseKeyfile(file string, data []byte) ([]Claim, error) {
	keys := conffile.INI(file, data)
	kind, name := keys.Last("connection", "type"), keys.Last("connection", "interface-name")
	c := Claim{Line: cmp.Or(name.Line, kind.Line), Name: name.Value, Manual: conffile.IsFalse(keys.Last("connection", "autoconnect").Value)}
	c.Priority, _ = strconv.Atoi(keys.Last("connection", "autoconnect-priority").Value)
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
		return nil, nil
	}
	return []Claim{c}, nil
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
	for _, section := range []string{"ethernets", "bonds", "bridges", "vlans"} {
		devices := top.Get("network", section)
		if devices == nil {
			continue
		}
		for _, device := range devices.Entries {
			c := Claim{Line: device.Pos.Line, ID: device.Key, Name: device.Key, Virtual: section != "ethernets"}
			if match := device.Value.Get("match"); !match.IsNull() {
				c.MAC = mac(match.Get("macaddress").String())
				c.Name = cmp.Or(device.Value.Get("set-name").String(), match.Get("name").String())
				if c.Name == "" && c.Broad() && len(match.Entries) > 0 {
					continue // by driver, which says nothing that we can compare
				}
			}
			found = append(found, c)
		}
	}
	return found, nil
}

func matchedMAC(keys conffile.Entries) conffile.Entry {
	return cmp.Or(keys.Last("Match", "PermanentMACAddress"), keys.Last("Match", "MACAddress"))
}

func parseNetwork(file string, data []byte) ([]Claim, error) {
	keys := conffile.INI(file, data)
	name, address := keys.Last("Match", "Name"), matchedMAC(keys)
	c := Claim{Line: cmp.Or(address.Line, name.Line), MAC: mac(address.Value)}
	switch {
	case name.Value != "":
		return eachName(c, strings.Fields(name.Value)), nil
	case c.MAC.IsValid():
		return []Claim{c}, nil
	}
	narrowed := slices.ContainsFunc(keys, func(e conffile.Entry) bool {
		return e.Section == "Match" && e.Key != "Type" && e.Key != "Kind"
	})
	if kind := keys.Last("Match", "Type"); kind.Value == "ether" && !narrowed {
		return []Claim{{Line: kind.Line}}, nil
	}
	return nil, nil
}

func parseLink(file string, data []byte) ([]Claim, error) {
	keys := conffile.INI(file, data)
	address := matchedMAC(keys)
	if c := (Claim{Line: address.Line, Name: keys.Last("Link", "Name").Value, MAC: mac(address.Value)}); c.Name != "" && c.MAC.IsValid() {
		return []Claim{c}, nil
	}
	return nil, nil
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
		if c.Name != "" && c.MAC.IsValid() {
			found = append(found, c)
		}
	}
	return found, nil
}

func parseENI(file string, data []byte) ([]Claim, error) {
	var found []Claim
	seen := map[string]bool{}
	for _, e := range conffile.ENI(file, data) {
		if e.Key == "iface" && e.Section != "" && !seen[e.Section] {
			seen[e.Section] = true
			found = append(found, Claim{Line: e.Line, Name: e.Section})
		}
	}
	return found, nil
}
