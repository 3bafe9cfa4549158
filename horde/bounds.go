package horde

import (
	"math"
	"slices"

	"github.com/horde/horde/horde/internal/kernel"
	"github.com/horde/horde/horde/internal/plan"
)

// bounds keeps a panel's predictions within what a return can be.
//
// A return is a weighted mean of c/(1-γ) over its steps, so it lies between the extremes of that
// ratio. They start from the sensor's range, or from zero, and widen with what is seen. A side on
// which the ratio has had one value, as for a flag or a chance, is closed. Once a second value passes
// the first, the cumulant is taken to have no limit there, so that a trend can be extrapolated.
type bounds struct {
	least, most []float32
	firm        []float32 // 1 where the cumulant has a range, which a reading may widen but not open
	exempt      []float32 // 1 where a textbook algorithm was asked for
}

// newBounds returns nil for a panel in which every GVF is exempt.
func (h *Horde) newBounds(l plan.Layout) *bounds {
	exempt := func(gvf int32) bool {
		algorithm := h.plan.GVFs[gvf].Learning.Algorithm
		return algorithm != Auto && algorithm != GreedyGQ || h.plan.IsDiscovered(int(gvf))
	}
	if !slices.ContainsFunc(l.GVFs, func(gvf int32) bool { return !exempt(gvf) }) {
		return nil
	}
	vector := func() []float32 { return h.arena.Vector(l.Lanes) }
	b := &bounds{least: vector(), most: vector(), firm: vector(), exempt: vector()}
	for lane, gvf := range l.GVFs {
		w := &h.plan.Wiring[gvf]
		cumulant, gamma := h.plan.Info(w.Cumulant), h.plan.Info(w.Gamma)
		b.exempt[lane] = kernel.If(exempt(gvf), 1, 0)
		b.firm[lane] = kernel.If(cumulant.Least < cumulant.Most || len(cumulant.Reads) > 0, 1, 0)
		if gamma.Constant && gamma.Value < 1 {
			b.least[lane], b.most[lane] = cumulant.Least/(1-gamma.Value), cumulant.Most/(1-gamma.Value)
		} else {
			b.least[lane], b.most[lane] = min(cumulant.Least, 0), max(cumulant.Most, 0)
		}
		b.least[lane], b.most[lane] = max(b.least[lane], -math.MaxFloat32), min(b.most[lane], math.MaxFloat32)
	}
	return b
}
