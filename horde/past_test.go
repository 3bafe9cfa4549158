package horde_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/horde/horde/horde"
	"github.com/horde/horde/horde/features"
	"github.com/horde/horde/horde/signal"
	"github.com/horde/horde/room"
)

func TestGrownFeaturesCutTheErrorOfABumpsChance(t *testing.T) {
	skipSlow(t)
	d := takeDrive(room.Options{Seed: 11}, 15*minute)
	var errors [2]float64
	for i, off := range []bool{false, true} {
		spec := roomSpec(t, func(s *horde.Spec) { s.Experience.Off = off })
		h := startHorde(t, spec)
		d[:5*minute].teach(t, h, spec)
		errors[i] = d[5*minute:].chanceError(d[5*minute:].teach(t, h, spec)[bumpSoon])
		if off {
			continue
		}
		if first := h.Reliance()[bumpSoon][0]; !slices.Contains(room.SensorNames[:3], first.Sensor) {
			t.Errorf("the chance relies most on %+v, not on a range", first)
		}
	}
	if t.Logf("%.3f with, %.3f without", errors[0], errors[1]); !(errors[0] < 0.6*errors[1]) {
		t.Error("want under 0.6 times the other")
	}
}

func TestARestCostsNothing(t *testing.T) {
	skipSlow(t)
	const hour = 60 * minute
	for _, rest := range []struct{ from, steps int }{{10 * minute, 10 * minute}, {10 * minute, 2 * hour}, {0, hour}} {
		spec := roomSpec(t, nil)
		end := rest.from + rest.steps
		ready := end + 10*minute - rest.from
		d := takeDrive(room.Options{Seed: 12, Parks: []room.Span{{From: uint64(rest.from), To: uint64(end)}}}, ready+3*minute)
		rested, unrested, after := startHorde(t, spec), startHorde(t, spec), d[ready:]
		d[:end].teach(t, rested, spec)
		if !rested.Still() || len(rested.Quarantined()) > 0 {
			t.Errorf("%+v: still is %v, with quarantines %+v", rest, rested.Still(), rested.Quarantined())
		}
		d[end:ready].teach(t, rested, spec)
		slices.Concat(d[:rest.from], d[end:ready]).teach(t, unrested, spec)
		got, want := after.teach(t, rested, spec), after.teach(t, unrested, spec)
		ratio := after.chanceError(got[bumpSoon]) / after.chanceError(want[bumpSoon])
		near, far := after.beforeBumps(got[secondsToBump], 10), after.beforeBumps(got[secondsToBump], 100)
		t.Logf("%+v: %.2f times the error; %.2f s to go at 0.2 s, and %.2f s at 2 s", rest, ratio, near, far)
		if !(ratio < 1.2 && near < 0.5 && far > 1.5 && far < 1.5*after.beforeBumps(want[secondsToBump], 100)) {
			t.Error("the rest did harm")
		}
	}
}

func TestOddReadingsCostNothing(t *testing.T) {
	skipSlow(t)
	d := takeDrive(room.Options{Seed: 13, Dropout: new(0.0)}, 8*minute)
	before, after := d[:5*minute], d[5*minute+100:]
	for _, off := range []bool{false, true} {
		spec := roomSpec(t, func(s *horde.Spec) { withoutRanges(s); s.Experience.Off = off })
		errorAfter := func(reading, frames int) float64 {
			h, odd := startHorde(t, spec), slices.Clone(d[len(before):][:100])
			for step := range frames {
				odd[step].RangeFront = reading
			}
			slices.Concat(before, odd).teach(t, h, spec)
			return after.chanceError(after.teach(t, h, spec)[bumpSoon])
		}
		want := errorAfter(0, 0)
		for reading, frames := range map[int]int{65535: 50, 15_000: 1, -1 << 30: 3} {
			if got := errorAfter(reading, frames); !(got < 1.1*want) {
				t.Errorf("experience off: %v; after %d frames of %d the error is %.3f, not %.3f", off, frames, reading, got, want)
			}
		}
	}
}

func TestAnUndefinedCumulantCostsItsGVFAGap(t *testing.T) {
	for _, algorithm := range allAlgorithms {
		learning := horde.Learning{Algorithm: algorithm}
		spec := horde.Spec{Sensors: []signal.Sensor{{Name: "a"}, {Name: "b"}}, Actions: []string{"go"}, GVFs: []horde.GVF{
			{Name: "ratio", Cumulant: "a / b", Gamma: "0.5", Learning: learning},
			{Name: "ratio until", Cumulant: "3", Gamma: "0.5 * b / b", Learning: learning},
		}}
		spec.Features = []features.Spec{{Bias: &features.Bias{}}}
		h := startHorde(t, spec)
		for step := range 5003 {
			b := float64(1 + step%2)
			if step == 5000 {
				b = 0
			}
			feed(t, h, horde.Frame{Readings: []float64{3 * b, b}})
		}
		for gvf, got := range h.Predictions() {
			if !(math.Abs(float64(got)-6) < 0.1) {
				t.Errorf("%v: %s is %v, not 6", algorithm, spec.GVFs[gvf].Name, got)
			}
		}
	}
}

