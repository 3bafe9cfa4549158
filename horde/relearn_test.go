package horde_test

import (
	"errors"
	"math"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/horde/horde/horde"
	"github.com/horde/horde/horde/signal"
	"github.com/horde/horde/room"
)

// edited returns a horde with another spec, that has been given what the old one has.
func edited(t *testing.T, old *horde.Horde, spec horde.Spec) *horde.Horde {
	t.Helper()
	h := startHorde(t, spec)
	old.Settle()
	memory := old.Memory()
	if _, err := h.Restore(memory, memory.Answers()); err != nil && !errors.Is(err, horde.ErrFeaturesChanged) {
		t.Fatal(err)
	}
	return h
}

func TestAnEditKeepsWhatWasLearned(t *testing.T) {
	skipSlow(t)
	d, spec := takeDrive(room.Options{Seed: 16}, 12*minute), roomSpec(t, nil)
	before, after := d[:10*minute], d[10*minute:]
	old, lackedTheQuestion := startHorde(t, spec), startHorde(t, roomSpec(t, nil, roomQuestions[2]))
	before.teach(t, old, spec)
	before.teach(t, lackedTheQuestion, roomSpec(t, nil, roomQuestions[2]))
	undisturbed := after.teach(t, edited(t, old, spec), spec)
	for _, c := range []struct {
		name string
		old  *horde.Horde
		edit func(*horde.Spec)
	}{
		{"sensors in another order", old, func(s *horde.Spec) { slices.Reverse(s.Sensors) }},
		{"one more sensor", old, func(s *horde.Spec) { s.Sensors = slices.Insert(s.Sensors, 1, signal.Sensor{Name: "new"}) }},
		{"one sensor less", old, func(s *horde.Spec) { s.Sensors = s.Sensors[:len(s.Sensors)-1] }},
		{"another range", old, func(s *horde.Spec) { s.Sensors[1].Max++ }},
		{"another period", old, func(s *horde.Spec) { s.Period += time.Millisecond }},
		{"new questions", lackedTheQuestion, nil},
	} {
		spec := roomSpec(t, c.edit)
		got := after.teach(t, edited(t, c.old, spec), spec)
		ratio, near := after.chanceError(got[bumpSoon])/after.chanceError(undisturbed[bumpSoon]), after.beforeBumps(got[secondsToBump], 10)
		if t.Logf("%s: %.2f times the error, and %.2f s to go at 0.2 s", c.name, ratio, near); !(ratio < 1.3 && near < 0.5) {
			t.Error("want under 1.3 and 0.5")
		}
	}
}

func TestATimeKeepsItsUnitWhenThePeriodChanges(t *testing.T) {
	// A ramp that takes two seconds.
	specAt := func(period time.Duration) horde.Spec {
		spec := horde.Spec{Period: period, Sensors: []signal.Sensor{{Name: "left"}, {Name: "end"}}}
		spec.GVFs, _ = horde.Expand([]horde.Question{{Name: "seconds", TimeUntil: []string{"end"}}}, period, spec.Sensors, nil)
		return spec
	}
	ramps := func(h *horde.Horde, period time.Duration, count int) (halfway float32) {
		steps := int(2 * time.Second / period)
		for step := range count * steps {
			left := steps - 1 - step%steps
			feed(t, h, horde.Frame{Readings: []float64{float64(left) / float64(steps), float64(1 - min(left, 1))}})
			if left == steps/2 {
				halfway = h.Predictions()[0]
			}
		}
		return halfway
	}
	old := startHorde(t, specAt(20*time.Millisecond))
	ramps(old, 20*time.Millisecond, 40)
	for _, period := range []time.Duration{10 * time.Millisecond, 40 * time.Millisecond} {
		if got := ramps(edited(t, old, specAt(period)), period, 1); !(math.Abs(float64(got)-1) < 0.15) {
			t.Errorf("at %v, one second reads as %v", period, got)
		}
	}
}

func TestAChangedDerivedSensorGetsNewAnswers(t *testing.T) {
	specWith := func(expr string) horde.Spec {
		return roomSpec(t, func(s *horde.Spec) { s.Sensors = append(s.Sensors, signal.Sensor{Name: "flag", Max: 1, Expr: expr}) },
			horde.Question{Name: "flag", Average: []string{"flag"}, Horizon: []time.Duration{2 * time.Second}})
	}
	d, was, now := takeDrive(room.Options{Seed: 17}, 2*minute+100), specWith("range_front > 400"), specWith("range_front < 400")
	old := startHorde(t, was)
	d[:2*minute].teach(t, old, was)
	h := edited(t, old, now)
	far, near := stat.Mean(d[2*minute:].teach(t, old, was)[0], nil), stat.Mean(d[2*minute:].teach(t, h, now)[0], nil)
	if !(far > 0.6 && math.Abs(far+near-1) < 0.1) {
		t.Errorf("the share of time far from a wall is %.2f, and near one %.2f", far, near)
	}
}

func TestAQuarantinedGVFIsTrainedAgain(t *testing.T) {
	for algorithm, frames := range map[horde.Algorithm]int{horde.Auto: 126, horde.TD: 200} { // of which td's are too many to screen out
		h := startHorde(t, horde.Spec{
			Sensors: []signal.Sensor{{Name: "a"}},
			GVFs:    []horde.GVF{{Name: "sum", Cumulant: "a", Gamma: "0.9", Learning: horde.Learning{Algorithm: algorithm}}},
		})
		for step := range 12_000 {
			reading := float64(1 + 2*(step%2))
			if step >= 3000 && step < 3000+frames {
				reading = 3e38
			}
			feed(t, h, horde.Frame{Readings: []float64{reading}})
		}
		quarantines, got := h.Quarantined(), h.Predictions()[0]
		if len(quarantines) == 0 || quarantines[len(quarantines)-1].Released == 0 || !(math.Abs(float64(got)-19.5) < 1) {
			t.Errorf("%v: it predicts %v, not 19.5, after %+v", algorithm, got, quarantines)
		}
	}
}
