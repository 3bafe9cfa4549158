package checkpoint

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
	"pgregory.net/rapid"

	"github.com/horde/horde/horde"
	"github.com/horde/horde/horde/features"
	"github.com/horde/horde/horde/signal"
	"github.com/horde/horde/internal/dirlock"
	"github.com/horde/horde/internal/testenv"
)

func check(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newHorde asks about each cumulant, which also names its GVF.
func newHorde(t rapid.TB, tiles int, cumulants ...string) *horde.Horde {
	t.Helper()
	spec := horde.Spec{
		Sensors:  []signal.Sensor{{Name: "a", Max: 1}, {Name: "b"}}, // b's range is learned
		Features: []features.Spec{{Tiles: &features.Tiles{Inputs: []string{"a", "b"}, Tiles: tiles}}},
		Threads:  1,
	}
	for _, cumulant := range cumulants {
		spec.GVFs = append(spec.GVFs, horde.GVF{Name: cumulant, Cumulant: cumulant, Gamma: "0.8"})
	}
	h, err := horde.New(spec)
	check(t, err)
	return h
}

func train(t rapid.TB, h *horde.Horde, steps int) {
	t.Helper()
	random := rand.New(rand.NewPCG(h.Steps(), 0))
	for range steps {
		check(t, h.Step(horde.Frame{Readings: []float64{random.Float64(), 50 * random.NormFloat64()}}))
	}
}

type weights map[string][]float32

func weightsOf(h *horde.Horde) weights {
	h.Settle()
	all := weights{}
	for answer := range h.Memory().Answers() {
		all[answer.Name] = slices.Clone(Values(answer, "weights"))
	}
	return all
}

func (w weights) equal(other weights) bool { return maps.EqualFunc(w, other, slices.Equal) }

func isFresh(w []float32) bool {
	return !slices.ContainsFunc(w, func(x float32) bool { return x != 0 })
}

// A session is a store with a horde restored from it.
type session struct {
	*Store
	h        *horde.Horde
	logs     *observer.ObservedLogs
	reported error
}

func begin(t rapid.TB, dir string, h *horde.Horde) *session {
	t.Helper()
	core, logs := observer.New(zap.InfoLevel)
	s := &session{h: h, logs: logs}
	var err error
	s.Store, err = Open(Options{Dir: dir, Interval: time.Nanosecond, Log: zap.New(core), Report: func(err error) { s.reported = err }})
	check(t, err)
	check(t, s.Restore(h))
	return s
}

// saveNow waits for a periodic save.
func (s *session) saveNow() error {
	s.saving.Wait()
	s.reported = errors.New("no save was tried")
	for !s.due.Load().Load() {
		runtime.Gosched()
	}
	s.Tick(s.h)
	s.saving.Wait()
	return s.reported
}

// finish learns some more and ends the session.
func (s *session) finish(t rapid.TB) weights {
	t.Helper()
	train(t, s.h, 100)
	check(t, s.Close(s.h))
	return weightsOf(s.h)
}

func (s *session) logged(text string) bool { return s.logs.FilterMessageSnippet(text).Len() > 0 }

func holds(t *testing.T, dir string, content []byte) bool {
	entries, err := List(dir)
	check(t, err)
	return slices.ContainsFunc(entries, func(e Entry) bool { return bytes.Equal(read(t, e.Path), content) })
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return data
}

func damage(t *testing.T, path string) []byte {
	data := read(t, path)
	data[len(data)/2] ^= 4
	check(t, os.WriteFile(path, data, 0o600))
	return data
}

func TestAResumedHordeGoesOnAsIfThereWereOnlyAGap(t *testing.T) {
	dir := t.TempDir()
	first := begin(t, dir, newHorde(t, 4, "a", "b"))
	train(t, first.h, 3000)
	want := first.finish(t)
	second := begin(t, dir, newHorde(t, 4, "a", "b"))
	if isFresh(want["a"]) || !weightsOf(second.h).equal(want) || second.h.Steps() != 3100 {
		t.Fatalf("the weights differ, or the steps: %d", second.h.Steps())
	}
	train(t, first.h, 500)
	train(t, second.h, 500)
	for gvf, want := range first.h.Predictions() {
		if got := second.h.Predictions()[gvf]; max(got-want, want-got) > 1e-4*max(want, -want, 1) {
			t.Errorf("GVF %d predicts %v after a restart and %v without", gvf, got, want)
		}
	}
	check(t, second.Close(nil))
}

// Whatever is done to the questions and the features, by restart or by reload, each question that
// is asked has what it last learned with those features.
func TestNoChangeOfConfigLosesAnything(t *testing.T) {
	root := t.TempDir()
	cumulants := rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"a", "b", "a*b", "a+1"}), 1, 4, rapid.ID)
	rapid.Check(t, func(t *rapid.T) {
		dir := filepath.Join(root, "state")
		check(t, os.RemoveAll(dir))
		learned := map[int]weights{3: {}, 4: {}}
		var s *session
		defer func() { check(t, s.Close(nil)) }()
		for range rapid.IntRange(2, 8).Draw(t, "configs") {
			tiles := rapid.SampledFrom([]int{4, 4, 4, 3}).Draw(t, "tiles")
			h := newHorde(t, tiles, cumulants.Draw(t, "cumulants")...)
			if s != nil && rapid.Bool().Draw(t, "reload") {
				check(t, s.Reload(s.h, h))
				s.h = h
			} else {
				if s != nil {
					check(t, s.Close(s.h))
				}
				s = begin(t, dir, h)
			}
			for name, got := range weightsOf(h) {
				if want, known := learned[tiles][name]; known && !slices.Equal(got, want) || !known && !isFresh(got) {
					t.Fatalf("%s has the wrong weights (learned before: %v)", name, known)
				}
			}
			if rapid.Bool().Draw(t, "learn") {
				train(t, h, 20)
				maps.Copy(learned[tiles], weightsOf(h))
				if rapid.Bool().Draw(t, "save") {
					check(t, s.saveNow())
				}
			}
		}
	})
}

