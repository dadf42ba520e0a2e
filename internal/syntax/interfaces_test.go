package syntax

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestInterfacesLayout(t *testing.T) {
	var file Interfaces
	first := file.Iface("eth0", "inet", "manual")
	second := file.Iface("eth0", "inet6", "auto")
	second.Try(PostDown, "ip", "link", "del", "eth0")
	first.Run(PostUp, "ip", "link", "show")
	first.Write(PreUp, "/sys/class/net/eth0/mtu", "9000")
	first.Set("dns-search", "a.example", "b.example")
	first.Set("dns-nameservers")
	first.Mark("auto", "eth0")

	want := `auto eth0
iface eth0 inet manual
    dns-search a.example b.example
    post-up ip link show || true
    pre-up echo 9000 > /sys/class/net/eth0/mtu || true

iface eth0 inet6 auto
    post-down ip link del eth0 2>/dev/null || true
`
	got, err := file.Bytes()
	if diff := cmp.Diff(want, string(got)); diff != "" || err != nil {
		t.Errorf("error %v, and (-want +got):\n%s", err, diff)
	}
}

func TestInterfacesRefusesWhatTheShellWouldRead(t *testing.T) {
	writes := map[string]func(*Interfaces, string){
		"iface":   func(f *Interfaces, word string) { f.Iface(word, "inet", "manual") },
		"mark":    func(f *Interfaces, word string) { f.Iface("eth0", "inet", "manual").Mark("auto", word) },
		"option":  func(f *Interfaces, word string) { f.Iface("eth0", "inet", "dhcp").Set("hostname", word) },
		"command": func(f *Interfaces, word string) { f.Iface("eth0", "inet", "manual").Run(PostUp, "ip", word) },
		"quiet":   func(f *Interfaces, word string) { f.Iface("eth0", "inet", "manual").Try(PostUp, "ip", word) },
		"path":    func(f *Interfaces, word string) { f.Iface("eth0", "inet", "manual").Write(PostUp, word, "1") },
		"value":   func(f *Interfaces, word string) { f.Iface("eth0", "inet", "manual").Write(PostUp, "/a", word) },
	}
	for name, write := range writes {
		for _, word := range []string{"", "a b", "a\nup b", "$(a)", "`a`", "a;b", `a\`, "#a", "a*"} {
			var file Interfaces
			write(&file, word)
			if _, err := file.Bytes(); err == nil {
				t.Errorf("%s took %q", name, word)
			}
		}
	}
}
