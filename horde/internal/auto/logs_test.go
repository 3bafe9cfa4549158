package auto_test

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/horde/horde/horde"
	"github.com/horde/horde/horde/features"
	"github.com/horde/horde/internal/testenv"
)

var horizons = []float64{2, 10, 50, 200}

// readLog reads a log that has a header, and drops its first column if that is the clock. It passes over comments.
func readLog(t testing.TB, name string) log {
	t.Helper()
	text, err := os.ReadFile(testenv.Shared(t, "logs/"+name))
	if err != nil {
		t.Fatal(err)
	}
	var l log
	for line := range strings.Lines(string(text)) {
		fields := strings.Fields(strings.ReplaceAll(line, ",", " "))
		switch {
		case strings.HasPrefix(line, "#"):
			continue
		case l == nil:
			l = make(log, len(fields))
			if strings.Contains(strings.ToLower(fields[0]), "time") {
				l = l[1:]
			}
			continue
		}
		for i, field := range fields[len(fields)-len(l):] {
			reading, err := strconv.ParseFloat(field, 64)
			if err != nil {
				t.Fatal(err)
			}
			l[i] = append(l[i], reading)
		}
	}
	return l
}

// varying lists the sensors that change in the part of the log that is scored.
func (l log) varying() []int {
	var sensors []int
	for i, series := range l {
		if half := series[len(series)/2:]; slices.Min(half) < slices.Max(half) {
			sensors = append(sensors, i)
		}
	}
	return sensors
}

var textbookTD = horde.Learning{Algorithm: horde.TrueOnline, Alpha: new(0.1), Lambda: new(0.9)}

// textbook predicts with a named algorithm and 8 tilings of 4 on each sensor. To be a
// strong rival it is told the future: each sensor's range, and an offset to learn relative to.
func (l log) textbook(t *testing.T, targets []int, learning horde.Learning) [][]float64 {
	spec := horde.Spec{Sensors: l.sensors(), Features: []features.Spec{{Bias: &features.Bias{}}}}
	for i := range spec.Sensors {
		sensor := &spec.Sensors[i]
		sensor.Min, sensor.Max = slices.Min(l[i][1:]), slices.Max(l[i][1:]) // a first row may be junk
		spec.Features = append(spec.Features, features.Spec{Tiles: &features.Tiles{Input: sensor.Name, Tiles: 4, Tilings: 8}})
	}
	var offsets []float64
	for _, horizon := range horizons {
		for _, i := range targets {
			offset := stat.Mean(l[i], nil)
			gvf := average(fmt.Sprintf("s%d - (%v)", i, offset), horizon)
			gvf.Learning = learning
			spec.GVFs, offsets = append(spec.GVFs, gvf), append(offsets, offset)
		}
	}
	predictions := l.replay(t, spec)
	for gvf, offset := range offsets {
		floats.AddConst(offset, predictions[gvf])
	}
	return predictions
}

func averages(targets []int) []horde.GVF {
	var gvfs []horde.GVF
	for _, horizon := range horizons {
		for _, i := range targets {
			gvfs = append(gvfs, average(fmt.Sprint("s", i), horizon))
		}
	}
	return gvfs
}

func median(values []float64) float64 {
	slices.Sort(values)
	return (values[len(values)/2] + values[(len(values)-1)/2]) / 2
}

// With -v this prints the table in docs/learning.md.
func TestBeatsTheBaselinesOnRealLogs(t *testing.T) {
	var ratios []float64
	for _, name := range []string{"critterbot_wandering.crtrlog", "gvfod_arm.csv"} {
		l := readLog(t, name)
		targets := l.varying()
		td, swift := l.textbook(t, targets, textbookTD), l.textbook(t, targets, horde.Learning{Algorithm: horde.Swift})
		auto := l.replay(t, horde.Spec{GVFs: averages(targets)})
		for h, horizon := range horizons {
			var errors [5][]float64
			for k, i := range targets {
				gvf := h*len(targets) + k
				for method, predictions := range [][]float64{l[i], runningMean(l[i]), td[gvf], auto[gvf], swift[gvf]} {
					errors[method] = append(errors[method], score(l[i], predictions, horizon))
				}
			}
			hold, mean, td, auto := median(errors[0]), median(errors[1]), median(errors[2]), median(errors[3])
			ratio := auto / min(hold, mean, td)
			t.Logf("%s, horizon %3v: hold %.4f, mean %.3f, td %.3f, swift %.3f, auto %.4f, ratio %.2f", name, horizon, hold, mean, td, median(errors[4]), auto, ratio)
			if ratios = append(ratios, ratio); !(ratio <= 1) {
				t.Errorf("%s, horizon %v: auto is worse than a baseline", name, horizon)
			}
		}
	}
	mean := stat.GeometricMean(ratios, nil)
	if t.Logf("geometric mean of the ratios: %.3f", mean); !(mean <= 0.6) {
		t.Error("that is above 0.6")
	}
}

