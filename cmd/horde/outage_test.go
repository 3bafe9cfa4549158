package main_test

import (
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/horde/horde/cmd/horde/internal/harness"
)

const twoSensors = `
source: {period: 10ms, resample: false}
sensors: {sonar: {range: [0, 200]}, light: {range: [0, 9]}, spare: {}, metres: {expr: sonar / 100}}
learning: {algorithm: td, alpha: 0.5, lambda: 0}
export: {stale_after: 1h}
questions:
  - {name: range, cumulant: sonar, gamma: 0}
  - {name: glow, cumulant: light, gamma: 0}
`

// streamOf plays a robot that repeats a line, and returns the function that changes the line.
func streamOf(port *harness.Port, first string) (say func(line string)) {
	var line atomic.Pointer[string]
	line.Store(&first)
	port.Stream(func() string { return *line.Load() + "\n" })
	return func(next string) { line.Store(&next) }
}

func TestLostSensorStopsTheRobot(t *testing.T) {
	t.Parallel()
	const good, nan, absent = "sonar:150 light:3 spare:1", "sonar:nan light:3 spare:1", "light:3 spare:1"
	for name, c := range map[string]struct {
		when, features, bad string
		glows               bool // the other GVF does not depend on the sonar
	}{
		"nan":      {"sonar > 50", "[{bias: {}}]", nan, true},
		"absent":   {"sonar > 50", "[{bias: {}}]", absent, true},
		"derived":  {"metres > 0.5", "[{bias: {}}]", nan, true},
		"cumulant": {`prediction("range") > 50`, "[{bias: {}}]", absent, true},
		"feature":  {`prediction("glow") > 1`, "[{tiles: {input: metres}}]", nan, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d, port, _ := startOnPort(t, twoSensors+"features: "+c.features+"\ncontrol: {reflexes: [{when: '"+c.when+"', send: forward}]}")
			port.Listen()
			say := streamOf(port, good)
			port.Hears("forward", 0, "")
			d.WaitMetric(20, "horde_steps_total")

			say(c.bad)
			d.WaitFor(`Stopped the robot.*sonar`)
			at := port.Hears("stop", len(port.Heard()), "")
			d.WaitMetric(d.Metric("horde_steps_total")+20, "horde_steps_total")
			if heard := port.Heard()[at:]; slices.Contains(heard, "forward") {
				t.Errorf("after the stop the robot heard %q", heard)
			}
			scrape := d.Scrape()
			has := func(name, label string) bool { return !math.IsNaN(scrape.Metric(name, label)) }
			if has("horde_reading", `sensor="sonar"`) || has("horde_reading_mean", `sensor="metres"`) || has("horde_prediction", `gvf="range"`) ||
				!has("horde_reading", `sensor="light"`) || has("horde_prediction", `gvf="glow"`) != c.glows ||
				scrape.Metric("horde_sensor_stale", `sensor="sonar"`) != 1 || scrape.Metric("horde_gvfs_quarantined") != 0 {
				t.Error("the metrics do not withdraw just what depends on the sonar")
			}
			for path, wants := range map[string][]string{
				"predictions?readings=true&gvf=range": {`"valid":false`, `"range":null`, `"sonar":null`, `"metres":null`, `"light":3`},
				"gvfs?gvf=range":                      {`"prediction":null`, `"quarantined":false`},
				"status":                              {`\"sonar\" is stale`},
			} {
				_, body := d.Get("/api/v1/" + path)
				if slices.ContainsFunc(wants, func(want string) bool { return !strings.Contains(body, want) }) {
					t.Errorf("%s gives %s, want %s", path, body, wants)
				}
			}

			say(good)
			port.Hears("forward", at, "")
			d.WaitMetric(50, "horde_prediction", `gvf="range"`)
		})
	}
}

