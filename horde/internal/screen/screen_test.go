package screen

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/horde/horde/horde/internal/experience"
	"github.com/horde/horde/horde/internal/kernel/kerneltest"
)

const second = 50 // frames

// A robot has three noisy range finders and a bumper.
type robot struct {
	*Screen
	rng    *rand.Rand
	place  float64
	action int
}

// newRobot returns one that has driven for a minute.
func newRobot(period time.Duration) *robot {
	r := &robot{Screen: New(4, period), rng: rand.New(rand.NewPCG(1, 2))}
	r.run(60*second, 1, nil)
	return r
}

// run counts the verdicts on so many frames, which fault may change.
func (r *robot) run(frames int, speed float64, fault func(frame int, readings []float32)) (verdicts [Wild + 1]int) {
	for frame := range frames {
		r.place += speed
		readings := make([]float32, 4)
		for i := range 3 {
			readings[i] = float32(500 + 300*math.Sin(r.place/float64(40+13*i)) + 2*r.rng.NormFloat64())
		}
		if fault != nil {
			fault(frame, readings)
		}
		verdicts[r.Judge(readings, r.action)]++
	}
	return verdicts
}

func glitch(_ int, readings []float32) { readings[1] = 65535 }

func TestWildReadingsAreRefusedUntilTheyRecur(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		r := newRobot(0)
		for burst, want := range []int{second, second, 0, 0} {
			during, after := r.run(second, 1, glitch), r.run(30*second, 1, nil)
			if during[Wild] != want || after[Wild] != 0 {
				t.Errorf("burst %d: %d frames were wild and %d after it, want %d and 0", burst, during[Wild], after[Wild], want)
			}
		}
	})
}

func TestWildReadingsAreBelievedIfTheyPersist(t *testing.T) {
	if got := newRobot(0).run(60*second, 1, glitch); got[Wild] != mostRefused {
		t.Errorf("%d frames were wild, want %d", got[Wild], mostRefused)
	}
}

func TestTheFirstFramesSetNoRange(t *testing.T) {
	r := &robot{Screen: New(4, 0), rng: rand.New(rand.NewPCG(1, 2))}
	r.run(warmUp, 1, glitch)
	warming := r.WarmingUp()
	r.run(60*second, 1, nil)
	if got := r.run(1, 1, glitch); got[Wild] != 1 || !warming || r.WarmingUp() {
		t.Errorf("the verdicts are %v; warming up was %t and is %t", got, warming, r.WarmingUp())
	}
}

func TestAParkedRobotIsStillAndThenRests(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		for period, rest := range map[time.Duration]int{0: 750, time.Second: 750, 5 * time.Millisecond: 3000} {
			r := newRobot(period)
			early := r.run(rest, 0, nil)
			r.run(30*second, 0, nil) // a sensor that stopped at the edge of its noise band may cross it late, once
			late := r.run(300*second, 0, nil)
			if early[Moving] > 5*second || early[Resting] > 0 || late[Resting] != 300*second {
				t.Errorf("period %s: the verdicts are %v at first, and %v later", period, early, late)
			}
		}
	})
}

func TestWhatEndsARest(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		for name, c := range map[string]struct {
			speed  float64
			action int
			fault  func(frame int, readings []float32)
			ends   bool
		}{
			"noise":             {},
			"a dropout":         {fault: func(frame int, x []float32) { x[0] *= float32(min(frame/40, 1)) }},
			"driving":           {speed: 1, ends: true},
			"something passing": {fault: func(frame int, x []float32) { x[0] -= float32(20 * max(24-frame, 0)) }, ends: true},
			"a drift":           {fault: func(_ int, x []float32) { x[0] += 50 }},
			"an action":         {action: 1, ends: true},
			"a bump":            {fault: func(frame int, x []float32) { x[3] = float32(max(1-frame, 0)) }, ends: true},
		} {
			r := newRobot(0)
			r.run(30*second, 0, nil)
			r.action = c.action
			if got := r.run(second, c.speed, c.fault); (got[Resting] < second) != c.ends {
				t.Errorf("%s: the verdicts are %v", name, got)
			}
		}
	})
}

func TestARestGoesOnAfterABriefStirButNotAfterADrive(t *testing.T) {
	for frames, want := range map[int]bool{12: true, 10 * second: false} {
		r := newRobot(0)
		r.run(60*second, 0, nil)
		stirred, after := r.run(frames, 3, nil), r.run(5*second, 0, nil)
		if stirred[Moving] == 0 || (after[Resting] > 0) != want {
			t.Errorf("the verdicts are %v in %d frames of driving, and then %v", stirred, frames, after)
		}
	}
}

func TestABusyRobotIsNeverStill(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for name, fault := range map[string]func(int, []float32){
		"driving":           nil,
		"one jammed sensor": func(_ int, x []float32) { x[0] = 500 },
		"one left moving":   func(_ int, x []float32) { x[0], x[1] = 500, 500 },
		"nothing but noise": func(_ int, x []float32) {
			x[0], x[1], x[2] = 1000*rng.Float32(), 1000*rng.Float32(), 1000*rng.Float32()
		},
	} {
		if got := newRobot(0).run(60*second, 1, fault); got[Moving] != 60*second {
			t.Errorf("%s: the verdicts are %v", name, got)
		}
	}
	alone := New(1, 0)
	for frame := range 60 * second {
		if alone.Judge([]float32{float32(min(frame, 100))}, 0) != Moving {
			t.Fatal("a jam in the only sensor was taken for a rest")
		}
	}
}

func TestASensorStillCountsAfterTheLargestReadings(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		r := newRobot(0)
		r.run(5*second, 1, func(frame int, x []float32) { x[0] = math.MaxFloat32 * float32(1-frame%2*2) })
		r.run(150*second, 1, nil) // for its noise to fade
		if got := r.run(30*second, 1, func(_ int, x []float32) { x[1], x[2] = 500, 500 }); got[Moving] != 30*second {
			t.Errorf("while it alone moved, the verdicts were %v", got)
		}
	})
}

// This can fail only where an int has 32 bits.
func TestWarmingUpDoesNotReturnInALongRun(t *testing.T) {
	r := newRobot(0)
	r.frames = math.MaxInt32
	if r.run(1, 1, nil); r.WarmingUp() {
		t.Error("the count of frames overflowed")
	}
}

func TestRecalledRangesApplyAtOnce(t *testing.T) {
	r, values := newRobot(0), []float32(nil)
	r.run(60*second, 1, func(_ int, x []float32) { values = append(append(values, 2), x...) })
	values[len(values)-3] = float32(math.NaN()) // the last reading of the sensor that will glitch
	r.Screen = New(4, 0)
	r.Recall(experience.Sample{Width: 5, Clips: []experience.Clip{{Weight: 1, Values: values}}})
	if glitched, usual := r.run(second, 1, glitch), r.run(second, 1, nil); glitched[Wild] != second || usual[Moving] != second {
		t.Errorf("the verdicts are %v in a glitch and %v after it", glitched, usual)
	}
}
