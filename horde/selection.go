package horde

import (
	"github.com/horde/horde/horde/internal/kernel"
	"github.com/horde/horde/horde/internal/plan"
)

// A selection gives each lane of a panel its signal.
type selection struct {
	first plan.Slot
	step  plan.Slot   // 0 if all lanes have the first slot, 1 if they have consecutive ones
	slots []plan.Slot // otherwise
}

func newSelection(slots []plan.Slot) selection {
	for step := range plan.Slot(2) {
		even := true
		for i, at := range slots {
			even = even && at == slots[0]+step*plan.Slot(i)
		}
		if even {
			return selection{first: slots[0], step: step}
		}
	}
	return selection{slots: slots}
}

func (s *selection) vector(values []float32, lanes int, scratch *kernel.Scratch) []float32 {
	switch {
	case s.slots != nil:
		vector := scratch.Vector(lanes)
		clear(vector[lanes-kernel.Lanes:])
		for i, at := range s.slots {
			vector[i] = values[at]
		}
		return vector
	case s.step == 0:
		return scratch.Filled(lanes, values[s.first])
	default:
		return values[s.first:][:lanes]
	}
}
