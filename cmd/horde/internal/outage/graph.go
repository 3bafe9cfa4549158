package outage

import (
	"slices"

	"github.com/horde/horde/horde"
	"github.com/horde/horde/horde/features"
	"github.com/horde/horde/horde/signal"
)

// A Graph says what reads what. Its nodes are the sensors, the GVFs, the features and the behaviour.
type Graph struct {
	spec               *horde.Spec
	readers            [][]int // by node
	firstGVF           int
	features, behavior int
	remembers          bool // the features span several frames

	scope    *signal.Scope
	compiled map[string]*signal.Expr
}

// NewGraph takes a valid spec, and for each sensor the expression that derives it, if any.
func NewGraph(spec *horde.Spec, derived []string, discovers bool) *Graph {
	g := &Graph{spec: spec, firstGVF: len(spec.Sensors), compiled: map[string]*signal.Expr{}}
	g.features = g.firstGVF + len(spec.GVFs)
	g.behavior = g.features + 1
	g.readers = make([][]int, g.behavior+1)
	index := make(map[string]int, len(spec.GVFs))
	for i := range spec.GVFs {
		index[spec.GVFs[i].Name] = i
	}
	g.scope = signal.NewScope(spec.Sensors, spec.Actions, func(name string) (int, bool) {
		i, ok := index[name]
		return i, ok
	})

	for sensor, source := range derived {
		g.reads(sensor, source)
	}
	for i := range spec.GVFs {
		gvf, node := &spec.GVFs[i], g.firstGVF+i
		g.reads(node, gvf.Cumulant, gvf.Gamma, gvf.Until)
		if gvf.Policy != nil {
			g.reads(node, gvf.Policy.Weights...)
			g.link(g.behavior, node)
		}
	}
	g.reads(g.behavior, spec.Behavior.Probability)
	if spec.Behavior.Policy != nil {
		g.reads(g.behavior, spec.Behavior.Policy.Weights...)
	}
	for _, feature := range spec.Features {
		g.addFeature(feature)
	}
	if len(spec.Features) == 0 || discovers {
		g.addEverySensor()
	}
	g.scope, g.compiled = nil, nil
	return g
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

func (g *Graph) link(from, to int) { g.readers[from] = append(g.readers[from], to) }

// Outage follows some stale sensors to all that depends on them.
func (g *Graph) Outage(stale []int) *Outage {
	causes := make([]string, len(g.readers))
	o := &Outage{sensors: causes[:g.firstGVF], gvfs: causes[g.firstGVF:g.features]}
	for _, sensor := range stale {
		causes[sensor] = g.spec.Sensors[sensor].Name
		o.Stale = append(o.Stale, causes[sensor])
	}
	for queue := slices.Clone(stale); len(queue) > 0; queue = queue[1:] {
		for _, reader := range g.readers[queue[0]] {
			if causes[reader] == "" {
				causes[reader] = causes[queue[0]]
				queue = append(queue, reader)
			}
		}
	}
	o.everyGVF = causes[g.features]
	first := slices.IndexFunc(o.gvfs, func(cause string) bool { return cause != "" })
	o.AnyGVFs = first >= 0 || o.everyGVF != ""
	// Learning pauses by gaps, and each gap wipes what the features remember.
	if first >= 0 && g.remembers && o.everyGVF == "" {
		o.everyGVF = o.gvfs[first]
	}
	return o
}
