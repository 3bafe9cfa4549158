package grown

import (
	"math"
	"slices"

	"github.com/horde/horde/horde/internal/kernel"
)

// A matrix is rows of so many lanes.
type matrix struct {
	values []float32
	lanes  int
}

func newMatrix(rows, lanes int) *matrix { return &matrix{make([]float32, rows*lanes), lanes} }

// resize reuses the matrix's memory for other rows, of any value.
func (m *matrix) resize(rows, lanes int) {
	m.values, m.lanes = slices.Grow(m.values[:0], rows*lanes)[:rows*lanes], lanes
}

func (m *matrix) row(i int) []float32 { return m.values[i*m.lanes:][:m.lanes] }

// centre takes the rows' mean from each of them, and returns it. The weights add up to 1.
func (m *matrix) centre(weights []float32) []float32 {
	terms, mean := make([]kernel.Term, len(weights)), make([]float32, m.lanes)
	for i, weight := range weights {
		terms[i] = kernel.Term{Row: uint32(i), Scale: weight}
	}
	kernel.Gather(mean, mean, m.values, terms)
	for i := range weights {
		subtract(m.lanes, m.row(i), m.row(i), mean)
	}
	return mean
}

func (m *matrix) meanSquares(weights []float32) []float32 {
	squares := make([]float32, m.lanes)
	for i, weight := range weights {
		addSquares(m.lanes, squares, m.row(i), weight)
	}
	return squares
}

// standardised returns a copy in which each lane has a mean of 0 and a variance of 1, or else is all zeros.
func (m *matrix) standardised(weights []float32) *matrix {
	standard := &matrix{slices.Clone(m.values), m.lanes}
	standard.centre(weights)
	variance := standard.meanSquares(weights)
	deviation := make([]float32, m.lanes)
	for lane := range deviation {
		deviation[lane] = float32(math.Sqrt(float64(variance[lane])))
	}
	for i := range weights {
		divide(m.lanes, standard.row(i), deviation, 0)
	}
	return standard
}

// columns returns the first so many lanes, each as a slice.
func (m *matrix) columns(count int) [][]float32 {
	columns := make([][]float32, count)
	for lane := range columns {
		columns[lane] = make([]float32, len(m.values)/m.lanes)
		for i := range columns[lane] {
			columns[lane][i] = m.values[i*m.lanes+lane]
		}
	}
	return columns
}
