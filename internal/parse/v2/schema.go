package v2

import (
	"maps"
	"strings"

	"netrender/internal/parse/read"
	"netrender/model"
)

// This file lists the keys of netplan 1.2 that the model has no type for.

// with adds the keys in names, which are separated by spaces.
func (k keys) with(s shape, names string) keys {
	for name := range strings.FieldsSeq(names) {
		k[name] = s
	}
	return k
}

func rendererName(f read.Field) (model.Node, bool) {
	return oneOf("networkd", "NetworkManager", "sriov")(f)
}

func globalKeys() keys {
	return keys{
		"renderer": rendererName,
		"openvswitch": mappingOf(keys{
			"protocols": listOf(text),
			"ports":     listOf(listOf(text)),
			"ssl":       mappingOf(keys{}.with(text, "ca-cert certificate private-key")),
		}.with(named(text), "external-ids other-config")),
	}
}

func routeKeys() keys {
	return keys{}.with(number, "congestion-window advertised-receive-window advertised-mss")
}

func deviceKeys(section string) keys {
	k := keys{
		"renderer":                rendererName,
		"ipv6-address-generation": oneOf("eui64", "stable-privacy"),
		"ipv6-address-token":      text,
		"link-local":              listOf(oneOf("ipv4", "ipv6")),
		"optional-addresses":      listOf(oneOf("ipv4-ll", "ipv6-ra", "dhcp4", "dhcp6", "static")),
		"ra-overrides":            mappingOf(keys{"use-dns": boolean, "use-domains": text, "table": number}),
		"networkmanager":          networkManager(),
		"openvswitch":             openVSwitch(),
	}.with(boolean, "ignore-carrier ipv6-privacy hairpin port-mac-learning neigh-suppress")
	switch section {
	case "ethernets", "nm-devices":
		maps.Copy(k, physicalKeys())
		maps.Copy(k, keys{
			"auth":                           auth(),
			"link":                           text,
			"virtual-function-count":         number,
			"embedded-switch-mode":           oneOf("switchdev", "legacy"),
			"delay-virtual-functions-rebind": boolean,
		})
	case "wifis":
		maps.Copy(k, physicalKeys())
		maps.Copy(k, keys{"auth": auth(), "access-points": named(accessPoint()), "regulatory-domain": text})
	case "modems":
		maps.Copy(k, physicalKeys())
		k.with(boolean, "auto-config").with(text, "apn device-id network-id number password pin sim-id sim-operator-id username")
	case "tunnels":
		maps.Copy(k, tunnelKeys())
	case "vrfs":
		maps.Copy(k, keys{"interfaces": listOf(text), "table": number})
	case "virtual-ethernets":
		k["peer"] = text
	}
	return k
}

func physicalKeys() keys {
	return keys{"wakeonwlan": listOf(text)}.with(boolean, `emit-lldp receive-checksum-offload transmit-checksum-offload
		tcp-segmentation-offload tcp6-segmentation-offload generic-segmentation-offload generic-receive-offload large-receive-offload`)
}

func auth() shape {
	return mappingOf(keys{}.with(text, `key-management method identity anonymous-identity password ca-certificate
		client-certificate client-key client-key-password phase2-auth`))
}

func networkManager() shape {
	return mappingOf(keys{"passthrough": named(text)}.with(text, "name uuid stable-id device"))
}

func openVSwitch() shape {
	return mappingOf(keys{
		"lacp":       oneOf("active", "passive", "off"),
		"fail-mode":  oneOf("secure", "standalone"),
		"protocols":  listOf(text),
		"controller": mappingOf(keys{"addresses": listOf(text), "connection-mode": oneOf("in-band", "out-of-band")}),
	}.with(named(text), "external-ids other-config").with(boolean, "mcast-snooping rstp"))
}

func accessPoint() shape {
	return mappingOf(keys{
		"hidden":         boolean,
		"channel":        number,
		"auth":           auth(),
		"networkmanager": networkManager(),
	}.with(text, "band bssid mode password"))
}

func tunnelKeys() keys {
	secrets := textOr(mappingOf(keys{"private-key-flags": listOf(text)}.with(text, "input output private")))
	peer := mappingOf(keys{
		"keys":        mappingOf(keys{}.with(text, "public shared")),
		"keepalive":   number,
		"endpoint":    text,
		"allowed-ips": listOf(text),
	})
	// WireGuard's port may be "auto".
	return keys{"key": secrets, "keys": secrets, "peers": listOf(peer)}.
		with(text, "mode local remote link port").
		with(number, "ttl mark ageing aging id limit type-of-service flow-label").
		with(boolean, "do-not-fragment short-circuit arp-proxy mac-learning").
		with(listOf(text), "notifications checksums extensions port-range")
}
