package auto

import (
	"github.com/horde/horde/horde/internal/journal"
	"github.com/horde/horde/horde/internal/kernel"
	"github.com/horde/horde/horde/internal/learner"
	"github.com/horde/horde/horde/internal/stack"
)

// The cumulant and its averages.
const (
	warmUp = 8       // frames that are not learned from: devices often start with a few wild readings
	oldest = 1 << 23 // where the age stops, as float32 could not count on

	// The cumulant is followed at most this many times as far in a step as it has lately moved.
	// A spike then leaves little mark, while a true jump gets through in a few frames.
	mostJumps = 2

	frames0, frames1, frames2 = 2.0, 4.0, 16.0 // the averages' time constants
)

// The heads' step sizes, as shares of α. Each halves after so many visits to an average feature, and falls on to a floor.
const (
	slowStart, slowVisits, slowFloor = 0.1, 16, 0.0005
	fastVisits, fastFloor            = 600, 0.2

	// The more the blend leans on the fast head, the more the slow head has to catch up.
	catchUp = 0.3

	// An event's worth spreads back by diffusion, in a time that grows with the square of its distance.
	// So the slow head speeds up by the square of the horizon over this one.
	shortHorizon = 6
)

// The blend and the mix.
const (
	// They forget at a rate of forgetting/age, as the heads keep improving, until they span this many frames and horizons.
	forgetting                   = 1.2
	windowFrames, windowHorizons = 100_000, 5000

	// The unfinished part of a return is taken to be most of what is predicted. The whole of it would
	// let a prediction confirm itself.
	bootstrap = 0.7

	ridgeSamples                      = 5       // independent ones, whose worth pulls each weight to its prior
	mostHeadWeight, mostAverageWeight = 1.5, 50 // to extrapolate, an average needs about the horizon more

	// A guess's odds start at 1, or holding's at holdPrior. They fall with its loss, and more sharply
	// by sharpening for each horizon that the records span.
	holdPrior, sharpening = 3, 0.2
)

// These keep values from going subnormal or overflowing.
const (
	tiny, tinySquare, leastTrust, tieBreak = 1e-17, 1e-35, 1e-9, 1e-32
	hugeSquare, hugeHead, worstLoss        = 1e36, 1e35, 30
)

// follow moves an average, which is kept less the cumulant, to a cumulant that has changed.
func follow(average, change, keep float32) float32 { return kernel.Cut((average-change)*keep, tiny) }

