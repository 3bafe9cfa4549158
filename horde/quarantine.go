package horde

import (
	"fmt"
	"math"
	"slices"

	"github.com/horde/horde/horde/internal/plan"
)

// A Quarantine records that a GVF went wrong. Until it has been trained again from experience, its
// prediction is NaN and it is not saved.
type Quarantine struct {
	GVF   int
	Step  uint64
	Cause string

	Released uint64 // the step on which it had been trained again; zero until then
}

// Quarantined lists the quarantines in the order that they began. The list only grows.
func (h *Horde) Quarantined() []Quarantine { return h.quarantined }

// No return can exceed the largest cumulant times the horizon. A prediction this many times beyond
// that has diverged, long before it overflows.
const divergenceFactor = 100

// horizon returns a bound on the sum of a GVF's discounts, or a generous guess where γ varies or is 1.
func horizon(gamma plan.SlotInfo) float32 {
	const guess = 1e6
	if gamma.Constant && gamma.Value < 1 {
		return 1 / (1 - gamma.Value)
	}
	return guess
}

// collect puts the panels' predictions in the order of the GVFs, and quarantines those newly withheld.
func (h *Horde) collect() {
	published, predictions, nans := h.published, h.inputs.Predictions[:len(h.lanes)], 0
	for gvf, lane := range h.lanes {
		prediction := published[lane]
		if predictions[gvf] = prediction; prediction != prediction { // NaN, without a conversion
			nans++
		}
	}
	if nans > h.withheld {
		h.quarantineWithheld()
	}
}

func (h *Horde) quarantineWithheld() {
	if h.isQuarantined == nil {
		h.isQuarantined, h.readers = make([]bool, len(h.lanes)), map[int][]int{}
		for reader := range h.lanes {
			for _, reads := range h.plan.Reads(reader) {
				for _, gvf := range reads {
					h.readers[gvf] = append(h.readers[gvf], reader)
				}
			}
		}
	}
	done := len(h.quarantined)
	for gvf, prediction := range h.inputs.Predictions {
		if math.IsNaN(float64(prediction)) && !h.isQuarantined[gvf] {
			h.quarantine(gvf, h.diagnose(gvf))
		}
	}
	for ; done < len(h.quarantined); done++ {
		source := h.quarantined[done].GVF
		for _, reader := range h.readers[source] {
			if !h.isQuarantined[reader] {
				h.quarantine(reader, fmt.Sprintf("it reads %q, which is quarantined", h.gvfs[source].Name))
			}
		}
	}
}

func (h *Horde) quarantine(gvf int, cause string) {
	p, lane := h.place(gvf)
	p.limit[lane], h.inputs.Predictions[gvf], h.isQuarantined[gvf] = notANumber, withheld, true
	h.quarantined = append(h.quarantined, Quarantine{GVF: gvf, Step: h.steps, Cause: cause})
	h.withheld++
}

func (h *Horde) withheldGVFs() (gvfs []int) {
	for gvf, quarantined := range h.isQuarantined {
		if quarantined {
			gvfs = append(gvfs, gvf)
		}
	}
	return gvfs
}

// release ends a GVF's quarantine, if it is in one, and leaves it with nothing learned.
func (h *Horde) release(gvf int) {
	if h.withheld == 0 || !h.isQuarantined[gvf] {
		return
	}
	p, lane := h.place(gvf)
	p.clear(lane, h.workers.workspace)
	h.isQuarantined[gvf], h.withheld = false, h.withheld-1
	h.quarantined = slices.Clone(h.quarantined) // the old list may be in a reader's hands
	h.quarantined[slices.IndexFunc(h.quarantined, func(q Quarantine) bool { return q.GVF == gvf && q.Released == 0 })].Released = h.steps
}

const divergence = "it diverged; lower alpha, or leave algorithm and alpha at their defaults"

func (h *Horde) withholdsDiverged() bool {
	return slices.ContainsFunc(h.quarantined, func(q Quarantine) bool { return q.Released == 0 && q.Cause == divergence })
}

func (h *Horde) diagnose(gvf int) string {
	if p, lane := h.place(gvf); p.limit[lane] == diverged {
		return divergence
	}
	cause := "it is not a number: its return overflowed"
	if h.plan.MayNeedBehavior(gvf) {
		cause += ", or its policy left the action to chance, which needs behavior.policy or behavior.probability"
	}
	return cause
}

// The limits of quarantined lanes.
const (
	diverged   = -2
	notANumber = -1
)
