// Package auto is the default learner for on-policy questions. It has three parts, each of which judges the one before.
//
//   - The heads are two linear TD(λ) learners on the features, with one Dutch trace (van Seijen and Sutton, 2014).
//     The slow one learns the return less its mean. The fast one learns what the rest of the blend misses.
//   - The blend is stacked regression (package stack) on the heads and on the cumulant's moving averages.
//   - The mix is an exponentially weighted average (Cesa-Bianchi and Lugosi, 2006) of the blend and of three
//     guesses that need less evidence: that the cumulant holds, the mean return, and the slow head alone.
//
// Everything is kept relative to holding, so a large offset costs no precision. Package grown improves on the result.
package auto

import (
	"slices"

	"github.com/horde/horde/horde/internal/journal"
	"github.com/horde/horde/horde/internal/kernel"
	"github.com/horde/horde/horde/internal/learner"
	"github.com/horde/horde/horde/internal/stack"
)

//go:generate go run ../vectorize

// Kind is the algorithm.
var Kind = &learner.Kind{
	Name: "auto", Heads: []string{"weights", "fast"}, Vectors: 20 + stack.Vectors(terms) + 4*guesses,
	Alpha: 0.5, Lambda: 0.9, New: newLearner,
}

const (
	terms = 6 // in the blend

	fitPeriod = 8 // steps between fits of the blend
)

// A blender learns one panel. In its comments c is the cumulant and h the horizon, as Predict saw them.
type blender struct {
	*learner.Config
	panel *journal.Panel

	visitRate float32 // how often an average feature is active

	// What is known of the cumulant and continuation.
	age      []float32    // in frames
	cumulant []float32    // c
	jump     []float32    // the largest change of c in one step, fading
	wildJump []float32    // how far c was followed in the last frame, if that left no mark
	returns  []float32    // how many are open, by their discounts
	counted  []float32    // the sum of that over all steps
	mean     []float32    // of the cumulant, less c
	ending   []float32    // the mean of 1-γ, which is 1/h
	stretch  []float32    // what c is multiplied by to hold: 1/(1-γ), but at most h
	averages [3][]float32 // of holding, quickest first, less its present value

	// The blend and its least squares problem, whose target is the return less holding.
	blend        *stack.Stack
	priors       [terms]stack.Prior
	slowRate     []float32 // the heads' step sizes, as shares of α
	fastRate     []float32
	expected     []float32 // the blend's last prediction of the target
	slow, fast   []float32 // the heads' predictions for the previous frame, after learning
	decay, trace []float32 // γλ and z·x there

	// The mix.
	records [guesses]record
	squares []float32          // the open returns' squared discounts, summed
	trust   [guesses][]float32 // each guess's share; holding has the rest

	resting bool
	level   []float32 // holding, smoothed while the robot rests

	frame frame
}

// The guesses that are mixed. Each is kept as the way to it from holding.
const (
	toHold = iota
	toMean
	toHead // the mean plus the slow head
	toBlend
	guesses
)

// A record is how a guess has fared against the returns that followed it.
type record struct {
	loss  []float32 // the sum of its squared errors, fading
	cross []float32 // the discounted sum of its errors so far on open returns
	last  []float32 // the guess for the previous frame
}

// A frame is what Predict leaves for Learn.
type frame struct {
	next, nextTrace []float32 // w·x' for both heads, and z·x'
	term            [terms][]float32
	reading         []float32 // the cumulant, of which c is a copy with glitches cut short
	hold            []float32 // the return if c and γ stay as they are
	shift           []float32 // the change in holding
	blend, rest     []float32 // the sum of the weighted terms, with and without the fast head
	guess           [guesses][]float32
	mix             []float32 // of the guesses
	prediction      []float32

	earned, carry []float32 // what the step adds to the open targets, and their discount
	squares       []float32 // of the discounts that the step comes under
}

func newLearner(c *learner.Config) learner.Learner {
	l := &blender{
		Config: c, panel: journal.NewPanel(c.History, c.Kind.Shape(c.Layout), c.Phase), blend: stack.New(terms, c.Vector),
		visitRate: float32(len(c.History.Active())) / float32(c.History.Features()),
	}
	before, after := l.saved()
	for _, vector := range slices.Concat(before, after, []*[]float32{&l.slow, &l.fast, &l.decay, &l.trace, &l.level, &l.wildJump}) {
		*vector = c.Vector()
	}
	return l
}

