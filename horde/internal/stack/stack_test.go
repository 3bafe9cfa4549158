package stack

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/horde/horde/horde/internal/kernel"
	"github.com/horde/horde/horde/internal/kernel/kerneltest"
)

const (
	lanes = kernel.Lanes
	lane  = 5 // the one that is looked at; the rest get zeros
)

func vector(x float64) []float32 {
	v := make([]float32, lanes)
	v[lane] = float32(x)
	return v
}

func newStack(terms int) *Stack { return New(terms, func() []float32 { return vector(0) }) }

func observe(s *Stack, x []float64, weight, earned, carry float64) {
	var terms, weighted [][]float32
	for _, term := range x {
		terms, weighted = append(terms, vector(term)), append(weighted, vector(weight*term))
	}
	s.Observe(terms, weighted, vector(earned), vector(carry))
}

func prior(weight, pull, bound float64) Prior {
	return Prior{Weight: vector(weight), Pull: vector(pull), Least: vector(-bound), Most: vector(bound)}
}

func solve(s *Stack, coming float64, priors ...Prior) (weights []float64) {
	var scratch kernel.Scratch
	s.Solve(s.Targets(vector(coming), &scratch), priors, &scratch)
	for _, w := range s.Weights {
		weights = append(weights, float64(w[lane]))
	}
	return weights
}

func near(got, want []float64, tolerance float64) bool {
	return slices.EqualFunc(got, want, func(x, y float64) bool { return math.Abs(x-y) <= tolerance })
}

func TestWeightsAreThoseOfRidgeOnStoredReturns(t *testing.T) {
	const steps, forgetAt, keep, coming, toward, pull = 300, 200, 0.5, 3, 0.3, 0.05
	kerneltest.EachTier(t, func(t *testing.T) {
		for _, terms := range []int{3, 5, 6} {
			s, rng := newStack(terms), rand.New(rand.NewPCG(1, 2))
			x := mat.NewDense(steps, terms, nil)
			var weight, earned, carry [steps]float64
			for step := range steps {
				shared := rng.NormFloat64()
				for k := range terms {
					x.Set(step, k, shared+rng.NormFloat64())
				}
				weight[step], earned[step], carry[step] = rng.Float64(), x.At(max(step-1, 0), 0)+rng.NormFloat64(), rng.Float64()
				if step == forgetAt {
					s.Forget(vector(keep))
				}
				observe(s, x.RawRowView(step), weight[step], earned[step], carry[step])
			}

			a, b, ret := mat.NewDense(terms, terms, nil), mat.NewVecDense(terms, nil), float64(coming)
			for step := steps - 1; step >= 0; step-- {
				if step < forgetAt {
					weight[step] *= keep
				}
				a.RankOne(a, weight[step], x.RowView(step), x.RowView(step))
				b.AddScaledVec(b, weight[step]*ret, x.RowView(step))
				ret = earned[step] + carry[step]*ret
			}
			for k := range terms {
				ridge := a.At(k, k) * (pull + leastRidge)
				a.Set(k, k, a.At(k, k)+ridge)
				b.SetVec(k, b.AtVec(k)+ridge*toward)
			}
			var want mat.VecDense
			if err := want.SolveVec(a, b); err != nil {
				t.Fatal(err)
			}
			got := solve(s, coming, slices.Repeat([]Prior{prior(toward, pull, 100)}, terms)...)
			if !near(got, want.RawVector().Data, 1e-5) {
				t.Errorf("%d terms: got %v, want %v", terms, got, want.RawVector().Data)
			}
			if len(s.State()) != Vectors(terms) {
				t.Errorf("%d terms: the state has %d vectors, not %d", terms, len(s.State()), Vectors(terms))
			}
		}
	})
}

// teach gives a stack terms made from two random numbers, and then the sum of those as their return.
func teach(s *Stack, terms func(u, v float64) []float64) {
	rng, earned := rand.New(rand.NewPCG(3, 4)), 0.0
	for range 500 {
		u, v := rng.NormFloat64(), rng.NormFloat64()
		observe(s, terms(u, v), 1, earned, 0)
		earned = u + v
	}
	observe(s, []float64{0, 0, 0}, 1, earned, 0)
}

func TestAwkwardTermsGetSensibleWeights(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		for name, c := range map[string]struct {
			terms     func(u, v float64) []float64
			lastBound float64
			want      []float64
		}{
			"twins share":              {func(u, v float64) []float64 { return []float64{u, u, v} }, 9, []float64{0.5, 0.5, 1}},
			"multiples share":          {func(u, v float64) []float64 { return []float64{u + v, -1000 * (u + v), 0} }, 9, []float64{0.5, -0.0005, 0}},
			"a constant gets nothing":  {func(u, v float64) []float64 { return []float64{1, u, v} }, 9, []float64{0, 1, 1}},
			"zeros get nothing":        {func(_, _ float64) []float64 { return []float64{0, 0, 0} }, 9, []float64{0, 0, 0}},
			"others fit round a bound": {func(u, v float64) []float64 { return []float64{u, v, u + v} }, 0.1, []float64{0.9, 0.9, 0.1}},
		} {
			s := newStack(3)
			teach(s, c.terms)
			if got := solve(s, 0, prior(0, 0, 9), prior(0, 0, 9), prior(0, 0, c.lastBound)); !near(got, c.want, 0.005) {
				t.Errorf("%s: got %v, want %v", name, got, c.want)
			}
		}
	})
}

func TestALaneStartsAgainAfterAnOverflow(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		for name, c := range map[string]struct{ term, earned float64 }{
			"a huge term":  {1e30, 1},
			"a NaN term":   {math.NaN(), 1},
			"a huge gain":  {10, 3e38},
			"a huge loss":  {10, -3e38},
			"a NaN return": {10, math.NaN()},
		} {
			s := newStack(3)
			for range 2 {
				observe(s, []float64{0, c.term, 0}, 1, c.earned, 0)
			}
			s.Forget(vector(0.9))
			teach(s, func(u, v float64) []float64 { return []float64{u, v, 0} })
			if got := solve(s, 0, prior(0, 0, 9), prior(0, 0, 9), prior(0, 0, 9)); !near(got, []float64{1, 1, 0}, 0.005) {
				t.Errorf("after %s the weights are %v", name, got)
			}
		}
	})
}
