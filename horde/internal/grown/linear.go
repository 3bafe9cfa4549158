package grown

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/horde/horde/horde/internal/kernel"
)

// A regression is ridge regression of any targets on one set of dense inputs. Their covariance is
// diagonalised once, which gives each lane a ridge of its own at no further cost.
type regression struct {
	*samples
	inputs   []denseInput
	values   []float32 // a row of padded inputs for each sample
	width    int
	variance []float32       // along each principal axis
	toAxes   [][]kernel.Term // by axis
	fromAxes [][]kernel.Term // by input
}

// newRegression keeps at most so many of the inputs: those that go most with the guide's targets.
func newRegression(s *samples, most int, guide *matrix) *regression {
	r := &regression{samples: s}
	r.load(s.denseInputs())
	if len(r.inputs) > most {
		r.load(r.strongest(most, guide))
	}
	r.diagonalise()
	return r
}

func (r *regression) load(inputs []denseInput) {
	r.inputs, r.width = inputs, kernel.Pad(len(inputs))
	r.values = slices.Grow(r.values[:0], len(r.weights)*r.width)[:len(r.weights)*r.width]
	for sample := range r.weights {
		views := r.views(sample)
		for i := range inputs {
			r.values[sample*r.width+i] = inputs[i].value(views)
		}
		r.job.Spend(3 * len(inputs))
	}
}

func (r *regression) strongest(count int, guide *matrix) []denseInput {
	standard := guide.standardised(r.weights)
	moments, strength := r.moments(standard), map[int]float32{}
	for i, input := range r.inputs {
		for _, moment := range moments.row(i) {
			strength[input.view] += moment * moment
		}
	}
	slices.SortStableFunc(r.inputs, func(a, b denseInput) int { return cmp.Compare(strength[b.view], strength[a.view]) })
	return r.inputs[:count]
}

// moments returns a row for each input: the weighted mean of its products with the targets.
func (r *regression) moments(targets *matrix) *matrix {
	const cached = 1 << 12 // floats
	moments := newMatrix(len(r.inputs), targets.lanes)
	block := max(cached/targets.lanes, 16)
	terms := make([]kernel.Term, block)
	for first := 0; first < len(r.weights); first += block {
		weights := r.weights[first:min(first+block, len(r.weights))]
		for i := range r.inputs {
			for k, weight := range weights {
				terms[k] = kernel.Term{Row: uint32(first + k), Scale: weight * r.values[(first+k)*r.width+i]}
			}
			kernel.Gather(moments.row(i), moments.row(i), targets.values, terms[:len(weights)])
		}
		r.job.Spend(len(weights) * len(r.inputs) * (1 + targets.lanes/16))
	}
	return moments
}

func (r *regression) diagonalise() {
	n := len(r.inputs)
	if n == 0 {
		return
	}
	moments, covariance := r.moments(&matrix{r.values, r.width}), mat.NewSymDense(n, nil)
	for i := range n {
		for j := range i + 1 {
			covariance.SetSym(i, j, float64(moments.row(i)[j]))
		}
	}
	var eigen mat.EigenSym
	r.job.Spend(5 * n * n * n)
	if !eigen.Factorize(covariance, true) {
		r.inputs = nil
		return
	}
	var axes mat.Dense
	eigen.VectorsTo(&axes)
	r.toAxes, r.fromAxes = make([][]kernel.Term, n), make([][]kernel.Term, n)
	for axis, variance := range eigen.Values(nil) {
		r.variance = append(r.variance, float32(max(variance, 0)))
		for i := range n {
			r.toAxes[axis] = append(r.toAxes[axis], kernel.Term{Row: uint32(i), Scale: float32(axes.At(i, axis))})
			r.fromAxes[i] = append(r.fromAxes[i], kernel.Term{Row: uint32(axis), Scale: float32(axes.At(i, axis))})
		}
	}
}

// fit returns a row of weights for each input, and leaves in the centred targets what those do not explain.
func (r *regression) fit(targets *matrix, horizon []float32) []float32 {
	moments := r.moments(targets)
	alongAxes, weights := newMatrix(len(r.inputs), targets.lanes), newMatrix(len(r.inputs), targets.lanes)
	for axis, terms := range r.toAxes {
		kernel.Gather(alongAxes.row(axis), alongAxes.row(axis), moments.values, terms)
	}
	ridge := r.ridges(alongAxes, targets.meanSquares(r.weights), horizon)
	for axis, variance := range r.variance {
		divide(targets.lanes, alongAxes.row(axis), ridge, variance)
	}
	for i, terms := range r.fromAxes {
		kernel.Gather(weights.row(i), weights.row(i), alongAxes.values, terms)
	}
	terms := make([]kernel.Term, len(r.inputs))
	for sample := range r.weights {
		for i := range terms {
			terms[i] = kernel.Term{Row: uint32(i), Scale: -r.values[sample*r.width+i]}
		}
		kernel.Gather(targets.row(sample), targets.row(sample), weights.values, terms)
		r.job.Spend(len(terms) * (1 + targets.lanes/16))
	}
	return weights.values
}

// ridges returns each lane's ridge. Under a prior that every input explains a like share of a target, it is in
// proportion to the share left unexplained, and to the inputs for each independent return.
func (r *regression) ridges(alongAxes *matrix, variance, horizon []float32) []float32 {
	const leastUnexplained = 1e-4
	ridges := make([]float32, len(variance))
	for lane := range ridges {
		independent := min(float64(r.frames/horizon[lane]), float64(len(r.weights)))
		scarcity, unexplained := float64(len(r.inputs))/2/independent, 1.0
		for range 4 {
			left := float64(variance[lane])
			for axis, along := range r.variance {
				moment := float64(alongAxes.row(axis)[lane])
				left -= moment * moment / (float64(along) + scarcity*unexplained)
			}
			unexplained = max(left/float64(variance[lane]), leastUnexplained)
		}
		ridges[lane] = float32(scarcity * unexplained)
	}
	return ridges
}
