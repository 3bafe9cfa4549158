package live

import (
	"math"

	"github.com/horde/horde/cmd/horde/internal/outage"
	"github.com/horde/horde/horde"
)

// A Warning is what does not change of one while a View lasts.
type Warning struct {
	Name string
	gvf  int
}

func warningsOf(learner Learner) (warnings []Warning) {
	for _, card := range learner.AppendScorecards(nil) {
		warnings = append(warnings, Warning{card.Name, card.GVF})
	}
	return warnings
}

// copyWarnings withholds a warning along with its prediction: "off" would say that all is well.
func (v *View) copyWarnings(to []float32, o *outage.Outage) {
	copy(to, v.learner.Warnings())
	for j, w := range v.Warnings {
		if p := prediction(v.learner.Predictions(), w.gvf, o); math.IsNaN(float64(p)) {
			to[j] = p
		}
	}
}

// A WarningStatus is a warning's newest value, and a scorecard that is at most about a second older.
type WarningStatus struct {
	Value float64 // 0 or 1; NaN if it is withheld or the robot is silent
	horde.Scorecard
}

// WarningStatuses returns one for each of Warnings.
func (v *View) WarningStatuses() (statuses []WarningStatus) {
	v.Read(func(s *Snapshot) {
		for j, card := range s.evidence.scorecards {
			value := math.NaN()
			if s.Current() {
				value = float64(s.Warnings[j])
			}
			statuses = append(statuses, WarningStatus{value, card})
		}
	})
	return statuses
}
