package horde_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/horde/horde/horde"
	"github.com/horde/horde/horde/signal"
)

func wallSpec() horde.Spec {
	return horde.Spec{
		Period:   20 * time.Millisecond,
		Sensors:  []signal.Sensor{{Name: "range", Max: 200}, {Name: "bump", Max: 1}},
		Warnings: []horde.Warning{{Name: "near", Of: "bump", Within: 400 * time.Millisecond}},
	}
}

// driveAtWalls returns the warning's value on every frame.
func driveAtWalls(t *testing.T, h *horde.Horde, walls int) (on []float32) {
	random := rand.New(rand.NewPCG(1, 2))
	for range walls {
		for distance := 100 + random.IntN(100); distance >= 0; distance-- {
			feed(t, h, horde.Frame{Readings: []float64{float64(distance) + random.NormFloat64(), float64(1 - min(distance, 1))}})
			on = append(on, h.Warnings()[0])
		}
	}
	return on
}

func scorecardOf(h *horde.Horde) horde.Scorecard { return h.AppendScorecards(nil)[0] }

func TestAWarningIsTheSameOnAnyNumberOfThreads(t *testing.T) {
	var runs [][]float32
	for _, threads := range []int{1, 3} {
		spec := wallSpec()
		spec.Threads = threads
		spec.GVFs = []horde.GVF{{Name: "other", Cumulant: "range", Gamma: "0.9", Learning: horde.Learning{Algorithm: horde.TD}}}
		h := startHorde(t, spec)
		runs = append(runs, driveAtWalls(t, h, 60))
		if card := scorecardOf(h); card.Events != 60 || card.Caught < 45 || card.ShareOn() > 0.2 || h.GVFs()[card.GVF].Name != "near/chance" {
			t.Errorf("%+v", card)
		}
	}
	if !slices.Equal(runs[0], runs[1]) {
		t.Error("the warnings differ")
	}
}

func TestAParkedRobotIsNotScored(t *testing.T) {
	h := startHorde(t, wallSpec())
	driveAtWalls(t, h, 20)
	before := scorecardOf(h)
	for range 10_000 {
		feed(t, h, horde.Frame{Readings: []float64{5, 0}})
	}
	if after := scorecardOf(h); after.Seconds > before.Seconds+5 || after.FalseAlarms > before.FalseAlarms+1 {
		t.Errorf("200 s before a wall took the scorecard from %+v to %+v", before.Score, after.Score)
	}
}

func TestAWarningKeepsItsEvidenceWhileItMeansTheSame(t *testing.T) {
	old := startHorde(t, wallSpec())
	driveAtWalls(t, old, 30)
	old.Settle()
	was := scorecardOf(old).Score
	kept := func(s horde.Score) bool { return s == was }
	dropped := func(s horde.Score) bool { return s.Learning() && s.Events == 0 }
	for name, c := range map[string]struct {
		change func(*horde.Spec, *horde.Memory)
		want   func(horde.Score) bool
	}{
		"nothing":     {func(*horde.Spec, *horde.Memory) {}, kept},
		"name":        {func(s *horde.Spec, _ *horde.Memory) { s.Warnings[0].Name, s.Warnings[0].Of = "other", "(bump)" }, kept},
		"of":          {func(s *horde.Spec, _ *horde.Memory) { s.Warnings[0].Of = "range < 9" }, dropped},
		"within":      {func(s *horde.Spec, _ *horde.Memory) { s.Warnings[0].Within = time.Second }, dropped},
		"lead":        {func(s *horde.Spec, _ *horde.Memory) { s.Warnings[0].Lead = 100 * time.Millisecond }, dropped},
		"decoding":    {func(s *horde.Spec, _ *horde.Memory) { s.Sensors[1].Decoding = "bit 2" }, dropped},
		"no evidence": {func(_ *horde.Spec, m *horde.Memory) { m.Shared = m.Shared[:1] }, dropped},
		"catch": {
			func(s *horde.Spec, _ *horde.Memory) { s.Warnings[0].Catch = 0.5 },
			func(s horde.Score) bool { return s.Threshold > was.Threshold && s.Events == 0 },
		},
	} {
		spec, m := wallSpec(), old.Memory()
		c.change(&spec, m)
		next := startHorde(t, spec)
		if _, err := next.Restore(m, m.Answers()); err != nil || !c.want(scorecardOf(next).Score) {
			t.Errorf("%s: %v, and %+v became %+v", name, err, was, scorecardOf(next).Score)
		}
	}
}
