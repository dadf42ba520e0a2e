package doctor

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"netrender/internal/claims"
	"netrender/internal/conffile"
	"netrender/internal/target"
	"netrender/internal/yamlnode"
	"netrender/render"
)

const (
	resolvConf   = "/etc/resolv.conf"
	resolvedUnit = "systemd-resolved.service"
)

func (e *exam) checkDNS() {
	data, err := e.root.ReadFile(resolvConf)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		e.unreadable(resolvConf, err)
		return
	}
	var servers []string
	for _, entry := range conffile.ENI(resolvConf, data).All("", "nameserver") {
		servers = append(servers, entry.Value)
	}
	e.describeResolvConf(servers, err == nil)
	networkManager := target.Examine(e.root, render.NetworkManager, "").Verdict == target.Enabled || e.usesIfcfgPlugin()
	if networkManager {
		e.checkNetworkManagerDNS(servers)
	}
	for _, f := range e.files {
		e.checkCarried(f, servers, networkManager)
	}
	if e.Machine != nil && len(e.Machine.Resolver.Servers) == 0 && len(e.section.Findings) == 0 {
		e.find(Warning, "no-dns", resolvConf, "the machine has no DNS server").advise("add one to the config, or to what DHCP hands out")
	}
}

func (e *exam) usesIfcfgPlugin() bool {
	c := target.Examine(e.root, render.Sysconfig, render.RedHat)
	return c.Verdict == target.Enabled && c.Service == "NetworkManager.service"
}

func (e *exam) describeResolvConf(servers []string, exists bool) {
	has := "no server"
	if len(servers) > 0 {
		has = list(servers)
	}
	switch {
	case e.root.IsSymlink(resolvConf):
		e.checkResolvConfLink(exists)
	case e.root.IsMountPoint(resolvConf):
		e.fact("%s is mounted from outside, and has %s", resolvConf, has)
	case exists:
		e.fact("%s is a plain file, with %s", resolvConf, has)
	default:
		e.fact("there is no %s", resolvConf)
	}
}

func (e *exam) checkResolvConfLink(exists bool) {
	resolved, _ := e.root.Resolve(resolvConf)
	// An image's /var/run may not be the symlink that it is once booted.
	dir := strings.TrimPrefix(path.Dir("/"+resolved), "/var")
	owner := map[string]string{
		"/run/systemd/resolve": "systemd-resolved", "/run/NetworkManager": "NetworkManager",
		"/run/netconfig": "netconfig", "/run/resolvconf": "resolvconf",
	}[dir]
	if owner == "" {
		e.fact("%s points to /%s", resolvConf, resolved)
	} else {
		e.fact("%s points to /%s, which %s writes", resolvConf, resolved, owner)
	}
	switch unit := target.Unit(e.root, resolvedUnit); {
	case exists && (e.Machine != nil || owner == ""):
	case owner == "systemd-resolved" && unit.EnabledBy == "":
		e.find(Problem, "resolv-conf-dangling", resolvConf, "points to systemd-resolved's file, but %s", unit.Evidence()).
			advise("enable %s, or replace the link with a plain file", resolvedUnit)
	case !exists && (e.Machine != nil || !strings.HasPrefix(dir+"/", "/run/")):
		e.find(Problem, "resolv-conf-dangling", resolvConf, "points to /%s, which does not exist", resolved).
			advise("start the program that writes that file, or replace the link with a plain file")
	}
}

func (e *exam) checkNetworkManagerDNS(servers []string) {
	config, unread := conffile.NetworkManager(e.root)
	for _, u := range unread {
		e.unreadable(u.File, u.Err)
	}
	settings := config.All("main", "dns")
	if len(settings) == 0 {
		e.fact("NetworkManager has no dns setting, so it passes on its profiles' servers")
		return
	}
	winner := settings[len(settings)-1]
	e.fact("NetworkManager has dns=%s, from %s", winner.Value, winner.Where())
	for _, loser := range settings[:len(settings)-1] {
		if loser.Value == winner.Value {
			continue
		}
		e.fact("that beats dns=%s in %s, which is read earlier", loser.Value, loser.Where())
		if loser.Value == "none" && path.Base(loser.File) == "99-cloud-init.conf" {
			e.find(Warning, "dns-overridden", winner.File, "beats dns=none in %s, so NetworkManager replaces the servers that were written to resolv.conf", loser.File).
				at(winner.Line).advise("remove this setting, unless the servers are meant to come from DHCP")
		}
	}
	if winner.Value == "none" && len(servers) == 0 && !e.root.IsSymlink(resolvConf) {
		e.find(Problem, "dns-unowned", winner.File, "tells NetworkManager to leave resolv.conf alone, and that has no server").
			at(winner.Line).advise("remove this setting, or put a server in %s", resolvConf)
	}
}

// checkCarried finds servers that need another program to reach the resolver.
func (e *exam) checkCarried(f claims.File, present []string, networkManager bool) {
	needs := "systemd-resolved"
	if f.Backend == render.ENI {
		needs = "resolvconf"
	}
	lost := slices.DeleteFunc(serversIn(f), func(server string) bool { return slices.Contains(present, server) })
	switch {
	case len(lost) == 0, f.Backend == render.Netplan && networkManager:
	case needs == "resolvconf" && e.root.FindProgram("resolvconf") != "":
	case needs != "resolvconf" && target.Unit(e.root, resolvedUnit).EnabledBy != "":
	default:
		e.find(Problem, "dns-not-carried", f.Path, "has the DNS server %s, which takes effect only through %s, and that is not installed or not enabled", lost[0], needs).
			advise("install and enable %s, or put the server in %s", needs, resolvConf)
	}
}

func serversIn(f claims.File) []string {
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
