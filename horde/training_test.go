package horde_test

import (
	"testing"

	"github.com/horde/horde/horde"
)

func TestTrainingTakesTenEventsOrHorizonsAcrossRestarts(t *testing.T) {
	spec := smallSpec(
		horde.GVF{Name: "time", Cumulant: "1", Gamma: "1", Until: "bump"},
		horde.GVF{Name: "chance", Cumulant: "bump", Gamma: "0.9", Until: "bump"},
		horde.GVF{Name: "sum", Cumulant: "ir", Gamma: "0.96875"},
		horde.GVF{Name: "next", Cumulant: "ir", Gamma: "0"},
	)
	h, first := startHorde(t, spec), make([]int, len(spec.GVFs))
	for step := 1; step <= 600; step++ {
		if step%64 == 0 {
			h = restart(t, h, spec)
		}
		bump := 0.0
		if step%50 > 44 { // a long contact is one event
			bump = 1
		}
		feed(t, h, horde.Frame{Readings: []float64{bump, float64(step % 50)}})
		for gvf := range first {
			if first[gvf] == 0 && h.Trained(gvf) {
				first[gvf] = step
			}
		}
	}
	for gvf, want := range []int{495, 495, 320, 100} {
		if first[gvf] != want {
			t.Errorf("%s was trained on step %d, not %d", spec.GVFs[gvf].Name, first[gvf], want)
		}
	}
}
