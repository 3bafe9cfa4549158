package room

import (
	"strconv"
	"time"
)

// Period is the simulated time of a step.
const Period = time.Second / stepsPerSecond

const (
	stepsPerSecond = 50
	stepSeconds    = 1.0 / stepsPerSecond
)

// A Frame is what the robot reports after a step.
type Frame struct {
	Time time.Duration // on the robot's clock

	RangeLeft, RangeFront, RangeRight int // millimetres, or NoEcho
	BumpLeft, BumpRight               int // 1 while pressed
	EncoderLeft, EncoderRight         int // counts, from 0 to 65535
	MotorLeft, MotorRight             int // the power that led to this frame, from -100 to 100

	// The encoders' change since the frame before, and 0 in the first. They are not on the wire.
	WheelLeft, WheelRight int
}

// SensorNames names the values of Frame.AppendReadings, as configs/room.yaml does.
var SensorNames = []string{
	"range_left", "range_front", "range_right", "bump_left", "bump_right",
	"wheel_left", "wheel_right", "motor_left", "motor_right",
}

// AppendReadings appends the readings as the daemon decodes them, in the order of SensorNames.
func (f Frame) AppendReadings(dst []float64) []float64 {
	for _, reading := range [...]int{
		f.RangeLeft, f.RangeFront, f.RangeRight, f.BumpLeft, f.BumpRight,
		f.WheelLeft, f.WheelRight, f.MotorLeft, f.MotorRight,
	} {
		dst = append(dst, float64(reading))
	}
	return dst
}

// Bumped reports whether either bumper is pressed.
func (f Frame) Bumped() bool { return f.BumpLeft != 0 || f.BumpRight != 0 }

// fieldNames names the values of Frame.fields on the wire.
var fieldNames = [...]string{
	"range_left", "range_front", "range_right", "bump_left", "bump_right",
	"encoder_left", "encoder_right", "motor_left", "motor_right",
}

func (f *Frame) fields() [len(fieldNames)]*int {
	return [...]*int{
		&f.RangeLeft, &f.RangeFront, &f.RangeRight, &f.BumpLeft, &f.BumpRight,
		&f.EncoderLeft, &f.EncoderRight, &f.MotorLeft, &f.MotorRight,
	}
}

// AppendLine appends the frame as it goes on the wire, with its line ending.
func (f Frame) AppendLine(dst []byte) []byte {
	dst = strconv.AppendInt(append(dst, "millis:"...), f.Time.Milliseconds(), 10)
	for i, field := range f.fields() {
		dst = append(append(append(dst, ' '), fieldNames[i]...), ':')
		dst = strconv.AppendInt(dst, int64(*field), 10)
	}
	return append(dst, '\n')
}
