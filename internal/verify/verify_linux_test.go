package verify

import (
	"os/exec"
	"testing"
	"time"

	"netrender/internal/kernel/nstest"
)

const inNamespace = `version: 2
ethernets:
  wan:
    match: {macaddress: "02:00:00:00:00:01", driver: veth}
    set-name: wan0
    mtu: 1400
    ipv6-mtu: 1300
    addresses: [{192.0.2.10/24: {label: "wan0:a"}}, "2001:db8::10/64"]
    routes:
      - {to: default, via: 198.51.100.1, on-link: true, metric: 50}
      - {to: 10.1.0.0/16, via: 192.0.2.1, from: 192.0.2.10, mtu: 1280}
      - {to: 10.2.0.0/16, scope: link}
      - {to: "::/0", via: "fe80::1"}
      - {to: "::/0", via: "fe80::2", from: "2001:db8::10"}
      - {to: "2001:db8:6::/48", type: unreachable}
  port: {}
bridges:
  br0:
    interfaces: [port]
    dhcp4: true
    parameters: {stp: false, ageing-time: 120, path-cost: {port: 50}, port-priority: {port: 9}}
`

func TestTheRealKernel(t *testing.T) {
	nstest.Run(t, func() {
		cfg := planOf(t, inNamespace).Config
		check := func(wait time.Duration) *Report {
			report, err := Check(t.Context(), cfg, wait)
			if err != nil {
				t.Fatal(err)
			}
			return report
		}
		if report := check(0); len(report.Mismatches) != 3 {
			t.Errorf("with no links: %v", report.Mismatches)
		}

		nstest.Shell(t, `ip link add wan0 address 02:00:00:00:00:01 mtu 1400 up type veth peer port
			ip link add br0 up type bridge ageing_time 12000
			ip link set port up master br0
			ip link set port type bridge_slave cost 50 priority 9
			echo 1300 >/proc/sys/net/ipv6/conf/wan0/mtu
			ip addr add 192.0.2.10/24 dev wan0 label wan0:a
			ip addr add 2001:db8::10/64 dev wan0 nodad
			ip route add default via 198.51.100.1 dev wan0 onlink metric 50
			ip route add 10.1.0.0/16 via 192.0.2.1 src 192.0.2.10 mtu 1280
			ip route add 10.2.0.0/16 dev wan0
			ip -6 route add default via fe80::1 dev wan0
			ip -6 route append default via fe80::2 dev wan0 src 2001:db8::10
			ip -6 route add unreachable 2001:db8:6::/48`)
		lease := exec.CommandContext(t.Context(), "sh", "-c", "sleep 0.3; ip addr add 10.0.0.7/24 dev br0 valid_lft 600 preferred_lft 600")
		if err := lease.Start(); err != nil {
			t.Fatal(err)
		}
		expect(t, check(30*time.Second), "")
		if err := lease.Wait(); err != nil {
			t.Fatal(err)
		}

		nstest.Shell(t, "ip route del 10.2.0.0/16; ip link set port type bridge_slave cost 51")
		expect(t, check(50*time.Millisecond), `12 wan (wan0): routes: wanted 10.2.0.0/16 scope link, found none
21 port: bridge.path-cost: wanted 50, found 51`)
	})
}
