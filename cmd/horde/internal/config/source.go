package config

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/horde/horde/cmd/horde/internal/endpoint"
	"github.com/horde/horde/internal/suggest"
	"github.com/horde/horde/sensors"
	"github.com/horde/horde/sensors/create"
)

// Source says where frames come from and how to read them. Its keys are those of [sensors.Options].
type Source struct {
	URL        string        `yaml:"url"`
	Baud       int           `yaml:"baud"`
	Format     string        `yaml:"format"`
	Period     time.Duration `yaml:"period"`
	Columns    []string      `yaml:"columns"`
	Time       Clock         `yaml:"time"`
	Resample   *bool         `yaml:"resample"`
	Timeout    time.Duration `yaml:"timeout"`
	Action     string        `yaml:"action"`
	OutOfRange string        `yaml:"out_of_range"`

	options sensors.Options
}

// A Clock is the field that holds the robot's own time.
type Clock struct {
	Column string `yaml:"column"`
	Unit   string `yaml:"unit"`
}

// Decoding is the part of a sensor's settings that says how to read it from its field.
type Decoding struct {
	Field  string  `yaml:"field"`
	Base   int     `yaml:"base"`
	Values Words   `yaml:"values"`
	Bit    *int    `yaml:"bit"`
	Bits   []int   `yaml:"bits"` // the lowest and the highest
	Signed int     `yaml:"signed"`
	Wrap   float64 `yaml:"wrap"`
	Latch  string  `yaml:"latch"`

	StaleAfter time.Duration `yaml:"stale_after"`
}

// meaning sums up the settings that decide what a reading means. It is empty for a plain field.
// Checkpoints depend on it, so it must not change between releases.
func (d Decoding) meaning(name string) string {
	var parts []string
	note := func(set bool, text string) {
		if set {
			parts = append(parts, text)
		}
	}
	note(d.Field != "" && d.Field != name, fmt.Sprintf("field %q", d.Field))
	note(d.Base != 0 && d.Base != 10, fmt.Sprint("base ", d.Base))
	note(d.Values != nil, fmt.Sprint("values ", map[string]float64(d.Values)))
	note(d.Bit != nil, fmt.Sprint("bit ", *cmp.Or(d.Bit, new(int))))
	note(d.Bits != nil, fmt.Sprint("bits ", d.Bits))
	note(d.Signed != 0, fmt.Sprint("signed ", d.Signed))
	note(d.Wrap != 0, fmt.Sprint("wrap ", d.Wrap))
	return strings.Join(parts, ", ")
}

// Words gives the number that each word stands for.
type Words map[string]float64

// decodeNode also takes a list of words, which stand for 0, 1, 2 and so on.
func (w *Words) decodeNode(d *decoder, node *yaml.Node, key string) error {
	if node.Kind == yaml.MappingNode {
		return into(d, node, key, (*map[string]float64)(w))
	}
	var words []string
	if err := into(d, node, key, &words); err != nil {
		return err
	}
	*w = Words{}
	for i, word := range words {
		(*w)[word] = float64(i)
	}
	return checkNames(key, words, MaxSensors)
}

func defaultSource() Source {
	return Source{Baud: sensors.DefaultBaud, Format: sensors.Text, OutOfRange: "keep"}
}

// SourceOptions returns how to read the frames, whose readings are those of [Sensors.Fields]. The
// caller adds Logger, Stop and MaxSpeed, and Connect for the simulator.
func (c *Config) SourceOptions() sensors.Options { return c.Source.options }

