package verify

import "github.com/horde/horde/horde/internal/kernel"

//go:generate go run ../vectorize

const (
	// A trace this heavy would drown all other evidence, so it is cut and its returns count as lost.
	maxOpen = 1e7
	// Values under this are zeroed before they decay into subnormals, which are slow.
	negligible = 1e-30
)

// The window.
const (
	youngShare     = 0.2 // of its age is a young GVF's window, so that its first errors are soon forgotten
	leastHorizons  = 6
	matureHorizons = 30
	longestWindow  = 1 << 24 // beyond it a block would be lost in a float32 total
)

// Surprise. Errors are squared in all of these.
const (
	armingOccasions = 24
	armingSteps     = 2000
	armingHorizons  = 10
	youngOccasions  = 128
	youngDoubt      = 5

	// An alarm is a statistic at this many times its record.
	peakFactor  = 16
	levelFactor = 9
	quietFactor = 4

	alarmStrikes  = 3   // blocks with a peak that high
	strikeSteps   = 512 // at most, between them
	ordinaryError = 30  // times the return's variance: a smaller peak needs no second strike
	bumpRise      = 1e4 // of a record, after peaks that raised no alarm

	levelRate   = 1.0 / 16
	levelClip   = 24   // times its record
	levelGrowth = 1.02 // of its record in a block

	shortestLull = 64 // steps
	lullDoubt    = 8
	lullMemory   = 0.9999 // of its record, per occasion

	// Records are never below these.
	smallShare = 0.01  // of the return's variance, per step of horizon
	roundoff   = 1e-10 // of the mean return's square

	maxSurprise  = 100
	surpriseHold = 2048 // steps, so that a scrape cannot miss a brief alarm
)

// weighGo advances the weights of the open starts. counted is 0 on a step that is to be left out, or else 1.
func weighGo(n int, w *weights, k *coefficients, gammas, rhos []float32, counted float32) {
	for i := range n {
		gamma := gammas[i]
		open := w.open[i] + 1
		squares := w.squares[i] + 1
		rho := kernel.If(open < maxOpen, rhos[i]*counted, 0)
		mass := rho * open
		seen := mass * (1 - gamma)
		w.starts[i] += rho
		w.seen[i] += seen
		w.seenSquared[i] += seen * seen
		w.length[i] += mass
		w.open[i] = mass * gamma
		w.squares[i] = rho * gamma * gamma * squares

		// With γ at 1 a cumulant that stays has no finite return, so it is given the usual time to run.
		stretch := kernel.If(gamma < 1, 1/(1-gamma), w.horizon[i])
		k.stretch[i] = w.stretch[i]
		k.kink[i] = kernel.If(gamma < 1, stretch, stretch+1) - w.stretch[i]
		k.ended[i] = kernel.If(gamma < w.gamma[i], 1, 0)
		k.gamma[i] = gamma
		k.rho[i] = rho
		k.squares[i] = squares
		k.mass[i] = mass
		w.stretch[i] = stretch
		w.gamma[i] = gamma
	}
}

// compareGo adds a step's TD errors, the predictions' and the baselines', to the open returns.
// Each is arranged so that a large offset cancels before it is rounded.
func compareGo(n int, r *running, k *coefficients, cumulant, prediction []float32) {
	for i := range n {
		c := cumulant[i]
		rho := k.rho[i]
		squares := k.squares[i]
		leak := 1 - k.gamma[i]
		carry := rho * k.gamma[i]

		delta := (c - leak*prediction[i]) + (prediction[i] - r.prediction[i])
		r.prediction[i] = prediction[i]
		cross := r.cross[i] + delta*squares
		r.error[i] += rho * delta * (r.cross[i] + cross)
		r.cross[i] = carry * cross

		meanDelta := c - leak*r.average[i]
		meanCross := r.meanCross[i] + meanDelta*squares
		r.meanError[i] += rho * meanDelta * (r.meanCross[i] + meanCross)
		r.meanCross[i] = carry * meanCross
		r.excess[i] += k.mass[i] * meanDelta

		change := c - r.cumulant[i]
		holdDelta := change*k.stretch[i] + c*k.kink[i]
		holdCross := r.holdCross[i] + holdDelta*squares
		r.holdError[i] += rho * holdDelta * (r.holdCross[i] + holdCross)
		r.holdCross[i] = carry * holdCross
		r.cumulant[i] = c

		event := kernel.If(change*c != 0, 1, k.ended[i])
		r.events[i] += kernel.If(0 < rho, event, 0)
		followed := kernel.If(0 < rho, delta, 0)
		r.high[i], r.low[i] = max(r.high[i], followed), min(r.low[i], followed)
	}
}

