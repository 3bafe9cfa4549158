package grown

import (
	"math"
	"math/rand/v2"

	"github.com/horde/horde/horde/internal/experience"
	"github.com/horde/horde/horde/internal/kernel"
	"github.com/horde/horde/horde/internal/pace"
)

// samples are the frames that a model is fitted to.
type samples struct {
	job     *pace.Job
	frames  float32   // that they stand for
	at      []int     // their numbers, ascending
	weights []float32 // which add up to 1
	all     matrix    // their views
	spread  []spread  // by view
}

// A spread describes one view over the samples.
type spread struct {
	mean, deviation, least, most float32
	usable                       bool
}

func (s *samples) views(sample int) []float32 { return s.all.row(sample) }

// draw takes about so many frames, one from each stratum, by their weights times their interest.
// Each then weighs as much as the frames that it stands for.
func draw(t *tape, interest []float32, count int, random *rand.Rand) *samples {
	s := &samples{job: t.job, frames: float32(len(t.weights))}
	var total, sum float64
	for frame, weight := range t.weights {
		total += float64(weight * interest[frame])
	}
	stratum := total / float64(count)
	next, drawn := random.Float64()*stratum, 0
	for frame, weight := range t.weights {
		sum += float64(weight * interest[frame])
		var taken float32
		for ; next < sum; next = (float64(drawn) + random.Float64()) * stratum {
			drawn, taken = drawn+1, max(weight, float32(stratum)/interest[frame])
		}
		if float64(weight*interest[frame]) >= stratum || len(t.weights) <= count {
			taken = weight
		}
		if taken > 0 {
			s.at, s.weights = append(s.at, frame), append(s.weights, taken)
		}
	}
	sum = 0
	for _, weight := range s.weights {
		sum += float64(weight)
	}
	for i := range s.weights {
		s.weights[i] /= float32(sum)
	}
	return s
}

// look fills in the samples' views.
func (s *samples) look(past experience.Sample, views *Views, random *rand.Rand) {
	s.all.resize(len(s.at), len(views.Values))
	sample := 0
	for frame, visit := range past.Frames() {
		views.Observe(visit.Frame, visit.Broken)
		if sample < len(s.at) && s.at[sample] == frame {
			copy(s.views(sample), views.Values)
			sample++
		}
		s.job.Spend(2 * len(views.Values))
	}
	s.spread = make([]spread, s.all.lanes)
	for view := range s.spread {
		s.spread[view] = s.describe(view, random)
		s.job.Spend(8 * len(s.at))
	}
}

// describe also fills each of a view's missing values with a known one, at random, which tells a model nothing.
func (s *samples) describe(view int, random *rand.Rand) spread {
	var known []float32
	for sample := range s.at {
		if x := s.views(sample)[view]; kernel.Abs(x) < huge {
			known = append(known, x)
		}
	}
	if len(known) == 0 {
		return spread{}
	}
	d := spread{least: known[0], most: known[0]}
	var x, xx float64 // means of the value less the first, and of its square
	for sample, weight := range s.weights {
		value := &s.views(sample)[view]
		if !(kernel.Abs(*value) < huge) {
			*value = known[random.IntN(len(known))]
		}
		d.least, d.most = kernel.If(*value < d.least, *value, d.least), kernel.If(*value > d.most, *value, d.most)
		dx := float64(*value) - float64(known[0])
		x, xx = x+float64(weight)*dx, xx+float64(weight)*dx*dx
	}
	d.mean, d.deviation = float32(x+float64(known[0])), float32(math.Sqrt(xx-x*x))
	d.usable = d.deviation > tiny && (!isLevel[view%viewCount] || s.returnsTo(view, d))
	return d
}

// returnsTo reports whether a view has come back to a level that it had left. One that has not, such as
// a counter, only tells the time.
func (s *samples) returnsTo(view int, d spread) bool {
	low, high := d.mean-min(d.deviation, d.mean-d.least)/2, d.mean+min(d.deviation, d.most-d.mean)/2
	var side, visits int
	for sample := 0; sample < len(s.at) && visits < 3; sample++ {
		switch x := s.views(sample)[view]; {
		case x < low && side >= 0:
			side, visits = -1, visits+1
		case x > high && side <= 0:
			side, visits = 1, visits+1
		}
	}
	return visits == 3
}
