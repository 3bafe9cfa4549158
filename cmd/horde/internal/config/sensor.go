package config

import (
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"

	"github.com/horde/horde/horde/signal"
)

// Limits on what a config may list.
const (
	MaxSensors = 4096
	MaxActions = 256
)

// A Sensor is a field of the robot's frames, or a value derived from such fields.
type Sensor struct {
	Name  string
	Range []float64 `yaml:"range"` // low and high; nil if unknown
	Expr  string    `yaml:"expr"`  // makes it a derived sensor

	Decoding Decoding `yaml:",inline"`
}

// Sensors keeps the order in which they were written.
type Sensors []Sensor

// decodeNode takes names with their settings, or just a list of names.
func (s *Sensors) decodeNode(d *decoder, node *yaml.Node, key string) error {
	if node.Kind == yaml.SequenceNode {
		var names []string
		err := into(d, node, key, &names)
		for _, name := range names {
			*s = append(*s, Sensor{Name: name})
		}
		return err
	}
	entries, err := d.entries(node, key, 0)
	if err != nil {
		return err
	}
	for _, e := range entries {
		sensor := Sensor{Name: e.name.Value}
		if err := into(d, e.value, child(key, sensor.Name), &sensor); err != nil {
			return err
		}
		*s = append(*s, sensor)
	}
	return nil
}

// Fields returns the sensors that come from the source, which is all but the derived ones.
func (s Sensors) Fields() Sensors {
	return slices.DeleteFunc(slices.Clone(s), func(sensor Sensor) bool { return sensor.Expr != "" })
}

// Names returns the sensors' names.
func (s Sensors) Names() []string {
	names := make([]string, len(s))
	for i, sensor := range s {
		names[i] = sensor.Name
	}
	return names
}

func (c *Config) validateSensors() error {
	if len(c.Sensors.Fields()) == 0 {
		return invalid("sensors", "list the fields to read, as in bump: {range: [0, 1]}")
	}
	if err := checkNames("sensors", c.Sensors.Names(), MaxSensors); err != nil {
		return err
	}
	for _, s := range c.Sensors {
		sensor, key := signal.Sensor{Name: s.Name, Expr: s.Expr, Decoding: s.Decoding.meaning(s.Name), PerStep: s.Decoding.Wrap != 0}, child("sensors", s.Name)
		if s.Range != nil {
			if len(s.Range) != 2 || s.Range[0] > s.Range[1] {
				return invalid(key+".range", "expected [low, high], but found %.8v", s.Range[:min(len(s.Range), 8)])
			}
			sensor.Min, sensor.Max = s.Range[0], s.Range[1]
		}
		c.Spec.Sensors = append(c.Spec.Sensors, sensor)
	}
	c.Spec.Actions, c.Spec.Period = c.Actions, c.Source.Period
	if err := checkNames("actions", c.Actions, MaxActions); err != nil {
		return err
	}
	return c.compileDerived()
}

func checkNames(key string, names []string, limit int) error {
	if len(names) > limit {
		return invalid(key, "%d are listed; the limit is %d", len(names), limit)
	}
	seen := make(map[string]bool, len(names))
	for i, name := range names {
		switch {
		case strings.TrimSpace(name) == "" || strings.ContainsFunc(name, unicode.IsControl):
			return invalid(item(key, i), "%.80q cannot be a name", name)
		case seen[name]:
			return invalid(item(key, i), "%.80q is listed twice", name)
		}
		seen[name] = true
	}
	return nil
}

// compileDerived lets a derived sensor read any field, and the derived sensors above it.
func (c *Config) compileDerived() error {
	scope := signal.NewScope(c.Spec.Sensors, c.Actions, nil)
	c.derived = make([]*signal.Expr, len(c.Sensors))
	for i, s := range c.Sensors {
		if s.Expr == "" {
			continue
		}
		key := child("sensors", s.Name) + ".expr"
		expr, err := scope.Compile(s.Expr)
		if err != nil {
			return invalid(key, "%w", err)
		}
		for _, read := range expr.Sensors() {
			if read == i {
				return invalid(key, "a derived sensor cannot read itself; give it a name of its own, and list the field that it reads")
			}
			if read > i && c.Sensors[read].Expr != "" {
				return invalid(key, "reads %q, which is derived further down; move that one up", c.Sensors[read].Name)
			}
		}
		c.derived[i] = expr
	}
	return nil
}

// A Deriver adds the derived sensors to the fields of a frame.
type Deriver struct {
	exprs []*signal.Expr // by sensor; nil for a field
	in    signal.Inputs
}

// NewDeriver returns a Deriver for one goroutine.
func (c *Config) NewDeriver() *Deriver {
	return &Deriver{exprs: c.derived, in: signal.Inputs{Readings: make([]float64, len(c.derived))}}
}

// Readings takes values in the order of [Sensors.Fields], and returns those of all the sensors.
// The result is valid until the next call. It does not allocate.
func (d *Deriver) Readings(fields []float64, action int) []float64 {
	if len(fields) == len(d.exprs) {
		return fields
	}
	d.in.Action = action
	for i, expr := range d.exprs {
		if expr == nil {
			d.in.Readings[i], fields = fields[0], fields[1:]
		}
	}
	for i, expr := range d.exprs {
		if expr != nil {
			d.in.Readings[i] = expr.Eval(&d.in)
		}
	}
	return d.in.Readings
}
