package grown

import (
	"slices"

	"github.com/horde/horde/horde/internal/kernel"
)

// probes returns the views of a few samples, at random. What leads to a rare event is well represented.
func (f *fitter) probes() [][]float32 {
	probes := make([][]float32, f.plan.Growth.Probes)
	for i := range probes {
		probes[i] = slices.Clone(f.views(f.random.IntN(len(f.at))))
	}
	return probes
}

// Reliance returns, for each channel and GVF, how much the GVF's estimate changes in the sum of squares when that
// channel's readings are taken from another moment. This is permutation importance (Breiman, 2001).
// The channels are the plan's Growth.Sensors, and then the action if it is read.
func (m *Model) Reliance() [][]float32 {
	growth := &m.plan.Growth
	reliance := make([][]float32, len(growth.Sensors)+min(growth.Actions, 1))
	for channel := range reliance {
		reliance[channel] = make([]float32, len(m.plan.GVFs))
	}
	holds := make([]bool, len(m.plan.GVFs))
	for gvf := range holds {
		holds[gvf] = stretch(m.plan, int32(gvf)) > 0
	}
	features := m.NewFeatures()
	var scratch kernel.Scratch
	estimate := func(views, out []float32) {
		features.Encode(views)
		for panel, layout := range m.plan.Layouts {
			if m.panels[panel] == nil {
				continue
			}
			scratch.Reset()
			all := [estimates][]float32{scratch.Vector(layout.Lanes), scratch.Vector(layout.Lanes), scratch.Vector(layout.Lanes)}
			features.estimate(panel, all[:])
			for lane, gvf := range layout.GVFs {
				out[gvf] = kernel.If(holds[gvf], all[byBoosted][lane], all[byDirect][lane])
			}
		}
	}
	before, after := make([]float32, len(m.plan.GVFs)), make([]float32, len(m.plan.GVFs))
	views := slices.Clone(m.probes[0])
	for i, probe := range m.probes {
		estimate(probe, before)
		for channel, sums := range reliance {
			other := m.probes[(i+1)%len(m.probes)][channel*viewCount:]
			if channel < len(growth.Sensors) {
				other = other[:viewCount]
			}
			copy(views, probe)
			copy(views[channel*viewCount:], other)
			estimate(views, after)
			for gvf, value := range after {
				sums[gvf] += (value - before[gvf]) * (value - before[gvf])
			}
		}
	}
	return reliance
}
