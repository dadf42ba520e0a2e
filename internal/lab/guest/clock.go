package guest

import (
	"context"
	"fmt"
	"time"
)

// steadyClock needs no calibration, but is slower to read than the TSC.
const steadyClock = "hpet"

// checkClock has the guest stop using the TSC if that keeps bad time. The kernel
// measures its rate once, and can be wrong several times over on a busy host.
func (g *Guest) checkClock(ctx context.Context) error {
	// Each reading was taken at some time between its two times on the host.
	var before, after [2]time.Time
	var uptime [2]time.Duration
	for i := range uptime {
		time.Sleep(time.Duration(i) * 2 * time.Second)
		before[i] = time.Now()
		out, err := g.Output(ctx, `read -r up _ </proc/uptime; printf %ss "$up"`)
		if err != nil {
			return err
		}
		after[i] = time.Now()
		if uptime[i], err = time.ParseDuration(out); err != nil {
			return fmt.Errorf("reading the guest's clock: %w", err)
		}
	}
	least, most := before[1].Sub(after[0])*9/10, after[1].Sub(before[0])*11/10
	if passed := uptime[1] - uptime[0]; passed >= least && passed <= most {
		return nil
	}
	_, err := g.Output(ctx, "echo "+steadyClock+" >/sys/devices/system/clocksource/clocksource0/current_clocksource")
	return err
}
