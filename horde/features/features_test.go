package features_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/horde/horde/horde/features"
	"github.com/horde/horde/horde/signal"
)

var (
	sensors = []signal.Sensor{{Name: "bit", Max: 1}, {Name: "cell", Min: 3, Max: 7}, {Name: "x", Max: 1024}, {Name: "free"}}
	actions = []string{"advance", "left", "right"}
	scope   = signal.NewScope(sensors, actions, func(name string) (int, bool) { return 1, name == "soon" })
)

func newEncoder(t testing.TB, specs ...features.Spec) *features.Encoder {
	t.Helper()
	e, err := features.New(specs, scope)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// active returns the features that are on for an action and readings, which are padded with zeros.
func active(e *features.Encoder, action int, readings ...float64) []uint32 {
	x := e.Encode(&signal.Inputs{Readings: append(readings, make([]float64, len(sensors))...), Action: action})
	var on []uint32
	for j, index := range x.Index {
		if x.Value[j] != 0 {
			on = append(on, index)
		}
	}
	return on
}

func shared(a, b []uint32) int {
	return len(slices.DeleteFunc(slices.Clone(a), func(index uint32) bool { return !slices.Contains(b, index) }))
}

func TestOneHot(t *testing.T) {
	e := newEncoder(t,
		features.Spec{Bias: &features.Bias{}},
		features.Spec{OneHot: &features.OneHot{Input: "cell"}},
		features.Spec{OneHot: &features.OneHot{Inputs: []string{"bit", "action"}}},
		features.Spec{OneHot: &features.OneHot{Input: "free / 2", Size: 4}})
	if e.Size() != 1+5+6+4 || e.Active() != 4 || e.Norm() != 4 {
		t.Fatalf("size %d, active %d, norm %v", e.Size(), e.Active(), e.Norm())
	}
	for _, c := range []struct {
		action   int
		readings []float64
		want     []uint32
	}{
		{0, []float64{0, 3, 0, 0}, []uint32{0, 1, 6, 12}},
		{2, []float64{1, 7.4, 0, 5.9}, []uint32{0, 5, 11, 15}},
		{-1, []float64{1, 8, 0, -2}, []uint32{0}},
		{1, []float64{1, math.NaN(), 0, math.Inf(1)}, []uint32{0, 10}},
	} {
		if got := active(e, c.action, c.readings...); !slices.Equal(got, c.want) {
			t.Errorf("%v and action %d give %v, not %v", c.readings, c.action, got, c.want)
		}
	}
}

// The tilings are held to their definition: the t-th is offset by t times 1, 3, 5… parts of a tile.
func TestTilesMatchTheirDefinition(t *testing.T) {
	const tiles, tilings = 4, 8
	e := newEncoder(t, features.Spec{Tiles: &features.Tiles{Inputs: []string{"x", "free"}, Ranges: [][]float64{nil, {-1, 1}}, Tiles: tiles, Tilings: tilings}})
	random := rand.New(rand.NewPCG(1, 0))
	for range 2000 {
		u, v := 1.2*random.Float64()-0.1, 1.2*random.Float64()-0.1
		var want []uint32
		for tiling := range tilings {
			tile := func(u float64, shift int) int {
				return int(min(max(u, 0), 0.999)*tiles + float64(tiling*shift%tilings)/tilings)
			}
			want = append(want, uint32((tiling*(tiles+1)+tile(u, 1))*(tiles+1)+tile(v, 3)))
		}
		if got := active(e, 0, 0, 0, 1024*u, 2*v-1); !slices.Equal(got, want) {
			t.Fatalf("(%v, %v) gives %v, not %v", u, v, got, want)
		}
	}
}

func TestHashedTilesGeneraliseAndTellApart(t *testing.T) {
	inputs := []string{"x", "free", "x + free", "x - free", "2 * x", "cell"}
	e := newEncoder(t, features.Spec{Tiles: &features.Tiles{Inputs: inputs, Range: []float64{-2048, 2048}, Tiles: 32, Tilings: 16}})
	if e.Size() != 1<<16 {
		t.Fatalf("size %d", e.Size())
	}
	here := active(e, 0, 0, 0, 500, 100)
	if near := shared(here, active(e, 0, 0, 0, 500, 110)); near < 8 || near == 16 {
		t.Errorf("a near point shares %d of 16 tiles", near)
	}
	collisions := 0
	for free := 300.0; free < 1300; free++ {
		collisions += shared(here, active(e, 0, 0, 0, 500, free))
	}
	if collisions > 100 {
		t.Errorf("far points share %d tiles of 16,000", collisions)
	}
}

func TestTilesKeepActionsApart(t *testing.T) {
	e := newEncoder(t, features.Spec{Tiles: &features.Tiles{Inputs: []string{"x", "action"}, Tilings: 3}})
	for a := range actions {
		if one, other := active(e, a, 0, 0, 9), active(e, (a+1)%3, 0, 0, 9); len(one) != 3 || shared(one, other) != 0 {
			t.Errorf("two actions give %v and %v", one, other)
		}
	}
}

func TestRealValuesAndPredictions(t *testing.T) {
	e := newEncoder(t, features.Spec{Real: &features.Real{Inputs: []string{"x", `prediction("soon")`}, Ranges: [][]float64{nil, {-2, 2}}}})
	if !slices.Equal(e.Predictions(), []int{1}) {
		t.Errorf("it reads the predictions %v", e.Predictions())
	}
	for _, c := range [][4]float32{{256, 1, 0.25, 0.75}, {2000, -9, 1, 0}, {512, float32(math.NaN()), 0.5, 0}} {
		x := e.Encode(&signal.Inputs{Readings: []float64{0, 0, float64(c[0]), 0}, Predictions: []float32{0, c[1]}})
		if !slices.Equal(x.Value, c[2:]) {
			t.Errorf("%v gives %v, not %v", c[:2], x.Value, c[2:])
		}
	}
}

func TestHistory(t *testing.T) {
	apart := newEncoder(t, features.Spec{History: &features.History{Input: "bit", Actions: true, Length: 2}})
	joint := newEncoder(t, features.Spec{History: &features.History{Input: "bit", Actions: true, Length: 2, Joint: true}})
	for step, c := range []struct {
		gap          bool
		action       int
		bit          float64
		apart, joint []uint32
	}{
		{false, 2, 1, []uint32{1, 6}, nil},
		{false, 0, 0, []uint32{0, 3, 4, 9}, []uint32{((0*2+1)*3+0)*3 + 2}},
		{false, 1, 1, []uint32{1, 2, 5, 7}, []uint32{((1*2+0)*3+1)*3 + 0}},
		{true, 1, 0, []uint32{0, 5}, nil},
	} {
		if c.gap {
			apart.Reset()
			joint.Reset()
		}
		if a, j := active(apart, c.action, c.bit), active(joint, c.action, c.bit); !slices.Equal(a, c.apart) || !slices.Equal(j, c.joint) {
			t.Errorf("step %d gives %v and %v, not %v and %v", step, a, j, c.apart, c.joint)
		}
	}
}

func TestALearnedRangeSettles(t *testing.T) {
	e := newEncoder(t, features.Spec{Real: &features.Real{Input: "free"}})
	place := func(v float64) float32 { return e.Encode(&signal.Inputs{Readings: []float64{0, 0, 0, v}}).Value[0] }
	random := rand.New(rand.NewPCG(2, 0))
	run := func(steps int) (low, high float32) {
		for range steps {
			place(14_000 + random.NormFloat64())
		}
		return place(13_998), place(14_002)
	}
	place(-1) // as a device may start
	low, high := run(10_000)
	if low <= 0 || high >= 1 || high-low < 0.25 {
		t.Fatalf("two deviations either side lie at %v and %v", low, high)
	}
	place(65_535)
	if laterLow, laterHigh := run(500_000); laterLow != low || laterHigh != high {
		t.Errorf("they moved from %v and %v to %v and %v", low, high, laterLow, laterHigh)
	}
	for range 250 { // five seconds of a glitch, or of an unusual view
		place(65_535)
	}
	if laterLow, laterHigh := run(1); laterLow != low || laterHigh != high {
		t.Errorf("an excursion moved them from %v and %v to %v and %v", low, high, laterLow, laterHigh)
	}
	for range 3200 {
		place(15_000)
	}
	if at := place(15_000); at >= 1 {
		t.Errorf("a lasting new level lies at %v", at)
	}
}

func everyKind() []features.Spec {
	return []features.Spec{
		{Auto: &features.Auto{}},
		{OneHot: &features.OneHot{Inputs: []string{"x", "cell"}, Hash: 50}},
		{Tiles: &features.Tiles{Inputs: []string{"free", "1 / x", "action"}, Tiles: 3, Tilings: 6}},
		{Real: &features.Real{Inputs: []string{"free", "x"}}},
		{History: &features.History{Inputs: []string{"free", "cell"}, Length: 9, Joint: true}},
		{History: &features.History{Input: "x", Length: 3, Tiles: 5}},
	}
}

func randomInputs(random *rand.Rand, wild bool) *signal.Inputs {
	in := &signal.Inputs{Action: random.IntN(4) - 1, Readings: []float64{
		float64(random.IntN(2)), float64(3 + random.IntN(5)), 1024 * random.Float64(), random.NormFloat64(),
	}}
	if odd := []float64{math.NaN(), math.Inf(-1), math.MaxFloat64, -math.MaxFloat64, 5e-324, 0}; wild {
		in.Readings[random.IntN(len(sensors))] = odd[random.IntN(len(odd))]
	}
	return in
}

func TestVectorsKeepTheirPromises(t *testing.T) {
	e, random := newEncoder(t, everyKind()...), rand.New(rand.NewPCG(3, 0))
	owner := map[uint32]int{}
	for step := range 5000 {
		if step%97 == 0 {
			e.Reset()
		}
		x := e.Encode(randomInputs(random, step > 1000 && step%2 == 0))
		var norm float64
		for j, index := range x.Index {
			if was, ok := owner[index]; ok && was != j || int(index) >= e.Size() {
				t.Fatalf("step %d: position %d has feature %d of %d, once of position %d", step, j, index, e.Size(), was)
			}
			owner[index], norm = j, norm+float64(x.Value[j]*x.Value[j])
		}
		if len(x.Index) != e.Active() || !(norm <= e.Norm()*(1+1e-6)) {
			t.Fatalf("step %d: %d positions of %d, and x·x is %v of %v", step, len(x.Index), e.Active(), norm, e.Norm())
		}
	}
	in := randomInputs(random, false)
	if allocations := testing.AllocsPerRun(10, func() { e.Encode(in) }); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestARestoredEncoderCarriesOn(t *testing.T) {
	old, restored, random := newEncoder(t, everyKind()...), newEncoder(t, everyKind()...), rand.New(rand.NewPCG(4, 0))
	for range 500 {
		old.Encode(randomInputs(random, false))
	}
	saved, err := old.MarshalBinary()
	if err := errors.Join(err, restored.UnmarshalBinary(saved)); err != nil {
		t.Fatal(err)
	}
	old.Reset()
	for step := range 500 {
		in := randomInputs(random, false)
		if want, got := active(old, in.Action, in.Readings...), active(restored, in.Action, in.Readings...); !slices.Equal(got, want) {
			t.Fatalf("step %d gives %v, not %v", step, got, want)
		}
	}
	if restored.UnmarshalBinary(saved[:len(saved)-8]) == nil {
		t.Error("a short state was accepted")
	}
}

func TestFingerprintsFollowMeaning(t *testing.T) {
	tiles := func(s features.Tiles) string { return newEncoder(t, features.Spec{Tiles: &s}).Fingerprint() }
	if tiles(features.Tiles{Input: "x+free"}) != tiles(features.Tiles{Inputs: []string{"(x + free)"}, Tiles: 8}) {
		t.Error("the same features, written differently, differ")
	}
	seen := map[string]bool{}
	for _, s := range []features.Tiles{
		{Input: "x"}, {Input: "free"}, {Input: "x", Range: []float64{0, 1000}}, {Input: "x", Tiles: 4, Tilings: 8}, {Input: "x", Hash: 8},
		{Inputs: []string{"x", "bit"}}, {Inputs: []string{"bit", "x"}},
	} {
		if seen[tiles(s)] {
			t.Errorf("%+v repeats a fingerprint", s)
		}
		seen[tiles(s)] = true
	}
}

// Checkpoints hold weights by index, so a release must not change what automatic features mean.
func TestAutomaticFeaturesAreStable(t *testing.T) {
	e, random := newEncoder(t), rand.New(rand.NewPCG(5, 0))
	var sum uint32
	for range 100 {
		in := randomInputs(random, false)
		for _, index := range active(e, in.Action, in.Readings...) {
			sum = sum*31 + index
		}
	}
	if got, want := fmt.Sprint(e.Fingerprint(), " ", sum), "f02ef972b058dde782da9a82db215415 3772619207"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestMistakes(t *testing.T) {
	for want, spec := range map[string]features.Spec{
		"exactly one":     {},
		"needs an input":  {Real: &features.Real{}},
		`"cell"`:          {OneHot: &features.OneHot{Input: "cel"}},
		"needs a size":    {OneHot: &features.OneHot{Input: "free"}},
		"1 for 2 inputs":  {OneHot: &features.OneHot{Inputs: []string{"x", "bit"}, Sizes: []int{3}}},
		"more than 268":   {OneHot: &features.OneHot{Inputs: []string{"x", "x", "x", "x", "x", "x", "x"}}},
		"active at once":  {Tiles: &features.Tiles{Input: "x", Tiles: 1 << 28, Tilings: 1 << 20}},
		"tilings is -1":   {Tiles: &features.Tiles{Input: "x", Tilings: -1}},
		"each of 4":       {Tiles: &features.Tiles{Input: "x", Hash: 3}},
		"the lower first": {Tiles: &features.Tiles{Input: "x", Range: []float64{1, 1}}},
		"length must":     {History: &features.History{Input: "x"}},
		"only to a joint": {History: &features.History{Input: "x", Length: 2, Hash: 9}},
	} {
		_, err := features.New([]features.Spec{{Bias: &features.Bias{}}, spec}, scope)
		if mistake, ok := errors.AsType[*features.Error](err); !ok || mistake.Index != 1 || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %s", err, want)
		}
	}
}

func numbered(n int, high float64) []signal.Sensor {
	many := make([]signal.Sensor, n)
	for i := range many {
		many[i] = signal.Sensor{Name: fmt.Sprint("s", i), Max: high}
	}
	return many
}

func TestAutomaticFeaturesGrowSlowly(t *testing.T) {
	for _, n := range []int{0, 1, 5, 24, 64, 256, 5000} {
		e, err := features.New(nil, signal.NewScope(numbered(n, 0), actions, nil))
		if err != nil {
			t.Fatal(err)
		}
		if t.Logf("%d sensors: %d features, %d active", n, e.Size(), e.Active()); e.Size() > 18_000+10*n || e.Active() > 400+n {
			t.Error("that is too many")
		}
	}
}

func BenchmarkEncode(b *testing.B) {
	each := func(n int, spec func(input string) features.Spec) []features.Spec {
		specs := make([]features.Spec, n)
		for i := range specs {
			specs[i] = spec(fmt.Sprint("s", i))
		}
		return specs
	}
	for _, c := range []struct {
		name    string
		sensors int
		specs   []features.Spec
	}{
		{"457 one-hot", 457, each(457, func(in string) features.Spec { return features.Spec{OneHot: &features.OneHot{Input: in, Size: 100}} })},
		{"57 by 8 tilings", 57, each(57, func(in string) features.Spec { return features.Spec{Tiles: &features.Tiles{Input: in, Tilings: 8}} })},
		{"automatic 6", 6, nil},
		{"automatic 64", 64, nil},
		{"automatic 4000", 4000, nil},
	} {
		b.Run(c.name, func(b *testing.B) {
			e, err := features.New(c.specs, signal.NewScope(numbered(c.sensors, 99.5), nil, nil))
			if err != nil {
				b.Fatal(err)
			}
			random, frames := rand.New(rand.NewPCG(6, 0)), make([]signal.Inputs, 256)
			readings := slices.Repeat([]float64{50}, c.sensors)
			for i := range frames {
				for j := range readings {
					readings[j] += random.NormFloat64()
				}
				frames[i].Readings = slices.Clone(readings)
			}
			for i := 0; b.Loop(); i++ {
				e.Encode(&frames[i%len(frames)])
			}
		})
	}
}
