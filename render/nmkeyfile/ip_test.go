package nmkeyfile

import (
	"testing"

	"netrender/internal/rendertest"
)

func subnet(kind string) string {
	return "version: 1\nconfig: [{type: physical, name: eth0, subnets: [{type: " + kind + "}]}]"
}

func TestMethods(t *testing.T) {
	rendertest.Run(t, Render, []rendertest.Case{{
		Name:  "a link with no address runs no DHCP, and waits for no router",
		Input: eth0(""),
		Has:   list{"[ipv4]\nmethod=disabled\n\n[ipv6]\nmethod=ignore\n"},
	}, {
		Name:  "either lease is enough",
		Input: eth0("dhcp4: true, dhcp6: true"),
		Has:   list{"[ipv4]\nmethod=auto\nmay-fail=true\n\n[ipv6]\nmethod=auto\nmay-fail=true\n"},
	}, {
		Name:  "a missing router does not take down static IPv4",
		Input: eth0("addresses: [192.0.2.5/24], dhcp6: true"),
		Has:   list{"[ipv4]\nmethod=manual\nmay-fail=false\n", "[ipv6]\nmethod=auto\nmay-fail=true\n"},
	}, {
		Name:  "a quoted no is not DHCP",
		Input: eth0("dhcp4: 'no', addresses: [192.0.2.5/24, 198.51.100.5/24]"),
		Has:   list{"method=manual\nmay-fail=false\naddress1=192.0.2.5/24\naddress2=198.51.100.5/24\n"},
	}, {
		Name:  "stateful DHCPv6 leaves IPv4 off, and takes routes from the routers",
		Input: subnet("ipv6_dhcpv6-stateful"),
		Has:   list{"[ipv4]\nmethod=disabled\n\n[ipv6]\nmethod=auto\nmay-fail=false\n"},
	}, {
		Name:  "DHCPv6 with no advertisements",
		Input: eth0("dhcp6: true, accept-ra: false"),
		Has:   list{"[ipv6]\nmethod=dhcp\n"},
	}, {
		Name:  "refusing advertisements needs a method",
		Input: eth0("dhcp4: true, accept-ra: false"),
		Has:   list{"[ipv6]\nmethod=link-local\n"},
	}, {
		Name:  "advertisements beside a static address",
		Input: eth0("addresses: ['2001:db8::5/64'], accept-ra: true, ipv6-mtu: 1400"),
		Has:   list{"[ipv6]\nmethod=auto\nmay-fail=true\naddress1=2001:db8::5/64\nmtu=1400\n"},
	}})
}

func TestRoutes(t *testing.T) {
	const dualStack = "addresses: [192.0.2.5/24, '2001:db8::5/64'], "
	rendertest.Run(t, Render, []rendertest.Case{{
		Name:  "each default route is its family's gateway",
		Input: eth0(dualStack + "routes: [{to: default, via: 192.0.2.1}, {to: '::/0', via: 'fe80::1'}]"),
		Has:   list{"address1=192.0.2.5/24\ngateway=192.0.2.1\n", "address1=2001:db8::5/64\ngateway=fe80::1\n"},
	}, {
		Name:  "a lone default route's metric is the link's",
		Input: eth0(dualStack + "routes: [{to: default, via: 192.0.2.1, metric: 77}]"),
		Has:   list{"gateway=192.0.2.1\nroute-metric=77\n"},
	}, {
		Name:  "two default routes keep their own metrics",
		Input: eth0(dualStack + "routes: [{to: default, via: 192.0.2.1, metric: 900}, {to: default, via: 192.0.2.2}]"),
		Has:   list{"gateway=192.0.2.2\nroute1=0.0.0.0/0,192.0.2.1,900\n"}, Lacks: list{"route-metric"},
	}, {
		Name:  "the link's metric changes neither where each has one",
		Input: eth0(dualStack + "routes: [{to: default, via: 192.0.2.1, metric: 5}, {to: default, via: 192.0.2.2, metric: 9}]"),
		Has:   list{"gateway=192.0.2.2\nroute-metric=9\nroute1=0.0.0.0/0,192.0.2.1,5\n"},
	}, {
		Name:  "a gateway with no static address would reject the profile",
		Input: eth0("dhcp4: true, routes: [{to: default, via: 192.0.2.1, metric: 900}, {to: 10.0.0.0/8, via: 192.0.2.9}]"),
		Has:   list{"route1=0.0.0.0/0,192.0.2.1,900\nroute2=10.0.0.0/8,192.0.2.9\n"}, Lacks: list{"gateway", "route-metric"},
	}, {
		Name:  "a gateway outside the subnet is on-link",
		Input: eth0("addresses: [192.0.2.5/32], gateway4: 198.51.100.1"),
		Has:   list{"route1=0.0.0.0/0,198.51.100.1\nroute1_options=onlink=true\n"}, Lacks: list{"gateway="},
	}, {
		Name:  "a metric with no next hop is still the third field",
		Input: eth0(dualStack + "routes: [{to: 10.0.0.0/8, scope: link, metric: 5}, {to: '2001:db8:1::/48', metric: 6}]"),
		Has:   list{"route1=10.0.0.0/8,0.0.0.0,5\n", "route1=2001:db8:1::/48,::,6\n"},
	}, {
		Name: "tables and rules, with a priority for each rule",
		Input: eth0(dualStack + "routes: [{to: default, via: 192.0.2.1, table: 120, mtu: 1300, from: 192.0.2.5}], " +
			"routing-policy: [{from: 192.0.2.0/24, table: 120}, {to: 10.0.0.0/8, table: 120, priority: 300}, {from: '2001:db8::/64', mark: 3}]"),
		Has: list{
			"route1=0.0.0.0/0,192.0.2.1\nroute1_options=mtu=1300,src=192.0.2.5,table=120\n",
			"routing-rule1=priority 32765 from 192.0.2.0/24 table 120\nrouting-rule2=priority 300 to 10.0.0.0/8 table 120\n",
			"routing-rule1=priority 32765 from 2001:db8::/64 fwmark 3 table 254\n",
		},
		Lacks: list{"gateway="},
	}, {
		Name:  "types and scopes that would reject the profile or the route",
		Input: eth0(dualStack + "routes: [{to: 10.0.0.0/8, type: blackhole}, {to: 10.1.0.0/16, type: multicast}, {to: 10.2.0.0/16, via: 192.0.2.1, scope: link}]"),
		Has:   list{"route1=10.0.0.0/8\nroute1_options=type=blackhole\nroute2=10.2.0.0/16,192.0.2.1\n\n"},
		Lost:  list{"routes", "routes.scope"},
	}, {
		Name:  "IPv6 routes need only a link-local address",
		Input: eth0("dhcp4: true, routes: [{to: '2001:db8:9::/48', via: 'fe80::1'}]"),
		Has:   list{"[ipv6]\nmethod=link-local\nroute1=2001:db8:9::/48,fe80::1\n"},
	}, {
		Name:  "IPv4 routes need an address",
		Input: eth0("dhcp6: true, routes: [{to: 10.0.0.0/8, via: 192.0.2.1}]"),
		Lacks: list{"10.0.0.0"}, Lost: list{"routes"},
	}})
}

