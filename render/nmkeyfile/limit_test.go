package nmkeyfile

import (
	"fmt"
	"strings"
	"testing"

	"netrender/internal/rendertest"
	"netrender/render"
)

func TestStrayDNSIsNotCopiedWithoutLimit(t *testing.T) {
	var domains, links strings.Builder
	for i := range 400 {
		fmt.Fprintf(&domains, "d%d,", i)
		fmt.Fprintf(&links, "  e%d: {dhcp4: true}\n", i)
	}
	input := "version: 2\nethernets:\n  idle: {nameservers: {search: [" + domains.String() + "]}}\n" + links.String()
	result := Render(rendertest.Case{Input: input}.Config(t), render.Options{})
	const want = "copying 400 DNS settings to each of 401 links would pass the limit"
	if err := result.Diagnostics.Err(); err == nil || !strings.Contains(err.Error(), want) || len(result.Files) > 0 {
		t.Errorf("got %d files and the error %v", len(result.Files), err)
	}
}
