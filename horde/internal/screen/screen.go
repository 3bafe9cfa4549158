// Package screen finds the frames that would mislead a learner: those with a wild reading, and those of a
// robot at rest, which are hours of one situation.
package screen

import (
	"slices"
	"time"

	"github.com/horde/horde/horde/internal/experience"
	"github.com/horde/horde/horde/internal/kernel"
)

//go:generate go run ../vectorize

// A Verdict is what is made of a frame.
type Verdict uint8

// The verdicts. The frames on either side of a rest follow from each other, as nothing changed between them.
const (
	Moving  Verdict = iota
	Still           // nothing has moved for a moment, so a sensor that stays as it is gives no surprise
	Resting         // nothing has moved for long enough to have learned all there is from it
	Wild            // a reading is probably a glitch
)

const (
	// warmUp is how many first frames set no range: devices often start with a few wild readings.
	warmUp = 8

	hugeReading = 1e37 // larger ones are cut to this, so that no difference of two overflows

	// A reading is wild if it is this many times its sensor's span outside that span. It is believed
	// once such readings have come in so many bursts, or have used up the frames that may be refused.
	wildSpans, wildBursts   = 4, 3
	mostRefused, refusedPer = 128, 0.05 // in a row, and for each frame

	// A sensor moves when it stays for awayFrames further from where it last stood than noiseBand times its
	// mean change in a step. So neither noise nor a dropout is movement.
	awayFrames, noiseBand, noiseFrames = 8, 4, 64

	// It takes longer at one value, which may be what the sensor says for no reading. Hours of rest bring longer dropouts.
	stuckFrames, restingStuckFrames = 16, 64

	// Things drift in hours of rest. So a rest ends only on a second move within stirFrames, or on a switch,
	// and is taken up again once the robot is still, unless there have been so many moves.
	stirFrames, forgivenMoves = 32, 8

	stillFrames          = 96
	restFrames, restTime = 750, 15 * time.Second // it takes both
)

// A Screen judges one stream of frames. It learns each sensor's range and noise from them.
type Screen struct {
	sensors      int
	restAfter    int64
	frames, calm int64 // accepted, and of those the latest without movement
	idle         int64 // frames without movement, less a share of restAfter for each move
	stirred      int64 // the last frame on which a sensor moved
	action       int
	refusable    float32
	wasWild      bool

	// By sensor:
	reading, flags              []float32
	least, most, graded, bursts []float32
	last, anchor, away, noise   []float32
	mean, spread                []float32
}

// New returns a screen that has seen nothing. period may be zero.
func New(sensors int, period time.Duration) *Screen {
	s := &Screen{sensors: sensors, restAfter: restFrames}
	if period > 0 {
		s.restAfter = max(restFrames, int64(restTime/period))
	}
	for _, vector := range []*[]float32{
		&s.reading, &s.flags, &s.least, &s.most, &s.graded, &s.bursts, &s.last, &s.anchor, &s.away, &s.noise, &s.mean, &s.spread,
	} {
		*vector = make([]float32, kernel.Pad(sensors))
	}
	return s
}

// Recall learns the sensors' ranges and noise from the latest of some experience.
func (s *Screen) Recall(past experience.Sample) {
	const mostValues = 1 << 20
	past = past.Typical(mostValues / past.Width)
	readings := make([]float32, s.sensors)
	for _, visit := range past.Frames() {
		for i, reading := range visit.Readings() {
			readings[i] = kernel.If(reading-reading == 0, reading, readings[i])
		}
		s.refusable = 0 // these were believed
		s.Judge(readings, visit.Action())
	}
	s.calm, s.idle, s.refusable = 0, 0, min(refusedPer*float32(s.frames), mostRefused)
}

// WarmingUp reports whether the last frame was among the first few.
func (s *Screen) WarmingUp() bool { return s.frames <= warmUp }

// Judge takes in the next frame, whose readings must be finite. It replaces wild ones by the last that it believed.
func (s *Screen) Judge(readings []float32, action int) Verdict {
	for i, x := range readings {
		s.reading[i] = kernel.If(x > hugeReading, hugeReading, kernel.If(x < -hugeReading, -hugeReading, x))
	}
	if s.frames <= warmUp {
		for _, vector := range [...][]float32{s.least, s.most, s.last, s.anchor, s.mean} {
			copy(vector, s.reading)
		}
	}
	s.wasWild = s.wild()
	if s.wasWild {
		for i := range readings {
			readings[i] = kernel.If(s.flags[i] > 0, s.last[i], readings[i])
		}
		return Wild
	}
	s.frames, s.refusable = s.frames+1, min(s.refusable+refusedPer, mostRefused)
	resting := s.calm >= stillFrames && s.idle >= s.restAfter
	watch(len(s.reading), s, kernel.If(resting, restingStuckFrames, stuckFrames), kernel.If(s.calm < stillFrames, 1/float32(s.frames), 0))
	s.calm, s.idle = s.calm+1, min(s.idle+1, 2*s.restAfter)
	switch {
	case action != s.action:
		s.calm, s.idle, s.action = 0, 0, action
	case s.moved(resting):
		s.calm, s.idle = 0, max(s.idle-2*s.restAfter/forgivenMoves, 0)
	}
	if s.calm == stillFrames/2 { // an anchor from before the halt would pass for movement as the noise dies down
		copy(s.anchor, s.last)
	}
	switch {
	case s.calm < stillFrames || !s.quiet():
		return Moving
	case s.idle < s.restAfter:
		return Still
	}
	return Resting
}

func (s *Screen) moved(resting bool) (moved bool) {
	for i, flag := range s.flags[:s.sensors] {
		if flag > 0 {
			moved = moved || !resting || s.graded[i] == 0 || s.frames-s.stirred <= stirFrames
			s.stirred = s.frames
		}
	}
	return moved
}

func (s *Screen) wild() (wild bool) {
	flagWild(len(s.reading), s)
	if s.refusable < 1 || !slices.Contains(s.flags, 1) {
		return false
	}
	for i, flag := range s.flags {
		if !s.wasWild {
			s.bursts[i] += flag
		}
		if flag > 0 && s.bursts[i] >= wildBursts {
			s.bursts[i] = 0
			return false
		}
	}
	s.refusable--
	return true
}

// quiet tells a robot that stands from one whose readings are all noise, or from one jammed sensor.
// At least two sensors, and half of all, must change much less in a step than they have varied.
func (s *Screen) quiet() bool {
	count := 0
	for i, noise := range s.noise[:s.sensors] {
		if noise <= s.spread[i]/2 {
			count++
		}
	}
	return count >= max(2, (s.sensors+1)/2)
}
