package expect_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"netrender/internal/lab/expect"
	"netrender/internal/testenv"
)

// guest has the shape of iproute2 6.15's output, less the keys that no test needs.
const guest = `[
{"ifname":"lo","flags":["LOOPBACK","UP"],"addr_info":[{"local":"127.0.0.1","prefixlen":8}]},
{"ifname":"lan0","flags":["UP"],"mtu":9000,"master":"bond0","address":"02:00:00:00:00:09","permaddr":"52:54:00:00:00:01",
 "linkinfo":{"info_slave_kind":"bond","info_slave_data":{"state":"ACTIVE"}},"addr_info":[]},
{"ifname":"bond0","flags":["MASTER","UP"],"mtu":9000,"address":"52:54:00:00:00:01",
 "linkinfo":{"info_kind":"bond","info_data":{"mode":"802.3ad","arp_ip_target":["192.0.2.1","192.0.2.2"],"ad_info":{"num_ports":1}}},
 "addr_info":[{"local":"192.0.2.10","prefixlen":24},{"local":"2001:db8::5054:ff:fe00:1","prefixlen":64,"dynamic":true},
  {"local":"2001:db8:9::1","prefixlen":64,"tentative":true},{"local":"fe80::1","prefixlen":64}]}]
[{"dst":"default","gateway":"198.51.100.1","dev":"bond0","metric":50,"flags":["onlink"],"metrics":[{"mtu":1300}]},
 {"dst":"198.51.100.1","dev":"bond0","protocol":"static","scope":"link","flags":[]},
 {"dst":"192.0.2.0/24","dev":"bond0","protocol":"kernel","scope":"link","flags":[]},
 {"type":"blackhole","dst":"10.0.0.0/8","table":"100","flags":[]},
 {"type":"local","dst":"192.0.2.10","dev":"bond0","table":"local","flags":[]}]
[{"dst":"default","metric":1024,"flags":[],"nexthops":[{"gateway":"fe80::a","dev":"bond0"},{"gateway":"fe80::b","dev":"bond0"}]}]
[{"priority":0,"src":"all","table":"local"},{"priority":90,"src":"192.0.2.10","dst":"10.0.0.0","dstlen":8,"table":"100"},
 {"priority":32766,"src":"all","table":"main"}]
[{"priority":0,"src":"all","table":"local"}]
# a comment
nameserver 192.0.2.53
nameserver 192.0.2.54
search old.example
search a.example. b.example
`

func read(t *testing.T, text string) (*expect.State, []expect.Check) {
	t.Helper()
	state, err := expect.ReadState(guest, []string{"52:54:00:00:00:01"})
	if err != nil {
		t.Fatal(err)
	}
	stages, err := expect.Parse(text, 1)
	if err != nil {
		t.Fatal(err)
	}
	return state, stages[0].Checks
}

func TestCompare(t *testing.T) {
	// found is empty where the check is met.
	for check, found := range map[string]string{
		"link @0 ifname=lan0 master=bond0 flags=UP port.state=ACTIVE": "",
		"link bond0 mode=802.3ad num_ports=1":                         "",
		"link bond0 arp_ip_target=192.0.2.2,192.0.2.1":                "",
		"link bond0 arp_ip_target=192.0.2.1,192.0.2.3":                "arp_ip_target=192.0.2.1,192.0.2.2",
		"link bond0 mtu=1500 mispelt=1":                               "mtu=9000 mispelt=",
		"link eth0":                                                   "only the links lo lan0 bond0",
		"no link eth0":                                                "",
		"no link lan0":                                                "just that",

		"address 192.0.2.10/24 dev=bond0":     "",
		"address 192.0.2.10/25":               "192.0.2.10/24 dev=bond0 dynamic=false",
		"address 192.0.2.10/24 dev=@0":        "192.0.2.10/24 dev=bond0 dynamic=false",
		"address 192.0.2.10/24 dynamic=true":  "192.0.2.10/24 dev=bond0 dynamic=false",
		"address 2001:db8::5054:ff:fe00:1/64": "2001:db8::5054:ff:fe00:1/64 dev=bond0 dynamic=true",
		"address 2001:db8:9::1/64":            "none",
		"maybe address 2001:db8:9::1/64":      "",
		"slaac 2001:db8::/64 dev=bond0":       "",
		"slaac 2001:db8:1::/64":               "none",

		"route 0.0.0.0/0 gateway=198.51.100.1 metric=50 flags=onlink mtu=1300": "",
		"route 198.51.100.1/32 gateway=none scope=link metric=0":               "",
		"route 10.0.0.0/8 type=blackhole table=100":                            "",
		"route 10.0.0.0/8 type=blackhole":                                      "10.0.0.0/8 gateway=none metric=0 table=100 scope=global type=blackhole",
		"route ::/0 gateway=fe80::b metric=1024":                               "",
		"route ::/0 gateway=fe80::/10":                                         "",
		"no route ::/0 gateway=2001:db8::/32":                                  "",
		"no route 198.51.100.1/32 gateway=0.0.0.0/0":                           "",
		"no route ::/0 gateway=198.51.100.1":                                   "",

		"rule src=192.0.2.10/32 dst=10.0.0.0/8 table=100": "",
		"rule src=192.0.2.10/32 table=100":                "src=192.0.2.10/32 dst=10.0.0.0/8 table=100 priority=90",

		"dns 192.0.2.53 192.0.2.54":  "",
		"dns 192.0.2.54 192.0.2.53":  "192.0.2.53 192.0.2.54",
		"search a.example b.example": "",
		"search old.example":         "a.example b.example",
	} {
		state, checks := read(t, check)
		got := ""
		for _, m := range state.Compare(checks) {
			got += m.Found
		}
		if got != found {
			t.Errorf("%s: found %q, want %q", check, got, found)
		}
	}
}

