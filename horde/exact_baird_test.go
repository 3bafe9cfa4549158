package horde_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/horde/horde/horde"
	"github.com/horde/horde/horde/features"
	"github.com/horde/horde/horde/signal"
)

// Baird's counterexample. The action "dashed" leads to one of states 0 to 5 and "solid" to state 6.
// Weights start at zero here, so the cumulant is 1 to put them away from the answer, which is 100.
func TestBairdsCounterexample(t *testing.T) {
	const steps, answer = 100_000, 100
	behavior, solid := &horde.Policy{Weights: []string{"6", "1"}}, &horde.Policy{Weights: []string{"0", "1"}}
	gvf := func(name string, algorithm horde.Algorithm, policy *horde.Policy) horde.GVF {
		return horde.GVF{
			Name: name, Cumulant: "1", Gamma: "0.99", Policy: policy,
			Learning: horde.Learning{Algorithm: algorithm, Alpha: new(0.1), Lambda: new(0.0)},
		}
	}
	sound := []horde.GVF{
		gvf("gtd", horde.GTD, solid), gvf("tdrc", horde.TDRC, solid),
		gvf("td in the next lane", horde.TD, behavior),
		{Name: "auto", Cumulant: "1", Gamma: "0.99", Policy: solid},
		{Name: "reader of gtd", Cumulant: `prediction("gtd")`, Gamma: "0"},
	}
	doomed := []horde.GVF{
		gvf("td", horde.TD, solid),
		{Name: "reader", Cumulant: `prediction("td")`, Gamma: "0"},
		{Name: "reader's reader", Cumulant: "1", Gamma: "0.5", Until: `prediction("reader") > 50`},
	}
	spec := horde.Spec{Actions: []string{"dashed", "solid"}, Behavior: horde.Behavior{Policy: behavior}, GVFs: sound}
	var inputs []string
	for i := range 8 {
		inputs = append(inputs, "x"+strconv.Itoa(i))
		spec.Sensors = append(spec.Sensors, signal.Sensor{Name: inputs[i], Max: 2})
	}
	spec.Features = []features.Spec{{Real: &features.Real{Inputs: inputs}}}
	spec.GVFs = slices.Concat(sound, doomed)
	h := startHorde(t, spec)
	// Its twin has the same panels, but there td does not bootstrap and so does not diverge.
	spec.GVFs = slices.Clone(spec.GVFs)
	spec.GVFs[len(sound)].Gamma = "0"
	twin := startHorde(t, spec)

	rng := rand.New(rand.NewPCG(1, 2))
	largest := make([]float64, len(sound))
	for step := range steps {
		frame := horde.Frame{Readings: make([]float64, 8)}
		if state := rng.IntN(7); state < 6 {
			frame.Readings[state], frame.Readings[7] = 2, 1
		} else {
			frame.Readings[6], frame.Readings[7], frame.Action = 1, 2, 1
		}
		feed(t, h, frame)
		feed(t, twin, frame)
		for i, want := range twin.Predictions()[:len(sound)] {
			if got := h.Predictions()[i]; got != want {
				t.Fatalf("at step %d %s predicts %g, but %g in the twin", step, sound[i].Name, got, want)
			}
			largest[i] = max(largest[i], math.Abs(float64(want)))
		}
	}

	checks := checksOf(h)
	for i, g := range sound {
		t.Logf("%s ends at %.4g and never passed %.4g", g.Name, h.Predictions()[i], largest[i])
		if !(largest[i] < 3*answer) {
			t.Errorf("%s is not bounded", g.Name)
		}
	}
	if len(h.Quarantined()) != len(doomed) {
		t.Fatalf("quarantined %+v", h.Quarantined())
	}
	for n, q := range h.Quarantined() {
		t.Logf("%s, at step %d: %s", spec.GVFs[q.GVF].Name, q.Step, q.Cause)
		check := checks.GVF(q.GVF)
		if q.GVF != len(sound)+n || !math.IsNaN(float64(h.Predictions()[q.GVF])) || check.Verified || check.Samples > 0 || check.Alarm {
			t.Errorf("%+v still has the prediction %g or the evidence %+v", q, h.Predictions()[q.GVF], check)
		}
	}
}
