package nmkeyfile

import (
	"testing"

	"netrender/internal/rendertest"
)

func TestAFourthServerIsWrittenAndNoted(t *testing.T) {
	rendertest.Run(t, Render, []rendertest.Case{{
		Name:  "four servers",
		Input: "{version: 2, ethernets: {eth0: {dhcp4: true, nameservers: {addresses: [192.0.2.1, 192.0.2.2, 192.0.2.3, 192.0.2.4]}}}}",
		Has:   []string{"192.0.2.4"}, Says: []string{"the C library asks only three"},
	}})
}
