package grid

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/horde/horde/internal/simline"
)

func TestLinesCarryTheReadings(t *testing.T) {
	w, options, _ := ParseURL("sim://office?rate=0&steps=1000&seed=7&noise=0.2", 0)
	twin, sensors := must(NewRobot(w, options)), w.Sensors()
	text := must(io.ReadAll(iotest.OneByteReader(must(NewConn(w, options)))))
	count := 0
	for line := range strings.Lines(string(text)) {
		f := twin.Step()
		fields := " " + strings.TrimSuffix(line, "\n") + " "
		for i, reading := range f.AppendReadings(nil) {
			if !strings.Contains(fields, fmt.Sprintf(" %s:%v ", sensors[i].Name, reading)) || int(reading) > sensors[i].Max {
				t.Fatalf("%q should have %v reading %v", line, sensors[i], reading)
			}
		}
		if !strings.Contains(fields, " action:"+f.Action.String()+" ") {
			t.Fatalf("%q should have action %v", line, f.Action)
		}
		count++
	}
	if count != 1000 {
		t.Errorf("%d frames", count)
	}
}

func TestFramesComeOnceAPeriod(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lines := bufio.NewScanner(must(Open("sim://cross", 100*time.Millisecond)))
		read := func(frames int) time.Duration {
			start := time.Now()
			for range frames {
				lines.Scan()
			}
			return time.Since(start)
		}
		if took := read(11); took != time.Second {
			t.Errorf("11 frames took %v", took)
		}
		time.Sleep(500 * time.Millisecond)
		if took := read(6); took != 100*time.Millisecond {
			t.Errorf("catching up on 5 frames and reading one more took %v", took)
		}
		time.Sleep(time.Hour)
		if took := read(3); took != 200*time.Millisecond {
			t.Errorf("3 frames after a long pause took %v", took)
		}
	})
}

func TestAnObedientRobotStepsOnceForEachCommand(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		conn := must(Open("sim://cross?walk=none&rate=0", 0))
		lines, start := bufio.NewScanner(conn), time.Now()
		expect := func(action string, at time.Duration) {
			if lines.Scan(); !strings.Contains(lines.Text(), "action:"+action) || time.Since(start) != at {
				t.Errorf("got %q at %v, want %s at %v", lines.Text(), time.Since(start), action, at)
			}
		}
		expect("stop", 0)
		fmt.Fprint(conn, strings.Repeat("right ", simline.MaxCommandLine), "\nle")
		fmt.Fprint(conn, "ft\r\nadvance\n")
		expect("left", 0)
		expect("advance", 0)
		expect("stop", simline.Patience)
	})
}

func TestCloseReleasesARead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		conn, start := must(Open("sim://cross?rate=0.001", 0)), time.Now()
		time.AfterFunc(time.Second, func() { conn.Close() })
		if _, err := io.ReadAll(conn); !errors.Is(err, io.ErrClosedPipe) || time.Since(start) != time.Second {
			t.Errorf("got %v after %v", err, time.Since(start))
		}
	})
}

func TestBadURLsNameTheirCause(t *testing.T) {
	for url, want := range map[string]string{
		"sim://":                     "names no world",
		"sim://ofice":                "the worlds are office, cross",
		"sim://cross?slipp=1":        `no option "slipp"`,
		"sim://cross?slip=much":      `slip is "much"`,
		"sim://cross?slip=NaN":       "slip is NaN",
		"sim://cross?noise=2":        "noise is 2",
		"sim://cross?rate=-1":        "rate is -1",
		"sim://cross?seed=-1":        "whole number",
		"sim://cross?delay=5000":     "0 to 1000",
		"sim://cross?walk=run":       "random, forward, none",
		"sim://cross?wall=5":         "X,Y@FRAMES",
		"sim://cross?wall=50,1@0":    "outside the map",
		"sim://cross?jam=sonar:1@10": "cannot jam",
	} {
		if _, err := Open(url, 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", url, err, want)
		}
	}
}

func FuzzOptionsAndCommands(f *testing.F) {
	f.Add("slip=0.1&wall=5,2@3&jam=goal:1@2&delay=2", "left\nstop\ngo advance\n")
	f.Fuzz(func(t *testing.T, query, commands string) {
		w, options, err := ParseURL("sim://cross?"+query, 0)
		if err != nil {
			return
		}
		r := must(NewRobot(w, options))
		for line := range strings.Lines(commands + "\n") {
			r.Command([]byte(line))
			if frame := r.Step(); r.World().Position(frame.State) != frame.Point {
				t.Fatalf("%+v is not in the world", frame)
			}
		}
	})
}

func TestReadingDoesNotAllocate(t *testing.T) {
	conn, buffer := must(Open("sim://office?rate=0&slip=0.1&noise=0.1", 0)), make([]byte, 1<<16)
	command := []byte("left\n")
	if allocs := testing.AllocsPerRun(100, func() { must(conn.Write(command)); must(conn.Read(buffer)) }); allocs > 0 {
		t.Errorf("%v allocations for each read", allocs)
	}
}

func BenchmarkFrame(b *testing.B) {
	r := must(NewRobot(Office(), Options{}))
	var line []byte
	for b.Loop() {
		line = r.Step().AppendLine(line[:0])
	}
}
