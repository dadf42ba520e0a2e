package eni_test

import (
	"testing"

	"netrender/internal/rendertest"
	"netrender/render/eni"
)

func TestAFourthServerIsWrittenAndNoted(t *testing.T) {
	rendertest.Run(t, eni.Render, []rendertest.Case{{
		Name:  "four servers",
		Input: "{version: 2, ethernets: {eth0: {dhcp4: true, nameservers: {addresses: [192.0.2.1, 192.0.2.2, 192.0.2.3, 192.0.2.4]}}}}",
		Has:   []string{"192.0.2.4"}, Says: []string{"the C library asks only three"},
	}})
}
