package grown

import (
	"github.com/horde/horde/horde/internal/kernel"
	"github.com/horde/horde/horde/internal/learner"
	"github.com/horde/horde/horde/internal/stack"
)

// Beyond these, values are taken for zero or for overflow.
const tiny, tinySquare, huge, mostDoubt = 1e-17, 1e-35, 1e30, 1e6

// tallyGo adds a step to the sums of the cumulant and of 1-γ.
func tallyGo(n int, earned, ended, cumulant, gamma []float32, weight float32) {
	for i := range n {
		known := kernel.Abs(cumulant[i] + gamma[i])
		earned[i] += kernel.If(known < huge, weight*cumulant[i], 0)
		ended[i] += kernel.If(known < huge, weight*(1-gamma[i]), 0)
	}
}

// leastSeen is how much of a return must come before an intervention for it to count. If the rest were guessed from
// the model, returns that are nearly all guess would soon outnumber the real ones, and wear the model down.
const leastSeen = 0.5

// stepBackGo moves the returns from a frame to the one before, whose cumulant is c and whose return is guessed to
// exceed holding by guess. The trace is that of Retrace (Munos, Stepleton, Harutyunyan and Bellemare, 2016).
func stepBackGo(n int, r *returns, into *transition, c, guess []float32) {
	for i := range n {
		next, gamma, stretch := into.cumulant[i], into.gamma[i], r.stretch[i]
		rho := kernel.If(kernel.Abs(next+gamma+c[i]) < huge, kernel.If(into.rho[i] > 0, into.rho[i], 0), 0)
		futile := into.intervened[i] * kernel.If(gamma > 0, r.futile[i], 1)
		cut := into.intervened[i] - futile
		rho = (1 - cut) * rho
		seen := kernel.If(rho > 0, 1-gamma+gamma*r.seen[i], 1-cut)
		r.futile[i], r.seen[i] = futile, seen
		earned := kernel.If(stretch > 0, stretch*(next-c[i]), next) // beyond holding
		delta := kernel.If(rho > 0, earned+gamma*r.guess[i]-guess[i], 0)
		later := kernel.If(rho > 0, gamma*r.excess[i], 0)
		r.guess[i], r.excess[i] = guess[i], kernel.Cut(rho*delta+min(rho, 1)*later, tiny)
		r.target[i], r.rho[i] = guess[i]+delta+later, kernel.If(seen < leastSeen, 0, rho)
	}
}

func reflectGo(n int, m *mirroring, r *returns, earlier, last []float32) {
	for i := range n {
		weight, excess := m.weight[i], r.stretch[i]*(last[i]-earlier[i])
		m.sum[i] += kernel.If(kernel.Abs(excess) < huge, weight*excess, 0)
		m.total[i], m.weight[i] = m.total[i]+weight, kernel.Cut(weight*max(1-2/max(r.stretch[i], 1), 0), tiny)
	}
}

func subtractGo(n int, dst, x, y []float32) {
	for i := range n {
		dst[i] = x[i] - y[i]
	}
}

func addSquaresGo(n int, sum, x []float32, weight float32) {
	for i := range n {
		kept := kernel.Cut(x[i], tiny)
		sum[i] += weight * kept * kept
	}
}

// divideGo gives zero where there is next to nothing to divide by.
func divideGo(n int, dst, by []float32, offset float32) {
	for i := range n {
		dst[i] = kernel.If(by[i]+offset > tiny, dst[i]/(by[i]+offset), 0)
	}
}

// temperGo keeps the learner's guess at a duration from far exceeding the direct estimate. One long wait raises
// all of a linear learner's guesses, and even a small share of that would spoil the short ones.
func temperGo(n int, l *Layer, tempered, base, direct []float32) {
	for i := range n {
		most := mostExcess * direct[i]
		tempered[i] = kernel.If(l.uses[i]*l.duration[i] > 0, kernel.If(base[i] > most, most, base[i]), base[i])
	}
}

