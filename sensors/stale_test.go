package sensors

import (
	"fmt"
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
		"a pulse":       {Sensor{Latch: LatchPulse}, between(100, 2000, "", "b:1"), "[]"},
		"its own limit": {Sensor{StaleAfter: 2 * time.Second}, between(100, 400, "b:nan", "b:7"), "[300 400]"},
		"an outage is not a pace": {
			b:    func(n int) string { return between(100, 900, "", between(901, 1000, "", "b:7")(n))(n) },
			want: "[125 900 926 1000]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.sensor.Name = "b"
			o := Options{Period: 10 * ms, Resample: Never, StaleAfter: 250 * ms, Sensors: append(named("a", "c"), c.sensor)}
			onSimulatedClock(t, o, func(t *testing.T, r timedRobot) {
				var changes []int
				for n := range 2000 {
					time.Sleep(10 * ms)
					r.say("a:1 c:2 "+c.b(n)+"\n", func(f *Frame) {
						if len(f.Stale) != len(changes)%2 {
							changes = append(changes, n)
						}
					})
				}
				if fmt.Sprint(changes) != c.want {
					t.Errorf("got %v, want %s", changes, c.want)
				}
			})
		})
	}
}
