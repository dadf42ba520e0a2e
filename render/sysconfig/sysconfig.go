// Package sysconfig renders a config as the ifcfg files under /etc/sysconfig.
//
// Three programs read such files, and they agree on little. Red Hat's dialect is
// read by NetworkManager's ifcfg-rh plugin (nm-settings-ifcfg-rh(5)) or, with
// Options.NetworkScripts, by network-scripts (sysconfig.txt). SUSE's dialect is
// read by wicked (ifcfg(5)).
package sysconfig

import (
	"cmp"
	"net"
	"slices"
	"strconv"
	"strings"

	"netrender/internal/plan"
	"netrender/internal/syntax"
	"netrender/model"
	"netrender/render"
)

// Render returns the files of each link, the machine's DNS, and udev rules for
// the NICs that are renamed. It is a [render.Renderer].
func Render(cfg *model.Config, opts render.Options) render.Result {
	write := writeRedHat
	if opts.Dialect == render.SUSE {
		write = writeSUSE
	}
	return plan.Render(cfg, opts, plan.Format{
		Backend: render.Sysconfig,
		// NetworkManager alone can match a pattern.
		NeedsNames: opts.Dialect == render.SUSE || opts.NetworkScripts,
		Write: func(p *plan.Plan) {
			write(p)
			p.AddRenameRules(plan.RenameRulesPath(opts.Dialect))
		},
	})
}

const mode = 0o644

// An ifcfg is one link's files in the making.
type ifcfg struct {
	*plan.Link
	p   *plan.Plan
	dir string
	// name ends the names of the files, if that is not to be the link's name.
	name string
	vars syntax.Vars
}

// addFile adds the link's file of one sort: "ifcfg", "route6".
func (f *ifcfg) addFile(sort string, w syntax.Writer) {
	name := cmp.Or(f.name, f.Device)
	if name == "" {
		// A colon would make it the file of an alias.
		name = strings.ReplaceAll(f.ID, ":", "_")
	}
	f.p.AddFile(f.dir+sort+"-"+name, mode, w)
}

// finish adds the ifcfg file itself.
func (f *ifcfg) finish() {
	for _, suffix := range []string{".bak", ".old", ".orig", ".rej", ".rpmnew", ".rpmorig", ".rpmsave"} {
		if strings.HasSuffix(f.Device, suffix) {
			f.p.LoseLink(f.Link, "an ifcfg file whose name ends in "+suffix+" can be skipped as a backup; rename the link")
		}
	}
	f.addFile("ifcfg", &f.vars)
}

// setWords sets a variable to a list, unless the list is empty.
func (f *ifcfg) setWords(name string, words []string) {
	if len(words) > 0 {
		f.vars.Set(name, strings.Join(words, " "))
	}
}

// setIf sets a variable if the condition holds.
func (f *ifcfg) setIf(condition bool, name, value string) {
	if condition {
		f.vars.Set(name, value)
	}
}

func (f *ifcfg) setNumber(name string, n model.Opt[uint32]) {
	f.setIf(n.Set, name, plan.Number(n.Value))
}

func (f *ifcfg) setMAC(name string, mac model.Opt[model.MAC]) {
	f.setIf(mac.Set, name, mac.Value.String())
}

// wakeOnLAN sets a variable to the arguments of "ethtool -s".
func (f *ifcfg) wakeOnLAN(name string) {
	wake := f.p.WakeOnLAN(f.Link)
	f.setIf(wake.Is(true), name, "wol g")
	f.setIf(wake.Is(false), name, "wol d")
}

// bond marks a bond, and lists its options and its ports.
func (f *ifcfg) bond(optionsName string, options []plan.BondOption, portPrefix string) {
	f.vars.Set("BONDING_MASTER", "yes")
	words := make([]string, len(options))
	for i, o := range options {
		words[i] = o.Name + "=" + o.Value
	}
	f.setWords(optionsName, words)
	for i, name := range slices.Sorted(slices.Values(f.portNames())) {
		f.vars.Set(portPrefix+strconv.Itoa(i), name)
	}
}

// portNames returns the names of the ports that have one.
func (f *ifcfg) portNames() []string {
	var names []string
	for _, port := range f.Ports {
		if port.Device != "" {
			names = append(names, port.Device)
		}
	}
	return names
}

// setAddress4 sets the IPv4 address at an index, and returns the suffix that
// the address's other variables take.
func setAddress4(vars *syntax.Vars, index int, a model.Address) string {
	suffix := ""
	if index > 0 {
		suffix = strconv.Itoa(index)
	}
	vars.Set("IPADDR"+suffix, a.Prefix.Addr().String())
	vars.Set("NETMASK"+suffix, net.IP(net.CIDRMask(a.Prefix.Bits(), 32)).String())
	return suffix
}

// isAlias reports whether a's label is the link's name, a colon and a plain
// word, which is the only form that ifcfg files have. It reports any other.
func (f *ifcfg) isAlias(a model.Address) bool {
	if !a.Label.Set || a.Label.Is(f.Device) {
		return false
	}
	word, ours := strings.CutPrefix(a.Label.Value, f.Device+":")
	if ours && word != "" && !strings.ContainsAny(word, ".-+@") && a.Prefix.Addr().Is4() {
		return true
	}
	plan.LoseOpt(f.p, f.Link, "addresses.label", a.Label, "a label is for an IPv4 address, and must be the link's name, a colon and a word")
	return false
}

// loseDrivers reports a match on drivers that no udev rule tests, for a reader
// that knows a link only by its name.
func (f *ifcfg) loseDrivers() {
	if !f.Renames() {
		plan.LoseItems(f.p, f.Link, "match.driver", f.Match.Drivers, `the link is found by its name alone; with "set-name", udev tests the driver`)
	}
}

// losePortIP reports the IP settings of a port. If dnsKept, its DNS is in a
// file of the whole machine.
func (f *ifcfg) losePortIP(dnsKept bool) {
	l := f.Link
	if dnsKept {
		l = l.WithoutDNS()
	}
	f.p.LoseIP(l, "a port can have no IP settings; move it to "+f.Master.ID)
}
