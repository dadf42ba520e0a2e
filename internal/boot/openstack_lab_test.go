//go:build lab

package boot_test

import (
	"fmt"
	"net/netip"
	"os"
	"strings"
	"testing"

	"netrender/internal/boot/state"
	"netrender/internal/lab/guest"
	"netrender/internal/lab/labtest"
	"netrender/internal/lab/upstream"
	"netrender/internal/rootfs/roottest"
)

const (
	referenceDir = "../../examples/openstack-rhel9/"
	referenceMAC = "fa:16:3e:5d:c2:9a"
	firstUUID    = "5e1f0c3a-9b7d-4e2f-8a61-0c4d7b9e2f13"
	// labService is beyond the router, so that it takes the lease's classless route.
	labService = "http://198.51.100.1"
	labPages   = "/srv/openstack/2018-08-27/"
)

// labCGI makes /cgi-bin/odd/silent never answer, and /cgi-bin/odd/busy answer 503
// twice and then serve the pages.
const labCGI = `#!/bin/sh
case $PATH_INFO in
/silent/*) exec sleep 20 ;;
esac
echo >>/run/asked
if [ "$(wc -l </run/asked)" -le 2 ]; then
	printf 'Status: 503 Service Unavailable\r\n\r\n'
	exit
fi
printf 'Content-Type: text/plain\r\n\r\n'
page=/srv${PATH_INFO#/busy}
[ ! -d "$page" ] || page=$page/index.html
cat "$page"
`

func urlsFile(urls ...string) guest.File {
	return guest.File{
		Path: "etc/cloud/cloud.cfg.d/50-urls.cfg",
		Data: fmt.Appendf(nil, "datasource: {OpenStack: {metadata_urls: ['%s']}}\n", strings.Join(urls, "', '")),
	}
}

func TestLabOpenStack(t *testing.T) {
	networkData, err := os.ReadFile(referenceDir + "network_data.json")
	if err != nil {
		t.Fatal(err)
	}
	g := startGuest(t, guest.Sysconfig, labtest.Options{
		NICs: []guest.NIC{{MAC: referenceMAC}},
		Upstream: []upstream.Segment{{
			NICs: []int{0}, Addresses: prefixes("192.0.2.1/24"), Beyond: []netip.Addr{netip.MustParseAddr("198.51.100.1")},
			DHCP4: &upstream.DHCP4{Lease: netip.MustParseAddr("192.0.2.100"), Pool: 50, Routes: prefixes("198.51.100.1/32")},
		}},
		UpstreamScript: "setsid busybox httpd -f -vv -p 80 -h /srv >/run/httpd.log 2>&1 &\n",
		Files: []guest.File{
			urlsFile(labService), everyRenderer,
			{Path: "srv/openstack/index.html", Data: []byte("2012-08-10\n2018-08-27\n2020-10-14\nlatest\n")},
			{Path: labPages + "meta_data.json", Data: []byte(`{"uuid": "` + firstUUID + `"}`)},
			{Path: labPages + "network_data.json", Data: networkData},
			{Path: "srv/cgi-bin/odd", Mode: 0o755, Data: []byte(labCGI)},
		},
	})
	for _, part := range []struct {
		name string
		run  func(*testing.T, *labtest.Guest)
	}{
		{"first boot", labFirstBoot}, {"second boot", labSecondBoot}, {"new instance", labNewInstance},
		{"dead URLs", labDeadURLs}, {"failures", labFailures},
	} {
		t.Run(part.name, func(t *testing.T) { part.run(t, g.For(t)) })
	}
}

func labFirstBoot(t *testing.T, g *labtest.Guest) {
	// This shows what the back end is handed.
	g.Write("etc/systemd/system/netrender.service.d/after.conf",
		"[Service]\nExecStartPost=/bin/sh -c '(ip -brief link show eth0; ip -oneline address show eth0; ip route) >/run/handed-over'\n")
	g.MustReboot(func(m *guest.Machine) {
		m.SMBIOS, m.KernelArgs = []string{"type=1,product=OpenStack Nova,uuid=" + firstUUID}, steadyClock
	})

	b := lastBoot(t, g, state.Installed, "")
	if !b.NewInstance || b.InstanceID != firstUUID || b.Location != labService+"/openstack/2018-08-27/network_data.json" || len(b.Diagnostics) > 0 {
		t.Errorf("got %+v", b)
	}
	if got, want := strings.Fields(g.Must("cat /run/handed-over")), "eth0 DOWN "+referenceMAC+" <BROADCAST,MULTICAST>"; strings.Join(got, " ") != want {
		t.Errorf("after the teardown there is %q, want %q", got, want)
	}
	for name, want := range roottest.Read(t, referenceDir+"want") {
		if got, want := g.Must("cat /"+name), strings.ReplaceAll(want, "by cloud-init", "by netrender"); got != want {
			t.Errorf("%s:\n%s\nwant:\n%s", name, got, want)
		}
	}
	ranBefore(g, "NetworkManager.service")
	var leased string
	for _, step := range b.Steps {
		if step.Name == "lease" {
			leased, _, _ = strings.Cut(step.Detail, " ")
		}
	}
	g.Eventually("nmcli -g NAME,DEVICE,STATE connection | grep -x 'System eth0:eth0:activated'")
	if got := strings.TrimSpace(g.Must("nmcli -g IP4.ADDRESS device show eth0")); got != leased {
		t.Errorf("NetworkManager got %q, and the temporary lease was %q", got, leased)
	}
}

