version: 2
ethernets:
  eth0:
    adresses: [192.0.2.80/24]
    routes:
      - {to: 0.0.0.0/0, via: '2001:db8::1'}
vlans:
  a-name-that-is-too-long: {id: 80, link: eth0}
