package warning

import "math"

// What keeps an alarm from flickering. Times are shares of Config.Within.
const (
	smoothing = 1.0 / 3 // the time constant of the score's average
	hold      = 1.0 / 2 // how long the score must stay below the release level
	release   = 1.0 / 8 // that level, as a share of the way from the usual score up to the threshold
	usualTime = 20      // the time constant of the usual score
)

// An alarm is on while a score is high. It sets its own threshold and counts how it does.
type alarm struct {
	evidence evidence
	tally    tally
	usual    float64 // the mean score while it is off
	samples  int     // behind that mean, up to its time constant

	score  float64  // smoothed
	age    int32    // frames for which it has been on; zero while it is off
	below  int      // frames for which the score has been under the release level
	recent []record // a ring of this frame and the Within before it
	newest int
}

// A record is what an alarm knew on one frame, before any event that followed.
type record struct {
	score float32 // -Inf where no alarm could begin
	age   int32
}

func newAlarm(c *Config) alarm {
	return alarm{evidence: newEvidence(), score: math.NaN(), recent: make([]record, c.Within+1)}
}

// ago returns the record of so many frames before the newest.
func (a *alarm) ago(frames int) record {
	at := a.newest - frames
	if at < 0 {
		at += len(a.recent)
	}
	return a.recent[at]
}

func (a *alarm) step(c *Config, now *moment, score, floor float64) (on bool) {
	if now.restart || math.IsNaN(a.score) {
		a.score = score
	}
	a.score += (score - a.score) / max(smoothing*float64(c.Within), 1)

	on = a.decide(c, now, max(float64(a.evidence.threshold), floor))
	a.remember(now, on)
	if now.counts {
		a.tally.countFrame(a.age)
	}
	if now.counts && !now.muted && !on {
		a.samples = min(a.samples+1, usualTime*c.Within)
		a.usual += (a.score - a.usual) / float64(a.samples)
	}
	if now.event {
		a.judgeEvent(c)
	}
	a.judgeAlarm(c, now)
	return on
}

func (a *alarm) decide(c *Config, now *moment, threshold float64) (on bool) {
	was := a.age > 0
	switch {
	case a.evidence.learning() || math.IsNaN(a.score):
		return false
	case now.muted:
		return was && now.holds
	case was && now.answered > now.frame-int64(a.age): // to linger would only prolong the answer
		return a.score >= threshold
	case float32(a.score) >= float32(threshold), was && a.score > a.usual+release*(threshold-a.usual):
		a.below = 0
		return true
	}
	a.below = min(a.below+1, c.Within+1)
	return was && float64(a.below) <= hold*float64(c.Within)
}

func (a *alarm) remember(now *moment, on bool) {
	a.age = min(a.age, math.MaxInt32-1) + 1
	if !on {
		a.age = 0
	}
	a.newest++
	if a.newest == len(a.recent) {
		a.newest = 0
	}
	a.recent[a.newest] = record{float32(a.score), a.age}
	if now.muted || math.IsNaN(a.score) {
		a.recent[a.newest].score = float32(math.Inf(-1))
	}
}

// judgeEvent scores the event that begins on this frame, and learns from it.
func (a *alarm) judgeEvent(c *Config) {
	highest, lead := float32(math.Inf(-1)), 0
	for before := c.Within; before >= c.Lead; before-- {
		r := a.ago(before)
		highest = max(highest, r.score)
		if r.age > 0 {
			lead = before + int(min(r.age, math.MaxInt32/2)) - 1
		}
	}
	a.tally.countEvent(c, lead)
	if !math.IsInf(float64(highest), 0) { // no threshold catches one that comes on the heels of another
		a.evidence.add(highest, c.Catch)
	}
}

// judgeAlarm scores the alarm that was last on Within frames ago, if there was one.
func (a *alarm) judgeAlarm(c *Config, now *moment) {
	last := a.ago(c.Within)
	began := now.frame - int64(c.Within) - int64(last.age) + 1
	switch {
	case last.age == 0 || a.ago(c.Within-1).age > 0 || began <= now.excused:
	case began <= now.answered:
		a.tally.Prevented++
	default:
		a.tally.FalseAlarms++
	}
}
