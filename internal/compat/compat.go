// Package compat finds the lines of a config that cloud-init 26.2 rejects,
// drops or misreads. docs/cloud-init.md lists the same causes.
//
// What cloud-init does depends on spelling as much as on meaning, so the rules
// see both the model and the document. They keep quiet where dropping a
// setting changes nothing, as with a value that is the default.
package compat

import (
	"slices"
	"strings"

	"netrender/diag"
	"netrender/model"
	"netrender/render"
)

// A target is one of cloud-init's renderers, or a set of them.
type target uint8

const (
	redHat target = 1 << iota
	suse
	keyfile
	networkd
	ifupdown
	// netplan is the renderer that translates. Version 2 it copies unread,
	// which is passthrough.
	netplan
	passthrough

	ifcfg      = redHat | suse
	translated = ifcfg | keyfile | networkd | ifupdown | netplan
	everywhere = translated | passthrough
)

// A format is a kind of input, or a set of them.
type format uint8

const (
	v1 format = 1 << iota
	v2
	openStack
	interfaces
	azure
	vmwareIMC

	// subnetted are the formats that list subnets.
	subnetted = v1 | openStack
	documents = v1 | v2 | openStack
	anyFormat = documents | interfaces | azure | vmwareIMC
)

// A rule is one cause, and where it applies.
type rule struct {
	from  format
	on    target
	check func(*checker)
}

func rules() []rule {
	return slices.Concat(documentRules(), formatRules(), linkRules(), masterRules(), routeRules(), dnsRules())
}

// Check returns a note for each line that cloud-init 26.2 is known to reject,
// drop or misread on a back end. Those that make it fail come first. The config
// must be what data parses to, without errors; notes call the file name.
func Check(name string, data []byte, cfg *model.Config, backend render.Backend, dialect render.Dialect) diag.List {
	c := checker{input: readInput(name, data, cfg)}
	c.target = targetOf(backend, dialect, c.format)
	for _, r := range rules() {
		if r.from&c.format != 0 && c.on(r.on) {
			r.check(&c)
		}
	}
	return append(c.failures.Sorted(), c.losses.Sorted()...)
}

func targetOf(backend render.Backend, dialect render.Dialect, f format) target {
	switch backend {
	case render.Sysconfig:
		if dialect == render.SUSE {
			return suse
		}
		return redHat
	case render.NetworkManager:
		return keyfile
	case render.Networkd:
		return networkd
	case render.ENI:
		return ifupdown
	case render.Netplan:
		if f == v2 {
			return passthrough
		}
		return netplan
	}
	return 0
}

// A checker holds one input and the notes on it.
type checker struct {
	input
	target           target
	failures, losses diag.List
}

func (c *checker) on(t target) bool { return c.target&t != 0 }

// fails notes something on which cloud-init raises an exception. The advice
// is a spelling that works there, or empty if there is none.
func (c *checker) fails(pos diag.Pos, what, advice string) {
	c.failures.Add(note(pos, "fails on "+what, advice))
}

// drops notes something that is not in cloud-init's files.
func (c *checker) drops(pos diag.Pos, what, advice string) { c.says(pos, "drops "+what, advice) }

// says notes anything else that cloud-init gets wrong without failing.
func (c *checker) says(pos diag.Pos, does, advice string) { c.losses.Add(note(pos, does, advice)) }

func note(pos diag.Pos, does, advice string) diag.Diagnostic {
	return diag.Notef(pos, "cloud-init %s", does).Advise("%s", advice)
}

// among reports whether word is in a list that is separated by spaces.
func among(word, list string) bool { return slices.Contains(strings.Fields(list), word) }
