package live

import (
	"slices"
	"sync/atomic"
	"time"
)

// stuckAfter is how long the loop may go without a beat. It allows for the reload of a large horde.
const stuckAfter = 10 * time.Second

// Source is the state of the link to the robot.
type Source struct {
	Up         bool
	Passive    bool   // the robot ignores commands
	Rejected   uint64 // frames that could not be read
	Dropped    uint64 // frames that the loop had no time for
	Reconnects uint64
	Problem    string // the last one, if any
}

// A Job is something that the daemon does now and then, and that can fail.
type Job int

// The jobs.
const (
	Checkpoint Job = iota
	Reload
	Recording
)

// JobNames lists the jobs' names in the order of their values.
var JobNames = [...]string{"checkpoint", "reload", "recording"}

// An Outcome is the record of a Job.
type Outcome struct {
	Attempts, Failures uint64
	LastSuccess        time.Time
	Problem            string // empty unless the last attempt failed
}

// StepTimeBounds are the upper bounds of the histogram of step times.
var StepTimeBounds = [...]time.Duration{
	10 * time.Microsecond, 25 * time.Microsecond, 50 * time.Microsecond,
	100 * time.Microsecond, 150 * time.Microsecond, 250 * time.Microsecond, 500 * time.Microsecond,
	time.Millisecond, 2500 * time.Microsecond, 5 * time.Millisecond,
	10 * time.Millisecond, 25 * time.Millisecond, 50 * time.Millisecond,
	100 * time.Millisecond, 250 * time.Millisecond, time.Second,
}

// Health is the state of the daemon.
type Health struct {
	Alive     bool // the loop is turning
	Ready     bool // frames are arriving
	Uptime    time.Duration
	LastFrame time.Time // zero before the first

	Steps, Overruns uint64
	StepTimeSum     time.Duration
	StepTimeCounts  [len(StepTimeBounds)]uint64 // steps that took no longer than each bound

	Source Source
	Jobs   [len(JobNames)]Outcome
}

type timing struct {
	steps    uint64        // the loop's own; readers sum the buckets, so that the two always agree
	last     time.Duration // the loop's own
	buckets  [len(StepTimeBounds) + 1]atomic.Uint64
	sum      atomic.Int64
	overruns atomic.Uint64
}

// observe counts a step and returns how many there have been.
func (t *timing) observe(took, period time.Duration) uint64 {
	bucket, _ := slices.BinarySearch(StepTimeBounds[:], took)
	t.buckets[bucket].Add(1)
	t.sum.Add(int64(took))
	if period > 0 && took > period {
		t.overruns.Add(1)
	}
	t.steps, t.last = t.steps+1, took
	return t.steps
}

// WatchSource gives the Board a way to ask about the source. Readers call it from their own goroutines.
func (b *Board) WatchSource(source func() Source) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.source = source
}

// Report records an attempt at a job. A nil error is a success.
func (b *Board) Report(job Job, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	outcome := &b.outcomes[job]
	outcome.Attempts++
	if err != nil {
		outcome.Failures++
		outcome.Problem = err.Error()
		return
	}
	outcome.LastSuccess, outcome.Problem = time.Now(), ""
}

// Health returns the state of the daemon.
func (b *Board) Health() Health {
	health := Health{
		Uptime:      time.Since(b.started),
		Overruns:    b.timing.overruns.Load(),
		StepTimeSum: time.Duration(b.timing.sum.Load()),
	}
	health.Alive = health.Uptime-time.Duration(b.lastBeat.Load()) < stuckAfter
	for k := range b.timing.buckets {
		health.Steps += b.timing.buckets[k].Load()
		if k < len(health.StepTimeCounts) {
			health.StepTimeCounts[k] = health.Steps
		}
	}
	if health.Steps > 0 {
		health.LastFrame = b.started.Add(time.Duration(b.lastFrame.Load()))
		health.Ready = b.View().Current(health.LastFrame)
	}

	b.mu.Lock()
	source := b.source
	health.Jobs = b.outcomes
	b.mu.Unlock()
	if source != nil {
		health.Source = source()
		health.Ready = health.Ready && health.Source.Up
	}
	return health
}
