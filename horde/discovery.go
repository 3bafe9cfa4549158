package horde

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/horde/horde/horde/features"
	"github.com/horde/horde/horde/internal/discover"
	"github.com/horde/horde/horde/internal/kernel"
	"github.com/horde/horde/horde/signal"
)

// DiscoveredQuestion is the Labels.Question of a discovered GVF.
const DiscoveredQuestion = "discovered"

const mostJudged = 8 // of the user's GVFs in one interval; more take turns

// discovery connects a pool of questions to the GVFs that answer them.
type discovery struct {
	*discover.Pool
	firstFeature int
	vector       features.Vector

	judge    *discover.Judge
	outcomes []discover.Outcome

	keys    [][16]byte      // of the user's GVFs
	serials []atomic.Uint32 // a copy of the slots', which a Memory reads while steps go on
}

// startDiscovery makes what a horde needs beyond its plan.
func (h *Horde) startDiscovery() {
	d := &discovery{Pool: h.plan.NewPool(), firstFeature: h.plan.Discovery.FirstFeature}
	h.discovery = d
	d.vector = features.Vector{Index: make([]uint32, h.plan.Size.Active), Value: make([]float32, h.plan.Size.Active)}
	d.outcomes = make([]discover.Outcome, min(d.FirstGVF, mostJudged))
	d.judge, d.keys, d.serials = discover.NewJudge(d.Pool, len(d.outcomes)), h.plan.Keys()[:d.FirstGVF], make([]atomic.Uint32, d.Budget)
	h.announceDiscovered()
}

// extend appends the discovered features to the others.
func (d *discovery) extend(v features.Vector, in *signal.Inputs, gap bool) features.Vector {
	n := copy(d.vector.Index, v.Index)
	copy(d.vector.Value, v.Value)
	d.Encode(in, gap, d.firstFeature, d.vector.Index[n:], d.vector.Value[n:])
	return d.vector
}

// block returns the first of a slot's features, and their number.
func (d *discovery) block(slot int) (first, count int) {
	return d.firstFeature + slot*d.Contexts(), d.Contexts()
}

func (h *Horde) readDiscoveredSignals() {
	d, values := h.discovery, h.signals.Values
	for i, w := range h.plan.Wiring[d.FirstGVF:] {
		cumulant, gamma, followed := d.Signals(i, &h.inputs)
		values[w.Cumulant], values[w.Gamma], values[w.Rho] = cumulant, gamma, kernel.If(followed && !h.tick.Gap, 1, 0)
	}
}

// discover runs after each step.
func (h *Horde) discover() {
	d := h.discovery
	switch {
	case d.Judging():
		h.recordOutcomes()
	case d.Due():
		h.review()
	}
	filled := false
	for slot := range d.Slots {
		switch {
		case !d.Advance(slot):
		case d.Slots[slot].Stage == discover.Vacant:
			d.serials[slot].Store(0)
			for _, p := range h.panels {
				p.learner.Table().Forget(d.block(slot))
			}
		default:
			h.clearLane(d.FirstGVF + slot)
			filled = true
		}
	}
	if filled {
		h.announceDiscovered()
	}
}

// judged returns the ith of the user's GVFs that the next review goes by. They are spread over all.
func (d *discovery) judged(i int) int {
	turn := (d.Frames - 1) / d.Interval
	return int((turn + uint64(i*d.FirstGVF/len(d.outcomes))) % uint64(d.FirstGVF))
}

// recordOutcomes gives the judge this step of each GVF that the next review goes by.
func (h *Horde) recordOutcomes() {
	d := h.discovery
	for i := range d.outcomes {
		gvf := d.judged(i)
		t, w := h.Transition(gvf), &h.plan.Wiring[gvf]
		if !h.plan.IsControl(gvf) {
			t.Rho = h.signals.Values[w.TrueRho]
		}
		d.outcomes[i] = discover.Outcome{Cumulant: t.Cumulant, Gamma: t.Gamma, Rho: t.Rho, Prediction: h.inputs.Predictions[gvf]}
	}
	d.judge.Observe(d.outcomes)
}

func (h *Horde) review() {
	d := h.discovery
	verdict := d.judge.Decide(func(i, feature int) float64 {
		gvf := d.judged(i)
		p, lane := h.place(gvf)
		return float64(h.plan.Scale(gvf) * p.learner.Table().Weight(d.firstFeature+feature, lane))
	})
	if verdict != nil {
		d.Review(verdict)
	}
}

// clearLane makes a GVF start afresh.
func (h *Horde) clearLane(gvf int) {
	p, lane := h.place(gvf)
	if p.limit[lane] < 0 { // a quarantine is for good
		return
	}
	p.clear(lane, h.workers.workspace)
	h.inputs.Predictions[gvf] = 0
}

// announceDiscovered publishes a new list of GVFs. The old one may still be in a reader's hands.
func (h *Horde) announceDiscovered() {
	d := h.discovery
	h.gvfs, h.generation = slices.Clone(h.gvfs), h.generation+1
	for i := range d.Slots {
		d.serials[i].Store(d.Slots[i].Serial)
		h.gvfs[d.FirstGVF+i] = h.describeSlot(i)
	}
}

func slotName(slot int) string { return fmt.Sprintf("%s/%d", DiscoveredQuestion, slot+1) }

func (h *Horde) describeSlot(slot int) GVF {
	d := h.discovery
	s, labels := &d.Slots[slot], &Labels{Question: DiscoveredQuestion}
	switch {
	case s.Stage == discover.Vacant:
		return GVF{Name: slotName(slot) + ": vacant", Labels: labels, Cumulant: "0", Gamma: "0"}
	case s.Form != discover.Prediction:
		labels.Sensor = h.plan.Spec.Sensors[s.Subject].Name
	case s.Subject < d.FirstGVF:
		labels.Sensor = h.gvfs[s.Subject].Name
	default:
		labels.Sensor = slotName(s.Subject - d.FirstGVF)
	}
	if labels.Horizon = fmt.Sprintf("%d steps", s.Horizon); s.Horizon == 1 {
		labels.Horizon = "1 step"
	}
	if s.Action >= 0 {
		labels.Policy = h.plan.Spec.Actions[s.Action]
	}
	gvf := GVF{Name: slotName(slot) + ": " + s.Describe(labels.Sensor, labels.Policy), Labels: labels, Gamma: fmt.Sprint(s.Gamma())}
	switch s.Form { // for readers only: nothing compiles these
	case discover.Average:
		gvf.Cumulant, gvf.Scale = signal.Quote(labels.Sensor), 1/float64(s.Horizon)
	case discover.Chance:
		gvf.Until = fmt.Sprintf("%[1]s > mean(%[1]s)", signal.Quote(labels.Sensor))
		gvf.Cumulant = "(" + gvf.Until + ") != 0"
	default:
		gvf.Cumulant = signal.Prediction(labels.Sensor)
	}
	return gvf
}
