package record

import (
	"encoding/csv"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"
	"pgregory.net/rapid"

	"github.com/horde/horde/internal/dirlock"
	"github.com/horde/horde/sensors"
)

func check(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func options(dir string, sensors ...string) Options {
	return Options{Dir: dir, Period: 20 * time.Millisecond, Sensors: sensors, Actions: []string{"advance", "turn left", "-1"}, Log: zap.NewNop()}
}

func recordAll(t rapid.TB, o Options, frames []sensors.Frame) {
	t.Helper()
	r, err := New(o)
	check(t, err)
	for _, f := range frames {
		r.Write(&f)
	}
	r.Close()
}

func logOptions(o Options) sensors.Options {
	source := sensors.Options{Period: o.Period, Actions: o.Actions}
	if len(o.Actions) > 0 {
		source.Action = "did"
	}
	for _, name := range o.Sensors {
		source.Sensors = append(source.Sensors, sensors.Sensor{Name: name, Max: 1})
	}
	return source
}

func replay(t rapid.TB, path string, o Options) (frames []sensors.Frame) {
	t.Helper()
	in, err := OpenLog(path)
	check(t, err)
	defer in.Close()
	log, err := sensors.NewLog(in, logOptions(o))
	check(t, err)
	for {
		f, err := log.Next()
		if errors.Is(err, io.EOF) {
			if rejected := log.Stats().Rejected.Total(); rejected > 0 {
				t.Errorf("%d lines were rejected", rejected)
			}
			return frames
		}
		check(t, err)
		frames = append(frames, sensors.Frame{Readings: slices.Clone(f.Readings), Action: f.Action, Gap: f.Gap, Intervened: f.Intervened})
	}
}

// counting makes frames whose first reading counts up from start.
func counting(start, n int) []sensors.Frame {
	random := rand.New(rand.NewPCG(uint64(start), 0))
	frames := make([]sensors.Frame, n)
	for i := range frames {
		frames[i] = sensors.Frame{Readings: []float64{float64(start + i), random.NormFloat64()}, Action: random.IntN(4) - 1, Gap: i > 0 && random.IntN(3) == 0, Intervened: i%7 == 3}
	}
	return frames
}

func same(t rapid.TB, got, want []sensors.Frame) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if !reflect.DeepEqual(got[i], want[i]) {
			t.Fatalf("frame %d is %+v, want %+v", i, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("%d frames, want %d", len(got), len(want))
	}
}

func TestFramesComeBackExactly(t *testing.T) {
	root := t.TempDir()
	name := rapid.SampledFrom([]string{"a", "ir left", "acc[0]", "x,y", `say "hi"`, "=1+1", "@x", "-y", "7", "a:b", "t", "time", "é;", "#3", "k=v", "nan", "true", "'q"})
	rapid.Check(t, func(t *rapid.T) {
		o := options(filepath.Join(root, "r"), rapid.SliceOfNDistinct(name, 1, 5, rapid.ID).Draw(t, "sensors")...)
		o.Actions = o.Actions[:rapid.IntRange(0, 3).Draw(t, "actions")]
		check(t, os.RemoveAll(o.Dir))
		reading := rapid.OneOf(rapid.Float64Range(-1e30, 1e30), rapid.Map(rapid.Int64(), func(n int64) float64 { return float64(n) }))
		want := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) sensors.Frame {
			return sensors.Frame{
				Readings: rapid.SliceOfN(reading, len(o.Sensors), len(o.Sensors)).Draw(t, "readings"),
				Action:   rapid.IntRange(-1, len(o.Actions)-1).Draw(t, "action"),
				Gap:      rapid.Bool().Draw(t, "gap"),
			}
		}), 1, 20).Draw(t, "frames")
		want[0].Gap = false
		recordAll(t, o, want)
		same(t, replay(t, o.Dir, o), want)
	})
}

func TestItIsPlainCSVAndNamesStayText(t *testing.T) {
	o := options(t.TempDir(), "=cmd()", "x,y")
	recordAll(t, o, []sensors.Frame{{Readings: []float64{1, 0.1}, Action: 2}, {Readings: []float64{-3, 1e-9}, Action: -1, Gap: true}})
	in, err := OpenLog(o.Dir)
	check(t, err)
	defer in.Close()
	reader := csv.NewReader(in)
	reader.Comment = '#'
	rows, err := reader.ReadAll()
	check(t, err)
	for i := range rows {
		rows[i] = rows[i][1:]
	}
	if want := [][]string{{"'=cmd()", "x,y", "action"}, {"1", "0.1", "'-1"}, {"-3", "1e-09", ""}}; !reflect.DeepEqual(rows, want) {
		t.Errorf("got %q", rows)
	}
}

