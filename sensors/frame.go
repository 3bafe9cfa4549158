package sensors

import (
	"slices"
	"time"

	"github.com/horde/horde/sensors/text"
	"github.com/horde/horde/sensors/wire"
)

// A Frame is one step. It is valid until the next one is asked for.
type Frame struct {
	Readings []float64 // in the order of Options.Sensors
	Action   int       // the index in Options.Actions of the action that led here; -1 if unknown
	Gap      bool      // frames were lost before this one; never set on the first
	Stale    []int     // the sensors whose readings are too old to trust, in rising order; none in a log
	Passive  bool      // a driven Create was ignoring commands in the step that led here
	Arrived  time.Time // when its newest reading came in, or may have if it waited to be read; zero in a log

	// Intervened says that a reflex had control of the step that led here. Only a recording knows.
	Intervened bool

	// Connection counts from 1, and is 0 in a log. When it changes, commands may have been lost.
	Connection uint64
}

func (f *Frame) copyFrom(other *Frame) {
	readings, stale := f.Readings[:0], f.Stale[:0]
	*f = *other
	f.Readings, f.Stale = slices.Insert(readings, 0, other.Readings...), slices.Insert(stale, 0, other.Stale...)
}

// The lines with which a recording speaks to the log reader.
const (
	// RecordingMark, then " period=20ms", is the first line of a log whose columns are finished
	// readings under their sensors' names.
	RecordingMark = text.RecordingMark
	// GapMark stands before a frame that has Gap set.
	GapMark = text.GapMark
	// ReflexMark stands before one that has Intervened set.
	ReflexMark = text.ReflexMark
)

// A Cause is a class of rejected input. Its String is fit for a metric's label.
type Cause = wire.Cause

// Rejections counts rejected lines or packets, indexed by Cause.
type Rejections [wire.Causes]uint64

// Total sums over the causes.
func (r Rejections) Total() (total uint64) {
	for _, n := range r {
		total += n
	}
	return total
}

// Stats is the state of a source and its counts since it was opened.
type Stats struct {
	Up       bool   // connected
	Problem  string // why no frames come, if that is known
	Passive  bool   // a driven Create ignores commands
	Connects uint64
	Bytes    uint64

	Frames   uint64 // made, whether delivered or skipped
	Skipped  uint64 // made, but dropped because the reader of frames fell behind
	Gaps     uint64
	Rejected Rejections

	Missing    uint64 // readings that kept their last value
	OutOfRange uint64 // readings outside their sensor's range

	Resampling bool   // steps follow time, not lines
	Repeated   uint64 // steps in which no line came
	Merged     uint64 // lines that shared their step with a later one

	Interval time.Duration // the measured time between lines; 0 until known
	OffRate  bool          // steps do not come at the period, so horizons are stretched by Interval/Period

	Written   uint64 // messages sent to the robot
	Unwritten uint64 // messages dropped because the line was down or too slow
}
