package main_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/horde/horde/cmd/horde/internal/checkpoint"
	"github.com/horde/horde/cmd/horde/internal/harness"
	"github.com/horde/horde/internal/testenv"
)

// stateConfig asks 600 questions of the simulator, which makes a checkpoint of a few megabytes.
func stateConfig(t *testing.T, more string) string {
	var horizons []string
	for i := range 200 {
		horizons = append(horizons, fmt.Sprint(10+i, "ms"))
	}
	return harness.WriteFile(t, "robot.yaml", `
source: {url: "sim://office", period: 1ms, action: action}
sensors: {touch: {range: [0, 1]}, bump: {range: [0, 1]}, odom_x: {}, odom_state: {range: [0, 1727]}}
actions: [advance, left, right]
features: [{onehot: {input: odom_state}}, {tiles: {input: odom_x}}]
questions: [{name: soon, cumulant: [touch, bump, odom_x], horizon: [`+strings.Join(horizons, ", ")+"]}]\n"+more)
}

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func succeed(t *testing.T, args ...string) harness.Result {
	t.Helper()
	result := harness.Run(t, args...)
	if result.Status != 0 {
		t.Fatalf("horde %v: status %d\n%s", args, result.Status, result.Stderr)
	}
	return result
}

func currentCheckpoint(t *testing.T, dir string) string {
	t.Helper()
	entries, err := checkpoint.List(dir)
	noError(t, err)
	entries = slices.DeleteFunc(entries, func(e checkpoint.Entry) bool { return e.Role != checkpoint.Current })
	if len(entries) != 1 {
		t.Fatalf("%s has the current checkpoints %v", dir, entries)
	}
	return entries[0].Path
}

// savedWeights returns the weights of each GVF in a directory's checkpoint, by the GVF's name.
func savedWeights(t *testing.T, dir string) (values map[string][]float32, steps uint64) {
	t.Helper()
	f, err := checkpoint.OpenFile(currentCheckpoint(t, dir))
	noError(t, err)
	defer f.Close()
	values = map[string][]float32{}
	for answer := range f.Answers() {
		values[answer.Name] = slices.Clone(checkpoint.Values(answer, "weights"))
	}
	noError(t, f.Err())
	return values, f.Steps
}

// loggedSteps returns the steps of the last log line with this message, or 0.
func loggedSteps(log, message string) uint64 {
	lines := regexp.MustCompile(message+`.*"steps": (\d+)`).FindAllStringSubmatch(log, -1)
	if lines == nil {
		return 0
	}
	steps, _ := strconv.ParseUint(lines[len(lines)-1][1], 10, 64)
	return steps
}

func TestKillsLoseNoFinishedCheckpoint(t *testing.T) {
	const interval = 20 * time.Millisecond
	kills := 10
	if testenv.Long() {
		kills = 200
	}
	config, dir := stateConfig(t, fmt.Sprint("state: {interval: ", interval, "}")), t.TempDir()
	random := rand.New(rand.NewPCG(1, 2))
	var known uint64 // steps in the last checkpoint that is known to have been finished
	var ages []time.Duration
	duringWrites := 0
	for kill := 0; kill < kills || duringWrites == 0; kill++ {
		p := harness.StartCommand(t, harness.DaemonCommand(t, "--config", config, "--state", dir, "--log-level", "debug"))
		running := kill == 0 || random.IntN(5) > 0 // or else still starting
		if running {
			p.WaitFor("Saved a checkpoint")
		}
		time.Sleep(time.Duration(random.Int64N(int64(3 * interval))))
		killed := time.Now()
		p.Signal(syscall.SIGKILL)
		log := p.Wait().Stderr

		if restored := loggedSteps(log, "Continuing"); strings.Contains(log, "error") || strings.Contains(log, "Learning") && restored < known {
			t.Fatalf("start %d continued from step %d, though step %d had been saved", kill, restored, known)
		}
		known = max(known, loggedSteps(log, "Saved a checkpoint"))
		entries, err := checkpoint.List(dir)
		noError(t, err)
		var newest checkpoint.Header
		for _, entry := range entries {
			f, err := checkpoint.OpenFile(entry.Path)
			noError(t, err)
			noError(t, f.Close())
			if entry.Role == checkpoint.Experience {
				continue
			}
			if f.Count != 600 || entry.Role == checkpoint.SetAside {
				t.Fatalf("after kill %d, %s has %d answers", kill, entry.Path, f.Count)
			}
			if f.Steps > newest.Steps {
				newest = f.Header
			}
		}
		if newest.Steps < known {
			t.Fatalf("after kill %d the newest checkpoint is of step %d, though step %d had been saved", kill, newest.Steps, known)
		}
		known = newest.Steps
		if partial, _ := filepath.Glob(filepath.Join(dir, "*.partial")); running && len(partial) > 0 {
			duringWrites++
		}
		if running {
			ages = append(ages, killed.Sub(newest.Saved))
		}
	}
	slices.Sort(ages)
	t.Logf("%d kills, %d during a write; with an interval of %v the checkpoint's age was %v at the median and %v at most",
		kills, duringWrites, interval, ages[len(ages)/2], ages[len(ages)-1])
	if files, _ := os.ReadDir(dir); len(files) > 4 {
		t.Errorf("the kills left litter: %v", files)
	}
}