func TestRemovedAnswersAreWrittenOnce(t *testing.T) {
	dir := t.TempDir()
	begin(t, dir, newHorde(t, 4, "a", "b")).finish(t)
	s := begin(t, dir, newHorde(t, 4, "a"))
	s.finish(t)
	retired := read(t, s.files.retired)
	begin(t, dir, newHorde(t, 4, "a")).finish(t)
	current, err := OpenFile(s.files.current)
	check(t, err)
	defer current.Close()
	if current.Count != 1 || !bytes.Equal(read(t, s.files.retired), retired) {
		t.Errorf("the checkpoint has %d answers, or the retired file was written again", current.Count)
	}
}

func TestDamageFallsBackAndIsKept(t *testing.T) {
	dir := t.TempDir()
	older := begin(t, dir, newHorde(t, 4, "a")).finish(t)
	s := begin(t, dir, newHorde(t, 4, "a"))
	s.finish(t)
	spoiled := [][]byte{damage(t, s.files.current)}

	s = begin(t, dir, newHorde(t, 4, "a"))
	if !weightsOf(s.h).equal(older) || !s.logged("damaged") {
		t.Error("it did not fall back and say so")
	}
	s.finish(t)

	spoiled = append(spoiled, damage(t, s.files.previous)) // only the fallback
	begin(t, dir, newHorde(t, 4, "a")).finish(t)

	spoiled = append(spoiled, damage(t, s.files.current), damage(t, s.files.previous), damage(t, filepath.Join(dir, experienceName)))
	s = begin(t, dir, newHorde(t, 4, "a"))
	if !isFresh(weightsOf(s.h)["a"]) {
		t.Error("damaged weights are in use")
	}
	s.finish(t)
	for range 3 {
		begin(t, dir, newHorde(t, 4, "a")).finish(t)
	}
	for i, content := range spoiled {
		if !holds(t, dir, content) {
			t.Errorf("damaged file %d is gone", i)
		}
	}
}

func TestANewerFormatIsRefusedAndLeftAlone(t *testing.T) {
	dir := t.TempDir()
	s := begin(t, dir, newHorde(t, 4, "a"))
	s.finish(t)
	newer := withVersion(read(t, s.files.current), Version+1)
	check(t, os.WriteFile(s.files.current, newer, 0o600))

	store, err := Open(Options{Dir: dir, Log: zap.NewNop()})
	check(t, err)
	h := newHorde(t, 4, "a")
	if err := store.Restore(h); !errors.Is(err, ErrNewer) || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("got %v", err)
	}
	train(t, h, 10)
	check(t, store.Close(h))
	if !bytes.Equal(read(t, s.files.current), newer) {
		t.Error("it was changed")
	}
}

