// Package claim says which links a back end's file configures, whoever wrote it.
//
// It reads just enough to tell that, and what of a link's state would outlast
// the file. A file or a line that makes no sense claims nothing.
package claim

import (
	"net/netip"
	"path"
	"strings"

	"netrender/internal/conffile"
	"netrender/model"
	"netrender/render"
)

// A Claim is what one file, or one part of a file, says of one link.
type Claim struct {
	// File is the path as it was given, and Line where the link is named.
	File string
	Line int
	// Backend is empty for a udev rule or a .link file, which serve any.
	Backend render.Backend

	// Name, a shell pattern, and MAC and Driver find the link. Each may be empty,
	// and all that are set must fit. An ifupdown alias, "eth0:1", has its link's Name.
	Name   string
	MAC    model.MAC
	Driver string
	// Rename is the name that the link is given.
	Rename string
	// ID is what the back end calls the claim: an ifupdown interface, a
	// profile's UUID or a netplan ID. It may be empty.
	ID string

	// SetsMTU and SetsMAC tell of settings that stay after the link goes down.
	SetsMTU, SetsMAC bool
	DHCP4            bool
	// Text holds the link's settings, without comments. Where two versions of a
	// file differ in no link's Text, no link has changed.
	Text string
}

// Parse returns the claims of a file, whose path tells its syntax. The path may
// start with a slash.
func Parse(file string, data []byte) []Claim {
	dir, name := path.Split("/" + strings.TrimPrefix(file, "/"))
	var claims []Claim
	switch {
	case strings.HasPrefix(dir, "/etc/sysconfig/network"):
		claims = sysconfig(file, name, data)
	case strings.HasSuffix(dir, "/NetworkManager/system-connections/"):
		claims = keyfile(file, data)
	case strings.HasSuffix(dir, "/systemd/network/"):
		claims = networkd(file, data)
	case strings.HasSuffix(dir, "/netplan/") && path.Ext(name) == ".yaml":
		claims = netplan(file, data)
	case strings.HasPrefix(dir+name, conffile.Interfaces):
		claims = interfaces(file, data)
	case strings.HasSuffix(dir, "/udev/rules.d/"):
		claims = udev(data)
	}
	for i := range claims {
		claims[i].File = file
	}
	return claims
}

// Match returns what finds the link, by the name that it has before any Rename.
func (c Claim) Match() model.Match {
	match := model.Match{
		Name: model.Opt[string]{Value: c.Name, Set: c.Name != ""},
		MAC:  model.Opt[model.MAC]{Value: c.MAC, Set: c.MAC.IsValid()},
	}
	match.Drivers = model.Items(strings.Fields(c.Driver)...)
	return match
}

// Addresses returns every IP address in c's text, in whatever role.
func (c Claim) Addresses() []netip.Addr {
	var all []netip.Addr
	for word := range strings.FieldsFuncSeq(c.Text, func(r rune) bool { return strings.ContainsRune(" \t\n=,;/\"'[]{}%", r) }) {
		if addr, err := netip.ParseAddr(word); err == nil {
			all = append(all, addr)
		} else if addr, err := netip.ParseAddr(strings.TrimSuffix(word, ":")); err == nil {
			all = append(all, addr)
		}
	}
	return all
}

// mac returns the zero MAC for text that is not one.
func mac(text string) model.MAC {
	parsed, _ := model.ParseMAC(strings.ReplaceAll(strings.TrimSuffix(text, ";"), ";", ":"))
	return parsed
}

func text(entries conffile.Entries) string {
	var b strings.Builder
	for _, e := range entries {
		b.WriteString(e.Section + " " + e.Key + "=" + e.Value + "\n")
	}
	return b.String()
}
