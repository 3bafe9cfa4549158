package horde_test

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/horde/horde/horde"
)

// With these settings, the first review is at step 500. The slots that it picks have faded by 600,
// and have new questions at 728.
const (
	trialBudget     = 8
	trialContexts   = 12 // two actions or none, and two flags
	faded, refilled = 600, 728
)

func discoveryTrial(algorithm horde.Algorithm) *trial {
	trial := newTrial(trialShape{algorithm: algorithm, classes: []int{20, 3, 2, 14}, groups: 2, size: 5, move: 0.3}, 11)
	trial.spec.GVFs = append(trial.spec.GVFs, horde.GVF{Name: "most", Cumulant: "s0", Gamma: "0.5", Learning: horde.Learning{Algorithm: horde.GreedyGQ}})
	trial.spec.Discovery = horde.Discovery{Budget: trialBudget, Interval: 500, Seed: 3}
	return trial
}

func discoveredNames(h *horde.Horde) (names []string) {
	for _, gvf := range h.GVFs() {
		if gvf.Labels != nil && gvf.Labels.Question == horde.DiscoveredQuestion {
			names = append(names, gvf.Name)
		}
	}
	return names
}

func differing(a, b []string) (slots []int) {
	for slot := range a {
		if a[slot] != b[slot] {
			slots = append(slots, slot)
		}
	}
	return slots
}

// weighted lists the slots for which some answer has a weight, in any of its tables.
func weighted(m *horde.Memory) (slots []int) {
	for answer := range m.Answers() {
		for _, array := range answer.Arrays {
			for slot := 0; slot < trialBudget && len(array.Values) == m.FeatureCount; slot++ {
				block := array.Values[m.FeatureCount-(trialBudget+1-slot)*trialContexts:][:trialContexts]
				if slices.ContainsFunc(block, func(w float32) bool { return w != 0 }) {
					slots = append(slots, slot)
				}
			}
		}
	}
	slices.Sort(slots)
	return slices.Compact(slots)
}

func slotsBut(gone []int) (slots []int) {
	for slot := range trialBudget {
		if !slices.Contains(gone, slot) {
			slots = append(slots, slot)
		}
	}
	return slots
}

func TestAReplacedQuestionLeavesNoWeights(t *testing.T) {
	for _, algorithm := range allAlgorithms {
		trial := discoveryTrial(algorithm)
		h := trial.horde(t)
		first, generation := discoveredNames(h), h.Generation()
		trial.run(t, faded-1, h)
		before := weighted(h.Memory())
		trial.run(t, refilled-faded, h)
		after := weighted(h.Memory())
		trial.run(t, 1, h)
		gone := differing(first, discoveredNames(h))
		if len(gone) != 2 || len(before) != trialBudget || !slices.Equal(after, slotsBut(gone)) || h.Generation() == generation {
			t.Fatalf("%v: slots %v were replaced; %v had weights before, and %v after", algorithm, gone, before, after)
		}
		trial.run(t, 1, h)
		for _, slot := range gone {
			gvf := len(trial.spec.GVFs) + slot
			if prediction, check := h.Predictions()[gvf], checksOf(h).GVF(gvf); prediction != 0 || check.Samples != 0 {
				t.Errorf("%v: a new question starts at %g, with %+v", algorithm, prediction, check)
			}
		}
		if trial.run(t, 2000, h); len(h.Quarantined()) > 0 {
			t.Errorf("%v: %+v", algorithm, h.Quarantined())
		}
	}
}

// A restart is a gap and nothing more, at each stage of a replacement.
func TestDiscoveryCarriesOnAfterARestart(t *testing.T) {
	for _, steps := range []int{500, 550, faded, 680, refilled, 740} {
		trial := discoveryTrial(horde.TD)
		unstopped, stopped, resumed := trial.horde(t), trial.horde(t), trial.horde(t)
		trial.run(t, steps, unstopped, stopped)
		restore(t, resumed, stopped)
		trial.gap = 1
		trial.run(t, 1, unstopped, resumed)
		trial.gap = 0
		trial.run(t, 1400-steps, unstopped, resumed)
		same := slices.EqualFunc(resumed.Predictions(), unstopped.Predictions(), func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-3 })
		if !same || !slices.Equal(discoveredNames(resumed), discoveredNames(unstopped)) {
			t.Errorf("restarted at step %d:\n got %v %q\nwant %v %q", steps,
				resumed.Predictions(), discoveredNames(resumed), unstopped.Predictions(), discoveredNames(unstopped))
		}
	}
}

func copyAnswers(m *horde.Memory) iter.Seq[*horde.Answer] {
	var answers []*horde.Answer
	for answer := range m.Answers() {
		kept := &horde.Answer{Key: answer.Key, Name: answer.Name}
		for _, a := range answer.Arrays {
			kept.Arrays = append(kept.Arrays, horde.Array{Name: a.Name, Values: slices.Clone(a.Values), Bytes: slices.Clone(a.Bytes)})
		}
		answers = append(answers, kept)
	}
	return slices.Values(answers)
}

func TestWeightsNeverGoToAnotherDiscoveredQuestion(t *testing.T) {
	trial := discoveryTrial(horde.Swift)
	h := trial.horde(t)
	trial.run(t, 450, h)
	early, first := h.Memory(), discoveredNames(h)
	earlyAnswers := copyAnswers(early)
	trial.run(t, 500, h)
	gone := differing(first, discoveredNames(h))

	for name, c := range map[string]struct {
		memory  *horde.Memory
		answers iter.Seq[*horde.Answer]
		names   []string
	}{
		"a save that a replacement overtook": {early, early.Answers(), first},
		"answers that were put by":           {h.Memory(), earlyAnswers, discoveredNames(h)},
	} {
		next := trial.horde(t)
		restored, err := next.Restore(c.memory, c.answers)
		got := weighted(next.Memory())
		if err != nil || len(gone) == 0 || restored.New != len(gone) || !slices.Equal(got, slotsBut(gone)) || !slices.Equal(discoveredNames(next), c.names) {
			t.Errorf("%s: %+v, %v; slots %v were replaced, and %v have weights", name, restored, err, gone, got)
		}
	}
}

