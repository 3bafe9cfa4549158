package room

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestRaysAgainstExactGeometry(t *testing.T) {
	slant := wall{vector{2, 0}, vector{0, 2}}
	ball := disc{vector{5, 3}, 5}
	for _, c := range []struct {
		name  string
		thing obstacle
		from  vector
		angle float64
		want  float64
	}{
		{"square on", slant, vector{}, 45, math.Sqrt2},
		{"aslant", slant, vector{0, 0.5}, 0, 1.5},
		{"from behind", slant, vector{1, 3}, -90, 2},
		{"past one end", slant, vector{}, -10, math.Inf(1)},
		{"past the other", slant, vector{}, 100, math.Inf(1)},
		{"away", slant, vector{}, 225, math.Inf(1)},
		{"parallel", wall{vector{0, 1}, vector{5, 1}}, vector{}, 0, math.Inf(1)},
		{"at the centre", ball, vector{5, 10}, -90, 2},
		{"off centre", ball, vector{-1, 0}, 0, 2}, // a 3-4-5 triangle
		{"wide", ball, vector{-1, -2.1}, 0, math.Inf(1)},
		{"behind", ball, vector{-1, 0}, 180, math.Inf(1)},
	} {
		got := c.thing.cast(c.from, direction(c.angle*degree))
		if got != c.want && !(math.Abs(got-c.want) < 1e-12) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

// Sphere tracing finds the same hit from nearest points alone, with none of the code of a cast.
func TestRaysAgreeWithSphereTracing(t *testing.T) {
	r := New(Options{Seed: 2})
	for range 3000 {
		r.Step()
		from, along := r.body.position, direction(r.body.heading)
		traced := 0.0
		for gap := 1.0; gap > 1e-10 && traced < 10; traced += gap {
			gap = livingRoom.clearance(from.plus(along.times(traced)))
		}
		cast := livingRoom.cast(from, along)
		if math.Abs(cast-traced) > 1e-5 {
			t.Fatalf("from %v along %v: cast %v, traced %v", from, along, cast, traced)
		}
	}
}

func TestOdometryFromTheEncodersFollowsTheBody(t *testing.T) {
	const metresPerCount, base = 0.2199 / 1440, 0.19 // as documented
	r := New(Options{Seed: 3})
	r.body.floor = nil // nothing to make the wheels spin
	wraps, last := 0, r.Step()
	for leg := range 30 {
		position, heading := r.body.position, r.body.heading
		for range 2 * stepsPerSecond {
			f := r.Step()
			l, r := float64(f.WheelLeft)*metresPerCount, float64(f.WheelRight)*metresPerCount
			heading += (r - l) / base
			position = position.plus(direction(heading).times((l + r) / 2))
			wraps += bit(f.EncoderLeft < last.EncoderLeft-60000)
			last = f
		}
		off, turned := position.minus(r.body.position).length(), math.Remainder(heading-r.body.heading, 2*math.Pi)
		if off > 0.04 || math.Abs(turned) > 4*degree {
			t.Errorf("leg %d: odometry is off by %.3f m and %.1f degrees", leg, off, turned/degree)
		}
		r.Command("veer")
	}
	if wraps == 0 {
		t.Error("the encoder never wrapped")
	}
}

func TestTheBumperOnTheSideOfTheTouchCloses(t *testing.T) {
	for bearing, want := range map[float64][2]bool{0: {true, true}, 45: {left: true}, -85: {right: true}, 120: {}} {
		b := body{heading: 1, floor: floorPlan{disc{direction(1 + bearing*degree), 1 - bodyRadius}}}
		if b.bumpers() != want {
			t.Errorf("a touch at %v degrees closes %v", bearing, b.bumpers())
		}
	}
}

func TestRangeFindersLookWhereTheyShould(t *testing.T) {
	r := New(Options{})
	// The robot faces along x, with a wall 1 m ahead and another 0.5 m to its left.
	b := body{floor: floorPlan{wall{vector{1, -9}, vector{1, 9}}, wall{vector{-9, 0.5}, vector{9, 0.5}}}}
	for i, want := range []float64{
		(0.5 - 0.12*math.Sin(40*degree)) / math.Sin(52*degree),
		0.88,
		(1 - 0.12*math.Cos(40*degree)) / math.Cos(28*degree),
	} {
		got := r.finders[i].distance(&b)
		if math.Abs(got-want) > 1e-9 {
			t.Errorf("%s is %v, want %v", SensorNames[i], got, want)
		}
	}
}

func TestRangeNoiseAndDropouts(t *testing.T) {
	const readings = 100_000
	for _, dropout := range []float64{0, 0.02, 0.5, 0.9} {
		var finder rangeFinder
		random := rand.New(rand.NewPCG(1, 2))
		var echoes, sum, squares float64
		for range readings {
			reading := finder.read(1, dropout, random)
			if reading != NoEcho {
				miss := float64(reading - 1000)
				echoes, sum, squares = echoes+1, sum+miss, squares+miss*miss
			}
		}
		lost, bias, spread := 1-echoes/readings, sum/echoes, math.Sqrt(squares/echoes)
		if math.Abs(lost-dropout) > 0.15*min(dropout, 0.1) || math.Abs(bias) > 1 || math.Abs(spread-math.Hypot(9, 10)) > 1 {
			t.Errorf("dropout %v: lost %.4f, bias %.2f mm, spread %.2f mm", dropout, lost, bias, spread)
		}
	}
}
