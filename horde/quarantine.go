package horde

import (
	"fmt"
	"math"

	"github.com/horde/horde/horde/internal/plan"
)

// A Quarantine records that a GVF went wrong. From then on its prediction is NaN and it is not saved,
// so it starts afresh in the next horde.
type Quarantine struct {
	GVF   int
	Step  uint64
	Cause string
}

// Quarantined lists the quarantined GVFs in the order that they failed. The list only grows.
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
	if nans > len(h.quarantined) {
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
	h.quarantined = append(h.quarantined, Quarantine{gvf, h.steps, cause})
}

func (h *Horde) diagnose(gvf int) string {
	if p, lane := h.place(gvf); p.limit[lane] == diverged {
		return "it diverged; lower alpha, or leave algorithm and alpha at their defaults"
	}
	cause := "it is not a number: its cumulant, gamma or policy was NaN or infinite, as after a division by zero"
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
