package horde_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/horde/horde/horde"
	"github.com/horde/horde/horde/features"
	"github.com/horde/horde/horde/signal"
)

func smallSpec(gvfs ...horde.GVF) horde.Spec {
	return horde.Spec{
		Sensors:  []signal.Sensor{{Name: "bump", Max: 1}, {Name: "ir", Max: 1023}},
		Actions:  []string{"advance", "turn"},
		Features: []features.Spec{{Bias: &features.Bias{}}},
		GVFs:     gvfs,
	}
}

func weights(weights ...string) *horde.Policy { return &horde.Policy{Weights: weights} }

func TestMistakesNameTheirField(t *testing.T) {
	for _, test := range []struct {
		field, message string
		change         func(*horde.GVF)
	}{
		{"name", "of its own", func(g *horde.GVF) { g.Name = "first" }},
		{"cumulant", "bump", func(g *horde.GVF) { g.Cumulant = "bunp" }},
		{"gamma", "between 0 and 1", func(g *horde.GVF) { g.Gamma = "1.5" }},
		{"until", "nobody", func(g *horde.GVF) { g.Until = `prediction("nobody")` }},
		{"policy", "1 weights for 2 actions", func(g *horde.GVF) { g.Policy = weights("1") }},
		{"policy", "never takes", func(g *horde.GVF) { g.Policy = weights("0", "0") }},
		{"policy", "add behavior.policy", func(g *horde.GVF) { g.Policy = weights("1", "3") }},
		{"policy", "add behavior.policy", func(g *horde.GVF) { g.Policy = weights("ir", "1023 - ir") }},
		{"alpha", "above 0", func(g *horde.GVF) { g.Learning.Alpha = new(math.NaN()) }},
		{"lambda", "between 0 and 1", func(g *horde.GVF) { g.Learning.Lambda = new(-0.1) }},
		{"algorithm", "another policy", func(g *horde.GVF) { g.Policy, g.Learning.Algorithm = weights("1", "0"), horde.Swift }},
	} {
		first := horde.GVF{Name: "first", Cumulant: "bump", Gamma: "0.9", Policy: weights("1 - bump", "bump")}
		second := horde.GVF{Name: "second", Cumulant: "ir", Gamma: "0.5"}
		test.change(&second)
		_, err := horde.Measure(smallSpec(first, second))
		if mistake, ok := errors.AsType[*horde.GVFError](err); !ok || mistake.Index != 1 || mistake.Field != test.field || !strings.Contains(err.Error(), test.message) {
			t.Errorf("want %s: …%s…, got %v", test.field, test.message, err)
		}
	}
}

func TestTooLargeIsRefusedWithItsSize(t *testing.T) {
	spec := smallSpec(horde.GVF{Name: "a", Cumulant: "bump", Gamma: "0.9"})
	spec.Features, spec.MaxBytes = []features.Spec{{OneHot: &features.OneHot{Input: "ir", Size: 1 << 27}}}, 1<<30
	if _, err := horde.New(spec); err == nil || !strings.Contains(err.Error(), "GiB of memory, but there is 1.0 GiB") {
		t.Errorf("got %v", err)
	}
}

func TestARefusedFrameIsAGap(t *testing.T) {
	h := startHorde(t, smallSpec(horde.GVF{Name: "a", Cumulant: "ir", Gamma: "0", Learning: horde.Learning{Algorithm: horde.TD, Alpha: new(1.0)}}))
	for i, step := range []struct {
		frame   horde.Frame
		refused bool
		want    float32
	}{
		{horde.Frame{Readings: []float64{0, 1}}, false, 0},
		{horde.Frame{Readings: []float64{0, 2}}, false, 0},
		{horde.Frame{Readings: []float64{0, math.NaN()}}, true, 0},
		{horde.Frame{Readings: []float64{0}}, true, 0},
		{horde.Frame{Readings: []float64{0, 3}, Action: 2}, true, 0},
		{horde.Frame{Readings: []float64{0, 4}}, false, 2},
		{horde.Frame{Readings: []float64{0, 5}}, false, 2},
		{horde.Frame{Readings: []float64{0, 6}}, false, 5},
	} {
		if err := h.Step(step.frame); (err != nil) != step.refused || h.Predictions()[0] != step.want {
			t.Errorf("frame %d: error %v, prediction %v, want %v", i, err, h.Predictions()[0], step.want)
		}
	}
}

func TestAnOverflowQuarantinesAGVFAndItsReadersOnly(t *testing.T) {
	h := startHorde(t, smallSpec(
		horde.GVF{Name: "reader of reader", Cumulant: "1", Gamma: "0.5", Until: `prediction("reader") > 9`},
		horde.GVF{Name: "ratio", Cumulant: "ir > 99 ? 3e38 : 0", Gamma: "0.5"},
		horde.GVF{Name: "sound", Cumulant: "1", Gamma: "0.5"},
		horde.GVF{Name: "reader", Cumulant: `prediction("ratio") > 0`, Gamma: "0.5"},
	))
	for step := range 1000 {
		if err := h.Step(horde.Frame{Readings: []float64{0, float64(step)}}); err != nil {
			t.Fatal(err)
		}
	}
	var causes []string
	for _, q := range h.Quarantined() {
		causes = append(causes, h.GVFs()[q.GVF].Name+": "+q.Cause[:16])
		if q.Step < 101 || q.Step > 120 || !math.IsNaN(float64(h.Predictions()[q.GVF])) {
			t.Errorf("%+v predicts %v", q, h.Predictions()[q.GVF])
		}
	}
	if got := strings.Join(causes, "; "); got != `ratio: it is not a numb; reader: it reads "ratio"; reader of reader: it reads "reader` {
		t.Errorf("quarantined %s", got)
	}
	if got := h.Predictions()[2]; !(math.Abs(float64(got)-2) < 1e-3) {
		t.Errorf("the sound GVF predicts %v, not 2", got)
	}
	for answer := range h.Memory().Answers() {
		if answer.Name != "sound" {
			t.Errorf("%s was saved", answer.Name)
		}
	}
}
