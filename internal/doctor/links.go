package doctor

import (
	"slices"
	"strings"

	"netrender/internal/claims"
	"netrender/internal/kernel"
	"netrender/internal/plan"
	"netrender/internal/syntax"
	"netrender/internal/target"
	"netrender/internal/verify"
	"netrender/model"
	"netrender/render"
)

func (e *exam) hasAddress() bool {
	return slices.ContainsFunc(e.Machine.Links, func(l *kernel.Link) bool { return len(globalAddresses(l)) > 0 })
}

func globalAddresses(l *kernel.Link) []string {
	var addresses []string
	for _, a := range l.Addresses {
		if a.Global() {
			addresses = append(addresses, a.Prefix.String())
		}
	}
	return addresses
}

func (e *exam) checkLinks() {
	if e.Machine == nil {
		return
	}
	for _, note := range e.Machine.Notes {
		e.find(Unknown, "unreadable", "", "%s", note.Message).advise("run doctor as root")
	}
	seen := map[*kernel.Link]bool{}
	var up []string
	var first claims.Claim
	for _, c := range e.oursFirst() {
		if c.Renames() {
			continue
		}
		for _, l := range e.linksOf(c) {
			if first.File == "" {
				first = c
			}
			if !seen[l] && e.checkLink(c, l) {
				up = append(up, strings.TrimSpace(l.Name+" "+strings.Join(globalAddresses(l), " ")))
			}
			seen[l] = true
		}
	}
	if len(up) > 0 {
		e.fact("up: %s", list(up))
	}
	if first.File != "" && !e.hasAddress() && len(e.section.Findings) == 0 {
		e.find(Problem, "no-address", first.File, "no link has an address, as when no DHCP server answers").
			advise("read the log: %s", e.logCommand(first))
	}
	e.checkAgainstSource()
}

// linksOf returns the links that a claim is on, and reports it if it lacks one.
// A missing MAC or ethN has a better explanation, which checkNICs gives.
func (e *exam) linksOf(c claims.Claim) []*kernel.Link {
	switch {
	case c.Name == "" && c.Broad():
		return nil
	case c.MAC.IsValid() || c.Broad():
		return e.Machine.Match(c.Match())
	}
	if l := e.Machine.Named(c.Name); l != nil {
		return []*kernel.Link{l}
	}
	switch {
	case isKernelName(c), c.Optional:
	case c.Virtual:
		e.find(Problem, "link-missing", c.File, "%s was not created", c.Name).at(c.Line).advise("read the log: %s", e.logCommand(c))
	default:
		e.find(Problem, "link-missing", c.File, "configures %s, and there is no such link; the NICs are %s", c.Name, e.inventory()).
			at(c.Line).advise("if it is a NIC, match it by its MAC; otherwise read the log: %s", e.logCommand(c))
	}
	return nil
}

func (e *exam) checkLink(c claims.Claim, l *kernel.Link) (up bool) {
	device, managed := e.Machine.Devices[l.Name]
	profiles := c.Backend == render.NetworkManager || (c.Backend == render.Sysconfig && e.unitOf(c) == "NetworkManager.service")
	switch {
	case c.Optional && (!l.Up || !l.Carrier):
		e.fact("%s is down, which %s allows", l.Name, c.File)
	case managed && profiles && !device.Activated():
		e.find(Problem, "link-down", c.File, "NetworkManager says that %s is %s", l.Name, device).at(c.Line).
			advise("read the log: %s", e.logCommand(c))
	case !l.Up:
		e.find(Problem, "link-down", c.File, "%s is down", l.Name).at(c.Line).advise("read the log: %s", e.logCommand(c))
	case !l.Carrier && l.Kind == model.KindBridge && len(l.Ports) == 0:
		return true // it waits for guests
	case !l.Carrier:
		e.find(Problem, "no-carrier", c.File, "%s is up, but has no carrier", l.Name).at(c.Line).
			advise("check its cable or virtual port, or the links below it")
	default:
		if managed && profiles && !c.Broad() && device.File != "" && device.File != c.File {
			e.find(Problem, "other-profile", c.File, "%s is up, but with the profile %q from %s", l.Name, device.Profile, device.File).at(c.Line).
				advise("run: nmcli connection reload && nmcli connection up filename %s", syntax.ShellWord(c.File))
		}
		return true
	}
	return false
}

// unitOf returns the service that brings a claim's link up.
func (e *exam) unitOf(c claims.Claim) string {
	var dialect render.Dialect
	if strings.HasPrefix(c.File, "/etc/sysconfig/network/") {
		dialect = render.SUSE
	}
	key := string(c.Backend) + string(dialect)
	if _, known := e.units[key]; !known {
		e.units[key] = target.Examine(e.root, c.Backend, dialect).Service
	}
	return e.units[key]
}

func (e *exam) logCommand(c claims.Claim) string {
	switch unit := e.unitOf(c); {
	case !e.root.IsDir("/run/systemd/system"):
		return "less /var/log/messages"
	case c.Backend == render.Netplan:
		return "journalctl -b -u systemd-networkd -u NetworkManager"
	case unit == "wicked.service":
		return "journalctl -b -u 'wicked*'"
	default:
		return "journalctl -b -u " + strings.TrimSuffix(unit, ".service")
	}
}

func (e *exam) checkAgainstSource() {
	if e.Source == nil || e.Source.Config.Disabled.Is(true) {
		return
	}
	report := verify.Compare(plan.New(e.Source.Config, e.NICs), e.Machine, verify.Options{})
	for _, m := range report.Mismatches {
		f := e.find(Problem, "source-mismatch", "", "%s", m).at(m.Pos.Line)
		f.File = m.Pos.File.Name()
		f.advise("to bring the machine into line, run: netrender apply SOURCE")
	}
	if report.OK() {
		e.fact("the machine has all that %s states", e.Source.Name)
	}
}
