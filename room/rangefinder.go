package room

import (
	"math"
	"math/rand/v2"
)

// The readings of a range finder, in millimetres from the robot's rim.
const (
	MaxRange = 4000
	NoEcho   = 8190 // in a dropout, and when nothing is within MaxRange
)

// DefaultDropout is the share of readings that a range finder loses.
const DefaultDropout = 0.02

const (
	sideBearing   = 40 * degree
	dropoutLength = 3    // readings, on average
	driftMemory   = 0.95 // the share of the drift that is left after a step
)

// beam is the rays that stand for a field of view of 24 degrees.
var beam = [...]float64{-12 * degree, -6 * degree, 0, 6 * degree, 12 * degree}

// A rangeFinder measures by time of flight to the nearest thing in its beam.
type rangeFinder struct {
	bearing float64
	drift   float64 // a slow error of scale with unit variance, as from changing surfaces and light
	lost    bool
}

// distance is the true range.
func (f *rangeFinder) distance(b *body) float64 {
	facing := b.heading + f.bearing
	from := b.position.plus(direction(facing).times(bodyRadius))
	nearest := math.Inf(1)
	for _, ray := range beam {
		nearest = min(nearest, b.floor.cast(from, direction(facing+ray)))
	}
	return nearest
}

// read measures a true range. The echo fades with the square of the distance, and the noise grows with it.
func (f *rangeFinder) read(distance, dropout float64, random *rand.Rand) int {
	f.drift = driftMemory*f.drift + math.Sqrt(1-driftMemory*driftMemory)*random.NormFloat64()
	noise := (0.004 + 0.005*distance*distance) * random.NormFloat64()
	// Drawing afresh only now and then makes runs of dropouts, and leaves their share as it is.
	if random.Float64()*dropoutLength*(1-dropout) < 1 {
		f.lost = random.Float64() < dropout
	}
	millimetres := math.Round(1000 * (distance*(1+0.01*f.drift) + noise))
	if f.lost || !(millimetres <= MaxRange) {
		return NoEcho
	}
	return int(max(millimetres, 0))
}
