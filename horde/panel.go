package horde

import (
	"github.com/horde/horde/horde/internal/control"
	"github.com/horde/horde/horde/internal/grown"
	"github.com/horde/horde/horde/internal/journal"
	"github.com/horde/horde/horde/internal/kernel"
	"github.com/horde/horde/horde/internal/learner"
	"github.com/horde/horde/horde/internal/plan"
	"github.com/horde/horde/horde/internal/screen"
	"github.com/horde/horde/horde/internal/verify"
)

// A panel steps the GVFs that sit side by side in SIMD lanes. Panels share nothing that they write.
type panel struct {
	plan.Layout
	kind    *learner.Kind
	config  *learner.Config
	learner learner.Learner
	layer   *grown.Layer // nil if no lane uses grown features

	screened           bool // it has the default learner, which sits out the frames that would mislead it
	offPolicy, unaided bool
	restarted          bool // a lane has just been given a new answer, so the next step is a gap

	values []float32 // of all signals
	plan.Selections
	step        learner.Step
	predictions []float32 // unscaled, for the present frame; they last until learn returns

	published, scale []float32
	limit            []float32 // on a sane prediction's size; negative once the lane is quarantined
	limitPerCumulant float32
	bounds           *bounds // nil if no lane has any

	state []laneState

	verifier *verify.Panel // nil if verification is off

	// own keeps the temporaries from predict to learn, when all panels must predict before any learns.
	own *journal.Workspace
}

// newPanel builds a panel that publishes its predictions in the given vector.
func (h *Horde) newPanel(l plan.Layout, published []float32) *panel {
	p := &panel{Layout: l, kind: h.plan.Wiring[l.GVFs[0]].Kind, values: h.signals.Values, published: published}
	p.Selections, p.screened, p.offPolicy = h.plan.Select(l.GVFs), h.plan.IsAuto(int(l.GVFs[0])), h.plan.OffPolicy(int(l.GVFs[0]))
	p.unaided = h.plan.GVFs[l.GVFs[0]].Unaided

	values := make([]float32, l.Lanes)
	setting := func(of func(gvf int) float32) []float32 {
		for lane := range values {
			values[lane] = of(int(l.GVFs[min(lane, len(l.GVFs)-1)]))
		}
		return h.arena.Constant(values)
	}
	p.scale, p.limit = setting(func(gvf int) float32 { return h.plan.Scale(gvf) }), h.arena.Vector(l.Lanes)
	for _, gvf := range l.GVFs {
		p.limitPerCumulant = max(p.limitPerCumulant, divergenceFactor*horizon(h.plan.Info(h.plan.Wiring[gvf].Gamma)))
	}
	first := &h.plan.Wiring[l.GVFs[0]]
	c := &learner.Config{
		Layout: l.Layout, Kind: p.kind, History: h.history, Arena: h.arena, Norm: h.plan.Norm,
		BoundedRho: first.BoundedRho,
		Alpha:      setting(func(gvf int) float32 { return h.plan.Wiring[gvf].Alpha / h.plan.Norm }),
		AlphaH:     setting(func(gvf int) float32 { return h.plan.Wiring[gvf].AlphaH / h.plan.Norm }),
		Episodic:   setting(func(gvf int) float32 { return kernel.If(h.plan.Stretch(&h.plan.Wiring[gvf]) == 0, 1, 0) }),
		Lambda:     setting(func(gvf int) float32 { return h.plan.Wiring[gvf].Lambda }),
	}
	p.config, p.learner = c, p.kind.New(c)
	if h.plan.PanelGrows(l) {
		p.layer = grown.NewLayer(h.plan, len(h.panels), h.arena, c.Vector)
	}
	if p.bounds = h.newBounds(l); p.bounds != nil {
		p.step.Least, p.step.Most = p.bounds.least, p.bounds.most
	}
	if !h.plan.Spec.Verification.Off {
		p.verifier = verify.New(h.plan.Verification(l, len(h.panels)), h.arena)
	}
	p.state = p.listState()
	if h.plan.Networked() {
		p.own = &journal.Workspace{}
	}
	return p
}

