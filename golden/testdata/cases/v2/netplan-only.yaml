# Every back end but netplan has to say what it leaves out.
version: 2
ethernets:
  eth0:
    dhcp4: true
    ipv6-privacy: true
tunnels:
  gre1:
    mode: gre
    local: 192.0.2.50
    remote: 198.51.100.50
    addresses: [203.0.113.1/30]
