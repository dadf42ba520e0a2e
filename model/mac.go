package model

import (
	"encoding/hex"
	"fmt"
	"net"
	"strings"
)

// A MAC is a hardware address: 6 bytes for Ethernet, 20 for InfiniBand. MACs
// can be compared with ==. The zero MAC is no address.
type MAC struct {
	bytes string
}

const (
	ethernetBytes   = 6
	infiniBandBytes = 20
)

// ParseMAC reads pairs of hex digits, in either case, between colons or
// dashes. It also takes twelve bare digits, and Cisco's "0200.5e10.000a".
func ParseMAC(s string) (MAC, error) {
	raw, err := net.ParseMAC(s)
	if err != nil || (len(raw) != ethernetBytes && len(raw) != infiniBandBytes) {
		return MAC{}, fmt.Errorf("%q is not a MAC address", s)
	}
	return MAC{string(raw)}, nil
}

// MACFromSlice returns the MAC with these 6 or 20 bytes. For any other length
// it returns the zero MAC.
func MACFromSlice(raw []byte) MAC {
	if len(raw) != ethernetBytes && len(raw) != infiniBandBytes {
		return MAC{}
	}
	return MAC{string(raw)}
}

// IsValid reports whether m is an address, rather than the zero MAC.
func (m MAC) IsValid() bool { return m.bytes != "" }

// IsInfiniBand reports whether m has the length of an InfiniBand address.
func (m MAC) IsInfiniBand() bool { return len(m.bytes) == infiniBandBytes }

// AsSlice returns a copy of m's bytes.
func (m MAC) AsSlice() []byte { return []byte(m.bytes) }

// String returns m in lower case with colons, or "" for the zero MAC.
func (m MAC) String() string {
	pairs := make([]string, len(m.bytes))
	for i := range pairs {
		pairs[i] = hex.EncodeToString([]byte{m.bytes[i]})
	}
	return strings.Join(pairs, ":")
}

// MarshalText returns the same text as String.
func (m MAC) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText reads what ParseMAC reads. Empty text gives the zero MAC.
func (m *MAC) UnmarshalText(text []byte) (err error) {
	*m = MAC{}
	if len(text) > 0 {
		*m, err = ParseMAC(string(text))
	}
	return err
}

// A NIC is an interface that a machine is known to have.
type NIC struct {
	Name string
	MAC  MAC
}
