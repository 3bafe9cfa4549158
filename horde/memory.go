package horde

import (
	"iter"
	"math"
	"slices"

	"github.com/horde/horde/horde/internal/kernel"
	"github.com/horde/horde/horde/internal/plan"
)

// A Memory is what a horde has learned.
type Memory struct {
	Steps        uint64
	Features     string // their fingerprint
	FeatureCount int
	Shared       []Array // what belongs to no one GVF, such as the scaling of features

	plan      *plan.Plan
	discovery *discovery
	gvfs      []GVF
	panels    []*panel
	state     []float32 // the panels' vectors, end to end
	progress  []float32 // of each GVF's training

	pastFrames *PastFrames
	reliance   func() [][]Reliance

	serials []uint32 // of the discovered questions when it was made
}

// An Answer is what one GVF has learned.
type Answer struct {
	Key  [16]byte // identifies its question, whatever its name and position, and the form of its weights
	Name string

	// Arrays starts with "weights", which has a value for each feature. The rest depend on the algorithm.
	Arrays []Array
}

// An Array is a named part of a Memory or Answer. It has Values or Bytes.
type Array struct {
	Name   string
	Values []float32
	Bytes  []byte
}

// Names of arrays.
const (
	scalingArray  = "scaling"
	learningArray = "learning" // the step size and λ, which tell apart GVFs that ask the same
	limitArray    = "limit"
	boundsArray   = "bounds"
	evidenceArray = "evidence"
	grownArray    = "grown"   // the weights of the grown features' estimates
	meaningArray  = "meaning" // a digest of the period and of how the sensors are read
	relianceArray = "relies_on"
)

// A laneState is a named group of a panel's vectors that outlasts a restart.
type laneState struct {
	name    string
	vectors [][]float32
}

// listState lists what is saved of a panel beside its weights, starting with the limit.
func (p *panel) listState() []laneState {
	state := []laneState{{limitArray, [][]float32{p.limit}}, {p.kind.Name, p.learner.State()}}
	if p.layer != nil {
		state = append(state, laneState{grownArray, p.layer.State()})
	}
	if p.bounds != nil {
		state = append(state, laneState{boundsArray, [][]float32{p.bounds.least, p.bounds.most}})
	}
	if p.verifier != nil {
		state = append(state, laneState{evidenceArray, p.verifier.State()})
	}
	return state
}

// Settle brings the weights up to the last step. Call it before the final Memory.
// If another step follows, it does so after a gap.
func (h *Horde) Settle() {
	if h.settled {
		return
	}
	// One more step that learns nothing takes in any update that waits for the next features.
	h.settled, h.unbroken, h.tick.Gap = true, false, true
	h.history.Advance(h.features.Index, h.features.Value)
	h.signals.ZeroRatios()
	if h.discovery != nil {
		h.readDiscoveredSignals()
	}
	w := h.workers.workspace
	for _, p := range h.panels {
		w.Reset()
		p.step.Gap = true
		p.readSignals(w)
		p.learner.Predict(&p.step, w)
		p.learner.Learn(&p.step, w)
		p.learner.Table().Flush(w)
	}
}

// Memory returns what the horde has learned. It copies no weights: [Memory.Answers] reads them later.
func (h *Horde) Memory() *Memory {
	m := &Memory{Steps: h.steps, Features: h.plan.Fingerprint, FeatureCount: h.plan.Size.Features, plan: h.plan, discovery: h.discovery, gvfs: h.gvfs, panels: h.panels}
	m.pastFrames, m.reliance = h.pastFrames(), h.past.reliance
	scaling, _ := h.encoder.MarshalBinary() // it cannot fail
	m.Shared = []Array{{Name: scalingArray, Bytes: scaling}}
	if h.discovery != nil {
		h.saveDiscovery(m)
	}
	h.saveWarnings(m)
	var vectors [][]float32
	for _, p := range h.panels {
		for _, group := range p.state {
			vectors = append(vectors, group.vectors...)
		}
	}
	m.state, m.progress = slices.Concat(vectors...), make([]float32, len(h.lanes))
	for gvf := range m.progress {
		m.progress[gvf] = h.progress(gvf)
	}
	return m
}

// Answers yields an answer for each GVF that is not quarantined, and reuses it for the next.
//
// It may run on another goroutine while the horde steps, or after it is closed. Each weight
// is then at most 64 steps older than the moment that it is read.
func (m *Memory) Answers() iter.Seq[*Answer] {
	return func(yield func(*Answer) bool) {
		keys, state, meanings := m.plan.Keys(), m.state, m.plan.Meanings()
		reliance := m.reliance()
		var buffer weightBuffer
		var answer Answer
		var serials []byte
		var meaning [24]byte
		var scratch kernel.Scratch
		for _, p := range m.panels {
			groups, vectors := p.state, 0
			for lane, gvf := range p.GVFs {
				if lane%kernel.Lanes == 0 {
					buffer.read(p, lane, m.FeatureCount)
				}
				answer.Key, answer.Name, answer.Arrays = keys[gvf], m.gvfs[gvf].Name, answer.Arrays[:0]
				sound := state[lane] >= 0
				for head, name := range p.kind.Heads {
					weights := buffer.weights[head][lane%kernel.Lanes]
					answer.Arrays, sound = append(answer.Arrays, Array{Name: name, Values: weights}), sound && finite(weights)
				}
				scratch.Reset()
				answer.Arrays = append(answer.Arrays, learningOf(&m.plan.Wiring[gvf], scratch.Vector(kernel.Lanes)))
				vectors = 0
				for _, group := range groups {
					values := scratch.Vector(kernel.Pad(len(group.vectors)))[:0]
					for range group.vectors {
						values, vectors = append(values, state[vectors*p.Lanes+lane]), vectors+1
					}
					answer.Arrays = append(answer.Arrays, Array{Name: group.name, Values: values})
				}
				meaning = meanings(int(gvf))
				answer.Arrays = append(answer.Arrays, Array{Name: meaningArray, Bytes: meaning[:]}, Array{Name: trainingArray, Values: m.progress[gvf : gvf+1]})
				if reliance != nil && len(reliance[gvf]) > 0 {
					answer.Arrays = append(answer.Arrays, saveReliance(reliance[gvf]))
				}
				if m.serials != nil {
					serials = m.stamp(&answer, serials[:0])
				}
				if sound && !yield(&answer) {
					return
				}
			}
			state = state[vectors*p.Lanes:]
		}
	}
}

func learningOf(w *plan.Wiring, buffer []float32) Array {
	return Array{Name: learningArray, Values: append(buffer[:0], w.Alpha, w.AlphaH, w.Lambda)}
}

func finite(values []float32) bool {
	for _, value := range values {
		if !(kernel.Abs(value) <= math.MaxFloat32) {
			return false
		}
	}
	return true
}

// Keys returns the key of every GVF, quarantined ones too.
func (m *Memory) Keys() [][16]byte { return m.plan.Keys() }
