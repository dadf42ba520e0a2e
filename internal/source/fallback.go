package source

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"netrender/internal/rootfs/sysfs"
	"netrender/internal/yamlnode"
	"netrender/model"
)

// A Candidate is a NIC that could carry the fallback config.
type Candidate struct {
	model.NIC
	// Carrier is false while the NIC is down, whatever is plugged in.
	Carrier bool

	// failover is set for a net_failover master, whose ports share its MAC.
	failover bool
}

// FallbackNICs returns the NICs that could reach a network, best first: those
// with carrier, and in each group eth0 and then natural order. It reads /sys
// afresh and, unlike cloud-init, does not wait for udev.
func (m *Machine) FallbackNICs() []Candidate {
	devices := sysfs.Devices(m.Root)
	synthetic := map[string]bool{}
	for _, d := range devices {
		if d.Driver() == hyperVDriver {
			synthetic[d.Read("address")] = true
		}
	}
	var candidates []Candidate
	for _, d := range devices {
		if c, ok := candidate(d, synthetic); ok {
			candidates = append(candidates, c)
		}
	}
	if len(devices) == 0 {
		for _, nic := range m.NICs {
			candidates = append(candidates, Candidate{NIC: nic})
		}
	}
	slices.SortStableFunc(candidates, func(a, b Candidate) int {
		return cmp.Or(trueFirst(a.Carrier, b.Carrier), trueFirst(a.Name == "eth0", b.Name == "eth0"), compareNaturally(a.Name, b.Name))
	})
	return candidates
}

// Fallback returns DHCP on the best NIC, or nil if there is no NIC.
func (m *Machine) Fallback() *Document {
	nics := m.FallbackNICs()
	if len(nics) == 0 {
		return nil
	}
	return nics[0].Document()
}

// Document returns the config that runs DHCP, for both families, on c.
func (c Candidate) Document() *Document {
	match := fmt.Sprintf("macaddress: %q", c.MAC)
	if c.failover {
		match = fmt.Sprintf("name: %q", c.Name)
	}
	const text = "version: 2\nethernets:\n  %[1]q:\n    match: {%[2]s}\n    set-name: %[1]q\n    dhcp4: true\n    dhcp6: true\n"
	doc := &Document{Name: "DHCP on " + c.Name}
	doc.node, _ = yamlnode.Parse("fallback config", fmt.Appendf(nil, text, c.Name, match))
	return doc
}

func (m *Machine) fallback() finding {
	doc := m.Fallback()
	switch distro := m.Config.Distro.Value; {
	case (distro == "photon" || distro == "raspberry-pi-os") && m.Config.DisableFallback.Or(true) && !m.WithoutCloudInit:
		return found(Fallback, Skipped, distro+" has no fallback unless disable_fallback_netcfg is false")
	case doc != nil:
		return found(Fallback, Empty, "").offering(doc)
	case m.Root.IsDir(sysfs.NetDir):
		return found(Fallback, Empty, "no NIC that could take DHCP")
	}
	return found(Fallback, Empty, "DHCP on the first NIC, which --mac can name")
}

const hyperVDriver = "hv_netvsc"

// offersFailover reports whether d is a virtio NIC with VIRTIO_NET_F_STANDBY.
// The net_failover master and its standby port both are.
func offersFailover(d sysfs.Device) bool {
	const standbyBit = 62
	features := d.Read("device/features")
	return len(features) > standbyBit && features[standbyBit] == '1' && d.Driver() == "virtio_net"
}

// candidate takes the MACs of Hyper-V's synthetic NICs, each of which has a
// virtual function that must be left alone.
func candidate(d sysfs.Device, synthetic map[string]bool) (Candidate, bool) {
	name := d.Name()
	mac, err := model.ParseMAC(d.Address())
	c := Candidate{NIC: model.NIC{Name: name, MAC: mac}, Carrier: d.Read("carrier") == "1", failover: offersFailover(d)}
	switch {
	case err != nil, name == "lo", strings.HasPrefix(name, "veth"), model.CheckName(name) != nil, d.IsBondOrBridge(),
		d.Has("master") && (c.failover || offersFailover(d.Master())),
		synthetic[d.Read("address")] && d.Driver() != hyperVDriver:
		return c, false
	}
	mayConnect := slices.Contains([]string{"dormant", "down", "lowerlayerdown", "unknown"}, d.Read("operstate"))
	return c, c.Carrier || mayConnect || d.Read("dormant") == "1"
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// compareNaturally puts ens3 before ens10.
func compareNaturally(a, b string) int { return strings.Compare(padNumbers(a), padNumbers(b)) }

func padNumbers(name string) string {
	const digits, longestName = "0123456789", 15
	var padded strings.Builder
	for name != "" {
		rest := strings.TrimLeft(name, digits)
		if number := name[:len(name)-len(rest)]; number != "" {
			fmt.Fprintf(&padded, "%0*s", longestName, number)
		} else {
			padded.WriteString(strings.ToLower(name[:1]))
			rest = name[1:]
		}
		name = rest
	}
	return padded.String()
}
