package doctor

import (
	"bytes"
	"slices"
	"strings"

	"netrender/internal/claims"
	"netrender/internal/conffile"
	"netrender/model"
)

func (e *exam) inventory() string {
	var nics []string
	for _, nic := range e.NICs {
		nics = append(nics, nic.Name+" ("+nic.MAC.String()+")")
	}
	if len(nics) == 0 {
		return "none"
	}
	return list(nics)
}

func (e *exam) checkNICs() {
	pinned := map[model.MAC]bool{}
	var pins []claims.Claim
	var macs []string
	for _, c := range e.active {
		if c.MAC.IsValid() {
			if pins = append(pins, c); !pinned[c.MAC] {
				macs = append(macs, c.MAC.String())
			}
			pinned[c.MAC] = true
		}
	}
	if len(pins) > 0 {
		e.fact("the files need these MACs: %s", list(macs))
	}
	if len(e.NICs) > 0 {
		e.fact("the NICs are %s", e.inventory())
		e.checkPins(pins)
	}
	if e.Source != nil {
		e.checkSourceMACs(pins, pinned)
	}
	e.checkKernelNames()
}

// staleLevel is for files that do not fit. That does no harm for a spare NIC,
// or to an image whose files are sure to be written again before the network starts.
func (e *exam) staleLevel(spare bool) Level {
	if spare || (e.Machine == nil && e.rewriteReason() != "") {
		return Warning
	}
	return Problem
}

func (e *exam) checkPins(pins []claims.Claim) {
	for _, c := range pins {
		if slices.ContainsFunc(e.NICs, func(nic model.NIC) bool { return sameNIC(nic.MAC, c.MAC) }) {
			continue
		}
		e.find(e.staleLevel(c.Optional), "mac-absent", c.File, "is for the MAC %s, which no NIC has", c.MAC).at(c.Line).
			advise("it is probably from another machine: remove it, or render this machine's config: %s", e.reinstall())
	}
}

// sameNIC compares only the port's GUID in InfiniBand addresses. The rest
// changes from boot to boot.
func sameNIC(a, b model.MAC) bool {
	const guid = 12
	return a == b || (a.IsInfiniBand() && b.IsInfiniBand() && bytes.Equal(a.AsSlice()[guid:], b.AsSlice()[guid:]))
}

func matchedMACs(cfg *model.Config) map[model.MAC]bool {
	macs := map[model.MAC]bool{}
	for _, l := range cfg.Links {
		if l.Match.MAC.Set {
			macs[l.Match.MAC.Value] = true
		}
	}
	return macs
}

func (e *exam) checkSourceMACs(pins []claims.Claim, pinned map[model.MAC]bool) {
	wanted := matchedMACs(e.Source.Config)
	if len(wanted) == 0 || len(pins) == 0 {
		return
	}
	// A link that starts by hand, or a virtual one, is no pin but is on the disk.
	for _, f := range e.files {
		for _, c := range f.Claims {
			pinned[c.MAC] = true
		}
	}
	before := len(e.section.Findings)
	for _, c := range pins {
		if !wanted[c.MAC] {
			e.find(e.staleLevel(false), "source-macs", c.File, "is for the MAC %s, which %s does not have", c.MAC, e.Source.Name).at(c.Line).
				advise("the files come from another config; run: %s", e.reinstall())
		}
	}
	for _, l := range e.Source.Config.Links {
		if mac := l.Match.MAC; mac.Set && !pinned[mac.Value] && !mac.Value.IsInfiniBand() {
			f := e.find(e.staleLevel(false), "source-macs", "", "no file is for the MAC %s", mac.Value).at(mac.Pos.Line)
			f.File = e.Source.Name
			f.advise("run: %s", e.reinstall())
		}
	}
	if len(e.section.Findings) == before {
		e.fact("%s has the same MACs", e.Source.Name)
	}
}

// isKernelName reports whether c knows its NIC only as ethN.
func isKernelName(c claims.Claim) bool {
	number, ok := strings.CutPrefix(c.Name, "eth")
	return ok && number != "" && strings.Trim(number, "0123456789") == "" && !c.MAC.IsValid() && !c.Virtual
}

func (e *exam) checkKernelNames() {
	given := map[string]bool{}
	for _, nic := range e.NICs {
		given[nic.Name] = true
	}
	for _, c := range e.active {
		// A rule can give the name only once the image boots.
		if c.MAC.IsValid() && e.Machine == nil {
			given[c.Name] = true
		}
	}
	why := "the NICs are " + e.inventory()
	if len(e.NICs) == 0 && e.Machine == nil {
		if !e.predictableNames() {
			return
		}
		why = "udev gives this system names like ens3, except under Xen and Hyper-V"
	}
	for _, c := range e.active {
		if isKernelName(c) && !given[c.Name] && (e.Machine == nil || e.Machine.Named(c.Name) == nil) {
			e.find(e.staleLevel(c.Optional), "kernel-name", c.File, "configures %s with no MAC, but %s", c.Name, why).at(c.Line).
				advise("match the NIC by its MAC or by a pattern such as e*, or boot with net.ifnames=0; a NIC that a rule names gets its name at the next boot")
		}
	}
}

// predictableNames looks for the ways that systemd.net-naming-scheme(7) and
// systemd.link(5) give to turn them off.
func (e *exam) predictableNames() bool {
	if !e.root.IsFile("/usr/lib/systemd/network/99-default.link") && !e.root.IsFile("/lib/systemd/network/99-default.link") {
		return false
	}
	if e.root.Exists("/etc/systemd/network/99-default.link") || e.root.Exists("/etc/udev/rules.d/80-net-setup-link.rules") {
		return false
	}
	for _, pattern := range []string{
		"/proc/cmdline", "/etc/default/grub", "/etc/default/grub.d/*.cfg", "/etc/kernel/cmdline", "/boot/loader/entries/*.conf",
		"/boot/grub*/grub.cfg", "/boot/grub*/grubenv", "/boot/*.cfg", "/boot/extlinux/extlinux.conf", "/boot/firmware/cmdline.txt",
	} {
		for _, file := range e.root.Match(pattern) {
			data, _ := e.root.ReadFile(file)
			for _, line := range conffile.Lines(data) {
				if strings.Contains(line, "net.ifnames=0") {
					return false
				}
			}
		}
	}
	return true
}
