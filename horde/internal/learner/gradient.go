package learner

import (
	"github.com/horde/horde/horde/internal/journal"
)

var (
	// GTD is GTD(λ).
	GTD = gradientKind("gtd", 0.1, 0, func(c *Config) Learner { return newGradient(c, 0) })

	// TDRC is GTD(λ) whose second weights shrink toward zero, with β = 1.
	TDRC = gradientKind("tdrc", 0.1, 0, func(c *Config) Learner { return newGradient(c, 1) })

	// AutoOffPolicy is TDRC with two changes. λ is divided by the last ρ where that is above 1, so
	// traces never grow. And the step size falls while updates undo one another, and rises again
	// when they agree. Its second weights learn slowly, or their correction would cancel most of each update.
	AutoOffPolicy = gradientKind("auto-off-policy", 0.3, 0.1, newAdaptive)
)

func gradientKind(name string, alpha, alphaH float64, create func(*Config) Learner) *Kind {
	return &Kind{Name: name, Heads: []string{"weights", "correction"}, Direct: true, Vectors: 14, Alpha: alpha, AlphaH: alphaH, Lambda: 0.9, New: create}
}

// gradient learns the weights w and the correction's weights h, as two heads with one trace z.
type gradient struct {
	td
	shrinker   Shrinker
	beta, clip float32

	hx, zx, zz, zh []float32 // products at x, before x joins the trace
	gain           []float32 // h is gain times the table's second head

	// The correction adds to w along the next features, so it waits for the next entry.
	pending []float32
}

func newGradient(c *Config, beta float32) *gradient {
	l := &gradient{td: makeTD(c), beta: beta}
	l.hx, l.zx, l.zz, l.zh, l.pending = c.Vector(), c.Vector(), c.Vector(), c.Vector(), c.Vector()
	l.gain, l.shrinker = l.panel.Gain()[c.Lanes:], NewShrinker(c, l.panel, beta)
	return l
}

func (l *gradient) Predict(step *Step, w *journal.Workspace) []float32 {
	next := l.td.Predict(step, w)
	addScaled(l.Lanes, next, l.pending, l.History.Overlap())
	return next
}

func (l *gradient) Learn(step *Step, w *journal.Workspace) {
	step.Residual = w.Vector(l.Lanes)
	gradientEntry(l.Lanes, l, step, l.panel.Entry(w), l.History.Norm(), l.History.Overlap())
	l.panel.Commit(w)
	l.shrinker.Shrunk(w)
}

type adaptive struct {
	*gradient
	most, mostH []float32 // the step sizes as they were given
	fallen      []float32 // the logarithm of how far below those they are
	size        []float32 // the mean magnitude of the residual
}

func newAdaptive(c *Config) Learner {
	l := &adaptive{gradient: newGradient(c, 1), most: c.Alpha, mostH: c.AlphaH}
	l.clip, l.Alpha, l.AlphaH, l.fallen, l.size = 1, c.Vector(), c.Vector(), c.Vector(), c.Vector()
	return l
}

func (l *adaptive) Learn(step *Step, w *journal.Workspace) {
	setStepSizes(l.Lanes, l, step.Rho, l.History.Norm())
	l.gradient.Learn(step, w)
	adapt(l.Lanes, l, step.Residual)
}

func (l *adaptive) State() [][]float32 { return [][]float32{l.fallen, l.size} }
