package horde_test

import (
	"math"
	"testing"
	"time"

	"github.com/horde/horde/horde"
	"github.com/horde/horde/horde/features"
	"github.com/horde/horde/horde/signal"
)

// TestShortFormsMeanWhatTheySay learns them on a loop of five frames, where the answers are plain sums.
func TestShortFormsMeanWhatTheySay(t *testing.T) {
	const frames, gamma, period = 5, 0.75, 20 * time.Millisecond
	sensors := []signal.Sensor{{Name: "place", Max: frames - 1}, {Name: "hit", Max: 7}}
	horizon, alpha := []time.Duration{4 * period}, 0.5
	questions := []horde.Question{
		{Name: "chance", Chance: []string{"hit"}, Horizon: horizon},
		{Name: "before", Chance: []string{"hit"}, Until: []string{"place == 2"}},
		{Name: "time", TimeUntil: []string{"hit"}},
		{Name: "average", Average: []string{"hit"}, Horizon: horizon},
		{Name: "outcome", Outcome: []string{"place"}, Depth: 2},
	}
	for i := range questions {
		questions[i].Learning = horde.Learning{Algorithm: horde.TD, Alpha: &alpha}
	}
	gvfs, err := horde.Expand(questions, period, sensors, []string{"go"})
	if err != nil {
		t.Fatal(err)
	}
	h, err := horde.New(horde.Spec{Sensors: sensors, Actions: []string{"go"}, GVFs: gvfs, Features: []features.Spec{{OneHot: &features.OneHot{Input: "place"}}}})
	if err != nil {
		t.Fatal(err)
	}
	defer h.Close()
	const steps = 200 * frames
	for step := range steps {
		place, hit := step%frames, 0.0
		if place == 0 {
			hit = 7
		}
		if err := h.Step(horde.Frame{Readings: []float64{float64(place), hit}}); err != nil {
			t.Fatal(err)
		}
		if step < steps-frames {
			continue
		}
		away := float64(frames - place)
		chance := math.Pow(gamma, away-1)
		for i, want := range []float64{
			chance,
			min(float64(place/2), 1),
			away * period.Seconds(),
			(1 - gamma) * 7 * chance / (1 - math.Pow(gamma, frames)),
			float64((place + 1) % frames),
			float64((place + 2) % frames),
		} {
			if got := float64(h.Predictions()[i]); !(math.Abs(got-want) < 1e-4) {
				t.Errorf("%s at %d is %v, want %v", gvfs[i].Name, place, got, want)
			}
		}
	}
}
