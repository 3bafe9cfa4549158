package room

import (
	"math"
	"math/rand/v2"
)

// Power is in percent.
const (
	slowestPower, fastestPower = 40, 85 // of a cruise
	powerRamp                  = 2      // the most that a cruise's power changes in a step
	maxSteering                = 12
	reversePower               = 45
	pivotPower                 = 50
)

const (
	reverseSteps = 24
	// Turns this close together go the same way, or the robot would dither in a corner.
	habitSteps = 50
)

type manoeuvre uint8

const (
	cruising manoeuvre = iota
	reversing
	pivoting
)

// firmware meanders at a changing speed, and after a bump reverses and pivots away. It knows only what
// the sensors say, and looks at the range finders only to choose the side of a veer.
type firmware struct {
	random *rand.Rand

	manoeuvre manoeuvre
	steps     int // spent on the manoeuvre

	power, wanted int     // of the cruise
	steering      float64 // the power moved from the left wheel to the right

	side  int     // of the pivot: 1 is left and -1 right
	angle float64 // still to pivot, by the encoders

	echoLeft, echoRight int // the last ranges that were not dropouts
}

// control returns the motors' power for the step after this frame.
func (f *firmware) control(last Frame) [2]int {
	f.steps++
	switch {
	case last.Bumped() && f.manoeuvre != reversing:
		f.planTurn(last.BumpRight-last.BumpLeft, 50*degree, 150*degree)
		f.begin(reversing)
	case f.manoeuvre == reversing && f.steps >= reverseSteps:
		f.begin(pivoting)
	case f.manoeuvre == pivoting:
		f.angle -= float64(f.side*(last.WheelRight-last.WheelLeft)) / countsPerMetre / wheelBase
		// The time limit is for jammed encoders.
		if f.angle <= 0 || f.steps > 2*stepsPerSecond {
			f.begin(cruising)
		}
	}
	switch f.manoeuvre {
	case reversing:
		return [2]int{-reversePower, -reversePower}
	case pivoting:
		return [2]int{left: -f.side * pivotPower, right: f.side * pivotPower}
	}
	return f.cruise()
}

func (f *firmware) listen(last Frame) {
	if last.RangeLeft != NoEcho {
		f.echoLeft = last.RangeLeft
	}
	if last.RangeRight != NoEcho {
		f.echoRight = last.RangeRight
	}
}

func (f *firmware) cruise() [2]int {
	if f.wanted == 0 || f.random.IntN(3*stepsPerSecond) == 0 {
		f.wanted = slowestPower + f.random.IntN(fastestPower-slowestPower+1)
	}
	f.power += min(max(f.wanted-f.power, -powerRamp), powerRamp)
	f.steering = min(max(0.99*f.steering+0.5*f.random.NormFloat64(), -maxSteering), maxSteering)
	steering := int(math.Round(f.steering))
	return [2]int{left: f.power - steering, right: f.power + steering}
}

// veer pivots to the side with more room, unless the robot is already getting out of the way.
func (f *firmware) veer() {
	if f.manoeuvre == cruising {
		f.planTurn(f.echoLeft-f.echoRight, 30*degree, 80*degree)
		f.begin(pivoting)
	}
}

// planTurn chooses the next pivot: to the left if leftward is positive, and either way if it is zero.
func (f *firmware) planTurn(leftward int, least, most float64) {
	f.angle = least + (most-least)*f.random.Float64()
	switch {
	case f.side != 0 && f.steps < habitSteps:
	case leftward > 0, leftward == 0 && f.random.IntN(2) == 0:
		f.side = 1
	default:
		f.side = -1
	}
}

func (f *firmware) begin(m manoeuvre) {
	f.manoeuvre, f.steps, f.power, f.steering = m, 0, slowestPower, 0
}
