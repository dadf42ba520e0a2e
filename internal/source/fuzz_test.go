package source_test

import (
	"errors"
	"testing"

	"netrender/internal/rootfs/roottest"
	"netrender/internal/source"
)

// FuzzFind puts a text in each file that the search reads for itself.
func FuzzFind(f *testing.F) {
	names := []string{
		cmdline, dmi + "product_serial", dropIn, "run/net-a.conf", seedDir + "/meta-data", seedDir + "/user-data",
		seedDir + "/network-config", "config-drive/openstack/latest/meta_data.json", "sys/class/net/ens3/address",
	}
	texts := []string{
		"ip=dhcp ds=nocloud;i=a cc: network: {} end_cc",
		"ds=nocloud;s=/__dmi.system-uuid__/%s",
		"datasource: {NoCloud: {meta-data: {}, user-data: ''}}",
		"DEVICE=a\nIPV4ADDR=192.0.2.2\nIPV4DNS0=192.0.2.3\nDOMAINSEARCH=a,b",
		"instance-id: a",
		"Content-Type: multipart/mixed; boundary=B\n\n--B\n\n#cloud-config\nnetwork:\n--B--\n",
		config("a"),
		`{"uuid": "u", "network_config": {"content_path": "/latest/meta_data.json"}}`,
		"52:54:00:00:00:01",
	}
	tree := files{}
	for i, text := range texts {
		f.Add(uint8(i), text)
		tree[names[i]] = text
	}
	root := roottest.New(f, tree)
	f.Fuzz(func(t *testing.T, which uint8, text string) {
		name := names[int(which)%len(names)]
		roottest.Write(t, root.Dir(), files{name: roottest.Mode(0o644, text)})
		defer roottest.Write(t, root.Dir(), files{name: tree[name]})
		r, err := source.NewMachine(root).Find()
		if _, typed := errors.AsType[*source.Error](err); typed != (r.Winner.Outcome == source.Failed) {
			t.Errorf("the winner is %v, but the error is %v", r.Winner, err)
		}
		if parsed, _ := r.Parse(nil); parsed.Config.Validate().HasErrors() {
			t.Errorf("an invalid config came from %v", r.Winner)
		}
	})
}
