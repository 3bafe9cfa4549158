package grown

import (
	"slices"

	"github.com/horde/horde/horde/internal/forest"
	"github.com/horde/horde/horde/internal/kernel"
	"github.com/horde/horde/horde/internal/plan"
)

// A Model is the features that one Fit grew, and each panel's weights for them. It never changes.
type Model struct {
	plan       *plan.Plan
	dense      []denseInput
	splittable []treeInput
	forests    [2]*forest.Forest
	panels     []*tables    // nil for one with no GVF that grows
	arena      kernel.Arena // of the tables
	probes     [][]float32  // the views of a few samples
}

// The forests.
const (
	direct = iota
	residual
)

// tables holds a panel's weights: a row of lanes for each dense input or leaf.
type tables struct {
	mean, linear []float32
	leaves       [2][]float32
}

// pack moves the tables side by side, and so onto huge pages if they are large: each step reads a few rows of every one.
func (m *Model) pack() {
	var parts []*[]float32
	total := 0
	for _, t := range m.panels {
		if t != nil {
			parts = append(parts, &t.mean, &t.linear, &t.leaves[direct], &t.leaves[residual])
			total += len(t.mean) + len(t.linear) + len(t.leaves[direct]) + len(t.leaves[residual])
		}
	}
	free := m.arena.Vector(total)
	for _, part := range parts {
		n := copy(free, *part)
		*part, free = free[:n:n], free[n:]
	}
}

// Features are a model's features of one frame.
type Features struct {
	model  *Model
	dense  []kernel.Term
	leaves [2][]kernel.Term
	row    []float32
}

// NewFeatures returns room for the model's features.
func (m *Model) NewFeatures() *Features {
	f := &Features{model: m, dense: make([]kernel.Term, len(m.dense)), row: make([]float32, len(m.splittable))}
	trees := m.plan.Growth.Trees
	for g := range f.leaves {
		f.leaves[g] = slices.Repeat([]kernel.Term{{Scale: 1 / float32(trees)}}, trees)
	}
	return f
}

// Encode finds the features of a frame's views.
func (f *Features) Encode(views []float32) {
	for i := range f.dense {
		f.dense[i] = kernel.Term{Row: uint32(i), Scale: f.model.dense[i].value(views)}
	}
	for i := range f.row {
		f.row[i] = f.model.splittable[i].value(views)
	}
	for g := range f.leaves {
		f.model.forests[g].Find(f.row, f.leaves[g])
	}
}

// The estimates.
const (
	byLinear = iota
	byBoosted
	byDirect
	estimates
)

// estimate fills in a panel's estimates.
func (f *Features) estimate(panel int, out [][]float32) {
	t := f.model.panels[panel]
	kernel.Gather(out[byLinear], t.mean, t.linear, f.dense)
	kernel.Gather(out[byBoosted], out[byLinear], t.leaves[residual], f.leaves[residual])
	kernel.Gather(out[byDirect], t.mean, t.leaves[direct], f.leaves[direct])
}
