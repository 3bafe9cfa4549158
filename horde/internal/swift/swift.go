// Package swift is SwiftTD (Javed, Sharifnassab and Sutton, 2024): true online TD(λ) with a step size
// for each weight, which it adapts by meta-gradient, and a bound η on the rate of learning.
//
// Step sizes for each weight do not fit the journal, so this table is updated on every step, over the
// rows that have a live trace.
package swift

import (
	"cmp"
	"math"
	"slices"

	"github.com/horde/horde/horde/internal/journal"
	"github.com/horde/horde/horde/internal/kernel"
	"github.com/horde/horde/horde/internal/learner"
)

//go:generate go run ../vectorize

// Kind is the algorithm. Its α is the step size to begin with, and its second step size is the meta step θ.
var Kind = &learner.Kind{
	Name: "swift", Heads: []string{"weights", "log_step_size", "step_size_gradient"}, Vectors: 8,
	Alpha: 0.05, AlphaH: 1e-3, Lambda: 0.9, New: newTable,
	TableBytes: func(l learner.Layout, features int) int64 { return 4 * int64(features) * int64(parts*l.Lanes+3) },
}

// The parts of a row, a vector each. The first three are the heads.
const (
	partW    = iota
	partBeta // less its first value, so that a new table is all zeros
	partH
	partZ
	partZBar
	partP
	partOldH // written only while the feature is active
	parts
)

const (
	leastEta    = 0.1           // η is this, or α if that is larger
	leastBeta   = -23.0         // a step size of 1e-10
	logDecay    = -0.0010005003 // ln 0.999, for step sizes that pass the bound
	faintestUse = 1e-5          // a trace that has decayed this far is dropped
)

type weights = journal.Table

type table struct {
	*learner.Config
	*weights
	firstBeta, eta, mostBeta, theta []float32

	value, next []float32 // w·x before the last update, and w·x'
	sums        sums      // at x

	features []feature
	active   []kernel.Term // x', as rows of weights
}

// sums are taken over the active features.
type sums struct {
	moved []float32 // by the last update to w·x
	rate  []float32 // τ, the sum of step sizes times squared features
	trace []float32 // z·x
}

type feature struct {
	x, next float32
	use     float32 // 1 when active, then decaying with the slowest lane's trace; 0 once dropped
}

// A visit is what the loops need to update one row.
type visit struct {
	*table
	row                []float32
	feature            feature
	delta, decay, cut  []float32 // δ, γλ, and min(1, η/τ)
	added, heldH, none []float32 // what x added to z, h before that, and zeros
	change             []float32 // to the row's weights
	nextSums           sums
}

func newTable(c *learner.Config) learner.Learner {
	vector := func() []float32 { return c.Arena.Vector(c.Lanes) }
	t := &table{
		Config: c, firstBeta: vector(), eta: vector(), mostBeta: vector(), theta: vector(),
		value: c.Vector(), sums: sums{c.Vector(), c.Vector(), c.Vector()},
		features: make([]feature, c.History.Features()), active: make([]kernel.Term, len(c.History.Active())),
		weights: journal.NewTable(c.Arena, c.History.Features(), parts*c.Lanes),
	}
	for lane, alpha := range c.Alpha {
		t.eta[lane], t.theta[lane] = max(leastEta, alpha*c.Norm), c.AlphaH[lane]*c.Norm
		t.firstBeta[lane], t.mostBeta[lane] = float32(math.Log(float64(alpha))), float32(math.Log(float64(t.eta[lane])))
	}
	return t
}

func (t *table) Predict(_ *learner.Step, w *journal.Workspace) []float32 {
	for j, term := range t.History.Active() {
		t.active[j] = kernel.Term{Row: term.Row*parts + partW, Scale: term.Scale}
	}
	t.next = w.Filled(t.Lanes, 0)
	kernel.Gather(t.next, t.next, t.Rows, t.active)
	return t.next
}

// Learn adds x to the traces and updates the weights in one visit to each row. The paper adds x at the
// end of the step before, which is the same, but would let a frame before a gap change the step sizes.
func (t *table) Learn(step *learner.Step, w *journal.Workspace) {
	n := t.Lanes
	v := visit{
		table: t, delta: w.Vector(n), decay: w.Vector(n), cut: w.Vector(n), added: w.Vector(n), heldH: w.Vector(n), none: w.Filled(n, 0), change: w.Vector(n),
		nextSums: sums{w.Filled(n, 0), w.Filled(n, 0), w.Filled(n, 0)},
	}
	begin(n, &v, step)
	slowest := slices.MaxFunc(v.decay, cmp.Compare)
	for _, term := range t.History.Active() {
		t.features[term.Row].next += term.Scale
	}

	t.Lock()
	defer t.Unlock()
	for i := range t.features {
		f := &t.features[i]
		if f.use == 0 && f.next == 0 {
			continue
		}
		v.row, v.feature = t.Rows[i*parts*n:][:parts*n], *f
		added, heldH := v.none, v.row[partH*n:]
		if f.x != 0 && !step.Gap {
			activate(n, &v)
			added, heldH = v.added, v.heldH
		}
		if f.next != 0 {
			copy(v.row[partOldH*n:], heldH)
		}
		update(n, &v, added)
		if f.next != 0 {
			accumulate(n, &v)
		}
		if f.use *= slowest; f.use < faintestUse {
			f.use = 0
			clear(v.row[partZ*n : partOldH*n])
		}
		if f.x, f.next = f.next, 0; f.x != 0 {
			f.use = 1
		}
	}
	copy(t.sums.moved, v.nextSums.moved)
	copy(t.sums.rate, v.nextSums.rate)
	copy(t.sums.trace, v.nextSums.trace)
	copy(t.value, t.next)
}

func (t *table) Table() learner.Table     { return t }
func (*table) State() [][]float32         { return nil }
func (*table) Reserve(*journal.Workspace) {}
func (*table) Flush(*journal.Workspace)   {}

func (t *table) Clear(lane int) {
	t.Lock()
	defer t.Unlock()
	for i := lane % t.Lanes; i < len(t.Rows); i += t.Lanes {
		t.Rows[i] = 0
	}
}

func (t *table) Forget(feature, count int) {
	t.Lock()
	defer t.Unlock()
	clear(t.features[feature:][:count])
	clear(t.Rows[feature*parts*t.Lanes:][:count*parts*t.Lanes])
}
