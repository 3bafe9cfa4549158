package horde

import (
	"fmt"
	"iter"
	"runtime"
	"time"

	"github.com/horde/horde/horde/internal/experience"
	"github.com/horde/horde/horde/internal/grown"
	"github.com/horde/horde/horde/internal/plan"
	"github.com/horde/horde/horde/internal/screen"
	"github.com/horde/horde/horde/signal"
)

// past is what a horde makes of its frames apart from learning from each: it screens them, stores them,
// and gives them to the grown features.
type past struct {
	frame  experience.Frame
	screen *screen.Screen    // nil if nothing needs it
	store  *experience.Store // nil if experience is off
	views  *grown.Views      // nil if nothing is grown

	lost     bool   // frames were lost or refused since the last one that was learned from
	missing  []bool // by sensor, in a pupil
	reliance func() [][]Reliance
}

func newPast(p *plan.Plan) past {
	sensors := len(p.Spec.Sensors)
	past := past{frame: make(experience.Frame, sensors+1), reliance: func() [][]Reliance { return nil }}
	if p.Experience.Clips > 0 {
		past.store = experience.NewStore(p.Experience)
	}
	if past.store != nil || !p.Spec.Verification.Off || p.HasAuto() {
		past.screen = screen.New(sensors, p.Spec.Period)
	}
	if p.Growth.GVFs > 0 {
		past.views = grown.NewViews(&p.Growth)
	}
	return past
}

// observe completes the tick of a new frame.
func (h *Horde) observe() {
	p, t := &h.past, &h.tick
	if p.screen == nil && p.views == nil {
		return
	}
	readings := p.frame.Readings()
	for i, reading := range t.Readings {
		readings[i] = float32(reading)
	}
	if p.screen != nil {
		t.verdict = p.screen.Judge(readings, t.Action)
	}
	p.lost = p.lost || t.Gap || t.verdict == screen.Wild
	t.unsound = p.lost
	p.frame.Mark(t.Action, t.Intervened, p.lost)
	if t.verdict == screen.Moving || t.verdict == screen.Still {
		if p.store != nil && !p.screen.WarmingUp() {
			copy(p.store.Add(1), p.frame)
		}
		p.lost = false
	}
	if p.views != nil {
		p.views.Observe(p.frame, t.Gap)
	}
	if t.grown != nil {
		t.grown.Encode(p.views.Values)
	}
}

// Still reports whether the robot stands: no sensor has lately changed by more than its noise.
func (h *Horde) Still() bool { return h.tick.still() }

// PastFrames is a horde's experience, in a form to save.
type PastFrames struct {
	Period  time.Duration
	Sensors []signal.Sensor
	Actions []string

	Frames  uint64 // that were offered to the store, in all
	Grown   uint64 // of those, when growth of the present features began
	Growing uint64 // and when that of the next did; zero if it has not

	// Clips yields them from the oldest on, and reuses one. Like [Memory.Answers], it may run on another goroutine.
	Clips iter.Seq[*Clip] `json:"-"`
}

// A Clip is consecutive frames.
type Clip struct {
	Start  uint64  // how many frames came before it
	Weight float32 // how many clips like it there were, fading with age

	// Values holds, for each frame, a mark and then the readings, with NaN for an unknown one.
	// The mark is 2 plus the action, or 1 if that is unknown. It is half more if something
	// intervened, and is negated after a gap.
	Values []float32
}

// PastFrames returns the experience as it was when the Memory was made, or nil if there is none.
func (m *Memory) PastFrames() *PastFrames { return m.pastFrames }

func (h *Horde) pastFrames() *PastFrames {
	store, s := h.past.store, &h.plan.Spec
	if store == nil || store.Offered == 0 {
		return nil
	}
	sample := store.Sample()
	frames := &PastFrames{Period: s.Period, Sensors: s.Sensors, Actions: s.Actions, Frames: store.Offered, Grown: h.relearning.grown, Growing: h.relearning.growing}
	frames.Clips = func(yield func(*Clip) bool) {
		defer runtime.KeepAlive(store)
		var clip Clip
		for _, c := range sample.Clips {
			clip = Clip{c.Start, c.Weight, store.Copy(clip.Values[:0], c)}
			if len(clip.Values) > 0 && !yield(&clip) {
				return
			}
		}
	}
	return frames
}

// Recall gives a horde, before its first Step, the experience of another. It does nothing if frames is nil,
// or the horde has some already. Sensors and actions are matched by name, derived sensors that have
// changed are worked out again, and frames are resampled to the period.
func (h *Horde) Recall(frames *PastFrames) error {
	store, s := h.past.store, &h.plan.Spec
	if frames == nil || store == nil || store.Offered > 0 {
		return nil
	}
	translator, err := experience.NewTranslator(store,
		experience.Layout{Period: frames.Period, Sensors: frames.Sensors, Actions: frames.Actions},
		experience.Layout{Period: s.Period, Sensors: s.Sensors, Actions: s.Actions})
	if err != nil {
		return fmt.Errorf("experience: %w", err)
	}
	if translator == nil {
		return nil
	}
	for clip := range frames.Clips {
		if err := translator.Add(experience.Clip{Start: clip.Start, Weight: clip.Weight, Values: clip.Values}); err != nil {
			h.past.store = experience.NewStore(store.Shape)
			return fmt.Errorf("experience: %w", err)
		}
	}
	h.relearning.grown, h.relearning.growing = min(translator.Frames(frames.Grown), store.Offered), min(translator.Frames(frames.Growing), store.Offered)
	h.past.screen.Recall(store.Sample())
	return nil
}
