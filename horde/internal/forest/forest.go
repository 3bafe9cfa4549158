// Package forest grows extremely randomised trees (Geurts, Ernst and Wehenkel, 2006) for several targets at once.
//
// At each node every input gets a random threshold or two, and the split that lowers the targets' summed squared
// error most is taken. Each tree sees a random projection of the targets (Joly, Geurts and Wehenkel, 2014).
// A forest keeps no values: its leaves are features, to which any target can be fitted.
package forest

import (
	"math/rand/v2"
	"slices"

	"github.com/horde/horde/horde/internal/kernel"
	"github.com/horde/horde/horde/internal/pace"
)

//go:generate go run ../vectorize

// Data is what trees are grown from.
type Data struct {
	Inputs  []float32 // a row of Width finite values for each sample
	Width   int       // a multiple of kernel.Lanes
	Weights []float32
	Targets [][]float32 // by target and sample, on one scale
	Unknown []bool      // by sample, or nil: its targets are not to be split on

	// Halved has each tree choose its splits on half of the time, in long stretches. Samples that follow each other
	// are nearly the same, so without this every tree would take a few episodes' accidents for rules.
	Halved bool

	Thresholds  int // tried for each input at each node
	LeafSamples int // the fewest in a leaf; a large node judges that by a random draw, so a rare leaf has fewer
	Leaves      int // the most in a tree
}

// A Forest is some trees, whose leaves are numbered together.
type Forest struct {
	Leaves int

	roots []int32
	nodes []node
}

type node struct {
	input     int32 // negative for a leaf
	threshold float32
	next      int32 // the left child, which the right one follows; or the leaf's number
}

// Members lists the samples in each leaf, with their weights.
type Members [][]kernel.Term

// Grow returns a forest of so many trees.
func Grow(d *Data, trees int, random *rand.Rand, job *pace.Job) (*Forest, Members) {
	g := newGrower(d, random, job)
	for range trees {
		g.growTree()
	}
	return new(g.forest), g.members // a copy, which does not keep the data alive
}

// Find sets each term's row to the leaf of one tree that the inputs are in.
func (f *Forest) Find(inputs []float32, leaves []kernel.Term) {
	for tree, root := range f.roots {
		leaves[tree].Row = f.leaf(root, inputs)
	}
}

func (f *Forest) leaf(at int32, inputs []float32) uint32 {
	n := &f.nodes[at]
	for n.input >= 0 {
		at = n.next
		if inputs[n.input] > n.threshold {
			at++
		}
		n = &f.nodes[at]
	}
	return uint32(n.next)
}

const (
	projections = 3  // of the targets, in a tree
	mostScored  = 96 // of a node's samples
	mostSpanned = 24 // of those, to find the range that thresholds are drawn from
	attempts    = 3  // to split a node
	stretches   = 48 // of time, that the samples are cut into
)

type grower struct {
	*Data
	random *rand.Rand
	job    *pace.Job

	forest  Forest
	members Members

	targets [][]float32 // the present tree's

	least, most, threshold, count, weight, sum, gain, zeros []float32 // by input
	right                                                   []float32 // a row for each scored sample
	scored, terms                                           []kernel.Term
}

func newGrower(d *Data, random *rand.Rand, job *pace.Job) *grower {
	g := &grower{Data: d, random: random, job: job, right: make([]float32, (mostScored+1)*d.Width)}
	for _, vector := range []*[]float32{&g.least, &g.most, &g.threshold, &g.count, &g.weight, &g.sum, &g.gain, &g.zeros} {
		*vector = make([]float32, d.Width)
	}
	g.targets = d.Targets
	if len(d.Targets) > projections {
		g.targets = make([][]float32, projections)
		for k := range g.targets {
			g.targets[k] = make([]float32, len(d.Weights))
		}
	}
	return g
}

// project adds each target, with a random sign, to one of the projections.
func (g *grower) project() {
	if len(g.Targets) <= projections {
		return
	}
	for _, projection := range g.targets {
		clear(projection)
	}
	for i, k := range g.random.Perm(len(g.Targets)) {
		sign, projection := float32(2*g.random.IntN(2)-1), g.targets[i%projections]
		for sample, value := range g.Targets[k] {
			projection[sample] += sign * value
		}
		g.job.Spend(len(projection))
	}
}

