package features

import (
	"fmt"
	"math"
	"slices"
)

const (
	// With more sensors than this, only those in joint tilings get moving averages.
	mostTrends = 256

	// With more sensors than this, states hardly ever repeat.
	mostRecalled = 24

	singleTilings = 96 // shared out among the sensors
	mostTilings   = 8  // for one sensor
	singleTiles   = 10
	changeTiles   = 5 // an odd number gives "no change" a tile of its own

	fewestJoints, mostJoints = 32, 96
	jointInputs              = 4
	jointBlock               = 256 // the most features in a joint tiling

	// The x·x of the codes of discrete inputs, as multiples of that of the other features.
	stateNorm, storyNorm = 2, 0.5
)

// addAuto adds the automatic features, which docs/features.md describes. Saved weights depend on
// every choice made here, and the fingerprint follows them all.
func (b *builder) addAuto(s *Auto) error {
	ins, err := b.autoInputs(s)
	if err != nil {
		return err
	}
	sensors := slices.DeleteFunc(slices.Clone(ins), func(in input) bool { return in.isAction })
	var action *input
	if i := slices.IndexFunc(ins, func(in input) bool { return in.isAction }); i >= 0 {
		action = &ins[i]
	}
	b.automaticAction = b.automaticAction || action != nil
	for _, in := range sensors {
		b.automatic = append(b.automatic, b.inputs.reads[in.slot]...)
	}
	before := b.norm
	if err := b.addBias(); err != nil {
		return err
	}
	if action != nil {
		if err := b.addCoding([]input{*action}, []axis{actionAxis(*action)}, 1, MaxSize); err != nil {
			return err
		}
	}
	if err := b.addSingles(sensors); err != nil {
		return err
	}
	if err := b.addJoints(sensors, action); err != nil {
		return err
	}
	return b.addRecall(sensors, action, b.norm-before)
}

func (b *builder) autoInputs(s *Auto) ([]input, error) {
	if len(s.Inputs) > 0 {
		return b.compile("", s.Inputs)
	}
	var ins []input
	for i := range b.scope.Sensors() {
		ins = append(ins, b.inputs.sensor(i, b.scope))
	}
	if len(b.scope.Actions()) > 0 {
		ins = append(ins, b.inputs.action(b.scope))
	}
	return ins, nil
}

func actionAxis(in input) axis { return wholeAxis(in, 0, int(in.high)+1) }

// addSingles tiles each sensor and its quick change. The fewer the sensors, the finer.
func (b *builder) addSingles(sensors []input) error {
	for _, sensor := range sensors {
		tilings := min(max(singleTilings/len(sensors), 1), mostTilings)
		level := b.inputs.ranged(sensor)
		if err := b.addCoding([]input{level}, []axis{rangeAxis(level, singleTiles*tilings)}, tilings, MaxSize); err != nil {
			return err
		}
		if len(sensors) <= mostTrends {
			change := b.inputs.scaled(b.inputs.trend(sensor, quickChange))
			if err := b.addCoding([]input{change}, []axis{rangeAxis(change, changeTiles)}, 1, MaxSize); err != nil {
				return err
			}
		}
	}
	return nil
}

// addJoints adds coarse tilings, each over a few sensors or their trends, picked by a fixed
// pseudo-random sequence. Every third has the action too.
func (b *builder) addJoints(sensors []input, action *input) error {
	if len(sensors) == 0 {
		return nil
	}
	draws := uint32(0)
	draw := func(n int) int {
		draws++
		return int(bucket(draws, uint32(n)))
	}
	for tiling := range min(fewestJoints+jointInputs*len(sensors), mostJoints) {
		var ins []input
		var axes []axis
		if action != nil && tiling%3 == 0 {
			ins, axes = append(ins, *action), append(axes, actionAxis(*action))
		}
		for len(ins) < jointInputs {
			in := sensors[draw(len(sensors))]
			if view := draw(4); view > 0 {
				in = b.inputs.trend(in, [...]int{quickAverage, slowAverage, slowChange}[view-1])
			}
			if in = b.inputs.scaled(in); !slices.Contains(ins, in) {
				// Three tiles, with a boundary at a random place in each half of the range.
				offset := (float64(draw(64)) + 0.5) / 64
				ins, axes = append(ins, in), append(axes, axis{slot: in.slot, low: -1 - offset, density: 1, levels: 3, clamp: true})
			}
		}
		if err := b.addCoding(ins, axes, 1, jointBlock); err != nil {
			return err
		}
	}
	return nil
}

// addRecall adds exact codes of the discrete inputs, weighed against the other features' norm.
func (b *builder) addRecall(sensors []input, action *input, norm float64) error {
	r := recall{
		action: -1, inputs: len(sensors),
		stateValue: float32(math.Sqrt(stateNorm * norm / stateCodes)),
		storyValue: float32(math.Sqrt(storyNorm * norm / float64(len(storyLengths)))),
	}
	description, states := "recall", 1.0
	for _, in := range sensors {
		values := float64(discreteSpan)
		if in.hasRange() {
			_, values = wholeValues(in)
		}
		if values <= discreteSpan && in.low == math.Floor(in.low) && in.high == math.Floor(in.high) {
			r.candidates = append(r.candidates, candidate{slot: in.slot, low: math.MaxFloat64, high: -math.MaxFloat64})
			description, states = description+" "+in.name, states*values
		}
	}
	if action != nil {
		r.action, r.inputs, description = action.slot, r.inputs+1, description+" "+action.name
	}
	if len(sensors) > mostRecalled || len(r.candidates) == 0 && action == nil {
		return nil
	}
	r.block = uint32(min(4*states, stateBlock))
	fmt.Fprintln(b.meaning, description, r.block, r.inputs, r.stateValue, r.storyValue)

	var err error
	if r.first, r.position, err = b.reserve(stateCodes, int(r.block)); err != nil {
		return err
	}
	if _, _, err = b.reserve(len(storyLengths), storyBlock); err != nil {
		return err
	}
	share := float64(len(r.candidates)+r.inputs-len(sensors)) / float64(r.inputs)
	b.norm += share * share * (stateNorm + storyNorm) * norm
	b.recalls = append(b.recalls, r)
	return nil
}
