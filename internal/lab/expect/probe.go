package expect

import (
	"cmp"
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"netrender/internal/lab/guest"
	"netrender/internal/lab/upstream"
)

// ProbeScript returns a script for the checks that the state cannot decide, or
// "" if there are none. For each it prints a line: the status, and what it found.
func ProbeScript(checks []Check) string {
	var script strings.Builder
	for _, c := range checks {
		if probe := c.probe(); probe != "" {
			fmt.Fprintf(&script, "found=\n{ %s; } >/dev/null 2>&1\necho \"$? $found\"\n", probe)
		}
	}
	return script.String()
}

// ReadProbes returns the mismatches that the output of ProbeScript shows.
func ReadProbes(output string, checks []Check) ([]Mismatch, error) {
	var mismatches []Mismatch
	for _, c := range checks {
		if c.probe() == "" {
			continue
		}
		line, rest, ok := strings.Cut(output, "\n")
		if !ok {
			return nil, fmt.Errorf("the guest gave no result for %q", c.Text)
		}
		status, found, _ := strings.Cut(line, " ")
		if met := status == "0"; met == c.absent && !c.optional {
			verdict := map[bool]string{true: "just that", false: "none"}[met]
			mismatches = append(mismatches, Mismatch{c.Text, cmp.Or(found, verdict), c.Limits})
		}
		output = rest
	}
	return mismatches, nil
}

func (c Check) probe() string {
	switch c.kind {
	case "ping":
		return c.ping() + " || ! found='no answer'"
	case "served":
		return fmt.Sprintf("grep -qF -- %s %s", guest.Quote(strings.Join(c.words, " ")), upstream.LogFile)
	case "sysctl":
		return fmt.Sprintf(`found=$(cat %s) && [ "$found" = %s ]`, guest.Quote("/proc/sys/"+c.words[0]), guest.Quote(c.field("value")))
	}
	return ""
}

func (c Check) ping() string {
	command := "ping -nq -c1 -w3"
	if from := c.field("from"); from != "" {
		command += " -I " + guest.Quote(from)
	}
	if mtu, err := strconv.Atoi(c.field("mtu")); err == nil {
		// A packet that fills the MTU, and may not be split.
		headers := 28
		if netip.MustParseAddr(c.words[0]).Is6() {
			headers = 48
		}
		command += fmt.Sprintf(" -M do -s %d", mtu-headers)
	}
	return command + " " + guest.Quote(c.words[0])
}
