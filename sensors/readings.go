package sensors

import (
	"bytes"
	"math"

	"github.com/horde/horde/sensors/text"
	"github.com/horde/horde/sensors/wire"
)

// readings holds the sensors' current values, and what happened to them since the last step.
type readings struct {
	stats *Stats
	keep  bool // out-of-range values

	values   []float64
	channels []channel
	first    []int32 // by slot, the first sensor that reads it, or -1
	counters []int32
	pulses   []int32
	latched  []int32 // the sensors with a peak in this step

	unknownWord func(sensor string, word []byte)
}

// A channel is the part of a sensor that every reading touches.
type channel struct {
	low, high float64
	next      int32 // the next sensor on the same field, or -1
	plain     bool  // the field's number is the reading
	*detail
}

type detail struct {
	Sensor
	words   vocabulary
	count   float64 // a counter's last value; NaN after a gap
	peak    float64
	hasPeak bool
	missed  bool // the sensor had nothing to say, and noteReports is yet to see that
}

func newReadings(o Options, p plan, stats *Stats) *readings {
	r := &readings{
		stats:    stats,
		keep:     o.KeepOutOfRange,
		values:   make([]float64, len(o.Sensors)),
		channels: make([]channel, len(o.Sensors)),
		first:    make([]int32, len(p.fields)),
	}
	for slot := range r.first {
		r.first[slot] = -1
	}
	for i, s := range o.Sensors {
		if s.Latch == LatchFlag && s.Min != s.Max && (s.Min != 0 || s.Max != 1) {
			s.Latch = LatchNone
		}
		c := channel{low: -math.MaxFloat32, high: math.MaxFloat32, detail: &detail{Sensor: s, count: math.NaN()}}
		if s.Min < s.Max {
			c.low, c.high = s.Min, s.Max
		}
		c.plain = s.Values == nil && s.Bits.Count == 0 && s.Signed == 0 && s.Wrap == 0
		for word, value := range s.Values {
			c.words = append(c.words, meaning{[]byte(word), value})
		}
		switch {
		case s.Wrap != 0:
			r.counters = append(r.counters, int32(i))
		case s.Latch == LatchPulse:
			r.pulses = append(r.pulses, int32(i))
		default:
			r.values[i] = min(max(0, c.low), c.high) // stands in until the first reading
		}
		slot := p.sensorSlots[i]
		c.next, r.first[slot] = r.first[slot], int32(i)
		r.channels[i] = c
	}
	return r
}

// apply takes in a record. If latch is set, the step may go on to hold later records too.
func (r *readings) apply(rec *wire.Record, latch bool) {
	channels, values := r.channels, r.values
	for _, slot := range rec.Slots {
		v := rec.Values[slot]
		for i := r.first[slot]; i >= 0; {
			c := &channels[i]
			if c.plain && !latch && v >= c.low && v <= c.high {
				values[i] = v
			} else {
				r.set(i, v, rec.Words[slot], latch)
			}
			i = c.next
		}
	}
}

func (r *readings) set(i int32, v float64, word []byte, latch bool) {
	c := &r.channels[i]
	if c.Values != nil {
		if value, ok := c.words.find(word); ok {
			v = value
		} else if math.IsNaN(v) && len(word) > 0 {
			r.unknownWord(c.Name, word)
		}
	}
	if c.Bits.Count > 0 || c.Signed > 0 {
		v = c.integer(v)
	}
	switch {
	case c.Latch == LatchPulse && len(word) == 0 && math.IsNaN(v): // an empty cell is no event
	case !usable(v):
		r.stats.Missing++
		// What is beyond its scale, as when nothing is in a range finder's reach, comes from a live sensor.
		c.missed = math.IsNaN(v) && !text.Infinite(word)
	case c.Wrap != 0:
		if !math.IsNaN(c.count) {
			r.values[i] += math.Remainder(v-c.count, c.Wrap)
		}
		c.count = v
	default:
		r.values[i] = r.limit(c, v)
		if latch {
			r.latch(i, r.values[i])
		}
	}
}

// integer applies Bits and Signed. It returns NaN if v is no integer.
func (s *Sensor) integer(v float64) float64 {
	if v != math.Trunc(v) || math.Abs(v) >= 1<<exactBits {
		return math.NaN()
	}
	n := int64(v)
	if s.Bits.Count > 0 {
		n = n >> s.Bits.First & (1<<s.Bits.Count - 1)
	}
	if s.Signed > 0 && n >= 1<<(s.Signed-1) && n < 1<<s.Signed {
		n -= 1 << s.Signed
	}
	return float64(n)
}

func (r *readings) limit(c *channel, v float64) float64 {
	if v >= c.low && v <= c.high {
		return v
	}
	r.stats.OutOfRange++
	if r.keep && usable(v) {
		return v
	}
	return min(max(v, c.low), c.high)
}

func (r *readings) latch(i int32, v float64) {
	c := &r.channels[i]
	switch {
	case c.Latch == LatchNone || c.Latch == LatchFlag && v != 1:
	case !c.hasPeak:
		c.peak, c.hasPeak = v, true
		r.latched = append(r.latched, i)
	case c.Latch == LatchMin:
		c.peak = min(c.peak, v)
	default:
		c.peak = max(c.peak, v)
	}
}

// take ends the step and writes its readings to dst.
func (r *readings) take(dst []float64) {
	copy(dst, r.values)
	for _, i := range r.latched {
		c := &r.channels[i]
		switch {
		case c.Latch == LatchMin:
			dst[i] = min(dst[i], c.peak)
		case c.Latch == LatchMax || c.Latch == LatchPulse || dst[i] == 0:
			dst[i] = max(dst[i], c.peak)
		}
		c.hasPeak = false
	}
	r.latched = r.latched[:0]
	for _, i := range r.pulses {
		r.values[i] = 0
	}
	for _, i := range r.counters {
		dst[i] = r.limit(&r.channels[i], r.values[i])
		r.values[i] = 0
	}
}

// interrupt forgets the counts, whose change across a gap means nothing.
func (r *readings) interrupt() {
	for _, i := range r.counters {
		r.channels[i].count, r.values[i] = math.NaN(), 0
	}
}

// A vocabulary gives the numbers that words stand for.
type vocabulary []meaning

type meaning struct {
	word  []byte
	value float64
}

// find prefers the exact spelling to one in another letter case.
func (v vocabulary) find(word []byte) (float64, bool) {
	for _, m := range v {
		if bytes.Equal(m.word, word) {
			return m.value, true
		}
	}
	for _, m := range v {
		if bytes.EqualFold(m.word, word) {
			return m.value, true
		}
	}
	return 0, false
}
