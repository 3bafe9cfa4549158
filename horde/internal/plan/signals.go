package plan

import (
	"math"

	"github.com/horde/horde/horde/internal/kernel"
	"github.com/horde/horde/horde/signal"
)

// Signals evaluates a plan's cumulants, continuations and importance ratios over one stream of frames.
// Each belongs to one goroutine, and shares nothing that it writes with any other.
//
// For each frame call ReadFrame, ReadPredictions if the plan is networked, and Choose. None allocates.
// The first frame must be a gap. The slots of discovered GVFs are left to the caller.
type Signals struct {
	// Values holds the step into the last frame, by Slot. It is padded, so that a panel's spare
	// lanes may run past the last slot.
	Values []float32

	// Endings counts, by Slot, the times that a continuation that varies has fallen.
	Endings []float32

	program    *program
	policies   *policies
	intervened bool
	undefined  []bool // by slot; its value is then the last that it had

	// The chances of each action, for the step out of the last frame.
	behavior []float64
	targets  [][]float64
}

// NewSignals returns an evaluator that has seen no frame.
func (p *Plan) NewSignals() *Signals {
	s := &Signals{Values: make([]float32, len(p.program.about)+kernel.Lanes), program: p.program, policies: p.policies}
	s.undefined, s.Endings = make([]bool, len(p.program.about)), make([]float32, len(p.program.about))
	for at := range p.program.about {
		s.Values[at] = p.program.about[at].Value
	}
	if p.policies.behavior != nil {
		s.behavior = p.policies.behavior.newChances()
	}
	for _, t := range p.policies.targets {
		s.targets = append(s.targets, t.newChances())
	}
	return s
}

func (p *policy) newChances() []float64 {
	if p.constant {
		return p.chances // never written, so it can be shared
	}
	return make([]float64, len(p.weights))
}

// ReadFrame sets the importance ratios, and the cumulants and continuations that read no prediction.
// A behaviour probability that reads predictions must be given those of the frame before.
func (s *Signals) ReadFrame(in *signal.Inputs, gap bool) {
	for _, run := range s.program.sensors {
		values := s.Values[run.slot:][:run.length]
		for i, reading := range in.Readings[run.sensor:][:run.length] {
			values[i] = float32(reading)
		}
	}
	s.evaluate(s.program.direct, in)
	s.intervened = in.Intervened
	if gap {
		s.ZeroRatios()
	} else {
		s.readAction(in)
		s.closeGates()
	}
}

// ReadPredictions sets the cumulants and continuations that read this frame's predictions.
func (s *Signals) ReadPredictions(in *signal.Inputs) {
	s.evaluate(s.program.networked, in)
	s.closeGates()
}

// Choose sets the policies' chances for the step out of a frame, whose predictions they may read.
func (s *Signals) Choose(in *signal.Inputs) {
	behavior := s.policies.behavior
	if behavior != nil && !behavior.constant {
		behavior.choose(in, s.behavior)
	}
	for i, t := range s.policies.targets {
		if !t.constant {
			t.choose(in, s.targets[i])
		}
	}
}

// ZeroRatios makes the present step a gap, from which nothing is learned.
func (s *Signals) ZeroRatios() {
	s.Values[s.policies.onPolicy.ratio] = 0
	for _, t := range s.policies.targets {
		s.Values[t.ratio], s.Values[t.bounded] = 0, 0
	}
	s.closeGates()
}

func (s *Signals) closeGates() {
	for _, g := range s.program.gates {
		s.Values[g.slot] = kernel.If(s.undefined[g.cumulant] || s.undefined[g.gamma] || g.unaided && s.intervened, 0, s.Values[g.rho])
	}
}

func (s *Signals) evaluate(formulas []formula, in *signal.Inputs) {
	for i := range formulas {
		at, value := formulas[i].slot, formulas[i].evaluate(in)
		s.undefined[at] = value-value != 0
		if s.undefined[at] {
			continue
		}
		if formulas[i].continuation && (value < s.Values[at] || formulas[i].oneStep) {
			s.Endings[at]++
		}
		s.Values[at] = value
	}
}

// readAction sets the ratios of the step into a frame.
func (s *Signals) readAction(in *signal.Inputs) {
	p, values := s.policies, s.Values
	values[p.onPolicy.ratio] = 1
	if len(p.targets) == 0 {
		return
	}
	behavior := math.NaN()
	switch {
	case in.Action < 0:
	case p.behavior != nil:
		behavior = s.behavior[in.Action]
	case p.probability != nil:
		behavior = p.probability.Eval(in)
	}
	// An action that should have been impossible, such as a reflex's, says nothing about any target.
	usable := in.Action >= 0 && (!p.behaviorKnown() || behavior > 0 && behavior <= 1)
	for i, t := range p.targets {
		var ratio, bounded float32
		chances := s.targets[i]
		if usable && chances[in.Action] > 0 { // not where a weight is undefined
			ratio = float32(chances[in.Action] / behavior)
			bounded = ratio
			if chances[in.Action] == 1 {
				bounded = 1
			}
		}
		values[t.ratio], values[t.bounded] = ratio, bounded
	}
}
