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
	stall   time.Duration // a longer time between signs of life is a stall of the host
	silence time.Duration // a longer time between reads is a silence
	log     *zap.Logger
	warning sampler

	awake, lastRead, lastRecord time.Time
	usualBytes, usualSeconds    float64 // of a read, and of the wait for it
	samples                     float64 // behind those

	lag         time.Duration // 0 if there is no backlog
	giveUp      time.Time
	windowStart time.Time
	windowBytes int
}

func newBacklog(o Options) backlog {
	return backlog{stall: min(max(o.StaleAfter/2, 10*time.Millisecond), 100*time.Millisecond), silence: o.StaleAfter, log: o.Logger}
}

// start begins a connection.
func (b *backlog) start(now time.Time) { b.awake, b.lastRead, b.lastRecord, b.lag = now, now, now, 0 }

// heartbeat is how often beat must be called.
func (b *backlog) heartbeat() time.Duration { return b.stall / 2 }

// beat notes that this process is running.
func (b *backlog) beat(now time.Time) {
	if away := now.Sub(b.awake); away > b.stall {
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
	switch {
	case wait > b.silence && b.usualBytes > 0 && float64(bytes) > burst*b.usualBytes:
		b.fallBehind(wait, now)
	case b.lag > 0:
		b.catchUp(bytes, now)
	case wait <= b.silence:
		b.samples = min(b.samples+1, smoothing)
		b.usualBytes += (float64(bytes) - b.usualBytes) / b.samples
		b.usualSeconds += (wait.Seconds() - b.usualSeconds) / b.samples
	}
}

// compareClock takes the time between the last record and this one, by the robot's clock.
func (b *backlog) compareClock(elapsed time.Duration, now time.Time) {
	if late := now.Sub(b.lastRecord) - elapsed; late > b.silence {
		b.fallBehind(late, now)
	}
}

// date returns the earliest time at which a record that is read now can have come.
func (b *backlog) date(now time.Time) time.Time {
	b.lastRecord = now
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
