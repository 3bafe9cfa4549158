package horde

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/horde/horde/horde/internal/kernel"
)

// ErrFeaturesChanged refuses weights that were learned on other features.
var ErrFeaturesChanged = errors.New("the features have changed")

// Restored counts what Restore did.
type Restored struct {
	Kept   int // GVFs that got an answer
	New    int // GVFs that got none
	Unused int // answers to questions that no GVF asks
}

// Restore gives the horde the memory's experience, and each GVF the answer to its question, if there is one.
// Call it before the first Step. A GVF that gets none is trained by [Horde.Relearn], also after ErrFeaturesChanged.
//
// An answer is of no use if the period has changed, or the way that one of its sensors is read.
// Among answers with one key, a GVF takes the first that was learned as it learns, or else the first.
// Of another algorithm's answer it takes the arrays that it has too, and so at least the weights.
func (h *Horde) Restore(m *Memory, answers iter.Seq[*Answer]) (Restored, error) {
	if err := h.Recall(m.pastFrames); err != nil {
		return Restored{}, err
	}
	if m.Features != h.plan.Fingerprint {
		return Restored{}, ErrFeaturesChanged
	}
	if scaling := find(m.Shared, scalingArray); scaling != nil {
		if err := h.encoder.UnmarshalBinary(scaling.Bytes); err != nil {
			return Restored{}, fmt.Errorf("feature scaling: %w", err)
		}
	}
	if pool := find(m.Shared, poolArray); pool != nil && h.discovery != nil {
		if err := h.restoreDiscovery(pool.Bytes); err != nil {
			return Restored{}, err
		}
	}
	if err := h.restoreWarnings(m); err != nil {
		return Restored{}, err
	}
	h.steps = m.Steps
	askers := make(map[[16]byte][]int32, len(h.lanes))
	for gvf, key := range h.plan.Keys() {
		askers[key] = append(askers[key], int32(gvf))
	}

	const related, same = 1, 2
	meanings := h.plan.Meanings()
	h.relearning.answered = make([]bool, len(h.lanes))
	fits := make([]uint8, len(h.lanes))
	restored := Restored{New: len(h.lanes)}
	var buffer [3]float32
	var pending weightBuffer
	defer pending.write()
	for answer := range answers {
		if len(askers[answer.Key]) == 0 {
			restored.Unused++
		}
		for _, gvf := range askers[answer.Key] {
			w, fit := &h.plan.Wiring[gvf], uint8(related)
			if learning := find(answer.Arrays, learningArray); learning != nil &&
				find(answer.Arrays, w.Kind.Name) != nil && slices.Equal(learning.Values, learningOf(w, buffer[:]).Values) {
				fit = same
			}
			if saved, meaning := find(answer.Arrays, meaningArray), meanings(int(gvf)); saved != nil && !bytes.Equal(saved.Bytes, meaning[:]) {
				continue
			}
			if fit <= fits[gvf] || h.discovery.outdated(answer, int(gvf)) {
				continue
			}
			if err := h.restore(int(gvf), answer, &pending); err != nil {
				return restored, fmt.Errorf("answer %q: %w", answer.Name, err)
			}
			if fits[gvf] == 0 {
				restored.Kept, restored.New = restored.Kept+1, restored.New-1
			}
			fits[gvf], h.relearning.answered[gvf] = fit, true
		}
	}
	return restored, nil
}

func (h *Horde) restore(gvf int, answer *Answer, pending *weightBuffer) error {
	p, lane := h.place(gvf)
	pending.add(p, lane, h.plan.Size.Features)
	for head, name := range p.kind.Heads {
		switch weights := find(answer.Arrays, name); {
		case weights == nil && head > 0:
			clear(pending.last(head))
		case weights == nil || len(weights.Values) != h.plan.Size.Features:
			return fmt.Errorf("it lacks %d %s", h.plan.Size.Features, name)
		default:
			copy(pending.last(head), h.discovery.current(answer, weights.Values))
		}
	}
	h.restoreTraining(gvf, answer)
	p.limit[lane] = math.MaxFloat32 // for weights that come with no record of their cumulant's size
	for _, group := range p.state {
		saved := find(answer.Arrays, group.name)
		if saved == nil {
			continue
		}
		if len(saved.Values) != len(group.vectors) {
			return fmt.Errorf("%s has %d values, not %d", group.name, len(saved.Values), len(group.vectors))
		}
		for i, vector := range group.vectors {
			vector[lane] = saved.Values[i]
		}
	}
	// Answers reads the weights after the limit, and a larger cumulant may have come in between.
	for head := range p.kind.Heads {
		weights := pending.last(head)
		if largest := kernel.Largest(weights); largest*float32(h.plan.Size.Active) > p.limit[lane] {
			p.limit[lane] = min(largest*float32(h.plan.Size.Active)*divergenceFactor, math.MaxFloat32)
		}
	}
	return nil
}

func find(arrays []Array, name string) *Array {
	if i := slices.IndexFunc(arrays, func(a Array) bool { return a.Name == name }); i >= 0 {
		return &arrays[i]
	}
	return nil
}