func TestOtherFeaturesTakeNoWeightsAndSaySo(t *testing.T) {
	dir := t.TempDir()
	begin(t, dir, newHorde(t, 4, "a")).finish(t)
	s := begin(t, dir, newHorde(t, 5, "a"))
	if !isFresh(weightsOf(s.h)["a"]) || !s.logged("features have changed") {
		t.Error(s.logs.All())
	}
	s.finish(t)
}

func TestAQuarantinedGVFIsNotSaved(t *testing.T) {
	dir := t.TempDir()
	diverging := func() *horde.Horde {
		h, err := horde.New(horde.Spec{
			Sensors:  []signal.Sensor{{Name: "a", Max: 1}, {Name: "b"}},
			Features: []features.Spec{{Tiles: &features.Tiles{Input: "a", Tiles: 2}}},
			GVFs:     []horde.GVF{{Name: "a", Cumulant: "a", Gamma: "0.9", Learning: horde.Learning{Algorithm: horde.TD, Alpha: new(2.0), Lambda: new(1.0)}}},
		})
		check(t, err)
		return h
	}
	s := begin(t, dir, diverging())
	train(t, s.h, 3)
	s.h.Settle()
	check(t, s.saveNow())
	train(t, s.h, 5000)
	if len(s.h.Quarantined()) != 1 {
		t.Fatal("it did not diverge")
	}
	s.finish(t)
	s = begin(t, dir, diverging())
	if w := weightsOf(s.h)["a"]; !isFresh(w) {
		t.Errorf("it came back with %v", w)
	}
	check(t, s.Close(nil))
}

func TestOneStoreToADirectory(t *testing.T) {
	dir := t.TempDir()
	s := begin(t, dir, newHorde(t, 4, "a"))
	if _, err := Open(Options{Dir: dir, Log: zap.NewNop()}); !errors.Is(err, dirlock.ErrLocked) {
		t.Errorf("got %v", err)
	}
	s.finish(t)
	begin(t, dir, newHorde(t, 4, "a")).finish(t)
}

func TestAFullDiskKeepsTheLastCheckpoint(t *testing.T) {
	if !exists("/dev/full") {
		testenv.Missing(t, "/dev/full")
	}
	s := begin(t, t.TempDir(), newHorde(t, 4, "a"))
	train(t, s.h, 100)
	check(t, s.saveNow())
	last := read(t, s.files.current)

	check(t, os.Symlink("/dev/full", s.files.current+partialSuffix))
	train(t, s.h, 100)
	if err := s.saveNow(); err == nil || !strings.Contains(err.Error(), "no space") || !s.logged("Cannot save") {
		t.Errorf("got %v", err)
	}
	if !bytes.Equal(read(t, s.files.current), last) {
		t.Error("the last checkpoint was changed")
	}
	check(t, s.saveNow())
	if !s.logged("works again") {
		t.Error(s.logs.All())
	}
	s.finish(t)
}

func TestADiskThatAppearsLateKeepsItsCheckpoint(t *testing.T) {
	disk, mount := t.TempDir(), filepath.Join(t.TempDir(), "mount")
	s := begin(t, filepath.Join(disk, "state"), newHorde(t, 4, "a"))
	s.finish(t)
	earlier := read(t, s.files.current)

	check(t, os.WriteFile(mount, nil, 0o600)) // nothing can be made under a file
	s = begin(t, filepath.Join(mount, "state"), newHorde(t, 4, "a"))
	train(t, s.h, 10)
	if s.saveNow() == nil {
		t.Fatal("it saved to nowhere")
	}
	check(t, os.Remove(mount))
	check(t, os.Symlink(disk, mount))
	for range 3 {
		train(t, s.h, 10)
		check(t, s.saveNow())
	}
	s.finish(t)
	if !holds(t, filepath.Join(disk, "state"), earlier) {
		t.Error("the earlier checkpoint is gone")
	}
}

func TestNothingIsWrittenWithoutNews(t *testing.T) {
	dir := t.TempDir()
	begin(t, dir, newHorde(t, 4, "a")).finish(t)
	s := begin(t, dir, newHorde(t, 4, "a"))
	for !s.due.Load().Load() {
		runtime.Gosched()
	}
	s.Tick(s.h)
	check(t, s.Close(s.h))
	if exists(s.files.previous) {
		t.Error("it saved again")
	}
}

