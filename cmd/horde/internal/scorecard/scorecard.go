// Package scorecard gives a warning's scorecard the one form that the API and a replay's summary share.
package scorecard

import (
	"math"

	"github.com/horde/horde/horde"
)

// A State is what a warning says at one moment.
type State string

// The states.
const (
	Learning State = "learning"
	Off      State = "off"
	On       State = "on"
	Unknown  State = "unknown" // its prediction is withheld
)

// A Report is a scorecard for JSON. docs/warnings.md describes it.
type Report struct {
	Name   string  `json:"name"`
	State  State   `json:"state"`
	Of     string  `json:"of"`
	Within float64 `json:"within_seconds"`
	Lead   float64 `json:"lead_seconds"`
	Catch  float64 `json:"catch"`
	GVF    string  `json:"gvf"`
	Figures
	Baseline *Baseline `json:"best_sensor"`
}

// A Baseline is how the best threshold on one sensor has done.
type Baseline struct {
	Name      string `json:"name"`
	Direction string `json:"direction"`
	Figures
}

// Figures are nil where they are not known.
type Figures struct {
	Threshold            *float64 `json:"threshold"`
	Events               uint64   `json:"events"`
	Caught               *float64 `json:"caught"`
	Prevented            uint64   `json:"prevented"`
	Alarms               uint64   `json:"alarms"`
	FalseAlarms          uint64   `json:"false_alarms"`
	FalseAlarmsPerMinute *float64 `json:"false_alarms_per_minute"`
	MedianLead           *float64 `json:"median_lead_seconds"`
	TimeOn               *float64 `json:"time_on"`
	Seconds              float64  `json:"scored_seconds"`
}

// NewReport takes the warning's value too: 0, 1, or NaN if it is withheld.
func NewReport(card horde.Scorecard, value float64) Report {
	r := Report{
		Name: card.Name, State: Off, Of: card.Of, Within: card.Within.Seconds(), Lead: card.Lead.Seconds(), Catch: card.Catch,
		GVF: card.Warning.GVF(), Figures: newFigures(card.Score),
	}
	switch {
	case math.IsNaN(value):
		r.State = Unknown
	case value == 1:
		r.State = On
	case card.Learning():
		r.State = Learning
	}
	if b := card.Baseline; b.Sensor != "" {
		r.Baseline = &Baseline{b.Sensor, Direction(b), newFigures(b.Score)}
	}
	return r
}

// Direction says on which side of its threshold a baseline is on.
func Direction(b horde.Baseline) string {
	if b.Below {
		return "below"
	}
	return "above"
}

func newFigures(s horde.Score) Figures {
	return Figures{
		Threshold: known(s.Threshold), Events: s.Events, Prevented: s.Prevented, Caught: known(s.ShareCaught()), Alarms: s.Alarms, FalseAlarms: s.FalseAlarms,
		FalseAlarmsPerMinute: known(s.FalseAlarmsPerMinute()), MedianLead: known(s.MedianLead), TimeOn: known(s.ShareOn()), Seconds: s.Seconds,
	}
}

func known(value float64) *float64 {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return nil
	}
	return &value
}
