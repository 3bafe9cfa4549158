package horde

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"sort"

	"github.com/horde/horde/horde/features"
	"github.com/horde/horde/horde/internal/control"
	"github.com/horde/horde/horde/internal/journal"
	"github.com/horde/horde/horde/internal/kernel"
	"github.com/horde/horde/horde/internal/plan"
	"github.com/horde/horde/horde/internal/screen"
	"github.com/horde/horde/horde/internal/warning"
	"github.com/horde/horde/horde/signal"
)

// A Frame is what the robot sensed at one step.
type Frame struct {
	Readings []float64 // in the order of Spec.Sensors
	Action   int       // index of the action that led to this frame; -1 if unknown

	// Gap says that frames were lost before this one. Traces end, and nothing is learned across it.
	Gap bool

	// Intervened says that a reflex, or the like, had control of the step into this frame.
	// An unaided GVF does not learn from that step, and a warning that it answered is no false alarm.
	Intervened bool
}

// A Horde learns the GVFs of a Spec.
type Horde struct {
	plan      *plan.Plan
	encoder   *features.Encoder
	signals   *plan.Signals
	discovery *discovery // nil if it is off

	arena   *kernel.Arena
	history *journal.History
	panels  []*panel
	workers *workers

	gvfs       []GVF // the spec's, with the present names of the discovered ones
	generation uint64

	published []float32 // the panels' predictions, end to end
	starts    []uint32  // of each panel in published
	lanes     []uint32  // of each GVF in published

	tick     tick
	inputs   signal.Inputs
	features features.Vector
	steps    uint64
	unbroken bool // the next frame can follow from the last
	settled  bool // the tables hold every step

	quarantined   []Quarantine
	isQuarantined []bool
	withheld      int           // how many are now
	readers       map[int][]int // by the GVF that they read

	warnings []*warning.Warning

	past       past
	relearning relearning
	training   training

	gvfsBySensor func() [][]int32 // made when first asked for
}

// New returns a horde whose weights are zero. It keeps the spec's slices, which must not change.
func New(spec Spec) (*Horde, error) {
	p, err := plan.New(spec)
	if err != nil {
		return nil, err
	}
	return newHorde(p)
}

// Measure checks a spec and returns the size of its horde, without allocating the weights.
func Measure(spec Spec) (Size, error) {
	p, err := plan.New(spec)
	if err != nil {
		return Size{}, err
	}
	return p.Size, nil
}

// newHorde only reads the plan, so one plan can serve many hordes.
func newHorde(p *plan.Plan) (*Horde, error) {
	encoder, err := p.NewEncoder()
	if err != nil {
		return nil, err
	}
	h := &Horde{plan: p, encoder: encoder, signals: p.NewSignals(), settled: true, gvfs: p.GVFs, arena: &kernel.Arena{}, lanes: make([]uint32, p.Size.GVFs)}
	h.history = journal.NewHistory(h.arena, p.Size.Features, p.Size.Active, p.Norm)
	h.inputs.Predictions = make([]float32, p.Size.GVFs)
	h.training.restored = make([]float32, p.Size.GVFs)
	width := 0
	for _, l := range p.Layouts {
		for lane, gvf := range l.GVFs {
			h.lanes[gvf] = uint32(width + lane)
		}
		h.starts, width = append(h.starts, uint32(width)), width+l.Lanes
	}
	h.published = h.arena.Vector(width)
	for i, l := range p.Layouts {
		h.panels = append(h.panels, h.newPanel(l, h.published[h.starts[i]:][:l.Lanes]))
	}
	if p.Discovery != nil {
		h.startDiscovery()
	}
	h.startWarnings()
	h.past = newPast(p)
	h.workers = newWorkers(threadsFor(p), h.panels, &h.tick)
	return h, nil
}

// Close ends the horde's goroutines and frees its weights, unless a Memory still holds them.
// It must not step again.
func (h *Horde) Close() {
	if h.workers == nil {
		return
	}
	h.workers.stop()
	h.abandonLesson()
	large := h.arena.Bytes() > 64<<20
	h.arena, h.history, h.panels, h.workers, h.published, h.past = nil, nil, nil, nil, nil, past{}
	if large { // the collector does not see the weights' size, so it would be in no hurry
		runtime.GC()
	}
}

// Step predicts from a frame and learns from the step into it.
// A frame that it refuses changes nothing, except that the next one follows a gap.
func (h *Horde) Step(frame Frame) error {
	if err := h.validate(frame); err != nil {
		h.unbroken = false
		return err
	}
	h.Relearn()
	h.step(frame)
	h.warn()
	h.keepRelearning()
	return nil
}

