package forest

import "github.com/horde/horde/horde/internal/kernel"

// In these loops each lane is an input.

func widenGo(n int, least, most, x []float32) {
	for i := range n {
		least[i], most[i] = min(least[i], x[i]), max(most[i], x[i])
	}
}

// sideGo marks the inputs by which two samples go right.
func sideGo(n int, right, threshold, first, second []float32) {
	for i := range n {
		right[i], right[n:][i] = kernel.If(first[i] > threshold[i], 1, 0), kernel.If(second[i] > threshold[i], 1, 0)
	}
}

// addSquareGo adds one target's part of the gain. The target is centred, so its sums on the two sides differ only in sign.
func addSquareGo(n int, gain, sum []float32) {
	for i := range n {
		gain[i] += sum[i] * sum[i]
	}
}

// normaliseGo finishes the gain, which is zero where a side would have too few samples.
func normaliseGo(n int, gain, count, weight []float32, samples, fewest, total float32) {
	for i := range n {
		sides := weight[i] * (total - weight[i])
		gain[i] = kernel.If(min(count[i], samples-count[i]) < fewest, 0, kernel.If(sides > 0, gain[i]/sides, 0))
	}
}