// saved lists the vectors that outlast a restart: those that a checkpoint has before the blend's, and those after.
func (l *blender) saved() (before, after []*[]float32) {
	before = []*[]float32{
		&l.age, &l.cumulant, &l.jump, &l.returns, &l.counted, &l.mean, &l.ending, &l.stretch, &l.squares, &l.slowRate, &l.fastRate, &l.expected,
		&l.averages[0], &l.averages[1], &l.averages[2],
	}
	after = []*[]float32{&l.trust[toMean], &l.trust[toHead], &l.trust[toBlend]}
	for i := range l.records {
		r := &l.records[i]
		after = append(after, &r.loss, &r.cross, &r.last)
	}
	return before, after
}

func (l *blender) State() [][]float32 {
	values := func(vectors []*[]float32) (state [][]float32) {
		for _, vector := range vectors {
			state = append(state, *vector)
		}
		return state
	}
	before, after := l.saved()
	return slices.Concat(values(before), l.blend.State(), values(after))
}

func (l *blender) Table() learner.Table { return l.panel }

func (l *blender) Predict(step *learner.Step, w *journal.Workspace) []float32 {
	f, n := &l.frame, l.Lanes
	f.next, f.nextTrace = l.panel.Read(w)
	wasResting := l.resting
	l.resting = step.Resting
	if l.resting {
		rest(n, l, step, kernel.If(wasResting, 1/frames2, 1))
		return l.level
	}
	vector := func() []float32 { return w.Vector(n | kernel.Lanes)[:n] }
	for k := range f.term {
		f.term[k] = vector()
	}
	f.reading, f.mix, f.shift, f.blend, f.rest, f.prediction, f.hold = vector(), vector(), vector(), vector(), vector(), vector(), vector()
	f.guess = [guesses][]float32{w.Filled(n, 0), vector(), vector(), vector()}
	observe(n, l, f, step, kernel.If(step.Wild, 0, 1), kernel.If(step.Screened, 1, 0))
	predict(n, l, f, step)
	return f.prediction
}

func (l *blender) Learn(step *learner.Step, w *journal.Workspace) {
	f, n, entry := &l.frame, l.Lanes, l.panel.Entry(w)
	if l.resting { // the traces end
		for _, vector := range [...][]float32{entry.A, entry.C, entry.D, l.trace} {
			clear(vector)
		}
		l.panel.Commit(w)
		return
	}
	f.earned, f.carry, f.squares = w.Vector(n), w.Vector(n), w.Vector(n)
	learn(n, l, f, step, entry, l.History.Overlap())
	l.panel.Commit(w)
	l.blend.Observe(f.term[:], f.term[:], f.earned, f.carry)
	for k, guess := range f.guess {
		judge(n, &l.records[k], guess, f)
	}
	if !step.Gap && (step.Number-1)%fitPeriod == 0 {
		l.fit(&w.Scratch)
		weigh(n, l, f)
	}
}

// fit sets the step sizes, lets the blend forget, and solves for its weights.
func (l *blender) fit(scratch *kernel.Scratch) {
	n := l.Lanes
	keep, coming := scratch.Vector(n), scratch.Vector(n)
	schedule(n, l, keep, coming)
	l.blend.Forget(keep)
	targets := l.blend.Targets(coming, scratch)

	toMean, least, most, slowest := scratch.Vector(n), scratch.Vector(n), scratch.Vector(n), scratch.Vector(n)
	for k := range 3 {
		l.priors[k] = stack.Prior{Weight: toMean, Pull: scratch.Vector(n), Least: least, Most: most}
	}
	l.priors[3] = stack.Prior{Weight: toMean, Pull: slowest, Least: least, Most: most}
	zeros, mostHead := scratch.Filled(n, 0), scratch.Filled(n, mostHeadWeight)
	head := stack.Prior{Weight: zeros, Pull: slowest, Least: zeros, Most: mostHead}
	l.priors[4], l.priors[5] = head, head
	reversion(n, toMean, targets, l.blend.Products)
	assume(n, l, l.priors[:])
	l.blend.Solve(targets, l.priors[:], scratch)
}
