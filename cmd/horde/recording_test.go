package main_test

import (
	"encoding/csv"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/horde/horde/cmd/horde/internal/harness"
)

var update = flag.Bool("update", false, "make testdata/v1 anew; never once format 1 has been released")

// serveRobot sends each text to one connection, keeps the last one open, and returns its URL.
func serveRobot(t *testing.T, texts ...string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	noError(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for i, text := range texts {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			// If the daemon hangs up early, the test fails for want of steps.
			if _, _ = io.WriteString(conn, text); i == len(texts)-1 {
				<-t.Context().Done()
			}
			conn.Close()
		}
	}()
	return "tcp://" + listener.Addr().String()
}

// parsePredictions reads what --out writes.
func parsePredictions(t *testing.T, text string) (names []string, rows [][]float64) {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	noError(t, err)
	for _, record := range records[1:] {
		row := make([]float64, len(record)-1)
		for i := range row {
			row[i], err = strconv.ParseFloat(record[i+1], 64)
			noError(t, err)
		}
		rows = append(rows, row)
	}
	return records[0][1:], rows
}

func TestReplayingARecordingRepeatsTheLiveRun(t *testing.T) {
	const connections, lines = 4, 900
	random := rand.New(rand.NewPCG(1, 1))
	var texts []string
	for range connections {
		text := &strings.Builder{}
		for i := range lines {
			fmt.Fprintf(text, "flags:%d ticks:%d volts:%v did:%s\n", random.IntN(8), i*300%65536, random.NormFloat64(), []string{"go", "turn", "other"}[random.IntN(3)])
		}
		texts = append(texts, text.String())
	}
	config := harness.WriteFile(t, "robot.yaml", `
source: {url: "`+serveRobot(t, texts...)+`", period: 1s, action: did}
sensors:
  bump: {field: flags, bit: 1}
  speed: {field: ticks, wrap: 65536}
  volts: {}
  power: {expr: volts * speed}
actions: [go, turn]
record: {max_size: 300kB}
export: {stale_after: 1h}
questions:
  - {name: soon, cumulant: [bump, speed, power], horizon: [2s, 20s]}
  - {name: going, cumulant: volts, horizon: 5s, policy: go}
`)
	frames, live, replayed := t.TempDir(), t.TempDir(), t.TempDir()
	d := harness.StartDaemon(t, "--config", config, "--state", live, "--record", frames)
	harness.Eventually(t, "every line", func() bool {
		return d.Metric("horde_steps_total")+d.Metric("horde_frames_dropped_total") == connections*lines
	})
	names, rows := []string(nil), [][]float64(nil)
	harness.Eventually(t, "the recording to catch up", func() bool {
		result := harness.Run(t, "replay", frames, "--config", config, "--out", "-")
		if result.Status == 0 {
			names, rows = parsePredictions(t, result.Stdout)
		}
		return float64(len(rows)) == d.Metric("horde_steps_total")
	})
	for i, name := range names {
		if got, want := rows[len(rows)-1][i], d.Metric("horde_prediction", fmt.Sprintf("gvf=%q", name)); !closeTo(got, want, 1e-6) {
			t.Errorf("%s ends at %v in the replay and %v live", name, got, want)
		}
	}
	if files, _ := os.ReadDir(frames); len(files) < 3 || d.Metric("horde_source_gaps_total") < connections-1 {
		t.Errorf("want rotation and gaps, but there are %d files", len(files))
	}
	d.Stop()

	// Equal weights, bit for bit, show that every step on the way was the same too.
	succeed(t, "replay", frames, "--config", config, "--state", replayed)
	got, _ := savedWeights(t, replayed)
	if want, _ := savedWeights(t, live); len(want) != 7 || !reflect.DeepEqual(got, want) {
		t.Error("the replay learned other weights than the live run")
	}
	if log := harness.StartDaemon(t, "--config", config, "--state", replayed).Log(); loggedSteps(log, "Continuing") != uint64(len(rows)) {
		t.Error("run did not continue from the replay")
	}
}

const fixtures = "testdata/v1"

func copyFixtureState(t *testing.T) string {
	dir := t.TempDir()
	noError(t, os.CopyFS(dir, os.DirFS(filepath.Join(fixtures, "state"))))
	return dir
}

func TestVersion1FilesAlwaysOpen(t *testing.T) {
	config, recording, expected := filepath.Join(fixtures, "horde.yaml"), filepath.Join(fixtures, "recording"), filepath.Join(fixtures, "continued.csv")
	replay := func() harness.Result {
		return succeed(t, "replay", recording, "--config", config, "--state", copyFixtureState(t), "--out", "-")
	}
	if *update {
		state := filepath.Join(fixtures, "state")
		noError(t, os.RemoveAll(state))
		noError(t, os.RemoveAll(recording))
		walk := strings.SplitAfter(succeed(t, "sim", "--world", "cross", "--steps", "300", "--stdout").Stdout, "\n")
		robot := serveRobot(t, strings.Join(walk[:20], ""), strings.Join(walk[20:], ""))
		d := harness.StartDaemon(t, "--config", config, "--source", robot, "--state", state, "--record", recording)
		d.WaitMetric(300, "horde_steps_total")
		d.Stop()
		noError(t, os.WriteFile(expected, []byte(strings.Join(strings.SplitAfter(replay().Stdout, "\n")[:41], "")), 0o644))
	}

	result := replay()
	if loggedSteps(result.Stderr, "Continuing") != 300 || !strings.Contains(result.Stderr, `"gvfs_kept": 6`) {
		t.Fatalf("the checkpoint was not taken whole:\n%s", result.Stderr)
	}
	text, err := os.ReadFile(expected)
	noError(t, err)
	wantNames, want := parsePredictions(t, string(text))
	names, got := parsePredictions(t, result.Stdout)
	if len(got) != 300 || !slices.Equal(names, wantNames) {
		t.Fatalf("%d frames of %v", len(got), names)
	}
	for step, row := range want {
		for i, name := range names {
			// The textbook algorithms never change. auto may come to learn better, but from the same start.
			if (step == 0 || !strings.HasPrefix(name, "auto")) && !closeTo(got[step][i], row[i], 1e-4) {
				t.Fatalf("step %d: %s is %v, want %v", step, name, got[step][i], row[i])
			}
		}
	}
}
