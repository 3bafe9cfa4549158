package swift

import (
	"github.com/horde/horde/horde/internal/kernel"
	"github.com/horde/horde/horde/internal/learner"
)

func beginGo(n int, v *visit, s *learner.Step) {
	for i := range n {
		rate := s.Rho[i] // 0 in a gap
		v.delta[i] = rate * kernel.Cut(s.Cumulant[i]+s.Gamma[i]*v.next[i]-v.value[i], 1e-24)
		v.decay[i] = rate * s.Gamma[i] * v.Lambda[i]
		// One feature at its largest step size gives τ = η, which rounding must not push over.
		v.cut[i] = kernel.If(v.sums.rate[i] > 1.00001*v.eta[i], v.eta[i]/v.sums.rate[i], 1)
		v.sums.moved[i] *= rate
	}
}

// activateGo adds a feature of x to its traces. Where the bound bit, it shrinks the step size and
// starts its gradient afresh.
func activateGo(n int, v *visit) {
	row, x := v.row, v.feature.x
	for i := range n {
		beta, h, oldH, zBar := row[partBeta*n:][i], row[partH*n:][i], row[partOldH*n:][i], row[partZBar*n:][i]
		cut, room := v.cut[i], 1-v.sums.trace[i]
		added := cut * x * kernel.Exp(beta+v.firstBeta[i])
		z := row[partZ*n:][i] + added*room
		row[partZ*n:][i], v.added[i] = z, added
		row[partP*n:][i] += oldH * x
		row[partZBar*n:][i] = kernel.If(cut < 1, 0, zBar+added*(room-zBar*x))
		row[partH*n:][i] = kernel.If(cut < 1, 0, h-x*(oldH*(z-added)+h*added))
		v.heldH[i] = kernel.If(cut < 1, 0, h)
		row[partBeta*n:][i] = kernel.If(cut < 1, beta+logDecay*x*x, beta)
	}
}

// updateGo learns a row's weights and step sizes, and decays its traces.
func updateGo(n int, v *visit, added []float32) {
	row := v.row
	for i := range n {
		delta, decay, moved, first := v.delta[i], v.decay[i], v.sums.moved[i], v.firstBeta[i]
		z, zBar, p, beta := row[partZ*n:][i], row[partZBar*n:][i], row[partP*n:][i], row[partBeta*n:][i]
		undo := added[i] * moved
		change := delta*z - undo
		row[partW*n:][i] += change
		v.change[i] = change
		beta += v.theta[i] * (delta - moved) * p * kernel.Exp(-first-beta)
		row[partBeta*n:][i] = min(max(beta, leastBeta-first), v.mostBeta[i]-first)
		row[partH*n:][i] += delta*zBar - undo
		row[partZ*n:][i] = kernel.Cut(decay*z, 1e-24)
		row[partZBar*n:][i] = kernel.Cut(decay*zBar, 1e-24)
		row[partP*n:][i] = kernel.Cut(decay*p, 1e-24)
	}
}

// accumulateGo adds a feature of x' to the sums for the next step.
func accumulateGo(n int, v *visit) {
	row, x := v.row, v.feature.next
	for i := range n {
		v.nextSums.moved[i] += x * v.change[i]
		v.nextSums.rate[i] += x * x * kernel.Exp(row[partBeta*n:][i]+v.firstBeta[i])
		v.nextSums.trace[i] += x * row[partZ*n:][i]
	}
}
