package main

import (
	"runtime"
	"testing"

	"netrender"
	"netrender/internal/target"
	"netrender/render"
)

// allocations returns the objects and bytes that converting input allocates.
func allocations(t *testing.T, input string, to backend) (objects, bytes float64) {
	t.Helper()
	dialect, err := target.LookupDialect(to.distro)
	if err != nil {
		t.Fatal(err)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	cfg, problems := netrender.Parse("input", []byte(input), netrender.ParseOptions{})
	result := netrender.Render(cfg, to.kind, render.Options{Dialect: dialect})
	runtime.ReadMemStats(&after)
	if len(problems) > 0 || len(result.Files) == 0 {
		t.Fatalf("nothing was rendered: %v %v", problems, result.Diagnostics)
	}
	return float64(after.Mallocs - before.Mallocs), float64(after.TotalAlloc - before.TotalAlloc)
}

// TestGrowthIsLinear counts allocations, which do not depend on how busy the
// machine is. Ten times the input would make quadratic work a hundred times as
// much. Bytes get more room than objects, as a long slice grows in smaller steps.
func TestGrowthIsLinear(t *testing.T) {
	const mostBytes = 16
	for name, input := range map[string]func(int) string{"VLANs": bondWithVLANs, "version 1 VLANs": bondWithVLANsV1, "routes": nicWithRoutes} {
		for _, to := range backends {
			fewObjects, fewBytes := allocations(t, input(200), to)
			objects, bytes := allocations(t, input(2000), to)
			if objects > mostGrowth*fewObjects || bytes > mostBytes*fewBytes {
				t.Errorf("%s to %s: ten times the input takes %.1f times the objects and %.1f times the bytes",
					name, to.title, objects/fewObjects, bytes/fewBytes)
			}
		}
	}
}
