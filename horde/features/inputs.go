package features

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/horde/horde/horde/signal"
)

// actionInput is the input that stands for the action which led to the frame.
const actionInput = "action"

// An input is a number that is computed once a step, however many features use it.
type input struct {
	slot      int     // in inputs.values
	name      string  // canonical
	low, high float64 // equal if the range is unknown
	isAction  bool
}

func (in input) hasRange() bool { return in.low < in.high }

// inputs computes every input's value. NaN means unknown.
type inputs struct {
	values []float64
	byName map[string]input
	reads  map[int][]int // the sensors behind a slot that is a sensor or an expression

	sensors     []link // from a reading
	expressions []expression
	actions     []int  // slots
	delays      []link // from a slot, one frame late
	trends      []trend
	extents     []extent
	scales      []scale
}

type link struct{ from, to int }

type expression struct {
	expr *signal.Expr
	to   int
}

// intern returns the input of this name, and whether it is new and must be given a source.
func (s *inputs) intern(in input) (input, bool) {
	if known, ok := s.byName[in.name]; ok {
		return known, false
	}
	in.slot = len(s.values)
	s.values = append(s.values, math.NaN())
	s.byName[in.name] = in
	return in, true
}

func (s *inputs) compile(source string, scope *signal.Scope) (input, error) {
	if strings.TrimSpace(source) == actionInput && len(scope.Actions()) > 0 {
		return s.action(scope), nil
	}
	expr, err := scope.Compile(source)
	if err != nil {
		return input{}, fmt.Errorf("input %q: %w", source, err)
	}
	if index, ok := expr.Sensor(); ok {
		return s.sensor(index, scope), nil
	}
	in, isNew := s.intern(input{name: expr.String()})
	if isNew {
		s.expressions = append(s.expressions, expression{expr, in.slot})
		s.reads[in.slot] = expr.Sensors()
	}
	return in, nil
}

func (s *inputs) sensor(index int, scope *signal.Scope) input {
	sensor := scope.Sensors()[index]
	in, isNew := s.intern(input{name: fmt.Sprintf("sensor(%q)", sensor.Name), low: sensor.Min, high: sensor.Max})
	if isNew {
		s.sensors = append(s.sensors, link{index, in.slot})
		s.reads[in.slot] = []int{index}
	}
	return in
}

func (s *inputs) action(scope *signal.Scope) input {
	names := scope.Actions()
	in, isNew := s.intern(input{name: fmt.Sprintf("action%q", names), high: float64(len(names) - 1), isAction: true})
	if isNew {
		s.actions = append(s.actions, in.slot)
	}
	return in
}

// past returns an input's values in the last length frames, newest first.
func (s *inputs) past(of input, length int) []input {
	frames := []input{of}
	for age := 1; age < length; age++ {
		older := of
		older.name = fmt.Sprintf("%s@%d", of.name, age)
		older, isNew := s.intern(older)
		if isNew {
			s.delays = append(s.delays, link{frames[age-1].slot, older.slot})
		}
		frames = append(frames, older)
	}
	return frames
}

// ranged returns the input itself if its range is known, and otherwise a copy with a learned [extent].
func (s *inputs) ranged(of input) input {
	if of.hasRange() {
		return of
	}
	in, isNew := s.intern(input{name: "ranged " + of.name, high: 1})
	if isNew {
		s.extents = append(s.extents, extent{link: link{of.slot, in.slot}})
	}
	return in
}

// scaled returns a copy of an input that a [scale] keeps between -1 and 1.
func (s *inputs) scaled(of input) input {
	in, isNew := s.intern(input{name: "scaled " + of.name, low: -1, high: 1})
	if isNew {
		s.scales = append(s.scales, scale{link: link{of.slot, in.slot}})
	}
	return in
}

// trend returns one of the slots of an input's [trend].
func (s *inputs) trend(of input, slot int) input {
	var all [trendSlots]input
	var isNew bool
	for i := range all {
		all[i], isNew = s.intern(input{name: fmt.Sprintf("trend %d of %s", i, of.name)})
	}
	if isNew {
		s.trends = append(s.trends, trend{link: link{of.slot, all[0].slot}})
	}
	return all[slot]
}

func (s *inputs) update(frame *signal.Inputs) {
	values := s.values
	for _, d := range slices.Backward(s.delays) {
		values[d.to] = values[d.from]
	}
	for _, l := range s.sensors {
		values[l.to] = finite(frame.Readings[l.from])
	}
	for _, e := range s.expressions {
		values[e.to] = finite(e.expr.Eval(frame))
	}
	for _, slot := range s.actions {
		values[slot] = math.NaN()
		if frame.Action >= 0 {
			values[slot] = float64(frame.Action)
		}
	}
	for i := range s.trends {
		s.trends[i].observe(values)
	}
	for i := range s.extents {
		e := &s.extents[i]
		values[e.to] = e.observe(values[e.from])
	}
	for i := range s.scales {
		sc := &s.scales[i]
		values[sc.to] = sc.observe(values[sc.from])
	}
}

// forget drops what is known of earlier frames.
func (s *inputs) forget() {
	for i := range s.values {
		s.values[i] = math.NaN()
	}
}

// finite turns an infinity into NaN.
func finite(v float64) float64 { return v + (v - v) }
