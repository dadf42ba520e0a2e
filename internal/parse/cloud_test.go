package parse_test

import (
	"testing"

	"netrender/internal/parse"
)

func TestAzure(t *testing.T) {
	run(t, parse.Azure, map[string]parseCase{
		"secondary NICs and addresses": {
			in: `{"compute": {"name": "vm"}, "network": {"interface": [
{"macAddress": "02000000000A", "ipv6": {"ipAddress": []}, "ipv4": {"subnet": [{"address": "10.0.0.0", "prefix": "22"}],
 "ipAddress": [{"privateIpAddress": "10.0.0.4", "publicIpAddress": "192.0.2.4"}, {"privateIpAddress": "10.0.0.5"}]}},
{"macAddress": "02000000000C", "ipv4": {"ipAddress": []}},
{"macAddress": "02000000000B", "ipv6": {"ipAddress": [{"privateIpAddress": "2001:db8::4"}, {"privateIpAddress": "2001:db8::5"}]}}]}}`,
			want: `eth0:ethernet Match={MAC=` + macA + `} Addresses=[{Prefix=10.0.0.5/22}] DHCP4=true Auto6=off DHCP4Overrides={RouteMetric=100}
				eth2:ethernet Match={MAC=` + macB + `} Addresses=[{Prefix=2001:db8::5/128}] DHCP4=true Auto6=dhcp
				DHCP4Overrides={UseDNS=false RouteMetric=300} DHCP6Overrides={UseDNS=false RouteMetric=300}`,
			problems: []string{"4:1 note leaving eth1 alone"},
		},
		"a NIC with no MAC is not guessed at": {
			in:       `{"interface": [{"ipv4": {"ipAddress": [{"privateIpAddress": "10.0.0.4"}]}}]}`,
			problems: []string{"1:16 error has no macAddress"},
		},
	})
}

func TestVMware(t *testing.T) {
	const (
		head = "[NETWORK]\nHOSTNAME = h\n[PASSWORD]\n-PASS = x\n[NIC-CONFIG]\nNICS = NIC1, NIC2\n"
		nic1 = "[NIC1]\nMACADDR = " + macA + "\nONBOOT = yes\nBOOTPROTO = static\nIPADDR = 192.0.2.10\nNETMASK = 255.255.255.0\n"
		nic2 = "[NIC2]\nMACADDR = " + macB + "\n"
	)
	run(t, parse.VMware, map[string]parseCase{
		"static and DHCP, with DNS": {
			in: head + nic1 + "GATEWAY = 192.0.2.1, 192.0.2.2\nIPv6ADDR|1 = 2001:db8::10\nIPv6NETMASK|1 = 56\nIPv6GATEWAY|1 = 2001:db8::1\n" +
				nic2 + "BOOTPROTO = \"dhcp\"\nONBOOT = no\n[DNS]\nDNSFROMDHCP=no\nNAMESERVER|2 = 192.0.2.54\nNAMESERVER|1 = 192.0.2.53\n",
			opts: nics(t, "ens192", macA),
			want: `ens192:ethernet Match={MAC=` + macA + `} Addresses=[{Prefix=192.0.2.10/24} {Prefix=2001:db8::10/56}] DHCP4=false Auto6=off
				Routes=[{To=0.0.0.0/0 Via=192.0.2.1} {To=0.0.0.0/0 Via=192.0.2.2 Metric=10001} {To=::/0 Via=2001:db8::1}]
				DNS={Servers=[192.0.2.53 192.0.2.54]}
				NIC2:ethernet Match={MAC=` + macB + `} Start=manual DHCP4=true DHCP4Overrides={UseDNS=false} DNS={Servers=[192.0.2.53 192.0.2.54]}`,
		},
		"only the primary NIC has a default route": {
			in: head + nic1 + "GATEWAY = 192.0.2.1\n" + nic2 + "PRIMARY = yes\nIPv4_MODE = DISABLED\n",
			want: `NIC1:ethernet Match={MAC=` + macA + `} Addresses=[{Prefix=192.0.2.10/24}] DHCP4=false
				NIC2:ethernet Match={MAC=` + macB + `} DHCP4=false`,
			problems: []string{"13:1 warning GATEWAY: 192.0.2.1 is ignored"},
		},
		"mistakes": {
			in:       head + nic1 + "GATEWY = 192.0.2.1\nnonsense\n",
			want:     `NIC1:ethernet Match={MAC=` + macA + `} Addresses=[{Prefix=192.0.2.10/24}] DHCP4=false`,
			problems: []string{`6:8 error "NIC2" is not a section`, `13:1 error did you mean "GATEWAY"`, "14:1 error neither"},
		},
	})
}