func TestLostSensorThatNothingReadsChangesNothingElse(t *testing.T) {
	t.Parallel()
	d, port, _ := startOnPort(t, twoSensors+"features: [{bias: {}}]\ncontrol: {reflexes: [{when: 'prediction(\"glow\") > 5', send: forward}]}")
	port.Listen()
	say := streamOf(port, "sonar:150 light:3 spare:1")
	d.WaitMetric(5, "horde_steps_total")
	say("sonar:150 light:3 spare:nan")
	d.WaitMetric(1, "horde_sensor_stale", `sensor="spare"`)
	say("sonar:150 light:8 spare:nan")
	port.Hears("forward", 0, "")
}

func TestPauseForASensorThatControlNeedsIsReplayed(t *testing.T) {
	t.Parallel()
	frames := t.TempDir()
	d, port, config := startOnPort(t, twoSensors+"features: [{bias: {}}]\ncontrol: {predictions: range}\nrecord: {dir: "+frames+"}")
	port.Listen()
	say := streamOf(port, "sonar:150 light:3 spare:1")
	d.WaitMetric(2.9, "horde_prediction", `gvf="glow"`)
	say("sonar:nan light:3 spare:1")
	d.WaitMetric(1, "horde_sensor_stale", `sensor="sonar"`)
	say("sonar:nan light:8 spare:1")
	d.WaitMetric(8, "horde_reading", `sensor="light"`)
	d.WaitMetric(d.Metric("horde_steps_total")+10, "horde_steps_total")
	live := d.Metric("horde_prediction", `gvf="glow"`)
	d.Stop()

	_, rows := parsePredictions(t, harness.Run(t, "replay", frames, "--config", config, "--out", "-").Stdout)
	if replayed := rows[len(rows)-1][1]; live > 3.1 || !closeTo(replayed, live, 1e-6) {
		t.Errorf("the prediction is %g live and %g in the replay, want 3", live, replayed)
	}
}

func TestWatchedRobotLosesOnlyTheQuestionsAboutAStaleSensor(t *testing.T) {
	t.Parallel()
	const automatic = `
source: {period: 10ms, resample: false}
sensors: {sonar: {range: [0, 200]}, light: {range: [0, 9]}}
export: {stale_after: 1h}
questions:
  - {name: range, cumulant: sonar, gamma: 0}
  - {name: glow, cumulant: light, gamma: 0}
`
	for name, config := range map[string]string{
		"automatic features": automatic,
		"discovery":          automatic + "features: [{bias: {}}, {tiles: {input: sonar}}]\ndiscovery: {budget: 4}",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d, port, _ := startOnPort(t, config)
			say := streamOf(port, "sonar:150 light:3")
			d.WaitMetric(20, "horde_steps_total")
			say("sonar:nan light:3")
			d.WaitFor(`stale.*"sonar".*"learning_paused": ?false`)
			say("sonar:nan light:8")
			d.WaitMetric(7, "horde_prediction", `gvf="glow"`)
			if _, body := d.Get("/api/v1/predictions?readings=true"); !strings.Contains(body, `"range":null`) || !strings.Contains(body, `"sonar":null`) {
				t.Errorf("the sonar is not withdrawn: %s", body)
			}
			say("sonar:150 light:8")
			d.WaitMetric(100, "horde_prediction", `gvf="range"`)
		})
	}
}

func TestRangeFinderThatPrintsInfIsAlive(t *testing.T) {
	t.Parallel()
	for sonar, want := range map[string]float64{"{}": 150, "{values: {inf: 400}}": 400} {
		t.Run(sonar, func(t *testing.T) {
			t.Parallel()
			d, port, _ := startOnPort(t, strings.Replace(twoSensors, "{range: [0, 200]}", sonar, 1)+
				"features: [{bias: {}}]\ncontrol: {reflexes: [{when: sonar > 50, send: forward}]}")
			port.Listen()
			say := streamOf(port, "sonar:150 light:3 spare:1")
			port.Hears("forward", 0, "")
			say("sonar:inf light:3 spare:1")
			d.WaitMetric(d.Metric("horde_steps_total")+100, "horde_steps_total")
			port.Hears("forward", len(port.Heard()), "")
			if got := d.Metric("horde_reading", `sensor="sonar"`); got != want {
				t.Errorf("the sonar reads %g, want %g", got, want)
			}
		})
	}
}
