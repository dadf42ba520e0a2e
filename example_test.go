package netrender_test

import (
	"fmt"
	"log"
	"net/netip"
	"os"

	"netrender"
	"netrender/model"
	"netrender/render"
	"netrender/render/networkd"
)

const dhcpConfig = `
version: 2
ethernets:
  eth0:
    dhcp4: true
`

// The whole job: parse a config, choose a back end, render, and install into an image.
func Example() {
	image, err := os.MkdirTemp("", "image")
	if err != nil {
		log.Fatal(err)
	}
	cfg, problems := netrender.Parse("network-config", []byte(dhcpConfig), netrender.ParseOptions{})
	if err := problems.Err(); err != nil {
		log.Fatal(err)
	}
	target, err := netrender.Probe(netrender.ProbeOptions{Root: image, Distro: "ubuntu"})
	if err != nil {
		log.Fatal(err)
	}
	result := netrender.Render(cfg, target.Backend, target.Options)
	if err := result.Diagnostics.Err(); err != nil {
		log.Fatal(err)
	}
	report, err := netrender.Install(target, result.Files, netrender.InstallOptions{})
	if err != nil {
		log.Fatal(err)
	}
	for _, change := range report.Changes {
		fmt.Println(change.Action, change.Path, change.Mode)
	}
	if err := os.RemoveAll(image); err != nil {
		log.Fatal(err)
	}
	// Output:
	// create etc/netplan/50-cloud-init.yaml -rw-------
}

// Every problem comes back at once, with its place.
func ExampleParse() {
	_, problems := netrender.Parse("net.yaml", []byte(`version: 2
ethernets:
  eth0:
    adresses: [192.0.2.10/24]
    mtu: 20
`), netrender.ParseOptions{})
	for _, problem := range problems {
		fmt.Println(problem.Pos, problem.Severity)
	}
	// Output:
	// net.yaml:4:5 error
	// net.yaml:5:10 error
}

// What a back end cannot express is a warning that names the setting.
func ExampleRender() {
	cfg, _ := netrender.Parse("net.yaml", []byte(dhcpConfig+"    ipv6-privacy: true\n"), netrender.ParseOptions{})
	for _, lost := range netrender.Render(cfg, render.ENI, render.Options{}).Diagnostics {
		fmt.Println(lost)
	}
	// Output:
	// net.yaml:6:5: warning: eth0: ipv6-privacy = true is lost on eni
}

func ExampleProbe() {
	target, err := netrender.Probe(netrender.ProbeOptions{Distro: "rocky"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(target.Distro, target.Backend, target.Options.Dialect)
	// Output:
	// rocky:9 sysconfig redhat
}

// A config can be built in Go, and a program that needs one back end can import just that.
func Example_model() {
	cfg := &model.Config{Links: []*model.Link{{
		ID:        "lan",
		Kind:      model.KindEthernet,
		Name:      model.Some("eth0"),
		Addresses: []model.Address{{Prefix: netip.MustParsePrefix("192.0.2.10/24")}},
	}}}
	for _, file := range networkd.Render(cfg, render.Options{Creator: "my-builder"}).Files {
		fmt.Printf("%s\n%s", file.Path, file.Data)
	}
	// Output:
	// etc/systemd/network/10-cloud-init-eth0.network
	// # Created by my-builder automatically, do not edit.
	// #
	// [Match]
	// Name=eth0
	//
	// [Network]
	// DHCP=no
	//
	// [Address]
	// Address=192.0.2.10/24
}
