package eni

import (
	"fmt"
	"reflect"
	"strings"

	"netrender/diag"
	"netrender/internal/parse/read"
	"netrender/model"
)

func (p *parser) bondOption(bond *model.Link, f read.Field) {
	p.bondOptions[bondOption{bond, f.Key}] = f
	read.KernelBondOption(bond, firstPrimary(f))
}

// firstPrimary allows for ifenslave's taking a list as bond-primary, of which
// it uses the first that is a port.
func firstPrimary(f read.Field) read.Field {
	if words := strings.Fields(f.Node.Text); f.Key == "bond-primary" && len(words) > 1 {
		return f.WithText(words[0])
	}
	return f
}

func (p *parser) joinBonds() {
	for _, m := range p.members {
		bond := p.Link(m.master.Value)
		if bond == nil {
			p.Report(diag.Errorf(m.master.Pos, "the bond %.80q has no iface stanza", m.master.Value).Advise("add one, or correct the name"))
			continue
		}
		if bond.Kind == model.KindEthernet {
			read.SetKind(bond, model.KindBond)
			bond.MAC, bond.Match = bond.Match.MAC, model.Match{}
		}
		bond.Ports = append(bond.Ports, model.Item[string]{Value: m.link.ID, Pos: m.master.Pos})
		for _, f := range m.options {
			p.portsBondOption(bond, f)
		}
	}
}

// portsBondOption reads an option of the bond from a port's stanza. ifenslave
// applies it from there, and its examples put bond-primary nowhere else.
func (p *parser) portsBondOption(bond *model.Link, f read.Field) {
	first, given := p.bondOptions[bondOption{bond, f.Key}]
	switch {
	case bond.Kind != model.KindBond:
		f.Lost(bond.ID + " is not a bond")
	case strings.HasSuffix(f.Key, "slaves"):
		if f.Node.Text != "none" {
			f.Lost("a bond's ports are listed in its own stanza")
		}
	case !given:
		p.bondOption(bond, f)
	case !sameBondOption(f, first.Node.Text):
		f.Lost(fmt.Sprintf("%s already has the value %.80s, from line %d", bond.ID, first.Node.Text, first.Pos().Line))
	}
}

// sameBondOption reports whether text means what f does, as 4 means 802.3ad.
func sameBondOption(f read.Field, text string) bool {
	if f.Node.Text == text {
		return true
	}
	meaning := func(text string) *model.Bond {
		scratch := model.Link{Bond: &model.Bond{}}
		read.KernelBondOption(&scratch, firstPrimary(f.WithText(text)))
		return scratch.Bond
	}
	return reflect.DeepEqual(meaning(f.Node.Text), meaning(text))
}
