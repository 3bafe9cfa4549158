package discover

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/horde/horde/horde/signal"
)

// The return is 2a + b + noise, each of variance 1. The slots hold a, b, a again, and more noise.
// The GVF has learned nothing, so its squared error is 6.
func TestWorthIsWhatNoOtherSlotCanMakeUpFor(t *testing.T) {
	pool := NewPool(Config{Budget: 4, Interval: 1000, Sensors: []signal.Sensor{{}}, FirstGVF: 1, ActionOf: func(int) int { return -1 }})
	judge, random := NewJudge(pool, 1), rand.New(rand.NewPCG(1, 2))
	var cumulant float64
	for range 100_000 {
		a, b := random.NormFloat64(), random.NormFloat64()
		pool.features = []float64{a, b, a, random.NormFloat64()}
		judge.Observe([]Outcome{{Cumulant: float32(cumulant), Rho: 1}})
		cumulant = 2*a + b + random.NormFloat64()
	}
	unlearned := func(_, _ int) float64 { return 0 }
	verdict := judge.Decide(unlearned)
	expect := func(slot int, loss float64) {
		t.Helper()
		if got, want := verdict.Worths()[slot], math.Log1p(loss/6); !(math.Abs(got-want) < 0.01) {
			t.Errorf("slot %d is worth %.3f, want %.3f", slot, got, want)
		}
	}
	for slot, loss := range []float64{0, 1, 0, 0} {
		expect(slot, loss)
	}
	verdict.Drop(2)
	expect(0, 4)
	expect(1, 1)
	if judge.Decide(unlearned) != nil {
		t.Error("there was a verdict without evidence")
	}
}
