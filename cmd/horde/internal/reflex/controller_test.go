package reflex

import (
	"math"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"

	"github.com/horde/horde/horde"
	"github.com/horde/horde/horde/signal"
	"github.com/horde/horde/sensors"
)

const period = 10 * time.Millisecond

var nan = float32(math.NaN())

// A bench is a controller whose robot has the sensor x and the GVFs p, "q: r" and other.
type bench struct {
	*Controller
	t     *testing.T
	mu    sync.Mutex
	heard []string
}

func (b *bench) hear(line string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.heard = append(b.heard, strings.TrimSuffix(line, "\n"))
	return true
}

func (b *bench) Write(command []byte) bool { return b.hear(string(command)) }
func (b *bench) Offer(line []byte)         { b.hear(string(line)) }
func (b *bench) Stop() bool                { return b.hear("stop") }

func compiled(t *testing.T, spec Spec, drive ...string) *Plan {
	t.Helper()
	plan, err := Compile(spec, Robot{
		Horde: &horde.Spec{
			Sensors: []signal.Sensor{{Name: "x"}}, Actions: []string{"advance", "left"},
			GVFs:     []horde.GVF{{Name: "p"}, {Name: "q: r"}, {Name: "other"}},
			Behavior: horde.Behavior{Policy: &horde.Policy{Weights: drive}},
		},
		Source: sensors.Options{Period: period}, Drive: drive != nil,
	})
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// onBench runs a test on a simulated clock.
func onBench(t *testing.T, plan *Plan, test func(b *bench)) {
	synctest.Test(t, func(t *testing.T) {
		b := &bench{t: t}
		b.Controller = plan.Start(b, allTrained, zap.NewNop())
		defer func() { b.Close() }()
		test(b)
	})
}

// steps gives a frame for each value of x.
func (b *bench) steps(xs ...float64) {
	for _, x := range xs {
		b.predict(x, 0, 0, 0)
	}
}

func (b *bench) predict(x float64, predictions ...float32) {
	time.Sleep(period)
	b.Step(&signal.Inputs{Readings: []float64{x}, Predictions: predictions}, time.Now())
}

// expect checks what was sent since the last call.
func (b *bench) expect(want string) {
	b.t.Helper()
	synctest.Wait()
	b.mu.Lock()
	defer b.mu.Unlock()
	if got := strings.Join(b.heard, ","); got != want {
		b.t.Errorf("sent %q, want %q", got, want)
	}
	b.heard = nil
}

func TestReflexRepeatsAndReleases(t *testing.T) {
	onBench(t, compiled(t, Spec{Reflexes: []Reflex{{When: "x", Send: []string{"a", "b"}, Every: 4 * period, Release: "go"}}}), func(b *bench) {
		b.steps(0, math.NaN())
		b.expect("")
		b.steps(1, 1, 1, 1)
		b.expect("a,b")
		b.steps(1, 0, 0, 0)
		b.expect("a,b,go") // a list is finished
		b.steps(1, 1, 0, 1)
		b.expect("a,b,go,a") // a new crossing does not wait
		if fired := b.Status().Fired["1"]; fired != 4 {
			b.t.Errorf("fired %d times", fired)
		}
	})
}

func TestEarlierReflexesAndThenDrivingHaveControl(t *testing.T) {
	spec := Spec{
		Reflexes: []Reflex{{When: "x > 1", Send: []string{"flee"}}, {When: "x > 0", Send: []string{"left", "left"}}},
		Commands: map[string]string{"left": "drive -50 50"},
	}
	onBench(t, compiled(t, spec, "x == 0", "0"), func(b *bench) {
		var actions []int
		for _, x := range []float64{0, 1, 2, 0, -1} {
			b.steps(x)
			actions = append(actions, b.Sent(time.Now()))
		}
		b.expect("advance,drive -50 50,flee,advance,stop")
		if [5]int(actions) != [5]int{0, 1, -1, 0, -1} {
			b.t.Errorf("the actions were %v", actions)
		}
		if b.steps(0); b.Sent(time.Now().Add(-time.Millisecond)) != -1 {
			b.t.Error("a frame was credited to an action sent after it")
		}
	})
}

func TestDrivingFollowsTheChances(t *testing.T) {
	onBench(t, compiled(t, Spec{}, "3", "1"), func(b *bench) {
		const steps = 20_000
		b.steps(make([]float64, steps)...)
		if share := float64(strings.Count(strings.Join(b.heard, ""), "left")) / steps; math.Abs(share-0.25) > 0.02 { // 6.5 σ
			b.t.Errorf("left has a share of %g", share)
		}
	})
}

func TestStaleDataStopTheRobot(t *testing.T) {
	onBench(t, compiled(t, Spec{Resume: "go", Reflexes: []Reflex{{When: "x", Send: []string{"back"}}}}), func(b *bench) {
		time.Sleep(time.Minute)
		b.expect("") // a robot that is starting up is left alone
		b.steps(0)
		time.Sleep(leastStaleAfter - time.Nanosecond)
		b.expect("go")
		time.Sleep(time.Nanosecond)
		b.expect("stop")
		time.Sleep(2 * leastStaleAfter)
		b.expect("stop,stop")
		b.steps(1, 0)
		b.expect("back,go")
		b.Step(&signal.Inputs{Readings: []float64{1}}, time.Now().Add(-time.Second))
		b.expect("stop") // a frame that waited too long
		if status := b.Status(); !status.Halted || status.Stops != 2 {
			b.t.Errorf("%+v", status)
		}
	})
}

func TestOnlyNeededQuarantinesStopTheRobot(t *testing.T) {
	for name, plan := range map[string]*Plan{
		"reflex": compiled(t, Spec{Reflexes: []Reflex{{When: `not (prediction("p") > 1)`, Send: []string{"advance"}}}}),
		"policy": compiled(t, Spec{}, `1 + prediction("p")`, "0"),
	} {
		t.Run(name, func(t *testing.T) {
			onBench(t, plan, func(b *bench) {
				b.predict(0, 0, 0, nan)
				b.expect("advance")
				for range 30 {
					b.predict(0, nan, 0, nan)
				}
				b.expect("stop,stop")
			})
		})
	}
}

func TestRobotResumesOnceEveryNeededGVFIsReleased(t *testing.T) {
	spec := Spec{Resume: "go", Predictions: []string{"other"}, Reflexes: []Reflex{{When: `prediction("p") > 1`, Send: []string{"back"}}}}
	onBench(t, compiled(t, spec), func(b *bench) {
		b.predict(0, nan, 0, nan)
		b.predict(0, 2, 0, nan)
		b.expect("stop,stop")
		b.predict(0, 2, 0, 5)
		b.predict(0, 0, 0, 5)
		b.expect("back,other:5,go,other:5") // the reflex comes before resume
		if status := b.Status(); status.Halted || status.Stops != 1 {
			b.t.Errorf("%+v", status)
		}
	})
}

func TestPredictionLines(t *testing.T) {
	onBench(t, compiled(t, Spec{Predictions: []string{"p", "q: r"}}), func(b *bench) {
		b.predict(0, 0.42134, -1e-9, 0)
		b.predict(0, nan, 3e7, 0)
		b.predict(0, nan, nan, 0)
		time.Sleep(time.Minute)
		b.expect("p:0.4213 q__r:0,q__r:30000000")
	})
}

func TestHandOverLeavesNoCommandUnwatched(t *testing.T) {
	plan, idle := compiled(t, Spec{Resume: "go", Reflexes: []Reflex{{When: "x", Send: []string{"back"}}}}), compiled(t, Spec{})
	onBench(t, plan, func(b *bench) {
		reload := func(plan *Plan) {
			next := plan.Start(b, allTrained, zap.NewNop())
			b.HandOver(next)
			b.Controller = next
		}
		b.steps(0)
		reload(plan)
		b.steps(0)
		b.expect("go")
		reload(plan)
		time.Sleep(leastStaleAfter)
		b.expect("stop")
		b.steps(1)
		reload(idle)
		time.Sleep(time.Minute)
		b.expect("back,stop")
	})
}

func TestReconnectDuringAReloadIsNoticed(t *testing.T) {
	plan := compiled(t, Spec{Resume: "go"})
	onBench(t, plan, func(b *bench) {
		b.Connected(1)
		b.steps(0)
		next := plan.Start(b, allTrained, zap.NewNop())
		b.HandOver(next)
		b.Controller = next
		b.Connected(2)
		b.steps(0)
		b.expect("go,stop,go")
	})
}

type deafLine struct{}

func (deafLine) Write([]byte) bool { return true }
func (deafLine) Offer([]byte)      {}
func (deafLine) Stop() bool        { return true }

func TestStepDoesNotAllocate(t *testing.T) {
	spec := Spec{Predictions: []string{"p"}, Reflexes: []Reflex{{When: "x", Send: []string{"back"}}}, StaleAfter: time.Hour}
	c := compiled(t, spec, "1", "1").Start(deafLine{}, allTrained, zap.NewNop())
	defer c.Close()
	in := &signal.Inputs{Readings: []float64{0}, Predictions: []float32{0.5, 0, 0}}
	if allocations := testing.AllocsPerRun(100, func() {
		in.Readings[0] = 1 - in.Readings[0]
		c.Step(in, time.Now())
	}); allocations > 0 {
		t.Errorf("%g allocations", allocations)
	}
}

func allTrained(int) bool { return true }

func TestAnUntrainedPredictionFiresNoReflex(t *testing.T) {
	for when, firesOnX := range map[string]bool{
		`prediction("p") < 0.5`: false, `not (prediction("p") > 0.5)`: false, `abs(prediction("p")) < 1`: false,
		`x or prediction("p") < 0.5`: true, `prediction("other") < 1`: true,
	} {
		synctest.Test(t, func(t *testing.T) {
			b, trained := &bench{t: t}, false
			plan := compiled(t, Spec{Reflexes: []Reflex{{When: when, Send: []string{"a"}}, {When: `prediction("p") > 9`, Send: []string{"b"}}}})
			b.Controller = plan.Start(b, func(gvf int) bool { return trained || gvf > 0 }, zap.NewNop())
			defer b.Close()
			b.steps(1)
			b.expect(map[bool]string{true: "a"}[firesOnX])
			trained = true
			b.steps(0)
			b.expect("a")
		})
	}
}

func TestOnlyAReflexOnAPredictionIntervenes(t *testing.T) {
	spec := Spec{Reflexes: []Reflex{{When: "x == 1", Send: []string{"a"}}, {When: `x + prediction("p") == 2`, Send: []string{"b"}}}}
	onBench(t, compiled(t, spec), func(b *bench) {
		for x, want := range []bool{false, false, true, false} {
			if b.steps(float64(x)); b.Intervening() != want {
				b.t.Errorf("at x = %d it is %v", x, !want)
			}
		}
	})
}
