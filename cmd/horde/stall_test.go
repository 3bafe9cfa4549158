package main_test

import (
	"fmt"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// The way is clear only while the daemon is not looking, so any forward comes from an old line.
func TestLinesBufferedInAStallAreNotActedOn(t *testing.T) {
	t.Parallel()
	for name, source := range map[string]string{
		"no clock": "{period: 10ms}",
		"clock":    "{period: 10ms, time: {column: t, unit: ms}}",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d, port, _ := startOnPort(t, "source: "+source+`
sensors: [range]
questions: [{name: next, cumulant: range, gamma: 0}]
control: {reflexes: [{when: range == 100, send: forward}, {when: range == 20, send: back}]}
`)
			port.Listen()
			var distance atomic.Int64
			distance.Store(50)
			start := time.Now()
			port.Stream(func() string {
				return fmt.Sprintf("t:%d range:%d\n", time.Since(start).Milliseconds(), distance.Load())
			})
			d.WaitMetric(20, "horde_steps_total")

			d.Suspend()
			distance.Store(100)
			time.Sleep(time.Second)
			distance.Store(20)
			time.Sleep(time.Second / 2)
			d.Signal(syscall.SIGCONT)

			port.Hears("back", 0, "")
			if heard := port.Heard(); slices.Contains(heard, "forward") {
				t.Errorf("the robot heard %q", heard)
			}
		})
	}
}