// An obstacle stays in view for a while, so γ is 0 for long stretches and near 1 for others.
func TestChancesOfLastingEventsKeepUpWithTheBaselines(t *testing.T) {
	const firstDistance, distances = 24, 10
	l := readLog(t, "critterbot_wandering.crtrlog")
	var gvfs []horde.GVF
	for _, horizon := range horizons {
		for i := range distances {
			near := fmt.Sprintf("s%d > 150", firstDistance+i)
			gvfs = append(gvfs, horde.GVF{Name: fmt.Sprint(near, horizon), Cumulant: near, Until: near, Gamma: fmt.Sprint(1 - 1/horizon)})
		}
	}
	h := newHorde(t, horde.Spec{Sensors: l.sensors(), GVFs: gvfs})
	for _, frame := range l.frames() {
		if err := h.Step(frame); err != nil {
			t.Fatal(err)
		}
	}
	var checks horde.Checks
	var ratios []float64
	h.CopyChecks(&checks)
	for gvf := range gvfs {
		if check := checks.GVF(gvf); check.Verified {
			ratios = append(ratios, check.Error/min(check.HoldError, check.MeanError))
		}
	}
	typical, worst := median(ratios), slices.Max(ratios)
	if t.Logf("%d verified: median %.2f, worst %.2f", len(ratios), typical, worst); len(ratios) < 20 || typical > 1 || worst > 1.3 {
		t.Error("at least 20 must be, with a median RMS error under the better baseline's and none above 1.3 times it")
	}
}

// With -v this prints the table in docs/experience.md.
func TestGrowingPaysOnRealLogs(t *testing.T) {
	const mostRows = 20_000
	if testing.Short() {
		t.Skip("it replays ten logs twice")
	}
	var gains []float64
	for _, name := range []string{
		"critterbot_wandering.crtrlog", "arducopter_quad.csv", "go1_walk.csv", "emps_pulses.csv", "husky_ice.csv",
		"gvfod_arm.csv", "inspire_finger.csv", "ur5_peg.csv", "aces_lidar.csv", "dfki_pendulum.csv",
	} {
		l := readLog(t, name)
		for i := range l {
			l[i] = l[i][:min(len(l[i]), mostRows)]
		}
		targets := l.varying()
		gvfs := averages(targets)[:3*len(targets)]
		with, without := l.replay(t, horde.Spec{GVFs: gvfs}), l.replay(t, horde.Spec{GVFs: gvfs, Experience: horde.Experience{Off: true}})
		var toBaseline, toWithout []float64
		for gvf := range gvfs {
			series, horizon := l[targets[gvf%len(targets)]], horizons[gvf/len(targets)]
			grown := score(series, with[gvf], horizon)
			toBaseline = append(toBaseline, grown/min(score(series, series, horizon), score(series, runningMean(series), horizon)))
			toWithout = append(toWithout, grown/score(series, without[gvf], horizon))
		}
		ratio, gain := stat.GeometricMean(toBaseline, nil), stat.GeometricMean(toWithout, nil)
		gains = append(gains, gain)
		if t.Logf("%s: %.3f of the better baseline, and %.3f of the error without", name, ratio, gain); !(ratio < 1 && gain < 1.03) {
			t.Error("want under 1 and 1.03")
		}
	}
	if mean := stat.GeometricMean(gains, nil); !(mean < 0.78) {
		t.Errorf("the mean is %.3f of the error without", mean)
	}
}
