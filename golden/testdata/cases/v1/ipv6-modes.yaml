version: 1
config:
  - {type: physical, name: slaac0, subnets: [{type: ipv6_slaac}]}
  - {type: physical, name: stateless0, subnets: [{type: ipv6_dhcpv6-stateless}]}
  - {type: physical, name: stateful0, subnets: [{type: dhcp4}, {type: ipv6_dhcpv6-stateful}]}
  - {type: physical, name: deaf0, accept-ra: false, subnets: [{type: static, address: 192.0.2.30/24}]}
  - {type: physical, name: spare0, subnets: [{type: manual, control: manual}]}
