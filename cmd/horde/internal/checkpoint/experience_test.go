package checkpoint

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/horde/horde/horde"
	"github.com/horde/horde/horde/signal"
)

func framesOf(h *horde.Horde) (values []float32) {
	for clip := range h.Memory().PastFrames().Clips {
		values = append(values, clip.Values...)
	}
	return values
}

func TestExperienceComesBackWholeAndIsPrivate(t *testing.T) {
	dir := t.TempDir()
	s := begin(t, dir, newHorde(t, 4, "a"))
	train(t, s.h, 5000)
	s.finish(t)
	info, err := os.Stat(filepath.Join(dir, experienceName))
	check(t, err)
	if info.Mode().Perm() != 0o600 {
		t.Errorf("its mode is %v", info.Mode())
	}
	next := begin(t, dir, newHorde(t, 5, "b", "a"))
	if want := framesOf(s.h); len(want) < 3*5000 || !slices.Equal(framesOf(next.h), want) {
		t.Errorf("%d values came back as %d others", len(want), len(framesOf(next.h)))
	}
	if isFresh(weightsOf(next.h)["b"]) || !next.logged("Relearned") {
		t.Error("a new question on other features was not trained:", next.logs.All())
	}
	next.finish(t)
}

func TestExperienceOfADroppedSensorIsSetAside(t *testing.T) {
	dir := t.TempDir()
	begin(t, dir, newHorde(t, 4, "a")).finish(t)
	before := read(t, filepath.Join(dir, experienceName))
	h, err := horde.New(horde.Spec{Sensors: []signal.Sensor{{Name: "a"}, {Name: "c"}}, GVFs: []horde.GVF{{Name: "a", Cumulant: "a", Gamma: "0"}}})
	check(t, err)
	begin(t, dir, h).finish(t)
	if !holds(t, dir, before) {
		t.Error("the readings of b are gone")
	}
}

func TestExperienceStaysWithinTheDailyWrites(t *testing.T) {
	for _, checkpoint := range []int64{1e5, 5e6, 50e6, 300e6} {
		synctest.Test(t, func(t *testing.T) {
			const days = 10
			s := &Store{opened: time.Now(), experience: experienceFile{size: horde.DefaultExperience, written: time.Now()}}
			var written, saves int64
			for time.Since(s.opened) < days*24*time.Hour {
				time.Sleep(s.checkpointInterval(checkpoint))
				written += checkpoint
				if s.experienceIsDue(checkpoint) {
					written, saves, s.experience.written = written+s.experience.size, saves+1, time.Now()
				}
			}
			if written > 1.02*days*bytesPerDay || saves < 4*days {
				t.Errorf("with checkpoints of %d bytes: %d bytes and %d saves of experience a day", checkpoint, written/days, saves/days)
			}
		})
	}
}
