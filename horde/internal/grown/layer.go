package grown

import (
	"github.com/horde/horde/horde/internal/kernel"
	"github.com/horde/horde/horde/internal/learner"
	"github.com/horde/horde/horde/internal/plan"
	"github.com/horde/horde/horde/internal/stack"
)

const (
	fitPeriod = 16 // steps between fits of the weights

	// The weights look back over about an eighth of the run, as each model is better than the last,
	// but over up to doubtHorizons where the returns are noisy, and no more than so many frames and horizons.
	forgetting, doubtHorizons    = 0.88, 50
	windowFrames, windowHorizons = 100_000, 5000

	// A weight is pulled to its prior as hard as by priorSamples independent returns, and by noiseSamples more
	// for each time that the returns' noise exceeds its term. So a term that explains little must prove itself.
	priorSamples, noiseSamples = 0.5, 10
	youngHorizons              = 14 // in fewer, a wandering signal seems to revert to its mean, so the pull is much harder
	leastWeight, mostWeight    = -1, 2

	// Every prior is zero but the direct estimate's in a GVF that ends on an event. For a chance that one grows over
	// the first horizons, as the learner may have been at work for long before there was any experience.
	eventPrior, provingHorizons = 0.9, 100

	bootstrap     = 0.3  // how much of its last correction an open return is taken to bear out
	mostExcess    = 1.25 // of the learner's duration over the direct one
	shortDuration = 10   // steps; errors in anything shorter count alike
)

// A Layer adds a model's estimates to the predictions of one panel.
type Layer struct {
	panel  int
	lanes  int
	stack  *stack.Stack
	priors [estimates]stack.Prior

	stretch  []float32
	duration []float32 // a short one, in a lane that measures a duration; otherwise 0
	uses     []float32 // 1 in a lane that uses grown features

	number                 uint64    // of the last frame that was learned from
	prediction, correction []float32 // for that frame
	open                   []float32 // returns, by their discounts
	starts, length         []float32 // fading sums over the frames of 1, of open
	noise                  []float32 // and of the squared TD error

	frame frame
}

// A frame is what Predict leaves for Learn.
type frame struct {
	terms, weighted        [estimates][]float32
	correction, prediction []float32
	weight                 []float32
	earned, carry          []float32
}

// NewLayer returns a panel's layer, whose weights are zero. vector must return zeros.
func NewLayer(p *plan.Plan, panel int, arena *kernel.Arena, vector func() []float32) *Layer {
	layout := p.Layouts[panel]
	l := &Layer{
		panel: panel, lanes: layout.Lanes, stack: stack.New(estimates, vector),
		noise: vector(), prediction: vector(), correction: vector(), open: vector(), starts: vector(), length: vector(),
	}
	constant := func(of func(gvf int32) float32) []float32 {
		values := byLane(layout.GVFs, of)
		kernel.Fill(values[len(layout.GVFs):], values[0]) // so that a uniform one can be shared
		return arena.Constant(values)
	}
	l.stretch = constant(func(gvf int32) float32 { return stretch(p, gvf) })
	l.uses = constant(func(gvf int32) float32 { return kernel.If(p.Grows(int(gvf)), 1, 0) })
	l.duration = constant(func(gvf int32) float32 { return shortDuration * tick(p, gvf) })
	least, most := constant(func(int32) float32 { return leastWeight }), constant(func(int32) float32 { return mostWeight })
	zeros := constant(func(int32) float32 { return 0 })
	for k := range l.priors {
		l.priors[k] = stack.Prior{Weight: zeros, Least: least, Most: most}
	}
	l.priors[byDirect].Weight = make([]float32, l.lanes)
	return l
}

func byLane(gvfs []int32, of func(gvf int32) float32) []float32 {
	vector := make([]float32, kernel.Pad(len(gvfs)))
	for lane, gvf := range gvfs {
		vector[lane] = of(gvf)
	}
	return vector
}

func stretch(p *plan.Plan, gvf int32) float32 { return p.Stretch(&p.Wiring[gvf]) }
func tick(p *plan.Plan, gvf int32) float32    { return p.Tick(&p.Wiring[gvf]) }

// State returns the vectors that outlast a restart.
func (l *Layer) State() [][]float32 {
	return append(l.stack.State(), l.correction, l.starts, l.length, l.noise)
}

// Predict returns the learner's predictions as the model corrects them. They last until the scratch is reset.
func (l *Layer) Predict(features *Features, step *learner.Step, learned []float32, scratch *kernel.Scratch) []float32 {
	f, n := &l.frame, l.lanes
	for k := range f.terms {
		f.terms[k], f.weighted[k] = scratch.Vector(n), scratch.Vector(n)
	}
	f.weight, f.correction, f.prediction = scratch.Vector(n), scratch.Vector(n), scratch.Vector(n)
	features.estimate(l.panel, f.terms[:])
	base := scratch.Vector(n)
	temper(n, l, base, learned, f.terms[byDirect])
	for _, term := range f.terms {
		differ(n, term, l, step, base)
	}
	combine(n, l, f, base)
	return f.prediction
}

// Learn learns from the step into the frame.
func (l *Layer) Learn(step *learner.Step, scratch *kernel.Scratch) {
	f, n := &l.frame, l.lanes
	f.earned, f.carry = scratch.Vector(n), scratch.Vector(n)
	earn(n, l, f, step, kernel.If(step.Number == l.number+1, 1, 0))
	l.number = step.Number
	l.stack.Observe(f.terms[:], f.weighted[:], f.earned, f.carry)
	if (step.Number+uint64(l.panel))%fitPeriod != 0 {
		return
	}
	keep, coming := scratch.Vector(n), scratch.Vector(n)
	for k := range l.priors {
		l.priors[k].Pull = scratch.Vector(n)
	}
	age(n, l, keep, coming, l.priors[:], l.stack.Products)
	l.stack.Forget(keep)
	l.stack.Solve(l.stack.Targets(coming, scratch), l.priors[:], scratch)
}
