package nm

import (
	"math"
	"slices"
	"strconv"
	"time"

	"netrender/diag"
	"netrender/internal/plan"
	"netrender/model"
)

// BondOptions returns the options of bond l that NetworkManager accepts
// together: see verify() in its nm-setting-bond.c.
func BondOptions(p *plan.Plan, l *plan.Link) []plan.BondOption {
	options := p.KeepBondOptions(l, p.BondOptions(l), bondFault)
	if !l.Bond.Mode.Set {
		options = slices.Insert(options, 0, plan.BondOption{Name: "mode", Value: string(model.BondBalanceRR)})
	}
	return options
}

func bondFault(b *model.Bond, o plan.BondOption) string {
	const defaultMIIMon = 100 * time.Millisecond
	switch why := plan.MonitorFault(b, o); {
	case why != "":
		return why
	case o.Name == "peer_notif_delay" && b.PeerNotifDelay.Value > 0 && b.PeerNotifDelay.Value%b.MIIMon.Or(defaultMIIMon) != 0:
		return "NetworkManager needs it to be a multiple of miimon"
	case o.Name == "active_slave" && b.Primary.Set && b.Primary.Value != b.ActivePort.Value:
		return "NetworkManager takes it for another name of primary, which is also set"
	case o.Name == "min_links" && b.MinLinks.Value > math.MaxInt32:
		return "it is more than NetworkManager accepts"
	}
	return ""
}

// A BridgeOption is a number that configures a bridge.
type BridgeOption struct {
	// Name is the keyfile's: "forward-delay".
	Name string
	// Value has times in seconds.
	Value string
	Pos   diag.Pos
}

// BridgeOptions returns the numbers of bridge l that NetworkManager accepts.
func BridgeOptions(p *plan.Plan, l *plan.Link) []BridgeOption {
	b := l.Bridge
	var options []BridgeOption
	if b.Priority.Set {
		options = append(options, BridgeOption{"priority", plan.Number(b.Priority.Value), b.Priority.Pos})
	}
	seconds := func(name string, o model.Opt[time.Duration]) {
		if o.Value%time.Second != 0 {
			plan.LoseOpt(p, l, "bridge."+name, o, "NetworkManager takes only whole seconds")
		} else if o.Set {
			options = append(options, BridgeOption{name, strconv.Itoa(int(o.Value / time.Second)), o.Pos})
		}
	}
	switch delay := b.ForwardDelay; {
	case delay.Is(0) && b.STP.Is(false):
		p.Diagnostics.Add(diag.Notef(delay.Pos, "%s: forward-delay = 0 is left out: with STP off, ports forward at once", l.ID))
	case delay.Value < 2*time.Second || delay.Value > 30*time.Second:
		plan.LoseOpt(p, l, "bridge.forward-delay", delay, "NetworkManager takes 2s to 30s; to forward at once, turn STP off")
	default:
		seconds("forward-delay", delay)
	}
	seconds("hello-time", b.HelloTime)
	seconds("max-age", b.MaxAge)
	seconds("ageing-time", b.AgeingTime)
	p.LoseBridgeUtilsTimes(l)
	return options
}
