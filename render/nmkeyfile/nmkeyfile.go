// Package nmkeyfile renders a config as NetworkManager's keyfiles, which
// nm-settings-keyfile(5) describes. File names, profile IDs and UUIDs are
// cloud-init's, so these profiles take the place of the ones that it wrote.
package nmkeyfile

import (
	"netrender/diag"
	"netrender/internal/nm"
	"netrender/internal/plan"
	"netrender/internal/syntax"
	"netrender/model"
	"netrender/render"
)

// Render returns a keyfile for each link, a drop-in for NetworkManager.conf,
// and udev rules for the NICs that are renamed. It is a [render.Renderer].
func Render(cfg *model.Config, opts render.Options) render.Result {
	return plan.Render(cfg, opts, plan.Format{Backend: render.NetworkManager, Write: write})
}

// Clouds filter on the EUI-64 address that a port's MAC gives, and keyfiles
// default to random ones. The global default can be changed from release 1.40.
const (
	addressModePath = "etc/NetworkManager/conf.d/30-cloud-init-ip6-addr-gen-mode.conf"
	addressMode     = `[.config]
enable=nm-version-min:1.40

[connection.30-cloud-init-ip6-addr-gen-mode]
# Derive IPv6 addresses from the MAC (EUI-64), unless a profile says otherwise.
ipv6.addr-gen-mode=0
`
)

// mode is the only one that NetworkManager loads a keyfile with.
const mode = 0o600

func write(p *plan.Plan) {
	names := profileNames(p)
	builder := nm.NewBuilder(p, nm.Options{})
	for _, l := range p.Links {
		if l.PlainLoopback() {
			continue
		}
		if l.Kind == model.KindLoopback {
			p.Diagnostics.Add(diag.Notef(l.Pos, "the profile for %s needs NetworkManager 1.42 or later", l.ID))
			// NetworkManager rejects a loopback profile that disables a family.
			l = l.WithLoopbackAddresses(plan.Families()...)
		}
		k := keyfile{p: p, Profile: builder.Profile(l), names: names}
		k.fill()
		p.AddFile("etc/NetworkManager/system-connections/cloud-init-"+l.ID+".nmconnection", mode, &k.file)
	}
	builder.LoseUncarriedDNS()
	p.AddFile(addressModePath, mode, syntax.Text(addressMode))
	p.AddRenameRules(plan.RenameRulesPath(p.Options.Dialect))
}

// profileNames returns, by link ID, the name that each profile's ID and UUID
// are made from: the link's name, or failing that its ID.
func profileNames(p *plan.Plan) map[string]string {
	names := make(map[string]string, len(p.Links))
	taken := make(map[string]bool, len(p.Links))
	for _, l := range p.Links {
		taken[l.Name.Value] = true
	}
	for _, l := range p.Links {
		names[l.ID] = l.Name.Or(l.ID)
		if !l.Name.Set && taken[l.ID] {
			// No name or ID has a slash, so this cannot clash in its turn.
			names[l.ID] += "/match"
		}
	}
	return names
}
