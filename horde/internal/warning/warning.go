// Package warning turns a score into an alarm that comes on before an event, and keeps its scorecard.
// docs/warnings.md defines the terms. All times here are in frames.
package warning

import (
	"math"
	"unsafe"

	"github.com/horde/horde/horde/internal/kernel"
)

// A Config describes a warning.
type Config struct {
	Within, Lead int     // an event is caught by an alarm that is on from Within to Lead frames before it
	Bounce       int     // frames for which the event's condition must be clear before there can be another event
	Catch        float64 // the share of events to catch
	Sensors      []Sensor
}

// A Sensor is a reading on which a plain threshold is tried, for comparison.
type Sensor struct {
	Index int    // in Input.Readings
	Name  string // for people
	Key   string // changes whenever its meaning does
}

// An Input is one frame.
type Input struct {
	Score      float64 // higher as the event is likelier; NaN if unknown
	Holds      bool    // the event's condition does
	Gap        bool    // frames were lost before this one
	Still      bool    // the robot is at rest
	Intervened bool    // something acted on a prediction in the step into it
	Readings   []float64
}

// A Warning follows one stream of frames.
type Warning struct {
	config    Config
	clock     clock
	alarm     alarm
	baselines []baseline
}

// A baseline is the same alarm with one sensor as its score.
type baseline struct {
	Sensor
	sign float64 // -1 if low readings raise it
	alarm
}

// New returns a warning that has no evidence.
func New(c Config) *Warning {
	w := &Warning{config: c, clock: clock{clear: c.Bounce}, alarm: newAlarm(&c)}
	for _, sensor := range c.Sensors {
		w.baselines = append(w.baselines, baseline{sensor, 1, newAlarm(&c)}, baseline{sensor, -1, newAlarm(&c)})
	}
	return w
}

// Bytes returns about the memory that a warning takes.
func Bytes(c Config) int64 {
	each := unsafe.Sizeof(baseline{}) + keptEvents*unsafe.Sizeof(peak{}) + uintptr(c.Within+1)*unsafe.Sizeof(record{})
	return int64(1+2*len(c.Sensors)) * int64(each)
}

// Step takes in a frame and reports whether the warning is on. It does not allocate.
func (w *Warning) Step(in Input) bool {
	now := w.clock.advance(&w.config, &in)
	for i := range w.baselines {
		b := &w.baselines[i]
		b.step(&w.config, now, b.sign*in.Readings[b.Index], math.Inf(-1))
	}
	return w.alarm.step(&w.config, now, in.Score, now.floor())
}

// A clock finds the events, and what can be judged of the frames around them.
type clock struct {
	moment
	clear    int // frames since the condition held, up to Bounce
	unbroken int // frames since a gap, up to Within
}

// A moment is what all the alarms of a warning need to know of a frame.
type moment struct {
	frame   int64
	holds   bool
	muted   bool  // an event is under way, so no alarm begins
	restart bool  // earlier scores say nothing of this one
	counts  bool  // towards the time that is scored
	event   bool  // one begins here, and is scored
	excused int64 // no alarm that began by this frame is false: an event followed, or nobody can tell

	answered int64   // the last frame that something intervened in
	busy     float64 // the share of the time, lately, that came within Within of such a frame
}

// busyTime is the time constant of busy, in units of Config.Within.
const busyTime = 100

// floor is the least threshold. The events that a reflex leaves are those that gave little sign, so by their evidence
// alone the threshold would sink until the reflex never let go.
func (m *moment) floor() float64 { return 3.5 * m.busy * m.busy * m.busy }

func (c *clock) advance(config *Config, in *Input) *moment {
	gap := in.Gap || math.IsNaN(in.Score)
	c.frame++
	c.unbroken = min(c.unbroken+1, config.Within)
	if gap {
		c.unbroken = 0
	}
	c.counts = !gap && !in.Still
	c.event = in.Holds && !c.muted && c.counts && c.unbroken == config.Within
	c.restart = gap || c.muted
	c.clear = min(c.clear+1, config.Bounce)
	if in.Holds {
		c.clear = 0
	}
	c.holds, c.muted = in.Holds, c.clear < config.Bounce
	if in.Holds || !c.counts {
		c.excused = c.frame
	}
	if in.Intervened {
		c.answered = c.frame
	}
	if c.counts {
		lately := kernel.If(c.answered > 0 && c.frame-c.answered < int64(config.Within), 1, 0)
		c.busy += (float64(lately) - c.busy) / float64(busyTime*config.Within)
	}
	return &c.moment
}
