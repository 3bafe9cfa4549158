package horde

import (
	"cmp"
	"math"
	"runtime"
	"time"

	"github.com/horde/horde/horde/internal/experience"
	"github.com/horde/horde/horde/internal/grown"
	"github.com/horde/horde/horde/internal/pace"
	"github.com/horde/horde/horde/internal/plan"
)

// The schedule of relearning. Its clock is the frames offered to the store, so it stands while the robot rests.
const (
	fewestFrames    = 256     // to learn anything from, and between growths
	slowingFrames   = 20_000  // with each so many, growths come that much more seldom again
	longestInterval = 1 << 16 // between them

	// A lesson may take this share of each period on a desktop's core, so it keeps up on one many times slower.
	dutyCycle   = 0.05
	usualPeriod = 20 * time.Millisecond
)

// relearning is the state of a horde's learning from its experience.
type relearning struct {
	begun    bool
	answered []bool // by GVF, until it has begun; nil if none is

	grown, growing uint64 // the clock when the last lesson began, and when the present one did
	lesson         *lesson

	// Quarantined GVFs are tried again ever more seldom, as most would diverge again.
	retried, retryWait uint64
}

// A lesson is all that is ever learned from experience: it thins the store if that is crowded, grows
// features and fits every GVF to them, and rehearses the GVFs that have no answer.
type lesson struct {
	job  *pace.Job
	gvfs []int // to rehearse

	thinned experience.Sample
	model   *grown.Model
	pupil   *Horde
}

// Relearn grows features from what [Horde.Restore] or [Horde.Recall] gave the horde, and trains the GVFs
// that got no answer. It returns how many of those it trained. That takes a few seconds at most, and is
// done once: the first Step does it if nobody has.
func (h *Horde) Relearn() (trained int) {
	r, store := &h.relearning, h.past.store
	if r.begun {
		return 0
	}
	r.begun = true
	if store == nil || store.Offered < fewestFrames {
		return 0
	}
	var unanswered []int
	for gvf := range h.plan.Spec.GVFs {
		if r.answered == nil || !r.answered[gvf] {
			unanswered = append(unanswered, gvf)
		}
	}
	// A horde that has not changed takes up the very lessons that it had, and so goes on as if it had never stopped.
	last, interrupted := r.grown, r.growing
	if len(unanswered) > 0 {
		last, interrupted = store.Offered, 0
	}
	if last > 0 {
		h.beginLesson(last, unanswered, false)
		r.lesson.job.Done(math.MaxInt64)
		trained = h.finishLesson()
	}
	if interrupted > 0 {
		h.beginLesson(interrupted, nil, store.Crowded())
	}
	return trained
}

// keepRelearning runs after each step.
func (h *Horde) keepRelearning() {
	r, store := &h.relearning, h.past.store
	switch {
	case store == nil:
	case r.lesson != nil:
		allowance := dutyCycle * float64(cmp.Or(h.plan.Spec.Period, usualPeriod))
		if r.lesson.job.Done(int64(allowance * float64(store.Offered-r.growing))) {
			h.finishLesson()
		}
	case h.withheld > 0 && store.Offered >= max(r.retried+r.retryWait, fewestFrames):
		h.beginLesson(store.Offered, h.withheldGVFs(), store.Crowded())
		r.retried, r.retryWait = store.Offered, max(2*r.retryWait, 4*fewestFrames)
	case store.Crowded() || h.plan.Growth.GVFs > 0 && store.Offered >= nextGrowth(&h.plan.Growth, r.grown):
		h.beginLesson(store.Offered, nil, store.Crowded())
	}
}

func nextGrowth(g *plan.Growth, last uint64) uint64 {
	rate := min(g.Rate*(1+float64(last)/slowingFrames), plan.MostRate)
	return last + min(max(uint64(rate*float64(last)), fewestFrames, uint64(min(g.GVFs/2, 4*fewestFrames))), longestInterval)
}

// fading is what each thinning leaves of the weight of older experience. It halves in a little over one filling of the store.
const fading = 0.9

// beginLesson starts to learn from the frames before the given one.
func (h *Horde) beginLesson(before uint64, gvfs []int, thin bool) {
	p, store, l := h.plan, h.past.store, &lesson{gvfs: gvfs}
	// An overflow may be the fault of earlier frames, so a new try leaves them out. Divergence takes many frames to show.
	sample, from := store.Sample().Before(before), h.relearning.retried
	if h.withholdsDiverged() {
		from = 0
	}
	scaling, _ := h.encoder.MarshalBinary() // it cannot fail
	h.relearning.lesson, h.relearning.growing = l, before
	l.job = pace.Start(func(job *pace.Job) {
		defer runtime.KeepAlive(store)
		if len(sample.Clips) == 0 {
			return
		}
		if thin {
			sample.Fade(fading)
			sample = sample.Thin(store.Roomy(), job)
			l.thinned = sample
		}
		if p.Growth.GVFs > 0 {
			l.model = grown.Fit(p, sample, job)
		}
		l.pupil = rehearse(p, gvfs, sample.Since(from), scaling, job)
	})
}

// finishLesson puts what was learned to use, and returns how many GVFs got an answer.
func (h *Horde) finishLesson() (trained int) {
	r := &h.relearning
	l := r.lesson
	r.lesson, r.grown, r.growing = nil, r.growing, 0
	h.past.store.Keep(l.thinned)
	if l.model != nil {
		h.tick.grown, h.past.reliance = l.model.NewFeatures(), relianceOf(h.plan, l.model)
	}
	if l.pupil == nil {
		return 0
	}
	defer l.pupil.Close()
	return h.learnFrom(l.pupil, l.gvfs)
}

func (h *Horde) abandonLesson() {
	if l := h.relearning.lesson; l != nil {
		l.job.Stop()
	}
	h.relearning, h.tick.grown = relearning{begun: true}, nil
}
