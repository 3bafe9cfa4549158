package grown

import (
	"math"
	"slices"

	"github.com/horde/horde/horde/internal/experience"
	"github.com/horde/horde/horde/internal/kernel"
	"github.com/horde/horde/horde/internal/pace"
	"github.com/horde/horde/horde/internal/plan"
	"github.com/horde/horde/horde/signal"
)

// A tape holds every signal's value on each frame of some experience.
type tape struct {
	plan       *plan.Plan
	job        *pace.Job
	values     []float32 // a row of slots for each frame, and padding
	weights    []float32 // of the frames
	broken     []bool
	intervened []bool
	total      float32 // of the weights
	missing    bool    // some reading is
}

func record(p *plan.Plan, past experience.Sample, job *pace.Job) *tape {
	frames, slots := past.Len(), p.Slots()
	t := &tape{plan: p, job: job, values: make([]float32, frames*slots+kernel.Lanes), weights: make([]float32, frames), broken: make([]bool, frames), intervened: make([]bool, frames)}
	signals := p.NewSignals()
	in := signal.Inputs{Readings: make([]float64, past.Width-1), Predictions: make([]float32, len(p.GVFs))}
	var total float64
	for frame, visit := range past.Frames() {
		missing := visit.Load(&in)
		t.intervened[frame], in.Intervened = in.Intervened, false // with hindsight, stepBack knows better what to cut
		signals.ReadFrame(&in, visit.Broken)
		signals.Choose(&in)
		row := t.values[frame*slots:][:slots]
		copy(row, signals.Values)
		for slot := 0; missing && slot < slots; slot++ {
			if slices.ContainsFunc(p.Info(plan.Slot(slot)).Sensors, func(s int) bool { return math.IsNaN(in.Readings[s]) }) {
				row[slot] = float32(math.NaN())
			}
		}
		t.weights[frame], t.broken[frame], t.missing = visit.Weight, visit.Broken, t.missing || missing
		total += float64(visit.Weight)
		job.Spend(30 + 5*slots)
	}
	t.total = float32(total)
	return t
}

// A transition is the step into a frame, by lane.
type transition struct{ cumulant, gamma, rho, intervened []float32 }

// returns works out the returns of some GVFs, one in each lane, from the last frame to the first.
type returns struct {
	*tape
	plan.Selections
	lanes     int
	behaviour bool // take the robot's own policy for each GVF's

	unaided []float32 // 1 in a lane that asks what would happen if nothing intervened
	none    []float32 // zeros
	stretch []float32
	horizon []float32 // in frames
	usual   []float32 // what a return exceeds holding by, at a first guess

	guess, excess []float32 // the guess for the present frame, and how far its return exceeds that
	target, rho   []float32 // the return less holding, and its weight
	seen          []float32 // the share of the return that came before any intervention
	futile        []float32 // 1 during an intervention that failed to prevent the question's end
}

func (t *tape) returnsOf(gvfs []int32, behaviour bool) *returns {
	n := kernel.Pad(len(gvfs))
	r := &returns{tape: t, Selections: t.plan.Select(gvfs), lanes: n, behaviour: behaviour}
	r.stretch = byLane(gvfs, func(gvf int32) float32 { return stretch(t.plan, gvf) })
	r.unaided = byLane(gvfs, func(gvf int32) float32 { return kernel.If(t.plan.GVFs[gvf].Unaided, 1, 0) })
	r.horizon = slices.Clone(r.stretch)
	for _, vector := range []*[]float32{&r.none, &r.futile, &r.seen, &r.usual, &r.guess, &r.excess, &r.target, &r.rho} {
		*vector = make([]float32, n)
	}
	if !slices.Contains(r.stretch[:len(gvfs)], 0) {
		return r
	}
	earned, ended := make([]float32, n), make([]float32, n)
	var scratch kernel.Scratch
	for frame, weight := range t.weights {
		scratch.Reset()
		into := r.into(frame, &scratch)
		tally(n, earned, ended, into.cumulant, into.gamma, weight)
		t.job.Spend(30 + n)
	}
	for lane := range gvfs {
		if r.stretch[lane] == 0 { // one more ending keeps these finite if there has been none
			r.usual[lane], r.horizon[lane] = earned[lane]/(ended[lane]+1), t.total/(ended[lane]+1)
		}
	}
	return r
}

func (r *returns) into(frame int, scratch *kernel.Scratch) transition {
	values := r.values[frame*r.plan.Slots():]
	into := transition{cumulant: r.Cumulant.Vector(values, r.lanes, scratch), gamma: r.Gamma.Vector(values, r.lanes, scratch)}
	into.intervened = r.none
	if r.intervened[frame] {
		into.intervened = r.unaided
	}
	if r.behaviour {
		into.rho = scratch.Filled(r.lanes, kernel.If(r.broken[frame], 0, 1))
	} else {
		into.rho = r.Rho.Vector(values, r.lanes, scratch)
	}
	return into
}

// walk visits the frames from the last to the first, with target and rho set for each. A return that is
// cut short ends with a guess: the given function's for that frame, or if there is none, its mirror.
func (r *returns) walk(guess func(frame int) []float32, visit func(frame int)) {
	var scratch [2]kernel.Scratch
	next := transition{r.none, r.none, r.none, r.none}
	for frame := len(r.weights) - 1; frame >= 0; frame-- {
		scratch[frame%2].Reset()
		into := r.into(frame, &scratch[frame%2])
		guessed := r.usual
		if guess != nil {
			guessed = guess(frame)
		} else if frame == len(r.weights)-1 || r.broken[frame+1] {
			guessed = r.mirror(frame, into.cumulant, &scratch[frame%2])
		}
		stepBack(r.lanes, r, &next, into.cumulant, guessed)
		visit(frame)
		next = into
		r.job.Spend(40 + r.lanes)
	}
}

// mirror guesses that what followed a frame was like what led to it. To guess that the cumulant held would
// put one reading's noise, many times over, into all the returns before it.
func (r *returns) mirror(last int, cumulant []float32, scratch *kernel.Scratch) []float32 {
	m := mirroring{scratch.Filled(r.lanes, 0), scratch.Filled(r.lanes, 0), scratch.Filled(r.lanes, 1)}
	first := max(last-2*int(slices.Max(r.stretch)), 0)
	var own kernel.Scratch
	for frame := last; frame >= first && (frame == last || !r.broken[frame+1]); frame-- {
		own.Reset()
		reflect(r.lanes, &m, r, r.into(frame, &own).cumulant, cumulant)
		r.job.Spend(40 + r.lanes)
	}
	divide(r.lanes, m.sum, m.total, 0)
	subtract(r.lanes, m.sum, r.usual, m.sum)
	return m.sum
}

// mirroring is a weighted sum of how far the return of holding the last cumulant exceeds that of earlier ones.
type mirroring struct{ sum, total, weight []float32 }

// at returns a row of targets, and one of their weights, for each of some frames in ascending order.
func (r *returns) at(frames []int, guess func(frame int) []float32, targets, rhos []float32) {
	sample := len(frames) - 1
	r.walk(guess, func(frame int) {
		if sample >= 0 && frames[sample] == frame {
			copy(targets[sample*r.lanes:], r.target)
			if rhos != nil {
				copy(rhos[sample*r.lanes:], r.rho)
			}
			sample--
		}
	})
}