func TestAStoppedRunResumesWithTheSameWeights(t *testing.T) {
	config, dir := stateConfig(t, ""), t.TempDir()
	first := harness.StartDaemon(t, "--config", config, "--state", dir)
	first.WaitMetric(300, "horde_steps_total")
	if second := harness.StartCommand(t, harness.DaemonCommand(t, "--config", config, "--state", dir)).Wait(); second.Status != 1 || !strings.Contains(second.Stderr, "in use by another horde") {
		t.Errorf("a second daemon got: %+v", second)
	}
	first.Stop()
	want, steps := savedWeights(t, dir)
	if !slices.ContainsFunc(want["soon/odom_x/10ms"], func(w float32) bool { return w != 0 }) {
		t.Fatal("nothing was learned")
	}

	// One frame, on another port, is no transition: it makes news to save, but teaches nothing.
	robot := serveRobot(t, "touch:0 bump:0 odom_x:3 odom_state:0 action:left\n")
	second := harness.StartDaemon(t, "--config", config, "--state", dir, "--source", robot)
	second.WaitMetric(1, "horde_steps_total")
	second.Stop()
	if got, after := savedWeights(t, dir); after != steps+1 || !reflect.DeepEqual(got, want) {
		t.Errorf("steps went from %d to %d, or the weights changed", steps, after)
	}
}

func TestARobotWithNoConfigKeepsItsLearningOnAnotherPort(t *testing.T) {
	if testing.Short() {
		t.Skip("probes twice")
	}
	home := t.TempDir()
	var log string
	for seed := range 2 {
		port := filepath.Join(home, fmt.Sprint("port", seed))
		robot := harness.Start(t, "sim", "--link", port, "--seed", fmt.Sprint(seed+1)) // another walk, so other ranges
		robot.WaitFor("the robot is on the port")
		cmd := harness.DaemonCommand(t, "--source", port)
		cmd.Env = append(cmd.Env, "XDG_STATE_HOME="+home)
		d := harness.AsDaemon(harness.StartCommand(t, cmd))
		d.WaitMetric(5, "horde_steps_total")
		d.Stop()
		robot.Stop()
		log = d.Log()
	}
	if loggedSteps(log, "Continuing") < 5 || !strings.Contains(log, `"gvfs_new": 0`) {
		t.Error("it started afresh")
	}
	if out := succeed(t, "state", filepath.Join(home, "horde")).Stdout; strings.Count(out, "the robot on") != 1 || !strings.Contains(out, "port1") {
		t.Error(out)
	}
}

func TestLearningGoesOnWithoutADisk(t *testing.T) {
	disk := harness.WriteFile(t, "disk", "") // nothing can be made under a file, even by root
	d := harness.StartDaemon(t, "--config", stateConfig(t, "state: {interval: 50ms}"), "--state", disk+"/state", "--record", disk+"/frames")
	d.WaitMetric(3, "horde_checkpoint_failures_total")
	d.WaitMetric(1, "horde_recording_failing")
	d.WaitMetric(d.Metric("horde_steps_total")+100, "horde_steps_total")
	d.WaitFor("Cannot save what is learned")

	noError(t, os.Remove(disk))
	harness.Eventually(t, "both to recover", func() bool { return d.Metric("horde_checkpoint_failing")+d.Metric("horde_recording_failing") == 0 })
	d.Stop()
	succeed(t, "state", disk+"/state")
}

func TestStateNamesDamage(t *testing.T) {
	dir := copyFixtureState(t)
	if out := succeed(t, "state", dir).Stdout; !regexp.MustCompile(`\.ckpt +current +\S+ \S+ +300 +6 `).MatchString(out) {
		t.Error(out)
	}
	if out := succeed(t, "state", dir, "--gvfs").Stdout; !strings.Contains(out, "\nauto_off_policy ") {
		t.Error(out)
	}
	noError(t, os.Truncate(currentCheckpoint(t, dir), 500))
	archive := filepath.Join(dir, "w.npz")
	for _, args := range [][]string{{"state", dir}, {"state", dir, "--export", archive}} {
		if result := harness.Run(t, args...); result.Status != 1 || !strings.Contains(result.Stderr, "is damaged: it is cut short") {
			t.Errorf("%v: %+v", args, result)
		}
	}
	if _, err := os.Stat(archive); err == nil {
		t.Error("it exported from a damaged checkpoint")
	}
}

func TestNumPyLoadsTheExport(t *testing.T) {
	pythons := []string{"python3", "/usr/bin/python3"} // Debian's NumPy serves only the second
	i := slices.IndexFunc(pythons, func(python string) bool { return exec.Command(python, "-c", "import numpy").Run() == nil })
	if i < 0 {
		testenv.Missing(t, "python3 with NumPy")
	}
	dir := copyFixtureState(t)
	archive := filepath.Join(dir, "weights.npz")
	succeed(t, "state", dir, "--export", archive)
	out, err := exec.Command(pythons[i], "-c", `
import json, sys, numpy
z = numpy.load(sys.argv[1])
print(json.dumps({"steps": int(z["steps"]), "weights": dict(zip(z["names"].tolist(), z["weights"].tolist())),
                  "lacking": z["names"][numpy.isnan(z["auto"]).all(axis=1)].tolist()}))`, archive).CombinedOutput()
	var got struct {
		Steps   uint64
		Weights map[string][]float32
		Lacking []string
	}
	if err != nil || json.NewDecoder(bytes.NewReader(out)).Decode(&got) != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	want, steps := savedWeights(t, dir)
	if got.Steps != steps || !reflect.DeepEqual(got.Weights, want) || !slices.Contains(got.Lacking, "td") || slices.Contains(got.Lacking, "auto") {
		t.Errorf("NumPy read %s", out)
	}
}

func closeTo(got, want, tolerance float64) bool {
	return math.Abs(got-want) <= tolerance*max(1, math.Abs(want))
}
