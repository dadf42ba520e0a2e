//go:build lab

package boot_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"netrender/internal/boot/state"
	"netrender/internal/diskimage/imagetest"
	"netrender/internal/lab/guest"
	"netrender/internal/lab/labtest"
	"netrender/internal/rootfs/roottest"
)

func cidata(t testing.TB) string {
	return imagetest.ISO(t, "genisoimage", "cidata", roottest.Files{
		"meta-data": "instance-id: iid-lab\nlocal-hostname: seeded\n",
		"user-data": "#cloud-config\nwrite_files: [{path: /root/from-user-data, content: applied}]\nruncmd: [touch /root/ran]\n",
		"network-config": `version: 2
ethernets:
  lan0: {match: {macaddress: "52:54:00:00:00:01"}, set-name: lan0}
  lan1: {match: {macaddress: "52:54:00:00:00:02"}, set-name: lan1}
bonds:
  bond0: {interfaces: [lan0, lan1], parameters: {mode: active-backup, mii-monitor-interval: 100}}
vlans:
  bond0.100: {id: 100, link: bond0, addresses: [192.0.2.10/24], routes: [{to: 0.0.0.0/0, via: 192.0.2.1}]}
`}, "-joliet", "-rock")
}

func configDrive(t testing.TB) string {
	return imagetest.ISO(t, "genisoimage", "config-2", roottest.Files{
		"openstack/2018-08-27/meta_data.json": `{"uuid": "iid-lab"}`,
		"openstack/2018-08-27/network_data.json": `{"links": [
  {"id": "port0", "type": "phy", "ethernet_mac_address": "52:54:00:00:00:01"},
  {"id": "port1", "type": "phy", "ethernet_mac_address": "52:54:00:00:00:02"},
  {"id": "bond0", "type": "bond", "bond_links": ["port0", "port1"], "bond_mode": "active-backup", "bond_miimon": 100,
   "ethernet_mac_address": "52:54:00:00:00:01"},
  {"id": "vlan0", "type": "vlan", "vlan_link": "bond0", "vlan_id": 100, "vlan_mac_address": "52:54:00:00:00:01"}],
 "networks": [{"id": "net0", "type": "ipv4", "link": "vlan0", "ip_address": "192.0.2.10", "netmask": "255.255.255.0",
   "routes": [{"network": "0.0.0.0", "netmask": "0.0.0.0", "gateway": "192.0.2.1"}]}]}`,
	}, "-joliet", "-rock")
}

// bondIsUp requires the seeds' network, as the kernel shows it.
func bondIsUp(g *labtest.Guest, ports string) {
	g.Eventually(`test "$(xargs -n1 </sys/class/net/bond0/bonding/slaves | sort | xargs)" = '` + ports + `'
		grep active-backup /sys/class/net/bond0/bonding/mode
		ip -details link show bond0.100 | grep '802.1Q id 100 '
		ip address show bond0.100 | grep 'inet 192.0.2.10/24 '
		ip route | grep '^default via 192.0.2.1 dev bond0.100'
		ping -c1 -W1 192.0.2.1`)
}

// The unit is started by hand, between the NICs and the back end as at boot.
// TestLabBesideCloudInit has the real boot.
func TestLabDrives(t *testing.T) {
	drives := []struct{ name, image, ports string }{{"cidata", cidata(t), "lan0 lan1"}, {"config-2", configDrive(t), "ens3 ens4"}}
	for _, backend := range guest.Backends() {
		t.Run(string(backend), func(t *testing.T) {
			opts := bonded
			opts.Files = []guest.File{everyRenderer}
			g := startGuest(t, backend, opts)
			_, err := g.Snapshot(t.Context())
			g.Check(err)
			for _, drive := range drives {
				t.Run(drive.name, func(t *testing.T) {
					g := g.For(t)
					g.Check(g.Reset(t.Context()))
					g.Check(g.AttachDisk(t.Context(), drive.image))
					g.Must("systemctl start netrender")
					if b := lastBoot(t, g, state.Installed, ""); b.Backend != backend.Renderer() || b.InstanceID != "iid-lab" || len(b.Diagnostics) > 0 {
						t.Errorf("got %+v", b)
					}
					if backend == guest.Netplan {
						// Its generator adds networkd only to a boot.
						g.Must("systemctl start systemd-networkd")
					}
					g.Check(g.StartBackend(t.Context()))
					bondIsUp(g, drive.ports)
				})
			}
		})
	}
}

