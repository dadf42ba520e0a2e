package claims_test

import (
	"bytes"
	"testing"

	"netrender/internal/claims"
	"netrender/internal/conffile"
	"netrender/render"
)

// FuzzRead gives a text to the reader of each back end's files.
func FuzzRead(f *testing.F) {
	paths := []string{
		"etc/network/interfaces", "etc/netplan/a.yaml", "etc/systemd/network/a.network", "etc/systemd/network/a.link",
		"etc/systemd/network/a.netdev", "etc/NetworkManager/system-connections/a.nmconnection",
		"etc/sysconfig/network-scripts/ifcfg-a", "etc/sysconfig/network/ifcfg-a", "etc/udev/rules.d/70-a.rules",
	}
	for _, seed := range []string{
		"auto a\niface a inet static\n  address \\\n 192.0.2.1/24\nsource x/*\n",
		"network:\n  ethernets:\n    a: {match: {macaddress: '02:00:00:00:00:01'}, set-name: b, dhcp4: true}\n",
		"[Match]\nName=a* !b\nMACAddress=02:00:00:00:00:01\n[Link]\nName=c\n[NetDev]\nName=d\n",
		"[connection]\ninterface-name=a\ntype=ethernet\n[ethernet]\nmac-address=02:00:00:00:00:01\n",
		"DEVICE='a'\nHWADDR=\"02:00:00:00:00:01\" # pinned\nONBOOT=no\n",
		`SUBSYSTEM=="net", ATTR{address}=="02:00:00:00:00:01", NAME="a"`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var files []render.File
		for _, path := range paths {
			files = append(files, render.File{Path: path, Data: text})
		}
		var all []claims.Claim
		for _, file := range claims.Read(files) {
			all = append(all, file.All...)
		}
		for _, conflict := range claims.Among(all, nil) {
			if conflict.Held.File == conflict.Rival.File {
				t.Errorf("%s conflicts with itself", conflict.Held.File)
			}
		}
		if rest := conffile.WithoutInterfaces(text, nil); !bytes.Equal(rest, text) {
			t.Errorf("removing no interface changed %q to %q", text, rest)
		}
	})
}