// step takes any readings. The features of one that is NaN are absent.
func (h *Horde) step(frame Frame) {
	frame.Gap = frame.Gap || !h.unbroken
	if frame.Gap {
		h.encoder.Reset()
	}
	if len(h.plan.Spec.Actions) == 0 {
		frame.Action = -1
	}
	h.unbroken, h.settled = true, false
	h.inputs.Readings, h.inputs.Action, h.inputs.Intervened = frame.Readings, frame.Action, frame.Intervened
	h.steps++
	h.tick.Frame, h.tick.number = frame, h.steps
	h.observe()
	if h.tick.verdict != screen.Resting {
		h.training.frames++
	}

	if h.features = h.encoder.Encode(&h.inputs); h.discovery != nil {
		h.features = h.discovery.extend(h.features, &h.inputs, frame.Gap)
	}
	h.history.Advance(h.features.Index, h.features.Value)
	h.signals.ReadFrame(&h.inputs, frame.Gap)
	if !h.plan.Networked() {
		h.workers.run(predictAndLearn)
		h.collect()
	} else {
		h.workers.run(predictOnly)
		h.collect()
		h.signals.ReadPredictions(&h.inputs)
		if h.discovery != nil {
			h.readDiscoveredSignals()
		}
		h.workers.run(learnOnly)
	}
	h.signals.Choose(&h.inputs)
	if h.discovery != nil {
		h.discover()
	}
}

func (h *Horde) validate(frame Frame) error {
	actions := len(h.plan.Spec.Actions)
	switch {
	case h.workers == nil:
		return errors.New("the horde is closed")
	case len(frame.Readings) != len(h.plan.Spec.Sensors):
		return fmt.Errorf("a frame has %d readings for %d sensors", len(frame.Readings), len(h.plan.Spec.Sensors))
	case actions > 0 && (frame.Action < -1 || frame.Action >= actions):
		return fmt.Errorf("a frame has action %d, but there are %d actions", frame.Action, actions)
	}
	for i, reading := range frame.Readings {
		if !(reading >= -math.MaxFloat32 && reading <= math.MaxFloat32) {
			return fmt.Errorf("sensor %q reads %g", h.plan.Spec.Sensors[i].Name, reading)
		}
	}
	return nil
}

// Predictions returns what each GVF predicted for the last frame, times its Scale. A quarantined GVF
// has NaN. The next Step overwrites the slice, and the caller must not.
func (h *Horde) Predictions() []float32 { return h.inputs.Predictions }

// A Transition is one GVF's view of a step.
type Transition struct {
	Cumulant float32 // times the GVF's Scale
	Gamma    float32
	Rho      float32 // the importance ratio that it learned with; zero in a gap or where its policy was not followed
}

// Transition returns a GVF's view of the step into the last frame.
func (h *Horde) Transition(gvf int) Transition {
	w, values := &h.plan.Wiring[gvf], h.signals.Values
	t := Transition{values[w.Cumulant] * h.plan.Scale(gvf), values[w.Gamma], values[w.Rho]}
	if h.plan.IsControl(gvf) {
		p, lane := h.place(gvf)
		t.Rho = p.learner.(*control.Learner).Followed(&p.step, lane)
	}
	return t
}

// Action returns the greedy action of a control GVF for the last frame, and -1 for any other GVF
// or one that is quarantined.
func (h *Horde) Action(gvf int) int {
	if !h.plan.IsControl(gvf) || math.IsNaN(float64(h.inputs.Predictions[gvf])) {
		return -1
	}
	p, lane := h.place(gvf)
	return p.learner.(*control.Learner).Greedy(lane)
}

// GVFs returns the GVFs, in the order of their predictions.
func (h *Horde) GVFs() []GVF { return h.gvfs }

// Generation changes whenever GVFs does.
func (h *Horde) Generation() uint64 { return h.generation }

// Steps returns the number of frames learned from, restored ones included.
func (h *Horde) Steps() uint64 { return h.steps }

// Size returns the horde's size.
func (h *Horde) Size() Size { return h.plan.Size }

// InstructionSet names the kernels in use: avx512, avx2, neon or go.
func InstructionSet() string { return kernel.Active.String() }

// place returns a GVF's panel and its lane there.
func (h *Horde) place(gvf int) (*panel, int) {
	at := h.lanes[gvf]
	i := sort.Search(len(h.starts), func(i int) bool { return h.starts[i] > at }) - 1
	return h.panels[i], int(at - h.starts[i])
}
