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

// makeTables lays the tables side by side, and so on huge pages if they are large: each step reads a few rows of every one.
func (m *Model) makeTables() {
	rows := [...]int{1, len(m.dense), m.forests[direct].Leaves, m.forests[residual].Leaves}
	free := m.arena.Vector((rows[0] + rows[1] + rows[2] + rows[3]) * m.plan.GrowingLanes())
	m.panels = make([]*tables, len(m.plan.Layouts))
	for i, layout := range m.plan.Layouts {
		if !m.plan.PanelGrows(layout) {
			continue
		}
		t := &tables{}
		for k, part := range [...]*[]float32{&t.mean, &t.linear, &t.leaves[direct], &t.leaves[residual]} {
			n := rows[k] * layout.Lanes
			*part, free = free[:n:n], free[n:]
		}
		m.panels[i] = t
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
