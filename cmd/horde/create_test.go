package main_test

import (
	"bufio"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/horde/horde/cmd/horde/internal/harness"
)

// A create plays the part of the Open Interface that has to do with modes. Its packets have one byte,
// and its wall sensor says whether it moves.
type create struct {
	mu      sync.Mutex
	mode    byte
	moving  bool
	cliff   byte
	packets []byte
}

const passiveMode, safeMode = 1, 2

func (c *create) obey(line io.Reader) {
	in := bufio.NewReader(line)
	take := func(n byte) []byte {
		p := make([]byte, n)
		_, _ = io.ReadFull(in, p) // the next opcode meets the error again
		return p
	}
	for {
		opcode, err := in.ReadByte()
		if err != nil {
			return
		}
		data := take(map[byte]byte{145: 4, 148: 1, 150: 1}[opcode])
		if opcode == 148 {
			data = take(data[0])
		}
		c.with(func() {
			switch opcode {
			case 128:
				c.mode = passiveMode
			case 131:
				c.mode = safeMode
			case 145:
				c.moving = c.mode == safeMode && slices.Max(data) > 0
			case 148:
				c.packets = data
			}
		})
	}
}

func (c *create) with(use func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	use()
}

func (c *create) frame() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.packets == nil {
		return ""
	}
	values := map[byte]byte{9: c.cliff, 35: c.mode}
	if c.moving {
		values[8] = 1
	}
	frame := []byte{19, byte(2 * len(c.packets))}
	for _, id := range c.packets {
		frame = append(frame, id, values[id])
	}
	var sum byte
	for _, b := range frame {
		sum += b
	}
	return string(append(frame, -sum))
}

func TestCreateInPassiveModeTakesNoActions(t *testing.T) {
	t.Parallel()
	d, port, _ := startOnPort(t, `
source: {format: create}
sensors: [wall, cliff_left]
actions: [advance]
behavior: {policy: random, drive: true}
features: [{bias: {}}]
learning: {algorithm: td, alpha: 0.2, lambda: 0}
questions: [{name: moves, cumulant: wall, gamma: 0, policy: advance}]
export: {stale_after: 1h}
control:
  commands: {advance: drive 100 100}
  reflexes: [{when: cliff_left, send: safe}]
  stale_after: 1h
`)
	robot := &create{}
	go robot.obey(port)
	port.Stream(robot.frame)
	d.WaitMetric(0.9, "horde_prediction")

	robot.with(func() { robot.mode, robot.moving = passiveMode, false })
	harness.Eventually(t, "the robot to be seen standing", func() bool { return d.Metric("horde_reading", `sensor="wall"`) == 0 })
	before := d.Metric("horde_prediction")
	d.WaitMetric(d.Metric("horde_steps_total")+30, "horde_steps_total")
	if moves := d.Metric("horde_prediction"); !closeTo(moves, before, 1e-4) {
		t.Errorf("the chance of moving on advance went from %g to %g", before, moves)
	}
	d.WaitFor("passive mode")
	d.WaitMetric(1, "horde_control_ignored")
	if _, status := d.Get("/api/v1/status"); !strings.Contains(status, "passive mode") {
		t.Errorf("the status is %s", status)
	}

	robot.with(func() { robot.packets = nil }) // it sleeps, and is greeted again
	harness.Eventually(t, "the stream to be asked for", func() bool { return robot.frame() != "" })
	robot.with(func() {
		if robot.mode != passiveMode {
			t.Error("the daemon took control again unasked")
		}
		robot.cliff = 1
	})

	d.WaitFor("obeys again") // by the reflex
	robot.with(func() { robot.cliff = 0 })
	d.WaitMetric(1, "horde_reading", `sensor="wall"`)
}