// growTree splits level by level, so that a tree which runs out of leaves is cut short evenly.
func (g *grower) growTree() {
	g.project()
	f := &g.forest
	root := len(f.nodes)
	f.roots, f.nodes = append(f.roots, int32(root)), append(f.nodes, node{})
	drawn, others := g.drawStretches()
	queue := [][]kernel.Term{drawn} // by node
	for i := 0; i < len(queue); i++ {
		samples, left := queue[i], 0
		n := node{next: int32(len(f.nodes))}
		for attempt := 0; left == 0 && attempt < attempts && len(samples) >= 2*g.LeafSamples && len(queue) < 2*g.Leaves-1; attempt++ {
			left = g.split(samples, &n)
		}
		if left == 0 {
			n = node{input: -1, next: int32(f.Leaves)}
			f.Leaves, g.members = f.Leaves+1, append(g.members, slices.Clip(samples))
		} else {
			f.nodes, queue = append(f.nodes, node{}, node{}), append(queue, samples[:left], samples[left:])
		}
		f.nodes[root+i] = n
	}
	for _, sample := range others {
		leaf := f.leaf(int32(root), g.row(sample))
		g.members[leaf] = append(g.members[leaf], sample)
		g.job.Spend(100)
	}
}

// drawStretches returns the samples that a tree chooses its splits on, and the others.
func (g *grower) drawStretches() (drawn, others []kernel.Term) {
	count := len(g.Weights)
	drawn = make([]kernel.Term, 0, count)
	order, shift := g.random.Perm(stretches), g.random.IntN(count)
	for sample, weight := range g.Weights {
		term := kernel.Term{Row: uint32(sample), Scale: weight}
		if g.Unknown != nil && g.Unknown[sample] || g.Halved && order[(sample+shift)%count*stretches/count]%2 == 0 {
			others = append(others, term)
		} else {
			drawn = append(drawn, term)
		}
	}
	return drawn, others
}

func (g *grower) row(sample kernel.Term) []float32 {
	return g.Inputs[int(sample.Row)*g.Width:][:g.Width]
}

// split fills in a node, puts the samples that go left first, and returns their number. That is zero if it found no split.
func (g *grower) split(samples []kernel.Term, n *node) (left int) {
	g.scored = append(g.scored[:0], samples[:min(len(samples), mostScored)]...)
	if len(samples) > mostScored {
		for i := range g.scored {
			g.scored[i] = samples[g.random.IntN(len(samples))]
		}
	}
	g.job.Spend(g.Thresholds*(len(g.scored)*(20+g.Width/2)+4*g.Width) + 4*len(samples))
	var best float32
	for range g.Thresholds {
		g.drawThresholds()
		g.score()
		for input, gain := range g.gain {
			if gain > best {
				best, n.input, n.threshold = gain, int32(input), g.threshold[input]
			}
		}
	}
	if best == 0 {
		return 0
	}
	for i, sample := range samples {
		samples[i], samples[left] = samples[left], sample
		if g.Inputs[int(sample.Row)*g.Width+int(n.input)] <= n.threshold {
			left++
		}
	}
	return left
}

func (g *grower) drawThresholds() {
	copy(g.least, g.row(g.scored[0]))
	copy(g.most, g.least)
	for i := len(g.scored) - 1; i > 0; i -= 1 + len(g.scored)/mostSpanned {
		widen(g.Width, g.least, g.most, g.row(g.scored[i]))
	}
	var bits uint64
	for input := range g.threshold {
		if input%4 == 0 {
			bits = g.random.Uint64()
		}
		share := (float32(uint16(bits)) + 0.5) / (1 << 16)
		g.threshold[input], bits = g.least[input]+share*(g.most[input]-g.least[input]), bits>>16
	}
}

// score sets the gain of splitting each input at its threshold.
func (g *grower) score() {
	for i := 0; i < len(g.scored); i += 2 {
		side(g.Width, g.right[i*g.Width:], g.threshold, g.row(g.scored[i]), g.row(g.scored[min(i+1, len(g.scored)-1)]))
	}
	terms := g.terms[:0]
	for i := range g.scored {
		terms = append(terms, kernel.Term{Row: uint32(i), Scale: 1})
	}
	g.terms = terms
	kernel.Gather(g.count, g.zeros, g.right, terms)
	var total float32
	for i, sample := range g.scored {
		terms[i].Scale, total = sample.Scale, total+sample.Scale
	}
	kernel.Gather(g.weight, g.zeros, g.right, terms)

	clear(g.gain)
	for _, target := range g.targets {
		// From the first sample's value, so that a target which is the same for all gains exactly nothing.
		origin, sum := target[g.scored[0].Row], float32(0)
		for _, sample := range g.scored {
			sum += sample.Scale * (target[sample.Row] - origin)
		}
		mean := sum / total
		for i, sample := range g.scored {
			terms[i].Scale = sample.Scale * (target[sample.Row] - origin - mean)
		}
		kernel.Gather(g.sum, g.zeros, g.right, terms)
		addSquare(g.Width, g.gain, g.sum)
	}
	normalise(g.Width, g.gain, g.count, g.weight, float32(len(g.scored)), float32(g.LeafSamples), total)
}
