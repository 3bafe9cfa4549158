package main_test

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/horde/horde/cmd/horde/internal/harness"
)

// With these settings the prediction is the last reading of x that was learned from.
const echoConfig = `
source: {period: 10ms, baud: 4000000, resample: false, timeout: 1h}
sensors: {x: {range: [-1000, 1000]}}
features: [{bias: {}}]
learning: {algorithm: td, alpha: 1, lambda: 0}
export: {stale_after: 1h}
questions:
  - {name: next, cumulant: x, gamma: 0}
`

func startOnPort(t *testing.T, config string) (d *harness.Daemon, port *harness.Port, configPath string) {
	t.Helper()
	link, configPath := filepath.Join(t.TempDir(), "robot"), harness.WriteFile(t, "robot.yaml", config)
	port = harness.Plug(t, link)
	d = harness.StartDaemon(t, "--source", link, "--config", configPath)
	d.WaitMetric(1, "horde_source_up")
	return d, port, configPath
}

func TestNothingIsSentUnlessConfigured(t *testing.T) {
	t.Parallel()
	d, port, _ := startOnPort(t, echoConfig)
	port.Listen()
	port.Feed(d, "x:1", 50)
	written := d.Metric("horde_control_written_total")
	d.Stop()
	if heard := port.Heard(); len(heard) > 0 || written != 0 {
		t.Errorf("%g messages were written, and the robot heard %q", written, heard)
	}
}

func TestRobotIsStoppedWhenDataEndAndThenResumed(t *testing.T) {
	t.Parallel()
	d, port, _ := startOnPort(t, echoConfig+`
control:
  predictions: next
  reflexes: [{name: shy, when: 'prediction("next") > 5', send: back}]
  resume: go
`)
	port.Listen()
	at := port.Hears("go", 0, "x:1")
	at = port.Hears("back", at, "x:7.5")
	at = port.Hears("next:7.5", at, "x:7.5")
	at = port.Hears("stop", at, "")
	d.WaitMetric(1, "horde_control_halted")
	d.WaitMetric(1, "horde_reflex_fired_total", `reflex="shy"`)
	port.Hears("go", at, "x:1")
}

func TestRobotIsStoppedUntilAQuarantinedGVFIsRelearned(t *testing.T) {
	t.Parallel()
	d, port, _ := startOnPort(t, echoConfig+`  - {name: wild, cumulant: 'x > 100 ? 3e38 : 1', gamma: 0.9}
control:
  reflexes: [{when: 'prediction("wild") >= 0', send: forward}]
  counterfactual: false
  stale_after: 1h
`)
	port.Listen()
	port.Feed(d, "x:1", 110) // to train it
	at := port.Hears("forward", 0, "")
	port.Say("x:200", 4)
	at = port.Hears("stop", at, "")
	d.WaitFor(`Quarantined.*"wild"`)
	port.Say("x:2", 20)
	harness.Eventually(t, "the others to go on learning", func() bool { return d.Metric("horde_prediction", `gvf="next"`) == 2 })
	if heard := port.Heard()[at:]; slices.Contains(heard, "forward") || d.Metric("horde_gvfs_quarantined") != 1 || d.Metric("horde_control_halted") != 1 {
		t.Errorf("the robot is not held for the quarantine; after the stop it heard %q", heard)
	}

	port.Hears("forward", at, strings.Repeat("x:1\nx:2\n", 50))
	d.WaitFor(`Relearned quarantined`)
	d.WaitMetric(9, "horde_prediction", `gvf="wild"`)
	if d.Metric("horde_gvfs_quarantined") != 0 || d.Metric("horde_control_halted") != 0 {
		t.Error("the metrics still show the quarantine")
	}
}

func TestRobotIsStoppedAtExit(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			d, port, _ := startOnPort(t, echoConfig+"control: {reflexes: [{when: x, send: forward}], stale_after: 1h}")
			port.Listen()
			at := port.Hears("forward", 0, "x:1")
			d.Signal(signal)
			if status := d.Wait().Status; status != 0 {
				t.Errorf("exit status %d", status)
			}
			if at = port.Hears("stop", at, ""); at != len(port.Heard()) {
				t.Errorf("stop was not the last word: %q", port.Heard())
			}
		})
	}
}

func TestBlockedLineDoesNotStallLearning(t *testing.T) {
	t.Parallel()
	d, port, _ := startOnPort(t, echoConfig+"control: {predictions: next, reflexes: [{when: x, send: "+strings.Repeat("long", 250)+"}]}")
	port.Feed(d, "x:1", 1000) // a megabyte of commands, which the robot never reads
	written := d.Metric("horde_control_written_total")
	port.Feed(d, "x:3", 1000)
	if now := d.Metric("horde_control_written_total"); now > 500 || d.Metric("horde_control_unwritten_total") < 1000 {
		t.Errorf("the line was not blocked: %g messages were written, then %g", written, now)
	}
	if next := d.Metric("horde_prediction", `gvf="next"`); next != 3 {
		t.Errorf("the prediction is %g, want 3", next)
	}
	d.Stop()
}

// The robot does only what it is told, and the config ignores the action that it reports. The answers
// can be right only if the daemon credits each frame to the action that it sent.
func TestDrivingLearnsFromItsOwnActions(t *testing.T) {
	t.Parallel()
	d := harness.StartDaemon(t, "--config", harness.WriteFile(t, "drive.yaml", `
source: {url: "sim://cross?walk=none&rate=0", period: 20ms, resample: false}
sensors: {odom_heading: {range: [0, 3]}}
actions: [advance, left, right]
behavior: {policy: random, drive: true}
features: [{onehot: {input: odom_heading}}]
questions: [{name: heading_after, outcome: odom_heading, depth: 1}]
`))
	d.WaitMetric(3000, "horde_steps_total")
	harness.Eventually(t, "the right heading after each action", func() bool {
		scrape := d.Scrape()
		for action, turn := range map[string]float64{"advance": 0, "right": 1, "left": 3} {
			want := math.Mod(scrape.Metric("horde_reading")+turn, 4)
			if got := scrape.Metric("horde_prediction", `gvf="heading_after/`+action+`"`); !(math.Abs(got-want) < 0.05) {
				return false
			}
		}
		return true
	})
	d.Stop()
}
