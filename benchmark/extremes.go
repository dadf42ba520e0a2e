package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
)

// An extreme is an input just past a limit, or one of the costliest inside them.
type extreme struct {
	title string
	// refusal is a part of the error, or empty if the input is to be converted.
	refusal string
	input   func() string
}

func extremes() []extreme { return append(pastTheLimits(), insideTheLimits()...) }

func pastTheLimits() []extreme {
	return []extreme{
		{"More than 4 MiB", "4 MiB", func() string { return "# " + strings.Repeat("x", 4<<20) }},
		{"A gzip bomb of 1 GiB", "4 MiB", gzipBomb},
		{"An alias bomb", "a million", aliasBomb},
		{"Aliases for 100 MiB of text", "32 MiB", func() string {
			return "a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 100) + "]"
		}},
		{"100,000 levels", "64 levels", func() string { return "a: " + strings.Repeat("[", 100_000) }},
		{"Two million values in YAML", "a million", func() string { return "a: [" + strings.Repeat("x,", 2_000_000) + "]" }},
		{"Two million values in JSON", "a million", func() string { return `{"a": [` + strings.Repeat("1,", 2_000_000) + "1]}" }},
		{"16,385 links", "16,384", func() string { return v2Head + "  ethernets:\n" + numbered(16385, "    e%d: {}\n") }},
		{"990,000 addresses, by aliases", "100,000", func() string { return aliased(990, "addresses: ["+addresses(1000)+"]") }},
		{"200,000 routes", "100,000", func() string { return aliased(1, "routes: ["+routes(200_000, "")+"]") }},
		{"2,000 search domains for 2,000 links", "100,000", func() string {
			return v1Head + numbered(2000, "    - {type: physical, name: e%d, subnets: [{type: dhcp}]}\n") +
				"    - {type: nameserver, search: [" + numbered(2000, "d%d,") + "]}\n"
		}},
	}
}

func insideTheLimits() []extreme {
	return []extreme{
		{"100,000 addresses, by aliases", "", func() string { return aliased(100, "addresses: ["+addresses(1000)+"]") }},
		{"100,000 routes, by aliases", "", func() string { return aliased(100, "routes: ["+routes(1000, ",mtu: 1400,table: 9")+"]") }},
		{"16,384 links with six routes each", "", func() string { return aliased(16384, "dhcp4: true, routes: ["+routes(6, "")+"]") }},
		{"A million values, with 99,000 routes on a port", "", func() string {
			return aliased(1, "routes: ["+routes(99_000, "")+"]") +
				numbered(7, "    empty%d: {addresses: ["+strings.Repeat("~,", 99_000)+"]}\n") + "  bonds: {bond0: {interfaces: [e1]}}\n"
		}},
	}
}

// aliased is n NICs that all have the settings of the first.
func aliased(n int, settings string) string {
	return v2Head + "  ethernets:\n    e1: &e {" + settings + "}\n" + numbered(n-1, "    alias%d: *e\n")
}

func host(i int) string { return fmt.Sprintf("10.%d.%d.%d", i>>16, i>>8&255, i&255) }

func addresses(n int) string { return repeat(n, func(i int) string { return host(i) + "/8," }) }

func routes(n int, settings string) string {
	return repeat(n, func(i int) string { return "{to: " + host(i) + settings + "}," })
}

// gzipBomb is a thousand members, each a mebibyte of spaces.
func gzipBomb() string {
	var member bytes.Buffer
	w := gzip.NewWriter(&member)
	_, _ = w.Write(bytes.Repeat([]byte{' '}, 1<<20))
	_ = w.Close()
	return strings.Repeat(member.String(), 1<<10)
}

// aliasBomb has twelve lists, each ten times the one before.
func aliasBomb() string {
	return "a0: &a0 x\n" + repeat(12, func(i int) string {
		return fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 10))
	})
}
