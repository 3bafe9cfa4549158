package sensors

import (
	"cmp"
	"math"
	"time"

	"github.com/horde/horde/sensors/create"
	"github.com/horde/horde/sensors/wire"
)

// A Sensor says how one reading is taken from a field. The members apply in their order here.
type Sensor struct {
	Name  string
	Field string // the name on the wire, if that is not Name

	Base   int                // 2 or 16 for digits that do not say so themselves
	Values map[string]float64 // the readings that words stand for, in any letter case
	Bits   Bits               // the part of an integer to take
	Signed int                // the width in bits of a signed integer that was written as unsigned
	Wrap   float64            // the count at which a counter wraps; the reading is its change over the step

	Min, Max float64 // the range; unknown if they are equal
	Latch    Latch

	// StaleAfter is how long a live sensor may go without a value. If it is 0, that follows from the
	// sensor's own pace, and is at least Options.StaleAfter.
	StaleAfter time.Duration
}

// Bits is a run of Count bits, starting First bits from the least significant. The zero Bits is all.
type Bits struct{ First, Count int }

// Latch says which value a step keeps when several lines fall into it.
type Latch uint8

// The kinds of latch.
const (
	LatchFlag Latch = iota // the last, except that a sensor with no range beyond [0, 1] keeps a 1 over a 0
	LatchMax
	LatchMin
	LatchNone  // the last
	LatchPulse // the highest, and 0 in a step that has none: the field comes only with its event
)

// exactBits is the width of the integers that a float64 holds exactly.
const exactBits = 53

func (s Sensor) field() string { return cmp.Or(s.Field, s.Name) }

func (s Sensor) kind() wire.Kind {
	switch {
	case s.Values != nil:
		return wire.Word
	case s.Base == 2:
		return wire.Binary
	case s.Base == 16:
		return wire.Hex
	}
	return wire.Number
}

func (s Sensor) validate() *OptionError {
	switch {
	case s.field() == "":
		return optionErrorf("field", "the name is empty")
	case s.Base != 0 && s.Base != 2 && s.Base != 10 && s.Base != 16:
		return optionErrorf("base", "must be 2, 10 or 16")
	case s.Values != nil && s.Base != 0:
		return optionErrorf("values", "cannot go with base")
	case s.Bits.First < 0 || s.Bits.Count < 0 || s.Bits.Count > exactBits-s.Bits.First:
		return optionErrorf("bits", "bits are numbered from 0 to %d", exactBits-1)
	case s.Signed < 0 || s.Signed == 1 || s.Signed > exactBits:
		return optionErrorf("signed", "must be a width from 2 to %d bits, such as 16", exactBits)
	case s.Wrap != 0 && !(s.Wrap >= 2 && usable(s.Wrap)):
		return optionErrorf("wrap", "must be the count at which the counter wraps, such as 65536")
	case s.StaleAfter < 0:
		return optionErrorf("stale_after", "must be positive")
	case !usable(s.Min) || !usable(s.Max) || s.Min > s.Max:
		return optionErrorf("range", "must be two finite numbers, the lower first")
	}
	for word, value := range s.Values {
		if !usable(value) {
			return optionErrorf("values", "%q must stand for a finite number", word)
		}
	}
	return nil
}

// usable is false for NaN and for what would be infinite in the learner's float32.
func usable(v float64) bool { return math.Abs(v) <= math.MaxFloat32 }

// A plan lists the fields to decode, each once, and says where each user of one finds it.
type plan struct {
	fields              []wire.Field
	sensorSlots         []int32
	action, clock, mode int32 // -1 if not in use
}

func (o Options) plan() (plan, error) {
	p := plan{action: -1, clock: -1, mode: -1}
	slots := map[string]int32{}
	slot := func(name string, kind wire.Kind) int32 {
		i, ok := slots[name]
		if !ok {
			i = int32(len(p.fields))
			slots[name] = i
			p.fields = append(p.fields, wire.Field{Name: name})
		}
		// A Word or Time field still yields its number, so it serves plain sensors too.
		p.fields[i].Kind = cmp.Or(p.fields[i].Kind, kind)
		return i
	}
	for i, sensor := range o.Sensors {
		s := slot(sensor.field(), sensor.kind())
		if kind := sensor.kind(); kind != wire.Number && kind != p.fields[s].Kind {
			err := optionErrorf("field", "another sensor reads %q with a different base or values", sensor.field())
			err.Sensor = i
			return p, err
		}
		p.sensorSlots = append(p.sensorSlots, s)
	}
	if o.Action != "" {
		p.action = slot(o.Action, wire.Word)
	}
	if o.Time.Column != "" {
		p.clock = slot(o.Time.Column, wire.Time)
	}
	if o.Format == Create && o.Stop != "" {
		p.mode = slot(create.ModeField, wire.Number)
	}
	return p, nil
}
