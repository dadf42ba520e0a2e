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

// Command returns the script that decides a check which the state cannot, or "".
func (c Check) Command() string {
	switch c.kind {
	case "ping":
		return c.ping()
	case "served":
		return fmt.Sprintf("grep -qF -- %s %s || { echo 'no such line in the log'; false; }",
			guest.Quote(strings.Join(c.words, " ")), upstream.LogFile)
	case "sysctl":
		return fmt.Sprintf(`read -r value <%s && echo "$value" && [ "$value" = %s ]`,
			guest.Quote("/proc/sys/"+c.words[0]), guest.Quote(c.field("value")))
	}
	return ""
}

// Judge returns the mismatch, if any, that the result of c's Command shows.
func (c Check) Judge(result guest.Result) []Mismatch {
	if c.optional || (result.Status == 0) != c.absent {
		return nil
	}
	found, _, _ := strings.Cut(strings.TrimSpace(result.Stdout+result.Stderr), "\n")
	return []Mismatch{{c.Text, cmp.Or(found, "just that"), c.Limits}}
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
	return command + " " + guest.Quote(c.words[0]) + " >/dev/null 2>&1 || { echo 'no answer'; false; }"
}
