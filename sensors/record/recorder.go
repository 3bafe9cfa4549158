// Package record writes frames to CSV files that rotate under a cap on disk use.
//
// A recording holds frames as the learner saw them, gaps included, so [sensors.NewLog] gives them back
// exactly. docs/state.md describes the format.
package record

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/horde/horde/sensors"

	"github.com/horde/horde/internal/dirlock"
)

// The cap on a recording's size.
const (
	DefaultMaxBytes = 1e9
	LeastMaxBytes   = 100e3
)

const (
	flushEvery = time.Second
	// A batch holds this many readings, or 256 frames if that is more: how far the disk may fall behind.
	batchReadings = 1 << 18
	batchFrames   = 1 << 16 // at most
)

// Options describe a recording.
type Options struct {
	Dir      string
	MaxBytes int64 // of all its files; 0 means DefaultMaxBytes
	Period   time.Duration
	Sensors  []string
	Actions  []string
	Log      *zap.Logger
	Report   func(error) // may be nil; told, on another goroutine, how each write went
}

// A Recorder writes frames in the background. If the disk is full or slow it loses frames, says so,
// and marks the place as a gap.
type Recorder struct {
	options Options
	files   *files
	wake    chan struct{}
	stop    chan struct{}
	stopped sync.WaitGroup
	problem bool // the last write failed

	mu      sync.Mutex
	filling *batch
}

type batch struct {
	rows     []row
	readings []float64
	lost     int // frames after these, for which there was no room
}

type row struct {
	time            int64 // Unix milliseconds
	action          int32
	gap, intervened bool
}

// New starts a recording after whatever the directory holds already. It fails only if another process
// is recording there: trouble with the disk is logged and reported, and each write tries again.
func New(o Options) (*Recorder, error) {
	if o.MaxBytes == 0 {
		o.MaxBytes = DefaultMaxBytes
	}
	r := &Recorder{options: o, files: newFiles(o), wake: make(chan struct{}, 1), stop: make(chan struct{}), filling: newBatch(len(o.Sensors))}
	if err := r.files.lock.Hold(o.Dir); errors.Is(err, dirlock.ErrLocked) {
		return nil, fmt.Errorf("the recording directory %w; give each its own", err)
	} else if err != nil {
		r.conclude(err)
	}
	r.stopped.Go(r.run)
	return r, nil
}

func newBatch(sensors int) *batch {
	frames := min(max(batchReadings/max(sensors, 1), 256), batchFrames)
	return &batch{rows: make([]row, 0, frames), readings: make([]float64, 0, frames*sensors)}
}

// Write records a frame. It neither allocates nor waits for the disk.
func (r *Recorder) Write(frame *sensors.Frame) {
	now := time.Now().UnixMilli()
	r.mu.Lock()
	defer r.mu.Unlock()
	b := r.filling
	if len(b.rows) == cap(b.rows) {
		b.lost++
		return
	}
	b.rows = append(b.rows, row{now, int32(frame.Action), frame.Gap, frame.Intervened})
	b.readings = append(b.readings, frame.Readings[:len(r.options.Sensors)]...)
	if len(b.rows) == cap(b.rows)/8 {
		select {
		case r.wake <- struct{}{}:
		default:
		}
	}
}

// Close writes what is left and unlocks the directory.
func (r *Recorder) Close() {
	close(r.stop)
	r.stopped.Wait()
}

func (r *Recorder) run() {
	defer r.files.close()
	ticker := time.NewTicker(flushEvery)
	defer ticker.Stop()
	b := newBatch(len(r.options.Sensors))
	for last := false; !last; {
		select {
		case <-ticker.C:
		case <-r.wake:
		case <-r.stop:
			last = true
		}
		r.mu.Lock()
		b, r.filling = r.filling, b
		r.mu.Unlock()
		if len(b.rows) > 0 {
			r.conclude(r.files.write(b))
		}
		b.rows, b.readings, b.lost = b.rows[:0], b.readings[:0], 0
	}
}

// conclude reports every write, but logs only changes.
func (r *Recorder) conclude(err error) {
	switch {
	case err != nil && !r.problem:
		r.options.Log.Error("The recording is losing frames; learning goes on", zap.Error(err))
	case err == nil && r.problem:
		r.options.Log.Info("Recording works again")
	}
	r.problem = err != nil
	if r.options.Report != nil {
		r.options.Report(err)
	}
}