func TestDHCP(t *testing.T) {
	rendertest.Run(t, Render, []rendertest.Case{{
		Name: "overrides",
		Input: eth0("dhcp4: true, dhcp-identifier: mac, dhcp4-overrides: " +
			"{route-metric: 250, use-dns: false, use-routes: false, use-hostname: false, hostname: web1}"),
		Has: list{
			"route-metric=250\nignore-auto-dns=true\nignore-auto-routes=true\ndhcp-hostname=web1\ndhcp-client-id=mac\n",
			"[hostname]\nfrom-dhcp=0\n",
		},
	}, {
		Name:  "what NetworkManager does anyway is no loss",
		Input: eth0("dhcp4: true, optional: false, dhcp4-overrides: {use-dns: true, use-domains: true, use-mtu: true, use-ntp: true, send-hostname: true}"),
		Has:   list{"[ipv4]\nmethod=auto\nmay-fail=false\n"},
	}, {
		Name:  "what it cannot refuse",
		Input: eth0("dhcp4: true, dhcp4-overrides: {use-domains: route, use-mtu: false, use-ntp: false}"),
		Lost:  list{"dhcp4-overrides.use-domains", "dhcp4-overrides.use-mtu", "dhcp4-overrides.use-ntp"},
	}})
}

func TestDNS(t *testing.T) {
	const global = "\n- {type: nameserver, address: [198.51.100.53], search: [corp.example]}"
	rendertest.Run(t, Render, []rendertest.Case{{
		Name:  "the machine's DNS follows the link's own, beside DHCP too",
		Input: "version: 1\nconfig:\n- {type: physical, name: eth0, subnets: [{type: dhcp4, dns_nameservers: [192.0.2.53]}]}" + global,
		Has:   list{"dns=192.0.2.53;198.51.100.53;\ndns-search=corp.example;\n"},
	}, {
		Name:  "an IPv6 server on an IPv4 link",
		Input: eth0("dhcp4: true, nameservers: {addresses: ['2001:db8::53']}"),
		Has:   list{"[ipv6]\nmethod=auto\nmay-fail=true\ndns=2001:db8::53;\n"},
	}, {
		Name:  "DNS moves from a link with no address, whose profile it would reject",
		Input: eth0("nameservers: {addresses: [192.0.2.53], search: [corp.example]}") + "\nvlans: {v5: {id: 5, link: eth0, dhcp4: true}}",
		Has:   list{"[ipv4]\nmethod=disabled\n\n", "method=auto\nmay-fail=false\ndns=192.0.2.53;\ndns-search=corp.example;\n"},
	}, {
		Name:  "no link can hold an IPv4 server",
		Input: "version: 1\nconfig:\n- {type: physical, name: eth0, subnets: [{type: dhcp6}]}" + global,
		Has:   list{"dns-search=corp.example;\n"}, Lost: list{"nameservers.addresses"},
	}})
}
