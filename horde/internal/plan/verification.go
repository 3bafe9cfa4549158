package plan

import "github.com/horde/horde/horde/internal/verify"

// Verification describes a panel to its verifier.
func (p *Plan) Verification(l Layout, index int) verify.Config {
	c := verify.Config{Lanes: l.Lanes, Shared: true, Window: p.Spec.Verification.Window, Phase: index}
	first := &p.Wiring[l.GVFs[0]]
	for _, gvf := range l.GVFs {
		w := &p.Wiring[gvf]
		c.Shared = c.Shared && w.Gamma == first.Gamma && w.TrueRho == first.TrueRho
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
	own, shared := make([][]int32, len(p.Spec.Sensors)), make([][]int32, len(p.Spec.Sensors))
	for gvf := range p.Wiring {
		sensors := p.Sensors(gvf)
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