func TestRotationStaysUnderTheCapAndLeavesNoSeam(t *testing.T) {
	o := options(t.TempDir(), "n", "x")
	o.MaxBytes = LeastMaxBytes
	notes := filepath.Join(o.Dir, "horde-notes.csv")
	check(t, os.WriteFile(notes, make([]byte, 2*LeastMaxBytes), 0o600))
	const runs, each = 5, 1000
	var all []sensors.Frame
	for run := range runs {
		frames := counting(run*each, each)
		recordAll(t, o, frames)
		frames[0].Gap = true // a restart
		all = append(all, frames...)

		parts, err := list(o.Dir)
		check(t, err)
		var total int64
		for _, p := range parts {
			total += p.size
		}
		if total > o.MaxBytes || run > 1 && total < o.MaxBytes*7/10 {
			t.Errorf("%d files hold %d bytes under a cap of %d", len(parts), total, o.MaxBytes)
		}
	}
	got := replay(t, o.Dir, o)
	if len(got) <= each {
		t.Fatalf("only %d frames are left", len(got))
	}
	want := all[len(all)-len(got):]
	want[0].Gap = false
	same(t, got, want)
	if _, err := os.Stat(notes); err != nil {
		t.Error(err)
	}
}

func TestAMissingFileIsAGapAndATornRowIsDropped(t *testing.T) {
	o := options(t.TempDir(), "n", "x")
	o.MaxBytes, o.Actions = LeastMaxBytes, nil
	frames := counting(0, 1000)
	for i := range frames {
		frames[i].Action, frames[i].Gap = -1, false
	}
	recordAll(t, o, frames)
	parts, err := list(o.Dir)
	check(t, err)
	first, second := len(replay(t, parts[0].path, o)), len(replay(t, parts[1].path, o))
	check(t, os.Remove(parts[1].path))
	last := parts[len(parts)-1]
	check(t, os.Truncate(last.path, last.size-5))
	check(t, os.Truncate(last.path, last.size+9000)) // zeros, as after a power cut

	want := slices.Delete(frames[:999], first, first+second)
	want[first].Gap = true
	same(t, replay(t, o.Dir, o), want)
}

func TestAStalledDiskCostsRowsNotTime(t *testing.T) {
	o := options(t.TempDir(), "n", "x")
	o.MaxBytes = math.MaxInt64
	reports := make(chan error) // the writer waits here as it would for the disk
	stalled := make(chan struct{}, 10)
	o.Report = func(err error) { stalled <- struct{}{}; reports <- err }
	r, err := New(o)
	check(t, err)
	r.Write(&sensors.Frame{Readings: []float64{0, 0}})
	<-stalled
	readings := []float64{1, 0}
	if allocs := testing.AllocsPerRun(batchFrames+9, func() { r.Write(&sensors.Frame{Readings: readings}) }); allocs != 0 {
		t.Errorf("Write allocates %v times", allocs)
	}
	check(t, <-reports)
	if err := <-reports; err == nil || !strings.Contains(err.Error(), " 10 frames were not recorded") {
		t.Errorf("got %v", err)
	}
	r.Write(&sensors.Frame{Readings: []float64{2, 0}})
	check(t, <-reports)
	r.Close()
	got := replay(t, o.Dir, o)
	if last := got[len(got)-1]; len(got) != batchFrames+2 || !last.Gap || last.Readings[0] != 2 {
		t.Errorf("%d frames, the last %+v", len(got), last)
	}
}

func TestItRecoversFromABadDirectory(t *testing.T) {
	blocker := filepath.Join(t.TempDir(), "disk")
	check(t, os.WriteFile(blocker, nil, 0o600))
	o := options(filepath.Join(blocker, "r"), "n", "x")
	reports := make(chan error, 10)
	o.Report = func(err error) { reports <- err }
	r, err := New(o)
	check(t, err)
	r.Write(&sensors.Frame{Readings: []float64{1, 1}})
	if opening, writing := <-reports, <-reports; opening == nil || writing == nil {
		t.Error("a failure was not reported")
	}
	check(t, os.Remove(blocker))
	r.Write(&sensors.Frame{Readings: []float64{2, 2}})
	r.Close()
	check(t, <-reports)
	same(t, replay(t, o.Dir, o), []sensors.Frame{{Readings: []float64{2, 2}}})
}

func TestOneRecorderToADirectory(t *testing.T) {
	o := options(t.TempDir(), "n")
	r, err := New(o)
	check(t, err)
	defer r.Close()
	if _, err := New(o); !errors.Is(err, dirlock.ErrLocked) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkRow(b *testing.B) {
	f := newFormat(options(""))
	readings := make([]float64, 50)
	for i := range readings {
		readings[i] = float64(i*37) / float64(1+i%2*9)
	}
	var line []byte
	for b.Loop() {
		line = f.appendRow(line[:0], row{time: 1.8e12}, readings)
	}
}
