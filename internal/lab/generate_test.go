package lab_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"netrender"
	"netrender/internal/lab"
	"netrender/internal/lab/guest"
)

// A generator makes a dense version 2 config that ought to work. Each setting
// has a line of its own, by which a mismatch is traced to a warning.
type generator struct {
	*rand.Rand
	sections map[string]*strings.Builder
	// static leaves out all that needs a server or a router.
	static bool
	// The counts keep names, tags and prefixes apart.
	nics, links int
}

// A device is a link whose settings are being chosen.
type device struct {
	*generator
	section, id, name string
	number, mtu       int
	text              strings.Builder
}

func generate(seed uint64, static bool) []byte {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), sections: map[string]*strings.Builder{}, static: static}
	for g.nics < 6 {
		g.stack()
	}
	text := "version: 2\n"
	for _, name := range []string{"ethernets", "bonds", "vlans", "bridges"} {
		if section := g.sections[name]; section != nil {
			text += name + ":\n" + section.String()
		}
	}
	return []byte(text)
}

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) device(section, id string, mtu int) *device {
	g.links++
	d := &device{generator: g, section: section, id: id, name: id, number: g.links, mtu: mtu}
	if mtu != 0 {
		d.set("mtu: %d", mtu)
	}
	return d
}

func (d *device) set(format string, args ...any) { fmt.Fprintf(&d.text, "    "+format+"\n", args...) }

// maybe sets a line one time in n, and reports whether it did.
func (d *device) maybe(n int, format string, args ...any) bool {
	chosen := d.oneIn(n)
	if chosen {
		d.set(format, args...)
	}
	return chosen
}

func (d *device) ownMAC(n int) { d.maybe(n, `macaddress: "02:00:00:00:01:%02x"`, d.number) }

func (d *device) finish() {
	if d.sections[d.section] == nil {
		d.sections[d.section] = new(strings.Builder)
	}
	fmt.Fprintf(d.sections[d.section], "  %s:\n%s", d.id, d.text.String())
}

// stack adds a NIC or a bond, and what is built on it.
func (g *generator) stack() {
	mtu := []int{0, 0, 1400, 9000}[g.IntN(4)]
	var base *device
	if g.oneIn(3) {
		base = g.bond(mtu)
	} else {
		base = g.nic(mtu)
		base.ownMAC(5)
	}
	vlans := g.IntN(4) - 1
	for range vlans {
		g.top(g.vlan(base))
	}
	if vlans <= 0 {
		g.top(base)
		return
	}
	if !g.oneIn(2) {
		base.ip()
	}
	base.finish()
}

// top gives a link addresses, or a bridge that has them.
func (g *generator) top(d *device) {
	if port := d; g.oneIn(4) {
		port.finish()
		// The lab serves no VLAN within a VLAN.
		if d = g.bridge(port); port.section != "vlans" && g.oneIn(2) {
			vlan := g.vlan(d)
			vlan.ip()
			vlan.finish()
		}
	}
	d.ip()
	d.finish()
}

func (g *generator) nic(mtu int) *device {
	g.nics++
	d := g.device("ethernets", fmt.Sprint("nic", g.nics), mtu)
	d.set(`match: {macaddress: "52:54:00:aa:00:%02x"}`, g.nics)
	d.name = fmt.Sprint(g.pick("nic", "lan"), g.nics)
	d.set("set-name: %s", d.name)
	return d
}

func (g *generator) bond(mtu int) *device {
	portMTU := []int{0, mtu}[g.IntN(2)]
	ports := []*device{g.nic(portMTU), g.nic(portMTU)}
	d := g.device("bonds", fmt.Sprint(g.pick("bond", "trunk"), g.nics), mtu)
	for _, port := range ports {
		port.finish()
	}
	d.ownMAC(3)
	d.set("interfaces: [%s, %s]", ports[0].id, ports[1].id)
	d.set("parameters:")
	// The other modes send a flow's frames on both ports, which the lab's switch would hand back.
	mode := g.pick("active-backup", "802.3ad")
	d.set("  mode: %s", mode)
	if mode == "802.3ad" {
		d.set("  lacp-rate: fast")
		d.maybe(2, "  transmit-hash-policy: %s", g.pick("layer2", "layer3+4", "encap2+3"))
		d.maybe(3, "  ad-select: %s", g.pick("bandwidth", "count"))
		d.maybe(3, "  min-links: 1")
	} else {
		d.maybe(2, "  primary: %s", ports[1].id)
		d.maybe(3, "  primary-reselect-policy: %s", g.pick("better", "failure"))
		d.maybe(3, "  gratuitous-arp: 3")
		d.maybe(4, "  resend-igmp: 2")
	}
	if d.maybe(1+g.IntN(2), "  mii-monitor-interval: %s", g.pick("50", "100")) {
		d.maybe(3, "  up-delay: 200")
		d.maybe(3, "  down-delay: 100")
	}
	return d
}

func (g *generator) vlan(parent *device) *device {
	tag := 100 + g.links
	mtu := []int{0, 0, parent.mtu, 1300}[g.IntN(4)]
	d := g.device("vlans", fmt.Sprint(g.pick(parent.name+".", "vlan", "net"), tag), mtu)
	d.set("id: %d", tag)
	d.set("link: %s", parent.id)
	d.ownMAC(5)
	return d
}

func (g *generator) bridge(port *device) *device {
	d := g.device("bridges", fmt.Sprint("br", port.number), port.mtu)
	d.ownMAC(4)
	d.set("interfaces: [%s]", port.id)
	d.set("parameters:")
	if d.maybe(3, "  stp: true") {
		d.set("  forward-delay: 2")
		d.maybe(2, "  priority: 4096")
		d.maybe(2, "  hello-time: 1")
		d.maybe(2, "  max-age: 10")
	} else {
		d.set("  stp: false")
	}
	d.maybe(3, "  ageing-time: 120")
	d.maybe(3, "  path-cost: {%s: 50}", port.id)
	d.maybe(3, "  port-priority: {%s: 8}", port.id)
	return d
}

