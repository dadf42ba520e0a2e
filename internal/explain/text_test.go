package explain_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"netrender"
	"netrender/internal/explain"
	"netrender/internal/source"
)

func report(t *testing.T, config, distro string) *explain.Report {
	t.Helper()
	found, err := source.Read(t.Context(), "-", source.Options{Stdin: strings.NewReader(config)})
	if err != nil {
		t.Fatal(err)
	}
	target, err := netrender.Probe(netrender.ProbeOptions{Distro: distro})
	if err != nil {
		t.Fatal(err)
	}
	r := explain.New(found, target)
	if err := r.Errors(); err != nil {
		t.Fatal(err)
	}
	return r
}

func styled(paint, clean func(string) string) explain.Style {
	return explain.Style{Bold: paint, Dim: paint, Good: paint, Warn: paint, Bad: paint, Clean: clean}
}

func same(text string) string { return text }

func manyVLANs() string {
	config := "version: 2\nethernets: {lan0: {}}\nvlans:\n"
	for id := 1; id <= 200; id++ {
		config += fmt.Sprintf("  vlan%d: {id: %[1]d, link: lan0, addresses: [10.0.%[1]d.2/24], link-local: [ipv4]}\n", id)
	}
	return config
}

func TestLongListsAreCutToOneScreen(t *testing.T) {
	r := report(t, manyVLANs(), "rhel:9")
	short, all := r.Text(styled(same, same), false), r.Text(styled(same, same), true)
	if lines := strings.Count(short, "\n"); lines > 60 || !strings.Contains(short, "and 192 more") || !strings.Contains(short, "--all") {
		t.Errorf("%d lines:\n%s", lines, short)
	}
	for _, last := range []string{"vlan200  VLAN 200, on lan0", "ifcfg-vlan200", "vlan200: link-local"} {
		if !strings.Contains(all, last) || strings.Contains(all, " more\n") {
			t.Errorf("the whole text lacks %q, or is cut", last)
		}
	}
	for line := range strings.SplitSeq(all, "\n") {
		if utf8.RuneCountInString(line) > 100 || strings.HasSuffix(line, " ") {
			t.Errorf("untidy line %q", line)
		}
	}
}

func TestStyleChangesNoLayoutAndCleansAllText(t *testing.T) {
	r := report(t, manyVLANs(), "rhel:9")
	painted := r.Text(styled(func(text string) string { return "«" + text + "»" }, strings.ToUpper), true)
	if want := strings.ToUpper(r.Text(styled(same, same), true)); strings.NewReplacer("«", "", "»", "").Replace(painted) != want {
		t.Errorf("got:\n%.600s\nwant:\n%.600s", painted, want)
	}
}

func TestLinkDetails(t *testing.T) {
	text := report(t, `
version: 2
ethernets:
  uplink:
    match: {name: "en*", driver: [ixgbe, i40e]}
    macaddress: "02:00:00:00:00:07"
    activation-mode: manual
    dhcp6: true
    routing-policy: [{from: 192.0.2.0/24, table: 7}]
  second: {match: {macaddress: "52:54:00:00:00:02"}, set-name: lan1}
tunnels:
  wg0: {mode: wireguard, key: c2VjcmV0c2VjcmV0}
`, "ubuntu").Text(styled(same, same), false)
	for _, want := range []string{
		"uplink  ethernet, named en*, driver ixgbe or i40e, set to MAC 02:00:00:00:00:07, start", "address DHCPv6",
		"from 192.0.2.0/24 table 7", "lan1 (second)  ethernet, 52:54:00:00:00:02", "wg0  tunnel", "0600 ",
	} {
		if !strings.Contains(text, want) || strings.Contains(text, "c2VjcmV0") {
			t.Errorf("want %q and no secret in:\n%s", want, text)
		}
	}
}

func TestWhoBringsTheNetworkUp(t *testing.T) {
	for distro, want := range map[string]string{
		"rhel:9": "ifcfg-rh", "sles:15": "wicked", "fedora": "NetworkManager", "ubuntu": "netplan", "photon": "systemd-networkd", "alpine": "ifupdown",
	} {
		if got := report(t, "{version: 2, ethernets: {eth0: {dhcp4: true}}}", distro).BroughtUpBy; !strings.Contains(got, want) {
			t.Errorf("%s: got %q", distro, got)
		}
	}
}
