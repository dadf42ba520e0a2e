package parse_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"netrender/internal/parse"
)

// numbered joins format, filled in with each number below n.
func numbered(format string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i)
	}
	return b.String()
}

// gzipBomb is a gigabyte of spaces, as a thousand members of a megabyte each.
func gzipBomb() string {
	var member bytes.Buffer
	w := gzip.NewWriter(&member)
	_, _ = w.Write(bytes.Repeat([]byte{' '}, 1<<20))
	_ = w.Close()
	return strings.Repeat(member.String(), 1<<10)
}

func aliasBomb() string {
	text := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		text += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 10))
	}
	return text
}

func aliasTower() string {
	text := "a0: &a0 [x]\n"
	for i := 1; i < 70; i++ {
		text += fmt.Sprintf("a%d: &a%[1]d [*a%d]\n", i, i-1)
	}
	return text
}

// TestLimits bounds the bytes allocated, which bound both the memory in use and
// the work done, and unlike a clock do not depend on how busy the machine is.
func TestLimits(t *testing.T) {
	const maxAllocated = 400 << 20
	tests := map[string]struct{ in, message string }{
		"size":            {"# " + strings.Repeat("x", 4<<20), "4 MiB"},
		"gzip bomb":       {gzipBomb(), "4 MiB"},
		"alias bomb":      {aliasBomb(), "a million"},
		"long alias":      {"a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 100) + "]", "32 MiB"},
		"YAML depth":      {strings.Repeat("- ", 65) + "x", "64 levels"},
		"endless YAML":    {"a: " + strings.Repeat("[", 100_000), "64 levels"},
		"alias depth":     {aliasTower(), "64 levels"},
		"JSON depth":      {strings.Repeat(`{"a":`, 65) + "1" + strings.Repeat("}", 65), "64 levels"},
		"endless JSON":    {strings.Repeat("[", 100_000), "64 levels"},
		"YAML values":     {"a: [" + strings.Repeat("x,", 2_000_000) + "]", "a million"},
		"YAML keys":       {"a: {" + strings.Repeat("x,", 900_000) + "}", "a million"},
		"YAML pairs":      {"a: [" + strings.Repeat("?x,", 900_000) + "]", "a million"},
		"JSON values":     {`{"a": [` + strings.Repeat("1,", 1_000_000) + "1]}", "a million"},
		"words":           {v1Head + "- {type: nameserver, search: " + strings.Repeat("a ", 2_000_000) + "}", "a million"},
		"v2 links":        {v2Head + "ethernets:\n" + numbered("  e%d:\n", 16385), "16,384"},
		"implied links":   {v2Head + "bonds: {b: {interfaces: [" + numbered("e%d,", 16385) + "]}}", "16,384"},
		"OpenStack links": {`{"links": [` + numbered(`{"id": "%d", "type": "bond", "bond_links": []},`, 16385) + "{}]}", "16,384"},
		"addresses":       {v2Head + "ethernets:\n  e: &e {addresses: [" + numbered("'fd00::%d/64',", 1000) + "]}\n" + numbered("  e%d: *e\n", 100), "100,000"},
		"netplan's keys":  {v2Head + "tunnels:\n  t: &t {addresses: [" + numbered("'fd00::%d/64',", 1000) + "]}\n" + numbered("  t%d: *t\n", 100), "100,000"},
		"DNS times links": {v1Head + numbered("- {type: physical, name: e%d}\n", 400) + "- {type: nameserver, search: [" + numbered("d%d,", 400) + "]}", "100,000"},
		"ENI links":       {numbered("iface e%d inet dhcp\n", 16385), "16,384"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			result := parse.Parse("in", []byte(test.in), parse.Options{})
			runtime.ReadMemStats(&after)
			if got := result.Diagnostics; len(got) != 1 || !got.HasErrors() || !strings.Contains(got[0].Message, test.message) {
				t.Errorf("got %.300v, want one error with %q", fmt.Sprint(got), test.message)
			}
			if allocated := after.TotalAlloc - before.TotalAlloc; allocated > maxAllocated || len(result.Config.Links) > 0 {
				t.Errorf("allocated %d MiB, and kept %d links", allocated>>20, len(result.Config.Links))
			}
		})
	}
}

func TestAtTheLimitOfLinks(t *testing.T) {
	result := parse.Parse("in", []byte(v2Head+"ethernets:\n"+numbered("  e%d:\n", 16384)), parse.Options{})
	if len(result.Config.Links) != 16384 || len(result.Diagnostics) > 0 {
		t.Errorf("got %d links and %d problems", len(result.Config.Links), len(result.Diagnostics))
	}
}

func TestAtTheLimitOfEntries(t *testing.T) {
	in := v2Head + "ethernets:\n  e: &e {addresses: [" + numbered("'fd00::%d/64',", 1000) + "]}\n" + numbered("  e%d: *e\n", 99)
	result := parse.Parse("in", []byte(in), parse.Options{})
	if len(result.Config.Links) != 100 || len(result.Diagnostics) > 0 {
		t.Errorf("got %d links and %d problems", len(result.Config.Links), len(result.Diagnostics))
	}
}

func TestAFloodOfMistakesIsCutShort(t *testing.T) {
	in := v2Head + "ethernets: {e: {addresses: [" + strings.Repeat("x,", 30_000) + "]}}"
	got := parse.Parse("in", []byte(in), parse.Options{}).Diagnostics
	if last := got[len(got)-1]; len(got) != 20_001 || !strings.Contains(last.Message, "more problems") {
		t.Errorf("got %d problems, ending in %s", len(got), last)
	}
}

func BenchmarkVLANs(b *testing.B) {
	in := []byte(v2Head + "ethernets: {e: {}}\nvlans:\n" + numbered("  v%d:\n    id: %[1]d\n    link: e\n    addresses: [\"2001:db8:%[1]d::1/64\"]\n", 4000))
	b.ReportAllocs()
	for b.Loop() {
		if result := parse.Parse("in", in, parse.Options{}); len(result.Diagnostics) > 0 {
			b.Fatal(result.Diagnostics[0])
		}
	}
}