// observeGo takes in the new cumulant and continuation. sound is 0 in a wild frame, where a cumulant that
// jumps is predicted from like any other but leaves no mark. linked is 1 in a gap that lost no frames.
func observeGo(n int, l *blender, f *frame, s *learner.Step, sound, linked float32) {
	for i := range n {
		reading, before, unbroken, jump := s.Cumulant[i], l.cumulant[i], s.Rho[i], l.jump[i]
		believed := kernel.If(kernel.Abs(reading-before) > mostJumps*jump, sound, 1)
		reach := kernel.If(jump > 0, mostJumps*max(jump, l.wildJump[i]), hugeHead)
		c := kernel.If(kernel.Abs(reading-before) > reach, before+kernel.If(reading > before, reach, -reach), reading)
		age, change := min(l.age[i]+unbroken, oldest), c-before
		l.jump[i] = kernel.If(age > warmUp+1, max(jump, believed*kernel.Abs(change)), 0)
		current := kernel.If(l.wildJump[i] > 0, 1-believed, linked) // the averages stood still while c was not believed
		l.wildJump[i] = kernel.If(believed > 0, 0, kernel.Abs(change))

		// A step counts as often as there are returns open, which makes these the means of a return.
		returns := kernel.If(age > warmUp+1, l.returns[i], 0) + unbroken
		counted := kernel.If(age > warmUp+1, l.counted[i], 0) + unbroken*returns
		share := kernel.If(age > warmUp+1, unbroken*returns/counted, 1)
		l.age[i], l.returns[i], l.counted[i] = age, unbroken*s.Gamma[i]*returns, counted
		mean := l.mean[i] - change
		mean = kernel.Cut(mean-mean*share, tiny)

		// Where γ is 1 the horizon is at most the age, however long ago the last ending was.
		ends, wasEnding := 1-s.Gamma[i], l.ending[i]
		ending := kernel.If(share < 1, wasEnding+share*(ends-wasEnding), ends)
		ending = kernel.If(ends > 0, ending, max(ending, 1/(age+1)))
		h, stretch := 1/ending, 1/max(ends, ending)
		shift := stretch*change + before*(stretch-l.stretch[i])
		l.ending[i], f.reading[i], f.hold[i], f.shift[i] = ending, reading, c*stretch, shift
		f.guess[toMean][i] = h*mean + c*(h-stretch)
		l.cumulant[i], l.mean[i] = kernel.If(believed > 0, c, before), kernel.If(believed > 0, mean, l.mean[i])
		l.stretch[i] = kernel.If(believed > 0, stretch, l.stretch[i])

		keep := kernel.If(share < 1, max(unbroken, current), 0)
		a0, a1, a2 := l.averages[0][i], l.averages[1][i], l.averages[2][i]
		b0, b1, b2 := follow(a0, shift, keep*(1-1/frames0)), follow(a1, shift, keep*(1-1/frames1)), follow(a2, shift, keep*(1-1/frames2))
		f.term[0][i], f.term[1][i], f.term[2][i] = b0, b1, b2
		l.averages[0][i], l.averages[1][i], l.averages[2][i] = kernel.If(believed > 0, b0, a0), kernel.If(believed > 0, b1, a1), kernel.If(believed > 0, b2, a2)
	}
}

// restGo moves the level a share of the way to holding, which is the answer while nothing changes.
func restGo(n int, l *blender, s *learner.Step, share float32) {
	for i := range n {
		hold := s.Cumulant[i] / max(max(1-s.Gamma[i], l.ending[i]), tiny)
		l.level[i] = hold + kernel.Cut((1-share)*(l.level[i]-hold), tiny)
	}
}

// predictGo sums the blend, and then the mix.
func predictGo(n int, l *blender, f *frame, s *learner.Step) {
	for i := range n {
		unbroken := s.Rho[i]
		a0, a1, a2, mean := f.term[0][i], f.term[1][i], f.term[2][i], f.guess[toMean][i]
		t0, t1, t2, t3 := a0, a1-a0, a2-a1, mean-a2
		t4, t5 := kernel.Cut(mean-a1+f.next[i], tiny), kernel.Cut(f.next[n:][i], tiny)
		// A gap's frame is left out of the fit, so that two gaps in a row do no more than one.
		f.term[0][i], f.term[1][i], f.term[2][i], f.term[3][i], f.term[4][i], f.term[5][i] = unbroken*t0, unbroken*t1, unbroken*t2, unbroken*t3, unbroken*t4, unbroken*t5
		rest := l.blend.Weights[0][i]*t0 + l.blend.Weights[1][i]*t1 + l.blend.Weights[2][i]*t2 + l.blend.Weights[3][i]*t3 + l.blend.Weights[4][i]*t4
		blend := rest + l.blend.Weights[5][i]*t5
		f.rest[i], f.blend[i] = rest, blend

		hold := f.hold[i]
		low, high := s.Least[i]-hold, s.Most[i]-hold
		byBlend, byHead := limit(blend, low, high), limit(mean+f.next[i], low, high)
		f.guess[toBlend][i], f.guess[toHead][i] = byBlend, byHead
		mix := l.trust[toMean][i]*mean + l.trust[toHead][i]*byHead + l.trust[toBlend][i]*byBlend
		f.mix[i] = mix

		// The mix would hide heads that are about to overflow. Their size gets the GVF quarantined as diverged.
		size := kernel.Abs(t4) + kernel.Abs(t5)
		f.prediction[i] = kernel.If(size < hugeHead, hold+mix, size)
	}
}

