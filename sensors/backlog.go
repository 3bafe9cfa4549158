package sensors

import (
	"time"

	"go.uber.org/zap"
)

// A backlog bounds how long bytes waited, in the kernel, a network or the robot, before they were read.
//
// Three things show that they did: this process did not run, a silence ends in a burst, or it ends
// with the robot's clock behind the host's. Nothing marks the end of the old bytes, and a full buffer
// drops the new ones, so all count as old until they come at their usual rate again.
type backlog struct {
	silence time.Duration // a longer time between reads is a silence
	driven  bool
	log     *zap.Logger
	warning sampler

	awake, lastRead, lastRecord time.Time
	usualBytes, usualSeconds    float64 // of a read, and of the wait for it
	samples                     float64 // behind those
	bytes, records              uint64  // in all, for the length of a record

	lastSilence  time.Duration
	silenceEnded time.Time
	habitual     bool // the last silence was like the one before: it is the robot's pace

	lag         time.Duration // 0 if there is no backlog
	giveUp      time.Time
	windowStart time.Time
	windowBytes int
}

func newBacklog(o Options) backlog {
	return backlog{silence: o.StaleAfter, driven: o.Stop != "", log: o.Logger}
}

// stall is the longest time between signs of life that is no stall of the host.
func (b *backlog) stall() time.Duration {
	return min(max(b.silence/2, 10*time.Millisecond), 100*time.Millisecond)
}

// start begins a connection.
func (b *backlog) start(now time.Time) { b.awake, b.lastRead, b.lastRecord, b.lag = now, now, now, 0 }

// heartbeat is how often beat must be called.
func (b *backlog) heartbeat() time.Duration { return b.stall() / 2 }

// beat notes that this process is running.
func (b *backlog) beat(now time.Time) {
	if away := now.Sub(b.awake); away > b.stall() {
		b.fallBehind(b.lag+away, now)
	}
	b.awake = now
}

// read notes some bytes, before they are decoded.
func (b *backlog) read(bytes int, now time.Time) {
	const burst, smoothing = 4, 64 // reads
	b.beat(now)
	wait := now.Sub(b.lastRead)
	b.lastRead = now
	b.noteWait(wait, now)
	// A serial port's reads may be much shorter than a line.
	usual := max(b.usualBytes, float64(b.bytes)/float64(max(b.records, 1)))
	b.bytes += uint64(bytes)
	switch {
	case wait > b.silence && !b.habitual && b.usualBytes > 0 && float64(bytes) > burst*usual:
		b.fallBehind(wait, now)
	case b.lag > 0:
		b.catchUp(bytes, now)
	case wait <= b.silence:
		b.samples = min(b.samples+1, smoothing)
		b.usualBytes += (float64(bytes) - b.usualBytes) / b.samples
		b.usualSeconds += (wait.Seconds() - b.usualSeconds) / b.samples
	}
}

// noteWait spots a robot that always sends in batches, all of whose lines would otherwise be old for good.
// A driven one gets no such allowance: it must not act on the start of a batch.
func (b *backlog) noteWait(wait time.Duration, now time.Time) {
	if wait <= b.silence {
		return
	}
	talked := now.Sub(b.silenceEnded) - wait
	b.habitual = !b.driven && talked < wait/2 && wait < 2*b.lastSilence
	b.lastSilence, b.silenceEnded = wait, now
}

// compareClock takes the time between the last record and this one, by the robot's clock.
func (b *backlog) compareClock(elapsed time.Duration, now time.Time) {
	if late := now.Sub(b.lastRecord) - elapsed; late > b.silence && !b.habitual {
		b.fallBehind(late, now)
	}
}

// date returns the earliest time at which a record that is read now can have come.
func (b *backlog) date(now time.Time) time.Time {
	b.lastRecord, b.records = now, b.records+1
	return now.Add(-b.lag)
}

func (b *backlog) fallBehind(lag time.Duration, now time.Time) {
	if lag > b.silence && b.lag <= b.silence && b.warning.due(firstComplaints) {
		b.log.Warn("the host or the line stalled: what waited meanwhile counts as old", zap.Duration("for", lag.Round(time.Millisecond)))
	}
	b.lag = max(b.lag, lag)
	b.windowStart, b.windowBytes = now, 0
	// Bytes that stay too fast for longer than a backlog could last show that the robot's rate has risen.
	b.giveUp = now.Add(min(2*b.lag, 10*time.Second))
}

func (b *backlog) catchUp(bytes int, now time.Time) {
	const window, tooFast = 100 * time.Millisecond, 1.5
	b.windowBytes += bytes
	span := now.Sub(b.windowStart)
	if span < window {
		return
	}
	if float64(b.windowBytes)*b.usualSeconds <= tooFast*b.usualBytes*span.Seconds() || now.After(b.giveUp) {
		b.lag = 0
	}
	b.windowStart, b.windowBytes = now, 0
}
