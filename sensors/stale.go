package sensors

import (
	"math"
	"time"

	"github.com/horde/horde/sensors/wire"
)

// A cadence follows when a live sensor reports, to tell one that is lost from one that is slow.
type cadence struct {
	last      time.Time     // of the newest usable value
	interval  time.Duration // the usual time between those
	intervals int           // how many that rests on, up to settled

	missing  bool // the newest mention had no usable value
	periodic bool // it does not report only on a change, so its absence means something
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

// report takes a usable value. A discrete one may be of a flag or a state that is printed on a change.
func (c *cadence) report(value float64, discrete bool, at time.Time, least time.Duration) {
	// An outage must not teach that the sensor is slow, or the next one would go unnoticed.
	interval := at.Sub(c.last)
	if !c.last.IsZero() && (c.intervals < settled || interval <= c.limit(least)) {
		c.intervals = min(c.intervals+1, settled)
		c.interval += (interval - c.interval) / time.Duration(c.intervals)
	}
	const proof = 3 // repeats; a robot that is reset prints its flags again
	c.repeats = min(streak(c.repeats, value == c.value && !c.last.IsZero()), proof)
	c.periodic = c.periodic || !discrete || c.repeats == proof
	c.last, c.value = at, value
}

// noteReports follows a record that the readings have just taken in.
func (f *framer) noteReports(rec *wire.Record, at time.Time) {
	r := f.readings
	for _, slot := range rec.Slots {
		for i := r.first[slot]; i >= 0; i = r.channels[i].next {
			sensor, c := &r.channels[i], &f.cadences[i]
			c.missing, sensor.missed = sensor.missed, false
			if c.missing {
				continue
			}
			value := rec.Values[slot]
			if math.IsNaN(value) { // a word
				value = r.values[i]
			}
			c.report(value, value == 0 || value == 1 || sensor.Values != nil || sensor.Bits.Count > 0, at, f.StaleAfter)
		}
	}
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
		case sensor.Latch != LatchPulse && (c.missing || c.periodic):
			stale = now.Sub(c.last) > c.limit(f.StaleAfter)
		}
		if stale {
			f.frame.Stale = append(f.frame.Stale, i)
		}
	}
}