// The robot turns at random, so only the frames in which it went ahead tell what going ahead would bring.
func TestGrownFeaturesServeAnotherPolicy(t *testing.T) {
	skipSlow(t)
	const gamma, steps = 0.8, 40_000
	var errors [2]float64
	for i, off := range []bool{false, true} {
		h := startHorde(t, horde.Spec{
			Sensors:    []signal.Sensor{{Name: "bump"}, {Name: "range"}, {Name: "speed"}, {Name: "hum"}, {Name: "hiss"}},
			Actions:    []string{"ahead", "turn"},
			GVFs:       []horde.GVF{{Name: "if ahead", Cumulant: "bump", Until: "bump", Gamma: fmt.Sprint(gamma), Policy: weights("1", "0")}},
			Experience: horde.Experience{Off: off},
		})
		random, distance, speed := rand.New(rand.NewPCG(1, 0)), 0.0, 0.0
		var squares, exactSquares float64
		for step := range steps {
			frame := horde.Frame{Readings: []float64{3: random.Float64(), 4: random.Float64()}}
			if distance <= 0 || random.Float64() < 0.15 {
				frame.Action, distance, speed = 1, 1+59*random.Float64(), 1+7*random.Float64()
			} else if distance -= speed; distance <= 0 {
				frame.Readings[0] = 1
			}
			frame.Readings[1], frame.Readings[2] = max(distance, 0), speed
			if feed(t, h, frame); step > steps/2 && distance > 0 {
				exact := math.Pow(gamma, math.Ceil(distance/speed)-1)
				squares, exactSquares = squares+math.Pow(float64(h.Predictions()[0])-exact, 2), exactSquares+exact*exact
			}
		}
		errors[i] = math.Sqrt(squares / exactSquares)
	}
	if t.Logf("the RMS error is %.3f of the exact answer's size, and %.3f with nothing grown", errors[0], errors[1]); !(errors[0] < 0.12 && errors[0] < 0.9*errors[1]) {
		t.Error("want under 0.12, and under 0.9 times the other")
	}
}

func TestGrowthIsTheSameOnAnyThreadsAndAfterARestart(t *testing.T) {
	horizons := make([]time.Duration, 40)
	for i := range horizons {
		horizons[i] = time.Duration(i+1) * 100 * time.Millisecond
	}
	questions := slices.Concat(roomQuestions, []horde.Question{{Name: "many", Average: []string{"all"}, Horizon: horizons}})
	d := takeDrive(room.Options{Seed: 14}, 2600)
	run := func(threads int, restartAt int) [][]float64 {
		spec := roomSpec(t, func(s *horde.Spec) { s.Threads = threads }, questions...)
		h := startHorde(t, spec)
		d[:restartAt].teach(t, h, spec)
		if h.Reliance() == nil {
			t.Fatal("nothing has been grown")
		}
		if h.Settle(); threads == 1 {
			h = restart(t, h, spec)
		}
		return d[restartAt:].teach(t, h, spec)
	}
	for _, at := range []int{1300, 1640} {
		restarted, unstopped, other := run(1, at), run(2, at), run(5, at)
		for gvf := range unstopped {
			if !slices.Equal(unstopped[gvf], other[gvf]) {
				t.Fatalf("GVF %d differs between 2 threads and 5", gvf)
			}
			if !slices.EqualFunc(restarted[gvf], unstopped[gvf], func(a, b float64) bool { return math.Abs(a-b) < 1e-3*max(math.Abs(b), 100) }) {
				t.Fatalf("GVF %d differs after a restart at step %d", gvf, at)
			}
		}
	}
}

func TestAStepBetweenGrowthsDoesNotAllocate(t *testing.T) {
	spec, robot := roomSpec(t, nil), room.New(room.Options{Seed: 15})
	h, readings := startHorde(t, spec), []float64(nil)
	step := func() {
		readings = robot.Step().AppendReadings(readings[:0])
		feed(t, h, horde.Frame{Readings: readings})
	}
	for h.Reliance() == nil {
		step()
	}
	if allocations := testing.AllocsPerRun(1, func() {
		for range 50 {
			step()
		}
	}); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}
