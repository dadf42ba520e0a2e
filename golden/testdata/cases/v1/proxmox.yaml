# As Proxmox writes it: a dotted netmask, and one global nameserver entry.
version: 1
config:
  - type: physical
    name: eth0
    mac_address: 'bc:24:11:5a:00:01'
    subnets:
      - type: static
        address: '192.0.2.20'
        netmask: '255.255.255.0'
        gateway: '192.0.2.1'
      - type: static6
        address: '2001:db8:20::20/64'
        gateway: '2001:db8:20::1'
  - type: nameserver
    address: ['192.0.2.53']
    search: ['lab.example']
