# A hypervisor, in the shape that MAAS deploys.
version: 1
config:
  - {type: physical, id: port0, name: port0, mac_address: '02:00:5e:00:01:00', mtu: 9000}
  - {type: physical, id: port1, name: port1, mac_address: '02:00:5e:00:01:01', mtu: 9000}
  - type: bond
    name: bond0
    mac_address: '02:00:5e:00:01:ff'
    mtu: 9000
    bond_interfaces: [port0, port1]
    params: {bond-mode: 802.3ad, bond-miimon: 100, bond-lacp-rate: fast, bond-xmit-hash-policy: layer3+4}
  - {type: vlan, name: guests, vlan_link: bond0, vlan_id: 310, mtu: 1500}
  - type: bridge
    name: br-guests
    bridge_interfaces: [guests]
    params: {bridge_stp: 'off', bridge_fd: 0}
    subnets:
      - {type: static, address: 198.51.100.4/26, gateway: 198.51.100.1, dns_nameservers: [198.51.100.2]}
  - {type: route, destination: 203.0.113.0/24, gateway: 198.51.100.62, metric: 20}
