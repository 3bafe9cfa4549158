package features

import (
	"math"
	"math/bits"
)

const (
	// An input is discrete while its readings are whole numbers less than this far apart.
	discreteSpan = 64

	// A discrete input goes into the codes of recent frames if its readings are closer than this.
	symbolSpan = 4

	stateCodes = 3    // independent hashes of the present state, so that few states collide in all
	stateBlock = 2048 // the most features for each
	storyBlock = 512  // features for each of storyLengths
)

// storyLengths are the numbers of recent frames that are coded jointly.
var storyLengths = [...]int{2, 3, 4, 6, 8}

// A recall gives tabular features to a robot whose sensors are switches, counts and cells: codes of
// the exact values of all its discrete inputs, and of the last few frames of the simplest ones.
// Which inputs are discrete is seen from their readings, as a range cannot tell.
type recall struct {
	candidates []candidate
	action     int // its slot, or -1
	inputs     int // candidates or not

	block    uint32 // features for each state code
	first    uint32
	position int

	stateValue, storyValue float32 // of the features, if all inputs are discrete

	symbols [8]uint32 // of recent frames, newest first; zero before a gap
}

// A candidate is an input that may be discrete, with the extremes of its readings.
type candidate struct {
	slot      int
	low, high float64 // high is infinite once a reading has not been whole
	excursion
}

func (r *recall) encode(values []float64, x *Vector) {
	state, symbol, discrete, simple := uint32(1), uint32(1), 0, 0
	for i := range r.candidates {
		c := &r.candidates[i]
		if c.high-c.low >= discreteSpan {
			continue
		}
		v := values[c.slot]
		odd := v != math.Floor(v) || max(c.high, v)-min(c.low, v) >= discreteSpan
		lasts := c.lasts(odd && !math.IsNaN(v))
		switch {
		case math.IsNaN(v) || odd && c.settled() && !lasts:
			v = 0.5 // unknown is one more value
		case v != math.Floor(v):
			c.low, c.high = 0, math.MaxFloat64
		case v < c.low || v > c.high:
			c.low, c.high = min(c.low, v), max(c.high, v)
		}
		if span := c.high - c.low; span < discreteSpan {
			state, discrete = absorb(state, v), discrete+1
			if span < symbolSpan {
				symbol, simple = absorb(symbol, v), simple+1
			}
		}
	}
	if r.action >= 0 {
		if action := values[r.action]; !math.IsNaN(action) {
			symbol = absorb(symbol, action)
		}
		simple++
	}
	copy(r.symbols[1:], r.symbols[:])
	r.symbols[0] = symbol

	// The larger the share of inputs that a code covers, the more of the step size it takes.
	index, value := x.Index[r.position:], x.Value[r.position:]
	first := r.first
	for k := range uint32(stateCodes) {
		index[k], value[k] = first+bucket(state+k*0x9e3779b1, r.block), r.stateValue*float32(discrete)/float32(r.inputs)
		first += r.block
	}
	story, told := uint32(0), 0
	for k, length := range storyLengths {
		for ; told < length; told++ {
			story = scramble(story) + r.symbols[told]
		}
		index[stateCodes+k], value[stateCodes+k] = first+bucket(story, storyBlock), r.storyValue*float32(simple)/float32(r.inputs)
		first += storyBlock
	}
}

// absorb adds a value to a hash.
func absorb(hash uint32, v float64) uint32 {
	b := math.Float64bits(v + 0) // -0 + 0 is 0
	return scramble(scramble(hash+uint32(b>>32)) + uint32(b))
}

// bucket picks one of n features for a code.
func bucket(code, n uint32) uint32 {
	index, _ := bits.Mul32(scramble(code), n)
	return index
}
