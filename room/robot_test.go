package room

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/horde/horde/internal/simline"
)

func configure(query string) (Options, error) {
	settings, err := url.ParseQuery(query)
	if err != nil {
		return Options{}, err
	}
	return Configure(settings)
}

func mustConfigure(t *testing.T, query string) Options {
	t.Helper()
	options, err := configure(query)
	if err != nil {
		t.Fatal(err)
	}
	return options
}

func advance(r *Robot, steps int) (last Frame) {
	for range steps {
		last = r.Step()
	}
	return last
}

func TestAStoppedRobotStandsStillWithNoisyRanges(t *testing.T) {
	r := New(Options{Seed: 1})
	advance(r, 20)
	r.Command("stop\r\n")
	rest := advance(r, stepsPerSecond)
	position, ranges := r.body.position, map[int]bool{}
	for range 500 {
		r.Command("veer")
		r.Command("go:1 bump_soon:0.5")
		f := r.Step()
		ranges[f.RangeFront] = true
		if f.MotorLeft != 0 || f.EncoderRight != rest.EncoderRight || r.body.position != position {
			t.Fatalf("it moves: %+v", f)
		}
	}
	if len(ranges) < 10 {
		t.Errorf("the front range took only the values %v", ranges)
	}
	r.Command("GO")
	f := r.Step()
	if f.MotorLeft <= 0 || f.MotorRight <= 0 {
		t.Errorf("after go: %+v", f)
	}
}

func TestVeerTurnsAwayAndWandersOn(t *testing.T) {
	for _, side := range []float64{1, -1} {
		r := New(Options{Dropout: new(0.0)})
		r.body = body{floor: floorPlan{wall{vector{-9, side / 2}, vector{9, side / 2}}, wall{vector{-9, -side * 1.5}, vector{9, -side * 1.5}}}}
		r.Step()
		r.Command("veer")
		f := advance(r, stepsPerSecond)
		if r.body.heading*side > -30*degree || math.Abs(r.body.heading) > 130*degree || f.WheelLeft <= 0 || f.WheelRight <= 0 {
			t.Errorf("with a wall on side %v it heads %.0f degrees: %+v", side, r.body.heading/degree, f)
		}
	}
}

func TestParksAndJamsKeepTheirTimes(t *testing.T) {
	r := New(mustConfigure(t, "park=10-20&park=30-31&jam=range_left:9@25&jam=range_left:7@15"))
	for step := range 40 {
		f := r.Step()
		parked := step >= 10 && step < 20 || step == 30
		if (f.MotorLeft == 0) != parked || (f.RangeLeft == 7) != (step >= 15 && step < 25) || (f.RangeLeft == 9) != (step >= 25) {
			t.Errorf("step %d: %+v", step, f)
		}
	}
}

func TestBadSettingsNameTheirCause(t *testing.T) {
	for query, want := range map[string]string{
		"slip=0.1":           `no option "slip"`,
		"seed=-1":            "whole number",
		"rate=-1":            "rate is -1",
		"lockstep=often":     "true or false",
		"dropout=NaN":        "from 0 to 1",
		"dropout=3":          "from 0 to 1",
		"park=5":             "FROM-TO",
		"park=9-3":           "the lower first",
		"jam=range_left":     "SENSOR:READING@FRAMES",
		"jam=motor_left:1@5": "cannot jam",
		"jam=bump_left:2@5":  "0 to 1",
	} {
		_, err := configure(query)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", query, err, want)
		}
	}
}

func TestTheWireRunsInRealTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		text, err := io.ReadAll(NewConn(mustConfigure(t, "steps=51")))
		if err != nil || time.Since(start) != time.Second || !strings.Contains(string(text), "\nmillis:1000 ") {
			t.Errorf("after %v: %v\n%s", time.Since(start), err, text)
		}
	})
}

func TestLockStepWaitsForPredictions(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		conn := NewConn(mustConfigure(t, "lockstep=true"))
		lines, start := bufio.NewScanner(conn), time.Now()
		for _, c := range []struct {
			send   string
			parked bool
			at     time.Duration
		}{
			{"", false, 0},
			{"stop\nsoon:0.5\n", true, 0},
			{"go\n", false, simline.Patience},
		} {
			fmt.Fprint(conn, c.send)
			lines.Scan()
			if strings.Contains(lines.Text(), "motor_left:0") != c.parked || time.Since(start) != c.at {
				t.Errorf("after %q came %q at %v", c.send, lines.Text(), time.Since(start))
			}
		}
	})
}
