// Package probe listens to a robot, or reads a log, and finds out what it sends: the baud, the format,
// the rate, the fields and their ranges.
package probe

import (
	"time"

	"github.com/horde/horde/sensors"
)

// A Report is what a probe found.
type Report struct {
	// Source has what is needed to read the frames, apart from the sensors.
	Source sensors.Options
	Style  string // of the lines, in words
	Pace   Pace
	Fields []Field

	Live     bool
	Lines    int    // of data
	Rejected int    // other lines
	Example  string // why the first of them that looked like data was rejected
}

// Pace says where the period comes from.
type Pace uint8

// The origins of a period.
const (
	Assumed  Pace = iota // nothing tells the time
	Clocked              // the robot's clock
	Measured             // the times of arrival
	Declared             // the format or the recording
)

// AssumedPeriod is the period of a log that does not tell the time.
const AssumedPeriod = 20 * time.Millisecond

// A Field is one value of the robot's lines.
type Field struct {
	Name string
	Role Role

	Min, Max float64 // as seen
	Trusted  bool    // the range is likely to hold
	Words    []string
	Base     int
	Signed   int
	Wrap     float64
	Latch    sensors.Latch

	Flag      bool // it has been only 0 or 1
	ActiveLow bool // it is a flag that was mostly 1, so its rare state is 0
}

// Role says what a field is good for.
type Role uint8

// The roles. Only a Reading makes a sensor unasked.
const (
	Reading Role = iota
	Clock
	Counter
	Action
	Remark // text that is not one of a few words
	Rare   // in too few lines, as in a banner
	Empty
)