func labSecondBoot(t *testing.T, g *labtest.Guest) {
	const files = `find /etc/sysconfig /etc/udev/rules.d/70-* /etc/resolv.conf /etc/NetworkManager/conf.d /etc/cloud/cloud.cfg.d \
		/var/lib/netrender/manifest.json -printf '%p %i %T@\n' | sort`
	before := g.Must(files + "; grep -q network_data.json /run/httpd.log")
	g.MustReboot(nil)
	if b := lastBoot(t, g, state.Unchanged, ""); b.NewInstance || hasStep(b, "lease") {
		t.Errorf("got %+v", b)
	}
	if after := g.Must(files); after != before {
		t.Errorf("files were written:\n%s\nwant:\n%s", after, before)
	}
	if log := g.Must("cat /run/httpd.log"); log != "" {
		t.Errorf("the service was asked:\n%s", log)
	}
	g.Eventually("ping -c1 -W1 198.51.100.1")
}

// The rest needs no reboot: without NetworkManager, and down, eth0 is as at boot.
func labNewInstance(t *testing.T, g *labtest.Guest) {
	const uuid = "00000000-0000-4000-8000-000000000002"
	g.Must(`systemctl stop NetworkManager; ip address flush eth0; ip link set eth0 down
		echo ` + uuid + ` >/run/uuid; mount --bind /run/uuid /sys/class/dmi/id/product_uuid
		echo '{"uuid": "` + uuid + `"}' >` + labPages + `meta_data.json
		sed -i s/1500/1400/ ` + labPages + `network_data.json
		netrender boot; grep -x MTU=1400 /etc/sysconfig/network-scripts/ifcfg-eth0`)
	if b := lastBoot(t, g, state.Installed, ""); !b.NewInstance || b.InstanceID != uuid {
		t.Errorf("got %+v", b)
	}
}

func labDeadURLs(t *testing.T, g *labtest.Guest) {
	// The best of a few runs is what a busy host changes least.
	best := func(what string, urls ...string) (seconds float64) {
		g.Check(g.Put(t.Context(), urlsFile(urls...)))
		_, err := fmt.Sscan(g.Must(`for run in 1 2 3 4 5; do
			netrender clean --configs >/dev/null; netrender boot >/run/out
			grep -q '^outcome *installed' /run/out; sed -n 's/.*, took //p' /run/out
		done >/run/times; sort -n /run/times`), &seconds)
		g.Check(err)
		t.Logf("%s: %.3f s", what, seconds)
		return seconds
	}
	plain := best("one URL", labService)
	silent := best("a URL that never answers", labService+"/cgi-bin/odd/silent", labService)
	g.Must("echo 1 >/proc/sys/net/ipv6/conf/all/disable_ipv6")
	noIPv6 := best("an IPv6 URL with IPv6 off", "http://[2001:db8::1]", labService)
	// Waiting for either URL would take ten seconds or more.
	if limit := 2*plain + 0.5; silent > limit || noIPv6 > limit {
		t.Errorf("a dead URL costs time: the limit is %.3f s", limit)
	}
}

func labFailures(t *testing.T, g *labtest.Guest) {
	// The config's MTU tells it from the fallback.
	const profile, teardown = " /etc/sysconfig/network-scripts/ifcfg-eth0", "\ntest -z \"$(ip -oneline address show eth0; ip link show eth0 up; ip route)\""
	boots := func(flags string, status int, outcome state.Outcome, cause string) {
		t.Helper()
		if got := g.Try("netrender boot " + flags); got.Status != status {
			t.Errorf("got %+v, want the status %d", got, status)
		}
		lastBoot(t, g, outcome, cause)
		g.Must("grep -x BOOTPROTO=dhcp" + profile + teardown)
		if isConfig := g.Try("grep MTU"+profile).Status == 0; outcome != state.Kept && isConfig != (outcome == state.Installed) {
			t.Errorf("the outcome is %s, with this profile:\n%s", outcome, g.Must("cat"+profile))
		}
	}

	g.Check(g.Put(t.Context(), urlsFile(labService+"/cgi-bin/odd/busy")))
	g.Must("netrender clean --configs")
	boots("", 0, state.Installed, "")
	g.Must(`test "$(wc -l </run/asked)" -gt 2`)

	g.Check(g.Put(t.Context(), urlsFile(labService+"/cgi-bin/odd/silent")))
	g.Must(`netrender clean; netrender boot >/dev/null 2>&1 &
		until ip route | grep -q 198.51.100.1; do kill -0 $!; sleep 0.1; done
		kill -TERM $!; wait $! || test $? = 3` + teardown)
	lastBoot(t, g, state.Failed, "terminated")

	g.Check(g.Put(t.Context(), urlsFile(labService)))
	g.Must("cp " + labPages + "network_data.json /run/whole; truncate -s 100 " + labPages + "network_data.json")
	boots("", 2, state.Kept, "network_data.json has no usable network")
	g.Must("grep MTU" + profile + "; netrender clean --configs")
	boots("", 2, state.Fallback, "network_data.json has no usable network")
	g.Must("cp /run/whole " + labPages + "network_data.json")
	boots("", 0, state.Installed, "")

	g.Must("netrender clean --configs; kill -STOP $(cat /run/lab-dnsmasq.pid)")
	boots("--timeout 10s", 3, state.Fallback, "no DHCP server answered on eth0")
	g.Must("kill -CONT $(cat /run/lab-dnsmasq.pid); systemctl start NetworkManager")
	g.Eventually("ping -c1 -W1 192.0.2.1")
}