// differGo turns an estimate into the way to it from the learner's prediction.
func differGo(n int, estimate []float32, l *Layer, s *learner.Step, base []float32) {
	for i := range n {
		way := min(max(s.Cumulant[i]*l.stretch[i]+estimate[i], s.Least[i]), s.Most[i]) - base[i]
		estimate[i] = kernel.If(kernel.Abs(way) < huge, kernel.Cut(l.uses[i]*way, tiny), 0)
	}
}

func combineGo(n int, l *Layer, f *frame, base []float32) {
	w := l.stack.Weights
	for i := range n {
		linear, boosted, direct := f.terms[byLinear][i], f.terms[byBoosted][i], f.terms[byDirect][i]
		// Linear and boosted are nearly the same, so the ridge would not let their weights differ.
		f.terms[byLinear][i] = linear - boosted
		correction := w[byLinear][i]*(linear-boosted) + w[byBoosted][i]*boosted + w[byDirect][i]*direct
		f.correction[i], f.prediction[i] = correction, base[i]+correction

		// The error of a duration grows with its length, and would drown what matters: the short ones.
		length, short := base[i]+direct, l.duration[i]
		weight := kernel.If(short*short > 0, 1/(length*length+short*short), 1)
		f.weight[i] = weight
		f.weighted[0][i], f.weighted[1][i], f.weighted[2][i] = weight*f.terms[0][i], weight*f.terms[1][i], weight*f.terms[2][i]
	}
}

// earnGo works out what a step adds to the targets of earlier frames, which are their returns less the learner's
// predictions. Where the policy is left, or in a gap, a return ends with what was predicted there.
func earnGo(n int, l *Layer, f *frame, s *learner.Step, follows float32) {
	for i := range n {
		rho, gamma, prediction := follows*s.Rho[i], s.Gamma[i], f.prediction[i]
		delta := (s.Cumulant[i] - (1-gamma)*prediction) + (prediction - l.prediction[i])
		carry := min(rho, 1) * gamma
		f.earned[i], f.carry[i] = kernel.If(rho > 0, rho*delta, 0)+l.correction[i]-carry*f.correction[i], carry
		l.prediction[i], l.correction[i] = prediction, f.correction[i]

		l.noise[i] += kernel.If(rho > 0, f.weight[i]*kernel.Cut(delta, tiny)*delta, 0)
		open := carry*l.open[i] + 1
		l.open[i], l.length[i], l.starts[i] = open, l.length[i]+open, l.starts[i]+1
	}
}

// doubt is how many times the noise exceeds a term.
func doubt(variance, squares float32) float32 {
	return min(variance/(squares+tinySquare), mostDoubt)
}

// ageGo sets how much of the past to keep, and how hard the weights are pulled to their priors.
func ageGo(n int, l *Layer, keep, coming []float32, p []stack.Prior, squares [][]float32) {
	for i := range n {
		starts, noise := l.starts[i], kernel.If(l.noise[i] < huge, l.noise[i], 0)
		horizon := l.length[i] / starts
		variance := noise * horizon / 2 // of what the predictions miss
		doubt0, doubt1, doubt2 := doubt(variance, squares[0][i]), doubt(variance, squares[2][i]), doubt(variance, squares[5][i])
		share := horizon / starts
		young := youngHorizons * youngHorizons * share * share
		pull, perDoubt := share*priorSamples, share*noiseSamples+young*young*young
		p[0].Pull[i], p[1].Pull[i], p[2].Pull[i] = pull+perDoubt*doubt0, pull+perDoubt*doubt1, pull+perDoubt*doubt2

		proven := kernel.If(l.duration[i] > 0, 1, min(starts/(provingHorizons*horizon), 1))
		p[byDirect].Weight[i] = kernel.If(l.stretch[i] > 0, 0, eventPrior*proven)

		rate := min(forgetting/starts, 1/(doubtHorizons*horizon*min(doubt1, 1)+1))
		keep[i] = 1 / (1 + fitPeriod*max(rate, 1/(windowFrames+windowHorizons*horizon)))
		coming[i], l.noise[i] = bootstrap*l.correction[i], kernel.Cut(keep[i]*noise, tinySquare)
		l.starts[i], l.length[i] = keep[i]*starts, keep[i]*l.length[i]
	}
}
