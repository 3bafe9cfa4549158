package horde

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/horde/horde/horde/internal/warning"
)

func (h *Horde) startWarnings() {
	for _, w := range h.plan.Warnings {
		h.warnings = append(h.warnings, warning.New(w.Config))
	}
	h.inputs.Warnings = make([]float32, len(h.warnings))
}

// warn runs after each step. A prediction is made before its frame is learned from, so it is fair evidence.
func (h *Horde) warn() {
	for i, w := range h.warnings {
		planned := &h.plan.Warnings[i]
		of := planned.Of.Eval(&h.inputs)
		in := warning.Input{
			Score: float64(h.inputs.Predictions[planned.GVF]), Holds: of != 0 && !math.IsNaN(of),
			Gap: h.tick.Gap || math.IsNaN(of), Still: h.Still(), Intervened: h.tick.Intervened, Readings: h.inputs.Readings,
		}
		h.inputs.Warnings[i] = 0
		if w.Step(in) {
			h.inputs.Warnings[i] = 1
		}
	}
}

// Warnings returns 1 for each of Spec.Warnings that is on at the last frame, and 0 for the rest. One that is
// learning, or whose GVF is quarantined, is off. The next Step overwrites the slice, and the caller must not.
func (h *Horde) Warnings() []float32 { return h.inputs.Warnings }

// warningsArray is in Memory.Shared.
const warningsArray = "warnings"

type savedWarning struct {
	Key string `json:"key"`
	warning.State
}

func (h *Horde) saveWarnings(m *Memory) {
	if len(h.warnings) == 0 {
		return
	}
	var saved []savedWarning
	for i, key := range h.plan.WarningKeys() {
		saved = append(saved, savedWarning{key, h.warnings[i].State()})
	}
	text, _ := json.Marshal(saved) // its numbers are finite
	m.Shared = append(m.Shared, Array{Name: warningsArray, Bytes: text})
}

// restoreWarnings gives each warning the evidence of one with its key, and if there are several, its catch.
func (h *Horde) restoreWarnings(m *Memory) error {
	array := find(m.Shared, warningsArray)
	if array == nil || len(h.warnings) == 0 {
		return nil
	}
	var saved []savedWarning
	if err := json.Unmarshal(array.Bytes, &saved); err != nil {
		return fmt.Errorf("warnings: %w", err)
	}
	for i, key := range h.plan.WarningKeys() {
		related := slices.DeleteFunc(slices.Clone(saved), func(s savedWarning) bool { return s.Key != key })
		if len(related) == 0 {
			continue
		}
		same := slices.IndexFunc(related, func(s savedWarning) bool { return s.Catch == h.plan.Warnings[i].Catch })
		if err := h.warnings[i].Restore(related[max(same, 0)].State); err != nil {
			return fmt.Errorf("warning %q: %w", h.plan.Spec.Warnings[i].Name, err)
		}
	}
	return nil
}
