package cloudcfg

import (
	"encoding/base64"
	"slices"
	"strings"
	"testing"
	"time"

	"netrender/internal/rootfs/roottest"
)

const dropIns = "etc/cloud/cloud.cfg.d/"

func load(t *testing.T, files roottest.Files) *Config {
	t.Helper()
	return Load(roottest.New(t, files))
}

func wantWarnings(t *testing.T, c *Config, parts ...string) {
	t.Helper()
	if len(c.Diagnostics) != len(parts) || c.Diagnostics.HasErrors() {
		t.Fatalf("got %v, want warnings %q", c.Diagnostics, parts)
	}
	for i, part := range parts {
		if got := c.Diagnostics[i].String(); !strings.Contains(got, part) {
			t.Errorf("warning %q lacks %q", got, part)
		}
	}
}

func TestEachLayerBeatsThoseBelow(t *testing.T) {
	files := roottest.Files{
		dropIns + "zz.yaml":     "datasource_list: [ignored]",
		dropIns + "zz.cfg/":     "",
		dropIns + "50-note.cfg": "# only a comment\n",
	}
	for _, layer := range []struct{ file, text, want, from string }{
		{"etc/cloud/cloud.cfg", "datasource_list: [A, None]", "A None", "/cloud.cfg"},
		{dropIns + "90-b.cfg", "datasource_list: [B]", "B", "90-b.cfg"},
		{dropIns + "9A-c.cfg", "datasource_list: C", "C", "9A-c.cfg"},
		{"run/cloud-init/cloud.cfg", "datasource_list: [D]", "D", "cloud-init/cloud.cfg"},
		{"proc/cmdline", "ro cc: x: 5% end_cc quiet cc:datasource_list:\\n- %45\n", "E", CmdlineName},
	} {
		files[layer.file] = layer.text
		c := load(t, files)
		wantWarnings(t, c)
		if got := c.Datasources; strings.Join(got.Value, " ") != layer.want || !strings.HasSuffix(got.File(), layer.from) {
			t.Errorf("with %s: got %v from %s", layer.file, got.Value, got.File())
		}
	}
}

func TestMappingsMerge(t *testing.T) {
	c := load(t, roottest.Files{
		"etc/cloud/cloud.cfg": `
system_info:
  distro: rhel
  network: {renderers: [eni, netplan], activators: [eni]}
  paths: {cloud_dir: /srv/cloud}
datasource:
  OpenStack: {timeout: 0.5, retries: 9, max_wait: -1}
  NoCloud: {fs_label: seed, user-data: "", meta-data: {instance-id: a}}
updates: {network: {when: [boot]}}
`,
		dropIns + "10.cfg": `
system_info:
  network: {renderers: [networkd], activators: null}
datasource:
  OpenStack: {retries: "2", apply_network_config: no, metadata_urls: ["http://127.0.0.1:1"]}
  NoCloud: {fs_label: null, seedfrom: /seed/}
  ConfigDrive: {dsmode: local}
manual_cache_clean: True
`,
	})
	wantWarnings(t, c)
	stack, noCloud := c.OpenStack, c.NoCloud
	for name, ok := range map[string]bool{
		"distro":    c.Distro.Value == "rhel",
		"renderers": slices.Equal(c.Renderers.Value, []string{"networkd"}) && c.Renderers.Pos.Line == 3,
		"state":     c.StateDir() == "/srv/cloud",
		"updates":   slices.Equal(c.UpdateWhen.Value, []string{"boot"}) && c.ManualCacheClean.Value,
		"times":     stack.Timeout.Value == time.Second/2 && stack.MaxWait.Value < 0 && stack.RetryDelay.Or(7) == 7,
		"OpenStack": stack.Retries.Value == 2 && !stack.ApplyNetworkConfig.Or(true) && len(stack.MetadataURLs.Value) == 1,
		"NoCloud":   noCloud.Label.Or("x") == "" && noCloud.SeedFrom.Value == "/seed/" && noCloud.MetaData.Get("instance-id").String() == "a",
		"dsmode":    c.ConfigDrive.Mode.Value == "local",
		"files":     len(c.Files) == 2,
	} {
		if !ok {
			t.Errorf("%s is wrong in %+v", name, c)
		}
	}
}

