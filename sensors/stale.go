package sensors

import (
	"math"
	"slices"
	"time"

	"github.com/horde/horde/sensors/wire"
)

// A cadence follows when a live sensor reports, to tell one that is lost from one that is slow.
type cadence struct {
	last      time.Time     // of the newest report
	interval  time.Duration // the usual time between those
	intervals int           // how many that rests on, up to settled

	// The same in records, which a line that delivers them in batches does not distort.
	record, spacing int
	even            int // reports in a row that were spaced alike

	missing  bool // the newest mention said that there is no value
	graded   bool // it is no flag or state
	periodic bool // it has shown that it does not report only on a change
	value    float64
	repeats  int
}

const (
	settled       = 8
	missedReports = 3
	// firstInterval is the wait for a second value, until which a sensor's pace is unknown.
	firstInterval = 5 * time.Second
)

func (c *cadence) limit(least time.Duration) time.Duration {
	if c.intervals == 0 {
		return max(least, firstInterval)
	}
	return max(least, missedReports*c.interval)
}

// report takes a sign of life.
func (c *cadence) report(value float64, record int, at time.Time, least time.Duration) {
	const proof = 3 // repeats; a robot that is reset prints its flags again
	if !c.last.IsZero() {
		// An outage must not teach that the sensor is slow, or the next one would go unnoticed.
		if interval := at.Sub(c.last); c.intervals < settled || interval <= c.limit(least) {
			c.intervals = min(c.intervals+1, settled)
			c.interval += (interval - c.interval) / time.Duration(c.intervals)
		}
		spacing := record - c.record
		c.even = min(streak(c.even, spacing <= 2*c.spacing && c.spacing <= 2*spacing), settled)
		c.repeats = min(streak(c.repeats, value == c.value), proof)
		c.spacing = spacing
	}
	c.periodic = c.periodic || c.repeats == proof || c.graded && c.even == settled
	c.last, c.record, c.value = at, record, value
}

// overdue tells whether a sensor that has been quiet for too long is lost. In doubt it is, if the robot is driven.
func (c *cadence) overdue(record int, driven bool) bool {
	if driven {
		return c.missing || c.periodic || c.graded
	}
	return (c.missing || c.periodic) && record-c.record > missedReports*c.spacing
}

// noteReports follows a record that the readings have just taken in.
func (f *framer) noteReports(rec *wire.Record, at time.Time) {
	r := f.readings
	f.records++
	for _, slot := range rec.Slots {
		for i := r.first[slot]; i >= 0; i = r.channels[i].next {
			sensor, c := &r.channels[i], &f.cadences[i]
			if sensor.missed {
				// An empty cell is how a row leaves out what has not changed.
				c.missing = c.missing || len(rec.Words[slot]) > 0 || c.last.IsZero() && f.required[slot]
				sensor.missed = false
				continue
			}
			value := rec.Values[slot]
			if math.IsNaN(value) { // a word, or an infinity
				value = r.values[i]
			}
			c.missing, c.graded = false, c.graded || !sensor.isState(value)
			c.report(value, f.records, at, f.StaleAfter)
		}
	}
}

// isState tells whether a value may be that of a flag or a state, which are often printed only on a change.
func (d *detail) isState(value float64) bool {
	return value == 0 || value == 1 || d.Bits.Count > 0 || slices.ContainsFunc(d.words, func(m meaning) bool { return m.value == value })
}

// findStale lists the frame's stale sensors.
func (f *framer) findStale() {
	now := f.frame.Arrived
	if f.firstFrame.IsZero() {
		f.firstFrame = now
	}
	f.frame.Stale = f.frame.Stale[:0]
	for i := range f.cadences {
		sensor, c, stale := &f.Sensors[i], &f.cadences[i], false
		switch {
		case sensor.StaleAfter > 0:
			stale = min(now.Sub(c.last), now.Sub(f.firstFrame)) > sensor.StaleAfter
		case sensor.Latch != LatchPulse && c.overdue(f.records, f.Stop != ""):
			stale = now.Sub(c.last) > c.limit(f.StaleAfter)
		}
		if stale {
			f.frame.Stale = append(f.frame.Stale, i)
		}
	}
}
