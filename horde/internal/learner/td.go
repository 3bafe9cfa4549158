package learner

import "github.com/horde/horde/horde/internal/journal"

var (
	// TD is TD(λ) with accumulating traces, and importance sampling off-policy.
	TD = &Kind{Name: "td", Heads: []string{"weights"}, Vectors: 2, Alpha: 0.1, Lambda: 0.9, New: newTD}

	// Emphatic is emphatic TD(λ) with an interest of 1. Its follow-on trace multiplies the step size,
	// hence the small default.
	Emphatic = &Kind{Name: "emphatic", Heads: TD.Heads, Vectors: 3, Alpha: 0.01, Lambda: 0.9, New: newEmphatic}

	// TrueOnline is true online TD(λ), and off-policy that of van Hasselt, Mahmood and Sutton (2014) with no correction.
	TrueOnline = &Kind{Name: "true-online", Heads: TD.Heads, Direct: true, Vectors: 4, Alpha: 0.1, Lambda: 0.9, New: newTrueOnline}
)

type td struct {
	journalled
	value []float32 // w·x
	decay []float32 // γλ at x
}

func makeTD(c *Config) td {
	j := newJournalled(c)
	return td{j, c.Vector(), c.Vector()}
}

func newTD(c *Config) Learner { return new(makeTD(c)) }

func (l *td) Learn(step *Step, w *journal.Workspace) { l.learn(step, step.Rho, w) }

// learn adds x to the trace with the given weight.
func (l *td) learn(step *Step, weight []float32, w *journal.Workspace) {
	tdEntry(l.Lanes, l, step, weight, l.panel.Entry(w), l.History.Overlap())
	l.panel.Commit(w)
}

type emphatic struct {
	td
	followOn []float32 // ργF from the step before
}

func newEmphatic(c *Config) Learner { return &emphatic{makeTD(c), c.Vector()} }

func (l *emphatic) Learn(step *Step, w *journal.Workspace) {
	weight := w.Vector(l.Lanes)
	emphasise(l.Lanes, l, step, weight)
	l.learn(step, weight, w)
}

type trueOnline struct {
	td
	old   []float32 // w·x before the last update
	trace []float32 // z·x, before x joins the trace
}

func newTrueOnline(c *Config) Learner {
	return &trueOnline{makeTD(c), c.Vector(), c.Vector()}
}

func (l *trueOnline) Learn(step *Step, w *journal.Workspace) {
	trueOnlineEntry(l.Lanes, l, step, l.panel.Entry(w), l.History.Overlap())
	l.panel.Commit(w)
}
