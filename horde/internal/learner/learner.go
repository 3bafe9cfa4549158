// Package learner holds the learning algorithms. A [Learner] serves one panel of GVFs, one in each
// SIMD lane. Most are a few formulas, in loops.go, that turn a step into a journal entry.
package learner

import (
	"github.com/horde/horde/horde/internal/journal"
	"github.com/horde/horde/horde/internal/kernel"
)

//go:generate go run ../vectorize

// A Learner learns the answers of a panel's GVFs. For each frame, the history advances, then Predict
// is called, then Learn.
type Learner interface {
	// Predict returns the predictions for the new frame. They, and whatever else it takes from the
	// workspace, last until Learn returns. Signals that read predictions still have the previous
	// frame's values.
	Predict(step *Step, w *journal.Workspace) []float32

	// Learn learns from the step into the new frame.
	Learn(step *Step, w *journal.Workspace)

	// Table returns the weights. Lane l of head h is the table's lane h·Lanes + l.
	Table() Table

	// State returns the vectors, other than weights, that must outlast a restart.
	State() [][]float32
}

// A Table stores weights; journal.Panel documents the methods.
type Table interface {
	Reserve(w *journal.Workspace)
	Flush(w *journal.Workspace)
	Export(lane int, weights [][]float32)
	Import(lane int, weights [][]float32)
	Weight(feature, lane int) float32
	Clear(lane int)
	Forget(feature, count int)
}

// A Step is the transition into a frame, by lane. Learners only read its vectors.
type Step struct {
	Cumulant, Gamma []float32
	Rho             []float32 // the importance ratio: 1 on-policy, and 0 in a gap
	Action          int       // -1 if unknown

	// Least and Most bound the return. Only the default learners are sure to have them.
	Least, Most []float32

	// Gap says that the frame does not follow from the last one, as is so for the first.
	// Traces end and nothing is learned.
	Gap bool

	// These are for the default learner. Number counts the horde's frames. In a Wild frame some reading is
	// not to be believed, and a Resting one is passed over. Screened says that Gap is set for those reasons alone.
	Number                  uint64
	Wild, Resting, Screened bool

	// Residual is δ(z·h), whose mean is the squared RUPEE. A gradient learner sets it in Learn.
	Residual []float32
}

// rate returns the factor that stops learning in a gap.
func (s *Step) rate() float32 { return kernel.If(s.Gap, 0, 1) }

// A Kind is an algorithm.
type Kind struct {
	Name string
	New  func(c *Config) Learner

	// Heads names a GVF's weight vectors. The first is "weights", whose product with x is the answer
	// or, in package auto, a part of it.
	Heads []string

	Direct    bool // its journal entries have a b
	OwnTraces bool // each lane's trace differs, even within a class
	Vectors   int  // about how many it keeps, for the memory estimate

	// TableBytes is set by a kind with a table of its own in place of a journalled one.
	TableBytes func(l Layout, features int) int64

	Alpha, Lambda float64 // defaults
	AlphaH        float64 // the default, unless it is zero, when that is α
}

// Shape returns the shape of the table for a panel.
func (k *Kind) Shape(l Layout) journal.Shape {
	return journal.Shape{Width: len(k.Heads) * l.Lanes, Depth: l.Depth, Shared: l.Shared && !k.OwnTraces, Direct: k.Direct}
}

// Bytes returns the memory that a panel needs.
func (k *Kind) Bytes(l Layout, features int) int64 {
	table := k.Shape(l).Bytes(features)
	if k.TableBytes != nil {
		table = k.TableBytes(l, features)
	}
	return table + int64(4*k.Vectors*l.Lanes)
}

// A Layout places a panel.
type Layout struct {
	Lanes int // a multiple of kernel.Lanes; spare ones at the end repeat the last GVF's settings
	Depth int // of its journal
	Phase int // of its flushes

	// Shared says that γ, ρ, λ and the step sizes are the same in all lanes.
	Shared bool
}

// A Config is what a learner is made from.
type Config struct {
	Layout
	Kind    *Kind
	History *journal.History
	Arena   *kernel.Arena

	// These are read-only. The step sizes are already divided by Norm, the bound on x·x.
	Alpha, AlphaH, Lambda []float32
	Episodic              []float32 // 1 where γ varies or is 1, and otherwise 0
	Norm                  float32

	// BoundedRho says that ρ is 1, not 1/μ, on a step where the policy was sure to take the action.
	BoundedRho bool

	vectors [][]float32
}

// Vector returns zeros for a learner to keep its state in. Zero must be the state of a lane that has learned nothing.
func (c *Config) Vector() []float32 {
	// An odd number of cache lines, or else dozens of vectors would fight over a few cache sets.
	vector := c.Arena.Vector(c.Lanes | kernel.Lanes)[:c.Lanes]
	c.vectors = append(c.vectors, vector)
	return vector
}

// Clear makes a lane of every Vector zero again.
func (c *Config) Clear(lane int) {
	for _, vector := range c.vectors {
		vector[lane] = 0
	}
}

// journalled is what all learners on a journalled table have.
type journalled struct {
	*Config
	panel *journal.Panel

	next, nextTrace []float32 // w·x' and z·x' for the new frame, before learning
}

func newJournalled(c *Config) journalled {
	return journalled{Config: c, panel: journal.NewPanel(c.History, c.Kind.Shape(c.Layout), c.Phase)}
}

func (j *journalled) Predict(_ *Step, w *journal.Workspace) []float32 {
	j.next, j.nextTrace = j.panel.Read(w)
	return j.next[:j.Lanes]
}

func (j *journalled) Table() Table { return j.panel }

func (*journalled) State() [][]float32 { return nil }