func TestConfD(t *testing.T) {
	for value, want := range map[string]string{"/opt/conf": "moved", "''": "main"} {
		c := load(t, roottest.Files{
			"etc/cloud/cloud.cfg": "system_info: {distro: main}\nconf_d: " + value,
			dropIns + "a.cfg":     "system_info: {distro: usual}",
			"opt/conf/a.cfg":      "system_info: {distro: moved}",
		})
		if c.Distro.Value != want {
			t.Errorf("conf_d %s: got %q", value, c.Distro.Value)
		}
	}
}

func TestWhatCannotBeUsedIsLeftOut(t *testing.T) {
	c := load(t, roottest.Files{
		"etc/cloud/cloud.cfg":       "datasource_list: [A]\ndatasource: {OpenStack: {retries: -1, timeout: NaN}}",
		dropIns + "1.cfg":           "datasource_list: [B\n",
		dropIns + "2.cfg":           "- a list",
		dropIns + "3.cfg":           "merge_how: dict(replace)\nupdates: {network: {when: [[boot]]}}",
		dropIns + "4.cfg":           "merge_how: list(append)\nruncmd: [x]",
		"run/cloud-init/cloud.cfg/": "",
	})
	wantWarnings(t, c, "1.cfg", "2.cfg:1:1: warning: this file is ignored", "3.cfg:1:1: warning: merge_how", "cannot read",
		"updates.network.when is ignored", "retries is ignored", "timeout is ignored")
	if !slices.Equal(c.Datasources.Value, []string{"A"}) || len(c.Unreadable) != 1 {
		t.Errorf("got %+v", c)
	}
}

func TestTemplates(t *testing.T) {
	c := load(t, roottest.Files{dropIns + "t.cfg": `## template: jinja
{# a comment
   of two lines #}
{% set name = v1.local_hostname %}
hostname: {{ name }}
datasource_list: [NoCloud]
{% if v1.distro == "ubuntu" -%}
manual_cache_clean: true
{%- endif %}
system_info:
  distro: debian
network:
  version: 2
  ethernets:
{% for nic in nics %}
    eth0: {dhcp4: true}
{% endfor %}
disable_network_activation: true
`})
	wantWarnings(t, c, "t.cfg:8:1: warning: manual_cache_clean is left out", "t.cfg:12:1: warning: network is left out")
	if c.Network.Set || c.NetworkTemplate.Line != 12 || c.ManualCacheClean.Set ||
		c.Distro.Pos.Line != 11 || len(c.Datasources.Value) != 1 || !c.DisableActivation.Value {
		t.Errorf("got %+v", c)
	}
}

func TestOwnDropIn(t *testing.T) {
	c := load(t, roottest.Files{OwnDropIn[1:]: "network: {config: disabled}", dropIns + "50.cfg": "network: {version: 2}"})
	if !c.HasOwnDropIn || Disabled(c.Network.Value) != nil || !strings.HasSuffix(c.NetworkOff, OwnDropIn) || len(c.Files) != 1 {
		t.Errorf("got %+v", c)
	}
}

