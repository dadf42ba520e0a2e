# Host addresses with next hops outside them, and a second table.
version: 2
ethernets:
  eth0:
    addresses: [192.0.2.40/32, '2001:db8:40::40/128']
    routes:
      - {to: default, via: 198.51.100.1}
      - {to: default, via: 'fe80::1'}
  eth1:
    addresses: [203.0.113.40/25, 203.0.113.41/25]
    routes:
      - {to: default, via: 203.0.113.1, table: 140}
      - {to: 203.0.113.128/25, scope: link}
    routing-policy:
      - {from: 203.0.113.0/25, table: 140, priority: 1400}
    nameservers: {addresses: [203.0.113.53, '2001:db8:40::53'], search: [routed.example]}
