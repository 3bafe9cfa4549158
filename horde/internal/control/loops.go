package control

import (
	"github.com/horde/horde/horde/internal/journal"
	"github.com/horde/horde/horde/internal/kernel"
	"github.com/horde/horde/horde/internal/learner"
)

func preferGo(n int, l *Learner, value []float32, action float32) {
	for i := range n {
		best := l.best[i]
		l.greedy[i] = kernel.If(value[i] > best, action, l.greedy[i])
		l.best[i] = kernel.If(value[i] > best, value[i], best) + 0*value[i] // a NaN in any action must show
	}
}

func planGo(n int, l *Learner, s *learner.Step, taken *products, u *update, rate float32) {
	norm := l.History.Norm()
	for i := range n {
		delta := rate * s.Rho[i] * kernel.Cut(s.Cumulant[i]+s.Gamma[i]*l.best[i]-taken.wx[i], 1e-24)
		gamma, hx, oldZX := rate*s.Rho[i]*l.gamma[i], rate*kernel.Cut(taken.hx[i], 1e-24), taken.zx[i]
		d := kernel.If(l.wasGreedy[i] == float32(s.Action), gamma*l.Lambda[i], 0)
		aH, bH := l.AlphaH[i]*delta, -l.AlphaH[i]*hx
		u.d[i], u.a[i], u.b[i], u.aH[i], u.bH[i] = d, l.Alpha[i]*delta, -l.Alpha[i]*(gamma-d)*l.zh[i], aH, bH

		zh, zx := d*l.zh[i]+hx, d*oldZX+rate*norm
		zz := d*d*l.zz[i] + d*oldZX + zx
		s.Residual[i] = delta * zh
		u.shrink[i] = kernel.Shrink(rate * l.AlphaH[i])
		l.zh[i], l.zz[i], l.gamma[i] = u.shrink[i]*zh+aH*zz+bH*zx, zz, s.Gamma[i]
	}
}

// shareGo fills in one action's two heads of the entry. c is 1 if it was the action taken.
func shareGo(n int, l *Learner, u *update, e *journal.Entry, action int, c float32) {
	w, h, p, overlap := action*n, (len(l.actions)+action)*n, &l.actions[action], l.History.Overlap()
	for i := range n {
		d, a, aH, bH := u.d[i], u.a[i], u.aH[i], c*u.bH[i]
		b := kernel.If(l.wasGreedy[i] == float32(action), u.b[i], 0)
		e.D[w:][i], e.C[w:][i], e.A[w:][i], e.B[w:][i] = d, c, a, b
		gain := l.gain[h:][i] * u.shrink[i]
		e.D[h:][i], e.C[h:][i], e.A[h:][i], e.B[h:][i], l.gain[h:][i] = d, c, aH/gain, bH/gain, gain
		trace := d*l.nextTrace[w:][i] + c*overlap
		p.zx[i] = trace
		p.wx[i] = l.next[w:][i] + a*trace + b*overlap
		p.hx[i] = gain*l.next[h:][i] + aH*trace + bH*overlap
	}
}
