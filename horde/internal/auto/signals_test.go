package auto_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/horde/horde/horde"
	"github.com/horde/horde/horde/internal/kernel/kerneltest"
)

func series(steps int, reading func(step float64) float64) []float64 {
	readings := make([]float64, steps)
	for step := range readings {
		readings[step] = reading(float64(step))
	}
	return readings
}

func mapped(readings []float64, f func(float64) float64) []float64 {
	return series(len(readings), func(step float64) float64 { return f(readings[int(step)]) })
}

func noisyWave(steps int, seed uint64) []float64 {
	random := rand.New(rand.NewPCG(seed, 0))
	return series(steps, func(step float64) float64 {
		return math.Sin(step/15) + 0.5*math.Sin(step/47) + 0.1*random.NormFloat64()
	})
}

func TestUnitsAndOffsetsDoNotMatter(t *testing.T) {
	wave := noisyWave(6000, 1)
	errorIn := func(t *testing.T, unit, offset float64) float64 {
		l := log{mapped(wave, func(v float64) float64 { return unit * (v + offset) })}
		return score(l[0], l.replay(t, horde.Spec{GVFs: []horde.GVF{average("s0", 10)}})[0], 10)
	}
	want := errorIn(t, 1, 0)
	if hold := score(wave, wave, 10); want > hold/5 {
		t.Fatalf("the error is %.3f, and that of holding is %.3f", want, hold)
	}
	kerneltest.EachTier(t, func(t *testing.T) {
		for _, c := range []struct{ unit, offset float64 }{{1e-12, 0}, {1e-3, 3}, {1e12, 0}, {1, 1e5}, {1e6, -1e4}} {
			if got := errorIn(t, c.unit, c.offset); math.Abs(got/want-1) > 0.05 {
				t.Errorf("%+v: the error is %.4f, not %.4f", c, got, want)
			}
		}
	})
}

func TestSimpleSignals(t *testing.T) {
	const steps = 10_000
	random := rand.New(rand.NewPCG(2, 0))
	var walk float64
	// Nothing beats the mean on noise or holding on a random walk. There the bound is on the cost of trying.
	signals := []struct {
		name     string
		readings []float64
		most     float64 // error, as a share of the better of holding and the mean
	}{
		{"noise", series(steps, func(float64) float64 { return 500 + random.NormFloat64() }), 1.05},
		{"random walk", series(steps, func(float64) float64 { walk += random.NormFloat64(); return walk }), 1.1},
		{"drift", series(steps, func(step float64) float64 { return step/50 + random.NormFloat64() }), 0.4},
		{"clock", series(steps, func(step float64) float64 { return 10 * step }), 0.1},
		{"square wave", series(steps, func(step float64) float64 { return math.Floor(math.Mod(step/40, 2)) }), 0.9},
	}
	var l log
	var targets []int
	for i, s := range signals {
		l, targets = append(l, s.readings), append(targets, i)
	}
	predictions := l.replay(t, horde.Spec{GVFs: averages(targets)})
	for h, horizon := range horizons {
		for i, s := range signals {
			baseline := min(score(l[i], l[i], horizon), score(l[i], runningMean(l[i]), horizon))
			ratio := score(l[i], predictions[h*len(l)+i], horizon) / baseline
			if t.Logf("%s, horizon %v: %.3f", s.name, horizon, ratio); !(ratio <= s.most) {
				t.Errorf("that is above %v", s.most)
			}
		}
	}
}

// Ten horizons are too few to tell a pattern from chance, so single runs vary widely.
func TestShortRunsCostLittle(t *testing.T) {
	const horizon, runs = 200, 40
	random := rand.New(rand.NewPCG(14, 0))
	for _, memory := range []float64{0, 0.97, 1} {
		var ratios []float64
		for range runs {
			var level float64
			l := log{series(14*horizon, func(float64) float64 { level = memory*level + random.NormFloat64(); return level })}
			predictions := l.replay(t, horde.Spec{GVFs: []horde.GVF{average("s0", horizon)}})[0]
			ratios = append(ratios, score(l[0], predictions, horizon)/min(score(l[0], l[0], horizon), score(l[0], runningMean(l[0]), horizon)))
		}
		typical := stat.GeometricMean(ratios, nil)
		if t.Logf("memory %v: %.2f, and at worst %.2f", memory, typical, slices.Max(ratios)); !(typical <= 1.2) {
			t.Error("that is above 1.2")
		}
	}
}

func TestAConstantIsPredictedFromTheFirstFrame(t *testing.T) {
	for _, constant := range []float64{0, -3.7, 14746, 1e30} {
		l := log{slices.Repeat([]float64{constant}, 500), noisyWave(500, 3)}
		for _, predictions := range l.replay(t, horde.Spec{GVFs: averages([]int{0})}) {
			if low, high := slices.Min(predictions), slices.Max(predictions); low != high || math.Abs(low-constant) > 1e-5*math.Abs(constant) {
				t.Errorf("predictions of %v run from %v to %v", constant, low, high)
			}
		}
	}
}

