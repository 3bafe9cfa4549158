package discover

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

const (
	ridge = 3e-4 // as a share of the features' mean square

	// Of two slots that say the same, the one that a GVF already leans on should stay. So this share
	// of what a slot contributes now counts too.
	incumbency = 0.003
)

// A Verdict is the best fit of the judged GVFs' returns to the slots.
type Verdict struct {
	slots   int
	fits    []fit
	squares []float64 // of the TD errors, by GVF
	present []float64 // by GVF and slot: the squares of what the slot contributes now
}

// A fit is the least squares solution in one context.
type fit struct {
	inverse *mat.SymDense // of the features' products
	weights []float64     // by GVF and slot
}

// Decide returns the verdict and drops the evidence. There is none if too little was heard, as just
// after a restart. weight returns a GVF's weight for one of the pool's features.
func (j *Judge) Decide(weight func(gvf, feature int) float64) *Verdict {
	defer j.reset()
	if j.frames < j.pool.Interval/8 {
		return nil
	}
	v := &Verdict{slots: len(j.features), present: make([]float64, len(j.evidence)*len(j.features))}
	for _, h := range j.evidence {
		v.squares = append(v.squares, h.squares)
	}
	for context := range j.pool.Contexts() {
		v.solve(j, context, weight)
	}
	return v
}

func (v *Verdict) solve(j *Judge, context int, weight func(gvf, feature int) float64) {
	n := v.slots
	products := mat.NewSymDense(n, j.products[context*n*n:][:n*n])
	if products.Trace() == 0 {
		return
	}
	pull := ridge*products.Trace()/float64(n) + 1
	for i := range n {
		products.SetSym(i, i, products.At(i, i)+pull)
	}
	var factors mat.Cholesky
	f := fit{inverse: &mat.SymDense{}, weights: make([]float64, len(v.present))}
	if !factors.Factorize(products) || factors.InverseTo(f.inverse) != nil {
		return
	}
	var change mat.VecDense
	for gvf, h := range j.evidence {
		weights, errors := f.weights[gvf*n:][:n], h.errors[context*n:][:n]
		for i := range weights {
			weights[i] = weight(gvf, i*j.pool.Contexts()+context)
			v.present[gvf*n+i] += weights[i] * weights[i] * (products.At(i, i) - pull)
		}
		floats.AddScaled(errors, -pull, weights)
		change.MulVec(f.inverse, mat.NewVecDense(n, errors))
		floats.Add(weights, change.RawVector().Data)
	}
	v.fits = append(v.fits, f)
}

// Worths returns, for each slot, the logarithm of the factor by which squared errors would grow
// without it, summed over the GVFs. That of a dropped slot means nothing.
func (v *Verdict) Worths() []float64 {
	worths := make([]float64, v.slots)
	for at, present := range v.present {
		slot, loss := at%v.slots, incumbency*present
		for _, f := range v.fits {
			loss += f.weights[at] * f.weights[at] / f.inverse.At(slot, slot)
		}
		if share := loss / v.squares[at/v.slots]; share > 0 && share <= math.MaxFloat64 { // not so for a quarantined GVF
			worths[slot] += math.Log1p(share)
		}
	}
	return worths
}

// Drop takes a slot out of the fit.
func (v *Verdict) Drop(slot int) {
	column := make([]float64, v.slots)
	for _, f := range v.fits {
		mat.Col(column, slot, f.inverse)
		for gvf := range v.squares {
			weights := f.weights[gvf*v.slots:][:v.slots]
			floats.AddScaled(weights, -weights[slot]/column[slot], column)
		}
		f.inverse.SymRankOne(f.inverse, -1/column[slot], mat.NewVecDense(v.slots, column))
	}
}