// tallyGo adds a block's weights to the totals, and sets the horizon and the share of the window to keep.
func tallyGo(n int, t *totals, h *history, block *weights, keeps []float32, steps, residuals, window float32) {
	for i := range n {
		age := h.age[i] + steps
		seen := t.seen[i] + block.seen[i]
		length := h.length[i] + block.length[i]
		horizon := max(1, min(age, kernel.If(negligible < seen, length/seen, age)))
		span := max(leastHorizons*horizon, min(youngShare*age, max(window, matureHorizons*horizon)))
		keep := 1 / (1 + steps/min(span, longestWindow))
		h.age[i] = age
		h.everSeen[i] += block.seen[i]
		h.length[i] = keep * length
		t.seen[i] = keep * seen
		t.seenSquared[i] = keep * keep * (t.seenSquared[i] + block.seenSquared[i])
		t.starts[i] = keep * (t.starts[i] + block.starts[i])
		t.open[i] = keep * block.open[i]
		t.residuals[i] = keep * (t.residuals[i] + residuals)
		block.horizon[i] = horizon
		keeps[i] = keep
	}
}

// raise returns a record after a new value. Once surprise is armed, it rises no further than the limit.
func raise(record, value, limit, armed float32) float32 {
	return max(record, kernel.If(0 < armed, min(value, limit), value))
}

// judgeGo sets surprise. TD errors follow no known distribution, so four statistics are each held
// against their own record: the block's highest and lowest error, the level of those, and the time without an
// event. Records rise by bounded steps, so that one fault does not hide the next, and fade only
// when events occur, so that rare ones are remembered.
func judgeGo(n int, t *totals, h *history, r *running, block *weights, keeps []float32, steps float32) {
	for i := range n {
		armed := h.armed[i]
		happened := min(r.events[i], 1)
		fade := kernel.If(0 < happened, kernel.If(0 < armed, kernel.Sqrt(keeps[i]), keeps[i]), 1)
		horizon := block.horizon[i]
		variance := kernel.Abs(t.meanError[i]) / max(t.seen[i], 1)
		floor := smallShare*variance/horizon + roundoff*r.average[i]*r.average[i] + negligible

		high, low := r.high[i]*r.high[i], r.low[i]*r.low[i]
		highRecord, lowRecord := max(h.highRecord[i]*fade, floor), max(h.lowRecord[i]*fade, floor)
		// Young records are short, so it takes more to break them. And errors of one sign can be slow to
		// appear, so at first each sign is excused by the other's record.
		youth := min(1, youngOccasions/(h.occasions[i]+1))
		caution := 1 + youngDoubt*youth*youth
		excuse := youth * youth * youth * max(highRecord, lowRecord)
		ratio := max(high/max(highRecord, excuse), low/max(lowRecord, excuse)) / (peakFactor * caution)

		// An error far beyond the signal's own spread may be a rare bump, so the records stand still for
		// a while, to see if more follow. One within it is an ordinary reading at the wrong time.
		strike := kernel.If(ratio < 1, 0, armed)
		ordinary := kernel.If(max(high, low) < ordinaryError*variance, alarmStrikes, 1)
		strikes := h.strikes[i] + strike*kernel.If(0 < h.strikes[i], 1, ordinary)
		surprise := kernel.If(strikes < alarmStrikes, min(ratio, max(strikes, 1)/alarmStrikes), ratio)
		wait := kernel.If(strikes < alarmStrikes, max(strike*strikeSteps, h.wait[i]), h.wait[i]) - steps
		highest, lowest := max(h.highest[i], high), max(h.lowest[i], low)
		rise := kernel.If(strikes < alarmStrikes, bumpRise, peakFactor)
		h.highRecord[i] = kernel.If(0 < wait, highRecord, raise(highRecord, highest, rise*max(highRecord, excuse), armed))
		h.lowRecord[i] = kernel.If(0 < wait, lowRecord, raise(lowRecord, lowest, rise*max(lowRecord, excuse), armed))
		h.highest[i], h.lowest[i] = kernel.If(0 < wait, highest, 0), kernel.If(0 < wait, lowest, 0)
		h.strikes[i], h.wait[i] = kernel.If(0 < wait, strikes, 0), max(wait, 0)

		// One block can add only so much to the level, which is for errors that last.
		levelRecord := max(h.levelRecord[i]*fade, floor)
		peak := raise(negligible, max(high, low), levelClip*levelRecord, armed)
		level := h.level[i] + kernel.If(0 < block.starts[i], levelRate, 0)*(peak-h.level[i])
		surprise = max(surprise, level/(levelFactor*caution*levelRecord))
		h.levelRecord[i] = raise(levelRecord, level, levelGrowth*max(h.levelRecord[i], floor), armed)
		h.level[i] = level

		quiet := h.quiet[i] + block.starts[i]
		quietRecord := max(h.quietRecord[i], shortestLull)
		// A record that is a large share of the past, as when events come in a few clusters, says little.
		doubt := 1 + lullDoubt*caution*quietRecord/max(h.age[i]-quiet, quietRecord)
		lull := quiet / (quietFactor * doubt * quietRecord)
		surprise = max(surprise, kernel.If(0 < happened, 0, lull*lull))
		longest := raise(lullMemory*quietRecord, quiet, quietFactor*quietRecord, armed)
		h.quietRecord[i] = kernel.If(0 < happened, longest, quietRecord)
		h.quiet[i] = kernel.If(0 < happened, 0, quiet)

		surprise = kernel.If(0 < armed, kernel.If(surprise < maxSurprise, surprise, maxSurprise), 0)
		expiry := h.surpriseExpiry[i] - steps
		held := kernel.If(0 < expiry, t.surprise[i], 0)
		t.surprise[i] = max(surprise, held)
		h.surpriseExpiry[i] = kernel.If(surprise < held, expiry, surpriseHold)

		occasions := h.occasions[i] + happened
		old := kernel.If(h.age[i] < max(armingSteps, armingHorizons*horizon), 0, 1)
		h.armed[i] = max(armed, kernel.If(occasions < armingOccasions, 0, old))
		h.occasions[i] = occasions
	}
}

