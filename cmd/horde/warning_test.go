package main_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/horde/horde/cmd/horde/internal/harness"
)

type scorecard struct {
	Name        string
	State       string
	Threshold   float64
	Events      int
	Caught      float64
	FalseAlarms float64 `json:"false_alarms_per_minute"`
	MedianLead  float64 `json:"median_lead_seconds"`
	TimeOn      float64 `json:"time_on"`
}

func onlyScorecard(t *testing.T, text string) scorecard {
	t.Helper()
	var all struct{ Warnings []scorecard }
	if err := json.Unmarshal([]byte(text), &all); err != nil || len(all.Warnings) != 1 {
		t.Fatalf("%v in %.1000s", err, text)
	}
	return all.Warnings[0]
}

// countOffline follows docs/warnings.md, for 600 ms at 20 ms a frame, from some frame on.
func countOffline(on, bump []bool, from int) (s scorecard) {
	const within, lead, bounce, period = 30, 15, 10, 0.02
	var leads []int
	falseAlarms, framesOn := 0, 0
	for t := from; t < len(on); t++ {
		if t >= within && bump[t] && !slices.Contains(bump[t-bounce:t], true) {
			s.Events++
			start := t - lead
			for start >= t-within && !on[start] {
				start--
			}
			if start >= t-within {
				for on[start-1] {
					start--
				}
				leads = append(leads, t-start)
			}
		}
		if !on[t] {
			continue
		}
		framesOn++
		length := slices.Index(on[t:], false)
		if end := t + length + within; !on[t-1] && length > 0 && end <= len(on) && !slices.Contains(bump[t:end], true) {
			falseAlarms++
		}
	}
	slices.Sort(leads)
	frames := float64(len(on) - from)
	s.Caught, s.TimeOn = float64(len(leads))/float64(s.Events), float64(framesOn)/frames
	s.FalseAlarms = float64(falseAlarms) / (frames * period / 60)
	s.MedianLead = float64(leads[(len(leads)-1)/2]+leads[len(leads)/2]) / 2 * period
	return s
}

func TestWithNoConfigBumpsAreWarnedOfAndTheScorecardIsRight(t *testing.T) {
	t.Parallel()
	const minute = 3000
	log := harness.Run(t, "sim", "--world", "room", "--seed", "1", "--steps", fmt.Sprint(30*minute), "--stdout").Stdout
	out := filepath.Join(t.TempDir(), "out.csv")
	card := onlyScorecard(t, harness.Run(t, "replay", harness.WriteFile(t, "room.log", log), "--json", "--out", out).Stdout)
	table, err := os.ReadFile(out)
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(string(table))).ReadAll()
	if err != nil || !strings.Contains(card.Name, "bump_left") {
		t.Fatal(card.Name, err)
	}
	column, pressed := slices.Index(rows[0], card.Name), regexp.MustCompile(`bump_\w+:1`)
	var on, bump []bool
	for line := range strings.Lines(log) {
		on, bump = append(on, rows[1+len(on)][column] == "1"), append(bump, pressed.MatchString(line))
	}

	want := countOffline(on, bump, 1) // the first frame follows a gap
	want.Name, want.State, want.Threshold = card.Name, card.State, card.Threshold
	if fmt.Sprintf("%.6v", card) != fmt.Sprintf("%.6v", want) {
		t.Errorf("the scorecard is %+v, and the count %+v", card, want)
	}
	late := countOffline(on, bump, 10*minute)
	if t.Logf("after ten minutes: %+v", late); late.Caught < 0.9 || late.FalseAlarms > 1 || late.TimeOn > 0.25 {
		t.Error("want 90% caught, at most one false alarm a minute, and on for at most a quarter of the time")
	}
}

const wallConfig = `
source: {period: 20ms, resample: false}
sensors: {sonar: {range: [0, 60], stale_after: 1s}, bump: {range: [0, 1]}}
warnings: [{name: 'a "wall"', of: bump, within: 200ms}]
export: {stale_after: 1h}
control: {stale_after: 10s, reflexes: [{when: 'warning("a \"wall\"")', send: veer}]}
`

func TestAWarningDrivesAReflexAndOutlastsAReloadAndARestart(t *testing.T) {
	t.Parallel()
	const label = `warning="a \"wall\""`
	link, state := filepath.Join(t.TempDir(), "robot"), t.TempDir()
	port := harness.Plug(t, link)
	args := []string{"--source", link, "--config", harness.WriteFile(t, "robot.yaml", wallConfig), "--state", state}
	d := harness.StartDaemon(t, args...)
	d.WaitMetric(1, "horde_source_up")
	port.Listen()
	card := func() scorecard {
		_, body := d.Get("/api/v1/warnings")
		return onlyScorecard(t, body)
	}
	approach := func(from, to int) {
		want := d.Metric("horde_steps_total") + float64(from-to+1)
		for sonar := from; sonar >= to; sonar-- {
			port.Say(fmt.Sprintf("sonar:%d bump:%d", sonar, 1-min(sonar, 1)), 1)
		}
		d.WaitMetric(want, "horde_steps_total")
	}

	port.Feed(d, "sonar:60 bump:0", 5)
	for range 9 {
		approach(60, 0)
	}
	if c := card(); c.State != "learning" || d.Metric("horde_warning", label) != 0 || d.Metric("horde_warning_learning", label) != 1 || slices.Contains(port.Heard(), "veer") {
		t.Errorf("after nine events: %+v, and the robot heard %q", c, port.Heard())
	}
	for range 21 {
		approach(60, 0)
	}
	approach(60, 1)
	port.Hears("veer", 0, "")
	harness.Eventually(t, "the scorecard has every event", func() bool { return card().Events == 30 })
	before := card()
	_, row := d.Get("/api/v1/predictions")
	if before.State != "on" || d.Metric("horde_warning", label) != 1 || !strings.Contains(row, `"warnings":{"a \"wall\"":1}`) ||
		d.Metric("horde_warning_threshold", label) != before.Threshold || d.Metric("horde_warning_events_total", label) != 30 {
		t.Errorf("before a wall: %+v and %s", before, row)
	}

	heard := len(port.Heard())
	port.Hears("stop", heard, "sonar:nan bump:0")
	harness.Eventually(t, "the warning is withdrawn", func() bool {
		return card().State == "unknown" && math.IsNaN(d.Metric("horde_warning", label))
	})

	d.Signal(syscall.SIGHUP)
	d.WaitFor("Reloaded")
	reloaded := card()
	d.Stop()
	d = harness.StartDaemon(t, args...)
	d.WaitMetric(1, "horde_source_up")
	for _, after := range []scorecard{reloaded, card()} {
		if after.Threshold != before.Threshold || after.Events != 30 || after.Caught != before.Caught {
			t.Errorf("%+v became %+v", before, after)
		}
	}
}
