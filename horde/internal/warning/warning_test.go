package warning

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// With Within at 3 nothing is smoothed, and an alarm holds for one frame.
var brief = Config{Within: 3, Lead: 2, Bounce: 2, Catch: 1}

// play gives a frame for each character, and returns a # for each on which the warning is on.
// A digit is a score, X an event, / a gap, ? an unknown score, and z, Z and K are 0, 9 and X at rest.
// R and r are scores of 9 and 0 during an intervention.
func play(w *Warning, frames string) string {
	var on strings.Builder
	for _, c := range frames {
		in := Input{Holds: c == 'X' || c == 'K', Gap: c == '/', Still: strings.ContainsRune("zZK", c)}
		switch {
		case c >= '0' && c <= '9':
			in.Score = float64(c - '0')
		case c == 'Z' || c == 'R':
			in.Score = 9
		case c == '?':
			in.Score = math.NaN()
		}
		in.Intervened = c == 'R' || c == 'r'
		on.WriteString(map[bool]string{true: "#", false: "."}[w.Step(in)])
	}
	return on.String()
}

// trained returns a warning whose threshold is 8, and whose usual score is near 0.
func trained(t *testing.T) *Warning {
	w := New(brief)
	if on := play(w, strings.Repeat(strings.Repeat("0", 300)+"88X", FewestEvents)); strings.Contains(on, "#") {
		t.Fatal("it was on while learning")
	}
	play(w, strings.Repeat("0", 300))
	if s := w.Score(); s.Threshold != 8 || s.Events != FewestEvents || s.Caught != 0 {
		t.Fatalf("%+v", s)
	}
	w.ResetScore()
	return w
}

func TestWhatIsCounted(t *testing.T) {
	for name, c := range map[string]struct {
		frames, on string
		want       Counts // events, caught, alarms, false alarms, prevented, frames, frames on
	}{
		"caught":            {"0999X0000", ".####....", Counts{1, 1, 1, 0, 0, 9, 4}},
		"too late":          {"0009X0", "...##.", Counts{1, 0, 1, 0, 0, 6, 2}},
		"too early":         {"90000X0", "##.....", Counts{1, 0, 1, 1, 0, 7, 2}},
		"just in time":      {"9000X0", "##....", Counts{1, 1, 1, 0, 0, 6, 2}},
		"no flicker":        {"90933390000000", "########......", Counts{0, 0, 1, 1, 0, 14, 8}},
		"below threshold":   {"7777", "....", Counts{0, 0, 0, 0, 0, 4, 0}},
		"bounces":           {"99X9X9XX0000", "###.........", Counts{1, 1, 1, 0, 0, 12, 3}},
		"two events":        {"99X00X0000", "###.......", Counts{2, 2, 1, 0, 0, 10, 3}},
		"gap after alarm":   {"900/00000", "##.......", Counts{0, 0, 1, 0, 0, 8, 2}},
		"gap before event":  {"00/0X0000", ".........", Counts{0, 0, 0, 0, 0, 8, 0}},
		"unknown score":     {"99??00000", "##.......", Counts{0, 0, 1, 0, 0, 7, 2}},
		"alarm at rest":     {"zZZzzzzz00", ".###......", Counts{0, 0, 0, 0, 0, 2, 0}},
		"prevented":         {"9Rr000000", "##.......", Counts{0, 0, 1, 0, 1, 9, 2}},
		"answered in vain":  {"9RRX00000", "####.....", Counts{1, 1, 1, 0, 0, 9, 4}},
		"kicked while idle": {"zzzKzzz00", ".........", Counts{0, 0, 0, 0, 0, 2, 0}},
	} {
		t.Run(name, func(t *testing.T) {
			w := trained(t)
			if on := play(w, c.frames); on != c.on || w.Score().Counts != c.want {
				t.Errorf("%s gave\n%s and %+v, want\n%s and %+v", c.frames, on, w.Score().Counts, c.on, c.want)
			}
		})
	}
}

