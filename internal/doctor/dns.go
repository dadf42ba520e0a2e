package doctor

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"netrender/internal/claims"
	"netrender/internal/conffile"
	"netrender/internal/target"
	"netrender/render"
)

const resolvConf = "/etc/resolv.conf"

func (e *exam) checkDNS() {
	data, err := e.root.ReadFile(resolvConf)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		e.unreadable(resolvConf, err)
		return
	}
	servers := conffile.Nameservers(data)
	e.describeResolvConf(servers, err == nil)
	if target.Examine(e.root, render.NetworkManager, "").Verdict == target.Enabled || e.usesIfcfgPlugin() {
		e.checkNetworkManagerDNS(servers)
	}
	for _, u := range claims.UncarriedDNS(e.root, e.files) {
		e.find(Problem, "dns-not-carried", u.File, "%s", u.Message).advise("%s", u.Advice)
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
	switch unit := conffile.Unit(e.root, claims.ResolvedUnit); {
	case exists && (e.Machine != nil || owner == ""):
	case owner == "systemd-resolved" && unit.EnabledBy == "":
		e.find(Problem, "resolv-conf-dangling", resolvConf, "points to systemd-resolved's file, but %s", unit.Evidence()).
			advise("enable %s, or replace the link with a plain file", claims.ResolvedUnit)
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
