package checkpoint

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/horde/horde/horde"
	"github.com/horde/horde/internal/dirlock"
)

// Options say where and how often a Store saves. With neither Dir nor Robot it keeps nothing on disk.
type Options struct {
	Dir      string
	Robot    *Robot        // picks a directory under Root when Dir is ""
	Interval time.Duration // between saves; 0 fits it to the checkpoint's size
	Log      *zap.Logger
	Report   func(error) // may be nil; told of each attempt to save, on any goroutine
}

// A Store saves a horde to a directory that it holds locked. Its methods are called between steps,
// on the goroutine that steps.
type Store struct {
	dir      string
	robot    *Robot // to be written to the directory
	interval time.Duration
	log      *zap.Logger
	report   func(error)
	opened   time.Time

	files    *lineage
	restored uint64 // the horde's steps when it was restored
	paused   bool

	// due points to a flag that a timer sets. Each wait has its own flag, so a late timer is harmless,
	// and there is none while a save runs.
	due    atomic.Pointer[atomic.Bool]
	saving sync.WaitGroup

	// A running save owns these.
	experience experienceFile
	timer      *time.Timer
	lock       dirlock.Lock
	problem    string // why the last save failed
}

// Open locks the state directory. It fails only if another process holds it: trouble with the disk
// is logged and reported, and each save tries again.
func Open(o Options) (*Store, error) {
	s := &Store{dir: o.Dir, interval: o.Interval, log: o.Log, report: o.Report, opened: time.Now()}
	var err error
	switch {
	case o.Dir != "":
		err = s.lock.Hold(s.dir)
	case o.Robot != nil:
		if err = s.holdDefault(*o.Robot); err == nil {
			err = s.prepare()
		}
	}
	if errors.Is(err, dirlock.ErrLocked) {
		return nil, fmt.Errorf("the state directory %w; stop that one, or give this one its own with --state", err)
	}
	if err != nil {
		s.conclude(err)
	}
	return s, nil
}

// prepare makes the directory ready for a write.
func (s *Store) prepare() error {
	if err := s.lock.Hold(s.dir); err != nil {
		return err
	}
	if s.robot != nil {
		if err := s.robot.writeTo(s.dir); err != nil {
			return err
		}
		s.robot = nil
	}
	return nil
}

// Starter returns the starter config with which these sensors were first run here, or else keeps
// and returns fresh. Each probe sees slightly other ranges, and those would make other features.
func (s *Store) Starter(sensors []string, fresh []byte) []byte {
	if s.dir == "" {
		return fresh
	}
	sum := sha256.Sum256([]byte(strings.Join(slices.Sorted(slices.Values(sensors)), "\x00")))
	path := filepath.Join(s.dir, fmt.Sprintf("starter-%x.yaml", sum[:6]))
	kept, err := os.ReadFile(path)
	if err == nil {
		s.log.Info("Using the starter config of the first run; copy it to make your own", zap.String("file", path))
		return kept
	}
	if isAbsent(err) {
		if err = s.prepare(); err == nil {
			err = writeFile(path, fresh)
		}
	}
	if err != nil {
		s.conclude(err)
	}
	return fresh
}

func writeFile(path string, data []byte) error {
	return replace(path, usualMode, func(out io.Writer) error {
		_, err := out.Write(data)
		return err
	}, nil)
}

func (s *Store) follow(files *lineage, h *horde.Horde) {
	s.files, s.restored = files, h.Steps()
}

// hasNews reports whether there is anywhere to save to, and anything learned since the restore.
func (s *Store) hasNews(steps uint64) bool { return s.files != nil && steps != s.restored }

// Tick starts a save in the background if one is due. Call it after each step, and now and then
// while no frames come.
func (s *Store) Tick(h *horde.Horde) {
	if due := s.due.Load(); due != nil && due.Load() && !s.paused && s.hasNews(h.Steps()) && h.Steps() != s.files.steps {
		s.saving.Wait() // the last save has set the timer, but may not quite have returned
		s.saveInBackground(h.Memory())
	}
}

// Pause keeps Tick from starting saves until Resume, and returns a function that waits, on any
// goroutine, for one that is running. Otherwise Reload would wait for the disk between two steps.
func (s *Store) Pause() (wait func()) {
	s.paused = true
	return s.saving.Wait
}

// Resume ends a Pause.
func (s *Store) Resume() { s.paused = false }

func (s *Store) saveInBackground(m *horde.Memory) {
	s.stopTimer()
	files := s.files
	s.saving.Go(func() {
		start := time.Now()
		s.conclude(s.save(files, m, s.experienceIsDue(files.size)))
		s.schedule(files.size, time.Since(start))
	})
}

func (s *Store) save(files *lineage, m *horde.Memory, withExperience bool) error {
	start := time.Now()
	if err := s.prepare(); err != nil {
		return err
	}
	if err := files.save(m); err != nil {
		return err
	}
	if withExperience && m.PastFrames() != nil {
		if err := s.saveExperience(m); err != nil {
			return errors.Join(err, s.lock.Sync())
		}
	}
	s.log.Debug("Saved a checkpoint", zap.Uint64("steps", m.Steps), zap.Int64("bytes", files.size), zap.Duration("took", time.Since(start)))
	return s.lock.Sync()
}

// conclude reports every attempt to save, but logs only changes.
func (s *Store) conclude(err error) {
	switch {
	case err != nil && err.Error() != s.problem:
		s.problem = err.Error()
		s.log.Error("Cannot save what is learned; learning goes on. Make room or give write access, or choose another directory with --state", zap.Error(err))
	case err == nil && s.problem != "":
		s.problem = ""
		s.log.Info("Saving works again")
	}
	if s.report != nil {
		s.report(err)
	}
}

// Close saves h, which takes no more steps, and unlocks the directory. h may be nil.
func (s *Store) Close(h *horde.Horde) error {
	s.saving.Wait()
	s.stopTimer()
	defer s.lock.Release()
	if h == nil || !s.hasNews(h.Steps()) {
		return nil
	}
	h.Settle()
	if err := s.save(s.files, h.Memory(), true); err != nil {
		return fmt.Errorf("cannot save what was learned: %w", err)
	}
	s.log.Info("Saved what was learned", zap.String("file", s.files.current), zap.Uint64("steps", h.Steps()))
	return nil
}