func TestWaysToDisable(t *testing.T) {
	encode := func(text string) string { return "network-config=" + base64.StdEncoding.EncodeToString([]byte(text)) }
	const disabled = "network: {config: disabled}\n"
	for name, c := range map[string]struct {
		files           roottest.Files
		off, networkOff string
	}{
		"nothing":          {},
		"marker":           {files: roottest.Files{"etc/cloud/cloud-init.disabled": ""}, off: "cloud-init.disabled"},
		"parameter":        {files: roottest.Files{"proc/cmdline": "ro cloud-init=disabled\n"}, off: CmdlineName},
		"environment":      {files: roottest.Files{"proc/1/environ": "KERNEL_CMDLINE=cloud-init=disabled\x00"}, off: "PID 1"},
		"policy":           {files: roottest.Files{dsIdentifyFile[1:]: "policy: 'search,disabled' # off\n"}, off: "ds-identify.cfg"},
		"usual policy":     {files: roottest.Files{dsIdentifyFile[1:]: "policy: search,found=all,notfound=disabled\n"}},
		"kernel's policy":  {files: roottest.Files{"proc/cmdline": "ci.di.policy=disabled"}, off: CmdlineName},
		"replaced policy":  {files: roottest.Files{dsIdentifyFile[1:]: "policy: disabled", "proc/cmdline": "ci.di.policy=enabled"}},
		"masked stage":     {files: roottest.Files{"etc/systemd/system/" + localUnit: roottest.Link("/dev/null")}, off: localUnit},
		"masked target":    {files: roottest.Files{"etc/systemd/system/cloud-init.target": roottest.Link("/dev/null")}, off: "cloud-init.target"},
		"masked generator": {files: roottest.Files{"etc/systemd/system-generators/cloud-init-generator": ""}, off: "cloud-init-generator"},
		"not enabled":      {files: roottest.Files{"usr/lib/systemd/system/" + localUnit: "[Unit]"}, off: "enables " + localUnit},
		"upgraded":         {files: roottest.Files{"var/lib/cloud/data/upgraded-network": ""}, networkOff: "upgraded-network"},
		"drop-in":          {files: roottest.Files{dropIns + "a.cfg": disabled, dropIns + "b.cfg": "network: {version: 2}"}, networkOff: "a.cfg"},
		"overridden":       {files: roottest.Files{dropIns + "a.cfg": disabled, dropIns + "b.cfg": "network: {config: []}"}},
		"last wins":        {files: roottest.Files{"proc/cmdline": "network-config=x network-config=disabled"}, networkOff: CmdlineName},
		"encoded":          {files: roottest.Files{"proc/cmdline": encode(disabled)}, networkOff: CmdlineName},
		"stronger":         {files: roottest.Files{"proc/cmdline": encode("version: 2\nethernets: {}\n"), dropIns + "a.cfg": disabled}},
		"container": {files: roottest.Files{
			"proc/cmdline": "cloud-init=disabled", "proc/1/environ": "container=lxc\x00",
			"proc/1/cmdline": "/sbin/init\x00network-config=disabled\x00",
		}, networkOff: CmdlineName},
	} {
		got := load(t, c.files)
		for _, pair := range [][2]string{{got.Off, c.off}, {got.NetworkOff, c.networkOff}} {
			if (pair[0] == "") != (pair[1] == "") || !strings.HasSuffix(pair[0], pair[1]) {
				t.Errorf("%s: got %q, want %q", name, pair[0], pair[1])
			}
		}
	}
}

func TestInstalled(t *testing.T) {
	for name, c := range map[string]struct {
		files roottest.Files
		want  bool
	}{
		"the program":            {roottest.Files{"bin/sh": roottest.Program(), "usr/bin/cloud-init": roottest.Program()}, true},
		"removed, not purged":    {roottest.Files{"bin/sh": roottest.Program(), mainFile[1:]: "users: []"}, false},
		"a copy of its settings": {roottest.Files{mainFile[1:]: "users: []"}, true},
		"a copy of its records":  {roottest.Files{"var/lib/cloud/data/instance-id": "i-1"}, true},
		"only our drop-in":       {roottest.Files{OwnDropIn[1:]: "network: {config: disabled}"}, false},
		"only a seed":            {roottest.Files{"var/lib/cloud/seed/nocloud/meta-data": ""}, false},
	} {
		if got := load(t, c.files).Installed; got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestDSIdentifyNamesTheDatasource(t *testing.T) {
	c := load(t, roottest.Files{mainFile[1:]: "datasource_list: [NoCloud]", dsIdentifyFile[1:]: "datasource: ConfigDrive\n"})
	if !slices.Equal(c.Datasources.Value, []string{"ConfigDrive", "None"}) || !strings.HasSuffix(c.Datasources.File(), dsIdentifyFile) {
		t.Errorf("got %+v", c.Datasources)
	}
}

func TestMisnamedDropIn(t *testing.T) {
	const disabled = "network: {config: disabled}"
	c := load(t, roottest.Files{dropIns + "a.yaml": disabled, dropIns + "b.yaml": "users: []", dropIns + "c.cfg.bak": disabled, dropIns + "d.yml": "["})
	if wantWarnings(t, c, "a.yaml:1:1: warning: this file is ignored"); c.Network.Set {
		t.Errorf("got %+v", c.Network)
	}
}

func FuzzLayer(f *testing.F) {
	f.Add("## template: jinja\n{% if a %}\nnetwork: {{ b }}\n{% endif %}\n{# c #}\nupdates: {}", "cc: network: {a: %41} end_cc")
	f.Add("datasource: {OpenStack: {timeout: 1e9}}\nnetwork: {a: b}", "cc:%")
	f.Fuzz(func(t *testing.T, text, cmdline string) {
		var c Config
		c.readSettings(merge(c.parse(CmdlineName, []byte(Cmdline(cmdline).cloudConfig())), c.parse("f", []byte(text))))
		if c.Diagnostics.HasErrors() {
			t.Errorf("a bad file must be only a warning: %v", c.Diagnostics)
		}
	})
}