// learnGo fills in the heads' journal entry, and works out what the step means for the blend's targets.
func learnGo(n int, l *blender, f *frame, s *learner.Step, e *journal.Entry, overlap float32) {
	for i := range n {
		unbroken := s.Rho[i]
		// A cumulant that reads predictions has changed since Predict saw it.
		c, gamma := l.cumulant[i], s.Gamma[i]
		span := (1 - gamma) * l.stretch[i]
		excess := s.Cumulant[i] - f.reading[i] + c*kernel.Cut(1-span, 3e-7) // exactly 0 for a constant γ
		surprise := excess + f.shift[i]                                     // the TD error of holding

		// A Dutch trace keeps α·z·x under 1, so a feature that stays on cannot make a step overshoot.
		alpha, d := l.Alpha[i], unbroken*l.decay[i]
		weight := unbroken * max(1-alpha*d*l.trace[i], 0)
		trace := d*f.nextTrace[i] + weight*overlap
		e.D[i], e.C[i], e.D[n:][i], e.C[n:][i] = d, weight, d, weight
		l.decay[i], l.trace[i] = gamma*l.Lambda[i], trace

		slow, fast := f.next[i], f.rest[i]+f.next[n:][i]
		slowStep := unbroken * alpha * l.slowRate[i] * kernel.Cut(excess-(1-gamma)*f.guess[toMean][i]+gamma*slow-l.slow[i], tiny)
		fastStep := unbroken * alpha * l.fastRate[i] * kernel.Cut(surprise+gamma*fast-l.fast[i], tiny)
		e.A[i], e.A[n:][i] = slowStep, fastStep
		l.slow[i], l.fast[i] = slow+slowStep*trace, fast+fastStep*trace

		// A gap ends the open returns with the prediction that was made before it.
		f.earned[i], f.carry[i] = kernel.If(unbroken > 0, surprise, l.expected[i]), unbroken*gamma
		l.expected[i] = f.blend[i]
		f.squares[i] = unbroken * (l.squares[i] + 1)
		l.squares[i] = gamma * gamma * f.squares[i]
	}
}

// judgeGo adds a step to the squared errors of a guess's earlier values. Each of those errors is the
// discounted sum of the guess's TD errors since.
func judgeGo(n int, r *record, guess []float32, f *frame) {
	for i := range n {
		// A gap leaves no squares, and adds no loss.
		carry, before := f.carry[i], r.cross[i]
		delta := f.earned[i] + carry*guess[i] - r.last[i]
		cross := kernel.If(f.squares[i] > 0, before+delta*f.squares[i], -before)
		r.loss[i] += delta * (before + cross)
		r.cross[i], r.last[i] = kernel.Cut(carry*cross, tiny), guess[i]
	}
}

// settle returns a record's loss once the open returns end as the mix expects, which the guess misses by so much.
func settle(loss, cross, squares, miss float32) float32 {
	return max(loss+miss*(2*cross+miss*squares), 0) + tinySquare
}

func odds(loss, least, sharpness float32) float32 {
	ratio := min(loss/least, worstLoss)
	return kernel.Exp(max(sharpness*(1/ratio-ratio), -worstLoss))
}

