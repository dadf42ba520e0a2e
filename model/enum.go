package model

// Each enumeration lists its values, for parsers and for Validate. Where the
// kernel also accepts a number, the number is the index in the list.

// All returns every kind of link.
func (Kind) All() []Kind {
	return []Kind{KindEthernet, KindInfiniBand, KindLoopback, KindBond, KindBridge, KindVLAN, KindNetplan}
}

// All returns every way to start.
func (Start) All() []Start { return []Start{StartAuto, StartHotplug, StartManual, StartOff} }

// All returns every transport.
func (InfiniBandMode) All() []InfiniBandMode {
	return []InfiniBandMode{InfiniBandDatagram, InfiniBandConnected}
}

// All returns every way.
func (Auto6) All() []Auto6 {
	return []Auto6{Auto6Off, Auto6DHCP, Auto6Stateful, Auto6Stateless, Auto6SLAAC}
}

// All returns every identifier.
func (DHCPIdentifier) All() []DHCPIdentifier { return []DHCPIdentifier{IdentifierMAC, IdentifierDUID} }

// All returns every use.
func (UseDomains) All() []UseDomains { return []UseDomains{DomainsIgnore, DomainsSearch, DomainsRoute} }

// All returns every scope.
func (Scope) All() []Scope { return []Scope{ScopeGlobal, ScopeLink, ScopeHost} }

// All returns every type of route.
func (RouteType) All() []RouteType {
	return []RouteType{
		RouteUnicast, RouteBlackhole, RouteUnreachable, RouteProhibit, RouteThrow, RouteLocal,
		RouteBroadcast, RouteAnycast, RouteMulticast, RouteNAT, RouteXResolve,
	}
}

// All returns every mode, in the order of the kernel's numbers.
func (BondMode) All() []BondMode {
	return []BondMode{
		BondBalanceRR, BondActiveBackup, BondBalanceXOR, BondBroadcast, Bond8023AD, BondBalanceTLB, BondBalanceALB,
	}
}

// All returns every policy, in the order of the kernel's numbers.
func (HashPolicy) All() []HashPolicy {
	return []HashPolicy{HashLayer2, HashLayer34, HashLayer23, HashEncap23, HashEncap34, HashVLANSrcMAC}
}

// All returns every choice, in the order of the kernel's numbers.
func (ARPValidate) All() []ARPValidate {
	return []ARPValidate{
		ValidateNone, ValidateActive, ValidateBackup, ValidateAll, ValidateFilter, ValidateFilterActive, ValidateFilterBackup,
	}
}

// All returns every choice, in the order of the kernel's numbers.
func (ARPAllTargets) All() []ARPAllTargets { return []ARPAllTargets{TargetsAny, TargetsAll} }

// All returns every choice, in the order of the kernel's numbers.
func (PrimaryReselect) All() []PrimaryReselect {
	return []PrimaryReselect{ReselectAlways, ReselectBetter, ReselectFailure}
}

// All returns every choice, in the order of the kernel's numbers.
func (FailOverMAC) All() []FailOverMAC {
	return []FailOverMAC{FailOverNone, FailOverActive, FailOverFollow}
}

// All returns every rate, in the order of the kernel's numbers.
func (LACPRate) All() []LACPRate { return []LACPRate{LACPSlow, LACPFast} }

// All returns every choice, in the order of the kernel's numbers.
func (ADSelect) All() []ADSelect { return []ADSelect{SelectStable, SelectBandwidth, SelectCount} }
