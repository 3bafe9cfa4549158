package forest

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/horde/horde/horde/internal/kernel"
	"github.com/horde/horde/horde/internal/kernel/kerneltest"
)

const width, trees = 2 * kernel.Lanes, 8

// step depends on two of the inputs, and has a variance of about 0.5.
func step(x []float32) float32 { return kernel.If(x[3] > 0.3, 1, 0) + kernel.If(x[20] > 0.6, 1, 0) }

// newData has uniform inputs, uneven weights, and the step as each of so many targets.
func newData(seed uint64, samples, targets int) *Data {
	d, rng := &Data{Width: width, Thresholds: 2, LeafSamples: 6, Leaves: 32}, rand.New(rand.NewPCG(seed, 1))
	var target []float32
	for sample := range samples {
		for range width {
			d.Inputs = append(d.Inputs, rng.Float32())
		}
		d.Weights, target = append(d.Weights, 0.5+rng.Float32()), append(target, step(d.Inputs[sample*width:]))
	}
	d.Targets = slices.Repeat([][]float32{target}, targets)
	return d
}

func grow(d *Data, seed uint64) (*Forest, Members) {
	return Grow(d, trees, rand.New(rand.NewPCG(seed, 2)), nil)
}

func TestEachTreePartitionsTheSamplesAsFindDoes(t *testing.T) {
	// Only where a node's samples are all scored is the least size of a leaf exact.
	for samples, fewest := range map[int]int{1: 1, 11: 11, mostScored: 6, 1000: 1} {
		d := newData(1, samples, 5)
		d.Leaves = 12
		f, members := grow(d, 1)
		if f.Leaves != len(members) || f.Leaves > trees*d.Leaves {
			t.Fatalf("%d samples: %d leaves and %d lists of members", samples, f.Leaves, len(members))
		}
		want, leaves := make(Members, f.Leaves), make([]kernel.Term, trees)
		for sample, weight := range d.Weights {
			f.Find(d.Inputs[sample*width:], leaves)
			for _, leaf := range leaves {
				want[leaf.Row] = append(want[leaf.Row], kernel.Term{Row: uint32(sample), Scale: weight})
			}
		}
		for leaf, got := range members {
			slices.SortFunc(got, func(a, b kernel.Term) int { return int(a.Row) - int(b.Row) })
			if len(got) < fewest || !slices.Equal(got, want[leaf]) {
				t.Fatalf("%d samples: leaf %d has %v, and Find puts %v there", samples, leaf, got, want[leaf])
			}
		}
	}
}

func TestLeafMeansRecoverAStep(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		for name, spoil := range map[string]func(*Data){
			"clean":            func(*Data) {},
			"one huge outlier": func(d *Data) { d.Inputs[3], d.Inputs[20] = 1e30, -1e30 },
			"a NaN":            func(d *Data) { d.Inputs[3] = float32(math.NaN()) },
			"last of five targets": func(d *Data) {
				d.Targets = append(slices.Repeat([][]float32{make([]float32, len(d.Weights))}, 4), d.Targets[0])
			},
		} {
			d, fresh := newData(1, 1000, 1), newData(2, 500, 1)
			target := d.Targets[0]
			spoil(d)
			f, members := grow(d, 1)
			leaves, squares := make([]kernel.Term, trees), float32(0)
			for sample, want := range fresh.Targets[0] {
				f.Find(fresh.Inputs[sample*width:], leaves)
				var got float32
				for _, leaf := range leaves {
					for _, member := range members[leaf.Row] {
						got += target[member.Row] / float32(trees*len(members[leaf.Row]))
					}
				}
				squares += (got - want) * (got - want) / 500
			}
			if t.Logf("%s: %.4f", name, squares); !(squares < 0.03) {
				t.Errorf("%s: the mean squared error is %g", name, squares)
			}
		}
	})
}

func TestTheSeedDecidesTheLeavesAndUnitsDoNot(t *testing.T) {
	d := newData(1, 500, 5)
	_, want := grow(d, 1)
	if _, got := grow(d, 2); slices.EqualFunc(got, want, slices.Equal) {
		t.Error("another seed gave the same leaves")
	}
	for i := range d.Inputs { // by powers of two, which round nothing
		d.Inputs[i] = float32(math.Ldexp(float64(d.Inputs[i]), 4*(i%width)-60))
	}
	if _, got := grow(d, 1); !slices.EqualFunc(got, want, slices.Equal) {
		t.Error("the same seed gave other leaves")
	}
}

func TestNothingToSplitOnLeavesStumps(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		for name, spoil := range map[string]func(*Data){
			"constant inputs":   func(d *Data) { kernel.Fill(d.Inputs, 7) },
			"NaN inputs":        func(d *Data) { kernel.Fill(d.Inputs, float32(math.NaN())) },
			"a constant target": func(d *Data) { kernel.Fill(d.Targets[0], 1000.1) },
			"no weight":         func(d *Data) { clear(d.Weights) },
		} {
			d := newData(1, 320, 1)
			spoil(d)
			if f, _ := grow(d, 1); f.Leaves != trees {
				t.Errorf("%s: %d trees have %d leaves", name, trees, f.Leaves)
			}
		}
	})
}

func TestAssemblyAgreesWithGo(t *testing.T) {
	// Small whole numbers make ties, and leave nothing for a fused multiply to round differently.
	run := func() []float32 {
		v, rng := make([]float32, 9*width), rand.New(rand.NewPCG(5, 6))
		for i := range v {
			v[i] = float32(rng.IntN(9))
		}
		at := func(row int) []float32 { return v[row*width:] }
		x, y, z := at(0), at(1), at(2)
		widen(width, at(3), at(4), x)
		side(width, at(5), x, y, z)
		addSquare(width, at(7), x)
		normalise(width, at(8), x, y, 8, 2, 7)
		return v
	}
	results := map[kernel.Tier][]float32{}
	kerneltest.EachTier(t, func(*testing.T) { results[kernel.Active] = run() })
	for tier, got := range results {
		if want := results[kernel.Go]; !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", tier, got, want)
		}
	}
}