func (c *Config) validateSource() error {
	s := &c.Source
	if err := checkChoice("source.format", "format", s.Format, sensors.Text, sensors.Create); err != nil {
		return err
	}
	if err := checkChoice("source.out_of_range", "choice", s.OutOfRange, "clamp", "keep"); err != nil {
		return err
	}
	if err := endpoint.CheckForm(s.URL); err != nil {
		return invalid("source.url", "%w", err)
	}
	if s.Baud <= 0 {
		return invalid("source.baud", "must be positive, such as %d", sensors.DefaultBaud)
	}
	if s.Format == sensors.Create && s.Period == 0 {
		s.Period = create.Period
	}
	clock, err := s.Time.options()
	if err != nil {
		return err
	}
	s.options = sensors.Options{
		URL: s.URL, Baud: s.Baud, Format: s.Format, Period: s.Period, Time: clock, Timeout: s.Timeout,
		Columns: s.Columns, Action: s.Action, Actions: c.Actions, KeepOutOfRange: s.OutOfRange == "keep",
	}
	if s.Resample != nil {
		s.options.Resample = sensors.Never
		if *s.Resample {
			s.options.Resample = sensors.Always
		}
	}
	for _, sensor := range c.Sensors {
		key := child("sensors", sensor.Name)
		if sensor.Expr != "" {
			if !reflect.ValueOf(sensor.Decoding).IsZero() {
				return invalid(key, "a derived sensor takes only expr and range; decode its field in a sensor of its own")
			}
			continue
		}
		field, err := sensor.options(key)
		if err != nil {
			return err
		}
		s.options.Sensors = append(s.options.Sensors, field)
	}
	mistake, ok := errors.AsType[*sensors.OptionError](s.options.Validate())
	switch {
	case !ok:
		return nil
	case mistake.Sensor < 0:
		return invalid(child("source", mistake.Key), "%w", mistake.Err)
	}
	return invalid(child(child("sensors", s.options.Sensors[mistake.Sensor].Name), mistake.Key), "%w", mistake.Err)
}

func checkChoice(key, kind, value string, choices ...string) error {
	if slices.Contains(choices, value) {
		return nil
	}
	return invalid(key, "%w", suggest.Unknown(kind, value, choices))
}

func (c Clock) options() (sensors.Clock, error) {
	switch {
	case c == Clock{}:
		return sensors.Clock{}, nil
	case c.Column == "":
		return sensors.Clock{}, invalid("source.time", "needs the column that holds the time, as in {column: t, unit: ms}")
	case c.Unit == "":
		return sensors.Clock{}, invalid("source.time", "needs a unit: s (also for dates), ms, us or ns")
	}
	tick := strings.ToLower(strings.ReplaceAll(c.Unit, " ", ""))
	unit, err := time.ParseDuration(tick)
	if err != nil {
		unit, err = time.ParseDuration("1" + tick)
	}
	if err != nil || unit <= 0 {
		return sensors.Clock{}, invalid("source.time.unit", "expected s, ms, us, ns or the time of one tick, such as 10ms, but found %.80q", c.Unit)
	}
	return sensors.Clock{Column: c.Column, Unit: unit}, nil
}

var latches = map[string]sensors.Latch{
	"": sensors.LatchFlag, "max": sensors.LatchMax, "min": sensors.LatchMin, "none": sensors.LatchNone, "pulse": sensors.LatchPulse,
}

func (s Sensor) options(key string) (sensors.Sensor, error) {
	d := s.Decoding
	latch, known := latches[d.Latch]
	out := sensors.Sensor{Name: s.Name, Field: d.Field, Base: d.Base, Values: d.Values, Signed: d.Signed, Wrap: d.Wrap, Latch: latch, StaleAfter: d.StaleAfter}
	if s.Range != nil {
		out.Min, out.Max = s.Range[0], s.Range[1]
	}
	switch {
	case !known:
		return out, checkChoice(key+".latch", "latch", d.Latch, "max", "min", "none", "pulse")
	case d.Bit != nil && d.Bits != nil:
		return out, invalid(key+".bits", "give bit or bits, not both")
	case d.Bit != nil:
		out.Bits = sensors.Bits{First: *d.Bit, Count: 1}
	case d.Bits == nil:
	case len(d.Bits) != 2 || d.Bits[0] > d.Bits[1]:
		return out, invalid(key+".bits", "expected [lowest, highest], such as [4, 7]")
	default:
		out.Bits = sensors.Bits{First: d.Bits[0], Count: d.Bits[1] - d.Bits[0] + 1}
	}
	return out, nil
}