// weighGo lets the records forget, and shares out the trust by their losses.
func weighGo(n int, l *blender, f *frame) {
	hold, mean, head, blend := &l.records[toHold], &l.records[toMean], &l.records[toHead], &l.records[toBlend]
	for i := range n {
		age, h := l.age[i], 1/l.ending[i]
		rate := forgettingRate(age, h)
		size := hold.loss[i] + mean.loss[i] + head.loss[i] + blend.loss[i]
		keep := kernel.If(size < hugeSquare, kernel.If(age > warmUp, 1/(1+fitPeriod*rate), 0), 0)
		hold.loss[i], hold.cross[i] = fade(hold.loss[i], keep), fade(hold.cross[i], keep)
		mean.loss[i], mean.cross[i] = fade(mean.loss[i], keep), fade(mean.cross[i], keep)
		head.loss[i], head.cross[i] = fade(head.loss[i], keep), fade(head.cross[i], keep)
		blend.loss[i], blend.cross[i] = fade(blend.loss[i], keep), fade(blend.cross[i], keep)
		squares, mix := keep*l.squares[i], f.mix[i]
		l.squares[i] = squares

		// While nothing has happened all guesses tie, and the mean must not be trusted with the first jump.
		holdLoss := settle(hold.loss[i], hold.cross[i], squares, mix)
		meanLoss := settle(mean.loss[i], mean.cross[i], squares, mix-mean.last[i]) + tieBreak
		headLoss := settle(head.loss[i], head.cross[i], squares, mix-head.last[i]) + tieBreak
		blendLoss := settle(blend.loss[i], blend.cross[i], squares, mix-blend.last[i])

		least, sharpness := min(min(holdLoss, meanLoss), min(headLoss, blendLoss)), 1+sharpening/(rate*h)
		holdOdds, meanOdds := holdPrior*odds(holdLoss, least, sharpness), odds(meanLoss, least, sharpness)
		headOdds, blendOdds := odds(headLoss, least, sharpness), odds(blendLoss, least, sharpness)
		share := 1 / (holdOdds + meanOdds + headOdds + blendOdds)
		l.trust[toMean][i] = kernel.Cut(meanOdds*share, leastTrust)
		l.trust[toHead][i] = kernel.Cut(headOdds*share, leastTrust)
		l.trust[toBlend][i] = kernel.Cut(blendOdds*share, leastTrust)
	}
}

func forgettingRate(age, h float32) float32 {
	return max(forgetting/age, 1/(windowFrames+windowHorizons*h))
}

// fade forgets a share of a sum, or all of it if the sums have overflowed.
func fade(sum, keep float32) float32 { return kernel.If(keep > 0, kernel.Cut(sum*keep, tinySquare), 0) }

func limit(weight, low, high float32) float32 { return min(max(weight, low), high) }

// scheduleGo sets the step sizes, how much the blend keeps of its past, and what its open targets have yet to earn.
func scheduleGo(n int, l *blender, keep, coming []float32) {
	for i := range n {
		age := l.age[i]
		started := kernel.If(age > warmUp, 1, 0)
		far := max(l.Episodic[i]/(l.ending[i]*shortHorizon), 1)
		fastRate := started * max(1/(1+age*(l.visitRate/fastVisits)), fastFloor)
		slowRate := started * min(far*far*max(slowStart/(1+age*(l.visitRate/slowVisits)), slowFloor), 1)
		l.slowRate[i] = max(slowRate, catchUp*l.blend.Weights[5][i]*fastRate)
		l.fastRate[i] = fastRate

		rate := forgettingRate(age, 1/l.ending[i])
		keep[i], coming[i] = started/(1+fitPeriod*rate), bootstrap*l.expected[i]
		l.jump[i] = kernel.Cut(l.jump[i]/(1+fitPeriod/forgetting*rate), tiny)
	}
}

// reversionGo finds the prior of the averages' terms, which add up to the way back to the mean.
// How far the cumulant goes that way is one number, which takes little data to find.
func reversionGo(n int, share []float32, y, a [][]float32) {
	for i := range n {
		squares := a[0][i] + a[2][i] + a[5][i] + a[9][i] + 2*(a[1][i]+a[3][i]+a[4][i]+a[6][i]+a[7][i]+a[8][i])
		share[i] = limit((y[0][i]+y[1][i]+y[2][i]+y[3][i])/(max(squares, 0)+tinySquare), 0, 1)
	}
}

// assumeGo sets the priors' pulls, and the bounds of the averages' weights.
func assumeGo(n int, l *blender, p []stack.Prior) {
	for i := range n {
		// Samples of a term are independent once it, or the return, has had time to change.
		h := 1 / l.ending[i]
		pull := ridgeSamples * forgettingRate(l.age[i], h)
		p[0].Pull[i], p[1].Pull[i], p[2].Pull[i], p[3].Pull[i] = pull*min(h, frames0), pull*min(h, frames1), pull*min(h, frames2), pull*h
		p[0].Least[i], p[0].Most[i] = -mostAverageWeight-h, mostAverageWeight+h
	}
}
