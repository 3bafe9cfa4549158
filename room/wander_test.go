package room

import (
	"math"
	"slices"
	"testing"
)

const stepsPerMinute = 60 * stepsPerSecond

// rangeRule is the reflex that a person would write.
func rangeRule(f Frame) bool { return f.RangeFront < 250 || min(f.RangeLeft, f.RangeRight) < 150 }

func wander(options Options, minutes int, veers func(Frame) bool) *Robot {
	r := New(options)
	for range minutes * stepsPerMinute {
		if veers(r.Step()) {
			r.Command("veer")
		}
	}
	return r
}

func never(Frame) bool { return false }

func TestItBumpsAboutTenTimesAMinuteAndARangeRulePreventsMost(t *testing.T) {
	const minutes = 30
	for seed := range uint64(4) {
		plain, ruled := wander(Options{Seed: seed}, minutes, never), wander(Options{Seed: seed}, minutes, rangeRule)
		t.Logf("seed %d: %d bumps in %.0f m; with the rule, %d in %.0f m", seed, plain.Bumps(), plain.Metres(), ruled.Bumps(), ruled.Metres())
		if plain.Bumps() < 8*minutes || plain.Bumps() > 12*minutes {
			t.Errorf("seed %d: not 8 to 12 bumps a minute", seed)
		}
		if ruled.Bumps()*5 > plain.Bumps() || ruled.Metres() < 0.8*plain.Metres() {
			t.Errorf("seed %d: the rule should prevent 80%% of bumps and keep 80%% of the distance", seed)
		}
	}
}

// A bump counts as seen if, for half of the time from 0.6 to 0.2 s before it, the thing that was hit gave
// some range finder its reading.
func TestMostBumpsAreSeenComing(t *testing.T) {
	const earliest, latest = 30, 10
	r, seen := New(Options{Seed: 1}), 0
	var past []body
	for range 60 * stepsPerMinute {
		before := r.Bumps()
		r.Step()
		past = append(past[max(0, len(past)-earliest):], r.body)
		if r.Bumps() == before {
			continue
		}
		gap := func(o obstacle) float64 { return o.nearest(r.body.position).minus(r.body.position).length() }
		hit := slices.MinFunc(livingRoom, func(a, b obstacle) int { return int(math.Copysign(1, gap(a)-gap(b))) })
		inView := 0
		for _, then := range past[:earliest-latest] {
			alone := then
			alone.floor = floorPlan{hit}
			inView += bit(slices.ContainsFunc(r.finders[:], func(f rangeFinder) bool { return f.distance(&alone) == f.distance(&then) }))
		}
		seen += bit(2*inView >= earliest-latest)
	}
	t.Logf("%d of %d bumps were seen", seen, r.Bumps())
	if seen*100 < 85*r.Bumps() || seen*100 > 97*r.Bumps() {
		t.Error("about nine in ten should be")
	}
}

func TestItIsNeverWedged(t *testing.T) {
	for name, veers := range map[string]func(Frame) bool{"alone": never, "with the range rule": rangeRule} {
		for seed := range uint64(12) {
			r := New(Options{Seed: 100 + seed})
			from, since := r.body.position, 0
			for step := range 15 * stepsPerMinute {
				if veers(r.Step()) {
					r.Command("veer")
				}
				if r.body.position.minus(from).length() > 1 {
					from, since = r.body.position, step
				}
				if step-since > 4*stepsPerMinute {
					t.Fatalf("%s, seed %d: within a metre of %v for four minutes from step %d", name, 100+seed, from, since)
				}
				if livingRoom.clearance(r.body.position) < bodyRadius {
					t.Fatalf("%s, seed %d: inside something at %v", name, 100+seed, r.body.position)
				}
			}
		}
	}
}
