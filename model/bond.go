package model

import (
	"net/netip"
	"time"
)

// A Bond holds the options of the kernel's bonding driver, which its
// Documentation/networking/bonding.rst describes. The members are Link.Ports.
type Bond struct {
	Mode           Opt[BondMode]
	XmitHashPolicy Opt[HashPolicy]

	MIIMon         Opt[time.Duration]
	UpDelay        Opt[time.Duration]
	DownDelay      Opt[time.Duration]
	PeerNotifDelay Opt[time.Duration]
	UseCarrier     Opt[bool]

	ARPInterval   Opt[time.Duration]
	ARPIPTargets  []Item[netip.Addr]
	ARPValidate   Opt[ARPValidate]
	ARPAllTargets Opt[ARPAllTargets]

	// Primary and ActivePort are IDs of ports.
	Primary         Opt[string]
	ActivePort      Opt[string]
	PrimaryReselect Opt[PrimaryReselect]
	FailOverMAC     Opt[FailOverMAC]
	AllPortsActive  Opt[bool]
	// GratuitousARP is num_grat_arp and num_unsol_na, which are one option.
	GratuitousARP Opt[uint8]
	ResendIGMP    Opt[uint8]

	LACPRate       Opt[LACPRate]
	ADSelect       Opt[ADSelect]
	ADActorSysPrio Opt[uint16]
	ADActorSystem  Opt[MAC]
	ADUserPortKey  Opt[uint16]
	MinLinks       Opt[uint32]

	PacketsPerPort Opt[uint16]
	// LPInterval is the time between learning packets, in whole seconds.
	LPInterval   Opt[time.Duration]
	TLBDynamicLB Opt[bool]
	// QueueIDs give ports their transmit queues.
	QueueIDs []PortValue[uint16]
}

// A PortValue is a setting of one port of a bond or bridge.
type PortValue[T comparable] struct {
	// Port is the port's ID.
	Port string
	Item[T]
}

// BondMode is how a bond spreads traffic over its ports.
type BondMode string

// The modes.
const (
	BondBalanceRR    BondMode = "balance-rr"
	BondActiveBackup BondMode = "active-backup"
	BondBalanceXOR   BondMode = "balance-xor"
	BondBroadcast    BondMode = "broadcast"
	Bond8023AD       BondMode = "802.3ad"
	BondBalanceTLB   BondMode = "balance-tlb"
	BondBalanceALB   BondMode = "balance-alb"
)

// HashPolicy is what a bond chooses a port by.
type HashPolicy string

// The policies.
const (
	HashLayer2     HashPolicy = "layer2"
	HashLayer34    HashPolicy = "layer3+4"
	HashLayer23    HashPolicy = "layer2+3"
	HashEncap23    HashPolicy = "encap2+3"
	HashEncap34    HashPolicy = "encap3+4"
	HashVLANSrcMAC HashPolicy = "vlan+srcmac"
)

// ARPValidate says on which ports ARP probes and replies are checked.
type ARPValidate string

// The choices.
const (
	ValidateNone         ARPValidate = "none"
	ValidateActive       ARPValidate = "active"
	ValidateBackup       ARPValidate = "backup"
	ValidateAll          ARPValidate = "all"
	ValidateFilter       ARPValidate = "filter"
	ValidateFilterActive ARPValidate = "filter_active"
	ValidateFilterBackup ARPValidate = "filter_backup"
)

// ARPAllTargets says how many ARP targets must answer for a port to be up.
type ARPAllTargets string

// The choices.
const (
	TargetsAny ARPAllTargets = "any"
	TargetsAll ARPAllTargets = "all"
)

// PrimaryReselect says when a primary port that recovers becomes active again.
type PrimaryReselect string

// The choices.
const (
	ReselectAlways  PrimaryReselect = "always"
	ReselectBetter  PrimaryReselect = "better"
	ReselectFailure PrimaryReselect = "failure"
)

// FailOverMAC says what happens to MACs when the active port changes.
type FailOverMAC string

// The choices.
const (
	FailOverNone   FailOverMAC = "none"
	FailOverActive FailOverMAC = "active"
	FailOverFollow FailOverMAC = "follow"
)

// LACPRate is how often the partner is asked to send LACP packets.
type LACPRate string

// The rates.
const (
	LACPSlow LACPRate = "slow"
	LACPFast LACPRate = "fast"
)

// ADSelect is how 802.3ad chooses the active aggregator.
type ADSelect string

// The choices.
const (
	SelectStable    ADSelect = "stable"
	SelectBandwidth ADSelect = "bandwidth"
	SelectCount     ADSelect = "count"
)