func TestTheFirstStarterConfigIsKept(t *testing.T) {
	s := begin(t, t.TempDir(), newHorde(t, 4, "a"))
	for _, c := range []struct{ sensors, fresh, want string }{{"a b", "1", "1"}, {"b a", "2", "1"}, {"a c", "3", "3"}} {
		if got := s.Starter(strings.Fields(c.sensors), []byte(c.fresh)); string(got) != c.want {
			t.Errorf("%v: got %s", c, got)
		}
	}
	s.finish(t)
}

// The clock is simulated, so this holds on a busy machine too.
func TestACheckpointIsNeverOlderThanTheInterval(t *testing.T) {
	const interval, period = time.Second, 20 * time.Millisecond
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		saves := 0
		s, err := Open(Options{Dir: dir, Interval: interval, Log: zap.NewNop(), Report: func(error) { saves++ }})
		check(t, err)
		h := newHorde(t, 4, "a")
		check(t, s.Restore(h))
		for range 10*interval/period + 15 {
			time.Sleep(period)
			train(t, h, 1)
			s.Tick(h)
			synctest.Wait()
			if age := time.Duration(h.Steps()-s.files.steps) * period; age > interval+period {
				t.Fatalf("after %d steps the checkpoint is %v old", h.Steps(), age)
			}
		}
		if saves != 10 {
			t.Errorf("%d saves in ten intervals", saves)
		}
		check(t, s.Close(nil))
	})
}

func TestAutomaticIntervalsAreGentle(t *testing.T) {
	for _, c := range []struct {
		size          int64
		running, want time.Duration
	}{
		{0, 0, 15 * time.Second},
		{1e5, time.Minute, time.Minute},
		{1e5, 100 * time.Hour, 5 * time.Minute},
		{50e6, 0, 36 * time.Minute}, // 40 a day make 2 GB
		{1e12, time.Hour, 6 * time.Hour},
	} {
		if got := automaticInterval(c.size, c.running).Round(time.Second); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestSavingAndRestoringCopyNoTable(t *testing.T) {
	dir := t.TempDir()
	cumulants := make([]string, 1024)
	for i := range cumulants {
		cumulants[i] = fmt.Sprint("a+", i)
	}
	allocated := func(do func()) int64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		do()
		runtime.ReadMemStats(&after)
		return int64(after.TotalAlloc - before.TotalAlloc)
	}
	s := begin(t, dir, newHorde(t, 80, cumulants...))
	train(t, s.h, 200)
	tenth := int64(len(cumulants)*s.h.Size().Features) * 4 / 10
	if got := allocated(func() { check(t, s.Close(s.h)) }); got > tenth {
		t.Errorf("saving allocated %d bytes, over a tenth of the weights (%d)", got, tenth)
	}
	h := newHorde(t, 80, cumulants...)
	if got := allocated(func() { s = begin(t, dir, h) }); got > tenth {
		t.Errorf("restoring allocated %d bytes, over a tenth of the weights (%d)", got, tenth)
	}
	if allocs := testing.AllocsPerRun(100, func() { s.Tick(h) }); allocs != 0 {
		t.Errorf("Tick allocates %v times", allocs)
	}
	check(t, s.Close(nil))
}

// A periodic save reads the weights later than the rest, and a cumulant may first show in between.
func TestAnEventDuringASaveDoesNotLookLikeDivergence(t *testing.T) {
	spec := horde.Spec{
		Sensors:  []signal.Sensor{{Name: "a", Max: 1}, {Name: "b"}},
		Features: []features.Spec{{Bias: &features.Bias{}}},
		GVFs:     []horde.GVF{{Name: "a", Cumulant: "a", Gamma: "0.8", Learning: horde.Learning{Algorithm: horde.TD}}},
	}
	h, err := horde.New(spec)
	check(t, err)
	still := horde.Frame{Readings: []float64{0, 0}}
	check(t, h.Step(still))
	m := h.Memory()
	train(t, h, 300)

	restored, err := horde.New(spec)
	check(t, err)
	_, err = restored.Restore(m, m.Answers())
	check(t, err)
	for range 3 {
		check(t, restored.Step(still))
	}
	if quarantined := restored.Quarantined(); len(quarantined) > 0 {
		t.Error(quarantined)
	}
}
