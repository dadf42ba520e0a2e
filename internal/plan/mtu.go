package plan

import (
	"fmt"
	"slices"

	"netrender/diag"
	"netrender/model"
)

const ethernetMTU = 1500

// deriveMTUs fits each VLAN's MTU to its parent's, which Linux does not let it
// exceed. Left alone, such a VLAN is not made at all on some back ends, and gets
// the parent's MTU unannounced on others.
func (p *Plan) deriveMTUs() {
	// limits has the link whose stated MTU each link is bound by.
	limits := map[*Link]*Link{}
	for _, l := range p.Links {
		limit := limits[l.Parent]
		if limit != nil && l.MTU.Value > limit.MTU.Value {
			LoseOpt(p, l, "mtu", l.MTU, fmt.Sprintf("Linux refuses a VLAN an MTU above that of %s, which is %d; raise that too", limit.ID, limit.MTU.Value))
			l.setMTU(model.Opt[uint32]{})
		}
		if l.MTU.Set {
			limits[l] = l
		} else if limit != nil {
			limits[l] = limit
		}
	}
	for _, l := range slices.Backward(p.Links) {
		if limits[l] == nil && l.Kind != model.KindLoopback && l.Kind != model.KindInfiniBand {
			p.raiseForVLANs(l)
		}
	}
}

func (p *Plan) raiseForVLANs(l *Link) {
	var largest *Link
	for _, vlan := range l.VLANs {
		if vlan.MTU.Value > ethernetMTU && (largest == nil || vlan.MTU.Value > largest.MTU.Value) {
			largest = vlan
		}
	}
	if largest != nil {
		p.raiseMTU(l, largest)
	}
}

func (p *Plan) raiseMTU(l, vlan *Link) {
	if l.MTU.Value >= vlan.MTU.Value {
		return
	}
	l.setMTU(vlan.MTU)
	p.Diagnostics.Add(diag.Notef(vlan.MTU.Pos, "%s gets the MTU %d too, since %s is built on it", l.ID, l.MTU.Value, vlan.ID))
	// A bond hands its MTU to its ports, and a bridge does not.
	if l.Kind == model.KindBridge {
		for _, port := range l.Ports {
			if !port.MTU.Set && port.Kind != model.KindVLAN {
				p.raiseMTU(port, vlan)
			}
		}
	}
}

// setMTU changes the plan's link and leaves the config's as it is.
func (l *Link) setMTU(mtu model.Opt[uint32]) {
	l.Link = new(*l.Link)
	l.MTU = mtu
}
