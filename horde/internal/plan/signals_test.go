package plan

import (
	"slices"
	"sync"
	"testing"

	"github.com/horde/horde/horde/question"
	"github.com/horde/horde/horde/signal"
	"github.com/horde/horde/horde/spec"
)

func TestSignalsOfOnePlanAreIndependent(t *testing.T) {
	p, err := New(spec.Spec{
		Sensors:  []signal.Sensor{{Name: "bump", Max: 1}},
		Actions:  []string{"go", "turn"},
		Behavior: spec.Behavior{Policy: &question.Policy{Weights: []string{"1", "1 + 2*bump"}}},
		GVFs: []question.GVF{{
			Name: "q", Cumulant: `bump + prediction("q")`, Gamma: "0.5", Until: "bump",
			Policy: &question.Policy{Weights: []string{"not bump", "bump"}},
		}},
	})
	if err != nil {
		t.Fatal(err)
	}
	w := &p.Wiring[0]
	var streams sync.WaitGroup
	for bump, want := range [][]float32{{3, 0.5, 2}, {4, 0, 4.0 / 3}} {
		streams.Go(func() {
			s := p.NewSignals()
			in := &signal.Inputs{Readings: []float64{float64(bump)}, Action: bump, Predictions: []float32{3}}
			for step := range 1000 {
				s.ReadFrame(in, step == 0)
				s.ReadPredictions(in)
				s.Choose(in)
				got := []float32{s.Values[w.Cumulant], s.Values[w.Gamma], s.Values[w.TrueRho]}
				if step > 0 && !slices.Equal(got, want) {
					t.Errorf("bump %d, step %d: c, γ and ρ are %v, want %v", bump, step, got, want)
					return
				}
			}
		})
	}
	streams.Wait()
}
