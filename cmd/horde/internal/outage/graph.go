package outage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/horde/horde/horde"
	"github.com/horde/horde/horde/features"
	"github.com/horde/horde/horde/signal"
)

// A Robot is all that reads sensors.
type Robot struct {
	Spec       *horde.Spec // valid
	Derived    []string    // for each sensor, the expression that derives it, if any
	Discovered []horde.GVF // those that follow the spec's

	// What is sent to the robot depends on these.
	ControlSensors, ControlGVFs []int
}

// A Graph says what reads what. Its nodes are the sensors, the GVFs, the features and the behaviour.
type Graph struct {
	spec               *horde.Spec
	readers, inputs    [][]int // by node
	steers             []bool  // by node: control depends on it
	firstGVF           int
	features, behavior int
	remembers          bool // the features span several frames

	scope    *signal.Scope
	compiled map[string]*signal.Expr
}

// NewGraph compiles every expression, so it is not for each step.
func NewGraph(r Robot) *Graph {
	spec := r.Spec
	g := &Graph{spec: spec, firstGVF: len(spec.Sensors), compiled: map[string]*signal.Expr{}}
	g.features = g.firstGVF + len(spec.GVFs) + len(r.Discovered)
	g.behavior = g.features + 1
	g.readers, g.inputs, g.steers = make([][]int, g.behavior+1), make([][]int, g.behavior+1), make([]bool, g.behavior+1)
	index := make(map[string]int, len(spec.GVFs))
	for i := range spec.GVFs {
		index[spec.GVFs[i].Name] = i
	}
	for i := range r.Discovered {
		slot, _, _ := strings.Cut(r.Discovered[i].Name, ":") // by which the others refer to it
		index[slot] = len(spec.GVFs) + i
	}
	g.scope = signal.NewScope(spec.Sensors, spec.Actions, func(name string) (int, bool) {
		i, ok := index[name]
		return i, ok
	})

	for sensor, source := range r.Derived {
		g.reads(sensor, source)
	}
	g.addQuestions(r.Discovered)
	g.reads(g.behavior, spec.Behavior.Probability)
	if spec.Behavior.Policy != nil {
		g.reads(g.behavior, spec.Behavior.Policy.Weights...)
	}
	for _, feature := range spec.Features {
		g.addFeature(feature)
	}
	if len(spec.Features) == 0 || len(r.Discovered) > 0 {
		g.addEverySensor()
	}
	for _, sensor := range r.ControlSensors {
		g.markSteering(sensor)
	}
	for _, gvf := range r.ControlGVFs {
		g.markSteering(g.firstGVF + gvf)
	}
	g.inputs, g.scope, g.compiled = nil, nil, nil
	return g
}

func (g *Graph) addQuestions(discovered []horde.GVF) {
	for i := range g.spec.GVFs {
		gvf, node := &g.spec.GVFs[i], g.firstGVF+i
		g.reads(node, gvf.Cumulant, gvf.Gamma, gvf.Until)
		if gvf.Policy != nil {
			g.reads(node, gvf.Policy.Weights...)
			g.link(g.behavior, node)
		}
	}
	for i := range discovered {
		// One that is about a sensor may be put in words that do not compile.
		gvf, node := &discovered[i], g.firstGVF+len(g.spec.GVFs)+i
		if subject := gvf.Labels.Sensor; gvf.Cumulant == signal.Prediction(subject) {
			g.reads(node, gvf.Cumulant)
		} else if subject != "" {
			g.reads(node, signal.Quote(subject))
		}
	}
	for node := g.firstGVF; node < g.features; node++ {
		g.link(g.features, node)
	}
}

func (g *Graph) addFeature(f features.Spec) {
	var input string
	var inputs []string
	switch {
	case f.Bias != nil:
	case f.OneHot != nil:
		input, inputs = f.OneHot.Input, f.OneHot.Inputs
	case f.Tiles != nil:
		input, inputs = f.Tiles.Input, f.Tiles.Inputs
	case f.Real != nil:
		input, inputs = f.Real.Input, f.Real.Inputs
	case f.History != nil:
		input, inputs, g.remembers = f.History.Input, f.History.Inputs, true
	case f.Auto != nil && len(f.Auto.Inputs) > 0:
		inputs, g.remembers = f.Auto.Inputs, true
	default:
		g.addEverySensor()
	}
	g.reads(g.features, input)
	g.reads(g.features, inputs...)
}

func (g *Graph) addEverySensor() {
	for sensor := range g.firstGVF {
		g.link(sensor, g.features)
	}
}

func (g *Graph) reads(node int, sources ...string) {
	for _, source := range sources {
		expr, known := g.compiled[source]
		if !known {
			expr, _ = g.scope.Compile(source) // in a valid spec, only one that is left out fails
			g.compiled[source] = expr
		}
		if expr == nil {
			continue
		}
		for _, sensor := range expr.Sensors() {
			g.link(sensor, node)
		}
		for _, gvf := range expr.Predictions() {
			g.link(g.firstGVF+gvf, node)
		}
	}
}

func (g *Graph) link(from, to int) {
	g.readers[from], g.inputs[to] = append(g.readers[from], to), append(g.inputs[to], from)
}

func (g *Graph) markSteering(node int) {
	if g.steers[node] {
		return
	}
	g.steers[node] = true
	for _, input := range g.inputs[node] {
		g.markSteering(input)
	}
}

// Outage follows some stale sensors. One that control depends on takes with it all that it has any part
// in. Another takes only the questions about it: the rest go on with its last reading.
func (g *Graph) Outage(stale []int) *Outage {
	lost := make([]bool, len(g.readers))
	o := &Outage{sensors: lost[:g.firstGVF], gvfs: lost[g.firstGVF:g.features]}
	for _, sensor := range stale {
		name := g.spec.Sensors[sensor].Name
		o.Stale = append(o.Stale, name)
		if g.steers[sensor] {
			o.Steering = cmp.Or(o.Steering, name)
			g.spread(lost, sensor)
		}
	}
	// Learning pauses by gaps, and each gap wipes what the features remember.
	if o.Pauses = slices.Contains(o.gvfs, true); o.Pauses && g.remembers {
		g.spread(lost, g.features)
	}
	for _, sensor := range stale {
		g.spread(lost[:g.features], sensor)
	}
	return o
}

// spread marks a node and all that read it, among the nodes that lost has room for.
func (g *Graph) spread(lost []bool, node int) {
	if node >= len(lost) || lost[node] {
		return
	}
	lost[node] = true
	for _, reader := range g.readers[node] {
		g.spread(lost, reader)
	}
}
