package conffile_test

import (
	"slices"
	"testing"

	"netrender/internal/conffile"
	"netrender/internal/rootfs/roottest"
)

func TestShell(t *testing.T) {
	entries := conffile.Shell("f", []byte("# A=0\nA=1\nA=\"two words\" # why\nexport B='a\\b'\nC=a\\ b;D=1\nnonsense\n"))
	for key, want := range map[string]string{"A": "two words", "B": `a\b`, "C": "a b", "E": ""} {
		if got := entries.Last("", key).Value; got != want {
			t.Errorf("%s is %q, want %q", key, got, want)
		}
	}
}

func TestNetworkManagerOrder(t *testing.T) {
	dns := func(mode string) string { return "[main]\ndns = " + mode + "\n" }
	root := roottest.New(t, roottest.Files{
		"usr/lib/NetworkManager/conf.d/zz.conf":        dns("vendor"),
		"usr/lib/NetworkManager/conf.d/hidden.conf":    dns("hidden"),
		"run/NetworkManager/conf.d/aa.conf":            dns("run"),
		"etc/NetworkManager/NetworkManager.conf":       "[.config]\nenable=false\n" + dns("main"),
		"etc/NetworkManager/conf.d/hidden.conf":        roottest.Link("/dev/null"),
		"etc/NetworkManager/conf.d/9A-override.conf":   dns("9A"),
		"etc/NetworkManager/conf.d/99-cloud-init.conf": dns("99"),
		"etc/NetworkManager/conf.d/off.conf":           "[.config]\nenable=no\n" + dns("off"),
		"etc/NetworkManager/conf.d/old.conf.bak":       dns("bak"),
	})
	config, _ := conffile.NetworkManager(root)
	var got []string
	for _, e := range config.All("main", "dns") {
		got = append(got, e.Value)
	}
	if want := []string{"vendor", "run", "main", "99", "9A"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestExcludesPlugin(t *testing.T) {
	for text, want := range map[string]int{
		"":                                   0,
		"plugins=keyfile, ifcfg-rh":          0,
		"plugins=keyfile":                    2,
		"plugins=keyfile\nplugins+=ifcfg-rh": 0,
		"plugins+=ifupdown":                  0,
		"dns=none\nplugins-=ifcfg-rh":        3,
	} {
		if got, _ := conffile.ExcludesPlugin(conffile.INI("f", []byte("[main]\n"+text)), "ifcfg-rh"); got.Line != want {
			t.Errorf("%q: excluded by line %d, want %d", text, got.Line, want)
		}
	}
}

func TestENIFiles(t *testing.T) {
	root := roottest.New(t, roottest.Files{
		"etc/network/interfaces":         "source-directory interfaces.d\n# source /etc/off/*\n",
		"etc/network/interfaces.d/a":     "source /etc/more/*.cfg\nsource ../interfaces\n",
		"etc/network/interfaces.d/b.cfg": "",
		"etc/more/c.cfg":                 "",
	})
	files, reads := conffile.ENIFiles(root)
	if want := []string{"/etc/network/interfaces", "/etc/network/interfaces.d/a", "/etc/more/c.cfg"}; !slices.Equal(files, want) {
		t.Errorf("got %q, want %q", files, want)
	}
	for file, want := range map[string]bool{
		"/etc/network/interfaces.d/50-cloud-init":     true,
		"/etc/network/interfaces.d/50-cloud-init.cfg": false,
		"/etc/more/new.cfg":                           true,
		"/etc/off/x":                                  false,
	} {
		if reads(file) != want {
			t.Errorf("%s: read is %v, want %v", file, !want, want)
		}
	}
}
