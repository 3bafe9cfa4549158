package stack

import "github.com/horde/horde/horde/internal/kernel"

const (
	// These keep values that decay from going subnormal, and their squares too.
	tiny, tinySquare = 1e-17, 1e-35
	hugeSquare       = 1e36

	leastRidge = 1e-4 // covers float32's rounding
)

// creditGo adds a step to the targets of a term's earlier values, and opens one for its new value.
func creditGo(n int, moment, open, term, earned, carry []float32) {
	for i := range n {
		sum := open[i]
		moment[i] += earned[i] * sum
		open[i] = kernel.Cut(carry[i]*sum+term[i], tiny)
	}
}

// addProductsGo adds three products of terms. All of them in one loop would be too many streams of memory.
func addProductsGo(n int, sums, left, right [][]float32) {
	for i := range n {
		sums[0][i] += left[0][i] * right[0][i]
		sums[1][i] += left[1][i] * right[1][i]
		sums[2][i] += left[2][i] * right[2][i]
	}
}

// vetGo stops a lane from keeping anything if one of its sums has overflowed.
func vetGo(n int, keep, sum []float32) {
	for i := range n {
		keep[i] = kernel.If(kernel.Abs(sum[i]) < hugeSquare, keep[i], 0)
	}
}

func fadeGo(n int, sum, keep []float32) {
	for i := range n {
		sum[i] = kernel.If(keep[i] > 0, kernel.Cut(sum[i]*keep[i], tinySquare), 0)
	}
}

func multiplyAddGo(n int, dst, start, x, y []float32) {
	for i := range n {
		dst[i] = start[i] + x[i]*y[i]
	}
}

// eliminateGo takes a multiple of the pivot's row from one element of a later row.
func eliminateGo(n int, dst, element, factor []float32) {
	for i := range n {
		dst[i] -= element[i] * factor[i]
	}
}

// pivotGo adds the ridge to what is left of a diagonal element, which rounding must not make negative, and inverts it.
func pivotGo(n int, inverse, target, left, diagonal []float32, p *Prior) {
	for i := range n {
		ridge := diagonal[i] * (p.Pull[i] + leastRidge)
		inverse[i] = 1 / (max(left[i], 0) + ridge + tinySquare)
		target[i] += ridge * p.Weight[i]
	}
}

func productGo(n int, dst, x, y []float32) {
	for i := range n {
		dst[i] = x[i] * y[i]
	}
}

func weighGo(n int, weight, target, inverse []float32, p *Prior) {
	for i := range n {
		weight[i] = min(max(target[i]*inverse[i], p.Least[i]), p.Most[i])
	}
}
