package experience

import (
	"errors"
	"math"
	"slices"
	"time"

	"github.com/horde/horde/horde/internal/kernel"
	"github.com/horde/horde/horde/signal"
)

// A Layout says what frames mean.
type Layout struct {
	Period  time.Duration // zero if unknown
	Sensors []signal.Sensor
	Actions []string
}

// mostResampling is by how many times a period may change. Beyond it, old frames say little about new ones.
const mostResampling = 16

// A Translator puts frames of one layout into a store of another. Sensors and actions go by their names.
// A sensor that is new, or is now read in another way, is missing, unless it can be derived.
type Translator struct {
	store   *Store
	to      Layout
	width   int            // of the old frames
	columns []int          // by sensor: the old one, or -1
	derived []*signal.Expr // by sensor; nil unless it must be worked out again
	actions []int          // by old action: the new one, or -1
	ratio   float64        // new frames for each old one

	frame, last Frame
	merging     bool // frame holds old ones that have yet to make a new one
	inputs      signal.Inputs
}

// NewTranslator returns a translator into an empty store, or nil if the periods are too far apart.
func NewTranslator(store *Store, from, to Layout) (*Translator, error) {
	old, _, err := signal.NewScope(from.Sensors, from.Actions, nil).Definitions()
	if err != nil {
		return nil, err
	}
	definitions, derived, err := signal.NewScope(to.Sensors, to.Actions, nil).Definitions()
	if err != nil {
		return nil, err
	}
	t := &Translator{
		store: store, to: to, width: len(from.Sensors) + 1, derived: derived, ratio: 1,
		frame: make(Frame, store.Width), last: make(Frame, store.Width), inputs: signal.Inputs{Readings: make([]float64, len(to.Sensors))},
	}
	if from.Period > 0 && to.Period > 0 {
		t.ratio = float64(from.Period) / float64(to.Period)
	}
	if max(t.ratio, 1/t.ratio) > mostResampling {
		return nil, nil
	}
	for i, sensor := range to.Sensors {
		column := slices.IndexFunc(from.Sensors, func(s signal.Sensor) bool { return s.Name == sensor.Name })
		if column < 0 || old[column] != definitions[i] || derived[i] != nil && t.ratio != 1 {
			column = -1
		} else {
			t.derived[i] = nil
		}
		t.columns = append(t.columns, column)
	}
	for _, action := range from.Actions {
		t.actions = append(t.actions, slices.Index(to.Actions, action))
	}
	return t, nil
}

// Frames returns how many new frames so many old ones make.
func (t *Translator) Frames(old uint64) uint64 { return uint64(math.Ceil(float64(old) * t.ratio)) }

// Add adds a clip, which must be later than the last. It thins the store if that is full.
func (t *Translator) Add(c Clip) error {
	if len(c.Values)%t.width != 0 || !(c.Weight > 0 && c.Weight < 1e20) || c.Start > 1<<48 || t.Frames(c.Start) < t.store.Offered {
		return errors.New("a clip is out of shape or out of order")
	}
	if start := t.Frames(c.Start); start > t.store.Offered {
		t.store.Offered, t.merging = start, false // what is left of the last clip has no part in this one
	}
	for values := range slices.Chunk(c.Values, t.width) {
		t.take(values)
		c.Start++
		for t.store.Offered < t.Frames(c.Start) {
			if len(t.store.free) == 0 && !t.store.continues(c.Weight) {
				t.store.Keep(t.store.Sample().Thin(t.store.Roomy(), nil))
			}
			t.derive()
			copy(t.store.Add(c.Weight), t.frame)
			copy(t.last, t.frame)
			t.frame.Mark(t.frame.Action(), t.frame.Intervened(), false)
			t.merging = false
		}
	}
	return nil
}

// take reads an old frame. Where several make one, a switch that flipped in any of them stays flipped.
func (t *Translator) take(old Frame) {
	action := -1
	if a := old.Action(); a >= 0 && a < len(t.actions) {
		action = t.actions[a]
	}
	t.frame.Mark(action, old.Intervened() || t.merging && t.frame.Intervened(), old.Gap() || t.merging && t.frame.Gap())
	readings, last := t.frame.Readings(), t.last.Readings()
	for i, column := range t.columns {
		switch {
		case column < 0:
			readings[i] = float32(math.NaN())
		case t.to.Sensors[i].PerStep:
			readings[i] = old.Readings()[column] / float32(t.ratio)
		case !t.merging || readings[i]*last[i] != 0 || readings[i]+last[i] != 1:
			readings[i] = old.Readings()[column]
		}
	}
	t.merging = true
}

func (t *Translator) derive() {
	loaded := false
	for i, expr := range t.derived {
		if expr == nil {
			continue
		}
		if !loaded {
			t.frame.Load(&t.inputs)
			loaded = true
		}
		value := float32(expr.Eval(&t.inputs))
		unknown := value-value != 0 || slices.ContainsFunc(expr.Sensors(), func(s int) bool { return math.IsNaN(t.inputs.Readings[s]) })
		value = kernel.If(unknown, float32(math.NaN()), value)
		t.frame.Readings()[i], t.inputs.Readings[i] = value, float64(value)
	}
}
