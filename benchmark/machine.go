package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
)

// describeMachine says what the figures depend on, and how busy the machine is.
func describeMachine(dir string) string {
	fileSystem, _ := exec.Command("stat", "-f", "-c", "%T", dir).Output()
	load, _, _ := strings.Cut(valueIn("/proc/loadavg", ""), " ")
	return fmt.Sprintf("%d CPUs (%s), %s/%s %s, files on %s, load average %s at the start",
		runtime.NumCPU(), valueIn("/proc/cpuinfo", "model name"), runtime.GOOS, runtime.GOARCH,
		valueIn("/proc/sys/kernel/osrelease", ""), cmp.Or(strings.TrimSpace(string(fileSystem)), "unknown"), load)
}

// valueIn returns the rest of a file's first line that starts with key.
func valueIn(file, key string) string {
	text, _ := os.ReadFile(file)
	for line := range strings.Lines(string(text)) {
		if value, ok := strings.CutPrefix(line, key); ok {
			return strings.Trim(value, " \t:\n")
		}
	}
	return "unknown"
}
