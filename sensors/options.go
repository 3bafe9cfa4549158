package sensors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"syscall"
	"time"

	"go.uber.org/zap"

	"github.com/horde/horde/sensors/create"
	"github.com/horde/horde/sensors/text"
	"github.com/horde/horde/sensors/wire"
)

// The wire formats.
const (
	Text   = "text"
	Create = "create"
)

// Defaults and limits.
const (
	DefaultBaud     = 115200
	DefaultMaxSpeed = 200 // mm/s
	MinPeriod       = 10 * time.Microsecond
)

// Options describes a source. Only Sensors is always needed.
type Options struct {
	URL    string // a serial device or tcp://host:port
	Baud   int
	Format string // Text (the default) or Create
	// Connect, if set, is used in place of URL. Closing its result must end a blocked Read or Write.
	Connect func(context.Context) (io.ReadWriteCloser, error)

	Period   time.Duration // one step; if it is 0, each line is a step and may come at any rate
	Time     Clock
	Resample Resample
	// Timeout is the longest silence, or jump of the robot's clock, that is not a gap.
	// It defaults to ten periods, and at least half a second when there is no clock to go by.
	Timeout time.Duration
	// StaleAfter is the age at which live data are too old to act on. It defaults to Timeout, and at
	// least half a second.
	StaleAfter time.Duration

	Columns []string // names for lines that have none
	Sensors []Sensor
	Action  string   // the field that names the action which led to the frame
	Actions []string // that field's values
	// KeepOutOfRange passes readings outside their range on as they are. They are still counted.
	KeepOutOfRange bool

	// Stop is the command that Source.Stop and Source.Close send. Without one a Create is left in
	// passive mode, where it cannot be driven.
	Stop     string
	MaxSpeed int // of a Create's wheels, in mm/s
	// Guard, if set along with Stop, is given each connection that has a descriptor.
	Guard Guard

	Logger *zap.Logger
}

// A Guard sees to it that the farewell is written to conn if this process dies before dismiss is called.
type Guard func(conn syscall.Conn, farewell []byte) (dismiss func())

// Clock names the field that holds the robot's own time. The zero Clock is none.
type Clock struct {
	Column string
	Unit   time.Duration // a second if zero, as it must be for dates and times of day
}

// Resample says whether steps follow time or lines.
type Resample uint8

const (
	// Auto follows the robot's clock if there is one. Otherwise a line is a step, until a live stream
	// that reports no actions turns out to be made of events or to come at another rate than the period.
	Auto Resample = iota
	// Always follows the robot's clock, or else the time of arrival.
	Always
	// Never makes each line a step. A clock then only reveals gaps and the rate.
	Never
)

// An OptionError is a mistake in one option.
type OptionError struct {
	Sensor int    // its index, or -1 if the option is the source's
	Key    string // the option's name in a config
	Err    error
}

func (e *OptionError) Error() string { return e.Key + ": " + e.Err.Error() }
func (e *OptionError) Unwrap() error { return e.Err }

func optionErrorf(key, format string, args ...any) *OptionError {
	return &OptionError{Sensor: -1, Key: key, Err: fmt.Errorf(format, args...)}
}

// Validate checks all but the URL, which a log does not use. Its error is an *OptionError.
func (o Options) Validate() error {
	o = o.withDefaults()
	switch {
	case o.Format != Text && o.Format != Create:
		return optionErrorf("format", "%q is neither text nor create", o.Format)
	case o.Baud < 0:
		return optionErrorf("baud", "%d is not a speed; try %d", o.Baud, DefaultBaud)
	case o.Period == 0 && o.Resample == Always:
		return optionErrorf("resample", "needs source.period")
	case o.Period != 0 && o.Period < MinPeriod:
		return optionErrorf("period", "must be at least %v", MinPeriod)
	case o.Timeout < o.Period:
		return optionErrorf("timeout", "must be at least the period, %v", o.Period)
	case o.Time.Unit < 0:
		return optionErrorf("time", "the unit must be positive")
	case len(o.Columns) > text.MaxFields:
		return optionErrorf("columns", "%d columns are over the limit of %d", len(o.Columns), text.MaxFields)
	case o.MaxSpeed < 0 || o.MaxSpeed > create.MaxSpeed:
		return optionErrorf("max_speed", "must be from 1 to %d mm/s", create.MaxSpeed)
	}
	for i, sensor := range o.Sensors {
		if err := sensor.validate(); err != nil {
			err.Sensor = i
			return err
		}
	}
	plan, err := o.plan()
	if err != nil {
		return err
	}
	if o.Format == Create {
		return o.validateCreate(plan.fields)
	}
	return o.validateColumns(plan.fields)
}

func (o Options) validateColumns(fields []wire.Field) error {
	if len(o.Columns) == 0 {
		return nil
	}
	if err := text.CheckColumns(o.Columns, fields); err != nil {
		return optionErrorf("columns", "%w", err)
	}
	return nil
}

func (o Options) validateCreate(fields []wire.Field) error {
	switch {
	case o.Time.Column != "":
		return optionErrorf("time", "a Create sends no clock: its frames are %v apart", create.Period)
	case o.Action != "":
		return optionErrorf("action", "a Create does not report actions")
	}
	for i, sensor := range o.Sensors {
		if err := create.CheckField(sensor.field()); err != nil {
			return &OptionError{Sensor: i, Key: "field", Err: err}
		}
	}
	if err := create.CheckBaud(fields, o.Baud); err != nil {
		return optionErrorf("baud", "%w", err)
	}
	return nil
}

func (o Options) withDefaults() Options {
	o.Format = cmp.Or(o.Format, Text)
	o.Baud = cmp.Or(o.Baud, DefaultBaud)
	o.MaxSpeed = cmp.Or(o.MaxSpeed, DefaultMaxSpeed)
	o.Time.Unit = cmp.Or(o.Time.Unit, time.Second)
	if o.Format == Create {
		o.Period = cmp.Or(o.Period, create.Period)
	}
	if o.Period == 0 {
		o.Resample, o.Timeout = cmp.Or(o.Resample, Never), cmp.Or(o.Timeout, time.Second)
	}
	if o.Timeout == 0 {
		o.Timeout = 10 * o.Period
		if o.Time.Column == "" {
			o.Timeout = max(o.Timeout, 500*time.Millisecond) // arrival times carry the host's hiccups
		}
	}
	o.StaleAfter = cmp.Or(o.StaleAfter, max(o.Timeout, 500*time.Millisecond))
	if o.Logger == nil {
		o.Logger = zap.NewNop()
	}
	return o
}

func (o Options) newDecoder(fields []wire.Field) wire.Decoder {
	if o.Format == Create {
		return create.NewDecoder(fields)
	}
	return text.NewDecoder(fields, o.Columns)
}

// Encode returns the bytes that give the robot a command, for Source.Write. In the text format that is
// the command as a line. A Create takes "stop", "safe", or "drive LEFT RIGHT" with wheel speeds in mm/s
// of at most MaxSpeed.
func (o Options) Encode(command string) ([]byte, error) {
	o = o.withDefaults()
	switch {
	case o.Format == Create:
		return create.Encode(command, o.MaxSpeed)
	case strings.TrimSpace(command) == "":
		return nil, errors.New("the command is empty")
	case strings.ContainsAny(command, "\r\n"):
		return nil, fmt.Errorf("the command %q is more than one line", command)
	}
	return []byte(command + "\n"), nil
}
