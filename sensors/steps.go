package sensors

import (
	"math"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/horde/horde/sensors/create"
	"github.com/horde/horde/sensors/wire"
)

// timing places records on a time line that starts anew after each gap. Its source is the robot's
// clock, or else a Create's count of frames, or else the time of arrival. A log may have none.
type timing struct {
	started bool
	suspect bool          // a line was unreadable, and the clock is yet to say whether it was a frame
	last    time.Duration // of the newest record
	due     time.Duration // of the step under way, when resampling

	clockOrigin   float64
	arrivalOrigin time.Time
	byArrival     bool
}

func (f *framer) startTiming() {
	clocked := f.clock >= 0 || f.Format == Create && f.Period != create.Period
	f.byArrival = f.live && !clocked
	f.stats.Resampling = clocked && f.Resample != Never || f.live && f.Resample == Always
}

// mayResample tells whether steps may be taken off the lines unasked. An action leads from one line to
// the next, so a stream that reports actions has its own steps.
func (f *framer) mayResample() bool {
	return f.byArrival && f.Resample == Auto && f.Action == "" && !f.stats.Resampling
}

func (f *framer) startResampling() {
	f.stats.Resampling, f.stats.OffRate = true, false
	f.due = f.last + f.Period
}

// place puts a record into its step, and ends the steps that it completes.
func (f *framer) place(rec *wire.Record, now time.Time) {
	if rec.Type == wire.Event && f.mayResample() {
		f.startResampling()
	}
	// A row stands for a whole step even if a few fields are missing from it.
	row := rec.Type == wire.Data && f.isRow(rec)
	elapsed := f.advanceClock(rec, now, row)

	switch {
	case !f.stats.Resampling:
		f.placeInRound(rec, now, row)
	case f.byArrival:
		f.finishBefore(f.last)
		f.absorb(rec, now, false)
	case row:
		// A row ends the step that is due nearest to it. The slack on either side lets a robot that
		// keeps the period, with some jitter, have one step for each row.
		f.finishBefore(f.last - f.Period + 1)
		isDue := f.last > f.due-max(min(elapsed, f.Period)/2, 1)
		f.absorb(rec, now, isDue)
		if isDue {
			f.finishBefore(f.due + 1)
		}
	default:
		f.finishBefore(f.last)
		f.absorb(rec, now, false)
		if f.fresh == len(f.fields) {
			f.finishBefore(f.last + 1)
		}
	}
}

func (f *framer) isRow(rec *wire.Record) bool {
	mentioned, all := len(rec.Slots), len(f.fields)
	if mentioned < all && f.clock >= 0 && slices.Contains(rec.Slots, f.clock) {
		mentioned, all = mentioned-1, all-1
	}
	return 2*mentioned > all
}

// placeInRound serves when steps follow lines. Lines that each bring a few of the fields share a step
// until all have come or one comes again.
func (f *framer) placeInRound(rec *wire.Record, now time.Time, row bool) {
	if f.lines > 0 && slices.ContainsFunc(rec.Slots, func(slot int32) bool {
		return f.touched[slot] == f.step && (slot != f.clock || row)
	}) {
		f.finish(1)
		f.measureRate()
	}
	f.absorb(rec, now, true)
	if row || f.fresh == len(f.fields) {
		f.finish(1)
		f.measureRate()
	}
}

// finishBefore ends every step that is due before t.
func (f *framer) finishBefore(t time.Duration) {
	if t > f.due {
		count := int((t - f.due + f.Period - 1) / f.Period)
		f.due += time.Duration(count) * f.Period
		f.finish(count)
	}
}

// advanceClock moves the time line to a record and returns by how much. A step back or a long
// silence is a gap.
func (f *framer) advanceClock(rec *wire.Record, now time.Time, row bool) time.Duration {
	stamp := math.NaN()
	if f.clock >= 0 && slices.Contains(rec.Slots, f.clock) && usable(rec.Values[f.clock]) {
		stamp = rec.Values[f.clock]
	}
	suspect := f.suspect
	f.suspect = false
	if f.started {
		t := f.timeOf(stamp, now, row)
		elapsed := t - f.last
		// Events are stamped one by one, and may be printed a little out of order.
		back := elapsed < 0 && (row || elapsed < -f.Period)
		if f.live && !f.byArrival && !back && (f.Format == Create || !math.IsNaN(stamp)) {
			f.backlog.compareClock(elapsed, now)
		}
		if !back && elapsed <= f.patience() {
			if suspect && (math.IsNaN(stamp) || elapsed > f.Period*3/2) {
				f.interrupt()
				return f.advanceClock(rec, now, row)
			}
			f.last = max(t, f.last)
			return max(elapsed, 0)
		}
		f.interrupt()
		f.notePause(elapsed)
	}
	f.started, f.last, f.due = true, 0, 0
	f.clockOrigin, f.arrivalOrigin = stamp, now
	f.rate.last = -1
	if f.byArrival {
		f.due = f.Period / 2 // lines that keep the period then fall well inside their steps
	}
	return 0
}

