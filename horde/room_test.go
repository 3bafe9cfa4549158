package horde_test

import (
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/horde/horde/horde"
	"github.com/horde/horde/horde/signal"
	"github.com/horde/horde/room"
)

const (
	minute = int(time.Minute / room.Period)
	bumped = "bump_left or bump_right"
)

// The first GVFs of a roomSpec.
const (
	bumpSoon = iota
	secondsToBump
)

var roomQuestions = []horde.Question{
	{Name: "bump_soon", Chance: []string{bumped}, Horizon: []time.Duration{500 * time.Millisecond}},
	{Name: "seconds_to_bump", TimeUntil: []string{bumped}},
	{Name: "soon", Average: []string{"all"}, Horizon: []time.Duration{100 * time.Millisecond}},
}

// roomSpec is configs/room.yaml with fewer horizons. edit may change it before its questions are asked.
func roomSpec(t testing.TB, edit func(*horde.Spec), questions ...horde.Question) horde.Spec {
	t.Helper()
	spec := horde.Spec{Period: room.Period}
	ranges := [][2]float64{{0, 4000}, {0, 4000}, {0, 4000}, {0, 1}, {0, 1}, {-80, 80}, {-80, 80}, {-100, 100}, {-100, 100}}
	for i, name := range room.SensorNames {
		spec.Sensors = append(spec.Sensors, signal.Sensor{Name: name, Min: ranges[i][0], Max: ranges[i][1], PerStep: i == 5 || i == 6})
	}
	if edit != nil {
		edit(&spec)
	}
	if questions == nil {
		questions = roomQuestions
	}
	var err error
	if spec.GVFs, err = horde.Expand(questions, spec.Period, spec.Sensors, spec.Actions); err != nil {
		t.Fatal(err)
	}
	return spec
}

func withoutRanges(spec *horde.Spec) {
	for i := range spec.Sensors {
		spec.Sensors[i].Min, spec.Sensors[i].Max = 0, 0
	}
}

// A drive is consecutive frames of the room robot.
type drive []room.Frame

func takeDrive(options room.Options, steps int) drive {
	robot, d := room.New(options), make(drive, steps)
	for step := range d {
		d[step] = robot.Step()
	}
	return d
}

// teach steps a horde through the drive, and returns its predictions by GVF.
// A sensor that the robot lacks is derived, or else counts to seven.
func (d drive) teach(t testing.TB, h *horde.Horde, spec horde.Spec) [][]float64 {
	t.Helper()
	predictions, in := make([][]float64, len(spec.GVFs)), signal.Inputs{Readings: make([]float64, len(spec.Sensors))}
	var read []func(frame []float64) float64
	for _, sensor := range spec.Sensors {
		expr, err := signal.NewScope(spec.Sensors, nil, nil).Compile(sensor.Expr)
		switch i := slices.Index(room.SensorNames, sensor.Name); {
		case i >= 0:
			read = append(read, func(frame []float64) float64 { return frame[i] })
		case err == nil:
			read = append(read, func([]float64) float64 { return expr.Eval(&in) })
		default:
			read = append(read, func([]float64) float64 { return float64(h.Steps() % 7) })
		}
	}
	var frame []float64
	for step := range d {
		frame = d[step].AppendReadings(frame[:0])
		for i := range read {
			in.Readings[i] = read[i](frame)
		}
		feed(t, h, horde.Frame{Readings: in.Readings, Action: -1})
		for gvf, prediction := range h.Predictions() {
			predictions[gvf] = append(predictions[gvf], float64(prediction))
		}
	}
	return predictions
}

// chanceError is the squared error of a chance at 500 ms as a share of the return's variance, on frames with no contact.
func (d drive) chanceError(predictions []float64) float64 {
	const gamma, unfinished = 0.96, 200
	var returns []float64
	var squares, chance float64
	for step := len(d) - 2; step >= 0; step-- {
		if chance *= gamma; d[step+1].Bumped() {
			chance = 1
		}
		if !d[step].Bumped() && step < len(d)-unfinished {
			miss := predictions[step] - chance
			returns, squares = append(returns, chance), squares+miss*miss
		}
	}
	return squares / float64(len(returns)) / stat.Variance(returns, nil)
}

// beforeBumps returns the median of the predictions so many steps before each bump.
func (d drive) beforeBumps(predictions []float64, steps int) float64 {
	var before []float64
	for step := steps; step < len(d); step++ {
		if d[step].Bumped() && !slices.ContainsFunc(d[step-steps:step], room.Frame.Bumped) {
			before = append(before, predictions[step-steps])
		}
	}
	slices.Sort(before)
	return stat.Quantile(0.5, stat.Empirical, before, nil)
}

// skipSlow leaves out a measurement that takes seconds, and so minutes under the race detector or an emulator.
func skipSlow(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("it learns from many minutes of driving")
	}
	t.Parallel()
}
