// Package live carries the state of a running horde from the step loop to its readers.
//
// The loop calls Show, Begin, Publish and Beat on a Board. None of them waits for a reader, and Publish
// allocates only when the set of GVFs has changed. Everything else is safe on any goroutine.
package live

import (
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/horde/horde/cmd/horde/internal/outage"
	"github.com/horde/horde/horde"
	"github.com/horde/horde/horde/signal"
)

// A Learner is the part of a horde.Horde that a Board reads.
type Learner interface {
	GVFs() []horde.GVF
	Generation() uint64
	Steps() uint64
	Still() bool
	Predictions() []float32
	Warnings() []float32
	AppendScorecards(cards []horde.Scorecard) []horde.Scorecard
	Quarantined() []horde.Quarantine
	Transition(gvf int) horde.Transition
	Action(gvf int) int
	CopyChecks(dst *horde.Checks)
}

// Setup describes the robot that a horde learns about.
type Setup struct {
	Sensors []signal.Sensor
	Actions []string
	Period  time.Duration
	Source  string   // where frames come from, for people to read
	World   []string // rows of a simulated robot's map: '#' is a wall and 'G' the goal
	Export  Selection
}

// A Step is what the loop knows about a frame that it has just learned from.
type Step struct {
	Readings []float64
	Action   int // -1 if unknown
	Gap      bool
	Outage   *outage.Outage
	Arrived  time.Time     // when the frame's last byte did
	Took     time.Duration // from taking the frame to having learned from it
}

// reading returns NaN for one that is withdrawn, as prediction does.
func (s *Step) reading(sensor int) float64 {
	if s.Outage.HasSensor(sensor) {
		return math.NaN()
	}
	return s.Readings[sensor]
}

func prediction(predictions []float32, gvf int, o *outage.Outage) float32 {
	if o.HasGVF(gvf) {
		return float32(math.NaN())
	}
	return predictions[gvf]
}

// A Board is where the loop publishes and readers look. It outlives reloads.
type Board struct {
	started    time.Time
	view       atomic.Pointer[View]
	lastBeat   atomic.Int64 // since started
	lastFrame  atomic.Int64 // since started
	timing     timing
	inLongStep atomic.Bool

	mu       sync.Mutex // never taken by Publish or Beat
	source   func() Source
	outcomes [len(JobNames)]Outcome
}

// NewBoard returns a Board with nothing on it.
func NewBoard() *Board { return &Board{started: time.Now()} }

// View returns the horde now on show, or nil before the first Show.
func (b *Board) View() *View { return b.view.Load() }

// Show puts a horde on the board in place of the last. It returns what the user must be told
// about the export, if anything.
func (b *Board) Show(learner Learner, setup Setup) (notice string) {
	view := newView(learner, setup)
	old := b.View()
	if old != nil {
		view.window.inherit(old.window)
	}
	b.view.Store(view)
	if old != nil {
		close(old.retired)
	}
	return view.Plan.Notice
}

// Publish makes the learner's last step visible.
func (b *Board) Publish(step Step) {
	view := b.View()
	if view.learner.Generation() != view.generation {
		b.Show(view.learner, view.Setup)
		view = b.View()
	}
	now := time.Now()
	if step.Arrived.IsZero() {
		step.Arrived = now
	}
	b.lastBeat.Store(int64(now.Sub(b.started)))
	b.lastFrame.Store(int64(step.Arrived.Sub(b.started)))
	view.publish(&step, b.timing.observe(step.Took, view.Period))
	view.refreshChecks(now, checksInterval)
	b.inLongStep.Store(false)
}

// Beat says that the loop is alive. It also publishes the evidence from the last steps before a silence.
func (b *Board) Beat() {
	b.inLongStep.Store(false)
	now := time.Now()
	b.lastBeat.Store(int64(now.Sub(b.started)))
	if view := b.View(); view != nil && view.learner.Generation() == view.generation {
		view.refreshChecks(now, checksInterval/2)
	}
}
