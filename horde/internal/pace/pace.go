// Package pace runs work beside the steps, yet ends it on a step that no clock or scheduler decides.
//
// The work counts what it has done, in units that depend only on its input. Each step allows it so
// many more, and it ends on the first step that has allowed them all. The work may run ahead of
// that. A step waits only while it lags behind, so a slow machine slows every step a little and
// stalls none.
package pace

import (
	"runtime"
	"sync"
)

// A Job is a piece of work on a goroutine of its own.
type Job struct {
	mu       sync.Mutex
	changed  sync.Cond
	spent    int64
	finished bool
	stopped  bool

	unreported int64 // belongs to the work
}

// Start begins the work.
func Start(work func(*Job)) *Job {
	j := &Job{}
	j.changed.L = &j.mu
	go func() {
		defer j.finish()
		work(j)
	}()
	return j
}

func (j *Job) finish() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.spent, j.finished = j.spent+j.unreported, true
	j.changed.Broadcast()
}

// Spend counts work, in about the nanoseconds that it takes on a desktop's core. Only the work calls
// it. It does not return once the job is stopped. A nil Job counts nothing.
func (j *Job) Spend(units int) {
	const reportEvery = 50_000
	if j == nil {
		return
	}
	j.unreported += int64(units)
	if j.unreported < reportEvery {
		return
	}
	j.mu.Lock()
	j.spent, j.unreported = j.spent+j.unreported, 0
	stopped := j.stopped
	j.changed.Broadcast()
	j.mu.Unlock()
	if stopped {
		runtime.Goexit()
	}
	runtime.Gosched() // on one core, a step must not wait for the scheduler's 10 ms slice to end
}

// Done reports whether the whole work takes no more than so many units. It waits until that is known.
func (j *Job) Done(allowed int64) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	for !j.finished && j.spent <= allowed {
		j.changed.Wait()
	}
	return j.spent <= allowed
}

// Stop abandons the work, and waits for its goroutine to end.
func (j *Job) Stop() {
	j.mu.Lock()
	defer j.mu.Unlock()
	for j.stopped = true; !j.finished; {
		j.changed.Wait()
	}
}
