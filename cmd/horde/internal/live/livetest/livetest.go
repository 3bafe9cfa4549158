// Package livetest puts a real horde on a board, for tests that step it by hand.
package livetest

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/horde/horde/cmd/horde/internal/config"
	"github.com/horde/horde/cmd/horde/internal/live"
	"github.com/horde/horde/horde"
)

// Markup is a name that must stay text wherever it goes.
const Markup = `<img src=x onerror="window.pwned=1">'\&,`

// Small is a config with two sensors. The GVF "wild" overflows while "boom" is 1.
// Its predictions stay current for as long as any test runs.
const Small = `
source: {period: 100ms, action: action}
sensors: {x: {range: [0, 1]}, boom: {range: [0, 1]}}
actions: [stay, move]
behavior: {policy: random}
features: [{bias: {}}, {onehot: {input: x, size: 2}}]
learning: {algorithm: td, alpha: 0.5, lambda: 0}
questions:
  - {name: next, cumulant: x, gamma: 0}
  - {name: soon, cumulant: x, horizon: [200ms, 1s]}
  - {name: wild, cumulant: boom * 3e38, gamma: 0.9}
  - {name: best, cumulant: action == "move", gamma: 0.5, learning: {algorithm: greedy-gq}}
export:
  stale_after: 1h
`

// Wide returns a config with the given number of GVFs, a multiple of 100, all of them exported.
// It has 25 sensors, s0 to s24, from 0 to 1.
func Wide(gvfs int) string {
	var sensors, names, horizons []string
	for s := range 25 {
		sensors, names = append(sensors, fmt.Sprintf("s%d: {range: [0, 1]}", s)), append(names, fmt.Sprintf("s%d", s))
	}
	for h := range gvfs / 100 {
		horizons = append(horizons, fmt.Sprintf("%dms", 1+h))
	}
	text := fmt.Sprintf("source: {period: 1ms, resample: false}\nsensors: {%s}\nlearning: {algorithm: td}\nfeatures:\n", strings.Join(sensors, ", "))
	for _, name := range names[:8] {
		text += fmt.Sprintf("  - tiles: {inputs: [%s], tiles: 8, tilings: 4}\n", name)
	}
	text += "questions:\n"
	for q, lambda := range []float64{0.3, 0.6, 0.8, 0.9} {
		text += fmt.Sprintf("  - {name: q%d, average: [%s], horizon: [%s], learning: {lambda: %v}}\n", q, strings.Join(names, ", "), strings.Join(horizons, ", "), lambda)
	}
	return text + fmt.Sprintf("export:\n  max_series: %d\n  stale_after: 1h\n", gvfs)
}

// A Rig is a horde on a board.
type Rig struct {
	Board  *live.Board
	Horde  *horde.Horde
	Notice string

	t testing.TB
}

// New builds the horde that a config describes.
func New(t testing.TB, text string) *Rig {
	r := &Rig{Board: live.NewBoard(), t: t}
	r.Reload(text)
	return r
}

// Reload puts a new horde on the same board.
func (r *Rig) Reload(text string) {
	r.t.Helper()
	cfg, err := config.Parse("test.yaml", []byte(text))
	if err != nil {
		r.t.Fatal(err)
	}
	if r.Horde, err = horde.New(cfg.Spec); err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(r.Horde.Close)
	r.Notice = r.Board.Show(r.Horde, live.Setup{
		Sensors: cfg.Spec.Sensors, Actions: cfg.Spec.Actions, Period: cfg.Source.Period, Export: cfg.Export.Selection,
	})
}

// Step learns from a frame that has just arrived, and publishes it.
func (r *Rig) Step(action int, readings ...float64) { r.StepAt(time.Now(), action, readings...) }

// StepAt is Step for a frame that arrived at another time.
func (r *Rig) StepAt(arrived time.Time, action int, readings ...float64) {
	start := time.Now()
	r.Board.Begin()
	if err := r.Horde.Step(horde.Frame{Readings: readings, Action: action}); err != nil {
		r.t.Error(err)
	}
	r.Board.Publish(live.Step{Readings: readings, Action: action, Arrived: arrived, Took: time.Since(start)})
}

// StepUntil steps a Small robot, which keeps moving, until the quarantine of "wild" is as wanted.
// It can be released only if it overflowed in the first few frames, which experience leaves out.
func (r *Rig) StepUntil(quarantined bool, boom float64) {
	r.t.Helper()
	const wild = 3
	for step := 0; math.IsNaN(float64(r.Horde.Predictions()[wild])) != quarantined; step++ {
		if step == 100_000 {
			r.t.Fatalf("the quarantines are still %v", r.Horde.Quarantined())
		}
		r.Step(step%2, float64(step/3%2), boom)
	}
}

// Drift returns the readings of a Wide robot at a step: triangle waves of different lengths.
func Drift(step int, readings []float64) []float64 {
	readings = readings[:0]
	for s := range 25 {
		length := 40 + 6*s
		phase := step % (2 * length)
		readings = append(readings, float64(min(phase, 2*length-phase))/float64(length))
	}
	return readings
}