// The robot bumps about once in 500 steps. A noisy range sensor sees the wall for the last 150.
func TestARareBumpIsAnticipated(t *testing.T) {
	const steps = 30_000
	random, distance := rand.New(rand.NewPCG(4, 0)), 500.0
	bump, sonar := make([]float64, steps), make([]float64, steps)
	for step := range steps {
		if distance -= 1 + 0.3*random.NormFloat64(); distance <= 0 {
			bump[step], distance = 1, 200+600*random.Float64()
		}
		sonar[step] = min(distance, 150) + 2*random.NormFloat64()
	}
	for others, most := range map[int]float64{1: 0.25, 18: 0.5} {
		l := log{bump, sonar}
		for range others {
			var level float64
			l = append(l, series(steps, func(float64) float64 { level = 0.97*level + random.NormFloat64(); return level }))
		}
		predictions := l.replay(t, horde.Spec{GVFs: []horde.GVF{average("s0", 10), average("s0", 50)}})
		for i, horizon := range []float64{10, 50} {
			unexplained, least := score(bump, predictions[i], horizon), slices.Min(predictions[i])
			if t.Logf("%d other sensors, horizon %v: error %.2f", others, horizon, unexplained); !(unexplained <= most) || least < 0 {
				t.Errorf("that must be at most %v, and the least prediction, %v, not negative", most, least)
			}
		}
	}
}

func TestWildReadingsDoNoLastingHarm(t *testing.T) {
	wave := noisyWave(20_000, 5)
	errorWith := func(step int, reading float64) float64 {
		l := log{slices.Clone(wave)}
		l[0][step] = reading
		return score(wave, l.replay(t, horde.Spec{GVFs: []horde.GVF{average("s0", 10)}})[0], 10)
	}
	clean := errorWith(0, wave[0])
	for _, step := range []int{0, 3000} {
		for _, reading := range []float64{30, 65535, 1e25} {
			if got := errorWith(step, reading); !(got <= 1.1*clean) {
				t.Errorf("after a reading of %v at step %d the error is %.3f, not %.3f", reading, step, got, clean)
			}
		}
	}
}

// What looks like a glitch is learned once it recurs or lasts.
func TestSpikesAndJumpsAreNotGlitches(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 0))
	l := log{
		series(20_000, func(step float64) float64 { return random.NormFloat64() + 1e5*math.Floor(math.Mod(step, 200)/199) }),
		series(20_000, func(step float64) float64 { return random.NormFloat64() + 1e5*math.Floor(step/10_000) }),
	}
	predictions := l.replay(t, horde.Spec{GVFs: []horde.GVF{average("s0", 200), average("s1", 10)}})
	if got := stat.Mean(predictions[0][10_000:], nil); math.Abs(got-500) > 25 {
		t.Errorf("spikes that average 500 are predicted to average %v", got)
	}
	for step, got := range predictions[1][10_500:] {
		if math.Abs(got-1e5) > 1000 {
			t.Fatalf("%d steps after a jump to 100,000 the prediction is %v", 500+step, got)
		}
	}
}

func TestPredictionsIgnoreTheFuture(t *testing.T) {
	whole := log{noisyWave(1000, 6), noisyWave(1000, 7)}
	spec := horde.Spec{GVFs: averages([]int{0, 1})}
	want := whole.replay(t, spec)
	for gvf, got := range (log{whole[0][:403], whole[1][:403]}).replay(t, spec) {
		if !slices.Equal(got, want[gvf][:403]) {
			t.Errorf("%s depends on later frames", spec.GVFs[gvf].Name)
		}
	}
}

func TestAlphaAndLambdaApply(t *testing.T) {
	l := log{noisyWave(4000, 8)}
	var gvfs []horde.GVF
	for i, learning := range []horde.Learning{
		{}, {Alpha: new(0.5), Lambda: new(0.9)}, {Alpha: new(0.001)}, {Lambda: new(0.0)}, {Alpha: new(2.0), Lambda: new(1.0)},
	} {
		gvf := average("s0", 50)
		gvf.Name, gvf.Learning = fmt.Sprint(i), learning
		gvfs = append(gvfs, gvf)
	}
	predictions := l.replay(t, horde.Spec{GVFs: gvfs})
	for i, got := range predictions[1:] {
		if same := slices.Equal(got, predictions[0]); same != (i == 0) {
			t.Errorf("settings %d: the same as the defaults: %v", i+1, same)
		}
		if unexplained := score(l[0], got, 50); !(unexplained < 1) {
			t.Errorf("settings %d: the error is %.2f", i+1, unexplained)
		}
	}
}
