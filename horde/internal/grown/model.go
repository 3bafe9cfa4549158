package grown

import (
	"slices"

	"github.com/horde/horde/horde/internal/forest"
	"github.com/horde/horde/horde/internal/kernel"
	"github.com/horde/horde/horde/internal/plan"
)

// A Model is the features that one Fit grew, and each panel's weights for them. It never changes.
type Model struct {
	plan   *plan.Plan
	dense  []denseInput
	groves [2]grove
	panels []*tables   // nil for one with no GVF that grows
	probes [][]float32 // the views of a few samples
}

// The groves.
const (
	direct = iota
	residual
)

// A grove is a forest, and the views that its inputs are.
type grove struct {
	*forest.Forest
	columns []int
}

// A denseInput is a view as least squares gets it.
type denseInput struct {
	view        int
	mean, scale float32
	least, most float32 // a line is not followed beyond what it was fitted to
}

func (d *denseInput) value(views []float32) float32 {
	x := (views[d.view] - d.mean) * d.scale
	return kernel.If(x < d.least, d.least, kernel.If(x > d.most, d.most, kernel.If(x == x, x, 0)))
}

// tables holds a panel's weights: a row of lanes for each dense input or leaf.
type tables struct {
	mean, linear []float32
	leaves       [2][]float32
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
	f := &Features{model: m, dense: make([]kernel.Term, len(m.dense)), row: make([]float32, len(m.groves[direct].columns))}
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
	for i, view := range f.model.groves[direct].columns {
		f.row[i] = views[view]
	}
	for g := range f.leaves {
		f.model.groves[g].Find(f.row, f.leaves[g])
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
