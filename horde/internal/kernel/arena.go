package kernel

import (
	"slices"
	"unsafe"
)

// An Arena hands out zeroed vectors that start on a cache line. Vectors taken one after another lie
// together, so that a step walks through memory in order.
//
// Large blocks are outside the Go heap, where they would double the collector's target. They are
// freed with the Arena: whatever holds a vector must also hold its Arena.
type Arena struct {
	free      []float32
	block     int
	bytes     int64
	constants map[uniform][]float32
}

const (
	hugePage      = 2 << 20 / 4 // in floats, as are all lengths here
	smallestBlock = 1 << 12
	largestBlock  = 8 * hugePage
)

// Vector returns n zeros.
func (a *Arena) Vector(n int) []float32 {
	padded := Pad(n)
	a.bytes += 4 * int64(padded)
	if padded > len(a.free) {
		a.block = min(max(2*a.block, smallestBlock), largestBlock)
		if padded > a.block/4 {
			return a.allocate(padded)[:n:n]
		}
		a.free = a.allocate(a.block)
	}
	vector := a.free[:n:n]
	a.free = a.free[padded:]
	return vector
}

// Reserve returns n zeros whose memory is taken up only as they are written.
func (a *Arena) Reserve(n int) []float32 {
	if block := a.mapZeros(n); block != nil {
		return block
	}
	return make([]float32, n)
}

// Filled returns n copies of the value, with n a multiple of [Lanes].
func (a *Arena) Filled(n int, value float32) []float32 {
	vector := a.Vector(n)
	Fill(vector, value)
	return vector
}

// Constant returns a vector that holds the values and that nobody may write. Vectors of one value are
// shared, so that panels with the same setting find it in the cache.
func (a *Arena) Constant(values []float32) []float32 {
	key := uniform{len(values), values[0]}
	shared := !slices.ContainsFunc(values, func(value float32) bool { return value != key.value })
	if vector := a.constants[key]; shared && vector != nil {
		return vector
	}
	vector := a.Vector(len(values))
	if copy(vector, values); shared {
		if a.constants == nil {
			a.constants = map[uniform][]float32{}
		}
		a.constants[key] = vector
	}
	return vector
}

type uniform struct {
	length int
	value  float32
}

// Bytes returns the size of the vectors handed out.
func (a *Arena) Bytes() int64 { return a.bytes }

func (a *Arena) allocate(n int) []float32 {
	if n >= hugePage {
		if block := a.mapHuge(n); block != nil {
			return block
		}
	}
	return align(make([]float32, n+Lanes), Lanes)
}

func align(block []float32, to int) []float32 {
	return block[-uintptr(unsafe.Pointer(&block[0]))/4%uintptr(to):]
}

// A Scratch hands out vectors that last until it is reset. Reusing one for many panels keeps their
// temporaries in the first-level cache.
type Scratch struct {
	all  []float32
	used int
}

// Vector returns n floats of any value, with n a multiple of [Lanes]. It allocates until the Scratch
// has seen its largest use.
func (s *Scratch) Vector(n int) []float32 {
	if s.used+n > len(s.all) {
		s.all = align(make([]float32, 2*(s.used+n)+Lanes), Lanes)
	}
	s.used += n
	return s.all[s.used-n : s.used : s.used]
}

// Filled returns n copies of the value.
func (s *Scratch) Filled(n int, value float32) []float32 {
	vector := s.Vector(n)
	Fill(vector, value)
	return vector
}

// Reset takes back all vectors.
func (s *Scratch) Reset() { s.used = 0 }
