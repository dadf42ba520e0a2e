package boot

import "testing"

func TestNeedsUdev(t *testing.T) {
	const match = "[Match]\nPermanentMACAddress=02:00:00:00:00:01\n\n[Link]\n"
	for _, c := range []struct {
		path, text string
		want       bool
	}{
		{"10-netplan-lan0.link", match + "Name=lan0\nWakeOnLan=off\n", false},
		{"10-netplan-lan0.link", match + "Name=lan0\nWakeOnLan=magic\n", true},
		{"10-cloud-init-lan0.link", match + "MTUBytes=9000\n", true},
		{"10-cloud-init-lan0.network", match + "MTUBytes=9000\n", false},
		{"50-cloud-init", "# header\nauto eth0\n", false},
		{"50-cloud-init", "# header\nallow-hotplug eth0\n", true},
	} {
		if got := needsUdev(c.path, []byte(c.text)); got != c.want {
			t.Errorf("%s with %q: got %v", c.path, c.text, got)
		}
	}
}