// settleGo moves the mean baseline, and a block's errors into the totals.
func settleGo(n int, t *totals, h *history, r *running, block *weights, keeps []float32) {
	for i := range n {
		// What rounding keeps out of the average stays in the excess, so nothing is lost in a long run.
		everSeen := h.everSeen[i]
		average := r.average[i] + kernel.If(0 < everSeen, r.excess[i]/everSeen, 0)
		move := average - r.average[i]
		r.excess[i] -= move * everSeen
		r.average[i] = average

		// To the open returns, the move is one more TD error.
		meanCross := r.meanCross[i] + move*block.squares[i]
		meanError := r.meanError[i] + move*(r.meanCross[i]+meanCross)
		r.meanCross[i] = meanCross

		keep := keeps[i]
		t.error[i] = keep * (t.error[i] + r.error[i])
		t.largest[i] = keep * max(t.largest[i], kernel.Abs(r.error[i]))
		t.meanError[i] = keep * (t.meanError[i] + meanError)
		t.holdError[i] = keep * (t.holdError[i] + r.holdError[i])
		t.events[i] = keep * (t.events[i] + r.events[i])
		t.residual[i] = keep * (t.residual[i] + r.residual[i])
		r.error[i] = 0
		r.meanError[i] = 0
		r.holdError[i] = 0
		r.events[i] = 0
		r.residual[i] = 0
		r.high[i], r.low[i] = 0, 0
	}
}

// fadeWeightsGo ages the open starts and begins a block.
func fadeWeightsGo(n int, w *weights, keeps, horizons []float32) {
	for i := range n {
		w.squares[i] *= keeps[i]
		w.open[i] *= keeps[i]
		w.horizon[i] = horizons[i]
		w.starts[i] = 0
		w.seen[i] = 0
		w.seenSquared[i] = 0
		w.length[i] = 0
	}
}

func fadeCrossesGo(n int, r *running, keeps []float32) {
	for i := range n {
		r.cross[i] = kernel.Cut(r.cross[i]*keeps[i], negligible)
		r.meanCross[i] = kernel.Cut(r.meanCross[i]*keeps[i], negligible)
		r.holdCross[i] = kernel.Cut(r.holdCross[i]*keeps[i], negligible)
	}
}

func spreadGo(n int, k *coefficients, gamma, rho, squares, mass, stretch, kink, ended float32) {
	for i := range n {
		k.gamma[i] = gamma
		k.rho[i] = rho
		k.squares[i] = squares
		k.mass[i] = mass
		k.stretch[i] = stretch
		k.kink[i] = kink
		k.ended[i] = ended
	}
}

func spreadWeightsGo(n int, w *weights, squares, open, starts, seen, seenSquared, length float32) {
	for i := range n {
		w.squares[i] = squares
		w.open[i] = open
		w.starts[i] = starts
		w.seen[i] = seen
		w.seenSquared[i] = seenSquared
		w.length[i] = length
	}
}

func addGo(n int, dst, x []float32) {
	for i := range n {
		dst[i] += x[i]
	}
}