func TestMedianLead(t *testing.T) {
	w := trained(t)
	play(w, "99X0000"+"999999X0000"+"999X0000"+"99999999X0000"+"X0000")
	if got := w.Score().MedianLead; got != 4.5 {
		t.Errorf("the median of 2, 6, 3 and 8 is %v", got)
	}
}

func TestTheThresholdIsTheQuantileOfRecentEvents(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, catch := range []float64{0.01, 0.5, 0.9, 1} {
		e := newEvidence()
		for _, least := range []float32{0, 10, -5} {
			for range keptEvents {
				e.add(least+random.Float32(), catch)
			}
			if want := float64(least) + 1 - catch; math.Abs(float64(e.threshold)-want) > 0.06 || len(e.peaks) != keptEvents {
				t.Errorf("for %v of the peaks from %v up, the threshold is %v, want %v", catch, least, e.threshold, want)
			}
		}
	}

	// The first tenth of the events hold a hundredth of the weight.
	e := newEvidence()
	for i := range 100 {
		e.add(float32(min(i/10, 1)), 0.95)
	}
	if e.threshold != 1 {
		t.Errorf("ten poor early events hold the threshold at %v", e.threshold)
	}
}

// approach gives events at the ends of ramps: the second reading falls to 0, and the first is noise.
func approach(w *Warning, random *rand.Rand, readings []float64) {
	for distance := 50 + random.IntN(50); distance >= 0; distance-- {
		readings[0], readings[1] = random.Float64(), float64(distance)
		w.Step(Input{Score: 100 - readings[1], Holds: distance == 0, Readings: readings})
	}
}

func withSensors() Config {
	c := brief
	c.Sensors = []Sensor{{0, "noise", "noise"}, {1, "range", "range"}}
	return c
}

func TestTheBaselineIsTheSensorThatSeesItComing(t *testing.T) {
	w, random, readings := New(withSensors()), rand.New(rand.NewPCG(1, 2)), make([]float64, 2)
	if allocations := testing.AllocsPerRun(2*keptEvents, func() { approach(w, random, readings) }); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
	b, _ := w.Baseline()
	if b.Sensor != "range" || !b.Below || b.Threshold != 2 || b.FalseAlarms != 0 || b.Caught != b.Events-FewestEvents {
		t.Errorf("%+v", b)
	}
}

func TestRestore(t *testing.T) {
	w, random, readings := New(withSensors()), rand.New(rand.NewPCG(1, 2)), make([]float64, 2)
	for range 30 {
		approach(w, random, readings)
	}
	reordered := withSensors()
	slices.Reverse(reordered.Sensors)
	next := New(reordered)
	err := next.Restore(w.State())
	was, _ := w.Baseline()
	if is, _ := next.Baseline(); err != nil || next.Score() != w.Score() || is != was {
		t.Errorf("%v: %+v and %+v, want %+v and %+v", err, next.Score(), is, w.Score(), was)
	}

	for name, damaged := range map[string]alarmState{
		"order": {Peaks: []peak{{1, 0}, {2, 1}}}, "twice": {Peaks: []peak{{2, 0}, {1, 0}}},
		"age": {Peaks: []peak{{1, 7}}}, "bin": {Leads: map[int]uint32{leadBins: 1}},
	} {
		if New(brief).Restore(State{Alarms: map[string]alarmState{"score": damaged}}) == nil {
			t.Errorf("%s: it took damaged evidence", name)
		}
	}
}

func TestAReflexIsMadeToLetGo(t *testing.T) {
	w := New(brief)
	step := func(score float64, holds, intervened bool) bool {
		return w.Step(Input{Score: score, Holds: holds, Intervened: intervened, Readings: make([]float64, len(brief.Sensors)+1)})
	}
	for frame := range 100 * FewestEvents { // events that give no sign
		step(0.05, frame%100 == 99, false)
	}
	on, frames := false, 0
	for range 100 * busyTime * brief.Within {
		if on = step(0.05, false, on); on {
			frames++
		}
	}
	if share := float64(frames) / float64(100*busyTime*brief.Within); !(share > 0 && share < 0.3) {
		t.Errorf("it was on for %.2f of the time", share)
	}
}
