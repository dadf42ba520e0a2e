package read

import (
	"strings"
	"time"

	"netrender/model"
)

// BridgeOption reads an option of bridge-utils-interfaces(5), whose names
// version 1 shares with ifupdown.
func BridgeOption(link *model.Link, f Field) {
	b := link.Bridge
	switch name := strings.TrimPrefix(strings.ReplaceAll(f.Key, "-", "_"), "bridge_"); name {
	case "stp":
		Assign(&b.STP, f, f.Bool())
	case "bridgeprio":
		Assign(&b.Priority, f, f.Uint16())
	case "ageing":
		Assign(&b.AgeingTime, f, f.Duration(time.Second))
	case "fd":
		Assign(&b.ForwardDelay, f, f.Duration(time.Second))
	case "hello":
		Assign(&b.HelloTime, f, f.Duration(time.Second))
	case "maxage":
		Assign(&b.MaxAge, f, f.Duration(time.Second))
	case "gcint":
		Assign(&b.GCInterval, f, f.Duration(time.Second))
	case "maxwait":
		Assign(&b.MaxWait, f, f.Duration(time.Second))
	case "hw":
		Assign(&link.MAC, f, f.MAC())
	case "ports":
		if f.Node.String() != "none" {
			link.Ports = append(link.Ports, Items(f, Field.Text)...)
		}
	case "pathcost":
		b.PathCosts = append(b.PathCosts, portPairs(f, Field.Uint32)...)
	case "portprio":
		b.PortPriorities = append(b.PortPriorities, portPairs(f, Field.Uint8)...)
	case "waitport":
		b.WaitPorts = append(b.WaitPorts, waitPorts(link, f)...)
	default:
		var known []string
		for option := range strings.FieldsSeq("stp bridgeprio ageing fd hello maxage gcint maxwait hw ports pathcost portprio waitport") {
			known = append(known, f.Key[:len(f.Key)-len(name)]+option)
		}
		f.Unknown("the options of a bridge", known)
	}
}

// portPairs reads values such as "eth0 50".
func portPairs[T comparable](f Field, value func(Field) model.Opt[T]) []model.PortValue[T] {
	var values []model.PortValue[T]
	for _, pair := range f.List() {
		errors := f.r.Errors()
		words := pair.Words()
		if len(words)%2 != 0 && f.r.Errors() == errors {
			pair.Invalid("a port and a number", "write them as \"eth0 50\"")
			continue
		}
		for ; len(words) >= 2; words = words[2:] {
			values = AddPortValue(values, words[0].Node.Text, value(words[1]))
		}
	}
	return values
}

// waitPorts reads values such as "5 eth0 eth1". With no port, all are meant.
func waitPorts(link *model.Link, f Field) []model.PortValue[time.Duration] {
	var values []model.PortValue[time.Duration]
	for _, line := range f.List() {
		words := line.Words()
		if len(words) == 0 {
			continue
		}
		wait := words[0].Duration(time.Second)
		for _, port := range words[1:] {
			values = AddPortValue(values, port.Node.Text, wait)
		}
		if len(words) == 1 && f.r.Spend(len(link.Ports), line.Pos()) {
			for _, port := range link.Ports {
				values = AddPortValue(values, port.Value, wait)
			}
		}
	}
	return values
}