func (f *framer) timeOf(stamp float64, now time.Time, row bool) time.Duration {
	switch {
	case f.byArrival:
		return now.Sub(f.arrivalOrigin)
	case f.Format == Create:
		return f.last + create.Period
	case math.IsNaN(stamp) && row:
		return f.last + f.Period
	case math.IsNaN(stamp):
		return f.last
	case math.IsNaN(f.clockOrigin):
		f.clockOrigin = stamp - float64(f.last+f.Period)/float64(f.Time.Unit)
	}
	// Rounding to microseconds hides the error of seconds since 1970 in a float64.
	const farthest = float64(math.MaxInt64 / 4 / time.Microsecond)
	micros := math.Round((stamp - f.clockOrigin) * float64(f.Time.Unit) / float64(time.Microsecond))
	return time.Duration(min(max(micros, -farthest), farthest)) * time.Microsecond
}

// patience is the longest time between records that is not a gap.
func (f *framer) patience() time.Duration {
	if f.Format == Create && !f.byArrival {
		return max(f.Timeout, create.Period)
	}
	return max(f.Timeout, 3*f.rate.slowBeat)
}

// tick ends the steps that are due by now, when they follow the time of arrival. It returns how long
// it is until the next one, or 0 if none will come without another record.
func (f *framer) tick(now time.Time) time.Duration {
	if !f.byArrival || !f.stats.Resampling || !f.started {
		return 0
	}
	t := now.Sub(f.arrivalOrigin)
	if t-f.last > f.patience() {
		return 0 // the next record will find the gap
	}
	f.finishBefore(t + 1)
	return f.due - t
}

// noteMerge counts a line that shares its step. Very many in one step mean a clock that barely moves.
func (f *framer) noteMerge() {
	const suspicious = 200
	f.stats.Merged++
	if f.merged++; f.merged == suspicious && f.clock >= 0 && f.rate.warning.due(1) {
		f.Logger.Warn("hundreds of lines fall into one step: check source.period and the unit of source.time",
			zap.Duration("period", f.Period), zap.Duration("unit", f.Time.Unit))
	}
}

// A rateMeter compares the pace of lines with the period, a window at a time.
type rateMeter struct {
	last    time.Duration // when the last step ended; -1 after a gap
	span    time.Duration
	steps   int
	off     int // windows in a row that missed the period
	wayOff  int // and those that missed it by enough to resample
	warning sampler

	pauses    int           // gaps in a row, of like length, with no pace to speak of between them
	lastPause time.Duration // the length of the latest
	slowBeat  time.Duration // the pace of a robot that is slower than the timeout
}

const (
	rateWindows   = 3    // that must agree before anything is done
	rateTolerance = 1.05 // the ratio to the period beyond which horizons are reported to be off
	resampleRatio = 1.25 // and beyond which repeating or merging lines is the lesser evil
)

func (f *framer) measureRate() {
	m := &f.rate
	if !f.live && f.clock < 0 {
		return
	}
	if m.last >= 0 {
		m.span += f.last - m.last
		m.steps++
	}
	m.last = f.last
	if m.span < max(time.Second, 10*f.Period) {
		return
	}
	interval := m.span / time.Duration(m.steps)
	m.span, m.steps = 0, 0
	if f.stats.Interval = interval; f.Period == 0 {
		return
	}
	ratio := float64(max(interval, f.Period)) / float64(max(min(interval, f.Period), 1))
	m.off, m.wayOff = streak(m.off, ratio > rateTolerance), streak(m.wayOff, ratio > resampleRatio)
	f.stats.OffRate = m.off >= rateWindows

	switch {
	case m.wayOff >= rateWindows && f.mayResample():
		f.startResampling()
		f.Logger.Warn("lines do not come at source.period: resampling them to it, so that horizons keep their meaning",
			zap.Duration("period", f.Period), zap.Duration("measured", interval.Round(time.Microsecond)))
	case f.stats.OffRate && m.warning.due(1):
		f.Logger.Warn("lines do not come at source.period, so every horizon is off by their ratio: "+
			"set source.period to the measured value, or source.resample to true",
			zap.Duration("period", f.Period), zap.Duration("measured", interval.Round(time.Microsecond)))
	}
}

func streak(length int, goesOn bool) int {
	if goesOn {
		return length + 1
	}
	return 0
}

// notePause spots a robot whose ordinary pace is slower than the timeout. Every line of it would be a
// gap, and nothing would ever be learned.
func (f *framer) notePause(length time.Duration) {
	m := &f.rate
	oneBurst := f.last < length/10
	m.pauses = streak(m.pauses, length > 0 && oneBurst && length < 2*m.lastPause && m.lastPause < 2*length)
	m.lastPause = length
	// Each line turns into this many steps, so a beat beyond it is more likely a wrong unit.
	const mostSteps = 500
	switch {
	case m.pauses < rateWindows-1:
	case f.Period == 0:
		m.slowBeat = length
	case length <= mostSteps*f.Period:
		m.slowBeat, f.stats.Interval = length, length
		f.Logger.Warn("lines come far slower than source.period",
			zap.Duration("period", f.Period), zap.Duration("measured", length))
	case m.warning.due(1):
		f.stats.Interval, f.stats.OffRate = length, true
		f.Logger.Warn("every line is a gap, so nothing is learned: check source.period and the unit of source.time",
			zap.Duration("period", f.Period), zap.Duration("measured", length))
	}
}
