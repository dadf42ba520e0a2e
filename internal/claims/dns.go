package claims

import (
	"fmt"
	"slices"
	"strings"

	"netrender/internal/conffile"
	"netrender/internal/rootfs"
	"netrender/internal/target"
	"netrender/internal/yamlnode"
	"netrender/render"
)

// ResolvedUnit is the service through which networkd's DNS settings take effect.
const ResolvedUnit = "systemd-resolved.service"

// Uncarried is a file with a DNS server that never reaches the resolver.
type Uncarried struct {
	File, Message, Advice string
}

// UncarriedDNS returns, for each back end, the first file with a server that
// resolv.conf lacks and that needs a program which the root does not run.
// Neither ifupdown nor networkd writes resolv.conf itself.
func UncarriedDNS(root *rootfs.Root, files []File) []Uncarried {
	needs := map[render.Backend]string{}
	if root.FindProgram("resolvconf") == "" {
		needs[render.ENI] = "resolvconf"
	}
	if conffile.Unit(root, ResolvedUnit).EnabledBy == "" {
		needs[render.Networkd] = "systemd-resolved"
		if target.Examine(root, render.NetworkManager, "").Verdict != target.Enabled {
			needs[render.Netplan] = "systemd-resolved"
		}
	}
	data, _ := root.ReadFile("/etc/resolv.conf")
	present := conffile.Nameservers(data)

	var found []Uncarried
	for _, f := range files {
		program := needs[f.Backend]
		if program == "" {
			continue
		}
		if lost := slices.DeleteFunc(serversIn(f), func(server string) bool { return slices.Contains(present, server) }); len(lost) > 0 {
			delete(needs, f.Backend)
			found = append(found, Uncarried{
				File:    f.Path,
				Message: fmt.Sprintf("the DNS server %s takes effect only through %s, which is not installed or not enabled", lost[0], program),
				Advice:  "install and enable " + program + ", or put the server in /etc/resolv.conf",
			})
		}
	}
	return found
}

func serversIn(f File) []string {
	var servers []string
	switch f.Backend {
	case render.ENI:
		for _, entry := range conffile.ENI(f.Path, f.Data) {
			if entry.Key == "dns-nameservers" || entry.Key == "dns-nameserver" {
				servers = append(servers, strings.Fields(entry.Value)...)
			}
		}
	case render.Networkd:
		for _, entry := range conffile.INI(f.Path, f.Data).All("Network", "DNS") {
			servers = append(servers, strings.Fields(entry.Value)...)
		}
	case render.Netplan:
		top, _ := yamlnode.Parse(f.Path, f.Data)
		for _, section := range entries(top.Get("network")) {
			for _, device := range entries(section.Value) {
				if addresses := device.Value.Get("nameservers", "addresses"); addresses != nil {
					for _, item := range addresses.Items {
						servers = append(servers, item.String())
					}
				}
			}
		}
	}
	return servers
}

func entries(n *yamlnode.Node) []yamlnode.Entry {
	if n == nil {
		return nil
	}
	return n.Entries
}
