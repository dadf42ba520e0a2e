package main

import (
	"fmt"
	"time"
)

// The targets.
const (
	nicTimesCloudInit  = 60
	nicTimesNetplan    = 2
	nicMemory          = 12 << 20
	bondTimesCloudInit = 500
	bondTimesNetplan   = 1
	// mostGrowth is for ten times the input.
	mostGrowth  = 12
	refusalTime = 2 * time.Second
	mostMemory  = 512 << 20
)

func (b *bench) oneNIC() (*table, error) {
	t := newTable(fmt.Sprintf("Targets: %d times as fast as cloud-init, %d times as fast as netplan's generator, and at most %d MiB.",
		nicTimesCloudInit, nicTimesNetplan, nicMemory>>20),
		"Back end", "Time", "Memory", "cloud-init", "Speed-up", "netplan, to networkd", "Speed-up")
	input := nicWithRoutes(0)
	for _, to := range backends {
		ours, cloudInit, netplan := b.jobs(input, to)
		if err := b.compare("one NIC to "+to.title, ours, cloudInit, netplan); err != nil {
			return nil, err
		}
		cloudInitCost, cloudInitRatio := t.versus(ours, cloudInit, nicTimesCloudInit)
		netplanCost, netplanRatio := t.versus(ours, netplan, nicTimesNetplan)
		t.add(to.title, duration(ours.wall()), t.judge(mebibytes(ours.peak()), ours.peak() <= nicMemory),
			cloudInitCost, cloudInitRatio, netplanCost, netplanRatio)
	}
	return t, nil
}

func (b *bench) jobs(input string, to backend) (ours, cloudInit, netplan *job) {
	return &job{program: b.netrender, input: input, to: to},
		&job{program: b.cloudInit, input: input, to: to},
		&job{program: b.netplan, input: input, to: toNetworkd}
}

func (b *bench) bond() (*table, error) {
	const vlans = 200
	t := newTable(fmt.Sprintf("Targets: %d times as fast as cloud-init, and to networkd no slower than netplan's generator.", bondTimesCloudInit),
		"Back end", "Time", "Memory", "cloud-init", "Speed-up", "netplan", "Speed-up")
	row := func(title, input string, to backend) error {
		ours, cloudInit, netplan := b.jobs(input, to)
		jobs := []*job{ours, cloudInit}
		if to == toNetworkd {
			jobs = append(jobs, netplan)
		}
		if err := b.compare("a bond to "+title, jobs...); err != nil {
			return err
		}
		var netplanCost, netplanRatio string
		if to == toNetworkd {
			netplanCost, netplanRatio = t.versus(ours, netplan, bondTimesNetplan)
		}
		cloudInitCost, cloudInitRatio := t.versus(ours, cloudInit, bondTimesCloudInit)
		t.add(title, duration(ours.wall()), mebibytes(ours.peak()), cloudInitCost, cloudInitRatio, netplanCost, netplanRatio)
		return nil
	}
	for _, to := range backends {
		if err := row(to.title, bondWithVLANs(vlans), to); err != nil {
			return nil, err
		}
	}
	// cloud-init copies version 2 to netplan without reading it, but converts version 1.
	return t, row("netplan, from version 1", bondWithVLANsV1(vlans), toNetplan)
}

func (b *bench) growth() (*table, error) {
	t := newTable(fmt.Sprintf("Target: at most %d times the time and the memory.", mostGrowth),
		"Input and back end", "Smaller", "Larger", "Time", "Memory")
	for _, series := range []struct {
		title        string
		small, large string
	}{
		{"400 to 4,000 VLANs", bondWithVLANs(400), bondWithVLANs(4000)},
		{"1,000 to 10,000 routes", nicWithRoutes(1000), nicWithRoutes(10000)},
	} {
		for _, to := range backends {
			title := series.title + ", " + to.title
			small := &job{program: b.netrender, input: series.small, to: to}
			large := &job{program: b.netrender, input: series.large, to: to}
			if err := b.compare(title, small, large); err != nil {
				return nil, err
			}
			slower, bigger := float64(large.wall())/float64(small.wall()), float64(large.peak())/float64(small.peak())
			t.add(title, small.cost(), large.cost(), t.judge(times(slower), slower <= mostGrowth), t.judge(times(bigger), bigger <= mostGrowth))
		}
	}
	return t, nil
}

// limits runs each job once, and shows the worst of the back ends.
func (b *bench) limits() (*table, error) {
	t := newTable(fmt.Sprintf("Targets: at most %d MiB, and a refusal within %.0f s.", mostMemory>>20, refusalTime.Seconds()),
		"Input", "Result", "Time", "Memory")
	for _, e := range extremes() {
		fmt.Fprintln(b.progress, "measuring", e.title)
		worst, err := b.worstOf(e)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", e.title, err)
		}
		result := "converted"
		if e.refusal != "" {
			result = "refused"
		}
		t.add(e.title, result, t.judge(duration(worst.Wall), e.refusal == "" || worst.Wall <= refusalTime),
			t.judge(mebibytes(worst.Peak), worst.Peak <= mostMemory))
	}
	return t, nil
}

func (b *bench) worstOf(e extreme) (worst sample, _ error) {
	input, all := e.input(), backends
	if e.refusal != "" {
		all = all[:1] // a refusal comes before the back end has any part
	}
	for _, to := range all {
		s, err := b.convert(&job{program: b.netrender, input: input, to: to, refusal: e.refusal})
		if err != nil {
			return worst, err
		}
		worst = sample{Wall: max(worst.Wall, s.Wall), CPU: max(worst.CPU, s.CPU), Peak: max(worst.Peak, s.Peak)}
	}
	return worst, nil
}
