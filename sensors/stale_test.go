package sensors

import (
	"fmt"
	"io"
	"testing"
	"time"
)

// Each robot prints a line every 10 ms for 20 s, with the text that b gives for the line's number.
func TestStaleSensors(t *testing.T) {
	between := func(from, to int, bad, good string) func(int) string {
		return func(n int) string {
			if n >= from && n < to {
				return bad
			}
			return good
		}
	}
	every := func(lines, until int, otherwise string) func(int) string {
		return func(n int) string {
			if n%lines == 0 && n < until {
				return "b:7"
			}
			return otherwise
		}
	}
	for name, c := range map[string]struct {
		sensor Sensor
		b      func(n int) string
		want   string // the lines at which b becomes stale, or fresh again
	}{
		"nan":                {b: between(100, 200, "b:nan", "b:7"), want: "[125 200]"},
		"absent":             {b: between(100, 200, "", "b:7"), want: "[125 200]"},
		"a brief dropout":    {b: between(100, 120, "b:nan", "b:7"), want: "[]"},
		"nan from the start": {b: between(0, 50, "b:nan", "b:7"), want: "[0 50]"},
		"slow":               {b: every(100, 2000, ""), want: "[]"},
		"slow, nan between":  {b: every(100, 2000, "b:nan"), want: "[]"},
		"slow, then lost":    {b: every(100, 1000, ""), want: "[1201]"},
		"only once":          {b: every(100, 1, ""), want: "[501]"},
		"a steady flag":      {Sensor{Max: 1}, between(100, 200, "", "b:0"), "[125 200]"},
		"a flag on a change": {Sensor{Max: 1}, func(n int) string { return map[int]string{5: "b:1", 6: "b:0", 9: "b:1", 12: "b:0"}[n] }, "[]"},
		"a state on a change": {
			Sensor{Values: map[string]float64{"idle": 2, "run": 5}},
			func(n int) string { return map[int]string{0: "b:idle", 6: "b:run", 9: "b:idle"}[n] }, "[]",
		},
		"inf":                             {b: between(100, 2000, "b:inf", "b:7"), want: "[]"},
		"ovf from the start":              {b: between(0, 2000, "b:ovf", ""), want: "[]"},
		"too large":                       {b: between(100, 2000, "b:1e39", "b:7"), want: "[]"},
		"inf, then lost":                  {b: between(100, 200, "", "b:inf"), want: "[125 200]"},
		"empty":                           {b: between(100, 200, "b:,", "b:7"), want: "[125 200]"},
		"empty from the start":            {b: between(0, 50, "b:,", "b:7"), want: "[0 50]"},
		"a flag, empty unless it changes": {Sensor{Max: 1}, between(500, 501, "b:1", "b:,"), "[]"},
		"a number with a word for inf": {
			Sensor{Values: map[string]float64{"inf": 400}},
			func(n int) string { return between(100, 200, "", fmt.Sprint("b:", 2+n%7))(n) }, "[125 200]",
		},
		"a pulse":       {Sensor{Latch: LatchPulse}, between(100, 2000, "", "b:1"), "[]"},
		"its own limit": {Sensor{StaleAfter: 2 * time.Second}, between(100, 400, "b:nan", "b:7"), "[300 400]"},
		"an outage is not a pace": {
			b:    func(n int) string { return between(100, 900, "", between(901, 1000, "", "b:7")(n))(n) },
			want: "[125 900 926 1000]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.sensor.Name = "b"
			o := Options{Period: 10 * ms, Resample: Never, StaleAfter: 250 * ms, Stop: "stop", Sensors: append(named("a", "c"), c.sensor)}
			if got := staleChanges(t, o, 1, c.b); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestWatchedSensorsGetTheBenefitOfTheDoubt(t *testing.T) {
	noisy := func(lines, until int) func(int) string {
		return func(n int) string {
			if n%lines == 0 && n < until {
				return fmt.Sprint("b:", 2+n)
			}
			return ""
		}
	}
	for name, c := range map[string]struct {
		batch int
		b     func(n int) string
		want  string
	}{
		"a number on a change":   {1, func(n int) string { return map[int]string{0: "b:7", 4: "b:8", 30: "b:9", 900: "b:8"}[n] }, "[]"},
		"noisy, then lost":       {1, noisy(1, 100), "[150]"},
		"slow, then lost":        {1, noisy(100, 1200), "[1401]"},
		"nan":                    {1, func(n int) string { return map[bool]string{true: "b:7", false: "b:nan"}[n < 100] }, "[150]"},
		"slow, lines in batches": {100, noisy(7, 2000), "[]"},
	} {
		o := Options{Period: 10 * ms, Resample: Never, Sensors: named("a", "c", "b")}
		if got := staleChanges(t, o, c.batch, c.b); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

// staleChanges lists the lines at which b becomes stale, or fresh again. They are sent some at a time.
func staleChanges(t *testing.T, o Options, batch int, b func(n int) string) string {
	var changes []int
	onSimulatedClock(t, o, func(_ *testing.T, r timedRobot) {
		go io.Copy(io.Discard, r) //nolint:errcheck // it ends with the source
		held := ""
		for n := range 2000 {
			time.Sleep(10 * ms)
			if held += "a:1 " + b(n) + " c:2\n"; (n+1)%batch > 0 {
				continue
			}
			r.say(held, func(f *Frame) {
				if len(f.Stale) != len(changes)%2 {
					changes = append(changes, n)
				}
			})
			held = ""
		}
	})
	return fmt.Sprint(changes)
}

func TestStaleAfterChangesOnAnOpenSource(t *testing.T) {
	o := Options{Period: 10 * ms, Resample: Never, StaleAfter: time.Hour, Sensors: named("a", "b")}
	onSimulatedClock(t, o, func(t *testing.T, r timedRobot) {
		fresh := 0
		talk := func(line string) {
			for range 20 {
				time.Sleep(10 * ms)
				r.say(line, func(f *Frame) {
					if len(f.Stale) == 0 && time.Since(f.Arrived) == 0 {
						fresh++
					}
				})
			}
		}
		talk("a:1 b:2\n")
		r.source.SetStaleAfter(50 * ms)
		if talk("a:1 b:nan\n"); fresh != 25 {
			t.Errorf("%d frames are fresh, want 25", fresh)
		}
	})
}
