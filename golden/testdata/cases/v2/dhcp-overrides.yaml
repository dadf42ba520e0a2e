network:
  version: 2
  ethernets:
    uplink:
      match: {macaddress: '02:00:5e:00:02:00'}
      dhcp4: true
      dhcp-identifier: mac
      dhcp4-overrides: {route-metric: 100}
    backup:
      match: {driver: virtio_net, macaddress: '02:00:5e:00:02:01'}
      set-name: backup0
      optional: true
      dhcp4: true
      dhcp4-overrides: {use-dns: false, use-routes: false}
      routes:
        - {to: 203.0.113.0/24, via: 198.51.100.1}
