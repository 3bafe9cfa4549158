package horde

import (
	"github.com/horde/horde/horde/internal/control"
	"github.com/horde/horde/horde/internal/journal"
	"github.com/horde/horde/horde/internal/kernel"
	"github.com/horde/horde/horde/internal/learner"
	"github.com/horde/horde/horde/internal/plan"
	"github.com/horde/horde/horde/internal/verify"
)

// A panel steps the GVFs that sit side by side in SIMD lanes. Panels share nothing that they write.
type panel struct {
	plan.Layout
	kind    *learner.Kind
	learner learner.Learner

	values               []float32 // of all signals
	cumulant, gamma, rho selection
	step                 learner.Step
	predictions          []float32 // unscaled, for the present frame; they last until learn returns

	published, scale []float32
	limit            []float32 // on a sane prediction's size; negative once the lane is quarantined
	limitPerCumulant float32
	bounds           *bounds // nil if no lane has any

	state []laneState

	verifier *verify.Panel // nil if verification is off
	trueRho  selection     // the ratio to verify with, which the learner may not be using

	// own keeps the temporaries from predict to learn, when all panels must predict before any learns.
	own *journal.Workspace
}

// newPanel builds a panel that publishes its predictions in the given vector.
func (h *Horde) newPanel(l plan.Layout, published []float32) *panel {
	p := &panel{Layout: l, kind: h.plan.Wiring[l.GVFs[0]].Kind, values: h.signals.Values, published: published}
	slots := func(of func(w *plan.Wiring) plan.Slot) selection {
		slots := make([]plan.Slot, len(l.GVFs))
		for lane, gvf := range l.GVFs {
			slots[lane] = of(&h.plan.Wiring[gvf])
		}
		return newSelection(slots)
	}
	p.cumulant = slots(func(w *plan.Wiring) plan.Slot { return w.Cumulant })
	p.gamma = slots(func(w *plan.Wiring) plan.Slot { return w.Gamma })
	p.rho = slots(func(w *plan.Wiring) plan.Slot { return w.Rho })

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
		BoundedRho: first.BoundedRho(),
		Alpha:      setting(func(gvf int) float32 { return h.plan.Wiring[gvf].Alpha / h.plan.Norm }),
		AlphaH:     setting(func(gvf int) float32 { return h.plan.Wiring[gvf].AlphaH / h.plan.Norm }),
		Lambda:     setting(func(gvf int) float32 { return h.plan.Wiring[gvf].Lambda }),
	}
	p.learner = p.kind.New(c)
	if p.bounds = h.newBounds(l); p.bounds != nil {
		p.step.Least, p.step.Most = p.bounds.least, p.bounds.most
	}
	if !h.plan.Spec.Verification.Off {
		p.verifier, p.trueRho = verify.New(h.plan.Verification(l, len(h.panels)), h.arena), slots(h.plan.TrueRho)
	}
	p.state = p.listState()
	if h.plan.Networked() {
		p.own = &journal.Workspace{}
	}
	return p
}

func (p *panel) readSignals(w *journal.Workspace) {
	p.step.Cumulant = p.cumulant.vector(p.values, p.Lanes, &w.Scratch)
	p.step.Gamma = p.gamma.vector(p.values, p.Lanes, &w.Scratch)
	p.step.Rho = p.rho.vector(p.values, p.Lanes, &w.Scratch)
}

func (p *panel) predict(frame *Frame, w *journal.Workspace) {
	w.Reset()
	p.step.Action, p.step.Gap = frame.Action, frame.Gap
	p.readSignals(w)
	if p.bounds != nil {
		widenBounds(p.Lanes, p.bounds, &p.step)
	}
	p.predictions = p.learner.Predict(&p.step, w)
	publish(p.Lanes, p)
	if p.bounds != nil {
		confined := w.Vector(p.Lanes)
		confine(p.Lanes, p, p.bounds, confined)
		p.predictions = confined
	}
}

func (p *panel) learn(w *journal.Workspace) {
	if p.verifier != nil {
		p.verify(&w.Scratch)
	}
	p.learner.Learn(&p.step, w)
	if p.verifier != nil && p.step.Residual != nil {
		p.verifier.AddResidual(p.step.Residual)
	}
}

func (p *panel) verify(scratch *kernel.Scratch) {
	step := verify.Transition{Cumulant: p.step.Cumulant, Gamma: p.step.Gamma, Rho: p.step.Rho, Prediction: p.predictions, Gap: p.step.Gap}
	if chooser, ok := p.learner.(*control.Learner); ok {
		step.Rho = scratch.Vector(p.Lanes)
		for lane := range step.Rho {
			step.Rho[lane] = chooser.Followed(&p.step, lane)
		}
	} else if p.verifier.OffPolicy() {
		step.Rho = p.trueRho.vector(p.values, p.Lanes, scratch)
	}
	p.verifier.Step(&step, scratch)
}
