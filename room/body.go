package room

import (
	"math"
	"math/rand/v2"
)

const (
	bodyRadius     = 0.12
	wheelBase      = 0.19
	topSpeed       = 0.6                      // of a wheel at full power, in metres a second
	motorLag       = 0.15                     // the time constant, in seconds
	countsPerMetre = 1440 / (math.Pi * 0.070) // 1,440 counts for a turn of a 70 mm wheel
	wheelSlip      = 0.03                     // the standard deviation of a step's travel, as a share of it

	// The bumper is a sprung shell round the front half, with a switch on each side.
	bumperTravel  = 0.006
	bumperOverlap = 15 * degree // this near the middle, a touch closes both switches

	degree = math.Pi / 180
)

const left, right = 0, 1

// No two motors are alike, so equal power drives a slight curve.
var motorGains = [2]float64{left: 1, right: 0.98}

// A body is a differential drive on a floor.
type body struct {
	floor    floorPlan
	position vector
	heading  float64
	speeds   [2]float64 // of the wheels' rims
	rolled   [2]float64 // by the wheels' rims since the start
	driven   float64    // forwards over the floor
}

// drive moves for one step, with the motors' power in percent. Against an obstacle the wheels spin.
func (b *body) drive(power [2]int, random *rand.Rand) {
	var travel [2]float64
	for side := range travel {
		target := float64(power[side]) / 100 * topSpeed * motorGains[side]
		b.speeds[side] = target + (b.speeds[side]-target)*math.Exp(-stepSeconds/motorLag)
		if target == 0 && math.Abs(b.speeds[side]) < 0.005 {
			b.speeds[side] = 0 // friction ends the coasting
		}
		b.rolled[side] += b.speeds[side] * stepSeconds
		travel[side] = b.speeds[side] * stepSeconds * (1 + wheelSlip*random.NormFloat64())
	}
	turn := (travel[right] - travel[left]) / wheelBase
	along := direction(b.heading + turn/2)
	distance := b.freeTravel(along, (travel[left]+travel[right])/2)
	b.position = b.position.plus(along.times(distance))
	b.heading = math.Remainder(b.heading+turn, 2*math.Pi)
	b.driven += max(distance, 0)
}

// freeTravel shortens a move to where the body meets something.
func (b *body) freeTravel(along vector, distance float64) float64 {
	fits := func(d float64) bool { return b.floor.clearance(b.position.plus(along.times(d))) >= bodyRadius }
	if fits(distance) {
		return distance
	}
	free, blocked := 0.0, distance
	for range 6 {
		middle := (free + blocked) / 2
		if fits(middle) {
			free = middle
		} else {
			blocked = middle
		}
	}
	return free
}

// bumpers returns which switches are closed.
func (b *body) bumpers() (closed [2]bool) {
	ahead := direction(b.heading)
	for _, o := range b.floor {
		offset := o.nearest(b.position).minus(b.position)
		if offset.length() > bodyRadius+bumperTravel || offset.dot(ahead) < 0 {
			continue
		}
		bearing := math.Atan2(ahead.cross(offset), ahead.dot(offset))
		closed[left] = closed[left] || bearing > -bumperOverlap
		closed[right] = closed[right] || bearing < bumperOverlap
	}
	return closed
}

// encoder returns a wheel's count, which wraps in 16 bits.
func (b *body) encoder(side int) int {
	return int(uint16(int64(math.Floor(b.rolled[side] * countsPerMetre))))
}
