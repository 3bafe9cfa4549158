// Package experience keeps a bounded sample of past frames.
//
// Frames are kept in clips of consecutive ones, so that returns and moving averages can be worked out
// from them. When the store is nearly full, [Thin] merges clips that are alike.
package experience

import (
	"iter"
	"math/bits"
	"slices"
	"sync"

	"github.com/horde/horde/horde/internal/kernel"
	"github.com/horde/horde/horde/signal"
)

// A Shape is how a store is divided. It has no clips if there is too little room for one to be of use.
type Shape struct {
	Clips, ClipFrames int
	Width             int // floats in a Frame
}

// NewShape divides so many bytes among the frames of so many sensors.
func NewShape(bytes int64, sensors int) Shape {
	const (
		usualClips, fewestClips, mostClips = 256, 8, 1024 // thinning compares every pair
		shortest, longest                  = 128, 4096
	)
	frames := int(bytes / int64(4*(sensors+1)))
	// A power of two, so that the clips of one store fill those of another.
	length := 1 << (bits.Len(uint(max(min(frames/usualClips, longest), frames/mostClips, shortest))) - 1)
	if frames/length < fewestClips {
		return Shape{}
	}
	return Shape{Clips: frames / length, ClipFrames: length, Width: sensors + 1}
}

// Bytes returns the memory of a full store.
func (s Shape) Bytes() int64 { return 4 * int64(s.Clips) * int64(s.ClipFrames) * int64(s.Width) }

// A Frame is a mark and then the readings. A reading is NaN if its sensor was not there yet.
// The mark is the action plus 2, which is 1 if that is unknown. It is half more if something intervened,
// and is negated after a gap.
type Frame []float32

// Mark sets the action, whether something intervened, and whether frames were lost before this one.
func (f Frame) Mark(action int, intervened, gap bool) {
	f[0] = kernel.If(gap, -1, 1) * (float32(action+2) + kernel.If(intervened, 0.5, 0))
}

// Intervened reports whether something intervened in the step into the frame.
func (f Frame) Intervened() bool { return f[0] != float32(int(f[0])) }

// Action returns the action that led to the frame, or -1.
func (f Frame) Action() int { return int(kernel.Abs(f[0])) - 2 }

// Gap reports whether frames were lost before this one.
func (f Frame) Gap() bool { return f[0] < 0 }

// Readings returns the readings.
func (f Frame) Readings() []float32 { return f[1:] }

// Load puts the frame into an expression's inputs, and reports whether any reading is missing.
func (f Frame) Load(in *signal.Inputs) (missing bool) {
	for i, reading := range f.Readings() {
		in.Readings[i], missing = float64(reading), missing || reading != reading
	}
	in.Action, in.Intervened = f.Action(), f.Intervened()
	return missing
}

// A Clip is consecutive frames.
type Clip struct {
	Start  uint64    // how many frames the store had been offered before its first
	Weight float32   // how many clips it stands for
	Values []float32 // its frames, end to end

	slot int
}

// A Sample is some clips, oldest first. Whatever holds one from a [Store] must also hold the Store.
type Sample struct {
	Width int
	Clips []Clip
}

// Len returns the number of frames.
func (s Sample) Len() (frames int) {
	for _, c := range s.Clips {
		frames += len(c.Values) / s.Width
	}
	return frames
}

// A Visit is a frame in its place in a Sample.
type Visit struct {
	Frame
	Weight float32
	Broken bool // it does not follow from the frame that was visited before
}

// Frames visits every frame in order.
func (s Sample) Frames() iter.Seq2[int, Visit] {
	return func(yield func(int, Visit) bool) {
		n, next := 0, uint64(0)
		for _, c := range s.Clips {
			broken := n == 0 || c.Start != next
			for values := range slices.Chunk(c.Values, s.Width) {
				frame := Frame(values)
				if !yield(n, Visit{frame, c.Weight, broken || frame.Gap()}) {
					return
				}
				n, broken = n+1, false
			}
			next = c.Start + uint64(len(c.Values)/s.Width)
		}
	}
}

