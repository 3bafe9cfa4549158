package plan

import (
	"fmt"
	"slices"

	"github.com/horde/horde/horde/signal"
)

// A Slot is the place of one cumulant, continuation or importance ratio in [Signals.Values].
type Slot int32

// A program holds each distinct cumulant and continuation once, however many GVFs use it.
type program struct {
	scope *signal.Scope
	about []SlotInfo // by slot

	sensors   []sensorRun
	direct    []formula // these read only the frame
	networked []formula // these read predictions
	gates     []gate

	expressions map[string]*signal.Expr // by source
	slots       map[string]Slot         // by canonical text
}

// SlotInfo is what is known of a slot before any frame.
type SlotInfo struct {
	text     string // canonical
	Reads    []int  // GVFs
	Sensors  []int
	Partial  bool // it may be undefined on some frames
	Constant bool
	Value    float32 // if it is constant

	Least, Most float32 // the range of a cumulant that is a bare sensor, or zeros
}

// A sensorRun copies consecutive readings to consecutive slots.
type sensorRun struct{ slot, sensor, length int }

// A formula is a cumulant, or a continuation with its optional termination.
type formula struct {
	slot         Slot
	value, until *signal.Expr
	continuation bool
	oneStep      bool // it is a continuation that is zero even before its termination
}

// A gate is a copy of an importance ratio that is zero where a cumulant or continuation is undefined,
// and for an unaided GVF where something intervened.
type gate struct {
	slot, rho, cumulant, gamma Slot
	unaided                    bool
}

func newProgram(scope *signal.Scope) *program {
	return &program{scope: scope, expressions: map[string]*signal.Expr{}, slots: map[string]Slot{}}
}

func (p *program) compile(source string) (*signal.Expr, error) {
	if e, ok := p.expressions[source]; ok {
		return e, nil
	}
	e, err := p.scope.Compile(source)
	if err == nil {
		p.expressions[source] = e
	}
	return e, err
}

// reserve returns the slot for the text, and whether it is new.
func (p *program) reserve(text string) (Slot, bool) {
	if at, ok := p.slots[text]; ok {
		return at, false
	}
	at := Slot(len(p.about))
	p.slots[text] = at
	p.about = append(p.about, SlotInfo{text: text})
	return at, true
}

func (p *program) cumulant(e *signal.Expr) Slot {
	at, fresh := p.reserve(e.String())
	if !fresh {
		return at
	}
	sensor, bare := e.Sensor()
	if !bare {
		p.add(formula{slot: at, value: e})
		return at
	}
	known := p.scope.Sensors()[sensor]
	p.about[at].Sensors = e.Sensors()
	if known.Min < known.Max {
		p.about[at].Least, p.about[at].Most = float32(known.Min), float32(known.Max)
	}
	if len(p.sensors) > 0 {
		last := &p.sensors[len(p.sensors)-1]
		if last.slot+last.length == int(at) && last.sensor+last.length == sensor {
			last.length++
			return at
		}
	}
	p.sensors = append(p.sensors, sensorRun{int(at), sensor, 1})
	return at
}

func (p *program) continuation(gamma, until *signal.Expr) Slot {
	text := "γ " + gamma.String()
	if until != nil {
		text += " until " + until.String()
	}
	at, fresh := p.reserve(text)
	if fresh {
		value, constant := gamma.Constant()
		p.add(formula{at, gamma, until, true, constant && value == 0})
	}
	return at
}

func (p *program) add(f formula) {
	info := &p.about[f.slot]
	info.Reads, info.Sensors, info.Partial = f.value.Predictions(), f.value.Sensors(), f.value.Partial()
	_, info.Constant = f.value.Constant()
	if f.until != nil {
		info.Reads, info.Constant = slices.Concat(info.Reads, f.until.Predictions()), false
		info.Sensors, info.Partial = slices.Concat(info.Sensors, f.until.Sensors()), info.Partial || f.until.Partial()
	}
	switch {
	case info.Constant:
		info.Value = f.evaluate(nil)
	case len(info.Reads) > 0:
		p.networked = append(p.networked, f)
	default:
		p.direct = append(p.direct, f)
	}
}

// gated returns the slot of a ratio that gives a GVF a gap wherever its question is undefined or does not apply.
func (p *program) gated(rho, cumulant, gamma Slot, unaided bool) Slot {
	if !p.about[cumulant].Partial && !p.about[gamma].Partial && !unaided {
		return rho
	}
	at, fresh := p.reserve(fmt.Sprint("gate ", rho, cumulant, gamma, unaided))
	if fresh {
		p.gates = append(p.gates, gate{at, rho, cumulant, gamma, unaided})
	}
	return at
}

// seal ends the adding of signals.
func (p *program) seal() {
	p.expressions, p.slots = nil, nil
}

func (f *formula) evaluate(in *signal.Inputs) float32 {
	if f.until != nil {
		ends := f.until.Eval(in)
		if ends != 0 {
			return float32(ends - ends) // 0, unless it is undefined
		}
	}
	value := float32(f.value.Eval(in))
	if f.continuation {
		return min(max(value, 0), 1)
	}
	return value
}
