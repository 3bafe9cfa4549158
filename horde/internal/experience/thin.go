package experience

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/horde/horde/horde/internal/kernel"
	"github.com/horde/horde/horde/internal/pace"
)

// Thin returns at most so many of the clips, with weights that make up for the rest.
//
// This is the local pivotal method (Grafström, Lundström and Schelin, 2012). Two clips that are alike
// are merged: one survives, by a lottery on their weights, and takes both. So sums over the sample stay
// unbiased, repetition goes first, and a clip with a rare event has no neighbour to be merged with.
// The newest clip is always kept as it is.
func (s Sample) Thin(clips int, job *pace.Job) Sample {
	if len(s.Clips) <= clips {
		return s
	}
	newest := s.Clips[len(s.Clips)-1]
	random := rand.New(rand.NewPCG(newest.Start, 0))
	points := s.summarise(s.Clips[:len(s.Clips)-1], job)
	for len(points) > max(clips-1, 1) {
		// Half at most in a round, so that the costliest merges wait for cheaper ones to turn up.
		pairs := nearestPairs(points, job)
		surplus := len(points) - max(clips-1, 1)
		merged := make([]bool, len(points))
		for _, pair := range pairs[:(len(pairs)+1)/2] {
			if surplus == 0 || merged[pair.a] || merged[pair.b] {
				continue
			}
			merged[pair.a], merged[pair.b], surplus = true, true, surplus-1
			winner, loser := &points[pair.a], &points[pair.b]
			total := winner.mass() + loser.mass()
			if random.Float32()*total >= winner.mass() {
				winner, loser = loser, winner
			}
			winner.Weight, loser.Values = total/float32(len(winner.Values)), nil
		}
		points = slices.DeleteFunc(points, func(p point) bool { return p.Values == nil })
	}
	thinned := Sample{Width: s.Width}
	for _, p := range points {
		thinned.Clips = append(thinned.Clips, p.Clip)
	}
	thinned.Clips = append(thinned.Clips, newest)
	return thinned
}

// Typical returns at most so many frames for a learner that cannot weigh them. Those are the latest, if no
// clip among them has been thinned. Otherwise clips are drawn by their weights, and none twice.
func (s Sample) Typical(frames int) Sample {
	first, length := len(s.Clips), 0
	for ; first > 0 && length < frames; first-- {
		length += len(s.Clips[first-1].Values) / s.Width
	}
	typical := Sample{s.Width, s.Clips[first:]}
	if slices.ContainsFunc(typical.Clips, func(c Clip) bool { return c.Weight != 1 }) {
		var total, sum float32
		for _, c := range s.Clips {
			total += c.mass()
		}
		stratum := total / float32(len(typical.Clips))
		typical.Clips = slices.DeleteFunc(slices.Clone(s.Clips), func(c Clip) bool {
			before := int(sum/stratum + 0.5)
			sum += c.mass()
			return int(sum/stratum+0.5) == before
		})
	}
	return typical.First(frames)
}

// Fade lowers the weight of all but the newest clip, so that a changed world takes over in the end.
func (s Sample) Fade(factor float32) {
	const least = 1e-3 // a rare event keeps its place
	for i := range len(s.Clips) - 1 {
		s.Clips[i].Weight = max(s.Clips[i].Weight*factor, least)
	}
}

// A point is a clip with the least, most and mean of each of its columns, standardised over all clips.
type point struct {
	Clip
	summary []float32
}

func (c *Clip) mass() float32 { return c.Weight * float32(len(c.Values)) }

func (s Sample) summarise(clips []Clip, job *pace.Job) []point {
	points, n := make([]point, len(clips)), s.Width
	for i, c := range clips {
		summary := slices.Concat(c.Values[:n], c.Values[:n], make([]float32, n))
		share := float32(n) / float32(len(c.Values))
		for frame := range slices.Chunk(c.Values, n) {
			for k, value := range frame {
				summary[k], summary[n+k] = kernel.If(value < summary[k], value, summary[k]), kernel.If(value > summary[n+k], value, summary[n+k])
				summary[2*n+k] += share * value
			}
		}
		points[i] = point{c, summary}
		job.Spend(2 * len(c.Values))
	}
	for k := range 3 * n {
		standardise(points, k)
	}
	return points
}

// standardise gives an unknown value the mean.
func standardise(points []point, k int) {
	var count, mean, squares float64
	for _, p := range points {
		value := float64(p.summary[k])
		if value-value == 0 {
			count++
			deviation := value - mean
			mean += deviation / count
			squares += deviation * (value - mean)
		}
	}
	for _, p := range points {
		score := float32((float64(p.summary[k]) - mean) / math.Sqrt(squares/count))
		p.summary[k] = kernel.If(score-score == 0, score, 0)
	}
}

type pair struct {
	a, b int
	cost float32
}

// nearestPairs pairs each point with its cheapest partner, cheapest first. The cost is the squared distance
// times the weight that the two stand for, so that no clip comes to stand for a great many.
func nearestPairs(points []point, job *pace.Job) []pair {
	pairs := make([]pair, len(points))
	for a := range points {
		best := pair{a: a, cost: math.MaxFloat32}
		for b := range points {
			distance := float32(1e-6)
			for k, value := range points[a].summary {
				difference := value - points[b].summary[k]
				distance += difference * difference
			}
			cost := distance * max(points[a].Weight+points[b].Weight, 1)
			if b != a && cost < best.cost {
				best.b, best.cost = b, cost
			}
		}
		pairs[a] = best
		job.Spend(len(points) * len(points[a].summary))
	}
	slices.SortStableFunc(pairs, func(x, y pair) int { return cmp.Compare(x.cost, y.cost) })
	return pairs
}
