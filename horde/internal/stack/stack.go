// Package stack is stacked regression (Breiman, 1996) on returns as they happen: in each lane, the ridge
// least squares weights of a few terms for the return that followed them.
//
// No return is stored. Each step adds what it earned to the moments of all earlier terms at once, through
// their discounted sum, as in LSTD(1) (Boyan, 2002). So every term is judged on what came after it was made.
package stack

import "github.com/horde/horde/horde/internal/kernel"

//go:generate go run ../vectorize

// mostTerms bounds the terms of a stack.
const (
	mostTerms = 6
	mostPairs = mostTerms * (mostTerms + 1) / 2
)

// A Stack holds a vector of lanes for each term or pair of terms.
type Stack struct {
	Weights  [][]float32
	Products [][]float32 // sums of the terms' products: the lower triangle, by rows
	moments  [][]float32 // sums of each term times as much of its target as has happened
	open     [][]float32 // discounted sums of the terms, which the rest of the target multiplies
	targets  [mostTerms][]float32
}

// New returns a stack of 3, 5 or 6 terms, whose pairs come in threes. vector must return zeros.
func New(terms int, vector func() []float32) *Stack {
	vectors := func(n int) (all [][]float32) {
		for range n {
			all = append(all, vector())
		}
		return all
	}
	return &Stack{Weights: vectors(terms), Products: vectors(pair(terms, 0)), moments: vectors(terms), open: vectors(terms)}
}

// Vectors returns how many vectors a stack has.
func Vectors(terms int) int { return 3*terms + pair(terms, 0) }

func pair(row, column int) int { return row*(row+1)/2 + column }

// State lists all its vectors, in the order of a checkpoint.
func (s *Stack) State() (state [][]float32) {
	for _, group := range [][][]float32{s.Weights, s.Products, s.moments, s.open} {
		state = append(state, group...)
	}
	return state
}

// Observe adds what a step earned to the open targets, discounts them by carry, and opens one for the terms.
// weighted is the terms times their sample's weight.
func (s *Stack) Observe(terms, weighted [][]float32, earned, carry []float32) {
	var left, right [mostPairs][]float32
	n := len(earned)
	for k := range terms {
		credit(n, s.moments[k], s.open[k], weighted[k], earned, carry)
		for j, other := range terms[:k+1] {
			left[pair(k, j)], right[pair(k, j)] = weighted[k], other
		}
	}
	for at := 0; at < len(s.Products); at += 3 {
		addProducts(n, s.Products[at:], left[at:], right[at:])
	}
}

// Forget keeps a share of all that was observed, and none in a lane whose sums have overflowed.
func (s *Stack) Forget(keep []float32) {
	for k := range s.Weights {
		vet(len(keep), keep, s.Products[pair(k, k)])
		vet(len(keep), keep, s.moments[k])
	}
	for _, group := range [...][][]float32{s.Products, s.moments, s.open} {
		for _, sum := range group {
			fade(len(keep), sum, keep)
		}
	}
}

// Targets returns each term's moment once the open targets have earned what is expected to come.
func (s *Stack) Targets(coming []float32, scratch *kernel.Scratch) [][]float32 {
	for k := range s.Weights {
		s.targets[k] = scratch.Vector(len(coming))
		multiplyAdd(len(coming), s.targets[k], s.moments[k], coming, s.open[k])
	}
	return s.targets[:len(s.Weights)]
}

// A Prior is what is assumed of a term's weight.
type Prior struct {
	Weight      []float32
	Pull        []float32 // toward that weight, as a share of the term's sum of squares
	Least, Most []float32
}

// Solve sets the weights by an LDLᵀ factorisation, and uses up the targets.
// The last weight is bounded first, and the earlier ones fit around it.
func (s *Stack) Solve(targets [][]float32, priors []Prior, scratch *kernel.Scratch) {
	n, terms := len(targets[0]), len(targets)
	var left [mostPairs][]float32 // of the products, after elimination
	var inverse [mostTerms][]float32
	for at := range s.Products {
		left[at] = scratch.Vector(n)
		copy(left[at], s.Products[at])
	}
	factor := scratch.Vector(n)
	for k := range terms {
		inverse[k] = scratch.Vector(n)
		pivot(n, inverse[k], targets[k], left[pair(k, k)], s.Products[pair(k, k)], &priors[k])
		for row := k + 1; row < terms; row++ {
			product(n, factor, left[pair(row, k)], inverse[k])
			eliminate(n, targets[row], targets[k], factor)
			for column := k + 1; column <= row; column++ {
				eliminate(n, left[pair(row, column)], left[pair(column, k)], factor)
			}
		}
	}
	for k := terms - 1; k >= 0; k-- {
		for later := k + 1; later < terms; later++ {
			eliminate(n, targets[k], left[pair(later, k)], s.Weights[later])
		}
		weigh(n, s.Weights[k], targets[k], inverse[k], &priors[k])
	}
}
