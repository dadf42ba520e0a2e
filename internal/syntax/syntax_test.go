package syntax

import (
	"os/exec"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"netrender/internal/testenv"
)

func TestMain(m *testing.M) {
	testenv.SeedProperties()
	m.Run()
}

// hostileText favours the characters that mean something in some syntax.
func hostileText() *rapid.Generator[string] {
	return rapid.OneOf(rapid.StringOf(rapid.SampledFrom([]rune("a1 \t\n\r'\"`\\$(){}[];#=%*?~&|<>!é"))), rapid.String())
}

func text(t *testing.T, w Writer) string {
	t.Helper()
	data, err := w.Bytes()
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestVarsReadBackThroughTheShell(t *testing.T) {
	testenv.NeedPrograms(t, "sh")
	rapid.Check(t, func(t *rapid.T) {
		value := hostileText().Draw(t, "value")
		var vars Vars
		vars.Set("V", value)
		script, err := vars.Bytes()
		if (err != nil) != (OneLine(value) != nil) {
			t.Fatalf("refusal is %v", err)
		}
		if err != nil {
			return
		}
		got, err := exec.Command("sh", "-c", string(script)+`printf %s "$V"`).Output()
		if err != nil || string(got) != value {
			t.Fatalf("%s read back as %q, %v", script, got, err)
		}
	})
}

// The rules for reading are those of GLib's g_key_file_get_string: leading
// white space goes, and then the backslash escapes are undone.
func TestKeyfileReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := hostileText().Draw(t, "value")
		var file Keyfile
		file.Group("g").Set("k", value)
		data, err := file.Bytes()
		if err != nil {
			return
		}
		lines := strings.Split(string(data), "\n")
		got := strings.NewReplacer(`\\`, `\`, `\s`, " ", `\n`, "\n", `\t`, "\t", `\r`, "\r").
			Replace(strings.TrimLeft(strings.TrimPrefix(lines[1], "k="), " \t"))
		if len(lines) != 3 || got != value {
			t.Fatalf("%q read back as %q", data, got)
		}
	})
}

func TestKeyfileList(t *testing.T) {
	var file Keyfile
	file.Group("empty").SetList("none", nil)
	file.Group("g").SetList("k", []string{"a;b", "c"})
	if got := text(t, &file); got != "[g]\nk=a\\;b;c;\n" {
		t.Errorf("got %q", got)
	}
}

func TestUnitRepeatsSections(t *testing.T) {
	var unit Unit
	unit.Section("Network").Set("DNS", "a")
	unit.Append("Route").Set("Gateway", "1")
	unit.Append("Route").Set("Gateway", "2")
	unit.Section("Network").Set("DNS", "b")
	if got := text(t, &unit); got != "[Network]\nDNS=a\nDNS=b\n\n[Route]\nGateway=1\n\n[Route]\nGateway=2\n" {
		t.Errorf("got %q", got)
	}
}

func TestWritersRefuse(t *testing.T) {
	writers := map[string]func(string) Writer{
		"unit":  func(v string) Writer { w := new(Unit); w.Section("S").Set("K", v); return w },
		"udev":  func(v string) Writer { w := new(Udev); w.Rule(Clause{"NAME=", v}); return w },
		"words": func(v string) Writer { w := new(Words); w.Line("search", v); return w },
	}
	for name, values := range map[string][]string{
		"unit":  {"a\nB=c", `continued\`, " padded", `"quoted"`},
		"udev":  {"a\nb", `a", RUN+="x`, "$kernel", "%k"},
		"words": {"a\nb", "a b", "$(id)", "a;b", ""},
	} {
		for _, value := range values {
			if data, err := writers[name](value).Bytes(); err == nil {
				t.Errorf("%s wrote %q", name, data)
			}
		}
	}
}

func TestSharedFiles(t *testing.T) {
	tests := []struct {
		name, path, before string
		entries            []Entry
		after              string
	}{
		{
			"resolv.conf", ResolvConf,
			"# mine\ndomain old.example\nnameserver 192.0.2.1\nnameserver 192.0.2.2\noptions edns0\n",
			[]Entry{{"nameserver", []string{"192.0.2.53"}}, {"search", []string{"a.example", "b.example"}}},
			"# mine\nsearch a.example b.example\nnameserver 192.0.2.53\noptions edns0\n",
		},
		{
			"a key that is new", RedHatNetwork,
			"# NETWORKING=no\nNOZEROCONF=yes # it's needed\n",
			[]Entry{{"NETWORKING", []string{"yes"}}},
			"# NETWORKING=no\nNOZEROCONF=yes # it's needed\nNETWORKING=yes\n",
		},
		{
			"a value on several lines", SUSEConfig,
			"SERVERS=\"192.0.2.1\n  192.0.2.2\"\nOTHER=\"a\nSERVERS=b\"\n",
			[]Entry{{"SERVERS", []string{"192.0.2.53", "192.0.2.54"}}},
			"SERVERS=\"192.0.2.53 192.0.2.54\"\nOTHER=\"a\nSERVERS=b\"\n",
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got, err := SetKeys(tt.path, []byte(tt.before), tt.entries)
			if err != nil || string(got) != tt.after {
				t.Fatalf("got %q, %v; want %q", got, err, tt.after)
			}
			var keys []string
			for _, entry := range tt.entries {
				keys = append(keys, entry.Key)
			}
			if back := RestoreKeys(tt.path, got, []byte(tt.before), keys); string(back) != tt.before {
				t.Errorf("restored to %q", back)
			}
		})
	}
}
