package live

import (
	"slices"
	"time"

	"github.com/horde/horde/horde"
)

// backlog is how many steps a Stream holds for a reader that has fallen behind.
const backlog = 256

// A Request says what a Stream carries.
type Request struct {
	GVFs        []int
	Readings    bool
	Transitions bool
}

// A Row is one step of some chosen GVFs. Its slices follow the order of the Request.
type Row struct {
	Step        uint64
	Sequence    uint64 // counts the steps of this process, across reloads; a jump means that rows were lost
	Arrived     time.Time
	Action      int
	Gap         bool
	Predictions []float32
	Greedy      []int     // -1 where there is no greedy action
	Warnings    []float32 // all of them, as in a Snapshot
	Readings    []float64
	Transitions []horde.Transition
}

// NewRow returns a Row with room for a Request, and no step in it.
func (v *View) NewRow(request Request) *Row {
	row := &Row{
		Action:      -1,
		Predictions: make([]float32, len(request.GVFs)),
		Warnings:    make([]float32, len(v.Warnings)),
		Greedy:      slices.Repeat([]int{-1}, len(request.GVFs)),
	}
	if request.Readings {
		row.Readings = make([]float64, len(v.Sensors))
	}
	if request.Transitions {
		row.Transitions = make([]horde.Transition, len(request.GVFs))
	}
	return row
}

// Latest returns the newest step. Only streams carry transitions.
func (v *View) Latest(request Request) *Row {
	request.Transitions = false
	row := v.NewRow(request)
	v.readStep(func(s *Snapshot) {
		row.Step, row.Arrived, row.Action = s.Step, s.Arrived, s.Action
		copy(row.Readings, s.Readings)
		copy(row.Warnings, s.Warnings)
		for j, i := range request.GVFs {
			row.Predictions[j], row.Greedy[j] = s.Prediction(i), s.GreedyAction(i)
		}
	})
	return row
}

// A Stream delivers every step to one reader. If the reader is slow the oldest rows are lost.
type Stream struct {
	view       *View
	gvfs       []int
	control    []int // positions in gvfs
	free, full chan *Row
}

// Subscribe opens a Stream, which the caller must Close.
func (v *View) Subscribe(request Request) *Stream {
	s := &Stream{view: v, gvfs: request.GVFs, free: make(chan *Row, backlog), full: make(chan *Row, backlog)}
	for j, i := range request.GVFs {
		if v.GVFs[i].Learning.Algorithm == horde.GreedyGQ {
			s.control = append(s.control, j)
		}
	}
	for range backlog {
		s.free <- v.NewRow(request)
	}
	v.editStreams(func(streams []*Stream) []*Stream { return append(streams, s) })
	return s
}

// Streams returns how many are open.
func (v *View) Streams() int { return len(*v.streams.Load()) }

// Rows delivers the steps. Each Row must be handed back with Release.
func (s *Stream) Rows() <-chan *Row { return s.full }

// Release lets a Row be used again.
func (s *Stream) Release(row *Row) { s.free <- row }

// Retired is closed when another View has taken this one's place. Rows may still hold its last steps.
func (s *Stream) Retired() <-chan struct{} { return s.view.retired }

// Close ends the Stream.
func (s *Stream) Close() {
	s.view.editStreams(func(streams []*Stream) []*Stream {
		return slices.DeleteFunc(streams, func(other *Stream) bool { return other == s })
	})
}

// editStreams works on a copy, since the loop reads the list without a lock.
func (v *View) editStreams(edit func([]*Stream) []*Stream) {
	v.readers.Lock()
	defer v.readers.Unlock()
	streams := edit(slices.Clone(*v.streams.Load()))
	v.streams.Store(&streams)
}

func (s *Stream) send(step *Step, steps, sequence uint64, predictions []float32) {
	var row *Row
	select {
	case row = <-s.free:
	default:
		select {
		case row = <-s.full:
		default:
			return
		}
	}
	row.Step, row.Sequence, row.Arrived, row.Action, row.Gap = steps, sequence, step.Arrived, step.Action, step.Gap
	for j := range min(len(row.Readings), len(step.Readings)) {
		row.Readings[j] = step.reading(j)
	}
	for j, i := range s.gvfs {
		row.Predictions[j] = prediction(predictions, i, step.Outage)
	}
	s.view.copyWarnings(row.Warnings, step.Outage)
	for _, j := range s.control {
		row.Greedy[j] = s.view.learner.Action(s.gvfs[j])
	}
	for j := range row.Transitions {
		row.Transitions[j] = s.view.learner.Transition(s.gvfs[j])
	}
	s.full <- row // never waits: it has room for every row there is
}
