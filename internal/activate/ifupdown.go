package activate

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
)

// loopback is never taken down: local services depend on it.
const loopback = "lo"

// ifupdown drives Debian's ifupdown, Alpine's ifupdown-ng and BusyBox's, with
// the one option that all three have.
type ifupdown struct{ run Runner }

// ifState returns, for each link, the interfaces that ifupdown counts as up:
// the link's own and its aliases.
func ifState() map[string][]string {
	up := map[string][]string{}
	for _, file := range []string{"/run/network/ifstate", "/run/ifstate"} {
		data, _ := os.ReadFile(file)
		for line := range strings.Lines(string(data)) {
			if iface, _, ok := strings.Cut(line, "="); ok {
				name, _, _ := strings.Cut(iface, ":")
				up[name] = append(up[name], iface)
			}
		}
	}
	for _, ifaces := range up {
		slices.Sort(ifaces)
	}
	return up
}

// Down also forces down the Handles of each link. An ifup that failed or was
// killed is not in ifupdown's state, but may have left a DHCP client running.
func (i ifupdown) Down(ctx context.Context, links []Link) ([]Link, error) {
	up := ifState()
	var was []Link
	for _, l := range links {
		if l.Handles = up[l.Name]; len(l.Handles) > 0 {
			was = append(was, l)
		}
	}
	var failure error
	for _, l := range slices.Backward(links) {
		if l.Name == loopback {
			continue
		}
		ifaces := slices.Compact(slices.Sorted(slices.Values(slices.Concat(up[l.Name], l.Handles))))
		for _, iface := range slices.Backward(ifaces) {
			// A master may have taken its ports down already.
			stillUp := slices.Contains(ifState()[l.Name], iface)
			if !stillUp && !slices.Contains(l.Handles, iface) {
				continue
			}
			if _, err := i.run(ctx, "ifdown", "-f", iface); stillUp {
				failure = errors.Join(failure, err)
			}
		}
	}
	return was, failure
}

func (ifupdown) Load(context.Context, []Link) error { return nil }

func (i ifupdown) Up(ctx context.Context, links []Link) error {
	return eachUp(ctx, links, func(l Link) error {
		if len(l.Handles) == 0 {
			return nil
		}
		command := []string{"ifup"}
		if l.Name == loopback {
			// It was not taken down, but its hooks carry the machine's DNS.
			command = append(command, "-f")
		}
		_, err := i.run(ctx, append(command, l.Handles...)...)
		return err
	})
}
