// Package control learns control GVFs by Greedy-GQ(λ) (Maei, Szepesvári, Bhatnagar and Sutton, 2010).
//
// Each action has its own weights w and correction weights h, as heads of one journalled panel:
//
//	δ = c + γ' max_a w_a·x' - w_A·x
//	z = d z + φ, with φ = x in the block of the action A taken, and d = γλ if A was greedy, else 0
//	w += α δ z - α (γ - d) (z⁻·h) φ*, with z⁻ the trace before this step and φ* = x in the greedy block
//	h += α_h (δ z - (h·φ) φ - h)
//
// The last term is TDRC's. Without it, 500,000 steps do not find the shortest paths among 68 states.
//
// Cutting the trace, where the paper weights it by 1/μ, is GQ with λ scaled by μ. It keeps traces
// bounded and needs no knowledge of the behaviour. The correction's factor γ(1 - λμ) is then sampled
// as γ - d, one step later than the paper applies it.
package control

import (
	"strconv"

	"github.com/horde/horde/horde/internal/journal"
	"github.com/horde/horde/horde/internal/kernel"
	"github.com/horde/horde/horde/internal/learner"
)

//go:generate go run ../vectorize

// Kind returns Greedy-GQ(λ) for so many actions.
func Kind(actions int) *learner.Kind {
	k := &learner.Kind{Name: "greedy-gq", Direct: true, OwnTraces: true, Vectors: 10 + 3*actions, Alpha: 0.1, Lambda: 0.9}
	for _, name := range []string{"weights", "correction"} {
		k.Heads = append(k.Heads, name)
		for action := 1; action < actions; action++ {
			k.Heads = append(k.Heads, name+"_"+strconv.Itoa(action))
		}
	}
	k.New = func(c *learner.Config) learner.Learner {
		vector := c.Vector
		l := &Learner{
			Config: c, panel: journal.NewPanel(c.History, k.Shape(c.Layout), c.Phase), actions: make([]products, actions),
			greedy: vector(), wasGreedy: vector(), gamma: vector(), zz: vector(), zh: vector(),
		}
		l.gain, l.shrinker = l.panel.Gain(), learner.NewShrinker(c, l.panel, 1)
		for i := range l.actions {
			l.actions[i] = products{vector(), vector(), vector()}
		}
		return l
	}
	return k
}

// A Learner learns a panel of control GVFs.
type Learner struct {
	*learner.Config
	panel    *journal.Panel
	gain     []float32 // of all heads
	shrinker learner.Shrinker

	actions           []products
	greedy, wasGreedy []float32 // action numbers, at x' and at x
	gamma, zz, zh     []float32 // at x

	next, nextTrace, best []float32
}

// products are those of one action's block with x.
type products struct{ wx, hx, zx []float32 }

// update is what one step does, before it is shared out among the actions' blocks.
type update struct{ d, a, b, aH, bH, shrink []float32 }

// Predict returns the best action's value.
func (l *Learner) Predict(_ *learner.Step, w *journal.Workspace) []float32 {
	l.next, l.nextTrace = l.panel.Read(w)
	l.greedy, l.wasGreedy = l.wasGreedy, l.greedy
	l.best = w.Vector(l.Lanes)
	copy(l.best, l.next)
	clear(l.greedy)
	for action := 1; action < len(l.actions); action++ {
		prefer(l.Lanes, l, l.next[action*l.Lanes:], float32(action))
	}
	return l.best
}

// Learn learns about the action that was taken. An unknown action is a gap.
func (l *Learner) Learn(step *learner.Step, w *journal.Workspace) {
	n, rate := l.Lanes, kernel.If(step.Gap || step.Action < 0, 0, 1)
	u := update{w.Vector(n), w.Vector(n), w.Vector(n), w.Vector(n), w.Vector(n), w.Vector(n)}
	step.Residual = w.Vector(n)
	plan(n, l, step, &l.actions[max(step.Action, 0)], &u, rate)
	entry := l.panel.Entry(w)
	for action := range l.actions {
		share(n, l, &u, entry, action, kernel.If(action == step.Action, rate, 0))
	}
	l.panel.Commit(w)
	l.shrinker.Shrunk(w)
}

// Greedy returns a lane's best action for the last frame. Of equals it is the first.
func (l *Learner) Greedy(lane int) int { return int(l.greedy[lane]) }

// Followed returns 1 if the step into the last frame took the lane's best action, and 0 if not.
func (l *Learner) Followed(step *learner.Step, lane int) float32 {
	return kernel.If(int(l.wasGreedy[lane]) == step.Action, step.Rho[lane], 0)
}

// Table returns the weights.
func (l *Learner) Table() learner.Table { return l.panel }

// State returns nothing: only the weights outlast a gap.
func (*Learner) State() [][]float32 { return nil }
