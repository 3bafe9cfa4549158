// Package replay runs the pipeline over a log and reports what it learned: as a table of every
// prediction, as a summary in text or JSON, and as a plot.
package replay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/horde/horde/cmd/horde/internal/pipeline"
	"github.com/horde/horde/sensors"
)

// A Replay says what to run, and what to keep of each step.
type Replay struct {
	Pipeline *pipeline.Pipeline
	Log      *sensors.Log
	Name     string // the log's

	Table *Table // may be nil
	Tail  *Tail  // may be nil
}

// Run learns from the whole log. After an error, the table holds the frames before it.
func (r Replay) Run(ctx context.Context) (*Summary, error) {
	start, h := time.Now(), r.Pipeline.Horde
	h.ResetScorecards() // so that they agree with the table
	peaks := newPeaks(len(h.GVFs()), len(r.Pipeline.Config.Sensors))
	steps, err := r.learn(ctx, peaks)
	if r.Table != nil {
		if flushErr := r.Table.Flush(); err == nil {
			err = flushErr
		}
	}
	switch {
	case err != nil:
		return nil, err
	case steps == 0:
		return nil, fmt.Errorf("%s: every frame was rejected", r.Name)
	}
	peaks.sample(h, steps-1)
	return r.summarize(steps, peaks, time.Since(start)), nil
}

func (r Replay) learn(ctx context.Context, peaks *peaks) (steps uint64, _ error) {
	h := r.Pipeline.Horde
	asked := len(r.Pipeline.Config.Spec.GVFs) // discovered GVFs get no column, as its meaning would change
	for {
		frame, err := r.Log.Next()
		switch {
		case ctx.Err() != nil:
			return steps, fmt.Errorf("interrupted after %d frames", steps)
		case errors.Is(err, io.EOF):
			return steps, nil
		case err != nil:
			return steps, fmt.Errorf("%s: %w", r.Name, err)
		}
		in := r.Pipeline.Step(frame)
		if in == nil {
			continue
		}
		if r.Table != nil {
			if err := r.Table.Write(steps, in.Predictions[:asked], in.Warnings...); err != nil {
				return steps, err
			}
		}
		if r.Tail != nil {
			r.Tail.add(h)
		}
		if steps++; steps%peakInterval == 0 {
			peaks.sample(h, steps-1)
		}
	}
}
