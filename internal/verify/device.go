package verify

import (
	"fmt"
	"strings"
)

// A Device is what NetworkManager says of a link.
type Device struct {
	Name string `json:"name"`
	// State is in nmcli's words: "connected", "disconnected", "unmanaged",
	// "connecting (getting IP configuration)" and so on.
	State string `json:"state"`
	// Reason is why the device came to be in that state, if it is not connected.
	Reason string `json:"reason,omitempty"`
	// Profile is the name of the active profile, and File where it came from.
	Profile string `json:"profile,omitempty"`
	File    string `json:"file,omitempty"`
}

const (
	stateConnected = "connected"
	stateUnmanaged = "unmanaged"
)

// Activated reports whether NetworkManager has finished bringing d up.
func (d Device) Activated() bool { return d.State == stateConnected }

// String returns the state, its reason and the profile, without the name.
func (d Device) String() string {
	text := d.State
	if d.Reason != "" {
		text += ": " + d.Reason
	}
	switch {
	case d.File != "":
		text += fmt.Sprintf(", with the profile %q from %s", d.Profile, d.File)
	case d.Profile != "":
		text += fmt.Sprintf(", with the profile %q, which has no file", d.Profile)
	}
	return text
}

// trouble is the advice for a mismatch on d.
func (d Device) trouble() string {
	if d.State == "" || d.Activated() || d.State == stateUnmanaged {
		return ""
	}
	return fmt.Sprintf("NetworkManager says that %s is %s; see journalctl -u NetworkManager", d.Name, d)
}

// stateText names an NMDeviceState, from nm-dbus-interface.h.
func stateText(state uint32) string {
	names := strings.Split("unknown,"+stateUnmanaged+",unavailable,disconnected,connecting (prepare),connecting (configuring),"+
		"connecting (need authentication),connecting (getting IP configuration),connecting (checking IP connectivity),"+
		"connecting (starting secondary connections),"+stateConnected+",deactivating,failed", ",")
	if state%10 != 0 || int(state/10) >= len(names) {
		return fmt.Sprintf("in state %d", state)
	}
	return names[state/10]
}

// reasonText explains an NMDeviceStateReason. Those for modems and Wi-Fi keep
// their numbers.
func reasonText(reason uint32) string {
	text, known := map[uint32]string{
		0: "", 1: "", 2: "", 3: "",
		4:  "the device could not be configured",
		5:  "no address came from DHCP or from a router",
		6:  "the lease ran out",
		7:  "a secret is missing",
		15: "the DHCP client did not start",
		16: "the DHCP client had an error",
		17: "DHCP failed",
		35: "the NIC's firmware is missing",
		36: "the device was removed",
		38: "its profile was removed",
		39: "a user or a program disconnected it",
		40: "the carrier changed",
		41: "it was configured by something else",
		49: "the NIC lacks InfiniBand's connected mode",
		50: "a link that it depends on failed",
		54: "a secondary connection failed",
		60: "another activation took its place",
		61: "its parent changed",
		62: "its parent is no longer managed",
		64: "another host has its address",
		65: "the profile's IP method is not supported",
		69: "devices of its type are not managed by default",
		70: "something else made it, and it is down",
		71: "udev has not finished with it",
		73: "networking is turned off",
		74: "a [device] section in NetworkManager.conf says so",
		75: "a user or a program said so",
		76: "unmanaged-devices or NM_CONTROLLED=no says so",
		77: "a udev rule says so",
		78: "networking is turned off",
	}[reason]
	if !known {
		return fmt.Sprintf("reason %d", reason)
	}
	return text
}
