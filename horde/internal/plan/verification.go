package plan

import (
	"slices"

	"github.com/horde/horde/horde/internal/verify"
)

// TrueRho returns the slot of π/μ, or if μ is unknown, of whether the action was the target's.
func (p *Plan) TrueRho(w *Wiring) Slot {
	if p.policies.behaviorKnown() {
		return w.target.ratio
	}
	return w.target.bounded
}

// Verification describes a panel to its verifier.
func (p *Plan) Verification(l Layout, index int) verify.Config {
	c := verify.Config{Lanes: l.Lanes, Shared: true, Window: p.Spec.Verification.Window, Phase: index}
	first := &p.Wiring[l.GVFs[0]]
	for _, gvf := range l.GVFs {
		w := &p.Wiring[gvf]
		c.Shared = c.Shared && w.Gamma == first.Gamma && w.target == first.target
		switch {
		case w.target == p.policies.onPolicy:
		case w.target.matchOnly:
			c.Shared, c.Ratios = false, verify.Matches
		case p.policies.behaviorKnown():
			c.Ratios = verify.Importance
		default:
			c.Ratios = verify.Matches
		}
	}
	return c
}

// GVFsBySensor lists, for each sensor, the GVFs whose question reads it. One that reads several
// cannot tell which is at fault, so it is listed only for sensors that have no GVF to themselves.
func (p *Plan) GVFsBySensor() [][]int32 {
	reads := make([][]int, len(p.program.about))
	for _, run := range p.program.sensors {
		for i := range run.length {
			reads[run.slot+i] = []int{run.sensor + i}
		}
	}
	for _, f := range slices.Concat(p.program.direct, p.program.networked) {
		reads[f.slot] = f.value.Sensors()
		if f.until != nil {
			reads[f.slot] = slices.Concat(reads[f.slot], f.until.Sensors())
		}
	}
	own, shared := make([][]int32, len(p.Spec.Sensors)), make([][]int32, len(p.Spec.Sensors))
	var sensors []int
	for gvf, w := range p.Wiring {
		sensors = append(append(sensors[:0], reads[w.Cumulant]...), reads[w.Gamma]...)
		for _, weight := range w.target.weights {
			sensors = append(sensors, weight.Sensors()...)
		}
		slices.Sort(sensors)
		sensors = slices.Compact(sensors)
		lists := own
		if len(sensors) > 1 {
			lists = shared
		}
		for _, s := range sensors {
			lists[s] = append(lists[s], int32(gvf))
		}
	}
	for s := range own {
		if len(own[s]) == 0 {
			own[s] = shared[s]
		}
	}
	return own
}
