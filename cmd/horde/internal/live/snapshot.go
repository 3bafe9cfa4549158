package live

import (
	"math"
	"slices"
	"time"

	"github.com/horde/horde/cmd/horde/internal/outage"
	"github.com/horde/horde/horde"
)

// A Snapshot is the state after one step, with evidence that is at most about a second older.
type Snapshot struct {
	Step        uint64
	Arrived     time.Time // zero until the View's first step
	Action      int
	Still       bool      // the readings are at rest
	Readings    []float64 // NaN for one that the outage withdraws
	Predictions []float32 // NaN for a quarantined GVF
	Warnings    []float32 // 0 or 1, or NaN for one whose GVF has no Prediction
	Greedy      []int     // the action of each of View.Control
	Outage      *outage.Outage

	quarantined []horde.Quarantine // all that there have been
	spreads     []Spread
	evidence    *evidence
	view        *View
}

// Current reports whether the predictions and readings still describe the robot.
func (s *Snapshot) Current() bool { return s.view.Current(s.Arrived) }

// Prediction returns what to publish for a GVF: NaN if it is quarantined or depends on a stale sensor.
func (s *Snapshot) Prediction(gvf int) float32 { return prediction(s.Predictions, gvf, s.Outage) }

// Publishes reports whether a GVF has a Prediction.
func (s *Snapshot) Publishes(gvf int) bool { return !math.IsNaN(float64(s.Prediction(gvf))) }

// Withheld reports whether a GVF is quarantined.
func (s *Snapshot) Withheld(gvf int) bool { return math.IsNaN(float64(s.Predictions[gvf])) }

// quarantines lists why each withheld GVF is. One that was released is, up to the step that first predicts for it.
func (s *Snapshot) quarantines() []horde.Quarantine {
	return slices.DeleteFunc(slices.Clone(s.quarantined), func(q horde.Quarantine) bool {
		return !s.Withheld(q.GVF) || q.Released != 0 && q.Released < s.Step
	})
}

// GreedyAction returns the action that a GVF recommends, or -1.
func (s *Snapshot) GreedyAction(gvf int) int {
	j, ok := slices.BinarySearch(s.view.Control, gvf)
	if !ok || !s.Publishes(gvf) {
		return -1
	}
	return s.Greedy[j]
}

// StepTime returns the recent step times, in seconds.
func (s *Snapshot) StepTime() Spread { return s.spreads[0] }

// ReadingSpread returns the recent readings of a sensor.
func (s *Snapshot) ReadingSpread(sensor int) Spread { return s.spreads[1+sensor] }

// DetailSpread returns the recent predictions of the GVF Plan.Detail[j].
func (s *Snapshot) DetailSpread(j int) Spread { return s.spreads[1+len(s.Readings)+j] }

// Check returns the evidence about a GVF. There is none about one that is quarantined.
func (s *Snapshot) Check(gvf int) horde.Check {
	if s.Withheld(gvf) {
		nan := math.NaN()
		return horde.Check{Error: nan, MeanError: nan, HoldError: nan, RUPEE: nan, Surprise: nan}
	}
	check := s.evidence.checks.GVF(gvf)
	if !s.Publishes(gvf) {
		check.Surprise = math.NaN() // it is about the present
	}
	return check
}

// SensorSurprise returns a sensor's surprise.
func (s *Snapshot) SensorSurprise(sensor int) float64 {
	return s.evidence.checks.SensorSurprise(sensor)
}
