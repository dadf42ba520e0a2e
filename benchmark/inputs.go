package main

import (
	"fmt"
	"strings"
)

const (
	v1Head = "network:\n  version: 1\n  config:\n"
	v2Head = "network:\n  version: 2\n"
)

// repeat joins what text gives for each number from 1 to n.
func repeat(n int, text func(i int) string) string {
	var b strings.Builder
	for i := 1; i <= n; i++ {
		b.WriteString(text(i))
	}
	return b.String()
}

// numbered joins format, filled in with each number from 1 to n.
func numbered(n int, format string) string {
	return repeat(n, func(i int) string { return fmt.Sprintf(format, i) })
}

// subnet returns the first three bytes of the i-th of 65,536 networks.
func subnet(i int) string { return fmt.Sprintf("10.%d.%d", i>>8, i&255) }

// nicWithRoutes is a NIC that is found by its MAC and renamed, with an address,
// a gateway, DNS and n more routes.
func nicWithRoutes(n int) string {
	return v2Head + `  ethernets:
    eth0:
      match:
        macaddress: "52:54:00:12:34:00"
      set-name: eth0
      addresses: [192.0.2.10/24]
      nameservers:
        addresses: [192.0.2.53]
        search: [example.org]
      routes:
        - to: 0.0.0.0/0
          via: 192.0.2.1
` + repeat(n, func(i int) string { return "        - to: " + subnet(i) + ".0/24\n          via: 192.0.2.1\n" })
}

// bondWithVLANs is two NICs in a bond, under n VLANs that have an address each.
func bondWithVLANs(n int) string {
	return v2Head + "  ethernets:\n" + numbered(2, `    lan%d:
      match:
        macaddress: "52:54:00:12:34:0%[1]d"
      set-name: lan%[1]d
`) + `  bonds:
    bond0:
      interfaces: [lan1, lan2]
      parameters:
        mode: 802.3ad
        mii-monitor-interval: 100
  vlans:
` + repeat(n, func(i int) string {
		return fmt.Sprintf("    bond0.%d:\n      id: %[1]d\n      link: bond0\n      addresses: [%s.2/24]\n", i, subnet(i))
	})
}

// bondWithVLANsV1 is the network of bondWithVLANs in version 1.
func bondWithVLANsV1(n int) string {
	return v1Head + numbered(2, `    - type: physical
      name: lan%d
      mac_address: "52:54:00:12:34:0%[1]d"
`) + `    - type: bond
      name: bond0
      bond_interfaces: [lan1, lan2]
      params:
        bond-mode: 802.3ad
        bond-miimon: 100
` + repeat(n, func(i int) string {
		return fmt.Sprintf(`    - type: vlan
      name: bond0.%d
      vlan_id: %[1]d
      vlan_link: bond0
      subnets:
        - type: static
          address: %s.2/24
`, i, subnet(i))
	})
}