func TestADiscoveredQuestionGoesWithItsSubject(t *testing.T) {
	asked := horde.GVF{Name: "asked", Cumulant: "s0", Gamma: "0.5"}
	trial := discoveryTrial(horde.Auto)
	trial.spec.GVFs = []horde.GVF{asked}
	old := trial.horde(t)
	trial.run(t, 400, old)
	before := discoveredNames(old)
	var readers []int // of the user's GVF, at first or second hand
	for slot, name := range before {
		if strings.Contains(name, "of asked ") || slices.ContainsFunc(readers, func(r int) bool { return strings.Contains(name, fmt.Sprintf("of discovered/%d ", r+1)) }) {
			readers = append(readers, slot)
		}
	}
	if len(readers) == 0 {
		t.Fatalf("none of %q asks about the user's GVF", before)
	}

	trial.spec.GVFs = []horde.GVF{{Name: "asked", Cumulant: "s1", Gamma: "0"}, {Name: "renamed", Cumulant: "s0", Gamma: "0.5"}}
	next := trial.horde(t)
	restore(t, next, old)
	if got := strings.Join(discoveredNames(next), "\n"); got != strings.ReplaceAll(strings.Join(before, "\n"), "asked", "renamed") {
		t.Errorf("after renaming, %q became %q", before, got)
	}

	for _, changed := range []horde.GVF{{Name: "asked", Cumulant: "s0", Gamma: "0.9"}, {Name: "asked", Cumulant: "s0", Gamma: "0.5", Scale: 2}} {
		trial.spec.GVFs = []horde.GVF{changed}
		next := trial.horde(t)
		restore(t, next, old)
		if !slices.Equal(differing(before, discoveredNames(next)), readers) || !slices.Equal(weighted(next.Memory()), slotsBut(readers)) {
			t.Errorf("with %+v, %q became %q", changed, before, discoveredNames(next))
		}
		if trial.run(t, 130, next); strings.Contains(fmt.Sprint(discoveredNames(next)), "vacant") || len(next.Quarantined()) > 0 {
			t.Errorf("with %+v: %q, %+v", changed, discoveredNames(next), next.Quarantined())
		}
	}
}

func TestAQuarantineDoesNotSpreadThroughDiscovery(t *testing.T) {
	trial := discoveryTrial(horde.Auto)
	trial.spec.GVFs = []horde.GVF{{Name: "sound", Cumulant: "s0", Gamma: "0.5"}, {Name: "broken", Cumulant: "3e38 + 0 * s1", Gamma: "0.5", Scale: 1e-38}}
	h := trial.horde(t)
	first := discoveredNames(h)
	trial.run(t, 5000, h)
	if failed := h.Quarantined(); len(failed) != 1 || failed[0].GVF != 1 || slices.Equal(first, discoveredNames(h)) {
		t.Errorf("quarantined %+v; discovered %q", failed, discoveredNames(h))
	}
}

func TestThreadsAndSavesDoNotChangeDiscovery(t *testing.T) {
	trial := discoveryTrial(horde.Auto)
	trial.spec.Threads, trial.gap = 1, 0.01
	alone := trial.horde(t)
	trial.spec.Threads = 4
	together := trial.horde(t)
	var savers sync.WaitGroup
	defer savers.Wait()
	for range 50 {
		memory := together.Memory()
		savers.Go(func() { weighted(memory) })
		if trial.run(t, 50, alone, together); !sameBits(alone.Predictions(), together.Predictions()) {
			t.Fatalf("predictions differ at step %d", alone.Steps())
		}
	}
	if got, want := discoveredNames(together), discoveredNames(alone); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDiscoveryDoesNotAllocateBetweenReviews(t *testing.T) {
	trial := discoveryTrial(horde.Auto)
	trial.spec.Threads, trial.spec.Discovery.Interval = 1, 2000
	h := trial.horde(t)
	trial.run(t, 1199, h)
	// The first run warms up, through a replacement. The second ends on the step before a review.
	if allocations := testing.AllocsPerRun(1, func() { trial.run(t, 1400, h) }); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestDiscoveryRefusesWhatItCannotDo(t *testing.T) {
	for _, d := range []horde.Discovery{{Budget: -1}, {Budget: horde.MaxDiscovered + 1}, {Budget: 1, Interval: horde.MinReviewInterval - 1}} {
		spec := discoveryTrial(horde.Auto).spec
		spec.Discovery = d
		if _, err := horde.Measure(spec); err == nil || !strings.HasPrefix(err.Error(), "discovery: ") {
			t.Errorf("%+v: %v", d, err)
		}
	}
}

func BenchmarkDiscovery(b *testing.B) {
	for _, budget := range []int{0, 8, horde.MaxDiscovered} {
		b.Run(fmt.Sprint("budget=", budget), func(b *testing.B) {
			trial := discoveryTrial(horde.Auto)
			trial.spec.Threads, trial.spec.Discovery = 1, horde.Discovery{Budget: budget}
			h := trial.horde(b)
			for b.Loop() {
				trial.run(b, 1, h)
			}
		})
	}
}
