package warning

import (
	"cmp"
	"errors"
	"iter"
	"slices"
)

// A State is what outlasts a restart, in a form for JSON. What was under way does not, as after any gap.
type State struct {
	Catch  float64               `json:"catch"`
	Busy   float64               `json:"busy"`
	Alarms map[string]alarmState `json:"alarms"`
}

type alarmState struct {
	Peaks   []peak         `json:"peaks"`
	Usual   float64        `json:"usual"`
	Samples int            `json:"samples"`
	Counts  Counts         `json:"counts"`
	Leads   map[int]uint32 `json:"leads"` // by bin
}

// alarms yields each alarm with the key under which it is saved.
func (w *Warning) alarms() iter.Seq2[string, *alarm] {
	return func(yield func(string, *alarm) bool) {
		more := yield("score", &w.alarm)
		for i := 0; more && i < len(w.baselines); i++ {
			b, direction := &w.baselines[i], "above "
			if b.sign < 0 {
				direction = "below "
			}
			more = yield(direction+b.Key, &b.alarm)
		}
	}
}

// State returns a copy of what the warning has learned.
func (w *Warning) State() State {
	s := State{Catch: w.config.Catch, Busy: w.clock.busy, Alarms: map[string]alarmState{}}
	for key, a := range w.alarms() {
		saved := alarmState{slices.Clone(a.evidence.peaks), a.usual, a.samples, a.tally.Counts, map[int]uint32{}}
		for bin, count := range a.tally.leads {
			if count > 0 {
				saved.Leads[bin] = count
			}
		}
		s.Alarms[key] = saved
	}
	return s
}

// Restore takes the state of a warning of the same event and times. Counts made at another catch are dropped.
func (w *Warning) Restore(s State) error {
	for key, a := range w.alarms() {
		saved := s.Alarms[key]
		if !saved.sound() {
			return errors.New("its evidence is damaged")
		}
		a.evidence.peaks = append(a.evidence.peaks[:0], saved.Peaks...)
		a.evidence.choose(w.config.Catch)
		a.usual, a.samples, a.tally = saved.Usual, saved.Samples, tally{Counts: saved.Counts}
		for bin, count := range saved.Leads {
			a.tally.leads[bin] = count
		}
	}
	w.clock.busy = min(max(s.Busy, 0), 1)
	if s.Catch != w.config.Catch {
		w.ResetScore()
	}
	return nil
}

func (s *alarmState) sound() bool {
	var seen [keptEvents]bool
	for _, p := range s.Peaks {
		if p.Later < 0 || int(p.Later) >= min(len(s.Peaks), keptEvents) || seen[p.Later] {
			return false
		}
		seen[p.Later] = true
	}
	for bin := range s.Leads {
		if bin < 0 || bin >= leadBins {
			return false
		}
	}
	return s.Samples >= 0 && slices.IsSortedFunc(s.Peaks, func(a, b peak) int { return cmp.Compare(b.Score, a.Score) })
}
