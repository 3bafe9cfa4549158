package horde_test

import (
	"os"
	"testing"
	"time"

	"github.com/horde/horde/horde"
	"github.com/horde/horde/room"
)

// A pilot runs the room robot with a reflex.
type pilot struct {
	*room.Robot
	fires   func(frame room.Frame) bool
	command string
}

// fly returns the bumps and metres of so many minutes.
func (p *pilot) fly(minutes int) (bumps, metres float64) {
	bumps, metres = -float64(p.Bumps()), -p.Metres()
	for range minutes * minute {
		if p.fires(p.Step()) {
			p.Command(p.command)
		} else {
			p.Command("go")
		}
	}
	return bumps + float64(p.Bumps()), metres + p.Metres()
}

// learnedPilot has a warning of bumps, whose GVF is the horde's only one.
func learnedPilot(t *testing.T, seed uint64, unaided bool, when func(*horde.Horde) bool) (*pilot, *horde.Horde) {
	spec := roomSpec(t, func(s *horde.Spec) {
		s.Warnings = []horde.Warning{{Name: "near", Of: bumped, Within: 600 * time.Millisecond}}
	})
	spec.GVFs = nil
	spec, err := spec.WithWarningGVFs()
	if err != nil {
		t.Fatal(err)
	}
	spec.GVFs[0].Unaided = unaided
	h, frame := startHorde(t, spec), horde.Frame{}
	return &pilot{room.New(room.Options{Seed: seed}), func(f room.Frame) bool {
		frame.Readings = f.AppendReadings(frame.Readings[:0])
		feed(t, h, frame)
		frame.Intervened = h.Trained(0) && when(h)
		return frame.Intervened
	}, "veer"}, h
}

func warned(h *horde.Horde) bool { return h.Warnings()[0] == 1 }

// With HORDE_LONG=1 and -v this prints the room's figures in docs/driving.md.
func TestAWarningsReflexKeepsTheRobotOffTheWalls(t *testing.T) {
	skipSlow(t)
	seeds, minutes := uint64(1), 60
	if os.Getenv("HORDE_LONG") != "" { // too long even for CI
		seeds, minutes = 8, 600
	}
	var lastUnhelped, lastLearned float64 // bumps come in bursts, so these are pooled
	for seed := uint64(101); seed < 101+seeds; seed++ {
		learned, h := learnedPilot(t, seed, true, warned)
		none := &pilot{room.New(room.Options{Seed: seed}), func(room.Frame) bool { return false }, ""}
		byHand := &pilot{room.New(room.Options{Seed: seed}), func(f room.Frame) bool {
			return f.MotorLeft > 0 && f.MotorRight > 0 && (f.RangeFront < 250 || min(f.RangeLeft, f.RangeRight) < 150)
		}, "veer"}
		var bumps, metres, last [3]float64
		for i, p := range []*pilot{none, byHand, learned} {
			p.fly(10)
			bumps[i], metres[i] = p.fly(20)
			p.fly(max(minutes-90, 0))
			last[i], _ = p.fly(min(minutes-30, 60))
		}
		card := h.AppendScorecards(nil)[0]
		t.Logf("seed %d, with no reflex, by hand and learned: %v bumps and %.0f m in minutes 10 to 30, and %v bumps at the end", seed, bumps, metres, last)
		if !(bumps[2] <= 0.1*bumps[0] && metres[2] >= 0.8*metres[0]) {
			t.Error("want a tenth of the bumps, and four fifths of the distance")
		}
		if card.Prevented < 5*card.Events || card.FalseAlarms > card.Prevented/100 {
			t.Errorf("prevented bumps must count as such: %+v", card.Score)
		}
		lastUnhelped, lastLearned = lastUnhelped+last[0], lastLearned+last[2]
	}
	if !(lastLearned <= 0.1*lastUnhelped) {
		t.Errorf("at the end there were %v bumps, and %v with no reflex", lastLearned, lastUnhelped)
	}
}

func TestAnUnaidedChanceDoesNotUnlearnWhatItPrevents(t *testing.T) {
	skipSlow(t)
	var bumps [2]float64
	for i, unaided := range []bool{true, false} {
		p, _ := learnedPilot(t, 102, unaided, func(h *horde.Horde) bool { return h.Predictions()[0] > 0.3 })
		p.fly(20)
		bumps[i], _ = p.fly(20)
	}
	if t.Logf("%v bumps, and %v if it learns what really happens", bumps[0], bumps[1]); !(bumps[0] < 0.6*bumps[1]) {
		t.Error("want under 0.6 times as many")
	}
}

func TestAReflexThatStopsTheRobotKeepsItOffTheWall(t *testing.T) {
	skipSlow(t)
	p, _ := learnedPilot(t, 103, true, warned)
	p.command = "stop"
	p.fly(10)
	bumps, metres := p.fly(20)
	if t.Logf("%v bumps in %.0f m", bumps, metres); bumps > 20 {
		t.Error("that is over a tenth of those with no reflex")
	}
}