// Some settings act only when udev meets a NIC, which it did before there were files.
func TestLabUdevMeetsTheNICsAgain(t *testing.T) {
	for _, c := range []struct {
		backend       guest.Backend
		config, check string
	}{
		{guest.Netplan, "{version: 2, ethernets: {ens3: {mtu: 1400, dhcp4: true}}}", "grep -x 1400 /sys/class/net/ens3/mtu"},
		{
			guest.ENI, "{version: 1, config: [{type: physical, name: ens3, subnets: [{type: static, address: 192.0.2.10/24, control: hotplug}]}]}",
			"ip address show ens3 | grep 192.0.2.10",
		},
	} {
		t.Run(string(c.backend), func(t *testing.T) {
			const seed = "var/lib/cloud/seed/nocloud/"
			g := startGuest(t, c.backend, labtest.Options{NICs: bonded.NICs[:1], Files: []guest.File{
				{Path: seed + "meta-data"}, {Path: seed + "user-data"}, {Path: seed + "network-config", Data: []byte(c.config)},
			}})
			// udev seems busy, so only its record of the NIC can end the wait before 45 seconds.
			g.Must("udevadm settle; touch /run/udev/queue; systemctl start netrender")
			for _, step := range lastBoot(t, g, state.Installed, "").Steps {
				if step.Name == "nics" && step.Seconds > 20 {
					t.Error("it waited for all of udev")
				}
			}
			g.Eventually(c.check)
		})
	}
}

var noCloudOnly = guest.File{Path: "etc/cloud/cloud.cfg.d/50-list.cfg", Data: []byte("datasource_list: [NoCloud]\n")}

// netplan is Debian's choice, and the one back end whose start depends on boot.
func TestLabBesideCloudInit(t *testing.T) {
	opts := bonded
	opts.Files = []guest.File{noCloudOnly}
	g := startGuest(t, guest.Netplan, opts)
	g.Must(`rm /etc/cloud/cloud-init.disabled
		systemctl --quiet --no-reload enable cloud-init-main cloud-init-local cloud-init-network cloud-config cloud-final`)
	seed := cidata(t)
	g.MustReboot(func(m *guest.Machine) { m.Disks, m.KernelArgs = []string{seed}, steadyClock })

	if b := lastBoot(t, g, state.Installed, ""); len(b.Diagnostics) > 0 {
		t.Errorf("got %+v", b.Diagnostics)
	}
	bondIsUp(g, "lan0 lan1")
	ranBefore(g, "cloud-init-local.service")
	ranBefore(g, "systemd-networkd.service")
	g.Eventually("test -e /root/ran; test -e /var/lib/cloud/instance/boot-finished")
	g.Must(`grep applied /root/from-user-data; test "$(hostname)" = seeded
		grep 'network config disabled by system_cfg' /var/log/cloud-init.log
		test "$(ls /etc/netplan)" = 50-cloud-init.yaml; head -1 /etc/netplan/50-cloud-init.yaml | grep 'by netrender'
		netrender render /dev/vdb --diff --disable-cloud-init`)
}

// BenchmarkLab times whole processes in one guest, in turn, on the cidata seed.
// Each run is a first boot with warm caches. Use -benchtime 5x.
func BenchmarkLab(b *testing.B) {
	const reset = `netrender clean --configs; rm -rf /var/lib/cloud /run/cloud-init /run/systemd/network
		rm -f /etc/netplan/* /etc/systemd/network/10-cloud-init-* /etc/network/interfaces.d/* /etc/udev/rules.d/70-*
		rm -f /etc/NetworkManager/system-connections/* /etc/sysconfig/network-scripts/ifcfg-*
		if [ -e /sys/class/net/lan0 ]; then ip link set lan0 name ens3; ip link set lan1 name ens4; fi
		udevadm control --reload; udevadm settle; sync`
	const worked = "test -e /sys/class/net/lan1; grep -rq 192.0.2.10 /etc/netplan /etc/systemd/network /etc/network /etc/NetworkManager 2>/dev/null"
	for _, backend := range []guest.Backend{guest.Netplan, guest.Networkd, guest.NetworkManager, guest.ENI} {
		b.Run(string(backend), func(b *testing.B) {
			opts := bonded
			opts.Files = []guest.File{noCloudOnly, everyRenderer}
			g := startGuest(b, backend, opts)
			g.Check(g.AttachDisk(b.Context(), cidata(b)))
			g.Eventually("rm -f /etc/cloud/cloud-init.disabled; test -e /dev/disk/by-label/cidata")
			seconds := func(command string) float64 {
				out := g.Must(fmt.Sprintf("{ %s; } >&2\nstart=$(date +%%s%%N); %s >&2; echo $(($(date +%%s%%N) - start))\n%s", reset, command, worked))
				nanoseconds, err := strconv.ParseFloat(strings.TrimSpace(out), 64)
				g.Check(err)
				return nanoseconds / 1e9
			}
			const ours, theirs = "netrender boot", "cloud-init init --local"
			seconds(ours)
			seconds(theirs)
			times := map[string][]float64{}
			for b.Loop() {
				for _, command := range []string{ours, theirs} {
					times[command] = append(times[command], seconds(command))
				}
			}
			b.Logf("%.3f", times[ours])
			b.Logf("%.3f", times[theirs])
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(times[ours]), "s/netrender")
			b.ReportMetric(median(times[theirs]), "s/cloud-init")
			b.ReportMetric(median(times[theirs])/median(times[ours]), "times")
		})
	}
}

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}
