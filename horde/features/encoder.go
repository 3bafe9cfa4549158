package features

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"math"
	"slices"

	"github.com/horde/horde/horde/signal"
)

// A Vector is a sparse feature vector. No index occurs twice in it.
type Vector struct {
	Index []uint32
	Value []float32
}

// An Encoder turns frames into feature vectors. It is not safe for concurrent use.
type Encoder struct {
	inputs  inputs
	codings []coding
	lines   []line
	ramps   []ramp
	recalls []recall

	automatic       []int // the sensors that the automatic features read
	automaticAction bool

	vector      Vector
	size        int
	norm        float64
	fingerprint string
}

// New builds an encoder for the specs, or for the automatic features if there are none.
// A mistake in a spec is reported as an [*Error].
func New(specs []Spec, scope *signal.Scope) (*Encoder, error) {
	if len(specs) == 0 {
		specs = []Spec{{Auto: &Auto{}}}
	}
	b := builder{Encoder: &Encoder{}, scope: scope, meaning: sha256.New()}
	b.inputs.byName, b.inputs.reads = map[string]input{}, map[int][]int{}
	for i, spec := range specs {
		if err := b.add(spec); err != nil {
			return nil, &Error{Index: i, Err: err}
		}
	}
	b.inputs.byName, b.inputs.reads = nil, nil
	b.fingerprint = hex.EncodeToString(b.meaning.Sum(nil)[:16])
	return b.Encoder, nil
}

// Encode returns the features of the next frame. The vector belongs to the encoder: it is valid
// until the next call and must not be changed.
func (e *Encoder) Encode(in *signal.Inputs) Vector {
	e.inputs.update(in)
	values := e.inputs.values
	for i := range e.lines {
		e.lines[i].encode(values, &e.vector)
	}
	for i := range e.codings {
		e.codings[i].encode(values, &e.vector)
	}
	for i := range e.ramps {
		e.ramps[i].encode(values, &e.vector)
	}
	for i := range e.recalls {
		e.recalls[i].encode(values, &e.vector)
	}
	return e.vector
}

// Reset marks a gap: the next frame does not follow the last. Learned scales are kept.
func (e *Encoder) Reset() {
	e.inputs.forget()
	for i := range e.recalls {
		clear(e.recalls[i].symbols[:])
	}
}

// Size is the number of features.
func (e *Encoder) Size() int { return e.size }

// Active is the length of every vector.
func (e *Encoder) Active() int { return len(e.vector.Index) }

// Norm is a bound on x·x.
func (e *Encoder) Norm() float64 { return e.norm }

// Predictions lists, in order, the GVFs whose predictions are inputs.
func (e *Encoder) Predictions() []int {
	var gvfs []int
	for _, x := range e.inputs.expressions {
		gvfs = append(gvfs, x.expr.Predictions()...)
	}
	slices.Sort(gvfs)
	return slices.Compact(gvfs)
}

// Sensors lists, in order, the sensors that any feature reads.
func (e *Encoder) Sensors() []int {
	var sensors []int
	for _, in := range e.inputs.sensors {
		sensors = append(sensors, in.from)
	}
	for _, x := range e.inputs.expressions {
		sensors = append(sensors, x.expr.Sensors()...)
	}
	slices.Sort(sensors)
	return slices.Compact(sensors)
}

// Automatic lists the sensors that the automatic features read, and says whether they read the action.
func (e *Encoder) Automatic() (sensors []int, action bool) {
	return slices.Compact(slices.Sorted(slices.Values(e.automatic))), e.automaticAction
}

// Fingerprint is equal for two encoders if each index means the same in both.
func (e *Encoder) Fingerprint() string { return e.fingerprint }

// stateVersion is the first byte of a marshalled encoder.
const stateVersion = 2

// MarshalBinary saves what the encoder has learned: the scales of inputs, and which are discrete.
func (e *Encoder) MarshalBinary() ([]byte, error) {
	data := []byte{stateVersion}
	for _, number := range append(e.learned(), e.excursions()...) {
		data = binary.LittleEndian.AppendUint64(data, math.Float64bits(*number))
	}
	return data, nil
}

// UnmarshalBinary restores the state saved by an encoder with the same fingerprint.
func (e *Encoder) UnmarshalBinary(data []byte) error {
	numbers := e.learned()
	first := len(data) > 0 && data[0] == 1
	if !first {
		numbers = append(numbers, e.excursions()...)
	}
	if len(data) != 1+8*len(numbers) || !first && data[0] != stateVersion {
		return errors.New("the saved scales are not those of these features")
	}
	for i, number := range numbers {
		*number = math.Float64frombits(binary.LittleEndian.Uint64(data[1+8*i:]))
	}
	if first {
		e.guessExcursions()
	}
	return nil
}

// guessExcursions takes every input to have been watched for as long as the oldest.
func (e *Encoder) guessExcursions() {
	var frames float64
	for _, x := range e.inputs.extents {
		frames = max(frames, x.age)
	}
	for _, s := range e.inputs.scales {
		frames = max(frames, s.count)
	}
	for pair := range slices.Chunk(e.excursions(), 2) {
		*pair[0], *pair[1] = frames, 0
	}
}

// excursions lists the numbers that version 2 adds.
func (e *Encoder) excursions() []*float64 {
	var numbers []*float64
	for i := range e.inputs.extents {
		x := &e.inputs.extents[i]
		numbers = append(numbers, &x.frames, &x.outside)
	}
	for _, r := range e.recalls {
		for i := range r.candidates {
			numbers = append(numbers, &r.candidates[i].frames, &r.candidates[i].outside)
		}
	}
	return numbers
}

func (e *Encoder) learned() []*float64 {
	var numbers []*float64
	for i := range e.inputs.extents {
		x := &e.inputs.extents[i]
		numbers = append(numbers, &x.age, &x.low, &x.high)
	}
	for i := range e.inputs.scales {
		s := &e.inputs.scales[i]
		numbers = append(numbers, &s.count, &s.mean, &s.deviation)
	}
	for _, r := range e.recalls {
		for i := range r.candidates {
			numbers = append(numbers, &r.candidates[i].low, &r.candidates[i].high)
		}
	}
	return numbers
}
