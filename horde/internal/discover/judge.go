package discover

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

const lambda = 0.9 // of the returns that are fitted

// A Judge measures what each slot is worth to a few GVFs. Within each context it fits their returns
// to all the slots' features by least squares, and asks how much worse the fit is without each.
//
// The GVFs' own weights would not do. They move slowly, and stay with whichever slot came first.
type Judge struct {
	pool     *Pool
	frames   uint64
	products []float64 // of the features: for each context, the upper triangle of a square
	evidence []evidence

	// Of the last frame.
	context  int
	features []float64
}

// evidence is what one GVF has shown.
type evidence struct {
	trace, errors []float64 // by context and slot; errors sums each feature times the error of the return
	squares       float64   // of the TD errors
	last          Outcome
}

// An Outcome is a GVF's view of the step into a frame, and its prediction there.
type Outcome struct{ Cumulant, Gamma, Rho, Prediction float32 }

// NewJudge returns a judge of a pool for so many GVFs.
func NewJudge(p *Pool, gvfs int) *Judge {
	n := p.Contexts() * p.Budget
	j := &Judge{pool: p, products: make([]float64, n*p.Budget), evidence: make([]evidence, gvfs), features: make([]float64, p.Budget)}
	for i := range j.evidence {
		j.evidence[i] = evidence{trace: make([]float64, n), errors: make([]float64, n)}
	}
	return j
}

// Observe takes in each GVF's outcome for the frame that the pool last encoded.
func (j *Judge) Observe(outcomes []Outcome) {
	const flush = 64 // frames in which no trace that matters can decay as far as the subnormals
	n := len(j.features)
	for i, o := range outcomes {
		h, rho := &j.evidence[i], float64(o.Rho)
		if j.frames > 0 {
			delta := float64(o.Cumulant) + float64(o.Gamma)*float64(o.Prediction) - float64(h.last.Prediction)
			floats.Scale(min(rho, 1)*float64(h.last.Gamma)*lambda, h.trace)
			floats.AddScaled(h.trace[j.context*n:][:n], rho, j.features)
			floats.AddScaled(h.errors, delta, h.trace)
			h.squares += rho * delta * delta
		}
		if h.last = o; j.frames%flush == 0 {
			for k, trace := range h.trace {
				if math.Abs(trace) < 1e-20 {
					h.trace[k] = 0
				}
			}
		}
	}
	j.context, j.frames = j.pool.context, j.frames+1
	copy(j.features, j.pool.features)
	for i, x := range j.features {
		floats.AddScaled(j.products[(j.context*n+i)*n:][i:n], x, j.features[i:])
	}
}

func (j *Judge) reset() {
	j.frames = 0
	clear(j.products)
	for i := range j.evidence {
		h := &j.evidence[i]
		clear(h.trace)
		clear(h.errors)
		h.squares = 0
	}
}