func TestStrays(t *testing.T) {
	state, checks := read(t, `
		address 192.0.2.10/25
		route 0.0.0.0/0
		route ::/0 gateway=fe80::a
		maybe dns 192.0.2.53
		search a.example`)
	var got []string
	for _, m := range state.Strays(checks) {
		got = append(got, m.String())
	}
	want := []string{
		"want no other address; found 2001:db8::5054:ff:fe00:1/64 dev=bond0 dynamic=true",
		"want no other dns; found 192.0.2.54",
		"want no other route; found 10.0.0.0/8 gateway=none metric=0 table=100 scope=global type=blackhole",
		"want no other route; found ::/0 dev=bond0 gateway=fe80::b metric=1024 table=main scope=global type=unicast",
		"want no other rule; found src=192.0.2.10/32 dst=10.0.0.0/8 table=100 priority=90",
		"want no other search; found b.example",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestProbes(t *testing.T) {
	testenv.NeedPrograms(t, "sh", "grep")
	_, checks := read(t, "link lo\nsysctl no/such value=1\nno served it's; $(false)\nserved absent")
	output, err := exec.Command("sh", "-c", expect.ProbeScript(checks)).Output()
	if err != nil {
		t.Fatal(err)
	}
	mismatches, err := expect.ReadProbes(string(output), checks)
	if err != nil || len(mismatches) != 2 || mismatches[0].Want != "sysctl no/such value=1" || mismatches[1].Want != "served absent" {
		t.Errorf("got %v, %v", mismatches, err)
	}
	if _, err := expect.ReadProbes("0\n", checks); err == nil {
		t.Error("output that is cut short is taken for success")
	}
}

func TestStagesAndLimits(t *testing.T) {
	stages, err := expect.Parse("no dns 192.0.2.53 | limit eni,netplan a.b | limit networkd c\nstart eth1\nlink eth1\ncut @1\nlink lo", 2)
	if err != nil || len(stages) != 3 || stages[1].Start != "eth1" || !cmp.Equal(stages[2].Cut, []int{1}) {
		t.Fatalf("got %+v, %v", stages, err)
	}
	check := stages[0].Checks[0]
	if want := (map[string]string{"eni": "a.b", "netplan": "a.b", "networkd": "c"}); check.Text != "no dns 192.0.2.53" || !cmp.Equal(check.Limits, want) {
		t.Errorf("got %+v", check)
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"":                            "something must be expected",
		"link lo\nstart eth0":         "something must be expected",
		"\nadress 192.0.2.1/24":       `line 2: there is no check named "adress"`,
		"address 192.0.2.1":           "no '/'",
		"no route ::/0 via=fe80::1":   `route has no field "via"`,
		"link":                        "0 words",
		"link a b":                    "2 words",
		"rule":                        "only fields",
		"no":                          "checks nothing",
		"| limit eni x":               "checks nothing",
		"link @1":                     "not one of the NICs",
		"link lo\ncut eth0\nlink lo":  "not one of the NICs",
		"ping 192.0.2.1 mtu=big":      "not an MTU",
		"link lo | limit eni":         "a limit is written",
		"link lo\nstart a b\nlink lo": "takes one word",
	} {
		if _, err := expect.Parse(text, 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	if _, err := expect.ReadState("[]\n[]\n", nil); err == nil {
		t.Error("a state that is cut short is accepted")
	}
}
