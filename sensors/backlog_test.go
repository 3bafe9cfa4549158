package sensors

import (
	"context"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// A timedRobot talks to a source on a simulated clock.
type timedRobot struct {
	net.Conn
	source *Source
	start  time.Time
}

func onSimulatedClock(t *testing.T, o Options, test func(t *testing.T, r timedRobot)) {
	synctest.Test(t, func(t *testing.T) {
		ours, robot := net.Pipe()
		o.Connect = func(context.Context) (io.ReadWriteCloser, error) { return ours, nil }
		source, err := Open(o)
		if err != nil {
			t.Fatal(err)
		}
		defer source.Close()
		test(t, timedRobot{robot, source, time.Now()})
	})
}

func (r timedRobot) line() string {
	return fmt.Sprintf("t:%d a:1\n", time.Since(r.start).Milliseconds())
}

// say sends some text, and shows each frame that it makes.
func (r timedRobot) say(text string, see func(*Frame)) {
	fmt.Fprint(r, text)
	synctest.Wait()
	for frame := r.source.Poll(); frame != nil; frame = r.source.Poll() {
		see(frame)
	}
}

func TestLinesHeldUpOnTheWayAreOld(t *testing.T) {
	const staleAfter = 250 * ms
	plain := Options{Period: 20 * ms, Sensors: named("a"), StaleAfter: staleAfter}
	for name, c := range map[string]struct {
		options Options
		atOnce  int           // lines of the backlog in one read
		pause   time.Duration // between those reads
	}{
		"a burst":               {plain, 150, 0},
		"several bursts":        {plain, 30, 60 * ms},
		"a clock, line by line": {with(plain, func(o *Options) { o.Time = Clock{"t", ms} }), 1, 0},
		"a clock, a slow line":  {with(plain, func(o *Options) { o.Time = Clock{"t", ms} }), 1, 10 * ms},
	} {
		t.Run(name, func(t *testing.T) {
			onSimulatedClock(t, c.options, func(t *testing.T, r timedRobot) {
				fresh := 0
				count := func(f *Frame) {
					if time.Since(f.Arrived) < staleAfter {
						fresh++
					}
				}
				talk := func(lines int) int {
					fresh = 0
					for range lines {
						time.Sleep(20 * ms)
						r.say(r.line(), count)
					}
					return fresh
				}
				if talk(100) != 100 {
					t.Errorf("%d of 100 prompt lines are fresh", fresh)
				}

				var held []string
				for range 150 {
					time.Sleep(20 * ms)
					held = append(held, r.line())
				}
				for fresh = 0; len(held) > 0; held = held[c.atOnce:] {
					r.say(strings.Join(held[:c.atOnce], ""), count)
					time.Sleep(c.pause)
				}
				if fresh > 0 {
					t.Errorf("%d old lines are fresh", fresh)
				}
				if talk(20); talk(20) != 20 {
					t.Errorf("afterwards %d of 20 lines are fresh", fresh)
				}

				time.Sleep(3 * time.Second)
				if talk(1) == 0 {
					t.Error("a prompt line after a silence is old")
				}
			})
		})
	}
}

func TestARobotsOwnPaceIsNoBacklog(t *testing.T) {
	plain := Options{Period: 20 * ms, Sensors: named("a"), Resample: Never}
	for name, c := range map[string]struct {
		options Options
		wantOld int // of the last five batches
	}{
		"no clock": {plain, 0},
		"a clock":  {with(plain, func(o *Options) { o.Time = Clock{"t", ms} }), 0},
		"driven":   {with(plain, func(o *Options) { o.Time, o.Stop = Clock{"t", ms}, "stop" }), 5},
	} {
		t.Run(name, func(t *testing.T) {
			onSimulatedClock(t, c.options, func(t *testing.T, r timedRobot) {
				go io.Copy(io.Discard, r) //nolint:errcheck // it ends with the source
				r.say(r.line(), func(*Frame) {})
				old := 0
				for batch := range 6 {
					held := ""
					for range 100 {
						time.Sleep(20 * ms)
						held += r.line()
					}
					var age time.Duration
					if r.say(held, func(f *Frame) { age = time.Since(f.Arrived) }); batch > 0 && age > 0 {
						old++
					}
				}
				if old != c.wantOld {
					t.Errorf("%d batches are old, want %d", old, c.wantOld)
				}
			})
		})
	}
}

// A serial port hands over a few bytes at a time, or a whole line if the host was busy.
func TestOneWholeLineIsNoBurst(t *testing.T) {
	onSimulatedClock(t, Options{Sensors: named("a")}, func(t *testing.T, r timedRobot) {
		for _, c := range strings.Repeat("a:1234\n", 20) {
			time.Sleep(ms)
			r.say(string(c), func(*Frame) {})
		}
		time.Sleep(time.Minute)
		age := time.Hour
		if r.say("a:1235\n", func(f *Frame) { age = time.Since(f.Arrived) }); age != 0 {
			t.Errorf("the line is %v old", age)
		}
	})
}
