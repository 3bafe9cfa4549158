package plan

import "github.com/horde/horde/horde/internal/kernel"

// A Selection gives each lane of a panel its signal.
type Selection struct {
	first Slot
	step  Slot   // 0 if all lanes have the first slot, 1 if they have consecutive ones
	slots []Slot // otherwise
}

// Selections holds a panel's selection of each signal.
type Selections struct{ Cumulant, Gamma, Rho, TrueRho Selection }

// Select returns the selections of GVFs that sit side by side.
func (p *Plan) Select(gvfs []int32) Selections {
	of := func(slot func(w *Wiring) Slot) Selection {
		slots := make([]Slot, len(gvfs))
		for lane, gvf := range gvfs {
			slots[lane] = slot(&p.Wiring[gvf])
		}
		return newSelection(slots)
	}
	return Selections{
		Cumulant: of(func(w *Wiring) Slot { return w.Cumulant }),
		Gamma:    of(func(w *Wiring) Slot { return w.Gamma }),
		Rho:      of(func(w *Wiring) Slot { return w.Rho }),
		TrueRho:  of(func(w *Wiring) Slot { return w.TrueRho }),
	}
}

func newSelection(slots []Slot) Selection {
	for step := range Slot(2) {
		even := true
		for i, at := range slots {
			even = even && at == slots[0]+step*Slot(i)
		}
		if even {
			return Selection{first: slots[0], step: step}
		}
	}
	return Selection{slots: slots}
}

// Vector returns each lane's value, which lasts until the values change or the scratch is reset.
func (s *Selection) Vector(values []float32, lanes int, scratch *kernel.Scratch) []float32 {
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
