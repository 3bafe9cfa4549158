package auto_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/horde/horde/horde"
	"github.com/horde/horde/horde/features"
	"github.com/horde/horde/horde/signal"
)

var stepsToBump = horde.GVF{Name: "auto", Cumulant: "1", Gamma: "1", Until: "s0"}

// approaches is a robot that drives at a wall from a random distance, with a bumper and a noisy range sensor.
// It returns the steps to the next bump too.
func approaches(steps int, seed uint64) (l log, toBump []float64) {
	random, distance := rand.New(rand.NewPCG(seed, 0)), 300.0
	l, toBump = log{make([]float64, steps), make([]float64, steps)}, make([]float64, steps)
	for step := range steps {
		distance--
		if distance < -1 {
			distance = math.Round(100 + 300*random.Float64())
		}
		if distance == -1 {
			l[0][step] = 1
		}
		l[1][step], toBump[step] = distance+2*random.NormFloat64(), distance+1
	}
	return l, toBump
}

func TestATimeIsLearnedAsWellAsByTD(t *testing.T) {
	tiles := []features.Spec{{Bias: &features.Bias{}}, {Tiles: &features.Tiles{Input: "s1", Tiles: 8, Tilings: 4}}, {OneHot: &features.OneHot{Input: "s0"}}}
	td := stepsToBump
	td.Name, td.Learning.Algorithm = "td", horde.TD
	for name, spec := range map[string]horde.Spec{
		"automatic": {}, "tiles": {Features: tiles}, "nothing grown": {Experience: horde.Experience{Off: true}},
	} {
		spec.GVFs, spec.Sensors = []horde.GVF{stepsToBump, td}, []signal.Sensor{{Name: "s0", Max: 1}, {Name: "s1", Max: 400}}
		for steps, most := range map[int]float64{6000: 1.5, 30_000: 1.1, 120_000: 1} {
			l, toBump := approaches(steps, 1)
			var squares [2]float64
			for gvf, predictions := range l.replay(t, spec) {
				for step := steps / 2; step < steps; step++ {
					miss := predictions[step] - toBump[step]
					squares[gvf] += (1 - l[0][step]) * miss * miss / float64(steps/2)
				}
			}
			auto, td := math.Sqrt(squares[0]), math.Sqrt(squares[1])
			t.Logf("%s, %d steps: the RMS error is %.1f steps, and td's is %.1f", name, steps, auto, td)
			if !(auto <= most*td) {
				t.Errorf("that is above %v times td's", most)
			}
		}
	}
}

func TestALongTimeWithNoEventIsNoDivergence(t *testing.T) {
	const steps = 300_000
	l := log{make([]float64, steps), noisyWave(steps, 2)}
	predictions := l.replay(t, horde.Spec{GVFs: []horde.GVF{stepsToBump}})[0]
	for _, step := range []int{6000, steps - 1} {
		if got := predictions[step]; !(got > float64(step)/20 && got < 5*float64(step)) {
			t.Errorf("after %d steps with no bump, the next is %v steps away", step, got)
		}
	}
}
