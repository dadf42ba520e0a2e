package cloudcfg

import (
	"encoding/hex"
	"slices"
	"strings"

	"netrender/internal/rootfs"
)

// CmdlineName stands for a file's name in what comes from the command line.
const CmdlineName = "kernel command line"

// A Cmdline is the kernel's command line.
type Cmdline string

// ReadCmdline reads the command line from a root's /proc. An image has none. A
// container shares the host's kernel, so PID 1's arguments stand in for it.
func ReadCmdline(root *rootfs.Root) Cmdline {
	name := "/proc/cmdline"
	if root.Exists("/run/systemd/container") || InitEnv(root, "container") != "" {
		name = "/proc/1/cmdline"
	}
	text, _ := root.ReadFile(name)
	return Cmdline(strings.TrimSpace(strings.ReplaceAll(string(text), "\x00", " ")))
}

// InitEnv returns a variable of PID 1's environment, which only root can read.
func InitEnv(root *rootfs.Root, name string) string {
	text, _ := root.ReadFile("/proc/1/environ")
	return lastValue(strings.Split(string(text), "\x00"), name)
}

func lastValue(words []string, name string) string {
	for _, word := range slices.Backward(words) {
		if value, ok := strings.CutPrefix(word, name+"="); ok {
			return value
		}
	}
	return ""
}

// words splits as cloud-init does, with no regard for quotes.
func (c Cmdline) words() []string { return strings.Fields(string(c)) }

// Has reports whether a parameter, such as "net.ifnames=0", is given.
func (c Cmdline) Has(parameter string) bool { return slices.Contains(c.words(), parameter) }

// Value returns what follows the last "name=", or "".
func (c Cmdline) Value(name string) string { return lastValue(c.words(), name) }

// cloudConfig returns the YAML between each "cc:" and its "end_cc".
func (c Cmdline) cloudConfig() string {
	var pieces []string
	for rest := " " + string(c); ; {
		_, after, found := strings.Cut(rest, " cc:")
		if !found {
			return strings.Join(pieces, "\n")
		}
		var piece string
		piece, rest, _ = strings.Cut(after, "end_cc")
		pieces = append(pieces, strings.ReplaceAll(unescape(strings.TrimLeft(piece, " \t")), `\n`, "\n"))
	}
}

// unescape undoes %XX, and unlike net/url keeps any other percent sign.
func unescape(text string) string {
	var out []byte
	for i := 0; i < len(text); i++ {
		if text[i] == '%' && i+2 < len(text) {
			if b, err := hex.DecodeString(text[i+1 : i+3]); err == nil {
				out, i = append(out, b...), i+2
				continue
			}
		}
		out = append(out, text[i])
	}
	return string(out)
}
