package horde

import "math"

// What it takes to be trained, for a GVF with a constant γ. Any other takes FewestEvents endings.
const fewestHorizons, fewestSteps = 10, 100

// trainingArray holds an answer's progress, where 1 is trained.
const trainingArray = "training"

// training follows how much each GVF has had to learn from.
type training struct {
	frames   float64   // that were not rests
	restored []float32 // by GVF: its progress, less what it would be had it been here from the first step
}

// Trained reports whether a GVF has had enough to learn from for anything to be done on its word: ten endings
// if it ends on an event, and otherwise ten horizons and a hundred steps. It does not say that the answer is good.
func (h *Horde) Trained(gvf int) bool { return h.progress(gvf) >= 1 }

func (h *Horde) progress(gvf int) float32 {
	w := &h.plan.Wiring[gvf]
	progress := h.signals.Endings[w.Gamma] / FewestEvents
	if stretch := h.plan.Stretch(w); stretch > 0 {
		progress = float32(h.training.frames / max(fewestHorizons*float64(stretch), fewestSteps))
	}
	return progress + h.training.restored[gvf]
}

// restoreTraining takes an answer that has no record of its progress for trained.
func (h *Horde) restoreTraining(gvf int, answer *Answer) {
	saved := float32(math.Inf(1))
	if array := find(answer.Arrays, trainingArray); array != nil && len(array.Values) == 1 {
		saved = array.Values[0]
	}
	h.training.restored[gvf] += min(saved, 2) - h.progress(gvf)
}
