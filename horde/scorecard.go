package horde

import (
	"math"
	"time"

	"github.com/horde/horde/horde/internal/warning"
)

// FewestEvents is how many events a warning must have seen to be more than learning.
const FewestEvents = warning.FewestEvents

// A Scorecard says how a warning has done, beside the best threshold on one sensor.
// docs/warnings.md defines its terms.
type Scorecard struct {
	Warning     // with its defaults filled in
	GVF     int // whose prediction the threshold is on
	Score
	Baseline Baseline
}

// A Baseline is a warning with one sensor in place of the prediction.
type Baseline struct {
	Sensor string // empty if none has caught about as many events as the warning
	Below  bool   // it is on below its threshold, not above
	Score
}

// A Score counts what a warning has done while the robot moved.
type Score struct {
	Threshold float64 // NaN while it is learning

	Events, Caught      uint64
	Alarms, FalseAlarms uint64
	Prevented           uint64 // alarms that an intervention answered, and that no event followed
	Seconds, SecondsOn  float64
	MedianLead          float64 // in seconds; NaN until an event is caught
}

// Learning reports whether there is too little evidence for a threshold, so that the warning stays off.
func (s Score) Learning() bool { return math.IsNaN(s.Threshold) }

// ShareCaught counts prevented events as caught. It is NaN before the first event.
func (s Score) ShareCaught() float64 {
	return float64(s.Caught+s.Prevented) / float64(s.Events+s.Prevented)
}

// ShareOn is the share of the time for which the warning was on. It is NaN before any time is scored.
func (s Score) ShareOn() float64 { return s.SecondsOn / s.Seconds }

// FalseAlarmsPerMinute is NaN before any time is scored.
func (s Score) FalseAlarmsPerMinute() float64 { return 60 * float64(s.FalseAlarms) / s.Seconds }

// AppendScorecards appends a scorecard for each of Spec.Warnings.
func (h *Horde) AppendScorecards(cards []Scorecard) []Scorecard {
	period := h.plan.Spec.Period
	for i, w := range h.warnings {
		card := Scorecard{Warning: h.plan.Spec.Warnings[i].WithDefaults(), GVF: h.plan.Warnings[i].GVF, Score: newScore(w.Score(), period)}
		if best, found := w.Baseline(); found {
			card.Baseline = Baseline{best.Sensor, best.Below, newScore(best.Score, period)}
		}
		cards = append(cards, card)
	}
	return cards
}

func newScore(s warning.Score, period time.Duration) Score {
	return Score{
		Threshold: s.Threshold, Events: s.Events, Caught: s.Caught, Alarms: s.Alarms, FalseAlarms: s.FalseAlarms, Prevented: s.Prevented,
		Seconds: float64(s.Frames) * period.Seconds(), SecondsOn: float64(s.FramesOn) * period.Seconds(),
		MedianLead: s.MedianLead * period.Seconds(),
	}
}

// ResetScorecards starts the counts afresh. Each warning keeps its threshold and the evidence for it.
func (h *Horde) ResetScorecards() {
	for _, w := range h.warnings {
		w.ResetScore()
	}
}
