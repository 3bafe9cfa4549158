// Package signal compiles the expressions that give a GVF its cumulant, continuation and policy,
// and a feature its input.
//
// Every value is a float64. True is 1, false is 0, and any value other than 0 counts as true.
//
//	ir / 1023             arithmetic: + - * / % ^
//	ir > 300 and not bump comparisons, and, or, not (also && || !)
//	bump ? 0 : 0.9        a choice
//	bit(flags, 3)         abs sign floor ceil round sqrt exp log sin cos tanh atan2 hypot min max clamp bit
//	action == "left"      the action that led to this frame, also: action in ["left", "right"]
//	action                its position among the actions, or -1 if it is unknown
//	sensor("left ir")     a sensor of any name
//	prediction("soon")    what a GVF published
//	warning("near")       1 while a warning is on, in a scope that has warnings
//
// A source that is exactly a sensor's name is that sensor, unless it is a number.
// Arithmetic follows IEEE 754, so division by zero gives an infinity or NaN.
package signal

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Limits on one expression.
const (
	MaxLength = 8192 // bytes
	MaxDepth  = 256  // levels of its parse tree
)

// A Sensor is one named reading of a frame. Min == Max means that its range is unknown.
type Sensor struct {
	Name     string
	Min, Max float64

	// These say what the readings mean. What was learned with another meaning is learned again.
	Expr     string // for a derived sensor, the expression that the caller works it out by
	Decoding string // for any other, text that changes whenever the way that it is read does
	PerStep  bool   // it is an amount in each step, such as an encoder's ticks, so it grows with the period
}

// Inputs are what an expression can read.
type Inputs struct {
	Readings    []float64 // by sensor index
	Action      int       // the action that led to this frame; -1 if unknown
	Intervened  bool      // a reflex, or the like, had control of the step into this frame
	Predictions []float32 // published values, by GVF index
	Warnings    []float32 // 0 or 1, by warning index
}

// A Scope holds the names that expressions may use. It is safe for concurrent use.
type Scope struct {
	sensors []Sensor
	names   []string
	index   map[string]int
	actions []string
	gvf     func(name string) (int, bool)
	warning func(name string) (int, error)
}

// NewScope returns a scope. gvf gives a GVF's index by name; if it is nil, predictions cannot be read.
func NewScope(sensors []Sensor, actions []string, gvf func(name string) (int, bool)) *Scope {
	s := &Scope{sensors: sensors, index: make(map[string]int, len(sensors)), actions: actions, gvf: gvf}
	for i, sensor := range sensors {
		s.names = append(s.names, sensor.Name)
		s.index[sensor.Name] = i
	}
	return s
}

// WithWarnings returns a scope in which warnings can be read too. find gives one's index by name.
func (s *Scope) WithWarnings(find func(name string) (int, error)) *Scope {
	wider := *s
	wider.warning = find
	return &wider
}

// Sensors returns the sensors, in the order of Inputs.Readings. Do not modify it.
func (s *Scope) Sensors() []Sensor { return s.sensors }

// Actions returns the names of the actions. Do not modify it.
func (s *Scope) Actions() []string { return s.actions }

// Compile turns source into an expression.
func (s *Scope) Compile(source string) (*Expr, error) {
	if len(source) > MaxLength {
		return nil, fmt.Errorf("the expression is %d bytes long; the limit is %d", len(source), MaxLength)
	}
	if value, ok := Number(source); ok {
		return constant(value), nil
	}
	if i, ok := s.index[source]; ok {
		return s.reading(i), nil
	}
	if name, ok := predictionName(source); ok {
		return s.prediction(name)
	}
	if strings.TrimSpace(source) == "" {
		return nil, errors.New("the expression is empty")
	}
	return s.parse(source)
}

// Number reports whether source is just a finite decimal number.
func Number(source string) (float64, bool) {
	if strings.Trim(source, "0123456789.+-eE") != "" || source == "" {
		return 0, false
	}
	value, err := strconv.ParseFloat(source, 64)
	return value, err == nil
}

// predictionName spares the parser the expression that a TD network has one of for each GVF.
func predictionName(source string) (string, bool) {
	quoted, opened := strings.CutPrefix(source, `prediction("`)
	name, closed := strings.CutSuffix(quoted, `")`)
	return name, opened && closed && !strings.ContainsAny(name, "\"\\\r\n")
}

