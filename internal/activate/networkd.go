package activate

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"netrender/internal/conffile"
)

// networkd drives systemd-networkd, without restarting it: that would drop the
// leases of links that have not changed.
type networkd struct{ run Runner }

// Down has nothing to run. networkd follows the kernel, and lets go of a link
// when the caller sets it down or deletes it.
func (networkd) Down(_ context.Context, links []Link) ([]Link, error) { return links, nil }

func (d networkd) Load(ctx context.Context, links []Link) error {
	if err := touchUsers("/etc/systemd/network", links); err != nil {
		return err
	}
	if _, err := d.run(ctx, "systemctl", "start", networkdUnit); err != nil {
		return err
	}
	if _, err := d.run(ctx, "networkctl", "reload"); err == nil || ctx.Err() != nil {
		return err
	}
	// networkctl has had that command since systemd 244, and it needs D-Bus.
	_, err := d.run(ctx, "systemctl", "restart", networkdUnit)
	return err
}

const networkdUnit = "systemd-networkd.service"

// touchUsers gives a new time to each .network file that names one of the links
// as its VLAN, bond or bridge. networkd reads a file again only if it looks
// changed, and until then the file refers to the link that was deleted.
func touchUsers(dir string, links []Link) error {
	made := map[string]bool{}
	for _, l := range links {
		made[l.Name] = !l.NIC
	}
	files, _ := filepath.Glob(filepath.Join(dir, "*.network"))
	for _, file := range files {
		data, _ := os.ReadFile(file)
		uses := slices.ContainsFunc(conffile.INI(file, data), func(e conffile.Entry) bool {
			return e.Section == "Network" && (e.Key == "VLAN" || e.Key == "Bond" || e.Key == "Bridge") && made[e.Value]
		})
		if !uses {
			continue
		}
		if err := os.Chtimes(file, time.Time{}, time.Now()); err != nil {
			return err
		}
	}
	return nil
}

// Up is needed for a NIC whose file has not changed, which a reload leaves down.
func (d networkd) Up(ctx context.Context, links []Link) error {
	nics := names(slices.DeleteFunc(slices.Clone(links), func(l Link) bool { return !l.NIC }))
	if len(nics) == 0 {
		return nil
	}
	// On "move", udev applies a .link file but for its name.
	trigger := []string{"trigger", "--action=move"}
	for _, name := range nics {
		trigger = append(trigger, "/sys/class/net/"+name)
	}
	// udev cannot do that in a container, and the comparison with the kernel says if it matters.
	_ = udevadm(ctx, d.run, trigger...)
	_ = Settle(ctx, d.run)
	if _, err := d.run(ctx, append([]string{"networkctl", "reconfigure"}, nics...)...); err == nil || ctx.Err() != nil {
		return err
	}
	_, err := d.run(ctx, "systemctl", "restart", networkdUnit)
	return err
}

// netplan avoids "netplan apply" where networkd alone will do, because that
// reconfigures every link, changed or not.
type netplan struct {
	networkd
	netplanOnly bool
}

func (n netplan) needsApply() bool {
	profiles, _ := filepath.Glob("/run/NetworkManager/system-connections/netplan-*")
	return n.netplanOnly || len(profiles) > 0
}

func (n netplan) Load(ctx context.Context, links []Link) error {
	// Only "netplan apply" takes back what it gave to NetworkManager.
	if n.needsApply() {
		_, err := n.run(ctx, "netplan", "apply")
		return err
	}
	if err := GenerateNetplan(ctx, n.run); err != nil {
		return err
	}
	if n.needsApply() {
		return n.Load(ctx, links)
	}
	return n.networkd.Load(ctx, links)
}

func (n netplan) Up(ctx context.Context, links []Link) error {
	if n.needsApply() {
		return nil
	}
	return n.networkd.Up(ctx, links)
}
