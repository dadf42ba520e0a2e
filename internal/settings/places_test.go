package settings

import "netrender/model"

// A place is a small config, and the link in it that a setting is tried on.
type place string

const (
	ethernet      place = "ethernet"
	infiniBand    place = "infiniband"
	loopback      place = "loopback"
	bond          place = "bond"
	bridge        place = "bridge"
	vlan          place = "vlan"
	bondPort      place = "bond-port"
	bridgePort    place = "bridge-port"
	netplanDevice place = "netplan-device"
)

var everywhere = []place{ethernet, infiniBand, loopback, bond, bridge, vlan, bondPort, bridgePort}

func (p place) build() (*model.Config, *model.Link) {
	named := func(name string, kind model.Kind) *model.Link {
		return &model.Link{ID: name, Name: model.Some(name), Kind: kind}
	}
	eth0, eth1 := named("eth0", model.KindEthernet), named("eth1", model.KindEthernet)
	var top *model.Link
	switch p {
	case ethernet:
		return &model.Config{Links: []*model.Link{eth0}}, eth0
	case infiniBand:
		top = named("ib0", model.KindInfiniBand)
	case loopback:
		top = named("lo", model.KindLoopback)
	case netplanDevice:
		top = &model.Link{ID: "dm0", Kind: model.KindNetplan}
	case bond, bondPort:
		top = named("bond0", model.KindBond)
		top.Bond, top.Ports = &model.Bond{}, model.Items("eth0", "eth1")
	case bridge, bridgePort:
		top = named("br0", model.KindBridge)
		top.Bridge, top.Ports = &model.Bridge{}, model.Items("eth0", "eth1")
	case vlan:
		top = named("storage", model.KindVLAN)
		top.VLAN = &model.VLAN{Tag: model.Item[uint16]{Value: 10}, Parent: model.Item[string]{Value: "eth0"}}
	}
	cfg := &model.Config{Links: []*model.Link{eth0, eth1, top}}
	if p == bondPort || p == bridgePort {
		return cfg, eth0
	}
	return cfg, top
}

func dualStack(_ *model.Config, l *model.Link) {
	l.Addresses = []model.Address{{Prefix: prefix("192.0.2.10/24")}, {Prefix: prefix("2001:db8::10/64")}}
}

func dynamic(_ *model.Config, l *model.Link) {
	l.DHCP4, l.Auto6 = model.Some(true), model.Some(model.Auto6DHCP)
}

func both(first, second edit) edit {
	return func(c *model.Config, l *model.Link) {
		first(c, l)
		second(c, l)
	}
}

// configs returns the config for each of the setting's values.
func (s setting) configs(p place) []*model.Config {
	configs := make([]*model.Config, len(s.values))
	for i, set := range s.values {
		cfg, link := p.build()
		if s.prepare != nil {
			s.prepare(cfg, link)
		}
		set(cfg, link)
		configs[i] = cfg
	}
	return configs
}
