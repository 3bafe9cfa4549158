package features

import "math"

const (
	// warmUp is how many first readings leave no mark: devices often start with a few wild ones.
	warmUp = 8

	// outlier is the most deviations that one reading counts for, so that a glitch cannot spoil a scale.
	// After settleFrames it falls, to settledOutlier.
	outlier, settledOutlier, settleFrames = 50, 3, 200
)

// An excursion tells a change in an input from a passing glitch. The longer the input has been watched,
// the more has been learned on its features, and the longer it must stay outside to change what they mean.
type excursion struct{ frames, outside float64 }

// lasts takes in whether a reading is outside, and reports whether a twentieth of all have lately been.
// While the input is new, two in a row are enough.
func (e *excursion) lasts(outside bool) bool {
	const mostFrames = 60_000
	e.frames = min(e.frames+1, mostFrames)
	switch {
	case e.settled():
		e.outside -= e.outside / e.frames
	case !outside:
		e.outside = 0
	}
	if outside {
		e.outside++
	}
	return outside && e.outside > 1 && (!e.settled() || e.outside > e.frames/20)
}

func (e *excursion) settled() bool { return e.frames > settleFrames }

// An extent stands in for an input's unknown range, and maps it onto [0, 1].
//
// Growing changes what the features mean, so an extent does its growing early. At first it keeps a
// margin round the readings. The longer it has stood, the further outside they must be to move it.
type extent struct {
	link
	low, high float64
	age       float64 // warmUp, plus the frames since it grew
	excursion
}

// The tolerance of readings outside an extent, as a share of its span.
const (
	youngTolerance, oldTolerance = -0.1, 0.4
	toleranceFrames              = 5000 // to get halfway
)

func (e *extent) observe(v float64) float64 {
	if math.IsNaN(v) {
		return v
	}
	e.age++
	span := e.high - e.low
	beyond := max(e.low-v, v-e.high) * (e.age + toleranceFrames)
	outside := e.age > warmUp && beyond > span*(youngTolerance*toleranceFrames+oldTolerance*e.age)
	lasts := e.lasts(outside)
	switch {
	case e.age <= warmUp:
		e.low, e.high = v, v
	case !outside:
	case span == 0:
		room := math.Abs(v-e.low) / 4
		e.low, e.high, e.age = min(e.low, v)-room, max(e.high, v)+room, warmUp
	case !lasts:
	case v < e.low+span/2:
		e.low, e.age = max(v-span/4, e.low-span), warmUp
	default:
		e.high, e.age = min(v+span/4, e.high+span), warmUp
	}
	if e.low == e.high {
		return 0.5
	}
	return (v - e.low) / (e.high - e.low)
}

// A scale maps an input into (-1, 1) by its mean and mean absolute deviation so far.
// It settles as readings accumulate, so features keep their meaning. Half of the range goes to
// what lies within about one deviation, and the rest to tails of any length.
type scale struct {
	link
	count, mean, deviation float64
}

func (s *scale) observe(v float64) float64 {
	if math.IsNaN(v) {
		return v
	}
	s.count++
	if s.count <= warmUp {
		s.mean = v
		return 0
	}
	d, rate := v-s.mean, 1/(s.count-warmUp+1)
	size := math.Abs(d)
	if size == 0 {
		s.deviation -= s.deviation * rate
		return 0
	}
	counted := d
	limit := max(min(outlier*settleFrames/s.count, outlier), settledOutlier) * s.deviation
	if size > limit && limit > 0 {
		counted = math.Copysign(limit, d)
	}
	s.mean += counted * rate
	s.deviation += (math.Abs(counted) - s.deviation) * rate
	return d / (size + 1.2*s.deviation)
}

// A trend holds an input's quick and slow moving averages, and how it has been changing, in four
// slots from link.to.
type trend struct {
	link
	frames float64 // since the input was last unknown
}

// The slots of a trend.
const (
	quickAverage = iota
	slowAverage
	quickChange // the input less its quick average
	slowChange  // the quick average less the slow one
	trendSlots
)

// The averages' time constants, in frames.
const quickFrames, slowFrames = 4.0, 32.0

func (t *trend) observe(values []float64) {
	v, out := values[t.from], values[t.to:][:trendSlots]
	quickRate, slowRate := 1/quickFrames, 1/slowFrames
	if t.frames++; math.IsNaN(v + out[slowAverage]) {
		t.frames, out[quickAverage], out[slowAverage] = 0, v, v
	} else if t.frames < warmUp*slowFrames {
		early := min(warmUp/t.frames, 1)
		quickRate, slowRate = max(quickRate, early), early
	}
	out[quickAverage] = approach(out[quickAverage], v, quickRate)
	out[slowAverage] = approach(out[slowAverage], v, slowRate)
	out[quickChange], out[slowChange] = v-out[quickAverage], out[quickAverage]-out[slowAverage]
}

// approach moves an average toward v, and onto it before the difference goes subnormal.
func approach(average, v, rate float64) float64 {
	if d := v - average; math.Abs(d) > 1e-100 {
		return average + d*rate
	}
	return v
}