// Quote returns the expression that reads the named sensor, fit to be part of a larger one.
func Quote(sensor string) string {
	if isIdentifier(sensor) {
		return sensor
	}
	return "sensor(" + strconv.Quote(sensor) + ")"
}

// Prediction returns the expression that reads the named GVF.
func Prediction(gvf string) string { return "prediction(" + strconv.Quote(gvf) + ")" }

// Warning returns the expression that reads the named warning.
func Warning(name string) string { return "warning(" + strconv.Quote(name) + ")" }

func isIdentifier(name string) bool {
	switch name {
	case "", "action", "true", "false", "nil", "not", "and", "or", "in", "let", "if", "else",
		"matches", "contains", "startsWith", "endsWith":
		return false
	}
	for i, c := range []byte(name) {
		letter := c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		if !letter && (i == 0 || c < '0' || c > '9') {
			return false
		}
	}
	return true
}

// An UnknownPredictionError says that an expression reads a GVF which does not exist.
type UnknownPredictionError struct{ Name string }

func (e *UnknownPredictionError) Error() string { return fmt.Sprintf("unknown GVF %.200q", e.Name) }

// An Expr is a compiled expression. It is immutable.
type Expr struct {
	eval        func(*Inputs) float64
	text        string
	form        form
	partial     bool
	sensors     []int
	predictions []int
}

type form uint8

const (
	formCall      form = iota
	formOperation      // needs parentheses as an operand
	formConstant
	formSensor
)

// Eval returns the expression's value. It does not allocate.
func (e *Expr) Eval(in *Inputs) float64 { return e.eval(in) }

// String returns canonical text, the same however the source was spaced or bracketed.
// Saved state is keyed by it, so it must not change between releases.
func (e *Expr) String() string { return e.text }

// Constant returns the value of an expression that reads nothing.
func (e *Expr) Constant() (float64, bool) {
	if e.form != formConstant {
		return 0, false
	}
	return e.eval(nil), true
}

// Partial reports whether the expression is undefined for some readings, as a quotient or a root is.
func (e *Expr) Partial() bool { return e.partial }

// Sensor returns the sensor's index if the expression is a bare sensor.
func (e *Expr) Sensor() (int, bool) {
	if e.form != formSensor {
		return 0, false
	}
	return e.sensors[0], true
}

// Sensors returns the indices of the sensors that the expression reads, in ascending order.
func (e *Expr) Sensors() []int { return e.sensors }

// Predictions returns the indices of the GVFs that the expression reads, in ascending order.
func (e *Expr) Predictions() []int { return e.predictions }

// operand returns the text of e as an operator's argument.
func (e *Expr) operand() string {
	if e.form == formOperation || e.text[0] == '-' {
		return "(" + e.text + ")"
	}
	return e.text
}

func constant(value float64) *Expr {
	return &Expr{
		eval: func(*Inputs) float64 { return value },
		text: strconv.FormatFloat(value, 'g', -1, 64),
		form: formConstant,
	}
}

func (s *Scope) reading(i int) *Expr {
	return &Expr{
		eval:    func(in *Inputs) float64 { return in.Readings[i] },
		text:    Quote(s.names[i]),
		form:    formSensor,
		sensors: []int{i},
	}
}

func (s *Scope) readWarning(name string) (*Expr, error) {
	if s.warning == nil {
		return nil, errors.New("a warning can be read only by a reflex")
	}
	i, err := s.warning(name)
	if err != nil {
		return nil, err
	}
	return &Expr{eval: func(in *Inputs) float64 { return float64(in.Warnings[i]) }, text: Warning(name)}, nil
}

func (s *Scope) prediction(name string) (*Expr, error) {
	if s.gvf == nil {
		return nil, errors.New("predictions cannot be read here")
	}
	i, ok := s.gvf(name)
	if !ok {
		return nil, &UnknownPredictionError{name}
	}
	return &Expr{
		eval:        func(in *Inputs) float64 { return float64(in.Predictions[i]) },
		text:        Prediction(name),
		predictions: []int{i},
	}, nil
}