// A family is how a link has the addresses of one IP version.
type family struct {
	static, dynamic bool
	// host and far are formats for an address on the link, and a prefix beyond it.
	host, far, everywhere string
	// outsider is a next hop in none of the link's prefixes.
	outsider string
	bits     int
}

func (d *device) ip() {
	v4 := family{
		static: !d.oneIn(3), dynamic: d.oneIn(3) && !d.static, bits: 24, everywhere: "0.0.0.0/0",
		host: fmt.Sprintf("10.%d.0.%%d", d.number), far: fmt.Sprintf("172.16.%d.%%d/28", d.number), outsider: fmt.Sprint("198.51.100.", d.number),
	}
	v6 := family{
		static: d.oneIn(2), dynamic: d.oneIn(4) && !d.static, bits: 64, everywhere: "::/0",
		host: fmt.Sprintf("2001:db8:%d::%%d", d.number), far: fmt.Sprintf("2001:db8:ff%02d:%%d::/64", d.number), outsider: "fe80::1",
	}
	v4.static = v4.static || (!v4.dynamic && !v6.static && !v6.dynamic)
	if v4.dynamic {
		d.set("dhcp4: true")
		if !v6.dynamic {
			d.maybe(3, "dhcp4-overrides: {%s}", d.pick(fmt.Sprint("route-metric: ", 200+d.number), "use-routes: false"))
		}
	}
	if v6.dynamic {
		d.set("%s: true", d.pick("dhcp6", "accept-ra"))
	} else {
		d.maybe(4, "accept-ra: false")
	}
	if v6.static || v6.dynamic {
		d.maybe(4, "ipv6-mtu: 1280")
	}
	if d.section == "ethernets" {
		d.maybe(6, "optional: true")
	}
	if !v4.dynamic && d.oneIn(6) {
		v4.bits, v6.bits = 32, 128
	}
	d.list("addresses", append(d.addresses(v4), d.addresses(v6)...))
	d.list("routes", append(d.routes(v4), d.routes(v6)...))
	d.list("routing-policy", append(d.rules(v4), d.rules(v6)...))
	// The C library asks only three servers, so all links share two.
	d.maybe(4, "nameservers: {addresses: [%s], search: [net%d.example]}", d.pick("192.0.2.53", `"2001:db8::53"`), d.number)
}

func (d *device) list(key string, items []string) {
	if len(items) > 0 {
		d.set("%s:", key)
	}
	for _, item := range items {
		d.set("- %s", item)
	}
}

func (d *device) addresses(f family) []string {
	if !f.static {
		return nil
	}
	var all []string
	for n := range 1 + d.IntN(2) {
		address := fmt.Sprintf(`"`+f.host+`/%d"`, 10+n, f.bits)
		if n > 0 && f.everywhere == "0.0.0.0/0" && d.oneIn(3) {
			address += fmt.Sprintf(`: {label: "%s:1"}`, d.name)
		}
		all = append(all, address)
	}
	return all
}

func (d *device) routes(f family) []string {
	if !f.static && !f.dynamic {
		return nil
	}
	var all []string
	for n := range d.IntN(4) {
		far, via := fmt.Sprintf(f.far, 16*n), fmt.Sprintf(f.host, 1)
		if f.static && !f.dynamic && d.oneIn(4) {
			via = f.outsider
		}
		route := fmt.Sprintf("to: %q, via: %q", far, via)
		switch {
		case n == 0 && d.IntN(3) > 0:
			route = fmt.Sprintf("to: %q, via: %q", f.everywhere, via)
		case d.oneIn(6):
			all = append(all, fmt.Sprintf("{to: %q, type: %s}", far, d.pick("blackhole", "unreachable", "prohibit")))
			continue
		default:
			if d.oneIn(6) {
				route = fmt.Sprintf("to: %q", far)
			}
		}
		for _, option := range []string{fmt.Sprint("metric: ", 300+d.number), fmt.Sprint("table: ", 100+d.number), "mtu: 1280"} {
			if d.oneIn(4) {
				route += ", " + option
			}
		}
		if f.static && d.oneIn(6) {
			route += fmt.Sprintf(`, from: "`+f.host+`"`, 10)
		}
		all = append(all, "{"+route+"}")
	}
	return all
}

func (d *device) rules(f family) []string {
	if !f.static || !d.oneIn(4) {
		return nil
	}
	selector := d.pick(fmt.Sprintf(`from: "`+f.host+`"`, 10), fmt.Sprintf(`to: "`+f.far+`"`, 0))
	return []string{fmt.Sprintf("{%s, table: %d%s}", selector, 100+d.number, d.pick("", fmt.Sprint(", priority: ", 1000+d.number), ", mark: 7"))}
}

func candidate(t *testing.T, input []byte, backends []guest.Backend) *lab.Candidate {
	t.Helper()
	cfg, problems := netrender.Parse("net.yaml", input, netrender.ParseOptions{})
	if len(problems) > 0 {
		t.Fatalf("%v in\n%s", problems, input)
	}
	c, err := lab.NewCandidate("net.yaml", input, cfg, nil, backends)
	if err != nil {
		t.Fatalf("%v in\n%s", err, input)
	}
	return c
}

func TestGeneratedConfigsFitTheLab(t *testing.T) {
	for seed := range uint64(50) {
		if notes := candidate(t, generate(seed, false), guest.Backends()).Notes; len(notes) > 0 {
			t.Errorf("seed %d: the lab cannot provide all that it needs: %v", seed, notes)
		}
	}
}
