package kernel

import (
	"encoding/binary"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/vishvananda/netlink/nl"
	"golang.org/x/sys/unix"

	"netrender/model"
)

// An option is one attribute of a kind of link.
type option struct {
	name      string
	attribute uint16
	// size is that of a number in bytes, or else one of the constants below.
	size int
	// words stand for the numbers from 0.
	words []string
}

const (
	sizeMAC       = 6
	sizeAddresses = -1
)

func optionsOf(kind model.Kind) []option {
	switch kind {
	case model.KindBond:
		return bondOptions()
	case model.KindBridge:
		return []option{
			{"stp_state", unix.IFLA_BR_STP_STATE, 4, nil},
			{"priority", unix.IFLA_BR_PRIORITY, 2, nil},
			{"ageing_time", unix.IFLA_BR_AGEING_TIME, 4, nil},
			{"forward_delay", unix.IFLA_BR_FORWARD_DELAY, 4, nil},
			{"hello_time", unix.IFLA_BR_HELLO_TIME, 4, nil},
			{"max_age", unix.IFLA_BR_MAX_AGE, 4, nil},
			{"root_port", unix.IFLA_BR_ROOT_PORT, 2, nil},
		}
	case model.KindVLAN:
		return []option{{"id", unix.IFLA_VLAN_ID, 2, nil}}
	case model.KindInfiniBand:
		return []option{{"mode", unix.IFLA_IPOIB_MODE, 2, words(model.InfiniBandDatagram.All())}}
	}
	return nil
}

// bondOptions has the mode first, since the kernel judges the others by it.
func bondOptions() []option {
	return []option{
		{"mode", unix.IFLA_BOND_MODE, 1, words(model.BondMode("").All())},
		{"xmit_hash_policy", unix.IFLA_BOND_XMIT_HASH_POLICY, 1, words(model.HashPolicy("").All())},
		{"miimon", unix.IFLA_BOND_MIIMON, 4, nil},
		{"updelay", unix.IFLA_BOND_UPDELAY, 4, nil},
		{"downdelay", unix.IFLA_BOND_DOWNDELAY, 4, nil},
		{"peer_notif_delay", unix.IFLA_BOND_PEER_NOTIF_DELAY, 4, nil},
		{"use_carrier", unix.IFLA_BOND_USE_CARRIER, 1, nil},
		{"arp_interval", unix.IFLA_BOND_ARP_INTERVAL, 4, nil},
		{"arp_ip_target", unix.IFLA_BOND_ARP_IP_TARGET, sizeAddresses, nil},
		{"arp_validate", unix.IFLA_BOND_ARP_VALIDATE, 4, words(model.ARPValidate("").All())},
		{"arp_all_targets", unix.IFLA_BOND_ARP_ALL_TARGETS, 4, words(model.ARPAllTargets("").All())},
		{"primary", unix.IFLA_BOND_PRIMARY, 4, nil},
		{"primary_reselect", unix.IFLA_BOND_PRIMARY_RESELECT, 1, words(model.PrimaryReselect("").All())},
		{"fail_over_mac", unix.IFLA_BOND_FAIL_OVER_MAC, 1, words(model.FailOverMAC("").All())},
		{"all_slaves_active", unix.IFLA_BOND_ALL_SLAVES_ACTIVE, 1, nil},
		{"num_grat_arp", unix.IFLA_BOND_NUM_PEER_NOTIF, 1, nil},
		{"resend_igmp", unix.IFLA_BOND_RESEND_IGMP, 4, nil},
		{"lacp_rate", unix.IFLA_BOND_AD_LACP_RATE, 1, words(model.LACPRate("").All())},
		{"ad_select", unix.IFLA_BOND_AD_SELECT, 1, words(model.ADSelect("").All())},
		{"ad_actor_sys_prio", unix.IFLA_BOND_AD_ACTOR_SYS_PRIO, 2, nil},
		{"ad_actor_system", unix.IFLA_BOND_AD_ACTOR_SYSTEM, sizeMAC, nil},
		{"ad_user_port_key", unix.IFLA_BOND_AD_USER_PORT_KEY, 2, nil},
		{"min_links", unix.IFLA_BOND_MIN_LINKS, 4, nil},
		{"packets_per_slave", unix.IFLA_BOND_PACKETS_PER_SLAVE, 4, nil},
		{"lp_interval", unix.IFLA_BOND_LP_INTERVAL, 4, nil},
		{"tlb_dynamic_lb", unix.IFLA_BOND_TLB_DYNAMIC_LB, 1, nil},
	}
}

func portOptionsOf(master model.Kind) []option {
	switch master {
	case model.KindBond:
		return []option{{"queue_id", unix.IFLA_BOND_SLAVE_QUEUE_ID, 2, nil}}
	case model.KindBridge:
		return []option{{"cost", unix.IFLA_BRPORT_COST, 4, nil}, {"priority", unix.IFLA_BRPORT_PRIORITY, 2, nil}}
	}
	return nil
}

func words[T ~string](values []T) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = string(value)
	}
	return texts
}

func decodeOptions(options []option, all attributes) map[string]string {
	if len(options) == 0 {
		return nil
	}
	values := make(map[string]string, len(options))
	for _, o := range options {
		if raw, has := all[o.attribute]; has {
			values[o.name] = o.decode(raw)
		}
	}
	return values
}

func (o option) decode(raw []byte) string {
	switch n := number(raw); {
	case o.size == sizeMAC:
		return model.MACFromSlice(raw).String()
	case o.size == sizeAddresses:
		var addresses []string
		for _, value := range attributeValues(raw) {
			addresses = append(addresses, addrOf(value).String())
		}
		return strings.Join(addresses, ",")
	case n < uint64(len(o.words)):
		return o.words[n]
	default:
		return strconv.FormatUint(n, 10)
	}
}

// encode is the reverse of decode, and takes only what that returned.
func (o option) encode(value string) *nl.RtAttr {
	n, _ := strconv.ParseUint(value, 10, 32)
	if at := slices.Index(o.words, value); at >= 0 {
		n = uint64(at)
	}
	attribute := nl.NewRtAttr(int(o.attribute), nil)
	switch o.size {
	case 1:
		attribute.Data = []byte{byte(n)}
	case 2:
		attribute.Data = binary.NativeEndian.AppendUint16(nil, uint16(n))
	case 4:
		attribute.Data = binary.NativeEndian.AppendUint32(nil, uint32(n))
	case sizeMAC:
		mac, _ := model.ParseMAC(value)
		attribute.Data = mac.AsSlice()
	case sizeAddresses:
		for i, text := range strings.Split(value, ",") {
			addr, _ := netip.ParseAddr(text)
			attribute.AddRtAttr(i, addr.AsSlice())
		}
	}
	return attribute
}
