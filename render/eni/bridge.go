package eni

import (
	"strconv"
	"time"

	"netrender/internal/plan"
	"netrender/internal/syntax"
	"netrender/model"
)

func (i *iface) bridge() {
	s, b := i.first(), i.Bridge
	if len(i.Ports) == 0 {
		s.Set("bridge-ports", "none")
	}
	s.Set("bridge-ports", names(i.Ports)...)
	switch {
	case b.STP.Is(true):
		s.Set("bridge-stp", "on")
	case b.STP.Is(false):
		s.Set("bridge-stp", "off")
	}
	if b.Priority.Set {
		s.Set("bridge-bridgeprio", plan.Number(b.Priority.Value))
	}
	i.bridgeTimer("bridge-ageing", "ageing_time", b.AgeingTime)
	i.bridgeTimer("bridge-fd", "forward_delay", b.ForwardDelay)
	i.bridgeTimer("bridge-hello", "hello_time", b.HelloTime)
	i.bridgeTimer("bridge-maxage", "max_age", b.MaxAge)
	plan.LoseOpt(i.plan, i.Link, "bridge.gcint", b.GCInterval, "current kernels ignore it, and brctl no longer sets it")
	portOption(i, "bridge-pathcost", "path_cost", b.PathCosts)
	portOption(i, "bridge-portprio", "priority", b.PortPriorities)
	i.bridgeWaits()
	i.restorePortMTUs()
}

// restorePortMTUs undoes bridge-utils' giving each port the bridge's MTU.
func (i *iface) restorePortMTUs() {
	for _, port := range i.Ports {
		if !i.ng && i.MTU.Set && port.MTU.Value > i.MTU.Value {
			i.first().Run(syntax.PostUp, "ip", "link", "set", "dev", port.Device, "mtu", plan.Number(port.MTU.Value))
		}
	}
}

// bridgeTimer avoids ifupdown-ng's options, which it takes for seconds if it
// runs brctl and for hundredths if it runs ip.
func (i *iface) bridgeTimer(option, file string, o model.Opt[time.Duration]) {
	switch {
	case !o.Set:
	case i.ng:
		i.first().Write(syntax.PreUp, sysfs(i.Link, "bridge/"+file), strconv.FormatInt(o.Value.Milliseconds()/10, 10))
	default:
		i.first().Set(option, strconv.FormatFloat(o.Value.Seconds(), 'f', -1, 64))
	}
}

// portOption uses commands for several ports, since bridge-utils applies only
// the first line of a repeated option. ifupdown-ng's options name no port.
func portOption[T uint8 | uint32](i *iface, option, file string, values []model.PortValue[T]) {
	for _, port := range i.Ports {
		switch value := plan.PortValue(values, port); {
		case !value.Set:
		case len(values) == 1 && !i.ng:
			i.first().Set(option, port.Device, plan.Number(value.Value))
		default:
			i.first().Write(syntax.PostUp, sysfs(port, "brport/"+file), plan.Number(value.Value))
		}
	}
}

func (i *iface) bridgeWaits() {
	if wait := i.Bridge.MaxWait; wait.Set {
		i.first().Set("bridge-maxwait", wholeSeconds(wait.Value))
	}
	// There is one wait for all ports, so it is the longest.
	var longest time.Duration
	var ports []string
	for _, port := range i.Ports {
		if wait := plan.PortValue(i.Bridge.WaitPorts, port); wait.Set {
			longest, ports = max(longest, wait.Value), append(ports, port.Device)
		}
	}
	if len(ports) > 0 {
		i.first().Set("bridge-waitport", append([]string{wholeSeconds(longest)}, ports...)...)
	}
}

// wholeSeconds rounds up, for the shell's integer arithmetic.
func wholeSeconds(d time.Duration) string {
	return strconv.FormatInt(int64((d+time.Second-1)/time.Second), 10)
}