// Before returns the sample without the frames from the given one on.
func (s Sample) Before(frame uint64) Sample {
	before := Sample{Width: s.Width}
	for _, c := range s.Clips {
		if c.Start < frame {
			c.Values = c.Values[:min(uint64(len(c.Values)), (frame-c.Start)*uint64(s.Width))]
			before.Clips = append(before.Clips, c)
		}
	}
	return before
}

// Since returns the sample without the frames before the given one.
func (s Sample) Since(frame uint64) Sample {
	since := Sample{Width: s.Width}
	for _, c := range s.Clips {
		if early := max(frame, c.Start) - c.Start; early < uint64(len(c.Values)/s.Width) {
			c.Start, c.Values = c.Start+early, c.Values[int(early)*s.Width:]
			since.Clips = append(since.Clips, c)
		}
	}
	return since
}

// First returns the sample's first so many frames.
func (s Sample) First(frames int) Sample {
	for _, c := range s.Clips {
		if frames <= len(c.Values)/s.Width {
			return s.Before(c.Start + uint64(frames))
		}
		frames -= len(c.Values) / s.Width
	}
	return s
}

// A Store belongs to one goroutine. Others may read a Sample of it until the next Keep, and may Copy at any time.
type Store struct {
	Shape
	Offered uint64 // frames, whether or not there was room for them

	arena  kernel.Arena
	values []float32
	clips  []Clip
	free   []int // slots

	mu       sync.RWMutex // guards releases
	releases []uint64     // by slot: the frames offered when it was last freed
}

// NewStore returns an empty store. Its memory is taken up only as it fills.
func NewStore(shape Shape) *Store {
	s := &Store{Shape: shape, clips: make([]Clip, 0, shape.Clips), releases: make([]uint64, shape.Clips)}
	s.values = s.arena.Reserve(shape.Clips * shape.ClipFrames * shape.Width)
	for slot := range shape.Clips {
		s.free = append(s.free, shape.Clips-1-slot)
	}
	return s
}

// Add returns room for the next frame, which stands for so many. It returns nil if the store is full.
func (s *Store) Add(weight float32) Frame {
	continues := s.continues(weight)
	s.Offered++
	if !continues {
		if len(s.free) == 0 {
			return nil
		}
		slot, size := s.free[len(s.free)-1], s.ClipFrames*s.Width
		s.free = s.free[:len(s.free)-1]
		s.clips = append(s.clips, Clip{Start: s.Offered - 1, Weight: weight, Values: s.values[slot*size:][:0:size], slot: slot})
	}
	last := &s.clips[len(s.clips)-1]
	last.Values = last.Values[:len(last.Values)+s.Width]
	return last.Values[len(last.Values)-s.Width:]
}

// continues reports whether the next frame belongs in the last clip.
func (s *Store) continues(weight float32) bool {
	if len(s.clips) == 0 {
		return false
	}
	last := &s.clips[len(s.clips)-1]
	return len(last.Values) < cap(last.Values) && last.Weight == weight && last.Start+uint64(len(last.Values)/s.Width) == s.Offered
}

// Crowded reports whether it is time to thin the store. The room that is left lasts while that is done.
func (s *Store) Crowded() bool { return len(s.free) <= s.Clips/16 }

// Roomy returns how many clips to thin the store to.
func (s Shape) Roomy() int { return s.Clips * 3 / 4 }

// Sample returns all that the store holds now.
func (s *Store) Sample() Sample { return Sample{s.Width, slices.Clone(s.clips)} }

// Keep drops the clips that thinning took out of a Sample, and gives the rest their new weights.
func (s *Store) Keep(thinned Sample) {
	if len(thinned.Clips) == 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	kept, rest := s.clips[:0], thinned.Clips
	for _, c := range s.clips {
		switch {
		case len(rest) == 0: // newer than the sample
			kept = append(kept, c)
		case rest[0].slot == c.slot:
			c.Weight, rest = rest[0].Weight, rest[1:]
			kept = append(kept, c)
		default:
			s.free, s.releases[c.slot] = append(s.free, c.slot), s.Offered
		}
	}
	s.clips = kept
}

// Copy appends a clip's values to dst, unless the store has dropped the clip since it was sampled.
func (s *Store) Copy(dst []float32, c Clip) []float32 {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.releases[c.slot] > c.Start {
		return dst
	}
	return append(dst, c.Values...)
}
