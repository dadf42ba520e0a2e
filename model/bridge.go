package model

import "time"

// A Bridge holds the options of a bridge. The members are Link.Ports.
type Bridge struct {
	// STP turns the spanning tree protocol on or off. Back ends differ in
	// their default.
	STP          Opt[bool]
	Priority     Opt[uint16]
	AgeingTime   Opt[time.Duration]
	ForwardDelay Opt[time.Duration]
	HelloTime    Opt[time.Duration]
	MaxAge       Opt[time.Duration]

	PathCosts []PortValue[uint32]
	// PortPriorities are at most 63.
	PortPriorities []PortValue[uint8]

	// GCInterval is the time between sweeps of the forwarding table. Current
	// kernels ignore it.
	GCInterval Opt[time.Duration]
	// MaxWait is how long starting the bridge waits for it to forward.
	MaxWait Opt[time.Duration]
	// WaitPorts is how long starting the bridge waits for each port to exist.
	WaitPorts []PortValue[time.Duration]
}