// A tick is what every panel is told of a frame.
type tick struct {
	Frame
	number  uint64
	verdict screen.Verdict
	unsound bool            // a gap, or a wild frame, lies between this and the last frame that was learned from
	grown   *grown.Features // nil until there are any
}

func (t *tick) still() bool { return t.verdict == screen.Still || t.verdict == screen.Resting }

func (p *panel) readSignals(w *journal.Workspace) {
	p.step.Cumulant = p.Cumulant.Vector(p.values, p.Lanes, &w.Scratch)
	p.step.Gamma = p.Gamma.Vector(p.values, p.Lanes, &w.Scratch)
	if p.step.Gap {
		p.step.Rho = w.Filled(p.Lanes, 0)
	} else {
		p.step.Rho = p.Rho.Vector(p.values, p.Lanes, &w.Scratch)
	}
}

func (p *panel) predict(t *tick, w *journal.Workspace) {
	w.Reset()
	s := &p.step
	s.Action, s.Number, s.Gap = t.Action, t.number, t.Gap || p.restarted
	if p.screened {
		held := p.unaided && t.Intervened // the robot would not be resting if it were let go
		s.Wild, s.Resting = t.verdict == screen.Wild, t.verdict == screen.Resting && !held
		s.Screened = !s.Gap && (s.Resting || t.unsound)
		s.Gap = s.Gap || s.Screened
	}
	p.readSignals(w)
	if p.bounds != nil {
		widenBounds(p.Lanes, p.bounds, s)
	}
	p.predictions = p.learner.Predict(s, w)
	publish(p.Lanes, p)
	if p.bounds == nil {
		return
	}
	p.confine(w)
	// At rest the robot's own future is to hold. What another policy would bring is still worth asking.
	if p.layer != nil && t.grown != nil && (!s.Resting || p.offPolicy) {
		p.predictions = p.layer.Predict(t.grown, s, p.predictions, &w.Scratch)
		p.confine(w)
	}
}

func (p *panel) confine(w *journal.Workspace) {
	confined := w.Vector(p.Lanes)
	confine(p.Lanes, p, p.bounds, confined)
	p.predictions = confined
}

func (p *panel) learn(t *tick, w *journal.Workspace) {
	s := &p.step
	verified := p.verifier != nil && !s.Resting
	if verified {
		p.verify(t, &w.Scratch)
	}
	if p.layer != nil && t.grown != nil && !s.Resting && !s.Wild {
		p.layer.Learn(s, &w.Scratch)
	}
	p.learner.Learn(s, w)
	if verified && s.Residual != nil {
		p.verifier.AddResidual(s.Residual)
	}
	p.restarted = false
}

// verify counts wild frames too: they did happen, and they are a surprise.
func (p *panel) verify(t *tick, scratch *kernel.Scratch) {
	step := verify.Transition{
		Cumulant: p.step.Cumulant, Gamma: p.step.Gamma, Rho: p.step.Rho, Prediction: p.predictions,
		Gap: t.Gap || p.restarted, Still: t.still(),
	}
	if chooser, ok := p.learner.(*control.Learner); ok {
		step.Rho = scratch.Vector(p.Lanes)
		for lane := range step.Rho {
			step.Rho[lane] = chooser.Followed(&p.step, lane)
		}
	} else if p.offPolicy || p.step.Gap {
		step.Rho = p.TrueRho.Vector(p.values, p.Lanes, scratch)
	}
	p.verifier.Step(&step, scratch)
}

// clear makes a lane start afresh.
func (p *panel) clear(lane int, w *journal.Workspace) {
	table := p.learner.Table()
	table.Flush(w)
	for head := range p.kind.Heads {
		table.Clear(head*p.Lanes + lane)
	}
	p.config.Clear(lane)
	if p.verifier != nil {
		p.verifier.Clear(lane)
	}
	p.limit[lane], p.restarted = 0, true
}
