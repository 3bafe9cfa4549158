package pace

import (
	"math"
	"testing"
	"testing/synctest"
	"time"
)

// These tests run in bubbles, whose clock is fake, and which fail if a goroutine is left waiting.

func TestTheLastStepDependsOnlyOnTheWork(t *testing.T) {
	const pieces, piece, perStep = 100, 7_001, 100_000 // 700,100 in all; the last of it is too little to report
	for name, c := range map[string]struct{ piece, step time.Duration }{
		"a race":          {},
		"slow work":       {piece: time.Second},
		"slow steps":      {step: time.Second},
		"neck and neck":   {piece: 7 * time.Millisecond, step: 100 * time.Millisecond},
		"one, then other": {piece: time.Second, step: 20 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				result := 0 // unguarded, so that the race detector checks that Done hands it over
				job := Start(func(job *Job) {
					for range pieces {
						time.Sleep(c.piece)
						job.Spend(piece)
						result++
					}
				})
				step := int64(1)
				for ; !job.Done(step * perStep); step++ {
					time.Sleep(c.step)
				}
				if step != 8 || result != pieces {
					t.Errorf("it ended on step %d with %d pieces done, want 8 and %d", step, result, pieces)
				}
				if job.Done(pieces*piece-1) || !job.Done(pieces*piece) {
					t.Error("the work was not counted to the unit")
				}
			})
		})
	}
}

func TestAStepWaitsOnlyForItsShare(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const piece = 1_000_000
		job := Start(func(job *Job) {
			for range 10 {
				time.Sleep(time.Second)
				job.Spend(piece)
			}
		})
		for step := range int64(10) {
			start := time.Now()
			if done, waited := job.Done(step*piece), time.Since(start); done || waited != time.Second {
				t.Errorf("step %d: done is %t after %s, want false after one piece", step, done, waited)
			}
		}
	})
}

func TestStopEndsTheWorkAndWaitsForIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const all = 1000
		pieces, cleaned := 0, false
		job := Start(func(job *Job) {
			defer func() { cleaned = true }()
			for ; pieces < all; pieces++ {
				time.Sleep(time.Second)
				job.Spend(10_000)
			}
		})
		job.Done(100_000)
		job.Stop()
		if pieces == all || !cleaned {
			t.Errorf("%d of %d pieces were done, and cleaned is %t", pieces, all, cleaned)
		}
		// Neither may wait for work that is over.
		job.Stop()
		job.Done(math.MaxInt64)
	})
}
